"""Match a CQL query against a text: find all its matches, or test a rule at given keywords."""

from collections.abc import Iterable, Iterator
from functools import cached_property, partial

import numpy as np

from sensetag.index.arrays import compute_run_start_mask, find_slice_between, pack_uint32_pairs, unpack_uint32_pairs
from sensetag.index.cql.syntax_tree import (
    CqlQuery,
    RegionNode,
    SpanFilter,
    SpanRelation,
    Structure,
    iter_query_conditions,
)
from sensetag.index.query.automaton import PatternAutomaton
from sensetag.index.query.candidates import CandidateFinder
from sensetag.index.query.labels import LabelVerifier, MatchAttempts, list_query_labels
from sensetag.index.query.searchable_text import SearchableText, find_region_indices, get_structure_bounds
from sensetag.index.query.simulation import MAX_MATCH_TOKENS, AutomatonRunner, MatchBatch, StepCallback
from sensetag.index.query.span_filters import Spans, SpanTest
from sensetag.index.query.type_sets import ConditionEvaluator
from sensetag.progress import Progress, ignore_progress

_CANDIDATE_BATCH_SIZE = 1 << 14
"""The number of candidates that advance at once. With `MAX_MATCH_TOKENS`, it bounds a pattern's memory use."""


def _select_min_pairs(pairs: np.ndarray) -> np.ndarray:
    """Sort the packed `pairs` in place, and return the pair with the minimum low half for each high half."""
    pairs.sort()
    return pairs[compute_run_start_mask(pairs >> np.uint64(32))]


def _iter_packed_spans(batches: Iterable[MatchBatch]) -> Iterator[np.ndarray]:
    """Yield the packed (first, last) positions of the matches that have at most `MAX_MATCH_TOKENS` tokens."""
    for batch in batches:
        is_within_limit = batch.last_positions - batch.first_positions < MAX_MATCH_TOKENS
        yield pack_uint32_pairs(batch.first_positions, batch.last_positions)[is_within_limit]


