"""The page that estimates each system's recall beyond the sample."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from sensetag.evaluation.records.score_tables import format_with_interval
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.widgets import create_label, create_vbox

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

_HEADING = "Recall beyond the sample, weighted by chance of being drawn and by frequency"
_COLUMNS = [
    TableColumn("", lambda estimate: estimate.name),
    TableColumn(
        "On the lexicon",
        lambda estimate: format_with_interval(estimate.lexicon, 1),
        width=150,
        numeric=True,
        tooltip="Every lemma counts once",
    ),
    TableColumn(
        "On running text",
        lambda estimate: format_with_interval(estimate.text, 1),
        width=150,
        numeric=True,
        tooltip="Every use counts once",
    ),
]


class EstimatesPage(QWidget):
    """A table of estimated recall on the lexicon and on running text."""

    def __init__(self) -> None:
        super().__init__()
        self.table = RecordTable("Estimates", _COLUMNS)
        self.summary = create_label(wrap=True)
        heading = create_label(_HEADING, "strong", wrap=True)
        self.setLayout(create_vbox(heading, self.summary, (self.table, 100), None))
        self.setFocusProxy(self.table)

    def show_system(self, scores: ScoringResults, system_name: str) -> None:
        """Show the estimates of all systems. `system_name` is unused; every page has this signature."""
        estimates = scores.estimates
        self.table.show_records(estimates.systems)
        self.table.setVisible(bool(estimates.systems))
        self.summary.setText(estimates.summary)
