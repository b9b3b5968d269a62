"""The Sketch tab: the patterns that recur in the lemma's lines, in one table for each slot."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import LazyRefreshWidget, create_hbox, create_label, create_vbox
from sensetag.gui.tag.desk import Desk, PatternPreview
from sensetag.records.proposals import SLOT_TITLES, SketchEntry

_SKETCH_HINT = "Lines and logDice. Move to a pattern to see its lines; a sense's key makes it a rule."
_MAX_SLOT_COUNT = 6
_OPTIONAL_SLOTS = ("word before", "next word")
"""Omitted, in this order, if a parsed corpus fills too many slots: its dependency slots are more informative."""


def _drop_excess_slots(entries: list[SketchEntry]) -> list[SketchEntry]:
    for slot in _OPTIONAL_SLOTS:
        slot_count = len({entry.slot for entry in entries})
        if slot_count > _MAX_SLOT_COUNT:
            entries = [entry for entry in entries if entry.slot != slot]
    return entries


def _format_statistics(entry: SketchEntry) -> str:
    return f"{entry.lines}   {entry.log_dice:.1f}"


class SketchPanel(LazyRefreshWidget):
    """Computes the sketch in the background, and previews the selected pattern as a draft rule."""

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._runner = BackgroundRunner(self)
        self._is_focus_pending = False
        self.tables: dict[str, RecordTable] = {}
        """The table of each slot, in display order."""
        self._title_labels: dict[str, QWidget] = {}
        self.hint_label = create_label(role="muted")
        self.hint_label.setMinimumWidth(1)
        self._tables_layout = create_hbox(spacing=4)
        self.setLayout(create_vbox((self._tables_layout, 1), self.hint_label, margin=2, spacing=3))
        desk.sheet_opened.connect(self._invalidate_sketch)

    def _add_table(self, slot: str) -> None:
        """Create the table of `slot` on first use, because creating every table causes a noticeable delay."""
        columns = [
            TableColumn(slot, lambda entry: entry.word),
            TableColumn("", _format_statistics, width=62, numeric=True),
        ]
        table = RecordTable(slot, columns)
        table.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.horizontalHeader().hide()
        table.record_selected.connect(partial(self._preview_entry, table))
        table.record_activated.connect(self._desk.lines.setFocus)
        table.key_handler = partial(self._handle_table_key, table)
        tables = self.tables | {slot: table}
        self.tables = {title: tables[title] for title in SLOT_TITLES if title in tables}
        self._title_labels[slot] = create_label(slot, "strong")
        column_index = list(self.tables).index(slot)
        self._tables_layout.insertLayout(column_index, create_vbox(self._title_labels[slot], table, spacing=2))

    def _invalidate_sketch(self) -> None:
        self._runner.cancel_task()
        self.mark_stale()

    def refresh_content(self) -> None:
        """Clear the tables, and start computing the open sheet's sketch."""
        sheet = self._desk.sheet
        self.hint_label.setText("Looking for patterns…")
        for table in self.tables.values():
            table.show_records([])
        self._runner.run_task(lambda _: sheet.sketch(), self._show_sketch)

    def _show_sketch(self, entries: list[SketchEntry]) -> None:
        entries = _drop_excess_slots(entries)
        filled_slots = {entry.slot for entry in entries}
        for slot in filled_slots - self.tables.keys():
            self._add_table(slot)
        for slot in self.tables:
            self._show_slot(slot, [entry for entry in entries if entry.slot == slot])
        self.hint_label.setText(_SKETCH_HINT if entries else "No pattern recurs in these lines.")
        if self._is_focus_pending:
            self.focus_table()

    def _show_slot(self, slot: str, entries: list[SketchEntry]) -> None:
        table = self.tables[slot]
        table.show_records(entries)
        max_line_count = max((entry.lines for entry in entries), default=0)
        text_width = self.fontMetrics().horizontalAdvance(f"{max_line_count}   00.0")
        table.setColumnWidth(1, text_width + 12)
        table.setVisible(bool(entries))
        self._title_labels[slot].setVisible(bool(entries))

    def _list_non_empty_tables(self) -> list[RecordTable]:
        return [table for table in self.tables.values() if table.records]

    def _focus_row(self, table: RecordTable, row_index: int) -> None:
        table.setFocus()
        table.select_row_silently(row_index)
        self._preview_entry(table, table.selected_record)

    def focus_table(self) -> None:
        """Focus and preview the selected pattern, or else the first, as soon as the sketch is computed."""
        self._is_focus_pending = self._runner.is_busy
        if tables := self._list_non_empty_tables():
            table = next((table for table in tables if table.selected_record), tables[0])
            self._focus_row(table, max(0, table.currentIndex().row()))

    def _preview_entry(self, table: RecordTable, entry: SketchEntry) -> None:
        for other_table in self.tables.values():
            if other_table is not table:
                other_table.clearSelection()
        rule_id = next((rule.id for rule in self._desk.sheet.rules if rule.pattern == entry.pattern), None)
        self._desk.show_preview(PatternPreview(pattern=entry.pattern, rule_id=rule_id))

    def _handle_table_key(self, table: RecordTable, event: QKeyEvent) -> bool:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and table.records:
            tables = self._list_non_empty_tables()
            offset = 1 if event.key() == Qt.Key.Key_Right else -1
            table_index = (tables.index(table) + offset) % len(tables)
            self._focus_row(tables[table_index], table.currentIndex().row())
            return True
        return self._desk.handle_panel_key(event)
