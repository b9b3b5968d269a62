"""The identity and version of a project file's content."""

import hashlib
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.store import settings, sqlite_files, validation
from sensetag.store.sqlite_files import OpenMode
from sensetag.store.tables import annotator_table

_DIGEST_LENGTH = 12
_MAX_COUNT_DIGITS = 18
_FIRST_VERSION_WITH_IDENTITIES = 3


def compute_digest(text: str) -> str:
    """Return a short hexadecimal digest of `text`, for use in a file name."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:_DIGEST_LENGTH]


class FileIdentity(NamedTuple):
    """What all copies of one project file have in common."""

    project_id: str
    pack_owner: str | None
    """The owner's identity, which a new name does not change. None for the lead's file."""


class FileState(NamedTuple):
    """One version of a project file."""

    identity: FileIdentity
    write_token: str
    schema_version: int

    @property
    def digest(self) -> str:
        """A digest that changes with every significant write, and with every migration."""
        return compute_digest(f"{self.write_token} {self.schema_version}")

    @property
    def write_count(self) -> int:
        """The number of writes in the file's history. Tokens of sensetag 0.2.0 have no count, and give 0."""
        _, separator, digits = self.write_token.rpartition("#")
        if separator and digits.isdecimal() and len(digits) <= _MAX_COUNT_DIGITS:
            return int(digits)
        return 0

    def generate_next_token(self, store_id: str) -> str:
        """Return a unique token for the next write by the store `store_id`."""
        return f"{store_id} {secrets.token_hex(4)} #{self.write_count + 1}"


def read_state(db: Database) -> FileState:
    """Return the state of `db`, whose schema must have been validated."""
    schema_version = sqlite_files.read_pragma(db, "user_version")
    if schema_version >= _FIRST_VERSION_WITH_IDENTITIES:
        pack_owner = annotator_table.get_owner_identity(db)
    else:
        pack_owner = (settings.PACK_OWNER.get_value(db) or "").casefold() or None
    identity = FileIdentity(settings.PROJECT_ID.get_value(db), pack_owner)
    return FileState(identity, settings.WRITE_TOKEN.get_value(db), schema_version)


def read_file_state(path: Path) -> FileState | None:
    """Return the state of the file at `path` without migrating it, or None if it is not a readable project."""
    try:
        with (
            sqlite_files.translate_sqlite_errors(path),
            closing(sqlite_files.connect_database(path, OpenMode.READ_WRITE)) as db,
        ):
            # With this pragma, SQLite reads a file that is shorter than its header states.
            db.execute("PRAGMA writable_schema = ON")
            db.execute("BEGIN")
            validation.validate_database(db, path)
            return read_state(db)
    except SensetagError, sqlite3.Error, OSError:
        return None
