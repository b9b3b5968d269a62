"""Find the data sets that use the same instance ids, and determine which of them an answer file is for."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.importing.line_ids import get_original_id
from sensetag.records.answers import AnswerRow
from sensetag.records.gold import GoldLemma
from sensetag.records.lexicon import split_lemma

_ALL_WORDS_ID = re.compile(r"(?:(?P<data_set>.+)\.)?(?P<original_id>(?P<text>d\d+)\.s\d+\.t\d+)")
OTHER_LINES_NAME = "the other lines"
_DEFAULT_NAME = "the first data set"


class DataSet(NamedTuple):
    """An imported data set."""

    name: str
    line_ids: Mapping[str, str]
    """The line id for each instance id of the original files."""
    lemma_by_line_id: Mapping[str, str]
    """It includes the lines that have no tag."""


class ImportedFiles(NamedTuple):
    """The files of one import, and their lines."""

    names: Sequence[str]
    line_ids: set[str]


def list_all_words_data_sets(lemma_by_line_id: Mapping[str, str], lemmas: Sequence[GoldLemma]) -> list[DataSet]:
    """Group all-words ids by their data set's prefix. The set that has no prefix is named after its documents."""
    line_ids_by_prefix: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for line_id in lemma_by_line_id:
        if id_match := _ALL_WORDS_ID.fullmatch(line_id):
            line_ids_by_prefix[id_match["data_set"] or ""][id_match["original_id"]] = line_id
    data_sets = []
    for prefix, set_line_ids in sorted(line_ids_by_prefix.items()):
        name = prefix or _infer_unprefixed_name(set_line_ids, lemmas)
        data_sets.append(DataSet(name=name, line_ids=set_line_ids, lemma_by_line_id=lemma_by_line_id))
    return data_sets


def _infer_unprefixed_name(line_ids: Mapping[str, str], lemmas: Sequence[GoldLemma]) -> str:
    """Return the most frequent prefix of the lines' document ids, which have the form `data set.text id`."""
    name_counts: Counter[str] = Counter()
    for lemma in lemmas:
        for tag in lemma.all_tags:
            name, _, text_id = tag.document.rpartition(".")
            if name and tag.id in line_ids and tag.id.startswith(f"{text_id}."):
                name_counts[name] += 1
    return max(name_counts, key=name_counts.__getitem__, default=_DEFAULT_NAME)


def list_suffixed_data_sets(lemma_by_line_id: Mapping[str, str], imports: Sequence[ImportedFiles]) -> list[DataSet]:
    """Return the data sets that share ids, in formats where the later line's id gets a suffix.

    `lemma_by_line_id` and `imports` are oldest first. Imports that have a line in common are one data set.
    """
    line_ids_by_original_id = _group_by_original_id(lemma_by_line_id)
    shared_ids: set[str] = set()
    for original_id, group_line_ids in line_ids_by_original_id.items():
        # A line also has a suffix if a withdrawn line has its id.
        if group_line_ids != [original_id]:
            shared_ids.update(group_line_ids)
    imported_ids = set[str]().union(*(files.line_ids for files in imports))
    if shared_ids.isdisjoint(imported_ids):
        return []

    other_lines = ImportedFiles([OTHER_LINES_NAME], lemma_by_line_id.keys() - imported_ids)
    data_sets: list[DataSet] = []
    for files in [*imports, other_lines]:
        if files.line_ids.isdisjoint(shared_ids):
            continue
        ordered_ids = [line_id for line_id in lemma_by_line_id if line_id in files.line_ids]
        for name, line_ids in _separate_files(files.names, ordered_ids):
            index = _find_overlapping_set(data_sets, line_ids)
            if index is None:
                data_sets.append(DataSet(name, line_ids, lemma_by_line_id))
            else:
                data_sets[index] = data_sets[index]._replace(line_ids={**line_ids, **data_sets[index].line_ids})
    return data_sets


def _group_by_original_id(line_ids: Iterable[str]) -> dict[str, list[str]]:
    line_ids_by_original_id = defaultdict(list)
    for line_id in line_ids:
        line_ids_by_original_id[get_original_id(line_id)].append(line_id)
    return line_ids_by_original_id


