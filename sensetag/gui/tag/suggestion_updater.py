"""Recompute a sheet's suggestions on worker threads."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from sensetag.api import Sheet
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_debounce_timer
from sensetag.gui.tag.line_list import TaggingConcordance

_UPDATE_DELAY_MS = 20
"""Long enough for the concordance to repaint first."""
_EVIDENCE_DELAY_MS = 40


class SuggestionUpdater(QObject):
    """Runs the suggestion, evidence and encoder jobs for the sheet that `concordance` displays."""

    suggestions_updated = Signal()
    encoding_progressed = Signal(float)
    """The proportion of the lemma's lines that are encoded; 1 when no encoding is in progress."""

    def __init__(self, concordance: TaggingConcordance) -> None:
        super().__init__(concordance)
        self.is_update_pending = False
        """Whether the suggestions predate the latest tags."""
        self._concordance = concordance
        self._encoded_learner: object = None
        self._evidence_runner = BackgroundRunner(concordance)
        self._suggestion_runner = BackgroundRunner(concordance)
        self._encoding_runner = BackgroundRunner(concordance)
        self._evidence_timer = create_debounce_timer(concordance, _EVIDENCE_DELAY_MS, self._start_evidence_job)
        self._update_timer = create_debounce_timer(concordance, _UPDATE_DELAY_MS, self._start_update)
        concordance.delegate.evidence_requested.connect(lambda: self._evidence_timer.start())
        self._encoding_runner.progressed.connect(lambda _, proportion: self.encoding_progressed.emit(proportion))

    def set_sheet(self, sheet: Sheet) -> None:
        """Cancel the previous sheet's encoding, and schedule an update for `sheet`."""
        self._sheet = sheet
        self._encoding_runner.cancel_task()
        self.encoding_progressed.emit(1)
        self.schedule_update()

    def schedule_update(self) -> None:
        """Cancel any running update, and start another after the next repaint."""
        self.is_update_pending = True
        self._suggestion_runner.cancel_task()
        self._update_timer.start()

    def _start_update(self) -> None:
        provider = self._sheet.proposal_provider
        evidence_lines = () if self._concordance.group_starts else self._concordance.viewport_lines
        job = provider.create_suggestion_job(evidence_lines)
        self._suggestion_runner.run_task(lambda _: job(), self._apply_suggestions)
        if provider.needs_encoding and self._encoded_learner is not provider.learner:
            self._encoded_learner = provider.learner
            self._encoding_runner.run_task(provider.create_encoding_job(), self._handle_encoding_finished)

    def _start_evidence_job(self) -> None:
        job = self._sheet.proposal_provider.create_evidence_job(self._concordance.get_nearby_lines())
        self._evidence_runner.run_task(lambda _: job(), self._repaint_evidence)

    def _repaint_evidence(self, _: object) -> None:
        self._concordance.viewport().update()

    def _handle_encoding_finished(self, _: object) -> None:
        self.encoding_progressed.emit(1)
        self.schedule_update()

    def _apply_suggestions(self, suggestions: Any) -> None:
        """Pass the job's result, whose type is private to the suggestion engine, back to the provider."""
        self._sheet.proposal_provider.set_suggestions(suggestions, self._concordance.get_exposed_line_ids())
        self.is_update_pending = False
        self.suggestions_updated.emit()
