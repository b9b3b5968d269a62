"""Monitor the open project file: report write errors, lost work and lock waits, and make periodic backups."""

import threading
from contextlib import suppress

from PySide6.QtCore import Qt, QThread, QTimer, Signal
from PySide6.QtWidgets import QFrame, QWidget

from sensetag.api import BACKUP_INTERVAL, Project
from sensetag.errors import SensetagError
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.messages import show_error
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_button, create_hbox, create_label
from sensetag.records.backups import CorruptProjectError, LostWork, ProjectWriteError, format_lost_work

RECOVER_LABEL = "Merge my work back"
FIRST_BACKUP_DELAY_SECONDS = 3
_BACKUP_RETRY_SECONDS = 60
_ALERT_COLOUR = "#9B2C0B"


def _create_closing_backup(project: Project) -> None:
    with suppress(SensetagError):
        project.back_up("close")


class SaveStatusBar(QFrame):
    """A banner that is visible while the project cannot be written, or lacks work. It also schedules the backups."""

    recovery_requested = Signal()

    def __init__(self, session: ProjectSession, page: QWidget) -> None:
        super().__init__(page)
        self._session = session
        self._project = session.project
        self._lost_work: list[LostWork] = []
        self._build_banner()

        self.lock_wait_label = create_label("Waiting for another program that is using this file…", "heading")
        self.lock_wait_label.setStyleSheet(f"background: {_ALERT_COLOUR}; color: white; padding: 24px;")
        self.lock_wait_label.setParent(page)
        self.lock_wait_label.hide()
        self._project.set_lock_wait_listener(self._show_lock_wait)

        self._next_backup_trigger = "open"
        self._backup_runner = BackgroundRunner(self)
        self.backup_timer = QTimer(self)
        self.backup_timer.timeout.connect(self._start_backup)
        self.backup_timer.start(1000 * FIRST_BACKUP_DELAY_SECONDS)

        self.show_write_error(self._project.obstacle())
        self._lost_work_runner = BackgroundRunner(self)
        self._find_lost_work()
        session.reloaded.connect(self._find_lost_work)

    def _build_banner(self) -> None:
        self.setObjectName("alert")
        self.setStyleSheet(f"#alert {{ background: {_ALERT_COLOUR}; }} QLabel {{ color: white; }}")
        self.error_label = create_label(role="strong", wrap=True)
        self._recover_button = create_button(RECOVER_LABEL, self.recovery_requested.emit)
        self._dismiss_button = create_button("Do without it", self._dismiss_lost_work)
        self._copy_button = create_button(
            "Carry on in a copy…", lambda: self._session.command_requested.emit(CommandName.CARRY_ON)
        )
        buttons = (self._recover_button, self._dismiss_button, self._copy_button)
        for button in buttons:
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(create_hbox((self.error_label, 1), *buttons, margin=8))

    def show_write_error(self, error: ProjectWriteError | None) -> None:
        """Show `error` in the banner. If it is None, show the lost work, or hide the banner if there is none."""
        has_offer = error is None and bool(self._lost_work)
        text = ""
        if error:
            text = f"Nothing more can be saved here: {error.path.name} {error.problem}."
        elif has_offer:
            amount = format_lost_work(self._lost_work)
            text = f"This computer has newer work than {self._project.path.name}: {amount}."
        self.error_label.setText(text)
        self._recover_button.setVisible(has_offer or (error is not None and self._project.is_replaced()))
        self._dismiss_button.setVisible(has_offer)
        self._copy_button.setVisible(error is not None)
        self.setVisible(bool(text))

    def _find_lost_work(self) -> None:
        # A file that cannot be read now is reported when the user next needs it.
        self._lost_work_runner.run_task(lambda _: self._project.lost_work(), self._show_lost_work, lambda _: None)

    def _show_lost_work(self, lost_work: list[LostWork]) -> None:
        self._lost_work = lost_work
        self.show_write_error(self._project.obstacle())

    def _dismiss_lost_work(self) -> None:
        def report_dismissal(_: list[LostWork]) -> None:
            self._show_lost_work([])
            self._session.message_posted.emit("That work is still among the backups, in File ▸ Restore….")

        self._lost_work_runner.run_task(lambda _: self._project.dismiss_lost_work(), report_dismissal)

    def _show_lock_wait(self, is_waiting: bool) -> None:
        """Paint the notice without processing events, so that keys typed meanwhile stay queued in order."""
        if not QThread.isMainThread():
            return
        label = self.lock_wait_label
        page = label.parentWidget()
        if page is None:
            return
        label.adjustSize()
        label.move(page.rect().center() - label.rect().center())
        label.setVisible(is_waiting)
        label.raise_()
        if is_waiting:
            label.repaint()

    def _start_backup(self) -> None:
        trigger = self._next_backup_trigger
        self._next_backup_trigger = "work"
        self.backup_timer.setInterval(round(1000 * BACKUP_INTERVAL.total_seconds()))
        self._backup_runner.run_task(
            lambda _: self._project.back_up(trigger), lambda _: None, self._report_backup_error
        )

    def _report_backup_error(self, error: SensetagError) -> None:
        if isinstance(error, CorruptProjectError):
            show_error(self, error)
        else:
            self.backup_timer.setInterval(1000 * _BACKUP_RETRY_SECONDS)
            self._session.message_posted.emit(f"No backup was made. {error}")

    def close_project(self, create_backup: bool) -> None:
        """Close the project. The last backup is made on a thread, so that the window does not wait for it."""
        self._project.set_lock_wait_listener(lambda is_waiting: None)
        self._project.close(back_up=False)
        if create_backup:
            threading.Thread(target=_create_closing_backup, args=(self._project,), name="last backup").start()
