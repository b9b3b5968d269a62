"""The log of sampling rounds, pins, exclusions and replacements."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from sensetag.api import Project
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_vbox
from sensetag.records.sampling import DrawnLemma, SamplingOverride, SamplingRound


def _format_time(record: SamplingRound | SamplingOverride) -> str:
    time_to_minute = record.time[: len("YYYY-MM-DDTHH:MM")]
    return time_to_minute.replace("T", " ")


def _format_inclusion(drawn_lemma: DrawnLemma) -> str:
    if drawn_lemma.inclusion is None:
        return "not random"
    return f"{drawn_lemma.inclusion:.4f}"


_TIME_COLUMN = TableColumn("When (UTC)", _format_time, width=124)
_ROUND_COLUMNS = [
    TableColumn("Round", lambda sampling_round: sampling_round.number, width=48, numeric=True),
    TableColumn("Kind", lambda sampling_round: sampling_round.kind),
    _TIME_COLUMN,
    TableColumn("Seed", lambda sampling_round: str(sampling_round.seed), width=60, numeric=True),
    TableColumn("Lemmas", lambda sampling_round: len(sampling_round.lemmas), width=56, numeric=True),
]
_LEMMA_COLUMNS = [
    TableColumn("Lemma", lambda drawn_lemma: drawn_lemma.lemma),
    TableColumn("Cell", lambda drawn_lemma: drawn_lemma.cell, width=90),
    TableColumn("Lines", lambda drawn_lemma: drawn_lemma.lines, width=50, numeric=True),
    TableColumn("Inclusion", _format_inclusion, width=84, numeric=True, tooltip="Its chance of being drawn"),
]
_OVERRIDE_COLUMNS = [
    TableColumn("Lemma", lambda override: override.lemma, width=110),
    TableColumn("Choice", lambda override: override.kind, width=64),
    TableColumn("Reason", lambda override: override.reason),
    _TIME_COLUMN,
]


class SamplingLogDialog(QDialog):
    """Lists the sampling rounds, the sample after the selected round, and the lead's overrides."""

    def __init__(self, parent: QWidget, project: Project) -> None:
        super().__init__(parent.window())
        self.setWindowTitle("Sampling log")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.round_table = RecordTable("Rounds", _ROUND_COLUMNS)
        self.lemma_table = RecordTable("The round's lemmas", _LEMMA_COLUMNS, sortable=True)
        self.choice_table = RecordTable("Choices", _OVERRIDE_COLUMNS)

        self.round_table.record_selected.connect(self._show_round)
        self.round_table.show_records(project.rounds())
        self.round_table.selectRow(len(self.round_table.records) - 1)
        self.choice_table.show_records(project.choices())

        left_column = create_vbox(
            create_label("Rounds", "strong"),
            self.round_table,
            create_label("Pins, exclusions and replacements", "strong"),
            self.choice_table,
        )
        right_column = create_vbox(create_label("The sample after that round", "strong"), self.lemma_table)
        body = create_hbox((left_column, 3), (right_column, 2), spacing=12)
        button_row = create_hbox(None, create_button("Close", self.accept))
        self.setLayout(create_vbox((body, 1), button_row, margin=14))
        self.resize(1000, 560)

    def _show_round(self, sampling_round: SamplingRound) -> None:
        self.lemma_table.show_records(sampling_round.lemmas)
