"""Describe in plain English what a CQL pattern matches."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from sensetag.index.cql.syntax_tree import (
    CURRENT_TOKEN_LABEL,
    DEPENDENT_PREFIX,
    FIELD_PREFIX,
    HEAD_PREFIX,
    MATCH_END_LABEL,
    MATCH_START_LABEL,
    RELATION_ATTRIBUTE,
    AlternationNode,
    AssertionNode,
    AttributeCondition,
    AttributeReference,
    BooleanCondition,
    BoundaryCondition,
    ComparisonCondition,
    Condition,
    CqlQuery,
    LabelCondition,
    LogicalOperator,
    PatternNode,
    RegionNode,
    RepetitionNode,
    SequenceNode,
    SpanFilter,
    SpanRelation,
    Structure,
    TokenNode,
)
from sensetag.records.lexicon import WORD_CLASSES

_WORD_CLASS_NAMES = {**WORD_CLASSES, "p": "preposition"}
_STRUCTURE_NAMES = {Structure.SENTENCE: "sentence", Structure.DOCUMENT: "document"}
_SPECIAL_LABEL_NAMES = {
    CURRENT_TOKEN_LABEL: "that word",
    MATCH_START_LABEL: "the first word",
    MATCH_END_LABEL: "the last word",
}


class _Side(StrEnum):
    """A side of the keyword. The value appears in descriptions."""

    BEFORE = "before"
    AFTER = "after"


class _NodeRun(NamedTuple):
    """Consecutive nodes with no gap between them, and the range of the first one's distance from the keyword."""

    nodes: list[PatternNode]
    """Ordered outwards from the keyword."""
    min_distance: int
    max_distance: float


def _describe_label(label: str) -> str:
    return _SPECIAL_LABEL_NAMES.get(label, label)


def _describe_reference(reference: AttributeReference) -> str:
    return f"{_describe_label(reference.label)}'s {reference.attribute}"


def _describe_condition(condition: Condition | None) -> str:
    match condition:
        case None:
            return "any word"
        case BooleanCondition():
            return _describe_boolean_condition(condition)
        case AttributeCondition():
            return _describe_attribute_condition(condition)
        case BoundaryCondition():
            return f"the {'end' if condition.is_end else 'start'} of a {_STRUCTURE_NAMES[condition.structure]}"
        case LabelCondition():
            return f"{_describe_label(condition.label)} is {_describe_condition(condition.condition)}"
        case ComparisonCondition():
            verb = "is" if condition.is_equal else "is not"
            return f"{_describe_reference(condition.left)} {verb} {_describe_reference(condition.right)}"


def _describe_attribute_condition(condition: AttributeCondition) -> str:
    if condition.attribute == RELATION_ATTRIBUTE or condition.attribute.startswith((HEAD_PREFIX, DEPENDENT_PREFIX)):
        return _describe_syntactic_condition(condition)
    if condition.attribute.startswith(FIELD_PREFIX):
        return (
            f"in text whose {condition.attribute.removeprefix(FIELD_PREFIX)} is {condition.literal or condition.regex}"
        )
    if condition.attribute == "class" and condition.regex in _WORD_CLASS_NAMES:
        class_name = _WORD_CLASS_NAMES[condition.regex]
        article = "an" if class_name.startswith("a") else "a"
        return f"{article} {class_name}"
    if condition.attribute in ("pos", "tag", "upos", "xpos", "class"):
        return f"a word tagged {condition.literal or condition.regex}"
    if condition.literal is None:
        return f"a word like {condition.regex}"
    return f"“{condition.literal}”"


def _describe_boolean_condition(condition: BooleanCondition) -> str:
    distinct_descriptions = list(dict.fromkeys(map(_describe_condition, condition.operands)))
    match condition.operator:
        case LogicalOperator.NOT:
            return f"anything but {distinct_descriptions[0]}"
        case LogicalOperator.AND:
            return " and ".join(distinct_descriptions)
        case LogicalOperator.OR:
            return " or ".join(distinct_descriptions)


def _describe_syntactic_condition(condition: AttributeCondition) -> str:
    if condition.attribute == RELATION_ATTRIBUTE:
        return f"a word whose relation is {condition.literal or condition.regex}"
    if condition.attribute.startswith(HEAD_PREFIX):
        head_condition = replace(condition, attribute=condition.attribute.removeprefix(HEAD_PREFIX))
        return f"a word whose head is {_describe_condition(head_condition)}"
    dependent_condition = replace(condition, attribute="lemma")
    relation = condition.attribute.removeprefix(DEPENDENT_PREFIX)
    return f"a word with {_describe_condition(dependent_condition)} as {relation}"


