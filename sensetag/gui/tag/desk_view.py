"""A view in which lines are tagged: lemmas on the left, the concordance in the middle, the entry on the right."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QFont, QShowEvent
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from sensetag.gui.common import preferences, theme
from sensetag.gui.common.command_names import CommandHandlers, CommandName
from sensetag.gui.common.messages import run_with_error_dialog
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.widgets import create_debounce_timer, create_label, create_panel, create_vbox, set_style_role
from sensetag.gui.tag.desk import Desk
from sensetag.gui.tag.hints import format_desk_hint
from sensetag.gui.tag.keys import ADD_SENSE_KEYS
from sensetag.gui.tag.lemma_list import LemmaList
from sensetag.gui.tag.line_list import TaggingConcordance
from sensetag.gui.tag.note_field import NoteField
from sensetag.gui.tag.panels.entry_panel import EntryPanel
from sensetag.gui.tag.panels.tool_tabs import DEFAULT_TABS_HEIGHT, ToolPanelTabs
from sensetag.gui.tag.tagger import TaggingController
from sensetag.gui.tag.toolbar import DeskToolbar
from sensetag.gui.tag.word_clicks import WordClickHandler
from sensetag.records.backups import ProjectWriteError
from sensetag.records.tags import LemmaProgress
from sensetag.records.text.lines import Line

_CURSOR_SAVE_DELAY_MS = 400
_INITIAL_CONCORDANCE_HEIGHT = 520
_INITIAL_COLUMN_WIDTHS = (160, 790, 310)
_TEXT_SIZE_PREFERENCE = "text size"
_MIN_POINT_SIZE = 7
_MAX_POINT_SIZE = 28


class DeskView(BaseProjectView):
    """The base of every view with a desk. A subclass chooses whose tags are shown with `open_annotator_desk`.

    `done_label` is the word for a completed line in progress counts, as in "5 of 45 tagged".
    """

    has_rules = False

    def __init__(self, session: ProjectSession, lines: TaggingConcordance, done_label: str = "tagged") -> None:
        super().__init__(session)
        self.is_open = False
        self._annotator = ""
        self._requested_lemma: str | None = None
        self._is_cursor_unsaved = False
        self.lines = lines
        self.lemma_list = LemmaList(done_label)
        self.desk = Desk(session, lines)
        self.tagging_controller = TaggingController(self.desk)
        if self.has_rules:
            self._word_click_handler = WordClickHandler(self.desk)
        self.toolbar = DeskToolbar(self.desk, done_label)
        self.entry_panel = EntryPanel(self.desk)
        self.note_field = NoteField(self.desk)
        self.tool_tabs = ToolPanelTabs(self.desk, self.tagging_controller)
        self._cursor_save_timer = create_debounce_timer(self, _CURSOR_SAVE_DELAY_MS, self._save_cursor_unless_modal)
        self._build_desk_layout()
        self._change_text_size(0)
        self._connect_desk_signals()
        self.command_handlers = self._bind_commands()

    def _build_desk_layout(self) -> None:
        self.hint_label = create_label(role="quiet")
        self.hint_label.setMinimumWidth(1)
        self.header_layout = create_vbox()
        self.footer_layout = create_vbox(spacing=2)
        if not self.has_rules:
            self.tool_tabs.tabBar().hide()
            self.toolbar.page_mode_button.hide()

        concordance_layout = create_vbox((self.lines, 1), self.note_field, self.hint_label, spacing=3)
        self._row_splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=4, childrenCollapsible=False)
        self._row_splitter.addWidget(create_panel(concordance_layout))
        self._row_splitter.addWidget(self.tool_tabs)
        self._row_splitter.setStretchFactor(0, 1)
        self._row_splitter.setSizes([_INITIAL_CONCORDANCE_HEIGHT, DEFAULT_TABS_HEIGHT])

        left_layout = create_vbox((self.lemma_list, 1), self.footer_layout, spacing=2)
        middle_layout = create_vbox(self.toolbar, (self._row_splitter, 1), spacing=6)
        column_splitter = QSplitter(Qt.Orientation.Horizontal, handleWidth=10, childrenCollapsible=False)
        column_splitter.addWidget(create_panel(left_layout))
        column_splitter.addWidget(create_panel(middle_layout))
        column_splitter.addWidget(self.entry_panel)
        column_splitter.setStretchFactor(1, 1)
        column_splitter.setSizes(list(_INITIAL_COLUMN_WIDTHS))
        content = create_panel(create_vbox(self.header_layout, (column_splitter, 1), margin=10))
        # Qt focuses the nearest ancestor of a clicked widget that accepts click focus, and so the concordance.
        content.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        content.setFocusProxy(self.lines)
        self.set_content(content)

    def _connect_desk_signals(self) -> None:
        self.lines.sense_key_pressed.connect(self._handle_sense_input)
        self.lines.review_key_pressed.connect(self.entry_panel.filter_by_sense)
        self.lines.note_key_pressed.connect(self.write_note)
        self.lines.flag_key_pressed.connect(self._handle_flag_key)
        self.lines.next_untagged_key_pressed.connect(self.tagging_controller.select_next_untagged)
        self.lines.input_state_changed.connect(self._update_hint)
        self.lines.hint_posted.connect(self.session.message_posted)
        self.lines.selectionModel().selectionChanged.connect(self._handle_cursor_moved)
        self.entry_panel.sense_clicked.connect(self._handle_sense_input)
        self.lemma_list.lemma_selected.connect(self._handle_lemma_selected)
        self.tool_tabs.height_requested.connect(self._resize_tool_tabs)
        self.desk.sheet_opened.connect(self._highlight_open_lemma)
        self.desk.changed.connect(self._handle_desk_changed)
        self.session.changed.connect(self._mark_stale_if_hidden)

    def _bind_commands(self) -> CommandHandlers:
        """Return the handler of each command whose scope is `DESK` or `LINES`."""
        return {
            CommandName.UNDO: self.tagging_controller.undo,
            CommandName.REDO: self.tagging_controller.redo,
            CommandName.ACCEPT: self._accept_or_open_next_lemma,
            CommandName.CLEAR_TAG: self.tagging_controller.clear_tag,
            CommandName.WRITE_NOTE: self.write_note,
            CommandName.FLAG_UNSURE: self.tagging_controller.flag_unsure,
            CommandName.PIN_EXAMPLE: self.tagging_controller.pin_example,
            CommandName.ADD_SENSE: self.entry_panel.add_sense,
            CommandName.TAG_PHRASE: self.tagging_controller.choose_phrase,
            CommandName.EDIT_GUIDELINES: self.entry_panel.edit_guidelines,
            CommandName.TOGGLE_PAGES: self.desk.toggle_pages,
            CommandName.NEXT_UNTAGGED: self.tagging_controller.select_next_untagged,
            CommandName.SELECT_GROUP: self.lines.select_group,
            CommandName.NEXT_LEMMA: partial(self._open_adjacent_lemma, 1),
            CommandName.PREVIOUS_LEMMA: partial(self._open_adjacent_lemma, -1),
            CommandName.FIND_LEMMA: self.lemma_list.focus_search_field,
            CommandName.SORT_LEFT: self.desk.sort_left,
            CommandName.SORT_RIGHT: self.desk.sort_right,
            CommandName.SORT_RANDOM: self.desk.sort_random,
            CommandName.FIND_TEXT: self.toolbar.focus_search_field,
            CommandName.CHOOSE_FILTER: self.toolbar.open_filter_list,
            CommandName.SHOW_ALL: self.show_all,
            CommandName.TOGGLE_CONTEXT: self.tool_tabs.toggle_context,
            CommandName.NEW_RULE: self.tool_tabs.start_rule,
            CommandName.LIST_RULES: self.tool_tabs.list_rules,
            CommandName.SHOW_SKETCH: self.tool_tabs.show_sketch,
            CommandName.SHOW_OFFERS: self.tool_tabs.show_offers,
            CommandName.ACCEPT_RULES: self.tagging_controller.accept_rules,
            CommandName.EXPORT_RULES: self.tool_tabs.rules_panel.export_rules,
            CommandName.IMPORT_RULES: self.tool_tabs.rules_panel.import_rules,
            CommandName.LARGER_TEXT: partial(self._change_text_size, 1),
            CommandName.SMALLER_TEXT: partial(self._change_text_size, -1),
        }

    @property
    def active_desk_view(self) -> DeskView | None:
        """This view if its desk is open, or else None."""
        return self if self.is_open else None

    def _mark_stale_if_hidden(self) -> None:
        if not self.isVisible():
            self.mark_stale()

    def open_annotator_desk(self, annotator: str, progress: list[LemmaProgress]) -> None:
        """Open `annotator`'s desk at the lemma passed to `go_to_lemma`, or else at their saved cursor."""
        self._save_cursor()
        self._annotator = annotator
        self.lemma_list.show_progress(progress)
        cursor_state = self.project.load_cursor_state(annotator)
        lemma = self._requested_lemma or cursor_state.lemma
        self._requested_lemma = None
        listed_lemmas = self.lemma_list.progress_by_lemma
        if not lemma or lemma not in listed_lemmas:
            lemma = self.lemma_list.find_next_unfinished() or next(iter(listed_lemmas))
        self.desk.order = cursor_state.order
        self.desk.is_page_mode = cursor_state.pages
        self.set_empty_state(None)
        self.setFocusProxy(self.lines)
        self.desk.open_lemma(annotator, lemma, cursor_state.line)
        self.is_open = True
        self.lines.setFocus()
        self.session.desk_changed.emit()

    def show_all_progress(self, progress: list[LemmaProgress]) -> None:
        """Complete the lemma list of a desk that was opened before every lemma had been counted."""
        if self.is_open:
            self.lemma_list.show_progress(progress)
            self._handle_desk_changed()

    def close_desk(self, page: QWidget) -> None:
        """Save the cursor, and display `page` instead of the desk."""
        self._save_cursor()
        self.is_open = False
        self.set_empty_state(page)
        self.setFocusProxy(page)
        page.setFocus()
        self.session.desk_changed.emit()

    def go_to_lemma(self, lemma: str) -> None:
        """Open `lemma` when the view is next refreshed."""
        self._requested_lemma = lemma
        self.mark_stale()

    def _switch_lemma(self, lemma: str) -> None:
        if lemma != self.desk.sheet.lemma:
            self.desk.open_lemma(self._annotator, lemma)
        self.lines.setFocus()

    def _open_adjacent_lemma(self, offset: int) -> None:
        self._switch_lemma(self.lemma_list.get_adjacent_lemma(offset))

    def _handle_lemma_selected(self, lemma: str) -> None:
        run_with_error_dialog(self, partial(self._switch_lemma, lemma))

    def _highlight_open_lemma(self) -> None:
        self.lemma_list.set_current_lemma(self.desk.sheet.lemma)

    def _save_cursor(self) -> None:
        if self.is_open and self._is_cursor_unsaved:
            self._is_cursor_unsaved = False
            # The banner already reports an unwritable file, so no error is shown for each cursor move.
            with suppress(ProjectWriteError):
                self.project.save_cursor_state(self._annotator, self.desk.cursor_state)

    def _save_cursor_unless_modal(self) -> None:
        """Postpone the save while a modal dialog is open, because its task may hold the file's write lock."""
        if QApplication.activeModalWidget():
            self._cursor_save_timer.start()
        else:
            self._save_cursor()

    def prepare_to_close(self) -> None:
        """Save the note that is being edited, and the cursor."""
        self.note_field.save_note()
        self._save_cursor()
        self.is_open = False

    def showEvent(self, event: QShowEvent) -> None:
        """Exclude the time spent in another view from the next decision's duration."""
        self.tagging_controller.restart_decision_timer()
        super().showEvent(event)

    def event(self, event: QEvent) -> bool:
        """Exclude the time spent in another window from the next decision's duration."""
        if event.type() == QEvent.Type.WindowActivate:
            self.tagging_controller.restart_decision_timer()
        return super().event(event)

    def _handle_sense_input(self, sense_id: str, is_adding: bool) -> None:
        self.lines.cancel_prefix()
        self.tool_tabs.rules_panel.flush_pending_preview()
        if not self.desk.is_drafting:
            self.lines.setFocus()
        run_with_error_dialog(self, partial(self.tagging_controller.apply_sense, sense_id, is_adding))

    def _handle_flag_key(self, on_last_tagged: bool) -> None:
        run_with_error_dialog(self, partial(self.tagging_controller.flag_unsure, on_last_tagged))

    def _get_line_counts(self) -> tuple[int, int]:
        """Return the open lemma's line count and tagged line count."""
        return len(self.desk.sheet.lines), self.desk.sheet.tagged_count

    def _handle_desk_changed(self) -> None:
        line_count, tagged_count = self._get_line_counts()
        self.lemma_list.update_lemma(self.desk.sheet.lemma, line_count, tagged_count)
        self._handle_cursor_moved()

    def _handle_cursor_moved(self) -> None:
        line = self.lines.current_line if self.lines.selected_rows else None
        if line:
            self._show_line_details(line)
        else:
            self.entry_panel.show_counts_and_highlights(())
            self.tool_tabs.context_pane.show_line(None)
        self._update_hint()
        self._is_cursor_unsaved = True
        self._cursor_save_timer.start()

    def _show_line_details(self, line: Line) -> None:
        tag = self.desk.sheet.get_tag(line)
        self.entry_panel.show_counts_and_highlights(tag.senses)
        status = self.lines.format_line_status(line) if self.desk.is_showing_page else ""
        note = f"Note: {tag.note}" if tag.note else ""
        self.tool_tabs.context_pane.show_line(line, status, *self.lines.format_opinions(line), note)

    def _update_hint(self) -> None:
        next_lemma = None if self.lines.selected_rows else self.lemma_list.find_next_unfinished()
        self.hint_label.setText(format_desk_hint(self.desk, next_lemma))
        role = "note" if self.desk.preview or self.lines.prefix else "quiet"
        set_style_role(self.hint_label, role)
        self._update_warning_style()
        self._outline_target_lines()

    def _update_warning_style(self) -> None:
        """Colour the hint while keys have been ignored. Its height is constant, so that no line leaves the screen."""
        style_sheet = ""
        if self.lines.ignored_key_count:
            colours = theme.get_theme_colours()
            style_sheet = f"background: {colours.warning}; color: {colours.on_accent}; font-weight: 600;"
        if style_sheet != self.hint_label.styleSheet():
            self.hint_label.setStyleSheet(style_sheet)

    def _outline_target_lines(self) -> None:
        """Outline the lines that the next key changes, after `+` and while keys have been ignored."""
        is_adding = self.lines.pending_prefix.startswith(ADD_SENSE_KEYS[0])
        if is_adding or self.lines.ignored_key_count:
            self.lines.outline_lines(self.tagging_controller.get_target_lines(is_adding))
        else:
            self.lines.outline_lines([])

    def _resize_tool_tabs(self, height: int) -> None:
        self._row_splitter.setSizes([self._row_splitter.height() - height, height])

    def _change_text_size(self, point_delta: int) -> None:
        """Apply the saved text size plus `point_delta`, and save the result if `point_delta` is not 0."""
        saved_size = int(preferences.get_preference(_TEXT_SIZE_PREFERENCE, self.font().pointSize() + 1))
        point_size = min(max(saved_size + point_delta, _MIN_POINT_SIZE), _MAX_POINT_SIZE)
        if point_delta:
            preferences.set_preference(_TEXT_SIZE_PREFERENCE, point_size)
        self.lines.set_text_size(point_size)
        panel_font = QFont(self.font().family(), point_size - 1)
        self.entry_panel.set_text_font(panel_font)
        self.tool_tabs.context_pane.document().setDefaultFont(panel_font)
        if self.is_open:
            self.entry_panel.show_entry()
            # The lines are not listed again: a new page would replace the suggestions that are on screen.
            self.lines.show_groups(self.desk.is_showing_page)
            self.lines.scrollTo(self.lines.currentIndex())

    def write_note(self, on_last_tagged: bool = False) -> None:
        """Open the note editor for the selected lines or, with `on_last_tagged`, for those just tagged."""
        self.tagging_controller.start_note(self.note_field.start_editing, on_last_tagged)

    def _accept_or_open_next_lemma(self) -> None:
        is_finished = self.desk.is_lemma_finished and not self.lines.selected_rows and not self.desk.preview
        if is_finished and (lemma := self.lemma_list.find_next_unfinished()):
            self._switch_lemma(lemma)
        else:
            self.tagging_controller.accept_current()

    def show_all(self) -> None:
        """Handle Esc: cancel the note or, if none is being edited, end the draft, the preview or the filter."""
        if self.note_field.isVisible():
            self.note_field.cancel_editing()
            return
        self.lines.setFocus()
        self.lemma_list.search_field.clear()
        self.tool_tabs.rules_panel.discard_draft()
        self.desk.show_all()
