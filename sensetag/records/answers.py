"""The content of key files, system answer files and sense maps."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sensetag.errors import InputError

type WeightedIdentities = tuple[tuple[str, float | None], ...]
"""The sense identity of each tag of an answer, and its weight if it has one."""


class AnswerColumnError(InputError):
    """The column of a system's answers in `file_name` is not known. It may be any of `columns`."""

    def __init__(self, file_name: str, problem: str, columns: Sequence[str]) -> None:
        self.file_name = file_name
        self.columns = list(columns)
        super().__init__(file_name, f"{problem} Pass the heading of the system's answers as --column.")


class AnswerRow(NamedTuple):
    """One row of a key file or of a system's answer file."""

    line_number: int
    """The row's position in the file."""
    item: str
    """The lexical item. Empty if the file has no such column."""
    id: str
    """The instance id."""
    tags: tuple[str, ...]
    """Unparsed sense ids. Each may be escaped, and may have a `/weight` suffix."""


class StoredAnswer(NamedTuple):
    """A row of a stored system, with the line and the senses that it denoted when it was stored."""

    row: AnswerRow
    line_id: str | None = None
    """None if the row matched no line, or if it was stored in format 1 or 2."""
    senses: WeightedIdentities = ()


class SenseMap(NamedTuple):
    """A sense hierarchy, as a Senseval sense map defines it."""

    parents: Mapping[str, str]
    """The parent's id by sense id."""
    subsense_counts: Mapping[str, int]
    """The number of subsenses by parent id. Senseval's maps include the parent itself in the count."""
    senses: frozenset[str] = frozenset()
    """Every sense id in the map."""


def list_ancestors(sense: str, parents: Mapping[str, str]) -> list[str]:
    """Return the ids of the ancestors of `sense`, nearest first. A cycle in `parents` ends the list."""
    path = [sense]
    parent = parents.get(sense)
    while parent and parent not in path:
        path.append(parent)
        parent = parents.get(parent)
    return path[1:]
