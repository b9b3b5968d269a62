"""The grammar of CQL, and the construction of a query's pattern and clauses from its rules."""

from dataclasses import replace
from functools import cache

import lark

from sensetag.errors import PatternError
from sensetag.index.cql.condition_syntax import (
    STRUCTURE_BY_NAME,
    ConditionBuilder,
    build_attribute_condition,
    build_name_error,
    get_token_position,
    parse_field_attribute,
)
from sensetag.index.cql.syntax_tree import (
    MATCH_END_LABEL,
    MATCH_START_LABEL,
    AlternationNode,
    AssertionNode,
    AttributeCondition,
    BooleanCondition,
    BoundaryCondition,
    ComparisonCondition,
    Condition,
    CqlQuery,
    LabelCondition,
    PatternNode,
    RegionNode,
    RepetitionNode,
    SequenceNode,
    SpanFilter,
    SpanRelation,
    Structure,
    TokenNode,
    depends_on_labels,
    iter_pattern_nodes,
    iter_query_conditions,
    join_conditions,
    list_referenced_labels,
)

_GRAMMAR = r"""
    cql_query: query ";"?
    ?query: alternation_node
        | query ("::" | "&") condition -> constrained_query
        | query RELATION (alternation_node | NAME) -> filtered_query
    ?alternation_node: sequence_node ("|" sequence_node)*
    ?sequence_node: quantified_atom+
    ?quantified_atom: atom | atom QUANTIFIER -> repetition_node
    ?atom: marked_token
        | "(" query ")"
        | _MEET atom atom (OFFSET OFFSET | NAME)? ")" -> meet_query
        | "[:" [condition] ":]" -> lookahead_node
        | "<" NAME field_condition_list TAG_END -> opening_tag
        | "<" NAME [OPERATOR] STRING [FLAGS] TAG_END -> field_tag
        | "</" NAME ">" -> closing_tag
    ?marked_token: token_node
        | "@" token_node -> keyword_node
        | LABEL token_node -> labelled_node
        | ("@" LABEL | LABEL "@") token_node -> labelled_keyword_node
    token_node: "[" [condition] "]" | word_condition
    word_condition: STRING [FLAGS]

    ?condition: or_condition | or_condition "->" or_condition -> implication
    ?or_condition: and_condition ("|" and_condition)*
    ?and_condition: term ("&" term)*
    ?term: NAME OPERATOR STRING [FLAGS] -> attribute_condition
        | NAME OPERATOR NAME -> comparison_condition
        | NAME -> label_condition
        | BOUNDARY_FUNCTION NAME ")" -> boundary_condition
        | "!" term -> not_condition
        | "(" condition ")"

    field_condition_list: field_or?
    ?field_or: field_and | field_and ("|" field_and)+ -> or_condition
    ?field_and: field_term | field_term ("&"? field_term)+ -> and_condition
    ?field_term: NAME OPERATOR STRING [FLAGS] -> field_condition | "!" field_term -> not_condition | "(" field_or ")"

    OPERATOR.2: /!?==?/
    QUANTIFIER: /[?*+]|\{\s*(\d{1,9}\s*(,\s*\d{0,9})?|,\s*\d{1,9})\s*\}/
    FLAGS: /(%[a-z]+)+/
    TAG_END: /(\/\s*)?>/
    RELATION.3: /(!\s*|not\s+)?(within|containing)\b(\s*!)?/i
    LABEL.2: /\w+\s*:(?![:\]])/
    _MEET.2: /(MU\s*)?\(\s*meet\b/
    BOUNDARY_FUNCTION.2: /[lr]bound\s*\(/
    OFFSET.2: /[+-]?\d{1,9}\b/
    NAME: /\w+([.:-]\w+)*/
    %ignore /\s+/
"""
_REPEAT_BOUNDS_BY_SYMBOL = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_ANY_TOKEN = TokenNode(condition=None)
_ANY_TOKEN_SEQUENCES = (RepetitionNode(_ANY_TOKEN, 0, None), RepetitionNode(_ANY_TOKEN, 1, None))

type _Operand = PatternNode | CqlQuery
"""A subpattern. It is a `CqlQuery` only if it has clauses."""


def _parse_quantifier(quantifier: lark.Token) -> tuple[int, int | None]:
    """Return the minimum and the maximum repeat count of a QUANTIFIER token. None is unbounded."""
    if bounds := _REPEAT_BOUNDS_BY_SYMBOL.get(str(quantifier)):
        return bounds
    bounds_text = "".join(quantifier[1:-1].split())
    min_text, comma, max_text = bounds_text.partition(",")
    if not comma:
        max_text = min_text
    min_count = int(min_text or 0)
    if not max_text:
        return min_count, None
    max_count = int(max_text)
    if max_count < min_count:
        problem = f"The minimum count {min_count} exceeds the maximum {max_count}. Put the smaller number first"
        raise PatternError(problem, get_token_position(quantifier))
    return min_count, max_count


