"""Parse CQL, the query language of Corpus Workbench and Sketch Engine, into a syntax tree."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, cast

from sensetag.errors import PatternError
from sensetag.index.cql.syntax_tree import CqlQuery

if TYPE_CHECKING:
    import lark

MAX_PATTERN_CHARACTERS = 10_000
MAX_PATTERN_NESTING_DEPTH = 40
MAX_PATTERN_CLAUSES = 40

STRING_PATTERN = r""""(?:\\.|""|[^"\\])*"|'(?:\\.|''|[^'\\])*'|[“„”](?:\\.|[^”“\\])*[”“]|[‘‚](?:\\.|[^’‘\\])*[’‘]"""
"""A quoted string. A straight quotation mark is escaped with a backslash or doubled."""

_UNSUPPORTED_CONSTRUCTS = {
    r"\$\w+": 'Word lists and variables such as “{}” are not supported. Write the alternatives, as in "a|b"',
    r"/\w+(?=[\[(])": "Macros such as “{}” are not supported. Write the pattern out",
    r"\(\?\s*\w+\s*\)": "The matching strategy “{}” is not supported. Matches follow CQP's standard strategy",
    r"\bTAB\b": "“{}” queries are not supported. Write each gap, as in []{{0,3}}",
    r"\bunion\b": "“{}” is not supported. Join the alternatives with |",
    r"\b(?:contains|matches)\b": "The feature-set operator “{}” is not supported. Use = with a regular expression",
    r"\b(?:cut|expand|sort|show)\b": "“{}” is not supported in a pattern. Remove that clause",
    r"\bwithin\s+\d+\s+(?!within|containing|not)\w+": "“{}” is not supported. Use within s, or a number of tokens",
    r"\b(?![lr]bound\b|MU\b|within\b|containing\b|meet\b)[^\W\d]\w*(?=\()": "The function “{}” is not supported",
    r"<<\s*\w+\s*>>": "The region element “{}” is not supported. Write <s/>",
    r"~\d*": "The thesaurus operator “{}” is not supported",
    r"#\d+": "The position operator “{}” is not supported",
    r"!?[<>]=": "The comparison “{}” is not supported. Use = or !=",
    r"@\d\b(?!:)": "The numbered anchor “{}” is not supported. Mark the keyword with @",
    r"(?<=\s):[A-Z][\w-]*": "Aligned corpora such as “{}” are not supported",
    r"^\s*\w+\s*=(?=\s*[\[(<])": "Named queries such as “{}” are not supported. Write only the pattern",
}
"""The message for each construct of CQP or Sketch Engine that is refused, by a regular expression that finds it."""


def _mask_strings(pattern: str) -> str:
    """Return `pattern` with each quoted string replaced by as many quotation marks, so that offsets are kept."""
    return re.sub(STRING_PATTERN, lambda string: '"' * len(string[0]), pattern)


def _check_pattern_size(pattern: str) -> None:
    """Raise `PatternError` if `pattern` is too long, has too many clauses, or is nested too deeply."""
    if len(pattern) > MAX_PATTERN_CHARACTERS:
        raise PatternError(f"A pattern may have {MAX_PATTERN_CHARACTERS:,} characters at most", MAX_PATTERN_CHARACTERS)
    syntax = _mask_strings(pattern)
    if len(re.findall(r"within|containing|::|->|</", syntax, re.IGNORECASE)) > MAX_PATTERN_CLAUSES:
        raise PatternError(f"A pattern may have {MAX_PATTERN_CLAUSES} clauses, implications and closing tags at most")
    depth = 0
    for match in re.finditer(r"[()]|!(?:\s*!)*", syntax):
        symbol = match[0]
        if symbol == "(":
            depth += 1
        elif symbol == ")":
            depth -= 1
        # Each `!` of a run adds a level to the tree.
        if depth + len(symbol) > MAX_PATTERN_NESTING_DEPTH:
            raise PatternError(f"Brackets may nest {MAX_PATTERN_NESTING_DEPTH} deep at most", match.start())


def _check_unsupported_constructs(pattern: str) -> None:
    """Raise `PatternError` with the name of a construct in `pattern` that is known but not supported."""
    syntax = _mask_strings(pattern)
    for construct_pattern, message in _UNSUPPORTED_CONSTRUCTS.items():
        if construct := re.search(construct_pattern, syntax):
            raise PatternError(message.format(construct[0].strip()), construct.start())


def _convert_syntax_error(pattern: str, error: lark.UnexpectedInput) -> PatternError:
    """Return the `PatternError` that explains a syntax error from lark."""
    import lark

    if not pattern.strip():
        return PatternError("The pattern is empty", len(pattern))
    if isinstance(error, lark.UnexpectedToken) and error.token.type == "$END":
        return PatternError("The pattern is unfinished: close each bracket", len(pattern))
    position = error.pos_in_stream or 0
    character = pattern[position]
    if character in "\"'“„‘" and isinstance(error, lark.UnexpectedCharacters):
        return PatternError("This quotation mark is never closed", position)
    if character.isalnum():
        return PatternError('Put words in quotation marks, as in [lemma="bank"]', position)
    return PatternError(f"“{character}” is not valid at this position", position)


@lru_cache(maxsize=256)
def parse_cql(pattern: str) -> CqlQuery:
    """Parse `pattern`. Raise `PatternError`, with the offset of the fault, if it is invalid or too large."""
    # lark is slow to import, and start-up does not need it.
    import lark

    from sensetag.index.cql.grammar import build_parser

    _check_pattern_size(pattern)
    try:
        # The transformer runs during parsing, so the result is a CqlQuery and not the Tree that lark declares.
        return cast("CqlQuery", build_parser(STRING_PATTERN).parse(pattern))
    except lark.UnexpectedInput as error:
        _check_unsupported_constructs(pattern)
        raise _convert_syntax_error(pattern, error) from None
    except PatternError:
        _check_unsupported_constructs(pattern)
        raise
