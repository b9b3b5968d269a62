"""The pages that show a system on the grid, alone or against another system."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget, QWidget

from sensetag.evaluation.records.scores import (
    AGREEMENT_BOUND,
    UPPER_BOUND,
    RecallStatistic,
    ScoreCell,
    ScoreGrid,
    SystemComparison,
    format_interval,
    format_points,
    format_points_interval,
)
from sensetag.gui.common import theme
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_empty_state,
    create_hbox,
    create_label,
    create_panel,
    create_vbox,
)
from sensetag.gui.score.heat_map import CellAppearance, ScoreHeatMap
from sensetag.records.formatting import format_count, format_percent
from sensetag.records.gold import COMMONEST_SENSE_BOUND

if TYPE_CHECKING:
    from sensetag.evaluation.score_results import ScoringResults

_MIN_DIFFERENCE_INTENSITY = 0.15
_DIFFERENCE_PER_UNIT_INTENSITY = 0.4
_LABEL_BY_BOUND = {COMMONEST_SENSE_BOUND: "commonest", AGREEMENT_BOUND: "agree"}
_EMPTY_STATE_TEXT = "To see which kinds of word a system fails on, the project needs a corpus or a frequency list."
_RECALL_CAPTION = "95% intervals are for other lemmas of that type; one lemma gives none. A square opens its lemmas."


def _format_recall_lines(recall: RecallStatistic) -> list[str]:
    recall_text = format_percent(recall.value)
    if recall.low is not None:
        recall_text += f"  ({format_interval(recall.low, recall.high, 0)})"
    size_text = f"{format_count(recall.lemmas, 'lemma')}, {format_count(recall.lines, 'line')}"
    return [recall_text, size_text]


def _build_recall_appearances(scores: ScoringResults, system_name: str) -> dict[str, CellAppearance]:
    """Return the appearance of each scored cell: the system's recall, then that of the bounds."""
    bound_cells_by_label = {}
    for bound in scores.bounds:
        if bound.name in _LABEL_BY_BOUND and bound.name != system_name:
            bound_cells_by_label[_LABEL_BY_BOUND[bound.name]] = scores.cells(bound.name)

    colour = theme.get_theme_colours().accent
    appearances = {}
    for cell_name, recall in scores.cells(system_name).items():
        if recall.value is None:
            continue
        text_lines = _format_recall_lines(recall)
        for label, bound_cells in bound_cells_by_label.items():
            if cell_name in bound_cells:
                text_lines.append(f"{label} {format_percent(bound_cells[cell_name].value)}")
        appearances[cell_name] = CellAppearance(text_lines=text_lines, colour=colour, intensity=recall.value**2)
    return appearances


def _is_significant(difference: RecallStatistic) -> bool:
    if difference.low is None or difference.high is None:
        return False
    return difference.low > 0 or difference.high < 0


def _build_difference_appearances(comparison: SystemComparison) -> dict[str, CellAppearance]:
    """Return the appearance of each compared cell. It is coloured only if its interval excludes 0."""
    colours = theme.get_theme_colours()
    appearances = {}
    for cell_name, difference in comparison.cells.items():
        if difference.value is None:
            continue
        text_lines = [format_points(difference.value)]
        if difference.low is not None:
            text_lines.append(f"({format_points_interval(difference.low, difference.high)})")
        text_lines.append(format_count(difference.lemmas, "lemma"))
        colour = colours.accent if difference.value >= 0 else colours.warning
        intensity = 0.0
        if _is_significant(difference):
            intensity = min(1.0, _MIN_DIFFERENCE_INTENSITY + abs(difference.value) / _DIFFERENCE_PER_UNIT_INTENSITY)
        appearances[cell_name] = CellAppearance(text_lines=text_lines, colour=colour, intensity=intensity)
    return appearances


