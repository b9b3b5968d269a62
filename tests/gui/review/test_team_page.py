"""Assigning lines, and distributing and merging the annotators' work."""

from PySide6.QtCore import QMimeData, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from sensetag import Project
from sensetag.gui.shell import pack_commands
from sensetag.gui.shell.views import ViewName
from tests.support.teams import get_senses_by_line, list_line_ids


def drop_file(user, path):
    """Drag the file at `path` onto the window, and drop it."""
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(path)])
    position = user.window.rect().center().toPointF()
    for event_class in (QDragEnterEvent, QDropEvent):
        event = event_class(position, Qt.DropAction.CopyAction, mime_data, Qt.MouseButton.LeftButton, Qt.NoModifier)
        QApplication.sendEvent(user.window, event)
    user.wait_until_idle()


def read_visible_menu_texts(user):
    """Return the texts of the visible actions in every menu."""
    texts = set()
    for menu_action in user.window.menuBar().actions():
        texts.update(action.text() for action in menu_action.menu().actions() if action.isVisible())
    return texts


def test_pack_round_trip_merges_tags_after_confirmation(user, project, tmp_path, monkeypatch):
    returned_path = tmp_path / "back.sensetag"
    monkeypatch.setattr(pack_commands, "choose_directory", lambda *_: tmp_path)
    monkeypatch.setattr(pack_commands, "choose_save_path", lambda *_: returned_path)
    user.launch_app(project.path).press_keys("Ctrl+4")
    user.click_widget("Make packs…")
    assert "deal the lines out first" in user.answer_message_box()
    user.click_widget(user.get_view(ViewName.REVIEW).team.names_field.viewport())
    user.press_keys("Ctrl+A")
    user.type_text("Ann")
    user.press_keys("Return")
    user.type_text("Bo")
    user.click_widget("Deal the lemmas")
    assert [combo.currentText() for combo in user.active_window.fields.values()] == ["is a new annotator"] * 2
    user.click_widget("Deal")
    assert project.team().plan.annotators == ("Ann", "Bo")
    user.click_widget("Make packs…")
    assert "2 packs" in user.answer_message_box()
    user.quit_app()

    [pack_path] = tmp_path.glob("*Ann*.sensetag")
    user.launch_app(pack_path)
    assert user.tag_view.isVisible()
    assert not user.window.page.view_buttons[ViewName.REVIEW].isVisible()
    assert not {"Review", "Analyse", "Change annotator…", "Merge packs…"} & read_visible_menu_texts(user)
    user.press_keys("Ctrl+4", "1", "2")
    user.click_widget("Send back…")
    assert "back.sensetag" in user.answer_message_box()
    user.quit_app()

    user.launch_app(project.path)
    drop_file(user, returned_path)
    assert "(Ann): 2 new tags" in user.answer_message_box("Cancel")
    assert not get_senses_by_line(project)
    drop_file(user, returned_path)
    user.answer_message_box("Merge")
    assert len(get_senses_by_line(project)) == 2


def test_drop_rejects_file_from_another_project_by_name(annotator, blank):
    drop_file(annotator, blank.path)
    assert "another project, “blank”" in annotator.answer_message_box()


def test_conflict_shows_both_tags_until_line_is_retagged(user, project, tmp_path):
    line_id = list_line_ids(project)[0]
    home_path = tmp_path / "home.sensetag"
    work_path = tmp_path / "work.sensetag"
    for pack_path, sense_id in ((home_path, "money"), (work_path, "river")):
        project.pack("Ann", pack_path)
        with Project(pack_path) as pack:
            pack.tag(line_id, [sense_id], "Ann")
    user.launch_app(home_path)
    drop_file(user, work_path)
    assert "1 conflict" in user.answer_message_box("Merge")
    user.press_keys("Home")
    assert "two laptops" in user.tag_view.hint_label.text()
    assert user.tag_view.tool_tabs.context_pane.toPlainText().count("Ann (on one laptop)") == 2
    user.press_keys(user.tag_view.lines.chips["river"].key)
    assert user.read_saved_senses(1) == ["river"]
    assert not user.tag_view.desk.sheet.conflicts


