"""Check, copy, back up and restore a project file."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from sensetag.errors import InputError, SensetagError
from sensetag.files.atomic_write import remove_path, replace_atomically
from sensetag.files.protected_paths import is_project_file
from sensetag.files.sources import FileName
from sensetag.project.export_history import copy_export_history
from sensetag.project.output_guard import require_replaceable_project
from sensetag.project.workspace import Workspace
from sensetag.records.backups import BACKUP_TRIGGERS, Backup, CorruptProjectError, ProjectWriteError, RestoreResult
from sensetag.records.formatting import validate_choice
from sensetag.store import backups, integrity_checks, sqlite_files
from sensetag.store.database import ProjectStore
from sensetag.store.recovery import lost_work

BACKUP_INTERVAL = timedelta(minutes=10)

_MAX_EAGER_VERIFICATION_BYTES = 10**7
"""A larger automatic backup is verified only when it is needed, so that the user does not wait."""
_JOURNAL_SUFFIXES = ("-journal", "-wal")

type BackupSelector = Backup | FileName | int | None
"""A backup, its path, its file name or its 1-based number. None selects the latest valid backup."""


def check_project_file(path: Path) -> list[str]:
    """Return the file's integrity errors. The file is not modified, even if it has an older format."""
    if not path.is_file():
        raise InputError(path, "there is no such project. Check the name.")
    try:
        with closing(ProjectStore(path, read_only=True)) as store, store.read_transaction() as db:
            return integrity_checks.list_integrity_errors(db)
    except CorruptProjectError as error:
        return [f"it {error.problem}"]


def list_project_backups(path: Path) -> list[Backup]:
    """Return the backups of the project at `path`, newest first."""
    return backups.list_backup_files(path)


def find_latest_valid_backup(path: Path) -> Backup | None:
    """Return the newest backup that passes verification, if there is one."""
    return backups.find_latest_backup_file(path)


def is_replaced(workspace: Workspace) -> bool:
    """Return whether another file has been copied or renamed over the one that `workspace` opened."""
    write_error = workspace.find_write_error()
    is_moved = write_error is not None and write_error.problem == sqlite_files.MOVED.problem
    return workspace.is_overwritten or (is_moved and workspace.path.is_file())


def back_up_workspace(workspace: Workspace, occasion: str) -> Backup | None:
    """Create and verify a backup. Return None if the current state is already backed up, or the file is replaced.

    Raises:
        CorruptProjectError: If the project is corrupt. The error names the latest valid backup.
    """
    validate_choice("occasion", occasion, BACKUP_TRIGGERS)
    path = workspace.path
    if is_replaced(workspace):
        return None
    try:
        backup = backups.back_up_file(path, occasion, verify=True)
    except CorruptProjectError as error:
        latest_backup = backups.find_latest_backup_file(path)
        raise CorruptProjectError(path, error.problem, error.remedy, latest_backup) from error
    if occasion == "open" and not workspace.is_closed:
        workspace.prepare_write_log()
    return backup


@contextmanager
def _log_backup_failure() -> Iterator[None]:
    try:
        yield
    except SensetagError as error:
        logging.getLogger("sensetag").warning("No backup was made. %s", error)


def try_create_backup(workspace: Workspace, occasion: str) -> None:
    """Create a backup, or log the failure. The operation that follows is a transaction, and deletes no tag."""
    with _log_backup_failure():
        if workspace.find_write_error():
            return
        should_verify = workspace.path.stat().st_size < _MAX_EAGER_VERIFICATION_BYTES
        backups.back_up_file(workspace.path, occasion, verify=should_verify)


def _is_backup_due(path: Path) -> bool:
    existing_backups = backups.list_backup_files(path)
    if not existing_backups:
        return True
    return abs(datetime.now(UTC) - existing_backups[0].time) > BACKUP_INTERVAL


def close_workspace(workspace: Workspace, create_backup: bool) -> None:
    """Close `workspace`. If `create_backup` is true, back up its changes at most once per `BACKUP_INTERVAL`.

    A file that was deleted while open is lost with its last connection, so it is always backed up.
    """
    if workspace.is_closed:
        return
    with closing(workspace), _log_backup_failure():
        write_error = workspace.find_write_error()
        if write_error and write_error.problem == sqlite_files.MOVED[0]:
            with workspace.read_transaction() as db:
                backups.write_backup(db, workspace.path, "close", verify=True)
        elif create_backup and workspace.has_written and _is_backup_due(workspace.path):
            try_create_backup(workspace, "close")


def require_different_file(workspace: Workspace, path: Path) -> None:
    """Raise `InputError` if `path` is the open project file."""
    with suppress(OSError):
        if path.samefile(workspace.path):
            raise InputError(path, "is the project that is open. Name another file.")


