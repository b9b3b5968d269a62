"""Join the lines of a PDF into paragraphs, across columns and pages, and rejoin hyphenated words."""

import statistics
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from sensetag.formats.corpora.documents.pdf_bidi import is_mainly_right_to_left
from sensetag.formats.corpora.documents.pdf_lines import PdfLine
from sensetag.formats.corpora.documents.pdf_margins import is_small_print
from sensetag.formats.corpora.word_counts import UNSPACED_LETTER, WIDE_CHARACTER, count_words
from sensetag.language.hyphenation import HyphenClassifier, HyphenRole

_SENTENCE_END = regex.compile(r"""[\p{Sentence_Terminal}…:][\p{Pe}\p{Pf}\p{Pi}"']*$""")
_BULLET = regex.compile(r"[•◦▪▫■●○‣]")
_UNSPACED_CHARACTER = regex.compile(rf"{UNSPACED_LETTER}|{WIDE_CHARACTER}")
_UNSPACED_BOUNDARY = regex.compile(rf"{UNSPACED_LETTER}{{2}}|{WIDE_CHARACTER}")
_UNSPACED_LINE_END = regex.compile(r"(?r)[^\s-](?:--?|[‐־–—/])$")
_SOFT_HYPHEN = "\xad"
_NEIGHBOUR_LINES = 5
_MIN_FULL_LINE_WORDS = 3
_FIRST_WORD_MARGIN = 1.5
"""Characters differ in width, so a line is short only if this multiple of the next word's width would fit."""
_UNSPACED_WORD_LENGTH = 3
_MAX_LEADING_PROPORTION = 1.25
_MAX_FONT_SIZE_RATIO = 1.15


class _LaidOutLine(NamedTuple):
    line: PdfLine
    indent: float
    """The distance from the column's start edge, which is on the right in right-to-left text."""
    free_width: float
    """The distance to the column's end edge."""
    follows_gap: bool


class LineJoiner:
    """Joins consecutive lines."""

    def __init__(self) -> None:
        self.removed_hyphen_count = 0
        self.hyphen_classifier = HyphenClassifier()

    def join_lines(self, texts: Sequence[str]) -> str:
        """Return the paragraph that consists of `texts`."""
        fragments = [self._terminate_line(text, next_text) for text, next_text in pairwise(texts)]
        return "".join([*fragments, texts[-1]])

    def _terminate_line(self, text: str, next_text: str) -> str:
        """Return `text` with what separates it from `next_text`."""
        if text.endswith(_SOFT_HYPHEN):
            return text[:-1]
        hyphen_role = self.hyphen_classifier.classify_hyphen(text, next_text)
        if hyphen_role is HyphenRole.SUSPENDED:
            return f"{text} "
        if hyphen_role is HyphenRole.WORD_DIVISION:
            self.removed_hyphen_count += 1
            return text[:-1]
        if text.endswith("-") and next_text.startswith("-"):
            return text
        is_unspaced = _UNSPACED_BOUNDARY.search(text[-1] + next_text[0])
        return text if is_unspaced or _UNSPACED_LINE_END.search(text) else f"{text} "


class ParagraphBuilder:
    """Receives pages in order. A page's footnotes follow the paragraph that they interrupt."""

    def __init__(self, joiner: LineJoiner) -> None:
        self._joiner = joiner
        self._open_lines: list[_LaidOutLine] = []
        self._pending_footnotes: list[str] = []

    def add_page(self, lines: Sequence[PdfLine], body_font_size: float) -> Iterator[str]:
        """Yield the paragraphs that end on the page."""
        body_line_count = len(lines)
        while body_line_count and is_small_print(lines[body_line_count - 1], body_font_size):
            body_line_count -= 1
        body_line_count = body_line_count or len(lines)
        yield from self._add_lines(lines[:body_line_count])
        footnote_builder = ParagraphBuilder(self._joiner)
        self._pending_footnotes += footnote_builder._add_lines(lines[body_line_count:])
        self._pending_footnotes += footnote_builder.end_paragraph()

    def end_paragraph(self) -> Iterator[str]:
        """Yield the open paragraph, and the footnotes that were held back."""
        if self._open_lines:
            yield self._joiner.join_lines([laid_out.line.text for laid_out in self._open_lines])
        yield from self._pending_footnotes
        self._open_lines = []
        self._pending_footnotes = []

    def _add_lines(self, lines: Sequence[PdfLine]) -> Iterator[str]:
        for laid_out in _lay_out_lines(lines):
            if self._open_lines and not _is_continuation(self._open_lines[-1], laid_out):
                yield from self.end_paragraph()
            self._open_lines.append(laid_out)


def _is_same_column(first: PdfLine, second: PdfLine) -> bool:
    return first.left < second.right and second.left < first.right


def _measure_leading(first: PdfLine, second: PdfLine) -> float:
    """Return the distance between the baselines in font sizes, or 0 if `second` is not below `first`."""
    if not _is_same_column(first, second):
        return 0
    return max(0, first.bottom - second.bottom) / max(1, second.font_size)


def _lay_out_lines(lines: Sequence[PdfLine]) -> Iterator[_LaidOutLine]:
    """Yield each line with its position in the column that its neighbours form."""
    is_right_to_left = is_mainly_right_to_left("".join(line.text for line in lines))
    leadings = [0, *(_measure_leading(first, second) for first, second in pairwise(lines))]
    usual_leading = statistics.median_low([leading for leading in leadings if leading] or [0])
    for index, line in enumerate(lines):
        neighbours = lines[max(0, index - _NEIGHBOUR_LINES) : index + _NEIGHBOUR_LINES + 1]
        column = [line, *(neighbour for neighbour in neighbours if _is_same_column(line, neighbour))]
        left_width = line.left - min(neighbour.left for neighbour in column)
        right_width = max(neighbour.right for neighbour in column) - line.right
        yield _LaidOutLine(
            line=line,
            indent=right_width if is_right_to_left else left_width,
            free_width=left_width if is_right_to_left else right_width,
            follows_gap=leadings[index] > _MAX_LEADING_PROPORTION * usual_leading,
        )


def _is_full(previous: _LaidOutLine, line: PdfLine) -> bool:
    """Return whether the first word of `line` would not have fitted on the `previous` line."""
    word_length = len(line.text.split()[0])
    if _UNSPACED_CHARACTER.search(line.text[:word_length]):
        word_length = _UNSPACED_WORD_LENGTH
    word_width = (word_length + 1) * (line.right - line.left) / len(line.text)
    has_room = previous.free_width > _FIRST_WORD_MARGIN * word_width + line.font_size
    return not has_room and count_words(previous.line.text) >= _MIN_FULL_LINE_WORDS


def _is_continuation(previous: _LaidOutLine, current: _LaidOutLine) -> bool:
    """Return whether `current` continues the paragraph of the `previous` line."""
    previous_text = previous.line.text
    line = current.line
    smaller_size, larger_size = sorted((previous.line.font_size, line.font_size))
    if _BULLET.match(line.text):
        return False
    is_full = _is_full(previous, line)
    ends_sentence = bool(_SENTENCE_END.search(previous_text[-8:]))
    has_same_font = larger_size <= _MAX_FONT_SIZE_RATIO * smaller_size
    if line.text[0].islower() and not ends_sentence:
        return is_full or (has_same_font and not current.follows_gap)
    if current.follows_gap or not is_full or not has_same_font:
        return False
    is_indented = current.indent > previous.indent + line.font_size / 2
    return not (ends_sentence and is_indented)
