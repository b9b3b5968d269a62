"""How far the whole team's tagging of a lemma has progressed."""

from collections.abc import Sequence
from typing import NamedTuple

from sensetag.records.formatting import format_count


class LemmaCompletion(NamedTuple):
    """A lemma's lines, counted by whether they still need an annotator."""

    lemma: str
    lines: int
    tagged: int
    """The number of lines that have a ruling, or have tags and await no other."""
    awaiting: int
    """The number of lines that have a tag, and await an assignee or a pack that has not come back."""

    @property
    def finished(self) -> bool:
        """Whether the lemma has lines, and all of them are `tagged`."""
        return 0 < self.lines == self.tagged


def format_completion(rows: Sequence[LemmaCompletion]) -> str:
    """Return the totals of `rows` as a message for the user."""
    line_count = sum(row.lines for row in rows)
    tagged_count = sum(row.tagged for row in rows)
    text = f"Tagged: {tagged_count:,} of {format_count(line_count, 'line')}."
    if awaiting_count := sum(row.awaiting for row in rows):
        text += f" Awaiting another annotator: {awaiting_count:,}."
    finished_count = sum(row.finished for row in rows)
    lemma_count = sum(row.lines > 0 for row in rows)
    return f"{text} Finished: {finished_count:,} of {format_count(lemma_count, 'lemma')}."
