"""Suggest a sense for each of a lemma's lines, from its dictionary entry and one annotator's tags."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from sensetag.records.lexicon import Sense
from sensetag.records.text.lines import Line
from sensetag.records.vectors import Float32Array, LemmaEmbeddings
from sensetag.suggestions.methods.evidence import find_evidence_words
from sensetag.suggestions.methods.features import CoarseTagMapper, FeatureExtractor
from sensetag.suggestions.methods.keyword_contexts import build_line_context, build_sense_contexts
from sensetag.suggestions.methods.latent_vectors import compute_latent_embeddings, select_evenly_spaced_indices
from sensetag.suggestions.methods.sparse_matrix import IntArray, SparseMatrix, normalize_rows

_MAX_TRAINING_LINES = 800
"""The approximate maximum number of tagged lines that the classifier is trained on."""
_STRATIFIED_TRAINING_LINES = _MAX_TRAINING_LINES // 4
"""The part of that maximum that is divided equally among the senses."""

# The weights of the dense features in the kernel.
_LATENT_WEIGHT = 4.0
_ENCODER_WEIGHT = 4.0
_BIAS_WEIGHT = 0.2

_RIDGE_PENALTY = 3.0
_CLASS_BALANCE_EXPONENT = 0.3

# The terms of a sense's prior score: overlap with its entry, similarity to its vector, and rank in the dictionary.
_GLOSS_OVERLAP_WEIGHT = 0.09
_SENSE_VECTOR_WEIGHT = 0.18
_SENSE_RANK_WEIGHT = 0.2
_PRIOR_HALVING_TAG_COUNT = 150
"""The number of tags at which the prior scores are halved."""

# A logistic model of confidence, fitted on *interest*, *line*, *hard* and *serve* with clean and noisy tags.
_CONFIDENCE_INTERCEPT = -0.7
_CONFIDENCE_ACCURACY_COEFFICIENT = 0.14
_CONFIDENCE_MARGIN_COEFFICIENT = 5.98

_ACCURACY_PSEUDOCOUNT = 2
"""Lines at chance accuracy, added so that the accuracy on a few tags is never estimated as perfect."""
_ENTRY_EVIDENCE_WEIGHT = 2.0
"""The weight of a definition or example as evidence, relative to a tagged line."""
_MIN_STANDARD_DEVIATION = 1e-4


@dataclass(frozen=True, eq=False)
class Suggestions:
    """Each line's suggested sense and the probability that it is correct: None and 0 if there are no senses."""

    senses: tuple[str | None, ...]
    confidences: tuple[float, ...]
    _find_evidence: Callable[[int], tuple[str, ...]] = field(default=lambda line_index: (), repr=False)

    def get_evidence_words(self, line_index: int) -> tuple[str, ...]:
        """Return up to three words of the line that correlate with its suggestion in other lines and the entry."""
        return self._find_evidence(line_index)


