"""Detect a vertical file's columns from their values: tags belong to a known set, and lemmas resemble their words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from sensetag.formats.common.tagset_files import load_tagsets

type ColumnValues = Sequence[str]

_IDENTIFIER = re.compile(r"[a-z]?\d+([-.:_][a-z]?\d+)*|.*[.:_-][a-z]?\d+")
_CLASS_SUFFIX = re.compile(r".-[a-z]$")
_SPAN_LABEL = re.compile(r"O|[BIESLU][-_][A-Za-z][\w.:-]*")
_NULL_VALUES = ("-", "_")
_MAX_COLUMNS = 24
_MIN_SUFFIX_PROPORTION = 0.7
_MIN_IDENTIFIER_PROPORTION = 0.8
_MIN_SPAN_LABEL_PROPORTION = 0.9
_MIN_LEMMA_VARIETY = 0.3
_MIN_TAG_COVERAGE = 0.7
_MAX_LEMMA_TAG_COVERAGE = 0.3
_MIN_LEMMA_SIMILARITY = 0.4
"""The minimum proportion of lemmas that have the same prefix as their words."""
_MIN_LATER_PAIR_SIMILARITY = 0.7
"""The same minimum for two columns that both follow the first candidate for the word column."""


class ColumnRole(StrEnum):
    """What a column contains. The values are the names that `--columns` accepts."""

    WORD = "word"
    POS = "pos"
    LEMMA = "lemma"
    IGNORED = "-"
    UNKNOWN_TAGS = "?"
    """Possibly tags from an unknown tag set. Only `guess_columns` produces this role."""


class _TagsetFit(NamedTuple):
    """How well a tag set fits a column. The larger tuple is the better fit."""

    coverage: float
    is_universal: bool


def has_class_suffixes(lemmas: ColumnValues) -> bool:
    """Return whether most `lemmas` end in a word class, as in Sketch Engine's `bank-n`."""
    suffix_count = sum(bool(_CLASS_SUFFIX.search(lemma)) for lemma in lemmas)
    return suffix_count > _MIN_SUFFIX_PROPORTION * len(lemmas)


def contains_span_labels(values: ColumnValues) -> bool:
    """Return whether nearly all `values` are chunk or entity labels, such as `B-NP`, `I-PER` and `O`."""
    label_count = sum(bool(_SPAN_LABEL.fullmatch(value)) for value in values)
    return label_count >= _MIN_SPAN_LABEL_PROPORTION * len(values)