class _HeatMapPage(QWidget):
    """A heading, the heat map of one word class, and a caption."""

    def __init__(
        self, open_cell: Callable[[ScoreCell], None], add_frequencies: Callable[[], None], *controls: QWidget
    ) -> None:
        super().__init__()
        self._grids: list[ScoreGrid] = []
        self._appearance_by_cell: dict[str, CellAppearance] = {}
        self.heading = create_label(role="strong")
        self.heading.setMinimumWidth(1)
        self.caption = create_label(role="muted", wrap=True)
        self.word_class_combo = ValueComboBox("Word class", self._show_selected_grid)
        self.heat_map = ScoreHeatMap()
        self.heat_map.cell_activated.connect(open_cell)

        add_button = create_button("Add frequencies…", add_frequencies)
        empty_state = create_empty_state("No grid yet", _EMPTY_STATE_TEXT, add_button)
        self._empty_panel = create_panel(create_hbox(empty_state))
        self._stack = QStackedWidget()
        self._stack.addWidget(self.heat_map)
        self._stack.addWidget(self._empty_panel)
        heading_row = create_hbox((self.heading, 1), *controls, self.word_class_combo)
        self.setLayout(create_vbox(heading_row, (self._stack, 1), self.caption))

    def show_heat_map(self, grids: list[ScoreGrid], appearance_by_cell: dict[str, CellAppearance]) -> None:
        """Offer `grids` by title and show the selected one, or show the empty state if there are none."""
        self._grids = grids
        self._appearance_by_cell = appearance_by_cell
        self.word_class_combo.set_options((grid.title, grid.title) for grid in grids)
        self.word_class_combo.setVisible(len(grids) > 1)
        self._stack.setCurrentWidget(self.heat_map if grids else self._empty_panel)
        self._show_selected_grid()

    def _show_selected_grid(self) -> None:
        if self._grids:
            grid = self._grids[self.word_class_combo.currentIndex()]
            self.heat_map.show_score_grid(grid, self._appearance_by_cell)


class GridPage(_HeatMapPage):
    """A system's recall in each cell."""

    def show_system(self, scores: ScoringResults, system_name: str) -> None:
        """Show the recall of `system_name`."""
        self.heading.setText(f"{system_name}: recall by frequency and number of senses")
        self.caption.setText(_RECALL_CAPTION if scores.grids else "")
        self.show_heat_map(scores.grids, _build_recall_appearances(scores, system_name))


class ComparePage(_HeatMapPage):
    """The difference in recall between two systems in each cell."""

    _scores: ScoringResults
    _system_name: str

    def __init__(self, open_cell: Callable[[ScoreCell], None], add_frequencies: Callable[[], None]) -> None:
        other_system_combo = ValueComboBox("The system to compare with", lambda: self._compare_systems())
        super().__init__(open_cell, add_frequencies, create_label("against"), other_system_combo)
        self.other_system_combo = other_system_combo
        self._runner = BackgroundRunner(self)
        self.caption.setProperty("role", "")

    def show_system(self, scores: ScoringResults, system_name: str) -> None:
        """Compare `system_name` with another system. For the upper bound, the first system is used instead."""
        all_scores = [*scores.systems, *scores.bounds]
        comparable_names = [score.name for score in all_scores if score.kind != UPPER_BOUND]
        if system_name not in comparable_names:
            system_name = comparable_names[0]
        self._scores = scores
        self._system_name = system_name
        self.other_system_combo.set_options((name, name) for name in comparable_names if name != system_name)
        self.heading.setText(f"{system_name}: points gained")
        self._compare_systems()

    def _compare_systems(self) -> None:
        scores = self._scores
        system_name = self._system_name
        other_name = self.other_system_combo.value
        self.show_heat_map(scores.grids, {})
        if not other_name:
            self.caption.setText("Add another system to compare this one with.")
            self._runner.cancel_task()
            return
        self.caption.setText("Comparing…")
        self._runner.run_task(
            lambda _: scores.compare(system_name, other_name), partial(self._show_comparison, scores.grids)
        )

    def _show_comparison(self, grids: list[ScoreGrid], comparison: SystemComparison) -> None:
        caption = comparison.summary
        if grids:
            caption += " A square is pale unless its interval leaves out 0."
        self.caption.setText(caption)
        self.show_heat_map(grids, _build_difference_appearances(comparison))
