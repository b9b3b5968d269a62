"""Render a chart as inline SVG. This needs no Qt, and therefore no display or system library."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sensetag.formats.report.html_page import HtmlElement, build_element
from sensetag.records.charts import BAND, GREY, LINE, MEANS, SENSE_COLOURS, Chart, ChartAxis, ChartSeries, compute_ticks

# Coordinates and sizes are in pixels, with the origin at the top left.
_WIDTH = 980
_HEIGHT = 400
_PLOT_LEFT = 64
_PLOT_RIGHT = 790
_PLOT_TOP = 10
_PLOT_BOTTOM = 352
_TEXT_BASELINE_OFFSET = 4
"""Centres a line of text vertically on a coordinate."""
_X_TICK_LABEL_Y = _PLOT_BOTTOM + 16
_Y_TICK_LABEL_X = _PLOT_LEFT - 6
_X_TITLE_Y = _HEIGHT - 8
_Y_TITLE_X = 14

_LEGEND_LEFT = _PLOT_RIGHT + 14
_LEGEND_TOP = _PLOT_TOP + 14
_LEGEND_LABEL_X = _LEGEND_LEFT + 26
_LEGEND_ROW_HEIGHT = 20
_LEGEND_SYMBOL_WIDTH = 20
_MAX_LEGEND_LABEL_LENGTH = 24

_MAX_TICK_COUNT = 9
_AXIS_MARGIN_PROPORTION = 0.03
_ZERO_RANGE_MARGIN = 0.1

_AXIS_COLOUR = "#1B2430"
_GRID_LINE_COLOUR = "#E6EAEF"
_GREY_SERIES_COLOUR = "#8A94A3"
_BAND_OPACITY = 0.1
_DASH_PATTERNS = ("none", "8 4", "8 3 2 3")

_MARKER_PATHS = (
    "m-1 0a1 1 0 0 0 2 0a1 1 0 0 0 -2 0",  # Circle
    "m-.9 -.9h1.8v1.8h-1.8",  # Square
    "m0 -1.2l1.1 2h-2.2",  # Triangle
    "m0 -1.2l1.2 1.2l-1.2 1.2l-1.2 -1.2",  # Diamond
)
_MARKER_OUTLINE_WIDTH = 1.2
_MEAN_MARKER_SIZE = 5.5
_POINT_MARKER_SIZE = 3.5
_DENSE_MARKER_SIZE = 2.5
_DENSE_MARKER_OPACITY = 0.45
_DENSE_POINT_COUNT = 400
"""A chart with more points draws them smaller and translucent."""

_CURVE_KINDS = (LINE, BAND)


class _Tick(NamedTuple):
    pixel: float
    label: str


class _AxisScale:
    """Maps the data values of one axis to pixel coordinates."""

    def __init__(self, axis: ChartAxis, values: Sequence[float], start_pixel: int, end_pixel: int) -> None:
        self._axis = axis
        self._start_pixel = start_pixel
        self._pixel_span = end_pixel - start_pixel
        self._transform = math.log10 if axis.log else float
        low, high = self._compute_range(values)
        margin = _AXIS_MARGIN_PROPORTION * (high - low) or _ZERO_RANGE_MARGIN
        self._low = low - margin
        self._high = high + margin

    def to_pixel(self, value: float) -> float:
        """Return the coordinate of a data value, clamped to the plot area."""
        return self._interpolate_pixel(self._transform(value))

    def list_ticks(self) -> list[_Tick]:
        """Return the ticks that are within the plot area."""
        ticks = []
        for position, label in compute_ticks(self._axis, self._low, self._high, _MAX_TICK_COUNT):
            if self._low <= position <= self._high:
                ticks.append(_Tick(pixel=self._interpolate_pixel(position), label=label.strip()))
        return ticks

    def _compute_range(self, values: Sequence[float]) -> tuple[float, float]:
        """Return the lowest and highest position to show. On a log axis, positions are logarithms."""
        if self._axis.categories:
            return -0.5, len(self._axis.categories) - 0.5
        range_values = self._axis.limits or values
        positions = [self._transform(value) for value in range_values if math.isfinite(value)]
        return min(positions, default=0), max(positions, default=1)

    def _interpolate_pixel(self, position: float) -> float:
        offset = min(max(position, self._low), self._high) - self._low
        return round(self._start_pixel + self._pixel_span * offset / (self._high - self._low), 1)


def build_svg_figure(chart: Chart) -> HtmlElement:
    """Return a `figure` element with the chart and its caption. Lines, bands, points and means are supported."""
    x_values: list[float] = []
    y_values: list[float] = []
    for series in chart.series:
        x_values += series.x
        y_values += series.y
    x_scale = _AxisScale(chart.x, x_values, _PLOT_LEFT, _PLOT_RIGHT)
    y_scale = _AxisScale(chart.y, y_values, _PLOT_BOTTOM, _PLOT_TOP)
    point_count = sum(len(series.x) for series in chart.series if series.kind not in _CURVE_KINDS)
    is_dense = point_count > _DENSE_POINT_COUNT

    title = build_element("title", chart.name)
    svg = build_element("svg", title, viewBox=f"0 0 {_WIDTH} {_HEIGHT}", width=_WIDTH, role="img")
    svg.extend(_build_axes(chart, x_scale.list_ticks(), y_scale.list_ticks()))
    for series in chart.series:
        if series.kind in _CURVE_KINDS:
            svg.extend(_build_curves(series, x_scale, y_scale))
        else:
            svg.append(_build_marker_group(series, x_scale, y_scale, is_dense))
    svg.extend(_build_legend(chart))
    return build_element("figure", svg, build_element("figcaption", chart.caption))


def _build_axes(chart: Chart, x_ticks: Sequence[_Tick], y_ticks: Sequence[_Tick]) -> Iterator[HtmlElement]:
    """Yield the grid lines, the axis lines, the tick labels and the axis titles."""
    vertical_lines = [f"M{tick.pixel} {_PLOT_TOP}V{_PLOT_BOTTOM}" for tick in x_ticks]
    horizontal_lines = [f"M{_PLOT_LEFT} {tick.pixel}H{_PLOT_RIGHT}" for tick in y_ticks]
    yield build_element("path", d="".join(vertical_lines + horizontal_lines), stroke=_GRID_LINE_COLOUR)
    axis_lines = f"M{_PLOT_LEFT} {_PLOT_TOP}V{_PLOT_BOTTOM}H{_PLOT_RIGHT}"
    yield build_element("path", d=axis_lines, stroke=_AXIS_COLOUR, fill="none")

    for tick in x_ticks:
        yield build_element("text", tick.label, x=tick.pixel, y=_X_TICK_LABEL_Y, text_anchor="middle")
    for tick in y_ticks:
        baseline_y = tick.pixel + _TEXT_BASELINE_OFFSET
        yield build_element("text", tick.label, x=_Y_TICK_LABEL_X, y=baseline_y, text_anchor="end")

    centre_x = (_PLOT_LEFT + _PLOT_RIGHT) / 2
    centre_y = (_PLOT_TOP + _PLOT_BOTTOM) / 2
    yield build_element("text", chart.x.title, x=centre_x, y=_X_TITLE_Y, text_anchor="middle")
    transform = f"translate({_Y_TITLE_X} {centre_y}) rotate(-90)"
    yield build_element("text", chart.y.title, transform=transform, text_anchor="middle")


def _build_legend(chart: Chart) -> Iterator[HtmlElement]:
    listed_series = [series for series in chart.series if series.listed]
    for row_index, series in enumerate(listed_series):
        row_y = _LEGEND_TOP + _LEGEND_ROW_HEIGHT * row_index
        if series.kind in _CURVE_KINDS:
            yield _build_line(series, f"M{_LEGEND_LEFT} {row_y}h{_LEGEND_SYMBOL_WIDTH}")
        else:
            marker_x = _LEGEND_LEFT + _LEGEND_SYMBOL_WIDTH // 2
            yield _build_marker(series, marker_x, row_y, _get_marker_size(series, is_dense=False))
        label = series.name
        if len(label) > _MAX_LEGEND_LABEL_LENGTH:
            label = label[:_MAX_LEGEND_LABEL_LENGTH] + "…"
        yield build_element("text", label, x=_LEGEND_LABEL_X, y=row_y + _TEXT_BASELINE_OFFSET)


def _build_curves(series: ChartSeries, x_scale: _AxisScale, y_scale: _AxisScale) -> Iterator[HtmlElement]:
    """Yield a line, with its band if it has one, for each run of finite values."""

    def format_vertices(indices: Sequence[int], y_values: Sequence[float]) -> str:
        """Format the points at `indices` as path data, with only the last point at each x coordinate."""
        vertex_by_x = {}
        for index in indices:
            x_pixel = x_scale.to_pixel(series.x[index])
            vertex_by_x[x_pixel] = f"{x_pixel},{y_scale.to_pixel(y_values[index])}"
        return " ".join(vertex_by_x.values())

    for is_finite, run in groupby(range(len(series.x)), key=lambda index: math.isfinite(series.y[index])):
        if not is_finite:
            continue
        indices = list(run)
        if series.kind == BAND:
            lower_edge = format_vertices(indices, series.low)
            upper_edge = format_vertices(indices[::-1], series.high)
            outline = f"M{lower_edge} {upper_edge}z"
            yield build_element("path", d=outline, fill=_get_series_colour(series), fill_opacity=_BAND_OPACITY)
        yield _build_line(series, f"M{format_vertices(indices, series.y)}")


def _build_line(series: ChartSeries, path_data: str) -> HtmlElement:
    dash_pattern = _DASH_PATTERNS[max(series.look, 0) % len(_DASH_PATTERNS)]
    colour = _get_series_colour(series)
    return build_element("path", d=path_data, fill="none", stroke=colour, stroke_width=2, stroke_dasharray=dash_pattern)


def _build_marker_group(series: ChartSeries, x_scale: _AxisScale, y_scale: _AxisScale, is_dense: bool) -> HtmlElement:
    """Return a group with a marker for each finite value, and an error bar for each interval."""
    is_translucent = is_dense and series.kind != MEANS
    group = build_element("g", opacity=_DENSE_MARKER_OPACITY if is_translucent else 1)
    marker_size = _get_marker_size(series, is_dense)
    for index, value in enumerate(series.y):
        if not math.isfinite(value):
            continue
        x_pixel = x_scale.to_pixel(series.x[index])
        if series.low and math.isfinite(series.low[index]):
            low_pixel = y_scale.to_pixel(series.low[index])
            high_pixel = y_scale.to_pixel(series.high[index])
            error_bar = f"M{x_pixel} {low_pixel}V{high_pixel}"
            group.append(build_element("path", d=error_bar, stroke=_get_outline_colour(series)))
        is_hollow = bool(series.hollow and series.hollow[index])
        tooltip = series.labels[index] if series.labels else ""
        group.append(_build_marker(series, x_pixel, y_scale.to_pixel(value), marker_size, is_hollow, tooltip))
    return group


def _build_marker(
    series: ChartSeries, x_pixel: float, y_pixel: float, size: float, is_hollow: bool = False, tooltip: str = ""
) -> HtmlElement:
    title = build_element("title", tooltip) if tooltip else None
    shape = _MARKER_PATHS[series.look % len(_MARKER_PATHS)]
    fill_colour = "#FFF" if is_hollow else _get_series_colour(series)
    return build_element(
        "path",
        title,
        d=f"M0 0{shape}z",
        transform=f"translate({x_pixel} {y_pixel}) scale({size})",
        fill=fill_colour,
        stroke=_get_outline_colour(series),
        stroke_width=round(_MARKER_OUTLINE_WIDTH / size, 2),
    )


def _get_marker_size(series: ChartSeries, is_dense: bool) -> float:
    if series.kind == MEANS:
        return _MEAN_MARKER_SIZE
    return _DENSE_MARKER_SIZE if is_dense else _POINT_MARKER_SIZE


def _get_series_colour(series: ChartSeries) -> str:
    if series.look == GREY:
        return _GREY_SERIES_COLOUR
    return SENSE_COLOURS[series.look % len(SENSE_COLOURS)]


def _get_outline_colour(series: ChartSeries) -> str:
    return _AXIS_COLOUR if series.kind == MEANS else _get_series_colour(series)
