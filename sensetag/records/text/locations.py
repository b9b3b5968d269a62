"""The locations of a project's stored lines in a corpus that may have changed since they were drawn."""

from typing import NamedTuple

from sensetag.records.formatting import format_count
from sensetag.records.text.lines import Line


class LineLocation(NamedTuple):
    """The occurrence in an index that a stored line represents."""

    position: int
    """The corpus position of the keyword's first token."""
    line: Line
    """The line that the index has at `position`."""
    is_edited: bool
    """Whether the keyword's sentence differs from the stored one, ignoring case, whitespace and tokenisation."""


class MovedLine(NamedTuple):
    """The stand-off columns of a line whose stored position or checksum is wrong for a corpus."""

    document: str
    token: int
    """The keyword's position in `document`, counting from 1."""
    tokens: int
    check: str
    token_spans: str = ""


class MissingLine(NamedTuple):
    """A drawn line that is not in a newly attached corpus."""

    lemma: str
    id: str
    text: str
    """The keyword, with a few words on each side."""


class LineLocationReport(NamedTuple):
    """The result of searching a newly attached corpus for the lines that were drawn earlier."""

    found: int = 0
    """The number of lines whose sentence is in the corpus."""
    moved: int = 0
    """The number of `found` lines that have another document id or token position."""
    edited: int = 0
    """The number of lines whose sentence is in the corpus in an edited form."""
    missing: int = 0
    """The number of lines that are not in the corpus."""
    missing_lines: tuple[MissingLine, ...] = ()

    @property
    def has_changes(self) -> bool:
        """Whether any line has moved, been edited or gone."""
        return bool(self.moved or self.edited or self.missing)

    @property
    def summary(self) -> str:
        """The counts as a message for the user. Empty if the project has no drawn lines."""
        line_count = self.found + self.edited + self.missing
        if not line_count:
            return ""
        text = f"Found {self.found:,} of {format_count(line_count, 'drawn line')} in the corpus"
        if self.moved:
            text += f" ({self.moved:,} moved)"
        if self.edited:
            text += f"; {self.edited:,} more in an edited sentence"
        if self.missing:
            text += f"; {self.missing:,} not found"
        if self.edited or self.missing:
            return f"{text}. Every line keeps its text and its tags."
        return f"{text}."
