"""The links that take a lead from one view or page to another."""

from sensetag.gui.shell.views import ViewName
from tests.gui.review.test_review import open_review_tab
from tests.support.teams import BANK, list_line_ids


def test_lead_assigns_lines_and_writes_guidelines_without_signing_in(user, project):
    user.launch_app(project.path)
    user.trigger_menu_action("Change annotator…")
    user.click_widget("Others will tag: deal the lines to a team")
    user.press_keys("Ctrl+A")
    user.type_text("Ann, Bo")
    user.click_widget("Deal the lemmas")
    user.click_widget("Deal")
    assert project.team().plan.annotators == ("Ann", "Bo")

    for tab_title, guidelines in (("Team", "For all."), ("Senses", "For one.")):
        open_review_tab(user, tab_title)
        user.click_widget("Guidelines…")
        user.press_keys("Ctrl+A")
        user.type_text(guidelines)
        user.click_widget("Save")
    assert project.guidelines() == "For all."
    assert project.guidelines(BANK) == "For one."


def test_team_page_links_to_notes_disputes_and_proposed_senses(user, project):
    agreed_line_id, untagged_line_id, disputed_line_id = list_line_ids(project)[:3]
    for annotator, sense_id in (("Ann", "money"), ("Bo", "river")):
        project.tag(agreed_line_id, ["money"], annotator)
        project.tag(disputed_line_id, [sense_id], annotator)
    sheet = project.sheet(BANK, "Ann")
    sheet.mark(sheet.lines[:1], note="or the building?")
    sheet.mark(sheet.lines[1:2], note="I cannot tell")
    sheet.add_sense("a row of switches")

    user.launch_app(project.path)
    user.press_keys("Ctrl+4")
    user.click_widget("2 noted or flagged lines")
    ruling_page = user.get_view(ViewName.REVIEW).ruling
    assert {line.id for line in ruling_page.lines.displayed_lines} == {agreed_line_id, untagged_line_id}
    context_text = ""
    for key in ("Home", "End"):
        user.press_keys(key)
        context_text += ruling_page.tool_tabs.context_pane.toPlainText()
    assert "Ann (“or the building?”)" in context_text
    assert "No tag — Ann (“I cannot tell”)" in context_text

    open_review_tab(user, "Team")
    user.click_widget("1 disputed line")
    assert [line.id for line in ruling_page.lines.displayed_lines] == [disputed_line_id]

    open_review_tab(user, "Team")
    user.click_widget("1 proposed sense")
    assert user.get_view(ViewName.REVIEW).senses.isVisible()
