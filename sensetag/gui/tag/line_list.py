"""The concordance that is tagged: its selection, what it has displayed, and its mouse input."""

import time
from collections.abc import Collection, Iterable

from PySide6.QtCore import QEvent, QItemSelection, QItemSelectionModel, QPoint, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QHideEvent, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QApplication, QToolTip

from sensetag.api import Sheet
from sensetag.gui.common.widgets import format_tooltip
from sensetag.gui.tag import line_descriptions
from sensetag.gui.tag.key_input.key_sequences import PREFIX_CANCEL_KEYS, KeySequenceTable
from sensetag.gui.tag.keys import SenseChip, build_sense_chips
from sensetag.gui.tag.line_delegate import TagLineDelegate
from sensetag.records.tags import Proposal
from sensetag.records.text.lines import Line

TYPE_AHEAD_SECONDS = 0.3
"""After a jump to lines that were not displayed, keys store nothing until the keyboard is idle for this long."""
REJECTED_KEY_SECONDS = 0.8
"""After a key that stored nothing, keys store nothing until the keyboard is idle for this long: a reaction time."""
PAGE_READING_SECONDS = 1.0
"""Enter does not accept a page until it has been displayed for this long."""

_LOOKAHEAD_ROW_COUNT = 4


class TaggingConcordance(KeySequenceTable):
    """A concordance that shows a sheet's annotations, and records the proposals that it has painted."""

    word_clicked = Signal(object, int, bool)
    """The line, the token index, and whether it was a double click."""
    word_menu_requested = Signal(object, int, QPoint)
    hint_posted = Signal(str)

    sheet: Sheet

    def __init__(self, delegate: TagLineDelegate | None = None) -> None:
        self.ignored_key_count = 0
        """The number of key sequences rejected since a tag was last stored."""
        self.rejection_reason = ""
        """Why the first key of the latest run of rejected keys stored nothing."""
        self._rejection_deadline = 0.0
        self._page_reading_deadline = 0.0
        self._displayed_proposals: dict[str, Proposal | None] = {}
        self._type_ahead_deadline = 0.0
        self._pressed_line: Line | None = None
        delegate = delegate or TagLineDelegate()
        super().__init__("Concordance lines", delegate)
        self.delegate = delegate
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)

    @property
    def chips(self) -> dict[str, SenseChip]:
        """The sheet's chips, by sense id."""
        return self.delegate.chips

    @property
    def group_starts(self) -> dict[int, SenseChip | None]:
        """The proposed sense of each group, by the index of its first row."""
        return self.delegate.groups

    def set_sheet(self, sheet: Sheet) -> None:
        """Paint the annotations of `sheet`. If its chips differ, no line is editable until it is repainted."""
        new_chips = build_sense_chips(sheet.senses)
        if new_chips != self.chips:
            self._displayed_proposals = {}
            self.block_type_ahead()
        self.sheet = sheet
        self.delegate.sheet = sheet
        self.delegate.chips = new_chips
        self._invalidate_prefix()
        self.viewport().update()

    def show_groups(self, grouped: bool) -> None:
        """Recompute the groups of the displayed lines, or remove them if `grouped` is false."""
        self.delegate.update_groups(grouped)

    @property
    def visible_row_count(self) -> int:
        """The number of whole rows that fit in the viewport."""
        return max(1, self.viewport().height() // self.row_height)

    @property
    def viewport_lines(self) -> list[Line]:
        """The lines that are fully inside the viewport, whether or not they have been painted yet."""
        return [self.displayed_lines[index] for index in self.get_visible_rows() if self.is_row_fully_visible(index)]

    def get_nearby_lines(self) -> list[Line]:
        """Return the lines that are at least partly inside the viewport, and the next few."""
        rows = self.get_visible_rows()
        return list(self.displayed_lines[rows.start : rows.stop + _LOOKAHEAD_ROW_COUNT])

    def get_exposed_line_ids(self) -> set[str]:
        """Return the ids of the lines of which any part is in the last painted frame or will be in the next."""
        visible_ids = {self.displayed_lines[index].id for index in self.get_visible_rows()}
        return visible_ids | self.delegate.painted_proposals.keys()

    def get_displayed_proposals(self) -> dict[str, Proposal | None]:
        """Return the painted proposal, by line id, of each line that was painted whole and is still in the viewport.

        These are the only lines that a key may change without confirmation."""
        displayed = self._displayed_proposals
        return {line.id: displayed[line.id] for line in self.viewport_lines if line.id in displayed}

    def paintEvent(self, event: QPaintEvent) -> None:
        """Let Qt paint the rows, then record which lines the frame contains."""
        delegate = self.delegate
        delegate.cursor_row = self.currentIndex().row() if self.selectionModel().hasSelection() else None
        super().paintEvent(event)
        painted = delegate.painted_proposals
        visible_ids = [self.displayed_lines[index].id for index in self.get_visible_rows()]
        delegate.painted_proposals = {line_id: painted[line_id] for line_id in visible_ids if line_id in painted}
        self._displayed_proposals = {line.id: painted[line.id] for line in self.viewport_lines if line.id in painted}

    def hideEvent(self, event: QHideEvent) -> None:
        """Record that no line is displayed."""
        self._displayed_proposals = {}
        super().hideEvent(event)

    def block_type_ahead(self) -> None:
        """Reject edits for the next `TYPE_AHEAD_SECONDS`."""
        self._type_ahead_deadline = time.monotonic() + TYPE_AHEAD_SECONDS

    @property
    def is_type_ahead_blocked(self) -> bool:
        """Whether `block_type_ahead` or `reject_key` is still in effect."""
        return time.monotonic() < max(self._type_ahead_deadline, self._rejection_deadline)

    def start_page_reading_time(self) -> None:
        """Make `is_page_unread` true for the next `PAGE_READING_SECONDS`."""
        self._page_reading_deadline = time.monotonic() + PAGE_READING_SECONDS

    @property
    def is_page_unread(self) -> bool:
        """Whether the page appeared too recently to have been read."""
        return time.monotonic() < self._page_reading_deadline

    def reject_key(self, reason: str) -> None:
        """Report that the current key stored nothing, and keep its prefix pending.

        The keys typed after it were meant for later lines, so edits are rejected for `REJECTED_KEY_SECONDS`."""
        now = time.monotonic()
        if now >= self._rejection_deadline or not self.ignored_key_count:
            self.rejection_reason = reason
            QApplication.beep()
        self._rejection_deadline = now + REJECTED_KEY_SECONDS
        self.ignored_key_count += 1
        super().reject_key(reason)
        self.hint_posted.emit(f"Nothing was stored. {reason}")

    def reset_ignored_key_count(self) -> None:
        """Set `ignored_key_count` to 0, which removes the warning."""
        if self.ignored_key_count:
            self.ignored_key_count = 0
            self.input_state_changed.emit()

    def expire_ignored_keys(self) -> None:
        """Remove the warning about ignored keys, unless keys are still being rejected."""
        if time.monotonic() >= self._rejection_deadline:
            self.reset_ignored_key_count()

    def outline_lines(self, lines: Iterable[Line]) -> None:
        """Outline `lines` as the target of the next key, and remove any other outline."""
        line_ids = {line.id for line in lines}
        changed_ids = line_ids ^ self.delegate.outlined_ids
        self.delegate.outlined_ids = line_ids
        if changed_ids:
            self.update_lines(changed_ids)

    def update_lines(self, line_ids: Collection[str]) -> None:
        """Schedule a repaint of the visible lines that are in `line_ids`."""
        for row_index in self.get_visible_rows():
            if self.displayed_lines[row_index].id in line_ids:
                self.update(self.model().index(row_index, 0))

    def scroll_to_line(self, line: Line) -> None:
        """Scroll `line` into view, if it is listed."""
        if line in self.displayed_lines:
            self.scrollTo(self.model().index(self.displayed_lines.index(line), 0))

    @property
    def selected_rows(self) -> list[int]:
        """The selected rows, in order."""
        selection = self.selectionModel().selection()
        row_indexes: set[int] = set()
        for range_index in range(selection.size()):
            row_range = selection.at(range_index)
            row_indexes.update(range(row_range.top(), row_range.bottom() + 1))
        return sorted(row_indexes)

    @property
    def selected_lines(self) -> list[Line]:
        """The selected lines, in display order."""
        return [self.displayed_lines[row_index] for row_index in self.selected_rows]

    @property
    def current_line(self) -> Line | None:
        """The line at the cursor, which may be unselected, or None."""
        index = self.currentIndex()
        return self.displayed_lines[index.row()] if index.isValid() else None

    def select_rows(self, rows: Iterable[int], centre: bool = False) -> None:
        """Put the cursor on the first of `rows`, and scroll so that the next few lines are visible too."""
        indexes = [self.model().index(row_index, 0) for row_index in rows]
        selection = QItemSelection()
        for index in indexes:
            selection.select(index, index)
        if indexes:
            self._move_cursor(indexes[0].row(), centre)
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)

    def _move_cursor(self, row_index: int, centre: bool) -> None:
        index = self.model().index(row_index, 0)
        if self.displayed_lines[row_index].id not in self._displayed_proposals:
            self.block_type_ahead()
        if centre:
            self.scrollTo(index, self.ScrollHint.PositionAtCenter)
        else:
            # The previous row stays visible, because `+` applies to it.
            lookahead = max(0, min(_LOOKAHEAD_ROW_COUNT, self.visible_row_count - 2))
            lookahead_index = min(row_index + lookahead, len(self.displayed_lines) - 1)
            self.scrollTo(self.model().index(lookahead_index, 0))
        self.selectionModel().setCurrentIndex(index, QItemSelectionModel.SelectionFlag.NoUpdate)
        self.scrollTo(index)

    def select_group(self) -> None:
        """Select the group that contains the cursor."""
        row_index = self.currentIndex().row()
        if not self.group_starts or row_index < 0:
            self.hint_posted.emit("Lines are grouped on a page, and in adjudication.")
            return
        boundaries = [0, *self.group_starts, len(self.displayed_lines)]
        start = max(boundary for boundary in boundaries if boundary <= row_index)
        stop = min(boundary for boundary in boundaries if boundary > row_index)
        self.select_rows(range(start, stop))

    def format_opinions(self, line: Line) -> list[str]:
        """Describe each competing tag of `line`."""
        return line_descriptions.format_opinions(self.sheet, self.chips, line)

    def format_line_status(self, line: Line) -> str:
        """Describe the tag or the proposal of `line`."""
        return line_descriptions.format_line_status(self.sheet, self.chips, line)

    def describe_line(self, line: Line) -> str:
        """Return the accessible text of `line`, with its annotations."""
        status = self.format_line_status(line) or "Untagged"
        return ". ".join([super().describe_line(line), status, *self.format_opinions(line)])

    def viewportEvent(self, event: QEvent) -> bool:
        """Show a line's annotations as its tooltip."""
        if isinstance(event, QHelpEvent):
            index = self.indexAt(event.pos())
            if index.isValid():
                self._show_tooltip(self.displayed_lines[index.row()], event.globalPos())
                return True
        return super().viewportEvent(event)

    def _show_tooltip(self, line: Line, global_position: QPoint) -> None:
        paragraphs = [self.format_line_status(line), *self.format_opinions(line), self.sheet.get_tag(line).note]
        text = "\n".join(filter(None, paragraphs))
        QToolTip.showText(global_position, format_tooltip(text), self)

    def _emit_word_click(self, event: QMouseEvent, is_double: bool) -> None:
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers():
            return
        if hit := self.find_token_at(event.position().toPoint()):
            self.word_clicked.emit(*hit, is_double)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Cancel the prefix, move the cursor and report the clicked word."""
        self.cancel_prefix()
        super().mousePressEvent(event)
        self._pressed_line = self.current_line
        self._emit_word_click(event, is_double=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        """Scroll a partly visible row into view when it is clicked."""
        super().mouseReleaseEvent(event)
        if self.currentIndex().row() in self.get_visible_rows():
            self.scrollTo(self.currentIndex())

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the event if the first click scrolled another line under the pointer."""
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and self._pressed_line in (None, self.displayed_lines[index.row()]):
            self._emit_word_click(event, is_double=True)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        """Request the menu of the word under the pointer."""
        if hit := self.find_token_at(event.pos()):
            self.word_menu_requested.emit(*hit, event.globalPos())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handle character keys, Home and End, and leave other navigation keys to Qt."""
        if self.handle_sense_key(event):
            return
        if event.key() in (Qt.Key.Key_Home, Qt.Key.Key_End) and self.displayed_lines and not event.modifiers():
            row_index = 0 if event.key() == Qt.Key.Key_Home else len(self.displayed_lines) - 1
            self.select_rows([row_index])
        elif event.key() not in PREFIX_CANCEL_KEYS:
            super().keyPressEvent(event)
