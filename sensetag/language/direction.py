"""Keep right-to-left text from reordering the text around it."""

import unicodedata

from sensetag.language.matching import compile_pattern

_RIGHT_TO_LEFT_CLASSES = ("R", "AL")
_QUOTED_TEXT = (
    r"(?P<isolate>[\u2066-\u2068](?:[^\u2066-\u2069]|(?&isolate))*+\u2069)"
    r"|[\p{bc=R}\p{bc=AL}](?:[^\p{bc=L}\p{Pi}\p{Pf}\u2066-\u2069()\n]*[\p{bc=R}\p{bc=AL}])?\p{M}*(?:\.[a-z]\b)?"
)
"""Matches text that is already isolated, or else a run of right-to-left words with any suffix such as `.n`."""


def find_strong_direction(text: str) -> str:
    """Return `ltr` or `rtl`, by the first letter of `text`, or "" if it has none."""
    for bidirectional_class in map(unicodedata.bidirectional, text):
        if bidirectional_class == "L":
            return "ltr"
        if bidirectional_class in _RIGHT_TO_LEFT_CLASSES:
            return "rtl"
    return ""


def has_right_to_left_letter(text: str) -> bool:
    """Return whether `text` has a letter of a right-to-left script."""
    return not text.isascii() and any(unicodedata.bidirectional(letter) in _RIGHT_TO_LEFT_CLASSES for letter in text)


def isolate_quoted_text(message: str) -> str:
    """Return the English `message` with its right-to-left runs isolated, so that it is laid out from left to right."""
    if not has_right_to_left_letter(message):
        return message
    return compile_pattern(_QUOTED_TEXT).sub(lambda run: run["isolate"] or isolate_direction(run[0]), message)


def isolate_direction(text: str) -> str:
    """Return `text` between directional isolates if it has a right-to-left letter, and otherwise unchanged."""
    if not has_right_to_left_letter(text):
        return text
    return f"\N{FIRST STRONG ISOLATE}{text}\N{POP DIRECTIONAL ISOLATE}"
