"""The order of dismissed proposals, which are not stored, among the stored actions that undo and redo traverse."""

from collections.abc import Sequence
from typing import NamedTuple

from sensetag.records.text.lines import Line


class HistoryStep(NamedTuple):
    """What one undo reverts."""

    dismissed_lines: Sequence[Line] = ()
    is_stored: bool = True
    """Whether the step has an action in the project's log."""


class PageHistory:
    """The undo and redo stacks since page mode was entered. A step beyond either stack is a stored action."""

    def __init__(self) -> None:
        self._undo_steps: list[HistoryStep] = []
        self._redo_steps: list[HistoryStep] = []

    @property
    def dismissed_lines(self) -> list[Line]:
        """The lines of every dismissal that has not been undone."""
        return [line for step in self._undo_steps for line in step.dismissed_lines]

    def record_step(self, step: HistoryStep) -> None:
        """Push `step`, and discard the steps that could be redone."""
        self._undo_steps.append(step)
        self._redo_steps.clear()

    def get_next_step(self, is_undo: bool) -> HistoryStep:
        """Return the step that an undo, or else a redo, applies to."""
        steps = self._undo_steps if is_undo else self._redo_steps
        return steps[-1] if steps else HistoryStep()

    def complete_step(self, is_undo: bool) -> None:
        """Move the result of `get_next_step` to the opposite stack."""
        source_steps = self._undo_steps if is_undo else self._redo_steps
        target_steps = self._redo_steps if is_undo else self._undo_steps
        target_steps.append(source_steps.pop() if source_steps else HistoryStep())
