"""Message boxes and file choosers."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMessageBox, QWidget

from sensetag.errors import Cancelled, SensetagError
from sensetag.files.app_paths import get_data_directory
from sensetag.gui.common import preferences
from sensetag.language.direction import isolate_quoted_text

PROJECT_FILTER = "sensetag projects (*.sensetag)"
PROJECT_OR_ANY_FILTER = f"{PROJECT_FILTER};;All files (*)"

_LAST_DIRECTORY_KEY = "folder"

type Answers = Mapping[str, Callable[[], object]]
"""The buttons of a message box: each label, with the function that it runs."""


class ErrorHandlingWindow(QMainWindow):
    """A top-level window that is offered every error from its widgets and dialogs before it is shown."""

    def handle_error(self, error: SensetagError) -> bool:
        """Return True if `error` has been handled, and needs no default message box."""
        raise NotImplementedError


def show_message(
    parent: QWidget | None, title: str, text: str, icon: QMessageBox.Icon = QMessageBox.Icon.Information
) -> QMessageBox:
    """Create a plain-text message box. It opens from the event loop, so the caller can add buttons first."""
    window = parent.window() if parent else None
    box = QMessageBox(icon, title, isolate_quoted_text(text), parent=window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowModality(Qt.WindowModality.WindowModal)
    QTimer.singleShot(0, box, box.open)
    return box


def _find_root_window(widget: QWidget) -> QWidget:
    window = widget.window()
    while parent := window.parentWidget():
        window = parent.window()
    return window


def show_error(parent: QWidget, error: SensetagError) -> None:
    """Show `error` in a message box, unless it is `Cancelled` or the root window handles it."""
    if isinstance(error, Cancelled):
        return
    root_window = _find_root_window(parent)
    if isinstance(root_window, ErrorHandlingWindow) and root_window.handle_error(error):
        return
    show_message(parent, "sensetag", str(error), QMessageBox.Icon.Warning)


def run_with_error_dialog(parent: QWidget, action: Callable[[], object]) -> None:
    """Call `action`, and show any `SensetagError` that it raises."""
    try:
        action()
    except SensetagError as error:
        show_error(parent, error)


def ask_question(parent: QWidget, title: str, text: str, answers: Answers, default_to_cancel: bool = False) -> None:
    """Show a message box with a button for each of `answers`, and Cancel.

    Enter gives the first answer, or cancels if `default_to_cancel` is set.
    """
    box = show_message(parent, title, text, QMessageBox.Icon.Question)

    def add_answer_button(label: str, action: Callable[[], object]) -> None:
        button = box.addButton(label, QMessageBox.ButtonRole.AcceptRole)
        button.clicked.connect(lambda: run_with_error_dialog(parent, action))

    for label, action in answers.items():
        add_answer_button(label, action)
    cancel_button = box.addButton(QMessageBox.StandardButton.Cancel)
    if default_to_cancel:
        box.setDefaultButton(cancel_button)


def get_default_directory() -> Path:
    """Return the first directory that exists of: the last one used, Documents, and the home directory."""
    documents_directory = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))
    last_directory = Path(preferences.get_preference(_LAST_DIRECTORY_KEY, documents_directory))
    for directory in (last_directory, documents_directory):
        if directory.is_dir():
            return directory
    return Path.home()


def get_output_base_directory(project_path: Path) -> Path:
    """Return the project's directory, unless it is inside the application's data directory, which users rarely open."""
    project_directory = project_path.resolve().parent
    if project_directory.is_relative_to(get_data_directory().resolve()):
        return get_default_directory()
    return project_directory


def _record_selection(file_name: str) -> Path | None:
    """Store the parent of `file_name` as the last directory used, and return its path. Return None if it is empty."""
    if not file_name:
        return None
    path = Path(file_name)
    preferences.set_preference(_LAST_DIRECTORY_KEY, str(path.parent))
    return path


def choose_file(parent: QWidget, title: str, name_filter: str = "") -> Path | None:
    """Ask for an existing file. Return None if the user cancels."""
    file_name, _ = QFileDialog.getOpenFileName(parent, title, str(get_default_directory()), name_filter)
    return _record_selection(file_name)


def choose_files(parent: QWidget, title: str, name_filter: str = "") -> list[Path]:
    """Ask for existing files. Return an empty list if the user cancels."""
    file_names, _ = QFileDialog.getOpenFileNames(parent, title, str(get_default_directory()), name_filter)
    if file_names:
        _record_selection(file_names[0])
    return [Path(file_name) for file_name in file_names]


def choose_directory(parent: QWidget, title: str, start_directory: Path | None = None) -> Path | None:
    """Ask for an existing directory. Return None if the user cancels."""
    directory_name = QFileDialog.getExistingDirectory(parent, title, str(start_directory or get_default_directory()))
    return _record_selection(directory_name)


def choose_save_path(parent: QWidget, title: str, default_name: str, name_filter: str) -> Path | None:
    """Ask for a path to write. Return None if the user cancels.

    The dialog asks before replacing a file. A name typed without a suffix gets that of `default_name` or, once the
    user selects a filter, that filter's.
    """
    dialog = QFileDialog(parent, title, str(get_default_directory() / default_name), name_filter)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(default_name).suffix)

    def update_default_suffix(selected_filter: str) -> None:
        _, _, suffix = selected_filter.rstrip(")").rpartition(".")
        dialog.setDefaultSuffix(suffix)

    dialog.filterSelected.connect(update_default_suffix)
    if not dialog.exec():
        return None
    return _record_selection(dialog.selectedFiles()[0])
