"""A read-only table of records."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import format_tooltip
from sensetag.language.direction import isolate_quoted_text
from sensetag.records.lexicon import build_lemma_sort_key

type ModelIndex = QModelIndex | QPersistentModelIndex
ItemRole = Qt.ItemDataRole
INVALID_INDEX = QModelIndex()

_TEXT_ROLES = (ItemRole.DisplayRole, ItemRole.AccessibleTextRole)
_MAX_LENGTH_WITHOUT_TOOLTIP = 24
_REFERENCE_FONT_HEIGHT = 14
_ROW_PADDING = 9
_HEADER_PADDING = 16


class TableColumn(NamedTuple):
    """How one column gets its value from a record and displays it."""

    title: str
    get_value: Callable[[Any], Any]
    """Returns a record's value: text, a count (int), a proportion (float) or None."""
    width: int = 0
    """In pixels at `_REFERENCE_FONT_HEIGHT`; 0 takes the remaining space."""
    numeric: bool = False
    """Whether the column is right-aligned and sorts in descending order first."""
    tooltip: str = ""
    formatter: Callable[[Any], str] | None = None
    """Converts a value to text, replacing the default format."""
    is_message: bool = False
    """Whether the text is English, however many right-to-left words it quotes."""


class _SortOrder(NamedTuple):
    column_index: int
    is_descending: bool


def _format_value(value: object) -> str:
    match value:
        case int():
            return f"{value:,}"
        case float():
            return f"{value:.0%}"
        case None:
            return "–"
        case _:
            return str(value)


def _get_alignment(column: TableColumn) -> Qt.AlignmentFlag:
    horizontal_alignment = Qt.AlignmentFlag.AlignRight if column.numeric else Qt.AlignmentFlag.AlignLeft
    return horizontal_alignment | Qt.AlignmentFlag.AlignVCenter


class RecordModel(QAbstractTableModel):
    """A table model with one row for each record."""

    def __init__(self, columns: Sequence[TableColumn]) -> None:
        super().__init__()
        self.columns = columns
        self.records: Sequence[Any] = []

    def set_records(self, records: Sequence[Any]) -> None:
        """Replace the records, and reset the model."""
        self.beginResetModel()
        self.records = records
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = INVALID_INDEX) -> int:
        """Return the number of records."""
        return 0 if parent.isValid() else len(self.records)

    def columnCount(self, parent: ModelIndex = INVALID_INDEX) -> int:
        """Return the number of columns."""
        return len(self.columns)

    def _format_cell(self, index: ModelIndex) -> str:
        column = self.columns[index.column()]
        value = column.get_value(self.records[index.row()])
        formatter = column.formatter or _format_value
        return formatter(value)

    def data(self, index: ModelIndex, role: int = ItemRole.DisplayRole) -> Any:
        """Return a cell's text, alignment or tooltip. Only a long text has a tooltip."""
        if role in _TEXT_ROLES:
            return self._format_cell(index)
        if role == ItemRole.TextAlignmentRole:
            return _get_alignment(self.columns[index.column()])
        if role == ItemRole.ToolTipRole:
            text = self._format_cell(index)
            if len(text) > _MAX_LENGTH_WITHOUT_TOOLTIP:
                return format_tooltip(text)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = ItemRole.DisplayRole) -> Any:
        """Return a column's title, alignment or tooltip."""
        if orientation == Qt.Orientation.Vertical:
            return None
        column = self.columns[section]
        match role:
            case ItemRole.DisplayRole:
                return column.title
            case ItemRole.TextAlignmentRole:
                return _get_alignment(column)
            case ItemRole.ToolTipRole:
                return format_tooltip(column.tooltip)
        return None


