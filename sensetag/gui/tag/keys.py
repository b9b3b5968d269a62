"""Assign a key to each sense, and draw a sense as a chip."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from sensetag.gui.common import theme
from sensetag.language.direction import isolate_direction
from sensetag.records.lexicon import ESCAPES, NOT_THIS_LEMMA, PROPER_NAME, UNASSIGNABLE, Sense

SENSE_KEYS = "1234567890ABCDEFGHIJKLMOQRSTVWYZ"
ESCAPE_KEYS = {UNASSIGNABLE: "U", PROPER_NAME: "P", NOT_THIS_LEMMA: "X"}
OVERFLOW_PREFIX_KEY = ","
ADD_SENSE_KEYS = "+="
REVIEW_PREFIX_KEY = "/"

_MAX_LABEL_LENGTH = 47
_PROPOSAL_FILL_ALPHA = 45
_PROPOSAL_OUTLINE_WIDTH = 1.4
_CORNER_RADIUS = 4


class SenseChip(NamedTuple):
    """A sense, with the key sequence and the colour that represent it at the desk."""

    sense: Sense
    key: str
    colour: QColor

    @property
    def title(self) -> str:
        """The key and the sense's truncated label, as in "1: money"."""
        label = self.sense.label
        if len(label) > _MAX_LABEL_LENGTH:
            label = label[: _MAX_LABEL_LENGTH - 1] + "…"
        return f"{self.key}: {isolate_direction(label)}"


def build_sense_chips(senses: Sequence[Sense]) -> dict[str, SenseChip]:
    """Return the chips by sense id, with the escapes last. Each reuse of `SENSE_KEYS` adds a comma prefix."""
    chips = {}
    for sense_index, sense in enumerate(senses):
        prefix_length, key_index = divmod(sense_index, len(SENSE_KEYS))
        key = OVERFLOW_PREFIX_KEY * prefix_length + SENSE_KEYS[key_index]
        chips[sense.id] = SenseChip(sense=sense, key=key, colour=theme.get_sense_colour(sense_index))
    for sense_id, key in ESCAPE_KEYS.items():
        escape = Sense(id=sense_id, synonyms=(ESCAPES[sense_id],))
        chips[sense_id] = SenseChip(sense=escape, key=key, colour=QColor(theme.ESCAPE_COLOUR))
    return chips


def draw_chip(painter: QPainter, rect: QRect, text: str, colour: QColor, solid: bool = True) -> None:
    """Draw a solid chip for a tag or a dashed one for a proposal, so that colour is not the only difference."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    fill_colour = QColor(colour)
    if solid:
        fill_colour.setAlpha(255)
        text_colour = theme.get_contrast_colour(colour)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setFont(theme.make_bold_font(painter.font()))
    else:
        fill_colour.setAlpha(_PROPOSAL_FILL_ALPHA)
        text_colour = QColor(theme.get_theme_colours().text)
        painter.setPen(QPen(colour, _PROPOSAL_OUTLINE_WIDTH, Qt.PenStyle.DashLine))
    painter.setBrush(fill_colour)
    painter.drawRoundedRect(QRectF(rect).adjusted(0.5, 0.5, -0.5, -0.5), _CORNER_RADIUS, _CORNER_RADIUS)
    painter.setPen(text_colour)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, text)
    painter.restore()
