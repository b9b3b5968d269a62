"""The Dawid–Skene model: each line has one true sense, and each annotator has a confusion matrix.

The model is fitted by expectation–maximisation, initialized from the vote proportions. A few hundred lines are too few
to estimate a full confusion matrix, so each row is smoothed toward a model with one accuracy and uniform errors.

`posteriors` has the axes (true sense, line). `confusion_counts` has the axes (true sense, annotator, assigned sense).
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from sensetag.collaboration.methods.ratings import LemmaRatings
from sensetag.collaboration.records import AnnotatorReliability, DawidSkeneEstimate, MostProbableSense

MIN_DAWID_SKENE_ANNOTATORS = 3

_ROW_PRIOR_WEIGHT = 20
"""The weight, in lines, of the uniform-error model in each row of a confusion matrix."""
_ACCURACY_PRIOR_WEIGHT = 4
"""The weight, in labels, of the team's accuracy in each annotator's accuracy."""
_MAX_ITERATIONS = 30
_CONVERGENCE_TOLERANCE = 5e-3
_MIN_COUNT = 1e-6
_MIN_LOG_WEIGHT = -40
"""This floor avoids subnormal numbers, which are slow."""


def fit_dawid_skene(ratings: LemmaRatings) -> DawidSkeneEstimate | None:
    """Estimate each annotator's accuracy and each line's most probable sense.

    Return None for fewer than three annotators: when two disagree, the data cannot identify the correct one.
    """
    if len(ratings.annotators) < MIN_DAWID_SKENE_ANNOTATORS:
        return None
    label_counts = np.bincount(ratings.annotator_indices)
    votes = _build_votes(ratings)
    posteriors = _run_expectation_maximisation(votes, np.bincount(ratings.line_indices), label_counts)
    confusion_counts = _compute_confusion_counts(posteriors, votes)

    accuracies = _estimate_accuracies(confusion_counts, label_counts).clip(0, 1)
    reliabilities = {}
    rows = zip(ratings.annotators, label_counts.tolist(), accuracies.tolist(), strict=True)
    for annotator, label_count, accuracy in sorted(rows):
        reliabilities[annotator] = AnnotatorReliability(annotator=annotator, labels=label_count, accuracy=accuracy)

    smoothed_counts = _smooth_confusion_counts(confusion_counts, label_counts)
    posteriors = _compute_held_out_posteriors(ratings, posteriors, smoothed_counts)
    sense_indices = posteriors.argmax(axis=0).tolist()
    probabilities = posteriors.max(axis=0).tolist()
    best_senses = {}
    for line_id, sense_index, probability in zip(ratings.line_ids, sense_indices, probabilities, strict=True):
        best_senses[line_id] = MostProbableSense(sense=ratings.senses[sense_index], probability=probability)
    return DawidSkeneEstimate(lemma=ratings.lemma, annotators=reliabilities, lines=best_senses)


def compute_pooled_reliability(estimates: Iterable[DawidSkeneEstimate | None]) -> list[AnnotatorReliability]:
    """Return each annotator's accuracy over all lemmas, highest first. It is not adjusted for lemma difficulty."""
    label_counts: defaultdict[str, int] = defaultdict(int)
    correct_counts: defaultdict[str, float] = defaultdict(float)
    for estimate in estimates:
        if estimate is None:
            continue
        for annotator, reliability in estimate.annotators.items():
            label_counts[annotator] += reliability.labels
            correct_counts[annotator] += reliability.labels * reliability.accuracy
    reliabilities = [
        AnnotatorReliability(annotator=annotator, labels=label_count, accuracy=correct_counts[annotator] / label_count)
        for annotator, label_count in label_counts.items()
    ]
    return sorted(reliabilities, key=lambda reliability: (-reliability.accuracy, reliability.annotator))


def _build_votes(ratings: LemmaRatings) -> np.ndarray:
    """Return a (line, annotator, sense) array. A label with several senses divides one vote equally among them."""
    votes = np.zeros((len(ratings.line_ids), len(ratings.annotators), len(ratings.senses)), np.float32)
    vote_fractions = ratings.sense_membership / ratings.sense_membership.sum(axis=1, keepdims=True)
    votes[ratings.line_indices, ratings.annotator_indices] = vote_fractions[ratings.label_indices]
    return votes


