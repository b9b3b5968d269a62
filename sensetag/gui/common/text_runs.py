"""Lay out a line's text, as written, in three runs: before, in and after the keyword column."""

import unicodedata
from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QTextCharFormat, QTextLayout, QTextOption

from sensetag.gui.common import theme
from sensetag.language.segmentation import has_unspaced_letters
from sensetag.records.text.layout import to_single_line
from sensetag.records.text.lines import Line

_CONTEXT_TOKEN_COUNT = 26


def format_display_tokens(line: Line) -> list[str]:
    """Return each token as it is written, on one line and with the characters that follow it.

    If the tokens of a contraction share their characters, the keyword's token has them, or else the first token.
    """
    text = to_single_line(line.text)
    starts = [start for start, _ in line.compute_token_spans()]
    keyword_indexes = set(line.keyword_indices)
    owner_by_start: dict[int, int] = {}
    for token_index, start in enumerate(starts):
        if start not in owner_by_start or token_index in keyword_indexes:
            owner_by_start[start] = token_index
    tokens = [""] * len(starts)
    stops = [*list(owner_by_start)[1:], len(text)]
    for (start, token_index), stop in zip(owner_by_start.items(), stops, strict=True):
        tokens[token_index] = text[start:stop]
    return tokens


def _is_inside_word(tokens: Sequence[str], boundary_index: int) -> bool:
    """Return whether the boundary before the token at `boundary_index` is inside one written word."""
    previous_character = "".join(tokens[max(0, boundary_index - 3) : boundary_index])[-1:]
    characters = previous_character + "".join(tokens[boundary_index : boundary_index + 3])[:1]
    has_only_letters = all(unicodedata.category(character)[0] in "LM" for character in characters)
    return len(characters) == 2 and has_only_letters and not has_unspaced_letters(characters)


def find_column_range(line: Line, tokens: Sequence[str]) -> range:
    """Return the tokens of the keyword column: the keyword's first span, with any clitics that are attached to it.

    A written word is never divided between two runs, because Arabic letters would not join.
    """
    start, stop = line.spans[0]
    while _is_inside_word(tokens, start):
        start -= 1
    while _is_inside_word(tokens, stop):
        stop += 1
    return range(start, stop)


def _count_utf16_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


class TextRun:
    """Consecutive tokens laid out on one line. Offsets are in UTF-16 code units, as Qt counts them.

    Args:
        line_tokens: The result of `format_display_tokens`.
        token_indexes: The run's tokens.
        keyword_indexes: The tokens of the line's keyword, which are bold and have the accent colour.
        font: The font of the other tokens.
        right_to_left: The direction of the run.
    """

    def __init__(
        self,
        line_tokens: Sequence[str],
        token_indexes: range,
        keyword_indexes: Collection[int],
        font: QFont,
        right_to_left: bool,
    ) -> None:
        self._tokens = line_tokens[token_indexes.start : token_indexes.stop]
        self.token_indexes = range(token_indexes.start, token_indexes.start + len(self._tokens))
        self.keyword_indexes = [index for index in keyword_indexes if index in self.token_indexes]
        self._offsets = list(accumulate(map(_count_utf16_units, self._tokens), initial=0))
        option = QTextOption(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignAbsolute)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        option.setTextDirection(Qt.LayoutDirection.RightToLeft if right_to_left else Qt.LayoutDirection.LeftToRight)
        self.layout = QTextLayout("".join(self._tokens).rstrip(), font)
        self.layout.setTextOption(option)
        self.layout.setCacheEnabled(True)
        if self.keyword_indexes and not font.bold():
            bold_format = QTextCharFormat()
            bold_format.setFontWeight(QFont.Weight.Bold)
            self.layout.setFormats(self._build_keyword_ranges(bold_format))
        self.layout.beginLayout()
        self.text_line = self.layout.createLine()
        self.layout.endLayout()
        self.width = round(self.text_line.naturalTextWidth())

    def _build_keyword_ranges(self, text_format: QTextCharFormat) -> list[QTextLayout.FormatRange]:
        format_ranges = []
        for token_index in self.keyword_indexes:
            index = token_index - self.token_indexes.start
            format_range = QTextLayout.FormatRange()
            format_range.start = self._offsets[index]
            format_range.length = _count_utf16_units(self._tokens[index].rstrip())
            format_range.format = text_format
            format_ranges.append(format_range)
        return format_ranges

    def draw_text(self, painter: QPainter, x: float, baseline: float) -> None:
        """Draw the run, with its left edge at `x`."""
        colours = theme.get_theme_colours()
        is_all_keyword = len(self.keyword_indexes) == len(self._tokens)
        selections = []
        if self.keyword_indexes and not is_all_keyword:
            # Unlike a format, a selection changes the colour without shaping its letters separately.
            accent_format = QTextCharFormat()
            accent_format.setForeground(QColor(colours.accent))
            selections = self._build_keyword_ranges(accent_format)
        painter.setPen(QColor(colours.accent if is_all_keyword else colours.text))
        self.layout.draw(painter, QPointF(x, baseline - self.text_line.ascent()), selections)

    def find_token(self, x: float) -> int | None:
        """Return the index in the line of the token at `x`, which is relative to the run, or None."""
        if not 0 <= x < self.width:
            return None
        offset = self.text_line.xToCursor(x, self.text_line.CursorPosition.CursorOnCharacter)
        return self.token_indexes.start + min(bisect_right(self._offsets, offset), len(self._tokens)) - 1

    def get_token_extent(self, token_index: int) -> tuple[int, int]:
        """Return the x coordinates of a token's left and right edges, relative to the run."""
        index = token_index - self.token_indexes.start
        start_offset = self._offsets[index]
        start_x = self._get_cursor_x(start_offset)
        stop_x = self._get_cursor_x(start_offset + _count_utf16_units(self._tokens[index].rstrip()))
        return min(start_x, stop_x), max(start_x, stop_x)

    def _get_cursor_x(self, offset: int) -> int:
        return round(self.text_line.cursorToX(offset)[0])  # type: ignore[index]


class LineRuns(NamedTuple):
    """The runs of one line."""

    before: TextRun
    keyword: TextRun
    after: TextRun
    """It includes any later span of the keyword."""


def build_line_runs(line: Line, font: QFont, right_to_left: bool) -> LineRuns:
    """Lay out the keyword column of `line`, and as much context as a row can show."""
    tokens = format_display_tokens(line)
    column = find_column_range(line, tokens)
    before = range(max(0, column.start - _CONTEXT_TOKEN_COUNT), column.start)
    after = range(column.stop, column.stop + _CONTEXT_TOKEN_COUNT)
    keyword_indexes = line.keyword_indices
    return LineRuns(
        before=TextRun(tokens, before, keyword_indexes, font, right_to_left),
        keyword=TextRun(tokens, column, keyword_indexes, theme.make_bold_font(font), right_to_left),
        after=TextRun(tokens, after, keyword_indexes, font, right_to_left),
    )


def format_column_text(line: Line) -> str:
    """Return the text that `line` has in the keyword column."""
    left, keyword, right = line.split_at_keyword(1)
    if not line.discontinuous_spans and not left[-1:].isalpha() and not right[:1].isalpha():
        return to_single_line(keyword)
    tokens = format_display_tokens(line)
    column = find_column_range(line, tokens)
    return "".join(tokens[column.start : column.stop]).rstrip()
