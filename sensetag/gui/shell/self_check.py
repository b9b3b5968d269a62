"""Check an installation: visit every view, write a JSON report of what was shown, and quit."""

import json
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from sensetag.files.atomic_write import replace_atomically
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.shell.main_window import MainWindow

_STEP_INTERVAL_MS = 100


def _list_message_texts(window: MainWindow) -> list[str]:
    boxes = window.findChildren(QMessageBox)
    return [f"{box.text()}\n{box.detailedText()}".strip() for box in boxes]


def _visit_views(window: MainWindow, report_path: Path) -> Iterator[None]:
    """Open each view, yielding to the event loop after each, and then write the report."""
    page = window.page
    line_count = 0
    if page and page.desk_view:
        line_count = len(page.desk_view.lines.displayed_lines)
    visited_views = []
    if page and page.session.info.for_lead:
        for view_name, button in page.view_buttons.items():
            button.click()
            yield
            visited_views.append(view_name)
    report = {
        "title": window.windowTitle(),
        "platform": QApplication.platformName(),
        "icon": not window.windowIcon().pixmap(32).isNull(),
        "lines": line_count,
        "views": visited_views,
        "messages": _list_message_texts(window),
    }
    with replace_atomically(report_path) as temporary_path:
        temporary_path.write_text(json.dumps(report), "utf-8")


def start_self_check(window: MainWindow, report_path: Path) -> None:
    """Run the check from the event loop, one step each time that the window is exposed and idle."""
    steps = _visit_views(window, report_path)

    def run_next_step() -> None:
        is_busy = any(runner.is_busy for runner in window.findChildren(BackgroundRunner))
        if is_busy or not window.windowHandle().isExposed():
            return
        try:
            next(steps)
        except StopIteration:
            window.close()
            QApplication.exit()

    timer = QTimer(window, interval=_STEP_INTERVAL_MS)
    timer.timeout.connect(run_next_step)
    timer.start()
