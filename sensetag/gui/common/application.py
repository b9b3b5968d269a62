"""The application object, which receives macOS's requests to open a file."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    """A `QApplication` that emits `file_opened` when a file is double-clicked on macOS."""

    file_opened = Signal(Path)

    def __init__(self, *qt_arguments: str) -> None:
        arguments = ["sensetag", *qt_arguments]
        if sys.platform == "darwin":
            # macOS sends a file-open event for every process argument. Qt drops those that are in its own argv.
            arguments.extend(sys.orig_argv[1:])
        super().__init__(arguments)
        self.setDesktopFileName("sensetag")

    def event(self, event: QEvent) -> bool:
        """Translate a file-open event into `file_opened`."""
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)
