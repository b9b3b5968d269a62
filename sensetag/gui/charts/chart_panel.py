"""A chart with its caption and a Save button."""

import re
from collections.abc import Callable
from functools import cached_property

from PySide6.QtWidgets import QFrame

from sensetag.gui.charts.chart_widget import ChartWidget
from sensetag.gui.charts.saving import save_chart
from sensetag.gui.common.messages import choose_save_path
from sensetag.gui.common.session import ProjectSession
from sensetag.gui.common.widgets import create_button, create_hbox, create_label, create_vbox
from sensetag.records.charts import Chart

_SAVE_FILTER = "PNG (*.png);;PDF (*.pdf);;Its data (*.csv)"
_UNSAFE_FILE_NAME_CHARACTER = re.compile(r"[^\w -]")


class ChartPanel(QFrame):
    """Shows one chart. A clicked lemma is passed to `on_lemma_click` or, by default, opened in the Tag view."""

    def __init__(self, session: ProjectSession, name: str, on_lemma_click: Callable[[str], None] | None = None) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._session = session
        self._accessible_name = name
        self._on_lemma_click = on_lemma_click or session.lemma_requested.emit
        self._plot_layout = create_vbox()
        self.caption = create_label(role="muted", wrap=True)
        self.save_button = create_button("Save…", self._save_chart, "flat", "As PNG or PDF, or its data as CSV")
        self.save_button.setEnabled(False)
        footer = create_hbox((self.caption, 1), self.save_button, margin=6)
        self.setLayout(create_vbox((self._plot_layout, 1), footer, margin=1, spacing=0))

    @cached_property
    def plot(self) -> ChartWidget:
        """The plot widget. It is created on first use, because that is slow and many panels are never shown."""
        plot = ChartWidget(self._accessible_name)
        plot.lemma_clicked.connect(lambda lemma: self._on_lemma_click(lemma))
        self._plot_layout.addWidget(plot)
        return plot

    def show_chart(self, chart: Chart) -> None:
        """Draw `chart`, show its caption and enable saving."""
        self.plot.draw_chart(chart)
        self.caption.setText(chart.caption)
        self.save_button.setEnabled(True)

    def _save_chart(self) -> None:
        chart = self.plot.chart
        if chart is None:
            return
        file_stem = _UNSAFE_FILE_NAME_CHARACTER.sub(" ", chart.name)
        if path := choose_save_path(self, "Save the plot", f"{file_stem}.png", _SAVE_FILTER):
            save_chart(chart, path)
            self._session.message_posted.emit(f"Saved {path}.")
