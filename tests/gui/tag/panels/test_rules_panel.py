"""Draft, edit, accept, export and import rules."""

import json

import pytest
from PySide6.QtWidgets import QFileDialog

from sensetag.gui.tag.panels import rules_panel


def type_new_pattern(user, pattern):
    user.press_keys("Ctrl+R")
    user.type_text(pattern)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ('"the" @[]', '"the" @[]'),
        ('@[] "of"', '@[] "of"'),
        ('("a" | "the") @[]', '("a" | "the") @[]'),
        ('"a@b"', '@[] "a@b"'),
        ('"of" | "the" @[]', '@[] "of" | "the" @[]'),
    ],
)
def test_typed_keyword_mark_replaces_the_initial_one(annotator, typed, expected):
    type_new_pattern(annotator, typed)
    annotator.press_keys("Return", "1")
    assert [rule.pattern for rule in annotator.tag_view.desk.sheet.rules] == [expected]


def test_rule_is_previewed_saved_and_accepted_by_keyboard(annotator, qtbot):
    lines = annotator.tag_view.lines
    panel = annotator.tag_view.tool_tabs.rules_panel
    type_new_pattern(annotator, '"of')
    qtbot.waitUntil(lambda: "never closed" in panel.status_label.text())
    annotator.type_text('" "the"')
    qtbot.waitUntil(lambda: len(lines.displayed_lines) == 5)

    annotator.press_keys("Return", "2")
    assert len(panel.table.records) == 1
    assert not any(annotator.read_saved_senses(5))

    annotator.press_keys("Ctrl+Return")
    assert annotator.read_saved_senses(45).count("river") == 5
    assert lines.selected_rows == [0]

    annotator.press_keys("Ctrl+Z")
    assert not any(annotator.read_saved_senses(45))


def test_rules_are_moved_disabled_edited_and_removed_by_keyboard(annotator, qtbot):
    for pattern, key in (('"of"', "2"), ('"of" "the"', "1")):
        type_new_pattern(annotator, pattern)
        annotator.press_keys("Return", key, "Esc")
    annotator.press_keys("Ctrl+Shift+R", "Shift+Up")
    sheet = annotator.tag_view.desk.sheet
    panel = annotator.tag_view.tool_tabs.rules_panel
    assert [rule.sense for rule in sheet.rules] == ["money", "river"]
    assert [report.conflicts for report in panel.table.records] == [5, 5]

    annotator.press_keys("Space", "Down", "Return")
    annotator.type_text(" [")
    qtbot.waitUntil(lambda: panel.pattern_field.error_offset == len(panel.pattern_field.text()))
    annotator.type_text("]")
    annotator.press_keys("Return", "Return", "Ctrl+Return")
    assert [rule.pattern for rule in sheet.rules] == ['@[] "of" "the"', '@[] "of" []']
    assert [rule.sense for rule in sheet.rules] == ["money", "river"]
    assert [rule.enabled for rule in sheet.rules] == [False, True]

    annotator.press_keys("Ctrl+Shift+R", "Del")
    assert "came from this rule" in annotator.answer_message_box("Take them back")
    assert sheet.tagged_count == 0
    assert len(sheet.rules) == 1


def test_new_rule_keeps_edited_rule_and_invalid_pattern_stores_nothing(annotator):
    for pattern in ('"of"', '"in"'):
        type_new_pattern(annotator, pattern)
        annotator.press_keys("Return", "2", "Ctrl+Shift+R", "Return")
    annotator.press_keys("Esc")
    type_new_pattern(annotator, '"the')
    annotator.click_row(annotator.tag_view.entry_panel.sense_list, 0)
    sheet = annotator.tag_view.desk.sheet
    assert len(sheet.rules) == 2
    assert sheet.tagged_count == 0


def test_accept_rules_applies_only_to_filtered_lines(annotator, qtbot):
    lines = annotator.tag_view.lines
    annotator.press_keys("Ctrl+R", "Return", "1", "Esc", "Ctrl+F")
    annotator.type_text("canal")
    qtbot.waitUntil(lambda: len(lines.displayed_lines) < 45)
    annotator.press_keys("Return", "Ctrl+Return")
    assert annotator.tag_view.desk.sheet.tagged_count == len(lines.displayed_lines)


def test_exported_rules_are_imported_and_produce_silver_export(annotator, tmp_path, monkeypatch):
    rules_path = tmp_path / "rules.json"
    monkeypatch.setattr(rules_panel, "choose_save_path", lambda *_: rules_path)
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(rules_path), ""))
    annotator.trigger_menu_action("Export my rules…")
    edited_rules = rules_path.read_text().replace('\\"rate\\"', '\\"in|of|on\\"')
    rules_path.write_text(edited_rules)
    annotator.trigger_menu_action("Import rules…")
    assert annotator.answer_message_box() == "Added 1 rule."

    annotator.press_keys("Ctrl+6")
    annotator.click_widget("Export silver")
    silver_rows = (tmp_path / "tutorial/t gold/t.silver.jsonl").read_text("utf-8").splitlines()
    assert json.loads(silver_rows[0])["silver"]
