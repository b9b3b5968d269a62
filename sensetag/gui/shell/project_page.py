"""An open project: the sidebar, its views, and the commands that change the project as a whole."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, cast, overload

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QLineEdit, QStackedWidget, QToolButton, QWidget

from sensetag.api import Project
from sensetag.errors import SensetagError
from sensetag.gui.common import theme
from sensetag.gui.common.command_names import CommandHandlers, CommandName
from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import create_hbox, create_panel, create_vbox
from sensetag.gui.setup.corpus_form import CorpusForm
from sensetag.gui.setup.dictionary_form import DictionaryForm
from sensetag.gui.setup.import_dialog import open_import_dialog, run_import
from sensetag.gui.setup.language_dialog import open_language_dialog
from sensetag.gui.setup.source_forms import open_attach_dialog
from sensetag.gui.shell.pack_commands import PackCommands
from sensetag.gui.shell.proposal_dialogs import open_encoder_dialog, open_proposals_dialog
from sensetag.gui.shell.save_status import SaveStatusBar
from sensetag.gui.shell.views import ViewName, import_view_class
from sensetag.records.backups import ProjectWriteError

if TYPE_CHECKING:
    from sensetag.gui.review.view import ReviewView
    from sensetag.gui.score.view import ScoreView
    from sensetag.gui.tag.desk_view import DeskView
    from sensetag.gui.tag.view import TagView

_FILE_POLL_INTERVAL_MS = 1000
_SIDEBAR_ICON_SIZE = 24
_SIDEBAR_BUTTON_PADDING = 20


class _FileStatus(NamedTuple):
    write_error: ProjectWriteError | None
    needs_reload: bool


def _read_file_status(project: Project, can_reload: bool) -> _FileStatus:
    write_error = project.obstacle()
    needs_reload = False
    if can_reload:
        # A file that cannot be read now is reported when the user next needs it.
        with suppress(SensetagError):
            needs_reload = project.has_external_changes()
    return _FileStatus(write_error=write_error, needs_reload=needs_reload)


class ProjectPage(QWidget):
    """The window's content while a project is open."""

    view_changed = Signal()
    commands_changed = Signal()
    """The set of visible or enabled commands may have changed."""

    def __init__(self, project: Project) -> None:
        super().__init__()
        self.project = project
        self.session = ProjectSession(project, self)
        self.pack_commands = PackCommands(self, self.session)
        self.command_handlers = self._bind_commands()
        self._views: dict[ViewName, BaseProjectView] = {}
        self._build_layout()

        self._file_poll_runner = BackgroundRunner(self)
        self.file_poll_timer = QTimer(self, interval=_FILE_POLL_INTERVAL_MS)
        self.file_poll_timer.timeout.connect(self._poll_project_file)
        self.file_poll_timer.start()

        self.session.lemma_requested.connect(self._open_lemma)
        self.session.lines_requested.connect(self._open_lines)
        self.session.reloaded.connect(self.commands_changed, Qt.ConnectionType.QueuedConnection)
        self.session.reloaded.connect(self._show_views_for_role)
        self.session.desk_changed.connect(self.commands_changed)
        self.view_changed.connect(self.commands_changed)

    def _bind_commands(self) -> CommandHandlers:
        return {
            CommandName.IMPORT_LINES: self.import_lines,
            CommandName.IMPORT_SEMCOR: partial(run_import, self, self.session, "semcor"),
            CommandName.CHOOSE_CORPUS: self.choose_corpus,
            CommandName.CHOOSE_DICTIONARY: self.choose_dictionary,
            CommandName.CHOOSE_LANGUAGE: self.choose_language,
            CommandName.SAVE_REPORT: self.save_report,
            CommandName.CHANGE_ANNOTATOR: self.change_annotator,
            CommandName.CHOOSE_ENCODER: partial(open_encoder_dialog, self, self.session),
            CommandName.STEER_PROPOSALS: partial(open_proposals_dialog, self, self.session),
            CommandName.SHOW_CORPUS: partial(self.show_view, ViewName.CORPUS),
            CommandName.SHOW_SAMPLE: partial(self.show_view, ViewName.SAMPLE),
            CommandName.SHOW_TAG: partial(self.show_view, ViewName.TAG),
            CommandName.SHOW_REVIEW: partial(self.show_view, ViewName.REVIEW),
            CommandName.SHOW_ANALYSE: partial(self.show_view, ViewName.ANALYSE),
            CommandName.SHOW_EXPORT: partial(self.show_view, ViewName.EXPORT),
            CommandName.SHOW_SCORE: partial(self.show_view, ViewName.SCORE),
        }

    def _build_layout(self) -> None:
        self._view_stack = QStackedWidget()
        self.view_buttons = {name: self._create_view_button(name) for name in ViewName}
        self._sidebar = create_panel(create_vbox(*self.view_buttons.values(), None, margin=6, spacing=4))
        # QFileDialog has a child named "sidebar", which a style rule for that name would also match.
        self._sidebar.setObjectName("viewBar")
        self.save_status_bar = SaveStatusBar(self.session, self)
        content = create_vbox(self.save_status_bar, (self._view_stack, 1), spacing=0)
        self.setLayout(create_hbox(self._sidebar, (content, 1), spacing=0))
        self._sidebar.setVisible(self.session.info.for_lead)

    def _create_view_button(self, name: ViewName) -> QToolButton:
        widest_label_width = self.fontMetrics().horizontalAdvance(ViewName.ANALYSE)
        button = QToolButton()
        button.setText(name)
        button.setIcon(theme.load_icon(name.lower(), theme.SIDEBAR_TEXT_COLOUR))
        button.setIconSize(QSize(_SIDEBAR_ICON_SIZE, _SIDEBAR_ICON_SIZE))
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setFixedWidth(widest_label_width + _SIDEBAR_BUTTON_PADDING)
        button.setCheckable(True)
        button.setAutoExclusive(True)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.clicked.connect(lambda: run_with_error_dialog(self, partial(self.show_view, name)))
        return button

    def _poll_project_file(self) -> None:
        """Check whether the file is writable, and whether the command line or another window has changed it.

        The project is not reloaded while the user is in a dialog or a text field.
        """
        if self._file_poll_runner.is_busy:
            return
        is_typing = isinstance(QApplication.focusWidget(), QLineEdit)
        can_reload = not is_typing and not QApplication.activeModalWidget()
        self._file_poll_runner.run_task(lambda _: _read_file_status(self.project, can_reload), self._apply_file_status)

    def _apply_file_status(self, status: _FileStatus) -> None:
        self.save_status_bar.show_write_error(status.write_error)
        if status.needs_reload:
            self.session.reload_project()
            self.session.message_posted.emit("Another program changed the project. This is how it now stands.")

    @overload
    def get_view(self, name: Literal[ViewName.TAG]) -> TagView: ...
    @overload
    def get_view(self, name: Literal[ViewName.REVIEW]) -> ReviewView: ...
    @overload
    def get_view(self, name: Literal[ViewName.SCORE]) -> ScoreView: ...
    @overload
    def get_view(self, name: ViewName) -> BaseProjectView: ...
    def get_view(self, name: ViewName) -> BaseProjectView:
        """Return a view, creating it on first use."""
        if name not in self._views:
            view_class = import_view_class(name)
            self._views[name] = view_class(self.session)
            self._view_stack.addWidget(self._views[name])
        return self._views[name]

    @property
    def desk_view(self) -> DeskView | None:
        """The view in which lines are being tagged, if one is on screen."""
        view = self._view_stack.currentWidget()
        if not isinstance(view, BaseProjectView):
            return None
        return cast("DeskView | None", view.active_desk_view)

    @property
    def view_name(self) -> ViewName | None:
        """The name of the view that is on screen, if any."""
        for name, view in self._views.items():
            if view is self._view_stack.currentWidget():
                return name
        return None

    def show_first_view(self) -> None:
        """Show the view in which the user's next step is."""
        info = self.session.info
        if info.for_lead and info.can_sample and not info.lemmas:
            self.show_view(ViewName.SAMPLE)
            return
        self.show_view(ViewName.TAG)
        # A lead who has assigned every line to others has nothing to tag.
        if info.for_lead and info.lemmas and info.last_annotator and not self.desk_view:
            self.show_view(ViewName.REVIEW)

    def _show_views_for_role(self) -> None:
        """Restrict an annotator to the Tag view: the others show everyone's tags, or change the project."""
        self._sidebar.setVisible(self.session.info.for_lead)
        if not self.session.info.for_lead:
            self.show_view(ViewName.TAG)

    def show_view(self, name: ViewName) -> None:
        """Switch to a view, refresh it if it is stale, and give it the focus."""
        view = self.get_view(name)
        self.view_buttons[name].setChecked(True)
        self._view_stack.setCurrentWidget(view)
        view.refresh_if_stale()
        view.setFocus()
        self.view_changed.emit()

    def _open_lemma(self, lemma: str) -> None:
        self.get_view(ViewName.TAG).go_to_lemma(lemma)
        self.show_view(ViewName.TAG)

    def _open_lines(self, title: str, line_ids_by_lemma: dict[str, list[str]]) -> None:
        self.get_view(ViewName.REVIEW).show_lines(title, line_ids_by_lemma)
        self.show_view(ViewName.REVIEW)

    def prepare_to_close(self, create_backup: bool) -> None:
        """Save the views' pending state, stop their tasks and timers, and close the project."""
        for view in self._views.values():
            run_with_error_dialog(self, view.prepare_to_close)
        for runner in self.findChildren(BackgroundRunner):
            runner.cancel_task()
        for timer in self.findChildren(QTimer):
            timer.stop()
        self.save_status_bar.close_project(create_backup)

    def change_annotator(self) -> None:
        """Show the sign-in page."""
        self.show_view(ViewName.TAG)
        self.get_view(ViewName.TAG).show_sign_in_page()
        self.view_changed.emit()

    def import_lines(self, paths: Sequence[Path] = ()) -> None:
        """Open the import dialog, with `paths` filled in."""
        open_import_dialog(self, self.session, paths)

    def handle_dropped_files(self, paths: Sequence[Path]) -> None:
        """Offer to merge packs, or to import any other files."""
        contains_pack = any(path.suffix.lower() == ".sensetag" for path in paths)
        if self.session.info.for_lead and not contains_pack:
            self.import_lines(paths)
        else:
            self.pack_commands.preview_and_merge(paths)

    def save_report(self) -> None:
        """Save a report, with the Score view's scoring options if that view has been opened."""
        from sensetag.gui.score.report import save_report

        score_options = {}
        if ViewName.SCORE in self._views:
            score_options = self.get_view(ViewName.SCORE).get_score_options()
        save_report(self, self.session, **score_options)

    def choose_corpus(self) -> None:
        """Open the dialog that attaches or locates the corpus."""
        open_attach_dialog(self, self.session, CorpusForm(self.session.info.language))

    def choose_dictionary(self) -> None:
        """Open the dialog that attaches or replaces the dictionary."""
        open_attach_dialog(self, self.session, DictionaryForm(self.session.info.dictionary, self.session.info.language))

    def choose_language(self) -> None:
        """Open the dialog that sets the project's language."""
        open_language_dialog(self, self.session)
