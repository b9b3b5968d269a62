"""Keep backups within their limits. No choice of a backup depends on the clock."""

import time
from contextlib import suppress
from pathlib import Path

from sensetag.files.atomic_write import remove_path
from sensetag.records.backups import Backup
from sensetag.store.catalog import backup_files, directories
from sensetag.store.catalog.backup_files import Marker, get_sequence_number
from sensetag.store.catalog.write_log import LOG_NAME, SNAPSHOT_PATTERN

MAX_BACKUP_COUNT = 20
MIN_BACKUP_COUNT = 3
MAX_BYTES_PER_PROJECT = 10**9
MAX_TOTAL_BYTES = 5 * 10**9
SWEEP_INTERVAL_SECONDS = 3600
"""The interval between cleanups of all projects' directories."""

_STALE_DRAFT_SECONDS = 3600
_PROTECTED_NEWEST_COUNT = 2


def select_backups_to_prune(backups: list[Backup]) -> list[Backup]:
    """Return the backups to delete to meet the per-project limits. `backups` is sorted newest first.

    Each step selects the backup whose deletion leaves the smallest gap relative to its age, both in sequence numbers,
    so recent backups stay dense and old ones become sparse. The newest two and the oldest are never selected.
    """
    retained = list(backups)
    pruned = []

    def compute_relative_gap(index: int) -> float:
        older_number = get_sequence_number(retained[index + 1])
        gap = get_sequence_number(retained[index - 1]) - older_number
        age = get_sequence_number(retained[0]) - older_number
        return gap / (age + 1)

    while len(retained) > MIN_BACKUP_COUNT and _exceeds_project_limits(retained):
        candidate_indices = range(_PROTECTED_NEWEST_COUNT, len(retained) - 1)
        index = min(candidate_indices, key=compute_relative_gap)
        pruned.append(retained.pop(index))
    return pruned


def _sum_sizes(backups: list[Backup]) -> int:
    return sum(backup.size for backup in backups)


def _exceeds_project_limits(backups: list[Backup]) -> bool:
    return len(backups) > MAX_BACKUP_COUNT or _sum_sizes(backups) > MAX_BYTES_PER_PROJECT


def _list_prunable_backups(directory: Path) -> list[Backup]:
    backups = backup_files.list_directory_backups(directory)
    return [backup for backup in backups if backup_files.get_marker(backup) != Marker.UNMERGED]


def _delete_stale_drafts(root_directory: Path) -> None:
    for draft_path in root_directory.glob("*/.*.part"):
        if abs(time.time() - draft_path.stat().st_mtime) > _STALE_DRAFT_SECONDS:
            draft_path.unlink()


def _measure_snapshots(directory: Path) -> int:
    return sum(snapshot_path.stat().st_size for snapshot_path in directory.glob(SNAPSHOT_PATTERN))


def _has_existing_owner(directory: Path) -> bool:
    owner = directories.read_owner(directory)
    return owner is not None and not directories.is_vacated(owner)


def _enforce_total_size(root_directory: Path, exempt_directory: Path) -> None:
    """Delete other projects' files down to `MAX_TOTAL_BYTES`.

    The project whose backups are largest loses its oldest, until each has one left. Then whole directories are
    emptied, starting with those whose project file is gone.
    """
    backups_by_directory = {directory: _list_prunable_backups(directory) for directory in root_directory.iterdir()}
    excess_bytes = -MAX_TOTAL_BYTES
    for directory, backups in backups_by_directory.items():
        excess_bytes += _sum_sizes(backups) + _measure_snapshots(directory)
    backups_by_directory.pop(exempt_directory, None)
    while excess_bytes > 0 and (groups := [group for group in backups_by_directory.values() if len(group) > 1]):
        backup = max(groups, key=_sum_sizes).pop()
        backup_files.delete_backup(backup)
        excess_bytes -= backup.size
    if excess_bytes <= 0:
        return
    for directory in sorted(backups_by_directory, key=lambda item: (_has_existing_owner(item), item)):
        if excess_bytes <= 0:
            return
        excess_bytes -= _sum_sizes(backups_by_directory[directory]) + _measure_snapshots(directory)
        for backup in backups_by_directory[directory]:
            backup_files.delete_backup(backup)
        for log_path in [*directory.glob(SNAPSHOT_PATTERN), *directory.glob(f"{LOG_NAME}*")]:
            remove_path(log_path)


def prune_backups(directory: Path) -> None:
    """Apply the per-project limits to `directory` and, at most once an hour, the limit on all projects."""
    for backup in select_backups_to_prune(_list_prunable_backups(directory)):
        backup_files.delete_backup(backup)
    root_directory = directory.parent
    marker_path = root_directory / "swept"
    with suppress(OSError):
        if not marker_path.exists() or abs(time.time() - marker_path.stat().st_mtime) > SWEEP_INTERVAL_SECONDS:
            marker_path.touch()
            _delete_stale_drafts(root_directory)
            _enforce_total_size(root_directory, directory)
