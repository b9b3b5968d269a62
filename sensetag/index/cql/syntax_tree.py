"""The syntax tree of a CQL query."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

TOKEN_ATTRIBUTES = (
    "word",
    "lc",
    "lemma",
    "lemma_lc",
    "lempos",
    "lempos_lc",
    "pos",
    "tag",
    "upos",
    "xpos",
    "class",
    "entry",
)
"""The attributes of a token itself. Each may also follow `HEAD_PREFIX`."""
RELATION_ATTRIBUTE = "deprel"
HEAD_PREFIX = "head_"
DEPENDENT_PREFIX = "dep_"
FIELD_PREFIX = "text_"
"""Makes an attribute of a metadata field of the token's document, as in `text_genre`."""

MATCH_START_LABEL = "match"
MATCH_END_LABEL = "matchend"
CURRENT_TOKEN_LABEL = "_"


class LogicalOperator(StrEnum):
    """The operator of a `BooleanCondition`."""

    AND = "&"
    OR = "|"
    NOT = "!"


class Structure(StrEnum):
    """A kind of region of the text."""

    SENTENCE = "s"
    DOCUMENT = "text"


@dataclass(frozen=True)
class AttributeCondition:
    """The whole value of one attribute matches a regular expression, in PCRE's syntax."""

    attribute: str
    regex: str
    ignore_case: bool = False
    ignore_accents: bool = False
    position: int = field(default=0, compare=False)
    """The offset of the quoted expression in the pattern, for error messages."""

    @property
    def literal(self) -> str | None:
        """The only string that `regex` matches, or None if it contains an operator."""
        if re.fullmatch(r"(?:[^\\.^$|?*+()\[\]{}]|\\\W)*", self.regex):
            return re.sub(r"\\(.)", r"\1", self.regex)
        return None


@dataclass(frozen=True)
class BooleanCondition:
    """A conjunction or a disjunction of conditions, or the negation of exactly one."""

    operator: LogicalOperator
    operands: tuple[Condition, ...]


@dataclass(frozen=True)
class BoundaryCondition:
    """The token is the first of its `structure` or, with `is_end`, the last."""

    structure: Structure
    is_end: bool = False


@dataclass(frozen=True)
class LabelCondition:
    """The match has a token with `label`, and that token satisfies `condition` if there is one."""

    label: str
    condition: Condition | None
    position: int = field(default=0, compare=False)


class AttributeReference(NamedTuple):
    """An attribute of a labelled token, such as `a.word`."""

    label: str
    attribute: str


@dataclass(frozen=True)
class ComparisonCondition:
    """Two attributes have equal values or, without `is_equal`, different ones. False if a label is unset."""

    left: AttributeReference
    right: AttributeReference
    is_equal: bool
    position: int = field(default=0, compare=False)


type LeafCondition = AttributeCondition | BoundaryCondition | LabelCondition | ComparisonCondition
type Condition = LeafCondition | BooleanCondition


@dataclass(frozen=True)
class TokenNode:
    """Matches one token that satisfies `condition`, or any token if it is None."""

    condition: Condition | None
    is_keyword: bool = False
    """Whether the node is marked with `@`."""
    label: str = ""


@dataclass(frozen=True)
class AssertionNode:
    """Consumes no token. Requires that the next token or, with `looks_back`, the previous one satisfies `condition`."""

    condition: Condition | None
    looks_back: bool = False


@dataclass(frozen=True)
class RegionNode:
    """Matches exactly one whole `structure` whose tokens match `body`, or any tokens if `body` is None."""

    structure: Structure
    condition: Condition | None = None
    """The condition on the metadata fields."""
    body: PatternNode | None = None

    @property
    def start_assertion(self) -> AssertionNode:
        """The assertion of the opening tag."""
        return AssertionNode(join_conditions(BoundaryCondition(self.structure), self.condition))

    @property
    def end_assertion(self) -> AssertionNode:
        """The assertion of the closing tag."""
        return AssertionNode(BoundaryCondition(self.structure, is_end=True), looks_back=True)


