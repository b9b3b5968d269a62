"""A line's verdict, from its annotators' tags, assignments and spot check."""

import pytest

from sensetag.annotation.methods.verdicts import compute_verdict
from sensetag.records.tags import UNTAGGED, CurrentJudgement, Tag
from sensetag.records.team import REFERRED, LineAnnotations

CONFLICT = "?"


def build_judgement(vote):
    """Return a judgement with one sense per character of `vote`, or with two conflicting heads for `CONFLICT`."""
    if vote == CONFLICT:
        head_tags = (Tag(senses=("8",)), Tag(senses=("9",)))
        return CurrentJudgement(judgement_ids=("a", "b"), tag=UNTAGGED, original_tags=head_tags)
    tag = Tag(senses=tuple(vote))
    return CurrentJudgement(judgement_ids=("a",), tag=tag, original_tags=(tag,))


def build_annotations(votes, **fields):
    opinions = {f"annotator {index}": build_judgement(vote) for index, vote in enumerate(votes.split())}
    return LineAnnotations(opinions=opinions, assignments={}, reopened={})._replace(**fields)


def assert_gold_senses(resolution, expected_senses):
    """Assert that the line is gold with `expected_senses`, or disputed if that is empty."""
    assert resolution.senses == tuple(expected_senses)
    assert resolution.verdict == ("gold" if expected_senses else "disputed")


@pytest.mark.parametrize(
    ("policy", "votes", "expected_senses"),
    [
        ("all", "12 21", "12"),
        ("all", "12 1", ""),
        ("all", "1 ?", ""),
        ("majority", "1 2", ""),
        ("majority", "1 1 2 2", ""),
        ("majority", "1 1 1 2", "1"),
        ("majority", "1 1 2 3 4", ""),
        ("majority", "1 1 1 2 2", "1"),
        ("majority", "1 1 ?", "1"),
        ("majority", "1 ?", ""),
        ("union", "1 2 2", "21"),
        ("union", "1 1 ?", ""),
    ],
)
def test_policy_selects_gold_senses(policy, votes, expected_senses):
    assert_gold_senses(compute_verdict(build_annotations(votes), policy=policy), expected_senses)


@pytest.mark.parametrize(
    ("votes", "expected_senses"), [("1 2 2", "2"), ("1 2 3", ""), ("1 1 2 2", ""), ("1 2 3 3", "3"), ("1 1 ?", "")]
)
def test_referred_line_requires_strict_plurality(votes, expected_senses):
    annotations = build_annotations(votes, assignments={"annotator 2": REFERRED})
    assert_gold_senses(compute_verdict(annotations), expected_senses)


@pytest.mark.parametrize(
    ("policy", "checker_vote", "expected_senses"),
    [("all", "21", "12"), ("all", "1", ""), ("union", "1", "12"), ("union", "13", ""), ("union", CONFLICT, "")],
)
def test_spot_check_confirms_or_disputes_gold_senses(policy, checker_vote, expected_senses):
    annotations = build_annotations("12 12", spot_check=build_judgement(checker_vote))
    assert_gold_senses(compute_verdict(annotations, policy=policy), expected_senses)
