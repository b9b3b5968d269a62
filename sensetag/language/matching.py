"""Remove the differences between two spellings of one word. Characters are selected by their Unicode properties."""

import unicodedata
from functools import cache
from typing import Any

_PRESENTATION_FORMS = (
    r"[\p{dt=Initial}\p{dt=Medial}\p{dt=Final}\p{dt=Isolated}\p{dt=Wide}\p{dt=Narrow}"
    r"[\p{dt=Compat}&&\p{Latin}&&\p{L}]]+"
)
"""Arabic positional forms, full-width and half-width forms, and Latin ligatures."""
_INVISIBLE_CHARACTERS = r"[[\p{Default_Ignorable_Code_Point}--\p{Join_Control}]\N{ARABIC TATWEEL}]+"
"""Soft hyphens, directional marks and the like. Joiners stay, because they are part of Persian and Indic spelling."""
_OPTIONAL_MARKS = (
    r"\p{Mn}(?<=[\p{Hebrew}\p{Arabic}\p{Syriac}].)\p{Mn}*"
    r"|[\N{COMBINING ACUTE ACCENT}\N{COMBINING GRAVE ACCENT}](?<=\p{Cyrillic}.)"
)
"""The vowel marks of abjads, and Cyrillic stress marks. In NFC, a mark that makes another letter (й, ѓ, أ) is part of
that letter, and does not match."""


@cache
def compile_pattern(pattern: str) -> Any:
    """Compile a `regex` pattern. The module is imported on first use."""
    import regex

    return regex.compile(pattern, regex.V1)


def remove_optional_marks(text: str) -> str:
    """Return `text` in NFC, without the marks that ordinary text omits and without invisible characters."""
    if text.isascii():
        return text
    visible_text = compile_pattern(_INVISIBLE_CHARACTERS).sub("", text)
    unmarked_text = compile_pattern(_OPTIONAL_MARKS).sub("", unicodedata.normalize("NFC", visible_text))
    # Wasla is as optional as a vowel mark, but Unicode gives its letter no decomposition.
    return unmarked_text.replace("\N{ARABIC LETTER ALEF WASLA}", "\N{ARABIC LETTER ALEF}")


def replace_arabic_yeh_and_kaf(text: str) -> str:
    """Return `text` with the Persian and Urdu letters for which Arabic keyboards and Windows-1256 substitute theirs."""
    text = text.replace("\N{ARABIC LETTER YEH}", "\N{ARABIC LETTER FARSI YEH}")
    return text.replace("\N{ARABIC LETTER KAF}", "\N{ARABIC LETTER KEHEH}")


def normalize_spelling(text: str) -> str:
    """Return `text` with its presentation forms expanded and its optional marks removed. Its case is kept."""
    if text.isascii():
        return text
    if not unicodedata.is_normalized("NFKC", text):
        text = compile_pattern(_PRESENTATION_FORMS).sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return remove_optional_marks(text)