class _DirectionalDelegate(QStyledItemDelegate):
    """Lays out each cell's text in its own direction. Qt would use the widget's."""

    def __init__(self, parent: QTableView, columns: Sequence[TableColumn]) -> None:
        super().__init__(parent)
        self._columns = columns

    def initStyleOption(self, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        """Add directional isolates to the text of the cell at `index`."""
        super().initStyleOption(option, index)
        if self._columns[index.column()].is_message:
            option.text = isolate_quoted_text(option.text)
        elif not option.text.isascii():
            option.text = find_text_language(self).embed_text(option.text)


class RecordTable(QTableView):
    """A table of records with single selection. If it is `sortable`, a click on a header sorts by that column."""

    record_activated = Signal(object)
    """The user pressed Enter on a record, or double-clicked it."""
    record_selected = Signal(object)
    """The user selected a record."""

    def __init__(self, name: str, columns: Sequence[TableColumn], sortable: bool = False) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model = RecordModel(columns)
        self._model.setParent(self)
        self._sort_order: _SortOrder | None = None
        self._is_selecting_silently = False
        self.key_handler: Callable[[QKeyEvent], bool] = lambda event: False
        """Receives each key press before Qt does, and returns whether it consumed it."""

        self.setModel(self._model)
        self.setItemDelegate(_DirectionalDelegate(self, columns))
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self._configure_headers(columns)

        if sortable:
            self.horizontalHeader().sectionClicked.connect(self.sort_by_column)
        self.doubleClicked.connect(lambda index: self.record_activated.emit(self.records[index.row()]))
        self.selectionModel().selectionChanged.connect(self._emit_record_selected)

    def _configure_headers(self, columns: Sequence[TableColumn]) -> None:
        metrics = self.fontMetrics()
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(metrics.height() + _ROW_PADDING)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        for column_index, column in enumerate(columns):
            resize_mode = QHeaderView.ResizeMode.Fixed if column.width else QHeaderView.ResizeMode.Stretch
            header.setSectionResizeMode(column_index, resize_mode)
            title_width = metrics.horizontalAdvance(column.title) + _HEADER_PADDING
            scaled_width = column.width * metrics.height() // _REFERENCE_FONT_HEIGHT
            header.resizeSection(column_index, max(title_width, scaled_width))

    @property
    def records(self) -> Sequence[Any]:
        """The records, in display order."""
        return self._model.records

    @property
    def selected_record(self) -> Any:
        """The selected record, or None."""
        selection = self.selectionModel().selection()
        if not selection:
            return None
        return self.records[selection.first().top()]

    def _emit_record_selected(self) -> None:
        if not self._is_selecting_silently and self.selected_record is not None:
            self.record_selected.emit(self.selected_record)

    def _sort_records(self, records: Sequence[Any]) -> Sequence[Any]:
        if self._sort_order is None:
            return records
        column = self._model.columns[self._sort_order.column_index]
        language = find_text_language(self)

        def get_sort_key(record: object) -> tuple[bool, Any]:
            # None sorts below every value.
            value = column.get_value(record)
            if value is None:
                return False, 0
            if isinstance(value, str):
                return True, build_lemma_sort_key(value, language)
            return True, value

        return sorted(records, key=get_sort_key, reverse=self._sort_order.is_descending)

    def show_records(self, records: Sequence[Any], selected_index: int | None = None) -> None:
        """Show `records`, keeping the sort order and scroll position. Select the row at `selected_index`, if any."""
        scroll_position = self.verticalScrollBar().value()
        self._model.set_records(self._sort_records(records))
        self.verticalScrollBar().setValue(scroll_position)
        if selected_index is not None:
            self.select_row_silently(selected_index)

    def select_row_silently(self, row_index: int) -> None:
        """Select the row nearest to `row_index` and scroll to it, without emitting `record_selected`."""
        last_row_index = len(self.records) - 1
        self._is_selecting_silently = True
        self.selectRow(max(0, min(row_index, last_row_index)))
        self.scrollTo(self.currentIndex())
        self._is_selecting_silently = False

    def sort_by_column(self, column_index: int) -> None:
        """Sort by a column, or reverse the order if the table is already sorted by it."""
        if self._sort_order and self._sort_order.column_index == column_index:
            is_descending = not self._sort_order.is_descending
        else:
            is_descending = self._model.columns[column_index].numeric
        self._sort_order = _SortOrder(column_index=column_index, is_descending=is_descending)
        self.show_records(self.records)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Activate the selected record on Enter. Offer any other key to `key_handler`."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.selected_record is not None:
            self.record_activated.emit(self.selected_record)
        elif not self.key_handler(event):
            super().keyPressEvent(event)
