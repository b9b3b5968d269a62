"""One dictionary-encoded attribute of token types (word, tag, lemma), and the evaluation of conditions on it."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import (
    convert_to_numpy_mask,
    mmap_string_array,
    mmap_uint32_array,
    save_string_array,
    save_uint32_array,
)
from sensetag.index.cql.regex_matching import ValueRegex, normalize_strings
from sensetag.index.cql.syntax_tree import AttributeCondition
from sensetag.language.rules import UNDETERMINED, Language
from sensetag.records.text.lines import Document

_MIN_SLICED_VALUE_COUNT = 4096
"""With fewer values, testing them all is faster than finding those with a suitable first character."""


class _NormalizedValues(NamedTuple):
    """The values of an attribute that normalization changes."""

    value_indices: np.ndarray
    strings: pa.Array
    """The normalized form of each."""


def _list_exact_values(condition: AttributeCondition) -> set[str]:
    """Return the only strings that match `condition`, or an empty set if it has an operator or a flag."""
    literal = condition.literal
    if literal is None or condition.ignore_case or condition.ignore_accents:
        return set()
    return {literal, unicodedata.normalize("NFC", literal), unicodedata.normalize("NFD", literal)}


@dataclass
class TokenAttribute:
    """A string for each token type, stored as an index into the distinct strings."""

    values: pa.Array
    """The distinct values, sorted."""
    value_index_by_type: np.ndarray
    """For each type, the index of its value in `values`."""

    @classmethod
    def encode_strings(cls, strings: pa.Array) -> TokenAttribute:
        """Dictionary-encode `strings`, one for each type, and renumber the dictionary in sorted order."""
        encoded = pc.dictionary_encode(strings)
        sort_order = pc.sort_indices(encoded.dictionary).to_numpy()
        ranks = np.empty(len(sort_order), np.uint32)
        ranks[sort_order] = np.arange(len(sort_order))
        return cls(values=encoded.dictionary.take(sort_order), value_index_by_type=ranks[encoded.indices.to_numpy()])

    @classmethod
    def load_from_directory(cls, directory: Path, name: str) -> TokenAttribute:
        """Memory-map the attribute `name` of the index in `directory`."""
        return cls(
            values=mmap_string_array(directory / f"{name}.arrow"),
            value_index_by_type=mmap_uint32_array(directory / f"{name}.u32"),
        )

    def save_to_directory(self, directory: Path, name: str) -> None:
        """Write `values` to `<name>.arrow` and `value_index_by_type` to `<name>.u32`."""
        save_string_array(directory / f"{name}.arrow", self.values)
        save_uint32_array(directory / f"{name}.u32", self.value_index_by_type)

    def get_type_values(self, types: np.ndarray) -> pa.Array:
        """Return the value of each of `types`."""
        return self.values.take(self.value_index_by_type.take(types))

    def compute_equality_mask(self, value: str) -> np.ndarray:
        """Return a mask of the types whose value is exactly `value`."""
        value_index = self._find_value_index(value)
        if value_index is None:
            return np.zeros(len(self.value_index_by_type), bool)
        return self.value_index_by_type == np.uint32(value_index)

    def compute_match_mask(self, condition: AttributeCondition, language: Language = UNDETERMINED) -> np.ndarray:
        """Return a mask of the types whose whole value matches `condition`. See `compute_value_mask`."""
        if exact_values := _list_exact_values(condition):
            return reduce(np.logical_or, map(self.compute_equality_mask, exact_values))
        return self.compute_value_mask(condition, language).take(self.value_index_by_type)

    def has_match(self, condition: AttributeCondition, language: Language) -> bool:
        """Return whether any value matches `condition`."""
        if exact_values := _list_exact_values(condition):
            return any(self._find_value_index(value) is not None for value in exact_values)
        return bool(self.compute_value_mask(condition, language).any())

    def compute_value_mask(self, condition: AttributeCondition, language: Language) -> np.ndarray:
        """Return a mask of the `values` that match `condition` as a whole, in NFC.

        Case is ignored by the rules of `language`. Raise `PatternError` if the regular expression cannot be run.
        """
        regex = ValueRegex(condition, language)
        value_mask = np.zeros(len(self.values), bool)
        for value_slice in self._find_candidate_slices(regex):
            value_mask[value_slice] = regex.match_strings(self.values[value_slice])
        normalized = self._unaccented_values if condition.ignore_accents else self._composed_values
        if len(normalized.strings):
            value_mask[normalized.value_indices] = regex.match_strings(normalized.strings)
        return value_mask

    @cached_property
    def _composed_values(self) -> _NormalizedValues:
        return self._normalize_values(ignore_accents=False)

    @cached_property
    def _unaccented_values(self) -> _NormalizedValues:
        return self._normalize_values(ignore_accents=True)

    def _normalize_values(self, ignore_accents: bool) -> _NormalizedValues:
        value_indices = np.flatnonzero(~convert_to_numpy_mask(pc.string_is_ascii(self.values)))
        strings = self.values.take(value_indices)
        normalized_strings = normalize_strings(strings, ignore_accents)
        is_changed = pc.not_equal(strings, normalized_strings)
        return _NormalizedValues(
            value_indices[convert_to_numpy_mask(is_changed)], normalized_strings.filter(is_changed)
        )

    def _find_value_index(self, value: str) -> int | None:
        value_index = self._find_insertion_index(value)
        if value_index < len(self.values) and self.values[value_index].as_py() == value:
            return value_index
        return None

    def _find_insertion_index(self, value: str) -> int:
        """Return the number of values that sort before `value`."""
        return bisect_left(self.values, value, key=pa.StringScalar.as_py)

    def _find_candidate_slices(self, regex: ValueRegex) -> list[slice]:
        """Return the slices of `values` that can contain a match, by the ASCII characters that can start one.

        Because `values` is sorted, each run of such characters is one slice. Values that start outside ASCII are
        always candidates.
        """
        can_start_match = regex.compute_initial_mask() if len(self.values) >= _MIN_SLICED_VALUE_COUNT else None
        if can_start_match is None:
            return [slice(None)]
        boundary_code_points = np.flatnonzero(np.diff([False, *can_start_match, True]))
        boundaries = [self._find_insertion_index(chr(code_point)) for code_point in boundary_code_points]
        starts = boundaries[::2]
        stops = [*boundaries[1::2], None]
        return [slice(start, stop) for start, stop in zip(starts, stops, strict=True)]


class TokenColumn(NamedTuple):
    """An attribute whose types are its own, and not the (word, tag, lemma) types of the text."""

    attribute: TokenAttribute
    type_by_token: np.ndarray


def encode_document_fields(documents: Sequence[Document]) -> dict[str, TokenAttribute]:
    """Return each metadata field of `documents`, and `id`, by its case-folded name. The types are document indices."""
    values_by_field = {"id": [document.id for document in documents]}
    for document_index, document in enumerate(documents):
        for field, value in document.metadata.items():
            if field.casefold() not in values_by_field:
                values_by_field[field.casefold()] = [""] * len(documents)
            values_by_field[field.casefold()][document_index] = value
    return {
        field: TokenAttribute.encode_strings(pa.array(values, pa.string())) for field, values in values_by_field.items()
    }
