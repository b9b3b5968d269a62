"""Compile a CQL pattern to a position automaton (Glushkov's construction), which has one state per token node.

Assertions such as `<s>` consume no token, so they are not states: they guard the transitions that pass them.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from sensetag.errors import PatternError
from sensetag.index.cql.syntax_tree import (
    AlternationNode,
    AssertionNode,
    BoundaryCondition,
    CqlQuery,
    PatternNode,
    RegionNode,
    RepetitionNode,
    SequenceNode,
    TokenNode,
    join_conditions,
    negate_condition,
)

MAX_AUTOMATON_STATES = 500
_MAX_GUARD_ALTERNATIVES = 32

type Guard = frozenset[frozenset[AssertionNode]]
"""A condition on the gap between two tokens: all the assertions of at least one of the sets must hold."""
type GuardedStates = Mapping[int, Guard]

ALWAYS: Guard = frozenset([frozenset()])
_NEVER: Guard = frozenset()


def _build_guard(assertion: AssertionNode) -> Guard:
    return frozenset([frozenset([assertion])])


def _unite_guards(left: Guard, right: Guard) -> Guard:
    if left is ALWAYS or right is ALWAYS:
        return ALWAYS
    return _check_guard_size(left | right)


def _intersect_guards(left: Guard, right: Guard) -> Guard:
    if left is ALWAYS:
        return right
    if right is ALWAYS:
        return left
    return _check_guard_size(frozenset(left_set | right_set for left_set in left for right_set in right))


def _check_guard_size(guard: Guard) -> Guard:
    if len(guard) > _MAX_GUARD_ALTERNATIVES:
        raise PatternError(f"Adjacent tags and look-aheads may have {_MAX_GUARD_ALTERNATIVES} combinations at most")
    return guard


def _add_guarded_states(states: dict[int, Guard], new_states: GuardedStates, guard: Guard) -> None:
    """Add `new_states` to `states`, with `guard` as a further requirement on each."""
    if guard:
        for state, state_guard in new_states.items():
            states[state] = _unite_guards(states.get(state, _NEVER), _intersect_guards(state_guard, guard))


def _merge_assertions(nodes: Sequence[PatternNode]) -> list[PatternNode]:
    """Move each assertion that is next to the token node that it tests into that node's condition.

    The node then has fewer candidates, which a search can find from the bounds of the structure.
    """
    merged_nodes: list[PatternNode] = []
    for node in nodes:
        match merged_nodes[-1:], node:
            case [AssertionNode(condition, looks_back=False)], TokenNode() as token:
                merged_nodes[-1] = replace(token, condition=join_conditions(token.condition, condition))
            case [TokenNode() as token], AssertionNode(condition, looks_back=True):
                merged_nodes[-1] = replace(token, condition=join_conditions(token.condition, condition))
            case _:
                merged_nodes.append(node)
    return merged_nodes


@dataclass(frozen=True)
class _Fragment:
    """The part of the automaton for one subpattern. The defaults describe the empty pattern."""

    first_states: GuardedStates = field(default_factory=dict)
    last_states: GuardedStates = field(default_factory=dict)
    empty_guard: Guard = ALWAYS
    """When the subpattern matches the empty sequence."""
    anchor_states: frozenset[int] = frozenset()
    """The lowest-cost set of states of which every match of the subpattern passes through at least one."""


class PatternAutomaton:
    """A nondeterministic automaton without empty transitions. A state is an index into `tokens`.

    `next_states` and `previous_states` hold each state's transitions in the two directions. A match starts in one
    of `initial_states`, passes through one of `anchor_states` and ends in one of `final_states`.
    """

    def __init__(self, query: CqlQuery, estimate_cost: Callable[[TokenNode], int]) -> None:
        """Compile `query`. Raise `PatternError` if it matches the empty sequence or needs too many states.

        `estimate_cost` returns how many tokens satisfy a node, so that the rarest nodes become the anchors.
        """
        self.tokens: list[TokenNode] = []
        self.next_states: list[dict[int, Guard]] = []
        self.loop_states: set[int] = set()
        """The states from which an unbounded repetition returns to its start."""
        self._estimate_cost = estimate_cost

        root = self._compile_node(query.root)
        if root.empty_guard:
            raise PatternError("Every part of this pattern is optional. Require at least one word")
        self.initial_states = root.first_states
        self.final_states = root.last_states
        self.anchor_states = root.anchor_states
        self.previous_states: list[dict[int, Guard]] = [{} for _ in self.tokens]
        for source, targets in enumerate(self.next_states):
            for target, guard in targets.items():
                self.previous_states[target][source] = guard

    def _compile_node(self, node: PatternNode) -> _Fragment:
        match node:
            case TokenNode():
                return self._compile_token(node)
            case AssertionNode():
                return _Fragment(empty_guard=_build_guard(node))
            case RegionNode():
                return self._compile_region(node)
            case SequenceNode():
                return self._compile_sequence(node.parts)
            case AlternationNode():
                return self._compile_alternation(node)
            case RepetitionNode():
                return self._compile_repetition(node)

    def _compile_token(self, node: TokenNode) -> _Fragment:
        if len(self.tokens) == MAX_AUTOMATON_STATES:
            raise PatternError(f"A pattern may test {MAX_AUTOMATON_STATES} tokens at most. Reduce its repeat counts")
        states = {len(self.tokens): ALWAYS}
        self.tokens.append(node)
        self.next_states.append({})
        return _Fragment(first_states=states, last_states=states, empty_guard=_NEVER, anchor_states=frozenset(states))

    def _compile_region(self, node: RegionNode) -> _Fragment:
        """Compile the body between its tags, and forbid its transitions to cross into the next region."""
        any_token = TokenNode(condition=None)
        body = node.body or SequenceNode((any_token, RepetitionNode(any_token, 0, None)))
        body_parts = body.parts if isinstance(body, SequenceNode) else (body,)
        first_state = len(self.tokens)
        fragment = self._compile_sequence([node.start_assertion, *body_parts, node.end_assertion])
        inside_guard = _build_guard(AssertionNode(negate_condition(BoundaryCondition(node.structure))))
        for targets in self.next_states[first_state:]:
            for target, guard in targets.items():
                targets[target] = _intersect_guards(guard, inside_guard)
        if fragment.empty_guard:
            # A region has at least one token.
            return replace(fragment, empty_guard=_NEVER, anchor_states=frozenset(fragment.first_states))
        return fragment

    def _compile_sequence(self, parts: Sequence[PatternNode]) -> _Fragment:
        fragment = _Fragment()
        for part in _merge_assertions(parts):
            fragment = self._concatenate_fragments(fragment, self._compile_node(part))
        return fragment

    def _compile_alternation(self, node: AlternationNode) -> _Fragment:
        first_states: dict[int, Guard] = {}
        last_states: dict[int, Guard] = {}
        empty_guard = _NEVER
        anchor_states = frozenset[int]()
        for branch in map(self._compile_node, node.parts):
            first_states |= branch.first_states
            last_states |= branch.last_states
            empty_guard = _unite_guards(empty_guard, branch.empty_guard)
            anchor_states |= branch.anchor_states
        return _Fragment(first_states, last_states, empty_guard, anchor_states)

    def _compile_repetition(self, node: RepetitionNode) -> _Fragment:
        """Unroll a repetition: `a{1,3}` becomes `a (a a?)?`, and `a{2,}` becomes `a a+`."""
        copy_count = node.max_count
        if copy_count is None:
            copy_count = max(node.min_count, 1)
        copies = []
        for _ in range(copy_count):
            copy = self._compile_node(node.operand)
            if not copy.first_states:
                return copy if node.min_count else _Fragment()
            copies.append(copy)

        if node.max_count is None:
            last_copy = copies[-1]
            self.loop_states.update(last_copy.last_states)
            self._add_transitions(last_copy.last_states, last_copy.first_states)

        fragment = _Fragment()
        for copy_index in reversed(range(copy_count)):
            fragment = self._concatenate_fragments(copies[copy_index], fragment)
            if copy_index >= node.min_count:
                fragment = replace(fragment, empty_guard=ALWAYS)
        return fragment

    def _concatenate_fragments(self, left: _Fragment, right: _Fragment) -> _Fragment:
        """Connect `left` to `right`, and keep the anchors of the required side with the lower cost."""
        self._add_transitions(left.last_states, right.first_states)
        first_states = dict(left.first_states)
        _add_guarded_states(first_states, right.first_states, left.empty_guard)
        last_states = dict(right.last_states)
        _add_guarded_states(last_states, left.last_states, right.empty_guard)
        anchor_candidates = [side.anchor_states for side in (left, right) if not side.empty_guard]
        return _Fragment(
            first_states=first_states,
            last_states=last_states,
            empty_guard=_intersect_guards(left.empty_guard, right.empty_guard),
            anchor_states=min(anchor_candidates, key=self._sum_state_costs, default=frozenset()),
        )

    def _add_transitions(self, sources: GuardedStates, targets: GuardedStates) -> None:
        for source, guard in sources.items():
            _add_guarded_states(self.next_states[source], targets, guard)

    def _sum_state_costs(self, states: frozenset[int]) -> int:
        return sum(self._estimate_cost(self.tokens[state]) for state in states)
