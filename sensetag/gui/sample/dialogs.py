"""The forms that the Scheme menu opens."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from PySide6.QtWidgets import QCheckBox, QLayout, QLineEdit, QWidget

from sensetag.annotation.records import TaggingRate
from sensetag.api import Project
from sensetag.errors import SensetagError
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.messages import choose_file
from sensetag.gui.common.subcorpus_list import SubcorpusList
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.widgets import (
    IntegerSpinBox,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
)
from sensetag.records.lexicon import WORD_CLASSES
from sensetag.records.sampling import CellTotals, FilledGrid
from sensetag.records.scheme import ALL_CLASSES, BY_COUNT, BY_RANK, DEFAULT_LINES_PER_HOUR, MAX_BAND_COUNT, Scheme

type ReviseSchemeCallback = Callable[..., None]
"""Takes the keyword arguments of `Project.revise_scheme`."""

_BUDGET_DESCRIPTION = (
    "Quotas are proposed as in the 1997 paper: more lemmas for bigger and commoner cells, in fives, ten at least, "
    "and none for negligible cells; more lines for commoner and more polysemous ones. You can edit them afterwards."
)
_LINE_DRAW_DESCRIPTION = (
    "With nothing ticked, the whole corpus is used. With a subcorpus, the grid counts frequencies in it."
)
_SOURCES_DESCRIPTION = (
    "A further axis gives each of its values a grid, such as concrete and abstract nouns. Senses may be counted "
    "from another dictionary than the one tagged against. An empty box changes nothing."
)


class GridSources(NamedTuple):
    """The arguments of `Project.attach` that affect the grid. None leaves a source unchanged."""

    axis: str | None
    axis_column: str | None
    polysemy: str | None


class _BudgetUnit(StrEnum):
    LINES = "lines"
    HOURS = "hours"


def _create_spin_box(name: str, value: int, minimum: int = 1, maximum: int = 99_999_999) -> IntegerSpinBox:
    spin_box = IntegerSpinBox(name, minimum, maximum, width=96)
    spin_box.setValue(value)
    return spin_box


def _create_class_checkboxes(checked_classes: Sequence[str]) -> dict[str, QCheckBox]:
    """Return a checkbox by word class. The last, for `ALL_CLASSES`, disables the others while it is checked."""
    all_classes_checkbox = QCheckBox("All in one grid")
    all_classes_checkbox.setChecked(ALL_CLASSES in checked_classes)
    checkboxes = {}
    for word_class, class_name in WORD_CLASSES.items():
        checkbox = QCheckBox(f"{class_name.title()}s")
        checkbox.setChecked(word_class in checked_classes)
        checkbox.setDisabled(ALL_CLASSES in checked_classes)
        all_classes_checkbox.toggled.connect(checkbox.setDisabled)
        checkboxes[word_class] = checkbox
    checkboxes[ALL_CLASSES] = all_classes_checkbox
    return checkboxes


def _get_checked_classes(checkboxes: dict[str, QCheckBox]) -> list[str]:
    if checkboxes[ALL_CLASSES].isChecked():
        return [ALL_CLASSES]
    word_classes = [word_class for word_class in WORD_CLASSES if checkboxes[word_class].isChecked()]
    if not word_classes:
        raise SensetagError("No word class is selected. Choose at least one word class.")
    return word_classes


def open_grid_shape_dialog(
    parent: QWidget, scheme: Scheme, grid_index: int, revise_scheme: ReviseSchemeCallback
) -> None:
    """Open the form for the scheme's word classes and the bands of the grid at `grid_index`."""
    grid = scheme.grids[grid_index]
    column_count, row_count = grid.shape
    class_checkboxes = _create_class_checkboxes(scheme.classes)
    column_spin_box = _create_spin_box("Frequency bands", column_count, maximum=MAX_BAND_COUNT)
    row_spin_box = _create_spin_box("Polysemy bands", row_count, maximum=MAX_BAND_COUNT)
    band_modes = [("by rank", BY_RANK), ("by count", BY_COUNT)]
    band_mode_combo = ValueComboBox("How frequency bands are given", lambda: None, band_modes)
    band_mode_combo.select_value(grid.frequency_by)

    def submit_form() -> None:
        word_classes = _get_checked_classes(class_checkboxes)
        shape = (column_spin_box.value(), row_spin_box.value())
        band_mode = band_mode_combo.value
        revise_scheme(
            classes=word_classes,
            grid=grid_index if word_classes == scheme.classes else None,
            bands=shape if shape != grid.shape else None,
            frequency_by=band_mode if band_mode != grid.frequency_by else None,
        )

    fields: dict[str, QWidget | QLayout] = {
        "Word classes": create_hbox(*class_checkboxes.values(), None),
        "Frequency bands": create_hbox(column_spin_box, band_mode_combo, None),
        "Polysemy bands": row_spin_box,
    }
    description = f"Each word class has a grid of its own. The bands below are those of “{grid.title}”."
    FormDialog(parent, "Classes and bands", fields, "Apply", submit_form, description).open()


