"""The lexicon that can be sampled, the draws made from it, and the project's lemmas."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from sqlite_utils import Database

from sensetag.records.sampling import (
    EXCLUDE,
    RELEASE,
    REPLACE,
    DrawnLemma,
    LexiconEntry,
    SamplingOverride,
    SamplingRound,
)
from sensetag.records.scheme import Scheme

_IS_IN_SAMPLE_SQL = f"""
    (
        lemma IN (SELECT lemma FROM draws WHERE round = (SELECT max(number) FROM rounds))
        OR EXISTS (SELECT 1 FROM lines WHERE lemma = l.lemma AND active AND (
            NOT drawn OR EXISTS (SELECT 1 FROM handouts)))
    )
    AND lemma NOT IN (
        SELECT lemma FROM (SELECT lemma, kind, max(number) FROM choices GROUP BY lemma)
        WHERE kind IN ('{EXCLUDE}', '{REPLACE}')
    )
    AND lemma NOT IN (SELECT id FROM withdrawn WHERE kind = 'lemmas')"""
"""A lemma is in the sample if the last round drew it, or it has imported lines, and the lead has not excluded it.

A pack has no rounds: its sample is the lemmas that the lead sent and has not since taken out.
"""


def get_utc_timestamp() -> str:
    """Return the current time in the stored format: ISO 8601, UTC, whole seconds."""
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def get_lexicon_entries(db: Database) -> list[LexiconEntry]:
    """Return the lemmas that can be sampled, with their frequencies and sense counts."""
    rows = db.execute("SELECT lemma, frequency, senses FROM lexicon")
    return [LexiconEntry(lemma=lemma, frequency=frequency, senses=senses) for lemma, frequency, senses in rows]


def replace_lexicon(db: Database, entries: Iterable[LexiconEntry]) -> None:
    """Replace the contents of the `lexicon` table with `entries`."""
    db.execute("DELETE FROM lexicon")
    rows = sorted((entry.lemma, entry.frequency, entry.senses) for entry in entries)
    db.conn.executemany("INSERT INTO lexicon (lemma, frequency, senses) VALUES (?, ?, ?)", rows)


def get_lemma_attributes(db: Database, kind: str) -> dict[str, Any]:
    """Return the values of one `kind` of attribute (`frequency`, `polysemy` or `level`), by lemma."""
    return dict(db.execute("SELECT lemma, value FROM facts WHERE kind = ?", [kind]))


def replace_lemma_attributes(db: Database, kind: str, values: Mapping[str, object]) -> None:
    """Replace all attributes of one `kind` with `values`, which is keyed by lemma."""
    db.execute("DELETE FROM facts WHERE kind = ?", [kind])
    rows = ((kind, lemma, values[lemma]) for lemma in sorted(values))
    db.conn.executemany("INSERT INTO facts VALUES (?, ?, ?)", rows)


def add_round(db: Database, kind: str, seed: int, scheme: Scheme, drawn_lemmas: Iterable[DrawnLemma]) -> None:
    """Append a sampling round. `drawn_lemmas` is the whole sample after that round."""
    values = [kind, str(seed), get_utc_timestamp(), json.dumps(scheme.to_dict())]
    round_number = db.execute("INSERT INTO rounds VALUES (NULL, ?, ?, ?, ?)", values).lastrowid
    rows = [(round_number, row.lemma, row.cell, row.lines, row.inclusion) for row in drawn_lemmas]
    db.conn.executemany("INSERT INTO draws (round, lemma, cell, lines, inclusion) VALUES (?, ?, ?, ?, ?)", rows)


def _get_drawn_lemmas(db: Database, round_number: int) -> list[DrawnLemma]:
    sql = "SELECT lemma, cell, lines, inclusion FROM draws WHERE round = ? ORDER BY cell, lemma"
    return [
        DrawnLemma(lemma=lemma, cell=cell, lines=line_count, inclusion=inclusion)
        for lemma, cell, line_count, inclusion in db.execute(sql, [round_number])
    ]


def get_sampling_rounds(db: Database) -> list[SamplingRound]:
    """Return every sampling round, oldest first."""
    rows = db.execute("SELECT number, kind, seed, time, scheme FROM rounds ORDER BY number").fetchall()
    rounds = []
    for round_number, kind, seed, time, scheme_json in rows:
        scheme = Scheme.from_dict(json.loads(scheme_json))
        lemmas = _get_drawn_lemmas(db, round_number)
        rounds.append(
            SamplingRound(number=round_number, kind=kind, seed=int(seed), time=time, scheme=scheme, lemmas=lemmas)
        )
    return rounds


def add_sampling_override(db: Database, override: SamplingOverride) -> None:
    """Append `override` to the log of sampling overrides."""
    db.execute(
        "INSERT INTO choices (lemma, kind, reason, time) VALUES (?, ?, ?, ?)",
        [override.lemma, override.kind, override.reason, override.time],
    )


def get_sampling_overrides(db: Database) -> list[SamplingOverride]:
    """Return the log of sampling overrides, oldest first."""
    rows = db.execute("SELECT lemma, kind, reason, time FROM choices ORDER BY number")
    return [SamplingOverride(lemma=lemma, kind=kind, reason=reason, time=time) for lemma, kind, reason, time in rows]


def get_active_overrides(db: Database) -> dict[str, str]:
    """Return the kind of each lemma's latest override, unless that kind is `RELEASE`."""
    latest_kinds = {override.lemma: override.kind for override in get_sampling_overrides(db)}
    return {lemma: kind for lemma, kind in latest_kinds.items() if kind != RELEASE}


