"""Run slow tasks on worker threads, and deliver their results on the main thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from sensetag.errors import Cancelled, SensetagError
from sensetag.gui.common.messages import run_with_error_dialog, show_error
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_vbox
from sensetag.progress import Progress

type TaskFunction = Callable[[Progress], Any]
type ResultHandler = Callable[[Any], object]
type ErrorHandler = Callable[[SensetagError], object]

_MIN_PROGRESS_INTERVAL_SECONDS = 0.05
_PROGRESS_BAR_STEPS = 1000

_executor = ThreadPoolExecutor(max_workers=4, thread_name_prefix="sensetag")


class _TaskHandlers(NamedTuple):
    on_success: ResultHandler
    on_error: ErrorHandler | None


class BackgroundRunner(QObject):
    """Runs one task at a time. A new task cancels the previous one, whose result is never delivered."""

    progressed = Signal(str, float)
    """The running task's stage, and the proportion of it that is complete."""
    _task_finished = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._parent_widget = parent
        self._stop_event = threading.Event()
        self._future: Future[Any] | None = None
        self._queued_task: TaskFunction | None = None
        self._handlers: _TaskHandlers | None = None
        self._task_finished.connect(self._handle_task_finished, Qt.ConnectionType.QueuedConnection)

    @property
    def is_busy(self) -> bool:
        """Whether a task is running, or its outcome is waiting to be delivered."""
        return self._future is not None

    def run_task(self, task: TaskFunction, on_success: ResultHandler, on_error: ErrorHandler | None = None) -> None:
        """Run `task` once the previous task has stopped, and pass its result to `on_success`.

        A `SensetagError` is passed to `on_error`, or shown if that is None. Any other exception is passed to
        `on_error` as `Cancelled`, and raised on the main thread.
        """
        self.cancel_task()
        self._handlers = _TaskHandlers(on_success=on_success, on_error=on_error)
        if self.is_busy:
            self._queued_task = task
        else:
            self._start_task(task)

    def interrupt_task(self) -> None:
        """Ask the task to stop. It ends with `Cancelled`, or with its result if it reports no further progress."""
        self._stop_event.set()

    def cancel_task(self) -> None:
        """Ask the task to stop, and discard its outcome."""
        self.interrupt_task()
        self._queued_task = None
        self._handlers = None

    def _start_task(self, task: TaskFunction) -> None:
        stop_event = threading.Event()
        last_stage = ""
        last_report_time = 0.0

        def report_progress(stage: str, proportion: float) -> None:
            nonlocal last_stage, last_report_time
            if stop_event.is_set():
                raise Cancelled
            now = time.monotonic()
            if stage != last_stage or now > last_report_time + _MIN_PROGRESS_INTERVAL_SECONDS:
                last_stage = stage
                last_report_time = now
                # Qt raises RuntimeError if this object was deleted while the task ran.
                with suppress(RuntimeError):
                    self.progressed.emit(stage, proportion)

        def report_finished(_: Future[Any]) -> None:
            with suppress(RuntimeError):
                self._task_finished.emit()

        self._stop_event = stop_event
        self._queued_task = None
        self._future = _executor.submit(task, report_progress)
        self._future.add_done_callback(report_finished)

    def _handle_task_finished(self) -> None:
        future = self._future
        self._future = None
        if self._queued_task:
            self._start_task(self._queued_task)
        elif future and self._handlers:
            handlers = self._handlers
            self._handlers = None
            self._deliver_outcome(future, handlers)

    def _deliver_outcome(self, future: Future[Any], handlers: _TaskHandlers) -> None:
        error = future.exception()
        if error is None:
            run_with_error_dialog(self._parent_widget, partial(handlers.on_success, future.result()))
        elif not isinstance(error, SensetagError):
            if handlers.on_error:
                handlers.on_error(Cancelled())
            raise error
        elif handlers.on_error:
            handlers.on_error(error)
        else:
            show_error(self._parent_widget, error)


class TaskDialog(QDialog):
    """Runs `task` behind a modal progress dialog with a Cancel button.

    It opens at once, and closes before a handler is called. The handlers are as for `BackgroundRunner.run_task`.
    """

    def __init__(
        self,
        parent: QWidget,
        title: str,
        task: TaskFunction,
        on_success: ResultHandler,
        on_error: ErrorHandler | None = None,
    ) -> None:
        super().__init__(parent.window())
        self._was_activated = False
        self.setWindowTitle(title)
        self.setMinimumWidth(440)
        self._build_layout(title)

        def close_and_call(handler: ResultHandler, outcome: object) -> None:
            self._close_dialog()
            run_with_error_dialog(parent, partial(handler, outcome))

        error_handler = on_error or partial(show_error, parent)
        self._runner = BackgroundRunner(self)
        self._runner.progressed.connect(self._show_progress)
        self._runner.run_task(task, partial(close_and_call, on_success), partial(close_and_call, error_handler))
        self.open()

    def _close_dialog(self) -> None:
        """Close the dialog. If it never became active, activate the parent window.

        An X11 window manager can give the focus to a dialog that has already closed, and then no window has it.
        """
        self.accept()
        self.deleteLater()
        parent_window = self.parentWidget()
        if parent_window and not self._was_activated:
            parent_window.activateWindow()

    def changeEvent(self, event: QEvent) -> None:
        """Record that the window manager has activated the dialog."""
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self._was_activated = True
        super().changeEvent(event)

    def _build_layout(self, title: str) -> None:
        self.stage_label = create_label("Starting…", "muted")
        self.progress_bar = QProgressBar()
        self.progress_bar.setTextVisible(False)
        self.progress_bar.setRange(0, 0)
        self.cancel_button = create_button("Cancel", self.reject)
        heading = create_label(title, "heading")
        button_row = create_hbox(None, self.cancel_button)
        self.setLayout(create_vbox(heading, self.stage_label, self.progress_bar, button_row, margin=18))

    def _show_progress(self, stage: str, proportion: float) -> None:
        self.stage_label.setText(f"{stage}…")
        # A maximum of 0 makes the bar indeterminate.
        maximum = _PROGRESS_BAR_STEPS if proportion else 0
        self.progress_bar.setRange(0, maximum)
        self.progress_bar.setValue(round(_PROGRESS_BAR_STEPS * min(proportion, 1)))

    def reject(self) -> None:
        """Interrupt the task. The dialog stays open until the task has stopped."""
        self.cancel_button.setEnabled(False)
        self.stage_label.setText("Stopping…")
        self._runner.interrupt_task()
