"""The History page."""

import shutil

import pytest

from sensetag import Project
from sensetag.gui.review.tabs import ReviewTab
from tests.gui.review.test_review import open_review_tab, read_cell_texts
from tests.support.teams import BANK


@pytest.fixture
def page(user, project, line_ids, tmp_path):
    """The page, after merging a copy in which the guidelines were set differently."""
    with Project(shutil.copy(project.path, tmp_path / "copy.sensetag")) as copy:
        copy.set_guidelines("<b>theirs</b>", BANK)
        copy.tag(line_ids[10], "money", "Cy")
    project.set_guidelines("ours", BANK)
    project.merge(copy.path)
    user.launch_app(project.path)
    user.press_keys("Ctrl+4")
    return open_review_tab(user, ReviewTab.HISTORY).history


def find_row_index(table, text):
    return next(index for index, cells in enumerate(read_cell_texts(table)) if any(text in cell for cell in cells))


def test_merge_is_withdrawn_by_keyboard_and_reinstated(user, page, project):
    user.click_row(page.table, find_row_index(page.table, "Drew the sample"))
    assert not page.withdraw_button.isEnabled()
    user.click_row(page.table, find_row_index(page.table, "Merged copy.sensetag"))
    user.press_keys("Return")
    assert "1 new tag" in user.answer_message_box("Withdraw")
    assert "Cy" not in project.info().annotators
    assert not page.conflicts_panel.isVisible()
    assert page.table.selected_record.is_withdrawn

    user.click_widget("Reinstate")
    assert "Cy" in project.info().annotators
    assert page.conflicts_panel.isVisible()


@pytest.mark.parametrize("text", ["ours", "<b>theirs</b>"])
def test_conflict_is_resolved_with_selected_value(user, page, project, text):
    panel = page.conflicts_panel
    assert read_cell_texts(panel.conflict_table) == [["the guidelines for bank.n"]]
    assert sorted(cells[1] for cells in read_cell_texts(panel.option_table)) == ["This file", "copy.sensetag"]
    user.click_row(panel.option_table, find_row_index(panel.option_table, text))
    user.click_widget("Keep this value")
    assert project.guidelines(BANK) == text
    assert not panel.isVisible()


def test_team_page_links_to_conflicts(user, page):
    review = open_review_tab(user, ReviewTab.TEAM)
    user.click_widget("1 conflict")
    assert review.tabs.tabText(review.tabs.currentIndex()) == ReviewTab.HISTORY


def test_renamed_annotator_is_listed_in_history(user, page, project):
    team_page = open_review_tab(user, ReviewTab.TEAM).team
    user.click_row(team_page.table, find_row_index(team_page.table, "Bo"))
    user.click_widget("Rename…")
    user.type_text("Bodil")
    user.press_keys("Return")
    assert "Bodil" in team_page.names_field.toPlainText().splitlines()
    open_review_tab(user, ReviewTab.HISTORY)
    assert [entry.author for entry in page.table.records if entry.summary.startswith("Tagged 6")].count("Bodil") == 1
