"""A one-line editor for a CQL pattern, which underlines a syntax error."""

import re

from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit

from sensetag.gui.common import theme

_UNDERLINE_POINT_COUNT = 7
_INITIAL_PATTERN = "@[] "
_STRING_REGEX = re.compile(r"""["](\\.|[^"\\])*"?|'(\\.|[^'\\])*'?|[“„](\\.|[^”“\\])*[”“]?""")
"""A CQL string, which may still be unclosed."""
_GROUP_REGEX = re.compile(r"\[[^\]]*\]|\([^()@]*\)")
"""A token, or a group with no `@`."""


def _has_keyword_in_first_branch(partial_pattern: str) -> bool:
    """Return whether `partial_pattern` has an `@` outside its strings and before any `|` between alternatives."""
    without_strings = _STRING_REGEX.sub("", partial_pattern)
    first_branch, _, _ = _GROUP_REGEX.sub("", without_strings).partition("|")
    return "@" in first_branch


class PatternField(QLineEdit):
    """A line edit that paints a zigzag underline at `error_offset`."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Pattern")
        self.setPlaceholderText('Double-click a word in a line, or type CQL such as @[] [lemma="rate"]')
        self.error_offset: int | None = None
        self._has_initial_pattern = False
        self.textChanged.connect(self._remove_redundant_keyword)

    def start_pattern(self) -> None:
        """Replace the text with the keyword token, which is removed again if the user types their own `@`."""
        self.setText(_INITIAL_PATTERN)
        self._has_initial_pattern = True

    def _remove_redundant_keyword(self, text: str) -> None:
        is_continuation = self.isModified() and text.startswith(_INITIAL_PATTERN)
        if not is_continuation:
            self._has_initial_pattern = False
        typed_text = text.removeprefix(_INITIAL_PATTERN)
        if self._has_initial_pattern and _has_keyword_in_first_branch(typed_text):
            cursor_position = self.cursorPosition() - len(_INITIAL_PATTERN)
            self.setText(typed_text)
            self.setCursorPosition(cursor_position)

    def set_error_offset(self, offset: int | None) -> None:
        """Underline the character at `offset`, or remove the underline if it is None."""
        self.error_offset = offset
        self.update()

    def _get_character_x(self, offset: int) -> int:
        """Return the x coordinate of the character at `offset`.

        It is measured from the cursor, the only position in the scrolled text that Qt exposes.
        """
        metrics = self.fontMetrics()
        text = self.text()
        # The cursor position counts UTF-16 code units.
        bytes_before_cursor = text.encode("utf-16-le")[: 2 * self.cursorPosition()]
        text_before_cursor = bytes_before_cursor.decode("utf-16-le", "ignore")
        text_x = self.cursorRect().center().x() - metrics.horizontalAdvance(text_before_cursor)
        return text_x + metrics.horizontalAdvance(text[:offset])

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paint the text, and then the underline."""
        super().paintEvent(event)
        if self.error_offset is None:
            return
        left = self._get_character_x(self.error_offset)
        bottom = self.height() - 4
        points = [QPointF(left + 2 * index, bottom - 2 * (index % 2)) for index in range(_UNDERLINE_POINT_COUNT)]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(theme.get_theme_colours().warning), 1.5))
            painter.drawPolyline(points)
