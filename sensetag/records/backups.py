"""Backups, and the two recoverable errors of a project file."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from sensetag.errors import InputError, SensetagError
from sensetag.records.formatting import format_count

BACKUP_TRIGGERS = {
    "work": "While working",
    "open": "On opening",
    "close": "On closing",
    "request": "On request",
    "upgrade": "Before an upgrade or repair",
    "merge": "Before a merge",
    "import": "Before an import",
    "attach": "Before a new dictionary or corpus",
    "draw": "Before a draw",
    "recovery": "Rebuilt from the write log",
}
"""The label of each event that creates a backup."""


class Backup(NamedTuple):
    """One backup of a project file."""

    path: Path
    """The backup, which is an ordinary project file."""
    time: datetime
    occasion: str
    """A key of `BACKUP_TRIGGERS`."""
    tags: int
    """The number of tags in the backup."""
    size: int
    """The file size in bytes."""

    @property
    def when(self) -> str:
        """`time` formatted in the local time zone."""
        return f"{self.time.astimezone():%Y-%m-%d %H:%M:%S}"

    def format_restore_hint(self, project_path: object) -> str:
        """Return the text that names the command to restore `project_path` from this backup."""
        return f'`sensetag restore "{project_path}"` brings back its latest good backup, of {self.when}'


class RestoreResult(NamedTuple):
    """The result of restoring a project file from a backup."""

    backup: Backup
    path: Path
    """The restored project file."""
    set_aside: Path | None
    """The new path of the file that was previously at `path`, or None if there was none."""

    @property
    def summary(self) -> str:
        """The result as a message for the user."""
        message = f"{self.path.name} is as it was on {self.backup.when}."
        if self.set_aside:
            message += f" The file as it was until now is kept as {self.set_aside}."
        return message


class LostWork(NamedTuple):
    """Work that this computer has recorded and the project file lacks, as when an older copy has replaced the file."""

    backup: Backup
    """The backup that holds the work. Merging it brings the work back."""
    tags: int
    """The number of tags that the project lacks."""
    changes: int
    """The number of other changes that the project lacks, such as rules, senses and assignments."""


def format_lost_work(lost_work: Sequence[LostWork]) -> str:
    """Return the amount of `lost_work` as a phrase, such as "30 tags and 1 other change"."""
    count_by_noun = {
        "tag": sum(item.tags for item in lost_work),
        "other change": sum(item.changes for item in lost_work),
    }
    return " and ".join(format_count(count, noun) for noun, count in count_by_noun.items() if count)


class ProjectWriteError(SensetagError):
    """The project file is locked, read-only, missing or overwritten, or its disk is full.

    The data is intact, so work can continue in a copy.
    """

    def __init__(self, path: Path, problem: str, remedy: str, change_lost: bool = False) -> None:
        message = f"{path} {problem}. {remedy}."
        if change_lost:
            message += " The last change was not saved."
        super().__init__(message)
        self.path = path
        self.problem = problem
        self.remedy = remedy


class CorruptProjectError(InputError):
    """The project file is unusable, and has not been modified.

    `backup` is its latest valid backup. If there is one, the command that restores it replaces `remedy`.
    """

    def __init__(
        self, path: Path, problem: str, remedy: str = "Use a copy of it", backup: Backup | None = None
    ) -> None:
        if backup:
            remedy = backup.format_restore_hint(path)
        super().__init__(path, f"{problem}. {remedy}.")
        self.path = path
        self.problem = problem
        self.remedy = remedy
        self.backup = backup
