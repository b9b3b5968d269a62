"""The `systems` table: the answers of the systems that are being scored."""

import math
from collections.abc import Sequence
from typing import Any

from sqlite_utils import Database

from sensetag.records.answers import AnswerRow, StoredAnswer
from sensetag.store import blobs
from sensetag.store.json_validation import require_number, require_string

_COMPRESSION_LEVEL = 3


def serialize_answer(answer: StoredAnswer) -> list[object]:
    """Return the stored JSON array: line number, item, instance id, tags and, if it is known, line id and senses."""
    values: list[object] = list(answer.row)
    if answer.line_id is not None:
        values += [answer.line_id, answer.senses]
    return values


def deserialize_answer(values: list[Any]) -> StoredAnswer:
    """Return the answer for the result of `serialize_answer`. Formats 1 and 2 stored only the first four values."""
    line_number, item, instance_id, tags, *resolved_values = values
    row = AnswerRow(line_number, require_string(item), require_string(instance_id), tuple(map(require_string, tags)))
    if not resolved_values:
        return StoredAnswer(row)
    line_id, stored_senses = resolved_values
    senses = tuple(map(_deserialize_weighted_sense, stored_senses))
    if len(senses) != len(row.tags):
        raise ValueError(f"expected {len(row.tags)} senses; got {len(senses)}")
    return StoredAnswer(row, require_string(line_id), senses)


def _deserialize_weighted_sense(values: list[Any]) -> tuple[str, float | None]:
    identity, weight = values
    if weight is not None and not 0 <= require_number(weight) < math.inf:
        raise ValueError(f"expected a finite weight, 0 or greater; got {weight}")
    return require_string(identity), weight


def list_system_names(db: Database) -> list[str]:
    """Return the sorted names of the stored systems."""
    return [name for (name,) in db.execute("SELECT name FROM systems ORDER BY name")]


def save_system_answers(db: Database, name: str, answers: Sequence[StoredAnswer]) -> None:
    """Store `answers` as the answers of the system `name`, replacing any previous ones."""
    rows = list(map(serialize_answer, answers))
    content = blobs.encode_blob(rows, _COMPRESSION_LEVEL)
    db.execute("INSERT OR REPLACE INTO systems VALUES (?, ?)", [name, content])


def delete_system(db: Database, name: str) -> None:
    """Delete the system `name` and its answers."""
    db.execute("DELETE FROM systems WHERE name = ?", [name])


def get_system_blobs(db: Database) -> dict[str, bytes]:
    """Return the encoded answers by system name, for `decode_system_answers` to decode after the transaction."""
    return dict(db.execute("SELECT name, answers FROM systems ORDER BY name"))


def decode_system_answers(name: str, content: bytes) -> list[StoredAnswer]:
    """Decode the answers of the system `name`. Raise SensetagError if `content` is corrupt."""
    error_message = f"The stored answers of {name} are damaged. Remove them and add them again."
    with blobs.decode_blob(content, error_message) as rows:
        return list(map(deserialize_answer, rows))
