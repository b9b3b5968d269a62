"""Charts of observed against predicted dominance."""

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from sensetag.dominance.methods.dominance_model import DominanceCurves
from sensetag.dominance.methods.model_fit import compute_class_means
from sensetag.dominance.records.fit import ClassMean
from sensetag.dominance.records.points import Layers, LemmaDominance
from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.records.charts import BAND, GREY, LINE, MEANS, POINTS, Chart, ChartAxis, ChartSeries
from sensetag.records.formatting import format_count, format_percent

MODELLED_SENSE_COUNTS = (2, 3, 4)
CURVE_LINE_COUNT = 500
"""The curves and the x axis extend to at least this line count."""
COUNTING_METHOD_CAPTION = (
    "A point is a finished lemma (solid) or the fully tagged start of a lemma's random order (hollow). "
    "A line with several senses counts for its first, and with several annotators for most of theirs. "
    "Lines tagged U, P or “not this lemma” are left out."
)

_SENSE_CLASSES = ("1", "2", "3", "4", "5+")
_MIN_LEMMAS_PER_MEAN = 3
_DEFAULT_MIN_LINE_COUNT = 5
_DEFAULT_MIN_PROPORTION = 0.3
_JITTER_WIDTH = 0.5
_SEMCOR_X_OFFSET = 0.14
"""Separates SemCor's mean from the project's on a categorical axis."""


class _View(StrEnum):
    """The keys of `CHART_VIEWS`."""

    LINES = "lines"
    SENSES = "senses"
    RESIDUALS = "residuals"


class DominanceChartData(NamedTuple):
    """The values that a dominance chart plots."""

    points: Sequence[LemmaDominance]
    semcor_points: Sequence[LemmaDominance]
    curves: DominanceCurves


def _get_sense_class(point: LemmaDominance) -> str:
    return _SENSE_CLASSES[min(point.senses, len(_SENSE_CLASSES)) - 1]


def _get_style_index(sense_class: str) -> int:
    if sense_class == "1":
        return GREY
    return _SENSE_CLASSES.index(sense_class) - 1


def _format_sense_class(sense_class: str) -> str:
    return "1 sense" if sense_class == "1" else f"{sense_class} senses"


def _format_point_label(point: LemmaDominance) -> str:
    sample_size = format_count(point.lines, "line")
    if not point.finished:
        sample_size += " so far"
    prediction = f"model {format_percent(point.expected)}"
    if point.sparse:
        prediction += " (sparse spectrum)"
    sense_count = format_count(point.senses, "sense")
    return f"{point.lemma}: {format_percent(point.observed)} of {sample_size}, {sense_count}; {prediction}"


def _filter_by_sense_class(points: Sequence[LemmaDominance], sense_class: str | None) -> list[LemmaDominance]:
    """Return the points in `sense_class`, or all points if it is None."""
    return [point for point in points if sense_class in (None, _get_sense_class(point))]


def _compute_point_x(point: LemmaDominance, view: _View) -> float:
    if view is not _View.SENSES:
        return point.lines
    jitter = _JITTER_WIDTH * (hash_to_unit_interval(point.lemma) - 0.5)
    return _SENSE_CLASSES.index(_get_sense_class(point)) + jitter


def _compute_point_y(point: LemmaDominance, view: _View) -> float:
    if view is _View.RESIDUALS and point.expected is not None:
        return point.observed - point.expected
    return point.observed


def _compute_mean_x(mean: ClassMean, view: _View, is_semcor: bool) -> float:
    if view is not _View.SENSES:
        return mean.mean_lines
    offset = _SEMCOR_X_OFFSET if is_semcor else 0
    return _SENSE_CLASSES.index(mean.senses) + offset


