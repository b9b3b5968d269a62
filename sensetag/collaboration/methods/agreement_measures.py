"""Observed agreement, Krippendorff's alpha and Cohen's kappa, with the MASI distance between sets of senses.

Chance agreement is computed within each lemma, since annotators never choose between two lemmas' senses. Over several
lemmas, alpha is 1 − Σ n·Do / Σ n·De, where a lemma has n labels and observed and expected disagreements Do and De.
Kappa is the same ratio summed over lemmas and annotator pairs, where n is the number of lines that both tagged: the
mean of the pairs' kappas, weighted by their chance disagreements.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensetag.collaboration.methods.agreement_tallies import AgreementTally, LabelPairs, TallyTerm
from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.collaboration.records import PAIR_ORIGINS, AgreementReport, AgreementStatistics, AnnotatorPair, PairOrigin
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.records.formatting import format_count, format_percent

MAX_PAIR_INTERVAL_ANNOTATORS = 12
MIN_ITEMS_FOR_INTERVALS = 10

_MIN_RELIABLE_ITEM_COUNT = 30
_HIGH_AGREEMENT = 0.8
_LOW_ALPHA = 0.4
_DOMINANT_PROPORTION = 0.8
_ROUNDING_TOLERANCE = 1e-9
_MIN_REPLICATE_RANGE = 1e-4
_TAIL_DIVISOR = 40
"""Each tail of a 95% interval holds 1/40 of the replicates."""


class _Interval(NamedTuple):
    low: float | None = None
    high: float | None = None


def correct_for_chance(disagreement: float, chance_disagreement: float) -> float | None:
    """Return chance-corrected agreement, or None if `chance_disagreement` is zero."""
    if chance_disagreement > _ROUNDING_TOLERANCE:
        return 1 - disagreement / chance_disagreement
    return None


def compute_observed_agreement(ratings: LemmaRatings) -> tuple[int, float | None]:
    """Return one lemma's item count and observed agreement."""
    observed = correct_for_chance(_sum_disagreement(ratings), len(ratings.label_indices))
    return len(ratings.line_ids), observed


def compute_alpha(ratings: LemmaRatings) -> float | None:
    """Return one lemma's alpha, without an interval."""
    return correct_for_chance(_sum_disagreement(ratings), compute_chance_disagreement(ratings, ratings.label_distances))


def compute_chance_disagreement(ratings: LemmaRatings, label_distances: np.ndarray) -> float:
    """Return alpha's expected disagreement under `label_distances`, summed over the lemma's labels."""
    label_totals = ratings.label_counts.sum(axis=0)
    return float(label_totals @ label_distances @ label_totals) / (len(ratings.label_indices) - 1)


def compute_agreement(
    lemmas: Sequence[LemmaRatings],
    *,
    pair: AnnotatorPair | None = None,
    origin: PairOrigin | None = None,
    with_intervals: bool = True,
) -> AgreementStatistics:
    """Return agreement pooled over `lemmas`.

    `pair` selects only two annotators' labels, and `origin` only the label pairs with that origin.
    """
    if origin is not None and origin not in PAIR_ORIGINS:
        raise ValueError(f"origin {origin!r} is not one of: {', '.join(PAIR_ORIGINS)}.")
    tallies = (LabelPairs(ratings, pair, origin).compute_overall_tally(with_intervals) for ratings in lemmas)
    return _compute_statistics(_sum_tallies(tallies))


def build_agreement_report(
    lemmas: Sequence[LemmaRatings], cell_by_lemma: Mapping[str, str], min_shared_lines: int = 1
) -> AgreementReport:
    """Return agreement overall, and by cell, lemma, annotator pair and origin.

    `cell_by_lemma` omits lemmas that have no cell. A pair of annotators is listed if it has at least `min_shared_lines`
    lines in common. Pairs have intervals if there are at most `MAX_PAIR_INTERVAL_ANNOTATORS` annotators in total.
    """
    annotators: set[str] = set()
    for ratings in lemmas:
        annotators.update(ratings.annotators)
    with_pair_intervals = len(annotators) <= MAX_PAIR_INTERVAL_ANNOTATORS

    lemma_tallies = []
    lemma_statistics = {}
    tallies_by_cell: defaultdict[str, list[AgreementTally | None]] = defaultdict(list)
    tally_by_pair: dict[AnnotatorPair, AgreementTally] = {}
    tally_by_origin: dict[PairOrigin, AgreementTally] = {}
    for ratings in lemmas:
        label_pairs = LabelPairs(ratings)
        tally = label_pairs.compute_overall_tally()
        lemma_tallies.append(tally)
        lemma_statistics[ratings.lemma] = _compute_statistics(tally)
        if cell := cell_by_lemma.get(ratings.lemma):
            tallies_by_cell[cell].append(tally)
        if tally is not None:
            _accumulate_tallies(tally_by_pair, label_pairs.compute_tallies_by_pair(with_pair_intervals))
            _accumulate_tallies(tally_by_origin, label_pairs.compute_tallies_by_origin(tally))

    pairs = [pair for pair in sorted(tally_by_pair) if tally_by_pair[pair].item_count >= min_shared_lines]
    origins = [origin for origin in PAIR_ORIGINS if origin in tally_by_origin]
    return AgreementReport(
        overall=_compute_statistics(_sum_tallies(lemma_tallies)),
        cells={cell: _compute_statistics(_sum_tallies(tallies_by_cell[cell])) for cell in sorted(tallies_by_cell)},
        lemmas=lemma_statistics,
        pairs={pair: _compute_statistics(tally_by_pair[pair]) for pair in pairs},
        origins={origin.value: _compute_statistics(tally_by_origin[origin]) for origin in origins},
    )


