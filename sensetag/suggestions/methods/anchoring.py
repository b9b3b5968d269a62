"""Measure anchoring: whether annotators agree with shown suggestions more often than with hidden ones."""

import math

from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.suggestions.records import AnchoringStatistics


def compute_anchoring(
    annotator: str | None, shown_count: int, shown_agreed_count: int, hidden_count: int, hidden_agreed_count: int
) -> AnchoringStatistics:
    """Return the agreement rates for shown and hidden suggestions, and the gap between them.

    The gap has Newcombe's 95% interval for a difference of proportions, built from two Wilson intervals.
    It is None if `shown_count` or `hidden_count` is 0.
    """
    shown_rate = shown_agreed_count / shown_count if shown_count else None
    hidden_rate = hidden_agreed_count / hidden_count if hidden_count else None
    statistics = AnchoringStatistics(
        annotator=annotator,
        shown=shown_count,
        shown_agreement=shown_rate,
        hidden=hidden_count,
        hidden_agreement=hidden_rate,
        gap=None,
        low=None,
        high=None,
    )
    if shown_rate is None or hidden_rate is None:
        return statistics

    shown_low, shown_high = compute_wilson_interval(shown_agreed_count, shown_count)
    hidden_low, hidden_high = compute_wilson_interval(hidden_agreed_count, hidden_count)
    gap = shown_rate - hidden_rate
    lower_margin = math.hypot(shown_rate - shown_low, hidden_high - hidden_rate)
    upper_margin = math.hypot(shown_high - shown_rate, hidden_rate - hidden_low)
    return statistics._replace(gap=gap, low=gap - lower_margin, high=gap + upper_margin)
