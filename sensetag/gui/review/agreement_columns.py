"""The table columns and summary text of the Agreement page."""

from collections.abc import Callable
from typing import NamedTuple

from sensetag.collaboration.records import AgreementStatistics, SenseMerge
from sensetag.gui.common.tables import TableColumn
from sensetag.records.formatting import format_count, format_decimal, format_percent


class AgreementRow(NamedTuple):
    """The agreement within one group of lines: a lemma, a cell, a pair of annotators or an origin."""

    name: str
    statistics: AgreementStatistics


class _Measure(NamedTuple):
    """An agreement measure: how to read it and its 95% interval, and how to display them."""

    title: str
    tooltip: str
    format_value: Callable[[float | None], str]
    get_value: Callable[[AgreementStatistics], float | None]
    get_interval: Callable[[AgreementStatistics], tuple[float | None, float | None]]

    def format_interval(self, statistics: AgreementStatistics) -> str:
        """Return the interval as text, or a dash if it is undefined."""
        low, high = self.get_interval(statistics)
        if low is None or high is None:
            return "–"
        return f"{self.format_value(low)} to {self.format_value(high)}"

    def build_columns(self) -> list[TableColumn]:
        """Return the columns for the value and the interval of an `AgreementRow`."""
        value_column = TableColumn(
            self.title,
            lambda row: self.get_value(row.statistics),
            width=45,
            numeric=True,
            tooltip=self.tooltip,
            formatter=self.format_value,
        )
        interval_column = TableColumn(
            "95%",
            lambda row: self.format_interval(row.statistics),
            width=92,
            numeric=True,
            tooltip="A bootstrap interval, over lines",
        )
        return [value_column, interval_column]


_OBSERVED = _Measure(
    title="Observed",
    tooltip="How often two tags of one line agree; overlapping sets count in part",
    format_value=format_percent,
    get_value=lambda statistics: statistics.observed,
    get_interval=lambda statistics: (statistics.observed_low, statistics.observed_high),
)
_ALPHA = _Measure(
    title="Alpha",
    tooltip="Krippendorff's alpha: 0 is chance, 1 is perfect",
    format_value=format_decimal,
    get_value=lambda statistics: statistics.alpha,
    get_interval=lambda statistics: (statistics.alpha_low, statistics.alpha_high),
)
_KAPPA = _Measure(
    title="Kappa",
    tooltip="Cohen's kappa, over pairs of annotators",
    format_value=format_decimal,
    get_value=lambda statistics: statistics.kappa,
    get_interval=lambda statistics: (statistics.kappa_low, statistics.kappa_high),
)


def _format_agreement_change(merge: SenseMerge) -> str:
    return f"{format_percent(merge.before)} → {format_percent(merge.after)}"


def _format_alpha_change(merge: SenseMerge) -> str:
    return f"{format_decimal(merge.alpha_before)} → {format_decimal(merge.alpha_after)}"


AGREEMENT_COLUMNS = [
    TableColumn("", lambda row: row.name),
    TableColumn(
        "Items", lambda row: row.statistics.items, width=45, numeric=True, tooltip="Lines with two or more tags"
    ),
    TableColumn(
        "Commonest",
        lambda row: row.statistics.commonest,
        width=45,
        numeric=True,
        tooltip="The commonest sense's share of the tags",
    ),
    *_OBSERVED.build_columns(),
    *_ALPHA.build_columns(),
    *_KAPPA.build_columns(),
]
"""The columns of an `AgreementRow`."""

RELIABILITY_COLUMNS = [
    TableColumn("Annotator", lambda reliability: reliability.annotator),
    TableColumn("Tags", lambda reliability: reliability.labels, width=70, numeric=True),
    TableColumn("Estimated accuracy", lambda reliability: reliability.accuracy, width=70, numeric=True),
]
"""The columns of an `AnnotatorReliability`."""

MERGE_GAIN_COLUMNS = [
    TableColumn("Agreement", _format_agreement_change, width=96, numeric=True),
    TableColumn("Alpha", _format_alpha_change, width=96, numeric=True),
]
"""The columns that show the effect of a `SenseMerge`."""


def format_agreement_summary(statistics: AgreementStatistics) -> str:
    """Return a sentence with every measure and its interval, followed by the remark."""
    measure_texts = []
    for measure in (_OBSERVED, _ALPHA, _KAPPA):
        value_text = measure.format_value(measure.get_value(statistics))
        measure_texts.append(f"{measure.title.lower()} {value_text} ({measure.format_interval(statistics)})")
    return (
        f"On {format_count(statistics.items, 'line')}, "
        f"where the commonest sense has {format_percent(statistics.commonest)} of the tags: "
        f"{', '.join(measure_texts)}. {statistics.remark}"
    )
