"""The Agreement page: inter-annotator agreement, confusion between senses, and the gain from merging senses."""

from collections.abc import Callable
from enum import StrEnum
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStackedWidget

from sensetag.collaboration.records import AgreementReport, SenseMerge
from sensetag.gui.common.messages import ask_question
from sensetag.gui.common.session import BaseProjectView, ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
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
from sensetag.gui.review.agreement_columns import (
    AGREEMENT_COLUMNS,
    MERGE_GAIN_COLUMNS,
    RELIABILITY_COLUMNS,
    AgreementRow,
    format_agreement_summary,
)
from sensetag.gui.review.heat_map import ConfusionHeatMap
from sensetag.progress import Progress
from sensetag.records.formatting import format_decimal, format_percent

if TYPE_CHECKING:
    from sensetag.collaboration.agreement_study import AgreementStudy


class _Grouping(StrEnum):
    """What a table row stands for. The value is the option's text."""

    LEMMA = "By lemma"
    CELL = "By cell"
    PAIR = "By pair of annotators"
    ORIGIN = "By origin"
    RELIABILITY = "Each annotator's reliability"


_REMARK_BY_GROUPING = {
    _Grouping.ORIGIN: "Two people who accept the same rule or suggestion agree for that reason alone.",
    _Grouping.RELIABILITY: (
        "Dawid–Skene estimates, from lemmas with three or more annotators. They are advice, not a score."
    ),
}


def _build_rows(report: AgreementReport, grouping: _Grouping) -> list[AgreementRow]:
    match grouping:
        case _Grouping.CELL:
            statistics_by_name = report.cells
        case _Grouping.PAIR:
            return [
                AgreementRow(name=" & ".join(annotators), statistics=statistics)
                for annotators, statistics in report.pairs.items()
            ]
        case _Grouping.ORIGIN:
            statistics_by_name = report.origins
        case _:
            statistics_by_name = report.lemmas
    return [AgreementRow(name=name, statistics=statistics) for name, statistics in statistics_by_name.items()]


def _describe_alpha_change(merge: SenseMerge) -> str:
    if merge.alpha_after is None:
        return "Only one sense would be left in use."
    return f"Alpha would go from {format_decimal(merge.alpha_before)} to {format_decimal(merge.alpha_after)}."