class PatternMatcher:
    """Matches one query against one text."""

    def __init__(
        self,
        query: CqlQuery,
        text: SearchableText,
        progress: Progress = ignore_progress,
        evaluator: ConditionEvaluator | None = None,
    ) -> None:
        """Compile `query` and evaluate its conditions on `text`. Raise `PatternError` if it cannot be run.

        `evaluator`, if given, belongs to `text` and shares its cached results.
        """
        self._query = query
        self._text = text
        self._progress = progress
        self._evaluator = evaluator or ConditionEvaluator(text, progress)
        self._candidate_finder = CandidateFinder(text, self._evaluator, progress)
        self._automaton = PatternAutomaton(query, self._candidate_finder.estimate_candidate_count)
        self._runner = AutomatonRunner(self._automaton, self._evaluator, len(text.token_types))
        self._label_verifier = None
        if list_query_labels(query):
            self._label_verifier = LabelVerifier(query, self._automaton, self._evaluator)
        self._filter_matchers = [
            PatternMatcher(span_filter.query, text, progress, self._evaluator) for span_filter in query.filters
        ]
        # Building a predicate validates its regular expression, even if no match reaches it.
        for condition in iter_query_conditions(query):
            self._evaluator.get_position_predicate(condition)

    def find_matches(self, progress: Progress) -> Spans:
        """Return the first and the last position of each match, in text order.

        Matches follow CQP's standard strategy: the shortest match from each start, and then the longest of those
        that share an end.
        """
        if self._whole_region:
            return self._find_regions(self._whole_region, partial(progress, "Searching", 0))
        automaton = self._automaton
        anchor_tokens = [automaton.tokens[state] for state in automaton.anchor_states]
        # A window's margins contain every match that could displace a match that starts in the window.
        margin = MAX_MATCH_TOKENS if automaton.loop_states else len(automaton.tokens)
        token_count = max(1, len(self._text.token_types))

        first_position_batches = []
        last_position_batches = []
        for window in self._candidate_finder.iter_search_windows(anchor_tokens, _CANDIDATE_BATCH_SIZE, margin):
            report_step = partial(progress, "Searching", window.start / token_count)
            first_positions, last_positions = self._match_from_anchors(window.positions_by_token, report_step)
            window_slice = find_slice_between(first_positions, window.start, window.stop)
            first_position_batches.append(first_positions[window_slice])
            last_position_batches.append(last_positions[window_slice])
        return Spans(np.concatenate(first_position_batches), np.concatenate(last_position_batches))

    def match_at_keywords(self, starts: np.ndarray, stops: np.ndarray, progress: Progress) -> np.ndarray:
        """Return a mask of the keywords `start:stop` whose first or last token is in a match within its document.

        If the pattern marks a token with `@`, that token must match the keyword. If it marks none, and none of
        its tokens matches any of the keywords, a match anywhere in a keyword's sentence is sufficient.
        """
        if self._whole_region:
            keywords = Spans(starts, starts)
            return SpanTest(SpanFilter(SpanRelation.WITHIN, self._query), self.find_matches(progress)).compute_mask(
                keywords
            )
        tokens = self._automaton.tokens
        marked_states = [state for state, token in enumerate(tokens) if token.is_keyword]
        keyword_states = marked_states or range(len(tokens))
        bounds = get_structure_bounds(self._text, self._query.within or Structure.DOCUMENT)
        keyword_ends = [starts]
        if (stops - starts > 1).any():
            keyword_ends.append(stops - 1)

        report_step = partial(progress, "Searching", 0)
        is_matched = np.zeros(len(starts), bool)
        pattern_includes_keyword = bool(marked_states)
        for positions in keyword_ends:
            for state in keyword_states:
                keyword_indices = np.flatnonzero(
                    self._evaluator.get_position_predicate(tokens[state].condition)(positions)
                )
                if len(keyword_indices):
                    pattern_includes_keyword = True
                keyword_indices = keyword_indices[~is_matched[keyword_indices]]
                for batch in self._iter_keyword_matches(state, positions[keyword_indices], bounds, report_step):
                    is_matched[keyword_indices[batch.candidate_indices]] = True
        if pattern_includes_keyword:
            return is_matched
        return self._match_in_sentences(starts, progress)

    def _match_in_sentences(self, positions: np.ndarray, progress: Progress) -> np.ndarray:
        """Return a mask of the `positions` whose sentence contains a whole match."""
        bounds = self._text.sentence_bounds
        first_sentences, last_sentences = (bounds.searchsorted(ends, "right") for ends in self.find_matches(progress))
        matched_sentences = first_sentences[first_sentences == last_sentences]
        return np.isin(bounds.searchsorted(positions, "right"), matched_sentences)

    @property
    def _whole_region(self) -> RegionNode | None:
        """The pattern, if it is one such as `<s/>`. Its matches are read from the bounds, and may have any length."""
        root = self._query.root
        return root if isinstance(root, RegionNode) and root.body is None else None

    def _find_regions(self, region: RegionNode, report_step: StepCallback) -> Spans:
        bounds = get_structure_bounds(self._text, region.structure)
        # An empty region repeats a bound.
        bounds = bounds[compute_run_start_mask(bounds)].astype(np.int64)
        first_positions = bounds[:-1]
        last_positions = bounds[1:] - 1
        is_match = self._evaluator.get_position_predicate(region.condition)(first_positions)
        if self._query.within:
            outer_bounds = get_structure_bounds(self._text, self._query.within)
            is_match &= last_positions < outer_bounds[find_region_indices(outer_bounds, first_positions) + 1]
        if self._label_verifier:
            report_step()
            is_match &= self._label_verifier.compute_constraint_mask(first_positions, last_positions)
        spans = Spans(first_positions[is_match], last_positions[is_match])
        is_match = self._compute_clause_mask(spans)
        return Spans(*(ends[is_match].astype(np.uint32) for ends in spans))

    @cached_property
    def _span_tests(self) -> list[SpanTest]:
        pairs = zip(self._query.filters, self._filter_matchers, strict=True)
        return [SpanTest(span_filter, matcher.find_matches(self._progress)) for span_filter, matcher in pairs]

    def _compute_clause_mask(self, spans: Spans) -> np.ndarray:
        """Return a mask of the `spans` that satisfy the query's filters and its maximum length."""
        is_match = np.ones(len(spans.first_positions), bool)
        if self._query.max_token_count is not None:
            is_match &= spans.last_positions - spans.first_positions < self._query.max_token_count
        for span_test in self._span_tests:
            is_match &= span_test.compute_mask(spans)
        return is_match

    def _find_stops(self, starts: np.ndarray, bounds: np.ndarray | None) -> np.ndarray:
        """Return the position that a match from each of `starts` must not reach."""
        if bounds is None:
            return np.full(len(starts), len(self._text.token_types))
        return bounds[find_region_indices(bounds, starts) + 1]

    def _iter_keyword_matches(
        self, state: int, positions: np.ndarray, bounds: np.ndarray, report_step: StepCallback
    ) -> Iterator[MatchBatch]:
        """Yield the matches that are in `state` at one of `positions`, and that satisfy all the query's clauses."""
        for batch in self._runner.iter_matches_through(state, positions, bounds, report_step):
            candidate_indices, first_positions, last_positions = batch
            if self._label_verifier:
                stops = self._find_stops(first_positions, bounds)
                attempts = MatchAttempts(first_positions, stops, positions[candidate_indices], state)
                last_positions = self._label_verifier.find_last_positions(attempts, report_step)
            is_match = (last_positions >= 0) & self._compute_clause_mask(Spans(first_positions, last_positions))
            yield MatchBatch(candidate_indices[is_match], first_positions[is_match], last_positions[is_match])

    def _match_from_anchors(self, positions_by_anchor: list[np.ndarray], report_step: StepCallback) -> Spans:
        """Return the matches through the anchors' candidates, in text order."""
        bounds = None
        if self._query.within:
            bounds = get_structure_bounds(self._text, self._query.within)
        shortest_spans = np.empty(0, np.uint64)
        for state, positions in zip(self._automaton.anchor_states, positions_by_anchor, strict=True):
            batches = self._runner.iter_matches_through(state, positions, bounds, report_step, shortest_only=True)
            shortest_spans = _select_min_pairs(np.concatenate([shortest_spans, *_iter_packed_spans(batches)]))

        starts, ends = unpack_uint32_pairs(shortest_spans)
        if self._label_verifier:
            attempts = MatchAttempts(starts.astype(np.int64), self._find_stops(starts, bounds))
            last_positions = self._label_verifier.find_last_positions(attempts, report_step)
            starts = starts[last_positions >= 0]
            ends = last_positions[last_positions >= 0].astype(np.uint32)
        if self._query.filters or self._query.max_token_count is not None:
            is_match = self._compute_clause_mask(Spans(starts, ends))
            starts = starts[is_match]
            ends = ends[is_match]

        may_share_ends = (ends[1:] <= ends[:-1]).any()
        if may_share_ends:
            # Keep the earliest start for each end, and then restore text order.
            ends, starts = unpack_uint32_pairs(_select_min_pairs(pack_uint32_pairs(ends, starts)))
            starts, ends = unpack_uint32_pairs(np.sort(pack_uint32_pairs(starts, ends)))
        return Spans(starts, ends)
