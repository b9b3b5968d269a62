"""The table of commands, from which the menus, the shortcuts and the shortcuts dialog are built.

To add a command, add a `CommandName`, a row here, and an entry in the `command_handlers` of the object that runs it.
"""

from collections.abc import Callable
from enum import Enum, StrEnum, auto
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from sensetag.annotation.records import ProjectInfo
from sensetag.gui.common.command_names import CommandName


class Menu(StrEnum):
    """A menu of the menu bar. The value is its title."""

    FILE = "File"
    TAG = "Tag"
    LINES = "Lines"
    PROPOSALS = "Proposals"
    VIEW = "View"
    HELP = "Help"


class Scope(Enum):
    """The state in which a command is enabled."""

    ALWAYS = auto()
    PROJECT = auto()
    """A project is open."""
    DESK = auto()
    """A desk is on screen."""
    LINES = auto()
    """As `DESK`, but the keys act only while the concordance has the focus, so that they can be typed elsewhere."""


class MenuCommand(NamedTuple):
    """A command's menu item and shortcuts."""

    menu: Menu
    name: CommandName
    text: str
    scope: Scope = Scope.PROJECT
    keys: tuple[str, ...] = ()
    starts_group: bool = False
    """Whether a separator precedes the menu item."""

    @property
    def requires_rules(self) -> bool:
        """Whether the command is disabled at a desk that has no rules or suggestions."""
        if self.name == CommandName.TOGGLE_PAGES:
            return True
        return self.menu == Menu.PROPOSALS and self.scope == Scope.DESK


