"""A list of lines aligned on their keywords. The item view scrolls and hit-tests; a delegate paints each row."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QLinearGradient, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from sensetag.gui.common import theme
from sensetag.gui.common.tables import ModelIndex, RecordModel, TableColumn
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.common.text_runs import LineRuns, TextRun, build_line_runs, format_column_text
from sensetag.records.text.lines import Line

_MAX_CACHED_LINES = 300
_MAX_SAMPLED_LINES = 100
_MAX_DIRECTION_LINES = 20
_ACCESSIBLE_CONTEXT_TOKEN_COUNT = 12
_LINE_SPACING = 1.6
_MARGIN = 4
_FADE_WIDTH = 18


class _PositionedRun(NamedTuple):
    run: TextRun
    x: int
    clip: QRect


class RowLayout(NamedTuple):
    """The positions of the parts of one row."""

    runs: list[_PositionedRun]
    """The left context, the keyword and the right context."""
    slot: QRect
    """The space reserved beside the keyword."""

    def find_token(self, point: QPoint) -> int | None:
        """Return the index of the visible token at `point`, or None."""
        for run, x, clip in self.runs:
            if clip.contains(point) and (token_index := run.find_token(point.x() - x)) is not None:
                return token_index
        return None

    def get_token_rects(self, token_indexes: Sequence[int]) -> list[QRect]:
        """Return the tokens' rectangles. A token that is clipped away has an empty one."""
        rects = []
        for run, x, clip in self.runs:
            for token_index in token_indexes:
                if token_index in run.token_indexes:
                    left, right = run.get_token_extent(token_index)
                    rects.append(QRect(x + left, clip.top(), right - left, clip.height()) & clip)
        return rects


def _paint_fade(painter: QPainter, clip: QRect, background: QColor, at_left: bool) -> None:
    """Fade clipped text into the background, so that no glyph ends at a hard edge."""
    edge = clip.left() if at_left else clip.right() + 1
    end = edge + _FADE_WIDTH if at_left else edge - _FADE_WIDTH
    transparent = QColor(background)
    transparent.setAlpha(0)
    gradient = QLinearGradient(edge, 0, end, 0)
    gradient.setStops([(0, background), (1, transparent)])
    painter.fillRect(min(edge, end), clip.top(), _FADE_WIDTH, clip.height(), gradient)


