"""Launching the window on a double-clicked file."""

import pytest

from sensetag.gui.common.messages import show_message
from sensetag.gui.launch import open_file_when_idle
from tests.gui.self_check import run_self_check

NO_CONSOLE_SCRIPT = "import sys; sys.stdout = sys.stderr = None; from sensetag.cli.window import windowed; windowed()"
MACOS_FILE_OPEN_SCRIPT = """
import sys
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtCore import QTimer
from sensetag.gui import launch
application = launch.get_application()
QTimer.singleShot(0, application, lambda: application.sendEvent(application, QFileOpenEvent(sys.argv[1])))
launch.run_gui(None)
"""


@pytest.mark.parametrize(
    "python_arguments", [("-m", "sensetag"), ("-c", MACOS_FILE_OPEN_SCRIPT)], ids=["argument", "file-open event"]
)
def test_launch_opens_file_without_subcommand(python_arguments, project, tmp_path):
    pack_path = tmp_path / "Zoë [1].SENSETAG"
    project.pack("Zoë", pack_path)
    report = run_self_check(tmp_path, *python_arguments, pack_path)
    assert report["title"] == "Zoë [1] – sensetag"
    assert report["messages"] == []


def test_launch_without_console_shows_error_in_window(write, tmp_path):
    invalid_path = write("pack.bin", "Dear Ann, " * 99)
    report = run_self_check(tmp_path, "-c", NO_CONSOLE_SCRIPT, invalid_path)
    [message] = report["messages"]
    assert "pack.bin" in message
    assert "not a sensetag project" in message


def test_open_file_when_idle_waits_for_modal_dialog(user, project):
    user.launch_app()
    show_message(user.window, "sensetag", "Wait.")
    user.wait_until_idle()
    open_file_when_idle(user.window, project.path)
    user.wait_until_idle()
    assert user.window.page is None
    user.answer_message_box()
    user.qtbot.waitUntil(lambda: user.window.page is not None)
