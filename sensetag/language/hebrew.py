"""Spell a pointed Hebrew word as unpointed text does, which writes some of its vowels as letters.

These are the regular rules of full spelling (ktiv male). Their exceptions depend on a word's inflection, so the result
is a second spelling to look for, beside the word's bare letters.
"""

import re
import unicodedata

_VAV = "\N{HEBREW LETTER VAV}"
_YOD = "\N{HEBREW LETTER YOD}"
_SHEVA = "\N{HEBREW POINT SHEVA}"
_HIRIQ = "\N{HEBREW POINT HIRIQ}"
_DAGESH = "\N{HEBREW POINT DAGESH OR MAPIQ}"
_LETTER = "[\N{HEBREW LETTER ALEF}-\N{HEBREW LETTER TAV}]"
_VOWEL = f"[{_SHEVA}-\N{HEBREW POINT QAMATS}\N{HEBREW POINT QUBUTS}]"
_MARKS = f"[{_SHEVA}-\N{HEBREW POINT METEG}\N{HEBREW POINT SHIN DOT}\N{HEBREW POINT SIN DOT}]*+"
_POINTED_LETTER_PATTERN = re.compile(f"{_LETTER}{_MARKS}")
_POINTED_WORD_PATTERN = re.compile(f"(?:{_LETTER}{_MARKS})+")
_VOWEL_PATTERN = re.compile(_VOWEL)


def _is_vowel_letter(pointed_letter: str) -> bool:
    """Return whether a vav or yod stands for a vowel: it has no vowel point other than holam."""
    return pointed_letter.startswith((_VAV, _YOD)) and not _VOWEL_PATTERN.search(pointed_letter)


def _get_added_letters(previous: str, current: str, following: str) -> str:
    """Return the letters to write after the pointed letter `current`. Its neighbours are "" at the word's ends."""
    added_letters = ""
    is_medial = previous and following and not _is_vowel_letter(previous) and not _is_vowel_letter(following)
    if is_medial and current.startswith((_VAV, _YOD)) and not _is_vowel_letter(current):
        added_letters = current[0]
    has_o_or_u = "\N{HEBREW POINT HOLAM}" in current or "\N{HEBREW POINT QUBUTS}" in current
    is_before_silent_letter = following in ("\N{HEBREW LETTER ALEF}", "\N{HEBREW LETTER HE}")
    if has_o_or_u and not _is_vowel_letter(current) and not is_before_silent_letter:
        return added_letters + _VAV
    is_open_syllable = _SHEVA not in following or _DAGESH in following
    if _HIRIQ in current and is_open_syllable and not following.startswith(_YOD) and not added_letters:
        return _YOD
    return added_letters


def _spell_word(match: re.Match[str]) -> str:
    letters = _POINTED_LETTER_PATTERN.findall(match[0])
    contexts = zip(["", *letters], letters, [*letters[1:], ""], strict=False)
    return "".join(
        current + _get_added_letters(previous, current, following) for previous, current, following in contexts
    )


def spell_hebrew_in_full(text: str) -> str:
    """Return `text` with vav and yod added to its pointed Hebrew words: שֻׁלְחָן gets the letters of שולחן."""
    return _POINTED_WORD_PATTERN.sub(_spell_word, unicodedata.normalize("NFC", text))
