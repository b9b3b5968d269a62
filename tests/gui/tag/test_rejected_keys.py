"""A key that stores nothing keeps its prefix, blocks the keys after it, and is reported in the hint line."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QColor, QWheelEvent
from PySide6.QtWidgets import QApplication

from sensetag.gui.common import theme
from sensetag.gui.tag import line_list
from tests.gui.tag.helpers import get_proposals, import_long_entry

DELAY_NAMES = ("TYPE_AHEAD_SECONDS", "REJECTED_KEY_SECONDS", "PAGE_READING_SECONDS")
DEFAULT_DELAYS = {name: getattr(line_list, name) for name in DELAY_NAMES}


@pytest.fixture
def press_timed_keys(user, monkeypatch):
    """Restore the default delays, on a clock that advances by `interval_seconds` before each key."""
    clock = SimpleNamespace(seconds=line_list.time.monotonic())
    monkeypatch.setattr(line_list, "time", SimpleNamespace(monotonic=lambda: clock.seconds))
    for name, seconds in DEFAULT_DELAYS.items():
        monkeypatch.setattr(line_list, name, seconds)

    def press_keys(interval_seconds, *keys):
        for key in keys:
            clock.seconds += interval_seconds
            user.press_keys(key)

    return press_keys


@pytest.fixture
def long_entry(user, blank, write):
    import_long_entry(blank, write, line_count=60)
    blank.sign_in_annotator("Ann")
    return user.launch_app(blank.path)


def wheel_to_end(user):
    viewport = user.tag_view.lines.viewport()
    position = QPointF(viewport.rect().center())
    buttons = (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    event = QWheelEvent(position, position, QPoint(), QPoint(0, -2400), *buttons, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(viewport, event)
    user.wait_until_idle()


def has_warning_colour(widget, position):
    return widget.grab().toImage().pixelColor(position) == QColor(theme.get_theme_colours().warning)


def is_row_outlined(lines, row_index):
    row_rect = lines.visualRect(lines.model().index(row_index, 0))
    return has_warning_colour(lines.viewport(), QPoint(row_rect.center().x(), row_rect.top() + 1))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (["1"], ["s33", ""]),
        ([",", "1"], ["s33", ""]),
        ([",", "2"], ["s34", ""]),
        (["1", "1"], ["s33", "s1"]),
        (["2", "2"], ["", ""]),
        (["Esc", "1"], ["s1", ""]),
        (["Down", "1"], ["", "s1"]),
    ],
)
def test_rejected_sequence_keeps_its_prefix(long_entry, keys, expected):
    wheel_to_end(long_entry)
    long_entry.press_keys(",", "1")
    assert "“,” is pending" in long_entry.tag_view.hint_label.text()
    long_entry.press_keys(*keys)
    assert long_entry.read_saved_senses(2) == expected


def test_rejected_plus_sequence_outlines_and_changes_the_last_tagged_line(long_entry, press_timed_keys):
    lines = long_entry.tag_view.lines
    press_timed_keys(1, "End", "1", "+", "9")
    assert lines.selected_rows == [0]
    assert is_row_outlined(lines, 59)
    press_timed_keys(0.3, "9")
    press_timed_keys(1, "9")
    senses = long_entry.read_saved_senses(60)
    assert senses[0] == ""
    assert senses[59] == "s1+s9"
    assert not is_row_outlined(lines, 59)


def test_prefix_of_an_unmapped_key_is_not_dropped(annotator):
    annotator.type_text("1+92")
    assert annotator.read_saved_senses(2) == ["money", ""]
    annotator.type_text("+2")
    assert annotator.read_saved_senses(2) == ["money+river", ""]


@pytest.mark.parametrize("key", [";", "Return"])
def test_keys_after_a_rejected_key_are_counted_until_a_tag_is_stored(annotator, press_timed_keys, key):
    view = annotator.tag_view
    row_index = get_proposals(annotator).index(None)
    press_timed_keys(1, *["Down"] * row_index)
    viewport_height = view.lines.viewport().height()
    press_timed_keys(0.33, key, "1", "2", "1")
    assert view.desk.sheet.tagged_count == 0
    assert view.hint_label.text().startswith("4 keys ignored. Pause: tagging resumes at the marked line.")
    assert has_warning_colour(view.hint_label, QPoint(view.hint_label.width() // 2, 1))
    assert is_row_outlined(view.lines, row_index)
    assert view.lines.viewport().height() == viewport_height

    press_timed_keys(5, "Down", "Up")
    assert "4 keys ignored" in view.hint_label.text()
    press_timed_keys(1, "2")
    assert annotator.read_saved_senses(45)[row_index] == "river"
    assert "ignored" not in view.hint_label.text()


def test_six_valid_keys_a_second_are_all_stored(annotator, press_timed_keys):
    press_timed_keys(1, "1")
    press_timed_keys(1 / 6, *"21" * 22)
    assert annotator.read_saved_senses(45) == ["money", "river"] * 22 + ["money"]
    press_timed_keys(1 / 6, "Return")
    assert annotator.tag_view.desk.sheet.lemma == "crane.n"
    press_timed_keys(0.4, "1")
    assert annotator.tag_view.desk.sheet.tagged_count == 1


def test_enter_does_not_accept_an_unread_page(annotator, press_timed_keys):
    sheet = annotator.tag_view.desk.sheet
    press_timed_keys(2, "Ctrl+P", "Return")
    first_page_count = sheet.tagged_count
    press_timed_keys(0.33, *["Return"] * 5)
    assert sheet.tagged_count == first_page_count > 0
    press_timed_keys(1, "Return")
    assert sheet.tagged_count > first_page_count


def test_ignored_key_warning_ends_with_the_lemma(annotator, press_timed_keys):
    press_timed_keys(1, ";")
    assert "1 key ignored" in annotator.tag_view.hint_label.text()
    press_timed_keys(5, "Ctrl+Down")
    assert annotator.tag_view.desk.sheet.lemma == "bark.n"
    assert "ignored" not in annotator.tag_view.hint_label.text()
