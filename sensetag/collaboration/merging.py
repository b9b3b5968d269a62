"""Merge packs and copies of a project: all of the files, or none."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.collaboration.exchange import into_lead, into_pack, line_copying, renumbered_senses
from sensetag.collaboration.exchange.work_copying import Transfer
from sensetag.collaboration.records import MergedFile, MergeReport
from sensetag.errors import InputError
from sensetag.files.sources import FileName
from sensetag.progress import Progress
from sensetag.project import backup
from sensetag.project.workspace import Workspace
from sensetag.records.backups import CorruptProjectError
from sensetag.store import integrity_checks, settings, sqlite_files
from sensetag.store.catalog.file_state import FileIdentity, read_file_state
from sensetag.store.database import ProjectStore
from sensetag.store.tables import annotator_table, judgement_table, line_table
from sensetag.store.tables.judgement_table import JudgementKey

_TABLES_UNREAD_BY_LEAD = ("sentences", "documents", "lines", "assignments", "tags", "history")
"""If a file has no new line, a merge into the lead's file reads nothing from these tables except lines' identities."""


class _Source(NamedTuple):
    """A file that is open in a read transaction."""

    db: Database
    line_keys: set[str]


class _PreviewRollback(Exception):
    """Raised to roll back the transaction of a previewed merge."""


def find_merge_target(pack_path: Path, candidate_paths: Iterable[Path]) -> Path | None:
    """Return the first candidate that is the pack's lead file, or else the first that is a pack of the same owner."""
    pack_state = read_file_state(pack_path)
    if pack_state is None or not pack_state.identity.pack_owner:
        return None
    path_by_identity: dict[FileIdentity, Path] = {}
    for path in candidate_paths:
        if state := read_file_state(path):
            path_by_identity.setdefault(state.identity, path)
    lead_identity = pack_state.identity._replace(pack_owner=None)
    return path_by_identity.get(lead_identity) or path_by_identity.get(pack_state.identity)


def merge_files(
    workspace: Workspace, file_names: Iterable[FileName], preview: bool, progress: Progress, display_name: str = ""
) -> MergeReport:
    """Merge the files in one transaction, which is rolled back if `preview`. The source files are not modified.

    `display_name` replaces the files' names in the report and the history.
    """
    paths = [Path(file_name) for file_name in file_names]
    with workspace.read_transaction() as db:
        is_target_pack = bool(settings.PACK_OWNER.get_value(db))
        line_keys = set() if is_target_pack else line_table.get_line_keys(db)

    with suppress(_PreviewRollback), ExitStack() as open_files:
        sources = {}
        for path in paths:
            progress(f"Checking {path.name}", 0)
            backup.require_different_file(workspace, path)
            sources[path] = open_files.enter_context(_open_validated_source(path, line_keys))
        if not preview:
            backup.try_create_backup(workspace, "merge")
        with workspace.write_transaction() as target:
            transfers = []
            for index, path in enumerate(paths):
                progress(f"Merging {path.name}", index / len(paths))
                transfers.append(_merge_file(sources[path], target, path, display_name or path.name))
            report = _build_merge_report(target, transfers)
            if preview:
                raise _PreviewRollback
    return report


@contextmanager
def _open_validated_source(path: Path, target_keys: set[str]) -> Iterator[_Source]:
    """Open `path` read-only, and validate the tables that the merge will read.

    Enter this context outside the write transaction, so that write errors are not attributed to `path`.
    """
    with closing(ProjectStore(path, read_only=True)) as store, store.read_transaction() as source:
        skipped_tables: tuple[str, ...] = ()
        source_keys = line_table.get_line_keys(source)
        if target_keys and target_keys.issuperset(source_keys):
            skipped_tables = _TABLES_UNREAD_BY_LEAD
        if integrity_error := integrity_checks.find_first_integrity_error(source, skipped_tables):
            raise CorruptProjectError(path, f"is damaged ({integrity_error})")
        yield _Source(db=source, line_keys=source_keys)


def _merge_file(source_file: _Source, target: Database, source_path: Path, display_name: str) -> Transfer:
    source = source_file.db
    _require_mergeable(source, target, source_path)
    renumbered_senses.require_same_meanings(source, target, source_path)
    source_owner = settings.PACK_OWNER.get_value(source)
    annotators = [source_owner] if source_owner else annotator_table.list_annotators(source)
    try:
        lines = line_copying.copy_lines(source, target, source_file.line_keys)
        report = MergedFile(file=display_name, annotators=annotators, lines=len(lines.new_ids))
        transfer = Transfer(source=source, target=target, report=report, lines=lines)
        if settings.PACK_OWNER.get_value(target):
            into_pack.merge_pack_into_pack(transfer)
        elif source_owner:
            into_lead.merge_pack_into_lead(transfer, source_owner)
        else:
            into_lead.merge_lead_into_lead(transfer)
    except sqlite3.Error as error:
        if sqlite_files.is_decode_error(error):
            raise CorruptProjectError(source_path, sqlite_files.CORRUPT_OR_TRUNCATED) from error
        raise
    return transfer


def _require_mergeable(source: Database, target: Database, source_path: Path) -> None:
    """Raise `InputError` if `source` is from another project, or if `target` is a pack with a different owner."""
    if settings.PROJECT_ID.get_value(source) != settings.PROJECT_ID.get_value(target):
        source_name = settings.PROJECT_NAME.get_value(source)
        target_name = settings.PROJECT_NAME.get_value(target)
        raise InputError(
            source_path, f"belongs to another project, “{source_name}”, and not to “{target_name}”. Nothing was merged."
        )
    target_owner = settings.PACK_OWNER.get_value(target)
    if target_owner and annotator_table.get_owner_identity(source) != annotator_table.get_owner_identity(target):
        source_owner = settings.PACK_OWNER.get_value(source)
        description = f"{source_owner}'s pack" if source_owner else "the lead's file"
        raise InputError(
            source_path,
            f"is {description}. Only {target_owner}'s packs can be merged here, so that tagging stays blind.",
        )


def _build_merge_report(db: Database, transfers: Sequence[Transfer]) -> MergeReport:
    """Combine the reports. A conflict counts once, for the first file that has it, unless a later file resolved it."""
    conflicts: set[JudgementKey] = set()
    for transfer in transfers:
        conflicts |= transfer.conflicts
    uncounted_conflicts = _select_unresolved_conflicts(db, conflicts)
    for transfer in transfers:
        transfer.report.conflicts = len(uncounted_conflicts & transfer.conflicts)
        uncounted_conflicts -= transfer.conflicts
    return MergeReport(files=[transfer.report for transfer in transfers])


def _select_unresolved_conflicts(db: Database, conflicts: set[JudgementKey]) -> set[JudgementKey]:
    current_conflicts = set()
    for lemma, annotator in {(lemma, annotator) for lemma, annotator, _ in conflicts}:
        for line_id, judgement in judgement_table.get_current_judgements(db, lemma, annotator).items():
            if judgement.conflicting_senses:
                current_conflicts.add((lemma, annotator, line_id))
    return conflicts & current_conflicts
