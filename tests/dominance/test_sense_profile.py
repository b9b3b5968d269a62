"""One lemma's sense proportions, accumulation curve and sample size estimate."""

from itertools import permutations

import numpy as np
import pytest

from sensetag.dominance.methods.sense_profile import (
    compute_sense_accumulation,
    compute_sense_profile,
    estimate_extra_line_count,
)
from sensetag.project.methods.intervals import compute_wilson_interval


def test_profile_matches_enumeration_for_six_lines():
    profile = compute_sense_profile("baabca")
    proportions = [(row.sense, row.lines, row.share) for row in profile.shares]
    assert proportions == [("a", 3, 1 / 2), ("b", 2, 1 / 3), ("c", 1, 1 / 6)]
    commonest = profile.shares[0]
    assert (commonest.low, commonest.high) == pytest.approx((0.1876, 0.8124), abs=1e-4)
    assert profile.found == [1, 2, 2, 2, 3, 3]
    curves = [compute_sense_accumulation(order) for order in permutations("baabca")]
    assert profile.expected == pytest.approx(np.mean(curves, axis=0))
    assert profile.new_sense == 1 / 6
    assert profile.more_lines == 375


def test_profile_is_empty_without_lines():
    assert compute_sense_profile([]) == (0, [], [], [], None, None)


@pytest.mark.parametrize(("commonest_count", "line_count"), [(1, 1), (5, 10), (9, 10), (37, 41), (3, 20), (500, 1000)])
def test_extra_line_count_is_the_minimum_for_the_target_width(commonest_count, line_count):
    def compute_interval_width(sample_size):
        low, high = compute_wilson_interval(sample_size * commonest_count / line_count, sample_size)
        return high - low

    required_count = line_count
    while compute_interval_width(required_count) > 0.1:
        required_count += 1
    assert estimate_extra_line_count(commonest_count, line_count) == required_count - line_count


def test_new_sense_probability_is_unbiased():
    weights = 1 / np.arange(1, 21) ** 2
    probabilities = weights / weights.sum()
    samples = np.random.RandomState(1).choice(20, (1000, 50), p=probabilities)
    unseen_probabilities = []
    estimates = []
    for sample in samples:
        unseen_probabilities.append(1 - probabilities[np.unique(sample)].sum())
        sense_ids = [str(sense_index) for sense_index in sample]
        estimates.append(compute_sense_profile(sense_ids).new_sense)
    assert np.mean(estimates) == pytest.approx(np.mean(unseen_probabilities), abs=0.005)


def test_rarefaction_curve_is_accurate_for_16000_lines():
    profile = compute_sense_profile(["a"] * 15_999 + ["b"])
    expected = [1 + line_count / 16_000 for line_count in range(2, 16_001)]
    assert profile.expected[1:] == pytest.approx(expected)
