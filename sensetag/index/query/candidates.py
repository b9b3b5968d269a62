"""Find the candidates from which a search starts: the positions that satisfy a token node."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from sensetag.index.arrays import compute_run_start_mask, find_slice_between, sort_unique_values
from sensetag.index.cql.syntax_tree import BooleanCondition, BoundaryCondition, Condition, LogicalOperator, TokenNode
from sensetag.index.query.searchable_text import SearchableText, get_structure_bounds
from sensetag.index.query.type_sets import POSTING_BATCH_SIZE, ConditionEvaluator
from sensetag.progress import Progress

_SCAN_THRESHOLD = 1 / 8
"""If more than this proportion of the tokens are candidates, scanning the text is faster than sorting postings."""


class SearchWindow(NamedTuple):
    """The range `start:stop` of a text, with the candidates from which its matches are found."""

    start: int
    stop: int
    positions_by_token: list[np.ndarray]
    """For each token node, the sorted positions that satisfy it, in the window and its margins."""


class _CandidateSource(NamedTuple):
    """Access to the positions whose type may satisfy one token node."""

    split_positions: np.ndarray
    """Positions that split the text into ranges with at most one batch of candidates each."""
    find_positions: Callable[[int, int], np.ndarray]
    """Takes `start` and `stop`, and returns the sorted candidates in that range."""


def _find_required_boundary(condition: Condition | None) -> BoundaryCondition | None:
    """Return a boundary at which every token that satisfies `condition` lies, or None if there is none."""
    if isinstance(condition, BooleanCondition) and condition.operator is LogicalOperator.AND:
        return next(filter(None, map(_find_required_boundary, condition.operands)), None)
    return condition if isinstance(condition, BoundaryCondition) else None


def _build_list_source(positions: np.ndarray, batch_size: int) -> _CandidateSource:
    """Return the source of the sorted `positions`."""

    def slice_positions(start: int, stop: int) -> np.ndarray:
        return positions[find_slice_between(positions, start, stop)].astype(np.int64)

    return _CandidateSource(split_positions=positions[batch_size::batch_size], find_positions=slice_positions)


class CandidateFinder:
    """Finds candidates from the postings, from the bounds of a structure, or by a scan, whichever is fastest."""

    def __init__(self, text: SearchableText, evaluator: ConditionEvaluator, progress: Progress) -> None:
        self._text = text
        self._evaluator = evaluator
        self._progress = progress
        self._token_counts: dict[Condition | None, int] = {None: len(text.token_types)}

    def estimate_candidate_count(self, token: TokenNode) -> int:
        """Return an upper bound on the number of tokens that satisfy `token`."""
        token_count = self._count_tokens_by_type(token.condition)
        if boundary := _find_required_boundary(token.condition):
            return min(token_count, len(get_structure_bounds(self._text, boundary.structure)) - 1)
        return token_count

    def iter_search_windows(self, tokens: Sequence[TokenNode], batch_size: int, margin: int) -> Iterator[SearchWindow]:
        """Split the text into windows in which each of `tokens` is satisfied at most `batch_size` times.

        A window's positions include those within `margin` tokens of it.
        """
        sources = [self._build_candidate_source(token, batch_size) for token in tokens]
        split_positions = sort_unique_values(np.concatenate([source.split_positions for source in sources])).tolist()
        for start, stop in pairwise([0, *split_positions, len(self._text.token_types)]):
            padded_start = max(0, start - margin)
            padded_stop = stop + margin
            positions_by_token = [
                self._filter_candidates(token, source.find_positions(padded_start, padded_stop))
                for token, source in zip(tokens, sources, strict=True)
            ]
            yield SearchWindow(start=start, stop=stop, positions_by_token=positions_by_token)

    def _count_tokens_by_type(self, condition: Condition | None) -> int:
        """Return the number of tokens whose type may satisfy `condition`."""
        if condition not in self._token_counts:
            types = np.flatnonzero(self._evaluator.get_type_mask(condition))
            self._token_counts[condition] = int(self._text.type_counts.take(types).sum())
        return self._token_counts[condition]

    def _build_candidate_source(self, token: TokenNode, batch_size: int) -> _CandidateSource:
        token_types = self._text.token_types
        token_count = self._count_tokens_by_type(token.condition)
        boundary = _find_required_boundary(token.condition)
        if boundary and self.estimate_candidate_count(token) < token_count:
            bounds = get_structure_bounds(self._text, boundary.structure)
            # An empty region repeats a bound.
            bounds = bounds[compute_run_start_mask(bounds)]
            return _build_list_source(bounds[1:] - 1 if boundary.is_end else bounds[:-1], batch_size)

        type_mask = self._evaluator.get_type_mask(token.condition)
        if token_count > _SCAN_THRESHOLD * len(token_types):

            def scan_text(start: int, stop: int) -> np.ndarray:
                return start + np.flatnonzero(type_mask.take(token_types[start:stop]))

            split_positions = np.arange(0, len(token_types), batch_size)
            return _CandidateSource(split_positions=split_positions, find_positions=scan_text)

        self._progress("Searching", 0)
        # The empty slice sets the dtype when there are no occurrences.
        positions = np.concatenate(
            [token_types[:0], *self._text.iter_occurrences(np.flatnonzero(type_mask), POSTING_BATCH_SIZE)]
        )
        positions.sort()
        return _build_list_source(positions, batch_size)

    def _filter_candidates(self, token: TokenNode, positions: np.ndarray) -> np.ndarray:
        """Return the candidate `positions` that satisfy `token`."""
        if self._evaluator.is_decided_by_type(token.condition):
            return positions
        return positions[self._evaluator.get_position_predicate(token.condition)(positions)]
