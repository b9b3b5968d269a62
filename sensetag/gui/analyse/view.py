"""The Analyse view: a tab bar and its pages."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from sensetag.gui.analyse.domain_page import DomainPage
from sensetag.gui.analyse.fit_page import FitPage
from sensetag.gui.analyse.lemma_pages import LemmaProfilePage, MonosemousPage
from sensetag.gui.analyse.live_plot import LiveAnalysis
from sensetag.gui.analyse.paper_pages import PaperTablesPage, SpectrumPage
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.widgets import ValueComboBox, create_hbox, create_label, create_panel, create_vbox


class AnalyseView(BaseProjectView):
    """The sense dominance pages, which share one `LiveAnalysis` of everyone's tags or one annotator's."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session)
        self.live_analysis = LiveAnalysis(self, session)
        self.fit_page = FitPage(session, self.live_analysis)
        self.lemma_page = LemmaProfilePage(session, self.live_analysis)
        self.domain_page = DomainPage(session, self.live_analysis)
        self.monosemous_page = MonosemousPage(session, self.live_analysis)
        self.spectrum_page = SpectrumPage(session)
        self.tables_page = PaperTablesPage(session)
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setAccessibleName("Analyses")
        self.annotator_combo = ValueComboBox("Whose tags", self._apply_selected_annotator)
        self._build_layout()
        self.fit_page.table.record_selected.connect(self.lemma_page.show_point)

    def _build_layout(self) -> None:
        page_by_title: dict[str, QWidget] = {
            "Model and data": self.fit_page,
            "One lemma": self.lemma_page,
            "Domains": self.domain_page,
            "Single senses": self.monosemous_page,
            "Spectra": self.spectrum_page,
            "The paper's tables": self.tables_page,
        }
        page_stack = QStackedWidget()
        for title, page in page_by_title.items():
            self.tabs.addTab(title)
            page_stack.addWidget(page)
        self.tabs.currentChanged.connect(page_stack.setCurrentIndex)

        title_label = create_label("Analyse", "title")
        header = create_hbox(title_label, self.tabs, None, create_label("Tags"), self.annotator_combo, spacing=12)
        self.set_content(create_panel(create_vbox(header, (page_stack, 1), margin=14, spacing=10)))
        self.setFocusProxy(self.fit_page.table)

    def refresh_content(self) -> None:
        """Reload the lists of annotators and spectra."""
        annotator_options = [(annotator, annotator) for annotator in self.session.info.annotators]
        self.annotator_combo.set_options([("Everyone's", None), *annotator_options])
        self.fit_page.refresh_spectra()

    def showEvent(self, event: QShowEvent) -> None:
        """Run any update that was deferred while the view was hidden."""
        super().showEvent(event)
        self.live_analysis.refresh_if_stale()

    def _apply_selected_annotator(self) -> None:
        self.live_analysis.options["annotator"] = self.annotator_combo.value
        self.live_analysis.reload_analysis()
        self.domain_page.mark_stale()
