"""Find the attributes, metadata fields and tags that a query names and a text lacks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from typing import NamedTuple

from sensetag.errors import PatternError
from sensetag.index.attribute import TokenAttribute
from sensetag.index.cql.syntax_tree import (
    DEPENDENT_PREFIX,
    FIELD_PREFIX,
    HEAD_PREFIX,
    RELATION_ATTRIBUTE,
    AttributeCondition,
    ComparisonCondition,
    CqlQuery,
    iter_query_conditions,
)
from sensetag.index.query.searchable_text import (
    LEMPOS_SUFFIX_BY_CLASS,
    SearchableText,
    build_lempos_values,
    find_lempos_candidates,
)
from sensetag.index.query.type_sets import ConditionEvaluator
from sensetag.records.text.cues import escape_cql_literal

_MAX_LISTED_VALUES = 20
_TAG_ATTRIBUTES = ("pos", "tag", "upos", "xpos")
_CLASS_ATTRIBUTES = ("class", "lempos", "lempos_lc")
_CATEGORY_BY_ATTRIBUTE = {"pos": "tag", "xpos": "tag", "class": "class", RELATION_ATTRIBUTE: "relation"}
"""The attributes that have a closed set of values, with what a message calls such a value."""


class QueryProblem(NamedTuple):
    """A name in a query that the text lacks."""

    message: str
    """One or more sentences, without the last full stop."""
    position: int
    """The offset in the pattern."""
    is_missing_attribute: bool
    """Whether the whole attribute is missing, and not only one value."""


def _list_values(attribute: TokenAttribute) -> list[str]:
    return [value for value in attribute.values.to_pylist() if value]


def _has_values(attribute: TokenAttribute) -> bool:
    """Return whether `attribute` has a value that is not empty. If so, the last of its sorted values is one."""
    return len(attribute.values) > 0 and bool(attribute.values[-1].as_py())


def _format_choices(name: str, valid_names: Sequence[str]) -> str:
    """Return the sentences that give the nearest match for `name`, and the first of `valid_names`."""
    name_by_key = {valid_name.casefold(): valid_name for valid_name in valid_names}
    text = ""
    if close_keys := get_close_matches(name.casefold(), name_by_key, n=1):
        text = f"The nearest is “{name_by_key[close_keys[0]]}”. "
    text += f"Use one of: {', '.join(valid_names[:_MAX_LISTED_VALUES])}"
    if len(valid_names) > _MAX_LISTED_VALUES:
        text += f" and {len(valid_names) - _MAX_LISTED_VALUES:,} more"
    return text


def _split_alternatives(condition: AttributeCondition) -> list[AttributeCondition]:
    """Return a condition for each alternative of an expression such as `NN|JJ.*`, or else just `condition`."""
    if re.search(r"[(\[\\]", condition.regex):
        return [condition]
    return [replace(condition, regex=regex) for regex in condition.regex.split("|")]


class _QueryChecker:
    def __init__(self, text: SearchableText, evaluator: ConditionEvaluator, subject: str) -> None:
        self._text = text
        self._evaluator = evaluator
        self._subject = subject

    def iter_problems(self, query: CqlQuery) -> Iterator[QueryProblem]:
        for condition in iter_query_conditions(query):
            if isinstance(condition, AttributeCondition):
                names = [condition.attribute]
            elif isinstance(condition, ComparisonCondition):
                names = [condition.left.attribute, condition.right.attribute]
            else:
                continue
            if message := next(filter(None, map(self._check_attribute, names)), None):
                yield QueryProblem(f"{self._subject} {message}", condition.position, is_missing_attribute=True)
            elif isinstance(condition, AttributeCondition):
                for message in filter(None, self._check_values(condition)):
                    yield QueryProblem(f"{self._subject} {message}", condition.position, is_missing_attribute=False)
        for span_filter in query.filters:
            yield from self.iter_problems(span_filter.query)

    def _check_attribute(self, name: str) -> str | None:
        """Return what the text lacks for the attribute `name`, or None if it has the attribute."""
        text = self._text
        is_syntactic = name == RELATION_ATTRIBUTE or name.startswith((HEAD_PREFIX, DEPENDENT_PREFIX))
        if is_syntactic and (text.syntax is None or not _has_values(text.syntax.relations)):
            return "no dependency relations. They come from a parsed corpus, in CoNLL-U format"
        name = name.removeprefix(HEAD_PREFIX)
        if name.startswith(FIELD_PREFIX) and self._evaluator.get_attribute_reader(name) is None:
            field = name.removeprefix(FIELD_PREFIX)
            return f"no metadata field “{field}”. {_format_choices(field, sorted(text.document_fields))}"
        if name in _TAG_ATTRIBUTES + _CLASS_ATTRIBUTES and not _has_values(text.get_attribute("pos")):
            return f"no part-of-speech tags, and so no “{name}”. Use word or lemma"
        if name in _CLASS_ATTRIBUTES and not text.tagset_name:
            return f"no tags from a known tag set, and so no “{name}”. Use lemma or pos"
        if name in _TAG_ATTRIBUTES and self._evaluator.get_attribute_reader(name) is None:
            return f"no “{name}” tags. Use pos"
        return None

    def _check_values(self, condition: AttributeCondition) -> Iterator[str | None]:
        """Yield what the text lacks, or None, for each value that `condition` names."""
        name = condition.attribute.removeprefix(HEAD_PREFIX)
        if name.startswith(DEPENDENT_PREFIX):
            relation = escape_cql_literal(name.removeprefix(DEPENDENT_PREFIX))
            yield self._check_value(AttributeCondition(RELATION_ATTRIBUTE, relation, ignore_case=True))
            return
        resolved_condition = self._evaluator.resolve_condition(replace(condition, attribute=name))
        if resolved_condition.attribute == "lempos":
            yield from map(self._check_lempos, _split_alternatives(resolved_condition))
        elif resolved_condition.attribute in _CATEGORY_BY_ATTRIBUTE or name.startswith(FIELD_PREFIX):
            for alternative in _split_alternatives(resolved_condition):
                yield self._check_value(alternative, is_either_tag=name == "tag")

    def _has_value(self, condition: AttributeCondition) -> bool:
        reader = self._evaluator.get_attribute_reader(condition.attribute)
        return reader is not None and reader.attribute.has_match(condition, self._text.language)

    def _check_value(self, condition: AttributeCondition, is_either_tag: bool = False) -> str | None:
        """`is_either_tag` says that the query's name for the attribute is `tag`."""
        if self._has_value(condition):
            return None
        name = condition.attribute
        value = condition.literal or condition.regex
        if name in ("pos", "xpos") and self._text.xpos_tags is not None:
            other_name = "xpos" if name == "pos" else "pos"
            if self._has_value(replace(condition, attribute=other_name)):
                return f'no tag “{value}” in {name}, but there is one in {other_name}. Write {other_name}="{value}"'
        reader = self._evaluator.get_attribute_reader("tag" if is_either_tag else name)
        assert reader
        category = _CATEGORY_BY_ATTRIBUTE.get(name) or f"document whose {name.removeprefix(FIELD_PREFIX)} is"
        return f"no {category} “{value}”. {_format_choices(value, _list_values(reader.attribute))}"

    def _check_lempos(self, condition: AttributeCondition) -> str | None:
        suffixes = list(LEMPOS_SUFFIX_BY_CLASS.values())
        if condition.literal is not None:
            if self._evaluator.get_type_mask(condition).any():
                return None
            values = build_lempos_values(self._text, find_lempos_candidates(self._text, condition))
            if len(values):
                return f"no lempos “{condition.literal}”. Use one of: {', '.join(sorted(set(values.to_pylist())))}"
            if not re.search(r"-[a-z]$", condition.literal, re.IGNORECASE):
                return f"no lempos “{condition.literal}”. A lempos ends in one of: {', '.join(suffixes)}"
        suffix = re.search(r"-[a-z]$", condition.regex)
        if suffix and suffix[0] not in suffixes:
            return f"no lempos that ends in “{suffix[0]}”. Use one of: {', '.join(suffixes)}"
        return None


def check_query(query: CqlQuery, corpus: SearchableText, evaluator: ConditionEvaluator) -> list[QueryProblem]:
    """Raise `PatternError` if `query` names an attribute that `corpus` lacks. Return the values that it lacks."""
    problems = list_query_problems(query, corpus, evaluator, "This corpus has")
    for problem in problems:
        if problem.is_missing_attribute:
            raise PatternError(problem.message, problem.position)
    return problems


def list_query_problems(
    query: CqlQuery, text: SearchableText, evaluator: ConditionEvaluator, subject: str
) -> list[QueryProblem]:
    """Return what `query` names and `text` lacks, in the order of the pattern.

    Words and lemmas are open sets, so a missing one is not a problem. `subject` starts each message: "This corpus has".
    """
    problem_by_message: dict[str, QueryProblem] = {}
    for problem in _QueryChecker(text, evaluator, subject).iter_problems(query):
        problem_by_message.setdefault(problem.message, problem)
    return list(problem_by_message.values())
