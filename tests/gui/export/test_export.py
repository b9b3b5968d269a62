"""The Export view, and the form that imports a gold standard."""

import json
import shutil

import pytest
from PySide6.QtCore import QPoint

from sensetag import LEAD, Project
from sensetag.gui.shell.views import ViewName
from tests.support.nltk_packages import build_line_table
from tests.support.teams import BANK, CRANE, get_senses_by_line, list_line_ids

INDICATOR_POSITION = QPoint(8, 8)
"""A point on the indicator of a checkbox or radio button."""


@pytest.fixture
def export_view(user, project):
    """Return the Export view of a project in which two lines each of bank.n and crane.n are disputed."""
    for lemma, ann_sense_id, bo_sense_id in ((BANK, "money", "river"), (CRANE, "1", "2")):
        line_ids = list_line_ids(project, lemma)[:2]
        project.tag(line_ids, ann_sense_id, "Ann")
        project.tag(line_ids, bo_sense_id, "Bo")
    user.launch_app(project.path).press_keys("Ctrl+6")
    return user.get_view(ViewName.EXPORT)


def test_count_card_opens_its_lines_for_adjudication(user, export_view, project):
    user.click_widget(export_view.count_cards.cards["disputed"])
    ruling_page = user.get_view(ViewName.REVIEW).ruling
    assert ruling_page.isVisible()
    assert list(ruling_page.lemma_list.progress_by_lemma) == [BANK, CRANE]
    user.press_keys("1", "Ctrl+Down")
    assert {line.id for line in ruling_page.lines.displayed_lines} == set(list_line_ids(project, CRANE)[:2])
    assert list(get_senses_by_line(project, LEAD).values()) == [("money",)]

    user.press_keys("Ctrl+6")
    assert export_view.count_cards.count_labels["disputed"].text() == "3"
    user.click_widget(export_view.count_cards.cards["proposed"])
    assert {line.lemmas[line.stop] for line in ruling_page.lines.displayed_lines} == {"rate"}
    user.click_widget("Back to the disputes")
    assert not ruling_page.banner.isVisible()
    assert list(ruling_page.lemma_list.progress_by_lemma) == [BANK, CRANE]


def test_export_writes_frozen_release_with_selected_policy_and_options(user, export_view, project, tmp_path):
    export_view.policy_combo.setFocus()
    user.press_keys("End")
    assert project.policy() == "union"
    assert not export_view.count_cards.cards["disputed"].isEnabled()

    user.click_widget("Freeze a release…")
    assert user.active_window.fields["Name"].text() == "1.0"
    user.press_keys("Del", "Return")
    assert "needs a name" in user.active_window.error_label.text()
    user.type_text("1.0")
    user.press_keys("Return")

    user.click_widget(export_view.form.format_radios["parquet"], INDICATOR_POSITION)
    user.click_widget(export_view.form.option_checkboxes["split"], INDICATOR_POSITION)
    user.click_widget(export_view.form.option_checkboxes["standoff"], INDICATOR_POSITION)
    output_directory = tmp_path / "out"
    user.fill_field(export_view.directory_field, output_directory)
    user.click_widget(export_view.export_button)
    manifest_path = output_directory / "t-1.0.standoff.split.parquet.manifest.json"
    manifest = json.loads(manifest_path.read_text())
    assert manifest["policy"] == "union"
    assert manifest["options"]["split"] == [80, 10, 10]
    assert "t-1.0.standoff.test.parquet" in export_view.result_label.text()


def test_import_form_keeps_input_after_error(user, blank, write):
    table_path = write("l.csv", build_line_table("bank.n,x.1,a,bank,b,,"))
    key_path = write("answers.txt", "bank y.1 1\n")
    user.launch_app(blank.path).press_keys("Ctrl+I")
    form = user.active_window
    user.type_text(str(table_path))
    user.fill_field(form.key_field.line_edit, key_path)
    user.fill_field(form.annotator_field, "Ann")
    user.press_keys("Return")
    assert "none of these lines' ids" in form.error_label.text()

    write("answers.txt", "bank x.1 1\n")
    user.press_keys("Return")
    assert user.answer_message_box().splitlines()[0] == "Imported 1 new line and 1 new tag."
    assert get_senses_by_line(blank) == {"x.1": ("1",)}


def test_export_asks_before_it_deletes_an_earlier_split(user, export_view, project, tmp_path):
    output_directory = tmp_path / "out"
    train_path, *_ = project.export("senseval", output_directory, split=True).files
    (output_directory / "t.dev.key").write_text("edited")
    user.fill_field(export_view.directory_field, output_directory)
    user.click_widget(export_view.export_button)
    assert train_path.name in user.answer_message_box("Replace")
    assert not train_path.exists()
    assert export_view.result_label.text().endswith("not part of this export: t.dev.key.")


def test_view_and_export_report_unresolved_conflicts(user, project, tmp_path, cli):
    with Project(shutil.copy(project.path, tmp_path / "copy.sensetag")) as project_copy:
        project_copy.set_policy("union")
    project.set_policy("majority")
    project.merge(project_copy.path)
    user.launch_app(project.path).press_keys("Ctrl+6")
    conflict_label = user.get_view(ViewName.EXPORT).conflict_label
    assert conflict_label.isVisible()
    assert "1 unresolved conflict" in conflict_label.text()
    assert project.export("csv", tmp_path / "out").notes == (conflict_label.text(),)
    assert cli("gold", project.path)["conflicts"] == 1


def test_replacing_split_export_names_deleted_files_and_defaults_to_cancel(user, export_view, tmp_path):
    user.click_widget(export_view.form.format_radios["parquet"], INDICATOR_POSITION)
    user.fill_field(export_view.directory_field, tmp_path / "out")
    for _ in range(2):
        user.click_widget(export_view.form.option_checkboxes["split"], INDICATOR_POSITION)
        user.click_widget(export_view.export_button)
    _, _, deleted_names = user.active_window.text().partition("deletes these files")
    assert "t.train.parquet" in deleted_names
    user.press_keys("Return")
    assert user.active_window is user.window
    assert (tmp_path / "out/t.train.parquet").exists()
