"""Backups of a project file: complete copies, in the file's own subdirectory of the user's data directory."""

import shutil
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.files.app_paths import get_data_directory
from sensetag.files.atomic_write import replace_atomically
from sensetag.records.backups import Backup, CorruptProjectError
from sensetag.store import integrity_checks, sqlite_files, validation
from sensetag.store.catalog import backup_files, directories, pruning
from sensetag.store.catalog.file_state import FileIdentity, FileState, read_file_state, read_state
from sensetag.store.sqlite_files import OpenMode

MIN_FREE_BYTES = 200 * 10**6


def _list_legacy_backups(path: Path, identity: FileIdentity | None) -> list[Backup]:
    """Return sensetag 0.2.0's backups of `path` that have `identity`, by default that of the newest."""
    matching_backups = []
    for backup in backup_files.list_directory_backups(directories.get_legacy_directory(path)):
        if state := read_file_state(backup.path):
            identity = identity or state.identity
            if state.identity == identity:
                matching_backups.append(backup)
    return matching_backups


def list_owned_backups(path: Path, directory: Path | None, identity: FileIdentity | None) -> list[Backup]:
    """Return the backups, newest first, of the file at `path`, given its directory and identity if it has them."""
    if directory is None:
        return _list_legacy_backups(path, identity)
    if identity is None and (owner := directories.read_owner(directory)):
        identity = owner.identity
    return backup_files.list_directory_backups(directory) + _list_legacy_backups(path, identity)


def list_backup_files(path: Path) -> list[Backup]:
    """Return the backups of the project file at `path`, newest first. The file may be absent or unreadable."""
    try:
        state = read_file_state(path)
        return list_owned_backups(path, directories.find_directory(path, state), state.identity if state else None)
    except OSError:
        return []


def is_valid_file(path: Path) -> bool:
    """Return whether the project file at `path` passes schema validation and the quick integrity checks."""
    try:
        with (
            sqlite_files.translate_sqlite_errors(path),
            closing(sqlite_files.connect_database(path, OpenMode.READ_ONLY)) as db,
        ):
            validation.validate_database(db, path, path.stat().st_size)
            return integrity_checks.find_first_integrity_error(db) is None
    except SensetagError, OSError:
        return False


def is_valid_backup(backup: Backup) -> bool:
    """Return whether the backup's file is valid."""
    return is_valid_file(backup.path)


def find_latest_backup_file(path: Path) -> Backup | None:
    """Return the newest valid backup of the project file at `path`, or None."""
    return next(filter(is_valid_backup, list_backup_files(path)), None)


def _get_next_sequence_number(directory: Path) -> int:
    return 1 + max(map(backup_files.get_sequence_number, backup_files.list_directory_backups(directory)), default=0)


def _move_legacy_backups(path: Path, identity: FileIdentity, directory: Path) -> None:
    """Move sensetag 0.2.0's backups into `directory`, so that they follow the file and count towards its limits."""
    for backup in reversed(_list_legacy_backups(path, identity)):
        marker = backup_files.get_marker(backup)
        new_path = directory / f"{backup.path.stem}_{_get_next_sequence_number(directory)}.sensetag"
        backup_files.set_marker(backup._replace(path=new_path), marker)
        backup.path.rename(new_path)
        backup_files.set_marker(backup, None)


def _has_lines(db: Database) -> bool:
    return bool(db.execute("SELECT EXISTS (SELECT 1 FROM lines)").fetchone()[0])


def _count_tags(db: Database) -> int:
    """Count with one query per lemma, so that a writer can acquire the lock between queries."""
    tag_count = 0
    for (lemma,) in db.execute("SELECT lemma FROM lemmas").fetchall():
        tag_count += db.execute("SELECT count(*) FROM tags WHERE lemma = ? AND senses != ''", [lemma]).fetchone()[0]
    return tag_count


def _verify_copy(copy_path: Path, project_path: Path) -> None:
    with closing(sqlite_files.connect_database(copy_path, OpenMode.READ_ONLY)) as db:
        if message := next(integrity_checks.check_pages(db), None):
            raise CorruptProjectError(project_path, f"is damaged ({message})")


def require_free_space(byte_count: int) -> None:
    """Raise SensetagError unless the data directory has room for `byte_count` bytes and `MIN_FREE_BYTES` more."""
    try:
        free_bytes = shutil.disk_usage(get_data_directory()).free
    except OSError as error:
        raise SensetagError(f"Cannot access the backup directory: {error}.") from error
    if free_bytes < byte_count + MIN_FREE_BYTES:
        raise SensetagError(f"The disk of {get_data_directory()} is nearly full. Free some space.")


def write_backup_into(db: Database, path: Path, directory: Path, occasion: str, verify: bool) -> Backup:
    """Copy `db`, a version of the file at `path`, into `directory` as its newest backup, and prune `directory`.

    If `verify` is true, the copy is checked and flushed to disk, which takes about twice as long.
    """
    state = read_state(db)
    tag_count = _count_tags(db)
    require_free_space(sqlite_files.read_pragma(db, "page_count") * sqlite_files.read_pragma(db, "page_size"))
    try:
        _move_legacy_backups(path, state.identity, directory)
    except OSError as error:
        raise SensetagError(f"Cannot access the backup directory: {error}.") from error
    created_at = datetime.now(UTC)
    sequence_number = _get_next_sequence_number(directory)
    name = backup_files.serialize_backup_name(created_at, occasion, tag_count, state.digest, sequence_number)
    backup_path = directory / name
    with replace_atomically(backup_path) as temporary_path:
        sqlite_files.copy_database(db, temporary_path, backup_path, durable=verify)
        if verify:
            _verify_copy(temporary_path, path)
        size = temporary_path.stat().st_size
    pruning.prune_backups(directory)
    return Backup(path=backup_path, time=created_at, occasion=occasion, tags=tag_count, size=size)


def _is_backed_up(path: Path, directory: Path | None, state: FileState) -> bool:
    existing_backups = list_owned_backups(path, directory, state.identity)
    return bool(existing_backups) and backup_files.get_state_digest(existing_backups[0]) == state.digest


def write_backup(db: Database, path: Path, occasion: str, verify: bool, force: bool = False) -> Backup | None:
    """Call `write_backup_into` with the directory of the file at `path`.

    Return None if the newest backup holds the same state or the project has no lines, unless `force` is true.
    """
    state = read_state(db)
    try:
        directory = directories.find_directory(path, state)
        if not force and (not _has_lines(db) or _is_backed_up(path, directory, state)):
            return None
        directory = directories.claim_directory(path, state, directory)
    except OSError as error:
        raise SensetagError(f"Cannot access the backup directory: {error}.") from error
    return write_backup_into(db, path, directory, occasion, verify)


def back_up_file(path: Path, occasion: str, verify: bool, force: bool = False) -> Backup | None:
    """Call `write_backup` on a new connection to `path`. It can run on any thread, and does not block writers."""
    with (
        sqlite_files.translate_sqlite_errors(path),
        closing(sqlite_files.connect_database(path, OpenMode.READ_WRITE)) as db,
    ):
        validation.validate_database(db, path)
        return write_backup(db, path, occasion, verify, force)
