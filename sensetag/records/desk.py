"""An annotator's view of a project: sort order, filter, cursor and project summary."""

import re
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.tags import Proposal, Tag
from sensetag.records.text.lines import Line

RANDOM_ORDER = "random"

_SORT_SPEC_PATTERN = (
    r"(?:(?P<kind>random|sense|keyword)|(?P<side>[lr])(?P<distance>[1-9]\d?))(?::(?P<attribute>word|lemma|pos))?"
)


class SortOrder(NamedTuple):
    """A sort order of lines. Its text form is `random`, `sense`, `keyword`, `L2`, `R1:pos`, `keyword:lemma` etc."""

    kind: str = RANDOM_ORDER
    """`random`, `sense`, `keyword`, `L` (left context) or `R` (right context)."""
    distance: int = 0
    """For `L` and `R`, the distance in tokens from the keyword."""
    attribute: str = "word"
    """The token attribute to compare: `word`, `lemma` or `pos`."""

    @classmethod
    def parse_spec(cls, text: str) -> SortOrder:
        """Parse the text form of a sort order, ignoring case. Raise `SensetagError` if it is invalid."""
        match = re.fullmatch(_SORT_SPEC_PATTERN, text.strip().lower())
        if not match:
            raise SensetagError(
                f"Cannot sort by {text!r}. Use random, sense, keyword, or a position such as L1, R2 or R1:pos."
            )
        kind = match["kind"] or match["side"].upper()
        return cls(kind=kind, distance=int(match["distance"] or 0), attribute=match["attribute"] or "word")

    def __str__(self) -> str:
        spec = self.kind
        if self.distance:
            spec += str(self.distance)
        if self.attribute != "word":
            spec += f":{self.attribute}"
        return spec


class LineFilter(NamedTuple):
    """Conditions on a lemma's lines. A line must satisfy every condition that is set.

    Args:
        sense: A sense that the line's tag must include.
        origin: The origin of the line's tag: `typed`, `rule`, `suggestion` or `imported`.
        untagged: Select only untagged lines.
        unsure: Select only lines that are flagged as unsure.
        noted: Select only lines that have a note.
        metadata: (field, value) pairs that the line's document must all have, such as `("genre", "news")`.
        text: Text that must occur in the keyword's sentence or in the note, ignoring case.
        pattern: A rule pattern that the line must match.
        ids: The line ids to select from.
    """

    sense: str | None = None
    origin: str | None = None
    untagged: bool = False
    unsure: bool = False
    noted: bool = False
    metadata: tuple[tuple[str, str], ...] = ()
    text: str = ""
    pattern: str | None = None
    ids: frozenset[str] | None = None


NO_LINE_FILTER = LineFilter()


class CursorState(NamedTuple):
    """An annotator's position in the tagging view, which is restored when the project is reopened."""

    lemma: str | None = None
    line: str | None = None
    """The id of the current line."""
    order: str = RANDOM_ORDER
    """The text form of a `SortOrder`."""
    pages: bool = False
    """Whether page mode is on."""


class Opinion(NamedTuple):
    """One annotator's tag for a line."""

    annotator: str
    tag: Tag
    conflict: bool
    """Whether it is one of several tags that the annotator gave in different copies of the project."""


class TaggedLine(NamedTuple):
    """A line with one annotator's tag, which may be empty, and the proposal for it."""

    line: Line
    tag: Tag
    proposal: Proposal | None
