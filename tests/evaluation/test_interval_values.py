"""Compare intervals and p-values with values that are calculated by hand or by a naive bootstrap."""

import random

import numpy as np
import pytest
from pytest import approx

from sensetag.evaluation.methods.score_statistics import (
    estimate_score_gain,
    estimate_score_over_lemmas,
    estimate_score_over_lines,
    run_paired_bootstrap,
)

EXPANSION_FOR_10_UNITS = 2.2622 / 1.96 * (10 / 9) ** 0.5
"""t / z × sqrt(n / (n - 1)), with t for 9 degrees of freedom."""


def test_line_interval_is_wilson_interval():
    assert estimate_score_over_lines(5, 10) == approx((0.5, 0.2366, 0.7634, 1, 10), abs=1e-4)


@pytest.mark.parametrize(
    ("credits", "line_counts", "expected"),
    [
        # The margin is t × s / sqrt(n) = 4.3027 × 0.1 / sqrt(3). The lemma with no lines does not count.
        ([40, 50, 60, 0], [100, 100, 100, 0], (0.5, 0.2516, 0.7484, 3, 300)),
        ([10, 0], [10, 10], (0.5, 0, 1, 2, 20)),
    ],
)
def test_lemma_interval_is_clipped_t_interval(credits, line_counts, expected):
    assert estimate_score_over_lemmas(np.array(credits), np.array(line_counts)) == approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("differences", "squared_differences", "lines_per_lemma", "expected"),
    [
        # The margin over lemmas, 4.3027 × 0.1 / sqrt(3), is the wider one.
        ([10, 20, 30], [10, 20, 30], 100, (0.2, -0.0484, 0.4484)),
        # The margin over lines, 1.96 × sqrt(16) / 20, is the wider one.
        ([1, 1], [9, 7], 10, (0.1, -0.292, 0.492)),
        # The margin is 1.96 × sqrt(2) / 2, and the interval is clipped.
        ([1, 1], [1, 1], 1, (1, -0.3859, 1)),
        ([-1, -1], [1, 1], 1, (-1, -1, 0.3859)),
        ([1], [3], 10, (0.1, None, None)),
    ],
)
def test_gain_interval_is_wider_of_lemma_and_line_intervals(
    differences, squared_differences, lines_per_lemma, expected
):
    line_counts = np.full(len(differences), lines_per_lemma)
    gain = estimate_score_gain(np.array(differences), np.array(squared_differences), line_counts)
    assert (gain.value, gain.low, gain.high) == approx(expected, abs=1e-4)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("lines_per_unit", [1, 4])
def test_bootstrap_matches_binomial_distribution(sign, lines_per_unit):
    # A resample has Binomial(10, 0.8) wins. Its 2.5% and 97.5% quantiles are 5 and 10, and P(wins <= 5) is 0.0328.
    differences = sign * np.array([1.0] * 8 + [-1.0] * 2)
    low = (0.6 - 0.6 * EXPANSION_FOR_10_UNITS) / lines_per_unit
    high = min(1, (0.6 + 0.4 * EXPANSION_FOR_10_UNITS) / lines_per_unit)

    result = run_paired_bootstrap(differences, np.full(10, lines_per_unit))

    assert [result.low, result.high] == approx(sorted([sign * low, sign * high]), abs=5e-4)
    assert result.p == approx(2 * 0.0328, abs=0.012)


def test_bootstrap_p_value_counts_observed_sample_as_one_replicate():
    assert run_paired_bootstrap(np.ones(10), np.full(10, 2)) == approx((0.5, 0.5, 2 / 10_001))


def test_bootstrap_matches_naive_resampling_for_unequal_line_counts():
    units = [(0, 1), (0, 2), (0, 3), (0, 200), (0, 300), (5, 10), (5, 40), (9, 20), (-2, 30), (12, 25)]
    rng = random.Random(1)
    replicates = []
    for _ in range(10_000):
        resample = rng.choices(units, k=len(units))
        replicates.append(sum(difference for difference, _ in resample) / sum(count for _, count in resample))
    observed = 29 / 631
    expected = observed + EXPANSION_FOR_10_UNITS * (np.percentile(replicates, [2.5, 97.5]) - observed)

    differences, line_counts = np.array(units, float).T
    result = run_paired_bootstrap(differences, line_counts)

    assert [result.low, result.high] == approx(expected, abs=0.02)
    assert result == run_paired_bootstrap(differences, line_counts, seed=1)
