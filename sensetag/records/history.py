"""The entries of a project's history, and the conflicts between its copies."""

from typing import NamedTuple

# The values of `HistoryEntry.kind`.
CHANGE = "change"
TAGGING = "tagging"
IMPORT = "import"
MERGE = "merge"
WITHDRAWAL = "withdrawal"
REINSTATEMENT = "reinstatement"
UPGRADE = "upgrade"


class HistoryEntry(NamedTuple):
    """One operation of the lead's, or one person's tagging on one day."""

    id: str
    """Empty for tagging."""
    time: str
    """ISO 8601, in UTC, by the clock of the computer that it was done on."""
    author: str
    kind: str
    """`change`, `tagging`, `import`, `merge`, `withdrawal`, `reinstatement` or `upgrade`."""
    summary: str
    arrival: str = ""
    """The name of the copy that it was merged from. Empty if it was done in this file."""
    is_withdrawable: bool = False
    is_withdrawn: bool = False


class ConflictOption(NamedTuple):
    """The value that one copy gave to the subject of a conflict."""

    id: str
    time: str
    summary: str
    is_current: bool
    """Whether it applies until the lead chooses."""
    arrival: str = ""
    """The name of the copy that it was merged from. Empty if it was set in this file."""


class Conflict(NamedTuple):
    """Something that two copies of the lead's file changed differently."""

    id: str
    subject: str
    options: list[ConflictOption]
    """The latest first."""


class Annotator(NamedTuple):
    """A person who tags."""

    name: str
    kind: str = "human"