class ConcordanceDelegate(QStyledItemDelegate):
    """Lays out and paints one line inside the rectangle that the view gives it."""

    gutter_width = 0
    slot_width = 0
    trailer_width = 0
    """Pixels that a subclass reserves before the line, beside the keyword and after the line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: Sequence[Line] = ()
        self.right_to_left = False
        self._run_cache: dict[Line, LineRuns] = {}

    def set_font(self, font: QFont) -> None:
        """Set the font, and recompute the row height and the keyword column."""
        self.text_font = font
        metrics = QFontMetrics(font)
        self.row_height = round(metrics.height() * _LINE_SPACING)
        self._cap_height = metrics.capHeight()
        self.set_lines(self.lines)

    def set_lines(self, lines: Sequence[Line]) -> None:
        """Set the lines, and derive the keyword width and the text direction from a sample of them."""
        self.lines = lines
        self._run_cache.clear()
        sample_step = 1 + len(lines) // _MAX_SAMPLED_LINES
        keywords = {format_column_text(line) for line in lines[::sample_step]}
        bold_metrics = QFontMetrics(theme.make_bold_font(self.text_font))
        self._keyword_width = max((bold_metrics.horizontalAdvance(keyword) for keyword in keywords), default=0)
        sampled_lines = lines[:: 1 + len(lines) // _MAX_DIRECTION_LINES]
        sampled_text = " ".join(line.get_sentence_text() for line in sampled_lines)
        self.right_to_left = find_text_language(self).is_text_right_to_left(sampled_text)

    def _get_runs(self, line: Line) -> LineRuns:
        if line not in self._run_cache:
            if len(self._run_cache) > _MAX_CACHED_LINES:
                self._run_cache.clear()
            self._run_cache[line] = build_line_runs(line, self.text_font, self.right_to_left)
        return self._run_cache[line]

    def slice_rect(self, rect: QRect, left: int, right: int) -> QRect:
        """Return the part of `rect` from `left` to `right`, mirrored for right-to-left text."""
        x = rect.left() + rect.right() - right if self.right_to_left else left
        return QRect(x, rect.top(), right - left, rect.height())

    def compute_layout(self, line: Line, rect: QRect) -> RowLayout:
        """Position the runs of `line` in `rect`, with the keyword in the central column."""
        before, keyword, after = self._get_runs(line)
        gap = self.row_height // 4
        column_width = min(self._keyword_width, rect.width() // 3)
        keyword_width = max(column_width, min(keyword.width, rect.width() // 2))
        free_width = rect.width() + self.gutter_width - self.trailer_width - column_width - self.slot_width
        keyword_x = rect.left() + free_width // 2
        after_x = keyword_x + keyword_width + gap + self.slot_width

        def position_run(run: TextRun, x: int, left: int, right: int) -> _PositionedRun:
            run_rect = self.slice_rect(rect, x, x + run.width)
            return _PositionedRun(run=run, x=run_rect.left(), clip=self.slice_rect(rect, left, right))

        runs = [
            position_run(before, keyword_x - gap - before.width, rect.left() + _MARGIN + self.gutter_width, keyword_x),
            position_run(keyword, keyword_x, keyword_x - 1, keyword_x + keyword_width + 1),
            position_run(after, after_x, after_x - 1, rect.right() - _MARGIN - self.trailer_width),
        ]
        return RowLayout(runs=runs, slot=self.slice_rect(rect, after_x - self.slot_width, after_x - gap))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        """Paint one row: its background, its decorations and its text."""
        colours = theme.get_theme_colours()
        rect = option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            background = QColor(colours.selection)
        elif index.row() % 2:
            background = QColor(colours.stripe)
        else:
            background = QColor(colours.base)
        layout = self.compute_layout(self.lines[index.row()], rect)
        baseline = rect.top() + (rect.height() + self._cap_height) / 2
        painter.save()
        painter.fillRect(rect, background)
        self.paint_decorations(painter, rect, layout, index.row())
        for run, x, clip in layout.runs:
            painter.setClipRect(clip)
            run.draw_text(painter, x, baseline)
            if x < clip.left() or x + run.width > clip.right():
                _paint_fade(painter, clip, background, at_left=x < clip.left())
        painter.restore()

    def paint_decorations(self, painter: QPainter, rect: QRect, layout: RowLayout, row_index: int) -> None:
        """Paint whatever goes beside and behind the text of a row."""


class ConcordanceTable(QTableView):
    """A table that shows one concordance line in each row."""

    def __init__(self, name: str, delegate: ConcordanceDelegate | None = None) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self._model = RecordModel([TableColumn(name, self.describe_line)])
        self._model.setParent(self)
        self._delegate = delegate or ConcordanceDelegate()
        self._delegate.setParent(self)
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setShowGrid(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.set_text_size(self.font().pointSize() + 1)

    @property
    def displayed_lines(self) -> Sequence[Line]:
        """The lines, in display order."""
        return self._model.records

    @property
    def row_height(self) -> int:
        """The height of a row, in pixels."""
        return self._delegate.row_height

    @property
    def is_right_to_left(self) -> bool:
        """Whether the rows are mirrored for a right-to-left script."""
        return self._delegate.right_to_left

    def describe_line(self, line: Line) -> str:
        """Return the text of `line` for screen readers."""
        return "".join(line.split_at_keyword(_ACCESSIBLE_CONTEXT_TOKEN_COUNT))

    def set_text_size(self, points: int) -> None:
        """Set the font size, and resize the rows to fit."""
        self._delegate.set_font(QFont(self.font().family(), points))
        self.verticalHeader().setDefaultSectionSize(self.row_height)
        self.setMinimumHeight(2 * (self.row_height + self.frameWidth()))
        self.doItemsLayout()

    def show_lines(self, lines: Sequence[Line]) -> None:
        """Replace the displayed lines."""
        self._delegate.set_lines(lines)
        self._model.set_records(lines)
        # The scroll range must match the new rows before the caller scrolls.
        self.doItemsLayout()

    def get_row_rect(self, row_index: int) -> QRect:
        """Return a row's rectangle, in viewport coordinates."""
        return self.visualRect(self._model.index(row_index, 0))

    def is_row_fully_visible(self, row_index: int) -> bool:
        """Return whether a row is entirely inside the viewport."""
        rect = self.get_row_rect(row_index)
        return rect.isValid() and rect.top() >= 0 and rect.bottom() < self.viewport().height()

    def get_visible_rows(self) -> range:
        """Return the indexes of the rows that are at least partly inside the viewport."""
        first_row_index = self.rowAt(0)
        if first_row_index < 0:
            return range(0)
        last_row_index = self.rowAt(self.viewport().height() - 1)
        if last_row_index < 0:
            return range(first_row_index, len(self.displayed_lines))
        return range(first_row_index, last_row_index + 1)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Keep the current row in the viewport if it was there before the resize."""
        rect = self.visualRect(self.currentIndex())
        was_visible = rect.isValid() and rect.top() >= 0 and rect.bottom() < event.oldSize().height()
        super().resizeEvent(event)
        if was_visible or not event.oldSize().isValid():
            self.scrollTo(self.currentIndex())

    def find_token_at(self, point: QPoint) -> tuple[Line, int] | None:
        """Return the line and the token index at the viewport position `point`, or None."""
        index = self.indexAt(point)
        if not index.isValid():
            return None
        line = self.displayed_lines[index.row()]
        token_index = self._delegate.compute_layout(line, self.visualRect(index)).find_token(point)
        if token_index is None:
            return None
        return line, token_index

    def get_token_rects(self, row_index: int, token_indexes: Sequence[int]) -> list[QRect]:
        """Return the viewport rectangles of tokens in the row at `row_index`."""
        layout = self._delegate.compute_layout(self.displayed_lines[row_index], self.get_row_rect(row_index))
        return layout.get_token_rects(token_indexes)
