"""Keys act on displayed lines only, and bulk edits ask first."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from sensetag.gui.common import guarded_message_box
from sensetag.gui.tag import line_list
from tests.gui.tag.frame_oracle import FrameOracle
from tests.gui.tag.helpers import get_proposals


@pytest.fixture
def oracle(monkeypatch):
    return FrameOracle(monkeypatch)


def scroll_to_end(user):
    scroll_bar = user.tag_view.lines.verticalScrollBar()
    scroll_bar.setValue(scroll_bar.maximum())
    user.wait_until_idle()


def get_selected_rows(oracle, user):
    frame = oracle.read_frame(user.tag_view.lines)
    return [(row.call.row_index, row.is_whole) for row in frame if row.call.is_selected]


def get_proposed_senses(user):
    return [proposal.sense if proposal else "" for proposal in get_proposals(user)]


def test_click_after_scrolling_to_the_end_selects_the_painted_row(oracle, annotator):
    scroll_to_end(annotator)
    viewport = annotator.tag_view.lines.viewport()
    for row in oracle.read_frame(annotator.tag_view.lines)[1:]:
        for y in (row.top, row.top + row.height - 1):
            QTest.mouseClick(viewport, Qt.MouseButton.LeftButton, pos=QPoint(20, y))
            assert annotator.tag_view.lines.current_line.id == row.call.line_id


def test_current_line_is_whole_until_the_end_of_the_lemma(oracle, annotator):
    for row_index in range(45):
        assert get_selected_rows(oracle, annotator) == [(row_index, True)]
        annotator.press_keys("1")
    assert set(annotator.read_saved_senses(45)) == {"money"}


@pytest.mark.usefixtures("restore_text_size")
def test_current_line_stays_whole_when_the_viewport_changes(oracle, annotator):
    annotator.press_keys("End")
    for key in ("Space", "Ctrl+=", "Ctrl+=", "N"):
        annotator.press_keys(key)
        assert get_selected_rows(oracle, annotator) == [(44, True)]
    annotator.window.resize(1366, 600)
    annotator.wait_until_idle()
    assert get_selected_rows(oracle, annotator) == [(44, True)]


@pytest.mark.parametrize("key", ["1", "Return", "?"])
def test_key_on_an_off_screen_line_only_scrolls_back(oracle, annotator, key):
    initial_tags = annotator.read_saved_tags()
    scroll_to_end(annotator)
    annotator.press_keys(key)
    assert annotator.read_saved_tags() == initial_tags
    assert get_selected_rows(oracle, annotator) == [(0, True)]


def test_keys_before_a_repaint_stop_at_the_last_painted_line(oracle, annotator):
    whole_count = sum(row.is_whole for row in oracle.read_frame(annotator.tag_view.lines))
    QTest.keyClicks(annotator.tag_view.lines, "1" * 45)
    assert annotator.read_saved_senses(45) == ["money"] * whole_count + [""] * (45 - whole_count)


def test_type_ahead_does_not_reach_the_next_lemma(annotator, monkeypatch):
    annotator.press_keys("Ctrl+A", "1")
    annotator.answer_message_box("Tag 45 lines")
    monkeypatch.setattr(line_list, "TYPE_AHEAD_SECONDS", 60)
    annotator.press_keys("Return", "Return", "1")
    assert annotator.tag_view.desk.sheet.lemma == "crane.n"
    assert not any(annotator.read_saved_senses(19))


def test_type_ahead_after_an_unmapped_key_is_not_shifted_onto_its_line(annotator, monkeypatch):
    monkeypatch.setattr(line_list, "REJECTED_KEY_SECONDS", 60)
    annotator.type_text("192")
    assert annotator.read_saved_senses(3) == ["money", "", ""]


def test_enter_stores_the_suggestions_that_were_read(annotator):
    expected = get_proposed_senses(annotator)[:10]
    expected[0] = "row"
    annotator.press_keys("5", *("Return" if sense else "Down" for sense in expected[1:]))
    assert annotator.read_saved_senses(10) == expected


@pytest.mark.usefixtures("restore_text_size")
def test_page_survives_a_text_size_change(annotator):
    annotator.press_keys("Ctrl+P", "5")
    expected_lines = list(annotator.tag_view.lines.displayed_lines)
    expected_senses = get_proposed_senses(annotator)
    annotator.press_keys("Ctrl+=")
    assert list(annotator.tag_view.lines.displayed_lines) == expected_lines
    assert get_proposed_senses(annotator) == expected_senses


def test_visible_suggestions_survive_a_reload(annotator):
    annotator.press_keys("5")
    expected = get_proposed_senses(annotator)[:10]
    annotator.window.page.session.reload_project()
    annotator.wait_until_idle()
    assert get_proposed_senses(annotator)[:10] == expected


@pytest.mark.parametrize(
    ("keys", "answer", "expected"),
    [
        (["2"], "Cancel", ["money", "money", "", ""]),
        (["2"], "Only the 2 untagged", ["money", "money", "river", "river"]),
        (["2"], "Replace 2 tags", ["river"] * 4),
        (["U"], "Only the 2 untagged", ["money", "money", "U", "U"]),
        (["+", "2"], "Change 2 tags", ["money+river", "money+river", "river", "river"]),
        (["Del"], "Clear 2 tags", [""] * 4),
    ],
)
def test_bulk_edit_counts_existing_tags_and_asks(annotator, keys, answer, expected):
    annotator.press_keys("1", "1", "Home", "Shift+Down", "Shift+Down", "Shift+Down", *keys)
    annotator.press_keys("Return", "Space", "R")
    assert annotator.answer_message_box(answer).endswith("This applies to 4 lines. It would change 2 existing tags.")
    assert annotator.read_saved_senses(4) == expected


def test_enter_after_a_pause_cancels_the_question(annotator, monkeypatch):
    monkeypatch.setattr(guarded_message_box, "KEYBOARD_IDLE_SECONDS", 0)
    annotator.press_keys("1", "Ctrl+A", "2", "Return")
    assert annotator.active_window is annotator.window
    assert annotator.read_saved_senses(2) == ["money", ""]


def test_question_is_repeated_if_another_program_tags_a_line(annotator, project):
    annotator.press_keys("Ctrl+A", "2")
    project.sheet("bank.n", "Tutorial").tag(annotator.tag_view.lines.displayed_lines[:1], ["row"])
    annotator.answer_message_box("Tag 45 lines")
    assert "1 existing tag" in annotator.answer_message_box("Only the 44 untagged")
    assert annotator.read_saved_senses(2) == ["row", "river"]


def test_bulk_ruling_counts_existing_rulings_and_asks(user, project):
    lines = project.sheet("bank.n", "Ann").lines[:3]
    project.sheet("bank.n", "Ann").tag(lines, ["money"])
    project.sheet("bank.n", "Bo").tag(lines, ["river"])
    user.launch_app(project.path).press_keys("Ctrl+4")
    review = user.get_view("Review")
    review.show_page(review.ruling)
    review.ruling.go_to_lemma("bank.n")
    user.wait_until_idle()
    user.press_keys("1", "Ctrl+G", "2")
    assert "1 existing ruling" in user.answer_message_box("Only the 2 without a ruling")
    sheet = project.disputes("bank.n")
    assert sheet.count_senses() == {"money": 1, "river": 2}


def test_accepting_a_rule_with_off_screen_lines_asks(annotator):
    annotator.press_keys("Ctrl+R", "Return", "1", "Ctrl+Return")
    assert not any(annotator.read_saved_senses(45))
    assert "not on screen" in annotator.answer_message_box("Accept 45 proposals")
    assert set(annotator.read_saved_senses(45)) == {"money"}


@pytest.mark.parametrize("keys", [["?"], ["Del"], ["5", "End", "Del"]])
def test_flagged_or_cleared_line_of_a_page_stays_untagged(annotator, keys):
    annotator.press_keys("Ctrl+P", "End")
    sheet = annotator.tag_view.desk.sheet
    *_, other_line, line = annotator.tag_view.lines.displayed_lines
    assert sheet.proposal(line)
    annotator.press_keys(*keys, "Return")
    assert sheet.get_tag(other_line).senses
    assert sheet.get_tag(line).senses == ()
    assert line not in annotator.tag_view.lines.displayed_lines


def test_closing_the_banner_leaves_the_focus_in_the_list(annotator):
    annotator.click_widget("Close")
    annotator.press_keys("1")
    assert annotator.read_saved_senses(1) == ["money"]


@pytest.mark.parametrize(
    ("keys", "verb"),
    [
        (["Ctrl+A", "2"], "Store"),
        (["Ctrl+A", "+", "2"], "Add"),
        (["Shift+Down", "2", "+", "2"], "Remove"),
        (["Ctrl+R", "Return", "2", "Ctrl+Return"], "Store"),
        (["Ctrl+R", "Return", "2", "Ctrl+A", "Return"], "Store"),
    ],
)
def test_question_names_the_sense(annotator, keys, verb):
    annotator.press_keys(*keys)
    title = annotator.tag_view.lines.chips["river"].title
    assert annotator.answer_message_box("Cancel").startswith(f"{verb} sense {title}?\n\nThis applies to")