def _list_sequence_parts(node: PatternNode) -> tuple[PatternNode, ...]:
    """Return the nodes that `node` matches consecutively. A region with a body is its two tags and that body."""
    if isinstance(node, RegionNode) and node.body is not None:
        return (node.start_assertion, *_list_sequence_parts(node.body), node.end_assertion)
    return node.parts if isinstance(node, SequenceNode) else (node,)


def _describe_node(node: PatternNode) -> str:
    match node:
        case TokenNode(condition=None, is_keyword=True):
            return "the keyword"
        case TokenNode():
            return _describe_condition(node.condition) + (f" ({node.label})" if node.label else "")
        case AssertionNode():
            return _describe_condition(node.condition)
        case RegionNode(body=None):
            description = f"a {_STRUCTURE_NAMES[node.structure]}"
            return f"{description} {_describe_condition(node.condition)}" if node.condition else description
        case RegionNode():
            return " then ".join(map(_describe_node, _list_sequence_parts(node)))
        case SequenceNode():
            return " then ".join(map(_describe_node, node.parts))
        case AlternationNode():
            return " or ".join(map(_describe_node, node.parts))
        case RepetitionNode():
            return _describe_repetition(node)


def _describe_repetition(node: RepetitionNode) -> str:
    operand = _describe_node(node.operand)
    if node.min_count == 0 and node.max_count == 1:
        return f"perhaps {operand}"
    if node.max_count is None:
        return f"{operand} ({node.min_count} or more times)"
    if node.max_count == node.min_count:
        return f"{operand} ({node.max_count} times)"
    return f"{operand} ({node.min_count} to {node.max_count} times)"


def _compute_length_range(node: PatternNode) -> tuple[int, float]:
    """Return the minimum and the maximum number of tokens that `node` can match. The maximum may be infinite."""
    if isinstance(node, TokenNode):
        return 1, 1
    if isinstance(node, AssertionNode):
        return 0, 0
    if isinstance(node, RegionNode):
        return 1, math.inf
    if isinstance(node, RepetitionNode):
        min_length, max_length = _compute_length_range(node.operand)
        if node.max_count is None:
            return min_length * node.min_count, math.inf
        if node.max_count == 0:
            # Multiplying an infinite length by 0 would give NaN.
            return 0, 0
        return min_length * node.min_count, max_length * node.max_count
    min_lengths, max_lengths = zip(*map(_compute_length_range, node.parts), strict=True)
    if isinstance(node, SequenceNode):
        return sum(min_lengths), sum(max_lengths)
    return min(min_lengths), max(max_lengths)


def _is_gap(node: PatternNode) -> bool:
    """Return whether `node` is `[]` or a repetition of it."""
    if isinstance(node, RepetitionNode):
        return _is_gap(node.operand)
    return isinstance(node, TokenNode) and node.condition is None and not node.label


def _split_at_gaps(nodes: Sequence[PatternNode]) -> list[_NodeRun]:
    """Group `nodes`, which are ordered outwards from the keyword, into the runs between gaps."""
    runs: list[_NodeRun] = []
    min_distance = 1
    max_distance = 1.0
    is_in_run = False
    for node in nodes:
        if _is_gap(node):
            is_in_run = False
        elif is_in_run:
            runs[-1].nodes.append(node)
        else:
            runs.append(_NodeRun(nodes=[node], min_distance=min_distance, max_distance=max_distance))
            is_in_run = True
        min_length, max_length = _compute_length_range(node)
        min_distance += min_length
        max_distance += max_length
    return runs


def _describe_run(run: _NodeRun, side: _Side) -> str:
    if side is _Side.AFTER:
        nodes_in_text_order = run.nodes
        adjacency = "followed by"
    else:
        nodes_in_text_order = run.nodes[::-1]
        adjacency = "preceded by"
    words = " then ".join(map(_describe_node, nodes_in_text_order))

    if run.max_distance == 1:
        return f"{adjacency} {words}"
    if run.max_distance == math.inf:
        return f"{words} somewhere {side}"
    if run.min_distance == run.max_distance:
        return f"{words} {run.min_distance} words {side}"
    if run.min_distance == 1:
        return f"{words} within {run.max_distance:.0f} words {side}"
    return f"{words} {run.min_distance} to {run.max_distance:.0f} words {side}"


def _get_headword_attribute(node: PatternNode, headword: str) -> str | None:
    """Return `word` or `lemma` if `node` tests only that this attribute equals `headword`; otherwise None."""
    if not isinstance(node, TokenNode) or not isinstance(node.condition, AttributeCondition):
        return None
    literal = node.condition.literal or ""
    if node.condition.attribute in ("word", "lemma") and literal.lower() == headword:
        return node.condition.attribute
    return None


