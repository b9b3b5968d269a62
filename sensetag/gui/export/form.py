"""The form for an export's format and options."""

from typing import TypedDict

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLayout, QRadioButton, QWidget

from sensetag.gui.common.widgets import IntegerSpinBox, create_hbox, create_label, create_vbox, format_tooltip
from sensetag.records.export import EXPORT_FORMATS
from sensetag.records.gold import DEFAULT_SPLIT_PERCENTAGES, PARTITIONS

_DEFAULT_SEED = 1
_SPLIT_ROW_INDENT = 22


class ExportFormOptions(TypedDict):
    """The keyword arguments of `Project.export` that the form sets."""

    split: tuple[int, ...] | None
    coarse: bool
    raw: bool
    standoff: bool
    seed: int


def _create_checkbox(text: str, tooltip: str) -> QCheckBox:
    checkbox = QCheckBox(text)
    checkbox.setToolTip(format_tooltip(tooltip))
    return checkbox


def _create_option_checkboxes() -> dict[str, QCheckBox]:
    return {
        "split": _create_checkbox(
            "Split each lemma into train, dev and test",
            "No document or sentence is on two sides. The project stores the split, and it never changes.",
        ),
        "coarse": _create_checkbox("Coarse senses", "Each sense counts as its top ancestor."),
        "raw": _create_checkbox(
            "Add every annotator's labels, with their names", "In a file of their own, with the disputed lines too."
        ),
        "standoff": _create_checkbox(
            "Stand-off: leave out corpus text and glosses",
            "For a licensed corpus or dictionary. Each line is a document and a place.",
        ),
    }


def _create_proportion_spin_boxes() -> list[IntegerSpinBox]:
    spin_boxes = []
    for partition, percentage in zip(PARTITIONS, DEFAULT_SPLIT_PERCENTAGES, strict=True):
        spin_box = IntegerSpinBox(f"Share for {partition}", maximum=100, width=48)
        spin_box.setValue(round(percentage))
        spin_boxes.append(spin_box)
    return spin_boxes


class ExportForm(QWidget):
    """A radio button for each format, and the options. Options that do not apply are disabled."""

    def __init__(self) -> None:
        super().__init__()
        self.format_radios = {name: QRadioButton(export_format.title) for name, export_format in EXPORT_FORMATS.items()}
        self.option_checkboxes = _create_option_checkboxes()
        self.proportion_spin_boxes = _create_proportion_spin_boxes()
        self.seed_spin_box = IntegerSpinBox("Seed")
        self.seed_spin_box.setValue(_DEFAULT_SEED)
        self.setLayout(create_hbox(self._build_format_column(), None, self._build_options_column(), None, spacing=20))

        default_radio = next(iter(self.format_radios.values()))
        default_radio.setChecked(True)
        for radio in self.format_radios.values():
            radio.toggled.connect(self._update_enabled_options)
        self.option_checkboxes["split"].toggled.connect(self._update_enabled_options)
        self._update_enabled_options()

    def _build_format_column(self) -> QLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(14)
        grid.setVerticalSpacing(3)
        for row_index, (format_name, radio) in enumerate(self.format_radios.items()):
            grid.addWidget(radio, row_index, 0)
            grid.addWidget(create_label(EXPORT_FORMATS[format_name].description, "muted"), row_index, 1)
        return create_vbox(create_label("Format", "strong"), grid)

    def _build_options_column(self) -> QLayout:
        train_spin_box, dev_spin_box, test_spin_box = self.proportion_spin_boxes
        split_row = create_hbox(
            train_spin_box,
            create_label(":"),
            dev_spin_box,
            create_label(":"),
            test_spin_box,
            create_label("   Seed"),
            self.seed_spin_box,
            None,
            spacing=4,
        )
        split_row.setContentsMargins(_SPLIT_ROW_INDENT, 0, 0, 0)
        split_checkbox, *other_checkboxes = self.option_checkboxes.values()
        return create_vbox(create_label("Options", "strong"), split_checkbox, split_row, *other_checkboxes, None)

    @property
    def format_name(self) -> str:
        """The selected format's key in `EXPORT_FORMATS`."""
        return next(name for name, radio in self.format_radios.items() if radio.isChecked())

    def _update_enabled_options(self) -> None:
        is_split = self.option_checkboxes["split"].isChecked()
        for spin_box in self.proportion_spin_boxes:
            spin_box.setEnabled(is_split)
        # WiC uses the seed to sample its pairs.
        self.seed_spin_box.setEnabled(is_split or self.format_name == "wic")
        # A checked box stays checked and enabled, so that a change of format never silently restores corpus text.
        standoff_checkbox = self.option_checkboxes["standoff"]
        supports_standoff = EXPORT_FORMATS[self.format_name].supports_standoff
        standoff_checkbox.setEnabled(supports_standoff or standoff_checkbox.isChecked())

    def get_export_options(self) -> ExportFormOptions:
        """Return the options as they are set."""
        split_percentages = None
        if self.option_checkboxes["split"].isChecked():
            split_percentages = tuple(spin_box.value() for spin_box in self.proportion_spin_boxes)
        return ExportFormOptions(
            split=split_percentages,
            coarse=self.option_checkboxes["coarse"].isChecked(),
            raw=self.option_checkboxes["raw"].isChecked(),
            standoff=self.option_checkboxes["standoff"].isChecked(),
            seed=self.seed_spin_box.value(),
        )
