"""Evaluate a pattern's token conditions on a text: which types satisfy each, and at which positions."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce

import numpy as np
import pyarrow.compute as pc

from sensetag.index.arrays import compute_membership_mask, find_slice_between, sort_unique_values
from sensetag.index.cql.regex_matching import ValueRegex
from sensetag.index.cql.syntax_tree import (
    DEPENDENT_PREFIX,
    HEAD_PREFIX,
    RELATION_ATTRIBUTE,
    AssertionNode,
    AttributeCondition,
    BooleanCondition,
    BoundaryCondition,
    ComparisonCondition,
    Condition,
    LogicalOperator,
    depends_on_labels,
    iter_leaf_conditions,
)
from sensetag.index.query.automaton import Guard
from sensetag.index.query.searchable_text import (
    TYPE_ATTRIBUTES,
    AttributeReader,
    SearchableText,
    compute_type_mask,
    find_attribute_reader,
    get_structure_bounds,
    resolve_condition,
)
from sensetag.progress import Progress, ignore_progress
from sensetag.records.text.cues import escape_cql_literal

POSTING_BATCH_SIZE = 1 << 18
_MAX_TABLE_BYTES_PER_POSITION = 256
"""Up to this size, filling a table of a range of the text is faster than a binary search for each position."""

type PositionPredicate = Callable[[np.ndarray], np.ndarray]
"""Takes positions, and returns a mask of those whose token satisfies a condition."""
type PairPredicate = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Takes two parallel arrays of positions, and returns a mask of the pairs that satisfy a comparison."""


def _reject_positions(positions: np.ndarray) -> np.ndarray:
    return np.zeros(len(positions), bool)


