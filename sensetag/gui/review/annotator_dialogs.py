"""The dialogs that rename annotators."""

from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches

from PySide6.QtWidgets import QWidget

from sensetag.errors import SensetagError
from sensetag.gui.common.forms import FormDialog
from sensetag.gui.common.widgets import ValueComboBox, create_line_edit

type RenameHandler = Callable[[Mapping[str, str]], object]
"""Receives the new name of each renamed annotator, by old name."""

_RENAME_DESCRIPTION = "Their tags, your rulings on those, and any pack that they have stay theirs."
_EDITED_NAMES_DESCRIPTION = (
    "The list has lost one name and gained another. A renamed annotator keeps their tags and their pack. "
    "A new annotator starts with none."
)
_MIN_NAME_SIMILARITY = 0.5


def list_absent_names(names: Sequence[str], other_names: Sequence[str]) -> list[str]:
    """Return those of `names` that are not in `other_names`, ignoring letter case and spacing."""
    other_keys = {" ".join(name.split()).casefold() for name in other_names}
    normalized_names = dict.fromkeys(" ".join(name.split()) for name in names)
    return [name for name in normalized_names if name.casefold() not in other_keys]


def open_rename_dialog(
    parent: QWidget, annotators: Sequence[str], selected_name: str, on_submit: RenameHandler
) -> None:
    """Ask for a new name for one of `annotators`."""

    def show_selected_name() -> None:
        name_field.setText(annotator_combo.value)
        name_field.selectAll()

    def submit_name() -> None:
        on_submit({annotator_combo.value: name_field.text()})

    annotator_combo = ValueComboBox("Annotator", show_selected_name, [(name, name) for name in annotators])
    annotator_combo.select_value(selected_name)
    name_field = create_line_edit("New name")
    show_selected_name()
    fields = {"Annotator": annotator_combo, "New name": name_field}
    dialog = FormDialog(parent, "Rename an annotator", fields, "Rename", submit_name, _RENAME_DESCRIPTION)
    name_field.setFocus()
    dialog.open()


def open_edited_names_dialog(
    parent: QWidget, added_names: Sequence[str], removed_names: Sequence[str], on_submit: RenameHandler
) -> None:
    """Ask whether each of `added_names` is a new annotator, or one of `removed_names`. A similar name is selected."""
    options = [("is a new annotator", None), *((f"is {name}, renamed", name) for name in removed_names)]
    unpaired_names = list(removed_names)
    combo_by_name = {}
    for name in added_names:
        combo_by_name[name] = ValueComboBox(name, lambda: None, options)
        for similar_name in get_close_matches(name, unpaired_names, n=1, cutoff=_MIN_NAME_SIMILARITY):
            combo_by_name[name].select_value(similar_name)
            unpaired_names.remove(similar_name)

    def submit_answers() -> None:
        new_names = {}
        for name, combo in combo_by_name.items():
            if combo.value in new_names:
                raise SensetagError(f"{combo.value} is selected twice. An annotator can have only one new name.")
            if combo.value:
                new_names[combo.value] = name
        on_submit(new_names)

    FormDialog(parent, "Rename or add?", combo_by_name, "Deal", submit_answers, _EDITED_NAMES_DESCRIPTION).open()
