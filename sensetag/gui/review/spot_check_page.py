"""The Spot check page: blind re-tagging of a random sample of undisputed lines."""

from PySide6.QtGui import QHideEvent, QShowEvent

from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner, TaskDialog
from sensetag.gui.common.widgets import (
    IntegerSpinBox,
    create_button,
    create_debounce_timer,
    create_empty_state,
    create_hbox,
    create_label,
    create_panel,
)
from sensetag.gui.tag.desk_view import DeskView
from sensetag.gui.tag.line_list import TaggingConcordance
from sensetag.progress import Progress
from sensetag.records.formatting import format_count
from sensetag.records.roles import Role

_DESCRIPTION = (
    "Tag a random draw of gold lines without seeing their tags: agreed, tagged once, and accepted from rules. "
    "Where you differ, the line goes to Adjudicate. You can correct a tag until you leave this page or the error "
    "rates show."
)
_DEFAULT_LINES_PER_KIND = 50
_MAX_LINES_PER_KIND = 10_000
_RESULTS_DEBOUNCE_MS = 300


class SpotCheckPage(DeskView):
    """The checker's desk, with a banner that reports the error rates."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session, TaggingConcordance(), "checked")
        self._results_runner = BackgroundRunner(self)
        self._results_timer = create_debounce_timer(self, _RESULTS_DEBOUNCE_MS, self._refresh_results)
        self.results_label = create_label(wrap=True)
        draw_button = create_button("Draw more…", self._open_draw_dialog, "flat")
        banner = create_panel(create_hbox((self.results_label, 1), draw_button, margin=6), "banner")
        self.header_layout.addWidget(banner)
        self.desk.changed.connect(self._schedule_results_refresh)

    def refresh_content(self) -> None:
        """Open the desk on the drawn lines or, if there are none, offer to draw some."""
        if lemma_progress := self.project.status(Role.CHECKER):
            if self.isVisible():
                self.project.begin_blind_pass()
            self.open_annotator_desk(Role.CHECKER, lemma_progress)
            self._refresh_results()
        else:
            draw_button = create_button("Draw lines…", self._open_draw_dialog, "primary")
            self.close_desk(create_empty_state("How often is agreement wrong?", _DESCRIPTION, draw_button))

    def _schedule_results_refresh(self) -> None:
        self._results_timer.start()

    def showEvent(self, event: QShowEvent) -> None:
        """Allow corrections while the page is visible: it reveals no annotator's tag."""
        self.project.begin_blind_pass()
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        """Make the tags final, because other pages reveal which lines differed."""
        if not event.spontaneous():
            self.project.end_blind_pass()
        super().hideEvent(event)

    def _refresh_results(self) -> None:
        self._results_runner.run_task(self._build_results_text, self.results_label.setText)

    def _build_results_text(self, _progress: Progress) -> str:
        """Give the error rates only when every line is checked: a running count would reveal each line's tag."""
        unchecked_count = sum(row.lines - row.tagged for row in self.project.status(Role.CHECKER))
        if unchecked_count:
            return f"{format_count(unchecked_count, 'line')} to go. The error rates show when you have tagged them all."
        return "\n".join(result.summary for result in self.project.spot_check())

    def _open_draw_dialog(self) -> None:
        spin_box = IntegerSpinBox("Lines of each kind", 1, _MAX_LINES_PER_KIND)
        spin_box.setValue(_DEFAULT_LINES_PER_KIND)
        spin_box.selectAll()
        fields = {"Lines of each kind": spin_box}
        dialog = FormDialog(
            self, "Spot check", fields, "Draw", lambda: self._draw_lines(spin_box.value()), _DESCRIPTION
        )
        dialog.open()

    def _draw_lines(self, lines_per_kind: int) -> None:
        TaskDialog(
            self,
            "Drawing lines",
            task=lambda _progress: self.project.draw_spot_check(lines_per_kind),
            on_success=lambda _result: self.mark_stale(),
        )
