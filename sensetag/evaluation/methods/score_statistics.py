"""Confidence intervals for scores, and the paired bootstrap.

Lines are clustered by lemma, so an inference about other lemmas uses the lemma as its sampling unit.
"""

import numpy as np

from sensetag.evaluation.records.scores import BootstrapDifference, RecallStatistic
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.project.methods.means import Z_CRITICAL_95, compute_t_critical_value, estimate_clustered_mean

SCORE_REPLICATE_COUNT = 10_000
MIN_BOOTSTRAP_UNITS = 10
_REPLICATE_BATCH_SIZE = 500
_GROUPING_DECIMALS = 2
_REPLICATE_DECIMALS = 12
"""Replicates are rounded so that floating-point error does not give a sign to a zero difference."""


def estimate_score_over_lines(credit: float, line_count: int) -> RecallStatistic:
    """Estimate recall on other lines of one lemma, from its total credit.

    The interval is Wilson's, which is slightly conservative for partial credit.
    """
    if not line_count:
        return RecallStatistic()
    credit = min(credit, line_count)
    recall = credit / line_count
    low, high = compute_wilson_interval(credit, line_count)  # type: ignore[arg-type]
    return RecallStatistic(value=recall, low=min(low, recall), high=max(high, recall), lemmas=1, lines=line_count)


def estimate_score_over_lemmas(credits: np.ndarray, line_counts: np.ndarray) -> RecallStatistic:
    """Estimate recall on other lemmas of the same type, from each lemma's total credit and line count.

    A single lemma gives no interval. A few lemmas may have similar scores by chance, so the interval is never
    narrower than the interval for their pooled lines.
    """
    has_lines = line_counts > 0
    credits = credits[has_lines]
    line_counts = line_counts[has_lines]
    pooled = estimate_score_over_lines(float(credits.sum()), int(line_counts.sum()))
    pooled = pooled._replace(lemmas=len(line_counts))
    _, low, high = estimate_clustered_mean(credits, line_counts, 0.0, 1.0)
    if low is None or high is None or pooled.low is None or pooled.high is None:
        return pooled._replace(low=None, high=None)
    return pooled._replace(low=min(low, pooled.low), high=max(high, pooled.high))


def estimate_score_gain(
    differences: np.ndarray, squared_differences: np.ndarray, line_counts: np.ndarray
) -> RecallStatistic:
    """Estimate the difference in two systems' recall on other lemmas of the same type.

    `differences` and `squared_differences` contain each lemma's sum, over its lines, of the difference in credit
    and of its square. The interval is never narrower than the interval for the pooled lines.
    """
    mean, low, high = estimate_clustered_mean(differences, line_counts, -1.0, 1.0)
    if mean is not None and low is not None and high is not None:
        pooled_standard_error = float(squared_differences.sum() ** 0.5 / line_counts.sum())
        pooled_margin = Z_CRITICAL_95 * pooled_standard_error
        low = max(-1.0, min(low, mean - pooled_margin))
        high = min(1.0, max(high, mean + pooled_margin))
    return RecallStatistic(value=mean, low=low, high=high, lemmas=len(line_counts), lines=int(line_counts.sum()))


def run_paired_bootstrap(differences: np.ndarray, line_counts: np.ndarray, seed: int = 1) -> BootstrapDifference | None:
    """Test a difference in recall by resampling units, which are lemmas or lines.

    `differences` contains the difference in two systems' credit on each unit. With few units the replicates are
    underdispersed, so they are scaled by t / z, as in an expanded percentile interval. Returns None if there are
    fewer than `MIN_BOOTSTRAP_UNITS` units.
    """
    unit_count = len(line_counts)
    if unit_count < MIN_BOOTSTRAP_UNITS:
        return None
    observed_difference = differences.sum() / line_counts.sum()
    deviations = _resample_differences(differences, line_counts, seed) - observed_difference
    critical_value_ratio = compute_t_critical_value(unit_count - 1) / Z_CRITICAL_95
    expansion_factor = critical_value_ratio * (unit_count / (unit_count - 1)) ** 0.5
    replicates = observed_difference + expansion_factor * deviations
    replicates = replicates.round(_REPLICATE_DECIMALS)

    low, high = np.quantile(replicates, [0.025, 0.975]).clip(-1, 1).tolist()
    lower_tail_count = int((replicates <= 0).sum())
    upper_tail_count = int((replicates >= 0).sum())
    tail_count = min(lower_tail_count, upper_tail_count)
    p_value = 2 * (tail_count + 1) / (SCORE_REPLICATE_COUNT + 1)
    return BootstrapDifference(low=low, high=high, p=min(1.0, p_value))


def _resample_differences(differences: np.ndarray, line_counts: np.ndarray, seed: int) -> np.ndarray:
    """Return the difference in recall in each of `SCORE_REPLICATE_COUNT` resamples of the units."""
    # Units with the same line count and rounded difference are drawn as one group, so 55,000 lines cost no more than
    # a few hundred. A complex number combines the two values into one key.
    group_keys = line_counts + 1j * differences.round(_GROUPING_DECIMALS)
    _, group_indices, group_sizes = np.unique(group_keys, return_inverse=True, return_counts=True)
    mean_differences = np.bincount(group_indices, differences) / group_sizes
    mean_line_counts = np.bincount(group_indices, line_counts) / group_sizes
    group_means = np.stack([mean_differences, mean_line_counts], axis=1)

    unit_count = len(line_counts)
    rng = np.random.default_rng(seed)
    batches = []
    for _ in range(SCORE_REPLICATE_COUNT // _REPLICATE_BATCH_SIZE):
        draw_counts = rng.multinomial(unit_count, group_sizes / unit_count, _REPLICATE_BATCH_SIZE)
        batches.append(draw_counts @ group_means)
    total_differences, total_line_counts = np.vstack(batches).T
    return total_differences / total_line_counts
