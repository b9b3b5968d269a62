"""The dialogs that replace an open project's corpus or dictionary."""

import pytest

from sensetag import Corpus
from sensetag.gui.setup.corpus_form import CorpusForm
from sensetag.gui.setup.dictionary_form import DictionaryForm
from sensetag.gui.shell.views import ViewName


def build_corpus_text(numbers):
    return "".join(f"<s>\nv\tv\tADP\nsklad\tsklad\tNOUN\n{f'kraj{number}\tkraj\tX\n' * 3}</s>\n" for number in numbers)


@pytest.fixture
def slovene_project(blank, write):
    Corpus.index_for(blank, write("first.vert", build_corpus_text(range(8))), language="sl", columns="word,lemma,pos")
    return blank


@pytest.fixture
def sampled_project(slovene_project, write):
    slovene_project.attach(inventory=write("slovar.csv", "lemma,gloss\nsklad.n,denar\nsklad.n,kamnina"))
    grid = slovene_project.grid()
    cell = grid.cell_by_lemma["sklad.n"]
    scheme_grid = grid.scheme.grids[cell.grid].replace_cell(cell.row, cell.column, 1, 8)
    slovene_project.revise_scheme(grid.scheme.replace_grid(cell.grid, scheme_grid))
    slovene_project.sample(1)
    return slovene_project


def open_form(user, open_dialog, form_class):
    open_dialog()
    user.wait_until_idle()
    return user.active_window.findChild(form_class)


def test_dictionary_dialog_does_not_preselect_wordnet_for_slovene(user, slovene_project, write):
    page = user.launch_app(slovene_project.path).window.page
    assert not open_form(user, page.choose_dictionary, DictionaryForm).wordnet_radio.isChecked()
    user.type_text(str(write("slovar.csv", "lemma,gloss\nsklad.n,denar")))
    user.press_keys("Return")
    user.answer_message_box()
    form = open_form(user, page.choose_dictionary, DictionaryForm)
    assert form.current_dictionary_label.text().startswith("Now in use: slovar")
    user.press_keys("Esc")


def test_changed_corpus_lists_missing_lines_and_top_up_counts_new_lines(user, sampled_project, write):
    page = user.launch_app(sampled_project.path).window.page
    form = open_form(user, page.choose_corpus, CorpusForm)
    assert form.language_field.text() == "sl"
    form.columns_field.setText("word,lemma,pos")
    user.type_text(str(write("second.vert", build_corpus_text(range(1, 7)))))
    user.click_widget("Use this")
    assert len(user.active_window.detailedText().splitlines()) == 3
    text = user.answer_message_box()
    assert "2 not found" in text
    assert "sklad kraj0" in text
    assert "sklad kraj7" in text

    user.press_keys("Ctrl+2")
    editor = user.get_view(ViewName.SAMPLE).editor
    cell = editor.filled_grid.cell_by_lemma["sklad.n"]
    card = editor.table.cards[cell.row, cell.column]
    user.qtbot.waitUntil(lambda: card.eligible_label.text() == "1 already drawn")
    user.click_widget("Draw again…")
    user.answer_message_box("Top up")
    text = user.answer_message_box()
    assert "The top-up added 0 lines." in text
    assert f"{cell.name}:" not in text
