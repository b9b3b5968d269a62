"""Log an open project file's writes, and compare the file with what this computer last wrote to it."""

import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.records.backups import Backup, CorruptProjectError
from sensetag.store import backups, integrity_checks, sqlite_files
from sensetag.store.catalog import directories, pruning
from sensetag.store.catalog.file_state import FileState, read_file_state
from sensetag.store.catalog.write_log import WriteLog
from sensetag.store.recovery import lost_work
from sensetag.store.schema import SCHEMA_VERSION

MAX_LOG_DEPTH = 5000
"""A log with more writes than this gets a new snapshot when the project closes."""


def has_journal(path: Path | str) -> bool:
    """Return whether the file at `path` has a rollback journal."""
    return Path(f"{path}-journal").exists()


def _list_integrity_errors(db: Database, state: FileState) -> list[str]:
    """Run every check that applies to the format of `db`."""
    if state.schema_version == SCHEMA_VERSION:
        return integrity_checks.list_integrity_errors(db)
    error = integrity_checks.find_first_integrity_error(db)
    return [error] if error else []


class FileTracker:
    """The write log of the project file at `path`. It does nothing unless `is_enabled` is true.

    A failure of the log never prevents work on the project. It is reported once, and logging then stops.
    """

    def __init__(self, path: Path, is_enabled: bool) -> None:
        self._path = path
        self._is_enabled = is_enabled
        self._was_interrupted = False
        self._log: WriteLog | None = None
        self._is_claimed = False
        self._failure: str | None = None
        self._has_warned = False
        self._depth: int | None = 0

    @contextmanager
    def _stop_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (SensetagError, OSError, sqlite3.Error) as error:
            self._failure = str(error) or repr(error)

    def _warn_if_failed(self) -> None:
        if self._failure and not self._has_warned:
            self._has_warned = True
            logging.getLogger("sensetag").warning("Changes are saved, but not logged for recovery. %s", self._failure)

    def _claim_log(self, state: FileState) -> WriteLog:
        if self._log and self._is_claimed:
            return self._log
        directory = directories.claim_directory(self._path, state, self._log.directory if self._log else None)
        self._log = self._log or WriteLog(directory)
        self._is_claimed = True
        return self._log

    def _detect_interruption(self, db: Database, state: FileState) -> bool:
        """Return whether a write may have been interrupted, and the file then separated from its journal."""
        page_bytes = sqlite_files.read_pragma(db, "page_count") * sqlite_files.read_pragma(db, "page_size")
        if self._path.stat().st_size > page_bytes and not has_journal(self._path.resolve()):
            return True
        if self._log:
            head = self._log.read_head()
            if head and not head.is_confirmed and not has_journal(self._path.resolve()):
                return True
            if directories.is_owned_by_path(self._log.directory, self._path):
                return False
        owners = [owner for _, owner in directories.iterate_directories(state.identity.project_id)]
        return any(has_journal(owner.path) for owner in owners)

    def check_file(self, db: Database, state: FileState, was_rolled_back: bool) -> None:
        """Find the log of a file that has just been opened, and check the file if it may be damaged.

        `was_rolled_back` is whether the file had its journal. Raise CorruptProjectError if it is damaged.
        """
        if not self._is_enabled:
            return
        is_moved = False
        with self._stop_on_failure():
            if directory := directories.find_directory(self._path, state):
                self._log = WriteLog(directory)
                is_moved = not directories.is_owned_by_path(directory, self._path)
            self._was_interrupted = not was_rolled_back and self._detect_interruption(db, state)
        errors = []
        if self._was_interrupted:
            errors = _list_integrity_errors(db, state)
        elif is_moved:
            errors = list(integrity_checks.check_pages(db))
        if errors:
            raise CorruptProjectError(self._path, f"is damaged ({errors[0]})")

    def reconcile_file(self, db: Database, state: FileState) -> None:
        """After `check_file`, set aside any work that the file lacks. A file without a history here is not recorded."""
        if not self._is_enabled:
            return
        with self._stop_on_failure():
            is_path_known = directories.list_path_directories(self._path)
            has_legacy_backups = directories.get_legacy_directory(self._path).is_dir()
            if self._log or self._was_interrupted or is_path_known or has_legacy_backups:
                log = self._claim_log(state)
                # Without a journal, no write is in progress.
                if not has_journal(self._path.resolve()):
                    log.resolve_head(state.write_token)
                lost_work.reconcile_log(log, db, self._path, state)

    def detect_lost_work(self, db: Database, state: FileState, previous_state: FileState) -> bool:
        """Return whether the file has lost work in going from `previous_state` to `state`, the state of `db`."""
        if self._failure or not self._is_enabled:
            return False
        with self._stop_on_failure():
            if self._log is None and directories.find_directory(self._path, previous_state) is None:
                return False
            log = self._claim_log(previous_state)
            if lost_work.reconcile_log(log, db, self._path, state):
                return True
            # Another process may have noticed the loss first.
            if state != previous_state and not log.contains_token(previous_state.write_token):
                return bool(self.list_unmerged_backups(state))
        return False

    def contains_state(self, state: FileState) -> bool:
        """Return whether `state` is in the logged history."""
        with self._stop_on_failure():
            return self._log is not None and self._log.contains_token(state.write_token)
        return False

    def list_unmerged_backups(self, state: FileState) -> list[Backup]:
        """Return the backups that hold work which the file lacked, newest first."""
        if self._log is None:
            return []
        return lost_work.list_unmerged_backups(self._path, self._log.directory, state)

    @contextmanager
    def log_commit(self, previous_state: FileState, state: FileState, statements: str | None) -> Iterator[None]:
        """Log the write that the block commits. If `statements` is None, take a snapshot instead."""
        log = None
        if self._is_enabled and not self._failure:
            with self._stop_on_failure():
                log = self._claim_log(previous_state)
                self._depth = log.append_write(previous_state.write_token, state.write_token, statements)
        try:
            yield
        except SensetagError, sqlite3.Error:
            if log:
                with self._stop_on_failure():
                    log.finish_write(state.write_token, is_committed=False)
            raise
        if log and not self._failure:
            with self._stop_on_failure():
                log.finish_write(state.write_token, is_committed=True)
                if self._depth is None:
                    self._save_snapshot(log)
        self._warn_if_failed()

    def _save_snapshot(self, log: WriteLog) -> None:
        backups.require_free_space(self._path.stat().st_size)
        log.save_snapshot(self._path)
        pruning.prune_backups(log.directory)

    def start_log(self, db: Database, state: FileState) -> None:
        """Create the log if there is none. `db` must be in a transaction."""
        with self._stop_on_failure():
            lost_work.reconcile_log(self._claim_log(state), db, self._path, state)

    def ensure_snapshot(self) -> None:
        """Take the snapshot that the next write would otherwise wait for."""
        with self._stop_on_failure():
            if self._log and (head := self._log.read_head()) and head.depth is None:
                self._save_snapshot(self._log)

    def write_last_state(self, state: FileState, output_path: Path) -> bool:
        """Write the nearest recorded version of `state` to `output_path`, and return whether there is one."""
        with self._stop_on_failure():
            if self._log is None:
                return False
            if self.contains_state(state) and self._log.rebuild_file(output_path):
                return True
            for backup in self.list_unmerged_backups(state)[:1]:
                backup.path.copy(output_path)
                return read_file_state(output_path) is not None
        return False

    def close(self) -> None:
        """Shorten the log if it is long, and close it."""
        if self._log is None:
            return
        if self._depth and self._depth > MAX_LOG_DEPTH:
            self._depth = 0
            with self._stop_on_failure():
                self._save_snapshot(self._log)
        self._log.close()
