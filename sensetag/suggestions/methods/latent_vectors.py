"""Embed lines by unsupervised similarity, so that a tag generalizes to lines that share no word with its line."""

import numpy as np

from sensetag.records.vectors import Float32Array
from sensetag.suggestions.methods.sparse_matrix import IntArray, SparseMatrix, normalize_rows

_MAX_LANDMARK_COUNT = 600
"""The maximum number of lines from which the eigenvectors are computed."""
_PROJECTION_BATCH_SIZE = 600
_ENCODER_WEIGHT = 0.8
_MIN_EIGENVALUE = 1e-3
_EIGENVALUE_EXPONENT = 0.25
_RANK_FACTORS = (1, 2, 4)
"""The coarse, medium and fine ranks, as multiples of the square root of the landmark count."""


def select_evenly_spaced_indices(size: int, max_count: int) -> IntArray:
    """Return at most `max_count` indices, spaced evenly over `range(size)`."""
    index_count = min(size, max_count)
    return np.arange(index_count) * size // max(1, index_count)


def compute_latent_embeddings(topic_features: SparseMatrix, encoder_vectors: Float32Array) -> Float32Array:
    """Embed each line by latent semantic analysis, using the Nyström approximation.

    `encoder_vectors` has one row per line, and may have no columns. `topic_features` starts with the same lines.
    Each returned row has a norm of at most 1. It concatenates the line's direction along the leading eigenvectors
    of the similarity matrix at three ranks.
    """
    line_count = len(encoder_vectors)
    landmark_indices = select_evenly_spaced_indices(line_count, _MAX_LANDMARK_COUNT)
    landmark_features = topic_features.take_rows(landmark_indices)
    landmark_vectors = encoder_vectors[landmark_indices]

    def compute_landmark_similarities(features: SparseMatrix, vectors: Float32Array) -> Float32Array:
        encoder_similarities = _ENCODER_WEIGHT * vectors @ landmark_vectors.T
        return features.compute_dot_products(landmark_features) + encoder_similarities

    # Self-similarity is excluded, so that landmarks and other lines are embedded consistently.
    kernel = compute_landmark_similarities(landmark_features, landmark_vectors)
    landmark_means = (kernel.sum(axis=0) - kernel.diagonal()) / max(1, len(landmark_indices) - 1)
    centering_offsets = landmark_means.mean() - landmark_means
    kernel += centering_offsets - landmark_means[:, None]
    np.fill_diagonal(kernel, 0)

    ranks = [round(factor * len(landmark_indices) ** 0.5) for factor in _RANK_FACTORS]
    eigenvalues, eigenvectors = _compute_leading_eigenpairs(kernel, max(ranks))

    embeddings = np.zeros((line_count, len(eigenvalues)), np.float32)
    embeddings[landmark_indices] = eigenvectors
    other_indices = np.delete(np.arange(line_count), landmark_indices)
    for offset in range(0, len(other_indices), _PROJECTION_BATCH_SIZE):
        batch = other_indices[offset : offset + _PROJECTION_BATCH_SIZE]
        similarities = compute_landmark_similarities(topic_features.take_rows(batch), encoder_vectors[batch])
        similarities += centering_offsets - similarities.mean(axis=1, keepdims=True)
        embeddings[batch] = similarities @ eigenvectors / eigenvalues
    embeddings *= eigenvalues**_EIGENVALUE_EXPONENT

    directions = [normalize_rows(embeddings[:, :rank]) for rank in ranks]
    return np.hstack(directions) / len(ranks) ** 0.5


def _compute_leading_eigenpairs(kernel: Float32Array, max_count: int) -> tuple[Float32Array, Float32Array]:
    """Return up to `max_count` positive eigenvalues in descending order, and their eigenvectors as columns."""
    eigenvalues, eigenvectors = np.linalg.eigh(kernel)
    descending_indices = np.flatnonzero(eigenvalues > _MIN_EIGENVALUE)[::-1]
    leading_indices = descending_indices[:max_count]
    return eigenvalues[leading_indices], eigenvectors[:, leading_indices]
