"""Workflows that span several views and dialogs."""

import json
import shutil

from sensetag.gui.common.command_names import CommandName
from sensetag.gui.shell.views import ViewName
from tests.support.nltk_packages import build_line_table


def create_sampled_project(user, corpus_path, project_path):
    """Complete the wizard, with 20 lines for each lemma in the cell that contains time.n."""
    user.click_widget(user.window.welcome_page.cards[CommandName.NEW_PROJECT])
    wizard = user.active_window
    user.fill_field(wizard.corpus_form.files_field, corpus_path)
    user.fill_field(wizard.file_field, project_path)
    user.click_widget("Next")
    user.click_widget("Next")

    editor = wizard.editor
    expected_line_count = editor.filled_grid.total_lines - 15 * 80
    card = editor.table.cards[3, 0]
    user.click_widget(card, card.name_label.geometry().center())
    assert "time.n" in [entry.lemma for entry in editor.members_panel.table.records]
    user.fill_field(card.lines_spin_box, 20)
    assert editor.filled_grid.total_lines == expected_line_count
    assert f"{expected_line_count:,} lines" in editor.summary.text()
    user.click_widget("Draw the sample")


def tag_by_key_and_by_rule(user):
    """Sign in, open time.n, tag four lines by key, and accept the proposals of a new rule."""
    user.type_text("Ann")
    user.press_keys("Return", "Ctrl+L")
    user.type_text("time")
    user.press_keys("Return")
    user.type_text("1112")
    user.press_keys("Ctrl+R")
    user.type_text('"."')
    user.press_keys("Return", "1", "Ctrl+Return")


def quit_and_reopen(user, project_path):
    user.press_keys("Ctrl+Q")
    assert not user.window.isVisible()
    user.window.deleteLater()
    user.launch_app()
    user.click_widget(user.window.welcome_page.recent_buttons[project_path])


def test_workflow_samples_tags_analyses_and_exports_brown(data, user, tmp_path):
    user.launch_app()
    create_sampled_project(user, data / "nltk_data/corpora/brown.zip", tmp_path / "Brown")
    tag_by_key_and_by_rule(user)
    tags = user.read_saved_tags()
    rule_tag_count = sum(tag.origin == "rule" for tag in tags)
    assert len(tags) == 20
    assert rule_tag_count > 0

    cursor_state = user.tag_view.desk.cursor_state
    quit_and_reopen(user, tmp_path / "Brown.sensetag")
    assert user.tag_view.desk.cursor_state == cursor_state
    assert user.read_saved_tags() == tags
    user.type_text("1" * (16 - rule_tag_count))

    user.press_keys("Ctrl+5")
    [point] = user.get_view(ViewName.ANALYSE).fit_page.table.records
    assert point[:5] == ("time.n", 20, 2, 0.95, True)

    user.press_keys("Ctrl+6")
    export_view = user.get_view(ViewName.EXPORT)
    assert export_view.count_cards.count_labels["gold"].text() == "20"
    user.click_widget(export_view.export_button)
    jsonl_radio = export_view.form.format_radios["jsonl"]
    user.click_widget(jsonl_radio, jsonl_radio.rect().bottomLeft() / 2)
    user.click_widget(export_view.export_button)
    key_lines = (tmp_path / "Brown gold/Brown.key").read_text().splitlines()
    jsonl_lines = (tmp_path / "Brown gold/Brown.jsonl").read_text("utf-8").splitlines()
    assert len(key_lines) == 20
    assert json.loads(jsonl_lines[3])["senses"] == list(tags[3].senses)
    user.click_widget(export_view.export_button)
    assert "already holds Brown.jsonl" in user.answer_message_box("Replace")


def test_wizard_names_unreadable_corpus_and_creates_no_file(user, write, tmp_path):
    corpus_path = write("page.rtf", r"{\rtf1 No corpus at all.}")
    user.launch_app()
    user.press_keys("Ctrl+N")
    user.fill_field(user.active_window.corpus_form.files_field, corpus_path)
    user.fill_field(user.active_window.file_field, tmp_path / "p")
    user.click_widget("Next")
    assert "page.rtf: is an RTF document" in user.active_window.message_label.text()
    user.click_widget("Cancel")
    assert [path.name for path in tmp_path.iterdir()] == ["page.rtf"]


def test_import_adds_lines_and_tags_to_empty_project(user, blank, write):
    table_path = write("l.csv", build_line_table("bank.n,1,a,bank,b,Ann,x"))
    user.launch_app(blank.path)
    user.click_widget("Import lines…")
    user.type_text(str(table_path))
    user.press_keys("Return")
    assert user.answer_message_box().splitlines()[0] == "Imported 1 new line and 1 new tag."
    user.click_widget("Ann")
    assert user.read_saved_senses(1) == ["x"]


def test_sample_view_validates_edited_bands_and_redraws(annotator):
    annotator.press_keys("Ctrl+2")
    editor = annotator.get_view(ViewName.SAMPLE).editor
    annotator.fill_field(editor.table.frequency_spin_boxes[0], 1)
    assert sum(cell.lemmas for cell in editor.filled_grid.cells if cell.column == 0) == 1
    annotator.fill_field(editor.table.polysemy_spin_boxes[0], 7)
    assert "must exceed the previous one" in editor.summary.text()
    annotator.fill_field(editor.table.polysemy_spin_boxes[0], 1)
    annotator.click_widget("Draw again…")
    annotator.answer_message_box("Draw afresh")
    assert "AZ: 1 of 2 lemmas" in annotator.answer_message_box()


def test_corpus_view_searches_after_moved_index_is_located(user, project, tmp_path):
    index_path = tmp_path / "moved"
    shutil.move(project.path.with_suffix(".index"), index_path)
    with project._workspace.write_transaction() as connection:
        connection.execute("UPDATE settings SET value = json_set(value, '$.places[1]', 'gone') WHERE key = 'corpus'")
    user.launch_app(project.path)
    user.press_keys("Ctrl+1")
    user.click_widget("Locate the corpus…")
    user.type_text(str(index_path))
    user.click_widget("Use this")

    corpus_view = user.get_view(ViewName.CORPUS)
    user.fill_field(corpus_view.query_field, "interest rate")
    user.press_keys("Return")
    assert corpus_view.status_label.text() == "5 hits"
    assert len(corpus_view.lines.displayed_lines) == 5
