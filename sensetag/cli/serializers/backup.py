"""JSON objects for backups."""

from typing import Any

from sensetag.records.backups import Backup, LostWork, RestoreResult


def serialize_backup(backup: Backup) -> dict[str, Any]:
    """Return the JSON object for one backup."""
    return {
        "time": backup.time.isoformat(timespec="seconds"),
        "occasion": backup.occasion,
        "tags": backup.tags,
        "bytes": backup.size,
        "file": str(backup.path),
    }


def serialize_lost_work(lost_work: LostWork) -> dict[str, Any]:
    """Return the JSON object for the work in one backup that the project lacks."""
    return {"tags": lost_work.tags, "changes": lost_work.changes, "backup": serialize_backup(lost_work.backup)}


def serialize_restore_result(result: RestoreResult) -> dict[str, Any]:
    """Return the JSON object for a completed restore."""
    return {
        "project": str(result.path),
        "set_aside": str(result.set_aside) if result.set_aside else None,
        "backup": serialize_backup(result.backup),
    }
