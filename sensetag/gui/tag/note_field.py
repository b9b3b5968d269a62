"""A one-line editor for a note."""

from functools import partial

from PySide6.QtWidgets import QLineEdit

from sensetag.errors import SensetagError
from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.gui.tag.desk import Desk
from sensetag.records.text.lines import Line


class NoteField(QLineEdit):
    """Saves the note on Enter or on losing the focus. Esc discards it."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setAccessibleName("Note")
        self.setPlaceholderText("A note on the selected lines. Enter saves it; Esc cancels.")
        self._desk = desk
        self._lines: list[Line] = []
        self._is_appending = False
        self.hide()
        self.editingFinished.connect(partial(run_with_error_dialog, self, self.save_note))

    def start_editing(self, lines: list[Line]) -> None:
        """Edit the note that `lines` share. If their notes differ, the new text is appended to each."""
        self._lines = lines
        self._sheet = self._desk.sheet
        notes = {self._sheet.get_tag(line).note for line in lines}
        if not notes:
            return
        self._is_appending = len(notes) > 1
        initial_text = "" if self._is_appending else next(iter(notes))
        self.setText(initial_text)
        self.show()
        self.setFocus()

    def save_note(self) -> None:
        """Save a modified note, and close the editor. On `SensetagError` the text stays, so it can be retried."""
        if self._lines and self.isModified():
            self.setModified(False)
            try:
                change = self._sheet.mark(self._lines, note=self.text(), append=self._is_appending)
            except SensetagError:
                self.setModified(True)
                raise
            # The desk may have opened another sheet since editing started.
            applied_change = self._desk.sheet.apply(change)
            self._desk.apply_saved_change(applied_change)
        self.cancel_editing()

    def cancel_editing(self) -> None:
        """Close the editor without saving."""
        self._lines = []
        if self.hasFocus():
            self._desk.lines.setFocus()
        self.hide()
