"""Report an uncaught exception with a readable message and a log entry, and keep the window running."""

import sys
from types import TracebackType

from PySide6.QtWidgets import QWidget

from sensetag.errors import SensetagError
from sensetag.gui.common.guarded_message_box import GuardedMessageBox, is_error_box_visible
from sensetag.gui.common.messages import show_error


def _report_internal_error(window: QWidget, error: BaseException, traceback: TracebackType | None) -> None:
    from sensetag.files import error_log

    log_path = error_log.log_error(error)
    sys.__excepthook__(type(error), error, traceback)
    # An exception in a paint handler would otherwise open a message box for every frame.
    if is_error_box_visible(window):
        return
    text = (
        "Something went wrong inside sensetag. The last step may not have been carried out, "
        "but everything before it is saved."
    )
    if log_path:
        text += f"\n\nThe details, for a bug report, are in {log_path}."
    GuardedMessageBox(window, text, {}, details=error_log.format_error_report(error))


def install_exception_hook(window: QWidget) -> None:
    """Set `sys.excepthook` to report exceptions in `window`. A `KeyboardInterrupt` closes the window."""

    def handle_exception(_: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
        elif isinstance(error, SensetagError):
            show_error(window, error)
        else:
            _report_internal_error(window, error, traceback)

    sys.excepthook = handle_exception
