"""Find the registers that a transaction changed, with temporary triggers, so that no write can bypass the log."""

from collections import defaultdict
from collections.abc import Iterator

from sqlite_utils import Database

from sensetag.store.registers.catalog import REGISTER_BY_KIND
from sensetag.store.registers.register import Watch

_CREATE_TABLE_SQL = "CREATE TEMP TABLE changed_registers (kind, key, PRIMARY KEY (kind, key)) WITHOUT ROWID"


def _list_watches() -> Iterator[tuple[str, Watch]]:
    for kind, register in REGISTER_BY_KIND.items():
        for watch in register.watches:
            yield kind, watch


def _build_trigger_definitions(kind: str, watch: Watch) -> Iterator[str]:
    """Yield what follows the name in each CREATE TRIGGER statement of `watch`."""
    events = [("INSERT", ["NEW"]), ("DELETE", ["OLD"])]
    if watch.updated_columns:
        events.append((f"UPDATE OF {watch.updated_columns}", ["OLD", "NEW"]))
    for event, rows in events:
        condition = " OR ".join(f"({watch.condition_sql.format(row=row)})" for row in rows)
        key = watch.key_sql.format(row=rows[0])
        # Unlike OR IGNORE, this clause is not overridden by the triggering statement's.
        insertion = f"INSERT INTO changed_registers VALUES ('{kind}', {key}) ON CONFLICT DO NOTHING"
        yield f"AFTER {event} ON main.{watch.table} WHEN {condition} BEGIN {insertion}; END"


def start_tracking(db: Database) -> None:
    """Create the triggers, unless this connection has them. A rollback removes them again."""
    if db.execute("SELECT 1 FROM temp.sqlite_master WHERE name = 'changed_registers'").fetchone():
        return
    db.execute(_CREATE_TABLE_SQL)
    definitions: list[str] = []
    for kind, watch in _list_watches():
        definitions += _build_trigger_definitions(kind, watch)
    for index, definition in enumerate(definitions):
        db.execute(f"CREATE TEMP TRIGGER track_change_{index} {definition}")


def mark_all_changed(db: Database) -> None:
    """Mark every register that has a row as changed."""
    for kind, watch in _list_watches():
        key = watch.key_sql.format(row=watch.table)
        condition = watch.condition_sql.format(row=watch.table)
        selection = f"SELECT '{kind}', {key} FROM {watch.table} WHERE {condition}"
        db.execute(f"INSERT OR IGNORE INTO changed_registers {selection}")


def take_changed_keys(db: Database) -> dict[str, list[str]]:
    """Return the keys that changed since the last call, by kind."""
    keys_by_kind = defaultdict(list)
    for kind, key in db.execute("SELECT kind, key FROM changed_registers").fetchall():
        keys_by_kind[kind].append(key)
    if keys_by_kind:
        discard_changes(db)
    return keys_by_kind


def discard_changes(db: Database) -> None:
    """Forget the tracked changes, because the log already has them."""
    db.execute("DELETE FROM changed_registers")