def open_budget_dialog(
    parent: QWidget, project: Project, filled_grid: FilledGrid, revise_scheme: ReviseSchemeCallback
) -> None:
    """Open the form that proposes quotas from a budget of lines or hours."""
    totals = CellTotals.from_cells(filled_grid.cells)
    lemma_spin_box = _create_spin_box("Lemmas", totals.quota)
    budget_spin_box = _create_spin_box("Lines or hours", totals.lines)
    rate_spin_box = _create_spin_box("Lines an hour", DEFAULT_LINES_PER_HOUR)
    rate_spin_box.setEnabled(False)
    unit_combo = ValueComboBox("Unit", lambda: None, [(unit.value, unit) for unit in _BudgetUnit])

    def convert_budget() -> None:
        is_in_hours = unit_combo.value == _BudgetUnit.HOURS
        if is_in_hours:
            budget_spin_box.setValue(round(budget_spin_box.value() / rate_spin_box.value()))
        else:
            budget_spin_box.setValue(budget_spin_box.value() * rate_spin_box.value())
        rate_spin_box.setEnabled(is_in_hours)

    def submit_form() -> None:
        lemma_count = lemma_spin_box.value()
        lines_per_hour = rate_spin_box.value()
        if unit_combo.value == _BudgetUnit.HOURS:
            revise_scheme(lemmas=lemma_count, lines_per_hour=lines_per_hour, hours=budget_spin_box.value())
        else:
            revise_scheme(lemmas=lemma_count, lines_per_hour=lines_per_hour, lines=budget_spin_box.value())

    def show_measured_rate(rate: TaggingRate) -> None:
        if rate.lines_per_hour and not rate_spin_box.isEnabled():
            rate_spin_box.setValue(round(rate.lines_per_hour))

    unit_combo.currentIndexChanged.connect(convert_budget)
    fields: dict[str, QWidget | QLayout] = {
        "Lemmas": lemma_spin_box,
        "Budget": create_hbox(budget_spin_box, unit_combo, None),
        "Lines an hour": rate_spin_box,
    }
    dialog = FormDialog(parent, "Quotas from a budget", fields, "Propose", submit_form, _BUDGET_DESCRIPTION)
    BackgroundRunner(dialog).run_task(lambda _: project.pace(), show_measured_rate)
    dialog.open()


def _create_spread_combo(field_names: Sequence[str], spread_field: str) -> ValueComboBox:
    options = [("No: at random", "")]
    options.extend((name, name) for name in field_names)
    combo = ValueComboBox("Spread", lambda: None, options)
    for name in field_names:
        if name.casefold() == spread_field.casefold():
            combo.select_value(name)
            break
    return combo


def open_line_draw_dialog(
    parent: QWidget, project: Project, scheme: Scheme, revise_scheme: ReviseSchemeCallback
) -> None:
    """Open the form for how lines are drawn: subcorpus, spread, duplicates and reserves."""
    draw_options = scheme.draw
    metadata_fields = project.corpus().fields()
    subcorpus_list = SubcorpusList(metadata_fields, draw_options.where)
    spread_combo = _create_spread_combo(list(metadata_fields), draw_options.spread)
    duplicates_checkbox = QCheckBox("Skip a line whose sentence is already there")
    duplicates_checkbox.setChecked(draw_options.skip_duplicates)
    reserve_spin_box = _create_spin_box("Reserves", round(100 * draw_options.reserves), minimum=0, maximum=100)
    reserve_label = create_label("% more lines, for those that are not the lemma")

    def submit_form() -> None:
        revise_scheme(
            where=subcorpus_list.checked_filters,
            spread=spread_combo.value,
            skip_duplicates=duplicates_checkbox.isChecked(),
            reserves=reserve_spin_box.value() / 100,
        )

    fields: dict[str, QWidget | QLayout] = {
        "Subcorpus": subcorpus_list,
        "Evenly across": create_hbox(spread_combo, None),
        "Duplicates": duplicates_checkbox,
        "Reserves": create_hbox(reserve_spin_box, reserve_label, None),
    }
    FormDialog(parent, "How lines are drawn", fields, "Apply", submit_form, _LINE_DRAW_DESCRIPTION).open()


def _create_source_row(parent: QWidget, line_edit: QLineEdit) -> QLayout:
    def choose_table() -> None:
        if path := choose_file(parent, "Choose a table"):
            line_edit.setText(str(path))

    choose_button = create_button("Choose…", choose_table)
    detach_button = create_button("None", lambda: line_edit.setText("none"))
    return create_hbox((line_edit, 1), choose_button, detach_button)


def open_sources_dialog(parent: QWidget, project: Project, attach_sources: Callable[[GridSources], None]) -> None:
    """Open the form for the table of a further axis and the source of sense counts."""
    info = project.info()
    axis_field = create_line_edit("Axis table", info.axis or "A table with a lemma column")
    column_field = create_line_edit("Column", "If it has several")
    polysemy_placeholder = info.polysemy or "A dictionary, a table of lemma and senses, or wordnet"
    polysemy_field = create_line_edit("Polysemy source", polysemy_placeholder)

    def submit_form() -> None:
        sources = GridSources(
            axis=axis_field.text().strip() or None,
            axis_column=column_field.text().strip() or None,
            polysemy=polysemy_field.text().strip() or None,
        )
        attach_sources(sources)

    fields: dict[str, QWidget | QLayout] = {
        "Further axis": _create_source_row(parent, axis_field),
        "Its column": column_field,
        "Count senses from": _create_source_row(parent, polysemy_field),
    }
    FormDialog(parent, "Further axis and polysemy", fields, "Apply", submit_form, _SOURCES_DESCRIPTION).open()
