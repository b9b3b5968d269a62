"""The dialog that lists the keyboard shortcuts."""

import html
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from sensetag.annotation.records import ProjectInfo
from sensetag.gui.common import theme
from sensetag.gui.common.widgets import create_button, create_hbox, create_vbox
from sensetag.gui.shell.commands import COMMANDS, Menu, MenuCommand, is_command_visible


class ShortcutHelp(NamedTuple):
    """One row of the dialog."""

    keys: str
    description: str


SENSE_KEY_HELP = [
    ShortcutHelp("1 … 9, 0, A, B …", "Give the selected lines that sense, and move on"),
    ShortcutHelp("+ then a sense's key", "Add a sense to the line just tagged, or take it away"),
    ShortcutHelp("+ then N or ?", "Note or flag the line just tagged"),
    ShortcutHelp("/ then a sense's key", "Review all of that sense's lines"),
    ShortcutHelp(", then a key", "The 33rd sense and later ones"),
    ShortcutHelp("U / P / X", "No sense fits / proper name / not this lemma"),
    ShortcutHelp("Up, Down", "Move; with Shift, select a range"),
]

_SENSES_TITLE = "Senses"
_LEFT_COLUMN_TITLES = (_SENSES_TITLE, Menu.TAG, Menu.PROPOSALS, Menu.FILE)
_RIGHT_COLUMN_TITLES = (Menu.LINES, Menu.VIEW)


def format_shortcuts(command: MenuCommand) -> str:
    """Return the command's distinct shortcuts in the platform's notation, joined by "or"."""
    key_names = []
    for key in command.keys:
        native_name = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
        key_names.append(native_name.replace("Return", "Enter"))
    return " or ".join(dict.fromkeys(key_names))


def _group_shortcuts(info: ProjectInfo | None) -> dict[str, list[ShortcutHelp]]:
    """Return the rows of the visible commands, by section title."""
    sections = {_SENSES_TITLE: SENSE_KEY_HELP}
    for command in COMMANDS:
        if command.keys and is_command_visible(command, info):
            shortcut = ShortcutHelp(keys=format_shortcuts(command), description=command.text)
            sections.setdefault(command.menu, []).append(shortcut)
    return sections


def _format_column(titles: Iterable[str], sections: Mapping[str, list[ShortcutHelp]]) -> str:
    """Return an HTML table cell that holds the sections named by `titles`."""
    accent_colour = theme.get_theme_colours().accent
    rows = []
    for title in titles:
        rows.append(f'<tr><td colspan="2"><h3 style="color: {accent_colour}">{title}</h3></td></tr>')
        for keys, description in sections[title]:
            rows.append(f"<tr><td><b>{html.escape(keys)}</b></td><td>{html.escape(description)}</td></tr>")
    return f'<td width="50%"><table cellpadding="1">{"".join(rows)}</table></td>'


class ShortcutsDialog(QDialog):
    """Lists the shortcuts that are available in the project that `info` describes."""

    def __init__(self, parent: QWidget, info: ProjectInfo | None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Keyboard shortcuts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        sections = _group_shortcuts(info)
        left_column = _format_column(_LEFT_COLUMN_TITLES, sections)
        right_column = _format_column(_RIGHT_COLUMN_TITLES, sections)
        self.text_browser = QTextBrowser()
        self.text_browser.setAccessibleName("Keyboard shortcuts")
        self.text_browser.setHtml(f'<table width="100%"><tr>{left_column}{right_column}</tr></table>')

        button_row = create_hbox(None, create_button("Close", self.accept))
        self.setLayout(create_vbox(self.text_browser, button_row, margin=12))
        self.resize(980, 680)
