"""The Spot check page."""

from sensetag.gui.review.tabs import ReviewTab
from tests.gui.review.test_review import open_review_tab
from tests.support.teams import BANK


def test_spot_check_hides_tags_and_reports_error_rate(lead):
    page = open_review_tab(lead, ReviewTab.SPOT_CHECK).check
    lead.click_widget("Draw lines…")
    lead.type_text("2")
    lead.press_keys("Return")
    assert page.desk.sheet.lemma == BANK
    assert [row.tag.senses for row in page.desk.sheet.rows()] == [(), ()]

    money_key = page.lines.chips["money"].key
    lead.press_keys(money_key, money_key)
    lead.qtbot.waitUntil(lambda: "2 lines to go" in page.results_label.text())
    while not page.hint_label.text().endswith("every lemma."):
        key = "U" if page.lines.selected_rows else "Return"
        lead.press_keys(key)
    lead.qtbot.waitUntil(lambda: "Agreed lines: 2 of 2 checked; 1 differed: 50.0%" in page.results_label.text())


def test_slip_can_be_corrected_until_the_page_is_left(lead, project):
    project.draw_spot_check(2)
    page = open_review_tab(lead, ReviewTab.SPOT_CHECK).check
    lines = page.desk.sheet.lines
    agreed_keys = [page.lines.chips[project.sheet(BANK, "Ann").get_tag(line).senses[0]].key for line in lines]
    lead.press_keys("U", "Ctrl+Z", agreed_keys[0], "U")
    open_review_tab(lead, ReviewTab.ADJUDICATE)
    open_review_tab(lead, ReviewTab.SPOT_CHECK)
    lead.press_keys("Ctrl+Z", agreed_keys[1])
    assert [page.lines.chips[row.tag.senses[0]].key for row in page.desk.sheet.rows()] == agreed_keys
    agreed_result, *_ = project.spot_check()
    assert (agreed_result.checked, agreed_result.errors) == (2, 1)
