"""List the lemmas of one cell, and let the lead pin, exclude, replace or release them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from sensetag.api import Project
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_line_edit, create_vbox
from sensetag.language.matching import remove_optional_marks
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import build_lemma_key
from sensetag.records.sampling import EXCLUDE, PIN, RELEASE, REPLACE, Cell, FilledGrid, LexiconEntry
from sensetag.sampling.records import Sample

_DESCRIPTION_BY_OVERRIDE = {
    PIN: "It joins the sample beside the quota, and is marked as not random.",
    EXCLUDE: "It is kept out of this and later samples. Any tags on it stay in the project.",
    REPLACE: "It is excluded, and another lemma is drawn at random from its cell.",
    RELEASE: "It is neither pinned nor excluded any more, and can be drawn by chance.",
}


def open_reason_dialog(
    parent: QWidget, project: Project, override_kind: str, lemma: str, on_recorded: Callable[[Sample | None], object]
) -> None:
    """Ask for the reason for an override of `lemma`, record it, and pass the new sample to `on_recorded`."""
    method_by_override = {
        PIN: project.pin,
        EXCLUDE: project.exclude,
        REPLACE: project.replace,
        RELEASE: project.release,
    }
    record_override = method_by_override[override_kind]
    reason_field = create_line_edit("Reason", "It is logged with the sample")

    def submit_form() -> None:
        sample = record_override(lemma, reason_field.text())
        on_recorded(sample)

    verb = override_kind.title()
    description = _DESCRIPTION_BY_OVERRIDE[override_kind]
    FormDialog(parent, f"{verb} {lemma}", {"Reason": reason_field}, verb, submit_form, description).open()


def format_choice_result(sample: Sample | None) -> str:
    """Return the status message for an override. `sample` is None before the first draw."""
    if sample:
        return sample.summary
    return "Logged. It takes effect when the sample is drawn."


class CellMembersPanel(QWidget):
    """The lemmas of the selected cell, with a search field and a button for each kind of override."""

    choice_recorded = Signal(object)
    """An override was recorded. The argument is the sample, or None before the first draw."""
    cell_found = Signal(object)
    """A searched lemma was found. The argument is its `Cell`."""

    _filled_grid: FilledGrid

    def __init__(self, project: Project) -> None:
        super().__init__()
        self._project = project
        self._state_by_lemma: dict[str, str] = {}
        self.title = create_label(role="heading")
        self.description_label = create_label(role="muted", wrap=True)
        self.search_field = create_line_edit("Find a lemma on the grid")
        self.search_field.textEdited.connect(self._find_lemma)
        columns = [
            TableColumn("Lemma", lambda entry: entry.lemma),
            TableColumn("Uses", lambda entry: entry.frequency, width=54, numeric=True),
            TableColumn("Senses", lambda entry: entry.senses, width=40, numeric=True),
            TableColumn("", self._get_state, width=58),
        ]
        self.table = RecordTable("Lemmas in the cell", columns)
        self.table.record_selected.connect(self._update_buttons)
        self.buttons = {
            kind: create_button(kind.title(), partial(self._prompt_for_reason, kind), "flat", description)
            for kind, description in _DESCRIPTION_BY_OVERRIDE.items()
        }
        button_row = create_hbox(*self.buttons.values(), spacing=0)
        layout = create_vbox(
            self.search_field, self.title, self.description_label, (self.table, 1), button_row, spacing=4
        )
        self.setLayout(layout)
        self.setFixedWidth(20 * self.fontMetrics().height() + 4)

    def reload_lemma_states(self) -> None:
        """Read which lemmas are drawn, pinned or excluded."""
        self._state_by_lemma = self._project.get_lemma_states()

    def show_cell(self, filled_grid: FilledGrid, cell: Cell) -> None:
        """List the lemmas of `cell`, those with a state first, and keep the selection if it is among them."""
        self._filled_grid = filled_grid
        grid = filled_grid.scheme.grids[cell.grid]
        self.title.setText(f"Cell {cell.name}")
        self.description_label.setText(
            f"{format_count(cell.lemmas, 'lemma')} with {grid.format_polysemy_band(cell.row)} senses. "
            f"Quota: {cell.quota:,}, from the {cell.eligible:,} "
            f"that can give {format_count(cell.lines_per_lemma, 'line')}."
        )
        entries = sorted(cell.members, key=lambda entry: entry.lemma not in self._state_by_lemma)
        selected_entry = self.table.selected_record
        selected_index = entries.index(selected_entry) if selected_entry in entries else None
        self.table.show_records(entries, selected_index)
        self._update_buttons()

    def _get_state(self, entry: LexiconEntry) -> str:
        return self._state_by_lemma.get(entry.lemma, "")

    def _find_lemma(self, text: str) -> None:
        """Select the shortest lemma that starts with `text`, in whichever cell it is."""
        prefix = build_lemma_key(text, find_text_language(self))
        if not prefix:
            return
        cell_by_lemma = self._filled_grid.cell_by_lemma
        matches = [lemma for lemma in cell_by_lemma if remove_optional_marks(lemma).startswith(prefix)]
        if not matches:
            return
        lemma = min(matches, key=len)
        self.cell_found.emit(cell_by_lemma[lemma])
        listed_lemmas = [entry.lemma for entry in self.table.records]
        self.table.select_row_silently(listed_lemmas.index(lemma))
        self._update_buttons()

    def _update_buttons(self) -> None:
        entry: LexiconEntry | None = self.table.selected_record
        if entry is None:
            for button in self.buttons.values():
                button.setEnabled(False)
            return
        state = self._get_state(entry)
        self.buttons[PIN].setEnabled(state != "pinned")
        self.buttons[EXCLUDE].setEnabled(state != "excluded")
        self.buttons[REPLACE].setEnabled(state == "drawn")
        self.buttons[RELEASE].setEnabled(state in ("pinned", "excluded"))

    def _prompt_for_reason(self, override_kind: str) -> None:
        entry: LexiconEntry = self.table.selected_record
        open_reason_dialog(self, self._project, override_kind, entry.lemma, self.choice_recorded.emit)
