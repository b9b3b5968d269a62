"""The main window, which shows the welcome page or an open project and dispatches commands."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget

from sensetag.annotation.records import ProjectInfo
from sensetag.api import Project
from sensetag.errors import SensetagError
from sensetag.gui.common import preferences
from sensetag.gui.common.command_names import CommandHandlers, CommandName
from sensetag.gui.common.messages import (
    PROJECT_FILTER,
    PROJECT_OR_ANY_FILTER,
    ErrorHandlingWindow,
    ask_question,
    choose_file,
    choose_save_path,
    run_with_error_dialog,
)
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.tasks import TaskDialog
from sensetag.gui.shell.commands import MenuCommand, Scope, build_menus, is_command_visible
from sensetag.gui.shell.opening import open_project_file
from sensetag.gui.shell.pack_routing import find_recent_merge_target
from sensetag.gui.shell.project_page import ProjectPage
from sensetag.gui.shell.recovery import RecoveryController
from sensetag.gui.shell.shortcuts_dialog import ShortcutsDialog
from sensetag.gui.shell.views import ViewName
from sensetag.gui.shell.welcome import WelcomePage
from sensetag.language.direction import isolate_quoted_text

_DEFAULT_WIDTH = 1440
_DEFAULT_HEIGHT = 900
_TITLE_BAR_HEIGHT = 30
_STATUS_MESSAGE_TIMEOUT_MS = 8000


def _list_dropped_paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]


class MainWindow(ErrorHandlingWindow):
    """Shows `project`, or the welcome page if it is None."""

    def __init__(self, project: Project | None = None) -> None:
        super().__init__()
        self.page: ProjectPage | None = None
        self.welcome_page: WelcomePage | None = None
        self.recovery = RecoveryController(self)
        self.command_handlers: CommandHandlers = {
            CommandName.NEW_PROJECT: self.open_new_project_wizard,
            CommandName.IMPORT_PROJECT: self.import_project,
            CommandName.OPEN_PROJECT: self.open_project,
            CommandName.OPEN_TUTORIAL: self.open_tutorial,
            CommandName.RESTART_TUTORIAL: self.restart_tutorial,
            CommandName.OPEN_STUDY: self.open_study,
            CommandName.CLOSE_PROJECT: self.close_project,
            CommandName.CLOSE: self.close,
            CommandName.SHOW_KEYS: self.show_shortcuts,
        }
        self._actions = build_menus(self, self.run_command)
        self._page_stack = QStackedWidget()
        self.setCentralWidget(self._page_stack)
        self.setAcceptDrops(True)
        self._restore_window_geometry()
        if project:
            self.show_project(project)
        else:
            self.close_project()

    def _restore_window_geometry(self) -> None:
        available_size = self.screen().availableSize()
        width = min(_DEFAULT_WIDTH, available_size.width())
        height = min(_DEFAULT_HEIGHT, available_size.height() - _TITLE_BAR_HEIGHT)
        self.resize(width, height)
        if geometry := preferences.get_preference("geometry"):
            self.restoreGeometry(geometry)

    @property
    def _project_info(self) -> ProjectInfo | None:
        return self.page.session.info if self.page else None

    def handle_error(self, error: SensetagError) -> bool:
        """Offer a copy or a backup if the project file is unwritable or corrupt. Return whether `error` is handled."""
        return self.recovery.handle_error(error)

    def collect_command_handlers(self) -> CommandHandlers:
        """Return the handlers of the window, of the open project and of the desk that is on screen."""
        handlers = self.command_handlers | self.recovery.command_handlers
        if self.page:
            handlers |= self.page.command_handlers
            handlers |= self.page.pack_commands.command_handlers
            if desk_view := self.page.desk_view:
                handlers |= desk_view.command_handlers
        return handlers

    def run_command(self, name: CommandName) -> None:
        """Run a command and show its error, if any. Do nothing if it needs a project or a desk and none is open."""
        if handler := self.collect_command_handlers().get(name):
            run_with_error_dialog(self, handler)

    def _is_command_enabled(self, command: MenuCommand) -> bool:
        match command.scope:
            case Scope.ALWAYS:
                return True
            case Scope.PROJECT:
                return self.page is not None
            case Scope.DESK | Scope.LINES:
                desk_view = self.page.desk_view if self.page else None
                if desk_view is None:
                    return False
                return desk_view.has_rules or not command.requires_rules

    def _update_actions(self) -> None:
        desk_view = self.page.desk_view if self.page else None
        for command, action in self._actions.items():
            action.setVisible(is_command_visible(command, self._project_info))
            action.setEnabled(self._is_command_enabled(command))
            if desk_view and command.scope == Scope.LINES:
                desk_view.lines.addAction(action)

    def _remove_current_page(self, create_backup: bool = True) -> None:
        if self.page:
            self.page.prepare_to_close(create_backup)
        for page in (self.page, self.welcome_page):
            if page:
                self._page_stack.removeWidget(page)
                page.deleteLater()
        self.page = None
        self.welcome_page = None

    def _show_status_message(self, text: str) -> None:
        self.statusBar().showMessage(isolate_quoted_text(text), _STATUS_MESSAGE_TIMEOUT_MS)

    def show_project(self, project: Project, view_name: ViewName | None = None) -> None:
        """Replace the current page with `project`. By default, show the view that suits the project's state."""
        page = ProjectPage(project)
        self._remove_current_page()
        self.page = page
        page.session.command_requested.connect(self.run_command)
        page.session.message_posted.connect(self._show_status_message)
        page.session.changed.connect(self.statusBar().clearMessage)
        page.save_status_bar.recovery_requested.connect(self._recover_lost_work)
        page.view_changed.connect(self.statusBar().clearMessage)
        page.commands_changed.connect(self._update_actions)
        self._page_stack.addWidget(page)
        self.setWindowTitle(f"{project.path.stem} – sensetag")
        self.statusBar().clearMessage()
        preferences.add_recent_project(project.path)
        if view_name:
            page.show_view(view_name)
        else:
            page.show_first_view()

    def _recover_lost_work(self) -> None:
        run_with_error_dialog(self, self.recovery.recover_lost_work)

    def close_project(self, create_backup: bool = True) -> None:
        """Close the open project, if any, and show the welcome page."""
        self._remove_current_page(create_backup)
        self.welcome_page = WelcomePage(self.run_command, self.open_path)
        self._page_stack.addWidget(self.welcome_page)
        self.setWindowTitle("sensetag")
        self._update_actions()

    def open_path(self, path: Path) -> None:
        """Open the project file at `path`."""
        open_project_file(self, path, self.show_project)

    def open_or_merge_file(self, path: Path) -> None:
        """Open `path` or, if it is a pack that belongs in a recent project, open that project and offer to merge."""
        merge_target = find_recent_merge_target(path)
        if merge_target is None:
            self.open_path(path)
            return

        def offer_merge() -> None:
            if self.page:
                other_answers = {"Open it by itself": partial(self.open_path, path)}
                self.page.pack_commands.preview_and_merge([path], other_answers)

        def show_and_offer_merge(project: Project) -> None:
            self.show_project(project)
            offer_merge()

        if self.page and self.page.project.path.resolve() == merge_target:
            offer_merge()
        else:
            open_project_file(self, merge_target, show_and_offer_merge)

    def open_project(self) -> None:
        """Ask for a project file, and open or merge it."""
        if path := choose_file(self, "Open a project", PROJECT_OR_ANY_FILTER):
            self.open_or_merge_file(path)

    def open_new_project_wizard(self) -> None:
        """Open the wizard that creates a project from a corpus and a dictionary."""
        from sensetag.gui.setup.wizard import NewProjectWizard

        NewProjectWizard(self, self.show_project).open()

    def import_project(self) -> None:
        """Create an empty project, and open the import dialog in it."""
        if path := choose_save_path(self, "Save the new project as", "My project.sensetag", PROJECT_FILTER):
            self.show_project(Project.new(path))
            self.run_command(CommandName.IMPORT_LINES)

    def open_tutorial(self, fresh: bool = False) -> None:
        """Open the tutorial project. If `fresh`, discard the work in it first."""
        if fresh:
            self.close_project()
        TaskDialog(
            self,
            "Opening the tutorial",
            lambda progress: Project.tutorial(fresh=fresh, progress=progress),
            self.show_project,
        )

    def restart_tutorial(self) -> None:
        """Ask for confirmation, then open a fresh tutorial."""
        text = "Your tags and rules in the tutorial will be discarded."
        ask_question(self, "Restart the tutorial", text, {"Restart": partial(self.open_tutorial, fresh=True)})

    def open_study(self) -> None:
        """Open the SemCor study in the Analyse view, offering to download its data if necessary."""
        run_with_data_prompt(
            self,
            "Opening the SemCor study",
            lambda progress: Project.semcor_study(progress=progress),
            partial(self.show_project, view_name=ViewName.ANALYSE),
        )

    def show_shortcuts(self) -> None:
        """Open the list of keyboard shortcuts."""
        ShortcutsDialog(self, self._project_info).show()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        """Accept a drag that contains local files."""
        if _list_dropped_paths(event):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        """Pass the dropped files to the open project. If none is open, open the first file."""
        paths = _list_dropped_paths(event)
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if self.page:
            run_with_error_dialog(self, partial(self.page.handle_dropped_files, paths))
        else:
            run_with_error_dialog(self, partial(self.open_or_merge_file, paths[0]))

    def closeEvent(self, event: QCloseEvent) -> None:
        """Save the geometry and close the project, unless a pending note cannot be saved."""
        if not self.recovery.prepare_window_close():
            event.ignore()
            return
        preferences.set_preference("geometry", self.saveGeometry())
        self._remove_current_page()
