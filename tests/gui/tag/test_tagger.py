"""Tag, clear, undo and annotate lines with the keyboard and the mouse."""

import sqlite3

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from sensetag.store import database
from tests.gui.tag.helpers import import_long_entry


def test_sense_key_saves_tag_and_advances_cursor(annotator):
    view = annotator.tag_view
    annotator.type_text("121up")
    assert annotator.read_saved_senses(6) == ["money", "river", "money", "U", "P", ""]
    assert view.lines.selected_rows == [5]
    assert view.entry_panel.sense_list.counts["money"] == 2
    assert view.toolbar.count_label.text() == "5 of 45 tagged"


def test_plus_prefix_toggles_sense_on_last_tagged_or_current_line(annotator):
    annotator.type_text("1+2+u+2")
    assert annotator.read_saved_senses(2) == ["money+U", ""]
    assert annotator.tag_view.lines.selected_rows == [1]
    annotator.press_keys("Down")
    annotator.type_text("+3+4")
    assert annotator.read_saved_senses(3) == ["money+U", "", "store+mass"]


def test_range_tag_is_undone_as_one_action(annotator):
    lines = annotator.tag_view.lines
    annotator.press_keys("Shift+Down", "Shift+Down", "2")
    assert annotator.read_saved_senses(4) == ["river", "river", "river", ""]
    assert lines.selected_rows == [3]
    annotator.press_keys("Ctrl+Z")
    assert annotator.read_saved_senses(3) == ["", "", ""]
    assert lines.selected_rows == [0]
    annotator.press_keys("Ctrl+Y", "Del")
    assert annotator.read_saved_senses(3) == ["", "river", "river"]


def test_auto_repeated_key_stores_nothing(annotator):
    is_auto_repeat = True
    event = QKeyEvent(QEvent.Type.KeyPress, Qt.Key.Key_1, Qt.KeyboardModifier.NoModifier, "1", is_auto_repeat)
    QApplication.sendEvent(annotator.tag_view.lines, event)
    assert annotator.read_saved_senses(1) == [""]


def test_sense_click_tags_line_and_ctrl_click_adds_sense(annotator):
    sense_list = annotator.tag_view.entry_panel.sense_list
    annotator.click_row(annotator.tag_view.lines, 2)
    annotator.click_row(sense_list, 1)
    annotator.click_row(sense_list, 0, Qt.KeyboardModifier.ControlModifier)
    assert annotator.read_saved_senses(3) == ["", "", "river+money"]


def test_sense_keys_cover_a_40_sense_entry(user, blank, write):
    import_long_entry(blank, write)
    user.launch_app(blank.path)
    user.type_text("Ann")
    user.press_keys("Return")
    user.type_text("90az,8")
    assert user.read_saved_senses(5) == ["s9", "s10", "s11", "s32", "s40"]


def test_note_is_saved_as_plain_text_and_escape_discards_edit(annotator):
    annotator.press_keys("N")
    annotator.type_text("<b>1 or 2?")
    annotator.press_keys("Return", "N")
    annotator.type_text(" no")
    annotator.press_keys("Esc", "1", "Up")
    tag = annotator.read_saved_tags()[0]
    assert tag.senses == ("money",)
    assert tag.note == "<b>1 or 2?"
    assert "Note: <b>1 or 2?" in annotator.tag_view.tool_tabs.context_pane.toPlainText()


def test_note_on_range_is_appended_to_differing_notes(annotator):
    annotator.type_text("1+nfirst")
    annotator.press_keys("Return")
    annotator.type_text("nsecond")
    annotator.press_keys("Return", "Shift+Up", "N")
    annotator.type_text("both")
    annotator.press_keys("Return")
    assert [tag.note for tag in annotator.read_saved_tags()[:2]] == ["first · both", "second · both"]


def test_pin_applies_to_last_tagged_line_and_flag_to_current_line(annotator):
    annotator.type_text("121")
    annotator.press_keys("Ctrl+E", "?")
    tags = annotator.read_saved_tags()[2:4]
    assert [tag.example for tag in tags] == [True, False]
    assert [tag.unsure for tag in tags] == [False, True]
    assert annotator.tag_view.entry_panel.sense_list.pinned_examples[0].sense_id == "money"


def test_not_this_lemma_key_appends_reserve_line(annotator):
    annotator.press_keys("X")
    assert len(annotator.tag_view.lines.displayed_lines) == 46
    assert annotator.tag_view.lines.selected_rows == [1]


def test_finished_lemma_ignores_sense_keys_and_enter_opens_next_lemma(annotator):
    annotator.press_keys("Ctrl+A", "1")
    annotator.answer_message_box("Tag 45 lines")
    annotator.press_keys("2")
    assert set(annotator.read_saved_senses(45)) == {"money"}
    assert "finished" in annotator.tag_view.hint_label.text()
    annotator.press_keys("Return")
    assert annotator.tag_view.toolbar.title.text() == "crane.n"


def test_failed_write_leaves_tag_and_cursor_unchanged(user, project, monkeypatch):
    monkeypatch.setattr(database, "LOCK_TIMEOUT_SECONDS", 0.01)
    user.launch_app(project.path)
    locking_connection = sqlite3.connect(project.path, isolation_level=None)
    locking_connection.execute("BEGIN IMMEDIATE")
    user.press_keys("1")
    locking_connection.close()
    assert "not saved" in user.answer_message_box()
    assert user.tag_view.desk.sheet.tagged_count == 0
    assert user.tag_view.lines.selected_rows == [0]
