"""A heat map of one lemma's confusion matrix."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidgetItem

from sensetag.collaboration.records import ConfusionMatrix
from sensetag.gui.common import theme
from sensetag.gui.common.cell_table import CellTable
from sensetag.gui.common.widgets import format_tooltip
from sensetag.records.formatting import format_count

_MIN_CELL_PIXELS = 30
_MAX_CELL_PIXELS = 52
_MAX_HEADER_CHARACTERS = 20
_FOCUS_BORDER_PIXELS = 2


def _find_max_counts(matrix: ConfusionMatrix) -> tuple[int, int]:
    """Return the largest count on the diagonal, and the largest off it. Each is at least 1."""
    diagonal_max = 1
    off_diagonal_max = 1
    for row_index, row in enumerate(matrix.counts):
        for column_index, pair_count in enumerate(row):
            if row_index == column_index:
                diagonal_max = max(diagonal_max, pair_count)
            else:
                off_diagonal_max = max(off_diagonal_max, pair_count)
    return diagonal_max, off_diagonal_max


def _create_item(pair_count: int, max_count: int, base_colour: str) -> QTableWidgetItem:
    background = theme.compute_heat_colour(base_colour, math.sqrt(pair_count / max_count))
    item = QTableWidgetItem(f"{pair_count:,}")
    item.setBackground(background)
    item.setForeground(theme.get_contrast_colour(background))
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    return item


class ConfusionHeatMap(CellTable):
    """Counts of tag pairs by sense. Activating a cell requests its lines.

    The diagonal, which counts agreements, has its own colour scale, so that the smaller counts stay distinguishable.
    """

    lines_requested = Signal(str, object)
    """The user activated a cell. The arguments are the lemma and the cell's line ids."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Confusion between senses")
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
            header.setSectionsClickable(False)
            header.setMinimumSectionSize(1)

    def show_confusion(self, matrix: ConfusionMatrix, numbers: dict[str, str], labels: dict[str, str]) -> None:
        """Show `matrix`. `numbers` and `labels` map each sense id to its display number and its label."""
        self._matrix = matrix
        self.clear()
        self.setRowCount(len(matrix.senses))
        self.setColumnCount(len(matrix.senses))
        titles = [f"{numbers[sense_id]}: {labels[sense_id]}" for sense_id in matrix.senses]
        self.setHorizontalHeaderLabels([numbers[sense_id] for sense_id in matrix.senses])
        self.setVerticalHeaderLabels([self._elide_title(title) for title in titles])
        self._populate_cells(matrix, titles)
        self._resize_cells()

    def _elide_title(self, title: str) -> str:
        metrics = self.fontMetrics()
        max_width = _MAX_HEADER_CHARACTERS * metrics.averageCharWidth()
        return metrics.elidedText(title, Qt.TextElideMode.ElideRight, max_width)

    def _populate_cells(self, matrix: ConfusionMatrix, titles: list[str]) -> None:
        colours = theme.get_theme_colours()
        diagonal_max, off_diagonal_max = _find_max_counts(matrix)
        for row_index, row in enumerate(matrix.counts):
            for column_index, pair_count in enumerate(row):
                if not pair_count:
                    continue
                if row_index == column_index:
                    item = _create_item(pair_count, diagonal_max, colours.accent)
                else:
                    item = _create_item(pair_count, off_diagonal_max, colours.warning)
                line_count = len(self._get_line_ids(row_index, column_index))
                counts_text = f"{format_count(pair_count, 'pair')} of tags, on {format_count(line_count, 'line')}"
                item.setToolTip(format_tooltip(f"{titles[row_index]}\n{titles[column_index]}\n{counts_text}"))
                self.setItem(row_index, column_index, item)

    def _get_line_ids(self, row_index: int, column_index: int) -> tuple[str, ...]:
        sense_ids = self._matrix.senses
        return self._matrix.get_line_ids(sense_ids[row_index], sense_ids[column_index])

    def _resize_cells(self) -> None:
        """Fit square cells to the viewport within the size limits, and widen them if a count needs it."""
        viewport_pixels = min(self.viewport().width(), self.viewport().height())
        available_pixels = viewport_pixels // max(1, self.rowCount())
        cell_pixels = min(max(available_pixels, _MIN_CELL_PIXELS), _MAX_CELL_PIXELS)
        self.verticalHeader().setDefaultSectionSize(cell_pixels)
        content_widths = [self.sizeHintForColumn(column_index) for column_index in range(self.columnCount())]
        self.horizontalHeader().setDefaultSectionSize(max([cell_pixels, *content_widths]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Resize the cells to fit."""
        super().resizeEvent(event)
        self._resize_cells()

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the cells, and outline the current one if the table has the focus."""
        super().paintEvent(event)
        if not self.hasFocus():
            return
        with QPainter(self.viewport()) as painter:
            painter.setPen(QPen(QColor(theme.get_theme_colours().text), _FOCUS_BORDER_PIXELS))
            painter.drawRect(self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1))

    def activate_cell(self, row_index: int, column_index: int) -> None:
        """Emit `lines_requested`, unless the cell has no lines."""
        if line_ids := self._get_line_ids(row_index, column_index):
            self.lines_requested.emit(self._matrix.lemma, line_ids)
