"""A heat map of one figure for each cell of a score grid."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHeaderView, QTableWidgetItem

from sensetag.evaluation.records.scores import ScoreCell, ScoreGrid
from sensetag.gui.common import theme
from sensetag.gui.common.cell_table import CellTable
from sensetag.gui.common.widgets import format_tooltip

_MAX_TOOLTIP_LEMMAS = 12
_MIN_WIDTH_IN_LINE_HEIGHTS = 7
_MIN_HEIGHT_IN_LINE_HEIGHTS = 5


class CellAppearance(NamedTuple):
    """A cell's text and background. `intensity` is from 0 (no colour) to 1."""

    text_lines: list[str]
    colour: str
    intensity: float


def _create_item(cell: ScoreCell, appearance: CellAppearance) -> QTableWidgetItem:
    item = QTableWidgetItem("\n".join(appearance.text_lines))
    background = theme.compute_heat_colour(appearance.colour, appearance.intensity)
    item.setBackground(background)
    item.setForeground(theme.get_contrast_colour(background))
    item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
    lemma_list = ", ".join(cell.lemmas[:_MAX_TOOLTIP_LEMMAS])
    if len(cell.lemmas) > _MAX_TOOLTIP_LEMMAS:
        lemma_list += ", …"
    item.setToolTip(format_tooltip(f"{cell.name}: {lemma_list}"))
    return item


class ScoreHeatMap(CellTable):
    """A heat map that also writes each figure in its cell."""

    cell_activated = Signal(object)
    """A cell with lemmas was opened. The argument is its `ScoreCell`."""

    _grid: ScoreGrid

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("The grid")
        self._configure_header(self.horizontalHeader(), _MIN_WIDTH_IN_LINE_HEIGHTS)
        self._configure_header(self.verticalHeader(), _MIN_HEIGHT_IN_LINE_HEIGHTS)

    def _configure_header(self, header: QHeaderView, min_line_heights: int) -> None:
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionsClickable(False)
        header.setMinimumSectionSize(min_line_heights * self.fontMetrics().height())

    def show_score_grid(self, grid: ScoreGrid, appearance_by_cell: Mapping[str, CellAppearance]) -> None:
        """Show `grid`. A cell whose name is not in `appearance_by_cell` is blank."""
        self._grid = grid
        self.clear()
        self.setRowCount(len(grid.rows))
        self.setColumnCount(len(grid.columns))
        self.setHorizontalHeaderLabels(grid.columns)
        self.setVerticalHeaderLabels([title.replace(" senses", "\nsenses") for title in grid.rows])
        for row, cells in enumerate(grid.cells):
            for column, cell in enumerate(cells):
                if appearance := appearance_by_cell.get(cell.name):
                    self.setItem(row, column, _create_item(cell, appearance))

    def activate_cell(self, row_index: int, column_index: int) -> None:
        """Emit `cell_activated`, unless the cell has no lemmas."""
        cell = self._grid.cells[row_index][column_index]
        if cell.lemmas:
            self.cell_activated.emit(cell)
