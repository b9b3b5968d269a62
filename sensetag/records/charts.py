"""Charts as data, which the window and the report draw, and which can be saved as PNG, PDF or CSV."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

# The values of `ChartSeries.kind`.
LINE = "line"
BAND = "band"
POINTS = "points"
MEANS = "means"
BARS = "bars"

GREY = -1
"""The value of `ChartSeries.look` that selects grey instead of one of `SENSE_COLOURS`."""
CHART_VIEWS = {"lines": "By lines", "senses": "By senses", "residuals": "Residuals"}
"""The label of each view of the dominance chart."""
SENSE_COLOURS = (
    "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#882255", "#44AA99", "#5B4FB5",
)  # fmt: skip
"""Okabe and Ito's colour-blind-safe palette, then part of Paul Tol's. A colour is always shown with a number."""

_MAX_SINGLE_ROW_CHARACTERS = 70
_MAX_CATEGORY_LABEL_LENGTH = 16
_TICK_MULTIPLIERS = (1, 2, 5)
_MAX_SUBDIVIDED_DECADES = 4
_MAX_TICK_EXPONENT = 8


@dataclass(frozen=True)
class ChartAxis:
    """The title, scale and range of one axis."""

    title: str
    log: bool = False
    """Whether the scale is logarithmic."""
    percent: bool = False
    """Whether the values are proportions, to be labelled as percentages."""
    categories: Sequence[str] = ()
    """The labels of positions 0, 1, 2 and so on. Empty for a numeric axis."""
    limits: tuple[float, float] | None = None
    """The minimum and maximum, or None to derive them from the data."""


def is_axis_crowded(axis: ChartAxis) -> bool:
    """Return whether the category labels of `axis` are too long for one row."""
    max_label_length = max(map(len, axis.categories), default=0)
    return len(axis.categories) * max_label_length > _MAX_SINGLE_ROW_CHARACTERS


def _compute_category_ticks(axis: ChartAxis) -> list[tuple[float, str]]:
    """Return one tick per category. On a crowded axis, the labels alternate between two rows."""
    is_crowded = is_axis_crowded(axis)
    ticks: list[tuple[float, str]] = []
    for index, category in enumerate(axis.categories):
        label = category[:_MAX_CATEGORY_LABEL_LENGTH]
        if is_crowded and index % 2 == 1:
            label = "\n" + label
        ticks.append((index, label))
    return ticks


def _compute_log_ticks(low: float, high: float) -> list[tuple[float, str]]:
    multipliers = (1,) if high - low > _MAX_SUBDIVIDED_DECADES else _TICK_MULTIPLIERS
    exponents = range(math.floor(low), math.ceil(high) + 1)
    ticks = []
    for exponent, multiplier in product(exponents, multipliers):
        value = multiplier * 10.0**exponent
        label = f"{value:,.0f}" if value >= 1 else f"{value:g}"
        ticks.append((math.log10(value), label))
    return ticks


def _compute_linear_ticks(axis: ChartAxis, low: float, high: float, max_interval_count: int) -> list[tuple[float, str]]:
    min_exponent = -2 if axis.percent else 0
    exponents = range(min_exponent, _MAX_TICK_EXPONENT + 1)
    candidate_steps = [multiplier * 10.0**exponent for exponent, multiplier in product(exponents, _TICK_MULTIPLIERS)]
    step = next(candidate for candidate in candidate_steps if (high - low) / candidate <= max_interval_count)
    label_format = ".0%" if axis.percent else ",.0f"
    ticks = []
    for multiple in range(math.ceil(low / step), math.floor(high / step) + 1):
        value = step * multiple
        ticks.append((value, format(value, label_format)))
    return ticks


def compute_ticks(axis: ChartAxis, low: float, high: float, max_interval_count: int) -> list[tuple[float, str]]:
    """Return the position and label of each tick for the range from `low` to `high`.

    On a logarithmic axis, `low`, `high` and the positions are base-10 logarithms.
    `max_interval_count` limits the number of intervals between ticks on a linear axis.
    """
    if axis.categories:
        return _compute_category_ticks(axis)
    if axis.log:
        return _compute_log_ticks(low, high)
    return _compute_linear_ticks(axis, low, high, max_interval_count)


@dataclass(frozen=True)
class ChartSeries:
    """One data series. Each sequence is either empty or parallel to `x`."""

    name: str
    kind: str
    """`LINE`, `BAND` (a line with a shaded interval), `POINTS`, or `MEANS` or `BARS` (both with intervals)."""
    x: Sequence[float]
    y: Sequence[float]
    """NaN is drawn as a gap."""
    low: Sequence[float] = ()
    """The lower bound of each point's interval."""
    high: Sequence[float] = ()
    """The upper bound of each point's interval."""
    look: int = 0
    """A style index. It selects a colour, a symbol and a dash pattern, so that colour is never the only cue."""
    labels: Sequence[str] = ()
    """The description of each point."""
    lemmas: Sequence[str] = ()
    """The lemma that each point represents."""
    hollow: Sequence[bool] = ()
    """Whether each point's symbol is unfilled."""
    listed: bool = True
    """Whether the series appears in the legend."""


def _get_point_value[Value](values: Sequence[Value], index: int) -> Value | None:
    """Return `values[index]`, or None if it is missing or NaN."""
    if index >= len(values):
        return None
    value = values[index]
    is_nan = value != value
    return None if is_nan else value


@dataclass(frozen=True)
class Chart:
    """Two axes and the series that are drawn on them."""

    name: str
    x: ChartAxis
    y: ChartAxis
    series: Sequence[ChartSeries]
    caption: str = ""

    def to_rows(self) -> list[dict[str, object]]:
        """Return one row, keyed by column name, for each point that is drawn."""
        rows: list[dict[str, object]] = []
        for series in self.series:
            for index, x_value in enumerate(series.x):
                y_value = _get_point_value(series.y, index)
                if y_value is None:
                    continue
                x_cell = self.x.categories[round(x_value)] if self.x.categories else x_value
                rows.append(
                    {
                        "series": series.name,
                        "lemma": _get_point_value(series.lemmas, index),
                        self.x.title: x_cell,
                        self.y.title: y_value,
                        "low": _get_point_value(series.low, index),
                        "high": _get_point_value(series.high, index),
                    }
                )
        return rows
