"""The steps that visit every view, page and command of the window."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QMessageBox, QTabBar, QWidget

from benchmarks.sizes import ANNOTATORS
from benchmarks.window.driver import READING_SECONDS, read_peak_megabytes
from benchmarks.window.records import RULE_PATTERN, SEARCH_QUERY, FeatureInputs, WindowTimings
from benchmarks.window.step_runner import Step, list_background_runners
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.tasks import TaskDialog, TaskFunction
from sensetag.gui.setup.import_dialog import run_import
from sensetag.gui.shell.commands import COMMANDS, Menu, is_command_visible
from sensetag.gui.shell.main_window import MainWindow
from sensetag.gui.shell.views import ViewName

# Importing a view is part of the time that showing it takes.
if TYPE_CHECKING:
    from sensetag.gui.analyse.view import AnalyseView
    from sensetag.gui.corpus.view import CorpusView
    from sensetag.gui.sample.view import SampleView

_ESCAPE_KEYS = (Qt.Key.Key_U, Qt.Key.Key_P)
"""Keys that tag a line of any lemma."""
_KEY_INTERVAL_SECONDS = 0.05
_CLEARED_LINE_COUNT = 40
_SKIPPED_COMMANDS = {
    CommandName.OPEN_TUTORIAL,
    CommandName.OPEN_STUDY,
    CommandName.IMPORT_SEMCOR,
    CommandName.CHECK_PROJECT,
    CommandName.CLOSE_PROJECT,
    CommandName.CLOSE,
}
"""Commands that close the project, or that start a long job without asking."""


def _click_dialog_button(text: str) -> None:
    dialog = QApplication.activeModalWidget()
    assert dialog
    [button] = [button for button in dialog.findChildren(QAbstractButton) if button.text() == text]
    button.click()


def _close_dialogs() -> None:
    """Close every dialog, and print the text of any warning."""
    while isinstance(dialog := QApplication.activeModalWidget(), QDialog):
        if isinstance(dialog, QMessageBox) and dialog.icon() == QMessageBox.Icon.Warning:
            print(dialog.text(), file=sys.stderr)
        dialog.done(QDialog.DialogCode.Rejected)
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, QDialog) and widget.isVisible():
            widget.close()


def _read_private_megabytes() -> float | None:
    """Return this process's resident memory without mapped files, or None if the system does not report it."""
    try:
        status = Path("/proc/self/status").read_text()
    except OSError:
        return None
    if match := re.search(r"RssAnon:\s*(\d+)", status):
        return int(match[1]) * 1024 / 1e6
    return None


def _generate_tab_steps(tab_bar: QTabBar, step_names_by_title: Mapping[str, str]) -> Iterator[Step]:
    """Yield a step that opens each tab after the first."""
    for index in range(1, tab_bar.count()):
        title = tab_bar.tabText(index)
        step_name = step_names_by_title.get(title, f"page: {title}")
        yield Step(step_name, partial(tab_bar.setCurrentIndex, index))


def _generate_key_steps(step_name: str, widget: QWidget) -> Iterator[Step]:
    for key in _ESCAPE_KEYS * 2:
        yield Step(step_name, partial(QTest.keyClick, widget, key))


