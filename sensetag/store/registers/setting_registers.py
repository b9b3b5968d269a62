"""The registers of the project's settings, and of its sources."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from sqlite_utils import Database

from sensetag.records.gold import POLICIES, UNANIMOUS
from sensetag.store import settings
from sensetag.store.json_validation import require_string
from sensetag.store.registers.register import Register, Watch, shorten_text, watch_settings
from sensetag.store.settings import Setting
from sensetag.store.tables import sample_table


class TableRows(NamedTuple):
    """The rows of `table` that are replaced together with a register's settings."""

    table: str
    condition_sql: str = "1"


class SettingsRegister(Register):
    """Settings that change together, and the rows that they describe. Its value is {"settings": …, "rows": …}.

    Args:
        kind: The stored name.
        subject: A noun phrase for it. If it is empty, the register has no line in the history and no conflicts.
        members: The settings.
        summarize: Describes the settings' JSON values, by key.
        rows: The rows, which are written only together with one of `members`.
    """

    def __init__(
        self,
        kind: str,
        subject: str,
        members: Sequence[Setting[Any]],
        summarize: Callable[[Mapping[str, Any]], str] | None = None,
        rows: TableRows | None = None,
    ) -> None:
        self.kind = kind
        self.reports_conflicts = bool(subject)
        self._subject = subject
        self._keys = [member.key for member in members]
        self._summarize = summarize
        self._rows = rows
        self.watches = [watch_settings(*self._keys)]

    def read_value(self, db: Database, key: str) -> Any:
        """Return the stored settings and rows."""
        stored_values = {}
        for setting_key in self._keys:
            if (value := settings.read_json_value(db, setting_key)) is not None:
                stored_values[setting_key] = value
        if not stored_values:
            return None
        rows = []
        if self._rows:
            rows = db.execute(f"SELECT * FROM {self._rows.table} WHERE {self._rows.condition_sql}").fetchall()
        return {"settings": stored_values, "rows": rows}

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the settings and rows."""
        stored_values = value["settings"] if value else {}
        for setting_key in self._keys:
            settings.write_json_value(db, setting_key, stored_values.get(setting_key))
        if self._rows is None:
            return
        db.execute(f"DELETE FROM {self._rows.table} WHERE {self._rows.condition_sql}")
        if value and value["rows"]:
            placeholders = ", ".join("?" for _ in value["rows"][0])
            db.conn.executemany(f"INSERT INTO {self._rows.table} VALUES ({placeholders})", value["rows"])

    def describe_subject(self, db: Database, key: str) -> str:
        """Return the subject."""
        return self._subject

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Summarize the settings."""
        if value is None:
            return "none"
        if self._summarize:
            return self._summarize(value["settings"])
        return json.dumps(value["settings"], ensure_ascii=False)

    def describe_changes(self, db: Database, changes: Mapping[str, tuple[Any, Any]]) -> str:
        """Name the subject, with its new value if that can be summarized."""
        if not self._subject:
            return ""
        [(key, (_, value))] = changes.items()
        if self._summarize is None:
            return f"Changed {self._subject}."
        return f"Set {self._subject}: {shorten_text(self.describe_value(db, key, value), max_length=100)}."


class CorpusRegister(SettingsRegister):
    """The corpus or the frequency list. The index's paths differ between computers, so they are not compared."""

    def get_signature(self, value: Any) -> Any:
        """Return `value` without the index's paths."""
        corpus = value and value["settings"].get(settings.CORPUS.key)
        if not corpus:
            return value
        return value | {"settings": value["settings"] | {settings.CORPUS.key: corpus["fingerprint"]}}

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the settings. If the corpus is the same, this file's paths to it stay."""
        old_corpus = settings.CORPUS.get_value(db)
        super().write_value(db, key, value)
        new_corpus = settings.CORPUS.get_value(db)
        if old_corpus and new_corpus and old_corpus.fingerprint == new_corpus.fingerprint:
            settings.CORPUS.set_value(db, old_corpus)


