"""Find the data set that each key belongs to, and convert its rows to labels."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import InputError
from sensetag.formats.common.safe_names import decode_name, decode_sense_id
from sensetag.importing.batch import ImportBatch, ImportedFile
from sensetag.importing.data_sets import LineIdsByKeyId, list_id_variants, split_by_import
from sensetag.importing.instance_ids import match_instance_ids
from sensetag.importing.line_ids import LineRegistry
from sensetag.importing.stored_lines import StoredLines
from sensetag.records.answers import AnswerRow
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import split_lemma
from sensetag.records.tags import ImportedLabel

_SENSE_KEY = re.compile(r"(.+)%\d:\d\d:\d\d:")
_NON_ALPHANUMERIC = re.compile(r"[\W_]")


class _DataSet(NamedTuple):
    """Lines that a key may belong to."""

    line_ids: LineIdsByKeyId
    files: Sequence[ImportedFile] = ()
    """The import's files that contain the lines. Empty for lines that only the project has."""


class _KeyFit(NamedTuple):
    """How well a key fits a data set. A greater value is a better fit."""

    compatible_count: int
    """The rows that have a line, and whose sense keys are not those of another word."""
    confirmed_count: int
    """The rows whose item or sense key names their line's headword."""
    is_in_import: bool
    is_in_same_directory: bool
    has_same_name: bool


def _normalize_headword(lemma: str) -> str:
    headword, _ = split_lemma(decode_name(lemma).lower())
    return _NON_ALPHANUMERIC.sub("", headword)


def _compare_row_to_lemma(row: AnswerRow, lemma: str) -> int:
    """Return 1 if `row` names the headword of `lemma`, -1 if its sense keys are another word's, and otherwise 0."""
    headword = _normalize_headword(lemma)
    if row.item and _normalize_headword(row.item) == headword:
        return 1
    key_headwords = [_normalize_headword(match[1]) for match in map(_SENSE_KEY.match, row.tags) if match]
    if not key_headwords:
        return 0
    # A lexical sample tags `art` with the sense keys of `art_gallery`.
    if any(headword in key_headword or key_headword in headword for key_headword in key_headwords):
        return 1
    return -1


class _KeyMatcher:
    """Matches one key to the lines of the import and of the project."""

    def __init__(self, key: ImportedFile, lemma_by_line: Mapping[str, str], registry: LineRegistry) -> None:
        self._key = key
        self._lemma_by_line = lemma_by_line
        self._registry = registry

    def _compare_row(self, row: AnswerRow, line_id: str) -> int:
        return _compare_row_to_lemma(row, self._lemma_by_line[line_id])

    def _has_key_name(self, data_set: _DataSet) -> bool:
        """Return whether the data set's document ids begin with the key's name, as an all-words set's do."""
        first_line_ids = next(iter(data_set.line_ids.values()))
        line = self._registry.find_line(first_line_ids[0])
        return bool(line and re.match(rf"{re.escape(self._key.stem)}(-\d+)?\.", line.document.id))

    def _compute_fit(self, data_set: _DataSet) -> _KeyFit:
        comparisons = []
        for row in self._key.key_rows:
            if line_ids := data_set.line_ids.get(row.id):
                comparisons.append(max(self._compare_row(row, line_id) for line_id in line_ids))
        return _KeyFit(
            compatible_count=len(comparisons) - comparisons.count(-1),
            confirmed_count=comparisons.count(1),
            is_in_import=bool(data_set.files),
            is_in_same_directory=any(file.directory == self._key.directory for file in data_set.files),
            has_same_name=self._has_key_name(data_set),
        )

    def _build_ambiguity_error(self, row: AnswerRow, line_ids: Sequence[str]) -> InputError:
        problem = (
            f"could be the key of several files: {row.id} may be the line {line_ids[0]} or {line_ids[1]}. "
            "Import one file and its key at a time."
        )
        return InputError(self._key.name, problem)

    def choose_data_set(self, data_sets: Sequence[_DataSet]) -> _DataSet:
        """Return the data set that fits best. Raise `InputError` if there is a tie, or if none fits."""
        data_sets = [data_set for data_set in data_sets if data_set.line_ids]
        if not data_sets:
            problem = f"has none of these lines' ids: its first is {self._key.key_rows[0].id}. Choose their key."
            raise InputError(self._key.name, problem)
        fits = [self._compute_fit(data_set) for data_set in data_sets]
        best_fit = max(fits)
        best_set, *tied_sets = [data_set for data_set, fit in zip(data_sets, fits, strict=True) if fit == best_fit]
        if 2 * best_fit.compatible_count < len(best_set.line_ids):
            problem = "gives these lines the sense keys of other words, so it is another data set's key."
            raise InputError(self._key.name, f"{problem} Import it with its own lines.")
        for tied_set in tied_sets:
            for row in self._key.key_rows:
                line_ids = [*best_set.line_ids.get(row.id, ()), *tied_set.line_ids.get(row.id, ())]
                if len(distinct_ids := list(dict.fromkeys(line_ids))) > 1:
                    raise self._build_ambiguity_error(row, distinct_ids)
        return best_set

    def build_label(self, row: AnswerRow, line_ids: Sequence[str]) -> ImportedLabel:
        """Return the label for the one of `line_ids` whose lemma fits `row` best. Raise `InputError` for a tie."""
        if len(line_ids) > 1:
            best_comparison = max(self._compare_row(row, line_id) for line_id in line_ids)
            line_ids = [line_id for line_id in line_ids if self._compare_row(row, line_id) == best_comparison]
        if len(line_ids) > 1:
            raise self._build_ambiguity_error(row, line_ids)
        [line_id] = line_ids
        sense_ids = [decode_sense_id(self._lemma_by_line[line_id], encoded_id) for encoded_id in row.tags]
        senses = tuple(dict.fromkeys(sense_ids))
        return ImportedLabel(line_id=line_id, annotator="", senses=senses, has_exact_ids=True, file_name=self._key.name)


