"""The corpus positions that a search matched."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from sensetag.index.corpus_index import CorpusIndex

HIT_BATCH_SIZE = 1 << 20


class HitSpans(NamedTuple):
    """The positions of the first and the last token of each hit. For single tokens, both may be the same array."""

    first_positions: np.ndarray
    last_positions: np.ndarray
    gaps: np.ndarray | None = None
    """The ranges of tokens that discontinuous hits leave out, or None if every hit is contiguous.

    Its shape is (hit count, maximum gap count, 2). A gap is a start and a stop, relative to the hit's first position.
    A hit's gaps are in ascending order, apart from the empty ones that pad its row.
    """

    @classmethod
    def from_token_positions(cls, positions: np.ndarray) -> HitSpans:
        """Return a hit for each row of `positions`, which has the positions of the hit's tokens in ascending order."""
        offsets = (positions - positions[:, :1]).astype(np.int32)
        gaps = np.stack([offsets[:, :-1] + 1, offsets[:, 1:]], axis=-1)
        has_gaps = (gaps[..., 0] < gaps[..., 1]).any()
        return cls(
            first_positions=positions[:, 0].astype(np.uint32),
            last_positions=positions[:, -1].astype(np.uint32),
            gaps=gaps if has_gaps else None,
        )

    @classmethod
    def from_positions(cls, positions: np.ndarray) -> HitSpans:
        """Return a single-token hit at each of `positions`."""
        return cls(first_positions=positions, last_positions=positions)

    @classmethod
    def concatenate_spans(cls, batches: list[HitSpans]) -> HitSpans:
        """Concatenate `batches`, which may be an empty list."""
        empty = np.empty(0, np.uint32)
        return cls(
            first_positions=np.concatenate([empty, *(batch.first_positions for batch in batches)]),
            last_positions=np.concatenate([empty, *(batch.last_positions for batch in batches)]),
            gaps=_concatenate_gaps(batches),
        )

    @property
    def hit_count(self) -> int:
        """The number of hits."""
        return len(self.first_positions)

    def select_hits(self, selector: np.ndarray | list[int] | slice) -> HitSpans:
        """Return the hits that `selector` selects: indices, a boolean mask or a slice."""
        return HitSpans(
            first_positions=self.first_positions[selector],
            last_positions=self.last_positions[selector],
            gaps=None if self.gaps is None else self.gaps[selector],
        )

    def sort_by_position(self) -> HitSpans:
        """Return the hits, stably sorted by first position."""
        return self.select_hits(np.argsort(self.first_positions, kind="stable"))

    def take_first_hits(self, count: int) -> HitSpans:
        """Return the first `count` hits."""
        return self.select_hits(slice(count))

    def iter_batches(self, batch_size: int) -> Iterator[HitSpans]:
        """Yield the hits, `batch_size` at a time."""
        for start in range(0, self.hit_count, batch_size):
            yield self.select_hits(slice(start, start + batch_size))


def _concatenate_gaps(batches: list[HitSpans]) -> np.ndarray | None:
    max_gap_count = max((batch.gaps.shape[1] for batch in batches if batch.gaps is not None), default=0)
    if not max_gap_count:
        return None
    gaps = np.zeros((sum(batch.hit_count for batch in batches), max_gap_count, 2), np.int32)
    start = 0
    for batch in batches:
        if batch.gaps is not None:
            gaps[start : start + batch.hit_count, : batch.gaps.shape[1]] = batch.gaps
        start += batch.hit_count
    return gaps


class TypeHits:
    """Every token of some types, ordered by type. Positions are read from the posting lists only on request."""

    def __init__(self, index: CorpusIndex, types: np.ndarray) -> None:
        self._index = index
        self._types = types
        self.hit_count = int(index.type_counts[types].sum())

    def select_hits(self, hit_indices: np.ndarray | list[int]) -> HitSpans:
        """Return the hits at `hit_indices`."""
        return HitSpans.from_positions(self._index.select_occurrences(self._types, hit_indices))

    def take_first_hits(self, count: int) -> HitSpans:
        """Return the first `count` hits in text order."""
        return HitSpans.from_positions(self._index.read_first_occurrences(self._types, count))

    def iter_batches(self, batch_size: int) -> Iterator[HitSpans]:
        """Yield the hits, `batch_size` at a time."""
        for positions in self._index.iter_occurrences(self._types, batch_size):
            yield HitSpans.from_positions(positions)


type Hits = HitSpans | TypeHits
"""The result of a search. A `HitSpans` that is used as `Hits` is in text order."""


def iter_hit_batches(
    hits: Hits, report_progress: Callable[[float], None], batch_size: int | None = None
) -> Iterator[HitSpans]:
    """Yield `hits` in batches (by default of `HIT_BATCH_SIZE`), reporting the completed proportion before each."""
    batch_size = batch_size or HIT_BATCH_SIZE
    for batch_index, batch in enumerate(hits.iter_batches(batch_size)):
        report_progress(batch_index * batch_size / hits.hit_count)
        yield batch


def filter_hits(
    hits: Hits, predicate: Callable[[HitSpans], np.ndarray], report_progress: Callable[[float], None]
) -> HitSpans:
    """Return the hits that satisfy `predicate`, in text order. `predicate` returns a mask for a batch of hits."""
    matching_hits = HitSpans.concatenate_spans(
        [batch.select_hits(predicate(batch)) for batch in iter_hit_batches(hits, report_progress)]
    )
    if isinstance(hits, HitSpans):
        return matching_hits
    # `TypeHits` are single tokens, ordered by type.
    matching_hits.first_positions.sort()
    return HitSpans.from_positions(matching_hits.first_positions)
