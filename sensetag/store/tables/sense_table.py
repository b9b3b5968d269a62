"""Senses: a whole dictionary in the `dictionary` table, and those of the project's lemmas in the `senses` table."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from sqlite_utils import Database

from sensetag.records.entries import sense_links
from sensetag.records.lexicon import Sense, get_sense_ids
from sensetag.store.json_validation import require_string_list
from sensetag.store.tables.dictionary_identities import SenseIdentifier

type SenseTable = Literal["dictionary", "senses"]
type LemmaEntry = tuple[str, Sequence[Sense]]
"""A lemma and all of its senses, in order."""


def serialize_sense(sense: Sense) -> list[object]:
    """Return the JSON array that the undo history, releases and the log store."""
    values: list[object] = [
        sense.id,
        sense.gloss,
        list(sense.examples),
        list(sense.synonyms),
        sense.parent,
        sense.source,
        sense.status,
        sense.into,
        sense.author,
    ]
    if sense.identity != sense.id:
        values.append(sense.identity)
    return values


def deserialize_sense(values: Sequence[Any]) -> Sense:
    """Return the sense for the result of `serialize_sense`."""
    sense_id, gloss, examples, synonyms, parent, source, status, successor_id, author, *identity = values
    return Sense(
        id=sense_id,
        gloss=gloss,
        examples=tuple(examples),
        synonyms=tuple(synonyms),
        parent=parent,
        source=source,
        status=status,
        into=successor_id,
        author=author,
        identity=identity[0] if identity else sense_id,
    )


def deserialize_checked_sense(values: Any) -> Sense:
    """Return the sense for a value from another file. Raise ValueError or TypeError if it has the wrong shape."""
    sense_id, gloss, examples, synonyms, *remaining_values = values
    require_string_list([sense_id, gloss, *remaining_values, *require_string_list(examples)])
    require_string_list(synonyms)
    return deserialize_sense(values)


def _split_list_column(text: str) -> list[str]:
    return text.split("\n") if text else []


def _deserialize_sense_row(row: Sequence[str]) -> Sense:
    sense_id, gloss, examples_text, synonyms_text, *remaining_columns = row
    examples = _split_list_column(examples_text)
    synonyms = _split_list_column(synonyms_text)
    return deserialize_sense((sense_id, gloss, examples, synonyms, *remaining_columns))


def _serialize_sense_row(lemma: str, position: int, sense: Sense) -> tuple[object, ...]:
    """Return the values of `schema.SENSE_COLUMNS`."""
    return (
        lemma,
        position,
        sense.id,
        sense.gloss,
        "\n".join(sense.examples),
        "\n".join(sense.synonyms),
        sense.parent,
        sense.source,
        sense.status,
        sense.into,
        sense.author,
    )


def get_lemma_senses(db: Database, lemma: str, table: SenseTable = "senses") -> list[Sense]:
    """Return the senses of `lemma` in `table`, in order, whatever their status."""
    columns = "id, gloss, examples, synonyms, parent, source, status, heir, author"
    if table == "senses":
        columns += ", identity"
    rows = db.execute(f"SELECT {columns} FROM {table} WHERE lemma = ? ORDER BY position", [lemma])
    return list(map(_deserialize_sense_row, rows))


def get_identities_by_id(db: Database, lemma: str) -> dict[str, str]:
    """Return the identity of each sense of `lemma`, by id."""
    return dict(db.execute("SELECT id, identity FROM senses WHERE lemma = ?", [lemma]))


def write_entry(db: Database, lemma: str, senses: Sequence[Sense], stored_senses: Sequence[Sense]) -> None:
    """Replace `stored_senses`, the entry of `lemma`, with exactly `senses`. Only the rows that differ are written."""
    unchanged_senses = set(stored_senses).intersection(senses) if stored_senses else set()
    obsolete_keys = [(lemma, sense.id) for sense in stored_senses if sense not in unchanged_senses]
    new_rows = []
    positions = []
    for position, sense in enumerate(senses):
        if unchanged_senses and sense in unchanged_senses:
            positions.append((position, lemma, sense.id))
        else:
            new_rows.append((*_serialize_sense_row(lemma, position, sense), sense.identity))
    if stored_senses:
        db.conn.executemany("DELETE FROM senses WHERE lemma = ? AND id = ?", obsolete_keys)
        db.conn.executemany(
            "UPDATE senses SET position = ?1 WHERE lemma = ?2 AND id = ?3 AND position != ?1", positions
        )
        # A stored page names its proposals by sense id.
        if not get_sense_ids(stored_senses).items() <= get_sense_ids(senses).items():
            db.execute("DELETE FROM pages WHERE lemma = ?", [lemma])
    db.conn.executemany("INSERT INTO senses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", new_rows)


def save_senses(db: Database, entries: Iterable[LemmaEntry]) -> None:
    """Store the project's `entries`. A stored sense that an entry omits is kept after it.

    Senses that have one id and different identities are given distinct ids.
    """
    identifier = SenseIdentifier(db)
    for lemma, senses in entries:
        stored_senses = get_lemma_senses(db, lemma)
        senses = identifier.identify_senses(lemma, senses, stored_senses)
        linked_senses = sense_links.link_by_identity(senses)
        linked_senses += sense_links.subtract_senses(sense_links.link_by_identity(stored_senses), linked_senses)
        write_entry(db, lemma, sense_links.link_by_id(linked_senses), stored_senses)


def add_dictionary_entries(db: Database, entries: Iterable[LemmaEntry]) -> None:
    """Insert or replace `entries` in the `dictionary` table."""
    rows = (
        _serialize_sense_row(lemma, position, sense)
        for lemma, senses in entries
        for position, sense in enumerate(senses)
    )
    db.conn.executemany("INSERT OR REPLACE INTO dictionary VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def replace_dictionary(db: Database, entries: Iterable[LemmaEntry]) -> None:
    """Replace the contents of the `dictionary` table with `entries`."""
    db.execute("DELETE FROM dictionary")
    add_dictionary_entries(db, entries)


def get_conflicting_identities(db: Database, lemma: str) -> set[str]:
    """Return the identities of the senses of `lemma` that two copies of the project changed differently."""
    sql = "SELECT key FROM conflicts WHERE kind = 'sense' AND key > ?1 || char(10) AND key < ?1 || char(11)"
    return {key.partition("\n")[2] for (key,) in db.execute(sql, [lemma])}


def list_identities(db: Database) -> list[tuple[str, str]]:
    """Return (lemma, identity) for every sense."""
    return db.execute("SELECT lemma, identity FROM senses").fetchall()


def list_selectable_identities(db: Database) -> list[tuple[str, str]]:
    """Return (lemma, identity) for each active or proposed sense."""
    return db.execute("SELECT lemma, identity FROM senses WHERE status IN ('active', 'proposed')").fetchall()


def list_dictionary_lemmas(db: Database, substring: str = "") -> list[str]:
    """Return the lemmas of the `dictionary` table that contain `substring`."""
    rows = db.execute("SELECT DISTINCT lemma FROM dictionary WHERE instr(lemma, ?)", [substring])
    return [lemma for (lemma,) in rows]


def count_dictionary_senses(db: Database) -> dict[str, int]:
    """Return the number of senses of each lemma in the `dictionary` table."""
    return dict(db.execute("SELECT lemma, count(*) FROM dictionary GROUP BY lemma"))


def list_non_ascii_dictionary_lemmas(db: Database) -> list[str]:
    """Return the sorted lemmas of the `dictionary` table that have a character outside ASCII."""
    sql = "SELECT DISTINCT lemma FROM dictionary WHERE length(lemma) < length(CAST(lemma AS BLOB)) ORDER BY lemma"
    return [lemma for (lemma,) in db.execute(sql)]


def list_label_only_senses(db: Database) -> list[tuple[str, str]]:
    """Return (lemma, sense id) for each sense that occurs in tags but not in the dictionary."""
    return db.execute("SELECT lemma, id FROM senses WHERE source = 'label' ORDER BY lemma, position").fetchall()


def get_sense_sources(db: Database, lemma: str) -> dict[str, str]:
    """Return the source of each active or proposed sense of `lemma`, by sense id."""
    sql = "SELECT id, source FROM senses WHERE lemma = ? AND status IN ('active', 'proposed')"
    return dict(db.execute(sql, [lemma]))


def list_lemmas_with_proposed_senses(db: Database) -> list[str]:
    """Return the sorted lemmas that have a sense awaiting the lead's approval."""
    rows = db.execute("SELECT DISTINCT lemma FROM senses WHERE status = 'proposed' ORDER BY lemma")
    return [lemma for (lemma,) in rows]
