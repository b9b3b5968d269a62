"""The dominance analysis, updated incrementally as tags change."""

from typing import TYPE_CHECKING, NamedTuple, TypedDict

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from sensetag.dominance.records.points import DEFAULT_LAYERS, Layers
from sensetag.gui.charts.chart_widget import ChartWidget
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_debounce_timer, create_vbox
from sensetag.progress import Progress
from sensetag.records.charts import Chart
from sensetag.records.tags import Change

if TYPE_CHECKING:
    from sensetag.dominance.project_analysis import DominanceAnalysis


_REFRESH_DEBOUNCE_MS = 150


class AnalysisOptions(TypedDict, total=False):
    """Keyword arguments for `Project.analyse`."""

    spectrum: str
    annotator: str | None
    ties: bool
    smoothed: bool


class _AnalysisUpdate(NamedTuple):
    analysis: DominanceAnalysis
    chart: Chart


class LiveAnalysis(QObject):
    """Keeps `analysis` current while `widget` is visible. Only the lemmas that have changed are recounted."""

    updated = Signal(object)
    """`analysis` has been replaced. The argument is its `Chart`."""

    def __init__(self, widget: QWidget, session: ProjectSession, layers: Layers = DEFAULT_LAYERS) -> None:
        super().__init__(widget)
        self._widget = widget
        self._project = session.project
        self.options: AnalysisOptions = {}
        self.chart_view = "lines"
        self.layers = layers
        self.analysis: DominanceAnalysis | None = None
        self._needs_reload = True
        self._needs_redraw = False
        self._stale_lemmas: set[str] = set()
        self._runner = BackgroundRunner(widget)
        self._refresh_timer = create_debounce_timer(widget, _REFRESH_DEBOUNCE_MS, self.refresh_if_stale)
        session.changed.connect(self._mark_lemma_stale)
        session.reloaded.connect(self.reload_analysis)

    def reload_analysis(self) -> None:
        """Recount every lemma. Call this after changing `options`."""
        self._needs_reload = True
        self.refresh_if_stale()

    def redraw_chart(self) -> None:
        """Rebuild the chart. Call this after changing `chart_view` or `layers`."""
        self._needs_redraw = True
        self.refresh_if_stale()

    def _mark_lemma_stale(self, change: Change) -> None:
        self._stale_lemmas.add(change.lemma)
        self._refresh_timer.start()

    def refresh_if_stale(self) -> None:
        """Start any pending update, if the widget is visible."""
        is_stale = self._needs_reload or self._needs_redraw or bool(self._stale_lemmas)
        if not is_stale or not self._widget.isVisible():
            return
        if self._runner.is_busy and not self._needs_reload:
            # An incremental update builds on the running task's result, so it must not cancel that task.
            self._refresh_timer.start()
            return
        self._start_update()

    def _start_update(self) -> None:
        # The task runs on another thread, so it uses a snapshot of the state.
        previous_analysis = None if self._needs_reload else self.analysis
        stale_lemmas = self._stale_lemmas
        options = self.options.copy()
        chart_view = self.chart_view
        layers = self.layers
        self._needs_reload = False
        self._needs_redraw = False
        self._stale_lemmas = set()

        def compute_update(progress: Progress) -> _AnalysisUpdate:
            if previous_analysis:
                analysis = previous_analysis.recompute_lemmas(stale_lemmas)
            else:
                analysis = self._project.analyse(progress=progress, **options)
            return _AnalysisUpdate(analysis=analysis, chart=analysis.chart(chart_view, layers))

        self._runner.run_task(compute_update, self._publish_update)

    def _publish_update(self, update: _AnalysisUpdate) -> None:
        self.analysis = update.analysis
        self.updated.emit(update.chart)


class LivePlot(QWidget):
    """The compact dominance plot below the concordance."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self.plot = ChartWidget("Commonest-sense share against the model", compact=True)
        self.plot.lemma_clicked.connect(session.lemma_requested)
        self.live_analysis = LiveAnalysis(self, session, Layers(bands=False, means=False))
        self.live_analysis.updated.connect(self.plot.draw_chart)
        self.setLayout(create_vbox(self.plot))

    def showEvent(self, event: QShowEvent) -> None:
        """Run any update that was deferred while the plot was hidden."""
        self.live_analysis.refresh_if_stale()
