"""Match a system's answer rows to the lines and senses of a gold standard."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import NamedTuple

from sensetag.errors import InputError, SensetagError
from sensetag.evaluation.data_sets import DataSet, select_data_set
from sensetag.evaluation.id_history import CURRENT_IDS, IdEdition, IdHistory
from sensetag.evaluation.records.scores import AGREEMENT_BOUND, MAX_QUOTED_ID_LENGTH, Answer, AnswerFileIssues
from sensetag.evaluation.sense_matching import SenseMatcher
from sensetag.files.sources import FileName, InputFile, open_input_files
from sensetag.formats.common.safe_names import decode_name
from sensetag.formats.gold.answers import AnswerFile, read_answer_file
from sensetag.gold.methods.baselines import BASELINE_NAMES
from sensetag.records.answers import AnswerRow, SenseMap, StoredAnswer
from sensetag.records.gold import GoldLemma
from sensetag.records.lexicon import Sense

_ANSWER_FILE_SUFFIXES = (
    *(".txt", ".ans", ".answers", ".key", ".out"),
    *(".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".parquet"),
)
_RESERVED_SYSTEM_NAMES = (*BASELINE_NAMES, AGREEMENT_BOUND)

type ColumnChoice = str | Mapping[str, str] | None
"""The heading of the answers in every table, or the heading by file name. None detects it."""


class SystemAnswers(NamedTuple):
    """One system's rows, each with its line and sense identities."""

    answers: list[StoredAnswer]
    has_export_columns: bool = False
    notes: Sequence[str] = ()
    """Messages about the ids with which the rows were read."""


class SystemPredictions(NamedTuple):
    """One system's answers by line id, and the problems in its answer file."""

    answers: dict[str, Answer]
    issues: AnswerFileIssues
    has_export_columns: bool = False
    equals_export: bool = False
    """Whether the answers are exactly the tags of a file that the project exported."""


