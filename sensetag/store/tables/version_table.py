"""The `versions` table: the history of each register, which is one thing that the lead controls.

A version's id is a digest of its register, its value and the versions that it replaces. Two copies that make the same
change therefore make the same version.
"""

import hashlib
import json
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.store import blobs

_DIGEST_BYTES = 10
_MIN_COMPRESSED_BYTES = 1000
_COMPRESSION_LEVEL = 1
_DAMAGE_MESSAGE = "The project's history is damaged. Check the file (`sensetag check`), or restore a backup."

type RegisterKey = tuple[str, str]
"""(kind, key)."""


class Version(NamedTuple):
    """A row of `versions` without its value, in column order."""

    kind: str
    key: str
    id: str
    replaces: str
    """Version ids, separated by spaces."""
    digest: str
    """Equal for equivalent values."""
    time: str


def get_version_time() -> str:
    """Return the current time to the microsecond, so that all heads of one operation rank alike against another's."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def serialize_value(value: object) -> bytes:
    """Return `value` as canonical JSON."""
    return json.dumps(value, separators=(",", ":")).encode()


def compute_digest(content: bytes) -> str:
    """Return the digest that identifies `content`."""
    return hashlib.blake2b(content, digest_size=_DIGEST_BYTES).hexdigest()


def compress_content(content: bytes) -> bytes:
    """Return the blob for the result of `serialize_value`. Its first byte is 0 if it is too short to compress."""
    if len(content) < _MIN_COMPRESSED_BYTES:
        return b"\0" + content
    return zlib.compress(content, _COMPRESSION_LEVEL)


def encode_value(value: object) -> bytes:
    """Return the blob that stores `value`."""
    return compress_content(serialize_value(value))


def decode_value(blob: bytes) -> Any:
    """Return the value in `blob`. Raise SensetagError if it is corrupt."""
    if blob.startswith(b"\0"):
        with blobs.translate_shape_errors(_DAMAGE_MESSAGE):
            return json.loads(blob[1:])
    with blobs.decode_blob(blob, _DAMAGE_MESSAGE) as value:
        return value


def build_version(kind: str, key: str, heads: Iterable[Version], digest: str, time: str) -> Version:
    """Return the version that replaces `heads`."""
    replaces = " ".join(sorted(head.id for head in heads))
    version_id = compute_digest(f"{kind}\0{key}\0{replaces}\0{digest}".encode(errors="replace"))
    return Version(kind, key, version_id, replaces, digest, time)


def find_head_ids(replaced_ids_by_id: Mapping[str, Sequence[str]], hidden_ids: Collection[str]) -> list[str]:
    """Return the visible ids that no visible id replaces, directly or through hidden ones."""
    visible_ids = [node_id for node_id in replaced_ids_by_id if node_id not in hidden_ids]
    ancestor_ids = find_ancestor_ids(replaced_ids_by_id, visible_ids)
    return [node_id for node_id in visible_ids if node_id not in ancestor_ids]


def find_ancestor_ids(replaced_ids_by_id: Mapping[str, Sequence[str]], start_ids: Iterable[str]) -> set[str]:
    """Return every id that one of `start_ids` replaces, directly or indirectly."""
    ancestor_ids: set[str] = set()
    pending_ids = list(start_ids)
    while pending_ids:
        for replaced_id in replaced_ids_by_id.get(pending_ids.pop(), ()):
            if replaced_id not in ancestor_ids:
                ancestor_ids.add(replaced_id)
                pending_ids.append(replaced_id)
    return ancestor_ids


def select_heads(versions: Sequence[Version], hidden_ids: Collection[str]) -> list[Version]:
    """Return the heads among one register's `versions`, the latest last. The time only chooses between heads."""
    head_ids = find_head_ids({version.id: version.replaces.split() for version in versions}, hidden_ids)
    heads = [version for version in versions if version.id in head_ids]
    return sorted(heads, key=lambda version: (version.time, version.id))


def _group_by_key(rows: Iterable[Sequence[str]]) -> dict[str, list[Version]]:
    versions_by_key = defaultdict(list)
    for version in map(Version._make, rows):
        versions_by_key[version.key].append(version)
    return dict(versions_by_key)


def get_versions(db: Database, kind: str, keys: Iterable[str]) -> dict[str, list[Version]]:
    """Return the versions of those of `keys` that have any, by key."""
    sql = """SELECT kind, versions.key, versions.id, replaces, digest, time
        FROM json_each(?) AS keys CROSS JOIN versions ON kind = ? AND versions.key = keys.value"""
    return _group_by_key(db.execute(sql, [json.dumps(list(keys)), kind]))


def get_versions_in_range(db: Database, kind: str, first_key: str, stop_key: str) -> dict[str, list[Version]]:
    """Return the versions of the keys from `first_key` up to but excluding `stop_key`, by key."""
    sql = "SELECT kind, key, id, replaces, digest, time FROM versions WHERE kind = ? AND key >= ? AND key < ?"
    return _group_by_key(db.execute(sql, [kind, first_key, stop_key]))


def list_keys(db: Database, kind: str) -> list[str]:
    """Return the keys of `kind`, in the order of the time of their first versions."""
    sql = "SELECT key FROM versions WHERE kind = ? GROUP BY key ORDER BY min(time), min(rowid)"
    return [key for (key,) in db.execute(sql, [kind])]


def list_all_versions(db: Database) -> list[Version]:
    """Return every version, in the order in which this file got them."""
    rows = db.execute("SELECT kind, key, id, replaces, digest, time FROM versions ORDER BY rowid")
    return list(map(Version._make, rows))


def read_blob(db: Database, version: Version) -> bytes:
    """Return the encoded value of `version`."""
    sql = "SELECT value FROM versions WHERE kind = ? AND key = ? AND id = ?"
    return db.execute(sql, [version.kind, version.key, version.id]).fetchone()[0]


def read_value(db: Database, version: Version) -> Any:
    """Return the value of `version`."""
    return decode_value(read_blob(db, version))


def insert_versions(db: Database, rows: Iterable[tuple[Version, bytes]]) -> None:
    """Store each version with its encoded value. One that is already stored keeps the later time."""
    db.conn.executemany(
        """INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET time = max(time, excluded.time)""",
        ((*version, blob) for version, blob in rows),
    )


def set_conflicts(db: Database, kind: str, is_conflict_by_key: Mapping[str, bool]) -> None:
    """Record which of the given keys of `kind` are in conflict."""
    for (key,) in db.execute("SELECT key FROM conflicts WHERE kind = ?", [kind]).fetchall():
        if key in is_conflict_by_key:
            db.execute("DELETE FROM conflicts WHERE kind = ? AND key = ?", [kind, key])
    rows = [(kind, key) for key, is_conflict in is_conflict_by_key.items() if is_conflict]
    db.conn.executemany("INSERT INTO conflicts VALUES (?, ?)", rows)


def list_conflicts(db: Database) -> list[RegisterKey]:
    """Return the registers whose heads have different values."""
    return db.execute("SELECT kind, key FROM conflicts ORDER BY kind, key").fetchall()
