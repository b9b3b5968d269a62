"""An open project file. All access to it is through a read transaction or a write transaction."""

import os
import secrets
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import cast

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.progress import Progress, ignore_progress
from sensetag.records.backups import Backup, CorruptProjectError, ProjectWriteError
from sensetag.store import commit_hooks, settings, sqlite_files
from sensetag.store.catalog.file_state import FileIdentity, FileState, read_state
from sensetag.store.connections import ConnectionPool
from sensetag.store.recovery import lost_work, upgrading
from sensetag.store.recovery.content_source import ContentSource
from sensetag.store.recovery.tracking import FileTracker
from sensetag.store.schema import migrations
from sensetag.store.sqlite_files import CHANGED, LOCKED, MOVED, READ_ONLY, FileProblem
from sensetag.store.statements import RecordingConnection

LOCK_TIMEOUT_SECONDS = 5

_BATCH_SECONDS = 0.015
"""The time after which `read_in_batches` ends a transaction."""


class ProjectStore:
    """A project file. Any thread may use it, because each transaction acquires its own connection.

    The file uses the rollback journal instead of WAL: users copy and e-mail open files, and a copy of a WAL database
    lacks the latest tags. A file that needs a migration or a repair is read through a temporary copy, which replaces
    the file's content when the first write commits.
    """

    has_write_log = False
    """Whether writes are logged for recovery. A draft file that will be renamed has no log."""
    upgrade_progress: Progress = staticmethod(ignore_progress)
    """Receives the progress of a migration, and of saving its result."""

    def __init__(self, path: Path, create: bool = False, read_only: bool = False) -> None:
        """Open the file at `path` without modifying it, or create it if `create` is true.

        `read_only` is for a file received from another user.
        """
        self.path = path
        self.has_written = False
        self.is_closed = False
        self.before_upgrade: Callable[[], object] = lambda: None
        """Called outside any transaction, before each write that may upgrade the file."""
        self.on_wait: Callable[[bool], object] = lambda is_waiting: None
        """Called on the waiting thread: with True while it waits for another process's lock, then with False."""
        self._is_read_only = read_only
        self._store_id = secrets.token_hex(8)
        self._has_external_changes = False
        self._last_write_failure: FileProblem | None = None

        if create:
            path.touch(exist_ok=False)
        elif not os.path.isfile(path):  # noqa: PTH113 (pathlib raises if a directory is not readable)
            remedy = "Check the path, or create the project with `sensetag new`"
            raise self._add_remedy(CorruptProjectError(path, "there is no such project", remedy))
        self._connections = ConnectionPool(path, lambda is_waiting: self.on_wait(is_waiting))
        self._tracker = FileTracker(path, is_enabled=self.has_write_log)
        self._source = ContentSource(self._connections, self._tracker)
        try:
            with self._translate_errors(for_writing=False):
                if create:
                    with self._connections.open_transaction(True, LOCK_TIMEOUT_SECONDS) as db:
                        migrations.apply(db)
                self._source.open_file(LOCK_TIMEOUT_SECONDS, self.upgrade_progress)
        except BaseException:
            self.close()
            raise
        self._last_write_token = self._source.state.write_token

    @property
    def needs_upgrade(self) -> bool:
        """Whether the file has an older format or needs a repair, and is being read through a temporary copy."""
        return self._source.is_upgrade_pending

    @property
    def identity(self) -> FileIdentity:
        """The project id and pack owner of the file that was opened."""
        return self._source.state.identity

    @property
    def is_overwritten(self) -> bool:
        """Whether other content has been copied into the file since it was opened."""
        return self._source.is_overwritten

    def _add_remedy(self, error: CorruptProjectError) -> CorruptProjectError:
        """Return `error` with the remedy that applies to this file: a new copy from its sender, or its backup."""
        if self._is_read_only:
            remedy = "Nothing was merged. Check the name, or ask for the file again"
            return CorruptProjectError(self.path, error.problem, remedy)
        backup = error.backup or lost_work.find_or_rebuild_backup(self.path)
        return CorruptProjectError(self.path, error.problem, error.remedy, backup)

    @contextmanager
    def _translate_errors(self, for_writing: bool) -> Iterator[None]:
        try:
            with sqlite_files.translate_sqlite_errors(self.path, change_lost=for_writing):
                yield
        except CorruptProjectError as error:
            if error.path != self.path:
                raise
            raise self._add_remedy(error) from error

    def _find_write_blocker(self) -> FileProblem | None:
        return READ_ONLY if self._is_read_only else self._source.find_write_blocker()

    def _is_writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.resolve().parent, os.W_OK)

    def find_write_error(self) -> ProjectWriteError | None:
        """Return the error that a write would raise, as far as that is known without writing, or None."""
        if self._source.needs_verification():
            with suppress(SensetagError), self._open_transaction(for_writing=False, timeout_seconds=0):
                pass
        if blocker := self._find_write_blocker():
            return ProjectWriteError(self.path, *blocker)
        if not self._is_writable():
            return ProjectWriteError(self.path, *READ_ONLY)
        if self.needs_upgrade and (blocker := upgrading.find_upgrade_blocker(self.path)):
            return ProjectWriteError(self.path, *blocker)
        # These problems are transient, or were checked above. A full disk is detected only by writing.
        failure = self._last_write_failure
        if failure is None or failure in (LOCKED, CHANGED, MOVED, READ_ONLY):
            return None
        return ProjectWriteError(self.path, *failure)

    @contextmanager
    def _open_transaction(self, *, for_writing: bool, timeout_seconds: float) -> Iterator[Database]:
        if self.is_closed:
            raise SensetagError(f"{self.path} has been closed.")
        if for_writing and (blocker := self._find_write_blocker()):
            raise ProjectWriteError(self.path, *blocker, change_lost=True)
        try:
            with (
                self._translate_errors(for_writing),
                self._source.open_transaction(for_writing, timeout_seconds, self.upgrade_progress) as db,
            ):
                yield db
        finally:
            # Another thread closed the store while this connection was in use.
            if self.is_closed:
                self.close()

    def read_transaction(self) -> AbstractContextManager[Database]:
        """Return a context manager for a consistent read. No write can commit while it is open."""
        return self._open_transaction(for_writing=False, timeout_seconds=LOCK_TIMEOUT_SECONDS)

    def read_in_batches[Item, Result](
        self,
        read: Callable[[Database, Item], Result],
        items: Sequence[Item],
        progress: Progress = ignore_progress,
        stage: str = "",
    ) -> Iterator[Result]:
        """Yield `read(db, item)` for each item, using short transactions so that writes can commit between them."""
        index = 0
        while index < len(items):
            progress(stage, index / len(items))
            results = []
            with self.read_transaction() as db:
                deadline = time.monotonic() + _BATCH_SECONDS
                while index < len(items):
                    results.append(read(db, items[index]))
                    index += 1
                    if time.monotonic() >= deadline:
                        break
            yield from results

    def write_transaction(self, mark_changed: bool = True) -> AbstractContextManager[Database]:
        """Run the `with` block as one atomic, durable transaction, and store a new write token.

        Pass `mark_changed=False` for a write that other windows need not reload for. It leaves the write token
        unchanged, does not wait for a lock, is not logged for recovery, and does not upgrade the file.
        """
        return self._open_write_transaction(mark_changed, self.upgrade_progress, force_upgrade=False)

    def upgrade_file(self, progress: Progress = ignore_progress) -> None:
        """Back up the file, and save it in the current format. Do nothing if it already has that format."""
        if self.needs_upgrade:
            with self._open_write_transaction(True, progress, force_upgrade=True):
                pass

    @contextmanager
    def _open_write_transaction(
        self, mark_changed: bool, progress: Progress, force_upgrade: bool
    ) -> Iterator[Database]:
        if mark_changed and self.needs_upgrade:
            self.before_upgrade()
        timeout_seconds = LOCK_TIMEOUT_SECONDS if mark_changed else 0
        # SQLite's lock on a temporary copy ends before the copy has replaced the file's content.
        upgrade_lock = self._source.lock if self.needs_upgrade else nullcontext()
        try:
            with upgrade_lock, self._open_transaction(for_writing=True, timeout_seconds=timeout_seconds) as db:
                commit_hooks.begin_write(db)
                self._check_write_token(self._source.state.write_token)
                initial_change_count = db.conn.total_changes
                with self._record_statements(db, mark_changed and self.has_write_log):
                    yield db
                    is_empty = db.conn.total_changes == initial_change_count
                    commit_hooks.finish_write(db)
                    if not mark_changed:
                        self._source.commit_to_source(db, self._source.state, timeout_seconds)
                    elif self.needs_upgrade and is_empty and not force_upgrade:
                        db.conn.rollback()
                    else:
                        self._commit_change(db, progress)
        except ProjectWriteError as error:
            if error.path == self.path:
                self._last_write_failure = FileProblem(problem=error.problem, remedy=error.remedy)
            raise

    @contextmanager
    def _record_statements(self, db: Database, is_enabled: bool) -> Iterator[None]:
        connection = cast(RecordingConnection, db.conn)
        if is_enabled and not self.needs_upgrade:
            connection.start_recording()
        try:
            yield
        finally:
            connection.stop_recording()

    def _commit_change(self, db: Database, progress: Progress) -> None:
        previous_state = self._source.state
        settings.WRITE_TOKEN.set_value(db, previous_state.generate_next_token(self._store_id))
        statements = cast(RecordingConnection, db.conn).stop_recording()
        state = read_state(db)
        if self.needs_upgrade:
            self._commit_upgrade(db, state, progress)
        else:
            with self._tracker.log_commit(previous_state, state, statements):
                self._source.commit_to_source(db, state, LOCK_TIMEOUT_SECONDS)
        self.has_written = True
        self._last_write_failure = None

    def _commit_upgrade(self, db: Database, state: FileState, progress: Progress) -> None:
        if not self._is_writable():
            raise ProjectWriteError(self.path, *READ_ONLY, change_lost=True)
        self._source.commit_to_file(db, state, LOCK_TIMEOUT_SECONDS, progress)

    def _check_write_token(self, write_token: str) -> None:
        """Record whether another store has written to the file since the last check."""
        if write_token != self._last_write_token and not write_token.startswith(self._store_id):
            self._has_external_changes = True
        self._last_write_token = write_token

    def has_external_changes(self) -> bool:
        """Return whether another store has written to the file since the previous call."""
        with self.read_transaction() as db:
            self._check_write_token(settings.WRITE_TOKEN.get_value(db))
        has_changes = self._has_external_changes
        self._has_external_changes = False
        return has_changes

    def list_unmerged_backups(self) -> list[Backup]:
        """Return the backups that hold work which the file lacked when it was last compared, newest first."""
        return self._tracker.list_unmerged_backups(self._source.state)

    def prepare_write_log(self) -> None:
        """Take the write log's snapshot now, so that the first write does not wait for it."""
        if self.needs_upgrade or self.find_write_error():
            return
        with self.read_transaction() as db:
            self._tracker.start_log(db, self._source.state)
        self._tracker.ensure_snapshot()

    def copy_to(self, output_path: Path, display_path: Path | None = None, durable: bool = True) -> None:
        """Write a consistent copy to `output_path`, even if the file has been moved, deleted or overwritten.

        Error messages name `display_path`, if it is given. If `durable` is true, the copy is flushed to disk.
        """
        with self.read_transaction() as db:
            sqlite_files.copy_database(db, output_path, display_path or output_path, durable)

    def close(self) -> None:
        """Close the idle connections, and delete any temporary copy. A running transaction may still finish."""
        self.is_closed = True
        self._source.close()
        self._tracker.close()
