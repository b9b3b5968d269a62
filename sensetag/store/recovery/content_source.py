"""Select the file that a store's transactions use, and verify that the project file is still the one that was opened.

That is normally the project file. It is a temporary copy while the file awaits its upgrade, and after the file has
been overwritten.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from sqlite_utils import Database

from sensetag.errors import Cancelled, SensetagError
from sensetag.progress import Progress
from sensetag.records.backups import CorruptProjectError, ProjectWriteError
from sensetag.store import settings, sqlite_files, validation
from sensetag.store.catalog.file_state import FileState, read_state
from sensetag.store.connections import ConnectionPool, FileSignature
from sensetag.store.recovery import upgrading
from sensetag.store.recovery.temporary_copies import TemporaryCopies
from sensetag.store.recovery.tracking import FileTracker, has_journal
from sensetag.store.sqlite_files import CHANGED, CORRUPT_OR_TRUNCATED, NOT_A_PROJECT, OVERWRITTEN, FileProblem


class _OverwriteError(Exception):
    """The file's content is not a continuation of the content that was last seen."""


class ContentSource:
    """The content of the project file that `file_pool` connects to."""

    state: FileState
    """The file's state when it was last verified or written."""

    def __init__(self, file_pool: ConnectionPool, tracker: FileTracker) -> None:
        self.is_upgrade_pending = False
        self.is_overwritten = False
        self.lock = threading.RLock()
        """Held while the source changes."""
        self._state_lock = threading.Lock()
        self._path = file_pool.path
        self._file_pool = file_pool
        self._pool = file_pool
        self._tracker = tracker
        self._copies = TemporaryCopies()
        self._verified_signature: FileSignature | None = None
        self._write_signature: FileSignature | None = None
        """The file's signature at the start of the current write transaction."""
        self._committing_state: FileState | None = None
        self._schema_cookie = 0
        self._is_copy_stale = False

    def open_file(self, timeout_seconds: float, progress: Progress) -> None:
        """Validate the file, and select it or an upgraded copy of it. Raise CorruptProjectError if it is unusable."""
        was_rolled_back = has_journal(self._path.resolve())
        signature = self._file_pool.read_signature()
        with ExitStack() as stack:
            db = stack.enter_context(self._file_pool.open_transaction(False, timeout_seconds))
            needs_repair = self._validate_file(db)
            self.state = read_state(db)
            self._tracker.check_file(db, self.state, was_rolled_back)
            if needs_repair:
                self._select_upgraded_copy(db, stack, progress)
                db = stack.enter_context(self._pool.open_transaction(False, timeout_seconds))
            self._tracker.reconcile_file(db, self.state)
        self._verified_signature = signature

    def _validate_file(self, db: Database) -> bool:
        """Return whether the file needs a repair."""
        file_size = signature.size if (signature := self._file_pool.read_signature()) else None
        needs_repair = validation.validate_database(db, self._path, file_size).needs_repair
        if not needs_repair:
            self._schema_cookie = sqlite_files.read_pragma(db, "schema_version")
        return needs_repair

    def _select_upgraded_copy(self, db: Database, file_transaction: ExitStack, progress: Progress) -> None:
        """Copy `db`, end its transaction so that it blocks no writer, and upgrade the copy."""
        progress("Reading a project from an older sensetag", 0)
        copy_path = self._copies.allocate_path()
        sqlite_files.copy_database(db, copy_path, copy_path, durable=False)
        file_transaction.close()
        pool = ConnectionPool(copy_path, self._file_pool.on_wait, is_temporary=True)
        try:
            with pool.open_transaction(True, 0) as copy_db:
                validation.repair_database(copy_db, self._path, progress)
        except BaseException:
            pool.close()
            raise
        self._select_pool(pool)
        self.is_upgrade_pending = True

    def _select_pool(self, pool: ConnectionPool) -> None:
        previous_pool = self._pool
        self._pool = pool
        if previous_pool is not self._file_pool:
            previous_pool.close()
        self._file_pool.discard_connections()
        self._copies.delete_superseded()

    def find_write_blocker(self) -> FileProblem | None:
        """Return the known problem that prevents writing to the file, or None."""
        return OVERWRITTEN if self.is_overwritten else self._file_pool.find_write_blocker()

    def needs_verification(self) -> bool:
        """Return whether something else may have written to the file since it was last verified."""
        if self.is_overwritten:
            return False
        return self._is_copy_stale or self._file_pool.read_signature() not in (None, self._verified_signature)

    def _refresh_upgraded_copy(self, timeout_seconds: float, progress: Progress) -> None:
        """Follow another process's write to a file that awaits its upgrade."""
        previous_state = self.state
        signature = self._file_pool.read_signature()
        self._file_pool.discard_connections()
        with ExitStack() as stack:
            db = stack.enter_context(self._file_pool.open_transaction(False, timeout_seconds))
            needs_repair = self._validate_file(db)
            state = read_state(db)
            is_other_project = state.identity != previous_state.identity
            if is_other_project or self._tracker.detect_lost_work(db, state, previous_state):
                self.is_overwritten = True
                return
            if not needs_repair:
                self._select_pool(self._file_pool)
                self.is_upgrade_pending = False
            elif state != previous_state or self._is_copy_stale:
                self._select_upgraded_copy(db, stack, progress)
            self.state = state
        self._is_copy_stale = False
        self._verified_signature = signature

    def _verify_file(self, db: Database, is_modified: bool) -> None:
        """Raise `_OverwriteError` unless `db` has the last known state, or one that legitimate writes led to."""
        is_schema_changed = sqlite_files.read_pragma(db, "schema_version") != self._schema_cookie
        if (is_modified or is_schema_changed) and self._validate_file(db):
            if read_state(db) == self.state:
                raise SensetagError(f"Another program has altered {self._path}. Close it and open it again.")
            raise _OverwriteError
        previous_state = self.state
        is_unchanged = not is_modified and settings.WRITE_TOKEN.get_value(db) == previous_state.write_token
        state = previous_state if is_unchanged else read_state(db)
        if state == self._committing_state:
            self._advance_state(state)
            return
        is_other_project = state.identity != previous_state.identity
        is_earlier = state.write_token != previous_state.write_token and state.write_count <= previous_state.write_count
        if is_other_project or is_earlier or self._tracker.detect_lost_work(db, state, previous_state):
            raise _OverwriteError
        self._advance_state(state)

    def _advance_state(self, state: FileState) -> None:
        """Record `state`, unless another thread has already recorded a later one."""
        with self._state_lock:
            if state.write_count >= self.state.write_count:
                self.state = state

    def _begin_verified_transaction(self, stack: ExitStack, for_writing: bool, timeout_seconds: float) -> Database:
        """Begin a transaction on the project file. No page that was cached before a foreign write is used."""
        signature = self._file_pool.read_signature()
        is_modified = signature not in (None, self._verified_signature)
        if is_modified:
            self._file_pool.discard_connections()
        try:
            with sqlite_files.translate_sqlite_errors(self._path, change_lost=for_writing):
                db = stack.enter_context(self._file_pool.open_transaction(for_writing, timeout_seconds))
                if for_writing:
                    self._write_signature = self._file_pool.read_signature()
                if is_modified or for_writing:
                    self._verify_file(db, is_modified)
                    self._verified_signature = signature
        except CorruptProjectError as error:
            # A file that is being copied over is unreadable until the copy is complete.
            is_unreadable = error.problem in (CORRUPT_OR_TRUNCATED, NOT_A_PROJECT.problem)
            if is_modified and is_unreadable and self._tracker.contains_state(self.state):
                raise _OverwriteError from error
            raise
        return db

    def _select_last_state(self, progress: Progress) -> None:
        """Refuse further writes, and read the state before the overwrite if the write log can rebuild it."""
        with self.lock, ExitStack() as stack:
            if self.is_overwritten:
                return
            copy_path = self._copies.allocate_path()
            if self._tracker.write_last_state(self.state, copy_path):
                self._select_pool(ConnectionPool(copy_path, self._file_pool.on_wait, is_temporary=True))
            self.is_overwritten = True
            self._file_pool.discard_connections()
            db = stack.enter_context(self._pool.open_transaction(False, 0))
            if validation.validate_database(db, self._path).needs_repair:
                self._select_upgraded_copy(db, stack, progress)
                self.is_upgrade_pending = False

    def _begin_transaction(
        self, stack: ExitStack, for_writing: bool, timeout_seconds: float, progress: Progress
    ) -> Database:
        if self.is_upgrade_pending and self.needs_verification():
            with self.lock:
                if self.is_upgrade_pending and self.needs_verification():
                    self._refresh_upgraded_copy(timeout_seconds, progress)
        if self._pool is self._file_pool and not self.is_overwritten:
            try:
                return self._begin_verified_transaction(stack, for_writing, timeout_seconds)
            except _OverwriteError:
                stack.close()
                self._select_last_state(progress)
        if for_writing and self.is_overwritten:
            raise ProjectWriteError(self._path, *OVERWRITTEN, change_lost=True)
        return stack.enter_context(self._pool.open_transaction(for_writing, timeout_seconds))

    @contextmanager
    def open_transaction(self, for_writing: bool, timeout_seconds: float, progress: Progress) -> Iterator[Database]:
        """Run the block in a transaction on the current source. `progress` reports any migration that this needs."""
        with ExitStack() as stack:
            yield self._begin_transaction(stack, for_writing, timeout_seconds, progress)

    def commit_to_source(self, db: Database, state: FileState, timeout_seconds: float) -> None:
        """Commit the write transaction of `db`, which leaves the file in `state`, without upgrading the file."""
        if self.is_upgrade_pending:
            self._pool.commit_transaction(db, timeout_seconds)
            return

        def commit_if_unmodified() -> None:
            signature = self._file_pool.read_signature()
            if signature and self._write_signature and not signature.has_same_content(self._write_signature):
                raise ProjectWriteError(self._path, *CHANGED, change_lost=True)
            db.execute("COMMIT")

        self._committing_state = state
        try:
            self._file_pool.retry_while_busy(commit_if_unmodified, timeout_seconds)
            self._advance_state(state)
            self._verified_signature = self._file_pool.read_signature()
        finally:
            if self._committing_state is state:
                self._committing_state = None

    def commit_to_file(self, db: Database, state: FileState, timeout_seconds: float, progress: Progress) -> None:
        """Commit the write transaction on the upgraded copy, and replace the file's content with the result."""
        self._file_pool.discard_connections()
        with ExitStack() as log_stack:
            with upgrading.lock_for_upgrade(self._path, self.state, timeout_seconds, progress) as file_db:
                self._pool.commit_transaction(db, timeout_seconds)
                self._is_copy_stale = True
                log_stack.enter_context(self._tracker.log_commit(self.state, state, None))
                upgrading.copy_into_locked_file(db, file_db, self._path, progress)
            self.state = state
            self._verified_signature = None
            self._select_pool(self._file_pool)
            self.is_upgrade_pending = False
            self._is_copy_stale = False
        with suppress(Cancelled):
            progress("Saving the upgraded project", 1)

    def close(self) -> None:
        """Close the idle connections, and delete any temporary copy."""
        self._file_pool.close()
        self._pool.close()
        self._copies.delete_all()
