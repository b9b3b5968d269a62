"""Read-only access to the wordnets that the user has installed with `wn`.

Whole tables are read at once, because wn's own API runs several queries per sense.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import InputError
from sensetag.records.entries.wordnet import Synset, Wordnet, WordnetInfo, WordSense
from sensetag.store.sqlite_files import OpenMode, connect_database

_IN_SELECTED_LEXICONS = "IN (SELECT rowid FROM lexicons WHERE id || ':' || version IN (SELECT value FROM json_each(?)))"
"""Its parameter, `lexicon_ids_json`, is a JSON array of `id:version` strings."""
_LEXICONS_SQL = """
    SELECT l.id || ':' || l.version, label, version, language, coalesce(base_id || ':' || base_version, '')
    FROM lexicons l LEFT JOIN lexicon_extensions ON extension_rowid = l.rowid
    ORDER BY l.rowid"""
_DEPENDENCIES_SQL = """
    SELECT l.id || ':' || l.version, provider_id || ':' || provider_version
    FROM lexicons l JOIN lexicon_dependencies ON dependent_rowid = l.rowid"""
_INDICES_SQL = f"""
    SELECT e.id, lemma FROM entry_index JOIN entries e ON e.rowid = entry_rowid
    WHERE e.lexicon_rowid {_IN_SELECTED_LEXICONS}"""
_MEMBERS_SQL = f"""
    SELECT synset_rowid, id FROM senses WHERE lexicon_rowid {_IN_SELECTED_LEXICONS} ORDER BY synset_rank, rowid"""
_SENSE_DEFINITIONS_SQL = f"""
    SELECT s.id, d.definition
    FROM senses s JOIN definitions d ON d.synset_rowid = s.synset_rowid AND coalesce(d.sense_rowid, s.rowid) = s.rowid
    WHERE s.rowid IN (SELECT sense_rowid FROM definitions) AND d.lexicon_rowid {_IN_SELECTED_LEXICONS}
    ORDER BY d.rowid"""
_ENTRIES_SQL = f"""
    SELECT e.id, form, pos
    FROM entries e JOIN forms ON entry_rowid = e.rowid AND rank = 0
    WHERE e.lexicon_rowid {_IN_SELECTED_LEXICONS}"""
_SENSES_SQL = f"""
    SELECT s.rowid, e.id, s.id, y.id, entry_rank, CAST(s.metadata AS TEXT), s.lexicon_rowid = e.lexicon_rowid
    FROM senses s JOIN entries e ON e.rowid = entry_rowid JOIN synsets y ON y.rowid = synset_rowid
    WHERE s.lexicon_rowid {_IN_SELECTED_LEXICONS}
    ORDER BY s.rowid"""
_SYNSETS_SQL = f"""
    SELECT y.rowid, y.id, coalesce(i.id, '')
    FROM synsets y LEFT JOIN ilis i ON i.rowid = ili_rowid
    WHERE y.lexicon_rowid {_IN_SELECTED_LEXICONS}"""
_HYPERNYMS_SQL = f"""
    SELECT source_rowid, y.id
    FROM synset_relations r JOIN synsets y ON y.rowid = target_rowid
    WHERE type_rowid = (SELECT rowid FROM relation_types WHERE type = 'hypernym')
        AND r.lexicon_rowid {_IN_SELECTED_LEXICONS}
    ORDER BY r.rowid DESC"""
"""In descending order, so that a dict of the rows keeps each synset's first hypernym."""


def get_wn_database_path() -> Path:
    """Return the path of wn's database, which may not exist."""
    import wn

    return wn.config.database_path


@contextmanager
def _open_wn_database() -> Iterator[Database]:
    path = get_wn_database_path()
    try:
        with connect_database(path, OpenMode.READ_ONLY) as db:
            yield db
    except sqlite3.Error as error:
        raise InputError(path, f"wn's database cannot be read ({error}). Choose the wordnet's own file.") from error


def list_wn_lexicons() -> list[WordnetInfo]:
    """Return the installed wordnets, in the order of installation."""
    if not get_wn_database_path().is_file():
        return []
    with _open_wn_database() as db:
        required_ids = _group_values(db.execute(_DEPENDENCIES_SQL))
        return [
            WordnetInfo(lexicon_id, name, version, language, extends=base_id, requires=required_ids[lexicon_id])
            for lexicon_id, name, version, language, base_id in db.execute(_LEXICONS_SQL)
        ]


