"""A sentence's layout: the differences between its stored words and its text as written.

The stored words record only whether one space follows a token. A layout lists the exceptions, so it is empty for an
ordinary sentence. It is the content of a JSON array whose items are `[token index, kind, text]`. A written form has
a fourth element, its token count. An *entry* is an item without its brackets and its token index.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from sensetag.errors import SensetagError

SPACE_SEPARATOR = "\t"
"""Separates two stored tokens that have a space between them in the running text."""
NO_SPACE_SEPARATOR = "\x1f"
"""Separates two stored words that have no space between them."""

type Span = tuple[int, int]
"""A start offset, and an exclusive stop offset."""

# The kinds of entry. These values are stored.
_GAP = "g"
_FORM = "f"
_PREFIX = "p"
_SUFFIX = "s"
FORM_ENTRY_START = f'"{_FORM}",'
PREFIX_ENTRY_START = f'"{_PREFIX}",'

INVISIBLE_CHARACTERS = "\x00-\x08\x0e-\x1b\x1f\x7f\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
"""The content of a character class: controls and format characters that do not affect spelling, unlike the joiners."""
_INVISIBLE_CHARACTER = re.compile(f"[{INVISIBLE_CHARACTERS}]")
_BLANK_TEXT = re.compile(rf"[\s{INVISIBLE_CHARACTERS}]*")
PRESENTATION_FORMS = "\ufb00-\ufdff\ufe70-\ufefc"
"""The content of a character class: the blocks of ligatures and positional forms."""
_PRESENTATION_FORM = re.compile(f"[{PRESENTATION_FORMS}]")
_WORD_NON_BREAKING_HYPHEN = "\x1e"
_LINE_BREAK_OR_TAB = re.compile("[\t-\r\x1c-\x1f\x85\u2028\u2029]")
_SPAN_TEXT = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


class WrittenToken(NamedTuple):
    """A token and its span in a text. The tokens of a contraction have the same span."""

    word: str
    """The form that searches match."""
    tag: str
    lemma: str
    start: int
    stop: int


class TokenLayout(NamedTuple):
    """The spacing and the layout entries of consecutive tokens."""

    no_space_indices: list[int]
    """The tokens, other than the first, that have nothing before them."""
    entries: list[tuple[int, str]]
    """Each entry, after the index of its token."""


class TextPieces(NamedTuple):
    """Text as written, cut at the bounds of its tokens."""

    pieces: list[str]
    """Token `n` is at index `2 * n + 1`. The even indices have the text before, between and after the tokens."""
    contractions: list[Span]
    """The ranges of tokens that share one span. The first token's piece has their text, and the others are empty."""
    separator: str
    """What separates the text from the next sentence."""

    def compute_token_spans(self) -> list[Span]:
        """Return each token's span in the concatenated pieces."""
        offsets = list(accumulate(map(len, self.pieces)))
        spans = list(zip(offsets[:-1:2], offsets[1::2], strict=True))
        for start, stop in self.contractions:
            spans[start:stop] = [spans[start]] * (stop - start)
        return spans

    def cut_at_spans(self, token_spans: Iterable[Span], width: int | None) -> list[str]:
        """Return the text before the first of `token_spans`, of that span, and so on, up to the text after the last.

        No contraction is cut. `width` is the maximum number of tokens on each side, or None for no limit.
        """
        spans = merge_spans(map(self._include_contractions, token_spans))
        cuts = [cut for start, stop in spans for cut in (2 * start + 1, 2 * stop)]
        first_cut = 0
        last_cut = len(self.pieces)
        if width is not None:
            start, stop = compute_hull(spans)
            start, stop = self._include_contractions((start - width, stop + width))
            if start >= 0:
                first_cut = 2 * start + 1
            last_cut = 2 * stop
        return ["".join(self.pieces[start:stop]) for start, stop in pairwise([first_cut, *cuts, last_cut])]

    def _include_contractions(self, token_span: Span) -> Span:
        start, stop = token_span
        for contraction_start, contraction_stop in self.contractions:
            if contraction_start < start < contraction_stop:
                start = contraction_start
            if contraction_start < stop < contraction_stop:
                stop = contraction_stop
        return start, stop


def clean_word(written_form: str) -> str:
    """Return the form that searches match: NFC, with ligatures expanded, and without invisible characters."""
    if written_form.isascii() and written_form.isalnum():
        return written_form
    word = _INVISIBLE_CHARACTER.sub("", written_form).replace(_WORD_NON_BREAKING_HYPHEN, "-")
    word = _PRESENTATION_FORM.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)
    return unicodedata.normalize("NFC", " ".join(word.split()))


