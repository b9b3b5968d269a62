"""Find the tokens and sentences of running text. Offsets count code points."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

type Span = tuple[int, int]

UNSPACED_LETTERS = r"[[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]&&[\p{L}\p{M}\p{Nl}]]"
"""A `regex` character class: the letters of the scripts that put no spaces between words."""
_TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.")
"""CLDR lists abbreviations for only seven languages, and its English list lacks "Dr."."""


@cache
def _compile_token_pattern() -> Any:
    """Return a pattern that matches a token or, as the group `unspaced`, a run of words without spaces.

    Unlike `re`, `regex` treats vowel signs and joiners as word characters.
    """
    import regex

    letters = rf"[\w--{UNSPACED_LETTERS}]+"
    # Hebrew abbreviations have a gershayim, often typed as a quotation mark, before their last letter.
    connector = r"(?:[-'’\N{SOFT HYPHEN}]|[\"״](?<=\p{Hebrew}.)(?=\p{Hebrew}\M))"
    unspaced_run = rf"(?P<unspaced>{UNSPACED_LETTERS}[{UNSPACED_LETTERS}\p{{M}}]*)"
    return regex.compile(
        rf"{letters}(?:{connector}{letters})*|{unspaced_run}|``|''|\p{{GCB=Prepend}}+(?=\s)|(?=\S)\X", regex.V1
    )


@cache
def _compile_unspaced_pattern() -> Any:
    import regex

    return regex.compile(UNSPACED_LETTERS, regex.V1)


def has_unspaced_letters(text: str) -> bool:
    """Return whether `text` has a letter of Chinese, Japanese, Thai or another script without spaces."""
    return not text.isascii() and _compile_unspaced_pattern().search(text) is not None


def _iter_segment_spans(segments: Iterable[str], offset: int) -> Iterator[Span]:
    """Yield the spans of consecutive `segments`. ICU's own offsets count UTF-16 code units."""
    for segment in segments:
        yield offset, offset + len(segment)
        offset += len(segment)


def find_word_spans(text: str, locale: str) -> list[Span]:
    """Return the span of each token of `text`. ICU's dictionaries split the scripts that have no spaces."""
    spans: list[Span] = []
    for match in _compile_token_pattern().finditer(text):
        if match.lastgroup:
            from icu4py.breakers import WordBreaker

            spans.extend(_iter_segment_spans(WordBreaker(match[0], locale), match.start()))
        else:
            spans.append(match.span())
    return spans


def _ends_with_abbreviation(sentence: str) -> bool:
    """Return whether `sentence` ends in a title, or in one cased letter and a full stop, as "J." and "e.g." do."""
    if sentence.endswith(_TITLES):
        return True
    before, letter, terminator = tuple(sentence[-3:].rjust(3))
    return terminator == "." and letter.swapcase() != letter and not before.isalnum() and before not in "'’-"


def find_sentence_spans(text: str, locale: str) -> list[Span]:
    """Return the span of each sentence of a paragraph, without surrounding whitespace.

    A line break is not a boundary. Neither is the full stop after an initial or one of CLDR's abbreviations.
    """
    import regex
    from icu4py.breakers import SentenceBreaker

    single_line = regex.sub(r"[\p{Sentence_Break=Sep}\r\n\p{Cs}]", " ", text)
    spans: list[Span] = []
    is_continued = False
    for start, stop in _iter_segment_spans(SentenceBreaker(single_line, f"{locale}@ss=standard"), 0):
        segment = text[start:stop]
        sentence = segment.strip()
        if not sentence:
            continue
        start += len(segment) - len(segment.lstrip())
        stop = start + len(sentence)
        if is_continued:
            start, _ = spans.pop()
        spans.append((start, stop))
        is_continued = _ends_with_abbreviation(sentence)
    return spans
