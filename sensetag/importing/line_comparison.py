"""Decide whether two lines with the same id are the same occurrence."""

import re
import unicodedata

from sensetag.formats.common.spreadsheet_errors import is_spreadsheet_error
from sensetag.formats.common.xml_text import sanitize_xml_text
from sensetag.records.lexicon import split_lemma
from sensetag.records.text.lines import Line

_WORD_CHARACTER_OR_WILDCARD = re.compile(r"[\w?\ufffd]")
_WILDCARDS = "?\ufffd"
"""What a program writes for a character that the output encoding lacks."""


type _LineParts = tuple[str, str, str]
"""The left context, the keyword and the right context."""


def _normalize_parts(parts: _LineParts) -> list[str]:
    """Return `parts` sanitized, in NFC and with whitespace removed."""
    return ["".join(unicodedata.normalize("NFC", sanitize_xml_text(part)).split()) for part in parts]


def _split_without_whitespace(line: Line) -> list[str]:
    return _normalize_parts(line.split_at_keyword())


def has_same_text(first_line: Line, second_line: Line) -> bool:
    """Compare two lines, ignoring whitespace and any context that only the longer one has.

    Their words are compared too, because a tokenised file has *in dem* where the text has *im*.
    """
    if _are_matching_parts(first_line.split_at_keyword(), second_line.split_at_keyword()):
        return True
    return _are_matching_parts(first_line.split_stored_words(), second_line.split_stored_words())


def _are_matching_parts(first_parts: _LineParts, second_parts: _LineParts) -> bool:
    first_left, first_keyword, first_right = _normalize_parts(first_parts)
    second_left, second_keyword, second_right = _normalize_parts(second_parts)
    left_matches = first_left.endswith(second_left) or second_left.endswith(first_left)
    right_matches = first_right.startswith(second_right) or second_right.startswith(first_right)
    return first_keyword == second_keyword and left_matches and right_matches


def _matches_resaved_cell(original: str, cell: str) -> bool:
    """Return whether a spreadsheet may have saved `original` as `cell`."""
    if is_spreadsheet_error(cell):
        return True
    original = original.lower().lstrip("'")
    cell = cell.lower().lstrip("'")
    if _WORD_CHARACTER_OR_WILDCARD.findall(original) == _WORD_CHARACTER_OR_WILDCARD.findall(cell):
        return True
    if len(original) != len(cell):
        return False
    for original_character, character in zip(original, cell, strict=True):
        if character != original_character and (character not in _WILDCARDS or original_character.isascii()):
            return False
    return True


def is_resaved_text(original_line: Line, line: Line) -> bool:
    """Compare two lines, ignoring changes to case and punctuation, error cells, and unencodable characters."""
    original_parts = _split_without_whitespace(original_line)
    return all(map(_matches_resaved_cell, original_parts, _split_without_whitespace(line), strict=True))


def is_same_lemma(first_lemma: str, second_lemma: str) -> bool:
    """Return whether the lemmas are equal, or one is the other's headword with no word class."""
    if first_lemma == second_lemma:
        return True
    first_headword, _ = split_lemma(first_lemma)
    second_headword, _ = split_lemma(second_lemma)
    return first_headword == second_lemma or second_headword == first_lemma
