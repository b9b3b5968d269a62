"""Compute the credit for an answer by Melamed and Resnik's scheme for Senseval, as the official scorer2 applies it."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import permutations

from sensetag.evaluation.records.scores import COARSE, FINE, Answer
from sensetag.records.answers import SenseMap, list_ancestors
from sensetag.records.gold import GoldTag
from sensetag.records.lexicon import find_root_sense


def build_weighted_answer(weighted_senses: Sequence[tuple[str, float | None]]) -> Answer:
    """Normalize pairs of a sense id and an optional weight.

    If any weight is None, all senses get the same weight. Weights are scaled down to a sum of 1, but never up: the
    remainder is the proportion of the line that the system did not attempt.
    """
    weights = [weight for _, weight in weighted_senses if weight is not None]
    if len(weights) < len(weighted_senses):
        return build_uniform_answer([sense_id for sense_id, _ in weighted_senses])
    divisor = max(1.0, sum(weights))
    return tuple([(sense_id, weight / divisor) for sense_id, weight in weighted_senses if weight])


def build_uniform_answer(sense_ids: Sequence[str]) -> Answer:
    """Return an answer that gives each sense the same weight."""
    return tuple([(sense_id, 1 / len(sense_ids)) for sense_id in sense_ids])


class AnswerScorer:
    """Scores answers for one lemma at one grain."""

    def __init__(self, sense_map: SenseMap, grain: str) -> None:
        self._sense_map = sense_map
        # Without a sense hierarchy all grains are equivalent.
        self._grain = grain if sense_map.parents else FINE
        self._credit_cache: dict[tuple[str, tuple[str, ...]], float] = {}

    @property
    def coarse_parents(self) -> Mapping[str, str]:
        """The sense hierarchy if the grain is coarse, and otherwise an empty mapping."""
        return self._sense_map.parents if self._grain == COARSE else {}

    def compute_credit(self, answer: Answer, gold_senses: tuple[str, ...]) -> float:
        """Return the credit, from 0 to 1, for an answer to a line that is tagged with `gold_senses`."""
        if self._grain == FINE:
            return sum([weight for sense_id, weight in answer if sense_id in gold_senses])
        return sum([weight * self._compute_sense_credit(sense_id, gold_senses) for sense_id, weight in answer])

    def compute_agreement_credit(self, tags: Sequence[GoldTag]) -> tuple[float, int]:
        """Return the total credit and the line count of the lines that have at least two votes.

        A line's credit is the mean credit for one annotator's vote with another's as the key. Disputed lines are
        included, because agreement on the gold lines alone may be perfect.
        """
        total_credit = 0.0
        total_line_count = 0
        line_count_by_votes = Counter([tag.votes for tag in tags if len(tag.votes) > 1])
        for votes, line_count in line_count_by_votes.items():
            pair_credits = []
            for answer_vote, key_vote in permutations(votes, 2):
                answer = build_uniform_answer(answer_vote.senses)
                pair_credits.append(self.compute_credit(answer, key_vote.senses))
            total_credit += line_count * sum(pair_credits) / len(pair_credits)
            total_line_count += line_count
        return total_credit, total_line_count

    def _compute_sense_credit(self, sense_id: str, gold_senses: tuple[str, ...]) -> float:
        """Return the credit for `sense_id` at weight 1."""
        credit = self._credit_cache.get((sense_id, gold_senses))
        if credit is None:
            probability = sum(self._compute_match_probability(sense_id, gold_sense) for gold_sense in gold_senses)
            credit = min(1.0, probability)
            self._credit_cache[sense_id, gold_senses] = credit
        return credit

    def _compute_match_probability(self, sense_id: str, gold_sense: str) -> float:
        """Return the probability that a use of `sense_id` is a use of `gold_sense`.

        The uses of a parent sense are distributed uniformly over its subsenses.
        """
        parents = self._sense_map.parents
        if self._grain == COARSE:
            return float(find_root_sense(sense_id, parents) == find_root_sense(gold_sense, parents))
        if gold_sense == sense_id or gold_sense in list_ancestors(sense_id, parents):
            return 1.0
        gold_ancestors = list_ancestors(gold_sense, parents)
        if sense_id not in gold_ancestors:
            return 0.0
        path_to_sense = gold_ancestors[: gold_ancestors.index(sense_id) + 1]
        return 1 / math.prod(self._sense_map.subsense_counts[ancestor] for ancestor in path_to_sense)
