"""Recover from a project file that is unwritable, corrupt or replaced, with a copy, a backup or a merge."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from PySide6.QtWidgets import QStatusBar, QWidget

from sensetag import api
from sensetag.errors import SensetagError
from sensetag.gui.common.command_names import CommandHandlers, CommandName
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.guarded_message_box import GuardedMessageBox, is_error_box_visible
from sensetag.gui.common.messages import (
    PROJECT_FILTER,
    Answers,
    choose_save_path,
    run_with_error_dialog,
    show_error,
    show_message,
)
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import TaskDialog
from sensetag.gui.shell.project_page import ProjectPage
from sensetag.gui.shell.save_status import RECOVER_LABEL
from sensetag.gui.shell.views import ViewName
from sensetag.progress import Progress
from sensetag.records.backups import (
    BACKUP_TRIGGERS,
    Backup,
    CorruptProjectError,
    LostWork,
    ProjectWriteError,
    RestoreResult,
    format_lost_work,
)

if TYPE_CHECKING:
    from sensetag.gui.tag.desk_view import DeskView

_BACKUP_COLUMNS = [
    TableColumn("Time", lambda backup: backup.when, width=140),
    TableColumn("Made", lambda backup: BACKUP_TRIGGERS.get(backup.occasion)),
    TableColumn("Tags", lambda backup: backup.tags, width=70, numeric=True),
]


class ProjectHost(Protocol):
    """The part of the main window that recovery uses."""

    page: ProjectPage | None

    def window(self) -> QWidget:
        """Return the parent for dialogs."""

    def statusBar(self) -> QStatusBar:
        """Return the status bar."""

    def show_project(self, project: api.Project, view_name: ViewName | None = None) -> None:
        """Replace the current page with `project`."""

    def open_path(self, path: Path) -> None:
        """Open the project file at `path`."""

    def close_project(self, create_backup: bool = True) -> None:
        """Close the open project."""


def _take_unsaved_note(desk_view: DeskView) -> str | None:
    """Close the note field, and return its text if it had unsaved changes."""
    note_field = desk_view.note_field
    has_unsaved_note = note_field.isVisible() and note_field.isModified()
    note = note_field.text()
    note_field.cancel_editing()
    return note if has_unsaved_note else None


def _restore_unsaved_note(desk_view: DeskView, note: str) -> None:
    desk_view.write_note()
    desk_view.note_field.setText(note)
    desk_view.note_field.setModified(True)


class RecoveryController:
    """Handles errors in the project file, and runs the commands that copy, check and restore it."""

    def __init__(self, host: ProjectHost) -> None:
        self._host = host
        self._window = host.window()
        self._is_copying = False
        self._rejected_note = ""
        """The text of the note whose failed save last prevented the window from closing."""
        self.command_handlers: CommandHandlers = {
            CommandName.CARRY_ON: self.continue_in_copy,
            CommandName.RESTORE_BACKUP: self.restore_backup,
            CommandName.CHECK_PROJECT: self.check_project,
        }

    def _is_project_open(self, path: Path) -> bool:
        page = self._host.page
        return page is not None and page.project.path.resolve() == path.resolve()

    def handle_error(self, error: SensetagError) -> bool:
        """Report `error` with its recovery options, if it concerns a project file. Return whether it is handled."""
        page = self._host.page
        if isinstance(error, ProjectWriteError) and page and self._is_project_open(error.path):
            page.save_status_bar.show_write_error(page.project.obstacle())
            if page.project.is_replaced():
                self._offer_recovery(error)
                return True
            text = f"{error}\n\nAll that you did before is safe. You can carry on in a copy, saved somewhere else."
            self._show_error_box(text, {"Carry on in a copy…": self.continue_in_copy})
            return True
        if isinstance(error, CorruptProjectError) and error.backup:
            self._offer_backup(error, error.backup)
            return True
        if isinstance(error, CorruptProjectError) and self._is_project_open(error.path):
            self._show_error_box(str(error), {})
            return True
        return False

    def _offer_recovery(self, error: ProjectWriteError) -> None:
        text = (
            f"{error.path} was replaced by another version while it was open, perhaps by a sync client. "
            "The last change was not saved.\n\n"
            "All that you did before is safe on this computer, and can be merged into the file as it is now."
        )
        answers = {RECOVER_LABEL: self.recover_lost_work, "Carry on in a copy…": self.continue_in_copy}
        self._show_error_box(text, answers)

    def recover_lost_work(self) -> None:
        """Merge the work that the project file lacks into it, and show the result at the same line."""
        page = self._host.page
        if page is None:
            return
        path = page.project.path
        desk_view = page.desk_view
        annotator = desk_view.desk.sheet.annotator if desk_view else ""
        cursor_state = desk_view.desk.cursor_state if desk_view else None

        def merge_lost_work(progress: Progress) -> list[LostWork]:
            lost_work = page.project.recover(progress=progress)
            if cursor_state is not None:
                with suppress(SensetagError):
                    page.project.save_cursor_state(annotator, cursor_state)
            return lost_work

        def show_result(lost_work: list[LostWork]) -> None:
            self._continue_in_file(path, page.view_name, desk_view)
            message = f"Merged back: {format_lost_work(lost_work)}." if lost_work else "None of your work was missing."
            self._host.statusBar().showMessage(message)

        self._is_copying = True
        page.file_poll_timer.stop()

        def report_failure(error: SensetagError) -> None:
            self._is_copying = False
            page.file_poll_timer.start()
            if isinstance(error, ProjectWriteError):
                show_message(self._window, "Not merged", str(error))
            else:
                show_error(self._window, error)

        TaskDialog(self._window, "Merging your work back", merge_lost_work, show_result, report_failure)

    def _offer_backup(self, error: CorruptProjectError, backup: Backup) -> None:
        text = (
            f"{error.path}: {error.problem}. Nothing has been changed.\n\n"
            f"Its latest good backup is of {backup.when}, and has {backup.tags:,} tags."
        )
        answers = {
            "Restore that backup": partial(self._restore_from_backup, error.path, backup),
            "Choose a backup…": partial(self._choose_backup, error.path),
        }
        self._show_error_box(text, answers)

    def _show_error_box(self, text: str, answers: Answers) -> None:
        # An unsaved note is retried whenever its field loses the focus, so the same error can be raised repeatedly.
        if not self._is_copying and not is_error_box_visible(self._window):
            GuardedMessageBox(self._window, text, answers)

    def prepare_window_close(self) -> bool:
        """Save the pending note, and return whether the window may close. A failed save prevents closing only once."""
        page = self._host.page
        if page is None or page.desk_view is None:
            return True
        note_field = page.desk_view.note_field
        if note_field.text() == self._rejected_note:
            if self._rejected_note:
                note_field.cancel_editing()
            return True
        try:
            note_field.save_note()
        except SensetagError as error:
            self._rejected_note = note_field.text()
            show_error(self._window, error)
            return False
        return True

    def continue_in_copy(self) -> None:
        """Save a copy of the project and open it at the same line, with any unsaved note still in its field."""
        page = self._host.page
        if page is None:
            return
        desk_view = page.desk_view
        self._is_copying = True
        default_name = f"{page.project.path.stem} copy.sensetag"
        copy_path = choose_save_path(self._window, "Save a copy to carry on in", default_name, PROJECT_FILTER)
        if copy_path is None:
            self._is_copying = False
            return
        # Read on the main thread, because `save_copy` runs on a worker.
        annotator = desk_view.desk.sheet.annotator if desk_view else ""
        cursor_state = desk_view.desk.cursor_state if desk_view else None

        def save_copy(_: Progress) -> None:
            page.project.save_copy(copy_path, overwrite=True)
            with api.Project(copy_path) as project_copy:
                if cursor_state is not None:
                    project_copy.save_cursor_state(annotator, cursor_state)

        def report_failure(error: SensetagError) -> None:
            self._is_copying = False
            show_error(self._window, error)

        TaskDialog(
            self._window,
            "Saving a copy",
            save_copy,
            lambda _: self._open_copy(copy_path, page.view_name, desk_view),
            report_failure,
        )

    def _open_copy(self, copy_path: Path, view_name: ViewName | None, old_desk_view: DeskView | None) -> None:
        self._continue_in_file(copy_path, view_name, old_desk_view)
        self._host.statusBar().showMessage(f"You are now working in {copy_path}.")

    def _continue_in_file(self, path: Path, view_name: ViewName | None, old_desk_view: DeskView | None) -> None:
        note = _take_unsaved_note(old_desk_view) if old_desk_view else None
        try:
            self._host.show_project(api.Project(path), view_name)
        finally:
            self._is_copying = False
        page = self._host.page
        if note is not None and page and page.desk_view:
            _restore_unsaved_note(page.desk_view, note)

    def check_project(self) -> None:
        """Check the integrity of the open project, and offer a backup if it is corrupt."""
        page = self._host.page
        if page is None:
            return
        path = page.project.path

        def check_integrity(_: Progress) -> None:
            if problems := page.project.check():
                description = f"has faults: {'; '.join(problems)}"
                raise CorruptProjectError(path, description, backup=api.latest_good_backup(path))

        def report_success(_: None) -> None:
            show_message(self._window, "Check", f"{path} is sound.")

        TaskDialog(self._window, "Checking the file", check_integrity, report_success)

    def restore_backup(self) -> None:
        """Ask which backup of the open project to restore, and restore it."""
        if self._host.page:
            self._choose_backup(self._host.page.project.path)

    def _choose_backup(self, path: Path) -> None:
        backups = api.backups(path)
        if not backups:
            raise SensetagError(f"{path.name} has no backups on this computer yet. They are made as you work.")
        table = RecordTable("Backups", _BACKUP_COLUMNS)
        table.show_records(backups, 0)
        table.setMinimumHeight(260)

        def restore_selected_backup() -> None:
            self._restore_from_backup(path, table.selected_record)

        description = (
            f"{path.name} goes back to how it was then. The file as it is now is kept beside it, under another name."
        )
        dialog = FormDialog(self._window, "Restore a backup", {"": table}, "Restore", lambda: None, description)
        dialog.accepted.connect(lambda: run_with_error_dialog(self._window, restore_selected_backup))
        dialog.open()

    def _restore_from_backup(self, path: Path, backup: Backup) -> None:
        was_open = self._is_project_open(path)
        if was_open:
            self._host.close_project(create_backup=False)

        def open_restored_project(result: RestoreResult) -> None:
            self._host.open_path(path)
            show_message(self._window, "Restored", result.summary)

        def report_failure(error: SensetagError) -> None:
            show_message(self._window, "Not restored", str(error))
            if was_open:
                self._host.open_path(path)

        TaskDialog(
            self._window, "Restoring", lambda _: api.restore(path, backup), open_restored_project, report_failure
        )
