"""What the corpus and dictionary forms share, in the wizard and on an open project."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from sensetag.api import Project
from sensetag.errors import BadRowError, ReaderOptionError, SensetagError
from sensetag.gui.common.messages import show_error
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.widgets import ValueComboBox, create_button, create_hbox, create_label, create_vbox
from sensetag.gui.setup.attach_notes import AttachNotes, show_attach_notes
from sensetag.progress import Progress

type AttachTask = Callable[[Project, Progress], AttachNotes]
"""Attaches a form's source to a project, on a worker thread, and returns notes for the user."""
type AttachRunner = Callable[[AttachTask, QWidget], None]
"""Runs a task behind a progress dialog over the given widget, and closes the form's dialog if it succeeds."""

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "latin-1")


class SourceForm(QWidget):
    """A form for choosing one of a project's sources."""

    title: str
    dialog_size = (760, 430)
    """The initial width and height of the form's own dialog, in pixels."""

    def build_attach_task(self) -> AttachTask:
        """Return a task that attaches the chosen source. Raise `SensetagError` if the form is incomplete."""
        raise NotImplementedError

    def offer_row_skipping(self) -> str:
        """Show the control that skips bad rows, and return a sentence that names it. Return "" if there is none."""
        return ""

    def prompt_for_options(self, run_task: AttachRunner, error: SensetagError) -> bool:
        """Open a dialog for the options whose absence caused `error`, if there is one. Return whether it opened."""
        return False

    def handle_attach_error(self, run_task: AttachRunner, error: SensetagError) -> None:
        """Show the error that attaching raised. A form that can resolve it tries again with `run_task`."""
        if not self.prompt_for_options(run_task, error):
            show_error(self, self.reword_error(error))

    def reword_error(self, error: SensetagError) -> SensetagError:
        """Return `error` with a remedy that names this form's controls."""
        if isinstance(error, BadRowError):
            return SensetagError(f"{error} {self.offer_row_skipping()}".strip())
        if isinstance(error, ReaderOptionError):
            return SensetagError(f"{error.description} The preview shows how the file is read.")
        return error


def create_encoding_combo() -> ValueComboBox:
    """Return a list of text encodings. Its first value, None, requests detection."""
    options = [(encoding, encoding) for encoding in _ENCODINGS]
    return ValueComboBox("Encoding", lambda: None, [("Detect", None), *options])


def open_attach_dialog(parent: QWidget, session: ProjectSession, form: SourceForm) -> None:
    """Open `form` in a dialog that attaches its source to the open project."""
    dialog = QDialog(parent.window())
    dialog.setWindowTitle(form.title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def handle_success(notes: AttachNotes) -> None:
        dialog.accept()
        session.reload_project()
        show_attach_notes(parent, form.title, notes)

    def run_task(task: AttachTask, task_parent: QWidget) -> None:
        title = f"Reading the {form.title.lower()}"
        handle_error = partial(form.handle_attach_error, run_task)
        run_with_data_prompt(task_parent, title, partial(task, session.project), handle_success, handle_error)

    def submit_form() -> None:
        run_task(form.build_attach_task(), dialog)

    submit_button = create_button("Use this", submit_form, "primary")
    submit_button.setDefault(True)
    hint_label = create_label("Every tag keeps its line and its meaning.", "muted")
    button_row = create_hbox(hint_label, None, create_button("Cancel", dialog.reject), submit_button)
    dialog.setLayout(create_vbox(create_label(form.title, "title"), form, button_row, margin=18, spacing=12))
    dialog.resize(*form.dialog_size)
    form.setFocus()
    dialog.open()
