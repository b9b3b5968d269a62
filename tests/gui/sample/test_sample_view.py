"""The Sample view and its dialogs."""

import pytest
from PySide6.QtWidgets import QListWidget

from sensetag import Project
from tests.gui.widget_actions import read_row_texts, toggle_checkbox

NOUNS_CHECKBOX_INDEX = 0
VERBS_CHECKBOX_INDEX = 1
ALL_CLASSES_CHECKBOX_INDEX = 4


@pytest.fixture
def editor(annotator):
    annotator.press_keys("Ctrl+2")
    return annotator.get_view("Sample").editor


def trigger_scheme_action(user, editor, text_prefix):
    [action] = [action for action in editor.menu.actions() if action.text().startswith(text_prefix)]
    action.trigger()
    user.wait_until_idle()


def test_grid_shape_dialog_sets_classes_and_bands(annotator, editor):
    trigger_scheme_action(annotator, editor, "Classes")
    checkbox_layout = annotator.active_window.fields["Word classes"]
    for index in (ALL_CLASSES_CHECKBOX_INDEX, NOUNS_CHECKBOX_INDEX, VERBS_CHECKBOX_INDEX):
        toggle_checkbox(annotator, checkbox_layout.itemAt(index).widget())
    annotator.fill_field(annotator.active_window.fields["Polysemy bands"], 2)
    annotator.click_widget("Apply")
    grid_titles = [editor.grid_combo.itemText(index) for index in range(editor.grid_combo.count())]
    assert grid_titles == ["Nouns", "Verbs"]
    assert len(editor.table.cards) == 8

    editor.grid_combo.setFocus()
    annotator.press_keys("Down")
    assert editor.members_panel.title.text().endswith(".v")


def test_budget_dialog_rejects_infeasible_budget_and_applies_feasible_one(user, brown, tmp_path):
    project_path = tmp_path / "b.sensetag"
    Project.new(project_path, brown, "wordnet").close()
    editor = user.launch_app(project_path).get_view("Sample").editor
    trigger_scheme_action(user, editor, "Quotas from")
    user.fill_field(user.active_window.fields["Lemmas"], 3)
    user.click_widget("Propose")
    assert user.active_window.error_label.isVisible()

    user.fill_field(user.active_window.fields["Lemmas"], 100)
    user.click_widget("Propose")
    assert editor.summary.text().startswith("100 lemmas")


def test_scheme_dialogs_set_subcorpus_and_axis(annotator, editor, write):
    trigger_scheme_action(annotator, editor, "How lines")
    subcorpus_list = annotator.active_window.findChild(QListWidget)
    annotator.click_row(subcorpus_list, 0)
    annotator.press_keys("Space")
    annotator.click_widget("Apply")
    assert "Lines from genre: business" in editor.footnote.text()

    trigger_scheme_action(annotator, editor, "Further axis")
    axis_field = annotator.active_window.fields["Further axis"].itemAt(0).widget()
    annotator.fill_field(axis_field, write("a.csv", "lemma,kind\nbank,hard\n"))
    annotator.click_widget("Apply")
    assert editor.grid_combo.itemText(0) == "All classes, hard"


def test_exclusion_appears_in_log_with_its_reason(annotator, editor):
    members_panel = editor.members_panel
    annotator.fill_field(members_panel.search_field, "cra")
    assert members_panel.title.text() == "Cell DX"
    assert members_panel.table.selected_record.lemma == "crane.n"
    annotator.click_widget("Exclude")
    annotator.type_text("only two senses")
    annotator.press_keys("Return")

    trigger_scheme_action(annotator, editor, "Log")
    log_dialog = annotator.active_window
    assert read_row_texts(log_dialog.choice_table, 0)[:3] == ["crane.n", "exclude", "only two senses"]
    assert read_row_texts(log_dialog.round_table, 0)[-1] == "17"
    assert len(log_dialog.lemma_table.records) == 16
    assert read_row_texts(log_dialog.lemma_table, 0)[0] == log_dialog.lemma_table.records[0].lemma
    annotator.click_widget("Close")


def test_grid_shows_progress_and_tops_up_sample(annotator, editor, qtbot):
    qtbot.waitUntil(lambda: editor.table.cards[0, 3].progress_label.text() == "100% done")
    assert editor.table.cards[0, 3].statistics_label.text() == "top 100%"

    annotator.fill_field(editor.table.cards[3, 0].lines_spin_box, 55)
    annotator.click_widget("Draw again…")
    annotator.answer_message_box("Top up")
    assert "17 lemmas and 542 lines" in annotator.answer_message_box()
