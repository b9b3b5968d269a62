"""Tests for cues: their CQL patterns, and their values in a line."""

import pytest

from sensetag.records.text.cues import Cue, build_cql_pattern
from sensetag.suggestions.methods.line_cues import extract_cue_values
from tests.support.synthetic_lines import make_line

RIVER_CUE = Cue("lemma", "river", -5, 5)
OF_CUE = Cue("lemma", "of", 1, 1)


@pytest.mark.parametrize(
    ("cues", "expected_pattern"),
    [
        ([], "@[]"),
        ([Cue("lemma", "rate", 1, 1)], '@[] [lemma="rate"%c]'),
        ([RIVER_CUE], '[lemma="river"%c] []{0,4} @[] | @[] []{0,4} [lemma="river"%c]'),
        ([OF_CUE, Cue("word", "interests", 0, 0)], '@[word="interests"%c] [lemma="of"%c]'),
        ([Cue("pos", "PRP$", -2, -2), Cue("word", "3.5", 3, 3)], r'[pos="PRP\$"] [] @[] []{2} [word="3\.5"]'),
        ([Cue("word", '"-', 1, 1), Cue("pos", "X", 1, 1)], r'@[] [word="\"-" & pos="X"]'),
        ([Cue("lemma", "电话", -4, -2)], '[lemma="电话"] []{1,3} @[]'),
        ([Cue("pos", "IN", 1, 3), OF_CUE], '@[] [lemma="of"%c & pos="IN"] | @[] [lemma="of"%c] []{0,1} [pos="IN"]'),
    ],
)
def test_build_cql_pattern_translates_cues(cues, expected_pattern):
    assert build_cql_pattern(cues) == expected_pattern


def test_invalid_cues_raise_value_error():
    with pytest.raises(ValueError, match="one window"):
        build_cql_pattern([RIVER_CUE, Cue("lemma", "mud", -5, 5)])
    with pytest.raises(ValueError, match="from 2 to 1"):
        Cue("lemma", "mud", 2, 1)


def test_extract_cue_values_counts_from_keyword_edges_and_clips_to_passage():
    line = make_line("It [took place] in May")
    assert extract_cue_values(line, "word", -5, 5) == ["it", "in", "may"]
    assert extract_cue_values(line, "word", 2, 2) == ["may"]
    assert extract_cue_values(line, "word", -2, -2) == []
    assert extract_cue_values(line, "word", 3, 3) == []
