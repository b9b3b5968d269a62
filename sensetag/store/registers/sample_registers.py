"""The registers of the sample: its rounds, the lead's overrides, and each lemma's drawn lines."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlite_utils import Database

from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.sampling import DRAW, EXCLUDE, PIN, RELEASE, REPLACE, TOP_UP
from sensetag.store.registers.register import (
    Register,
    SilentRegister,
    Watch,
    get_key_lemma,
    rename_line_keys,
    shorten_text,
)
from sensetag.store.tables import line_states, line_table, sample_table, version_table

_VERB_BY_OVERRIDE = {PIN: "Pinned", EXCLUDE: "Excluded", REPLACE: "Replaced", RELEASE: "Released"}
_VERB_BY_ROUND = {DRAW: "Drew", TOP_UP: "Topped up"}


def _read_rounds(db: Database) -> list[list[Any]]:
    """Return each stored round as [kind, seed, time, scheme, draws], oldest first."""
    rounds = []
    for round_number, *columns in db.execute("SELECT * FROM rounds ORDER BY number").fetchall():
        sql = "SELECT lemma, cell, lines, inclusion FROM draws WHERE round = ? ORDER BY lemma"
        rounds.append([*columns, db.execute(sql, [round_number]).fetchall()])
    return rounds


def _get_draw_id(db: Database) -> str:
    """Return an id for the last full draw, which is the same in every copy that has made the same draws."""
    rows = db.execute("SELECT seed, scheme FROM rounds WHERE kind = ? ORDER BY number", [DRAW]).fetchall()
    return version_table.compute_digest(version_table.serialize_value(rows))


def _list_lemmas_with_drawn_lines(db: Database) -> list[str]:
    sql = "SELECT lemma FROM lemmas AS l WHERE EXISTS (SELECT 1 FROM lines WHERE lemma = l.lemma AND drawn)"
    return [lemma for (lemma,) in db.execute(sql)]


class RoundRegister(SilentRegister):
    """One sampling round, which never changes. The key is a digest of all of it but its time."""

    kind = "round"

    def compute_key(self, value: Any) -> str:
        """Return the key of the round `value`."""
        return version_table.compute_digest(version_table.serialize_value(self.get_signature(value)))

    def select_changed_keys(self, db: Database, keys_by_kind: Mapping[str, Sequence[str]]) -> Collection[str]:
        """Return the keys of the stored rounds that the log lacks."""
        if ROUNDS.kind not in keys_by_kind:
            return ()
        return set(map(self.compute_key, _read_rounds(db))).difference(version_table.list_keys(db, self.kind))

    def read_values(self, db: Database, keys: Collection[str]) -> dict[str, Any]:
        """Return the stored rounds that have `keys`."""
        rounds = {self.compute_key(value): value for value in _read_rounds(db)}
        return {key: rounds[key] for key in keys}

    def get_signature(self, value: Any) -> Any:
        """Omit the time, so that the same round in two copies is one."""
        kind, seed, _, scheme, draws = value
        return [kind, seed, scheme, draws]

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Do nothing, because `ROUNDS` writes the rounds that apply."""

    def read_round(self, db: Database, key: str) -> Any:
        """Return the logged round with `key`, even if it arrived in a merge that was withdrawn."""
        return version_table.read_value(db, version_table.get_versions(db, self.kind, [key])[key][0])


