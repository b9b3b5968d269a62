"""The interface of a kind of register."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.store.tables import operation_table, version_table
from sensetag.store.tables.operation_table import ItemKind
from sensetag.store.tables.version_table import Version


class Watch(NamedTuple):
    """The rows of one table that belong to a kind of register. In the SQL, `{row}` stands for the row."""

    table: str
    key_sql: str = "''"
    condition_sql: str = "1"
    updated_columns: str = ""
    """The columns whose update is a change. Inserting or deleting a row always is."""


def watch_settings(*keys: str) -> Watch:
    """Return the `Watch` for the settings with `keys`, which are literals."""
    key_list = ", ".join(f"'{key}'" for key in keys)
    return Watch("settings", condition_sql=f"{{row}}.key IN ({key_list})")


class Register:
    """A kind of register. A value is JSON that is the same in every copy of the project, and None if it is absent."""

    kind: str
    watches: Sequence[Watch] = ()
    reports_conflicts = True
    """If false, `combine_values` settles concurrent changes, and the lead is not asked."""
    must_resolve_first = False
    """If true, a register that is in conflict cannot be changed, because that would discard one copy's change."""

    def read_value(self, db: Database, key: str) -> Any:
        """Return the value that the tables hold."""
        raise NotImplementedError

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Make the tables hold `value`."""
        raise NotImplementedError

    def describe_subject(self, db: Database, key: str) -> str:
        """Return a noun phrase for the register, such as "the guidelines for bank.n"."""
        raise NotImplementedError

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Return a summary of `value`, by which the lead can choose between it and another."""
        raise NotImplementedError

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Return a sentence for the history, or "" for none. `changes` has the old and the new value by key."""
        subjects = [self.describe_subject(db, key) for key in changes]
        if len(subjects) > 1:
            return f"Changed {subjects[0]}, and {len(subjects) - 1:,} more."
        return f"Changed {subjects[0]}."

    def read_values(self, db: Database, keys: Collection[str]) -> dict[str, Any]:
        """Return `read_value` for each of `keys`."""
        return {key: self.read_value(db, key) for key in keys}

    def select_changed_keys(self, db: Database, keys_by_kind: Mapping[str, Sequence[str]]) -> Collection[str]:
        """Return the keys whose values may have changed, given those that the watches of every kind reported."""
        return keys_by_kind.get(self.kind, ())

    def get_signature(self, value: Any) -> Any:
        """Return the part of `value` that makes it differ from another."""
        return value

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the value that applies, given those of several heads, the latest last."""
        return values[-1]

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Return another copy's `value`, which is not None, with this file's ids for the lines in `line_ids`."""
        return value

    def get_heads(self, db: Database, keys: Collection[str]) -> dict[str, list[Version]]:
        """Return the heads of each of `keys`, the latest last."""
        versions_by_key = version_table.get_versions(db, self.kind, keys)
        hidden_ids = operation_table.get_withdrawn_ids(db, ItemKind.VERSIONS) if versions_by_key else ()
        heads_by_key: dict[str, list[Version]] = {key: [] for key in keys}
        for key, versions in versions_by_key.items():
            heads_by_key[key] = version_table.select_heads(versions, hidden_ids)
        return heads_by_key

    def compute_value(self, db: Database, heads: Sequence[Version]) -> Any:
        """Return the value that applies to a register with `heads`."""
        values = [version_table.read_value(db, head) for head in heads]
        if len({head.digest for head in heads}) > 1:
            return self.combine_values(values)
        return values[-1] if values else None

    def read_logged_values(self, db: Database, keys: Collection[str]) -> dict[str, Any]:
        """Return the value that applies to each of `keys`, according to the log."""
        return {key: self.compute_value(db, heads) for key, heads in self.get_heads(db, keys).items()}

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Make the tables hold the logged values of `keys`."""
        for key, value in self.read_logged_values(db, keys).items():
            self.write_value(db, key, value)


class SilentRegister(Register):
    """A kind of register that accompanies other changes: it has no line in the history, and no conflicts."""

    reports_conflicts = False

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Return no description."""
        return ""


def get_key_lemma(key: str) -> str:
    """Return the lemma of a key that is a lemma, or a lemma and further lines."""
    return key.partition("\n")[0]


def rename_line_list(line_ids: Sequence[str], new_ids: Mapping[str, str]) -> list[str]:
    """Return `line_ids` with those in `new_ids` replaced."""
    return [new_ids.get(line_id, line_id) for line_id in line_ids]


def rename_line_keys(values: Mapping[str, Any], new_ids: Mapping[str, str]) -> dict[str, Any]:
    """Return `values`, which is keyed by line id, with the keys in `new_ids` replaced."""
    return {new_ids.get(line_id, line_id): value for line_id, value in values.items()}


def shorten_text(text: str, max_length: int = 60) -> str:
    """Return `text` in quotation marks, on one line, cut to `max_length` characters."""
    single_line = " ".join(text.split())
    if len(single_line) > max_length:
        single_line = single_line[: max_length - 1] + "…"
    return f"“{single_line}”"
