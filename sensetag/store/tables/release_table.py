"""The `releases` and `released` tables: frozen gold standards."""

import hashlib
import json
from collections.abc import Mapping
from typing import Any

from sqlite_utils import Database

from sensetag.records.gold import GoldCounts, GoldLemma, GoldRelease, GoldSnapshot, GoldTag, Vote
from sensetag.store import blobs
from sensetag.store.tables.sense_table import deserialize_sense, serialize_sense

type _VoteValues = tuple[str, tuple[str, ...], str]
"""The stored JSON array of a vote: (annotator, sense ids, origin)."""


def serialize_gold_counts(counts: GoldCounts) -> dict[str, int]:
    """Return the counts that a release stores, which exclude the count of proposals."""
    return {
        "gold": counts.gold,
        "lemmas": counts.lemmas,
        "untagged": counts.untagged,
        "awaiting": counts.awaiting,
        "disputed": counts.disputed,
        "stale": counts.stale,
        "unapproved": counts.unapproved,
        "not_this_lemma": counts.not_this_lemma,
    }


def _serialize_vote(vote: Vote) -> _VoteValues:
    return vote.annotator, vote.senses, vote.origin


def _deserialize_vote(values: list[Any]) -> Vote:
    annotator, senses, origin = values
    return Vote(annotator=annotator, senses=tuple(senses), origin=origin)


def serialize_gold_lemma(lemma: GoldLemma) -> bytes:
    """Return the blob that a release stores for `lemma`.

    Many lines have identical tags, so each distinct outcome is stored once, and a line holds its outcome's index.
    """
    outcome_indexes: dict[tuple, int] = {}
    lines = []
    for tag in lemma.all_tags:
        votes = tuple(map(_serialize_vote, tag.votes))
        outcome = (tag.senses, tag.ruled, votes)
        outcome_index = outcome_indexes.setdefault(outcome, len(outcome_indexes))
        lines.append((tag.id, tag.instance, tag.document, outcome_index))
    stored_senses = list(map(serialize_sense, lemma.senses))
    return blobs.encode_blob([stored_senses, list(outcome_indexes), lines])


def deserialize_gold_lemma(lemma: str, content: bytes) -> GoldLemma:
    """Parse the result of `serialize_gold_lemma`. Raise SensetagError if `content` is corrupt."""
    with blobs.decode_blob(content, f"The release's copy of {lemma} is damaged. Restore a backup.") as stored:
        stored_senses, stored_outcomes, lines = stored
        outcomes = []
        for sense_ids, ruled, stored_votes in stored_outcomes:
            votes = tuple(map(_deserialize_vote, stored_votes))
            outcomes.append((tuple(sense_ids), ruled, votes))
        tags = []
        for line_id, instance, document, outcome_index in lines:
            senses, ruled, votes = outcomes[outcome_index]
            tags.append(
                GoldTag(id=line_id, instance=instance, document=document, senses=senses, ruled=ruled, votes=votes)
            )
        return GoldLemma(lemma=lemma, senses=list(map(deserialize_sense, stored_senses)), all_tags=tags)


def insert_release(db: Database, name: str, snapshot: GoldSnapshot) -> None:
    """Store `snapshot` as the release `name`."""
    metadata_json = json.dumps(snapshot.metadata)
    contents = {lemma.lemma: serialize_gold_lemma(lemma) for lemma in snapshot.lemmas}
    insert_release_rows(db, name, compute_release_identity(metadata_json, contents), metadata_json, contents)


def compute_release_identity(metadata_json: str, contents: Mapping[str, bytes]) -> str:
    """Return a digest of a release. `contents` has each lemma's blob."""
    digest = hashlib.blake2b(metadata_json.encode(), digest_size=10)
    for lemma in sorted(contents):
        digest.update(contents[lemma])
    return digest.hexdigest()


def insert_release_rows(
    db: Database, name: str, identity: str, metadata_json: str, contents: Mapping[str, bytes]
) -> None:
    """Store a serialized release. `contents` has each lemma's blob."""
    db.execute("INSERT INTO releases VALUES (?, ?, ?)", [name, metadata_json, identity])
    rows = ((name, lemma, content) for lemma, content in contents.items())
    db.conn.executemany("INSERT INTO released VALUES (?, ?, ?)", rows)


def read_release_contents(db: Database, name: str) -> dict[str, bytes]:
    """Return the blob of each lemma of the release `name`."""
    return dict(db.execute("SELECT lemma, content FROM released WHERE release = ? ORDER BY lemma", [name]))


def get_releases(db: Database) -> list[GoldRelease]:
    """Return every release, oldest first."""
    rows = db.execute(
        """SELECT name, json_extract(about, '$.frozen'), json_extract(about, '$.policy'),
            json_extract(about, '$.counts.gold')
        FROM releases ORDER BY rowid"""
    )
    return [
        GoldRelease(name=name, time=time, policy=policy, lines=line_count) for name, time, policy, line_count in rows
    ]


def read_release_metadata(db: Database, name: str) -> dict[str, Any]:
    """Return the data card's fields for the existing release `name`."""
    [metadata_json] = db.execute("SELECT about FROM releases WHERE name = ?", [name]).fetchone()
    return json.loads(metadata_json)


def list_release_lemmas(db: Database, name: str) -> list[str]:
    """Return the sorted lemmas of the release `name`."""
    rows = db.execute("SELECT lemma FROM released WHERE release = ? ORDER BY lemma", [name])
    return [lemma for (lemma,) in rows]


def read_release_lemma(db: Database, name: str, lemma: str) -> GoldLemma:
    """Return the senses and gold tags of `lemma`, which must be in the release `name`."""
    [content] = db.execute("SELECT content FROM released WHERE release = ? AND lemma = ?", [name, lemma]).fetchone()
    return deserialize_gold_lemma(lemma, content)