def _resolve_structure(name: lark.Token) -> Structure:
    """Return the structure that `name` denotes. In CQP, a field such as `text_genre` is a structure too."""
    if parse_field_attribute(name):
        return Structure.DOCUMENT
    if name.lower() not in STRUCTURE_BY_NAME:
        raise build_name_error("structure", name, list(Structure), get_token_position(name))
    return STRUCTURE_BY_NAME[name.lower()]


def _build_region(name: lark.Token, condition: Condition | None = None) -> RegionNode:
    structure = _resolve_structure(name)
    if condition and structure is Structure.SENTENCE:
        problem = 'The attributes of sentences are not indexed. Those of documents are, as in <doc genre="news"/>'
        raise PatternError(problem, get_token_position(name))
    field_attribute = parse_field_attribute(name)
    if field_attribute and not condition:
        condition = AttributeCondition(field_attribute, ".+", position=get_token_position(name))
    return RegionNode(structure, condition)


def _find_opened_region(node: _Operand) -> RegionNode | None:
    """Return the region, without a body, of which `node` is the opening tag; None if it is no opening tag."""
    match node:
        case AssertionNode(BoundaryCondition(structure, is_end=False)):
            return RegionNode(structure)
        case AssertionNode(BooleanCondition("&", (BoundaryCondition(structure, is_end=False), condition))):
            return RegionNode(structure, condition)
    return None


def _close_region(nodes: list[PatternNode], closing_tag: PatternNode) -> list[PatternNode] | None:
    """Return `nodes` with one region in place of those from the matching opening tag on, or None if there is none."""
    for index in reversed(range(len(nodes) - 1)):
        region = _find_opened_region(nodes[index])
        if region and region.end_assertion == closing_tag:
            body = nodes[index + 1 :]
            if len(body) > 1 or body[0] not in _ANY_TOKEN_SEQUENCES:
                region = replace(region, body=SequenceNode(tuple(body)))
            return [*nodes[:index], region]
    return None


def _require_pattern(operand: _Operand) -> PatternNode:
    if isinstance(operand, CqlQuery):
        raise PatternError("“within”, “containing”, “meet” and “::” apply to a whole pattern, and not to a part of one")
    return operand


def _convert_to_query(operand: _Operand) -> CqlQuery:
    if isinstance(operand, CqlQuery):
        return operand
    if isinstance(operand, AssertionNode):
        # A lone tag matches the token that it tests.
        return CqlQuery(TokenNode(operand.condition))
    return CqlQuery(operand)


def _add_filter(query: CqlQuery, span_filter: SpanFilter) -> CqlQuery:
    return replace(query, filters=(*query.filters, span_filter))


def _check_labels(query: CqlQuery) -> None:
    """Raise `PatternError` if `query` or one of its filters refers to a label that its pattern does not set."""
    labels = {node.label for node in iter_pattern_nodes(query.root) if isinstance(node, TokenNode)}
    for condition in iter_query_conditions(query):
        for label in list_referenced_labels(condition):
            if label not in labels | {MATCH_START_LABEL, MATCH_END_LABEL}:
                assert isinstance(condition, LabelCondition | ComparisonCondition)
                problem = f'No token has the label “{label}”. Label one, as in {label}:[], or write [word="{label}"]'
                raise PatternError(problem, condition.position)
    for span_filter in query.filters:
        _check_labels(span_filter.query)


def _check_global_constraint(condition: Condition) -> None:
    """Raise `PatternError` if a part of `condition` does not say which token it tests."""
    if isinstance(condition, BooleanCondition):
        for operand in condition.operands:
            _check_global_constraint(operand)
        return
    required_label_count = 2 if isinstance(condition, ComparisonCondition) else 1
    if len(list_referenced_labels(condition)) < required_label_count:
        position = 0 if isinstance(condition, BoundaryCondition) else condition.position
        raise PatternError("In a global constraint, each attribute needs a label, as in a.word or match.word", position)