def _build_point_series(points: Sequence[LemmaDominance], view: _View) -> list[ChartSeries]:
    """Build a series of lemmas for each non-empty sense class."""
    all_series = []
    for sense_class in _SENSE_CLASSES:
        class_points = _filter_by_sense_class(points, sense_class)
        if not class_points:
            continue
        series = ChartSeries(
            name=f"Lemmas, {_format_sense_class(sense_class)}",
            kind=POINTS,
            x=[_compute_point_x(point, view) for point in class_points],
            y=[_compute_point_y(point, view) for point in class_points],
            look=_get_style_index(sense_class),
            labels=[_format_point_label(point) for point in class_points],
            lemmas=[point.lemma for point in class_points],
            hollow=[not point.finished for point in class_points],
        )
        all_series.append(series)
    return all_series


def _format_mean_label(title: str, mean: ClassMean) -> str:
    lemma_count = format_count(mean.lemmas, "lemma")
    return f"{title}: {lemma_count} with {_format_sense_class(mean.senses)}, {format_percent(mean.observed, 1)}"


def _build_mean_series(points: Sequence[LemmaDominance], view: _View, is_semcor: bool) -> list[ChartSeries]:
    """Build a series of class means for each sense class. Means of too few lemmas are omitted."""
    title = "SemCor" if is_semcor else "Mean"
    means = compute_class_means(points, by_size=view is not _View.SENSES)
    plotted_means = [mean for mean in means if mean.lemmas >= _MIN_LEMMAS_PER_MEAN]
    all_series = []
    for sense_class in _SENSE_CLASSES:
        class_means = [mean for mean in plotted_means if mean.senses == sense_class]
        if not class_means:
            continue
        estimates = np.array([(mean.observed, mean.low, mean.high) for mean in class_means]).T
        if view is _View.RESIDUALS:
            estimates -= [mean.expected for mean in class_means]
        y_values, lower_bounds, upper_bounds = estimates.tolist()
        series = ChartSeries(
            name=f"{title}, {_format_sense_class(sense_class)}",
            kind=MEANS,
            x=[_compute_mean_x(mean, view, is_semcor) for mean in class_means],
            y=y_values,
            low=lower_bounds,
            high=upper_bounds,
            look=_get_style_index(sense_class),
            labels=[_format_mean_label(title, mean) for mean in class_means],
            hollow=[is_semcor] * len(class_means),
        )
        all_series.append(series)
    return all_series


def _build_observed_series(data: DominanceChartData, layers: Layers, view: _View) -> list[ChartSeries]:
    """Build the series for the lemmas, SemCor's means and the project's means, as `layers` enables them."""
    points = _filter_by_sense_class(data.points, layers.senses)
    if view is _View.RESIDUALS:
        points = [point for point in points if point.expected is not None]
    series = []
    if layers.lemmas:
        series += _build_point_series(points, view)
    if layers.semcor:
        semcor_points = _filter_by_sense_class(data.semcor_points, layers.senses)
        series += _build_mean_series(semcor_points, view, is_semcor=True)
    if layers.means:
        series += _build_mean_series(points, view, is_semcor=False)
    return series


def _build_model_series(
    name: str, x_values: Sequence[float], predictions: np.ndarray, style_index: int, layers: Layers
) -> ChartSeries:
    """Build a curve. `predictions` has three rows: expected values, lower bounds and upper bounds."""
    expected, low, high = predictions.tolist()
    if layers.bands:
        return ChartSeries(name=name, kind=BAND, x=x_values, y=expected, low=low, high=high, look=style_index)
    return ChartSeries(name=name, kind=LINE, x=x_values, y=expected, look=style_index)


def _build_line_count_axis(points: Sequence[LemmaDominance]) -> ChartAxis:
    line_counts = [point.lines for point in points]
    lower_limit = min([_DEFAULT_MIN_LINE_COUNT, *line_counts])
    upper_limit = max([CURVE_LINE_COUNT, *line_counts])
    return ChartAxis("Lines tagged", log=True, limits=(lower_limit, upper_limit))


def _build_proportion_axis(points: Sequence[LemmaDominance]) -> ChartAxis:
    proportions = [point.observed for point in points]
    lower_limit = min([_DEFAULT_MIN_PROPORTION, *proportions])
    return ChartAxis("Share of the commonest sense", percent=True, limits=(lower_limit, 1))


