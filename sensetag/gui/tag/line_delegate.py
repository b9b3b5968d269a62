"""Paint a line's annotations: its chip, its suggestion's confidence and evidence, its flags and its group."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen

from sensetag.api import Sheet
from sensetag.gui.common import theme
from sensetag.gui.common.concordance import ConcordanceDelegate, RowLayout
from sensetag.gui.tag.keys import SenseChip, draw_chip
from sensetag.gui.tag.line_descriptions import MAX_DISPLAYED_CONFIDENCE
from sensetag.records.desk import TaggedLine
from sensetag.records.entries.phrase_senses import get_sense_phrase
from sensetag.records.tags import ADVICE, Proposal
from sensetag.records.text.phrase_spans import find_phrase_spans

_CENTRE = Qt.AlignmentFlag.AlignCenter
_EVIDENCE_WINDOW = 14
_OUTLINE_WIDTH = 2


def _paint_gutter(painter: QPainter, rect: QRect, row: TaggedLine) -> None:
    """Paint the line's flags or, if it has none, the source or confidence of its proposal."""
    colours = theme.get_theme_colours()
    icons = []
    if row.tag.unsure:
        icons.append(theme.load_icon("flag", colours.warning))
    if row.tag.note:
        icons.append(theme.load_icon("note", colours.muted))
    if row.tag.example:
        icons.append(theme.load_icon("star", colours.muted))
    size = min(rect.width() // max(2, len(icons)), rect.height())
    for index, icon in enumerate(icons):
        icon.paint(painter, QRect(rect.left() + index * size, rect.top(), size, rect.height()))
    if row.proposal and not icons:
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * 0.8)
        painter.setFont(font)
        painter.setPen(QColor(colours.muted))
        confidence = row.proposal.confidence
        text = "rule" if confidence is None else f"{min(confidence, MAX_DISPLAYED_CONFIDENCE):.0%}"
        painter.drawText(rect, _CENTRE, text)


def _underline_tokens(painter: QPainter, layout: RowLayout, token_indexes: Sequence[int], colour: QColor) -> None:
    for rect in layout.get_token_rects(token_indexes):
        if not rect.isEmpty():
            painter.fillRect(rect.left(), rect.bottom() - 4, rect.width(), 2, colour)


