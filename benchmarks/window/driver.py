"""Starts the window as a user does, and runs a script in it. Each use needs a process of its own."""

import os
import resource
import sys
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.timing import convert_max_rss_to_megabytes
from sensetag import cli
from sensetag.gui.common.qt_loader import get_application

if TYPE_CHECKING:
    from sensetag.gui.shell.main_window import MainWindow

READING_SECONDS = 3
"""The time that a user spends on the first screen before pressing a key."""


def read_peak_megabytes() -> float:
    """Return this process's peak resident memory."""
    return convert_max_rss_to_megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)


def _exit_on_exception(error_type: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    sys.__excepthook__(error_type, error, traceback)
    os._exit(1)


def run_in_window(project_path: str, script: Callable[[MainWindow], None]) -> None:
    """Run `sensetag open` on `project_path`, and call `script` when the event loop starts."""

    def start_script() -> None:
        # The application imports these during startup, which is timed.
        from sensetag.gui.shell.main_window import MainWindow
        from sensetag.gui.tag import line_list

        # The window's own hook opens a dialog, which would block the benchmark.
        sys.excepthook = _exit_on_exception
        # A script presses keys faster than a user can read, and each tag must be stored to be timed.
        line_list.TYPE_AHEAD_SECONDS = 0
        [window] = [widget for widget in QApplication.topLevelWidgets() if isinstance(widget, MainWindow)]
        script(window)

    get_application()
    QTimer.singleShot(0, start_script)
    cli.main(["open", project_path])
