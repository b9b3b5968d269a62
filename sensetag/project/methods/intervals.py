"""Confidence intervals for proportions."""

import math

from sensetag.project.methods.means import Z_CRITICAL_95


def compute_wilson_interval(successes: int, total: int) -> tuple[float, float]:
    """Return Wilson's 95% score interval for the proportion `successes / total`, or (0, 1) if `total` is 0."""
    if not total:
        return 0.0, 1.0
    z_squared = Z_CRITICAL_95**2
    centre = successes + z_squared / 2
    half_width = Z_CRITICAL_95 * math.sqrt(successes * (total - successes) / total + z_squared / 4)
    denominator = total + z_squared
    lower_bound = max(0.0, (centre - half_width) / denominator)
    upper_bound = min(1.0, (centre + half_width) / denominator)
    return lower_bound, upper_bound
