"""The page that compares observed sense dominance with the model's prediction."""

from collections.abc import Callable

from PySide6.QtWidgets import QCheckBox, QWidget

from sensetag.dominance.records.points import SPECTRA, Layers, LemmaDominance
from sensetag.gui.analyse.live_plot import LiveAnalysis
from sensetag.gui.charts.chart_panel import ChartPanel
from sensetag.gui.common.command_names import CommandName
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.tables import RecordTable, TableColumn
from sensetag.gui.common.widgets import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    format_tooltip,
)
from sensetag.records.charts import CHART_VIEWS, Chart

LEMMA_COLUMNS = [
    TableColumn("Lemma", lambda point: point.lemma),
    TableColumn("Lines", lambda point: point.lines, width=50, numeric=True),
    TableColumn("Senses", lambda point: point.senses, width=50, numeric=True, tooltip="Senses attested in those lines"),
    TableColumn("Share", lambda point: point.observed, width=48, numeric=True, tooltip="Of the commonest sense"),
]
"""The columns of a `LemmaDominance`."""
LINE_COUNT_COLUMN_INDEX = 1

_MODEL_COLUMN = TableColumn("Model", lambda point: point.expected, width=50, numeric=True)
_SENSE_COUNT_CLASSES = ("2", "3", "4", "5+")
_TABLE_WIDTH = 340


def list_spectrum_options(session: ProjectSession) -> list[tuple[str, str]]:
    """Return (title, name) for each available spectrum. The corpus's own is available only if there is a corpus."""
    has_corpus = bool(session.info.corpus)
    return [(title, name) for name, title in SPECTRA.items() if has_corpus or name != "corpus"]


def _create_checkbox(text: str, tooltip: str, on_toggle: Callable[[], None], is_checked: bool = True) -> QCheckBox:
    checkbox = QCheckBox(text)
    checkbox.setChecked(is_checked)
    checkbox.setToolTip(format_tooltip(tooltip))
    checkbox.toggled.connect(on_toggle)
    return checkbox


class FitPage(QWidget):
    """The dominance chart, its options, and a table of the plotted lemmas."""

    def __init__(self, session: ProjectSession, live_analysis: LiveAnalysis) -> None:
        super().__init__()
        self._session = session
        self._live_analysis = live_analysis

        view_options = [(title, name) for name, title in CHART_VIEWS.items()]
        self.view_combo = ValueComboBox("Which plot", self._apply_chart_options, view_options)
        class_options = [(f"{name} senses", name) for name in _SENSE_COUNT_CLASSES]
        self.sense_count_combo = ValueComboBox(
            "Which lemmas", self._apply_chart_options, [("Any senses", None), *class_options]
        )
        self.spectrum_combo = ValueComboBox("The model's spectrum", self._apply_model_options)
        self._layer_checkboxes = self._create_layer_checkboxes()
        self._model_checkboxes = self._create_model_checkboxes()
        self.checkboxes = self._layer_checkboxes | self._model_checkboxes
        self.chart_panel = ChartPanel(session, "Observed against predicted")
        self.summary = create_label("Counting…", "strong", wrap=True)
        self.table = RecordTable("Lemmas", [*LEMMA_COLUMNS, _MODEL_COLUMN], sortable=True)
        self.table.sort_by_column(LINE_COUNT_COLUMN_INDEX)
        self._tag_button = create_button("Go and tag", self._open_tag_view, "primary")
        self._build_layout()

        self.table.record_selected.connect(self._highlight_lemma)
        self.table.record_activated.connect(self._request_lemma)
        live_analysis.updated.connect(self._show_analysis)

    def _create_layer_checkboxes(self) -> dict[str, QCheckBox]:
        on_toggle = self._apply_chart_options
        return {
            "lemmas": _create_checkbox("Lemmas", "A point for each lemma", on_toggle),
            "bands": _create_checkbox("Bands", "Where 90% of the model's words fall", on_toggle),
            "means": _create_checkbox("Means", "Of classes of three lemmas or more, with 95% intervals", on_toggle),
            "semcor": _create_checkbox("SemCor", "SemCor's class means, for reference", on_toggle, is_checked=False),
        }

    def _create_model_checkboxes(self) -> dict[str, QCheckBox]:
        on_toggle = self._apply_model_options
        ties_tooltip = "Count words in which two senses are equally common. The 2004 paper's Table 2 does not."
        return {
            "ties": _create_checkbox("Ties", ties_tooltip, on_toggle),
            "smoothed": _create_checkbox("Smoothed", "Smooth the spectrum as the 2004 paper does", on_toggle),
        }

    def _build_layout(self) -> None:
        self.table.setFixedWidth(_TABLE_WIDTH)
        toolbar = create_hbox(
            self.view_combo,
            self.sense_count_combo,
            *self._layer_checkboxes.values(),
            None,
            create_label("Spectrum"),
            self.spectrum_combo,
            *self._model_checkboxes.values(),
            spacing=10,
        )
        body = create_hbox((self.chart_panel, 1), self.table, spacing=10)
        footer = create_hbox((self.summary, 1), self._tag_button)
        self.setLayout(create_vbox(toolbar, (body, 1), footer))
        self._tag_button.hide()

    def refresh_spectra(self) -> None:
        """List the available spectra, and recompute the analysis if that changes the selected one."""
        self.spectrum_combo.set_options(list_spectrum_options(self._session))
        if self._live_analysis.options.get("spectrum", "bnc") != self.spectrum_combo.value:
            self._apply_model_options()

    def _apply_chart_options(self) -> None:
        self._live_analysis.chart_view = self.view_combo.value
        self._live_analysis.layers = Layers(
            lemmas=self.checkboxes["lemmas"].isChecked(),
            bands=self.checkboxes["bands"].isChecked(),
            means=self.checkboxes["means"].isChecked(),
            semcor=self.checkboxes["semcor"].isChecked(),
            senses=self.sense_count_combo.value,
        )
        self._live_analysis.redraw_chart()

    def _apply_model_options(self) -> None:
        options = self._live_analysis.options
        options["spectrum"] = self.spectrum_combo.value
        options["ties"] = self.checkboxes["ties"].isChecked()
        options["smoothed"] = self.checkboxes["smoothed"].isChecked()
        self._live_analysis.reload_analysis()

    def _show_analysis(self, chart: Chart) -> None:
        analysis = self._live_analysis.analysis
        assert analysis is not None
        self.chart_panel.show_chart(chart)
        self.table.show_records(analysis.points)
        self.summary.setText(analysis.fit.summary)
        self._tag_button.setVisible(not analysis.points)

    def _highlight_lemma(self, point: LemmaDominance) -> None:
        self.chart_panel.plot.highlight_lemma(point.lemma)

    def _request_lemma(self, point: LemmaDominance) -> None:
        self._session.lemma_requested.emit(point.lemma)

    def _open_tag_view(self) -> None:
        self._session.command_requested.emit(CommandName.SHOW_TAG)
