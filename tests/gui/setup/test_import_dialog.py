"""The import form, its question and its report."""

import pytest

from sensetag.gui.setup.import_dialog import open_import_dialog
from tests.gui.widget_actions import toggle_checkbox
from tests.importing.helpers import build_bank_table, read_tags

FIRST_TAGS = {"n0": "money", "n1": "river"}
SECOND_TAGS = {"n0": "money", "n1": "store"}


def open_form(user, project, path):
    page = user.launch_app(project.path).window.page
    open_import_dialog(page, page.session, [path])
    user.wait_until_idle()
    return user.active_window


@pytest.mark.parametrize(
    ("answer", "expected_summary", "expected_tags"),
    [
        ("Add as another annotator", "2 new tags", {"imported": FIRST_TAGS, "bo": SECOND_TAGS}),
        ("Replace the earlier tags", "Replaced 1 tag", {"imported": SECOND_TAGS}),
    ],
)
def test_import_asks_before_replacing_tags(user, blank, write, answer, expected_summary, expected_tags):
    blank.import_files(write("ann.csv", build_bank_table(*FIRST_TAGS.values())))
    open_form(user, blank, write("bo.csv", build_bank_table(*SECOND_TAGS.values())))

    user.click_widget("Import")
    assert "would replace 1 tag imported" in user.answer_message_box("Cancel")
    assert read_tags(blank) == {"imported": FIRST_TAGS}

    user.click_widget("Import")
    user.answer_message_box(answer)
    report_text = user.answer_message_box()
    assert expected_summary in report_text
    assert "History" in report_text
    assert {name: tags for name, tags in read_tags(blank).items() if tags} == expected_tags


def test_own_export_is_counted_only_if_the_box_is_checked(user, blank, write, tmp_path):
    blank.import_files(write("ann.csv", build_bank_table(*FIRST_TAGS.values())), "Ann")
    form = open_form(user, blank, blank.export("csv", tmp_path / "out").files[0])
    user.fill_field(form.annotator_field, "Cy")
    toggle_checkbox(user, form.independent_box)
    user.click_widget("Import")
    user.answer_message_box()
    assert read_tags(blank)["Cy"] == FIRST_TAGS
