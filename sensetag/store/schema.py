"""The project file's tables. A released migration never changes: add another, and a fixture for it.

sensetag 0.2.0 compares a file's SQL with its own, comments and whitespace included. It refuses a file that was
created with any other text.
"""

from sqlite_utils import Database, Migrations

APPLICATION_ID = int.from_bytes(b"SnsT")

migrations = Migrations("sensetag")

SENSE_COLUMNS = """
    lemma TEXT NOT NULL, position INTEGER NOT NULL, id TEXT NOT NULL, gloss TEXT NOT NULL,
    examples TEXT NOT NULL, synonyms TEXT NOT NULL, parent TEXT NOT NULL, source TEXT NOT NULL,
    status TEXT NOT NULL, heir TEXT NOT NULL, author TEXT NOT NULL
"""

_FORMAT_1_SQL = f"""
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- The lemmas that can be sampled, and the whole of a dictionary that came as a table.
CREATE TABLE lexicon (lemma TEXT PRIMARY KEY, frequency INTEGER NOT NULL, senses INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE dictionary ({SENSE_COLUMNS}, PRIMARY KEY (lemma, position)) WITHOUT ROWID;

-- What the lead supplied about lemmas: a `frequency` list, `polysemy` counts, each one's `level` on a further axis.
CREATE TABLE facts (kind TEXT NOT NULL, lemma TEXT NOT NULL, value NOT NULL, PRIMARY KEY (kind, lemma)) WITHOUT ROWID;

-- The whole sample after each round, with each lemma's inclusion probability, which is NULL if it was pinned.
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY, kind TEXT NOT NULL, seed TEXT NOT NULL, time TEXT NOT NULL, scheme TEXT NOT NULL
);
CREATE TABLE draws (
    round INTEGER NOT NULL REFERENCES rounds, lemma TEXT NOT NULL, cell TEXT, lines INTEGER NOT NULL,
    inclusion REAL, PRIMARY KEY (round, lemma)
) WITHOUT ROWID;
CREATE TABLE choices (
    number INTEGER PRIMARY KEY, lemma TEXT NOT NULL, kind TEXT NOT NULL, reason TEXT NOT NULL, time TEXT NOT NULL
);

CREATE TABLE lemmas (
    lemma TEXT PRIMARY KEY, cell TEXT, guidelines TEXT NOT NULL DEFAULT '',
    packed INTEGER NOT NULL DEFAULT 0  -- it has gone out in a pack, so tags on it may yet come back
) WITHOUT ROWID;
CREATE TABLE senses (
    {SENSE_COLUMNS}, PRIMARY KEY (lemma, id), FOREIGN KEY (lemma) REFERENCES lemmas ON DELETE CASCADE
) WITHOUT ROWID;

-- A line's passage is a run of sentences, which lines stored together share.
CREATE TABLE documents (number INTEGER PRIMARY KEY, id TEXT NOT NULL, metadata TEXT NOT NULL, UNIQUE (id, metadata));
CREATE TABLE sentences (number INTEGER PRIMARY KEY, words TEXT NOT NULL, tags TEXT NOT NULL, lemmas TEXT NOT NULL);
CREATE TABLE lines (
    lemma TEXT NOT NULL REFERENCES lemmas ON DELETE CASCADE,
    rank INTEGER NOT NULL,  -- the lemma's random order
    id TEXT NOT NULL UNIQUE,
    drawn INTEGER NOT NULL,  -- 0 if imported
    reserve INTEGER NOT NULL,
    active INTEGER NOT NULL,  -- 0 for a reserve that is not needed
    document INTEGER NOT NULL, offset INTEGER NOT NULL,
    first_sentence INTEGER NOT NULL, last_sentence INTEGER NOT NULL,
    start INTEGER NOT NULL, stop INTEGER NOT NULL,
    PRIMARY KEY (lemma, rank)
) WITHOUT ROWID;

CREATE TABLE annotators (name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE assignments (
    lemma TEXT NOT NULL REFERENCES lemmas ON DELETE CASCADE, annotator TEXT NOT NULL REFERENCES annotators,
    line TEXT NOT NULL, kind TEXT NOT NULL, PRIMARY KEY (lemma, annotator, line)
) WITHOUT ROWID;

-- Only ever appended to. A judgement's id is `action.n`, and it names those that it replaces, with spaces between.
CREATE TABLE judgements (
    id TEXT PRIMARY KEY, replaces TEXT, line TEXT NOT NULL, annotator TEXT NOT NULL REFERENCES annotators,
    senses TEXT NOT NULL, origin TEXT NOT NULL, rule TEXT NOT NULL, note TEXT NOT NULL, unsure INTEGER NOT NULL,
    example INTEGER NOT NULL, time TEXT NOT NULL, seconds REAL,
    proposed TEXT, hidden INTEGER NOT NULL  -- the line's suggestion, and whether it was hidden
) WITHOUT ROWID;

-- What the ends of each chain of judgements come to under the present senses. `given` has the ends as they were
-- given, where there are several or a sense has been revised.
CREATE TABLE tags (
    lemma TEXT NOT NULL REFERENCES lemmas, annotator TEXT NOT NULL, line TEXT NOT NULL, judgement TEXT NOT NULL,
    given TEXT,
    senses TEXT NOT NULL, origin TEXT NOT NULL, rule TEXT NOT NULL, note TEXT NOT NULL, unsure INTEGER NOT NULL,
    example INTEGER NOT NULL, PRIMARY KEY (lemma, annotator, line)
) WITHOUT ROWID;

-- A removed rule has no position. It stays, because tags name it.
CREATE TABLE rules (
    id TEXT PRIMARY KEY, lemma TEXT NOT NULL REFERENCES lemmas, annotator TEXT NOT NULL REFERENCES annotators,
    pattern TEXT NOT NULL, sense TEXT NOT NULL, enabled INTEGER NOT NULL, position INTEGER,
    version INTEGER NOT NULL  -- counts edits, for merging
);
CREATE INDEX rules_of_lemma ON rules (lemma, annotator);

-- Each annotator's undo and redo stacks, where they stopped, and the page last printed for them.
CREATE TABLE history (
    number INTEGER PRIMARY KEY, annotator TEXT NOT NULL, undone INTEGER NOT NULL, action TEXT NOT NULL,
    lemma TEXT NOT NULL, label TEXT NOT NULL, rules TEXT, senses TEXT  -- each as [before, after]
);
CREATE INDEX history_of_annotator ON history (annotator, undone, number);
CREATE TABLE places (annotator TEXT PRIMARY KEY, place TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE pages (annotator TEXT PRIMARY KEY, lemma TEXT NOT NULL, proposals TEXT NOT NULL) WITHOUT ROWID
"""


