"""The Tag view: the signed-in annotator's desk."""

import time
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from sensetag.annotation.records import TaggingRate
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    create_button,
    create_debounce_timer,
    create_empty_state,
    create_hbox,
    create_label,
    create_panel,
    escape_mnemonics,
)
from sensetag.gui.tag.desk_view import DeskView
from sensetag.gui.tag.line_list import TaggingConcordance
from sensetag.gui.tag.sign_in import create_sign_in_page
from sensetag.progress import Progress, ignore_progress
from sensetag.records.tags import LemmaProgress

_PACK_INSTRUCTIONS = (
    "Read the marked line, and press the key of the sense that fits the word in blue, or click that sense on the "
    "right. A dashed number is only a suggestion. Your work is saved as you go: when you have finished, press Send "
    "back. F1 lists the keys."
)
_MAX_BLOCKING_LEMMA_COUNT = 50
"""The most lemmas whose progress is counted before the desk opens."""
_MAX_ANNOTATOR_NAME_WIDTH = 90
_IDLE_DELAY_MS = 1500
_RATE_INTERVAL_FACTOR = 20
"""Computing the tagging rate reads the whole log, so the interval between runs is this multiple of its duration."""


class TagView(DeskView):
    """The desk with rules and suggestions, or a page that says why there is nothing to tag."""

    has_rules = True

    def __init__(self, session: ProjectSession) -> None:
        super().__init__(session, TaggingConcordance())
        self._needs_sign_in = session.info.shared_desk
        self._progress_runner = BackgroundRunner(self)
        self._progress_timer = create_debounce_timer(self, 0, self._count_all_lemmas)
        self._rate_runner = BackgroundRunner(self)
        self._next_rate_time = 0.0
        self._idle_timer = create_debounce_timer(self, _IDLE_DELAY_MS, self._refresh_statistics)
        self._add_encoder_controls()
        self._add_banner()
        self._add_footer_buttons()
        self.desk.changed.connect(lambda: self._idle_timer.start())
        self.desk.suggestion_updater.encoding_progressed.connect(self._show_encoding_progress)

    def _add_encoder_controls(self) -> None:
        self._encoding_label = create_label(role="muted")
        choose_encoder = self.make_command_callback(CommandName.CHOOSE_ENCODER)
        tooltip = "Suggestions are unsure on this lemma. A small language model would do better."
        self.encoder_button = create_button("Better suggestions…", choose_encoder, "flat", tooltip)
        self.encoder_button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.encoder_button.hide()
        self.tool_tabs.setCornerWidget(create_panel(create_hbox(self._encoding_label, self.encoder_button)))

    def _get_banner_text(self) -> str:
        """Return the project's description or, for a pack with no description and no tags, the instructions."""
        info = self.session.info
        if info.about or not info.owner:
            return info.about
        has_tags = any(progress.tagged for progress in self.project.status(info.owner))
        return "" if has_tags else _PACK_INSTRUCTIONS

    def _add_banner(self) -> None:
        text = self._get_banner_text()
        close_button = create_button("Close", self._close_banner, "flat")
        layout = create_hbox((create_label(text, wrap=True), 1), close_button, margin=6)
        self._banner: QWidget = create_panel(layout, "banner")
        self.header_layout.addWidget(self._banner)
        self._banner.setVisible(bool(text))

    def _add_footer_buttons(self) -> None:
        change_annotator = self.make_command_callback(CommandName.CHANGE_ANNOTATOR)
        self.annotator_button = create_button("", change_annotator, "flat", "Change annotator")
        send_back = self.make_command_callback(CommandName.SEND_BACK)
        send_button = create_button("Send back…", send_back, tooltip="Save a copy of your work for the project lead")
        for button in (self.annotator_button, send_button):
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.footer_layout.addLayout(create_hbox(self.annotator_button, None))
        self.footer_layout.addWidget(send_button)
        is_pack = bool(self.session.info.owner)
        self.annotator_button.setDisabled(is_pack)
        send_button.setVisible(is_pack)

    def _close_banner(self) -> None:
        self.lines.setFocus()
        self._banner.hide()

    def _show_encoding_progress(self, proportion: float) -> None:
        text = f"Encoder: {proportion:.0%}" if proportion < 1 else ""
        self._encoding_label.setText(text)

    def refresh_content(self) -> None:
        """Open the last annotator's desk, or the page for the step that must come first."""
        info = self.session.info
        annotator = info.last_annotator
        self._progress_runner.cancel_task()
        self._next_rate_time = 0
        if not info.lemmas:
            self._show_no_lines_page()
        elif annotator is None or self._needs_sign_in:
            self.show_sign_in_page()
        elif progress := self._read_initial_progress(annotator):
            name = self.fontMetrics().elidedText(annotator, Qt.TextElideMode.ElideRight, _MAX_ANNOTATOR_NAME_WIDTH)
            self.annotator_button.setText(escape_mnemonics(f"Tagging as {name}"))
            self.open_annotator_desk(annotator, progress)
        else:
            self._show_no_assignment_page(annotator)

    def _show_no_lines_page(self) -> None:
        draw_button = create_button("Draw a sample", self.make_command_callback(CommandName.SHOW_SAMPLE), "primary")
        import_button = create_button("Import lines…", self.make_command_callback(CommandName.IMPORT_LINES))
        text = "Draw lemmas and lines from a corpus, or bring in lines that you already have."
        self.close_desk(create_empty_state("No lines to tag yet", text, draw_button, import_button))

    def _show_no_assignment_page(self, annotator: str) -> None:
        change_button = create_button("Change annotator", self.show_sign_in_page, "primary")
        change_button.setDisabled(bool(self.session.info.owner))
        text = "The project lead deals the lines out in Review, under Team."
        self.close_desk(create_empty_state(f"No lines are assigned to {annotator}", text, change_button))

    def show_sign_in_page(self) -> None:
        """Close the desk, and ask for the annotator's name."""
        info = self.session.info
        show_team = self.make_command_callback(CommandName.SHOW_REVIEW) if info.for_lead else None
        self.close_desk(create_sign_in_page(info.annotators, self._sign_in, show_team))

    def _sign_in(self, annotator: str) -> None:
        self.project.sign_in_annotator(annotator)
        self._needs_sign_in = False
        self.session.reload_project()

    def _read_progress(
        self, annotator: str, lemmas: list[str] | None = None, report_progress: Progress = ignore_progress
    ) -> list[LemmaProgress]:
        """Return the progress of those of `lemmas` (by default, all) in which `annotator` has lines."""
        rows = self.project.status(annotator, lemmas, progress=report_progress)
        return [row for row in rows if row.lines]

    def _read_initial_progress(self, annotator: str) -> list[LemmaProgress]:
        """Return enough progress rows to open the desk. A large project's other lemmas are counted afterwards."""
        self._save_cursor()
        lemmas = self.project.lemmas()
        if len(lemmas) <= _MAX_BLOCKING_LEMMA_COUNT:
            return self._read_progress(annotator)
        start_lemma = self._requested_lemma or self.project.load_cursor_state(annotator).lemma
        if start_lemma and start_lemma in lemmas:
            rows = self._read_progress(annotator, [start_lemma])
        else:
            rows = self._read_progress(annotator, lemmas[:_MAX_BLOCKING_LEMMA_COUNT])
        can_open = any(row.lemma == start_lemma or row.tagged < row.lines for row in rows)
        if not can_open:
            return self._read_progress(annotator)
        self._progress_timer.start()
        progress_by_lemma = {row.lemma: row for row in rows}
        if self.is_open and self._annotator == annotator:
            progress_by_lemma = self.lemma_list.progress_by_lemma | progress_by_lemma
        return list(progress_by_lemma.values())

    def _count_all_lemmas(self) -> None:
        if self.is_open:
            task = partial(self._read_progress, self._annotator, None)
            self._progress_runner.run_task(task, self.show_all_progress)

    def _refresh_statistics(self) -> None:
        """Recompute the encoder recommendation and the tagging rate when the idle timer fires."""
        if not self.is_open:
            return
        self.encoder_button.setVisible(self.desk.sheet.proposal_provider.is_encoder_recommended)
        start_time = time.monotonic()
        if start_time > self._next_rate_time and not self._rate_runner.is_busy:
            show_rate = partial(self._show_tagging_rate, start_time)
            self._rate_runner.run_task(lambda _: self.project.pace(self._annotator), show_rate)
        else:
            self._idle_timer.start()

    def _show_tagging_rate(self, start_time: float, rate: TaggingRate) -> None:
        elapsed_seconds = time.monotonic() - start_time
        self._next_rate_time = start_time + _RATE_INTERVAL_FACTOR * elapsed_seconds
        self.lemma_list.show_tagging_rate(rate)
