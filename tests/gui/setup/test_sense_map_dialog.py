"""The dialog that asks for the successors of senses."""

import pytest

from sensetag import Project
from sensetag.gui.setup import sense_map_dialog
from sensetag.gui.setup.dictionary_form import DictionaryForm
from sensetag.gui.setup.sense_map_dialog import SenseMapDialog
from tests.gui.widget_actions import read_row_texts
from tests.inventory.helpers import get_tagged_glosses
from tests.support.crane_project import BIRD, GLOSS_BY_LINE, HOIST, MACHINE, build_dictionary, populate_crane_project

DOLLY = "a platform that carries a <b>film</b> camera"


def open_dialog(user, project, dictionary_path):
    user.launch_app(project.path)
    user.window.page.choose_dictionary()
    user.wait_until_idle()
    user.fill_field(user.active_window.findChild(DictionaryForm).file_field, dictionary_path)
    user.click_widget("Use this")
    assert isinstance(user.active_window, SenseMapDialog)
    return user.active_window


@pytest.fixture
def dialog(user, blank, write):
    """The dialog with two questions: the machine has no likely successor, and the camera has one."""
    populate_crane_project(blank, write)
    return open_dialog(user, blank, write("next.csv", build_dictionary(HOIST, BIRD, DOLLY)))


def read_saved_glosses(user):
    with Project(user.window.page.project.path) as project:
        return get_tagged_glosses(project)


def test_dialog_preselects_likely_match_and_attaches_by_keyboard(user, dialog):
    assert [read_row_texts(dialog.question_table, index)[-2] for index in (0, 1)] == ["Keep it as it is", DOLLY]
    assert MACHINE in dialog.old_sense_view.toPlainText()
    assert "harbour crane moved" in dialog.old_sense_view.toPlainText()
    user.press_keys("Down", "Down", "a")
    assert dialog.new_sense_view.toPlainText().startswith(HOIST)
    user.press_keys("Return")
    assert dialog.new_sense_view.toPlainText().startswith(DOLLY)
    user.press_keys("r", "Shift+Return")
    assert read_row_texts(dialog.question_table, 1)[-2] == "Retire it"
    assert dialog.option_table.selected_record.answer == "1"
    user.press_keys("Return", "Down", "Return", "Return")

    assert "Carried 3 senses" in user.answer_message_box()
    assert user.active_window is user.window
    assert read_saved_glosses(user) == {"nesting": BIRD, "harbour": HOIST, "studio": DOLLY}


def test_cancel_confirms_changed_answers_and_changes_nothing(user, dialog):
    user.click_row(dialog.question_table, 1)
    user.click_row(dialog.option_table, 1)
    user.press_keys("Esc")
    assert "1 changed answer" in user.answer_message_box("Discard")
    user.click_widget("Use this")
    user.press_keys("Esc")
    user.click_widget("Cancel")
    assert user.active_window is user.window
    assert read_saved_glosses(user) == GLOSS_BY_LINE


def test_answers_survive_invalid_map_and_can_be_saved_as_one(user, dialog, write, tmp_path, monkeypatch):
    map_path = write("map.csv", "crane.n,2,9\n")
    monkeypatch.setattr(sense_map_dialog, "choose_file", lambda *_: map_path)
    monkeypatch.setattr(sense_map_dialog, "choose_save_path", lambda *_: map_path)
    user.press_keys("r")
    user.click_widget("Use a map file…")
    assert "no sense '9'" in user.answer_message_box()
    user.click_widget("Save as a map…")
    user.click_widget("Use a map file…")
    assert "1 retired" in user.answer_message_box()
    assert read_saved_glosses(user) == {"nesting": BIRD, "studio": DOLLY}


def test_dialog_fits_small_screen_with_hundreds_of_questions_about_long_entries(user, blank, write):
    sense_rows = []
    line_rows = []
    for lemma in ("cut", "run", "set", "take", "make"):
        for number in range(1, 50):
            sense_rows.append(f"{lemma}.v,{number},topic{number} {'and so on ' * 30}")
            line_rows.append(f"{lemma}.v,they {number},{lemma},it,{number}")
    dictionary = "\n".join(["lemma,id,gloss", *sense_rows])
    blank.attach(inventory=write("first.csv", dictionary))
    blank.import_files(write("lines.csv", "\n".join(["lemma,left,keyword,right,sense", *line_rows])), "Ann")
    dialog = open_dialog(user, blank, write("next.csv", dictionary.replace("topic", "subject")))

    assert len(dialog.question_table.records) == 245
    assert dialog.minimumSizeHint().width() <= 1366
    assert dialog.minimumSizeHint().height() <= 700
    user.press_keys("Ctrl+End")
    assert dialog.option_table.selected_record is dialog.option_table.records[50]
    assert (
        dialog.option_table.viewport()
        .rect()
        .contains(dialog.option_table.visualRect(dialog.option_table.currentIndex()).center())
    )
    user.press_keys("Ctrl+Return")
    assert "244 of the 245" in user.answer_message_box("Attach anyway")
    assert "1 merged" in user.answer_message_box()


def test_attaching_with_unseen_questions_asks_first(user, dialog):
    user.press_keys("Ctrl+Return")
    assert "not seen 1 of the 2 questions" in user.active_window.text()
    assert "1 sense, with 1 tag" in user.active_window.text()
    user.press_keys("Return")
    assert user.active_window is dialog
    assert dialog.progress_label.text() == "2 of 2 seen"
    assert read_saved_glosses(user) == GLOSS_BY_LINE

    user.press_keys("Ctrl+Return")
    assert f"Kept without a successor:\n• crane.n 2-old: {MACHINE}" in user.active_window.text()
    assert f"→ {DOLLY}" in user.active_window.detailedText()
    user.press_keys("Esc")
    assert user.active_window is user.window


def test_dialog_shows_exported_ids_for_table_without_ids(user, blank, write):
    populate_crane_project(blank, write)
    rows = [f"crane.n,{gloss}" for gloss in (HOIST, DOLLY, BIRD)]
    dialog = open_dialog(user, blank, write("next.csv", "\n".join(["lemma,gloss", *rows])))
    user.press_keys("Down", "Down")
    assert dialog.new_sense_view.toPlainText() == f"{HOIST}\nId in exports: 2"
    assert [read_row_texts(dialog.question_table, index)[-1] for index in (0, 1)] == ["2", "3"]
    user.press_keys("Return", "Ctrl+Return")
    assert "differ from the table's row order in crane.n" in user.answer_message_box()
    assert {sense.id: sense.gloss for sense in blank.senses("crane.n")} == {"1": BIRD, "2": HOIST, "3": DOLLY}