class AgreementPage(BaseProjectView):
    """Agreement tables, one lemma's confusion heat map, and the merges that would raise agreement most."""

    study: AgreementStudy
    """Unset until the first computation finishes."""

    def __init__(self, session: ProjectSession, show_team_page: Callable[[], None]) -> None:
        super().__init__(session)
        self._show_team_page = show_team_page
        self._runner = BackgroundRunner(self)
        self._has_study = False
        self._heat_map_lemma = ""

        grouping_options = [(grouping.value, grouping) for grouping in _Grouping]
        self.grouping_combo = ValueComboBox("Rows", self._show_rows, grouping_options)
        grain_options = [("Fine senses", False), ("Coarse senses", True)]
        self.grain_combo = ValueComboBox("Grain", self.refresh_content, grain_options)
        self.headline = create_label("Measuring…", "heading")
        self.detail_label = create_label(role="muted", wrap=True)
        self.table = RecordTable("Agreement", AGREEMENT_COLUMNS, sortable=True)
        self.reliability_table = RecordTable("Reliability", RELIABILITY_COLUMNS, sortable=True)
        self._table_stack = QStackedWidget()
        self.remark_label = create_label(role="muted", wrap=True)
        self.heat_map = ConfusionHeatMap()
        self.heat_map_title = create_label(role="strong")
        merge_columns = [TableColumn("Best merges", self._format_merge_name, is_message=True), *MERGE_GAIN_COLUMNS]
        self.merge_table = RecordTable("Best merges", merge_columns)
        self.merge_button = create_button("Merge these senses…", self._confirm_selected_merge)
        self._build_layout()

        self.table.record_selected.connect(self._handle_row_selected)
        self.merge_table.record_selected.connect(self._handle_merge_selected)
        self.merge_table.record_activated.connect(self._confirm_merge)
        session.changed.connect(self.mark_stale)

    def _build_layout(self) -> None:
        self._table_stack.addWidget(self.table)
        self._table_stack.addWidget(self.reliability_table)
        self.heat_map_title.setMinimumWidth(1)
        options_row = create_hbox(self.grouping_combo, self.grain_combo, None)
        tables_column = create_vbox(options_row, (self._table_stack, 1), self.remark_label)
        button_row = create_hbox(None, self.merge_button)
        senses_column = create_vbox(self.heat_map_title, (self.heat_map, 3), (self.merge_table, 1), button_row)
        body = create_hbox((tables_column, 3), (senses_column, 2), spacing=12)
        self.set_content(create_panel(create_vbox(self.headline, self.detail_label, (body, 1), margin=14)))
        self.setFocusProxy(self.table)

    def refresh_content(self) -> None:
        """Recompute the study in the background."""
        self._runner.run_task(partial(self._compute_study, self.grain_combo.value), self._show_study)

    def _compute_study(self, is_coarse: bool, progress: Progress) -> AgreementStudy:
        study = self.project.agreement(coarse=is_coarse, progress=progress)
        # Evaluate the cached properties here, so that the GUI thread does not compute them.
        _ = study.report
        _ = study.merges
        _ = study.reliability
        return study

    def _show_study(self, study: AgreementStudy) -> None:
        # The table formats its merges with `self.study`, so it must drop the old ones first.
        self.merge_table.show_records([])
        self.study = study
        self._has_study = True
        overall = study.report.overall
        if not overall.items:
            self._show_empty_state()
            return
        self.set_empty_state(None)
        self.headline.setText(f"Annotators agree {format_percent(overall.observed)} of the time")
        self.detail_label.setText(format_agreement_summary(overall))
        self.merge_table.show_records(study.merges, 0)
        self.merge_button.setEnabled(bool(study.merges))
        self._show_heat_map(self._choose_heat_map_lemma())
        self._show_rows()

    def _show_empty_state(self) -> None:
        text = "Agreement is measured on lines that two or more annotators have tagged."
        assign_button = create_button("Assign", self._show_team_page, "primary")
        self.set_empty_state(create_empty_state("Nothing to compare yet", text, assign_button))

    def _choose_heat_map_lemma(self) -> str:
        """Return the displayed lemma if it still has items; otherwise the best merge's, or the first with items."""
        lemmas = [lemma for lemma, statistics in self.study.report.lemmas.items() if statistics.items]
        if self._heat_map_lemma in lemmas:
            return self._heat_map_lemma
        if self.study.merges:
            return self.study.merges[0].lemma
        return lemmas[0]

    def _show_rows(self) -> None:
        if not self._has_study:
            return
        grouping = self.grouping_combo.value
        self.remark_label.setText(_REMARK_BY_GROUPING.get(grouping, ""))
        if grouping == _Grouping.RELIABILITY:
            self.reliability_table.show_records(self.study.reliability)
            self._table_stack.setCurrentWidget(self.reliability_table)
        else:
            self.table.show_records(_build_rows(self.study.report, grouping))
            self._table_stack.setCurrentWidget(self.table)

    def _handle_row_selected(self, row: AgreementRow) -> None:
        grouping = self.grouping_combo.value
        self.remark_label.setText(row.statistics.remark or _REMARK_BY_GROUPING.get(grouping, ""))
        if grouping == _Grouping.LEMMA and row.statistics.items:
            self._show_heat_map(row.name)

    def _handle_merge_selected(self, merge: SenseMerge) -> None:
        self._show_heat_map(merge.lemma)

    def _show_heat_map(self, lemma: str) -> None:
        self._heat_map_lemma = lemma
        self.heat_map_title.setText(f"{lemma}: pairs of tags. A square opens its lines.")
        matrix = self.study.confusion(lemma)
        self.heat_map.show_confusion(matrix, self.study.get_sense_numbers(lemma), self.study.get_sense_labels(lemma))

    def _format_merge_name(self, merge: SenseMerge) -> str:
        number_by_sense_id = self.study.get_sense_numbers(merge.lemma)
        merged_ids = (merge.first, merge.second)
        numbers = [sense_number for sense_id, sense_number in number_by_sense_id.items() if sense_id in merged_ids]
        return f"{merge.lemma}: senses {' and '.join(numbers)}"

    def _confirm_selected_merge(self) -> None:
        if self.merge_table.selected_record is not None:
            self._confirm_merge(self.merge_table.selected_record)

    def _confirm_merge(self, merge: SenseMerge) -> None:
        """Ask whether to merge the later sense of the entry into the earlier."""
        labels = self.study.get_sense_labels(merge.lemma)
        target_id, source_id = sorted((merge.first, merge.second), key=list(labels).index)
        text = (
            f"{self.study.describe(merge)}. {_describe_alpha_change(merge)}\n\n"
            f"Tags with “{labels[source_id]}” will count for “{labels[target_id]}”."
        )
        apply_merge = partial(self._merge_senses, merge.lemma, source_id, target_id)
        ask_question(self, f"Merge two senses of {merge.lemma}", text, {"Merge": apply_merge})

    def _merge_senses(self, lemma: str, source_id: str, target_id: str) -> None:
        change = self.project.revise(lemma).merge(source_id, target_id)
        self.session.changed.emit(change)
        self.session.message_posted.emit("Merged. You can undo it, or reword the sense, under Senses.")
