"""Read and write rule files.

The format is JSON because patterns often start with `@`, which a spreadsheet interprets as a formula.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import json_text
from sensetag.records.tags import Rule

_REQUIRED_KEYS = ("lemma", "pattern", "sense")


class GlossedRule(NamedTuple):
    """A rule whose `sense` is an id, and the gloss that identifies the sense if the ids change."""

    rule: Rule
    gloss: str | None
    """None if the file has no gloss, as in version 0.2.0."""


def _serialize_rule(rule: Rule, gloss: str | None) -> dict[str, object]:
    """Return the JSON object for `rule`. It has no id, because the importing project assigns its own."""
    return {"lemma": rule.lemma, "pattern": rule.pattern, "sense": rule.sense, "gloss": gloss, "enabled": rule.enabled}


def serialize_rules(rules: Iterable[GlossedRule]) -> str:
    """Return the text of a rule file that contains `rules`."""
    document = {"rules": [_serialize_rule(rule, gloss) for rule, gloss in rules]}
    return json.dumps(document, ensure_ascii=False, indent=2) + "\n"


def read_rule_file(source: InputFile) -> list[GlossedRule]:
    """Return the rules in `source`, with empty ids. Raise `InputError` if the file is invalid."""
    try:
        document = json_text.parse_json(source.read_decoded_text())
    except json.JSONDecodeError as error:
        raise InputError(source.name, f"is not JSON ({error.msg}). Export the rules again.", error.lineno) from error
    except ValueError as error:
        raise InputError(source.name, f"is not usable JSON ({error}). Export the rules again.") from error
    records = document.get("rules") if isinstance(document, dict) else document
    if not isinstance(records, list):
        raise InputError(source.name, 'has no list of "rules". Choose a file of exported rules.')
    return [_parse_rule(source, rule_number, record) for rule_number, record in enumerate(records, 1)]


def _parse_rule(source: InputFile, rule_number: int, record: object) -> GlossedRule:
    """Convert one JSON object to a rule. Keys are case-insensitive."""
    fields = {}
    if isinstance(record, dict):
        fields = {key.lower(): value for key, value in record.items()}
    enabled = fields.get("enabled", True)
    has_required_keys = all(type(fields.get(key)) in (str, int) for key in _REQUIRED_KEYS)
    if not has_required_keys or not isinstance(enabled, bool):
        problem = f'rule {rule_number} needs a "lemma", a "pattern" and a "sense"; "enabled" is true or false.'
        raise InputError(source.name, problem)
    gloss = fields.get("gloss")
    if not isinstance(gloss, str | None):
        raise InputError(source.name, f'rule {rule_number} has a "gloss" that is not a string.')
    rule = Rule(
        id="", lemma=str(fields["lemma"]), pattern=str(fields["pattern"]), sense=str(fields["sense"]), enabled=enabled
    )
    return GlossedRule(rule, gloss)