def find_commonest_width(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """Return the most frequent number of cells in `rows`, and the number of rows that have it."""
    return Counter(map(len, rows)).most_common(1)[0]


def guess_columns(rows: Sequence[Sequence[str]]) -> list[ColumnRole]:
    """Return the role of each column. Only the rows of the most frequent width are examined."""
    column_count, _ = find_commonest_width(rows)
    roles = [ColumnRole.IGNORED] * column_count
    columns = _extract_columns(rows, column_count)
    unassigned = {index: values for index, values in columns.items() if not contains_span_labels(values)} or columns
    fits = {index: _find_best_tagset_fit(values) for index, values in unassigned.items()}

    tag_index = max(fits, key=lambda index: (fits[index], index > 0))
    if len(unassigned) > 1 and fits[tag_index].coverage >= _MIN_TAG_COVERAGE:
        roles[tag_index] = ColumnRole.POS
        del unassigned[tag_index]

    word_index = _find_word_column(unassigned)
    roles[word_index] = ColumnRole.WORD
    words = unassigned.pop(word_index)

    lemma_index = _find_lemma_column(words, unassigned)
    if lemma_index is not None:
        roles[lemma_index] = ColumnRole.LEMMA
    elif ColumnRole.POS in roles and column_count == 3 and unassigned:
        # The lemmas need not resemble the words, if the other two columns are known.
        [(index, values)] = unassigned.items()
        if index > word_index and fits[index].coverage < _MAX_LEMMA_TAG_COVERAGE and _may_be_lemmas(words, values):
            roles[index] = ColumnRole.LEMMA

    if ColumnRole.POS not in roles:
        for index, values in unassigned.items():
            if roles[index] == ColumnRole.IGNORED and any(value[:1].isalpha() for value in values):
                roles[index] = ColumnRole.UNKNOWN_TAGS
                break
    return roles


def _may_be_lemmas(words: ColumnValues, values: ColumnValues) -> bool:
    """Return whether `values` are about as varied as `words`, unlike labels such as relations or features."""
    return any(map(str.isalpha, values)) and len(set(values)) >= _MIN_LEMMA_VARIETY * len(set(words))


def _extract_columns(rows: Sequence[Sequence[str]], column_count: int) -> dict[int, ColumnValues]:
    """Return the trimmed values, without class suffixes, of the rows with `column_count` cells, by column index."""
    complete_rows = [row for row in rows if len(row) == column_count]
    columns: dict[int, ColumnValues] = {}
    for index in range(min(column_count, _MAX_COLUMNS)):
        values = [row[index].strip() for row in complete_rows]
        if has_class_suffixes(values):
            values = [value[:-2] or value for value in values]
        columns[index] = values
    return columns


def _find_best_tagset_fit(values: ColumnValues) -> _TagsetFit:
    """Return the fit of the tag set that covers most `values`. Values with no letter are ignored, except nulls."""
    value_counts = Counter(value for value in values if value in _NULL_VALUES or any(map(str.isalpha, value)))
    tag_counts = {value: count for value, count in value_counts.items() if value not in _NULL_VALUES}
    tagged_proportion = sum(tag_counts.values()) / max(1, value_counts.total())
    fits = []
    for tagset in load_tagsets():
        coverage = round(tagged_proportion * tagset.compute_coverage(tag_counts), 1)
        fits.append(_TagsetFit(coverage=coverage, is_universal=tagset.name == "Universal"))
    return max(fits)


def _compute_prefix_similarity(words: ColumnValues, values: ColumnValues) -> float:
    """Return the proportion of alphabetic `words` whose first two letters also start the value in the same row."""
    pairs = [(word[:2], value) for word, value in zip(words, values, strict=True) if word[:1].isalpha()]
    match_count = sum(prefix.lower() == value[: len(prefix)].lower() for prefix, value in pairs)
    return match_count / max(1, len(pairs))


def _measure_inflection(values: ColumnValues) -> list[int]:
    """Return the measures that are higher for words than for their lemmas: variety, length and capitalization."""
    distinct_count = len(set(values))
    character_count = sum(map(len, values))
    capitalized_count = sum(value[0].isupper() for value in values)
    return [distinct_count, character_count, capitalized_count]


def _is_more_inflected(first_column: ColumnValues, second_column: ColumnValues) -> bool:
    """Return whether `first_column` is higher than `second_column` on at least two measures, and lower on none."""
    first_values = []
    second_values = []
    for first_value, second_value in zip(first_column, second_column, strict=True):
        if first_value[:1].isalpha() and second_value[:1].isalpha():
            first_values.append(first_value)
            second_values.append(second_value)
    measure_pairs = list(zip(_measure_inflection(first_values), _measure_inflection(second_values), strict=True))
    higher_count = sum(first > second for first, second in measure_pairs)
    lower_count = sum(first < second for first, second in measure_pairs)
    return higher_count - lower_count >= 2


def _contains_identifiers(values: ColumnValues) -> bool:
    identifier_count = sum(bool(_IDENTIFIER.fullmatch(value)) for value in values)
    return identifier_count >= _MIN_IDENTIFIER_PROPORTION * len(values)


def _find_word_column(columns: Mapping[int, ColumnValues]) -> int:
    """Return the index of the first column that holds neither identifiers, tags, nor the lemmas of a later column."""
    distinct_counts = {index: len(set(values)) for index, values in columns.items()}
    text_indices = [index for index, values in columns.items() if not _contains_identifiers(values)]
    if not text_indices:
        return min(columns)
    max_distinct_count = max(distinct_counts[index] for index in text_indices)
    first_index = next(index for index in text_indices if 2 * distinct_counts[index] >= max_distinct_count)
    candidate_indices = [index for index in text_indices if index >= first_index]
    for left_index, right_index in combinations(candidate_indices, 2):
        if left_index == first_index:
            min_similarity = _MIN_LEMMA_SIMILARITY
        elif distinct_counts[left_index] > distinct_counts[first_index]:
            min_similarity = _MIN_LATER_PAIR_SIMILARITY
        else:
            continue
        if _compute_prefix_similarity(columns[left_index], columns[right_index]) >= min_similarity:
            if _is_more_inflected(columns[right_index], columns[left_index]):
                return right_index
            return left_index
    return first_index


def _find_lemma_column(words: ColumnValues, columns: Mapping[int, ColumnValues]) -> int | None:
    """Return the index of the column most similar to `words`, or None. A lower-case copy of `words` ranks last."""
    lowercase_words = [word.lower() for word in words]
    rank_by_index = {}
    for index, values in columns.items():
        similarity = _compute_prefix_similarity(words, values)
        if similarity >= _MIN_LEMMA_SIMILARITY:
            differs_from_words = [value.lower() for value in values] != lowercase_words
            rank_by_index[index] = (differs_from_words, round(similarity, 1))
    return max(rank_by_index, key=rank_by_index.__getitem__, default=None)
