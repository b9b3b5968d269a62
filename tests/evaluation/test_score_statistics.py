"""Check the confidence intervals and the paired bootstrap by simulation."""

import numpy as np

from sensetag.evaluation.methods import score_statistics
from sensetag.evaluation.methods.score_statistics import (
    estimate_score_gain,
    estimate_score_over_lemmas,
    estimate_score_over_lines,
    run_paired_bootstrap,
)


def compute_coverage(statistics, true_value):
    return np.mean([statistic.low <= true_value <= statistic.high for statistic in statistics])


def compute_rejection_rate(rng, line_counts, mean_difference, trial_count):
    rejection_count = 0
    for _ in range(trial_count):
        differences = rng.normal(mean_difference, 8, len(line_counts)).round()
        if run_paired_bootstrap(differences, line_counts).p < 0.05:
            rejection_count += 1
    return rejection_count / trial_count


def test_lemma_interval_has_nominal_coverage_where_line_interval_undercovers():
    rng = np.random.default_rng(1)
    line_counts = np.full(12, 200)
    true_recall = 2 / 3  # The mean of Beta(6, 3).
    lemma_statistics = []
    line_statistics = []
    for _ in range(600):
        lemma_recalls = rng.beta(6, 3, 12)
        credits = rng.binomial(line_counts, lemma_recalls)
        lemma_statistics.append(estimate_score_over_lemmas(credits, line_counts))
        line_statistics.append(estimate_score_over_lines(credits.sum(), 2400))

    assert 0.92 < compute_coverage(lemma_statistics, true_recall) < 0.98
    assert compute_coverage(line_statistics, true_recall) < 0.5


def test_lemma_interval_stays_wide_for_identical_scores():
    line_counts = np.array([5, 5])
    assert estimate_score_over_lemmas(credits=line_counts, line_counts=line_counts).low < 0.75
    assert estimate_score_gain(np.ones(2), np.ones(2), line_counts).low < 0


def test_bootstrap_has_nominal_size_and_high_power(monkeypatch):
    monkeypatch.setattr(score_statistics, "SCORE_REPLICATE_COUNT", 1000)
    rng = np.random.default_rng(2)
    line_counts = np.full(15, 100)
    assert 0.02 < compute_rejection_rate(rng, line_counts, mean_difference=0, trial_count=400) < 0.08
    assert compute_rejection_rate(rng, line_counts, mean_difference=9, trial_count=50) > 0.9


def test_bootstrap_returns_p_value_of_one_for_identical_systems():
    assert run_paired_bootstrap(np.zeros(15), np.full(15, 100)) == (0, 0, 1)


def test_bootstrap_returns_none_for_too_few_units():
    assert run_paired_bootstrap(np.ones(3), np.full(3, 100)) is None
