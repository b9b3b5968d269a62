"""Verify the matches of a pattern whose conditions refer to labels, such as `a:[] b:[] :: a.word = b.word`.

The automaton is simulated forwards from each start. Paths that reach one state with different labelled positions are
separate threads, so every way to assign the labels is tried.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from sensetag.errors import PatternError
from sensetag.index.cql.syntax_tree import (
    CURRENT_TOKEN_LABEL,
    MATCH_END_LABEL,
    MATCH_START_LABEL,
    BooleanCondition,
    ComparisonCondition,
    Condition,
    CqlQuery,
    LabelCondition,
    depends_on_labels,
    iter_query_conditions,
    list_referenced_labels,
)
from sensetag.index.query.automaton import ALWAYS, Guard, PatternAutomaton
from sensetag.index.query.simulation import MAX_MATCH_TOKENS, UNSET_POSITION, StepCallback
from sensetag.index.query.type_sets import ConditionEvaluator, combine_masks

_MAX_THREAD_COUNT = 1 << 20

type _Threads = np.ndarray
"""A column per thread. The first row has its attempt's index, and each other row the position of one label."""


class MatchAttempts(NamedTuple):
    """Parallel arrays with one element for each match to verify."""

    starts: np.ndarray
    stops: np.ndarray
    """The position that the match must not reach."""
    keyword_positions: np.ndarray | None = None
    """If given, the position at which the match must be in `keyword_state`."""
    keyword_state: int = 0


def _merge_threads(thread_groups: list[_Threads]) -> _Threads:
    """Concatenate `thread_groups`, and remove duplicate threads."""
    if len(thread_groups) == 1:
        return thread_groups[0]
    threads = np.concatenate(thread_groups, axis=1)
    threads = threads.take(np.lexsort(threads[::-1]), axis=1)
    is_distinct = np.ones(threads.shape[1], bool)
    is_distinct[1:] = (threads[:, 1:] != threads[:, :-1]).any(axis=0)
    return threads.compress(is_distinct, axis=1)


def list_query_labels(query: CqlQuery) -> list[str]:
    """Return the labels to which the conditions of `query` refer."""
    return sorted({label for condition in iter_query_conditions(query) for label in list_referenced_labels(condition)})


