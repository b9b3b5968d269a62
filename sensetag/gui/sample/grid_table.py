"""One grid, laid out like Table 1 of Kilgarriff (1997), with editable bands and quotas."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from sensetag.gui.common.widgets import IntegerSpinBox, create_hbox, create_label, create_vbox
from sensetag.gui.sample.cards import CellCard, TotalsCard
from sensetag.records.sampling import Cell, CellProgress
from sensetag.records.scheme import BY_RANK, Grid

_MAX_SENSE_COUNT = 999


class GridTable(QWidget):
    """A table built for one shape of grid. `show_grid` fills in the numbers.

    Row 0 and column 0 of the layout hold the headers, so a cell's layout position is its own plus one.
    """

    edited = Signal(object)
    """The argument is a function that returns the edited `Grid`, or raises `SensetagError` if that is invalid."""
    cell_clicked = Signal(int, int)
    """The arguments are the cell's row and column."""

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        self._grid = grid
        self._row_count = len(grid.polysemy_letters)
        self._column_count = len(grid.frequency_letters)
        self.frequency_spin_boxes: list[IntegerSpinBox] = []
        self.polysemy_spin_boxes: list[IntegerSpinBox] = []
        self._row_labels: list[QLabel] = []
        self.cards: dict[tuple[int, int], CellCard] = {}
        self._row_totals = [TotalsCard() for _ in range(self._row_count)]
        self._column_totals = [TotalsCard() for _ in range(self._column_count)]
        self._grand_total = TotalsCard()

        self._layout = QGridLayout(self)
        self._layout.setContentsMargins(0, 0, 2, 0)
        self._layout.setSpacing(5)
        self._layout.addWidget(create_label("Frequency →\nSenses ↓", "muted"), 0, 0)
        for column, letter in enumerate(grid.frequency_letters):
            self._add_column_header(column, letter)
        for row, letter in enumerate(grid.polysemy_letters):
            self._add_row_header(row, letter)
        for row, column in product(range(self._row_count), range(self._column_count)):
            self._add_card(row, column)
        self._add_totals()

    def has_same_shape(self, grid: Grid) -> bool:
        """Return whether this table can show `grid`."""
        return grid.shape == self._grid.shape and grid.frequency_by == self._grid.frequency_by

    def show_grid(self, grid: Grid, cells: Sequence[Cell], selected_cell: Cell) -> None:
        """Show the bands of `grid`, and its `cells` with their totals."""
        self._grid = grid
        self._show_bands()
        for cell in cells:
            self.cards[cell.row, cell.column].show_cell(cell, is_selected=cell is selected_cell)
        for row, totals_card in enumerate(self._row_totals):
            totals_card.show_totals([cell for cell in cells if cell.row == row])
        for column, totals_card in enumerate(self._column_totals):
            totals_card.show_totals([cell for cell in cells if cell.column == column])
        self._grand_total.show_totals(cells)

    def show_cell_progress(self, cells: Sequence[Cell], progress_by_cell: Mapping[str, CellProgress]) -> None:
        """Show the shortfall and the tagging progress of each of `cells`."""
        for cell in cells:
            self.cards[cell.row, cell.column].show_progress(cell, progress_by_cell.get(cell.name))

    def _show_bands(self) -> None:
        grid = self._grid
        for spin_box, bound in zip(self.frequency_spin_boxes, grid.frequency, strict=True):
            spin_box.set_value_silently(bound)
        for spin_box, bound in zip(self.polysemy_spin_boxes, grid.polysemy, strict=True):
            spin_box.set_value_silently(bound)
        min_sense_count = 0
        for row, max_sense_count in enumerate(grid.polysemy):
            self._row_labels[row].setText(f"{min_sense_count}–")
            min_sense_count = max_sense_count + 1
        self._row_labels[-1].setText(grid.format_polysemy_band(self._row_count - 1))

    def _add_column_header(self, column: int, letter: str) -> None:
        band_widgets = self._create_frequency_widgets(column, letter)
        header = create_hbox(None, create_label(letter, "heading"), *band_widgets, None, spacing=5)
        self._layout.addLayout(header, 0, column + 1)
        self._layout.setColumnStretch(column + 1, 1)

    def _create_frequency_widgets(self, column: int, letter: str) -> list[QWidget]:
        # The last band takes the remaining lemmas, so it has no bound to edit.
        if column == len(self._grid.frequency):
            return [create_label(self._grid.format_frequency_band(column), "muted")]
        if self._grid.frequency_by == BY_RANK:
            bound_name = "how many lemmas"
            prefix = "top" if column == 0 else "next"
        else:
            bound_name = "lowest frequency"
            prefix = "from"
        spin_box = IntegerSpinBox(f"Band {letter}: {bound_name}", minimum=1, width=76)
        spin_box.valueChanged.connect(self._emit_band_edit)
        self.frequency_spin_boxes.append(spin_box)
        return [create_label(prefix, "muted"), spin_box]

    def _add_row_header(self, row: int, letter: str) -> None:
        range_label = create_label(role="muted")
        self._row_labels.append(range_label)
        band_widgets: list[QWidget] = [range_label]
        if row < len(self._grid.polysemy):
            spin_box = IntegerSpinBox(f"Band {letter}: most senses", maximum=_MAX_SENSE_COUNT, width=44)
            spin_box.valueChanged.connect(self._emit_band_edit)
            self.polysemy_spin_boxes.append(spin_box)
            band_widgets.append(spin_box)
        band_row = create_hbox(*band_widgets, None, spacing=2)
        header = create_vbox(None, create_label(letter, "heading"), band_row, None, spacing=2)
        self._layout.addLayout(header, row + 1, 0)

    def _add_card(self, row: int, column: int) -> None:
        card = CellCard(self._grid.frequency_letters[column] + self._grid.polysemy_letters[row])
        card.clicked.connect(partial(self.cell_clicked.emit, row, column))
        for spin_box in (card.quota_spin_box, card.lines_spin_box):
            spin_box.valueChanged.connect(lambda _: self._emit_cell_edit(row, column))
        self.cards[row, column] = card
        self._layout.addWidget(card, row + 1, column + 1)

    def _add_totals(self) -> None:
        totals_row = self._row_count + 1
        totals_column = self._column_count + 1
        self._layout.addWidget(create_label("Totals", "strong"), 0, totals_column, Qt.AlignmentFlag.AlignRight)
        self._layout.addWidget(create_label("Totals", "strong"), totals_row, 0)
        for layout_row, totals_card in enumerate(self._row_totals, start=1):
            self._layout.addWidget(totals_card, layout_row, totals_column)
        for layout_column, totals_card in enumerate(self._column_totals, start=1):
            self._layout.addWidget(totals_card, totals_row, layout_column)
        self._layout.addWidget(self._grand_total, totals_row, totals_column)
        self._layout.setRowStretch(totals_row + 1, 1)

    def _emit_cell_edit(self, row: int, column: int) -> None:
        card = self.cards[row, column]
        quota = card.quota_spin_box.value()
        lines_per_lemma = card.lines_spin_box.value()
        self.edited.emit(lambda: self._grid.replace_cell(row, column, quota, lines_per_lemma))

    def _emit_band_edit(self) -> None:
        frequency_bounds = tuple(spin_box.value() for spin_box in self.frequency_spin_boxes)
        polysemy_bounds = tuple(spin_box.value() for spin_box in self.polysemy_spin_boxes)
        self.edited.emit(lambda: replace(self._grid, frequency=frequency_bounds, polysemy=polysemy_bounds))