class RoundsRegister(Register):
    """The keys of the sampling rounds, oldest first. Inclusion probabilities depend on the whole series."""

    kind = "rounds"
    watches = (Watch("rounds"),)
    must_resolve_first = True

    def read_value(self, db: Database, key: str) -> Any:
        """Return the keys."""
        return list(map(ROUND.compute_key, _read_rounds(db))) or None

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the rounds, and give each lemma its cell in the last round and its lines in the last draw."""
        db.execute("DELETE FROM draws")
        db.execute("DELETE FROM rounds")
        for round_number, round_key in enumerate(value or (), 1):
            kind, seed, time, scheme, draws = ROUND.read_round(db, round_key)
            db.execute("INSERT INTO rounds VALUES (?, ?, ?, ?, ?)", [round_number, kind, str(int(seed)), time, scheme])
            db.conn.executemany("INSERT INTO draws VALUES (?, ?, ?, ?, ?)", [(round_number, *row) for row in draws])
        db.execute(
            """UPDATE lemmas SET cell = (
                SELECT cell FROM draws WHERE round = (SELECT max(number) FROM rounds) AND lemma = lemmas.lemma)"""
        )
        DRAWN_LINES.update_tables(db, _list_lemmas_with_drawn_lines(db))

    def describe_subject(self, db: Database, key: str) -> str:
        """Name the sample."""
        return "the sample"

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Summarize the last round."""
        if not value:
            return "none"
        _, seed, _, _, draws = ROUND.read_round(db, value[-1])
        line_count = sum(lemma_line_count for _, _, lemma_line_count, _ in draws)
        lemma_list = format_truncated_list([lemma for lemma, *_ in draws])
        return f"{format_count(len(draws), 'lemma')} ({lemma_list}) and {format_count(line_count, 'line')}, seed {seed}"

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Describe a draw or a top-up. An override describes itself."""
        [(key, (_, value))] = changes.items()
        round_kind = ROUND.read_round(db, value[-1])[0] if value else ""
        if round_kind not in _VERB_BY_ROUND:
            return ""
        return f"{_VERB_BY_ROUND[round_kind]} the sample: {self.describe_value(db, key, value)}."


class OverridesRegister(Register):
    """The lead's overrides of one lemma, which is the key, as [kind, reason, time]."""

    kind = "overrides"
    watches = (Watch("choices", "{row}.lemma"),)

    def read_value(self, db: Database, key: str) -> Any:
        """Return the overrides, oldest first."""
        sql = "SELECT kind, reason, time FROM choices WHERE lemma = ? ORDER BY number"
        return db.execute(sql, [key]).fetchall() or None

    def get_signature(self, value: Any) -> Any:
        """Return only the kinds, so that excluding a lemma in two copies is no conflict."""
        return value and [kind for kind, _, _ in value]

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the overrides."""
        db.execute("DELETE FROM choices WHERE lemma = ?", [key])
        db.conn.executemany("INSERT INTO choices VALUES (NULL, ?, ?, ?, ?)", [(key, *row) for row in value or ()])

    def describe_subject(self, db: Database, key: str) -> str:
        """Name the lemma."""
        return f"whether {key} is in the sample"

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Describe the last override."""
        if not value:
            return "no choice"
        kind, reason, _ = value[-1]
        return f"{_VERB_BY_OVERRIDE.get(kind, kind)} {key}: {shorten_text(reason)}"

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Describe each lemma's last override."""
        return " ".join(f"{self.describe_value(db, key, value)}." for key, (_, value) in changes.items())


class DrawnLinesRegister(SilentRegister):
    """The lines of one lemma since one full draw: [whether it is a reserve, position, fingerprint] by line id.

    The key is the lemma and the draw's id, so the rounds that apply select their own lines. Deleting a lemma that has
    left the sample is no change to this register: another copy's sample may still have the lemma.
    """

    kind = "drawn lines"
    watches = (Watch("lines", "{row}.lemma", "{row}.drawn", "reserve"),)

    def select_changed_keys(self, db: Database, keys_by_kind: Mapping[str, Sequence[str]]) -> Collection[str]:
        """Return the keys of the changed lemmas or, after a round, of all."""
        if ROUNDS.kind in keys_by_kind:
            lemmas = _list_lemmas_with_drawn_lines(db)
        elif self.kind in keys_by_kind:
            lemmas = sample_table.filter_existing_lemmas(db, list(keys_by_kind[self.kind]))
        else:
            return ()
        draw_id = _get_draw_id(db)
        return [f"{lemma}\n{draw_id}" for lemma in lemmas]

    def read_value(self, db: Database, key: str) -> Any:
        """Return the lines that have not been dropped."""
        sql = """SELECT id, reserve, position, fingerprint FROM lines
            WHERE lemma = ? AND drawn AND reserve != ? ORDER BY id"""
        rows = db.execute(sql, [get_key_lemma(key), line_table.DROPPED])
        return {line_id: attributes for line_id, *attributes in rows} or None

    def update_tables(self, db: Database, keys: Collection[str]) -> None:
        """Give the lemmas of `keys` their lines in the last full draw."""
        draw_id = _get_draw_id(db)
        super().update_tables(db, {f"{get_key_lemma(key)}\n{draw_id}" for key in keys})

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Set the lines' states and positions. A drawn line that `value` lacks is dropped."""
        states = {}
        positions = {}
        for line_id, (is_reserve, position, _) in (value or {}).items():
            states[line_id] = line_table.RESERVE if is_reserve else line_table.REGULAR
            positions[line_id] = int(position)
        line_table.set_line_positions(db, positions)
        line_states.set_line_states(db, get_key_lemma(key), states, only_drawn=True)

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the lines of every copy. A line is a reserve only if no copy has promoted it."""
        lines: dict[str, list[Any]] = {}
        for value in filter(None, values):
            for line_id, attributes in value.items():
                lines[line_id] = min(attributes, lines.get(line_id, attributes))
        return dict(sorted(lines.items()))

    def rename_lines(self, value: Any, line_ids: Mapping[str, str]) -> Any:
        """Rename the keys."""
        return dict(sorted(rename_line_keys(value, line_ids).items()))


ROUND = RoundRegister()
ROUNDS = RoundsRegister()
DRAWN_LINES = DrawnLinesRegister()
SAMPLE_REGISTERS: list[Register] = [OverridesRegister(), ROUND, ROUNDS, DRAWN_LINES]