def _run_expectation_maximisation(
    votes: np.ndarray, ratings_per_line: np.ndarray, label_counts: np.ndarray
) -> np.ndarray:
    """Return the posteriors at convergence, or after `_MAX_ITERATIONS`."""
    line_count, _, sense_count = votes.shape
    vote_proportions = votes.sum(axis=1) / ratings_per_line[:, None]
    posteriors = np.ascontiguousarray(vote_proportions.T, np.float32)
    flat_votes = votes.reshape(line_count, -1)
    for _ in range(_MAX_ITERATIONS):
        smoothed_counts = _smooth_confusion_counts(_compute_confusion_counts(posteriors, votes), label_counts)
        log_confusions = np.log(smoothed_counts / smoothed_counts.sum(axis=2, keepdims=True), dtype=np.float32)
        log_likelihoods = log_confusions.reshape(sense_count, -1) @ flat_votes.T
        log_priors = np.log(posteriors.sum(axis=1, keepdims=True) + 1)
        previous_posteriors = posteriors
        posteriors = _compute_softmax(log_likelihoods + log_priors)
        if np.abs(posteriors - previous_posteriors).max() < _CONVERGENCE_TOLERANCE:
            break
    return posteriors


def _compute_confusion_counts(posteriors: np.ndarray, votes: np.ndarray) -> np.ndarray:
    line_count, annotator_count, sense_count = votes.shape
    flat_counts = posteriors @ votes.reshape(line_count, -1)
    return flat_counts.reshape(sense_count, annotator_count, sense_count)


def _estimate_accuracies(confusion_counts: np.ndarray, label_counts: np.ndarray) -> np.ndarray:
    correct_counts = np.einsum("sas->a", confusion_counts)
    prior_correct_count = _ACCURACY_PRIOR_WEIGHT * correct_counts.sum() / label_counts.sum()
    return (correct_counts + prior_correct_count) / (label_counts + _ACCURACY_PRIOR_WEIGHT)


def _smooth_confusion_counts(confusion_counts: np.ndarray, label_counts: np.ndarray) -> np.ndarray:
    sense_count = len(confusion_counts)
    total_label_count = label_counts.sum()
    accuracies = _estimate_accuracies(confusion_counts, label_counts)[:, None]
    # Laplace smoothing keeps each probability strictly between 0 and 1.
    correct_probabilities = (accuracies * total_label_count + 1) / (total_label_count + 2)
    error_probabilities = (1 - correct_probabilities) / max(sense_count - 1, 1)
    is_diagonal = np.eye(sense_count, dtype=bool)[:, None, :]
    return confusion_counts + _ROW_PRIOR_WEIGHT * np.where(is_diagonal, correct_probabilities, error_probabilities)


def _compute_softmax(log_weights: np.ndarray) -> np.ndarray:
    """Convert each column of `log_weights` to probabilities."""
    weights = np.exp(np.maximum(log_weights - log_weights.max(axis=0), _MIN_LOG_WEIGHT))
    return weights / weights.sum(axis=0)


def _compute_held_out_posteriors(
    ratings: LemmaRatings, posteriors: np.ndarray, smoothed_counts: np.ndarray
) -> np.ndarray:
    """Return leave-one-out posteriors: a line's contribution to `smoothed_counts` would inflate its own posterior."""
    rating_indices, sense_indices = np.nonzero(ratings.sense_membership[ratings.label_indices])
    line_indices = ratings.line_indices[rating_indices]
    annotator_indices = ratings.annotator_indices[rating_indices]
    vote_fractions = 1 / np.bincount(rating_indices)[rating_indices]
    line_posteriors = posteriors[:, line_indices]

    counts = smoothed_counts[:, annotator_indices, sense_indices] - line_posteriors * vote_fractions
    row_totals = smoothed_counts.sum(axis=2)[:, annotator_indices] - line_posteriors
    vote_log_likelihoods = vote_fractions * np.log(np.maximum(counts, _MIN_COUNT) / row_totals)

    line_starts = np.flatnonzero(np.diff(line_indices, prepend=-1))
    log_likelihoods = np.add.reduceat(vote_log_likelihoods, line_starts, axis=1)
    log_priors = np.log(posteriors.sum(axis=1, keepdims=True) - posteriors + 1)
    return _compute_softmax(log_likelihoods + log_priors)