def _find_keyword_index(nodes: Sequence[PatternNode], headword: str) -> int | None:
    """Return the index of the first node marked with `@` or, if there is none, the first that tests for `headword`."""
    for index, node in enumerate(nodes):
        if isinstance(node, TokenNode) and node.is_keyword:
            return index
    for index, node in enumerate(nodes):
        if _get_headword_attribute(node, headword):
            return index
    return None


def _remove_keyword_marks(node: PatternNode) -> PatternNode:
    """Return a copy of `node` in which no token is marked with `@`."""
    if isinstance(node, TokenNode):
        return replace(node, is_keyword=False)
    if isinstance(node, RepetitionNode):
        return replace(node, operand=_remove_keyword_marks(node.operand))
    if isinstance(node, AssertionNode):
        return node
    if isinstance(node, RegionNode):
        return replace(node, body=node.body and _remove_keyword_marks(node.body))
    return replace(node, parts=tuple(map(_remove_keyword_marks, node.parts)))


def _iterate_keyword_variants(node: PatternNode) -> Iterator[tuple[PatternNode, ...]]:
    """Yield, for each `@` in `node`, the sequence that matches when that token is the keyword.

    The matcher accepts the keyword at any marked token, so each `@` is an alternative.
    """
    match node:
        case TokenNode(is_keyword=True):
            yield (node,)
        case AlternationNode():
            for part in node.parts:
                yield from _iterate_keyword_variants(part)
        case SequenceNode():
            unmarked_parts = tuple(map(_remove_keyword_marks, node.parts))
            for index, part in enumerate(node.parts):
                for variant in _iterate_keyword_variants(part):
                    yield (*unmarked_parts[:index], *variant, *unmarked_parts[index + 1 :])
        case RegionNode() if node.body is not None:
            yield from _iterate_keyword_variants(SequenceNode(_list_sequence_parts(node)))
        case RepetitionNode(max_count=1):
            yield from _iterate_keyword_variants(node.operand)
        case RepetitionNode() if any(_iterate_keyword_variants(node.operand)):
            yield (node,)


def _describe_branch(branch: PatternNode, headword: str) -> str:
    """Describe one top-level alternative, relative to its keyword if it has one."""
    nodes = _list_sequence_parts(branch)
    keyword_index = _find_keyword_index(nodes, headword)
    if keyword_index is None:
        return _describe_node(branch)

    clauses = []
    keyword = nodes[keyword_index]
    matches_every_form = _is_gap(keyword) or _get_headword_attribute(keyword, headword) == "lemma"
    if not matches_every_form:
        clauses.append(f"the keyword is {_describe_node(keyword)}")
    for run in _split_at_gaps(nodes[:keyword_index][::-1]):
        clauses.append(_describe_run(run, _Side.BEFORE))
    for run in _split_at_gaps(nodes[keyword_index + 1 :]):
        clauses.append(_describe_run(run, _Side.AFTER))
    return ", ".join(clauses) or "every line"


def _merge_mirrored_descriptions(descriptions: list[str]) -> list[str]:
    """Merge two descriptions that differ only in their side, since that is how a two-sided window is written."""
    if len(descriptions) != 2 or descriptions[0] == descriptions[1]:
        return descriptions
    without_sides = {text.replace(" words before", " words").replace(" words after", " words") for text in descriptions}
    if len(without_sides) == 1:
        return list(without_sides)
    return descriptions


def _describe_filter(span_filter: SpanFilter) -> str:
    negation = "not " if span_filter.is_negated else ""
    query = span_filter.query
    description = f"{negation}{span_filter.relation} {_describe_node(query.root)}{_describe_clauses(query)}"
    if span_filter.relation is SpanRelation.NEAR:
        min_offset, max_offset = span_filter.offset_range
        description += f" (at offset {min_offset} to {max_offset})"
    return description


def _describe_clauses(query: CqlQuery) -> str:
    """Describe all of `query` but its pattern, with a comma before each clause."""
    clauses = []
    if query.constraint is not None:
        clauses.append(f"where {_describe_condition(query.constraint)}")
    if query.within is Structure.SENTENCE:
        clauses.append("in one sentence")
    if query.max_token_count is not None:
        clauses.append(f"in at most {query.max_token_count} words")
    clauses += map(_describe_filter, query.filters)
    return "".join(f", {clause}" for clause in clauses)


def describe_query(query: CqlQuery, headword: str) -> str:
    """Describe which lines of the lemma with `headword` a rule's `query` matches."""
    branches: Sequence[PatternNode] = [SequenceNode(parts=parts) for parts in _iterate_keyword_variants(query.root)]
    if not branches:
        branches = query.root.parts if isinstance(query.root, AlternationNode) else (query.root,)
    branch_descriptions = list(dict.fromkeys(_describe_branch(branch, headword) for branch in branches))
    return "; or ".join(_merge_mirrored_descriptions(branch_descriptions)) + _describe_clauses(query)