def test_shared_desk_hides_lead_views_and_other_annotators_tags(lead):
    lead.click_widget("Take turns…")
    lead.answer_message_box("Hide my views")
    lead.type_text("Cy")
    lead.press_keys("Return", "Ctrl+4")
    assert lead.tag_view.isVisible()
    assert lead.read_saved_senses(3) == ["", "", ""]

    lead.restart_app()
    assert "Review" not in read_visible_menu_texts(lead)
    assert not lead.tag_view.lines.isVisible()
    lead.click_widget("Ann")
    lead.trigger_menu_action("Back to the lead's views…")
    lead.answer_message_box("I am the lead")
    assert not lead.tag_view.lines.isVisible()
    lead.press_keys("Ctrl+4")
    assert lead.get_view(ViewName.REVIEW).isVisible()


def test_unassigned_annotator_starts_in_review_and_can_change_annotator(user, project):
    project.assign(["Ann", "Bo"])
    project.sign_in_annotator("Cy")
    user.launch_app(project.path)
    assert user.window.page.view_name == ViewName.REVIEW
    user.press_keys("Ctrl+3")
    user.click_widget("Change annotator")
    user.click_widget("Ann")
    user.fill_field(user.tag_view.lemma_list.search_field, "bank")
    user.press_keys("Return", "1")
    assert len(get_senses_by_line(project)) == 1


def test_team_page_counts_lines_that_await_another_annotator(lead, project):
    page = lead.get_view(ViewName.REVIEW).team
    assert "Awaiting" not in page.completion_label.text()
    lead.click_widget(page.names_field.viewport())
    lead.press_keys("Ctrl+A")
    lead.type_text("Ann, Bo")
    project.tag(list_line_ids(project), "money", "Ann")
    lead.click_widget("Deal the lemmas")
    awaiting_count = project.gold_counts().awaiting
    assert awaiting_count > 0
    lead.qtbot.waitUntil(lambda: f"Awaiting another annotator: {awaiting_count:,}." in page.completion_label.text())


def deal_with_names(user, *names):
    user.click_widget(user.get_view(ViewName.REVIEW).team.names_field.viewport())
    user.press_keys("Ctrl+A")
    for name in names:
        user.type_text(name)
        user.press_keys("Return")
    user.click_widget("Deal the lemmas")


def test_edited_name_is_renamed_after_confirmation(lead, project):
    deal_with_names(lead, "Ann Lee", "Bo")
    assert lead.active_window.fields["Ann Lee"].currentText() == "is Ann, renamed"
    lead.press_keys("Esc")
    assert project.info().annotators == ["Ann", "Bo", "Tutorial"]
    assert project.team().plan is None
    lead.click_widget("Deal the lemmas")
    lead.click_widget("Deal")
    assert project.info().annotators == ["Ann Lee", "Bo", "Tutorial"]
    assert len(get_senses_by_line(project, "Ann Lee")) == 6


def test_edited_name_can_be_added_as_new_annotator(lead, project):
    deal_with_names(lead, "Anna", "Bo")
    lead.press_keys("Home")
    lead.click_widget("Deal")
    assert project.info().annotators == ["Ann", "Anna", "Bo", "Tutorial"]
    assert project.team().plan.annotators == ("Anna", "Bo")


def test_added_name_needs_no_confirmation(lead, project):
    deal_with_names(lead, "ann", "Bo", "Cy", "Tutorial")
    assert project.team().plan.annotators == ("Ann", "Bo", "Cy", "Tutorial")


def test_rename_needs_no_selected_annotator(lead, project):
    lead.click_widget("Rename…")
    lead.type_text("Ann Lee")
    lead.press_keys("Return")
    assert project.info().annotators == ["Ann Lee", "Bo", "Tutorial"]


def test_packs_start_in_project_directory_and_escape_closes_their_message(lead, project, monkeypatch):
    monkeypatch.setattr(pack_commands, "choose_directory", lambda _parent, _title, start_directory: start_directory)
    deal_with_names(lead, "Ann", "Bo")
    lead.click_widget("Make packs…")
    assert f"2 packs in {project.path.resolve().parent}" in lead.active_window.text()
    lead.press_keys("Esc")
    assert lead.active_window is lead.window
