"""The preview of a dictionary and of an import, and the assignment of column roles."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from sensetag.gui.setup.dictionary_form import DictionaryForm
from tests.gui.setup.test_import_dialog import open_form
from tests.gui.widget_actions import read_row_texts, toggle_checkbox
from tests.importing.helpers import read_tags
from tests.support.sample_wordnet import LMF


def choose_option(user, combo, text):
    """Open the list of `combo`, and choose the option `text` with the keyboard."""
    user.click_widget(combo)
    keys = [Qt.Key.Key_Home, *[Qt.Key.Key_Down] * combo.findText(text), Qt.Key.Key_Return]
    for key in keys:
        QTest.keyClick(combo.view(), key)
    user.wait_until_idle()


def open_dictionary_form(user, qtbot, project, path):
    page = user.launch_app(project.path).window.page
    page.choose_dictionary()
    user.wait_until_idle()
    form = user.active_window.findChild(DictionaryForm)
    user.fill_field(form.file_field, str(path))
    qtbot.waitUntil(
        lambda: form.preview.column_strip.isVisible() or bool(form.preview.row_table.records), timeout=20_000
    )
    return form


def test_unrecognised_dictionary_is_attached_after_its_columns_are_assigned(user, qtbot, blank, write):
    path = write("wb.csv", "Stichwort;Bedeutung\nBank;Sitz\nBank;zu;breit\nBank;Geldhaus\n")
    preview = open_dictionary_form(user, qtbot, blank, path).preview
    assert "Choose each column's role" in preview.message_label.text()
    assert "--" not in preview.message_label.text()

    choose_option(user, preview.column_strip.role_combos[0], "Lemma")
    choose_option(user, preview.column_strip.role_combos[1], "Gloss")
    assert read_row_texts(preview.row_table, 1) == ["bank", "2", "", "Geldhaus", ""]
    assert "line 3" in preview.message_label.text()

    toggle_checkbox(user, preview.skip_checkbox)
    user.click_widget("Use this")
    assert "Skipped 1 bad row" in user.answer_message_box()
    assert [sense.gloss for sense in blank.senses("bank")] == ["Sitz", "Geldhaus"]


def test_wordnet_is_previewed_without_columns(user, qtbot, blank, write):
    preview = open_dictionary_form(user, qtbot, blank, write("port.xml", LMF)).preview
    assert preview.row_table.records
    assert not preview.column_strip.isVisible()
    user.press_keys("Esc")


def test_import_follows_a_reassigned_column(user, blank, write):
    path = write("uses.csv", "id,lemma,sentence,sense,corrected\na,bank.n,The <b>bank</b> shut.,river,money\n")
    preview = open_form(user, blank, path).preview
    assert read_row_texts(preview.row_table, 0)[:5] == ["bank.n", "The", "bank", "shut.", "river"]

    choose_option(user, preview.column_strip.role_combos[4], "Sense")
    assert preview.column_strip.role_combos[3].currentText() == "Metadata"
    assert read_row_texts(preview.row_table, 0)[4] == "money"
    user.click_widget("Import")
    user.answer_message_box()
    assert read_tags(blank) == {"imported": {"a": "money"}}


def test_import_offers_the_ways_of_counting_ambiguous_offsets(user, blank, write):
    preview = open_form(user, blank, write("uses.csv", "lemma,sentence,start,end\n食べる.v,パンを食べた人,3,5")).preview
    assert "several ways" in preview.message_label.text()
    choose_option(user, preview.offsets_combo, "characters,0-based,inclusive: “食べた”")
    user.click_widget("Import")
    user.answer_message_box()
    assert [row.line.keyword for row in blank.lines("食べる.v")] == ["食べた"]
