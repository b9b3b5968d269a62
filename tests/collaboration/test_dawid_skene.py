"""The Dawid–Skene model on simulated annotators."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import NamedTuple

import pytest
from pytest import approx

from sensetag.collaboration.methods.dawid_skene import compute_pooled_reliability, fit_dawid_skene
from sensetag.collaboration.methods.ratings import LemmaRatings
from tests.support.synthetic_ratings import parse_ratings, simulate_ratings


class TrialSummary(NamedTuple):
    estimates: list
    model_accuracy: float
    majority_accuracy: float
    mean_probability: float


def compute_majority_accuracy(rows, true_senses):
    """Return the accuracy of majority voting. A tie that includes the true sense gets fractional credit."""
    votes_by_line = defaultdict(Counter)
    for row in rows:
        votes_by_line[row.line].update(row.senses)
    scores = []
    for line_id, votes in votes_by_line.items():
        max_count = max(votes.values())
        winners = [sense for sense, count in votes.items() if count == max_count]
        scores.append(winners.count(true_senses[line_id]) / len(winners))
    return fmean(scores)


def run_trials(**options):
    estimates = []
    model_accuracies = []
    majority_accuracies = []
    probabilities = []
    for seed in range(20):
        rows, true_senses = simulate_ratings(seed, **options)
        estimate = fit_dawid_skene(LemmaRatings("x.n", rows))
        estimates.append(estimate)
        model_accuracies.append(fmean(estimate.lines[line_id].sense == sense for line_id, sense in true_senses.items()))
        majority_accuracies.append(compute_majority_accuracy(rows, true_senses))
        probabilities.extend(line.probability for line in estimate.lines.values())
    return TrialSummary(
        estimates=estimates,
        model_accuracy=fmean(model_accuracies),
        majority_accuracy=fmean(majority_accuracies),
        mean_probability=fmean(probabilities),
    )


def test_fit_outperforms_majority_vote_and_ranks_annotators():
    accuracies = (0.9, 0.75, 0.35)
    summary = run_trials(line_count=275, accuracies=accuracies, sense_count=5)
    assert summary.model_accuracy > summary.majority_accuracy + 0.03
    assert summary.mean_probability == approx(summary.model_accuracy, abs=0.04)
    reliabilities = compute_pooled_reliability([*summary.estimates, None])
    assert [(row.annotator, row.labels) for row in reliabilities] == [("A", 5500), ("B", 5500), ("C", 5500)]
    assert [row.accuracy for row in reliabilities] == approx(accuracies, abs=0.05)


def test_fit_matches_majority_vote_on_sparse_data():
    summary = run_trials(line_count=15, sense_count=20)
    assert summary.model_accuracy >= summary.majority_accuracy - 0.01
    assert summary.mean_probability == approx(summary.model_accuracy, abs=0.04)


@pytest.mark.parametrize("rows", [[], parse_ratings(A="1 2", B="1 1"), parse_ratings(A="1 -", B="1 -", C="- 1")])
def test_fit_requires_three_annotators_on_common_lines(rows):
    assert fit_dawid_skene(LemmaRatings("x.n", rows)) is None


def test_fit_returns_probability_one_for_single_sense():
    estimate = fit_dawid_skene(LemmaRatings("x.n", parse_ratings(A="1 1", B="1 1", C="1 -")))
    assert estimate.lines == {"line0": ("1", 1), "line1": ("1", 1)}
    assert estimate.annotators["C"] == ("C", 1, 1)


def test_fit_divides_vote_of_multi_sense_label():
    estimate = fit_dawid_skene(LemmaRatings("x.n", parse_ratings(A="1 2 3 1|2", B="1 2 3 2|3", C="1 2 3 2")))
    assert [line.sense for line in estimate.lines.values()] == ["1", "2", "3", "2"]
