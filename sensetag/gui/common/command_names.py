"""The names of the window's commands. `gui.shell.commands` gives each its menu item and keys."""

from collections.abc import Callable
from enum import StrEnum, auto


class CommandName(StrEnum):
    """A command that a menu item, a key or a button can run."""

    # The File menu.
    NEW_PROJECT = auto()
    IMPORT_PROJECT = auto()
    OPEN_PROJECT = auto()
    OPEN_TUTORIAL = auto()
    RESTART_TUTORIAL = auto()
    OPEN_STUDY = auto()
    IMPORT_LINES = auto()
    IMPORT_SEMCOR = auto()
    CHOOSE_CORPUS = auto()
    CHOOSE_DICTIONARY = auto()
    CHOOSE_LANGUAGE = auto()
    SAVE_REPORT = auto()
    MAKE_PACKS = auto()
    MERGE_PACKS = auto()
    SEND_BACK = auto()
    TAKE_UPDATE = auto()
    SHARE_DESK = auto()
    UNSHARE_DESK = auto()
    CARRY_ON = auto()
    RESTORE_BACKUP = auto()
    CHECK_PROJECT = auto()
    CHANGE_ANNOTATOR = auto()
    CLOSE_PROJECT = auto()
    CLOSE = auto()

    # The Tag menu.
    UNDO = auto()
    REDO = auto()
    ACCEPT = auto()
    CLEAR_TAG = auto()
    WRITE_NOTE = auto()
    FLAG_UNSURE = auto()
    PIN_EXAMPLE = auto()
    ADD_SENSE = auto()
    TAG_PHRASE = auto()
    EDIT_GUIDELINES = auto()

    # The Lines menu.
    TOGGLE_PAGES = auto()
    NEXT_UNTAGGED = auto()
    SELECT_GROUP = auto()
    NEXT_LEMMA = auto()
    PREVIOUS_LEMMA = auto()
    FIND_LEMMA = auto()
    SORT_LEFT = auto()
    SORT_RIGHT = auto()
    SORT_RANDOM = auto()
    FIND_TEXT = auto()
    CHOOSE_FILTER = auto()
    SHOW_ALL = auto()
    TOGGLE_CONTEXT = auto()

    # The Proposals menu.
    NEW_RULE = auto()
    LIST_RULES = auto()
    SHOW_SKETCH = auto()
    SHOW_OFFERS = auto()
    ACCEPT_RULES = auto()
    EXPORT_RULES = auto()
    IMPORT_RULES = auto()
    CHOOSE_ENCODER = auto()
    STEER_PROPOSALS = auto()

    # The View menu.
    SHOW_CORPUS = auto()
    SHOW_SAMPLE = auto()
    SHOW_TAG = auto()
    SHOW_REVIEW = auto()
    SHOW_ANALYSE = auto()
    SHOW_EXPORT = auto()
    SHOW_SCORE = auto()
    LARGER_TEXT = auto()
    SMALLER_TEXT = auto()

    # The Help menu.
    SHOW_KEYS = auto()


type CommandHandlers = dict[CommandName, Callable[[], object]]
"""The commands that one object implements, each with the function that runs it."""
