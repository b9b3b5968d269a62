"""The record of each export, by which importing and scoring recognize the project's own files."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.records.export import ExportedFile, ExportedInstance, ExportedTags, ExportRecord
from sensetag.records.formatting import format_count
from sensetag.store import settings
from sensetag.store.database import ProjectStore
from sensetag.store.json_validation import (
    require_boolean,
    require_integer,
    require_list,
    require_mapping,
    require_number,
    require_optional_string,
    require_string,
    require_string_list,
)
from sensetag.store.log import stored_values
from sensetag.store.tables import export_queries, line_table

type TaggedLineId = tuple[str, Sequence[str]]
"""(line id, sense ids)."""

_KEY_PREFIX = "export "
_TAGS_KEY_PREFIX = "tags "
_INSTANCES_KEY_PREFIX = "instances "
_SILVER_KEY = "silver"
_NUMBER = re.compile(r"\d{1,15}(\.\d{1,15})?", re.ASCII)


def _normalize_id(identifier: str) -> str:
    """Return `identifier` as a spreadsheet would save it: `1.10`, `01` and `2.0` become `1.1`, `1` and `2`."""
    if _NUMBER.fullmatch(identifier):
        return f"{float(identifier):.15g}"
    return identifier


def compute_tag_digest(tags: Iterable[TaggedLineId]) -> str:
    """Hash the distinct pairs in `tags`, ignoring their order, the order of senses, and pairs with no senses."""

    @cache
    def format_senses(sense_ids: tuple[str, ...]) -> str:
        return "\0".join(sorted(set(map(_normalize_id, sense_ids))))

    rows = {f"{_normalize_id(line_id)}\0{format_senses(tuple(sense_ids))}" for line_id, sense_ids in tags if sense_ids}
    return hashlib.blake2b("\n".join(sorted(rows)).encode(), digest_size=16).hexdigest()


def list_exports(db: Database) -> list[ExportRecord]:
    """Return the project's exports, latest first. Invalid records are skipped."""
    return [record for _, _, record in _read_records(db)]


def find_export_by_tags(db: Database, tags: Iterable[TaggedLineId]) -> ExportRecord | None:
    """Return the latest export whose whole gold standard, or one of whose files, has exactly these `tags`."""
    tag_list = [tag for tag in tags if tag[1]]
    records = list_exports(db)
    if not tag_list or not records:
        return None
    tag_digest = compute_tag_digest(tag_list)
    for record in records:
        if tag_digest == record.tag_digest or any(tag_digest == file.tag_digest for file in record.files):
            return record
    return None


def get_exported_tags(db: Database, record: ExportRecord) -> ExportedTags:
    """Return the gold tags of an export. They are empty if the stored value is invalid."""
    fields = stored_values.EXPORT.get_value(db, record.tags_key)
    try:
        senses_by_line_id: dict[str, tuple[str, ...]] = {}
        for sense_ids, line_ids in require_list(fields["tags"], lambda pair: require_list(pair, require_string_list)):
            senses_by_line_id |= dict.fromkeys(line_ids, tuple(sense_ids))
        identities = require_mapping(fields["identities"], lambda entry: require_mapping(entry, require_string))
    except ValueError, KeyError:
        return ExportedTags({}, {})
    return ExportedTags(senses_by_line_id, identities)


def resolve_exported_instances(db: Database, record: ExportRecord) -> dict[str, str | None]:
    """Return the current line id for each instance id of an export, or None if the project now lacks the line."""
    fields = stored_values.EXPORT.get_value(db, record.instances_key)
    try:
        instances = require_list(fields["instances"], lambda values: ExportedInstance(*require_string_list(values)))
    except ValueError, KeyError, TypeError:
        return {}
    instances_by_lemma = defaultdict(list)
    for instance in instances:
        instances_by_lemma[instance.lemma].append(instance)
    line_ids: dict[str, str | None] = {}
    for lemma, lemma_instances in instances_by_lemma.items():
        fingerprint_by_id = line_table.get_line_fingerprints(db, lemma)
        id_by_fingerprint = {fingerprint: line_id for line_id, fingerprint in fingerprint_by_id.items()}
        for instance in lemma_instances:
            if fingerprint_by_id.get(instance.line_id) == instance.fingerprint:
                line_ids[instance.id] = instance.line_id
            else:
                line_ids[instance.id] = id_by_fingerprint.get(instance.fingerprint)
    return line_ids


def _compute_key(prefix: str, fields: Mapping[str, Any]) -> str:
    return prefix + hashlib.blake2b(json.dumps(fields).encode(), digest_size=12).hexdigest()


def _save_tags(db: Database, tags: ExportedTags) -> str:
    """Store `tags` unless an earlier export has the same ones, and return their key."""
    line_ids_by_senses = defaultdict(list)
    for line_id, sense_ids in tags.senses_by_line_id.items():
        line_ids_by_senses[sense_ids].append(line_id)
    fields = {
        "tags": [[list(sense_ids), line_ids] for sense_ids, line_ids in line_ids_by_senses.items()],
        "identities": tags.identities_by_lemma,
    }
    return _save_shared_value(db, _TAGS_KEY_PREFIX, fields)


