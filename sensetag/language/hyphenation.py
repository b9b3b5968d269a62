"""Decide whether a hyphen at the end of a line belongs to a word, from the other words of the same text."""

from collections import Counter
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from sensetag.language.matching import compile_pattern

_WORD = r"[\p{L}\p{M}]+(?:[-‐][\p{L}\p{M}]+)?"
_WORD_BEFORE_HYPHEN = r"(?r)([\p{L}\p{M}]+)[-‐]$"
_FIRST_WORD = r"[\p{L}\p{M}]+"
_RIGHT_TO_LEFT_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "sowie", "en", "of", "og", "och", "eller", "ja")
_MIN_COMPOUND_PART_LENGTH = 3
_MIN_KNOWN_WORD_PROPORTION = 0.2
_MIN_SPLIT_LINE_PROPORTION = 0.025


class HyphenRole(Enum):
    """What a hyphen between the letters of two lines does."""

    WORD_DIVISION = auto()
    """It is not part of the word's spelling."""
    COMPOUND = auto()
    SUSPENDED = auto()
    """It stands for the second part of a compound, as in `pre- and post-war`."""


def _find_word_parts(text: str, next_text: str) -> tuple[str, str] | None:
    """Return the letters before the hyphen that ends `text` and those that start `next_text`, if there are both."""
    if not text.endswith(("-", "‐")):
        return None
    first_match = compile_pattern(_WORD_BEFORE_HYPHEN).match(text)
    second_match = compile_pattern(_FIRST_WORD).match(next_text)
    return (first_match[1], second_match[0]) if first_match and second_match else None


class HyphenClassifier:
    """Classifies line-end hyphens by the words that it has been given."""

    def __init__(self) -> None:
        self._word_counts: Counter[str] = Counter()
        self._is_hyphenated = True

    def add_vocabulary(self, texts: Sequence[str]) -> None:
        """Count the words of the consecutive lines `texts`, except the parts of words that are split over two."""
        split_words = []
        for chunk, chunk_count in Counter(" ".join(texts).lower().split()).items():
            for word in [chunk] if chunk.isalpha() else compile_pattern(_WORD).findall(chunk):
                self._word_counts[word] += chunk_count
        for previous_text, text in pairwise(texts):
            if parts := _find_word_parts(previous_text, text):
                self._word_counts.subtract(map(str.lower, parts))
                split_words.append("".join(parts).lower())
        # Without automatic hyphenation, lines break only at the hyphens of compounds, which are rare.
        known_count = sum(self._word_counts[word] > 0 for word in split_words)
        is_frequent = len(split_words) > _MIN_SPLIT_LINE_PROPORTION * len(texts)
        self._is_hyphenated = is_frequent or known_count > _MIN_KNOWN_WORD_PROPORTION * len(split_words)

    def classify_hyphen(self, text: str, next_text: str) -> HyphenRole | None:
        """Return the role of the hyphen that ends the line `text`, or None if there is none between two letters."""
        parts = _find_word_parts(text, next_text)
        if not parts:
            return None
        first_part, second_part = parts
        is_known = self._word_counts[(first_part + second_part).lower()] > 0
        if second_part in _CONJUNCTIONS and not is_known:
            return HyphenRole.SUSPENDED
        is_in_compound = text[: -len(first_part) - 1].endswith("-") and not is_known
        if not is_in_compound and self._is_one_word(first_part, second_part):
            return HyphenRole.WORD_DIVISION
        return HyphenRole.COMPOUND

    def _is_one_word(self, first_part: str, second_part: str) -> bool:
        joined_count = self._word_counts[(first_part + second_part).lower()]
        compound_count = self._word_counts[f"{first_part}-{second_part}".lower()]
        if joined_count > 0 or compound_count > 0:
            return joined_count >= compound_count
        has_new_capital = second_part[0].isupper() and not (first_part + second_part).isupper()
        if has_new_capital or not self._is_hyphenated or compile_pattern(_RIGHT_TO_LEFT_LETTER).search(second_part):
            return False
        parts = (first_part.lower(), second_part.lower())
        return not all(len(part) >= _MIN_COMPOUND_PART_LENGTH and self._word_counts[part] > 0 for part in parts)