COMMANDS = [
    MenuCommand(Menu.FILE, CommandName.NEW_PROJECT, "New project…", Scope.ALWAYS, keys=("Ctrl+N",)),
    MenuCommand(Menu.FILE, CommandName.IMPORT_PROJECT, "New project from lines or a gold standard…", Scope.ALWAYS),
    MenuCommand(Menu.FILE, CommandName.OPEN_PROJECT, "Open…", Scope.ALWAYS, keys=("Ctrl+O",)),
    MenuCommand(Menu.FILE, CommandName.OPEN_TUTORIAL, "Tutorial", Scope.ALWAYS),
    MenuCommand(Menu.FILE, CommandName.RESTART_TUTORIAL, "Restart the tutorial…", Scope.ALWAYS),
    MenuCommand(Menu.FILE, CommandName.OPEN_STUDY, "SemCor study", Scope.ALWAYS),
    MenuCommand(Menu.FILE, CommandName.IMPORT_LINES, "Import lines and tags…", keys=("Ctrl+I",), starts_group=True),
    MenuCommand(Menu.FILE, CommandName.IMPORT_SEMCOR, "Import SemCor's tags"),
    MenuCommand(Menu.FILE, CommandName.CHOOSE_CORPUS, "Add or locate the corpus…"),
    MenuCommand(Menu.FILE, CommandName.CHOOSE_DICTIONARY, "Add or replace the dictionary…"),
    MenuCommand(Menu.FILE, CommandName.CHOOSE_LANGUAGE, "Set the language…"),
    MenuCommand(Menu.FILE, CommandName.SAVE_REPORT, "Save a report…"),
    MenuCommand(Menu.FILE, CommandName.MAKE_PACKS, "Make packs for annotators…", starts_group=True),
    MenuCommand(Menu.FILE, CommandName.MERGE_PACKS, "Merge packs…"),
    MenuCommand(Menu.FILE, CommandName.SEND_BACK, "Send back…"),
    MenuCommand(Menu.FILE, CommandName.TAKE_UPDATE, "Take an updated pack…"),
    MenuCommand(Menu.FILE, CommandName.SHARE_DESK, "Let annotators take turns here…"),
    MenuCommand(Menu.FILE, CommandName.UNSHARE_DESK, "Back to the lead's views…"),
    MenuCommand(Menu.FILE, CommandName.CARRY_ON, "Carry on in a copy…", starts_group=True),
    MenuCommand(Menu.FILE, CommandName.RESTORE_BACKUP, "Restore…"),
    MenuCommand(Menu.FILE, CommandName.CHECK_PROJECT, "Check the file"),
    MenuCommand(Menu.FILE, CommandName.CHANGE_ANNOTATOR, "Change annotator…", starts_group=True),
    MenuCommand(Menu.FILE, CommandName.CLOSE_PROJECT, "Close project", keys=("Ctrl+W",)),
    MenuCommand(Menu.FILE, CommandName.CLOSE, "Quit", Scope.ALWAYS, keys=("Ctrl+Q",)),
    MenuCommand(Menu.TAG, CommandName.UNDO, "Undo", Scope.DESK, keys=("Ctrl+Z",)),
    MenuCommand(Menu.TAG, CommandName.REDO, "Redo", Scope.DESK, keys=("Ctrl+Shift+Z", "Ctrl+Y")),
    MenuCommand(
        Menu.TAG,
        CommandName.ACCEPT,
        "Accept the proposal, or the page",
        Scope.LINES,
        keys=("Return", "Enter"),
        starts_group=True,
    ),
    MenuCommand(Menu.TAG, CommandName.CLEAR_TAG, "Clear the tag", Scope.LINES, keys=("Del", "Backspace")),
    MenuCommand(Menu.TAG, CommandName.WRITE_NOTE, "Write a note", Scope.LINES, keys=("N",)),
    MenuCommand(Menu.TAG, CommandName.FLAG_UNSURE, "Flag as unsure", Scope.LINES, keys=("?",)),
    MenuCommand(Menu.TAG, CommandName.PIN_EXAMPLE, "Pin as its sense's example", Scope.DESK, keys=("Ctrl+E",)),
    MenuCommand(
        Menu.TAG, CommandName.ADD_SENSE, "Add a missing sense…", Scope.DESK, keys=("Ctrl+M",), starts_group=True
    ),
    MenuCommand(Menu.TAG, CommandName.TAG_PHRASE, "Phrasal verb or idiom…", Scope.DESK, keys=("Ctrl+B",)),
    MenuCommand(Menu.TAG, CommandName.EDIT_GUIDELINES, "Guidelines…", Scope.DESK),
    MenuCommand(Menu.LINES, CommandName.TOGGLE_PAGES, "Page mode", Scope.DESK, keys=("Ctrl+P",)),
    MenuCommand(
        Menu.LINES, CommandName.NEXT_UNTAGGED, "Next untagged line", Scope.LINES, keys=(".",), starts_group=True
    ),
    MenuCommand(Menu.LINES, CommandName.SELECT_GROUP, "Select the cursor's group", Scope.DESK, keys=("Ctrl+G",)),
    MenuCommand(Menu.LINES, CommandName.NEXT_LEMMA, "Next lemma", Scope.DESK, keys=("Ctrl+Down",)),
    MenuCommand(Menu.LINES, CommandName.PREVIOUS_LEMMA, "Previous lemma", Scope.DESK, keys=("Ctrl+Up",)),
    MenuCommand(Menu.LINES, CommandName.FIND_LEMMA, "Find a lemma", Scope.DESK, keys=("Ctrl+L",)),
    MenuCommand(
        Menu.LINES,
        CommandName.SORT_LEFT,
        "Sort on the left (again: a word further)",
        Scope.LINES,
        keys=("Left",),
        starts_group=True,
    ),
    MenuCommand(
        Menu.LINES, CommandName.SORT_RIGHT, "Sort on the right (again: a word further)", Scope.LINES, keys=("Right",)
    ),
    MenuCommand(Menu.LINES, CommandName.SORT_RANDOM, "Back to the random order", Scope.DESK, keys=("Ctrl+0",)),
    MenuCommand(Menu.LINES, CommandName.FIND_TEXT, "Find text", Scope.DESK, keys=("Ctrl+F",), starts_group=True),
    MenuCommand(Menu.LINES, CommandName.CHOOSE_FILTER, "Filter", Scope.DESK, keys=("Ctrl+Shift+F",)),
    MenuCommand(Menu.LINES, CommandName.SHOW_ALL, "Cancel, or show all lines", Scope.DESK, keys=("Esc",)),
    MenuCommand(
        Menu.LINES, CommandName.TOGGLE_CONTEXT, "Wider context", Scope.LINES, keys=("Space",), starts_group=True
    ),
    MenuCommand(Menu.PROPOSALS, CommandName.NEW_RULE, "Write a rule", Scope.DESK, keys=("Ctrl+R",)),
    MenuCommand(Menu.PROPOSALS, CommandName.LIST_RULES, "Go to the rules", Scope.DESK, keys=("Ctrl+Shift+R",)),
    MenuCommand(Menu.PROPOSALS, CommandName.SHOW_SKETCH, "Sketch of recurring patterns", Scope.DESK, keys=("Ctrl+K",)),
    MenuCommand(Menu.PROPOSALS, CommandName.SHOW_OFFERS, "Rules that your tags support", Scope.DESK, keys=("Ctrl+J",)),
    MenuCommand(
        Menu.PROPOSALS,
        CommandName.ACCEPT_RULES,
        "Accept what the rules propose",
        Scope.DESK,
        keys=("Ctrl+Return", "Ctrl+Enter"),
    ),
    MenuCommand(Menu.PROPOSALS, CommandName.EXPORT_RULES, "Export my rules…", Scope.DESK, starts_group=True),
    MenuCommand(Menu.PROPOSALS, CommandName.IMPORT_RULES, "Import rules…", Scope.DESK),
    MenuCommand(Menu.PROPOSALS, CommandName.CHOOSE_ENCODER, "Better suggestions…", starts_group=True),
    MenuCommand(Menu.PROPOSALS, CommandName.STEER_PROPOSALS, "Switch off, hide, check anchoring…"),
    MenuCommand(Menu.VIEW, CommandName.SHOW_CORPUS, "Corpus", keys=("Ctrl+1",)),
    MenuCommand(Menu.VIEW, CommandName.SHOW_SAMPLE, "Sample", keys=("Ctrl+2",)),
    MenuCommand(Menu.VIEW, CommandName.SHOW_TAG, "Tag", keys=("Ctrl+3",)),
    MenuCommand(Menu.VIEW, CommandName.SHOW_REVIEW, "Review", keys=("Ctrl+4",)),
    MenuCommand(Menu.VIEW, CommandName.SHOW_ANALYSE, "Analyse", keys=("Ctrl+5",)),
    MenuCommand(Menu.VIEW, CommandName.SHOW_EXPORT, "Export", keys=("Ctrl+6",)),
    MenuCommand(Menu.VIEW, CommandName.SHOW_SCORE, "Score", keys=("Ctrl+7",)),
    MenuCommand(
        Menu.VIEW, CommandName.LARGER_TEXT, "Larger text", Scope.DESK, keys=("Ctrl++", "Ctrl+="), starts_group=True
    ),
    MenuCommand(Menu.VIEW, CommandName.SMALLER_TEXT, "Smaller text", Scope.DESK, keys=("Ctrl+-",)),
    MenuCommand(Menu.HELP, CommandName.SHOW_KEYS, "Keyboard shortcuts", Scope.ALWAYS, keys=("F1",)),
]

