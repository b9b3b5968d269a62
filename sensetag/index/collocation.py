"""Find and count the tokens in a window around each hit. A window ends at the boundaries of the hit's sentence."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from sensetag.files.threads import map_in_threads
from sensetag.index.arrays import compute_run_start_mask, pack_uint32_pairs, unpack_uint32_pairs
from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import Hits, HitSpans, iter_hit_batches

_BATCH = 1 << 16
"""The maximum number of hits whose windows are counted at once."""
_TARGET_BATCH_COUNT = 4
"""Fewer hits are still split into this many batches, so that every thread has work."""
_NO_TYPE = np.uint32(0xFFFFFFFF)
"""Marks a window slot outside the sentence. All its bits are set, so it is applied with OR and sorts last."""


class EntryCounts(NamedTuple):
    """Indices into the values of the `entry` attribute, and the count for each index."""

    entry_indices: np.ndarray
    counts: np.ndarray


def _gather_type_rows(token_types: np.ndarray, starts: np.ndarray, width: int) -> np.ndarray:
    """Return a matrix whose rows are `token_types[start : start + width]`. Slots outside the text are arbitrary."""
    max_start = len(token_types) - width
    if starts.min() < 0 or starts.max() > max_start:
        return token_types.take(starts[:, None] + np.arange(width), mode="clip")
    # View the text as overlapping items of `width` types: gathering each row as one item is several times faster.
    row_dtype = f"V{token_types.itemsize * width}"
    overlapping_rows = np.ndarray((max_start + 1,), row_dtype, token_types, strides=token_types.strides)
    return overlapping_rows[starts].view(token_types.dtype).reshape(-1, width)


def _gather_side_types(
    token_types: np.ndarray, starts: np.ndarray, distances: np.ndarray, available_counts: np.ndarray
) -> np.ndarray:
    """Return the types on one side of the hits: a row per hit, with `_NO_TYPE` outside the hit's sentence.

    `starts` holds the position of each row's first slot, `distances` each column's distance from the hit, and
    `available_counts` the number of tokens that each hit's sentence has on this side.
    """
    width = len(distances)
    # Row n of this table has `_NO_TYPE` in the columns at a distance above n, and 0 in the others.
    padding_by_available_count = (distances > np.arange(width + 1)[:, None]) * _NO_TYPE
    rows = _gather_type_rows(token_types, starts, width)
    rows |= padding_by_available_count.take(available_counts, axis=0, mode="clip")
    return rows


def _iter_gap_types(index: CorpusIndex, gap_ranges: np.ndarray, window: tuple[int, int]) -> Iterator[np.ndarray]:
    """Yield the types in `gap_ranges` that are in the window of the span before the gap, or else of the one after."""
    left_width, right_width = window
    starts, stops = gap_ranges.T
    if right_width:
        yield _gather_side_types(index.token_types, starts, np.arange(1, right_width + 1), stops - starts)
    if left_width:
        remaining_counts = np.maximum(stops - starts - right_width, 0)
        yield _gather_side_types(index.token_types, stops - left_width, np.arange(left_width, 0, -1), remaining_counts)


def _iter_window_types(index: CorpusIndex, hits: HitSpans, window: tuple[int, int]) -> Iterator[np.ndarray]:
    """Yield the matrix of types to the left of the hits, then the one to the right, then those in their gaps.

    A side of width 0 is skipped.
    """
    left_width, right_width = window
    first_sentences = index.find_sentence_indices(hits.first_positions)
    if hits.last_positions is hits.first_positions:
        last_sentences = first_sentences
    else:
        last_sentences = index.find_sentence_indices(hits.last_positions)

    if left_width:
        yield _gather_side_types(
            index.token_types,
            starts=hits.first_positions.astype(np.int64) - left_width,
            distances=np.arange(left_width, 0, -1),
            available_counts=hits.first_positions - index.sentence_bounds.take(first_sentences),
        )
    if right_width:
        yield _gather_side_types(
            index.token_types,
            starts=hits.last_positions.astype(np.int64) + 1,
            distances=np.arange(1, right_width + 1),
            available_counts=index.sentence_bounds.take(last_sentences + 1) - hits.last_positions - 1,
        )
    if hits.gaps is not None:
        for gaps in hits.gaps.swapaxes(0, 1):
            yield from _iter_gap_types(index, hits.first_positions.astype(np.int64)[:, None] + gaps, window)


def compute_cooccurrence_mask(
    index: CorpusIndex, hits: HitSpans, window: tuple[int, int], collocate_type_mask: np.ndarray
) -> np.ndarray:
    """Return a mask of the hits whose window contains a type that is set in `collocate_type_mask`.

    `window` is the number of tokens to the left and to the right of a hit.
    """
    window_types = np.hstack(list(_iter_window_types(index, hits, window)))
    # Clipping maps `_NO_TYPE` to the appended False.
    is_collocate = np.append(collocate_type_mask, False).take(window_types, mode="clip")
    return np.logical_or.reduce(is_collocate, axis=1)


def _count_window_types(index: CorpusIndex, window: tuple[int, int], hits: HitSpans) -> EntryCounts:
    """Count each type in the hits' windows, by sorting. An entry is listed once for each of its types."""
    types = np.concatenate([rows.ravel() for rows in _iter_window_types(index, hits, window)])
    types.sort()
    types = types[: types.searchsorted(_NO_TYPE)]
    run_starts = np.flatnonzero(compute_run_start_mask(types))
    entry_index_by_type = index.get_attribute("entry").value_index_by_type
    return EntryCounts(
        entry_indices=entry_index_by_type.take(types.take(run_starts)), counts=np.diff(run_starts, append=len(types))
    )


def _merge_duplicate_entries(type_counts: EntryCounts) -> EntryCounts:
    """Sum the counts of each entry, and sort by entry index. Each count must fit in 32 bits."""
    entry_indices, counts = unpack_uint32_pairs(
        np.sort(pack_uint32_pairs(type_counts.entry_indices, type_counts.counts))
    )
    run_starts = np.flatnonzero(compute_run_start_mask(entry_indices))
    return EntryCounts(
        entry_indices=entry_indices.take(run_starts).astype(np.intp),
        counts=np.add.reduceat(counts, run_starts, dtype=np.int64),
    )


def count_collocates(
    index: CorpusIndex, hits: Hits, window: tuple[int, int], report_progress: Callable[[float], None]
) -> EntryCounts:
    """Return the entries that occur in the hits' windows, in ascending order, with their counts.

    `window` is the number of tokens to the left and to the right of a hit.
    """
    count_batch = partial(_count_window_types, index, window)
    if 0 < hits.hit_count <= _BATCH // _TARGET_BATCH_COUNT:
        # A small result needs neither threads nor an array with an element for every entry.
        only_batch = next(hits.iter_batches(_BATCH))
        return _merge_duplicate_entries(count_batch(only_batch))

    totals = np.zeros(len(index.get_attribute("entry").values), np.int64)
    batch_size = min(_BATCH, hits.hit_count // _TARGET_BATCH_COUNT + 1)
    for batch_counts in map_in_threads(count_batch, iter_hit_batches(hits, report_progress, batch_size)):
        np.add.at(totals, batch_counts.entry_indices, batch_counts.counts)
    entry_indices = np.flatnonzero(totals > 0)
    return EntryCounts(entry_indices=entry_indices, counts=totals.take(entry_indices))
