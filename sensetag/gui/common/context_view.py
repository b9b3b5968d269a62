"""The pane that shows the wider context of one line."""

import html
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextEdit

from sensetag.gui.common import theme
from sensetag.gui.common.text_language import find_text_language
from sensetag.records.text.layout import to_single_line
from sensetag.records.text.lines import Line

_MAX_UNSCROLLED_CHARACTERS = 600
"""The pane scrolls to the keyword if more characters than this precede it."""


class _PaneContent(NamedTuple):
    line: Line | None
    remarks: tuple[str, ...]
    colours: theme.ThemeColours


def _format_remarks(remarks: Iterable[str]) -> str:
    return "".join(f'<p style="margin: 0 0 4px">{html.escape(remark)}</p>' for remark in remarks if remark)


def _format_context(line: Line, direction: str, colours: theme.ThemeColours) -> str:
    """Return the passage as HTML. The keyword's sentence is emphasized, and each span of the keyword is marked."""
    text = to_single_line(line.text)
    token_spans = line.compute_token_spans()
    start_index, stop_index = line.get_sentence_span()
    sentence_start, _ = token_spans[start_index]
    _, sentence_stop = token_spans[max(stop_index, line.stop) - 1]

    parts = [html.escape(text[:sentence_start]), f'<span style="color: {colours.text}">']
    offset = sentence_start
    for start, stop in line.compute_keyword_spans():
        parts.append(html.escape(text[offset:start]))
        # A change of weight inside a word would separate its Arabic letters.
        is_whole_word = not text[start - 1 : start].isalpha() and not text[stop : stop + 1].isalpha()
        weight = "bold" if is_whole_word or direction == "ltr" else "normal"
        style = f"color: {colours.accent}; font-weight: {weight}"
        parts.append(f'<a name="keyword"></a><span style="{style}">{html.escape(text[start:stop])}</span>')
        offset = stop
    parts += [html.escape(text[offset:sentence_stop]), "</span>", html.escape(text[sentence_stop:])]
    style = f"margin: 0; color: {colours.muted}; line-height: 120%; white-space: pre-wrap"
    return f'<p dir="{direction}" style="{style}">{"".join(parts)}</p>'


def _format_source(line: Line, colours: theme.ThemeColours) -> str:
    metadata = [f"{name}: {value}" for name, value in line.document.metadata.items()]
    source = html.escape("  ·  ".join([line.id, *metadata]))
    return f'<p style="margin: 4px 0 0; color: {colours.muted}"><small>{source}</small></p>'


class ContextPane(QTextEdit):
    """Shows a line's full text, with the keyword's sentence emphasized, and its document's metadata."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Wider context")
        self._content: _PaneContent | None = None
        self.setReadOnly(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.document().setDocumentMargin(8)

    def show_line(self, line: Line | None, *remarks: str) -> None:
        """Show `line` below the non-empty `remarks`, or clear the pane if it is None."""
        colours = theme.get_theme_colours()
        content = _PaneContent(line=line, remarks=remarks, colours=colours)
        if content == self._content:
            return
        self._content = content
        if line is None:
            self.clear()
            return
        direction = find_text_language(self).get_text_direction(line.get_sentence_text())
        self.setHtml(
            _format_remarks(remarks) + _format_context(line, direction, colours) + _format_source(line, colours)
        )
        if len(line.left) > _MAX_UNSCROLLED_CHARACTERS:
            self.scrollToAnchor("keyword")
