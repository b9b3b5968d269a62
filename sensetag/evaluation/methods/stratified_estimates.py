"""Estimate recall on the lexicon and on running text from a stratified sample of lemmas.

Kilgarriff (2004), section 4.2: the choice of lemmas determines the score, unless they are drawn at random and each
is weighted by the inverse of its inclusion probability.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sensetag.evaluation.records.scores import RecallStatistic
from sensetag.project.methods.means import compute_t_critical_value
from sensetag.records.sampling import FilledGrid

_MAX_PROPORTION_VARIANCE = 0.25


class LemmaInclusion(NamedTuple):
    """The cell from which a lemma was drawn, and its inclusion probability."""

    cell_name: str
    probability: float


class LemmaCredit(NamedTuple):
    """A system's total credit on a lemma's lines."""

    credit: float
    line_count: int


class Stratum(NamedTuple):
    """The lemmas of one cell that had the same inclusion probability."""

    cell_name: str
    population_size: float
    token_count: float
    squared_frequency_sum: float
    """The sum of the squared frequencies of all lemmas in the stratum."""
    scored_lemmas: list[str]
    """The lemmas that were drawn and scored."""
    frequencies: np.ndarray
    """The frequencies of `scored_lemmas`."""


class _StratumEstimate(NamedTuple):
    mean: float
    between_lemma_variance: float
    within_lemma_variance: float
    sampling_fraction: float
    line_count: float


class _VarianceComponent(NamedTuple):
    variance: float
    degrees_of_freedom: float


def build_strata(
    filled_grid: FilledGrid, inclusion_by_lemma: Mapping[str, LemmaInclusion], scored_lemmas: Collection[str]
) -> list[Stratum]:
    """Group the randomly drawn lemmas into strata, omitting strata that have none of the `scored_lemmas`.

    A stratum's token count is exact if the stratum is its cell's entire pool. After a top-up under different bands
    it is not, and the token count is estimated from the sample.
    """
    frequency_by_lemma = {}
    for cell in filled_grid.cells:
        for entry in cell.members:
            frequency_by_lemma[entry.lemma] = entry.frequency
    lemmas_by_inclusion = defaultdict(list)
    for lemma, inclusion in inclusion_by_lemma.items():
        if frequency_by_lemma.get(lemma):
            lemmas_by_inclusion[inclusion].append(lemma)
    pool_by_cell = {cell.name: cell.pool for cell in filled_grid.cells}
    stratum_count_by_cell = Counter(inclusion.cell_name for inclusion in lemmas_by_inclusion)

    strata = []
    for inclusion, drawn_lemmas in lemmas_by_inclusion.items():
        stratum_lemmas = [lemma for lemma in drawn_lemmas if lemma in scored_lemmas]
        if not stratum_lemmas:
            continue
        population_size = len(drawn_lemmas) / inclusion.probability
        pool = pool_by_cell.get(inclusion.cell_name, ())
        is_entire_pool = stratum_count_by_cell[inclusion.cell_name] == 1 and round(population_size) == len(pool)
        if is_entire_pool:
            known_frequencies = np.array([entry.frequency for entry in pool], float)
        else:
            known_frequencies = np.array([frequency_by_lemma[lemma] for lemma in drawn_lemmas], float)
        stratum = Stratum(
            cell_name=inclusion.cell_name,
            population_size=population_size,
            token_count=float(known_frequencies.mean()) * population_size,
            squared_frequency_sum=float((known_frequencies**2).mean()) * population_size,
            scored_lemmas=stratum_lemmas,
            frequencies=np.array([frequency_by_lemma[lemma] for lemma in stratum_lemmas], float),
        )
        strata.append(stratum)
    return strata


def estimate_stratified_score(
    strata: Sequence[Stratum], credit_by_lemma: Mapping[str, LemmaCredit], by_frequency: bool
) -> RecallStatistic:
    """Estimate recall on running text if `by_frequency` is true, and otherwise on the lexicon.

    The variance has two stages: lemmas, then lines. A stratum with one lemma uses the variance and the degrees of
    freedom of the entire sample.
    """
    sample_credits: list[LemmaCredit] = []
    for stratum in strata:
        sample_credits.extend(credit_by_lemma[lemma] for lemma in stratum.scored_lemmas)
    credits, line_counts = np.array(sample_credits, float).T
    lemma_count = len(sample_credits)
    sample_variance = _compute_sample_variance(credits / line_counts, default=_MAX_PROPORTION_VARIANCE)

    if by_frequency:
        stratum_sizes = np.array([stratum.token_count for stratum in strata])
    else:
        stratum_sizes = np.array([stratum.population_size for stratum in strata])

    recall = 0.0
    components = []
    for stratum, stratum_weight in zip(strata, stratum_sizes / stratum_sizes.sum(), strict=True):
        estimate = _estimate_stratum(stratum, credit_by_lemma, by_frequency, sample_variance)
        recall += float(stratum_weight) * estimate.mean
        lemma_degrees_of_freedom = len(stratum.scored_lemmas) - 1
        if not lemma_degrees_of_freedom:
            lemma_degrees_of_freedom = max(1, lemma_count - 1)
        lemma_variance = stratum_weight**2 * estimate.between_lemma_variance
        line_variance = stratum_weight**2 * estimate.sampling_fraction * estimate.within_lemma_variance
        components.append(_VarianceComponent(variance=lemma_variance, degrees_of_freedom=lemma_degrees_of_freedom))
        components.append(_VarianceComponent(variance=line_variance, degrees_of_freedom=estimate.line_count))

    recall = min(1.0, max(0.0, recall))
    margin = _compute_margin_of_error(components)
    return RecallStatistic(
        value=recall,
        low=max(0.0, recall - margin),
        high=min(1.0, recall + margin),
        lemmas=lemma_count,
        lines=int(line_counts.sum()),
    )


def _estimate_stratum(
    stratum: Stratum, credit_by_lemma: Mapping[str, LemmaCredit], by_frequency: bool, default_variance: float
) -> _StratumEstimate:
    """Estimate one stratum's mean recall and its variances. `default_variance` applies if it has only one lemma."""
    credits, line_counts = np.array([credit_by_lemma[lemma] for lemma in stratum.scored_lemmas], float).T
    recalls = credits / line_counts
    weights = _compute_lemma_weights(stratum, by_frequency)
    lemma_count = len(stratum.scored_lemmas)
    sampling_fraction = min(1.0, lemma_count / stratum.population_size)

    weighted_residuals = weights * (recalls - recalls.mean())
    residual_variance = _compute_sample_variance(weighted_residuals, default=0.0)
    design_variance = (1 - sampling_fraction) * lemma_count * residual_variance
    weight_error = _compute_squared_weight_error(stratum, weights, by_frequency)
    model_variance = weight_error * _compute_sample_variance(recalls, default=default_variance)

    # Laplace smoothing keeps the binomial variance positive at a recall of 0 or 1.
    smoothed_recalls = (credits + 1) / (line_counts + 2)
    binomial_variances = smoothed_recalls * (1 - smoothed_recalls) / line_counts
    return _StratumEstimate(
        mean=float(weights @ recalls),
        between_lemma_variance=max(design_variance, model_variance),
        within_lemma_variance=float(weights**2 @ binomial_variances),
        sampling_fraction=sampling_fraction,
        line_count=line_counts.sum(),
    )


