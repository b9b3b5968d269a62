"""Simulate a pattern's automaton from many candidates at once.

A candidate is a position whose token satisfies one state. The automaton is simulated forwards from the candidates to
find where each match ends, and then backwards to find where it starts. Each step is a few array operations.
"""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import reduce
from typing import NamedTuple

import numpy as np

from sensetag.index.query.automaton import ALWAYS, Guard, PatternAutomaton
from sensetag.index.query.searchable_text import find_region_indices
from sensetag.index.query.type_sets import ConditionEvaluator

MAX_MATCH_TOKENS = 501
"""The maximum length of a match. CQP examines 500 tokens after the first."""
UNSET_POSITION = -1

type StepCallback = Callable[[], None]
"""Reports progress before each step of a simulation. It may raise an exception to cancel the search."""
type _StateMasks = dict[int, np.ndarray]
"""For each active state, a mask of the remaining candidates that are in that state."""


class _Direction(IntEnum):
    """The change in position at each step of a simulation."""

    FORWARD = 1
    BACKWARD = -1


class _CandidateLimits(NamedTuple):
    """For each candidate, the range `start:stop` of its sentence or document, which its match must not leave."""

    starts: np.ndarray
    stops: np.ndarray


class MatchBatch(NamedTuple):
    """Parallel arrays with one element per match."""

    candidate_indices: np.ndarray
    """The candidate through which the match passes."""
    first_positions: np.ndarray
    last_positions: np.ndarray


class _LoopPruner:
    """Stops redundant candidates during the backward simulation of a loop such as `[]*`.

    A candidate eventually reaches the position at which the preceding candidate entered the same loop. If the
    preceding candidate's match ends no later, continuing could find only longer matches with the same starts.
    """

    def __init__(self, loop_states: Iterable[int], last_positions: np.ndarray) -> None:
        """`last_positions` holds the end of each candidate's match. The candidates are in text order."""
        self._entry_positions_by_state = {state: np.full(len(last_positions), UNSET_POSITION) for state in loop_states}
        """For each loop state, the position at which each candidate first entered it."""
        self._is_dominated = np.concatenate([[False], last_positions[:-1] <= last_positions[1:]])
        """A mask of the candidates whose predecessor's match ends no later than their own."""

    def prune_candidates(self, state_masks: _StateMasks, candidate_indices: np.ndarray, positions: np.ndarray) -> None:
        """Record the candidates that have just entered a loop state, and clear the redundant ones in `state_masks`."""
        for state in self._entry_positions_by_state.keys() & state_masks.keys():
            entry_positions = self._entry_positions_by_state[state]
            entering = np.flatnonzero(state_masks[state] & (entry_positions.take(candidate_indices) < 0))
            entry_positions[candidate_indices.take(entering)] = positions.take(entering)
            is_redundant = entry_positions.take(candidate_indices - 1) == positions
            is_redundant &= self._is_dominated.take(candidate_indices)
            # Not in place: several states may share one mask.
            state_masks[state] = state_masks[state] & ~is_redundant


