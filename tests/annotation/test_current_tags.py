"""The tag that the heads of one annotator's judgement history resolve to."""

import pytest

from sensetag.records.tags import Tag, resolve_current_tag

SUCCESSORS = {"m": "1", "r": None}
"""The sense `m` was merged into `1`, and `r` was retired."""


@pytest.mark.parametrize(
    ("head_senses", "expected_senses"),
    [
        (["m2"], "12"),
        (["1m"], "1"),
        (["r1"], ""),
        (["1r"], ""),
        (["12", "21"], "12"),
        (["1", "12"], ""),
        (["m", "1"], "1"),
        (["r", "2"], "2"),
        (["", "2"], "2"),
    ],
)
def test_heads_resolve_under_sense_revisions(head_senses, expected_senses):
    head_tags = [Tag(senses=tuple(senses)) for senses in head_senses]
    assert resolve_current_tag(head_tags, SUCCESSORS).senses == tuple(expected_senses)


def test_unsure_flag_of_any_head_is_kept():
    head_tags = [Tag(senses=("1",)), Tag(senses=("1",), unsure=True)]
    assert resolve_current_tag(head_tags, {}) == Tag(senses=("1",), unsure=True)
