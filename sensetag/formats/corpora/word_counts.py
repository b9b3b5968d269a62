"""Estimate how much running text a string holds, in scripts with and without spaces."""

import regex

UNSPACED_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
"""A pattern for `regex` that matches a letter of a script that is written without spaces."""
WIDE_CHARACTER = r"(?:(?!\p{Hangul})[\p{East_Asian_Width=W}\p{East_Asian_Width=F}])"
"""A pattern for `regex` that matches a Chinese or Japanese letter or punctuation mark."""

_TAG = regex.compile("<[^<>]*>")
_WORD = regex.compile(rf"{UNSPACED_LETTER}{{1,2}}|\w(?:(?!{UNSPACED_LETTER})\S)*")
_RUNNING_TEXT = regex.compile(rf"(?<![^\t ])[^\t =|]++(?: ++[^\t =|]++){{3}}|{UNSPACED_LETTER}{{8}}")


def count_words(text: str) -> int:
    """Return the number of words in `text`. Two letters of a script without spaces count as one word."""
    return len(_WORD.findall(text))


def strip_tags(markup: str) -> str:
    """Return `markup` with a space instead of each tag."""
    return _TAG.sub(" ", markup)


def is_running_text(text: str) -> bool:
    """Return whether `text` has four consecutive words."""
    return bool(_RUNNING_TEXT.search(text))