def count_lemmas_with_lines(db: Database) -> int:
    """Count the lemmas in the sample that have at least one line."""
    sql = f"""SELECT count(*) FROM lemmas AS l
        WHERE EXISTS (SELECT 1 FROM lines WHERE lemma = l.lemma) AND {_IS_IN_SAMPLE_SQL}"""
    return db.execute(sql).fetchone()[0]


def get_last_seed(db: Database) -> int | None:
    """Return the seed of the latest sampling round, or None if there is none."""
    row = db.execute("SELECT seed FROM rounds ORDER BY number DESC").fetchone()
    return int(row[0]) if row else None


def get_cell_by_lemma(db: Database) -> dict[str, str | None]:
    """Return the cell name of every lemma that is in the sample. It is None for a lemma that is in no cell."""
    return dict(db.execute(f"SELECT lemma, cell FROM lemmas AS l WHERE {_IS_IN_SAMPLE_SQL} ORDER BY lemma"))


def list_sample_lemmas(db: Database) -> list[str]:
    """Return the sorted lemmas that are in the sample. Only those are assigned, packed, counted and exported."""
    return list(get_cell_by_lemma(db))


def get_stored_cells(db: Database) -> dict[str, str | None]:
    """Return the cell name of every stored lemma, including those that have left the sample."""
    return dict(db.execute("SELECT lemma, cell FROM lemmas ORDER BY lemma"))


def list_stored_lemmas(db: Database) -> list[str]:
    """Return every stored lemma, sorted, including those that have left the sample."""
    return list(get_stored_cells(db))


def filter_existing_lemmas(db: Database, lemmas: list[str]) -> list[str]:
    """Return those of `lemmas` that are in the project."""
    rows = db.execute("SELECT lemma FROM lemmas WHERE lemma IN (SELECT value FROM json_each(?))", [json.dumps(lemmas)])
    return [lemma for (lemma,) in rows]


def save_lemma(db: Database, lemma: str, cell: str | None) -> None:
    """Add `lemma` to the project, or update its cell."""
    db.execute(
        "INSERT INTO lemmas (lemma, cell) VALUES (?, ?) ON CONFLICT DO UPDATE SET cell = excluded.cell", [lemma, cell]
    )


def list_unmodified_lemmas(db: Database) -> list[str]:
    """Return the lemmas that hold no user's work, and that can therefore be recreated from the seed."""
    rows = db.execute(
        """SELECT lemma FROM lemmas AS l WHERE guidelines = '' AND NOT packed
        AND NOT EXISTS (SELECT 1 FROM history WHERE lemma = l.lemma)
        AND NOT EXISTS (SELECT 1 FROM tags WHERE lemma = l.lemma)
        AND NOT EXISTS (SELECT 1 FROM rules WHERE lemma = l.lemma)
        AND NOT EXISTS (SELECT 1 FROM senses WHERE lemma = l.lemma AND (
            source != 'dictionary' OR status != 'active'))
        AND NOT EXISTS (SELECT 1 FROM lines WHERE lemma = l.lemma AND NOT drawn)
        AND lemma NOT IN (
            SELECT lemma FROM withdrawn JOIN judgements USING (id) JOIN lines ON lines.id = line
            WHERE kind = 'judgements'
        )"""
    )
    return [lemma for (lemma,) in rows]


def remove_lemmas(db: Database, lemmas: list[str]) -> None:
    """Delete `lemmas` with their dependent rows, and the sentences and documents that no line refers to."""
    db.conn.executemany("DELETE FROM lemmas WHERE lemma = ?", [(lemma,) for lemma in lemmas])
    if lemmas:
        db.execute(
            """DELETE FROM sentences WHERE number NOT IN
            (SELECT s.number FROM lines JOIN sentences AS s ON s.number BETWEEN first_sentence AND last_sentence)"""
        )
        db.execute("DELETE FROM documents WHERE number NOT IN (SELECT document FROM lines)")


def get_lemma_guidelines(db: Database, lemma: str) -> str:
    """Return the guidelines of `lemma`, which must be in the project."""
    return db.execute("SELECT guidelines FROM lemmas WHERE lemma = ?", [lemma]).fetchone()[0]


def save_lemma_guidelines(db: Database, lemma: str, text: str) -> None:
    """Set the guidelines of `lemma` to `text`."""
    db.execute("UPDATE lemmas SET guidelines = ? WHERE lemma = ?", [text, lemma])


def list_packed_lemmas(db: Database) -> list[str]:
    """Return the lemmas that have ever been sent in a pack."""
    return [lemma for (lemma,) in db.execute("SELECT lemma FROM lemmas WHERE packed")]


def mark_lemmas_packed(db: Database, lemmas: Iterable[str]) -> None:
    """Record that `lemmas` were sent in a pack, so tags on them may be merged later."""
    db.conn.executemany("UPDATE lemmas SET packed = 1 WHERE lemma = ?", [(lemma,) for lemma in lemmas])
