"""The pages for the model's reference data: frequency spectra, and the 2004 paper's tables."""

from operator import itemgetter
from typing import NamedTuple

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sensetag import api
from sensetag.dominance.records.paper_tables import PaperTable
from sensetag.gui.analyse.fit_page import list_spectrum_options
from sensetag.gui.charts.chart_panel import ChartPanel
from sensetag.gui.common.messages import choose_save_path
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import ValueComboBox, create_button, create_hbox, create_label, create_vbox


class _TableId(NamedTuple):
    number: int
    semcor_part: str = "brown1"


_TABLE_OPTIONS = [
    ("Table 1: spectra", _TableId(number=1)),
    ("Table 2: the model", _TableId(number=2)),
    ("Table 3: SemCor's brown1", _TableId(number=3)),
    ("Table 3: all of SemCor", _TableId(number=3, semcor_part="all")),
]
_SPECTRUM_DESCRIPTION = "The model takes senses to be as unevenly frequent as the words of a corpus are."


def _build_column(key: str) -> TableColumn:
    title = key.replace("_", " ").capitalize().replace("bnc", "BNC")
    return TableColumn(title, itemgetter(key), numeric=True)


class SpectrumPage(QWidget):
    """A chart of the selected frequency spectrum."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session = session
        self.spectrum_combo = ValueComboBox("Spectrum", self._show_spectrum)
        self.chart_panel = ChartPanel(session, "Frequency spectrum")
        toolbar = create_hbox(self.spectrum_combo, create_label(_SPECTRUM_DESCRIPTION, "muted"), None)
        self.setLayout(create_vbox(toolbar, (self.chart_panel, 1)))

    def showEvent(self, event: QShowEvent) -> None:
        """List the available spectra, and draw the selected one."""
        self.spectrum_combo.set_options(list_spectrum_options(self._session))
        self._show_spectrum()

    def _show_spectrum(self) -> None:
        chart = self._session.project.build_spectrum_chart(self.spectrum_combo.value)
        self.chart_panel.show_chart(chart)


class PaperTablesPage(QWidget):
    """One of the 2004 paper's tables, recomputed."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self._session = session
        self._runner = BackgroundRunner(self)
        self.paper_table: PaperTable | None = None
        self.table_combo = ValueComboBox("Table", self._compute_table, _TABLE_OPTIONS)
        self.title = create_label(role="strong")
        self.note = create_label(wrap=True)
        self.table = RecordTable("The table", [])
        toolbar = create_hbox(self.table_combo, (self.title, 1), create_button("Save as CSV…", self._save_table))
        self._layout = create_vbox(toolbar, self.note, (self.table, 1))
        self.setLayout(self._layout)

    def showEvent(self, event: QShowEvent) -> None:
        """Compute the selected table, if none has been computed."""
        if self.paper_table is None:
            self._compute_table()

    def _compute_table(self) -> None:
        table_id: _TableId = self.table_combo.value
        self._runner.run_task(
            lambda _progress: api.paper_table(table_id.number, table_id.semcor_part), self._show_table
        )

    def _show_table(self, paper_table: PaperTable) -> None:
        self.paper_table = paper_table
        self.title.setText(paper_table.title)
        self.note.setText(paper_table.note)

        # The columns of a `RecordTable` are fixed, so the widget is replaced.
        previous_table = self.table
        columns = [_build_column(key) for key in paper_table.rows[0]]
        self.table = RecordTable(paper_table.title, columns)
        self.table.setAlternatingRowColors(True)
        self.table.show_records(paper_table.text_rows)
        self._layout.replaceWidget(previous_table, self.table)
        previous_table.deleteLater()

    def _save_table(self) -> None:
        if self.paper_table is None:
            return
        table_id: _TableId = self.table_combo.value
        if output_path := choose_save_path(self, "Save the table", f"table {table_id.number}.csv", "CSV (*.csv)"):
            api.write_csv(self.paper_table.rows, output_path)
            self._session.message_posted.emit(f"Saved {output_path}.")
