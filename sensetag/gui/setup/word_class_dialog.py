"""Ask which of a frequency list's suffixes or labels mark nouns, verbs, adjectives and adverbs."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QScrollArea, QWidget

from sensetag.gui.common.widgets import ValueComboBox, create_button, create_hbox, create_label, create_vbox
from sensetag.records.entries.word_class_map import ClassLabel
from sensetag.records.lexicon import WORD_CLASSES

_MAX_LABEL_COUNT = 200
_HEADINGS = ("Mark", "Entries", "Most frequent words", "Word class")
_EXPLANATION = "The list marks word classes in its own way. Choose the marks of nouns, verbs, adjectives and adverbs."


class WordClassDialog(QDialog):
    """A row for each label, with its most frequent words and a list of classes. `on_submit` receives the map."""

    def __init__(
        self, parent: QWidget, labels: Sequence[ClassLabel], on_submit: Callable[[dict[str, str]], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Word classes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._on_submit = on_submit
        self.combo_by_label: dict[str, ValueComboBox] = {}

        scroll_area = QScrollArea()
        scroll_area.setWidgetResizable(True)
        scroll_area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        scroll_area.setWidget(self._create_label_table(labels[:_MAX_LABEL_COUNT]))
        self.submit_button = create_button("Use these", self._submit_map, "primary")
        self.submit_button.setDefault(True)
        button_row = create_hbox(None, create_button("Cancel", self.reject), self.submit_button)
        explanation_label = create_label(_EXPLANATION, wrap=True)
        self.setLayout(create_vbox(explanation_label, (scroll_area, 1), button_row, margin=18, spacing=12))
        self.resize(680, 560)
        self._update_submit_button()

    def _create_label_table(self, labels: Sequence[ClassLabel]) -> QWidget:
        options = [("Leave out", ""), *((name.capitalize(), letter) for letter, name in WORD_CLASSES.items())]
        table = QWidget()
        grid = QGridLayout(table)
        for column_index, heading in enumerate(_HEADINGS):
            grid.addWidget(create_label(heading, "muted"), 0, column_index)
        for row_index, label in enumerate(labels, 1):
            combo = ValueComboBox(f"Word class of {label.label}", self._update_submit_button, options)
            self.combo_by_label[label.label] = combo
            grid.addWidget(create_label(label.label), row_index, 0)
            grid.addWidget(create_label(f"{label.entry_count:,}"), row_index, 1)
            grid.addWidget(create_label(", ".join(label.examples), wrap=True), row_index, 2)
            grid.addWidget(combo, row_index, 3)
        grid.setHorizontalSpacing(18)
        grid.setColumnStretch(2, 1)
        grid.setRowStretch(len(labels) + 1, 1)
        return table

    def _get_class_map(self) -> dict[str, str]:
        return {label: combo.value for label, combo in self.combo_by_label.items() if combo.value}

    def _update_submit_button(self) -> None:
        self.submit_button.setEnabled(bool(self._get_class_map()))

    def _submit_map(self) -> None:
        class_by_label = self._get_class_map()
        self.accept()
        self._on_submit(class_by_label)