def _save_shared_value(db: Database, key_prefix: str, fields: Mapping[str, Any]) -> str:
    key = _compute_key(key_prefix, fields)
    if key not in stored_values.EXPORT.list_keys(db):
        stored_values.EXPORT.set_value(db, key, fields)
    return key


def save_export(db: Database, record: ExportRecord, tags: ExportedTags, instances: Sequence[ExportedInstance]) -> None:
    """Store `record` as the latest export. An identical earlier record is replaced."""
    record = record._replace(tags_key=_save_tags(db, tags))
    if instances:
        instances_key = _save_shared_value(db, _INSTANCES_KEY_PREFIX, {"instances": list(map(list, instances))})
        record = record._replace(instances_key=instances_key)
    fields = record._asdict() | {"files": [file._asdict() for file in record.files]}
    key = _compute_key(_KEY_PREFIX, fields)
    latest_number, latest_key, _ = next(iter(_read_records(db)), (0, "", None))
    if key != latest_key:
        line_count_text = format_count(len(tags.senses_by_line_id), "gold line")
        source_text = f" of release {record.release}" if record.release else ""
        summary = f"Exported {line_count_text}{source_text} as {record.format}."
        stored_values.EXPORT.set_value(db, key, fields | {"sequence": latest_number + 1}, summary)


def save_silver_export(db: Database, line_count: int) -> None:
    """Record that silver data was exported when the project had `line_count` lines."""
    fields = {"line_count": line_count}
    if stored_values.EXPORT.get_value(db, _SILVER_KEY) != fields:
        stored_values.EXPORT.set_value(db, _SILVER_KEY, fields, "Exported silver data.")


def is_silver_outdated(db: Database) -> bool:
    """Return whether the project has gained lines since silver data was last exported."""
    line_count = stored_values.EXPORT.get_value(db, _SILVER_KEY).get("line_count")
    return isinstance(line_count, int) and line_count < export_queries.count_lines(db)


def copy_export_history(source_path: Path, restored_path: Path) -> None:
    """Add the stored splits and exports of a project file to a copy of its backup, if the file is readable.

    Restoring a backup does not recall the exported files, so it must not forget their splits.
    """
    source_values: dict[tuple[stored_values.StoredValues, str], dict[str, Any]] = {}
    try:
        with closing(ProjectStore(source_path, read_only=True)) as source, source.read_transaction() as db:
            project_id = settings.PROJECT_ID.get_value(db)
            for register in (stored_values.SPLIT, stored_values.EXPORT):
                source_values |= {(register, key): register.get_value(db, key) for key in register.list_keys(db)}
    except SensetagError:
        return
    if not source_values:
        return

    # A marked change would give the file a write token that is not the backup's. Only an upgrade requires one.
    with closing(ProjectStore(restored_path)) as target, target.write_transaction(target.needs_upgrade) as db:
        if settings.PROJECT_ID.get_value(db) != project_id:
            return
        for (register, key), source_value in source_values.items():
            target_value = register.get_value(db, key)
            if target_value | source_value != target_value:
                register.set_value(db, key, target_value | source_value)


def _read_records(db: Database) -> list[tuple[int, str, ExportRecord]]:
    """Return the sequence number, the key and the record of each valid export, latest first."""
    rows = []
    for key in stored_values.EXPORT.list_keys(db):
        if key.startswith(_KEY_PREFIX):
            fields = stored_values.EXPORT.get_value(db, key)
            with suppress(ValueError, KeyError):
                rows.append((require_integer(fields["sequence"]), key, _deserialize_record(fields)))
    return sorted(rows, key=lambda row: row[:2], reverse=True)


def _deserialize_record(fields: Mapping[str, Any]) -> ExportRecord:
    split = None
    if fields["split"] is not None:
        train, dev, test = require_list(fields["split"], require_number)
        split = (train, dev, test)
    return ExportRecord(
        format=require_string(fields["format"]),
        release=require_optional_string(fields["release"]),
        policy=require_string(fields["policy"]),
        is_coarse=require_boolean(fields["is_coarse"]),
        split=split,
        seed=require_integer(fields["seed"]),
        tag_digest=require_string(fields["tag_digest"]),
        files=tuple(require_list(fields["files"], _deserialize_file)),
        tags_key=require_string(fields["tags_key"]),
        instances_key=require_string(fields.get("instances_key", "")),
    )


def _deserialize_file(value: object) -> ExportedFile:
    fields = require_mapping(value, require_optional_string)
    return ExportedFile(
        name=require_string(fields["name"]),
        partition=fields["partition"],
        sha256=require_string(fields["sha256"]),
        tag_digest=fields["tag_digest"],
    )
