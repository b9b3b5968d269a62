"""Draw a `Chart` with pyqtgraph."""

import html
from collections.abc import Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QBrush, QColor, QPen
from PySide6.QtWidgets import QSizePolicy

from sensetag.gui.common import theme
from sensetag.gui.common.widgets import format_tooltip
from sensetag.records.charts import (
    BAND,
    BARS,
    GREY,
    LINE,
    MEANS,
    POINTS,
    Chart,
    ChartAxis,
    ChartSeries,
    compute_ticks,
    is_axis_crowded,
)

_SYMBOLS = ("o", "s", "t1", "p", "d")
_SQUARE_SYMBOL = "s"
_LINE_STYLES = (Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DashDotLine)
_GREY_COLOUR = "#8A94A3"

_MAX_SPARSE_POINT_COUNT = 400
"""A chart with more points than this is dense, and draws them small and translucent."""
_MARKER_SIZES = {POINTS: 9, MEANS: 12, BARS: 7}
_DENSE_MARKER_SIZE = 5
_HOVER_SIZE_INCREASE = 5

_OPAQUE_ALPHA = 255
_MARKER_FILL_ALPHA = 220
_DENSE_MARKER_ALPHA = 70
_GRID_ALPHA = 35
_BAND_ALPHA = 26

_MIN_CATEGORY_SLOTS = 5
_AXIS_MARGIN_PROPORTION = 0.03
_EMPTY_RANGE_MARGIN = 0.1


class _Layer(IntEnum):
    """The z-order of a chart's items."""

    AXES = -100
    POINTS = 1
    LINES = 2
    ERROR_BARS = 3
    ESTIMATES = 4
    HIGHLIGHT = 5


class _MarkerStyle(NamedTuple):
    symbol: str
    size: int
    outline_colour: QColor
    pen: QPen
    solid_brush: QBrush
    hollow_brush: QBrush


def _get_series_colour(series: ChartSeries, alpha: int = _OPAQUE_ALPHA) -> QColor:
    colour = QColor(_GREY_COLOUR) if series.look == GREY else theme.get_sense_colour(series.look)
    colour.setAlpha(alpha)
    return colour


def _convert_to_coordinates(axis: ChartAxis, values: Sequence[float]) -> np.ndarray:
    """Return the plot coordinates of `values`, which are their logarithms on a log axis."""
    array = np.array(values, float)
    return np.log10(array) if axis.log else array


def _compute_axis_range(axis: ChartAxis, values: Sequence[float]) -> tuple[float, float]:
    """Return the lowest and highest coordinates to show, margins included."""
    if axis.categories:
        category_count = len(axis.categories)
        margin = max(0, _MIN_CATEGORY_SLOTS - category_count) / 2
        return -0.5 - margin, category_count - 0.5 + margin
    coordinates = _convert_to_coordinates(axis, axis.limits or values)
    coordinates = coordinates[np.isfinite(coordinates)]
    if not coordinates.size:
        coordinates = np.array([0, 1])
    low = coordinates.min()
    high = coordinates.max()
    margin = _AXIS_MARGIN_PROPORTION * (high - low) or _EMPTY_RANGE_MARGIN
    return low - margin, high + margin


def _choose_marker_style(series: ChartSeries, is_chart_dense: bool, colours: theme.ThemeColours) -> _MarkerStyle:
    size = _MARKER_SIZES[series.kind]
    outline_alpha = _OPAQUE_ALPHA
    fill_alpha = _MARKER_FILL_ALPHA
    if is_chart_dense and series.kind == POINTS:
        size = _DENSE_MARKER_SIZE
        outline_alpha = _DENSE_MARKER_ALPHA
        fill_alpha = _DENSE_MARKER_ALPHA

    if series.kind == POINTS or any(series.hollow):
        outline_colour = _get_series_colour(series, outline_alpha)
    else:
        outline_colour = QColor(colours.text)

    if series.kind == MEANS:
        pen = pg.mkPen(outline_colour, width=1.5)
        hollow_brush = pg.mkBrush(colours.base)
    else:
        pen = pg.mkPen(outline_colour, width=1)
        hollow_brush = pg.mkBrush(None)

    symbol = _SQUARE_SYMBOL if series.kind == BARS else _SYMBOLS[series.look % len(_SYMBOLS)]
    return _MarkerStyle(
        symbol=symbol,
        size=size,
        outline_colour=outline_colour,
        pen=pen,
        solid_brush=pg.mkBrush(_get_series_colour(series, fill_alpha)),
        hollow_brush=hollow_brush,
    )


