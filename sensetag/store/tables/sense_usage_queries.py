"""Queries that replacing the dictionary needs: what uses each sense, and which entries have a gloss."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable

from sqlite_utils import Database

from sensetag.records.entries.joint_senses import split_identities
from sensetag.store.tables.history_table import deserialize_rule
from sensetag.store.tables.sense_table import deserialize_sense

type IdentitiesByLemma = defaultdict[str, set[str]]


def get_judged_identities(db: Database) -> IdentitiesByLemma:
    """Return the senses in any judgement. A replaced judgement counts, because undo can restore it."""
    identities: IdentitiesByLemma = defaultdict(set)
    sql = "SELECT DISTINCT lemma, senses FROM judgements JOIN lines ON lines.id = judgements.line WHERE senses != ''"
    for lemma, senses in db.execute(sql):
        identities[lemma].update(split_identities(senses.split("\n")))
    return identities


def get_edited_identities(db: Database) -> IdentitiesByLemma:
    """Return the senses that a rule proposes, or that an undo or redo step would change or restore a rule for."""
    identities: IdentitiesByLemma = defaultdict(set)
    for lemma, identity in db.execute("SELECT lemma, sense FROM rules WHERE position IS NOT NULL"):
        identities[lemma].add(identity)
    sql = "SELECT lemma, rules, senses FROM history WHERE rules IS NOT NULL OR senses IS NOT NULL"
    for lemma, rules_json, senses_json in db.execute(sql):
        for snapshot in json.loads(rules_json or "[]"):
            identities[lemma].update(deserialize_rule(values).sense for values in snapshot)
        if senses_json:
            before, after = json.loads(senses_json)
            changed_senses = set(map(deserialize_sense, before)) ^ set(map(deserialize_sense, after))
            identities[lemma].update(sense.identity for sense in changed_senses)
    return identities


def get_packed_lemmas(db: Database) -> set[str]:
    """Return the lemmas that have gone out in a pack."""
    return {lemma for (lemma,) in db.execute("SELECT lemma FROM lemmas WHERE packed")}


def get_tagged_line_ids(db: Database, lemma: str) -> dict[str, Counter[str]]:
    """Return the number of current tags on each line, by current sense id. Rulings and spot checks are included."""
    line_counts_by_sense: dict[str, Counter[str]] = defaultdict(Counter)
    for line_id, senses in db.execute("SELECT line, senses FROM tags WHERE lemma = ? AND senses != ''", [lemma]):
        for sense_id in senses.split("\n"):
            line_counts_by_sense[sense_id][line_id] += 1
    return line_counts_by_sense


def list_lemmas_with_glosses(db: Database, glosses: Iterable[str]) -> list[tuple[str, str]]:
    """Return each (lemma, gloss) in the `dictionary` table that has one of `glosses`, up to case and a full stop."""
    sql = """SELECT lemma, gloss FROM dictionary
        WHERE lower(rtrim(gloss, '.')) IN (SELECT lower(rtrim(value, '.')) FROM json_each(?))"""
    return db.execute(sql, [json.dumps(list(glosses))]).fetchall()
