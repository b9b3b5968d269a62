"""Start the window, or report why it cannot be started. Importing this module does not import Qt."""

import ctypes
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from sensetag.errors import SensetagError
from sensetag.gui.common.qt_loader import MISSING_LIBRARY_REMEDY, get_application

if TYPE_CHECKING:
    from sensetag.api import Project
    from sensetag.gui.shell.main_window import MainWindow

_MODAL_POLL_INTERVAL_MS = 200
_THREAD_SWITCH_INTERVAL_SECONDS = 0.0005


def _check_display() -> None:
    """Raise `SensetagError` if no display is usable. Qt would abort the process instead."""
    if sys.platform in ("win32", "darwin"):
        return
    if os.environ.get("QT_QPA_PLATFORM") or os.environ.get("WAYLAND_DISPLAY"):
        return
    display = os.environ.get("DISPLAY")
    if not display:
        raise SensetagError(
            "There is no display to open the window on. Run sensetag on a desktop, or connect with `ssh -X`. "
            "The command line needs no display: see `sensetag --help`."
        )
    if not _can_connect_to_x_server():
        raise SensetagError(f"The display {display} does not answer. Run sensetag on a desktop.")


def _can_connect_to_x_server() -> bool:
    """Return whether the server at `DISPLAY` accepts a connection. Raise `SensetagError` if libxcb is missing."""
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
        ctypes.CDLL("libxcb-cursor.so.0")
    except OSError as error:
        raise SensetagError(f"The window needs a system library: {error}. {MISSING_LIBRARY_REMEDY}") from error
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    has_error = xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return not has_error


def open_file_when_idle(window: MainWindow, path: Path) -> None:
    """Open `path` from the event loop, so that an error is shown in a message box.

    Wait while a modal dialog is open, because it may be operating on the current project.
    """
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from sensetag.gui.common.messages import run_with_error_dialog

    def open_or_reschedule() -> None:
        if QApplication.activeModalWidget():
            QTimer.singleShot(_MODAL_POLL_INTERVAL_MS, window, open_or_reschedule)
        else:
            run_with_error_dialog(window, lambda: window.open_or_merge_file(path))

    QTimer.singleShot(0, window, open_or_reschedule)


def _create_window_for_file(path: Path) -> MainWindow:
    """Create a window on the project at `path` or, if it is a pack, on the recent project that it merges into."""
    from sensetag.api import Project, has_older_format
    from sensetag.gui.shell.main_window import MainWindow
    from sensetag.gui.shell.pack_routing import find_recent_merge_target

    try:
        merge_target = find_recent_merge_target(path)
        # A migration runs on a worker, once the window is visible.
        is_deferred = has_older_format(merge_target or path)
        window = MainWindow(None if is_deferred else Project(merge_target or path))
    except Exception:
        # Retry from the event loop, where the window can report the error and offer a backup.
        window = MainWindow()
        open_file_when_idle(window, path)
        return window
    if merge_target or is_deferred:
        open_file_when_idle(window, path)
    return window


def run_gui(opener: Callable[[], Project] | None, file: Path | None = None) -> None:
    """Show the window and run the event loop until it closes.

    `opener` returns the project to show, and its errors are raised. `file` is a double-clicked file: the process may
    have no console, so its errors are shown in the window.
    """
    _check_display()
    application = get_application()

    from sensetag.gui.common import theme
    from sensetag.gui.common.application import Application
    from sensetag.gui.shell import exception_hook, idle_tasks
    from sensetag.gui.shell.main_window import MainWindow

    # The main thread must reacquire the GIL quickly while a worker trains the suggestion model.
    sys.setswitchinterval(_THREAD_SWITCH_INTERVAL_SECONDS)
    # Arrow's default allocator retains tens of megabytes for each thread that has used it.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

    project = opener() if opener else None
    theme.apply_system_theme(application)
    window = _create_window_for_file(file) if file else MainWindow(project)
    exception_hook.install_exception_hook(window)
    window.show()
    if isinstance(application, Application):
        application.file_opened.connect(lambda path: open_file_when_idle(window, path))
    if report_path := os.environ.get("SENSETAG_SELF_CHECK"):
        from sensetag.gui.shell import self_check

        self_check.start_self_check(window, Path(report_path))
    idle_tasks.start_idle_tasks(application)
    application.exec()
