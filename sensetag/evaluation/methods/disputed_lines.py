"""Bound the effect on scores of the disputed lines that a gold standard leaves out.

The lines on which annotators agree are not a random sample: they favor easy uses and frequent senses. A ranking on
them can be the reverse of the ranking on all lines, which is unknown until the disputes have rulings.
"""

from collections.abc import Sequence

from sensetag.evaluation.methods.answer_credit import AnswerScorer
from sensetag.evaluation.records.scores import Answer, ScoreRange
from sensetag.records.gold import GoldTag

type VoteCredits = list[tuple[float, ...]]
"""For each disputed line, one answer's credit with each annotator's vote as the key."""


def is_disputed(tag: GoldTag) -> bool:
    """Return whether the line has no gold senses and its annotators' votes differ."""
    return not tag.senses and len({frozenset(vote.senses) for vote in tag.votes}) > 1


def compute_vote_credits(scorer: AnswerScorer, tags: Sequence[GoldTag], answers: Sequence[Answer]) -> VoteCredits:
    """Score each of `answers` against every vote on its line."""
    vote_credits = []
    for tag, answer in zip(tags, answers, strict=True):
        vote_credits.append(tuple([scorer.compute_credit(answer, vote.senses) for vote in tag.votes]))
    return vote_credits


def subtract_vote_credits(first: VoteCredits, second: VoteCredits) -> VoteCredits:
    """Return `first` minus `second`, for each vote on each line."""
    differences = []
    for first_credits, second_credits in zip(first, second, strict=True):
        credit_pairs = zip(first_credits, second_credits, strict=True)
        differences.append(tuple([first_credit - second_credit for first_credit, second_credit in credit_pairs]))
    return differences


def compute_score_range(gold_credit: float, gold_line_count: int, vote_credits: VoteCredits) -> ScoreRange:
    """Return the extremes of the mean credit on gold and disputed lines, if each ruling selects one of the votes."""
    line_count = gold_line_count + len(vote_credits)
    min_credit = gold_credit + sum(map(min, vote_credits))
    max_credit = gold_credit + sum(map(max, vote_credits))
    return ScoreRange(low=min_credit / line_count, high=max_credit / line_count)
