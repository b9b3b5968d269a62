"""Keywords of several spans, contractions, and the dialog for phrasal verbs and idioms."""

import pytest
from PySide6.QtGui import QColor

from sensetag.gui.common import theme
from sensetag.gui.common.concordance import ConcordanceTable
from sensetag.gui.common.context_view import ContextPane
from sensetag.gui.common.text_runs import format_column_text, format_display_tokens
from sensetag.records.text.layout import WrittenToken
from sensetag.records.text.lines import Document, Line
from sensetag.records.text.passages import build_written_sentence
from tests.support.phrase_project import PICK, create_phrase_project


def build_line(text, word_spans, keyword_spans):
    tokens = [WrittenToken(word, "", word, start, stop) for word, start, stop in word_spans]
    sentence = build_written_sentence(text, tokens)
    return Line("1", "w", Document("d", {}), (sentence,), 0, 1).with_spans(keyword_spans)


def has_accent_colour(table, token_index):
    [rect] = table.get_token_rects(0, [token_index])
    image = table.viewport().grab(rect).toImage()
    accent = QColor(theme.get_theme_colours().accent)
    return any(image.pixelColor(x, y) == accent for x in range(image.width()) for y in range(image.height()))


def test_both_parts_of_a_separable_verb_are_marked(qtbot, themed):
    words = [("Er", 0, 2), ("hört", 3, 7), ("in", 8, 10), ("dem", 8, 10), ("Mai", 12, 15), ("auf", 16, 19)]
    line = build_line("Er hört im  Mai auf", words, [(1, 2), (5, 6)])
    assert "".join(format_display_tokens(line)) == "Er hört im  Mai auf"
    table = ConcordanceTable("Lines")
    pane = ContextPane()
    qtbot.addWidget(table)
    qtbot.addWidget(pane)
    table.set_text_size(24)
    table.resize(1200, 200)
    table.show_lines([line])
    table.show()
    assert [has_accent_colour(table, index) for index in (0, 1, 4, 5)] == [False, True, False, True]
    pane.show_line(line)
    assert pane.toPlainText().startswith("Er hört im  Mai auf")


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("im Mai", [("in", 0, 2), ("dem", 0, 2), ("Mai", 3, 6)], "im"),
        ("بالقلم هنا", [("ب", 0, 1), ("القلم", 1, 6), ("هنا", 7, 10)], "بالقلم"),
        ("我打毛衣", [("我", 0, 1), ("打", 1, 2), ("毛衣", 2, 4)], "打"),
    ],
)
def test_keyword_column_holds_the_whole_written_word(text, words, expected):
    assert format_column_text(build_line(text, words, [(1, 2)])) == expected


@pytest.fixture
def phrase_project(user, tmp_path, write):
    with create_phrase_project(tmp_path, write) as project:
        project.sign_in_annotator("Ann")
        user.launch_app(project.path)
        yield project


def open_dialog(user, line_id):
    lines = user.tag_view.lines
    user.click_row(lines, [line.id for line in lines.displayed_lines].index(line_id))
    user.press_keys("Ctrl+B")


def read_glosses(project):
    sheet = project.sheet(PICK, "Ann")
    gloss_by_id = {sense.id: sense.gloss for sense in sheet.senses}
    return {row.line.id: gloss_by_id[row.tag.senses[0]] for row in sheet.rows() if row.tag.senses}


def test_chosen_phrase_sense_tags_the_line_and_gets_a_key(user, phrase_project):
    open_dialog(user, "up")
    user.press_keys("Down", "Return")
    assert user.active_window is user.window
    assert read_glosses(phrase_project) == {"up": "pick up: learn"}
    assert user.tag_view.lines.chips["pick_up.v@2"].key == "3"
    user.press_keys("Ctrl+Z")
    assert read_glosses(phrase_project) == {}


def test_typed_phrase_is_checked_against_the_line(user, phrase_project):
    open_dialog(user, "plain")
    dialog = user.active_window
    user.type_text("pick holes")
    user.press_keys("Tab")
    user.type_text("quarrel")
    user.press_keys("Return")
    assert "not a phrase of this line" in dialog.error_label.text()
    user.fill_field(dialog.phrase_field, "pick a fight")
    user.press_keys("Return")
    assert read_glosses(phrase_project) == {"plain": "pick a fight: quarrel"}
