"""A wordnet, converted once into a small database in the user's data directory."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlite_utils import Database

from sensetag.errors import InputError
from sensetag.files.atomic_write import replace_atomically
from sensetag.records.lexicon import Sense
from sensetag.store import settings
from sensetag.store.schema import SENSE_COLUMNS
from sensetag.store.sqlite_files import OpenMode, connect_database
from sensetag.store.tables import sense_table


@dataclass(frozen=True)
class WordnetMetadata:
    """The values of a converted wordnet's `settings` table."""

    name: str
    version: str
    language: str
    notes: list[str]
    irregular_forms: dict[str, list[str]] | None = None
    tag_counts: dict[str, int] | None = None
    """With `irregular_forms`, what the English lemmatiser needs. Only NLTK's WordNet has them."""


def _write_metadata(db: Database, metadata: WordnetMetadata) -> None:
    settings.WORDNET_NAME.set_value(db, metadata.name)
    settings.WORDNET_VERSION.set_value(db, metadata.version)
    settings.WORDNET_LANGUAGE.set_value(db, metadata.language)
    settings.WORDNET_NOTES.set_value(db, metadata.notes)
    if metadata.irregular_forms is not None:
        settings.WORDNET_IRREGULAR_FORMS.set_value(db, metadata.irregular_forms)
    if metadata.tag_counts is not None:
        settings.WORDNET_TAG_COUNTS.set_value(db, metadata.tag_counts)


def write_wordnet_database(
    path: Path, entries: Iterable[tuple[str, Sequence[Sense]]], source: str, metadata: WordnetMetadata
) -> None:
    """Write `entries`, which are (lemma, senses) pairs, to a new database at `path`.

    `metadata` is stored last, because iterating over `entries` may add to its notes. Raise InputError, naming
    `source`, if there are no senses.
    """
    with (
        replace_atomically(path) as temporary_path,
        connect_database(temporary_path, OpenMode.CREATE) as db,
        db.atomic(),
    ):
        db.execute("CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)")
        db.execute(f"CREATE TABLE dictionary ({SENSE_COLUMNS})")
        sense_table.add_dictionary_entries(db, entries)
        db.execute("CREATE INDEX dictionary_by_lemma ON dictionary (lemma)")
        lemma_count, _ = count_lemmas_and_senses(db)
        if not lemma_count:
            raise InputError(source, "has no senses of nouns, verbs, adjectives or adverbs. Choose another wordnet.")
        _write_metadata(db, metadata)


def count_lemmas_and_senses(db: Database) -> tuple[int, int]:
    """Return the lemma count and the sense count of a converted wordnet."""
    return db.execute("SELECT count(DISTINCT lemma), count(*) FROM dictionary").fetchone()


def open_wordnet_database(path: Path) -> Database:
    """Open a converted wordnet for reading."""
    return connect_database(path, OpenMode.READ_ONLY)