@lark.v_args(inline=True)
class _QueryBuilder(ConditionBuilder):
    """Each method has the name of a rule in `_GRAMMAR`, and receives the rule's children."""

    def cql_query(self, operand: _Operand) -> CqlQuery:
        query = _convert_to_query(operand)
        _check_labels(query)
        return query

    def constrained_query(self, operand: _Operand, condition: Condition) -> CqlQuery:
        _check_global_constraint(condition)
        query = _convert_to_query(operand)
        return replace(query, constraint=join_conditions(query.constraint, condition))

    def filtered_query(self, operand: _Operand, keyword: lark.Token, other: _Operand | lark.Token) -> CqlQuery:
        query = _convert_to_query(operand)
        relation = SpanRelation.WITHIN if "within" in keyword.lower() else SpanRelation.CONTAINING
        is_negated = keyword.lower() != relation
        confines_match = relation is SpanRelation.WITHIN and not is_negated
        if isinstance(other, lark.Token):
            if confines_match and other.isdecimal():
                # As in CQP, the number counts the tokens after the first.
                return replace(query, max_token_count=int(other[:9]) + 1)
            if relation is SpanRelation.CONTAINING:
                raise PatternError('Put words in quotation marks, as in [lemma="bank"]', get_token_position(other))
            other = _build_region(other)
        other = _find_opened_region(other) or other
        if confines_match and isinstance(other, RegionNode) and other.body is None:
            if query.within is not Structure.SENTENCE:
                query = replace(query, within=other.structure)
            if other.condition is None:
                return query
        return _add_filter(query, SpanFilter(relation, _convert_to_query(other), is_negated))

    def meet_query(self, operand: _Operand, other: _Operand, *window: lark.Token) -> CqlQuery:
        other_query = _convert_to_query(other)
        if len(window) == 1:
            regions = _add_filter(CqlQuery(_build_region(window[0])), SpanFilter(SpanRelation.CONTAINING, other_query))
            return _add_filter(_convert_to_query(operand), SpanFilter(SpanRelation.WITHIN, regions))
        min_offset, max_offset = map(int, window or (1, 1))
        if min_offset > max_offset:
            raise PatternError("Put the smaller offset first", get_token_position(window[0]))
        span_filter = SpanFilter(SpanRelation.NEAR, other_query, offset_range=(min_offset, max_offset))
        return _add_filter(_convert_to_query(operand), span_filter)

    def alternation_node(self, *parts: _Operand) -> PatternNode:
        return AlternationNode(tuple(map(_require_pattern, parts)))

    def sequence_node(self, *parts: _Operand) -> PatternNode:
        nodes: list[PatternNode] = []
        for node in map(_require_pattern, parts):
            closed_nodes = _close_region(nodes, node) if isinstance(node, AssertionNode) else None
            if closed_nodes:
                nodes = closed_nodes
            else:
                nodes.append(node)
        return nodes[0] if len(nodes) == 1 else SequenceNode(tuple(nodes))

    def repetition_node(self, operand: _Operand, quantifier: lark.Token) -> PatternNode:
        min_count, max_count = _parse_quantifier(quantifier)
        return RepetitionNode(_require_pattern(operand), min_count, max_count)

    def token_node(self, condition: Condition | None) -> TokenNode:
        return TokenNode(condition)

    def keyword_node(self, token: TokenNode) -> TokenNode:
        return replace(token, is_keyword=True)

    def labelled_node(self, label: lark.Token, token: TokenNode) -> TokenNode:
        return replace(token, label=label.removesuffix(":").strip())

    def labelled_keyword_node(self, label: lark.Token, token: TokenNode) -> TokenNode:
        return self.keyword_node(self.labelled_node(label, token))

    def lookahead_node(self, condition: Condition | None) -> PatternNode:
        if depends_on_labels(condition):
            raise PatternError("Labels in a look-ahead constraint, [: :], are not supported. Use a constraint after ::")
        return AssertionNode(condition)

    def field_condition_list(self, condition: Condition | None = None) -> Condition | None:
        return condition

    def opening_tag(self, name: lark.Token, condition: Condition | None, tag_end: str) -> PatternNode:
        region = _build_region(name, condition)
        return region if tag_end.startswith("/") else region.start_assertion

    def field_tag(
        self, name: lark.Token, operator: str | None, string: lark.Token, flags: lark.Token | None, tag_end: str
    ) -> PatternNode:
        attribute = parse_field_attribute(name)
        if attribute is None:
            raise PatternError(f"“{name}” is not a metadata field. Write text_ before one", get_token_position(name))
        return self.opening_tag(name, build_attribute_condition(attribute, operator or "=", string, flags), tag_end)

    def closing_tag(self, name: lark.Token) -> PatternNode:
        return _build_region(name).end_assertion


@cache
def build_parser(string_pattern: str) -> lark.Lark:
    """Build the parser, which returns a `CqlQuery`. `string_pattern` is the regular expression for a quoted string."""
    grammar = f"{_GRAMMAR}\n    STRING: /{string_pattern}/\n"
    return lark.Lark(grammar, start="cql_query", parser="lalr", transformer=_QueryBuilder())