@dataclass(frozen=True)
class SequenceNode:
    """Matches all of `parts`, consecutively."""

    parts: tuple[PatternNode, ...]


@dataclass(frozen=True)
class AlternationNode:
    """Matches any one of `parts`."""

    parts: tuple[PatternNode, ...]


@dataclass(frozen=True)
class RepetitionNode:
    """Matches `operand` from `min_count` to `max_count` times. A `max_count` of None is unbounded."""

    operand: PatternNode
    min_count: int
    max_count: int | None


type PatternNode = TokenNode | AssertionNode | RegionNode | SequenceNode | AlternationNode | RepetitionNode


class SpanRelation(StrEnum):
    """How a match must lie relative to a match of another query."""

    WITHIN = "within"
    CONTAINING = "containing"
    NEAR = "near"


@dataclass(frozen=True)
class SpanFilter:
    """Keeps the matches that have `relation` to some match of `query` or, with `is_negated`, to none."""

    relation: SpanRelation
    query: CqlQuery
    is_negated: bool = False
    offset_range: tuple[int, int] = (0, 0)
    """For `NEAR`, the minimum and the maximum offset of the other match's start from this match's."""


@dataclass(frozen=True)
class CqlQuery:
    """A pattern and its clauses."""

    root: PatternNode
    within: Structure | None = None
    """The structure that a match must not leave."""
    max_token_count: int | None = None
    """The maximum length of a match."""
    constraint: Condition | None = None
    """The global constraint on the labelled tokens."""
    filters: tuple[SpanFilter, ...] = ()


def join_conditions(*conditions: Condition | None) -> Condition | None:
    """Return the conjunction of the `conditions` that are not None, or None if there is none."""
    operands = tuple(condition for condition in conditions if condition is not None)
    if len(operands) > 1:
        return BooleanCondition(LogicalOperator.AND, operands)
    return operands[0] if operands else None


def negate_condition(condition: Condition) -> BooleanCondition:
    """Return the negation of `condition`."""
    return BooleanCondition(LogicalOperator.NOT, (condition,))


def iter_leaf_conditions(condition: Condition | None) -> Iterator[LeafCondition]:
    """Yield the conditions in `condition` that are not Boolean, including those inside a `LabelCondition`."""
    if isinstance(condition, BooleanCondition):
        for operand in condition.operands:
            yield from iter_leaf_conditions(operand)
    elif condition is not None:
        yield condition
        if isinstance(condition, LabelCondition):
            yield from iter_leaf_conditions(condition.condition)


def iter_pattern_nodes(node: PatternNode) -> Iterator[PatternNode]:
    """Yield `node` and all its descendants, in the order in which they are written."""
    yield node
    if isinstance(node, SequenceNode | AlternationNode):
        for part in node.parts:
            yield from iter_pattern_nodes(part)
    elif isinstance(node, RepetitionNode):
        yield from iter_pattern_nodes(node.operand)
    elif isinstance(node, RegionNode) and node.body is not None:
        yield from iter_pattern_nodes(node.body)


def iter_query_conditions(query: CqlQuery) -> Iterator[LeafCondition]:
    """Yield the leaf conditions of the pattern and the constraint of `query`, but not those of its filters."""
    for node in iter_pattern_nodes(query.root):
        if isinstance(node, TokenNode | AssertionNode | RegionNode):
            yield from iter_leaf_conditions(node.condition)
    yield from iter_leaf_conditions(query.constraint)


def list_referenced_labels(condition: LeafCondition) -> list[str]:
    """Return the labels that `condition` refers to, other than that of the current token."""
    labels = []
    if isinstance(condition, LabelCondition):
        labels = [condition.label]
    elif isinstance(condition, ComparisonCondition):
        labels = [condition.left.label, condition.right.label]
    return [label for label in labels if label != CURRENT_TOKEN_LABEL]


def depends_on_labels(condition: Condition | None) -> bool:
    """Return whether `condition` refers to another token of the match."""
    return any(map(list_referenced_labels, iter_leaf_conditions(condition)))
