"""The dictionary entry: each sense's key, gloss, examples and tag count."""

import html
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QEvent, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QTextDocument
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from sensetag.gui.common import theme
from sensetag.gui.common.tables import ModelIndex, RecordModel, TableColumn
from sensetag.gui.common.text_language import find_text_language
from sensetag.gui.tag.keys import SenseChip, draw_chip
from sensetag.language.direction import isolate_direction
from sensetag.language.rules import Language
from sensetag.records.entries.phrase_senses import get_sense_phrase
from sensetag.records.lexicon import ESCAPES, PROPOSED, Sense

_PADDING = 6
_MAX_EXAMPLE_COUNT = 3
_MAX_DISPLAYED_ID_LENGTH = 6
_REMARK_BY_SOURCE = {"label": "not in the dictionary"}
_ADD_SENSE_MODIFIERS = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.ShiftModifier


class PinnedExample(NamedTuple):
    """The text of a line that the annotator pinned as an example of a sense."""

    sense_id: str
    text: str


class _RowMetrics(NamedTuple):
    text_left: int
    text_width: int
    line_height: int


def _format_heading_html(chip: SenseChip) -> str:
    sense = chip.sense
    name = sense.label if sense.label != sense.gloss else ""
    remarks = []
    is_id_redundant = sense.id in (chip.key, name) or sense.id in ESCAPES
    if len(sense.id) <= _MAX_DISPLAYED_ID_LENGTH and not is_id_redundant:
        remarks.append(f"id {sense.id}")
    if get_sense_phrase(sense):
        remarks.append("phrase")
    if sense.parent:
        remarks.append(f"under {sense.parent}")
    if sense.status == PROPOSED:
        remarks.append("proposed")
    elif sense.source in _REMARK_BY_SOURCE:
        remarks.append(_REMARK_BY_SOURCE[sense.source])
    muted_colour = theme.get_theme_colours().muted
    parts = [f"<b>{html.escape(isolate_direction(name))}</b>"] if name else []
    for remark in remarks:
        parts.append(f'<span style="color: {muted_colour}">({html.escape(remark)})</span>')
    return " ".join(parts)


def _format_sense_html(chip: SenseChip, pinned_examples: Sequence[PinnedExample], language: Language) -> str:
    colours = theme.get_theme_colours()
    sense = chip.sense

    def format_paragraph(text: str, style: str) -> str:
        return f'<div dir="{language.get_text_direction(text)}" style="{style}">{html.escape(text)}</div>'

    paragraphs = []
    if heading := _format_heading_html(chip):
        paragraphs.append(f'<div dir="ltr" style="color: {colours.text}">{heading}</div>')
    if sense.gloss:
        paragraphs.append(format_paragraph(sense.gloss, f"color: {colours.text}"))
    if examples := " • ".join(sense.examples[:_MAX_EXAMPLE_COUNT]):
        paragraphs.append(format_paragraph(examples, f"color: {colours.muted}; font-style: italic"))
    for example in pinned_examples:
        if example.sense_id == sense.id:
            paragraphs.append(format_paragraph(f"★ {example.text}", f"color: {colours.accent}"))
    return "".join(paragraphs)


def _describe_chip(chip: SenseChip) -> str:
    sense = chip.sense
    paragraphs = [f"Key {chip.key}: {sense.id}", sense.gloss or sense.label, *sense.examples]
    return "\n".join(filter(None, paragraphs))


