"""The Tag view's saved state, filters, sort menu, statistics and accessibility."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QApplication, QComboBox, QLineEdit, QSpinBox, QTextEdit


def get_line_ids(user):
    return [line.id for line in user.tag_view.lines.displayed_lines]


def list_controls(window):
    """Return the input controls of `window`, without headers and the parts of compound controls."""
    controls = []
    for control_class in (QLineEdit, QComboBox, QSpinBox, QTextEdit, QAbstractItemView):
        for widget in window.findChildren(control_class):
            is_part = widget.inherits("QHeaderView") or isinstance(widget.parent(), QSpinBox | QComboBox)
            if not is_part and widget.window() is window:
                controls.append(widget)
    return controls


def trigger_sort_action(user, label):
    menu = user.tag_view.toolbar.sort_button.menu()
    menu.aboutToShow.emit()
    [action] = [action for action in menu.actions() if action.text() == label]
    action.trigger()


def test_restart_restores_cursor_order_and_undo_history(annotator):
    annotator.press_keys("1", "Ctrl+L")
    annotator.type_text("cra")
    annotator.press_keys("Return", "Right", "Right", "Home", "Down", "Down", "Down")
    cursor_state = annotator.tag_view.desk.cursor_state
    line_ids = get_line_ids(annotator)
    assert cursor_state.lemma == "crane.n"
    assert cursor_state.order == "R2"

    annotator.restart_app()
    assert annotator.tag_view.desk.cursor_state == cursor_state
    assert get_line_ids(annotator) == line_ids

    annotator.press_keys("Ctrl+Z")
    assert annotator.tag_view.toolbar.title.text() == "bank.n"
    assert not any(annotator.read_saved_senses(45))


def test_large_project_opens_at_saved_lemma_and_lists_all_lemmas(user, blank, write):
    rows = "".join(f"w{index:02}.n,left {index},w{index:02},right\n" for index in range(70))
    blank.import_files(write("lines.csv", f"lemma,left,keyword,right\n{rows}"))
    blank.sign_in_annotator("Ann")
    user.launch_app(blank.path)
    assert user.tag_view.desk.sheet.lemma == "w00.n"
    assert len(user.tag_view.lemma_list.progress_by_lemma) == 70

    user.press_keys("Ctrl+Up", "U")
    user.restart_app()
    assert user.tag_view.desk.sheet.lemma == "w69.n"
    assert len(user.tag_view.lemma_list.progress_by_lemma) == 70
    assert user.tag_view.lemma_list.total_label.text() == "1 of 70 tagged"


def test_sense_filter_and_text_search_restrict_lines(annotator, qtbot):
    lines = annotator.tag_view.lines
    annotator.type_text("121")
    annotator.type_text("/1")
    assert annotator.read_saved_senses(9) == ["money", "money"]
    assert annotator.tag_view.toolbar.filter_combo.currentText() == "Sense 1: money"
    annotator.press_keys("Esc", "Ctrl+F")
    annotator.type_text("canal")
    qtbot.waitUntil(lambda: len(lines.displayed_lines) < 45)
    assert all("canal" in line.text for line in lines.displayed_lines)


def test_sort_menu_keeps_attribute_when_offset_changes(annotator):
    for label in ("Right 1", "By tag", "Left 2"):
        trigger_sort_action(annotator, label)
    assert annotator.tag_view.desk.order == "L2:pos"
    assert annotator.tag_view.toolbar.sort_button.text().strip() == "Left 2, tag"
    trigger_sort_action(annotator, "Random")
    assert annotator.tag_view.desk.order == "random"


def test_tagging_rate_is_shown_after_minimum_duration(annotator, qtbot, project, monkeypatch):
    annotator.press_keys("Return", "Return")
    assert project.pace().lines_per_hour
    assert project.pace().summary == ""
    monkeypatch.setattr("sensetag.annotation.records.MIN_HOURS_FOR_RATE", 0)
    annotator.window.page.session.reload_project()
    qtbot.waitUntil(lambda: "lines an hour" in annotator.tag_view.lemma_list.tagging_rate_label.text())


def test_text_size_persists_across_restart(annotator):
    initial_height = annotator.tag_view.lines.row_height
    annotator.press_keys("Ctrl+=", "Ctrl+=")
    annotator.restart_app()
    assert annotator.tag_view.lines.row_height > initial_height
    annotator.press_keys("Ctrl+-", "Ctrl+-")
    assert annotator.tag_view.lines.row_height == initial_height


def test_every_control_has_accessible_name(annotator):
    annotator.press_keys("Ctrl+1", "Ctrl+2", "Ctrl+5", "Ctrl+6", "Ctrl+3")
    unnamed_controls = [control for control in list_controls(annotator.window) if not control.accessibleName()]
    assert unnamed_controls == []


def test_f1_opens_shortcut_list(annotator):
    QTest.keyClick(annotator.tag_view.lines, Qt.Key.Key_F1)
    [dialog] = [widget for widget in QApplication.topLevelWidgets() if widget.windowTitle() == "Keyboard shortcuts"]
    assert "Page mode" in dialog.text_browser.toPlainText()
    dialog.close()
