"""The rows of the `settings` table. Each setting is declared here with its stored key, type and default."""

import json
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from typing import Any

from sqlite_utils import Database

from sensetag.errors import SensetagError
from sensetag.language.rules import Language, get_language
from sensetag.records.gold import UNANIMOUS
from sensetag.records.proposals import ProposalSettings
from sensetag.records.settings import ExportSplit
from sensetag.store import setting_serializers
from sensetag.store.json_validation import (
    require_boolean,
    require_integer,
    require_optional_string,
    require_string,
    require_string_list,
)


def _serialize_unchanged(value: object) -> object:
    return value


@dataclass(frozen=True)
class Setting[Value]:
    """A typed accessor for one row of the `settings` table, whose value is JSON text."""

    key: str
    default: Value
    """The value of a file that has no row for `key`."""
    deserialize: Callable[[object], Value]
    """Validates and converts parsed JSON. Raises ValueError if it has the wrong shape."""
    serialize: Callable[[Value], object] = _serialize_unchanged

    def _read_json(self, db: Database) -> str | None:
        row = db.execute("SELECT value FROM settings WHERE key = ?", [self.key]).fetchone()
        return row[0] if row else None

    def is_stored(self, db: Database) -> bool:
        """Return whether `db` has a non-null value for this setting."""
        return self._read_json(db) not in (None, "null")

    def get_value(self, db: Database) -> Value:
        """Return the stored value, or a copy of the default."""
        text = self._read_json(db)
        if text is None:
            return copy(self.default)
        return self.deserialize(json.loads(text))

    def set_value(self, db: Database, value: Value) -> None:
        """Store `value`, replacing any previous one."""
        text = json.dumps(self.serialize(value), ensure_ascii=False)
        db.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", [self.key, text])

    def copy_value(self, source: Database, target: Database) -> None:
        """Copy the value from `source` to `target`. If `source` stores no value, `target` is unchanged."""
        if self.is_stored(source):
            self.set_value(target, self.get_value(source))


def _create_optional_setting[Value](
    key: str, deserialize: Callable[[object], Value], serialize: Callable[[Value], object]
) -> Setting[Value | None]:
    """Create a setting whose default is None, which is stored as null."""
    return Setting(
        key,
        default=None,
        deserialize=lambda value: None if value is None else deserialize(value),
        serialize=lambda value: None if value is None else serialize(value),
    )


_PROJECT_SETTINGS: dict[str, Setting[Any]] = {}


def _register_setting[Value](setting: Setting[Value]) -> Setting[Value]:
    """Register `setting` for validation whenever a project file is opened."""
    _PROJECT_SETTINGS[setting.key] = setting
    return setting


def is_valid_row(key: str, text: str) -> bool:
    """Return whether a row of a project file has the shape of its setting. An unknown key is never read."""
    if key not in _PROJECT_SETTINGS:
        return True
    try:
        # A value of the right shape that breaks a rule of its record is reported by the operation that reads it.
        with suppress(SensetagError):
            _PROJECT_SETTINGS[key].deserialize(json.loads(text))
    except ValueError, TypeError, RecursionError:
        return False
    return True


def read_json_value(db: Database, key: str) -> Any:
    """Return the parsed JSON of the setting `key`, or None if it is not stored."""
    row = db.execute("SELECT value FROM settings WHERE key = ?", [key]).fetchone()
    return json.loads(row[0]) if row else None


def write_json_value(db: Database, key: str, value: object) -> None:
    """Store the result of `read_json_value` on another file. Raise ValueError if it has the wrong shape."""
    db.execute("DELETE FROM settings WHERE key = ?", [key])
    if value is None:
        return
    text = json.dumps(value, ensure_ascii=False)
    if not is_valid_row(key, text):
        raise ValueError(f"invalid value for the setting {key!r}")
    db.execute("INSERT INTO settings VALUES (?, ?)", [key, text])


PROJECT_ID = _register_setting(Setting[str]("id", "", require_string))
"""Shared by the lead's file and its packs."""
PROJECT_NAME = _register_setting(Setting[str]("name", "", require_string))
CREATED_AT = _register_setting(Setting[str]("created", "", require_string))
DESCRIPTION = _register_setting(Setting[str]("about", "", require_string))
GUIDELINES = _register_setting(Setting[str]("guidelines", "", require_string))
LANGUAGE = _register_setting(Setting[str]("language", "und", require_string))
IS_LANGUAGE_NAMED = _register_setting(Setting[bool]("language_named", False, require_boolean))
"""Whether the user named `LANGUAGE`. Otherwise it follows the corpus and the dictionary."""
WRITE_TOKEN = _register_setting(Setting[str]("writer", "", require_string))
"""Identifies the last write, and the open store that made it."""

