"""Describe patterns that mark the keyword more than once, or inside a group."""

import pytest

from sensetag.index.cql.description import describe_query
from sensetag.index.cql.parsing import parse_cql


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ('@[] "White" @[]', "followed by “White”; or preceded by “White”"),
        ('@[] "a" | "b"', "followed by “a”"),
        ('("a" @[] | @[] "b") "c"', "preceded by “a”, followed by “c”; or followed by “b” then “c”"),
        ('"a" @[]?', "preceded by “a”"),
        ("@[] @[]", "every line"),
    ],
)
def test_description_has_an_alternative_for_each_keyword_mark(pattern, expected):
    assert describe_query(parse_cql(pattern), "house") == expected
