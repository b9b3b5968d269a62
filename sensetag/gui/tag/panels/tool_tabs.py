"""The tabs below the concordance: wider context, rules, the sketch, offered rules and the plot."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from sensetag.gui.common.context_view import ContextPane
from sensetag.gui.common.widgets import create_panel, create_vbox
from sensetag.gui.tag.desk import Desk
from sensetag.gui.tag.panels.offers_panel import OffersPanel
from sensetag.gui.tag.panels.rules_panel import RulesPanel
from sensetag.gui.tag.panels.sketch_panel import SketchPanel
from sensetag.gui.tag.tagger import TaggingController

DEFAULT_TABS_HEIGHT = 165
_MIN_EXPANDED_HEIGHT = 250
_EXPANDED_CONTEXT_HEIGHT = 320


class ToolPanelTabs(QTabWidget):
    """Holds the desk's tool panels. The plot is created when its tab is first opened."""

    height_requested = Signal(int)
    """The height in pixels that the current tab needs."""

    def __init__(self, desk: Desk, controller: TaggingController) -> None:
        super().__init__(documentMode=True)
        self._desk = desk
        self._should_restore_context = False
        self.tabBar().setDrawBase(False)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.context_pane = ContextPane()
        self.rules_panel = RulesPanel(desk, controller.accept_rules)
        self.sketch_panel = SketchPanel(desk)
        self.offers_panel = OffersPanel(desk, controller.accept_current)
        self._plot_layout = create_vbox()
        self._plot_tab = create_panel(self._plot_layout)
        self.addTab(self.context_pane, "Context")
        self.addTab(self.rules_panel, "Rules")
        self.addTab(self.sketch_panel, "Sketch")
        self.addTab(self.offers_panel, "Offered")
        self.addTab(self._plot_tab, "Plot")
        self.currentChanged.connect(self._handle_tab_changed)
        self.offers_panel.count_changed.connect(partial(self._set_tab_title, self.offers_panel, "Offered"))
        desk.changed.connect(self._handle_desk_changed)

    def _set_tab_title(self, page: QWidget, title: str, item_count: int) -> None:
        text = f"{title} ({item_count})" if item_count else title
        tab_index = self.indexOf(page)
        if self.tabText(tab_index) != text:
            self.setTabText(tab_index, text)

    def _handle_desk_changed(self) -> None:
        """Show the Rules tab while clicked words form a draft, and restore the Context tab afterwards."""
        self._set_tab_title(self.rules_panel, "Rules", len(self._desk.sheet.rules))
        preview = self._desk.preview
        if preview and preview.cues:
            if self.currentWidget() is self.context_pane:
                self._should_restore_context = True
            self.setCurrentWidget(self.rules_panel)
        elif self._should_restore_context and not preview:
            self._should_restore_context = False
            rules_have_focus = self.rules_panel.isAncestorOf(self.window().focusWidget())
            if self.currentWidget() is self.rules_panel and not rules_have_focus:
                self.setCurrentWidget(self.context_pane)

    def _handle_tab_changed(self) -> None:
        page = self.currentWidget()
        if page is self._plot_tab and not self._plot_layout.count():
            self._create_plot()
        if page in (self._plot_tab, self.sketch_panel):
            self.height_requested.emit(max(_MIN_EXPANDED_HEIGHT, self.height()))

    def _create_plot(self) -> None:
        from sensetag.gui.analyse.live_plot import LivePlot

        self.live_plot = LivePlot(self._desk.session)
        for widget in self.live_plot.findChildren(QWidget):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._update_plot()
        self._desk.sheet_opened.connect(self._update_plot)
        self._plot_layout.addWidget(self.live_plot)

    def _update_plot(self) -> None:
        """Highlight the open lemma, and plot only this annotator's tags, so that tagging stays blind."""
        sheet = self._desk.sheet
        analysis = self.live_plot.live_analysis
        self.live_plot.plot.highlight_lemma(sheet.lemma)
        if analysis.options.get("annotator") != sheet.annotator:
            analysis.options["annotator"] = sheet.annotator
            analysis.reload_analysis()

    def start_rule(self) -> None:
        """Open the Rules tab, and focus its pattern field."""
        self.setCurrentWidget(self.rules_panel)
        self.rules_panel.start_rule()

    def list_rules(self) -> None:
        """Open the Rules tab, and focus its table."""
        self.setCurrentWidget(self.rules_panel)
        self.rules_panel.table.setFocus()

    def show_sketch(self) -> None:
        """Open and focus the Sketch tab."""
        self.setCurrentWidget(self.sketch_panel)
        self.sketch_panel.focus_table()

    def show_offers(self) -> None:
        """Open and focus the Offered tab."""
        self.setCurrentWidget(self.offers_panel)
        self.offers_panel.focus_table()

    def toggle_context(self) -> None:
        """Open the Context tab or, if it is open, expand or collapse it."""
        should_expand = self.currentWidget() is self.context_pane and self.height() < _MIN_EXPANDED_HEIGHT
        self.setCurrentWidget(self.context_pane)
        self.height_requested.emit(_EXPANDED_CONTEXT_HEIGHT if should_expand else DEFAULT_TABS_HEIGHT)