_FORMAT_2_SQL = """
-- Each token's dependency relation and head, where the corpus has them.
ALTER TABLE sentences ADD COLUMN syntax TEXT NOT NULL DEFAULT '';

-- A frozen gold standard: its data card's facts, and each lemma's senses and tags. Lines never change, so they
-- are only named.
CREATE TABLE releases (name TEXT PRIMARY KEY COLLATE NOCASE, about TEXT NOT NULL);
CREATE TABLE released (
    release TEXT NOT NULL REFERENCES releases, lemma TEXT NOT NULL REFERENCES lemmas, content BLOB NOT NULL,
    PRIMARY KEY (release, lemma)
);

-- The answers of systems that are being scored.
CREATE TABLE systems (name TEXT PRIMARY KEY, answers BLOB NOT NULL)
"""


_FORMAT_3_SQL = """
-- An identity never changes. A sense's id, an annotator's name and a release's name may.
ALTER TABLE senses ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE annotators ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE releases ADD COLUMN identity TEXT NOT NULL DEFAULT '';
-- The keyword's sentence, and the keyword's span in it.
ALTER TABLE lines ADD COLUMN fingerprint TEXT NOT NULL DEFAULT '';
-- The lemma's random order, which is the same in every copy. `rank` is the order in which this file got the lines.
ALTER TABLE lines ADD COLUMN position INTEGER NOT NULL DEFAULT 0;
-- The start of the fingerprint of the corpus that the line was drawn from.
ALTER TABLE lines ADD COLUMN edition TEXT NOT NULL DEFAULT '';
-- The keyword's ranges of tokens, if it has several. `start` and `stop` enclose them.
ALTER TABLE lines ADD COLUMN spans TEXT NOT NULL DEFAULT '';
-- Where the text as written differs from the words, and what else the corpus file records about the sentence.
ALTER TABLE sentences ADD COLUMN layout TEXT NOT NULL DEFAULT '';
ALTER TABLE sentences ADD COLUMN annotation TEXT NOT NULL DEFAULT '';
-- The history of all that the lead controls. The other tables hold each register's current value.
CREATE TABLE versions (
    kind TEXT NOT NULL, key TEXT NOT NULL, id TEXT NOT NULL, replaces TEXT NOT NULL, digest TEXT NOT NULL,
    time TEXT NOT NULL, value BLOB NOT NULL
);
CREATE UNIQUE INDEX versions_of_register ON versions (kind, key, id);
-- Who did what. `source` is the file that it was merged from, and `items` names what it added.
CREATE TABLE operations (
    id TEXT PRIMARY KEY, time TEXT NOT NULL, author TEXT NOT NULL, kind TEXT NOT NULL, summary TEXT NOT NULL,
    target TEXT NOT NULL, source TEXT NOT NULL, items BLOB NOT NULL
);
-- Derived from `versions` and from `operations`.
CREATE TABLE conflicts (kind TEXT NOT NULL, key TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE withdrawn (kind TEXT NOT NULL, id TEXT NOT NULL, PRIMARY KEY (kind, id)) WITHOUT ROWID;
-- In the lead's file: every pack made, and the lines of those that have not come back.
CREATE TABLE packs (id TEXT PRIMARY KEY, annotator TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE packed_lines (
    lemma TEXT NOT NULL, pack TEXT NOT NULL REFERENCES packs, lines TEXT NOT NULL, PRIMARY KEY (lemma, pack)
);
-- In a pack: what the lead sent. `earlier` lists the packs that the lead knew of then.
CREATE TABLE handouts (id TEXT PRIMARY KEY, earlier TEXT NOT NULL, time TEXT NOT NULL, content BLOB NOT NULL)
"""


def _execute_migration(db: Database, statements: str, schema_version: int) -> None:
    for statement in statements.split(";\n"):
        db.execute(statement)
    db.execute(f"PRAGMA user_version = {schema_version}")


@migrations(name="format_1")
def migrate_to_format_1(db: Database) -> None:
    """Create the initial tables, and set the application id."""
    _execute_migration(db, _FORMAT_1_SQL, 1)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


@migrations(name="format_2")
def migrate_to_format_2(db: Database) -> None:
    """Add dependency parses, releases and system answers."""
    _execute_migration(db, _FORMAT_2_SQL, 2)


@migrations(name="format_3")
def migrate_to_format_3(db: Database) -> None:
    """Add identities and the lead's history. `log.upgrading` fills them in for an older file."""
    _execute_migration(db, _FORMAT_3_SQL, 3)


SCHEMA_VERSION = 3
