"""Build the conditions of a CQL query from the tokens of its parser."""

import re
from collections.abc import Collection
from difflib import get_close_matches

import lark

from sensetag.errors import PatternError
from sensetag.index.cql.syntax_tree import (
    CURRENT_TOKEN_LABEL,
    DEPENDENT_PREFIX,
    FIELD_PREFIX,
    HEAD_PREFIX,
    RELATION_ATTRIBUTE,
    TOKEN_ATTRIBUTES,
    AttributeCondition,
    AttributeReference,
    BooleanCondition,
    BoundaryCondition,
    ComparisonCondition,
    Condition,
    LabelCondition,
    LogicalOperator,
    Structure,
    negate_condition,
)
from sensetag.records.text.cues import escape_cql_literal

STRUCTURE_BY_NAME = {
    "s": Structure.SENTENCE,
    "sentence": Structure.SENTENCE,
    "text": Structure.DOCUMENT,
    "doc": Structure.DOCUMENT,
}
_FIELD_ATTRIBUTE_PATTERN = re.compile(r"(?:text|doc)[_.](.+)", re.IGNORECASE)
_LISTED_ATTRIBUTES = (*TOKEN_ATTRIBUTES, RELATION_ATTRIBUTE, "head_ATTRIBUTE", "dep_RELATION", "text_FIELD")


def get_token_position(token: lark.Token) -> int:
    """Return the offset of `token` in the pattern."""
    return token.start_pos or 0


def build_name_error(category: str, name: str, valid_names: Collection[str], position: int) -> PatternError:
    """Return the error for a `name` of `category` that is not among `valid_names`."""
    problem = f"There is no {category} “{name}”."
    if close_names := get_close_matches(name.lower(), valid_names, n=1):
        problem += f" The nearest is “{close_names[0]}”."
    return PatternError(f"{problem} Use one of: {', '.join(valid_names)}", position)


def parse_field_attribute(name: str) -> str | None:
    """Return the attribute for a name such as `text_genre` or `doc.genre`, or None if `name` has another form."""
    field_match = _FIELD_ATTRIBUTE_PATTERN.fullmatch(name)
    return FIELD_PREFIX + field_match[1] if field_match else None


def _resolve_attribute(name: str, position: int) -> str:
    attribute = name.lower()
    if attribute.removeprefix(HEAD_PREFIX) in TOKEN_ATTRIBUTES:
        return attribute
    if attribute == RELATION_ATTRIBUTE or attribute.startswith(DEPENDENT_PREFIX):
        return attribute
    if field_attribute := parse_field_attribute(name):
        return field_attribute
    raise build_name_error("attribute", name, _LISTED_ATTRIBUTES, position)


def _parse_reference(name: lark.Token) -> AttributeReference:
    """Parse `a.word`, or `word` for the current token."""
    label, dot, attribute = name.partition(".")
    if not dot or label in ("doc", "text"):
        label = CURRENT_TOKEN_LABEL
        attribute = name
    return AttributeReference(label=label, attribute=_resolve_attribute(attribute, get_token_position(name)))


def _parse_regex(string: lark.Token, operator: str, flags: str) -> str:
    """Return the regular expression that a STRING token denotes."""
    quote = string[-1]
    is_exact = operator.endswith("==")

    def unescape_sequence(sequence: re.Match[str]) -> str:
        character = sequence[0][1]
        if character == quote or (is_exact and character == "\\"):
            return character
        return sequence[0]

    text = re.sub(rf"\\.|{quote}{quote}", unescape_sequence, string[1:-1])
    # As in CQP, `$` is an ordinary character in a string that has no flags and no other operator: [pos="PRP$"].
    is_plain_text = not flags and not re.search(r"[\[\](){}.*+|?\\]|^\^.", text)
    if is_exact or is_plain_text or "l" in flags:
        return escape_cql_literal(text)
    return text


def build_attribute_condition(attribute: str, operator: str, string: lark.Token, flags: lark.Token | None) -> Condition:
    """Build the test of `attribute` against `string`. The flag `c` ignores case, `d` accents, and `l` operators."""
    flag_letters = flags or ""
    if flags and (unknown_flags := set(flags) - set("%cdl")):
        problem = f"There is no flag “%{min(unknown_flags)}”. Use %c, %d or %l"
        raise PatternError(problem, get_token_position(flags))
    condition = AttributeCondition(
        attribute=attribute,
        regex=_parse_regex(string, operator, flag_letters),
        ignore_case="c" in flag_letters,
        ignore_accents="d" in flag_letters,
        position=get_token_position(string),
    )
    return negate_condition(condition) if operator.startswith("!") else condition


@lark.v_args(inline=True)
class ConditionBuilder(lark.Transformer):
    """Each method has the name of a grammar rule for a condition, and receives the rule's children."""

    def or_condition(self, *operands: Condition) -> Condition:
        """`a | b`."""
        return BooleanCondition(LogicalOperator.OR, operands)

    def and_condition(self, *operands: Condition) -> Condition:
        """`a & b`."""
        return BooleanCondition(LogicalOperator.AND, operands)

    def not_condition(self, operand: Condition) -> Condition:
        """`!a`."""
        return negate_condition(operand)

    def implication(self, premise: Condition, conclusion: Condition) -> Condition:
        """`a -> b`."""
        return self.or_condition(negate_condition(premise), conclusion)

    def word_condition(self, string: lark.Token, flags: lark.Token | None) -> Condition:
        """`"bank"%c`."""
        return build_attribute_condition("word", "=", string, flags)

    def attribute_condition(
        self, name: lark.Token, operator: str, string: lark.Token, flags: lark.Token | None
    ) -> Condition:
        """`lemma="bank"` or `a.lemma="bank"`."""
        reference = _parse_reference(name)
        condition = build_attribute_condition(reference.attribute, operator, string, flags)
        if reference.label == CURRENT_TOKEN_LABEL:
            return condition
        return LabelCondition(reference.label, condition, get_token_position(name))

    def field_condition(
        self, name: lark.Token, operator: str, string: lark.Token, flags: lark.Token | None
    ) -> Condition:
        """`genre="news"`, inside an opening tag."""
        return build_attribute_condition(FIELD_PREFIX + name, operator, string, flags)

    def comparison_condition(self, left: lark.Token, operator: str, right: lark.Token) -> Condition:
        """`a.word = b.word` or `word != lemma`."""
        if "." not in right and right.lower() not in TOKEN_ATTRIBUTES:
            raise PatternError('Put words in quotation marks, as in [lemma="bank"]', get_token_position(right))
        references = [_parse_reference(left), _parse_reference(right)]
        for reference in references:
            if reference.attribute.startswith(DEPENDENT_PREFIX):
                problem = f"“{reference.attribute}” can be compared only with a quoted string"
                raise PatternError(problem, get_token_position(left))
        is_equal = not operator.startswith("!")
        return ComparisonCondition(references[0], references[1], is_equal, get_token_position(left))

    def label_condition(self, label: lark.Token) -> Condition:
        """`a`, which holds if the label is set."""
        return LabelCondition(str(label), None, get_token_position(label))

    def boundary_condition(self, function: lark.Token, name: lark.Token) -> Condition:
        """`lbound(s)` or `rbound(s)`."""
        if name.lower() not in STRUCTURE_BY_NAME:
            raise build_name_error("structure", name, list(Structure), get_token_position(name))
        return BoundaryCondition(STRUCTURE_BY_NAME[name.lower()], is_end=function.startswith("r"))
