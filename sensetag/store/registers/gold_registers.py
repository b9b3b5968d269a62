"""The registers of frozen releases, and of the answers of systems."""

import json
from base64 import b64decode, b64encode
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any

from sqlite_utils import Database

from sensetag.records.formatting import format_count
from sensetag.store.registers.register import Register, Watch
from sensetag.store.tables import release_table, version_table

_NAME_SUFFIX_LENGTH = 4


class ReleaseRegister(Register):
    """One release, whose identity is the key: its metadata as JSON text, and each lemma's blob. It never changes."""

    kind = "release"
    watches = (Watch("releases", "{row}.identity"),)
    reports_conflicts = False

    def read_value(self, db: Database, key: str) -> Any:
        """Return the release."""
        row = db.execute("SELECT name, about FROM releases WHERE identity = ?", [key]).fetchone()
        if row is None:
            return None
        name, metadata_json = row
        contents = release_table.read_release_contents(db, name)
        return {"about": metadata_json, "lemmas": {lemma: b64encode(blob).decode() for lemma, blob in contents.items()}}

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Rewrite every release. Releases that two copies froze under one name each get a suffix."""
        values = self.read_logged_values(db, version_table.list_keys(db, self.kind))
        releases = {identity: value for identity, value in values.items() if value}
        names = {identity: json.loads(value["about"])["release"] for identity, value in releases.items()}
        name_counts = Counter(name.casefold() for name in names.values())
        db.execute("DELETE FROM released")
        db.execute("DELETE FROM releases")
        for identity, value in releases.items():
            name = names[identity]
            if name_counts[name.casefold()] > 1:
                name += f"~{identity[:_NAME_SUFFIX_LENGTH]}"
            contents = {lemma: b64decode(text) for lemma, text in value["lemmas"].items()}
            release_table.insert_release_rows(db, name, identity, value["about"], contents)

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Rename the released lines."""
        contents = {}
        for lemma, text in value["lemmas"].items():
            gold_lemma = release_table.deserialize_gold_lemma(lemma, b64decode(text))
            tags = [tag._replace(id=line_ids.get(tag.id, tag.id)) for tag in gold_lemma.all_tags]
            content = release_table.serialize_gold_lemma(gold_lemma._replace(all_tags=tags))
            contents[lemma] = b64encode(content).decode()
        return value | {"lemmas": contents}

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Give each release's name and size."""
        sentences = []
        for _, value in changes.values():
            metadata = json.loads(value["about"])
            line_count = format_count(metadata["counts"]["gold"], "line")
            sentences.append(f"Froze the release {metadata['release']}: {line_count}.")
        return " ".join(sentences)


class SystemRegister(Register):
    """The encoded answers of one system, whose name is the key."""

    kind = "system"
    watches = (Watch("systems", "{row}.name", updated_columns="answers"),)

    def read_value(self, db: Database, key: str) -> Any:
        """Return the answers."""
        row = db.execute("SELECT answers FROM systems WHERE name = ?", [key]).fetchone()
        return b64encode(row[0]).decode() if row else None

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the answers."""
        db.execute("DELETE FROM systems WHERE name = ?", [key])
        if value:
            db.execute("INSERT INTO systems VALUES (?, ?)", [key, b64decode(value)])

    def describe_subject(self, db: Database, key: str) -> str:
        """Name the system."""
        return f"the answers of the system {key}"

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Say whether the answers were added or removed."""
        return "added" if value else "removed"

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Name each system."""
        return " ".join(f"{'Added' if value else 'Removed'} the system {key}." for key, (_, value) in changes.items())


GOLD_REGISTERS: list[Register] = [ReleaseRegister(), SystemRegister()]
