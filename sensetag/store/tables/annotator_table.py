"""The `annotators` table. Other tables hold an annotator's current name, and the log holds the identity."""

from collections.abc import Iterable, Mapping

from sqlite_utils import Database

from sensetag.records.roles import get_role
from sensetag.store import settings

_IDENTITY_PADDING = "\t"
"""No name contains it, so it distinguishes the identities of annotators who have had the same name."""

_NAME_COLUMNS = (
    ("annotators", "name"),
    ("assignments", "annotator"),
    ("judgements", "annotator"),
    ("tags", "annotator"),
    ("rules", "annotator"),
    ("history", "annotator"),
    ("places", "annotator"),
    ("pages", "annotator"),
    ("senses", "author"),
)


def get_identities(db: Database) -> dict[str, str]:
    """Return the identity of every annotator and role that the file has, by name."""
    return dict(db.execute("SELECT name, identity FROM annotators"))


def get_renamed_identities(db: Database) -> dict[str, str]:
    """Return the identities that differ from their annotators' names, by name."""
    return dict(db.execute("SELECT name, identity FROM annotators WHERE name != identity"))


def get_identity(db: Database, name: str) -> str:
    """Return the identity of `name`. For an annotator who is not yet stored, that is the name."""
    return get_renamed_identities(db).get(name, name)


def get_owner_identity(db: Database) -> str | None:
    """Return the identity of a pack's owner, without letter case, or None for the lead's file."""
    owner = settings.PACK_OWNER.get_value(db)
    return get_identity(db, owner).casefold() if owner else None


def add_identified_annotator(db: Database, name: str, identity: str) -> None:
    """Add an annotator whom another file has under `identity`."""
    db.execute("INSERT INTO annotators VALUES (?, ?)", [name, identity])


def list_involved_identities(db: Database) -> list[str]:
    """Return the identities of the annotators who have tags, rules or a new name."""
    sql = """SELECT identity FROM annotators WHERE name != identity
        OR name IN (SELECT annotator FROM tags UNION SELECT annotator FROM rules)"""
    return [identity for (identity,) in db.execute(sql)]


def unify_identity_spellings(db: Database, identities: Iterable[str]) -> None:
    """Where one of another file's `identities` differs from a stored one only in case, use the smaller of the two."""
    stored_identities = {identity.casefold(): identity for identity in get_identities(db).values()}
    for identity in identities:
        stored_identity = stored_identities.get(identity.casefold(), identity)
        if identity < stored_identity:
            db.execute("UPDATE annotators SET identity = ? WHERE identity = ?", [identity, stored_identity])
            db.execute("UPDATE packs SET annotator = ? WHERE annotator = ?", [identity, stored_identity])


def get_original_name(identity: str) -> str:
    """Return the name that the annotator with `identity` was first given."""
    return identity.rstrip(_IDENTITY_PADDING)


class AnnotatorNames:
    """Looks up current names by identity. Identities that differ only in letter case are one person's."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._name_by_identity = {identity.casefold(): name for name, identity in get_identities(db).items()}

    def get_name(self, identity: str) -> str:
        """Return the annotator's current name or, if the file lacks the annotator, the original name."""
        return self._name_by_identity.get(identity.casefold(), get_original_name(identity))

    def register_identity(self, identity: str) -> str:
        """Return the annotator's current name, after adding the annotator if the file lacks them."""
        if identity.casefold() not in self._name_by_identity:
            used_names = {name.casefold() for name in self._name_by_identity.values()}
            name = choose_unused_name(get_original_name(identity), used_names)
            add_identified_annotator(self._db, name, identity)
            self._name_by_identity[identity.casefold()] = name
        return self.get_name(identity)


def choose_unused_name(name: str, used_names: set[str]) -> str:
    """Return `name`, with a number if its case-folded form is in `used_names`."""
    unused_name = name
    name_number = 1
    while unused_name.casefold() in used_names:
        name_number += 1
        unused_name = f"{name} ({name_number})"
    return unused_name


def _replace_name(db: Database, old_name: str, new_name: str) -> None:
    for table, column in _NAME_COLUMNS:
        db.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", [new_name, old_name])


def rename_annotators(db: Database, new_names: Mapping[str, str]) -> None:
    """Replace each key of `new_names` with its value wherever the file has it. Two names may be swapped."""
    db.execute("PRAGMA defer_foreign_keys = ON")
    for old_name in new_names:
        _replace_name(db, old_name, _IDENTITY_PADDING + old_name)
    for old_name, new_name in new_names.items():
        _replace_name(db, _IDENTITY_PADDING + old_name, new_name)
    for setting in (settings.PACK_OWNER, settings.LAST_ANNOTATOR):
        name = setting.get_value(db)
        if name and name in new_names:
            setting.set_value(db, new_names[name])
    if plan := settings.PLAN.get_value(db):
        settings.PLAN.set_value(db, plan.rename_annotators(new_names))


def list_annotators(db: Database) -> list[str]:
    """Return the sorted names of the annotators, excluding roles and those whose only work was withdrawn."""
    rows = db.execute(
        """SELECT name FROM annotators WHERE identity NOT IN (SELECT id FROM withdrawn WHERE kind = 'annotators')
            OR name IN (SELECT annotator FROM tags UNION SELECT annotator FROM assignments)
            OR name = (SELECT value ->> '$' FROM settings WHERE key = 'annotator')
        ORDER BY name"""
    )
    return [name for (name,) in rows if get_role(name) is None]


def add_annotator(db: Database, name: str) -> None:
    """Add the annotator `name`, unless it exists. Its identity is the name, unless a renamed annotator has that."""
    if db.execute("SELECT 1 FROM annotators WHERE name = ?", [name]).fetchone():
        return
    used_identities = {identity.casefold() for (identity,) in db.execute("SELECT identity FROM annotators")}
    identity = name
    while identity.casefold() in used_identities:
        identity += _IDENTITY_PADDING
    db.execute("INSERT INTO annotators VALUES (?, ?)", [name, identity])


def delete_unused_annotators(db: Database, names: Iterable[str]) -> None:
    """Delete each of `names` that has no judgements, rules, packs or assignments, such as a mistyped name."""
    sql = """DELETE FROM annotators WHERE name = ? AND NOT EXISTS (
        SELECT 1 FROM judgements WHERE annotator = name
        UNION ALL SELECT 1 FROM rules WHERE annotator = name
        UNION ALL SELECT 1 FROM packs WHERE annotator = identity
        UNION ALL SELECT 1 FROM assignments WHERE annotator = name)"""
    db.conn.executemany(sql, [(name,) for name in names])