class FeatureSteps:
    """Generates steps lazily: the code after a `yield` runs when that step has finished."""

    def __init__(self, window: MainWindow, inputs: FeatureInputs, timings: WindowTimings) -> None:
        assert window.page
        self._window = window
        self._page = window.page
        self._session = window.page.session
        self._project = window.page.project
        self._inputs = inputs
        self._timings = timings

    def generate_steps(self) -> Iterator[Step]:
        """Yield every step, and record the memory in use after visiting all views."""
        yield from self._generate_tagging_steps()
        yield from self._generate_view_steps()
        self._timings.peak_megabytes = read_peak_megabytes()
        self._timings.private_megabytes = _read_private_megabytes()
        yield from self._generate_menu_steps()
        yield from self._generate_scoring_steps()
        yield from self._generate_concurrent_tagging_steps()
        if self._inputs.runs_longest_jobs:
            yield from self._generate_long_job_steps()

    def _create_command_step(self, command_name: CommandName, step_name: str = "") -> Step:
        return Step(step_name, partial(self._session.command_requested.emit, command_name))

    def _create_view_step(self, view_name: ViewName, step_name: str = "", waits_for_tasks: bool = True) -> Step:
        return Step(step_name, partial(self._page.show_view, view_name), waits_for_tasks=waits_for_tasks)

    def _create_task_step(self, step_name: str, task: TaskFunction) -> Step:
        return Step(step_name, partial(TaskDialog, self._window, step_name, task, on_success=lambda _: None))

    def _generate_tagging_steps(self) -> Iterator[Step]:
        view = self._page.get_view(ViewName.TAG)
        desk = view.desk

        def clear_last_tags() -> None:
            change = desk.sheet.tag(desk.sheet.lines[-_CLEARED_LINE_COUNT:], [])
            desk.apply_saved_change(change)

        def add_rule() -> None:
            change = desk.sheet.add_rule(RULE_PATTERN, desk.sheet.senses[0].id)
            desk.apply_saved_change(change)

        yield Step("idle", delay_seconds=READING_SECONDS)
        yield Step("lines", partial(view.lemma_list.lemma_selected.emit, self._inputs.lemma))
        yield from _generate_key_steps("tag", view.lines)
        yield self._create_command_step(CommandName.UNDO, "undo")
        yield Step(action=clear_last_tags)
        yield Step("rules", add_rule)
        yield self._create_command_step(CommandName.SHOW_SKETCH, "sketch")
        yield self._create_command_step(CommandName.TOGGLE_PAGES, "page")
        yield self._create_command_step(CommandName.TOGGLE_PAGES)
        yield Step("page: Plot", partial(view.tool_tabs.setCurrentIndex, view.tool_tabs.count() - 1))
        yield Step(action=partial(view.tool_tabs.setCurrentIndex, 0))

    def _generate_view_steps(self) -> Iterator[Step]:
        yield self._create_view_step(ViewName.CORPUS, "view: Corpus")
        if self._session.info.corpus:
            corpus_view = cast("CorpusView", self._page.get_view(ViewName.CORPUS))
            corpus_view.query_field.setText(SEARCH_QUERY)
            yield Step("search", corpus_view.query_field.returnPressed.emit)
        yield self._create_view_step(ViewName.SAMPLE, "grid")
        yield from self._generate_review_steps()
        yield self._create_view_step(ViewName.ANALYSE, "dominance")
        analyse_view = cast("AnalyseView", self._page.get_view(ViewName.ANALYSE))
        yield from _generate_tab_steps(analyse_view.tabs, {"Domains": "domains"})
        yield self._create_view_step(ViewName.EXPORT, "gold counts")
        yield self._create_view_step(ViewName.SCORE, "view: Score")
        yield self._create_view_step(ViewName.TAG, "view: Tag")

    def _generate_review_steps(self) -> Iterator[Step]:
        def add_sense() -> None:
            change = self._project.revise(self._inputs.lemma).add("another")
            self._session.changed.emit(change)

        yield self._create_view_step(ViewName.REVIEW, "status")
        view = self._page.get_view(ViewName.REVIEW)
        yield from _generate_tab_steps(view.tabs, {"Agreement": "agreement", "Adjudicate": "disputes"})
        yield Step("revising", add_sense)
        yield Step(action=partial(view.show_page, view.ruling))
        yield from _generate_key_steps("ruling", view.ruling.lines)
        yield Step(action=partial(view.show_page, view.team))

    def _generate_menu_steps(self) -> Iterator[Step]:
        """Run each menu command until its dialog opens, and close the dialog."""
        for command in COMMANDS:
            shows_view = command.menu == Menu.VIEW and command.name.startswith("show_")
            if shows_view or command.name in _SKIPPED_COMMANDS or not is_command_visible(command, self._session.info):
                continue
            yield self._create_command_step(command.name, f"menu: {command.text}")
            yield Step(action=_close_dialogs)
            if command.name == CommandName.CHANGE_ANNOTATOR:
                # Reloading leaves the sign-in page.
                yield Step(action=self._session.reload_project)
            else:
                yield Step()
        if not self._session.info.can_sample:
            return
        yield self._create_view_step(ViewName.SAMPLE)
        sample_view = cast("SampleView", self._page.get_view(ViewName.SAMPLE))
        for action in sample_view.editor.menu.actions():
            if action.text().endswith("…"):
                yield Step(f"menu: {action.text()}", action.trigger)
                yield Step(action=_close_dialogs)

    def _generate_scoring_steps(self) -> Iterator[Step]:
        yield self._create_view_step(ViewName.SCORE)
        view = self._page.get_view(ViewName.SCORE)
        yield self._create_task_step(
            "keep a system", lambda progress: self._project.add_systems(self._inputs.answers_path, progress=progress)
        )
        yield Step("score", view.refresh_content)
        yield from _generate_tab_steps(view.tabs, {})

    def _generate_concurrent_tagging_steps(self) -> Iterator[Step]:
        """Tag lines while each of the other views is computing in the background."""
        tag_view = self._page.get_view(ViewName.TAG)
        step_name = "tag while a view counts"

        def cancel_other_views_tasks() -> None:
            for runner in list_background_runners(self._window):
                if not tag_view.isAncestorOf(cast(QWidget, runner.parent())):
                    runner.cancel_task()

        for view_name in (ViewName.SCORE, ViewName.EXPORT, ViewName.ANALYSE, ViewName.REVIEW, ViewName.SAMPLE):
            yield self._create_view_step(view_name, waits_for_tasks=False)
            yield Step("reload", self._session.reload_project, waits_for_tasks=False)
            yield self._create_view_step(ViewName.TAG, step_name, waits_for_tasks=False)
            for key in _ESCAPE_KEYS * 5:
                yield Step(step_name, partial(QTest.keyClick, tag_view.lines, key), waits_for_tasks=False)
                yield Step(step_name, delay_seconds=_KEY_INTERVAL_SECONDS, waits_for_tasks=False)
            yield Step(action=cancel_other_views_tasks)

    def _generate_long_job_steps(self) -> Iterator[Step]:
        project = self._project
        inputs = self._inputs
        yield self._create_task_step(
            "report", lambda progress: project.report(inputs.report_path, overwrite=True, progress=progress)
        )
        yield self._create_task_step("freeze", lambda progress: project.freeze("window", progress=progress))
        yield self._create_task_step(
            "export",
            lambda progress: project.export("senseval", inputs.export_directory, overwrite=True, progress=progress),
        )
        yield self._create_view_step(ViewName.TAG)
        yield self._create_task_step("assign", lambda _: project.assign(ANNOTATORS))
        yield Step("view: Tag, once dealt", self._session.reload_project)
        yield self._create_task_step(
            "pack", lambda progress: project.pack(ANNOTATORS[0], inputs.pack_path, overwrite=True, progress=progress)
        )
        yield Step("preview a merge", partial(self._page.handle_dropped_files, [Path(inputs.pack_path)]))
        yield Step("merge", partial(_click_dialog_button, "Merge"))
        yield Step("import", partial(run_import, self._page, self._session, inputs.lines_path))
        yield Step(action=_close_dialogs)
        yield self._create_command_step(CommandName.CHECK_PROJECT, "check")
        yield Step(action=_close_dialogs)
        yield self._create_task_step("backup", lambda _: project.back_up())