class _SenseDelegate(QStyledItemDelegate):
    def __init__(self, view: SenseList) -> None:
        super().__init__(view)
        self._view = view
        self.document_cache: dict[tuple[Sense, int], QTextDocument] = {}
        """The laid-out text, by sense and text width."""

    def _measure_row(self) -> _RowMetrics:
        line_height = QFontMetrics(self._view.text_font).height()
        text_left = 2 * _PADDING + round(1.8 * line_height)
        count_width = round(1.5 * line_height) + _PADDING
        # The scroll bar's width is always reserved, so that rows keep their height when it appears.
        scroll_bar_width = self._view.verticalScrollBar().sizeHint().width()
        text_width = self._view.width() - scroll_bar_width - text_left - count_width
        return _RowMetrics(text_left=text_left, text_width=text_width, line_height=line_height)

    def _get_document(self, row_index: int) -> QTextDocument:
        chip = self._view.chips[row_index]
        text_width = self._measure_row().text_width
        cache_key = (chip.sense, text_width)
        if cache_key not in self.document_cache:
            document = QTextDocument()
            document.setDefaultFont(self._view.text_font)
            document.setDocumentMargin(0)
            document.setHtml(_format_sense_html(chip, self._view.pinned_examples, find_text_language(self)))
            document.setTextWidth(text_width)
            self.document_cache[cache_key] = document
        return self.document_cache[cache_key]

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        """Return the height of the wrapped text. The view sets the width."""
        text_height = round(self._get_document(index.row()).size().height())
        return QSize(1, text_height + 2 * _PADDING)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        """Paint a sense's background, chip, count and text."""
        rect = option.rect
        colours = theme.get_theme_colours()
        chip = self._view.chips[index.row()]
        metrics = self._measure_row()
        painter.save()
        painter.setFont(self._view.text_font)
        if chip.sense.id in self._view.highlighted_sense_ids:
            painter.fillRect(rect, QColor(colours.selection))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            painter.fillRect(rect, QColor(colours.window))
        text_top = rect.top() + _PADDING
        chip_rect = QRect(_PADDING, text_top - 2, metrics.text_left - 2 * _PADDING, metrics.line_height + 4)
        draw_chip(painter, chip_rect, chip.key, chip.colour)
        self._paint_count(painter, rect, chip, metrics.text_left)
        painter.translate(metrics.text_left, text_top)
        self._get_document(index.row()).drawContents(painter)
        painter.restore()

    def _paint_count(self, painter: QPainter, rect: QRect, chip: SenseChip, bar_left: int) -> None:
        """Paint the sense's tag count, and a bar for its proportion of all tags."""
        counts = self._view.counts
        tag_count = counts[chip.sense.id]
        if not tag_count:
            return
        painter.setPen(QColor(theme.get_theme_colours().muted))
        painter.drawText(rect.adjusted(0, _PADDING, -_PADDING, 0), Qt.AlignmentFlag.AlignRight, str(tag_count))
        full_width = rect.width() - bar_left - _PADDING
        bar_width = max(2, round(full_width * tag_count / counts.total()))
        painter.fillRect(bar_left, rect.bottom() - 2, bar_width, 2, chip.colour)


class SenseList(QListView):
    """A list of clickable senses that never takes the keyboard focus."""

    sense_clicked = Signal(str, bool)
    """A sense id, and whether Ctrl or Shift was held to add it."""

    def __init__(self, accessible_name: str) -> None:
        super().__init__()
        self.setAccessibleName(accessible_name)
        self.counts: Counter[str] = Counter()
        self.highlighted_sense_ids: Sequence[str] = ()
        self.pinned_examples: list[PinnedExample] = []
        self.text_font = QFont(self.font())
        self._row_states: list[tuple[int, bool]] | None = None
        """Each row's count and whether it is highlighted, as last displayed."""
        self._model = RecordModel([TableColumn(accessible_name, _describe_chip)])
        self._model.setParent(self)
        self._delegate = _SenseDelegate(self)
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSelectionMode(QListView.SelectionMode.NoSelection)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMouseTracking(True)
        self.verticalScrollBar().setSingleStep(20)

    @property
    def chips(self) -> Sequence[SenseChip]:
        """The listed senses, in display order."""
        return self._model.records

    def show_chips(self, chips: Sequence[SenseChip]) -> None:
        """Replace the listed senses with `chips`."""
        self._delegate.document_cache.clear()
        self._row_states = None
        self._model.set_records(chips)

    def show_pinned_examples(self, examples: list[PinnedExample]) -> None:
        """Display each of `examples` below its sense."""
        if examples != self.pinned_examples:
            self.pinned_examples = examples
            self._delegate.document_cache.clear()
            self.scheduleDelayedItemsLayout()

    def show_counts_and_highlights(self, counts: Counter[str], highlighted_ids: Sequence[str]) -> None:
        """Display `counts` and highlight `highlighted_ids`, repainting only if a row changes."""
        row_states = [(counts[chip.sense.id], chip.sense.id in highlighted_ids) for chip in self.chips]
        if row_states != self._row_states:
            self._row_states = row_states
            self.counts = counts
            self.highlighted_sense_ids = highlighted_ids
            self.viewport().update()

    def changeEvent(self, event: QEvent) -> None:
        """Discard the cached text, which contains colours, when the palette changes."""
        if event.type() == QEvent.Type.PaletteChange:
            self._delegate.document_cache.clear()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Emit `sense_clicked` for a left click on a sense."""
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            is_adding = bool(event.modifiers() & _ADD_SENSE_MODIFIERS)
            self.sense_clicked.emit(self.chips[index.row()].sense.id, is_adding)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Ignore the second click, which would tag the next line too."""
