"""The commonest sense's proportion under Kilgarriff (2004), "How Dominant is the Commonest Sense of a Word?".

A word with k attested senses and n lines is k distinct items whose frequencies sum to n, drawn from a
population with V(m) items of frequency m. The number of such words is the coefficient of y^k x^n in
the product over m of (1 + y x^m)^V(m). Multiplying the factors in for m = 1, 2, ... adds, at step m,
exactly the words whose commonest sense has m lines. That gives the whole distribution, for every k and n.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sensetag.dominance.methods.spectra import FrequencySpectrum
from sensetag.dominance.records.points import DominancePrediction
from sensetag.errors import SensetagError

MAX_MODEL_LINES = 5000
MAX_MODEL_SENSES = 40
BAND_QUANTILES = (0.05, 0.95)

_MIN_DIVISOR = np.finfo(float).tiny

type LineAndSenseCounts = tuple[int, int]
"""A word's size: (line count, attested sense count)."""


def _expand_generating_function(
    item_counts: np.ndarray, sense_count: int, ties: bool
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Multiply in one factor for each frequency m with V(m) > 0, where V is `item_counts`.

    Yield m and two tables indexed by [k - 1, n - m]: the scaled number of words whose commonest sense has
    exactly m lines, and of those where it has at most m. The next iteration overwrites both tables.
    """
    line_count = len(item_counts) - 1
    # Every term for k senses has k factors, so a common divisor cancels out of every proportion. The geometric
    # mean of the extremes leaves equal margins against underflow and overflow.
    scale = 1
    if item_counts.any():
        scale = np.sqrt(item_counts.max() * item_counts[item_counts > 0].min())
    coefficients = np.zeros((sense_count + 1, line_count + 1))
    coefficients[0, 0] = 1
    buffer = np.empty(sense_count * line_count)
    for m in np.flatnonzero(item_counts).tolist():
        weight = item_counts[m] / scale
        width = line_count + 1 - m
        increments = buffer[: sense_count * width].reshape(sense_count, width)
        np.multiply(coefficients[:-1, :width], weight, out=increments)
        max_tied_count = min(sense_count, line_count // m) if ties else 1
        for tied_count in range(2, max_tied_count + 1):
            weight *= (item_counts[m] - tied_count + 1) / scale / tied_count
            if weight <= 0:
                break
            # The other senses have fewer than m lines each.
            other_count = sense_count - tied_count
            other_width = min(line_count - tied_count * m, other_count * (m - 1)) + 1
            offset = (tied_count - 1) * m
            other_coefficients = coefficients[: other_count + 1, :other_width]
            increments[tied_count - 1 :, offset : offset + other_width] += weight * other_coefficients
        coefficients[1:, m:] += increments
        yield m, increments, coefficients[1:, m:]


@dataclass(frozen=True)
class DominanceCurves:
    """Predicted proportions, indexed by [sense count - 1, line count]. NaN where no word of that size exists."""

    expected: np.ndarray
    low: np.ndarray
    high: np.ndarray
    sparse: np.ndarray
    """Indexed by line count only."""

    def get_prediction(self, line_count: int, sense_count: int) -> DominancePrediction:
        """Return the prediction for a word with `line_count` lines and `sense_count` attested senses."""
        index = (sense_count - 1, line_count)
        is_sparse = bool(self.sparse[line_count])
        if np.isnan(self.expected[index]):
            return DominancePrediction(expected=None, low=None, high=None, sparse=is_sparse)
        return DominancePrediction(
            expected=float(self.expected[index]),
            low=float(self.low[index]),
            high=float(self.high[index]),
            sparse=is_sparse,
        )


def is_within_model_limits(line_count: int, sense_count: int) -> bool:
    """Return whether the model accepts a word of this size."""
    return 1 <= line_count <= MAX_MODEL_LINES and 1 <= sense_count <= MAX_MODEL_SENSES


def _validate_size(line_count: int, sense_count: int) -> None:
    if not is_within_model_limits(line_count, sense_count):
        raise SensetagError(
            f"The model takes 1 to {MAX_MODEL_LINES:,} lines and 1 to {MAX_MODEL_SENSES} senses; "
            f"got lines={line_count} and senses={sense_count}."
        )


@lru_cache(maxsize=16)
def compute_dominance_curves(
    spectrum: FrequencySpectrum, line_count: int, sense_count: int, ties: bool = True
) -> DominanceCurves:
    """Compute the model for every word of up to `line_count` lines and `sense_count` senses.

    If `ties` is false, words in which two senses are equally frequent are excluded.
    """
    _validate_size(line_count, sense_count)
    item_counts = spectrum.compute_item_counts(line_count)
    shape = (sense_count, line_count + 1)
    totals = np.zeros(shape)
    for m, increments, _ in _expand_generating_function(item_counts, sense_count, ties):
        totals[:, m:] += increments

    # A quantile is the first m at which the cumulative count reaches its threshold, so its index among the
    # frequencies is the number of steps that stay below the threshold.
    low_quantile, high_quantile = BAND_QUANTILES
    low_thresholds = low_quantile * totals
    high_thresholds = high_quantile * totals
    low_indices = np.zeros(shape, np.int16)
    high_indices = np.zeros(shape, np.int16)
    weighted_totals = np.zeros(shape)
    for m, increments, cumulative_counts in _expand_generating_function(item_counts, sense_count, ties):
        increments *= m
        weighted_totals[:, m:] += increments
        low_indices[:, m:] += cumulative_counts < low_thresholds[:, m:]
        high_indices[:, m:] += cumulative_counts < high_thresholds[:, m:]

    frequencies = np.append(np.flatnonzero(item_counts), 0)
    line_counts = np.where(totals > 0, np.arange(line_count + 1), np.nan)
    return DominanceCurves(
        expected=weighted_totals / totals.clip(min=_MIN_DIVISOR) / line_counts,
        low=frequencies[low_indices] / line_counts,
        high=frequencies[high_indices] / line_counts,
        sparse=spectrum.compute_sparsity_mask(line_count),
    )


def _compute_distributions(spectrum: FrequencySpectrum, sizes: Sequence[LineAndSenseCounts], ties: bool) -> np.ndarray:
    """Return probabilities indexed by [size, m]. `sizes` must be in descending order."""
    for line_count, sense_count in sizes:
        _validate_size(line_count, sense_count)
    line_counts, sense_counts = np.array(sizes).T
    max_line_count = line_counts[0]
    item_counts = spectrum.compute_item_counts(max_line_count)
    weights = np.zeros((max_line_count + 1, len(sizes)))
    for m, increments, _ in _expand_generating_function(item_counts, sense_counts.max(), ties):
        size_count = np.count_nonzero(line_counts >= m)
        weights[m, :size_count] = increments[sense_counts[:size_count] - 1, line_counts[:size_count] - m]
    weights /= weights.sum(axis=0).clip(min=_MIN_DIVISOR)
    return weights.T


def compute_dominance_distribution(
    spectrum: FrequencySpectrum, line_count: int, sense_count: int, ties: bool = True
) -> np.ndarray:
    """Return the probabilities that the commonest sense has 0, 1, ..., `line_count` lines.

    All are zero if no word of this size exists.
    """
    return _compute_distributions(spectrum, [(line_count, sense_count)], ties)[0]


def _summarize_distribution(probabilities: np.ndarray, is_sparse: bool) -> DominancePrediction:
    line_count = len(probabilities) - 1
    expected = float(probabilities @ np.arange(line_count + 1)) / line_count
    if not expected:
        return DominancePrediction(expected=None, low=None, high=None, sparse=is_sparse)
    quantiles = np.searchsorted(probabilities.cumsum(), BAND_QUANTILES) / line_count
    low, high = quantiles.tolist()
    return DominancePrediction(expected=expected, low=low, high=high, sparse=is_sparse)


def predict_dominance_for_sizes(
    spectrum: FrequencySpectrum, sizes: Iterable[LineAndSenseCounts], ties: bool = True
) -> dict[LineAndSenseCounts, DominancePrediction]:
    """Predict only `sizes`, in one pass, which is several times faster than `compute_dominance_curves`."""
    sorted_sizes = sorted(set(sizes), reverse=True)
    if not sorted_sizes:
        return {}
    distributions = _compute_distributions(spectrum, sorted_sizes, ties)
    max_line_count, _ = sorted_sizes[0]
    sparsity_mask = spectrum.compute_sparsity_mask(max_line_count)
    predictions = {}
    for (line_count, sense_count), distribution in zip(sorted_sizes, distributions, strict=True):
        is_sparse = bool(sparsity_mask[line_count])
        predictions[line_count, sense_count] = _summarize_distribution(distribution[: line_count + 1], is_sparse)
    return predictions


def predict_dominance(
    spectrum: FrequencySpectrum, line_count: int, sense_count: int, ties: bool = True
) -> DominancePrediction:
    """Return the prediction for a word with `line_count` lines and `sense_count` attested senses."""
    size = (line_count, sense_count)
    return predict_dominance_for_sizes(spectrum, [size], ties)[size]