def _compute_sample_variance(values: np.ndarray, default: float) -> float:
    """Return the unbiased sample variance of `values`, or `default` if there is only one value."""
    if len(values) > 1:
        return float(np.var(values, ddof=1))
    return default


def _compute_lemma_weights(stratum: Stratum, by_frequency: bool) -> np.ndarray:
    """Return the weight of each scored lemma within its stratum.

    The frequency weights are Hartley and Ross's: they give the mean score, plus the covariance of frequency and
    score divided by the mean frequency. Plain weights of frequency over inclusion probability are biased, because
    their sum varies between samples.
    """
    lemma_count = len(stratum.scored_lemmas)
    if not by_frequency or lemma_count == 1:
        return np.full(lemma_count, 1 / lemma_count)
    frequency_deviations = stratum.frequencies - stratum.frequencies.mean()
    covariance_factor = (stratum.population_size - 1) / (lemma_count - 1)
    return 1 / lemma_count + covariance_factor * frequency_deviations / stratum.token_count


def _compute_squared_weight_error(stratum: Stratum, weights: np.ndarray, by_frequency: bool) -> float:
    """Return the squared distance between the sample weights and the population weights of the stratum's lemmas.

    Multiplied by the variance of the scores, it accounts for a very frequent lemma that was not drawn, which the
    sample alone cannot reveal.
    """
    if not by_frequency:
        return 1 / len(weights) - 1 / stratum.population_size
    population_weights = stratum.frequencies / stratum.token_count
    squared_population_weight_sum = stratum.squared_frequency_sum / stratum.token_count**2
    return float(weights @ (weights - 2 * population_weights)) + squared_population_weight_sum


def _compute_margin_of_error(components: Sequence[_VarianceComponent]) -> float:
    """Return the half-width of a 95% t interval, with Satterthwaite's degrees of freedom."""
    total_variance = float(sum(component.variance for component in components))
    denominator = sum(component.variance**2 / component.degrees_of_freedom for component in components)
    degrees_of_freedom = max(1, int(total_variance**2 / denominator))
    return compute_t_critical_value(degrees_of_freedom) * total_variance**0.5
