"""Recover a split that sensetag 0.2.0 exported from the export's files. That version stored only its parameters."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.errors import InputError, SensetagError
from sensetag.files.sources import FileName, open_input_files
from sensetag.formats.common.read_context import ReadContext
from sensetag.gold import export_splits, split_storage
from sensetag.gold.earlier_exports import compute_file_digest
from sensetag.gold.passage_reading import read_passage_keys
from sensetag.gold.records import SplitParameters, SplitState
from sensetag.importing.line_formats import read_line_file
from sensetag.progress import Progress
from sensetag.project import export_history
from sensetag.project.workspace import Workspace
from sensetag.store.log import stored_values
from sensetag.store.tables import export_queries

_RECOVERED_KEY_PREFIX = "recovered split "


class _ExportedSplit(NamedTuple):
    """The split in one export's files."""

    parameters: SplitParameters
    line_ids_by_partition: Mapping[str, set[str]]


def _is_recomputed(db: Database, parameters: SplitParameters) -> bool:
    """Return whether 0.2.0 exported the split, and no files are known to have the partitions that the project has."""
    if all(split.key != parameters.key for split in export_splits.list_legacy_splits(db)):
        return False
    for record in export_history.list_exports(db):
        if record.split and SplitParameters(record.split, record.seed).key == parameters.key:
            return False
    return not stored_values.EXPORT.get_value(db, _RECOVERED_KEY_PREFIX + parameters.key)


def describe_recomputed_split(workspace: Workspace, parameters: SplitParameters) -> list[str]:
    """Return a warning if the project's split may differ from the one that 0.2.0 exported."""
    with workspace.read_transaction() as db:
        if not _is_recomputed(db, parameters):
            return []
    return [
        f"sensetag 0.2.0 exported the split {parameters} without storing it, so it was computed again. If the gold "
        "lines changed after that export, the test part has some of its training lines. To use the exported split, "
        "import that export's directory."
    ]


def _read_line_ids(path: Path) -> set[str]:
    """Return the ids of the lines in an exported file. A key or a file of WiC pairs has none."""
    with suppress(InputError), open_input_files([path], None) as [source]:
        if content := read_line_file(source, None, None, ReadContext()):
            return {line.id for line in content.lines} | {line.id for line in content.standoff_lines}
    return set()


def _read_exported_split(directory: Path, manifest: Any, ignored_digests: set[str]) -> _ExportedSplit | None:
    """Return the split of the project's gold standard that `manifest` describes, if its files are unmodified."""
    options = manifest["options"]
    files = [file for file in manifest["files"] if "part" in file]
    if manifest["release"] or not options["split"] or all(file["sha256"] in ignored_digests for file in files):
        return None
    parameters = export_splits.build_split_parameters(tuple(options["split"]), options["seed"])
    line_ids: dict[str, set[str]] = {name: set() for name in parameters.list_partition_names()}
    for file in files:
        path = directory / Path(file["name"]).name
        if file["part"] in line_ids and path.is_file() and compute_file_digest(path) == file["sha256"]:
            line_ids[file["part"]] |= _read_line_ids(path)
    return _ExportedSplit(parameters, line_ids) if all(line_ids.values()) else None


def _find_exported_splits(paths: Iterable[FileName], ignored_digests: set[str]) -> list[_ExportedSplit]:
    """Return the splits of the exports that are in, or contain, any of `paths`."""
    splits = []
    for path in map(Path, paths):
        directory = path if path.is_dir() else path.parent
        for manifest_path in sorted(directory.glob("*.manifest.json")):
            # Any file may have that suffix, so an invalid manifest is skipped.
            with suppress(OSError, ValueError, LookupError, TypeError, OverflowError, RecursionError, SensetagError):
                manifest = json.loads(manifest_path.read_bytes())
                if path != directory and all(file["name"] != path.name for file in manifest["files"]):
                    continue
                split = _read_exported_split(directory, manifest, ignored_digests)
                if split and split not in splits:
                    splits.append(split)
    return splits


def _build_state(workspace: Workspace, split: _ExportedSplit, progress: Progress) -> SplitState:
    state = split_storage.create_split_state(split.parameters)
    passages = read_passage_keys(workspace, set[str]().union(*split.line_ids_by_partition.values()), progress)
    for name, line_ids in split.line_ids_by_partition.items():
        members = state.partitions[name]
        members.line_ids.update(line_ids)
        for line_id in line_ids & passages.keys():
            members.sentence_digests.update(passages[line_id].keyword_digests)
            if document := passages[line_id].document:
                members.documents.add(document)
    return state


def recover_exported_splits(workspace: Workspace, paths: Iterable[FileName], progress: Progress) -> list[str]:
    """Store the splits that 0.2.0 exported to `paths`, and return a note for each.

    A split replaces one that was only recomputed. It is united with one that other files have, like two copies' splits.
    """
    with workspace.read_transaction() as db:
        legacy_keys = {split.key for split in export_splits.list_legacy_splits(db)}
        if not legacy_keys:
            return []
        recorded_digests = {file.sha256 for record in export_history.list_exports(db) for file in record.files}
        project_line_ids = set(export_queries.list_line_ids(db))
    if workspace.find_write_error():
        return []

    notes = []
    for split in _find_exported_splits(paths, recorded_digests):
        key = split.parameters.key
        has_project_lines = all(line_ids & project_line_ids for line_ids in split.line_ids_by_partition.values())
        if key not in legacy_keys or not has_project_lines:
            continue
        state = _build_state(workspace, split, progress)
        note = f"Stored the split {split.parameters} as sensetag 0.2.0 exported it."
        with workspace.write_transaction() as db:
            split_storage.save_split_state(db, key, state, replace=_is_recomputed(db, split.parameters))
            # The empty digest makes the next use exclude the held-out lines that conflict with training lines.
            split_storage.save_split_header(db, split.parameters, state_digest="")
            stored_values.EXPORT.set_value(db, _RECOVERED_KEY_PREFIX + key, {"recovered": True}, note)
        notes.append(note)
    return notes
