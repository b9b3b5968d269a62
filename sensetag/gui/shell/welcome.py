"""The page that is shown while no project is open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QGridLayout, QLabel, QLayout, QPushButton, QWidget

from sensetag.gui.common import preferences, theme
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_panel, create_vbox

_CARD_COLUMN_COUNT = 2
_MAX_DIRECTORY_WIDTH = 420


class _CardContent(NamedTuple):
    icon_name: str
    title: str
    description: str


_CARD_CONTENTS = {
    CommandName.OPEN_TUTORIAL: _CardContent(
        icon_name="tutorial",
        title="Try the tutorial",
        description="A small ready-made project. Start tagging in seconds.",
    ),
    CommandName.OPEN_STUDY: _CardContent(
        icon_name="analyse", title="The SemCor study", description="How dominant is the commonest sense, in real tags?"
    ),
    CommandName.NEW_PROJECT: _CardContent(
        icon_name="new", title="New project", description="Choose a corpus and a dictionary, and draw a sample."
    ),
    CommandName.OPEN_PROJECT: _CardContent(
        icon_name="open", title="Open a project", description="Carry on from the line where you stopped."
    ),
}


def _create_card(content: _CardContent, on_click: Callable[[], object]) -> QPushButton:
    card = create_button("", on_click, "card")
    card.setAccessibleName(content.title)
    card.setAccessibleDescription(content.description)
    card.setAutoDefault(True)

    icon = theme.load_icon(content.icon_name, theme.get_theme_colours().accent)
    icon_label = QLabel()
    icon_label.setPixmap(icon.pixmap(36, 36))
    title_label = create_label(content.title, "heading")
    description_label = create_label(content.description, "muted", wrap=True)
    text_column = create_vbox(None, title_label, description_label, None, spacing=3)
    card.setLayout(create_hbox(icon_label, (text_column, 1), margin=16, spacing=14))

    line_height = card.fontMetrics().height()
    card.setFixedSize(25 * line_height, 7 * line_height)
    return card


def _create_header() -> QLayout:
    logo_label = QLabel()
    logo_label.setPixmap(QApplication.windowIcon().pixmap(56, 56))
    title_label = create_label("sensetag", "title")
    subtitle_label = create_label("Build a word-sense gold standard, lemma by lemma.", "muted")
    return create_hbox(logo_label, create_vbox(title_label, subtitle_label, spacing=2), None, spacing=14)


class WelcomePage(QWidget):
    """Offers the ways to start a project, and the recent projects."""

    def __init__(self, run_command: Callable[[CommandName], None], open_path: Callable[[Path], None]) -> None:
        super().__init__()
        self.cards: dict[CommandName, QPushButton] = {}
        self.recent_buttons: dict[Path, QPushButton] = {}
        header = _create_header()
        card_grid = self._build_card_grid(run_command)
        recent_list = self._build_recent_list(open_path)
        content = create_panel(create_vbox(header, card_grid, recent_list, spacing=22))
        self.setLayout(create_vbox(None, create_hbox(None, content, None), None, margin=16))
        self.setFocusProxy(self.cards[CommandName.OPEN_TUTORIAL])

    def _build_card_grid(self, run_command: Callable[[CommandName], None]) -> QLayout:
        grid = QGridLayout()
        grid.setSpacing(12)
        for card_index, (command_name, content) in enumerate(_CARD_CONTENTS.items()):
            card = _create_card(content, partial(run_command, command_name))
            self.cards[command_name] = card
            row_index, column_index = divmod(card_index, _CARD_COLUMN_COUNT)
            grid.addWidget(card, row_index, column_index)
        import_button = create_button(
            "Start from ready-made lines or a gold standard…", partial(run_command, CommandName.IMPORT_PROJECT), "flat"
        )
        grid.addLayout(create_hbox(import_button, None), grid.rowCount(), 0, 1, _CARD_COLUMN_COUNT)
        return grid

    def _build_recent_list(self, open_path: Callable[[Path], None]) -> QLayout:
        rows = create_vbox(spacing=0)
        for path in preferences.list_recent_projects():
            button = create_button(path.stem, partial(open_path, path), "flat", tooltip=str(path))
            self.recent_buttons[path] = button
            directory = self.fontMetrics().elidedText(
                str(path.parent), Qt.TextElideMode.ElideMiddle, _MAX_DIRECTORY_WIDTH
            )
            rows.addLayout(create_hbox(button, create_label(directory, "muted"), None))
        heading = "Recent" if self.recent_buttons else ""
        return create_vbox(create_label(heading, "strong"), rows, spacing=4)
