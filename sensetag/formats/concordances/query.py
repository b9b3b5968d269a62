"""Infer the lemma of a concordance from the query in its preamble."""

import re
from collections.abc import Collection

from sensetag.language.rules import Language
from sensetag.records.lexicon import build_lemma_name
from sensetag.records.text.tagsets import LEMPOS_CLASSES

_MAX_QUERY_LINE_LENGTH = 500
_QUERY_LINE_PATTERNS = [
    re.compile(pattern, re.MULTILINE | re.IGNORECASE)
    for pattern in (
        r'^Your query "(.*)"(?:,| \(case| returned)',
        r"^# Query: (.*?)(?: \d[\d,. ]*)?$",
        r"^(?:# *)?query[:\t] *(?:Query: *)?(.*?)(?: \(\d[\d,. ]*\),?)?$",
    )
]
_IGNORED_QUERY_SYNTAX = re.compile(r"^(?:q|a?lemma,|a?word,|a?lc,)(?=\[)|\s+within\s.*|;$")
_CQL_TOKEN = re.compile(r"\[([^\[\]]*)\]")
_CQL_OPERATOR = re.compile(r'(?<=["cd\s])\s*[&|]\s*(?=\w+\s*=)')
_CQL_CONSTRAINT = re.compile(r'\s*(?P<attribute>\w+)\s*==?\s*"(?:\(\?i\))?(?P<value>[^"]*)"\s*(?:%[cd]+)?\s*')
_LEMMA_ATTRIBUTE = re.compile(r"lem(ma|pos)(_lc)?|hw")
_WORD = re.compile(r"[^\W\d_][\w'’-]*")
_CQPWEB_LEMMA_QUERY = re.compile(
    rf"\{{(?P<headword>{_WORD.pattern})(?:/(?P<simple_tag>\w+))?\}}(?:_\{{?(?P<tag>[\w*]+)\}}?)?"
)
_TAG_PATTERN_BY_CLASS = {"n": r"N(?!U).*|SUBST", "v": r"V.*", "a": r"(J|AJ|ADJ).*|A", "r": r"(RB|AV|ADV).*"}


def infer_lemma_from_query(preamble: str, keywords: Collection[str], language: Language) -> str | None:
    """Return the lemma that the query selects, or None if there is no query or it is ambiguous.

    `preamble` is the text above the hits, with tabs between cells. `keywords` are the keywords of the hits.
    """
    query = _extract_query(preamble)
    has_several_forms = len({language.lowercase(keyword) for keyword in keywords}) > 1
    if match := _CQL_TOKEN.fullmatch(query):
        return _infer_lemma_from_cql(match[1], has_several_forms, language)
    if match := _CQPWEB_LEMMA_QUERY.fullmatch(query):
        tag = match["simple_tag"] or match["tag"] or ""
        return build_lemma_name(match["headword"], _infer_word_class(tag), language)
    # A query of one word is a lemma query if it matched several forms.
    word = query.strip('"')
    if has_several_forms and _WORD.fullmatch(word):
        return build_lemma_name(word, language=language)
    return None


def _extract_query(preamble: str) -> str:
    """Return the query without its default attribute or `within` clause, or "" if `preamble` has none."""
    text = "\n".join(line for line in preamble.split("\n") if len(line) <= _MAX_QUERY_LINE_LENGTH)
    for pattern in _QUERY_LINE_PATTERNS:
        if match := pattern.search(text):
            return _IGNORED_QUERY_SYNTAX.sub("", match[1].strip())
    return ""


def _infer_word_class(tag: str) -> str:
    """Return the word class of a tag pattern, or "" if it is unknown or has alternatives."""
    if "|" in tag:
        return ""
    for word_class, pattern in _TAG_PATTERN_BY_CLASS.items():
        if re.fullmatch(pattern, tag):
            return word_class
    return ""


def _infer_lemma_from_cql(expression: str, has_several_forms: bool, language: Language) -> str | None:
    """Return the lemma that `expression`, the content of one CQL token, selects unambiguously."""
    constraints = []
    for constraint in _CQL_OPERATOR.split(expression.strip("()")):
        match = _CQL_CONSTRAINT.fullmatch(constraint)
        if not match:
            return None
        constraints.append((match["attribute"].lower(), match["value"]))
    headwords = {value for attribute, value in constraints if _LEMMA_ATTRIBUTE.fullmatch(attribute)}
    if len(headwords) != 1:
        return None
    [headword] = headwords
    if not _WORD.fullmatch(headword):
        return None
    # A simple search matches the word form or the lemma, so its value may be an inflected form such as `banks`.
    has_single_value = all(value == headword for _, value in constraints)
    if "|" in expression and not (has_several_forms and has_single_value):
        return None
    if "lempos" in expression and headword[-2:-1] == "-":
        return build_lemma_name(headword[:-2], LEMPOS_CLASSES.get(headword[-1], ""), language)
    value_by_attribute = dict(constraints)
    tag = value_by_attribute.get("tag") or value_by_attribute.get("pos") or value_by_attribute.get("class") or ""
    return build_lemma_name(headword, _infer_word_class(tag), language)
