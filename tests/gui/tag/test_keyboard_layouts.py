"""Translate keys on non-US layouts, and cancel prefix sequences."""

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication

from sensetag.gui.tag.key_input.keyboard_layouts import UNIDENTIFIED, translate_key_event
from tests.gui.tag.helpers import import_long_entry

Modifier = Qt.KeyboardModifier
PLAIN = Modifier.NoModifier
SHIFT = Modifier.ShiftModifier
ALT_GR = Modifier.ControlModifier | Modifier.AltModifier

# By the key's US character: the X11 keycode, the Windows scan code and the macOS virtual key.
NATIVE_CODES = {
    "1": (10, 0x02, 0x12),
    "2": (11, 0x03, 0x13),
    "5": (14, 0x06, 0x17),
    "7": (16, 0x08, 0x1A),
    "0": (19, 0x0B, 0x1D),
    "=": (21, 0x0D, 0x18),
    "Q": (24, 0x10, 0x0C),
    "W": (25, 0x11, 0x0D),
    "U": (30, 0x16, 0x20),
    "A": (38, 0x1E, 0x00),
    "F": (41, 0x21, 0x03),
    ";": (47, 0x27, 0x29),
    "B": (56, 0x30, 0x0B),
    "N": (57, 0x31, 0x2D),
    "M": (58, 0x32, 0x2E),
    ",": (59, 0x33, 0x2B),
    ".": (60, 0x34, 0x2F),
    "/": (61, 0x35, 0x2C),
}

# By layout: the physical key, the text that it types, the modifiers and the expected character.
KEYSTROKES = {
    "persian": [("1", "۱", PLAIN, "1"), (",", "و", PLAIN, ","), ("/", "؟", SHIFT, "?")],
    "hindi": [("2", "२", PLAIN, "2"), ("A", "ो", PLAIN, "A"), ("/", "य", PLAIN, "/"), ("=", "ृ", PLAIN, "=")],
    "thai": [("1", "ๅ", PLAIN, "1"), ("2", "/", PLAIN, "2"), (",", "ม", PLAIN, ","), ("/", "ฦ", SHIFT, "?")],
    "russian": [(",", "б", PLAIN, ","), ("/", ".", PLAIN, "/"), (".", "ю", PLAIN, "."), ("N", "т", PLAIN, "N")],
    "russian with caps lock": [(",", "Б", PLAIN, ","), ("U", "Г", PLAIN, "U"), ("A", "Ф", PLAIN, "A")],
    "hebrew": [(",", "ת", PLAIN, ","), ("Q", "/", PLAIN, "Q"), ("W", "'", PLAIN, "W"), ("/", ".", PLAIN, "/")],
    "arabic": [("5", "٥", PLAIN, "5"), ("B", "لا", PLAIN, "B"), ("/", "ظ", PLAIN, "/")],
    "azerty": [("1", "&", PLAIN, "1"), ("0", "à", PLAIN, "0"), ("1", "1", SHIFT, "1"), ("Q", "a", PLAIN, "A")],
    "azerty punctuation": [("M", ",", PLAIN, ","), (".", "/", SHIFT, "/"), ("0", "@", ALT_GR, "@")],
    "czech": [("1", "+", PLAIN, "1"), ("2", "ě", PLAIN, "2"), ("2", "Ě", PLAIN, "2"), ("2", "2", SHIFT, "2")],
    "german": [("7", "/", SHIFT, "/"), ("0", "=", SHIFT, "="), (";", "ö", PLAIN, "Ö"), ("M", "µ", ALT_GR, "Μ")],
    "dvorak": [("W", ",", PLAIN, ","), ("F", "u", PLAIN, "U"), (",", "w", PLAIN, "W")],
    "commands": [("1", "1", Modifier.ControlModifier, None), ("A", "ф", Modifier.AltModifier, None)],
}


def create_event(text, modifiers=PLAIN, scan_code=0, virtual_key=0, native_modifiers=0):
    key = ord(text.upper()[0])
    return QKeyEvent(QEvent.Type.KeyPress, key, modifiers, scan_code, virtual_key, native_modifiers, text)


@pytest.mark.parametrize("layout", KEYSTROKES)
def test_native_codes_translate_alike_on_every_platform(qapp, layout):
    for key, text, modifiers, expected in KEYSTROKES[layout]:
        x11_code, windows_code, macos_code = NATIVE_CODES[key]
        assert translate_key_event(create_event(text, modifiers, x11_code), "linux") == expected
        assert translate_key_event(create_event(text, modifiers, windows_code), "win32") == expected
        assert translate_key_event(create_event(text, modifiers, 0, macos_code, 0x100), "darwin") == expected


@pytest.mark.parametrize("platform", ["linux", "win32", "darwin"])
def test_events_without_native_codes_translate_by_text(qapp, platform):
    translated = [translate_key_event(create_event(text), platform) for text in "۳३๓бתوมгaé"]
    assert translated == [*"333,,,,UA", UNIDENTIFIED]


def test_keypad_keys_translate_by_text(qapp):
    for text, scan_code in (("1", 0x4F), ("+", 0x4E), ("/", 0x35)):
        assert translate_key_event(create_event(text, Modifier.KeypadModifier, scan_code), "win32") == text


@pytest.fixture
def long_entry(user, blank, write):
    import_long_entry(blank, write)
    blank.sign_in_annotator("Ann")
    return user.launch_app(blank.path)


def send_text(user, text):
    for character in text:
        QApplication.sendEvent(user.tag_view.lines, create_event(character))
        user.wait_until_idle()


def test_non_latin_digits_and_prefixes_store_their_senses(long_entry):
    send_text(long_entry, "۲б1ת2و۳")
    assert long_entry.read_saved_senses(5) == ["s2", "s33", "s34", "s35", ""]


def test_key_after_an_unidentified_key_stores_nothing(long_entry):
    send_text(long_entry, "ღ1")
    assert not any(long_entry.read_saved_senses(6))
    send_text(long_entry, "2")
    assert long_entry.read_saved_senses(2) == ["s2", ""]


@pytest.mark.parametrize("move", ["Down", "End", "Right", "click"])
def test_moving_cancels_the_prefix(long_entry, move):
    long_entry.press_keys(",")
    assert "rest of the key" in long_entry.tag_view.hint_label.text()
    if move == "click":
        long_entry.click_row(long_entry.tag_view.lines, 2)
    else:
        long_entry.press_keys(move)
    long_entry.press_keys("1")
    assert list(filter(None, long_entry.read_saved_senses(6))) == ["s1"]


def test_backspace_cancels_the_prefix_and_keeps_the_tag(long_entry):
    long_entry.press_keys("2", "Up", ",", "Backspace")
    assert long_entry.read_saved_senses(1) == ["s2"]
    assert long_entry.tag_view.lines.prefix == ""


def test_reload_inside_a_key_sequence_discards_the_rest(long_entry):
    long_entry.press_keys(",")
    long_entry.window.page.session.reload_project()
    long_entry.wait_until_idle()
    long_entry.press_keys("1")
    assert not any(long_entry.read_saved_senses(6))
