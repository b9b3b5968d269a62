"""The state of the tagging desk: its lemma, its displayed lines, their order and the cursor."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeyEvent

from sensetag.api import Sheet
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.tag.key_input.keyboard_layouts import translate_key_event
from sensetag.gui.tag.line_list import TaggingConcordance
from sensetag.gui.tag.page_history import HistoryStep, PageHistory
from sensetag.gui.tag.suggestion_updater import SuggestionUpdater
from sensetag.records.desk import NO_LINE_FILTER, RANDOM_ORDER, CursorState, LineFilter, SortOrder
from sensetag.records.formatting import CTRL_KEY_LABEL
from sensetag.records.tags import Change
from sensetag.records.text.cues import Cue
from sensetag.records.text.lines import Line

_MAX_SORT_DISTANCE = 5


class PatternPreview(NamedTuple):
    """A pattern whose matches are displayed instead of the filtered lines."""

    pattern: str
    is_draft: bool = True
    """Whether a sense key saves the pattern as a rule."""
    rule_id: str | None = None
    """The rule that has this pattern, or that the draft will replace."""
    sense_id: str | None = None
    """The sense that the rule gets if Enter saves the draft."""
    cues: tuple[Cue, ...] = ()
    """The clicked words that the pattern was built from."""


class Desk(QObject):
    """Holds the open sheet, and decides which of its lines the concordance displays."""

    sheet_opened = Signal()
    """Another lemma was opened, or the open lemma's senses changed."""
    changed = Signal()
    """The tags, the rules or the displayed lines changed."""
    change_saved = Signal()
    """An edit made at this desk was saved."""

    sheet: Sheet
    """Unset until the first call of `open_lemma`."""

    def __init__(self, session: ProjectSession, lines: TaggingConcordance) -> None:
        super().__init__(lines)
        self.session = session
        self.lines = lines
        self.read_sheet: Callable[[str, str], Sheet] = session.project.sheet
        """Reads the sheet for a lemma and an annotator."""
        self.order = RANDOM_ORDER
        self.line_filter = NO_LINE_FILTER
        self.is_page_mode = False
        self.preview: PatternPreview | None = None
        self.has_pattern_error = False
        self.is_page_ready = False
        """False while the next page waits for suggestions."""
        self.suggestion_updater = SuggestionUpdater(lines)
        self.suggestion_updater.suggestions_updated.connect(self._show_new_suggestions)
        self.page_history = PageHistory()
        self._has_sheet = False
        self._cursor_ids_before_preview: list[str] = []

    @property
    def cursor_state(self) -> CursorState:
        """The position to restore when the desk is next opened."""
        line = self.lines.current_line
        line_id = line.id if line else None
        return CursorState(lemma=self.sheet.lemma, line=line_id, order=self.order, pages=self.is_page_mode)

    @property
    def is_drafting(self) -> bool:
        """Whether a sense key saves a rule instead of tagging a line."""
        return self.preview is not None and self.preview.is_draft

    @property
    def is_showing_page(self) -> bool:
        """Whether the displayed lines are a page. A preview suspends page mode."""
        return self.is_page_mode and self.preview is None

    @property
    def is_filtered(self) -> bool:
        """Whether a line filter is set."""
        return self.line_filter != NO_LINE_FILTER

    @property
    def is_lemma_finished(self) -> bool:
        """Whether every line of the open lemma is tagged."""
        return self.sheet.tagged_count == len(self.sheet.lines)

    def open_lemma(self, annotator: str, lemma: str, line_id: str | None = None) -> None:
        """Display `annotator`'s sheet for `lemma`, unfiltered, with the cursor on `line_id` if it is listed."""
        sheet = self.read_sheet(lemma, annotator)
        if self._has_sheet:
            sheet.proposal_provider.inherit_suggestions(self.sheet.proposal_provider)
            if sheet.lemma != self.sheet.lemma or sheet.annotator != self.sheet.annotator:
                self.page_history = PageHistory()
                self.lines.expire_ignored_keys()
            elif sheet.senses != self.sheet.senses:
                self.lines.expire_ignored_keys()
        self.sheet = sheet
        self._has_sheet = True
        self.preview = None
        self.line_filter = NO_LINE_FILTER
        if not sheet.proposal_provider.settings.enabled:
            self.is_page_mode = False
        self.lines.show_lines([])
        self.lines.set_sheet(sheet)
        self.suggestion_updater.set_sheet(sheet)
        self.sheet_opened.emit()
        self.refresh_lines([line_id] if line_id else [])

    def refresh_lines(self, selected_ids: Sequence[str] | None = None) -> None:
        """List the lines again, and select `selected_ids` (by default, the first selected line).

        Lines are sorted and filtered only here, so tagging a line never reorders the list.
        """
        if selected_ids is None:
            selected_ids = self._get_cursor_ids()
        if not self.is_showing_page:
            self._show_list(selected_ids)
        elif self.suggestion_updater.is_update_pending:
            self.is_page_ready = False
        else:
            self.show_page(self.sheet.page(self.lines.visible_row_count, self.line_filter))
        self.changed.emit()

    def _get_cursor_ids(self) -> list[str]:
        """Return a list of the first selected line's id, which is empty if no line is selected."""
        return [line.id for line in self.lines.selected_lines[:1]]

    def _show_list(self, selected_ids: Sequence[str]) -> None:
        if not self.is_page_mode:
            self.sheet.proposal_provider.close_page()
            self.page_history = PageHistory()
        line_filter = LineFilter(pattern=self.preview.pattern) if self.preview else self.line_filter
        self.lines.show_lines(self.sheet.list_sorted_lines(self.order, line_filter))
        self.lines.show_groups(False)
        has_selection = self.select_lines_by_id(selected_ids, centre=True)
        if not has_selection and self.lines.displayed_lines:
            row_index = self.find_next_untagged_row(-1) or 0
            self.lines.select_rows([row_index], centre=True)

    def show_page(self, page: Sequence[Line]) -> None:
        """Display `page` grouped by proposal, with the cursor on its first line."""
        self.lines.show_lines(page)
        self.lines.show_groups(True)
        self.lines.select_rows([0] if page else [])
        self.lines.block_type_ahead()
        self.lines.start_page_reading_time()
        self.is_page_ready = True

    def sync_dismissed_proposals(self) -> None:
        """Dismiss exactly the proposals that `page_history` lists, and repaint."""
        self.sheet.proposal_provider.set_dismissed_lines(self.page_history.dismissed_lines)
        self.lines.viewport().update()
        self.changed.emit()

    def _show_new_suggestions(self) -> None:
        if self.is_showing_page and not self.is_page_ready:
            self.refresh_lines()
        else:
            self.lines.viewport().update()
            self.changed.emit()

    def select_lines_by_id(self, line_ids: Sequence[str], centre: bool = False) -> bool:
        """Select the displayed lines that are in `line_ids`, and return whether there are any."""
        requested_ids = set(line_ids)
        row_indexes = [index for index, line in enumerate(self.lines.displayed_lines) if line.id in requested_ids]
        self.lines.select_rows(row_indexes, centre)
        return bool(row_indexes)

    def find_next_untagged_row(self, start_index: int) -> int | None:
        """Return the index of the first untagged row after `start_index`, wrapping around, or None."""
        lines = self.lines.displayed_lines
        row_count = len(lines)
        for offset in range(1, row_count + 1):
            row_index = (start_index + offset) % row_count
            if not self.sheet.get_tag(lines[row_index]).senses:
                return row_index
        return None

    def apply_saved_change(self, change: Change, dismissed_lines: Sequence[Line] = ()) -> None:
        """Record and display a new edit, which also dismissed the proposals of `dismissed_lines`."""
        is_stored = bool(change.tags or change.rules or change.senses or change.lines)
        if self.is_page_mode and (is_stored or dismissed_lines):
            self.page_history.record_step(HistoryStep(dismissed_lines=dismissed_lines, is_stored=is_stored))
        if change.rules or any(tag.senses for tag in change.tags.values()):
            self.lines.reset_ignored_key_count()
        self.show_change(change)

    def show_change(self, change: Change) -> None:
        """Display a change that has been saved, and notify the other views."""
        if change.senses:
            self.lines.set_sheet(self.sheet)
            self.sheet_opened.emit()
        if change.lines or change.senses:
            self._sync_displayed_lines()
        if change.tags or change.senses:
            self.suggestion_updater.schedule_update()
        if change.rules or change.senses:
            self.lines.viewport().update()
        self.lines.update_lines(change.tags)
        self.changed.emit()
        self.change_saved.emit()
        self.session.changed.emit(change)

    def _sync_displayed_lines(self) -> None:
        """Remove the lines that left the sheet. Append new ones, such as reserves, to an unfiltered list unsorted."""
        selected_ids = [line.id for line in self.lines.selected_lines]
        scroll_position = self.lines.verticalScrollBar().value()
        active_lines = set(self.sheet.lines)
        lines = [line for line in self.lines.displayed_lines if line in active_lines]
        if not (self.preview or self.is_page_mode or self.is_filtered):
            previous_lines = set(self.lines.displayed_lines)
            lines += [line for line in self.sheet.lines if line not in previous_lines]
        self.lines.show_lines(lines)
        self.lines.show_groups(self.is_showing_page)
        self.lines.verticalScrollBar().setValue(scroll_position)
        self.select_lines_by_id(selected_ids)

    def sort_lines(self, order: str) -> None:
        """Sort the list by `order`, a `SortOrder` specification. On a page, post a message instead."""
        if self.is_showing_page:
            self.session.message_posted.emit(
                f"A page is grouped by proposal. {CTRL_KEY_LABEL}P goes back to the list, which can be sorted."
            )
            return
        self.order = order
        self.refresh_lines()

    def _cycle_sort_distance(self, side: str) -> None:
        """Sort on the first token on `side`, "L" or "R", or on the next one if that side is already the sort key."""
        order = SortOrder.parse_spec(self.order)
        distance = 1
        if order.kind == side:
            distance = order.distance % _MAX_SORT_DISTANCE + 1
        self.sort_lines(str(order._replace(kind=side, distance=distance)))

    def sort_left(self) -> None:
        """Sort on the context that is painted to the left of the keyword."""
        self._cycle_sort_distance("R" if self.lines.is_right_to_left else "L")

    def sort_right(self) -> None:
        """Sort on the context that is painted to the right of the keyword."""
        self._cycle_sort_distance("L" if self.lines.is_right_to_left else "R")

    def sort_random(self) -> None:
        """Restore the random order."""
        self.sort_lines(RANDOM_ORDER)

    def set_line_filter(self, line_filter: LineFilter) -> None:
        """Apply `line_filter`. A filter on tags ends page mode, because a page holds only untagged lines."""
        self.line_filter = line_filter
        self.preview = None
        if line_filter.sense or line_filter.origin or line_filter.unsure or line_filter.noted:
            self.is_page_mode = False
        self.refresh_lines()

    def toggle_pages(self) -> None:
        """Switch between the list and page mode, which keeps only the metadata and text filters."""
        if not self.is_page_mode:
            self.sheet.proposal_provider.require_enabled()
            self.line_filter = LineFilter(metadata=self.line_filter.metadata, text=self.line_filter.text)
        self.is_page_mode = not self.is_page_mode
        self.preview = None
        self.refresh_lines()

    def show_preview(self, preview: PatternPreview) -> None:
        """Display the lines that match `preview`. Raise `PatternError` if its pattern is invalid."""
        # Validate the pattern before any state changes.
        self.sheet.matches(preview.pattern)
        if self.preview is None:
            self._cursor_ids_before_preview = self._get_cursor_ids()
        self.preview = preview
        self.refresh_lines(None if preview.cues else [])

    def end_preview(self) -> None:
        """End any preview, and restore the cursor."""
        if self.preview:
            self.preview = None
            self.refresh_lines(self._cursor_ids_before_preview)

    def show_all(self) -> None:
        """End the preview or, if there is none, clear the filter."""
        if self.preview:
            self.end_preview()
        elif self.is_filtered:
            self.set_line_filter(NO_LINE_FILTER)

    def handle_panel_key(self, event: QKeyEvent) -> bool:
        """Forward a panel's key `event` to the concordance, and return whether it was handled.

        A character key also moves the focus there, unless a rule is drafted."""
        if not self.is_drafting and translate_key_event(event):
            self.lines.setFocus()
        return self.lines.handle_sense_key(event)
