"""The Senses page."""

import pytest

from sensetag import Project
from sensetag.gui.review.tabs import ReviewTab
from tests.gui.review.test_review import open_review_tab


def click_sense(user, page, sense_id):
    """Click the table row of `sense_id`."""
    sense_ids = [row.sense.id for row in page.table.records]
    user.click_row(page.table, sense_ids.index(sense_id))


@pytest.mark.usefixtures("line_ids")
def test_split_reopens_lines_and_undo_restores_tags(user, project):
    project.sign_in_annotator("Ann")
    user.launch_app(project.path).press_keys("Ctrl+4")
    page = open_review_tab(user, ReviewTab.SENSES).senses
    click_sense(user, page, "river")
    user.click_widget("Split…")
    user.type_text("of a river")
    user.press_keys("Ctrl+Return")
    assert "two or more" in user.active_window.error_label.text()

    user.press_keys("Return")
    user.type_text("of earth")
    user.press_keys("Ctrl+Return", "Ctrl+3")
    assert user.read_saved_senses(3) == ["money", "", "money"]
    assert "of earth" in [sense.gloss for sense in user.tag_view.desk.sheet.senses]

    user.press_keys("Ctrl+4")
    user.click_widget("Undo")
    user.press_keys("Ctrl+3")
    assert user.read_saved_senses(3) == ["money", "river", "money"]


def test_merge_dialog_merges_selected_sense(lead):
    page = open_review_tab(lead, ReviewTab.SENSES).senses
    click_sense(lead, page, "store")
    lead.click_widget("Merge…")
    lead.active_window.fields["Into"].select_value("money")
    lead.click_widget("Merge")
    into_by_sense_id = {row.sense.id: row.sense.into for row in page.table.records}
    assert into_by_sense_id["store"] == "money"


def test_proposed_sense_is_selected_first_and_approved(user, project, tmp_path):
    pack_path = tmp_path / "ann.sensetag"
    project.pack("Ann", pack_path)
    with Project(pack_path) as pack:
        pack.sheet("crane.n", "Ann").add_sense("a camera boom")
    project.merge(pack_path)
    user.launch_app(project.path).press_keys("Ctrl+4")
    page = open_review_tab(user, ReviewTab.SENSES).senses
    assert page.lemma == "crane.n"
    assert page.table.selected_record.state == "proposed by Ann"
    user.click_widget("Approve")
    assert not project.proposed_senses()
