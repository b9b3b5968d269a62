"""Test spans against the matches of another query, for `within`, `containing` and `meet`."""

from typing import NamedTuple

import numpy as np

from sensetag.index.cql.syntax_tree import SpanFilter, SpanRelation


class Spans(NamedTuple):
    """The first and the last position of each span."""

    first_positions: np.ndarray
    last_positions: np.ndarray


class SpanTest:
    """One filter, with the matches of its query."""

    def __init__(self, span_filter: SpanFilter, other_spans: Spans) -> None:
        """`other_spans` must be sorted by first position."""
        self._filter = span_filter
        self._first_positions = other_spans.first_positions.astype(np.int64)
        last_positions = other_spans.last_positions.astype(np.int64)
        # Indexed by the number of other spans that start before some position.
        if span_filter.relation is SpanRelation.WITHIN:
            self._extreme_ends = np.maximum.accumulate(np.concatenate([[-1], last_positions]))
        else:
            self._extreme_ends = np.minimum.accumulate(np.append(last_positions, np.iinfo(np.int64).max)[::-1])[::-1]

    def compute_mask(self, spans: Spans) -> np.ndarray:
        """Return a mask of the `spans` that pass the filter."""
        count_starts_before = self._first_positions.searchsorted
        first_positions = spans.first_positions.astype(np.int64)
        match self._filter.relation:
            case SpanRelation.WITHIN:
                is_related = self._extreme_ends[count_starts_before(first_positions + 1)] >= spans.last_positions
            case SpanRelation.CONTAINING:
                is_related = self._extreme_ends[count_starts_before(first_positions)] <= spans.last_positions
            case SpanRelation.NEAR:
                min_offset, max_offset = self._filter.offset_range
                preceding_counts = count_starts_before(first_positions + min_offset)
                is_related = count_starts_before(first_positions + max_offset + 1) > preceding_counts
        return is_related != self._filter.is_negated