class AutomatonRunner:
    """Runs one automaton on one text. Conditions that refer to labels are taken to hold."""

    def __init__(self, automaton: PatternAutomaton, evaluator: ConditionEvaluator, token_count: int) -> None:
        """`evaluator` belongs to the text, which has `token_count` tokens."""
        self._automaton = automaton
        self._evaluator = evaluator
        self._token_count = token_count
        self._predicate_by_state = [evaluator.get_position_predicate(token.condition) for token in automaton.tokens]

    def iter_matches_through(
        self,
        state: int,
        positions: np.ndarray,
        bounds: np.ndarray | None,
        report_step: StepCallback,
        shortest_only: bool = False,
    ) -> Iterator[MatchBatch]:
        """Yield the matches that are in `state` at one of `positions`, each with its earliest possible end.

        No match crosses one of `bounds`, if they are given. With `shortest_only`, a match may be omitted if
        another has the same start and ends no later.
        """
        loop_states = self._automaton.loop_states
        candidate_indices = np.arange(len(positions))
        limits = None
        if bounds is not None:
            # Searching the bounds is the expensive part, so first discard the candidates that fail without them.
            if not loop_states:
                can_match = np.zeros(len(positions), bool)
                for batch in self.iter_matches_through(state, positions, None, report_step):
                    can_match[batch.candidate_indices] = True
                candidate_indices = candidate_indices[can_match]
                positions = positions[can_match]
            region_indices = find_region_indices(bounds, positions)
            limits = _CandidateLimits(starts=bounds[region_indices], stops=bounds[region_indices + 1])

        last_positions = np.full(len(positions), UNSET_POSITION)
        for distance, accepted in self._simulate_automaton(state, positions, _Direction.FORWARD, limits, report_step):
            last_positions[accepted] = positions[accepted] + distance

        surviving = np.flatnonzero(last_positions >= 0)
        candidate_indices = candidate_indices[surviving]
        positions = positions[surviving]
        last_positions = last_positions[surviving]
        if limits is not None:
            limits = _CandidateLimits(starts=limits.starts[surviving], stops=limits.stops[surviving])

        pruner = None
        if shortest_only and loop_states:
            pruner = _LoopPruner(loop_states, last_positions)
        backward_steps = self._simulate_automaton(state, positions, _Direction.BACKWARD, limits, report_step, pruner)
        for distance, accepted in backward_steps:
            yield MatchBatch(
                candidate_indices=candidate_indices[accepted],
                first_positions=positions[accepted] - distance,
                last_positions=last_positions[accepted],
            )

    def _simulate_automaton(
        self,
        start_state: int,
        positions: np.ndarray,
        direction: _Direction,
        limits: _CandidateLimits | None,
        report_step: StepCallback,
        pruner: _LoopPruner | None = None,
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Run the automaton from `start_state` at all of `positions` at once, one token per step, within `limits`.

        Yield each distance at which the automaton can accept, with the indices into `positions` of the candidates
        that it accepts there. A forward run drops a candidate when it is first accepted, because only the shortest
        match is needed. After each step, the arrays are compacted to the candidates that are still in some state.
        """
        automaton = self._automaton
        is_forward = direction is _Direction.FORWARD
        transitions = automaton.next_states if is_forward else automaton.previous_states
        accepting_states = automaton.final_states if is_forward else automaton.initial_states

        # `candidate_indices`, `positions` and each state's mask have one element per remaining candidate.
        candidate_indices = np.arange(len(positions))
        state_masks = {start_state: np.ones(len(positions), bool)}
        for distance in range(MAX_MATCH_TOKENS):
            report_step()
            if pruner is not None:
                pruner.prune_candidates(state_masks, candidate_indices, positions)

            next_positions = positions + direction.value
            # A gap has the number of the token after it.
            gaps = next_positions if is_forward else positions
            accepting_masks = [
                self._apply_guard(mask, accepting_states[state], gaps)
                for state, mask in state_masks.items()
                if state in accepting_states
            ]
            is_accepted = None
            if accepting_masks:
                is_accepted = reduce(np.logical_or, accepting_masks)
                yield distance, candidate_indices.compress(is_accepted)

            target_masks = self._follow_transitions(state_masks, transitions, gaps)
            if not target_masks:
                return
            positions = next_positions
            can_continue = self._compute_in_range_mask(positions, direction, limits, candidate_indices)
            if is_forward and is_accepted is not None:
                can_continue &= ~is_accepted
            for state, source_mask in target_masks.items():
                # The first operation must copy, because several targets may share one source mask.
                target_masks[state] = source_mask & can_continue
                if automaton.tokens[state].condition:
                    target_masks[state] &= self._predicate_by_state[state](positions)

            surviving = np.flatnonzero(reduce(np.logical_or, target_masks.values()))
            if not len(surviving):
                return
            candidate_indices = candidate_indices.take(surviving)
            positions = positions.take(surviving)
            state_masks = {state: mask.take(surviving) for state, mask in target_masks.items() if mask.any()}

    def _compute_in_range_mask(
        self,
        positions: np.ndarray,
        direction: _Direction,
        limits: _CandidateLimits | None,
        candidate_indices: np.ndarray,
    ) -> np.ndarray:
        """Return a mask of the `positions` that have not passed their limit in `direction`, or the text's end."""
        if direction is _Direction.FORWARD:
            if limits is None:
                return positions < self._token_count
            return positions < limits.stops.take(candidate_indices)
        if limits is None:
            return positions >= 0
        return positions >= limits.starts.take(candidate_indices)

    def _apply_guard(self, mask: np.ndarray, guard: Guard, gaps: np.ndarray) -> np.ndarray:
        return mask if guard is ALWAYS else mask & self._evaluator.compute_guard_mask(guard, gaps)

    def _follow_transitions(
        self, state_masks: _StateMasks, transitions: list[dict[int, Guard]], gaps: np.ndarray
    ) -> _StateMasks:
        """Return, for each state one transition away, the union of its sources' masks. Masks may be shared."""
        target_masks: _StateMasks = {}
        for source, source_mask in state_masks.items():
            for target, guard in transitions[source].items():
                mask = self._apply_guard(source_mask, guard, gaps)
                if target in target_masks:
                    target_masks[target] = target_masks[target] | mask
                else:
                    target_masks[target] = mask
        return target_masks
