"""The page that compares each lemma's commonest sense across genres, or the values of another metadata field."""

from typing import TYPE_CHECKING

from sensetag.dominance.records.domains import DOMAIN_VERDICTS, DomainChange
from sensetag.gui.analyse.live_plot import LiveAnalysis
from sensetag.gui.charts.chart_panel import ChartPanel
from sensetag.gui.common.messages import choose_save_path
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.tasks import BackgroundRunner
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.widgets import (
    LazyRefreshWidget,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from sensetag.progress import Progress
from sensetag.records.formatting import format_count
from sensetag.records.lexicon import build_lemma_key

if TYPE_CHECKING:
    from sensetag.dominance.domain_analysis import DomainAnalysis


_DEFAULT_FIELD = "genre"
_SIDEBAR_WIDTH = 280
_NO_METADATA_TEXT = "These lines have no genre or other metadata to compare. A corpus or a line table can bring some."
_Q_VALUE_TOOLTIP = "The p value, corrected for the number of lemmas tested"


def _describe_change(change: DomainChange, label_by_sense_id: dict[str, str]) -> str:
    overall_label = label_by_sense_id[change.overall]
    domain_label = label_by_sense_id[change.sense]
    return (
        f"{change.lemma}: “{overall_label}” leads overall, and “{domain_label}” in {change.domain}. "
        f"{DOMAIN_VERDICTS[change.verdict]}."
    )


class DomainPage(LazyRefreshWidget):
    """A searchable list of lemmas, with a chart of the selected lemma's commonest sense in each domain."""

    def __init__(self, session: ProjectSession, live_analysis: LiveAnalysis) -> None:
        super().__init__()
        self._session = session
        self._live_analysis = live_analysis
        self._runner = BackgroundRunner(self)
        self.domain_analysis: DomainAnalysis | None = None
        self._change_by_lemma: dict[str, DomainChange] = {}

        self.field_combo = ValueComboBox("The field that names the domain", self.refresh_content)
        self.search_field = create_line_edit("Find a lemma")
        self.export_button = create_button(
            "Export the lexicon…", self._export_lexicon, tooltip="Each lemma's commonest sense in each domain, as CSV"
        )
        self.summary = create_label(role="strong", wrap=True)
        self.verdict_label = create_label(wrap=True)
        columns = [
            TableColumn("Lemma", str),
            TableColumn("Finding", self._get_verdict, width=80),
            TableColumn("q", self._format_q_value, width=56, numeric=True, tooltip=_Q_VALUE_TOOLTIP),
        ]
        self.table = RecordTable("Lemmas", columns)
        self.chart_panel = ChartPanel(session, "The commonest sense in each domain")
        self._build_layout()

        self.search_field.textChanged.connect(self._show_matching_lemmas)
        self.table.record_selected.connect(self._show_lemma)
        self.table.record_activated.connect(self._request_lemma)
        self._runner.progressed.connect(self._show_progress)
        session.changed.connect(self.mark_stale)
        session.reloaded.connect(self.mark_stale)

    def _build_layout(self) -> None:
        self.search_field.setFixedWidth(_SIDEBAR_WIDTH)
        self.table.setFixedWidth(_SIDEBAR_WIDTH)
        toolbar = create_hbox(create_label("Domain"), self.field_combo, None, self.export_button)
        sidebar = create_vbox(self.search_field, self.table)
        chart_column = create_vbox(self.verdict_label, (self.chart_panel, 1))
        body = create_hbox(sidebar, (chart_column, 1), spacing=10)
        self.setLayout(create_vbox(toolbar, self.summary, (body, 1)))

    def _get_verdict(self, lemma: str) -> str | None:
        change = self._change_by_lemma.get(lemma)
        return change.verdict if change else None

    def _format_q_value(self, lemma: str) -> str | None:
        change = self._change_by_lemma.get(lemma)
        return f"{change.q_depends:.3f}" if change else None

    def refresh_content(self) -> None:
        """List the metadata fields, and analyse the selected one in the background."""
        project = self._session.project
        field_names = sorted(project.list_metadata_fields(), key=lambda name: name != _DEFAULT_FIELD)
        self.field_combo.set_options((name, name) for name in field_names)
        self.export_button.setEnabled(False)
        field_name = self.field_combo.value
        if not field_name:
            self.summary.setText(_NO_METADATA_TEXT)
            return
        annotator = self._live_analysis.options.get("annotator")

        def compute_analysis(progress: Progress) -> DomainAnalysis:
            return project.domains(field_name, annotator, progress=progress)

        self._runner.run_task(compute_analysis, self._show_analysis)

    def _show_progress(self, stage: str, proportion: float) -> None:
        self.summary.setText(f"{stage}… {proportion:.0%}")

    def _show_analysis(self, analysis: DomainAnalysis) -> None:
        self.domain_analysis = analysis
        self._change_by_lemma = {change.lemma: change for change in analysis.study.changes}
        self.summary.setText(analysis.study.summary)
        self.export_button.setEnabled(bool(analysis.study.senses))
        self._show_matching_lemmas()

    def _show_matching_lemmas(self) -> None:
        """List the lemmas that match the search text. Those whose commonest sense changes come first."""
        if self.domain_analysis is None:
            return
        analysed_lemmas = [domain_sense.lemma for domain_sense in self.domain_analysis.study.senses]
        unique_lemmas = dict.fromkeys([*self._change_by_lemma, *analysed_lemmas])
        prefix = build_lemma_key(self.search_field.text(), find_text_language(self))
        self.table.show_records([lemma for lemma in unique_lemmas if build_lemma_key(lemma).startswith(prefix)], 0)
        if self.table.selected_record:
            self._show_lemma(self.table.selected_record)

    def _show_lemma(self, lemma: str) -> None:
        assert self.domain_analysis is not None
        self.chart_panel.show_chart(self.domain_analysis.build_chart(lemma))
        if change := self._change_by_lemma.get(lemma):
            text = _describe_change(change, self.domain_analysis.get_sense_labels(lemma))
        else:
            text = f"{lemma} has one commonest sense throughout, or too few documents to test."
        self.verdict_label.setText(text)

    def _request_lemma(self, lemma: str) -> None:
        self._session.lemma_requested.emit(lemma)

    def _export_lexicon(self) -> None:
        assert self.domain_analysis is not None
        if output_path := choose_save_path(self, "Export the lexicon", "commonest senses.csv", "CSV (*.csv)"):
            row_count = self.domain_analysis.export_lexicon(output_path, overwrite=True)
            self._session.message_posted.emit(f"Wrote {format_count(row_count, 'row')} to {output_path}.")
