"""The pages for one lemma's sense distribution, and for monosemous lemmas."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sensetag.dominance.records.points import LemmaDominance, MonosemousLemma
from sensetag.gui.analyse.fit_page import LEMMA_COLUMNS, LINE_COUNT_COLUMN_INDEX
from sensetag.gui.analyse.live_plot import LiveAnalysis
from sensetag.gui.charts.chart_panel import ChartPanel
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_line_edit, create_vbox
from sensetag.progress import Progress
from sensetag.records.lexicon import build_lemma_key

if TYPE_CHECKING:
    from sensetag.dominance.lemma_study import LemmaStudy


_SIDEBAR_WIDTH = 290
_MONOSEMOUS_TABLE_WIDTH = 480
_MONOSEMOUS_DESCRIPTION = (
    "The 1997 paper (footnote 9) samples lemmas with a single dictionary sense to learn how often words are "
    "used in ways that no dictionary lists. Such a use is one tagged U, or with a sense that had to be added."
)
_MONOSEMOUS_COLUMNS = [
    TableColumn("Lemma", lambda row: row.lemma),
    TableColumn("Lines", lambda row: row.lines, width=70, numeric=True),
    TableColumn("Unassignable", lambda row: row.unassignable, width=90, numeric=True),
    TableColumn("Share", lambda row: row.unassignable / row.lines, width=70, numeric=True),
]


class LemmaProfilePage(QWidget):
    """A searchable list of lemmas, with the selected lemma's sense distribution and discovery curve."""

    def __init__(self, session: ProjectSession, live_analysis: LiveAnalysis) -> None:
        super().__init__()
        self._session = session
        self._live_analysis = live_analysis
        self._runner = BackgroundRunner(self)
        self._lemma = ""

        self.search_field = create_line_edit("Find a lemma")
        self.table = RecordTable("Lemmas", LEMMA_COLUMNS, sortable=True)
        self.table.sort_by_column(LINE_COUNT_COLUMN_INDEX)
        self.title = create_label(role="heading")
        self.summary = create_label("No lemma counts yet: tag one from its first line on.", wrap=True)
        self.distribution_panel = ChartPanel(session, "Sense distribution")
        self.discovery_panel = ChartPanel(session, "Senses found")
        self._build_layout()

        self.search_field.textChanged.connect(self._show_matching_lemmas)
        self.table.record_selected.connect(self.show_point)
        self.table.record_activated.connect(self._request_lemma)
        live_analysis.updated.connect(self._show_matching_lemmas)

    def _build_layout(self) -> None:
        self.search_field.setFixedWidth(_SIDEBAR_WIDTH)
        self.table.setFixedWidth(_SIDEBAR_WIDTH)
        sidebar = create_vbox(self.search_field, self.table)
        header = create_hbox(self.title, None, create_button("Open its lines", self._request_lemma, "flat"))
        charts = create_vbox(header, self.summary, (self.distribution_panel, 6), (self.discovery_panel, 5), spacing=6)
        self.setLayout(create_hbox(sidebar, (charts, 1), spacing=10))

    def showEvent(self, event: QShowEvent) -> None:
        """Refresh the list and the charts, which are not updated while the page is hidden."""
        self._show_matching_lemmas()

    def _request_lemma(self) -> None:
        if self._lemma:
            self._session.lemma_requested.emit(self._lemma)

    def _show_matching_lemmas(self) -> None:
        analysis = self._live_analysis.analysis
        if not self.isVisible() or analysis is None:
            return
        prefix = build_lemma_key(self.search_field.text(), find_text_language(self))
        self.table.show_records([point for point in analysis.points if build_lemma_key(point.lemma).startswith(prefix)])
        lemmas = [point.lemma for point in self.table.records]
        if not lemmas:
            return
        row_index = lemmas.index(self._lemma) if self._lemma in lemmas else 0
        self.table.select_row_silently(row_index)
        self.show_point(self.table.records[row_index])

    def show_point(self, point: LemmaDominance) -> None:
        """Make `point.lemma` the current lemma, and load its profile if the page is visible."""
        self._lemma = point.lemma
        if not self.isVisible():
            return
        annotator = self._live_analysis.options.get("annotator")

        def compute_profile(_progress: Progress) -> LemmaStudy:
            return self._session.project.profile(point.lemma, annotator)

        self._runner.run_task(compute_profile, self._show_profile)

    def _show_profile(self, result: LemmaStudy) -> None:
        self.title.setText(result.lemma)
        self.summary.setText(result.profile.summary)
        self.distribution_panel.show_chart(result.distribution)
        self.discovery_panel.show_chart(result.discovery)


class MonosemousPage(QWidget):
    """The rate of unassignable lines among lemmas with one dictionary sense."""

    def __init__(self, session: ProjectSession, live_analysis: LiveAnalysis) -> None:
        super().__init__()
        self._session = session
        self._live_analysis = live_analysis
        self.summary = create_label(role="strong", wrap=True)
        self.table = RecordTable("Lemmas with one sense", _MONOSEMOUS_COLUMNS, sortable=True)
        self.table.setFixedWidth(_MONOSEMOUS_TABLE_WIDTH)
        text_column = create_vbox(self.summary, create_label(_MONOSEMOUS_DESCRIPTION, "muted", wrap=True), None)
        self.setLayout(create_hbox(self.table, (text_column, 1), spacing=16))

        self.table.record_activated.connect(self._request_lemma)
        live_analysis.updated.connect(self._show_report)

    def _request_lemma(self, row: MonosemousLemma) -> None:
        self._session.lemma_requested.emit(row.lemma)

    def _show_report(self) -> None:
        analysis = self._live_analysis.analysis
        assert analysis is not None
        report = analysis.monosemous
        self.summary.setText(report.summary)
        self.table.show_records(report.lemmas)
