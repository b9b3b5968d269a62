"""Select the first hits in a sort order (top-k selection), without sorting all the hits.

A hit's sort key is the alphabetical rank of each of `_SORT_KEY_TOKEN_COUNT` consecutive tokens, then its position.
"""

from collections.abc import Callable

import numpy as np

from sensetag.index.corpus_index import CorpusIndex
from sensetag.index.hits import Hits, HitSpans, iter_hit_batches
from sensetag.language.arrays import rank_strings
from sensetag.records.desk import SortOrder

_SORT_KEY_TOKEN_COUNT = 4


def _compute_key_positions(hits: HitSpans, order: SortOrder, key_index: int) -> np.ndarray:
    """Return the position of token `key_index` of each hit's sort key. A left-hand key reads leftwards."""
    match order.kind:
        case "R":
            return hits.last_positions.astype(np.int64) + (order.distance + key_index)
        case "L":
            return hits.first_positions.astype(np.int64) - (order.distance + key_index)
        case _:
            return hits.first_positions.astype(np.int64) + key_index


def _rank_key_tokens(index: CorpusIndex, hits: HitSpans, order: SortOrder, key_index: int) -> np.ndarray:
    """Return the alphabetical rank of token `key_index` of each hit's sort key, ignoring case and optional marks.

    Ranks are positive, and are comparable only within one call. A position outside the hit's document has rank 0.
    """
    positions = _compute_key_positions(hits, order, key_index)
    types = index.token_types.take(positions, mode="clip").astype(np.intp)
    # The array first marks the types that occur, so that only their strings are normalized and ranked.
    rank_by_type = np.zeros(len(index.type_counts), np.int64)
    rank_by_type[types] = 1
    distinct_types = np.flatnonzero(rank_by_type)
    values = index.get_attribute(order.attribute).get_type_values(distinct_types)
    rank_by_type[distinct_types] = rank_strings(values, index.sort_language)

    bounds = index.document_bounds
    next_documents = bounds.searchsorted(hits.first_positions, "right")
    is_in_document = (positions >= bounds.take(next_documents - 1)) & (positions < bounds.take(next_documents))
    return rank_by_type.take(types) * is_in_document


def _select_top_hits(index: CorpusIndex, hits: HitSpans, order: SortOrder, count: int) -> HitSpans:
    """Return the `count` hits that sort first, in no particular order.

    Each round selects the hits that rank strictly before the cutoff. Only those that tie with the cutoff stay
    in `hits`, to be compared on the next part of the key.
    """
    selected_batches = []
    remaining_count = count
    for key_index in range(_SORT_KEY_TOKEN_COUNT + 1):
        if hits.hit_count <= remaining_count:
            break
        if key_index < _SORT_KEY_TOKEN_COUNT:
            ranks = _rank_key_tokens(index, hits, order, key_index)
        else:
            ranks = hits.first_positions
        cutoff_rank = np.sort(ranks)[remaining_count - 1]
        selected_hits = hits.select_hits(ranks < cutoff_rank)
        selected_batches.append(selected_hits)
        remaining_count -= selected_hits.hit_count
        hits = hits.select_hits(ranks == cutoff_rank)
    return HitSpans.concatenate_spans([*selected_batches, hits])


def select_first_sorted_hits(
    index: CorpusIndex, hits: Hits, order: SortOrder, count: int, report_progress: Callable[[float], None]
) -> HitSpans:
    """Return the first `count` of `hits` in `order`. Hits with equal keys are in text order."""
    top_hits = HitSpans.concatenate_spans([])
    if count:
        for batch in iter_hit_batches(hits, report_progress):
            top_hits = _select_top_hits(index, HitSpans.concatenate_spans([top_hits, batch]), order, count)
    # `np.lexsort` takes the most significant key last.
    sort_keys = [top_hits.first_positions]
    for key_index in reversed(range(_SORT_KEY_TOKEN_COUNT)):
        sort_keys.append(_rank_key_tokens(index, top_hits, order, key_index))
    return top_hits.select_hits(np.lexsort(sort_keys))
