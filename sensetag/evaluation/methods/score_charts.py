"""Build the chart of a system's recall by lemma."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sensetag.evaluation.records.scores import RecallStatistic, format_interval
from sensetag.records.charts import POINTS, Chart, ChartAxis, ChartSeries
from sensetag.records.formatting import format_count, format_percent

type RecallByLemma = Mapping[str, RecallStatistic]


def build_lemma_score_chart(
    system_name: str, system_recall: RecallByLemma, recall_by_bound: Mapping[str, RecallByLemma]
) -> Chart:
    """Plot the system and the bounds on each lemma, in ascending order of the system's recall.

    Only the system's series has intervals.
    """
    lemmas = sorted(system_recall, key=lambda lemma: (system_recall[lemma].value, lemma))
    all_series = [_build_series(system_name, system_recall, lemmas, style_index=0)]
    for style_index, (bound_name, bound_recall) in enumerate(recall_by_bound.items(), start=1):
        series = _build_series(bound_name, bound_recall, lemmas, style_index)
        all_series.append(replace(series, low=[], high=[]))
    return Chart(
        name=f"{system_name} by lemma",
        x=ChartAxis("Lemmas, hardest first"),
        y=ChartAxis("Recall", percent=True, limits=(0, 1)),
        series=all_series,
        caption=f"{system_name} on each lemma, with 95% intervals over its lines.",
    )


def _build_series(name: str, recall_by_lemma: RecallByLemma, lemmas: Sequence[str], style_index: int) -> ChartSeries:
    statistics = [recall_by_lemma.get(lemma, RecallStatistic()) for lemma in lemmas]
    labels = []
    for lemma, statistic in zip(lemmas, statistics, strict=True):
        percentage = format_percent(statistic.value)
        interval = format_interval(statistic.low, statistic.high, decimals=0)
        labels.append(f"{lemma}\n{name}: {percentage} ({interval}) of {format_count(statistic.lines, 'line')}")
    return ChartSeries(
        name=name,
        kind=POINTS,
        x=range(1, len(lemmas) + 1),
        y=[_convert_none_to_nan(statistic.value) for statistic in statistics],
        low=[_convert_none_to_nan(statistic.low) for statistic in statistics],
        high=[_convert_none_to_nan(statistic.high) for statistic in statistics],
        look=style_index,
        labels=labels,
        lemmas=lemmas,
    )


def _convert_none_to_nan(value: float | None) -> float:
    return math.nan if value is None else value
