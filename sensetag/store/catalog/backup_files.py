"""The names of backup files, which hold their metadata and order, and the marker files beside them."""

import re
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from sensetag.records.backups import Backup

_TIMESTAMP_FORMAT = "%Y%m%dT%H%M%S.%fZ"
_NAME_PATTERN = re.compile(r"(\d{8}T\d{6}\.\d{6}Z) (\w+) (\d+) ([0-9a-f]+)(?:_(\d+))?\.sensetag")


class Marker(StrEnum):
    """The suffix of an empty file that gives the backup with the same stem a status."""

    UNMERGED = ".unmerged"
    """The backup holds work that the project lacks. It is offered to the user, and is never pruned."""
    REVIEWED = ".reviewed"
    """The user has merged the backup, or chosen to do without its work."""


def serialize_backup_name(created_at: datetime, occasion: str, tag_count: int, digest: str, sequence: int) -> str:
    """Return the file name that holds a backup's metadata."""
    return f"{created_at:{_TIMESTAMP_FORMAT}} {occasion} {tag_count} {digest}_{sequence}.sensetag"


def deserialize_backup(backup_path: Path) -> Backup | None:
    """Parse the file name of `backup_path`. Return None if it is not the name of a backup."""
    match = _NAME_PATTERN.fullmatch(backup_path.name)
    if match is None:
        return None
    created_at, occasion, tag_count, *_ = match.groups()
    return Backup(
        path=backup_path,
        time=datetime.fromisoformat(created_at),
        occasion=occasion,
        tags=int(tag_count),
        size=backup_path.stat().st_size,
    )


def get_state_digest(backup: Backup) -> str:
    """Return the `FileState.digest` of the backup's content."""
    return backup.path.stem.rpartition(" ")[2].partition("_")[0]


def get_sequence_number(backup: Backup) -> int:
    """Return the backup's 1-based position in order of creation, or 0 if sensetag 0.2.0 created it."""
    return int(backup.path.stem.rpartition(" ")[2].partition("_")[2] or 0)


def list_directory_backups(directory: Path) -> list[Backup]:
    """Return the backups in `directory`, newest first. sensetag 0.2.0 gave its backups increasing times."""
    backups = []
    for backup_path in directory.glob("*.sensetag"):
        # Another process may be pruning the directory.
        with suppress(OSError, ValueError):
            if backup := deserialize_backup(backup_path):
                backups.append(backup)
    return sorted(backups, key=lambda backup: (get_sequence_number(backup), backup.time), reverse=True)


def get_marker(backup: Backup) -> Marker | None:
    """Return the backup's marker, if it has one."""
    return next((marker for marker in Marker if backup.path.with_suffix(marker).exists()), None)


def set_marker(backup: Backup, marker: Marker | None) -> None:
    """Replace the backup's marker."""
    if marker:
        backup.path.with_suffix(marker).touch()
    for other_marker in Marker:
        if other_marker != marker:
            backup.path.with_suffix(other_marker).unlink(missing_ok=True)


def delete_backup(backup: Backup) -> None:
    """Delete the backup and its marker, ignoring errors."""
    with suppress(OSError):
        backup.path.unlink()
        set_marker(backup, None)
