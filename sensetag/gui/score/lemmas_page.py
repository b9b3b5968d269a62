"""The page that shows a system's recall for each lemma."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from PySide6.QtWidgets import QSizePolicy, QWidget

from sensetag.evaluation.records.scores import AGREEMENT_BOUND, RecallStatistic, ScoreCell, format_interval
from sensetag.gui.charts.chart_panel import ChartPanel
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_vbox
from sensetag.records.gold import COMMONEST_SENSE_BOUND

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

_HINT = "Double-click a lemma for the lines that were missed."


class _LemmaRow(NamedTuple):
    lemma: str
    cell: str | None
    system_score: RecallStatistic
    commonest_baseline: float | None
    agreement: float | None


def _format_row_interval(row: _LemmaRow) -> str:
    return format_interval(row.system_score.low, row.system_score.high, 0)


_COLUMNS = [
    TableColumn("Lemma", lambda row: row.lemma),
    TableColumn("Cell", lambda row: row.cell, width=60),
    TableColumn("Lines", lambda row: row.system_score.lines, width=50, numeric=True),
    TableColumn("Recall", lambda row: row.system_score.value, width=55, numeric=True),
    TableColumn("95%", _format_row_interval, width=70, numeric=True, tooltip="For other lines of the lemma"),
    TableColumn(
        "Commonest",
        lambda row: row.commonest_baseline,
        width=60,
        numeric=True,
        tooltip="The lower bound: always the commonest sense",
    ),
    TableColumn(
        "Agreement",
        lambda row: row.agreement,
        width=60,
        numeric=True,
        tooltip="The upper bound: one annotator against another",
    ),
]


def _get_bound_by_lemma(scores: ScoringResults, bound_name: str) -> dict[str, float | None]:
    """Return the recall of a bound by lemma. It is empty if `scores` lacks that bound."""
    if all(bound.name != bound_name for bound in scores.bounds):
        return {}
    return {lemma: recall.value for lemma, recall in scores.lemmas(bound_name).items()}


def _build_rows(scores: ScoringResults, system_name: str) -> list[_LemmaRow]:
    """Return a row for each lemma, in ascending order of recall."""
    baseline_by_lemma = _get_bound_by_lemma(scores, COMMONEST_SENSE_BOUND)
    agreement_by_lemma = _get_bound_by_lemma(scores, AGREEMENT_BOUND)
    rows = []
    for lemma, recall in scores.lemmas(system_name).items():
        row = _LemmaRow(
            lemma=lemma,
            cell=scores.cell_by_lemma.get(lemma),
            system_score=recall,
            commonest_baseline=baseline_by_lemma.get(lemma),
            agreement=agreement_by_lemma.get(lemma),
        )
        rows.append(row)
    rows.sort(key=lambda row: row.system_score.value or 0)
    return rows


class LemmaScoresPage(QWidget):
    """A chart and a table of recall by lemma. The table can be filtered to one cell."""

    def __init__(self, session: ProjectSession, open_lemma: Callable[[str], None]) -> None:
        super().__init__()
        self._filter_cell: ScoreCell | None = None
        self._rows: list[_LemmaRow] = []
        self.table = RecordTable("Lemmas", _COLUMNS, sortable=True)
        self.chart_panel = ChartPanel(session, "Recall by lemma", open_lemma)
        self.heading = create_label(role="muted")
        self.heading.setMinimumWidth(1)
        self.show_all_button = create_button("Show all lemmas", lambda: self.filter_by_cell(None), "flat")
        heading_row = create_hbox((self.heading, 1), self.show_all_button)
        self.setLayout(create_vbox((self.chart_panel, 6), heading_row, (self.table, 5), spacing=4))
        self.table.record_selected.connect(lambda row: self.chart_panel.plot.highlight_lemma(row.lemma))
        self.table.record_activated.connect(lambda row: open_lemma(row.lemma))
        self.setFocusProxy(self.table)

    def show_system(self, scores: ScoringResults, system_name: str) -> None:
        """Show the recall of `system_name`, keeping the cell filter."""
        self._rows = _build_rows(scores, system_name)
        self.chart_panel.plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.chart_panel.show_chart(scores.chart(system_name))
        self.filter_by_cell(self._filter_cell)

    def filter_by_cell(self, cell: ScoreCell | None) -> None:
        """List the lemmas of `cell`, or all lemmas if it is None."""
        self._filter_cell = cell
        if cell is None:
            self.table.show_records(self._rows)
            self.heading.setText(_HINT)
        else:
            self.table.show_records([row for row in self._rows if row.lemma in cell.lemmas])
            self.heading.setText(f"Cell {cell.name}. {_HINT}")
        self.show_all_button.setVisible(cell is not None)