class SenseMapRegister(SettingsRegister):
    """The imported sense maps, which only grow."""

    def combine_values(self, values: Sequence[Any]) -> Any:
        """Return the union of the maps."""
        combined_settings: dict[str, dict[str, Any]] = {}
        for value in filter(None, values):
            for setting_key, mapping in value["settings"].items():
                combined_settings.setdefault(setting_key, {}).update(mapping)
        return {"settings": combined_settings, "rows": []}


class LemmaGuidelinesRegister(Register):
    """The guidelines for one lemma, which is the key."""

    kind = "lemma guidelines"
    watches = (Watch("lemmas", "{row}.lemma", "{row}.guidelines != ''", "guidelines"),)

    def read_value(self, db: Database, key: str) -> Any:
        """Return the text."""
        row = db.execute("SELECT nullif(guidelines, '') FROM lemmas WHERE lemma = ?", [key]).fetchone()
        return row[0] if row else None

    def write_value(self, db: Database, key: str, value: Any) -> None:
        """Replace the text."""
        sample_table.save_lemma_guidelines(db, key, require_string(value or ""))

    def describe_subject(self, db: Database, key: str) -> str:
        """Name the lemma."""
        return f"the guidelines for {key}"

    def describe_value(self, db: Database, key: str, value: Any) -> str:
        """Return the text."""
        return value or "none"


def _summarize_dictionary(values: Mapping[str, Any]) -> str:
    dictionary = values[settings.DICTIONARY.key]
    return f"{dictionary['name']} {dictionary['version'] or ''}".strip()


def _summarize_corpus(values: Mapping[str, Any]) -> str:
    if corpus := values.get(settings.CORPUS.key):
        return f"{corpus['name']}, {corpus['tokens']:,} tokens"
    return values.get(settings.FREQUENCY_LIST_NAME.key, "none")


def _summarize_policy(values: Mapping[str, Any]) -> str:
    policy = values.get(settings.GOLD_POLICY.key, UNANIMOUS)
    return POLICIES.get(policy, policy)


def _summarize_text(values: Mapping[str, Any]) -> str:
    [text] = values.values()
    return text


SETTING_REGISTERS: list[Register] = [
    SettingsRegister("name", "the project's name", [settings.PROJECT_NAME], _summarize_text),
    CorpusRegister(
        "corpus",
        "the corpus",
        [settings.CORPUS, settings.SPECTRUM, settings.TAG_CLASSES, settings.FREQUENCY_LIST_NAME],
        _summarize_corpus,
        TableRows("facts", "kind = 'frequency'"),
    ),
    SettingsRegister(
        "dictionary", "the dictionary", [settings.DICTIONARY], _summarize_dictionary, TableRows("dictionary")
    ),
    SettingsRegister(
        "polysemy",
        "the sense counts",
        [settings.POLYSEMY_SOURCE_NAME],
        _summarize_text,
        TableRows("facts", "kind = 'polysemy'"),
    ),
    SettingsRegister(
        "axis", "the further axis", [settings.AXIS_NAME], _summarize_text, TableRows("facts", "kind = 'level'")
    ),
    SettingsRegister(
        "lexicon",
        "",
        [settings.LEXICON_REVISION, settings.COUNTS_MULTIWORDS, settings.REQUIRES_EVIDENCE],
        rows=TableRows("lexicon"),
    ),
    SettingsRegister("language", "", [settings.LANGUAGE, settings.IS_LANGUAGE_NAMED]),
    SettingsRegister("description", "the project's description", [settings.DESCRIPTION], _summarize_text),
    SettingsRegister("scheme", "the sampling scheme", [settings.SCHEME]),
    SettingsRegister("guidelines", "the guidelines", [settings.GUIDELINES], _summarize_text),
    LemmaGuidelinesRegister(),
    SettingsRegister("proposals", "the settings for proposals", [settings.PROPOSALS]),
    SettingsRegister("policy", "the gold policy", [settings.GOLD_POLICY], _summarize_policy),
    SettingsRegister("split parameters", "", [settings.EXPORT_SPLITS]),
    SenseMapRegister("sense map", "", [settings.SENSE_PARENTS, settings.SUBSENSE_COUNTS]),
]