def _group_values[Key](rows: Iterable[tuple[Key, str]]) -> defaultdict[Key, tuple[str, ...]]:
    """Return the values of each key in `rows`, with whitespace normalized."""
    values_by_key: defaultdict[Key, tuple[str, ...]] = defaultdict(tuple)
    for key, value in rows:
        values_by_key[key] += (" ".join((value or "").split()),)
    return values_by_key


def _read_texts(
    db: Database, lexicon_ids_json: str, *, table: str, key_column: str, text_column: str
) -> defaultdict[int, tuple[str, ...]]:
    """Return the non-empty values of `text_column`, with whitespace normalized, grouped by `key_column`."""
    sql = f"""SELECT {key_column}, {text_column} FROM {table}
        WHERE {text_column} != '' AND lexicon_rowid {_IN_SELECTED_LEXICONS} ORDER BY rowid"""
    return _group_values(db.execute(sql, [lexicon_ids_json]))


def _read_senses(db: Database, lexicon_ids_json: str) -> list[WordSense]:
    examples = _read_texts(
        db, lexicon_ids_json, table="sense_examples", key_column="sense_rowid", text_column="example"
    )
    sense_counts: defaultdict[str, int] = defaultdict(int)
    senses = []
    rows = db.execute(_SENSES_SQL, [lexicon_ids_json])
    for rowid, entry_id, sense_id, synset_id, rank, metadata_json, is_in_entry_lexicon in rows:
        sense_counts[entry_id] += 1
        metadata = json.loads(metadata_json or "null") or {}
        # wn replaces a missing sense number with the sense's position in its entry.
        has_explicit_number = is_in_entry_lexicon and rank != sense_counts[entry_id]
        sense = WordSense(
            entry=entry_id,
            id=sense_id,
            synset=synset_id,
            number=rank if has_explicit_number else 0,
            identifier=metadata.get("identifier", ""),
            examples=examples.get(rowid, ()),
        )
        senses.append(sense)
    return senses


def _read_synsets(db: Database, lexicon_ids_json: str) -> dict[str, Synset]:
    glosses = _read_texts(
        db, lexicon_ids_json, table="definitions", key_column="synset_rowid", text_column="definition"
    )
    examples = _read_texts(
        db, lexicon_ids_json, table="synset_examples", key_column="synset_rowid", text_column="example"
    )
    hypernyms = dict(db.execute(_HYPERNYMS_SQL, [lexicon_ids_json]))
    members = _group_values(db.execute(_MEMBERS_SQL, [lexicon_ids_json]))
    synsets = {}
    for rowid, synset_id, ili in db.execute(_SYNSETS_SQL, [lexicon_ids_json]):
        gloss = "; ".join(glosses[rowid])
        synsets[synset_id] = Synset(
            ili=ili, gloss=gloss, examples=examples[rowid], hypernym=hypernyms.get(rowid, ""), members=members[rowid]
        )
    return synsets


def read_wn_lexicons(lexicon_ids: list[str]) -> Wordnet:
    """Read the lexicons with the given `id:version` strings as one wordnet."""
    lexicon_ids_json = json.dumps(lexicon_ids)
    with _open_wn_database() as db:
        entry_rows = db.execute(_ENTRIES_SQL, [lexicon_ids_json])
        entries = {entry_id: (form, part_of_speech) for entry_id, form, part_of_speech in entry_rows}
        senses = _read_senses(db, lexicon_ids_json)
        synsets = _read_synsets(db, lexicon_ids_json)
        index_by_entry = dict(db.execute(_INDICES_SQL, [lexicon_ids_json]))
        sense_definitions = _group_values(db.execute(_SENSE_DEFINITIONS_SQL, [lexicon_ids_json]))
    gloss_by_sense = {sense_id: "; ".join(texts) for sense_id, texts in sense_definitions.items()}
    return Wordnet(entries, senses, synsets, index_by_entry=index_by_entry, gloss_by_sense=gloss_by_sense)
