"""Find work that this computer has recorded and that a project file lacks, and keep it as a backup to be merged."""

import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.files.atomic_write import remove_path
from sensetag.records.backups import Backup, CorruptProjectError, LostWork
from sensetag.store import backups, settings, sqlite_files
from sensetag.store.catalog import backup_files, directories
from sensetag.store.catalog.backup_files import Marker
from sensetag.store.catalog.file_state import FileState, read_file_state
from sensetag.store.catalog.write_log import WriteLog
from sensetag.store.sqlite_files import OpenMode

RECOVERY_OCCASION = "recovery"


def _read_ids(db: Database, table: str) -> set[str]:
    """Return the ids in `table`, which an older format may lack."""
    if table not in db.table_names():
        return set()
    return {row_id for (row_id,) in db.execute(f"SELECT id FROM {table}")}


def _read_handout_ids(db: Database) -> set[str]:
    """Return the ids of the handouts that a pack holds or supersedes."""
    if "handouts" not in db.table_names():
        return set()
    rows = db.execute("SELECT id, earlier FROM handouts")
    return {handout_id for row_id, earlier_ids in rows for handout_id in (row_id, *earlier_ids.split())}


def _count_missing_pack_senses(source: Database, targets: Sequence[Database]) -> int:
    """Count the senses that an annotator added to the pack `source`, which logs no operation for them."""
    has_identities = all("identity" in db.table("senses").columns_dict for db in (source, *targets))
    if not has_identities or not settings.PACK_OWNER.get_value(source):
        return 0
    senses = set(source.execute("SELECT lemma, identity FROM senses WHERE author != ''"))
    return len(senses.difference(*(db.execute("SELECT lemma, identity FROM senses") for db in targets)))


def _count_missing_work(source: Database, targets: Sequence[Database]) -> tuple[int, int]:
    """Return the numbers of tags, and of other changes, that are in `source` and in none of `targets`."""
    judgement_ids = _read_ids(source, "judgements").difference(*(_read_ids(db, "judgements") for db in targets))
    tag_keys = set()
    if judgement_ids:
        rows = source.execute("SELECT id, line, annotator FROM judgements")
        tag_keys = {(line_id, annotator) for row_id, line_id, annotator in rows if row_id in judgement_ids}
    operation_ids = _read_ids(source, "operations").difference(*(_read_ids(db, "operations") for db in targets))
    handout_ids = _read_ids(source, "handouts").difference(*map(_read_handout_ids, targets))
    change_count = len(operation_ids) + len(handout_ids) + _count_missing_pack_senses(source, targets)
    target_versions = [dict(db.execute("SELECT id, version FROM rules")) for db in targets]
    for rule_id, version in source.execute("SELECT id, version FROM rules").fetchall():
        change_count += all(rule_id not in versions or versions[rule_id] < version for versions in target_versions)
    return len(tag_keys), change_count


@contextmanager
def _open_file(path: Path) -> Iterator[Database]:
    with (
        sqlite_files.translate_sqlite_errors(path),
        closing(sqlite_files.connect_database(path, OpenMode.READ_ONLY)) as db,
    ):
        yield db


@contextmanager
def _open_logged_state(log: WriteLog) -> Iterator[Database | None]:
    """Yield the state that `log` rebuilds, or None if its snapshot is absent or corrupt."""
    draft_path = log.directory / f".{secrets.token_hex(4)}.part"
    try:
        if log.rebuild_file(draft_path):
            with closing(sqlite_files.connect_database(draft_path, OpenMode.READ_ONLY)) as db:
                yield db
        else:
            yield None
    finally:
        remove_path(draft_path)


def _mark_backup_if_newer(backup: Backup, state: FileState, targets: Sequence[Database]) -> bool:
    if backup_files.get_marker(backup) or backup_files.get_state_digest(backup) == state.digest:
        return False
    with suppress(CorruptProjectError), _open_file(backup.path) as source:
        if any(_count_missing_work(source, targets)):
            backup_files.set_marker(backup, Marker.UNMERGED)
            return True
    return False


