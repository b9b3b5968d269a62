"""The ways in which a table may count the position of its keywords, and their conversion to code point spans."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import product
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.formats.line_tables.word_evidence import Target, fold_word, is_word_character
from sensetag.language.segmentation import Span, find_word_spans

UNITS = ("characters", "utf-16", "bytes", "tokens", "words")
"""`tokens` are separated by whitespace. `words` are the words and punctuation marks that sensetag finds."""
BASES = ("0-based", "1-based")
ENDS = ("exclusive", "inclusive", "no-end")
"""With `no-end`, every number is the position of one word."""

_CODEC_BY_UNIT = {"utf-16": ("utf-16-le", 2), "bytes": ("utf-8", 1)}
_INTEGER = r"\d{1,9}(?:\.0+(?!\d))?"
_SEPARATORS = r"[\s,;|()\[\]'\"]*"
_RANGE = re.compile(rf"({_INTEGER})\s*(?::|-|–|\.\.)\s*({_INTEGER})(?::00)?")
"""A spreadsheet takes `14:18` for a time, and adds seconds."""
_RANGE_LIST = re.compile(rf"{_SEPARATORS}(?:(?>{_RANGE.pattern}){_SEPARATORS})+")
_INTEGER_LIST = re.compile(rf"{_SEPARATORS}(?:(?>{_INTEGER}){_SEPARATORS})+")
_TOKEN = re.compile(r"\S+")


class OffsetConvention(NamedTuple):
    """One item each of `UNITS`, `BASES` and `ENDS`."""

    unit: str
    base: str
    end: str

    @property
    def name(self) -> str:
        """The value of the `offsets` option that selects it."""
        return ",".join(self)


class Offsets(NamedTuple):
    """The numbers in a row's offset cells."""

    numbers: tuple[int, ...]
    ends: tuple[str, ...]
    """Those of `ENDS` that the cells' syntax allows. Except for `no-end`, `numbers` are starts and ends in turn."""


def list_conventions(option: str | None) -> list[OffsetConvention]:
    """Return the conventions that have every word of `option`, such as `bytes,inclusive`. The usual ones are first."""
    words = {word.strip().lower() for word in (option or "").split(",")} - {""}
    conventions = [OffsetConvention(*choice) for choice in product(UNITS, BASES, ENDS) if words.issubset(choice)]
    if not conventions:
        choices = "; ".join(", ".join(names) for names in (UNITS, BASES, ENDS))
        raise SensetagError(f"The offsets option {option!r} is invalid. Join at most one of each by commas: {choices}.")
    return conventions


def _parse_integers(cell: str) -> list[int] | None:
    if not _INTEGER_LIST.fullmatch(cell):
        return None
    return [int(float(number)) for number in re.findall(_INTEGER, cell)]


def parse_offset_cell(cell: str) -> Offsets | None:
    """Parse `12:17`, `12-17;20-22`, `[[12, 17]]`, `3` or `3,5`. Return None for anything else."""
    if _RANGE_LIST.fullmatch(cell):
        numbers = [int(float(number)) for pair in _RANGE.findall(cell) for number in pair]
        return Offsets(numbers=tuple(numbers), ends=("exclusive", "inclusive"))
    if integers := _parse_integers(cell):
        return Offsets(numbers=tuple(integers), ends=("no-end",) if len(integers) % 2 else ENDS)
    return None


def parse_offset_columns(start_cell: str, end_cell: str | None, length_cell: str | None) -> Offsets | None:
    """Parse a row's starts, with any ends or lengths. Return None if they are invalid."""
    starts = _parse_integers(start_cell)
    if not starts:
        return None
    second_cell = end_cell if end_cell is not None else length_cell
    if second_cell is None:
        return Offsets(numbers=tuple(starts), ends=("no-end",))
    values = _parse_integers(second_cell)
    if not values or len(values) != len(starts):
        return None
    numbers: list[int] = []
    for start, value in zip(starts, values, strict=True):
        numbers += [start, start + value if end_cell is None else value]
    return Offsets(numbers=tuple(numbers), ends=("exclusive",) if end_cell is None else ("exclusive", "inclusive"))


class OffsetRow:
    """A sentence and its offsets, which can be resolved under any convention."""

    def __init__(self, text: str, offsets: Offsets, target: Target) -> None:
        self.text = text
        self.offsets = offsets
        self.target = target

    @cached_property
    def _token_spans(self) -> list[Span]:
        return [match.span() for match in _TOKEN.finditer(self.text)]

    @cached_property
    def _word_spans(self) -> list[Span]:
        return find_word_spans(self.text, "und")

    def resolve_spans(self, convention: OffsetConvention) -> tuple[Span, ...] | None:
        """Return the keyword's code point spans in ascending order, or None if one is not a range in the text."""
        if convention.end not in self.offsets.ends:
            return None
        base = BASES.index(convention.base)
        numbers = [number - base for number in self.offsets.numbers]
        ranges: Sequence[tuple[int, int | None]]
        if convention.end == "no-end":
            ranges = [(number, None) for number in numbers]
        else:
            increment = 1 if convention.end == "inclusive" else 0
            ranges = [(start, end + increment) for start, end in zip(numbers[::2], numbers[1::2], strict=True)]
        spans = set()
        for start, stop in ranges:
            if start < 0 or (stop is not None and stop <= start):
                return None
            span = self._resolve_range(convention.unit, start, stop)
            if span is None:
                return None
            spans.add(span)
        return tuple(sorted(spans))

    def _resolve_range(self, unit: str, start: int, stop: int | None) -> Span | None:
        if unit in ("tokens", "words"):
            token_spans = self._token_spans if unit == "tokens" else self._word_spans
            stop = stop or start + 1
            if stop > len(token_spans):
                return None
            return self._trim_punctuation(token_spans[start][0], token_spans[stop - 1][1])
        first_offset = self._convert_offset(unit, start)
        if first_offset is None or first_offset >= len(self.text):
            return None
        last_offset = self._find_word_end(first_offset) if stop is None else self._convert_offset(unit, stop)
        return None if last_offset is None else (first_offset, last_offset)

    def _convert_offset(self, unit: str, offset: int) -> int | None:
        """Return the code point offset, or None if `offset` is beyond the text or inside a character."""
        if unit == "characters" or self.text.isascii():
            return offset if offset <= len(self.text) else None
        codec, unit_bytes = _CODEC_BY_UNIT[unit]
        encoded_text = self.text.encode(codec)
        if offset * unit_bytes > len(encoded_text):
            return None
        try:
            return len(encoded_text[: offset * unit_bytes].decode(codec))
        except UnicodeDecodeError:
            return None

    def _find_word_end(self, start: int) -> int:
        """Return the end of the row's keyword if that is at `start`, and otherwise of the word there."""
        word_end = next((stop for _, stop in self._word_spans if stop > start), start + 1)
        for word in (self.target.form, self.target.headword):
            if start + len(word) > word_end and fold_word(self.text[start : start + len(word)]) == word:
                return next((stop for _, stop in self._word_spans if stop >= start + len(word)), word_end)
        return word_end

    def _trim_punctuation(self, start: int, stop: int) -> Span:
        """Exclude the punctuation that is attached to a token, unless it is part of the word that the row names."""
        word_offsets = [offset for offset in range(start, stop) if is_word_character(self.text[offset])]
        if not word_offsets or fold_word(self.text[start:stop]) in self.target:
            return start, stop
        return word_offsets[0], word_offsets[-1] + 1
