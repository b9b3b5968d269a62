"""Edit the sampling scheme, and show each cell's lemmas and progress. Each edit is saved in the project."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QScrollArea, QWidget

from sensetag.api import Project
from sensetag.errors import SensetagError
from sensetag.gui.common.messages import choose_file, choose_save_path, run_with_error_dialog
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.tasks import BackgroundRunner, TaskFunction
from sensetag.gui.common.widgets import (
    IntegerSpinBox,
    ValueComboBox,
    create_debounce_timer,
    create_hbox,
    create_label,
    create_vbox,
    set_style_role,
)
from sensetag.gui.sample import dialogs
from sensetag.gui.sample.cards import is_cell_short
from sensetag.gui.sample.grid_table import GridTable
from sensetag.gui.sample.log_dialog import SamplingLogDialog
from sensetag.gui.sample.members import CellMembersPanel
from sensetag.progress import Progress
from sensetag.records.formatting import format_count
from sensetag.records.sampling import Cell, CellProgress, CellTotals, FilledGrid
from sensetag.records.scheme import Grid, SchemeSpec
from sensetag.sampling.records import Sample

_SCHEME_FILE_FILTER = "Sampling schemes (*.toml)"
_PROGRESS_DEBOUNCE_MILLISECONDS = 400
_DEFAULT_SEED = 1
_LEGEND = "Each cell: lemmas to draw × lines per lemma. Once tagged, its “top” is the commonest sense's share."


class _CellPosition(NamedTuple):
    grid: int
    row: int
    column: int


def _get_position(cell: Cell) -> _CellPosition:
    return _CellPosition(grid=cell.grid, row=cell.row, column=cell.column)


class SchemeEditor(QWidget):
    """The Scheme menu, one grid of the scheme, and the lemmas of the selected cell."""

    sample_changed = Signal(object)
    """A lemma was pinned, excluded, replaced or released. The argument is the sample, or None before the first draw."""

    filled_grid: FilledGrid

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._selected_position: _CellPosition | None = None
        self.progress_by_cell: dict[str, CellProgress] = {}
        self.table: GridTable | None = None
        self._grid_runner = BackgroundRunner(self)
        self._progress_runner = BackgroundRunner(self)
        self._progress_timer = create_debounce_timer(self, _PROGRESS_DEBOUNCE_MILLISECONDS, self._load_progress)

        self.grid_combo = ValueComboBox("Which grid", self._switch_grid)
        self.seed_spin_box = IntegerSpinBox("Seed: the same seed draws the same sample", width=72)
        self.summary = create_label(role="strong", wrap=True)
        self.footnote = create_label(role="muted", wrap=True)
        self._scroll_area = QScrollArea(widgetResizable=True)
        self.members_panel = CellMembersPanel(project)
        self.members_panel.choice_recorded.connect(self._handle_override)
        self.members_panel.cell_found.connect(self._reveal_cell)

        self.toolbar_layout = create_hbox(
            self.grid_combo,
            self._create_menu_button(),
            (self.summary, 1),
            create_label("Seed"),
            self.seed_spin_box,
            spacing=10,
        )
        grid_column = create_vbox((self._scroll_area, 1), self.footnote, spacing=4)
        body = create_hbox((grid_column, 1), self.members_panel, spacing=12)
        self.setLayout(create_vbox(self.toolbar_layout, (body, 1), spacing=10))

    def reload_grid(self) -> None:
        """Fill the grid again in the background. The editor is disabled meanwhile."""
        self.setEnabled(False)
        self.members_panel.reload_lemma_states()
        seed = self._project.info().seed
        # A seed from the command line may exceed what Qt's integers hold.
        seed = _DEFAULT_SEED if seed is None else max(seed, 0)
        self.seed_spin_box.setValue(min(seed, self.seed_spin_box.maximum()))
        self._grid_runner.run_task(lambda _: self._project.grid(), self._set_filled_grid, self._show_error)

    def build_sampling_task(self, top_up: bool = False) -> TaskFunction:
        """Return a task that draws the sample with the seed that is now entered."""
        seed = self.seed_spin_box.value()
        return lambda progress: self._project.sample(seed, top_up=top_up, progress=progress)

    def _create_menu_button(self) -> QPushButton:
        button = QPushButton("Scheme  ")
        self.menu = QMenu(button)
        self._add_action("Classes and bands…", self._open_grid_shape_dialog)
        self._add_action("Quotas from a budget…", self._open_budget_dialog)
        self._add_action("How lines are drawn…", self._open_line_draw_dialog)
        self._add_action("Further axis and polysemy…", self._open_sources_dialog)
        self.menu.addSeparator()
        self._add_action("Start again: scaled to this corpus", partial(self._revise_scheme, "scaled"))
        self._add_action(
            "Start again: Kilgarriff (1997), for 100 million words", partial(self._revise_scheme, "kilgarriff-1997")
        )
        self.menu.addSeparator()
        self._add_action("Load from a file…", self._load_scheme)
        self._add_action("Save to a file…", self._save_scheme)
        self.menu.addSeparator()
        self._add_action("Log of rounds and choices…", self._open_log_dialog)
        button.setMenu(self.menu)
        return button

    def _add_action(self, text: str, handler: Callable[[], None]) -> None:
        self.menu.addAction(text, partial(run_with_error_dialog, self, handler))

    def _open_grid_shape_dialog(self) -> None:
        dialogs.open_grid_shape_dialog(self, self.filled_grid.scheme, self.grid_combo.value, self._revise_scheme)

    def _open_budget_dialog(self) -> None:
        dialogs.open_budget_dialog(self, self._project, self.filled_grid, self._revise_scheme)

    def _open_line_draw_dialog(self) -> None:
        dialogs.open_line_draw_dialog(self, self._project, self.filled_grid.scheme, self._revise_scheme)

    def _open_sources_dialog(self) -> None:
        dialogs.open_sources_dialog(self, self._project, self._attach_sources)

    def _open_log_dialog(self) -> None:
        SamplingLogDialog(self, self._project).open()

    def _load_scheme(self) -> None:
        if path := choose_file(self, "Load a scheme", _SCHEME_FILE_FILTER):
            self._revise_scheme(path)

    def _save_scheme(self) -> None:
        if path := choose_save_path(self, "Save the scheme", "scheme.toml", _SCHEME_FILE_FILTER):
            self._project.save_scheme(path)

    def _revise_scheme(self, scheme: SchemeSpec = None, **changes: Any) -> None:
        filled_grid = self._project.revise_scheme(scheme, **changes)
        self._set_filled_grid(filled_grid)

    def _attach_sources(self, sources: dialogs.GridSources) -> None:
        def attach_to_project(progress: Progress) -> None:
            self._project.attach(
                axis=sources.axis, axis_column=sources.axis_column, polysemy=sources.polysemy, progress=progress
            )

        run_with_data_prompt(self, "Reading", attach_to_project, lambda _: self.reload_grid())

    def _apply_grid_edit(self, build_grid: Callable[[], Grid]) -> None:
        """Save an edit. A partly typed number may put the bands out of order, so errors are shown inline."""
        try:
            scheme = self.filled_grid.scheme.replace_grid(self.grid_combo.value, build_grid())
            self._revise_scheme(scheme)
        except SensetagError as error:
            self._show_error(error)

    def _handle_override(self, sample: Sample | None) -> None:
        self.reload_grid()
        self.sample_changed.emit(sample)

    def _show_error(self, error: SensetagError) -> None:
        self.setEnabled(True)
        self.summary.setText(str(error))
        set_style_role(self.summary, "warning")

    def _set_filled_grid(self, filled_grid: FilledGrid) -> None:
        self.filled_grid = filled_grid
        self.setEnabled(True)
        self.grid_combo.set_options((grid.title, index) for index, grid in enumerate(filled_grid.scheme.grids))
        self._show_grid()
        self._progress_timer.start()

    def _load_progress(self) -> None:
        self._progress_runner.run_task(lambda progress: self._project.board(progress=progress), self._show_progress)

    def _show_progress(self, progress_by_cell: dict[str, CellProgress]) -> None:
        self.progress_by_cell = progress_by_cell
        if self.table:
            self.table.show_cell_progress(self._get_visible_cells(), progress_by_cell)
        if self.summary.property("role") != "warning":
            self._show_summary()

    def _switch_grid(self) -> None:
        position = self._selected_position or _CellPosition(grid=0, row=0, column=0)
        self._select_cell(position.row, position.column)

    def _select_cell(self, row: int, column: int) -> None:
        self._selected_position = _CellPosition(grid=self.grid_combo.value, row=row, column=column)
        self._show_grid()

    def _reveal_cell(self, cell: Cell) -> None:
        self._selected_position = _get_position(cell)
        self._show_grid()

    def _get_visible_cells(self) -> list[Cell]:
        return [cell for cell in self.filled_grid.cells if cell.grid == self.grid_combo.value]

    def _find_selected_cell(self, cells: list[Cell]) -> Cell:
        """Return the selected cell or, if it is not in `cells`, the cell with the most lines."""
        for cell in cells:
            if _get_position(cell) == self._selected_position:
                return cell
        return max(cells, key=lambda cell: cell.lines)

    def _get_or_create_table(self, grid: Grid) -> GridTable:
        if self.table is None or not self.table.has_same_shape(grid):
            self.table = GridTable(grid)
            self.table.edited.connect(self._apply_grid_edit)
            self.table.cell_clicked.connect(self._select_cell)
            self._scroll_area.setWidget(self.table)
        return self.table

    def _show_grid(self) -> None:
        grid_index = self._selected_position.grid if self._selected_position else 0
        self.grid_combo.select_value(grid_index)
        grid = self.filled_grid.scheme.grids[self.grid_combo.value]
        cells = self._get_visible_cells()
        table = self._get_or_create_table(grid)
        selected_cell = self._find_selected_cell(cells)
        self._selected_position = _get_position(selected_cell)
        table.show_grid(grid, cells, selected_cell)
        table.show_cell_progress(cells, self.progress_by_cell)
        self.members_panel.show_cell(self.filled_grid, selected_cell)
        self._show_summary()

    def _show_summary(self) -> None:
        totals = CellTotals.from_cells(self.filled_grid.cells)
        text = f"{format_count(totals.quota, 'lemma')}, {format_count(totals.lines, 'line')}"
        cells = self.filled_grid.cells
        if short_cell_count := sum(is_cell_short(cell, self.progress_by_cell.get(cell.name)) for cell in cells):
            text += f"; {format_count(short_cell_count, 'cell')} short"
        self.summary.setText(text)
        set_style_role(self.summary, "strong")
        self.footnote.setText(f"{_LEGEND} {self.filled_grid.scheme.draw.summary}.")
