"""Background tasks."""

import time

from PySide6.QtWidgets import QApplication

from sensetag.gui.common.tasks import TaskDialog


def run_until_cancelled(progress):
    while True:
        time.sleep(0.002)
        progress("Working", 0.5)


def test_task_dialog_cancel_stops_task_and_delivers_no_result(user, qtbot):
    results = []
    user.launch_app()
    dialog = TaskDialog(user.window, "Slow", run_until_cancelled, results.append)
    qtbot.waitUntil(lambda: dialog.progress_bar.value() == 500)
    user.click_widget(dialog.cancel_button)
    assert results == []
    assert QApplication.activeModalWidget() is None