def _sum_disagreement(ratings: LemmaRatings) -> float:
    return float((ratings.coincidences * ratings.label_distances).sum())


def _sum_tallies(tallies: Iterable[AgreementTally | None]) -> AgreementTally | None:
    total = None
    for tally in tallies:
        if tally is not None:
            total = tally if total is None else total.add_tally(tally)
    return total


def _accumulate_tallies[Key](totals: dict[Key, AgreementTally], tallies: Mapping[Key, AgreementTally]) -> None:
    for key, tally in tallies.items():
        if key in totals:
            totals[key] = totals[key].add_tally(tally)
        else:
            totals[key] = tally


def _compute_statistics(tally: AgreementTally | None) -> AgreementStatistics:
    if tally is None:
        return AgreementStatistics(remark="No line has two labels to compare yet.")
    sums = tally.sums.tolist()
    label_count = sums[TallyTerm.LABEL_COUNT]
    observed = max(0.0, 1 - sums[TallyTerm.ALPHA_DISAGREEMENT] / label_count)
    alpha = correct_for_chance(sums[TallyTerm.ALPHA_DISAGREEMENT], sums[TallyTerm.ALPHA_CHANCE])
    kappa = correct_for_chance(sums[TallyTerm.KAPPA_DISAGREEMENT], sums[TallyTerm.KAPPA_CHANCE])
    commonest_proportion = min(1.0, tally.commonest_label_count / label_count)

    observed_interval = _Interval()
    alpha_interval = _Interval()
    kappa_interval = _Interval()
    replicates = tally.replicates
    if replicates is not None and tally.item_count >= MIN_ITEMS_FOR_INTERVALS:
        observed_interval = _compute_observed_interval(observed, tally.item_count, replicates)
        alpha_interval = _compute_bootstrap_interval(
            alpha, replicates[TallyTerm.ALPHA_DISAGREEMENT], replicates[TallyTerm.ALPHA_CHANCE]
        )
        kappa_interval = _compute_bootstrap_interval(
            kappa, replicates[TallyTerm.KAPPA_DISAGREEMENT], replicates[TallyTerm.KAPPA_CHANCE]
        )

    return AgreementStatistics(
        items=tally.item_count,
        labels=round(label_count),
        observed=observed,
        observed_low=observed_interval.low,
        observed_high=observed_interval.high,
        alpha=alpha,
        alpha_low=alpha_interval.low,
        alpha_high=alpha_interval.high,
        kappa=kappa,
        kappa_low=kappa_interval.low,
        kappa_high=kappa_interval.high,
        commonest=commonest_proportion,
        remark=_build_remark(tally.item_count, observed, alpha, commonest_proportion),
    )


def _compute_observed_interval(observed: float, item_count: int, replicates: np.ndarray) -> _Interval:
    """Return the bootstrap interval, or the Wilson interval if `observed` is 0 or 1, where replicates are constant."""
    if observed == 1 or observed < _ROUNDING_TOLERANCE:
        low, high = compute_wilson_interval(round(observed) * item_count, item_count)
        return _Interval(low=min(low, observed), high=max(high, observed))
    return _compute_bootstrap_interval(
        observed, replicates[TallyTerm.ALPHA_DISAGREEMENT], replicates[TallyTerm.LABEL_COUNT]
    )


def _compute_bootstrap_interval(estimate: float | None, numerators: np.ndarray, denominators: np.ndarray) -> _Interval:
    """Return the central 95% of the defined replicates of 1 − numerator / denominator, extended to `estimate`.

    Constant replicates give no interval.
    """
    is_defined = denominators > _ROUNDING_TOLERANCE
    ratios = np.sort(numerators[is_defined] / denominators[is_defined])
    if estimate is None or not len(ratios) or ratios[-1] - ratios[0] < _MIN_REPLICATE_RANGE:
        return _Interval()
    tail_count = len(ratios) // _TAIL_DIVISOR
    low = max(-1.0, 1 - float(ratios[-1 - tail_count]))
    high = 1 - float(ratios[tail_count])
    return _Interval(low=min(estimate, low), high=max(estimate, high))


def _build_remark(item_count: int, observed: float, alpha: float | None, commonest_proportion: float) -> str:
    remarks = []
    if alpha is None:
        remarks.append("Alpha and kappa are undefined: everyone used one label, so chance alone gives full agreement.")
    elif observed >= _HIGH_AGREEMENT and alpha < _LOW_ALPHA and commonest_proportion >= _DOMINANT_PROPORTION:
        remarks.append(
            f"Alpha is low beside {format_percent(observed)} agreement because one sense dominates "
            f"({format_percent(commonest_proportion, 1)} of labels), so chance alone gives nearly as much."
        )
    if item_count < _MIN_RELIABLE_ITEM_COUNT:
        remarks.append(f"Only {format_count(item_count, 'line')} can be compared: too few to rely on.")
    return " ".join(remarks)
