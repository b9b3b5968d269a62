"""Open a project with its write log, and offer back the work that its file has lost."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from sensetag.errors import InputError, SensetagError
from sensetag.progress import Progress, ignore_progress
from sensetag.project.backup import create_project_file, is_replaced
from sensetag.project.workspace import Workspace
from sensetag.records.backups import Backup, LostWork
from sensetag.store import backups
from sensetag.store.catalog import backup_files, directories
from sensetag.store.catalog.backup_files import Marker
from sensetag.store.catalog.file_state import read_file_state
from sensetag.store.database import ProjectStore
from sensetag.store.recovery import lost_work
from sensetag.store.schema import SCHEMA_VERSION


class LoggedWorkspace(Workspace):
    """A project that a user has opened. Its writes are logged, so that they outlive the file's content."""

    has_write_log = True

    def __init__(self, path: Path, progress: Progress) -> None:
        self.upgrade_progress = progress
        super().__init__(path)


def has_older_format(path: Path) -> bool:
    """Return whether `path` is a project file whose format is older than `SCHEMA_VERSION`."""
    state = read_file_state(path)
    return state is not None and state.schema_version < SCHEMA_VERSION


def reopen_if_replaced(workspace: Workspace, open_workspace: Callable[[Path, Progress], Workspace]) -> Workspace:
    """Return `workspace` or, if its file has been replaced by another version, a new workspace on that version.

    Raises:
        InputError: If the file now holds another project or pack. `workspace` stays open.
    """
    if not is_replaced(workspace):
        return workspace
    state = read_file_state(workspace.path)
    if state and state.identity != workspace.identity:
        remedy = "Write your work to a new file with `sensetag recover --out`, or carry on in a copy."
        raise InputError(workspace.path, f"now holds another project or pack. {remedy}")
    new_workspace = open_workspace(workspace.path, workspace.upgrade_progress)
    new_workspace.on_wait = workspace.on_wait
    workspace.close()
    return new_workspace


def find_lost_work(workspace: Workspace) -> list[LostWork]:
    """Return the work that this computer has recorded and the file at the workspace's path lacks."""
    if is_replaced(workspace):
        with closing(LoggedWorkspace(workspace.path, workspace.upgrade_progress)) as current_workspace:
            return find_lost_work(current_workspace)
    unmerged_backups = workspace.list_unmerged_backups()
    if not unmerged_backups:
        return []
    with workspace.read_transaction() as db:
        return lost_work.measure_lost_work(db, unmerged_backups)


def mark_work_reviewed(items: Sequence[LostWork]) -> None:
    """Stop offering `items`. Their backups stay, as ordinary backups."""
    try:
        for item in items:
            backup_files.set_marker(item.backup, Marker.REVIEWED)
    except OSError as error:
        raise SensetagError(f"Cannot access the backup directory: {error}.") from error


def _select_last_version(path: Path) -> Backup | None:
    """Return the latest work of the file that was at `path` before it was deleted, damaged or replaced."""
    state = read_file_state(path)
    if state and backups.is_valid_file(path):
        with closing(LoggedWorkspace(path, ignore_progress)) as workspace:
            if items := find_lost_work(workspace):
                return items[0].backup
        owners = directories.list_path_directories(path)
        directory = next((item for item, owner in owners if owner.identity != state.identity), None)
    else:
        directory = directories.find_directory(path, state)
    if directory is None:
        return None
    if backup := lost_work.back_up_logged_state(path, directory):
        return backup
    return next(filter(backups.is_valid_backup, backup_files.list_directory_backups(directory)), None)


def save_lost_version(path: Path, output_path: Path) -> None:
    """Write the version that `path` has lost to `output_path`, which must not exist."""
    with create_project_file(output_path, overwrite=False) as draft_path:
        try:
            backup = _select_last_version(path)
        except sqlite3.Error as error:
            raise InputError(path, f"has a write log that cannot be read: {error}.") from error
        if backup is None:
            raise InputError(
                path, "lacks nothing that this computer has recorded. `sensetag backups` lists its backups."
            )
        with closing(ProjectStore(backup.path, read_only=True)) as backup_store:
            backup_store.copy_to(draft_path, output_path)
