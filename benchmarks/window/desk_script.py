"""The child process of `benchmarks.desk`: tags lines by key in the window, and writes the timings as JSON."""

import json
import random
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.window.driver import READING_SECONDS, read_peak_megabytes, run_in_window
from benchmarks.window.records import DeskTimings
from sensetag.gui.shell.views import ViewName

if TYPE_CHECKING:
    from sensetag.gui.shell.main_window import MainWindow
    from sensetag.gui.tag.view import TagView

_LEMMA_COUNT = 40
_KEYS_PER_LEMMA = 15
_CLEARED_LINE_COUNT = 100
_POLL_INTERVAL_SECONDS = 0.0005


def _wait_until(condition: Callable[[], bool]) -> None:
    """Process events until `condition` holds. QTest.qWait would hold the GIL, and block the other threads."""
    while not condition():
        QApplication.processEvents()
        time.sleep(_POLL_INTERVAL_SECONDS)


class _PaintCounter(QObject):
    paint_count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Count paint events, and let every event through."""
        if event.type() == QEvent.Type.Paint:
            self.paint_count += 1
        return False


class _TaggingScript:
    """Presses keys in the Tag view, and appends each latency to `timings`."""

    def __init__(self, view: TagView, timings: DeskTimings) -> None:
        self._view = view
        self._timings = timings
        self._generator = random.Random(2)
        self._paint_counter = _PaintCounter()
        view.lines.viewport().installEventFilter(self._paint_counter)

    def tag_next_lemma(self) -> None:
        """Go to the next lemma, clear the tags of its last lines, and tag some of them by key."""
        seconds = self._press_key(Qt.Key.Key_Down, Qt.KeyboardModifier.ControlModifier)
        self._timings.next_lemma_seconds.append(seconds)
        desk = self._view.desk
        change = desk.sheet.tag(desk.sheet.lines[-_CLEARED_LINE_COUNT:], [])
        desk.apply_saved_change(change)
        desk.refresh_lines([])
        self._wait_for_suggestions()
        self._view.lines.viewport().repaint()
        for _ in range(_KEYS_PER_LEMMA):
            self._tag_line()

    def _tag_line(self) -> None:
        sheet = self._view.desk.sheet
        expected_count = sheet.tagged_count + 1
        # The first sense is twice as likely as the second, if there is one.
        sense_keys = [Qt.Key.Key_1, Qt.Key.Key_1, Qt.Key.Key_2]
        key = self._generator.choice(sense_keys[: len(sheet.senses) + 1])
        start_time = time.perf_counter()
        self._timings.key_seconds.append(self._press_key(key))
        if sheet.tagged_count != expected_count:
            raise RuntimeError(f"A sense key stored no tag on {sheet.lemma}.")
        # Half of the keys are pressed while the model is still training on the previous tag.
        if self._generator.random() < 0.5:
            self._wait_for_suggestions()
            self._timings.suggestion_seconds.append(time.perf_counter() - start_time)

    def _press_key(self, key: Qt.Key, modifier: Qt.KeyboardModifier = Qt.KeyboardModifier.NoModifier) -> float:
        """Return the seconds from pressing `key` to the next repaint."""
        initial_paint_count = self._paint_counter.paint_count
        start_time = time.perf_counter()
        QTest.keyClick(self._view.lines, key, modifier)
        _wait_until(lambda: self._paint_counter.paint_count > initial_paint_count)
        return time.perf_counter() - start_time

    def _wait_for_suggestions(self) -> None:
        _wait_until(lambda: not self._view.desk.suggestion_updater.is_update_pending)


def measure_window(project_path: str, output_path: str, launch_time: float) -> None:
    """Write a `DeskTimings` to `output_path`. `launch_time` is the Unix time at which this process was started."""

    def run_script(window: MainWindow) -> None:
        assert window.page
        view = window.page.get_view(ViewName.TAG)
        view.lines.viewport().repaint()
        timings = DeskTimings(launch_seconds=time.time() - launch_time)
        script = _TaggingScript(view, timings)
        window.activateWindow()
        _wait_until(window.isActiveWindow)
        reading_deadline = time.perf_counter() + READING_SECONDS
        _wait_until(lambda: time.perf_counter() > reading_deadline)
        for _ in range(_LEMMA_COUNT):
            script.tag_next_lemma()
        timings.peak_megabytes = read_peak_megabytes()
        Path(output_path).write_text(json.dumps(asdict(timings)))
        window.close()

    run_in_window(project_path, run_script)
