"""Compare observed proportions of the commonest sense with the model's predictions."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from sensetag.dominance.records.fit import ClassMean, ModelFit
from sensetag.dominance.records.points import LemmaDominance
from sensetag.project.methods.means import MeanEstimate, estimate_mean
from sensetag.records.formatting import format_count

SENSE_CLASS_LOWER_BOUNDS = (2, 3, 4, 5)
SIZE_CLASS_LOWER_BOUNDS = (1, 10, 20, 40, 80, 160, 320, 640)
ALL_SIZES = "all"

_MIN_LEMMAS_TO_ASSESS_FIT = 10
_ROUNDING_TOLERANCE = 1e-9


class _InformativePoint(NamedTuple):
    """A lemma that has a prediction and could have deviated from it."""

    line_count: int
    sense_count: int
    observed: float
    expected: float
    is_inside_band: bool


def _select_informative_points(points: Iterable[LemmaDominance]) -> list[_InformativePoint]:
    informative_points = []
    for point in points:
        if point.expected is None or point.low is None or point.high is None:
            continue
        # With one sense, or at most one more line than senses, the lines have only one partition.
        if not 1 < point.senses < point.lines - 1:
            continue
        informative_point = _InformativePoint(
            line_count=point.lines,
            sense_count=point.senses,
            observed=point.observed,
            expected=point.expected,
            is_inside_band=point.low - _ROUNDING_TOLERANCE <= point.observed <= point.high + _ROUNDING_TOLERANCE,
        )
        informative_points.append(informative_point)
    return informative_points


def format_range(min_value: int, max_value: int) -> str:
    """Format an inclusive range as `4–6`, or as `4` if it has one value."""
    if min_value == max_value:
        return str(min_value)
    return f"{min_value}–{max_value}"


def _format_class_label(lower_bounds: Sequence[int], class_index: int) -> str:
    if class_index == len(lower_bounds) - 1:
        return f"{lower_bounds[class_index]}+"
    return format_range(lower_bounds[class_index], lower_bounds[class_index + 1] - 1)


def compute_class_means(points: Iterable[LemmaDominance], by_size: bool = True) -> list[ClassMean]:
    """Return the means of the non-empty classes, sorted by sense count and then, if `by_size`, by line count."""
    points_by_class = defaultdict(list)
    for point in _select_informative_points(points):
        sense_index = bisect_right(SENSE_CLASS_LOWER_BOUNDS, point.sense_count) - 1
        size_index = 0
        if by_size:
            size_index = bisect_right(SIZE_CLASS_LOWER_BOUNDS, point.line_count) - 1
        points_by_class[sense_index, size_index].append(point)

    class_means = []
    for (sense_index, size_index), class_points in sorted(points_by_class.items()):
        proportions = [point.observed for point in class_points]
        estimate = estimate_mean(proportions, min_value=0, max_value=1)
        size_label = _format_class_label(SIZE_CLASS_LOWER_BOUNDS, size_index) if by_size else ALL_SIZES
        class_mean = ClassMean(
            senses=_format_class_label(SENSE_CLASS_LOWER_BOUNDS, sense_index),
            size=size_label,
            lemmas=len(class_points),
            mean_lines=fmean(point.line_count for point in class_points),
            observed=fmean(proportions),
            low=estimate.low,
            high=estimate.high,
            expected=fmean(point.expected for point in class_points),
        )
        class_means.append(class_mean)
    return class_means


def _format_fit_summary(lemma_count: int, inside_count: int, residual: MeanEstimate) -> str:
    if residual.value is None:
        return "Nothing to compare with the model yet. It needs a lemma with two or more senses among its tagged lines."
    direction = "below" if residual.value < 0 else "above"
    difference = f"{100 * abs(residual.value):.1f} points {direction} the model's"
    verb = "lies" if inside_count == 1 else "lie"
    coverage = f"{inside_count:,} of {lemma_count:,} {verb} inside the model's 90% band"
    if lemma_count < _MIN_LEMMAS_TO_ASSESS_FIT or residual.low is None or residual.high is None:
        if lemma_count > 1:
            difference += " on average"
        return (
            f"In {format_count(lemma_count, 'lemma')}, the commonest sense's share is {difference}, "
            f"and {coverage}. That is too few lemmas to judge the fit."
        )
    if residual.low <= 0 <= residual.high:
        conclusion = "There is no clear departure from the model: the commonest sense's share"
    else:
        comparative = "less" if residual.value < 0 else "more"
        conclusion = f"The commonest sense is {comparative} dominant than predicted: its share"
    interval = f"95% interval {100 * residual.low:+.1f} to {100 * residual.high:+.1f}".replace("-", "−")
    return f"{conclusion} is on average {difference} ({interval}). Of the lemmas, {coverage}."


def compute_model_fit(points: Iterable[LemmaDominance]) -> ModelFit:
    """Estimate the mean residual of the informative `points`, and the proportion inside the model's band."""
    informative_points = _select_informative_points(points)
    lemma_count = len(informative_points)
    residuals = [point.observed - point.expected for point in informative_points]
    mean_residual = estimate_mean(residuals, min_value=-1, max_value=1)
    inside_count = sum(point.is_inside_band for point in informative_points)
    return ModelFit(
        lemmas=lemma_count,
        residual=mean_residual.value,
        low=mean_residual.low,
        high=mean_residual.high,
        inside=inside_count / lemma_count if lemma_count else None,
        summary=_format_fit_summary(lemma_count, inside_count, mean_residual),
    )