def reconcile_log(log: WriteLog, db: Database, path: Path, state: FileState) -> bool:
    """Bring `log` up to `state`, the state of `db`, and return whether that revealed work that `db` lacks.

    Such work, from the log or from the newest backup, is kept in a backup that is marked as unmerged. `db` must be in
    a transaction, so that no write commits meanwhile.
    """
    head = log.read_head()
    if head and head.matches_token(state.write_token):
        return False
    with log.open_transaction():
        head = log.resolve_head(state.write_token)
        if head and head.token == state.write_token:
            return False
        has_lost_work = False
        has_lost_writes = False
        with _open_logged_state(log) as logged_db:
            targets = [db, logged_db] if logged_db else [db]
            for backup in backups.list_owned_backups(path, log.directory, state.identity)[:1]:
                has_lost_work = _mark_backup_if_newer(backup, state, targets)
            if logged_db and any(_count_missing_work(logged_db, [db])):
                backup = backups.write_backup_into(logged_db, path, log.directory, RECOVERY_OCCASION, verify=True)
                backup_files.set_marker(backup, Marker.UNMERGED)
                has_lost_writes = True
        if has_lost_writes:
            log.clear_entries()
        log.append_state(state.write_token)
    return has_lost_work or has_lost_writes


def list_unmerged_backups(path: Path, directory: Path, state: FileState) -> list[Backup]:
    """Return the backups that are marked as unmerged, newest first."""
    searched_directories = (directory, directories.get_legacy_directory(path))
    if not any(any(item.glob(f"*{Marker.UNMERGED}")) for item in searched_directories):
        return []
    owned_backups = backups.list_owned_backups(path, directory, state.identity)
    return [backup for backup in owned_backups if backup_files.get_marker(backup) == Marker.UNMERGED]


def measure_lost_work(db: Database, unmerged_backups: Sequence[Backup]) -> list[LostWork]:
    """Return what each backup holds that `db` lacks. A backup that holds nothing more loses its marker."""
    results = []
    for backup in unmerged_backups:
        with suppress(CorruptProjectError), _open_file(backup.path) as source:
            tag_count, change_count = _count_missing_work(source, [db])
            if tag_count or change_count:
                results.append(LostWork(backup=backup, tags=tag_count, changes=change_count))
            else:
                backup_files.set_marker(backup, None)
    return results


def back_up_logged_state(path: Path, directory: Path) -> Backup | None:
    """Store the last state in the log of `directory` as a backup, if there is one that is not already stored."""
    with closing(WriteLog(directory)) as log, _open_logged_state(log) as logged_db:
        if logged_db is None:
            return None
        return backups.write_backup_into(logged_db, path, directory, RECOVERY_OCCASION, verify=True)


def find_or_rebuild_backup(path: Path) -> Backup | None:
    """Return the newest valid backup of a damaged or deleted file. If there is none, create one from its log."""
    if backup := backups.find_latest_backup_file(path):
        return backup
    with suppress(SensetagError, OSError, sqlite3.Error):
        if directory := directories.find_directory(path, read_file_state(path)):
            return back_up_logged_state(path, directory)
    return None


def prepare_restore(path: Path) -> Path | None:
    """Return the directory of the file at `path`, which a restore is about to set aside.

    If the file is valid, its log is cleared, because the user is going back on that work. The log of an absent or
    damaged file holds work that exists nowhere else, so it stays and is offered afterwards.
    """
    directory = None
    with suppress(SensetagError, OSError, sqlite3.Error):
        state = read_file_state(path)
        directory = directories.find_directory(path, state)
        if directory and state and backups.is_valid_file(path):
            with closing(WriteLog(directory)) as log, _open_file(path) as db:
                reconcile_log(log, db, path, state)
                log.clear_entries()
    return directory


def record_restore(path: Path, directory: Path | None) -> None:
    """Give the restored file at `path` the result of `prepare_restore`, and stop offering later backups' work."""
    state = read_file_state(path)
    if state is None:
        return
    with suppress(OSError):
        directory = directories.claim_directory(path, state, directory)
        for backup in backups.list_owned_backups(path, directory, state.identity)[:1]:
            if backup_files.get_marker(backup) is None:
                backup_files.set_marker(backup, Marker.REVIEWED)