def _match_stored_lines(key: ImportedFile, stored_lines: StoredLines) -> dict[str, LineIdsByKeyId]:
    """Return the project's lines that have the ids in `key`, by data set prefix."""
    key_id_by_name = {decode_name(row.id): row.id for row in key.key_rows}
    key_id_by_name |= {row.id: row.id for row in key.key_rows}
    present_ids = filter(stored_lines.is_present, stored_lines.lemma_by_id)
    matches = {}
    for prefix, line_ids_by_name in list_id_variants(present_ids, key_id_by_name).items():
        # A few ids may end like the key's by coincidence, as `art.1` ends like `1`.
        if not prefix or 2 * len(line_ids_by_name) > len(key.key_rows):
            matches[prefix] = {key_id_by_name[name]: line_ids for name, line_ids in line_ids_by_name.items()}
    return matches


def _match_files(key: ImportedFile, files: Sequence[ImportedFile]) -> list[_DataSet]:
    """Return `files` as one data set or, if they give an id in `key` to different lines, as one data set each."""
    key_ids = {row.id for row in key.key_rows}
    data_sets = []
    for file in files:
        if line_ids := {key_id: [file.aliases[key_id]] for key_id in key_ids & file.aliases.keys()}:
            data_sets.append(_DataSet(line_ids=line_ids, files=[file]))
    combined_line_ids: LineIdsByKeyId = {}
    for data_set in data_sets:
        for key_id, file_line_ids in data_set.line_ids.items():
            if combined_line_ids.setdefault(key_id, file_line_ids) != file_line_ids:
                return data_sets
    return [_DataSet(line_ids=combined_line_ids, files=[data_set.files[0] for data_set in data_sets])]


def _list_data_sets(db: Database, batch: ImportBatch, key: ImportedFile, stored_lines: StoredLines) -> list[_DataSet]:
    """Return the data sets that `key` may belong to. A file with the same directory and stem excludes all others."""
    line_files = [file for file in batch.files.values() if not file.is_key]
    paired_files = [file for file in line_files if (file.directory, file.stem) == (key.directory, key.stem)]
    stored_matches = _match_stored_lines(key, stored_lines)
    data_sets = []
    for data_set in _match_files(key, paired_files or line_files):
        if data_set.files and not any(file.id_prefix or file.has_changed_ids for file in data_set.files):
            # The key may also cover lines that were imported earlier.
            data_set = data_set._replace(line_ids=stored_matches.get("", {}) | data_set.line_ids)
        data_sets.append(data_set)
    if paired_files and any(data_set.files for data_set in data_sets):
        return data_sets

    if exported_line_ids := match_instance_ids(db, key, stored_lines):
        stored_matches[""] = exported_line_ids | stored_matches.get("", {})
    for line_ids in stored_matches.values():
        data_sets += [_DataSet(line_ids=subset) for subset in split_by_import(db, line_ids)]
    return data_sets


def add_key_labels(db: Database, batch: ImportBatch, stored_lines: StoredLines, registry: LineRegistry) -> None:
    """Add the labels of each key in `batch`, whose lines must have their ids in the project."""
    keys = [file for file in batch.files.values() if file.is_key]
    if not keys:
        return
    lemma_by_line = {line.id: line.lemma for line in batch.lines} | stored_lines.lemma_by_id
    for key in keys:
        matcher = _KeyMatcher(key, lemma_by_line, registry)
        data_set = matcher.choose_data_set(_list_data_sets(db, batch, key, stored_lines))
        key.has_export_layout = any(file.has_export_layout for file in data_set.files)
        matched_rows = [row for row in key.key_rows if row.id in data_set.line_ids]
        batch.labels += [matcher.build_label(row, data_set.line_ids[row.id]) for row in matched_rows]
        if unmatched_count := len(key.key_rows) - len(matched_rows):
            batch.notes.append(f"{key.base_name} also has {format_count(unmatched_count, 'id')} that no line has.")
