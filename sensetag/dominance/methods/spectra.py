"""Frequency spectra: V(m), the number of items that occur m times."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_ZIPF_CONSTANT = 1e15
_MIN_WINDOW_ITEMS = 10
_HALF_WIDTH_DIVISOR = 14


class _WindowStatistics(NamedTuple):
    """The mean and the sum of V over the smoothing window of each frequency."""

    means: np.ndarray
    totals: np.ndarray


@dataclass(frozen=True)
class FrequencySpectrum:
    """A frequency spectrum. It is hashable, so that results computed from it can be cached."""

    counts: tuple[tuple[int, int], ...] | None
    """(frequency, item count) pairs, or None for Zipf's law: V(m) = K / (m (m + 1)), with K large."""
    is_smoothed: bool = True

    @classmethod
    def from_counts(cls, counts: Mapping[int, int], smoothed: bool = True) -> FrequencySpectrum:
        """Create a spectrum from `counts`, which maps each frequency to its item count."""
        return cls(counts=tuple(sorted(counts.items())), is_smoothed=smoothed)

    def _compute_windows(self, max_frequency: int) -> _WindowStatistics:
        """Aggregate V over the m // 14 frequencies on either side of each m: Kilgarriff (2004), footnote 2."""
        m = np.arange(max_frequency + 1)
        if self.counts is None:
            zipf_counts = _ZIPF_CONSTANT / np.maximum(m * (m + 1.0), 1)
            zipf_counts[0] = 0
            return _WindowStatistics(means=zipf_counts, totals=zipf_counts)
        half_widths = m // _HALF_WIDTH_DIVISOR if self.is_smoothed else np.zeros_like(m)
        max_window_frequency = max_frequency + half_widths[-1]
        # The counts are shifted by one, so that prefix_sums[m] is the sum over frequencies below m.
        shifted_counts = np.zeros(max_window_frequency + 2)
        for frequency, item_count in self.counts:
            if frequency <= max_window_frequency:
                shifted_counts[frequency + 1] = item_count
        prefix_sums = np.cumsum(shifted_counts)
        totals = prefix_sums[m + half_widths + 1] - prefix_sums[m - half_widths]
        return _WindowStatistics(means=totals / (2 * half_widths + 1), totals=totals)

    def compute_item_counts(self, max_frequency: int) -> np.ndarray:
        """Return V(0), ..., V(`max_frequency`)."""
        return self._compute_windows(max_frequency).means

    def compute_sparsity_mask(self, max_frequency: int) -> np.ndarray:
        """Return, for each m up to `max_frequency`, whether V(m) is estimated from fewer than 10 items."""
        return self._compute_windows(max_frequency).totals < _MIN_WINDOW_ITEMS
