"""Replace a file's content with its upgraded temporary copy, atomically and under SQLite's locks."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.progress import Progress
from sensetag.records.backups import CorruptProjectError, ProjectWriteError
from sensetag.store import backups, sqlite_files, validation
from sensetag.store.catalog.file_state import FileState, read_state
from sensetag.store.sqlite_files import CHANGED, LOCKED, FileProblem, OpenMode

_PAGES_PER_STEP = 1024


def _describe_backup_failure(error: SensetagError) -> FileProblem:
    return FileProblem(problem="must be upgraded, and no backup can be made", remedy=str(error).rstrip("."))


def find_upgrade_blocker(path: Path) -> FileProblem | None:
    """Return the problem that is known to prevent the backup before an upgrade, or None."""
    try:
        backups.require_free_space(path.stat().st_size)
    except SensetagError as error:
        return _describe_backup_failure(error)
    return None


def _create_upgrade_backup(path: Path) -> None:
    try:
        backups.back_up_file(path, "upgrade", verify=True, force=True)
    except CorruptProjectError, ProjectWriteError:
        raise
    except SensetagError as error:
        raise ProjectWriteError(path, *_describe_backup_failure(error), change_lost=True) from error


@contextmanager
def lock_for_upgrade(
    path: Path, expected_state: FileState, timeout_seconds: float, progress: Progress
) -> Iterator[Database]:
    """Back up the file at `path`, and yield a connection that holds its exclusive lock outside a transaction.

    Raises:
        ProjectWriteError: If no backup can be made, or if the file no longer has `expected_state`.
    """
    progress("Backing up the project", 0)
    _create_upgrade_backup(path)
    progress("Saving the upgraded project", 0)
    with closing(sqlite_files.connect_database(path, OpenMode.READ_WRITE, timeout_seconds)) as db:
        db.execute("PRAGMA synchronous = FULL")
        with suppress(sqlite3.OperationalError):
            db.execute("PRAGMA journal_mode = DELETE").fetchall()
        db.execute("BEGIN EXCLUSIVE")
        validation.validate_database(db, path)
        if read_state(db) != expected_state:
            raise ProjectWriteError(path, *CHANGED, change_lost=True)
        db.execute("PRAGMA locking_mode = EXCLUSIVE").fetchall()
        db.execute("COMMIT")
        yield db


def copy_into_locked_file(source: Database, target: Database, path: Path, progress: Progress) -> None:
    """Replace the content of `target`, the file at `path`, with that of `source`, in one journalled transaction."""

    def report_step(status: int, remaining_pages: int, total_pages: int) -> None:
        if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            raise ProjectWriteError(path, *LOCKED, change_lost=True)
        # The last step has committed, so it can no longer be cancelled.
        if remaining_pages:
            progress("Saving the upgraded project", 1 - remaining_pages / total_pages)

    source.conn.backup(target.conn, pages=_PAGES_PER_STEP, progress=report_step)
