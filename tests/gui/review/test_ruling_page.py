"""The Adjudicate page."""

from sensetag import LEAD
from sensetag.gui.review.tabs import ReviewTab
from tests.gui.review.test_review import open_review_tab
from tests.support.teams import BANK, get_senses_by_line


def test_one_key_rules_on_group_of_disputes(lead, project, line_ids):
    group_ids = [line_ids[0], line_ids[2], line_ids[5]]
    page = open_review_tab(lead, ReviewTab.ADJUDICATE).ruling
    assert [line.id for line in page.lines.displayed_lines] == [*group_ids, line_ids[1]]
    assert "Bo (“a <b>data</b> bank”)" in page.tool_tabs.context_pane.toPlainText()

    lead.press_keys("Ctrl+G", page.lines.chips["store"].key)
    assert get_senses_by_line(project, LEAD) == dict.fromkeys(group_ids, ("store",))
    assert get_senses_by_line(project)[line_ids[0]] == ("money",)
    assert page.lines.current_line.id == line_ids[1]
    assert project.gold_counts().disputed == 1

    lead.press_keys("Ctrl+Z")
    assert project.gold_counts().disputed == 4


def test_redone_merge_removes_resolved_disputes(lead, project):
    project.revise(BANK).merge("store", "money")
    project.undo(LEAD)
    page = open_review_tab(lead, ReviewTab.ADJUDICATE).ruling
    lead.press_keys("Ctrl+Shift+Z")
    assert len(page.lines.displayed_lines) == 1
    assert page.toolbar.count_label.text() == "0 of 1 ruled"
