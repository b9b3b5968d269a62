"""The Corpus view."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from sensetag import Corpus
from sensetag.gui.corpus import hit_pages
from tests.gui.widget_actions import read_row_texts


@pytest.fixture
def view(user, project, monkeypatch):
    monkeypatch.setattr(hit_pages, "_PAGE_SIZE", 10)
    user.launch_app(project.path).press_keys("Ctrl+1")
    return user.get_view("Corpus")


def select_option(user, combo, text):
    """Move down `combo` with the keyboard to the option `text`."""
    combo.setFocus()
    for _ in range(combo.findText(text) - combo.currentIndex()):
        user.press_keys("Down")
    assert combo.currentText() == text


def test_view_sorts_pages_and_filters_hits_of_selected_lemma(user, view, project):
    user.fill_field(view.frequency_panel.filter_field, "ban")
    select_option(user, view.frequency_panel.word_class_combo, "Nouns")
    user.click_row(view.frequency_panel.table, 0)
    search = project.corpus().search("bank.n")
    assert read_row_texts(view.frequency_panel.table, 0) == ["bank.n", str(search.hits)]
    assert view.status_label.text() == f"{search.hits} hits; showing a random 10"

    select_option(user, view.order_combo, "By word 1 after")
    user.click_widget("More lines")
    expected_ids = [line.id for line in search.lines(20, sort="R1")]
    assert [line.id for line in view.lines.displayed_lines] == expected_ids

    user.click_row(view.collocate_panel.table, 1)
    collocate = search.collocates()[1]
    expected_texts = [collocate.lemma, str(collocate.count), f"{collocate.log_dice:.1f}"]
    assert read_row_texts(view.collocate_panel.table, 1) == expected_texts
    assert view.status_label.text().startswith(f"{search.near(collocate.lemma).hits} hits with {collocate.lemma}")

    user.click_widget("All hits")
    assert view.status_label.text() == f"{search.hits} hits; showing the first 10 after sorting them all"


def test_subcorpus_filters_lines_and_frequencies(user, view, project):
    user.fill_field(view.query_field, "the")
    user.press_keys("Return")
    user.click_widget("Whole corpus…")
    subcorpus_list = user.active_window.fields["Documents"]
    user.click_row(subcorpus_list, 0)
    user.press_keys("Space")
    filters = subcorpus_list.checked_filters
    user.click_widget("Apply")

    [(field_name, value)] = filters
    assert {line.document.metadata[field_name] for line in view.lines.displayed_lines} == {value}
    [expected_entry] = project.corpus().frequencies(1, everything=True, where=filters)
    assert view.frequency_panel.table.records[0] == expected_entry


def test_stop_button_cancels_search(user, view, monkeypatch, qtbot):
    def search_until_cancelled(self, query, where, progress):
        while True:
            progress("Searching", 0.5)

    monkeypatch.setattr(Corpus, "search", search_until_cancelled)
    user.fill_field(view.query_field, "the")
    QTest.keyClick(view.query_field, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: view.status_label.text() == "Searching… 50%")
    user.click_widget("Stop")
    assert view.status_label.text() == "Stopped."


def test_pin_button_adds_lemma_to_sample(user, view, project):
    user.fill_field(view.query_field, "bank.n")
    user.press_keys("Return")
    user.click_widget("Add to the sample…")
    user.type_text("A classic")
    user.press_keys("Return")
    assert project.get_lemma_states()["bank.n"] == "pinned"
    assert len(view.lines.displayed_lines) == 10


def test_status_names_a_tag_that_the_corpus_lacks(user, view):
    user.fill_field(view.query_field, '[class="N"]')
    user.press_keys("Return")
    assert view.status_label.text().startswith("This corpus has no class “N”. The nearest is “n”.")

    user.fill_field(view.query_field, '<s> [class="n|N"]')
    user.press_keys("Return")
    assert view.lines.displayed_lines
    assert ". This corpus has no class “N”." in view.status_label.text()