def _create_legend_marker(series: ChartSeries, style: _MarkerStyle) -> pg.ScatterPlotItem:
    brush = pg.mkBrush(_get_series_colour(series))
    if series.kind == MEANS and any(series.hollow):
        brush = style.hollow_brush
    size = 7 if series.kind == POINTS else 11
    return pg.ScatterPlotItem(symbol=style.symbol, size=size, pen=style.pen, brush=brush)


class ChartWidget(pg.PlotWidget):
    """A plot that cannot be panned or zoomed.

    `colours` defaults to the current theme. A `compact` plot has fewer ticks and no axis titles. `pen_scale`
    multiplies pen widths, which do not grow when the plot is painted at a larger scale; 0 means the device pixel ratio.
    """

    lemma_clicked = Signal(str)

    # A class attribute, because Qt sends change events before `__init__` has finished.
    chart: Chart | None = None

    def __init__(
        self, name: str, colours: theme.ThemeColours | None = None, compact: bool = False, pen_scale: int = 0
    ) -> None:
        super().__init__(enableMenu=False)
        self._pen_scale = pen_scale or round(self.devicePixelRatioF())
        self._fixed_colours = colours
        self._is_compact = compact
        self._highlighted_lemma = ""
        self.setAccessibleName(name)
        self.setAntialiasing(True)
        self.hideButtons()
        self.setMouseEnabled(False, False)
        self.setBackground(self._get_colours().base)

        self._legend = pg.LegendItem(verSpacing=-5)
        self._legend.setFlag(self._legend.GraphicsItemFlag.ItemIgnoresTransformations, False)
        self._legend.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        plot_layout = self.getPlotItem().layout
        plot_layout.setContentsMargins(4, 10, 4, 4)
        plot_layout.addItem(self._legend, 2, 3, Qt.AlignmentFlag.AlignVCenter)
        self._highlight_ring = pg.ScatterPlotItem(size=19, brush=None)

    def _get_colours(self) -> theme.ThemeColours:
        return self._fixed_colours or theme.get_theme_colours()

    def changeEvent(self, event: QEvent) -> None:
        """Redraw the chart when the theme changes."""
        if event.type() == QEvent.Type.PaletteChange and self.chart:
            self.draw_chart(self.chart)
        super().changeEvent(event)

    def draw_chart(self, chart: Chart) -> None:
        """Replace the plot's content with `chart`."""
        self.chart = chart
        colours = self._get_colours()
        self.setAccessibleDescription(chart.caption)
        self.clear()
        self._legend.clear()
        self._legend.setLabelTextColor(colours.text)
        self.setBackground(colours.base)

        self._draw_all_series(chart)
        for legend_sample, _ in self._legend.items:
            legend_sample.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

        self._highlight_ring.setPen(colours.text, width=1.5)
        self._highlight_ring.setZValue(_Layer.HIGHLIGHT)
        self.addItem(self._highlight_ring)
        self.highlight_lemma(self._highlighted_lemma)

        x_values: list[float] = []
        y_values: list[float] = []
        for series in chart.series:
            x_values.extend(series.x)
            y_values.extend(series.y)
        self._configure_axis("bottom", chart.x, x_values)
        self._configure_axis("left", chart.y, y_values)

    def _draw_all_series(self, chart: Chart) -> None:
        point_count = sum(len(series.x) for series in chart.series if series.kind == POINTS)
        is_chart_dense = point_count > _MAX_SPARSE_POINT_COUNT
        for series in chart.series:
            x = _convert_to_coordinates(chart.x, series.x)
            y = _convert_to_coordinates(chart.y, series.y)
            if series.kind in (LINE, BAND):
                legend_sample = self._draw_line(series, x, y)
            else:
                style = _choose_marker_style(series, is_chart_dense, self._get_colours())
                self._draw_bars(series, x, y, style)
                self._draw_markers(series, x, y, style)
                legend_sample = _create_legend_marker(series, style)
            if series.listed:
                self._legend.addItem(legend_sample, html.escape(series.name))

    def _configure_axis(self, side: Literal["bottom", "left"], axis: ChartAxis, values: Sequence[float]) -> None:
        colours = self._get_colours()
        low, high = _compute_axis_range(axis, values)
        if side == "bottom":
            self.setXRange(low, high, padding=0)
        else:
            self.setYRange(low, high, padding=0)

        axis_item = self.getAxis(side)
        axis_item.enableAutoSIPrefix(False)
        axis_item.setPen(colours.muted, width=self._pen_scale)
        axis_item.setTickPen(colours.muted, width=self._pen_scale)
        if axis.categories:
            axis_item.setStyle(hideOverlappingLabels=False, textFillLimits=[(0, 9)])
            axis_item.setGrid(False)
        else:
            axis_item.setStyle(hideOverlappingLabels=True, textFillLimits=[(0, 0.8)])
            axis_item.setGrid(_GRID_ALPHA)
        axis_item.setTextPen(colours.text)
        max_tick_count = 5 if self._is_compact else 9
        axis_item.setTicks([compute_ticks(axis, low, high, max_tick_count)])
        axis_item.setLabel(html.escape(axis.title), color=colours.text)
        axis_item.showLabel(not self._is_compact)
        axis_item.setZValue(_Layer.AXES)
        if side == "bottom":
            # Crowded labels alternate between two rows. None restores the automatic height.
            height = 4 * self.fontMetrics().height() if is_axis_crowded(axis) else None
            axis_item.setHeight(height)

    def _draw_line(self, series: ChartSeries, x: np.ndarray, y: np.ndarray) -> pg.PlotDataItem:
        line_style = _LINE_STYLES[max(series.look, 0) % len(_LINE_STYLES)]
        pen = pg.mkPen(_get_series_colour(series), width=2 * self._pen_scale, style=line_style)
        curve = self.plot(x, y, pen=pen, connect="finite", antialias=True)
        curve.setZValue(_Layer.LINES)
        if series.kind == BAND:
            self._draw_band(series, x, y)
        return curve

    def _draw_band(self, series: ChartSeries, x: np.ndarray, y: np.ndarray) -> None:
        """Shade from `series.low` to `series.high` along each run of finite `y` values."""
        is_run_boundary = np.diff(np.isfinite(y), prepend=False, append=False)
        runs = np.flatnonzero(is_run_boundary).reshape(-1, 2)
        for start, stop in runs.tolist():
            low_curve = pg.PlotCurveItem(x[start:stop], np.array(series.low[start:stop]))
            high_curve = pg.PlotCurveItem(x[start:stop], np.array(series.high[start:stop]))
            self.addItem(pg.FillBetweenItem(low_curve, high_curve, brush=_get_series_colour(series, _BAND_ALPHA)))

    def _draw_bars(self, series: ChartSeries, x: np.ndarray, y: np.ndarray, style: _MarkerStyle) -> None:
        """Draw the bars of a bar chart, and the error bars of a series that has intervals."""
        if series.kind == BARS:
            self.addItem(
                pg.BarGraphItem(x=x, height=y, width=0.7, brush=_get_series_colour(series), pen=pg.mkPen(None))
            )
        if series.low:
            error_bars = pg.ErrorBarItem(
                x=x,
                y=y,
                top=np.array(series.high) - y,
                bottom=y - np.array(series.low),
                pen=pg.mkPen(style.outline_colour, width=1.5 * self._pen_scale),
            )
            error_bars.setZValue(_Layer.ERROR_BARS)
            self.addItem(error_bars)

    def _draw_markers(self, series: ChartSeries, x: np.ndarray, y: np.ndarray, style: _MarkerStyle) -> None:
        """Draw a marker at each finite point. A marker's data is its index in `series`."""
        point_indexes = np.flatnonzero(np.isfinite(y))
        brush: QBrush | list[QBrush] = style.solid_brush
        if any(series.hollow):
            brush = [
                style.hollow_brush if series.hollow[index] else style.solid_brush for index in point_indexes.tolist()
            ]
        markers = pg.ScatterPlotItem(
            x[point_indexes],
            y[point_indexes],
            data=point_indexes,
            brush=brush,
            symbol=style.symbol,
            size=style.size,
            pen=style.pen,
            hoverable=bool(series.labels),
            hoverSize=style.size + _HOVER_SIZE_INCREASE,
            tip=lambda x, y, data: format_tooltip(series.labels[data]),
        )
        if series.kind == POINTS and not series.low:
            markers.setZValue(_Layer.POINTS)
        else:
            markers.setZValue(_Layer.ESTIMATES)

        def emit_clicked_lemma(_item: object, spots: Sequence[pg.SpotItem], _event: object) -> None:
            self.lemma_clicked.emit(series.lemmas[spots[0].data()])

        if series.lemmas:
            markers.sigClicked.connect(emit_clicked_lemma)
        self.addItem(markers)

    def get_lemma_coordinates(self, lemma: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the x and y plot coordinates of the points of `lemma`, one for each series that contains it."""
        if self.chart is None:
            return np.empty(0), np.empty(0)
        x_values = []
        y_values = []
        for series in self.chart.series:
            if lemma in series.lemmas:
                point_index = series.lemmas.index(lemma)
                x_values.append(series.x[point_index])
                y_values.append(series.y[point_index])
        return _convert_to_coordinates(self.chart.x, x_values), _convert_to_coordinates(self.chart.y, y_values)

    def highlight_lemma(self, lemma: str) -> None:
        """Draw a ring around the points of `lemma`, in this chart and in later ones."""
        self._highlighted_lemma = lemma
        x, y = self.get_lemma_coordinates(lemma)
        self._highlight_ring.setData(x, y)
