"""The open project that the views share, and the base class of a view."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QStackedLayout, QWidget

from sensetag.api import Project
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.text_language import set_text_language
from sensetag.gui.common.widgets import LazyRefreshWidget

_CONTENT_PAGE_INDEX = 0


class ProjectSession(QObject):
    """An open project, and the signals through which its views communicate."""

    changed = Signal(object)
    """An annotator has acted. The argument is the `Change`."""
    reloaded = Signal()
    """Any part of the project may have changed."""
    command_requested = Signal(object)
    """A view requests one of the window's commands. The argument is its `CommandName`."""
    lemma_requested = Signal(str)
    """A view requests that a lemma be opened in the Tag view."""
    lines_requested = Signal(str, object)
    """A view requests that lines be opened for review. The arguments are a title and the line ids by lemma."""
    desk_changed = Signal()
    """A view has opened or closed its desk."""
    message_posted = Signal(str)
    """A view has a message for the status bar."""

    def __init__(self, project: Project, parent: QObject) -> None:
        super().__init__(parent)
        self.project = project
        self._page = parent
        self._read_info()

    def _read_info(self) -> None:
        self.info = self.project.info()
        set_text_language(self._page, self.info.language)

    def reload_project(self) -> None:
        """Read `info` again, and emit `reloaded`."""
        self._read_info()
        self.reloaded.emit()


class BaseProjectView(LazyRefreshWidget):
    """A page of the window. It reads the project only while it is visible."""

    def __init__(self, session: ProjectSession) -> None:
        super().__init__()
        self.session = session
        self.project = session.project
        self._page_layout = QStackedLayout(self)
        self._empty_state_widget: QWidget | None = None
        session.reloaded.connect(self.mark_stale)

    def set_content(self, content: QWidget) -> None:
        """Set the widget that is shown while there is no empty state."""
        self._page_layout.insertWidget(_CONTENT_PAGE_INDEX, content)

    def set_empty_state(self, empty_state: QWidget | None) -> None:
        """Show `empty_state` instead of the content or, if it is None, show the content."""
        if self._empty_state_widget:
            self._page_layout.removeWidget(self._empty_state_widget)
            self._empty_state_widget.deleteLater()
        self._empty_state_widget = empty_state
        page_index = _CONTENT_PAGE_INDEX
        if empty_state:
            page_index = self._page_layout.addWidget(empty_state)
        self._page_layout.setCurrentIndex(page_index)

    def make_command_callback(self, command_name: CommandName) -> Callable[[], None]:
        """Return a function that asks the window to run a command."""
        return lambda: self.session.command_requested.emit(command_name)

    @property
    def active_desk_view(self) -> BaseProjectView | None:
        """The view, this one or a child, in which lines are being tagged, if any."""
        return None

    def prepare_to_close(self) -> None:
        """Save any pending state. Called before the project closes."""