def _look_up_mask(mask: np.ndarray, mask_index_by_token: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Return `mask[mask_index_by_token[positions]]`. Positions outside the text are clipped to it."""
    return mask.take(mask_index_by_token.take(positions, mode="clip"))


def combine_masks(operator: LogicalOperator, masks: Iterable[np.ndarray]) -> np.ndarray:
    """Apply `operator` to `masks`, element by element."""
    match operator:
        case LogicalOperator.AND:
            return reduce(np.logical_and, masks)
        case LogicalOperator.OR:
            return reduce(np.logical_or, masks)
        case LogicalOperator.NOT:
            [mask] = masks
            return ~mask


def _compute_boundary_mask(bounds: np.ndarray, is_end: bool, positions: np.ndarray) -> np.ndarray:
    """Return a mask of the `positions` that start a region or, with `is_end`, that end one."""
    if not len(positions):
        return _reject_positions(positions)
    gaps = positions + is_end
    start = int(gaps.min())
    stop = int(gaps.max()) + 1
    local_bounds = bounds[find_slice_between(bounds, max(start, 0), max(stop, 0))]
    if stop - start > _MAX_TABLE_BYTES_PER_POSITION * len(gaps):
        return compute_membership_mask(local_bounds, gaps)
    is_bound = np.zeros(stop - start, bool)
    is_bound[local_bounds.astype(np.int64) - start] = True
    return is_bound.take(gaps - start)


class ConditionEvaluator:
    """Evaluates conditions on one text, and caches the results.

    The condition None accepts every token. A condition on an attribute that the text lacks accepts none.
    """

    def __init__(self, text: SearchableText, progress: Progress = ignore_progress) -> None:
        self._text = text
        self._progress = progress
        self._resolved_conditions: dict[AttributeCondition, AttributeCondition] = {}
        self._type_masks: dict[Condition | None, np.ndarray] = {}
        self._predicates: dict[Condition | None, PositionPredicate] = {}
        self._pair_predicates: dict[ComparisonCondition, PairPredicate] = {}
        self._readers: dict[str, AttributeReader | None] = {}

    def resolve_condition(self, condition: AttributeCondition) -> AttributeCondition:
        """Return the equivalent of `condition` that names no alias."""
        if condition not in self._resolved_conditions:
            self._resolved_conditions[condition] = resolve_condition(self._text, condition)
        return self._resolved_conditions[condition]

    def get_attribute_reader(self, name: str) -> AttributeReader | None:
        """Return the reader of the attribute `name`, or None if the text lacks it."""
        if name not in self._readers:
            self._readers[name] = find_attribute_reader(self._text, name)
        return self._readers[name]

    def is_decided_by_type(self, condition: Condition | None) -> bool:
        """Return whether the tokens of one type all satisfy `condition` or all fail it."""
        return all(
            isinstance(leaf, AttributeCondition) and self.resolve_condition(leaf).attribute in TYPE_ATTRIBUTES
            for leaf in iter_leaf_conditions(condition)
        )

    def get_type_mask(self, condition: Condition | None) -> np.ndarray:
        """Return a mask of the types that satisfy `condition` or, if their type does not decide, that may."""
        if condition not in self._type_masks:
            self._progress("Searching", 0)
            self._type_masks[condition] = self._compute_type_mask(condition)
        return self._type_masks[condition]

    def get_position_predicate(self, condition: Condition | None) -> PositionPredicate:
        """Return the test for `condition`. If it refers to labels, the test accepts every token that may satisfy it."""
        if condition not in self._predicates:
            self._predicates[condition] = self._build_predicate(condition)
        return self._predicates[condition]

    def get_pair_predicate(self, condition: ComparisonCondition) -> PairPredicate:
        """Return the test for `condition`, which takes the positions of its left and its right token."""
        if condition not in self._pair_predicates:
            self._progress("Searching", 0)
            self._pair_predicates[condition] = self._build_pair_predicate(condition)
        return self._pair_predicates[condition]

    def compute_guard_mask(self, guard: Guard, gaps: np.ndarray) -> np.ndarray:
        """Return a mask of the `gaps` at which `guard` holds. A gap has the position of the token after it."""
        guard_mask = np.zeros(len(gaps), bool)
        for assertions in guard:
            assertion_masks = (self._compute_assertion_mask(assertion, gaps) for assertion in assertions)
            guard_mask |= reduce(np.logical_and, assertion_masks, np.ones(len(gaps), bool))
        return guard_mask

    def _compute_assertion_mask(self, assertion: AssertionNode, gaps: np.ndarray) -> np.ndarray:
        positions = gaps - assertion.looks_back
        is_in_text = (positions >= 0) & (positions < len(self._text.token_types))
        return is_in_text & self.get_position_predicate(assertion.condition)(positions)

    def _compute_type_mask(self, condition: Condition | None) -> np.ndarray:
        if isinstance(condition, AttributeCondition) and self.is_decided_by_type(condition):
            return compute_type_mask(self._text, self.resolve_condition(condition))
        if isinstance(condition, BooleanCondition):
            is_negation = condition.operator is LogicalOperator.NOT
            if not is_negation or self.is_decided_by_type(condition):
                return combine_masks(condition.operator, map(self.get_type_mask, condition.operands))
        return np.ones(len(self._text.type_counts), bool)

    def _build_predicate(self, condition: Condition | None) -> PositionPredicate:
        if not self.is_decided_by_type(condition) and not depends_on_labels(condition):
            match condition:
                case BooleanCondition():
                    return self._build_boolean_predicate(condition)
                case BoundaryCondition(structure, is_end):
                    return partial(_compute_boundary_mask, get_structure_bounds(self._text, structure), is_end)
                case ComparisonCondition():
                    pair_predicate = self.get_pair_predicate(condition)
                    return lambda positions: pair_predicate(positions, positions)
                case AttributeCondition():
                    return self._build_attribute_predicate(self.resolve_condition(condition))
        return partial(_look_up_mask, self.get_type_mask(condition), self._text.token_types)

    def _build_boolean_predicate(self, condition: BooleanCondition) -> PositionPredicate:
        operand_predicates = [self.get_position_predicate(operand) for operand in condition.operands]

        def evaluate_operands(positions: np.ndarray) -> np.ndarray:
            return combine_masks(condition.operator, (predicate(positions) for predicate in operand_predicates))

        return evaluate_operands

    def _build_attribute_predicate(self, condition: AttributeCondition) -> PositionPredicate:
        if condition.attribute.startswith(HEAD_PREFIX):
            return self._build_head_predicate(condition)
        if condition.attribute.startswith(DEPENDENT_PREFIX):
            return self._build_dependent_predicate(condition)
        reader = self.get_attribute_reader(condition.attribute)
        if reader is None:
            # Compiling the expression validates it.
            ValueRegex(condition, self._text.language)
            return _reject_positions
        type_mask = reader.attribute.compute_match_mask(condition, self._text.language)
        return lambda positions: type_mask.take(reader.find_types(positions))

    def _find_heads(self, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the position of each token's head, and a mask of the tokens that have a head."""
        syntax = self._text.syntax
        return (positions, _reject_positions(positions)) if syntax is None else syntax.find_heads(positions)

    def _build_head_predicate(self, condition: AttributeCondition) -> PositionPredicate:
        """Build the test for `head_ATTRIBUTE="..."`: the token has a head, and the head's attribute matches."""
        head_condition = replace(condition, attribute=condition.attribute.removeprefix(HEAD_PREFIX))
        head_predicate = self.get_position_predicate(head_condition)

        def evaluate_heads(positions: np.ndarray) -> np.ndarray:
            head_positions, has_head = self._find_heads(positions)
            return has_head & head_predicate(head_positions)

        return evaluate_heads

    def _build_dependent_predicate(self, condition: AttributeCondition) -> PositionPredicate:
        """Build the test for `dep_RELATION="..."`: the token has a dependent with that relation and lemma.

        Arcs lead only from dependent to head, so the heads of all such dependents are collected in advance.
        """
        relation = condition.attribute.removeprefix(DEPENDENT_PREFIX)
        relation_condition = AttributeCondition(
            attribute=RELATION_ATTRIBUTE, regex=escape_cql_literal(relation), ignore_case=True
        )
        relation_predicate = self.get_position_predicate(relation_condition)
        dependent_types = np.flatnonzero(self.get_type_mask(replace(condition, attribute="lemma")))

        head_batches = [np.empty(0, np.int64)]
        for positions in self._text.iter_occurrences(dependent_types, POSTING_BATCH_SIZE):
            self._progress("Searching", 0)
            has_relation = relation_predicate(positions)
            head_positions, has_head = self._find_heads(positions[has_relation])
            head_batches.append(head_positions[has_head])
        return partial(compute_membership_mask, sort_unique_values(np.concatenate(head_batches)))

    def _build_pair_predicate(self, condition: ComparisonCondition) -> PairPredicate:
        left_name = condition.left.attribute
        right_name = condition.right.attribute
        left = self.get_attribute_reader(left_name.removeprefix(HEAD_PREFIX))
        right = self.get_attribute_reader(right_name.removeprefix(HEAD_PREFIX))
        if left is None or right is None:
            return lambda positions, _: _reject_positions(positions)
        left_id_by_type = left.attribute.value_index_by_type
        right_id_by_type = right.attribute.value_index_by_type
        if left is not right:
            # Number the right attribute's values as the left does. One that the left lacks gets an unused number.
            left_values = left.attribute.values
            left_indices = pc.index_in(right.attribute.values, left_values).fill_null(len(left_values))
            right_id_by_type = left_indices.to_numpy().take(right_id_by_type)

        def compare_values(left_positions: np.ndarray, right_positions: np.ndarray) -> np.ndarray:
            has_left = has_right = np.ones(len(left_positions), bool)
            if left_name.startswith(HEAD_PREFIX):
                left_positions, has_left = self._find_heads(left_positions)
            if right_name.startswith(HEAD_PREFIX):
                right_positions, has_right = self._find_heads(right_positions)
            left_ids = left_id_by_type.take(left.find_types(left_positions))
            right_ids = right_id_by_type.take(right.find_types(right_positions))
            return has_left & has_right & ((left_ids == right_ids) == condition.is_equal)

        return compare_values