CORPUS = _register_setting(
    _create_optional_setting("corpus", setting_serializers.deserialize_corpus, setting_serializers.serialize_corpus)
)
SPECTRUM = _register_setting(
    _create_optional_setting(
        "spectrum", setting_serializers.deserialize_spectrum, setting_serializers.serialize_spectrum
    )
)
"""How many of the corpus's word forms have each frequency."""
TAG_CLASSES = _register_setting(Setting[dict[str, str]]("tag_classes", {}, setting_serializers.deserialize_tag_classes))
"""The word classes that the lead assigned to part-of-speech tags."""
DICTIONARY = _register_setting(
    _create_optional_setting(
        "dictionary", setting_serializers.deserialize_dictionary, setting_serializers.serialize_dictionary
    )
)
SENSE_PARENTS = _register_setting(
    Setting[dict[str, str]]("sense_parents", {}, setting_serializers.deserialize_sense_parents)
)
SUBSENSE_COUNTS = _register_setting(Setting[dict[str, int]]("subsenses", {}, setting_serializers.deserialize_counts))
FREQUENCY_LIST_NAME = _register_setting(Setting[str | None]("frequency_list", None, require_optional_string))
POLYSEMY_SOURCE_NAME = _register_setting(Setting[str | None]("polysemy", None, require_optional_string))
AXIS_NAME = _register_setting(Setting[str | None]("axis", None, require_optional_string))
LEXICON_REVISION = _register_setting(Setting[str | None]("lexicon", None, require_optional_string))
"""A random id that changes with the lexicon. None until the project has a lexicon."""
COUNTS_MULTIWORDS = _register_setting(Setting[bool]("multiwords", False, require_boolean))
REQUIRES_EVIDENCE = _register_setting(Setting[bool]("multiword_evidence", False, require_boolean))
"""Whether the lexicon counts only the multiwords that have evidence, and separable verbs' separated uses."""
SCHEME = _register_setting(
    _create_optional_setting("scheme", setting_serializers.deserialize_scheme, setting_serializers.serialize_scheme)
)

PACK_OWNER = _register_setting(Setting[str | None]("owner", None, require_optional_string))
"""None in the lead's file."""
PACK_ISSUE = _register_setting(Setting[int]("issue", 0, require_integer))
"""In the lead's file, how many packs have been made, for their file names. In a format 2 pack, its sequence number."""
LAST_ANNOTATOR = _register_setting(Setting[str | None]("annotator", None, require_optional_string))
IS_SHARED_DESK = _register_setting(Setting[bool]("shared_desk", False, require_boolean))
PLAN = _register_setting(
    _create_optional_setting("plan", setting_serializers.deserialize_plan, setting_serializers.serialize_plan)
)
PILOT_LINE_COUNT = _register_setting(Setting[int]("piloted", 0, require_integer))
"""The number of lines per lemma in the largest pilot so far."""
PROPOSALS = _register_setting(
    Setting[ProposalSettings](
        "proposals",
        ProposalSettings(),
        setting_serializers.deserialize_proposals,
        setting_serializers.serialize_proposals,
    )
)
GOLD_POLICY = _register_setting(Setting[str]("policy", UNANIMOUS, require_string))
EXPORT_SPLITS = _register_setting(
    Setting[list[ExportSplit]](
        "splits", [], setting_serializers.deserialize_splits, setting_serializers.serialize_splits
    )
)
"""The most recent first."""

# A converted wordnet's file has a `settings` table of its own.
WORDNET_NAME = Setting[str]("name", "WordNet", require_string)
WORDNET_VERSION = Setting[str]("version", "", require_string)
WORDNET_LANGUAGE = Setting[str]("language", "en", require_string)
WORDNET_NOTES = Setting[list[str]]("notes", [], require_string_list)
WORDNET_IRREGULAR_FORMS = Setting[dict[str, list[str]]](
    "irregular", {}, setting_serializers.deserialize_irregular_forms
)
WORDNET_TAG_COUNTS = Setting[dict[str, int]]("tag_counts", {}, setting_serializers.deserialize_counts)


def get_project_language(db: Database) -> Language:
    """Return the rules of the project's language."""
    return get_language(LANGUAGE.get_value(db))