class LabelVerifier:
    """Runs the automaton of one query with its labels."""

    def __init__(self, query: CqlQuery, automaton: PatternAutomaton, evaluator: ConditionEvaluator) -> None:
        self._constraint = query.constraint
        self._automaton = automaton
        self._evaluator = evaluator
        self._row_by_label = {label: row for row, label in enumerate(list_query_labels(query), 1)}

    def find_last_positions(self, attempts: MatchAttempts, report_step: StepCallback) -> np.ndarray:
        """Return the end of the shortest match of each of `attempts`, or `UNSET_POSITION` if it has none."""
        last_positions = np.full(len(attempts.starts), UNSET_POSITION)
        pending_batches = [np.arange(len(attempts.starts))]
        while pending_batches:
            batch = pending_batches.pop()
            if not self._simulate_threads(attempts, batch, last_positions, report_step):
                if len(batch) == 1:
                    raise PatternError("The labels can be placed in too many ways. Limit the gaps, as in []{0,5}")
                pending_batches += np.array_split(batch, 2)
        return last_positions

    def compute_constraint_mask(self, first_positions: np.ndarray, last_positions: np.ndarray) -> np.ndarray:
        """Return a mask of the matches that satisfy the global constraint, for a pattern that sets no label."""
        assert self._constraint is not None
        label_positions = {MATCH_START_LABEL: first_positions, MATCH_END_LABEL: last_positions}
        return self._evaluate_condition(self._constraint, label_positions)

    def _simulate_threads(
        self, attempts: MatchAttempts, batch: np.ndarray, last_positions: np.ndarray, report_step: StepCallback
    ) -> bool:
        """Fill in `last_positions` for the attempts in `batch`. Return False if they need too many threads."""
        automaton = self._automaton
        initial_threads = np.full((len(self._row_by_label) + 1, len(batch)), UNSET_POSITION)
        initial_threads[0] = batch
        self._set_label(initial_threads, MATCH_START_LABEL, attempts.starts[batch])
        arrivals = {
            state: [self._apply_guard(initial_threads, guard, attempts.starts[batch])]
            for state, guard in automaton.initial_states.items()
        }
        for distance in range(MAX_MATCH_TOKENS):
            report_step()
            threads_by_state = {
                state: self._consume_token(state, _merge_threads(thread_groups), attempts, distance)
                for state, thread_groups in arrivals.items()
            }
            for state in threads_by_state.keys() & automaton.final_states.keys():
                accepted = self._find_accepted_attempts(state, threads_by_state[state], attempts, distance)
                last_positions[accepted] = attempts.starts[accepted] + distance

            arrivals = defaultdict(list)
            thread_count = 0
            for state, threads in threads_by_state.items():
                if not automaton.next_states[state]:
                    continue
                gaps = attempts.starts.take(threads[0]) + (distance + 1)
                can_continue = (last_positions.take(threads[0]) < 0) & (gaps < attempts.stops.take(threads[0]))
                if not can_continue.any():
                    continue
                continuing_threads = threads.compress(can_continue, axis=1)
                for target, guard in automaton.next_states[state].items():
                    arrivals[target].append(self._apply_guard(continuing_threads, guard, gaps[can_continue]))
                    thread_count += continuing_threads.shape[1]
            if thread_count > _MAX_THREAD_COUNT:
                return False
            if not arrivals:
                break
        return True

    def _set_label(self, threads: _Threads, label: str, positions: np.ndarray) -> None:
        if label in self._row_by_label:
            threads[self._row_by_label[label]] = positions

    def _apply_guard(self, threads: _Threads, guard: Guard, gaps: np.ndarray) -> _Threads:
        if guard is ALWAYS:
            return threads
        return threads.compress(self._evaluator.compute_guard_mask(guard, gaps), axis=1)

    def _consume_token(self, state: int, threads: _Threads, attempts: MatchAttempts, distance: int) -> _Threads:
        """Return a copy of the `threads` whose token at `distance` satisfies `state`, with its label set."""
        token = self._automaton.tokens[state]
        positions = attempts.starts.take(threads[0]) + distance
        threads = threads.copy()
        self._set_label(threads, token.label, positions)
        if attempts.keyword_positions is not None and state != attempts.keyword_state:
            is_context = positions != attempts.keyword_positions.take(threads[0])
            threads = threads.compress(is_context, axis=1)
            positions = positions[is_context]
        if token.condition is None:
            return threads
        is_match = self._evaluate_condition(token.condition, self._get_label_positions(threads, positions))
        return threads.compress(is_match, axis=1)

    def _find_accepted_attempts(
        self, state: int, threads: _Threads, attempts: MatchAttempts, distance: int
    ) -> np.ndarray:
        """Return the indices of the attempts for which one of `threads`, in the final `state`, is a match."""
        gaps = attempts.starts.take(threads[0]) + (distance + 1)
        threads = self._apply_guard(threads, self._automaton.final_states[state], gaps)
        positions = attempts.starts.take(threads[0]) + distance
        is_accepted = np.ones(len(positions), bool)
        if attempts.keyword_positions is not None:
            is_accepted &= positions >= attempts.keyword_positions.take(threads[0])
        if self._constraint is not None:
            label_positions = {**self._get_label_positions(threads, positions), MATCH_END_LABEL: positions}
            is_accepted &= self._evaluate_condition(self._constraint, label_positions)
        return threads[0].compress(is_accepted)

    def _get_label_positions(self, threads: _Threads, positions: np.ndarray) -> dict[str, np.ndarray]:
        return {CURRENT_TOKEN_LABEL: positions, **{label: threads[row] for label, row in self._row_by_label.items()}}

    def _evaluate_condition(self, condition: Condition, label_positions: Mapping[str, np.ndarray]) -> np.ndarray:
        match condition:
            case BooleanCondition() if depends_on_labels(condition):
                operand_masks = (self._evaluate_condition(operand, label_positions) for operand in condition.operands)
                return combine_masks(condition.operator, operand_masks)
            case LabelCondition():
                positions = label_positions[condition.label]
                return (positions >= 0) & self._evaluator.get_position_predicate(condition.condition)(positions)
            case ComparisonCondition():
                left_positions = label_positions[condition.left.label]
                right_positions = label_positions[condition.right.label]
                is_set = (left_positions >= 0) & (right_positions >= 0)
                return is_set & self._evaluator.get_pair_predicate(condition)(left_positions, right_positions)
        return self._evaluator.get_position_predicate(condition)(label_positions[CURRENT_TOKEN_LABEL])