def _build_by_lines_chart(data: DominanceChartData, layers: Layers) -> Chart:
    """Plot dominance against line count, with a curve for each of `MODELLED_SENSE_COUNTS`."""
    curves = data.curves
    line_counts = np.arange(2, curves.expected.shape[1])
    is_sparse = curves.sparse[line_counts]
    series = []
    for sense_count in MODELLED_SENSE_COUNTS:
        sense_class = str(sense_count)
        if layers.senses not in (None, sense_class):
            continue
        tables = (curves.expected, curves.low, curves.high)
        predictions = np.array([table[sense_count - 1, line_counts] for table in tables])
        predictions[:, is_sparse] = np.nan
        name = f"Model, {sense_count} senses"
        style_index = _get_style_index(sense_class)
        series.append(_build_model_series(name, line_counts.tolist(), predictions, style_index, layers))
    series += _build_observed_series(data, layers, _View.LINES)

    caption = COUNTING_METHOD_CAPTION
    if layers.bands:
        caption += " Shading holds 90% of the model's words; bars are 95% intervals."
    if is_sparse.any():
        first_sparse_count = line_counts[is_sparse][0]
        caption += (
            f" The spectrum is too sparse at {first_sparse_count:,} lines and at some larger sizes: "
            "no curve is drawn there."
        )
    points = _filter_by_sense_class(data.points, layers.senses)
    return Chart(
        name="dominance by lines",
        x=_build_line_count_axis(points),
        y=_build_proportion_axis(points),
        series=series,
        caption=caption,
    )


def _compute_mean_prediction(points: Sequence[LemmaDominance]) -> np.ndarray:
    """Return the means of `expected`, `low` and `high`, or NaNs if no point has a prediction."""
    predictions = [(point.expected, point.low, point.high) for point in points if point.expected is not None]
    if not predictions:
        return np.full(3, math.nan)
    return np.array(predictions, float).mean(axis=0)


def _build_by_senses_chart(data: DominanceChartData, layers: Layers) -> Chart:
    """Plot dominance by sense class. The curve and band are the means of the predictions for each class's lemmas."""
    class_predictions = []
    for sense_class in _SENSE_CLASSES:
        class_points = _filter_by_sense_class(data.points, sense_class)
        class_predictions.append(_compute_mean_prediction(class_points))
    predictions = np.array(class_predictions).T
    model_series = _build_model_series("Model", range(len(_SENSE_CLASSES)), predictions, GREY, layers)
    points = _filter_by_sense_class(data.points, layers.senses)
    return Chart(
        name="dominance by senses",
        x=ChartAxis("Senses attested", categories=_SENSE_CLASSES),
        y=_build_proportion_axis(points),
        series=[model_series, *_build_observed_series(data, layers, _View.SENSES)],
        caption=f"{COUNTING_METHOD_CAPTION} The model's line and band are averaged over these lemmas' own sizes.",
    )


def _build_residuals_chart(data: DominanceChartData, layers: Layers) -> Chart:
    """Plot observed minus expected dominance against line count."""
    x_axis = _build_line_count_axis(_filter_by_sense_class(data.points, layers.senses))
    zero_line = ChartSeries(name="Model", kind=LINE, x=x_axis.limits or (), y=(0, 0), look=GREY)
    caption = f"Below the line, the commonest sense is less dominant than the model expects. {COUNTING_METHOD_CAPTION}"
    return Chart(
        name="residuals",
        x=x_axis,
        y=ChartAxis("Observed less expected share", percent=True),
        series=[zero_line, *_build_observed_series(data, layers, _View.RESIDUALS)],
        caption=caption,
    )


def build_dominance_chart(view: str, data: DominanceChartData, layers: Layers) -> Chart:
    """Build the chart for `view`, a key of `CHART_VIEWS`."""
    match _View(view):
        case _View.LINES:
            return _build_by_lines_chart(data, layers)
        case _View.SENSES:
            return _build_by_senses_chart(data, layers)
        case _View.RESIDUALS:
            return _build_residuals_chart(data, layers)
