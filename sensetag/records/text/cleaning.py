"""Remove typesetting artefacts from running text for a tokeniser, and map its offsets back to the text as written."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from sensetag.language.hyphenation import HyphenClassifier, HyphenRole
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.text.layout import INVISIBLE_CHARACTERS, PRESENTATION_FORMS, Span, clean_word

_LETTER = r"[^\W\d_]"
_BLANK = rf"(?:[^\S\x1e]|[{INVISIBLE_CHARACTERS}])"
_BLANK_RUN = re.compile(f"{_BLANK}*")
_LINE_END_HYPHENS = "\u2010\xad-"
_PRESENTATION_FORM = re.compile(f"[{PRESENTATION_FORMS}]")
_TRIMMED_TEXT = re.compile(r"\S(?:.*\S)?")
# `re` searches fastest for a pattern that starts with a character class. Each alternative looks back at that character.
_ARTEFACT = re.compile(
    rf"[\s_{INVISIBLE_CHARACTERS}{PRESENTATION_FORMS}\u2010-](?!(?<= )[!-~])(?:"
    rf"(?P<hyphen>(?<={_LETTER}[{_LINE_END_HYPHENS}]) *\n *(?={_LETTER}))"
    rf"|(?P<blank>(?<={_BLANK})(?:{_BLANK}+|(?<! )))"
    r"""|(?P<emphasis>(?<=_)(?<!\w_)_?(?=["'“‘(]?[^\W_])|(?:(?<=[^\W_]_)|(?<=\w[.,;:!?"'”’)]_))_?(?!\w))"""
    rf"|(?<=[\x1e{PRESENTATION_FORMS}]))"
)
_MAX_WORD_CHARACTERS = 60


class _Edit(NamedTuple):
    """The replacement of a span of the text as written."""

    start: int
    stop: int
    replacement: str


@cache
def _compile_grapheme_pattern() -> Any:
    import regex

    return regex.compile(r"\X")


class CleanText:
    """Paragraphs with single spaces, in NFC, and without ligatures, invisible characters or line-end hyphenation.

    Underscores that mark emphasis, as in `_field_`, are removed too. Each paragraph that has any text left is followed
    by one space in `text`. Offsets in `written_text` count from the start of the first paragraph.
    """

    def __init__(self, written_paragraphs: Sequence[str]) -> None:
        self.written_text = "".join(written_paragraphs)
        self.paragraphs: list[str] = []
        self.edit_starts: list[int] = []
        """The offset in `text` at which each replacement starts."""
        self.edit_stops: list[int] = []
        self._written_edit_stops: list[int] = []
        self._length = 0

        paragraph_start = 0
        previous_stop = 0
        for paragraph in written_paragraphs:
            start, stop = _find_visible_span(paragraph)
            if start < stop:
                self._record_paragraph_gap(previous_stop, paragraph_start + start)
                self.paragraphs.append(self._clean_paragraph(paragraph[start:stop], paragraph_start + start))
                previous_stop = paragraph_start + stop
            else:
                self.paragraphs.append("")
            paragraph_start += len(paragraph)
        self._record_paragraph_gap(previous_stop, paragraph_start)
        self.text = "".join([f"{paragraph} " for paragraph in self.paragraphs if paragraph])

    def find_written_span(self, start: int, stop: int) -> Span:
        """Return the span in `written_text` of the token `start:stop` of `text`, without removed characters around it.

        If several tokens come from one written character, the first has that character, and the others are empty.
        """
        edit_index = bisect_right(self.edit_stops, start)
        written_start = self._convert_offset(start, edit_index)
        return written_start, max(written_start, self._convert_offset(stop, bisect_left(self.edit_starts, stop)))

    def list_replaced_gaps(self) -> list[str]:
        """Return, for each edit, the white space that it replaces with one space, or "" if it does something else."""
        gaps = []
        shift = 0
        for start, stop, written_stop in zip(self.edit_starts, self.edit_stops, self._written_edit_stops, strict=True):
            replaced_text = self.written_text[start + shift : written_stop]
            gaps.append(replaced_text if replaced_text.isspace() and self.text[start:stop] == " " else "")
            shift = written_stop - stop
        return gaps

    def split_at_edited_spaces(self) -> Iterator[Span]:
        """Yield the non-empty spans of `text` between the spaces that replace other text, without outer spaces."""
        edits = zip(self.edit_starts, self.edit_stops, strict=True)
        space_offsets = [start for start, stop in edits if self.text[start:stop] == " "]
        for start, stop in pairwise([0, *space_offsets, len(self.text)]):
            if match := _TRIMMED_TEXT.search(self.text, start, stop):
                yield match.span()

    def _convert_offset(self, offset: int, edit_count: int) -> int:
        """Return the written offset for `offset`, which follows the first `edit_count` replacements or is in one."""
        if edit_count < len(self.edit_starts) and self.edit_starts[edit_count] < offset:
            return self._written_edit_stops[edit_count]
        if not edit_count:
            return offset
        return self._written_edit_stops[edit_count - 1] + max(0, offset - self.edit_stops[edit_count - 1])

    def _record_edit(self, written_stop: int, length: int) -> None:
        """Record that the next `length` characters of `text` replace written text that ends at `written_stop`."""
        self.edit_starts.append(self._length)
        self._length += length
        self.edit_stops.append(self._length)
        self._written_edit_stops.append(written_stop)

    def _record_paragraph_gap(self, start: int, stop: int) -> None:
        replacement = " " if self._length else ""
        if self.written_text[start:stop] == replacement:
            self._length += len(replacement)
        else:
            self._record_edit(stop, len(replacement))

    def _clean_paragraph(self, paragraph: str, paragraph_start: int) -> str:
        pieces = []
        offset = 0
        for start, stop, replacement in self._find_edits(paragraph):
            pieces += [paragraph[offset:start], replacement]
            self._length += start - offset
            self._record_edit(paragraph_start + stop, len(replacement))
            offset = stop
        self._length += len(paragraph) - offset
        return "".join([*pieces, paragraph[offset:]])

    def _find_edits(self, paragraph: str) -> list[_Edit]:
        """Return the edits of `paragraph`, in ascending order."""
        edits = []
        if _may_have_artefacts(paragraph):
            edits = list(map(self._build_edit, _ARTEFACT.finditer(paragraph)))
        if unicodedata.is_normalized("NFC", paragraph):
            return edits
        gap_starts = [0, *(edit.stop for edit in edits)]
        gap_stops = [*(edit.start for edit in edits), len(paragraph)]
        for start, stop in zip(gap_starts, gap_stops, strict=True):
            edits += _find_composition_edits(paragraph, start, stop)
        return sorted(edits)

    def _build_edit(self, match: re.Match[str]) -> _Edit:
        start, stop = match.span()
        match match.lastgroup:
            case "hyphen":
                return self._build_line_end_edit(match.string, start, stop)
            case "blank":
                return _Edit(start, stop, " " if _separates_words(match) else "")
            case "emphasis":
                return _Edit(start, stop, "")
        return _Edit(start, stop, clean_word(match[0]))

    @cached_property
    def _hyphen_classifier(self) -> HyphenClassifier:
        classifier = HyphenClassifier()
        classifier.add_vocabulary([line.strip() for line in self.written_text.split("\n")])
        return classifier

    def _build_line_end_edit(self, text: str, start: int, stop: int) -> _Edit:
        """Return the edit of `text[start:stop]`, which is a hyphen and a line break between two letters."""
        if text[start] == "\xad":
            return _Edit(start, stop, "")
        line_end = text[max(0, start - _MAX_WORD_CHARACTERS) : start + 1]
        role = self._hyphen_classifier.classify_hyphen(line_end, text[stop : stop + _MAX_WORD_CHARACTERS])
        if role is HyphenRole.WORD_DIVISION:
            return _Edit(start, stop, "")
        return _Edit(start + 1, stop, " " if role is HyphenRole.SUSPENDED else "")


def is_clean(text: str) -> bool:
    """Return whether `text` certainly needs no cleaning, except for a space at either end. This is a fast test."""
    return not _may_have_artefacts(text) and unicodedata.is_normalized("NFC", text)


def _may_have_artefacts(text: str) -> bool:
    if "  " in text or "_" in text or not text.isprintable():
        return True
    return not text.isascii() and _PRESENTATION_FORM.search(text) is not None


def _find_visible_span(text: str) -> Span:
    """Return the span of `text` without the white space and invisible characters at its ends."""
    leading_match = _BLANK_RUN.match(text)
    trailing_match = _BLANK_RUN.match(text[::-1])
    assert leading_match and trailing_match
    return leading_match.end(), len(text) - trailing_match.end()


def _separates_words(blank_run: re.Match[str]) -> bool:
    """Return whether `blank_run` has white space. In a script without spaces, a line may end inside a word."""
    if blank_run[0] == "\n":
        start, stop = blank_run.span()
        text = blank_run.string
        return not (has_unspaced_letters(text[start - 1]) and has_unspaced_letters(text[stop]))
    return any(map(str.isspace, blank_run[0].replace("\x1f", "")))


def _find_composition_edits(text: str, start: int, stop: int) -> Iterator[_Edit]:
    """Yield an edit for each grapheme cluster in `text[start:stop]` that is not in NFC."""
    for match in _compile_grapheme_pattern().finditer(text, start, stop):
        composed = unicodedata.normalize("NFC", match[0])
        if composed != match[0]:
            yield _Edit(match.start(), match.end(), composed)