class Suggester:
    """A sense classifier for a fixed set of lines.

    The constructor does all the work that needs no tags. The instance is then immutable, so threads may share it.
    """

    def __init__(
        self,
        lines: Sequence[Line],
        senses: Sequence[Sense],
        embeddings: LemmaEmbeddings | None = None,
        get_coarse_tag: CoarseTagMapper | None = None,
    ) -> None:
        """Extract features from `lines` and `senses`. `embeddings` holds an encoder's vectors for them."""
        if embeddings and len(embeddings.lines) != len(lines):
            raise ValueError(
                f"embeddings has {len(embeddings.lines)} vectors for {len(lines)} lines; expected one per line."
            )
        self._lines = tuple(lines)
        self._sense_ids = [sense.id for sense in senses]
        if not lines:
            return

        # The feature rows are the lines, followed by the entry's contexts: its definitions and examples.
        contexts_by_sense = [build_sense_contexts(lines[0].lemma, sense) for sense in senses]
        context_counts = np.array(list(map(len, contexts_by_sense)), np.intp)
        self._entry_sense_indices = np.repeat(np.arange(len(senses)), context_counts)
        contexts = chain(map(build_line_context, lines), *contexts_by_sense)
        extractor = FeatureExtractor(contexts, len(lines) + len(self._entry_sense_indices), get_coarse_tag)
        self._stem_ids = extractor.build_stem_matrix()

        line_vectors = np.zeros((len(lines), 0), np.float32)
        if embeddings:
            line_vectors = _center_and_normalize(embeddings.lines)
        topic_features = extractor.build_topic_features()
        latent_vectors = compute_latent_embeddings(topic_features, line_vectors)
        similarities = _GLOSS_OVERLAP_WEIGHT * _standardize_scores(self._compute_gloss_overlaps(topic_features))
        del topic_features  # Lowers peak memory.
        if embeddings and embeddings.senses is not None and embeddings.senses.any():
            similarities += _SENSE_VECTOR_WEIGHT * _compute_vector_similarities(line_vectors, embeddings.senses)
        self._prior_scores = _compute_prior_scores(similarities, latent_vectors)

        self._sparse_features = extractor.build_classifier_features()
        bias_column = np.full((len(lines), 1), _BIAS_WEIGHT**0.5, np.float32)
        self._dense_features = np.hstack(
            [latent_vectors * _LATENT_WEIGHT**0.5, line_vectors * _ENCODER_WEIGHT**0.5, bias_column]
        )

    def _compute_gloss_overlaps(self, topic_features: SparseMatrix) -> Float32Array:
        """Return each line's overlap with each sense's definition and examples (Lesk's method)."""
        line_count = len(self._lines)
        sense_count = len(self._sense_ids)
        if not len(self._entry_sense_indices):
            return np.zeros((line_count, sense_count), np.float32)
        context_weights = np.eye(sense_count, dtype=np.float32)[self._entry_sense_indices]
        context_weights /= context_weights.sum(axis=0).clip(1) ** 0.5
        entry_features = topic_features.take_rows(np.arange(line_count, topic_features.row_count))
        return topic_features.compute_dot_products(entry_features)[:line_count] @ context_weights

    def suggest_senses(self, labels: Mapping[int, Sequence[str]]) -> Suggestions:
        """Train on `labels`, and return a suggestion for every line.

        `labels` maps a line's index to its sense ids, which need not be in the dictionary.
        """
        line_count = len(self._lines)
        labels = {line_index: sense_ids for line_index, sense_ids in labels.items() if sense_ids}
        extra_sense_ids = set(chain.from_iterable(labels.values())) - set(self._sense_ids)
        sense_ids = self._sense_ids + sorted(extra_sense_ids)
        if not line_count or not sense_ids:
            return Suggestions(senses=(None,) * line_count, confidences=(0.0,) * line_count)

        targets = _build_target_matrix(labels, sense_ids, line_count)
        scores = np.zeros_like(targets)
        scores[:, : len(self._sense_ids)] = self._prior_scores / (1 + len(labels) / _PRIOR_HALVING_TAG_COUNT)
        training_rows = _select_training_lines(targets)
        correct_count = 0
        if labels:
            correct_count = self._fit_residuals(training_rows, targets[training_rows], scores)

        best_columns = scores.argmax(axis=1)
        chance_correct_count = _ACCURACY_PSEUDOCOUNT / max(2, len(sense_ids))
        accuracy = (correct_count + chance_correct_count) / (len(training_rows) + _ACCURACY_PSEUDOCOUNT)
        confidences = _compute_confidences(scores, accuracy)

        def find_evidence(line_index: int) -> tuple[str, ...]:
            column = best_columns[line_index]
            predicted_weights = (best_columns == column) * confidences
            line_weights = np.where(targets.any(axis=1), targets[:, column], predicted_weights)
            entry_weights = _ENTRY_EVIDENCE_WEIGHT * (self._entry_sense_indices == column)
            sense_weights = np.concatenate([line_weights, entry_weights])
            context = build_line_context(self._lines[line_index])
            return find_evidence_words(context, line_index, self._stem_ids, sense_weights)

        best_sense_ids = [sense_ids[column] for column in best_columns.tolist()]
        return Suggestions(
            senses=tuple(best_sense_ids), confidences=tuple(confidences.tolist()), _find_evidence=find_evidence
        )

    def _fit_residuals(self, training_rows: IntArray, training_targets: Float32Array, scores: Float32Array) -> int:
        """Fit the residuals of `scores` on `training_rows`, and add the fit to `scores` in place.

        The model is kernel ridge regression, solved in the dual. Return the number of training rows that
        leave-one-out cross-validation predicts correctly.
        """
        sparse_features = self._sparse_features.take_rows(training_rows)
        dense_features = self._dense_features[training_rows]
        kernel = sparse_features.compute_dot_products(sparse_features) + dense_features @ dense_features.T

        # The lines of a rare sense get a lower penalty; otherwise the frequent senses would dominate the fit.
        sense_counts = training_targets.sum(axis=0)
        relative_frequencies = training_targets @ sense_counts / sense_counts[sense_counts > 0].mean()
        penalties = _RIDGE_PENALTY * relative_frequencies**_CLASS_BALANCE_EXPONENT
        inverse = np.linalg.inv(kernel + np.diag(penalties))
        dual_coefficients = inverse @ (training_targets - scores[training_rows])

        dense_weights = dense_features.T @ dual_coefficients
        sparse_weights = sparse_features.multiply_transposed_by_dense(dual_coefficients)
        scores += self._dense_features @ dense_weights
        scores += self._sparse_features.multiply_dense(sparse_weights)[: len(scores)]

        leave_one_out_scores = training_targets - dual_coefficients / inverse.diagonal()[:, None]
        predicted_columns = leave_one_out_scores.argmax(axis=1)
        return int(np.count_nonzero(training_targets[np.arange(len(training_rows)), predicted_columns]))


