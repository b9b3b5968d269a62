"""The Agreement page."""

from sensetag.gui.review.tabs import ReviewTab
from tests.gui.review.test_review import open_review_tab, read_cell_texts
from tests.support.teams import BANK


def test_heat_map_cell_opens_its_lines(lead, line_ids):
    review = open_review_tab(lead, ReviewTab.AGREEMENT)
    page = review.agreement
    assert page.headline.text() == "Annotators agree 33% of the time"
    sense_ids = page.study.confusion(BANK).senses
    line_indexes_by_pair = {("money", "store"): {0, 2, 5}, ("river", "river"): {4}}
    for (row_sense_id, column_sense_id), line_indexes in line_indexes_by_pair.items():
        cell_index = page.heat_map.model().index(sense_ids.index(row_sense_id), sense_ids.index(column_sense_id))
        lead.click_widget(page.heat_map.viewport(), page.heat_map.visualRect(cell_index).center())
        assert review.ruling.isVisible()
        expected_ids = {line_ids[line_index] for line_index in line_indexes}
        assert {line.id for line in review.ruling.lines.displayed_lines} == expected_ids
        lead.press_keys("Esc")
        assert len(review.ruling.lines.displayed_lines) == 4
        open_review_tab(lead, ReviewTab.AGREEMENT)


def test_grouping_selects_table_rows(lead):
    page = open_review_tab(lead, ReviewTab.AGREEMENT).agreement
    page.grouping_combo.setFocus()
    lead.press_keys("Down", "Down")
    [pair_row] = read_cell_texts(page.table)
    assert pair_row[:2] == ["Ann & Bo", "6"]
    lead.press_keys("End")
    assert page.reliability_table.isVisible()
    assert "Dawid–Skene" in page.remark_label.text()


def test_best_merge_is_applied_and_undone(lead):
    page = open_review_tab(lead, ReviewTab.AGREEMENT).agreement
    assert "from 33% to 83%" in page.study.describe(page.merge_table.selected_record)
    lead.click_widget("Merge these senses…")
    lead.answer_message_box("Merge")
    assert page.headline.text() == "Annotators agree 83% of the time"
    open_review_tab(lead, ReviewTab.SENSES)
    lead.press_keys("Ctrl+Z")
    open_review_tab(lead, ReviewTab.AGREEMENT)
    assert page.headline.text() == "Annotators agree 33% of the time"
