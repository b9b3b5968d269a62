"""The Score view's forms: the train/dev/test split, a table's column of answers, and a frequency list."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from sensetag.errors import SensetagError
from sensetag.gui.common.forms import FormDialog, PathsField
from sensetag.gui.common.public_data import run_with_data_prompt
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.widgets import IntegerSpinBox, ValueComboBox
from sensetag.progress import Progress
from sensetag.records.answers import AnswerColumnError
from sensetag.records.export import ExportOptions
from sensetag.records.gold import PARTITIONS

_SPLIT_DESCRIPTION = (
    "This project's exports are recognised. For any other, give the shares and the seed that it was split with."
)
_FREQUENCIES_DESCRIPTION = (
    "A table with the columns lemma and frequency, or Kilgarriff's BNC list. "
    "To count in a corpus instead, use File → Add or locate the corpus."
)


class SplitSettings(NamedTuple):
    """The train, dev and test percentages of an export, and the seed that it was split with."""

    percentages: Sequence[float]
    seed: int


def _set_clamped_value(spin_box: IntegerSpinBox, value: float) -> None:
    clamped_value = max(0, min(value, spin_box.maximum()))
    spin_box.setValue(round(clamped_value))


def open_split_dialog(parent: QWidget, split: SplitSettings, on_submit: Callable[[SplitSettings], object]) -> None:
    """Open a form filled with `split`, and pass the edited settings to `on_submit`."""
    fields = {}
    for partition, percentage in zip(PARTITIONS, split.percentages, strict=True):
        spin_box = IntegerSpinBox(f"The {partition} part's share", maximum=100)
        _set_clamped_value(spin_box, percentage)
        fields[f"{partition.title()}, %"] = spin_box
    fields["Seed"] = IntegerSpinBox("Seed", width=100)
    _set_clamped_value(fields["Seed"], split.seed)

    def submit_form() -> None:
        train, dev, test, seed = (spin_box.value() for spin_box in fields.values())
        # `ExportOptions` validates the percentages.
        options = ExportOptions(split=(train, dev, test))
        on_submit(SplitSettings(percentages=options.split or (train, dev, test), seed=seed))

    FormDialog(parent, "The split", fields, "Score", submit_form, _SPLIT_DESCRIPTION).open()


def open_column_dialog(parent: QWidget, error: AnswerColumnError, on_submit: Callable[[str], object]) -> None:
    """Open a form that lists the columns in `error`, and pass the selected heading to `on_submit`."""
    options = [(heading, heading) for heading in error.columns]
    column_combo = ValueComboBox("The column of the system's answers", lambda: None, options)
    description = (
        f"Which column of {Path(error.file_name).name} holds the system's answers? "
        "In an exported table, the column “sense” holds the gold."
    )
    fields = {"Column": column_combo}
    FormDialog(parent, "Add answers", fields, "Add", lambda: on_submit(column_combo.value), description).open()


def open_frequencies_dialog(parent: QWidget, session: ProjectSession) -> None:
    """Open the form that attaches a frequency list to the project."""
    paths_field = PathsField("Frequency list", "Such as all.num.o5")

    def handle_success(_: object) -> None:
        dialog.accept()
        session.reload_project()

    def submit_form() -> None:
        paths = paths_field.paths
        if len(paths) != 1:
            raise SensetagError(f"Expected 1 frequency list; got {len(paths)}. Choose one file.")

        def attach_frequencies(progress: Progress) -> None:
            session.project.attach(frequencies=paths[0], progress=progress)

        run_with_data_prompt(dialog, "Reading the list", attach_frequencies, handle_success, dialog.show_submit_error)

    fields = {"File": paths_field}
    dialog = FormDialog(
        parent, "Add frequencies", fields, "Add", submit_form, _FREQUENCIES_DESCRIPTION, stays_open=True
    )
    dialog.open()