def _build_target_matrix(
    labels: Mapping[int, Sequence[str]], sense_ids: Sequence[str], line_count: int
) -> Float32Array:
    """Return a matrix of lines by senses, in which a tagged line's distinct senses share a total weight of 1."""
    column_by_sense = {sense_id: column for column, sense_id in enumerate(sense_ids)}
    targets = np.zeros((line_count, len(sense_ids)), np.float32)
    for line_index, line_sense_ids in labels.items():
        distinct_sense_ids = set(line_sense_ids)
        for sense_id in distinct_sense_ids:
            targets[line_index, column_by_sense[sense_id]] = 1 / len(distinct_sense_ids)
    return targets


def _select_training_lines(targets: Float32Array) -> IntArray:
    """Return the indices of all tagged lines or, if there are too many, an even sample that covers every sense."""
    tagged_rows = np.flatnonzero(targets.any(axis=1))
    if len(tagged_rows) <= _MAX_TRAINING_LINES:
        return tagged_rows
    lines_per_sense = max(1, _STRATIFIED_TRAINING_LINES // targets.shape[1])
    rows_by_sense = [np.flatnonzero(column)[:lines_per_sense] for column in targets.T]
    sample_size = _MAX_TRAINING_LINES - _STRATIFIED_TRAINING_LINES
    sampled_rows = tagged_rows[select_evenly_spaced_indices(len(tagged_rows), sample_size)]
    return np.unique(np.concatenate([sampled_rows, *rows_by_sense]))


def _compute_vector_similarities(line_vectors: Float32Array, sense_vectors: Float32Array) -> Float32Array:
    """Return the standardized similarity of each line to each sense. A sense without text has a zero vector."""
    has_vector = sense_vectors.any(axis=1)
    centered_vectors = np.zeros(sense_vectors.shape, np.float32)
    centered_vectors[has_vector] = _center_and_normalize(sense_vectors[has_vector])
    return _standardize_scores(line_vectors @ centered_vectors.T)


def _compute_prior_scores(similarities: Float32Array, latent_vectors: Float32Array) -> Float32Array:
    """Smooth the line-to-sense `similarities` over similar lines, and add a bonus for each sense's rank."""
    smoothed_similarities = _standardize_scores(latent_vectors @ (latent_vectors.T @ similarities))
    smoothed_similarities = smoothed_similarities * _compute_standard_deviation(similarities)
    sense_ranks = np.arange(1, similarities.shape[1] + 1, dtype=np.float32)
    return (similarities + smoothed_similarities) / 2 + _SENSE_RANK_WEIGHT / sense_ranks


def _compute_confidences(scores: Float32Array, accuracy: float) -> Float32Array:
    """Return each line's confidence, from its margin over the second-best sense and the leave-one-out `accuracy`."""
    sorted_scores = np.sort(scores, axis=1)
    margins = sorted_scores[:, -1]
    if scores.shape[1] > 1:
        margins = margins - sorted_scores[:, -2]
    accuracy_logit = np.log(accuracy / (1 - accuracy))
    base_logit = _CONFIDENCE_INTERCEPT + _CONFIDENCE_ACCURACY_COEFFICIENT * accuracy_logit
    logits = base_logit + _CONFIDENCE_MARGIN_COEFFICIENT * accuracy * margins
    return 1 / (1 + np.exp(-logits))


def _center_and_normalize(rows: Float32Array) -> Float32Array:
    return normalize_rows(rows - rows.mean(axis=0)).astype(np.float32, copy=False)


def _compute_standard_deviation(scores: Float32Array) -> float:
    return float(scores.std()) if scores.size else 0.0


def _standardize_scores(scores: Float32Array) -> Float32Array:
    """Center a matrix of lines by senses on both axes, and scale it to unit standard deviation."""
    if not scores.size:
        return scores
    centered_scores = scores - scores.mean(axis=0)
    centered_scores -= centered_scores.mean(axis=1, keepdims=True)
    return centered_scores / max(_compute_standard_deviation(centered_scores), _MIN_STANDARD_DEVIATION)
