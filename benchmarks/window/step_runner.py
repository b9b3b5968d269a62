"""Runs steps in the window's event loop, and measures each one's duration and longest block of the loop."""

import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, QTimer

from benchmarks.window.records import WindowTimings
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.shell.main_window import MainWindow
from sensetag.gui.shell.save_status import SaveStatusBar
from sensetag.gui.tag.suggestion_updater import SuggestionUpdater

_TICK_INTERVAL_MS = 4
_IDLE_TICKS_PER_STEP = 2
"""The window is repainted between the first idle tick and the second."""


class Step(NamedTuple):
    """An action in the window, or a delay."""

    name: str = ""
    """Empty if the step is not measured. Steps that share a name are reported by their maximum."""
    action: Callable[[], object] | None = None
    delay_seconds: float = 0
    waits_for_tasks: bool = True
    """Whether the step lasts until no background task is running."""


def list_background_runners(window: MainWindow) -> list[BackgroundRunner]:
    """Return the window's task runners, except that for backups, which run concurrently with every step."""
    runners = window.findChildren(BackgroundRunner)
    return [runner for runner in runners if not isinstance(runner.parent(), SaveStatusBar)]


class StepRunner(QObject):
    """Runs `steps` from a timer, records them in `timings`, and then calls `on_finished`.

    The interval between two ticks of the timer is the time for which the event loop was blocked.
    """

    def __init__(
        self, window: MainWindow, steps: Iterator[Step], timings: WindowTimings, on_finished: Callable[[], None]
    ) -> None:
        super().__init__(window)
        self._window = window
        self._steps = steps
        self._timings = timings
        self._on_finished = on_finished
        self._busy_runner: BackgroundRunner | None = None
        self._timer = QTimer(self, interval=_TICK_INTERVAL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._handle_tick)

    def start_timer(self) -> None:
        """Start running the steps, once the window is idle."""
        self._start_step(Step())
        self._timer.start()

    def _start_step(self, step: Step) -> None:
        self._step = step
        self._idle_tick_count = 0
        self._max_blocked_seconds = 0.0
        self._start_time = time.perf_counter()
        self._last_tick_time = self._start_time
        if step.action:
            step.action()

    def _is_window_idle(self) -> bool:
        # Checking the last busy runner first avoids searching the widget tree on most ticks.
        if self._busy_runner and self._busy_runner.is_busy:
            return False
        busy_runners = (runner for runner in list_background_runners(self._window) if runner.is_busy)
        self._busy_runner = next(busy_runners, None)
        if self._busy_runner:
            return False
        return not any(updater.is_update_pending for updater in self._window.findChildren(SuggestionUpdater))

    def _is_step_complete(self, elapsed_seconds: float) -> bool:
        if elapsed_seconds < self._step.delay_seconds:
            return False
        return not self._step.waits_for_tasks or self._is_window_idle()

    def _record_step(self, elapsed_seconds: float) -> None:
        name = self._step.name
        blocked_seconds = self._timings.blocked_seconds
        blocked_seconds[name] = max(blocked_seconds.get(name, 0), self._max_blocked_seconds)
        if self._step.action and self._step.waits_for_tasks:
            shown_seconds = self._timings.shown_seconds
            shown_seconds[name] = max(shown_seconds.get(name, 0), elapsed_seconds)

    def _handle_tick(self) -> None:
        now = time.perf_counter()
        self._max_blocked_seconds = max(self._max_blocked_seconds, now - self._last_tick_time)
        self._last_tick_time = now
        elapsed_seconds = now - self._start_time
        if not self._is_step_complete(elapsed_seconds):
            self._idle_tick_count = 0
            return
        self._idle_tick_count += 1
        if self._idle_tick_count < _IDLE_TICKS_PER_STEP:
            return

        if self._step.name:
            self._record_step(elapsed_seconds)
        next_step = next(self._steps, None)
        if next_step is None:
            self._timer.stop()
            self._on_finished()
        else:
            self._start_step(next_step)
