"""Draft a rule, or sort the lines, by clicking the words of a line."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.gui.common.widgets import escape_mnemonics
from sensetag.gui.tag.desk import Desk, PatternPreview
from sensetag.gui.tag.sort_menu import ATTRIBUTE_LABELS
from sensetag.records.desk import SortOrder
from sensetag.records.text.casing import lowercase_line
from sensetag.records.text.cues import Cue, build_cql_pattern, list_token_cues, toggle_token_cue
from sensetag.records.text.lines import Line


def _build_sort_order(offset: int, attribute: str) -> SortOrder:
    """Return the order that sorts on `attribute` of the token at `offset` from the keyword."""
    if offset == 0:
        return SortOrder(kind="keyword", attribute=attribute)
    side = "R" if offset > 0 else "L"
    return SortOrder(kind=side, distance=abs(offset), attribute=attribute)


class WordClickHandler:
    """A double click on a word starts a draft rule. A single click then adds a word to it or removes one."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        desk.lines.word_clicked.connect(self._handle_click)
        desk.lines.word_menu_requested.connect(self._show_word_menu)

    def _preview_cues(self, cues: Sequence[Cue]) -> None:
        if cues:
            self._desk.show_preview(PatternPreview(pattern=build_cql_pattern(cues), cues=tuple(cues)))
        else:
            self._desk.end_preview()

    def _handle_click(self, line: Line, token_index: int, is_double: bool) -> None:
        run_with_error_dialog(self._desk.lines, partial(self._toggle_word, line, token_index, is_double))

    def _toggle_word(self, line: Line, token_index: int, is_double: bool) -> None:
        cues = self._desk.preview.cues if self._desk.preview else ()
        needs_double_click = not cues
        if is_double == needs_double_click:
            self._preview_cues(toggle_token_cue(cues, lowercase_line(line, self._desk.sheet.language), token_index))

    def _show_word_menu(self, line: Line, token_index: int, global_position: QPoint) -> None:
        desk = self._desk
        cues = list_token_cues(lowercase_line(line, desk.sheet.language), token_index)
        menu = QMenu(desk.lines)
        for cue in cues:
            description = desk.sheet.describe(build_cql_pattern([cue]))
            start_draft = partial(self._preview_cues, [cue])
            label = escape_mnemonics(f"Rule: {description}")
            menu.addAction(label, partial(run_with_error_dialog, desk.lines, start_draft))
        menu.addSeparator()
        offset = next(cue.first_offset for cue in cues if cue.has_fixed_offset)
        for attribute, label in ATTRIBUTE_LABELS.items():
            order = _build_sort_order(offset, attribute)
            menu.addAction(f"Sort on the {label} in this place", partial(desk.sort_lines, str(order)))
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(global_position)
