"""Means with 95% confidence intervals from Student's t distribution."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

Z_CRITICAL_95 = 1.959963984540054
_T_CRITICAL_95_TABLE = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646)
"""The critical values for 1 to 7 degrees of freedom."""


class MeanEstimate(NamedTuple):
    """A mean and its 95% confidence interval. A field is None if there is too little data for it."""

    value: float | None
    low: float | None = None
    high: float | None = None


def compute_t_critical_value(degrees_of_freedom: int) -> float:
    """Return the 97.5th percentile of t, from a table or else a series in powers of 1 / `degrees_of_freedom`."""
    if degrees_of_freedom <= len(_T_CRITICAL_95_TABLE):
        return _T_CRITICAL_95_TABLE[degrees_of_freedom - 1]
    coefficients = (
        (Z_CRITICAL_95**3 + Z_CRITICAL_95) / 4,
        (5 * Z_CRITICAL_95**5 + 16 * Z_CRITICAL_95**3 + 3 * Z_CRITICAL_95) / 96,
        (3 * Z_CRITICAL_95**7 + 19 * Z_CRITICAL_95**5 + 17 * Z_CRITICAL_95**3 - 15 * Z_CRITICAL_95) / 384,
    )
    correction = sum(coefficient / degrees_of_freedom**power for power, coefficient in enumerate(coefficients, 1))
    return Z_CRITICAL_95 + correction


def estimate_clustered_mean(totals: np.ndarray, sizes: np.ndarray, min_value: float, max_value: float) -> MeanEstimate:
    """Estimate the mean of values in independent clusters, from each cluster's total and size.

    The interval is clipped to [`min_value`, `max_value`]. A single cluster gives no interval.
    """
    cluster_count = len(totals)
    if not cluster_count:
        return MeanEstimate(value=None)
    mean = float(totals.sum() / sizes.sum())
    if cluster_count == 1:
        return MeanEstimate(value=mean)
    degrees_of_freedom = cluster_count - 1
    residual_sum_of_squares = ((totals - mean * sizes) ** 2).sum()
    standard_error = float(np.sqrt(residual_sum_of_squares * cluster_count / degrees_of_freedom) / sizes.sum())
    half_width = compute_t_critical_value(degrees_of_freedom) * standard_error
    return MeanEstimate(value=mean, low=max(min_value, mean - half_width), high=min(max_value, mean + half_width))


def estimate_mean(values: Sequence[float], min_value: float, max_value: float) -> MeanEstimate:
    """Estimate the mean of independent `values`. The interval is clipped to [`min_value`, `max_value`]."""
    return estimate_clustered_mean(np.array(values), np.ones(len(values)), min_value, max_value)
