"""Compute the statistics in an export's manifest, and convert a gold standard to coarse senses."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

from sensetag.collaboration.methods.agreement_measures import compute_agreement
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.gold.methods import baselines
from sensetag.records.gold import GoldLemma, Vote
from sensetag.records.lexicon import build_parent_map, find_root_sense

_DECIMAL_PLACES = 4


def coarsen_gold_lemma(lemma: GoldLemma) -> GoldLemma:
    """Return `lemma` with only its root senses, and with each sense in its tags and votes replaced by its root."""
    parents = build_parent_map(lemma.senses)
    if not parents:
        return lemma

    @cache
    def find_root_ids(sense_ids: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(find_root_sense(sense_id, parents) for sense_id in sense_ids))

    root_senses = [
        replace(sense, parent="") for sense in lemma.senses if find_root_sense(sense.id, parents) == sense.id
    ]
    coarse_tags = []
    for tag in lemma.all_tags:
        votes = tuple(Vote(vote.annotator, find_root_ids(vote.senses), vote.origin) for vote in tag.votes)
        coarse_tags.append(tag._replace(senses=find_root_ids(tag.senses), votes=votes))
    return GoldLemma(lemma=lemma.lemma, senses=root_senses, all_tags=coarse_tags)


def compute_gold_statistics(
    lemmas: Sequence[GoldLemma], partition_by_line_id: Mapping[str, str] | None
) -> dict[str, object]:
    """Return the manifest's annotator count, decision and origin counts, agreement and baselines, as JSON values."""
    line_count_by_outcome = Counter[tuple[bool, tuple[Vote, ...]]]()
    for lemma in lemmas:
        line_count_by_outcome.update([(tag.ruled, tag.votes) for tag in lemma.gold_tags])

    annotators = set()
    origin_counts = Counter[str]()
    decision_counts = Counter[str]()
    for (is_ruled, votes), line_count in line_count_by_outcome.items():
        decision_counts[_classify_decision(is_ruled, len(votes))] += line_count
        for vote in votes:
            annotators.add(vote.annotator)
            origin_counts[vote.origin] += line_count

    return {
        "annotators": len(annotators),
        "settled_by": dict(sorted(decision_counts.items())),
        "origins": dict(sorted(origin_counts.items())),
        "agreement": _round_values(_compute_agreement_statistics(lemmas)),
        "baselines": _round_values(baselines.compute_baseline_accuracies(lemmas, partition_by_line_id or {})),
    }


def _classify_decision(is_ruled: bool, vote_count: int) -> str:
    """Return the manifest's label for how a line's gold senses were decided."""
    if is_ruled:
        return "ruling"
    if vote_count == 1:
        return "one annotator"
    return "several annotators"


def _compute_agreement_statistics(lemmas: Sequence[GoldLemma]) -> dict[str, float | None]:
    """Measure agreement on every line that has more than one vote, whether or not it is gold."""
    ratings_per_lemma = []
    for lemma in lemmas:
        rating_rows: list[tuple[str, str, tuple[str, ...], str]] = []
        for tag in lemma.all_tags:
            if len(tag.votes) > 1:
                rating_rows += [(tag.id, vote.annotator, vote.senses, vote.origin) for vote in tag.votes]
        if rating_rows:
            ratings_per_lemma.append(LemmaRatings(lemma.lemma, rating_rows))
    agreement = compute_agreement(ratings_per_lemma, with_intervals=False)
    return {
        "items": sum(len(ratings.line_ids) for ratings in ratings_per_lemma),
        "observed": agreement.observed,
        "alpha": agreement.alpha,
        "kappa": agreement.kappa,
    }


def _round_values(statistics: Mapping[str, float | None]) -> dict[str, float | None]:
    """Round each value, so that floating-point differences between machines do not change a release's manifest."""
    rounded_statistics = dict(statistics)
    for name, value in statistics.items():
        if value is not None:
            rounded_statistics[name] = round(value, _DECIMAL_PLACES)
    return rounded_statistics
