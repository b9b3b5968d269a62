"""Install WordNet, SemCor or the English tagger when a task fails for lack of it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from sensetag import api
from sensetag.errors import Cancelled, MissingDataError, SensetagError
from sensetag.gui.common.messages import choose_directory, show_error
from sensetag.gui.common.tasks import ErrorHandler, ResultHandler, TaskDialog, TaskFunction
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_vbox

_DESCRIPTION = (
    "sensetag uses the copies that NLTK distributes (some megabytes each), and needs to get them only once. "
    "Download them now, or choose a folder that already holds them."
)


class MissingDataDialog(QDialog):
    """Offers to download the packages that `error` names or to copy them from a directory, then calls `retry`."""

    def __init__(self, parent: QWidget, error: MissingDataError, retry: Callable[[], None]) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Public data")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(520)
        self._packages = error.packages
        self._retry = retry

        heading = create_label(f"This needs {error.joined_titles}", "heading", wrap=True)
        description_label = create_label(_DESCRIPTION, wrap=True)
        self.error_label = create_label("", "warning", wrap=True)
        self.error_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.download_button = create_button("Download", self._download_packages, "primary")
        self.download_button.setDefault(True)
        self.directory_button = create_button("Choose a folder…", self._copy_packages)
        cancel_button = create_button("Cancel", self.reject)
        button_row = create_hbox(None, cancel_button, self.directory_button, self.download_button)
        self.setLayout(
            create_vbox(heading, description_label, self.error_label, None, button_row, margin=18, spacing=12)
        )

    def _download_packages(self) -> None:
        self._run_installation("Downloading", lambda progress: api.download_data(self._packages, progress=progress))

    def _copy_packages(self) -> None:
        archive_names = ", ".join(f"{package}.zip" for package in self._packages)
        if directory := choose_directory(self, f"The folder that holds {archive_names}"):
            self._run_installation("Copying", lambda _: api.use_data_folder(directory))

    def _run_installation(self, title: str, task: TaskFunction) -> None:
        TaskDialog(self, title, task, self._close_and_retry, self._show_installation_error)

    def _close_and_retry(self, _: object) -> None:
        self.accept()
        self._retry()

    def _show_installation_error(self, error: SensetagError) -> None:
        message = "" if isinstance(error, Cancelled) else str(error)
        self.error_label.setText(message)
        self.adjustSize()


def run_with_data_prompt(
    parent: QWidget, title: str, task: TaskFunction, on_success: ResultHandler, on_error: ErrorHandler | None = None
) -> None:
    """Run `task` in a `TaskDialog`. If it raises `MissingDataError`, offer to install the data and run it again."""

    def handle_error(error: SensetagError) -> None:
        if isinstance(error, MissingDataError):
            retry = partial(run_with_data_prompt, parent, title, task, on_success, on_error)
            MissingDataDialog(parent, error, retry).open()
        elif on_error:
            on_error(error)
        else:
            show_error(parent, error)

    TaskDialog(parent, title, task, on_success, handle_error)
