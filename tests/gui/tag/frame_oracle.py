"""Reads what the concordance displays from the window's pixels, without the product's geometry or bookkeeping."""

from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QStyle

from sensetag.gui.tag import line_delegate

STAMP_X = 5
STAMP_RED = 251


class PaintCall(NamedTuple):
    line_id: str
    row_index: int
    height: int
    is_selected: bool
    proposed_key: str | None


class FrameRow(NamedTuple):
    call: PaintCall
    top: int
    height: int

    @property
    def is_whole(self):
        return self.height == self.call.height


class FrameOracle:
    """Logs each call of the delegate, and stamps the row with a colour that encodes the call's index in the log."""

    def __init__(self, monkeypatch):
        self._calls = []
        dashed_chips = []
        draw_chip = line_delegate.draw_chip
        paint = line_delegate.TagLineDelegate.paint

        def record_chip(painter, rect, text, colour, solid=True):
            if not solid:
                dashed_chips.append(text.rstrip("!"))
            draw_chip(painter, rect, text, colour, solid)

        def record_paint(delegate, painter, option, index):
            dashed_chips.clear()
            paint(delegate, painter, option, index)
            rect = option.rect
            painter.fillRect(STAMP_X, rect.top(), 1, rect.height(), QColor(STAMP_RED, *divmod(len(self._calls), 256)))
            line_id = index.model().records[index.row()].id
            is_selected = bool(option.state & QStyle.StateFlag.State_Selected)
            self._calls.append(
                PaintCall(line_id, index.row(), rect.height(), is_selected, next(iter(dashed_chips), None))
            )

        monkeypatch.setattr(line_delegate, "draw_chip", record_chip)
        monkeypatch.setattr(line_delegate.TagLineDelegate, "paint", record_paint)

    def read_frame(self, view):
        """Return the rows in the window's frame buffer, from the top. This causes no repaint."""
        viewport = view.viewport()
        window = view.window()
        origin = viewport.mapTo(window, QPoint(STAMP_X, 0))
        image = window.screen().grabWindow(window.winId(), origin.x(), origin.y(), 1, viewport.height()).toImage()
        pixels = [image.pixelColor(0, y).getRgb() for y in range(image.height())]
        rows = []
        top = 0
        for (red, green, blue, _), run in groupby(pixels):
            height = len(list(run))
            if red == STAMP_RED and 256 * green + blue < len(self._calls):
                rows.append(FrameRow(self._calls[256 * green + blue], top, height))
            top += height
        return rows