class ScoringKey:
    """A gold standard with each lemma's sense hierarchy, indexed by the line ids that answer files use."""

    def __init__(
        self,
        lemmas: list[GoldLemma],
        sense_maps: Mapping[str, SenseMap],
        entries: Mapping[str, Sequence[Sense]] | None = None,
        data_sets: Sequence[DataSet] = (),
        id_history: IdHistory | None = None,
    ) -> None:
        """`entries` are the project's current entries by lemma, and `data_sets` its imported data sets.

        `id_history` is None if every id has always had its present meaning.
        """
        self._id_history = id_history
        self.lemmas = lemmas
        self.sense_maps = sense_maps
        self.data_sets = data_sets
        self._matcher_by_line_id: dict[str, SenseMatcher] = {}
        self._line_id_by_alias: dict[str, str] = {}
        entries = entries or {}
        for lemma in lemmas:
            matcher = SenseMatcher(lemma, sense_maps[lemma.lemma].senses, entries.get(lemma.lemma, ()))
            for tag in lemma.all_tags:
                self._matcher_by_line_id[tag.id] = matcher
                self._line_id_by_alias[tag.id] = tag.id
                self._line_id_by_alias.setdefault(tag.instance, tag.id)

        self._candidate_ids_by_original_id: dict[str, list[str]] = {}
        for data_set in data_sets:
            for original_id, line_id in data_set.line_ids.items():
                self._candidate_ids_by_original_id.setdefault(original_id, []).append(line_id)
                self._line_id_by_alias.setdefault(f"{data_set.name}.{original_id}", line_id)

    def read_answer_files(
        self, paths: Iterable[FileName], encoding: str | None, column: ColumnChoice
    ) -> dict[str, SystemAnswers]:
        """Return each file's answers by system name. A directory or zip archive is expanded to the files in it.

        Raises `InputError` for a file in which no row matches a line of the gold standard.
        """
        answers_by_system = {}
        has_table = False
        with open_input_files(paths, encoding) as input_files:
            if not input_files:
                raise SensetagError("No answer file was found. Pass the path of at least one answer file.")
            for name, input_file in _assign_system_names(input_files).items():
                answer_file = self._read_answer_file(input_file, column)
                has_table |= answer_file.column is not None
                answers, notes = self._resolve_file_rows(name, input_file.name, answer_file.rows)
                answers_by_system[name] = SystemAnswers(answers, answer_file.has_export_columns, notes)
        if column and not has_table:
            raise SensetagError("No answer file has a header row, so --column selects nothing. Leave it out.")
        return answers_by_system

    def resolve_stored_answers(self, system_name: str, answers: Sequence[StoredAnswer]) -> SystemAnswers:
        """Match the rows that were stored with no line and no identities."""
        if all(answer.line_id is not None for answer in answers):
            return SystemAnswers(list(answers), notes=self._check_stored_answers(system_name, answers))
        data_set = self._find_stored_data_set(system_name, answers)
        resolved_answers = []
        for answer in answers:
            line_id = None if answer.line_id is not None else self._find_line_id(answer.row, data_set)
            if line_id is None:
                resolved_answers.append(answer)
                continue
            identities = self._matcher_by_line_id[line_id].identify_legacy_senses(answer.row.tags)
            resolved_answers.append(StoredAnswer(answer.row, line_id, identities))
        return SystemAnswers(resolved_answers, notes=self._check_stored_answers(system_name, resolved_answers))

    def build_predictions(self, system: SystemAnswers) -> SystemPredictions:
        """Return a system's answers in the gold standard's ids. If a line has several answers, the first is used."""
        answers: dict[str, Answer] = {}
        unknown_ids = []
        unknown_senses = []
        repeated_ids = []
        for row, line_id, identities in system.answers:
            if line_id is None or line_id not in self._matcher_by_line_id:
                unknown_ids.append(row.id)
            elif line_id in answers:
                repeated_ids.append(row.id)
            elif row.tags:
                parsed_answer = self._matcher_by_line_id[line_id].parse_answer(row.tags, identities)
                answers[line_id] = parsed_answer.answer
                unknown_senses += parsed_answer.unknown_senses
        issues = AnswerFileIssues(
            unknown_ids=_remove_duplicates(unknown_ids),
            unknown_senses=_remove_duplicates(unknown_senses),
            repeats=_remove_duplicates(repeated_ids),
        )
        return SystemPredictions(answers=answers, issues=issues, has_export_columns=system.has_export_columns)

    def _read_answer_file(self, input_file: InputFile, column: ColumnChoice) -> AnswerFile:
        heading = column.get(input_file.name) if isinstance(column, Mapping) else column
        known_ids = self._line_id_by_alias.keys() | self._candidate_ids_by_original_id.keys()
        return read_answer_file(input_file, known_ids, self._has_known_senses, heading)

    def _resolve_rows(self, rows: Sequence[AnswerRow], data_set: DataSet | None, ids: IdEdition) -> list[StoredAnswer]:
        answers = []
        for row in rows:
            line_id = ids.line_ids[row.id] if row.id in ids.line_ids else self._find_line_id(row, data_set)
            matcher = self._matcher_by_line_id.get(line_id or "")
            if matcher is None:
                answers.append(StoredAnswer(row))
            elif identity_by_id := ids.identities_by_lemma.get(matcher.lemma):
                answers.append(StoredAnswer(row, line_id, matcher.identify_former_senses(row.tags, identity_by_id)))
            else:
                answers.append(StoredAnswer(row, line_id, matcher.identify_senses(row.tags)))
        return answers

    def _check_stored_answers(self, system_name: str, answers: Sequence[StoredAnswer]) -> list[str]:
        if self._id_history is None:
            return []
        rows = [answer.row for answer in answers]
        resolve_rows = partial(self._resolve_rows, rows, self._find_stored_data_set(system_name, answers))
        return self._id_history.check_stored_answers(system_name, answers, resolve_rows)

    def _resolve_file_rows(
        self, system_name: str, file_name: str, rows: Sequence[AnswerRow]
    ) -> tuple[list[StoredAnswer], list[str]]:
        """Return the answers, and notes about the ids with which they were read."""
        data_set = select_data_set(self.data_sets, file_name, rows, self._has_sense_of_line)
        resolve_rows = partial(self._resolve_rows, rows, data_set)
        if self._id_history:
            answers, notes = self._id_history.select_answers(system_name, resolve_rows)
        else:
            answers = resolve_rows(CURRENT_IDS)
            notes = []
        if any(answer.line_id is not None for answer in answers):
            return answers, notes

        first_row = rows[0]
        first_id = first_row.id[:MAX_QUOTED_ID_LENGTH]
        problem = f"{first_id} is no line of the gold standard, nor is any other id in the file"
        if data_set:
            problem += f", which is for {data_set.name}. Import that data set's key."
        else:
            example_id = self.lemmas[0].all_tags[0].instance
            problem += f"; expected ids such as {example_id}. Check that the answers are for this gold standard."
        raise InputError(file_name, problem, first_row.line_number)

    def _find_stored_data_set(self, system_name: str, answers: Sequence[StoredAnswer]) -> DataSet | None:
        """Return the data set that a system's rows were matched to or, if none was matched, the one that they fit."""
        matched_answers = [answer for answer in answers if answer.line_id is not None]
        if not matched_answers:
            return select_data_set(
                self.data_sets, system_name, [answer.row for answer in answers], self._has_sense_of_line
            )
        for data_set in self.data_sets:
            if any(data_set.line_ids.get(answer.row.id) == answer.line_id for answer in matched_answers):
                return data_set
        return None

    def _find_line_id(self, row: AnswerRow, data_set: DataSet | None) -> str | None:
        """Return the id of the row's line, or None if the key lacks it. A shared id refers only to `data_set`."""
        if data_set and row.id in self._candidate_ids_by_original_id:
            line_id = data_set.line_ids.get(row.id)
            if line_id is None and self._candidate_ids_by_original_id[row.id] == [row.id]:
                # The id is unambiguous, as in an export that has lines of several data sets.
                line_id = row.id if self._has_sense_of_line(row, row.id) else None
        else:
            aliases = self._line_id_by_alias
            line_id = aliases.get(row.id) or aliases.get(decode_name(row.id)) or aliases.get(f"{row.item} {row.id}")
        return line_id if line_id in self._matcher_by_line_id else None

    def _has_known_senses(self, row: AnswerRow) -> bool:
        """Return whether the row has a sense of any line that its id may denote."""
        line_ids = self._candidate_ids_by_original_id.get(row.id) or [self._find_line_id(row, None) or ""]
        return any(self._has_sense_of_line(row, line_id) for line_id in line_ids)

    def _has_sense_of_line(self, row: AnswerRow, line_id: str) -> bool:
        matcher = self._matcher_by_line_id.get(line_id)
        return matcher is not None and matcher.has_known_sense(row.tags)


def _remove_duplicates(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(values))


def _assign_system_names(input_files: Sequence[InputFile]) -> dict[str, InputFile]:
    """Name each file's system by its shortest candidate name that no other file and no bound has."""
    distinct_files = {input_file.name: input_file for input_file in input_files}.values()
    name_counts = Counter(_RESERVED_SYSTEM_NAMES)
    for input_file in distinct_files:
        name_counts.update(set(_list_candidate_names(input_file)))
    files_by_system = {}
    for input_file in distinct_files:
        system_name = next(name for name in _list_candidate_names(input_file) if name_counts[name] == 1)
        files_by_system[system_name] = input_file
    return files_by_system


def _list_candidate_names(input_file: InputFile) -> list[str]:
    """Return the possible system names for a file, shortest first."""
    path = input_file.path
    short_name = path.stem if path.suffix.lower() in _ANSWER_FILE_SUFFIXES else path.name
    name_with_directory = str(PurePosixPath(path.parent.name, short_name))
    return [short_name, path.name, name_with_directory, input_file.name, f"{input_file.name} (file)"]
