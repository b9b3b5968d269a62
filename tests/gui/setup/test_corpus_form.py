"""The corpus form and its preview."""

import pytest

from sensetag.gui.common import public_data
from tests.suggestions.test_tag_sets import VERTICAL_TEXT


@pytest.fixture
def form(user, tmp_path):
    user.launch_app().press_keys("Ctrl+N")
    user.fill_field(user.active_window.file_field, tmp_path / "p")
    return user.active_window.corpus_form


def read_preview_tokens(user, form):
    """Wait for the preview, and return each token's word, tag, word class and lemma."""
    user.qtbot.waitUntil(lambda: not form._preview_timer.isActive())
    user.wait_until_idle()
    return [tuple(token) for token in form.preview.token_table.records]


def index_corpus(user):
    """Submit the corpus step, close the wizard, and return the new project's corpus."""
    user.click_widget("Next")
    user.click_widget("Finish later")
    return user.window.page.project.corpus()


def test_preview_of_plain_text_offers_missing_tagger(data, no_public_data, user, form, write, monkeypatch):
    text_path = write("texts/a.txt", "The geese crossed the road.")
    user.fill_field(form.files_field, text_path.parent)
    user.press_keys("Tab")
    assert read_preview_tokens(user, form)[1] == ("geese", "", "", "geese")
    assert "by word form" in form.preview.warning_label.text()

    data_directory = write("own/x", "").parent
    monkeypatch.setattr(public_data, "choose_directory", lambda *_: data / "nltk_data")
    monkeypatch.setenv("SENSETAG_DATA", str(data_directory))
    user.click_widget("Get it…")
    user.click_widget("Choose a folder…")
    assert read_preview_tokens(user, form)[2] == ("crossed", "VBD", "v", "cross")
    assert not form.preview.download_button.isVisible()

    minimum_size = user.active_window.minimumSizeHint()
    assert minimum_size.width() <= 1300
    assert minimum_size.height() <= 700
    assert "cross.v" in dict(index_corpus(user).frequencies())


def test_preview_applies_column_options_and_tag_classes(user, form, write):
    user.fill_field(form.files_field, write("c.vrt", VERTICAL_TEXT))
    assert read_preview_tokens(user, form)[1] == ("banker", "12f", "", "bank")
    assert form.columns_field.placeholderText() == "word,pos,lemma"

    tag_names = [tag.tag for tag in form.preview.tag_table.records]
    user.click_row(form.preview.tag_table, tag_names.index("12f"))
    form.preview.word_class_combo.setFocus()
    user.press_keys("Down")
    assert read_preview_tokens(user, form)[1] == ("banker", "12f", "n", "bank")

    user.fill_field(form.columns_field, "word,pos,-,lemma")
    assert read_preview_tokens(user, form) == []
    assert "line 2: expected the columns" in form.preview.warning_label.text()

    user.fill_field(form.columns_field, "lemma,pos,word")
    assert read_preview_tokens(user, form)[1] == ("bank", "12f", "n", "banker")
    assert index_corpus(user).frequencies() == [("banker.n", 3)]


def test_preview_offers_to_skip_bad_record(user, form, write):
    user.fill_field(form.files_field, write("c.jsonl", '{"text": "We sat down."}\n{"text": "cut\n{"text": "Go on."}\n'))
    assert read_preview_tokens(user, form) == []
    assert "c.jsonl, line 2" in form.preview.warning_label.text()
    user.click_widget("Skip bad rows and files")
    assert read_preview_tokens(user, form)[0][0] == "We"
    assert "Skipped 1 bad row." in form.preview.warning_label.text()
    assert index_corpus(user).document_count == 2


def test_indexing_offers_to_skip_bad_row_beyond_preview(user, form, write):
    user.fill_field(form.files_field, write("c.vrt", "We\tPRON\nsat\tVERB\n\n" * 30_000 + "stray\n"))
    assert read_preview_tokens(user, form)
    assert not form.preview.skip_checkbox.isVisible()
    user.click_widget("Next")
    assert "line 90001" in user.active_window.message_label.text()
    user.click_widget("Skip bad rows and files")
    assert index_corpus(user).token_count == 60_000


def test_preview_offers_text_field_when_none_is_detected(user, form, write):
    user.fill_field(form.files_field, write("c.jsonl", '{"query": "river bank"}\n{"query": "big bank"}\n'))
    assert read_preview_tokens(user, form) == []
    assert "--" not in form.preview.warning_label.text().partition("c.jsonl")[2]
    assert not form.columns_field.isVisible()
    user.fill_field(form._field_by_option["text_column"], "query")
    assert read_preview_tokens(user, form)[0][0] == "river"


DUTCH_ROWS = [
    ("De", "de", "DET"),
    ("ijsbeer", "ijs_beer", "NOUN"),
    ("is", "zijn", "AUX"),
    ("niet", "niet", "ADV"),
    ("op", "op", "ADP"),
    ("het", "het", "DET"),
    ("ijs", "ijs", "NOUN"),
]


def write_treebank(write, name, rows):
    lines = [f"{number}\t" + "\t".join([*row, *"______"]) for number, row in enumerate(rows, 1)]
    return write(name, "\n".join(lines) + "\n\n")


def test_language_follows_previewed_text_and_is_used_for_lemmas(user, form, write):
    user.fill_field(form.files_field, write_treebank(write, "ar.conllu", [("كتب", "كتب", "VERB")]))
    read_preview_tokens(user, form)
    assert form.language_field.text() == ""

    user.fill_field(form.files_field, write_treebank(write, "nl.conllu", DUTCH_ROWS))
    read_preview_tokens(user, form)
    assert form.language_field.text() == "nl"
    assert "ijsbeer.n" in dict(index_corpus(user).frequencies())


def test_typed_language_is_not_replaced(user, form, write):
    user.fill_field(form.language_field, "af")
    user.fill_field(form.files_field, write_treebank(write, "nl.conllu", DUTCH_ROWS))
    read_preview_tokens(user, form)
    assert form.language_field.text() == "af"
