"""Translate a key event on any keyboard layout to the ASCII character that the desk binds."""

import sys
import unicodedata

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

UNIDENTIFIED = "\N{REPLACEMENT CHARACTER}"
"""A non-ASCII character whose physical key is unknown. It may have been meant as a prefix key."""

_Modifier = Qt.KeyboardModifier


def _index_key_rows(keys_by_first_code: dict[int, str]) -> dict[int, str]:
    """Return the key for each code, from runs of keys with consecutive codes."""
    key_by_code: dict[int, str] = {}
    for first_code, keys in keys_by_first_code.items():
        key_by_code.update(enumerate(keys, first_code))
    return key_by_code


# A physical key is named by its character on the US layout.
_KEY_BY_SCAN_CODE = _index_key_rows({2: "1234567890-=", 16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'", 44: "ZXCVBNM,./"})
"""PC scan code set 1, which Windows reports. X11 and Wayland add `_XKB_OFFSET`."""
_XKB_OFFSET = 8
_KEY_BY_MACOS_CODE = _index_key_rows({0: "ASDFHGZXCV", 11: "BQWERYT123465=97-80]OU[IP", 37: "LJ'K;\\,/NM."})
"""The kVK_ANSI virtual key codes, which name physical keys."""

_KEY_BY_CHARACTER = {
    **dict(zip("йцукенгшщзфывапролдячсмитьбю", "QWERTYUIOPASDFGHJKLZXCVBNM,.", strict=True)),
    **dict(zip("קראטוןםפשדגכעיחלךזסבהנמצתץ", "ERTYUIOPASDFGHJKLZXCVBNM,.", strict=True)),
    **dict(zip("ๅภถุึคตจชๆไำพะัีรนยฟหกดเ้่าสผปแอิืทมใฝ", "14567890=QWERTYUIOPASDFGHJKLZXCVBNM,./", strict=True)),
    **dict(zip("ضصثقفغعهخحشسیيبلاتنمو", "QWERTYUIOPASDDFGHJKL,", strict=True)),
}
"""For events with no native code: Russian, Hebrew, Thai, and the keys that Arabic and Persian share."""

_DISPLACED_PUNCTUATION = {("Q", "/"), ("W", "'"), ("Q", ";"), ("/", ".")}
"""(physical key, text) where Hebrew, Greek or Russian has ASCII punctuation on a key that the desk needs."""
_SHIFTED_KEYS = {"/": "?", "=": "+", ",": "<", ".": ">"}
_ARABIC_PUNCTUATION = {"\N{ARABIC COMMA}": ",", "\N{ARABIC QUESTION MARK}": "?"}


def _get_physical_key(event: QKeyEvent, platform: str) -> str | None:
    """Return None if the event has no native code, and "" for a key outside the four main rows."""
    if platform == "darwin":
        # Code 0 is the A key, and also the value in a synthetic event, which has no native modifiers either.
        if event.nativeVirtualKey() or event.nativeModifiers():
            return _KEY_BY_MACOS_CODE.get(event.nativeVirtualKey(), "")
    elif scan_code := event.nativeScanCode():
        offset = 0 if platform == "win32" else _XKB_OFFSET
        return _KEY_BY_SCAN_CODE.get(scan_code - offset, "")
    return _KEY_BY_CHARACTER.get(event.text().lower())


def _is_non_latin_letter(character: str) -> bool:
    if character < "\N{GREEK CAPITAL LETTER HETA}" or unicodedata.name(character, "").startswith("LATIN"):
        return False
    return unicodedata.category(character)[0] in "LM"


def translate_key_event(event: QKeyEvent, platform: str = sys.platform) -> str | None:
    """Return the upper-case character that `event` stands for, or None for a command or navigation key.

    The unshifted number row gives digits on every layout. A letter of a non-Latin script gives the US character
    of its physical key. Any other key gives the character that it types."""
    modifiers = event.modifiers()
    has_control = bool(modifiers & _Modifier.ControlModifier)
    has_alt = bool(modifiers & _Modifier.AltModifier)
    # Windows reports AltGr as Ctrl+Alt.
    if has_control != has_alt or modifiers & _Modifier.MetaModifier:
        return None
    text = event.text()
    has_shift = bool(modifiers & _Modifier.ShiftModifier)
    ignores_position = has_alt or modifiers & (_Modifier.GroupSwitchModifier | _Modifier.KeypadModifier)
    key = "" if ignores_position else _get_physical_key(event, platform)
    if len(text) == 1 and text.isdecimal():
        return str(int(text))
    if key and not has_shift and (key.isdigit() or (key, text) in _DISPLACED_PUNCTUATION):
        return key
    if not text.strip() or not text.isprintable():
        return None
    if key and not key.isdigit() and _is_non_latin_letter(text[0]):
        return _SHIFTED_KEYS.get(key, key) if has_shift else key
    character = _ARABIC_PUNCTUATION.get(text, text.upper())
    if len(character) != 1:
        character = text
    if key is None and not character.isascii():
        return UNIDENTIFIED
    return character
