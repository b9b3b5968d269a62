"""The parameters and results of a corpus search."""

import re
from collections.abc import Iterable, Mapping

from sensetag.records.text.cues import escape_cql_literal

type SubcorpusFilter = Iterable[tuple[str, str]] | Mapping[str, str]
"""(field, value) pairs. They select the documents that have, for every field, one of its values."""

type WindowSize = int | tuple[int, int]
"""The number of tokens on each side of a hit, or the numbers before and after it. A window ends with the sentence."""


_CQL_PATTERN = re.compile(
    r"""
    ^["“„”\[(].                      # A quoted string, a token or a group.
    | ^['‘‚].*['’‘]
    | ^</?\s*[^\W\d]                 # A tag.
    | ^(?:@\s*|\w+\s*:\s*)+["“„'‘]   # A keyword mark or a label.
    | ^MU\s*\( | ^\w+\(["“„'‘] | ^~\d*["“„]  # A function or the thesaurus operator.
    | \[.*\] | =\s*["“„'‘] | \s["“„].*["”“]
    """,
    re.VERBOSE | re.DOTALL,
)
_LEMMA_NAME_PATTERN = r"\S+\.[nvar]|\S+_\S+"


def is_cql_query(query: str) -> bool:
    """Return whether `query` is written in CQL, whether valid or not, and is not plain words or a lemma name."""
    return _CQL_PATTERN.search(query.strip()) is not None


def is_lemma_query(query: str) -> bool:
    """Return whether `query` is a lemma name, such as `bank.n` or `take_place`, and not CQL."""
    return not is_cql_query(query) and re.fullmatch(_LEMMA_NAME_PATTERN, query.strip()) is not None


def build_entry_pattern(lemma: str) -> str:
    """Return the CQL pattern that matches the occurrences of `lemma`."""
    return f'[entry="{escape_cql_literal(lemma)}"]'


def build_lemma_query(lemma: str) -> str:
    """Return a query for exactly the occurrences that a frequency list counts for `lemma`."""
    return lemma if is_lemma_query(lemma) else build_entry_pattern(lemma)