def to_single_line(text: str) -> str:
    """Replace each line break and tab in `text` with a space. Character offsets are unchanged."""
    return _LINE_BREAK_OR_TAB.sub(" ", text)


def format_spans(spans: Iterable[Span]) -> str:
    """Return `spans` as the text of a table cell, such as `4-8 20-23`."""
    return " ".join([f"{start}-{stop}" for start, stop in spans])


def parse_spans(text: str) -> list[Span]:
    """Return the spans in the result of `format_spans`. Raise `ValueError` for any other text."""
    spans = []
    for span_text in text.split():
        match = _SPAN_TEXT.fullmatch(span_text)
        if not match:
            raise ValueError(f"Invalid span {span_text!r}; expected a start and a stop offset, such as 4-8.")
        spans.append((int(match[1]), int(match[2])))
    return spans


def shift_spans(spans: Iterable[Span], distance: int) -> list[Span]:
    """Return `spans` with `distance` added to every offset."""
    return [(start + distance, stop + distance) for start, stop in spans]


def compute_hull(spans: Sequence[Span]) -> Span:
    """Return the smallest span that encloses `spans`, which are in ascending order."""
    return spans[0][0], spans[-1][1]


def are_spans_ordered(spans: Sequence[Span], length: int) -> bool:
    """Return whether there are `spans`, and they are non-empty, apart, in ascending order and within `length`."""
    bounds = [bound for span in spans for bound in span]
    return bool(bounds) and bounds == sorted(set(bounds)) and bounds[0] >= 0 and bounds[-1] <= length


def bracket_spans(text: str, spans: Iterable[Span]) -> str:
    """Return `text` with each of `spans` in square brackets."""
    for start, stop in sorted(spans, reverse=True):
        text = f"{text[:start]}[{text[start:stop]}]{text[stop:]}"
    return text


def merge_spans(spans: Iterable[Span]) -> list[Span]:
    """Return `spans` in ascending order, with those that touch or overlap merged."""
    merged_spans: list[Span] = []
    for start, stop in sorted(spans):
        if merged_spans and start <= merged_spans[-1][1]:
            previous_start, previous_stop = merged_spans[-1]
            merged_spans[-1] = (previous_start, max(previous_stop, stop))
        else:
            merged_spans.append((start, stop))
    return merged_spans


def align_words(text: str, words: Iterable[str]) -> list[Span] | None:
    """Return the span of each of `words`, or None unless `text` consists of them, spaces and invisible characters."""
    spans = []
    offset = 0
    for word in words:
        start = text.find(word, offset)
        if start < 0 or not _BLANK_TEXT.fullmatch(text, offset, start):
            return None
        offset = start + len(word)
        spans.append((start, offset))
    return spans if _BLANK_TEXT.fullmatch(text, offset) else None


@lru_cache(maxsize=4096)
def _encode_entry(kind: str, text: str) -> str:
    return f'"{kind}",{json.dumps(text, ensure_ascii=False)}'


def encode_gap(text: str) -> str:
    """Return the entry of a token that `text` follows. After a sentence's last token, it separates the sentences."""
    return _encode_entry(_GAP, text)


def encode_prefix(text: str) -> str:
    """Return the entry for `text` that is attached to the start of a token, and so belongs to its sentence."""
    return _encode_entry(_PREFIX, text)


def encode_suffix(text: str) -> str:
    """Return the entry for `text` that is attached to the end of a token, and so belongs to its sentence."""
    return _encode_entry(_SUFFIX, text)


def encode_form(text: str, token_count: int = 1) -> str:
    """Return the entry of the first of `token_count` tokens that are together written as `text`."""
    return f"{_encode_entry(_FORM, text)},{token_count}"


def decode_forms(entries: Iterable[str]) -> list[tuple[str, int]]:
    """Return the text and the token count of each of `entries`, which are results of `encode_form`."""
    items = json.loads("[" + ",".join([f"[{entry}]" for entry in entries]) + "]")
    return [(text, token_count) for _, text, token_count in items]


def encode_layout(entries: Iterable[tuple[int, str]]) -> str:
    """Return `Sentence.layout` for `entries`, each of which follows the index of its token."""
    return ",".join([f"[{token_index},{entry}]" for token_index, entry in entries])


