"""Charts of one lemma's senses, of its senses by domain, and of a frequency spectrum."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from sensetag.dominance.methods.spectra import FrequencySpectrum
from sensetag.dominance.records.domains import DomainSense, DomainStudy
from sensetag.dominance.records.sense_profile import SenseProfile
from sensetag.project.methods.intervals import compute_wilson_interval
from sensetag.records.charts import BARS, GREY, LINE, POINTS, Chart, ChartAxis, ChartSeries
from sensetag.records.formatting import format_count, format_percent

_MAX_PLOTTED_FREQUENCY = 1000
_MAX_LEGEND_ENTRIES = 8


class SenseLabel(NamedTuple):
    """The identification of a sense in a chart."""

    entry_index: int
    """The sense's zero-based index in the lemma's entry, which determines its number and colour."""
    text: str


def build_sense_distribution_chart(lemma: str, profile: SenseProfile, labels: Mapping[str, SenseLabel]) -> Chart:
    """Plot a bar for each sense's proportion. `labels` is keyed by sense id."""
    all_series = []
    sense_numbers = []
    for rank, proportion in enumerate(profile.shares):
        label = labels[proportion.sense]
        line_count = format_count(proportion.lines, "line")
        interval = f"{format_percent(proportion.low)} to {format_percent(proportion.high)}"
        series = ChartSeries(
            name=label.text,
            kind=BARS,
            x=[rank],
            y=[proportion.share],
            low=[proportion.low],
            high=[proportion.high],
            look=label.entry_index,
            labels=[f"{label.text}: {line_count}, {format_percent(proportion.share)} ({interval})"],
            listed=rank < _MAX_LEGEND_ENTRIES,
        )
        all_series.append(series)
        sense_numbers.append(str(label.entry_index + 1))
    return Chart(
        name=f"{lemma} senses",
        x=ChartAxis("Sense", categories=sense_numbers),
        y=ChartAxis("Share of the lines", percent=True, limits=(0, 1)),
        series=all_series,
        caption="Bars are 95% Wilson intervals.",
    )


def build_sense_accumulation_chart(lemma: str, profile: SenseProfile) -> Chart:
    """Plot the observed and expected numbers of distinct senses against the number of lines read."""
    line_counts = range(1, profile.lines + 1)
    return Chart(
        name=f"{lemma} senses found",
        x=ChartAxis("Lines read"),
        y=ChartAxis("Senses found", limits=(0, len(profile.shares) + 1)),
        series=[
            ChartSeries(name="As read", kind=LINE, x=line_counts, y=profile.found),
            ChartSeries(name="Mean over orders", kind=LINE, x=line_counts, y=profile.expected, look=1),
        ],
        caption="The more lines, the more senses.",
    )


def _format_domain_label(row: DomainSense) -> str:
    line_count = format_count(row.lines, "line")
    document_count = format_count(row.documents, "document")
    return f"{row.domain}: {row.sense_lines} of {line_count}, in {document_count}"


def _build_domain_series(label: SenseLabel, rows_by_index: Mapping[int, DomainSense]) -> ChartSeries:
    """Build the bars of the domains in which one sense is the commonest, keyed by their index on the x axis."""
    rows = rows_by_index.values()
    intervals = [compute_wilson_interval(row.sense_lines, row.lines) for row in rows]
    lower_bounds, upper_bounds = zip(*intervals, strict=True)
    return ChartSeries(
        name=label.text,
        kind=BARS,
        x=tuple(rows_by_index),
        y=tuple(row.share for row in rows),
        low=lower_bounds,
        high=upper_bounds,
        look=label.entry_index,
        labels=tuple(_format_domain_label(row) for row in rows),
    )


def build_domain_dominance_chart(lemma: str, study: DomainStudy, field: str, labels: Mapping[str, SenseLabel]) -> Chart:
    """Plot the proportion of the commonest sense of `lemma` in each domain. `labels` is keyed by sense id."""
    lemma_rows = [row for row in study.senses if row.lemma == lemma]
    rows_by_sense: defaultdict[str, dict[int, DomainSense]] = defaultdict(dict)
    for domain_index, row in enumerate(lemma_rows):
        rows_by_sense[row.sense][domain_index] = row
    return Chart(
        name=f"{lemma} by {field}",
        x=ChartAxis(field, categories=[row.domain for row in lemma_rows]),
        y=ChartAxis("Share of the commonest sense", percent=True, limits=(0, 1)),
        series=[_build_domain_series(labels[sense_id], rows) for sense_id, rows in rows_by_sense.items()],
        caption="Intervals take lines as independent, so they are too narrow.",
    )


def _compute_plotted_counts(spectrum: FrequencySpectrum, is_smoothed: bool) -> np.ndarray:
    """Return V(1), V(2), ..., with NaN for zero, which a logarithmic axis cannot show."""
    item_counts = replace(spectrum, is_smoothed=is_smoothed).compute_item_counts(_MAX_PLOTTED_FREQUENCY)[1:]
    return np.where(item_counts > 0, item_counts, np.nan)


def build_spectrum_chart(name: str, spectrum: FrequencySpectrum) -> Chart:
    """Plot the raw and smoothed item counts of `spectrum` on logarithmic axes."""
    frequencies = range(1, _MAX_PLOTTED_FREQUENCY + 1)
    raw_counts = _compute_plotted_counts(spectrum, is_smoothed=False)
    if spectrum.counts is None:
        relative_counts = raw_counts / raw_counts[0]
        series = [ChartSeries(name="Zipf, for V(1) = 1", kind=LINE, x=frequencies, y=relative_counts.tolist())]
    else:
        smoothed_counts = _compute_plotted_counts(spectrum, is_smoothed=True)
        series = [
            ChartSeries(name="Raw", kind=POINTS, x=frequencies, y=raw_counts.tolist(), look=GREY),
            ChartSeries(name="Smoothed", kind=LINE, x=frequencies, y=smoothed_counts.tolist()),
        ]
    return Chart(
        name=f"{name} spectrum",
        x=ChartAxis("Frequency", log=True),
        y=ChartAxis("Items with that frequency", log=True),
        series=series,
        caption="Smoothing takes the mean over a seventh of the frequency's size, as in the 2004 paper's footnote 2.",
    )