_LEAD_ONLY_COMMANDS = {
    CommandName.IMPORT_LINES,
    CommandName.IMPORT_SEMCOR,
    CommandName.CHOOSE_CORPUS,
    CommandName.CHOOSE_DICTIONARY,
    CommandName.CHOOSE_LANGUAGE,
    CommandName.EDIT_GUIDELINES,
    CommandName.STEER_PROPOSALS,
    CommandName.MAKE_PACKS,
    CommandName.MERGE_PACKS,
    CommandName.SHARE_DESK,
    CommandName.SAVE_REPORT,
    CommandName.SHOW_CORPUS,
    CommandName.SHOW_SAMPLE,
    CommandName.SHOW_TAG,
    CommandName.SHOW_REVIEW,
    CommandName.SHOW_ANALYSE,
    CommandName.SHOW_EXPORT,
    CommandName.SHOW_SCORE,
}


def is_command_visible(command: MenuCommand, info: ProjectInfo | None) -> bool:
    """Return whether `command` is offered in the project that `info` describes (None if no project is open).

    The lead's commands are hidden in a pack and at a shared desk, and the annotators' are hidden from the lead.
    """
    is_pack = bool(info and info.owner)
    is_shared_desk = bool(info and info.shared_desk)
    match command.name:
        case CommandName.SEND_BACK | CommandName.TAKE_UPDATE:
            return is_pack
        case CommandName.UNSHARE_DESK:
            return is_shared_desk
        case CommandName.CHANGE_ANNOTATOR:
            return not is_pack
        case CommandName.RESTORE_BACKUP:
            # At a shared desk, one annotator must not revert everyone's work.
            return not is_shared_desk
    if command.name in _LEAD_ONLY_COMMANDS:
        return not (is_pack or is_shared_desk)
    return True


def _add_action(menu: QMenu, command: MenuCommand, run_command: Callable[[CommandName], None]) -> QAction:
    if command.starts_group:
        menu.addSeparator()
    action = menu.addAction(command.text)
    action.setShortcuts([QKeySequence(key) for key in command.keys])
    action.triggered.connect(lambda: run_command(command.name))
    if command.scope == Scope.LINES:
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        action.setAutoRepeat(False)
    return action


def build_menus(window: QMainWindow, run_command: Callable[[CommandName], None]) -> dict[MenuCommand, QAction]:
    """Fill the menu bar of `window`, and return each command's action."""
    actions = {}
    for title, menu_commands in groupby(COMMANDS, lambda command: command.menu):
        menu = window.menuBar().addMenu(f"&{title}")
        for command in menu_commands:
            actions[command] = _add_action(menu, command, run_command)
    return actions
