"""Measure how well a part of a sentence fits the word that a row says it should be."""

import re
import unicodedata
from collections.abc import Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

from sensetag.language.matching import normalize_spelling
from sensetag.language.segmentation import Span, has_unspaced_letters

_NEGATIVE_CLITIC = re.compile(r"n['’]t\b", re.IGNORECASE)
"""English data sets count it as a word, so their keyword in *doesn't* is *does*."""
_MIN_SIMILARITY = 0.6
_PREFIX_LENGTH = 3
_CACHE_SIZE = 1 << 16


class Target(NamedTuple):
    """What a row says about its keyword. Both fields are folded by `fold_word`, and either may be empty."""

    headword: str
    form: str
    """The cell of the keyword column, which some data sets fill with the lemma."""


class Fit(IntEnum):
    """The evidence that some spans are a row's keyword, from none to the strongest."""

    NONE = 0
    WHOLE_WORDS = 1
    STEM = 2
    """The headword, as part of a longer word."""
    PARTLY_SIMILAR = 3
    """A word that resembles the headword or one of its words, but too many or too few words."""
    SIMILAR = 4
    HEADWORD = 5
    FORM = 6


@lru_cache(_CACHE_SIZE)
def fold_word(text: str) -> str:
    """Return `text` without case or optional marks, and with single spaces between its words."""
    # Turkish and Azerbaijani pair their dotted and dotless i differently.
    folded_text = normalize_spelling(text).casefold().replace("i\u0307", "i").replace("\u0131", "i")
    return " ".join(folded_text.replace("_", " ").split())


@lru_cache(_CACHE_SIZE)
def is_word_character(character: str) -> bool:
    """Return whether `character` is a letter, a digit or a combining mark."""
    return unicodedata.category(character)[0] in "LNM"


@lru_cache(_CACHE_SIZE)
def _are_joined(first: str, second: str) -> bool:
    """Return whether two adjacent characters certainly belong to one word."""
    if unicodedata.category(second)[0] == "M":
        return True
    return is_word_character(first) and is_word_character(second) and not has_unspaced_letters(first + second)


def is_word_boundary(text: str, offset: int) -> bool:
    """Return whether a word may start or end at `offset`. In a script without spaces, one may do so anywhere."""
    if offset in (0, len(text)) or not _are_joined(text[offset - 1], text[offset]):
        return True
    return bool(_NEGATIVE_CLITIC.match(text, offset))


def _is_whole_words(text: str, span: Span) -> bool:
    start, stop = span
    has_word_edges = is_word_character(text[start]) and is_word_character(text[stop - 1])
    return has_word_edges and is_word_boundary(text, start) and is_word_boundary(text, stop)


def shares_prefix(word: str, headword: str) -> bool:
    """Return whether two folded words start with the same letters, as most forms of one lemma do."""
    min_length = 1 if has_unspaced_letters(headword) else min(_PREFIX_LENGTH, len(headword))
    return bool(headword) and len(commonprefix([word, headword])) >= min_length  # noqa: RUF071


@lru_cache(_CACHE_SIZE)
def is_similar(word: str, headword: str) -> bool:
    """Return whether the folded `word` may be a form of `headword`, judging by their letters."""
    if not headword:
        return False
    if shares_prefix(word, headword) or (len(headword) >= _PREFIX_LENGTH and headword in word):
        return True
    return SequenceMatcher(a=word, b=headword, autojunk=False).ratio() >= _MIN_SIMILARITY


def measure_fit(text: str, spans: Sequence[Span], target: Target) -> Fit:
    """Return the evidence that `spans`, which are non-empty ranges within `text`, are the keyword."""
    parts = [text[start:stop] for start, stop in spans]
    if any(part != part.strip() for part in parts):
        return Fit.NONE
    folded_parts = [fold_word(part) for part in parts]
    keyword = " ".join(folded_parts)
    if keyword == target.form != target.headword:
        return Fit.FORM
    has_boundaries = all(is_word_boundary(text, offset) for span in spans for offset in span)
    if keyword == target.headword:
        return Fit.HEADWORD if has_boundaries else Fit.STEM
    if not all(_is_whole_words(text, span) for span in spans):
        return Fit.NONE
    if _is_inflected_form(folded_parts, target.headword):
        return Fit.SIMILAR
    if any(is_similar(word, target.headword) for word in keyword.split()):
        return Fit.PARTLY_SIMILAR
    return Fit.WHOLE_WORDS


def _is_inflected_form(parts: Sequence[str], headword: str) -> bool:
    """Return whether `parts` resemble `headword` word for word, as a separated verb, or as several occurrences."""
    words = " ".join(parts).split()
    headword_words = headword.split()
    if len(words) == len(headword_words):
        return all(map(is_similar, words, headword_words, strict=True))
    if len(words) != len(parts) or len(headword_words) != 1:
        return False
    particle = words[-1]
    is_separated = len(words) == 2 and headword.startswith(particle) and is_similar(words[0], headword[len(particle) :])
    return is_separated or all(shares_prefix(word, headword) for word in words)


def are_repeated_occurrences(text: str, spans: Sequence[Span], target: Target) -> bool:
    """Return whether each of several `spans` is the one-word headword again, rather than a part of one keyword."""
    if len(spans) < 2 or " " in target.headword or has_unspaced_letters(target.headword):
        words = {fold_word(text[start:stop]) for start, stop in spans}
        return len(spans) > 1 and words == {target.headword}
    return all(shares_prefix(fold_word(text[start:stop]), target.headword) for start, stop in spans)