def _separate_files(file_names: Sequence[str], line_ids: Sequence[str]) -> list[tuple[str, dict[str, str]]]:
    """Return the name of each data set of one import, and its line ids by original id.

    If the import has an id several times, each occurrence is in another set. An id that it has once is then in none,
    because its file is not recorded.
    """
    groups = _group_by_original_id(line_ids)
    set_count = max(map(len, groups.values()))
    if set_count == 1:
        return [(" and ".join(file_names), {original_id: ids[0] for original_id, ids in groups.items()})]
    named_sets = []
    for index in range(set_count):
        name = file_names[index] if len(file_names) == set_count else f"set {index + 1}"
        min_size = max(2, index + 1)
        named_sets.append((name, {original: ids[index] for original, ids in groups.items() if len(ids) >= min_size}))
    return named_sets


def _find_overlapping_set(data_sets: Sequence[DataSet], line_ids: Mapping[str, str]) -> int | None:
    """Return the index of the data set that has most of `line_ids`, or None."""
    for index, data_set in enumerate(data_sets):
        if 2 * len(line_ids.items() & data_set.line_ids.items()) > len(line_ids):
            return index
    return None


def select_data_set(
    data_sets: Sequence[DataSet],
    file_name: str,
    rows: Sequence[AnswerRow],
    has_sense_of_line: Callable[[AnswerRow, str], bool],
) -> DataSet | None:
    """Return the data set whose original ids `rows` use, or None if they use no data set's.

    The evidence is the ids, and whether each row names the lemma of its line or has a sense of that lemma.
    Whether an answer is correct is no evidence. Raises `InputError` for a tie that `file_name` does not break.
    """
    row_ids = {row.id for row in rows}
    rows_by_set_index = {}
    for index, data_set in enumerate(data_sets):
        if _uses_project_ids(data_set, row_ids):
            continue
        matched_rows = [row for row in rows if row.id in data_set.line_ids]
        if matched_rows:
            rows_by_set_index[index] = matched_rows
    if len(rows_by_set_index) < 2:
        return next((data_sets[index] for index in rows_by_set_index), None)

    scores = {}
    for index, matched_rows in rows_by_set_index.items():
        fit_count = sum(_fits_line(data_sets[index], row, has_sense_of_line) for row in matched_rows)
        scores[index] = len(matched_rows) + fit_count
    max_score = max(scores.values())
    candidates = [data_sets[index] for index, score in scores.items() if score == max_score]
    if len(candidates) == 1:
        return candidates[0]
    return _select_by_file_name(candidates, file_name)


def _fits_line(data_set: DataSet, row: AnswerRow, has_sense_of_line: Callable[[AnswerRow, str], bool]) -> bool:
    """Return whether the row names its line's lemma, in its item or its sense keys, or else has a sense of it."""
    line_id = data_set.line_ids[row.id]
    lemma = data_set.lemma_by_line_id[line_id]
    headword, _ = split_lemma(lemma)
    if row.item in (lemma, headword) or any(tag.startswith(f"{headword}%") for tag in row.tags):
        return True
    _, item_word_class = split_lemma(row.item)
    return not item_word_class and has_sense_of_line(row, line_id)


def _uses_project_ids(data_set: DataSet, row_ids: set[str]) -> bool:
    """Return whether `row_ids` has any of the ids that replaced the original ids of `data_set`."""
    return any(line_id != original_id and line_id in row_ids for original_id, line_id in data_set.line_ids.items())


def _select_by_file_name(candidates: Sequence[DataSet], file_name: str) -> DataSet:
    """Return the candidate with the longest name that occurs as a word in the last component of `file_name`."""
    base_name = re.split(r"[/\\]", file_name)[-1].casefold()
    named_sets = []
    for data_set in candidates:
        if re.search(rf"(?<![^\W_]){re.escape(data_set.name.casefold())}(?![^\W_])", base_name):
            named_sets.append(data_set)
    if named_sets:
        data_set = max(named_sets, key=lambda data_set: len(data_set.name))
        if all(other.name in data_set.name for other in named_sets):
            return data_set
    names = " and ".join(data_set.name for data_set in candidates)
    raise InputError(file_name, f"its ids fit {names} equally. Put the name of its data set in the file's name.")
