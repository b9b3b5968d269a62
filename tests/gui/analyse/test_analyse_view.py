"""The Analyse view."""

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from sensetag.gui.analyse import domain_page
from sensetag.gui.charts import chart_panel
from tests.gui.widget_actions import select_tab, toggle_checkbox

LEMMA_TAB_INDEX = 1
DOMAIN_TAB_INDEX = 2
MONOSEMOUS_TAB_INDEX = 3
SPECTRUM_TAB_INDEX = 4
TABLES_TAB_INDEX = 5


@pytest.fixture
def analyse_view(annotator):
    annotator.press_keys("Ctrl+5")
    return annotator.get_view("Analyse")


def test_plot_shows_tooltip_on_hover_and_opens_lemma_on_click(annotator, analyse_view, qtbot):
    plot = analyse_view.fit_page.chart_panel.plot
    [x], [y] = plot.get_lemma_coordinates("pitch.n")
    scene_position = plot.getViewBox().mapViewToScene(QPointF(x, y))
    position = plot.mapFromScene(scene_position)
    for x_offset in (-2, -1, 0):
        QTest.mouseMove(plot.viewport(), position + QPoint(x_offset, 0))
        qtbot.wait(20)
    assert "pitch.n: 39% of 18 lines" in plot.getViewBox().toolTip()

    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=position)
    annotator.wait_until_idle()
    assert annotator.tag_view.isVisible()
    assert annotator.tag_view.desk.sheet.lemma == "pitch.n"


def test_fit_page_applies_options_and_saves_chart(annotator, analyse_view, tmp_path, monkeypatch):
    fit_page = analyse_view.fit_page
    assert "less dominant than predicted" in fit_page.summary.text()
    initial_predictions = [point.expected for point in fit_page.table.records]
    toggle_checkbox(annotator, fit_page.checkboxes["semcor"])
    toggle_checkbox(annotator, fit_page.checkboxes["ties"])
    assert [point.expected for point in fit_page.table.records] != initial_predictions

    fit_page.view_combo.setFocus()
    annotator.press_keys("End")
    assert fit_page.chart_panel.plot.chart.name == "residuals"

    output_path = tmp_path / "r.csv"
    monkeypatch.setattr(chart_panel, "choose_save_path", lambda *_: output_path)
    annotator.click_widget(fit_page.chart_panel.save_button)
    assert "SemCor, 2 senses" in output_path.read_text("utf-8")


def test_remaining_pages_show_tutorial_results(annotator, analyse_view, tmp_path, monkeypatch):
    select_tab(annotator, analyse_view.tabs, LEMMA_TAB_INDEX)
    annotator.fill_field(analyse_view.lemma_page.search_field, "bark")
    assert analyse_view.lemma_page.summary.text().startswith("2 senses in 19 lines. The commonest has 63%")

    select_tab(annotator, analyse_view.tabs, DOMAIN_TAB_INDEX)
    assert analyse_view.domain_page.field_combo.value == "genre"
    assert "unseen documents" in analyse_view.domain_page.summary.text()
    output_path = tmp_path / "lexicon.csv"
    monkeypatch.setattr(domain_page, "choose_save_path", lambda *_: output_path)
    annotator.click_widget(analyse_view.domain_page.export_button)
    assert "bark.n," in output_path.read_text("utf-8")

    select_tab(annotator, analyse_view.tabs, MONOSEMOUS_TAB_INDEX)
    assert "0 of 16 lines" in analyse_view.monosemous_page.summary.text()

    select_tab(annotator, analyse_view.tabs, SPECTRUM_TAB_INDEX)
    spectrum_chart = analyse_view.spectrum_page.chart_panel.plot.chart
    assert [series.name for series in spectrum_chart.series] == ["Raw", "Smoothed"]

    select_tab(annotator, analyse_view.tabs, TABLES_TAB_INDEX)
    analyse_view.tables_page.table_combo.setFocus()
    annotator.press_keys("Down")
    assert len(analyse_view.tables_page.table.records) == 36
