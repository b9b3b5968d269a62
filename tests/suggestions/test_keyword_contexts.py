"""Tests for locating the keyword in a dictionary example."""

import pytest

from sensetag.records.entries.entry_text import split_at_headword


@pytest.mark.parametrize(
    ("example", "lemma", "expected_parts"),
    [
        ("Banks ban it", "bank.n", ("", "Banks", " ban it")),
        ("he is serving time", "serve.v", ("he is ", "serving", " time")),
        ("it will take place", "take_place.v", ("it will ", "take place", "")),
        ("请打电话", "打", ("请", "打", "电话")),
        ("she went home", "go.v", None),
    ],
)
def test_split_at_headword_finds_headword_in_example(example, lemma, expected_parts):
    assert split_at_headword(example, lemma) == expected_parts
