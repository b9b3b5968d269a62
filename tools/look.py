"""Capture every view, page and main dialog, light and dark, and list those that do not fit a 1366 x 768 screen.

Usage: python tools/look.py OUTPUT_DIRECTORY

It needs no display. Set QT_SCALE_FACTOR=2 to simulate a high-density screen.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QMessageLogContext, QSize, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QDialog, QTabBar, QWidget
from screenshots import POLL_INTERVAL_SECONDS, simulate_annotators

from sensetag import Project
from sensetag.gui.common import theme
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.setup.wizard import NewProjectWizard
from sensetag.gui.shell.main_window import MainWindow
from sensetag.gui.shell.views import ViewName

AVAILABLE_SIZE = QSize(1366, 700)
"""The screen without a title bar and a task bar."""
DIALOG_COMMANDS = (
    CommandName.IMPORT_LINES,
    CommandName.CHOOSE_CORPUS,
    CommandName.CHOOSE_DICTIONARY,
    CommandName.STEER_PROPOSALS,
    CommandName.RESTORE_BACKUP,
    CommandName.SHOW_KEYS,
)
WIZARD_STEP_COUNT = 3
IDLE_POLL_COUNT = 30


def populate_project(project: Project, scratch_directory: Path) -> None:
    """Add systems, a release, annotators, a spot check and a backup, so that no page is empty."""
    export_report = project.export("senseval", scratch_directory)
    key_path = next(path for path in export_report.files if path.suffix == ".key")
    key_rows = [line.split() for line in key_path.read_text("utf-8").splitlines()]
    answer_paths = []
    for system_name, sense_index in (("first", 0), ("last", -1)):
        answer_path = scratch_directory / f"{system_name}.txt"
        with answer_path.open("w", encoding="utf-8") as file:
            for lemma, line_id, *_ in key_rows:
                sense = project.senses(lemma)[sense_index]
                file.write(f"{line_id} {sense.id}\n")
        answer_paths.append(answer_path)
    project.add_systems(answer_paths)
    project.freeze("1.0")
    simulate_annotators(project)
    project.draw_spot_check(20)
    project.back_up()


def _visit_visible_tabs(window: MainWindow) -> Iterator[str]:
    """Open each tab after the first, and yield the first word of its title."""
    tab_bars = [tab_bar for tab_bar in window.findChildren(QTabBar) if tab_bar.isVisible()]
    for tab_bar in tab_bars:
        for index in range(1, tab_bar.count()):
            tab_bar.setCurrentIndex(index)
            yield tab_bar.tabText(index).split()[0]


def visit_screens(window: MainWindow, project_path: Path) -> Iterator[str]:
    """Show each screen in turn, and yield its name."""
    yield "welcome"
    window.open_path(project_path)
    assert window.page
    for view_name in ViewName:
        window.page.show_view(view_name)
        yield view_name
        for tab_name in _visit_visible_tabs(window):
            yield f"{view_name}-{tab_name}"
    for command_name in DIALOG_COMMANDS:
        window.page.session.command_requested.emit(command_name)
        yield command_name
        for dialog in window.findChildren(QDialog):
            dialog.close()
    wizard = NewProjectWizard(window, window.show_project)
    wizard.project = Project.tutorial(project_path.with_name("new.sensetag"))
    wizard.open()
    for step_index in range(WIZARD_STEP_COUNT):
        wizard.show_step(step_index)
        yield f"wizard-{step_index + 1}"
    wizard.close()


def _wait_until_idle(window: MainWindow) -> None:
    """Process events until no background task has run for `IDLE_POLL_COUNT` consecutive polls."""
    idle_count = 0
    while idle_count < IDLE_POLL_COUNT:
        QApplication.processEvents()
        time.sleep(POLL_INTERVAL_SECONDS)
        if any(runner.is_busy for runner in window.findChildren(BackgroundRunner)):
            idle_count = 0
        else:
            idle_count += 1


def _find_front_window(window: MainWindow) -> QWidget:
    for dialog in window.findChildren(QDialog):
        if dialog.isVisible():
            return dialog
    return window


def capture_screens(output_directory: Path, theme_name: str) -> None:
    """Save an image of each screen under a name that starts with `theme_name`, and print those that are too large."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch_directory:
        os.environ["SENSETAG_DATA"] = scratch_directory
        with Project.tutorial(Path(scratch_directory, "Tutorial.sensetag")) as project:
            populate_project(project, Path(scratch_directory))
        window = MainWindow()
        window.resize(AVAILABLE_SIZE)
        window.show()
        for index, screen_name in enumerate(visit_screens(window, project.path)):
            _wait_until_idle(window)
            front_window = _find_front_window(window)
            image_path = output_directory / f"{theme_name}-{index:02}-{screen_name}.png"
            front_window.grab().save(str(image_path))
            size = front_window.size().expandedTo(front_window.minimumSizeHint())
            if size.boundedTo(AVAILABLE_SIZE) != size:
                print(f"{screen_name} takes {size.width()} x {size.height()}")
        window.close()


def _print_qt_message(message_type: QtMsgType, context: QMessageLogContext, text: str) -> None:
    # The offscreen platform logs this warning for every window.
    if "propagateSizeHints" not in text:
        print(text)


def main() -> None:
    """Capture both themes in the directory named on the command line."""
    output_directory = Path(sys.argv[1])
    output_directory.mkdir(parents=True, exist_ok=True)
    application = QApplication([])
    qInstallMessageHandler(_print_qt_message)
    theme.apply_system_theme(application)
    for theme_name in ("light", "dark"):
        theme.apply_theme(application, dark=theme_name == "dark")
        capture_screens(output_directory, theme_name)


if __name__ == "__main__":
    main()
