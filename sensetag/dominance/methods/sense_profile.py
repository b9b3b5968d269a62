"""One lemma's sense distribution and sense discovery rate, after Kilgarriff (2004), section 4.1."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from sensetag.dominance.records.sense_profile import SenseProfile, SenseProportion
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.project.methods.means import Z_CRITICAL_95

TARGET_MARGIN_OF_ERROR = 0.05


def compute_sense_accumulation(sense_ids: Iterable[str]) -> list[int]:
    """Return the number of distinct senses in the first 1, 2, ... of `sense_ids`."""
    distinct_ids: set[str] = set()
    distinct_counts = []
    for sense_id in sense_ids:
        distinct_ids.add(sense_id)
        distinct_counts.append(len(distinct_ids))
    return distinct_counts


def compute_rarefaction_curve(line_counts: Sequence[int]) -> list[float]:
    """Return the expected number of senses in 1, 2, ... random lines, from each sense's line count.

    See Hurlbert (1971), "The Nonconcept of Species Diversity".
    """
    remaining_counts = np.arange(sum(line_counts), 0, -1)
    expected_counts = np.zeros(len(remaining_counts))
    for line_count, sense_count in Counter(line_counts).items():
        miss_probabilities = (remaining_counts - line_count).clip(min=0) / remaining_counts
        expected_counts += sense_count * (1 - np.cumprod(miss_probabilities))
    return expected_counts.tolist()


def estimate_extra_line_count(commonest_count: int, line_count: int) -> int:
    """Return the fewest additional lines that reduce the Wilson half-width to `TARGET_MARGIN_OF_ERROR`.

    The proportion `commonest_count / line_count` is assumed to stay constant.
    """
    proportion = commonest_count / line_count
    # Setting the half-width, z √(n p (1 − p) + z² / 4) / (n + z²), equal to the margin gives a quadratic in n / z².
    vertex = proportion * (1 - proportion) / (2 * TARGET_MARGIN_OF_ERROR**2) - 1
    discriminant = vertex**2 + 1 / (4 * TARGET_MARGIN_OF_ERROR**2) - 1
    required_count = Z_CRITICAL_95**2 * (vertex + math.sqrt(discriminant))
    return max(0, math.ceil(required_count) - line_count)


def compute_sense_profile(sense_ids: Sequence[str]) -> SenseProfile:
    """Summarize `sense_ids`, the senses of a lemma's lines in their random order, without escapes.

    The probability of a new sense is the Good–Turing estimate: the proportion of lines whose sense occurs once.
    """
    line_count = len(sense_ids)
    if not line_count:
        return SenseProfile(lines=0, shares=[], found=[], expected=[], new_sense=None, more_lines=None)
    ranked_senses = sorted(Counter(sense_ids).items(), key=lambda item: (-item[1], item[0]))
    proportions = []
    for sense_id, count in ranked_senses:
        low, high = compute_wilson_interval(count, line_count)
        proportions.append(SenseProportion(sense=sense_id, lines=count, share=count / line_count, low=low, high=high))
    counts = [count for _, count in ranked_senses]
    return SenseProfile(
        lines=line_count,
        shares=proportions,
        found=compute_sense_accumulation(sense_ids),
        expected=compute_rarefaction_curve(counts),
        new_sense=counts.count(1) / line_count,
        more_lines=estimate_extra_line_count(counts[0], line_count),
    )