def compute_token_layout(text: str, tokens: Sequence[WrittenToken], separator: str = " ") -> TokenLayout:
    """Return the layout that reproduces `text` and `separator` from the words of `tokens`, which must not be empty."""
    no_space_indices = []
    entries = []
    offset = tokens[0].start
    if offset:
        entries.append((0, encode_prefix(text[:offset])))
    # The index and the span of the last token that is not a further part of a contraction.
    form_index = 0
    form_start = -1
    for index, (word, _, _, start, stop) in enumerate(tokens):
        if start == form_start and stop == offset:
            no_space_indices.append(index)
            if entries and entries[-1][0] == form_index and entries[-1][1].startswith(FORM_ENTRY_START):
                entries.pop()
            entries.append((form_index, encode_form(text[start:stop], index + 1 - form_index)))
            continue
        if start < offset:
            raise ValueError(f"Token {index} starts at {start}; expected {offset} or more.")
        if index and (gap := text[offset:start]) != " ":
            if gap:
                entries.append((index - 1, encode_gap(gap)))
            else:
                no_space_indices.append(index)
        if text[start:stop] != word:
            entries.append((index, encode_form(text[start:stop])))
        form_index = index
        form_start = start
        offset = stop
    last_index = len(tokens) - 1
    if offset < len(text):
        entries.append((last_index, encode_suffix(text[offset:])))
    if separator != " ":
        entries.append((last_index, encode_gap(separator)))
    return TokenLayout(no_space_indices=no_space_indices, entries=entries)


def join_words(words: Sequence[str], no_space_indices: Iterable[int]) -> str:
    """Return `Sentence.words` for `words`, of which those at `no_space_indices` have no space before them."""
    separators = ["", *[SPACE_SEPARATOR] * (len(words) - 1)]
    for index in no_space_indices:
        separators[index] = NO_SPACE_SEPARATOR
    return "".join([separator + word for separator, word in zip(separators, words, strict=True)])


def _apply_form(pieces: list[str], start: int, stop: int, text: str) -> bool:
    """Make `text` the written form of the tokens `start:stop`. Return whether they have to share one span."""
    words = pieces[2 * start + 1 : 2 * stop : 2]
    pieces[2 * start + 1 : 2 * stop] = [text, *[""] * (2 * len(words) - 2)]
    if "".join(words) == text:
        pieces[2 * start + 1 : 2 * stop : 2] = words
        return False
    return len(words) > 1


def _apply_layout(pieces: list[str], layout: str) -> TextPieces:
    token_count = len(pieces) // 2
    contractions = []
    separator = " "
    affixes = []
    for token_index, kind, text, *form_token_count in json.loads(f"[{layout}]"):
        if not 0 <= token_index < token_count or not isinstance(text, str):
            raise ValueError(f"Invalid entry for token {token_index} of {token_count}.")
        if kind == _FORM:
            # A truncated sentence may end inside a contraction.
            stop = min(token_index + max(1, *form_token_count), token_count)
            if _apply_form(pieces, token_index, stop, text):
                contractions.append((token_index, stop))
        elif kind != _GAP:
            affixes.append((token_index, kind, text))
        elif token_index == token_count - 1:
            separator = text
        else:
            pieces[2 * token_index + 2] = text
    for token_index, kind, text in affixes:
        if kind == _PREFIX:
            pieces[2 * token_index] += text
        else:
            pieces[2 * token_index + 2] = text + pieces[2 * token_index + 2]
    return TextPieces(pieces, contractions, separator)


def split_into_pieces(words: str, layout: str) -> TextPieces:
    """Return the text of a sentence that has the stored `words` and `layout`."""
    delimited_words = words.replace(SPACE_SEPARATOR, "\t \t").replace(NO_SPACE_SEPARATOR, "\t\t")
    pieces = f"\t{delimited_words}\t".split("\t")
    if not layout:
        return TextPieces(pieces, [], " ")
    try:
        return _apply_layout(pieces, layout)
    except (ValueError, TypeError, RecursionError) as error:
        raise SensetagError(
            "A sentence's stored text is damaged. Check the file (`sensetag check`), or ask for it again."
        ) from error


def is_valid_layout(words: str, layout: str) -> bool:
    """Return whether `layout` can be applied to the stored `words`."""
    try:
        split_into_pieces(words, layout)
    except SensetagError:
        return False
    return True


def concatenate_pieces(sentences: Iterable[TextPieces]) -> TextPieces:
    """Return the text of consecutive `sentences`, with their separators between them."""
    pieces = [""]
    contractions = []
    separator = ""
    for sentence in sentences:
        token_count = len(pieces) // 2
        contractions += [(token_count + start, token_count + stop) for start, stop in sentence.contractions]
        pieces[-1] += separator + sentence.pieces[0]
        pieces += sentence.pieces[1:]
        separator = sentence.separator
    return TextPieces(pieces, contractions, separator)
