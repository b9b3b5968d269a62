"""A columnar frequency list, which creates a Python object for a row only when the row is read."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import convert_to_numpy_mask, pack_uint32_pairs
from sensetag.records.lexicon import LemmaCount, build_lemma_key, build_lemma_name

_WORD_CLASS_SUFFIXES = ".n.v.a.r"


class FrequencyList(Sequence[LemmaCount]):
    """Lemmas by descending frequency. The columns are `lemmas`, an Arrow array, and `counts`, a numpy array."""

    def __init__(self, lemmas: pa.Array, counts: np.ndarray) -> None:
        self.lemmas = lemmas
        self.counts = counts

    @classmethod
    def from_counts(cls, lemmas: pa.Array, counts: np.ndarray) -> FrequencyList:
        """Build a list of the `lemmas` whose count is positive. Lemmas with equal counts keep their order."""
        row_indices = np.flatnonzero(counts > 0)
        # The high half of a key is the complement of the count, so an ascending sort puts high counts first.
        sort_keys = pack_uint32_pairs(~counts.take(row_indices).astype(np.uint32), row_indices)
        sort_keys.sort()
        sort_order = sort_keys.astype(np.uint32)
        return cls(lemmas.take(sort_order), counts.take(sort_order))

    def merge_counts(self, counts: Mapping[str, int]) -> FrequencyList:
        """Return a list with a row for each lemma in `counts`, which replaces any existing row for that lemma."""
        new_lemmas = pa.array(list(counts), pa.string())
        is_retained = ~convert_to_numpy_mask(pc.is_in(self.lemmas, new_lemmas))
        merged_counts = np.concatenate([self.counts[is_retained], np.fromiter(counts.values(), np.int64)])
        merged_lemmas = pa.concat_arrays([self.lemmas.filter(is_retained), new_lemmas])
        return self.from_counts(merged_lemmas, merged_counts)

    def filter_lemmas(self, word_class: str = "", containing: str = "") -> FrequencyList:
        """Return the rows of `word_class` whose headword has the substring `containing`, ignoring case.

        An empty argument applies no filter.
        """
        row_mask = np.ones(len(self), bool)
        if word_class:
            row_mask &= convert_to_numpy_mask(pc.ends_with(self.lemmas, f".{word_class}"))
        if substring := build_lemma_name(containing):
            has_substring = pc.match_substring(self.lemmas, substring)
            if (key := build_lemma_key(substring)) != substring:
                has_substring = pc.or_(has_substring, pc.match_substring(self.lemmas, key))
            row_mask &= convert_to_numpy_mask(has_substring)
            if substring in _WORD_CLASS_SUFFIXES:
                # The substring may have matched only the suffix, so test the bare headwords too.
                is_in_headword = pc.match_substring(
                    pc.replace_substring_regex(self.lemmas, r"\.[nvar]$", ""), substring
                )
                row_mask &= convert_to_numpy_mask(is_in_headword)
        return FrequencyList(self.lemmas.filter(row_mask), self.counts[row_mask])

    def find_lemma_index(self, lemma: str) -> int | None:
        """Return the row index of `lemma`, or None if it is not in the list."""
        row_index = pc.index(self.lemmas, lemma).as_py()
        if row_index < 0:
            return None
        return row_index

    def __len__(self) -> int:
        return len(self.counts)

    @overload
    def __getitem__(self, index: int) -> LemmaCount: ...

    @overload
    def __getitem__(self, index: slice) -> FrequencyList: ...

    def __getitem__(self, index: int | slice) -> LemmaCount | FrequencyList:
        if isinstance(index, slice):
            return FrequencyList(self.lemmas[index], self.counts[index])
        return LemmaCount(self.lemmas[index].as_py(), int(self.counts[index]))

    def __iter__(self) -> Iterator[LemmaCount]:
        rows = zip(self.lemmas.to_pylist(), self.counts.tolist(), strict=True)
        # `tuple.__new__` avoids a call to the NamedTuple's Python constructor for each row.
        return map(partial(tuple.__new__, LemmaCount), rows)