class TagLineDelegate(ConcordanceDelegate):
    """Paints a line with its annotations, and records the proposal that it painted."""

    evidence_requested = Signal()

    sheet: Sheet

    def __init__(self) -> None:
        super().__init__()
        self.chips: dict[str, SenseChip] = {}
        self.groups: dict[int, SenseChip | None] = {}
        """The proposed sense of each group, by the index of its first row."""
        self.cursor_row: int | None = None
        self.outlined_ids: set[str] = set()
        """The ids of the lines that are outlined as the target of the next key."""
        self.painted_proposals: dict[str, Proposal | None] = {}
        """The proposal that was last painted for each line id."""

    def set_font(self, font: QFont) -> None:
        """Set the font, and scale the chip slot and the gutter to the new row height."""
        super().set_font(font)
        self.slot_width = round(self.row_height * 1.75)
        self.gutter_width = round(self.row_height * 1.4)

    def update_groups(self, grouped: bool) -> None:
        """Start a group at each change of sense, or remove the groups if `grouped` is false."""
        self.groups = {}
        self.trailer_width = 4 * self.row_height if grouped else 0
        if not grouped:
            return
        previous_sense = None
        for row_index, line in enumerate(self.lines):
            _, tag, proposal = self.sheet.build_row(line)
            proposed_sense = proposal.sense if proposal else ""
            sense = tag.senses[0] if tag.senses else proposed_sense
            if sense != previous_sense:
                self.groups[row_index] = self.chips.get(sense)
            previous_sense = sense

    def paint_decorations(self, painter: QPainter, rect: QRect, layout: RowLayout, row_index: int) -> None:
        """Paint a row's chip, evidence, gutter, group and cursor marker."""
        row = self.sheet.build_row(self.lines[row_index])
        self.painted_proposals[row.line.id] = row.proposal
        is_current = row_index == self.cursor_row
        painter.setFont(self.text_font)
        self._paint_chip(painter, layout.slot.adjusted(0, 3, 0, -3), row)
        self._paint_evidence(painter, layout, row, is_current)
        self._paint_phrase(painter, layout, row)
        _paint_gutter(painter, self.slice_rect(rect, rect.left() + 4, rect.left() + 2 + self.gutter_width), row)
        if row_index and row_index in self.groups:
            painter.fillRect(rect.left(), rect.top(), rect.width(), 1, QColor(theme.get_theme_colours().muted))
        if self.trailer_width:
            trailer = self.slice_rect(rect, rect.right() - self.trailer_width + 6, rect.right() - 4)
            self.paint_trailer(painter, trailer, row_index)
        if is_current:
            marker_rect = self.slice_rect(rect, rect.left(), rect.left() + 3)
            painter.fillRect(marker_rect, QColor(theme.get_theme_colours().accent))
        if row.line.id in self.outlined_ids:
            painter.setPen(QPen(QColor(theme.get_theme_colours().warning), _OUTLINE_WIDTH))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRect(rect.adjusted(1, 1, -1, -1))

    def _paint_chip(self, painter: QPainter, rect: QRect, row: TaggedLine) -> None:
        line, tag, proposal = row
        if tag.senses:
            chips = [self.chips[sense] for sense in tag.senses[:2]]
            width = rect.width() // len(chips)
            for index, chip in enumerate(chips):
                text = "…" if index and len(tag.senses) > 2 else chip.key
                chip_rect = QRect(rect.left() + index * width, rect.top(), width, rect.height())
                draw_chip(painter, chip_rect, text, chip.colour)
        elif proposal:
            chip = self.chips[proposal.sense]
            text = f"{chip.key}!" if proposal.conflict else chip.key
            draw_chip(painter, rect, text, chip.colour, solid=False)
        elif line.id in self.sheet.conflicts:
            draw_chip(painter, rect, "≠", QColor(theme.get_theme_colours().warning), solid=False)
        else:
            painter.setPen(QColor(theme.get_theme_colours().muted))
            painter.drawText(rect, _CENTRE, "–")

    def _paint_evidence(self, painter: QPainter, layout: RowLayout, row: TaggedLine, is_current: bool) -> None:
        line, _, proposal = row
        if proposal is None or proposal.origin == ADVICE:
            return
        words = self.sheet.proposal_provider.get_cached_evidence(line.id)
        if words is None:
            self.evidence_requested.emit()
        if not words:
            return
        lowercase = self.sheet.language.lowercase
        evidence = set(map(lowercase, words))
        line_words = line.words
        window = range(max(0, line.start - _EVIDENCE_WINDOW), min(len(line_words), line.stop + _EVIDENCE_WINDOW))
        context_indexes = sorted(set(window).difference(line.keyword_indices))
        token_indexes = [index for index in context_indexes if lowercase(line_words[index]) in evidence]
        colour = QColor(self.chips[proposal.sense].colour)
        colour.setAlpha(255 if is_current else 110)
        _underline_tokens(painter, layout, token_indexes, colour)

    def _paint_phrase(self, painter: QPainter, layout: RowLayout, row: TaggedLine) -> None:
        """Underline the words of the phrase whose sense the line has, if it has one."""
        for sense_id in row.tag.senses:
            chip = self.chips[sense_id]
            if phrase := get_sense_phrase(chip.sense):
                for start, stop in find_phrase_spans(row.line, phrase) or ():
                    _underline_tokens(painter, layout, range(start, stop), QColor(chip.colour))

    def paint_trailer(self, painter: QPainter, rect: QRect, row_index: int) -> None:
        """Paint the title of the group that starts at `row_index`, if one does."""
        if row_index not in self.groups:
            return
        chip = self.groups[row_index]
        colours = theme.get_theme_colours()
        painter.setFont(theme.make_bold_font(QFont()))
        painter.setPen(QColor(colours.text if chip else colours.muted))
        title = chip.title if chip else "your call"
        elided_title = painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, rect.width())
        painter.drawText(rect, Qt.AlignmentFlag.AlignVCenter, elided_title)