@contextmanager
def create_project_file(output_path: Path, overwrite: bool) -> Iterator[Path]:
    """Yield a draft path that atomically replaces `output_path`.

    Stale journals are deleted, because SQLite would replay an earlier file's journal into the new file.
    """
    with replace_atomically(output_path, overwrite, allow_project=True) as draft_path:
        yield draft_path
        for suffix in _JOURNAL_SUFFIXES:
            remove_path(Path(f"{output_path.resolve()}{suffix}"))


@contextmanager
def replace_merged_file(output_path: Path, overwrite: bool) -> Iterator[Path]:
    """Act as `create_project_file`, for a path whose work is all in the open project.

    That work is not offered for recovery afterwards, although the new file may lack it because it was withdrawn.
    """
    directory = None
    with create_project_file(output_path, overwrite) as draft_path:
        yield draft_path
        if is_project_file(output_path):
            directory = lost_work.prepare_restore(output_path)
    if directory:
        with _log_backup_failure():
            lost_work.record_restore(output_path, directory)


def save_project_copy(workspace: Workspace, output_path: Path, overwrite: bool) -> None:
    """Copy the project, and make the copy's corpus link relative to its own directory."""
    # Deferred, because the index loads pyarrow.
    from sensetag.project import corpus_link

    require_different_file(workspace, output_path)
    if overwrite:
        require_replaceable_project(workspace, output_path, is_full_copy=True)
    with create_project_file(output_path, overwrite) as draft_path:
        workspace.copy_to(draft_path, output_path)
        with suppress(SensetagError):
            with workspace.read_transaction() as db:
                index = corpus_link.open_project_index(workspace, db)
            with closing(Workspace(draft_path)) as copy, copy.write_transaction() as db:
                corpus_link.save_corpus_link(copy, db, index)


def _select_backup(path: Path, selector: BackupSelector) -> Backup:
    """Return the selected backup. Raise `InputError` if it is missing or corrupt."""
    existing_backups = backups.list_backup_files(path)
    if not existing_backups and not backups.is_valid_file(path):
        existing_backups = list(filter(None, [lost_work.find_or_rebuild_backup(path)]))
    if not existing_backups:
        raise InputError(path, "has no backups on this computer. If it is gone, give the path that it last had.")
    if selector is None:
        if latest_backup := backups.find_latest_backup_file(path):
            return latest_backup
        raise InputError(path, "has no backup that is not damaged.")
    for backup_number, backup in enumerate(existing_backups, 1):
        identifiers = (str(backup_number), str(backup.path), backup.path.name)
        if selector == backup or str(selector) in identifiers:
            if not backups.is_valid_backup(backup):
                raise InputError(backup.path, "is damaged. Choose another backup.")
            return backup
    raise InputError(path, f"has no backup {selector}. `sensetag backups` lists those that it has.")


def _require_no_writer(path: Path) -> None:
    """Raise ProjectWriteError if another connection is writing to the file. An unreadable file has no writer."""
    if not path.is_file():
        return
    try:
        with sqlite_files.translate_sqlite_errors(path), closing(sqlite_files.connect_database(path, "rw")) as db:
            db.execute("BEGIN IMMEDIATE")
    except ProjectWriteError as error:
        if error.problem == sqlite_files.LOCKED.problem:
            raise
    except SensetagError, sqlite3.Error:
        pass


def _rename_current_file(path: Path) -> Path | None:
    """Preserve the project file and its journals under an unused name. Return None if the file does not exist."""
    stem = f"{path.stem} before restoring {datetime.now():%Y-%m-%d %H%M}"
    renamed_path = path.with_stem(stem)
    copy_number = 1
    while renamed_path.exists():
        copy_number += 1
        renamed_path = path.with_stem(f"{stem} ({copy_number})")
    try:
        for suffix in ("", *_JOURNAL_SUFFIXES):
            with suppress(FileNotFoundError):
                Path(f"{path}{suffix}").rename(f"{renamed_path}{suffix}")
    except OSError as error:
        remedy = "Close it in other programs, or restore to another path (--out)."
        raise InputError(path, f"cannot be set aside: {error.strerror}. {remedy}") from error
    return renamed_path if renamed_path.exists() else None


def restore_backup(path: Path, selector: BackupSelector, output_path: Path | None) -> RestoreResult:
    """Restore a backup to `output_path`. If that is None, restore it to `path` and rename the current file."""
    backup = _select_backup(path, selector)
    is_in_place = output_path is None
    target_path = output_path or path.resolve()
    renamed_path = None
    with create_project_file(target_path, overwrite=is_in_place) as draft_path:
        with closing(ProjectStore(backup.path, read_only=True)) as backup_store:
            backup_store.copy_to(draft_path, target_path)
        _require_no_writer(path)
        copy_export_history(path, draft_path)
        if is_in_place:
            directory = lost_work.prepare_restore(target_path)
            renamed_path = _rename_current_file(target_path)
    if is_in_place:
        with _log_backup_failure():
            lost_work.record_restore(target_path, directory)
    return RestoreResult(backup=backup, path=target_path, set_aside=renamed_path)
