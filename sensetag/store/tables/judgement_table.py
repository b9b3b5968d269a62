"""The append-only `judgements` log, and the `tags` table that is derived from it.

A head is a judgement that no other judgement replaces. An annotator's current tag on a line is resolved from the heads.
"""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from sqlite_utils import Database

from sensetag.records.entries.joint_senses import split_identities
from sensetag.records.lexicon import SenseSuccessors, resolve_sense_ids
from sensetag.records.roles import Role
from sensetag.records.tags import UNTAGGED, CurrentJudgement, Tag, resolve_current_tag
from sensetag.store.tables import sense_table
from sensetag.store.tables.sample_table import get_utc_timestamp

IS_ANNOTATOR_SQL = f"annotator NOT IN ('{Role.LEAD}', '{Role.CHECKER}')"
_HAS_NOTE_SQL = f"(note != '' OR unsure) AND {IS_ANNOTATOR_SQL}"
_TAG_COLUMNS = "senses, origin, rule, note, unsure, example"
_UNIQUE_ID_BYTES = 10


type JudgementKey = tuple[str, str, str]
"""(lemma, annotator, line id): the primary key of `tags`."""

type RatingRow = tuple[str, str, tuple[str, ...], str]
"""(line id, annotator, sense ids, origin). A plain tuple for speed, because analyses read one per tag."""

type TagColumns = tuple[str, str, str, str, bool, bool]
"""The values of `_TAG_COLUMNS`, as SQL parameters or as a JSON array."""


class Judgement(NamedTuple):
    """A judgement to append to the log."""

    lemma: str
    annotator: str
    line_id: str
    tag: Tag
    replaces: tuple[str, ...]
    seconds: float | None = None
    suggested_sense: str | None = None
    is_suggestion_hidden: bool = False


class JudgementLogRow(NamedTuple):
    """A row of `judgements`, with its stored values in column order."""

    id: str
    replaces: str | None
    line_id: str
    annotator: str
    senses: str
    origin: str
    rule: str
    note: str
    unsure: int
    example: int
    time: str
    seconds: float | None
    suggested_sense: str | None
    is_suggestion_hidden: int

    @property
    def replaced_ids(self) -> list[str]:
        """The ids of the judgements that this one replaces."""
        return self.replaces.split() if self.replaces else []

    @property
    def tag(self) -> Tag:
        """The tag as it was recorded, before any revision of the senses."""
        return parse_tag_columns(self.senses, self.origin, self.rule, self.note, self.unsure, self.example)

    def map_senses(self, identities: Mapping[str, str]) -> JudgementLogRow:
        """Return a copy with each sense identity replaced by its value in `identities`, if it has one."""
        suggested_sense = self.suggested_sense and identities.get(self.suggested_sense, self.suggested_sense)
        return self._replace(senses="\n".join(self.tag.map_senses(identities).senses), suggested_sense=suggested_sense)


class LineJudgement(NamedTuple):
    """One annotator's current judgement on one line."""

    line_id: str
    annotator: str
    judgement: CurrentJudgement


class LineNote(NamedTuple):
    """A tag that has a note or an unsure flag, and no senses."""

    line_id: str
    annotator: str
    tag: Tag


class LineChange(NamedTuple):
    """The original tags of a line's heads, before and after one judgement."""

    line_id: str
    before: tuple[Tag, ...]
    after: tuple[Tag, ...]


def generate_unique_id() -> str:
    """Return a random id that is unique across machines."""
    return secrets.token_hex(_UNIQUE_ID_BYTES)


@lru_cache(maxsize=4096)
def parse_tag_columns(senses: str | None, origin: str, rule: str, note: str, unsure: int, example: int) -> Tag:
    """Return the tag for the values of `_TAG_COLUMNS`. This is the inverse of `serialize_tag`."""
    if senses is None:
        return UNTAGGED
    sense_ids = tuple(senses.split("\n")) if senses else ()
    return Tag(senses=sense_ids, origin=origin, rule=rule, note=note, unsure=bool(unsure), example=bool(example))


def serialize_tag(tag: Tag) -> TagColumns:
    """Return the values of `_TAG_COLUMNS` for `tag`."""
    return "\n".join(tag.senses), tag.origin, tag.rule, tag.note, tag.unsure, tag.example


def parse_current_judgement(head_ids: str, original_tags_json: str | None, tag: Tag) -> CurrentJudgement:
    """Return the judgement for a row of `tags`, from its `judgement` and `given` columns and its parsed tag."""
    original_tags: tuple[Tag, ...] = (tag,)
    if original_tags_json:
        original_tags = tuple(parse_tag_columns(*columns) for columns in json.loads(original_tags_json))
    return CurrentJudgement(judgement_ids=tuple(head_ids.split()), tag=tag, original_tags=original_tags)


def save_current_judgements(
    db: Database, heads: Iterable[tuple[JudgementKey, Mapping[str, Tag]]]
) -> list[CurrentJudgement]:
    """Resolve and store the current tag for each key, from its heads' tags by judgement id.

    Return the current judgements in the order of `heads`.
    """

    @cache
    def get_successors(lemma: str) -> SenseSuccessors:
        return resolve_sense_ids(sense_table.get_lemma_senses(db, lemma))

    # Most lines of a lemma have one of a few tags.
    @cache
    def resolve_heads(lemma: str, original_tags: tuple[Tag, ...]) -> tuple[Tag, tuple[object, ...]]:
        """Return the current tag, and its row's columns from `given` on."""
        tag = resolve_current_tag(original_tags, get_successors(lemma))
        original_tags_json = None
        if original_tags != (tag,):
            original_tags_json = json.dumps(list(map(serialize_tag, original_tags)))
        senses, origin, rule, note, unsure, example = serialize_tag(tag)
        # sqlite3 binds an int faster than a bool.
        return tag, (original_tags_json, senses, origin, rule, note, int(unsure), int(example))

    rows = []
    judgements = []
    for key, tag_by_head_id in heads:
        head_ids = tuple(sorted(tag_by_head_id))
        original_tags = tuple([tag_by_head_id[head_id] for head_id in head_ids])
        tag, tag_columns = resolve_heads(key[0], original_tags)
        judgements.append(CurrentJudgement(head_ids, tag, original_tags))
        rows.append((*key, " ".join(head_ids), *tag_columns))
    db.conn.executemany("INSERT OR REPLACE INTO tags VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return judgements


def insert_judgement_rows(db: Database, rows: Iterable[Sequence[object]]) -> None:
    """Insert `rows`, which have the fields of `JudgementLogRow`, without updating the current tags."""
    db.conn.executemany("INSERT INTO judgements VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def append_judgements(
    db: Database, action_id: str, judgements: Sequence[Judgement]
) -> dict[JudgementKey, CurrentJudgement]:
    """Log the judgements of one action, and update and return the current judgements of their lines.

    Two judgements with the same key both become heads, as if they had been merged from two files.
    """
    timestamp = get_utc_timestamp()
    rows = []
    heads: dict[JudgementKey, dict[str, Tag]] = {}
    for index, judgement in enumerate(judgements):
        judgement_id = f"{action_id}.{index:06}"
        replaces = " ".join(judgement.replaces) or None
        row = (
            judgement_id,
            replaces,
            judgement.line_id,
            judgement.annotator,
            *serialize_tag(judgement.tag),
            timestamp,
            judgement.seconds,
            judgement.suggested_sense,
            judgement.is_suggestion_hidden,
        )
        rows.append(row)
        key = (judgement.lemma, judgement.annotator, judgement.line_id)
        heads.setdefault(key, {})[judgement_id] = judgement.tag
    insert_judgement_rows(db, rows)
    current_judgements = save_current_judgements(db, heads.items())
    return dict(zip(heads, current_judgements, strict=True))


def get_current_judgements(
    db: Database, lemma: str, annotator: str, line_ids: Iterable[str] | None = None
) -> dict[str, CurrentJudgement]:
    """Return the current judgements of `annotator` by line id, for all lines of `lemma` or only for `line_ids`."""
    sql = f"SELECT line, judgement, given, {_TAG_COLUMNS} FROM tags WHERE lemma = ? AND annotator = ?"
    parameters = [lemma, annotator]
    if line_ids is not None:
        sql += " AND line IN (SELECT value FROM json_each(?))"
        parameters.append(json.dumps(list(line_ids)))
    judgements = {}
    for line_id, head_ids, original_tags_json, *tag_columns in db.execute(sql, parameters):
        tag = parse_tag_columns(*tag_columns)
        judgements[line_id] = parse_current_judgement(head_ids, original_tags_json, tag)
    return judgements


def get_lemma_judgements(db: Database, lemma: str) -> list[LineJudgement]:
    """Return every current judgement of `lemma`, including rulings and spot checks, sorted by annotator."""
    sql = f"SELECT line, annotator, judgement, given, {_TAG_COLUMNS} FROM tags WHERE lemma = ? ORDER BY annotator"
    judgements = []
    for line_id, annotator, head_ids, original_tags_json, *tag_columns in db.execute(sql, [lemma]):
        tag = parse_tag_columns(*tag_columns)
        judgement = parse_current_judgement(head_ids, original_tags_json, tag)
        judgements.append(LineJudgement(line_id=line_id, annotator=annotator, judgement=judgement))
    return judgements


def recompute_current_tags(db: Database, lemma: str) -> None:
    """Resolve the current tags of `lemma` again, after a revision of its senses."""
    heads = {}
    for line_id, annotator, judgement in get_lemma_judgements(db, lemma):
        heads[lemma, annotator, line_id] = judgement.heads
    save_current_judgements(db, heads.items())


def delete_current_tags(db: Database, lemmas: Iterable[str]) -> None:
    """Delete the rows of `lemmas` from `tags`. The log is unchanged."""
    db.conn.executemany("DELETE FROM tags WHERE lemma = ?", [(lemma,) for lemma in lemmas])


def get_used_identities(db: Database, lemma: str) -> set[str]:
    """Return the sense identities and escapes that the current judgements of `lemma` were given."""
    identities: set[str] = set()
    sql = "SELECT DISTINCT given, iif(given IS NULL, senses, '') FROM tags WHERE lemma = ?"
    for original_tags_json, senses in db.execute(sql, [lemma]):
        tag = parse_tag_columns(senses, origin="", rule="", note="", unsure=False, example=False)
        for original_tag in parse_current_judgement("", original_tags_json, tag).original_tags:
            identities.update(split_identities(original_tag.senses))
    return identities


def get_judged_lines(db: Database, judgement_ids: Iterable[str]) -> dict[str, str]:
    """Return the id of the line of each of `judgement_ids` that is in the log."""
    sql = "SELECT judgements.id, line FROM json_each(?) CROSS JOIN judgements ON judgements.id = value"
    return dict(db.execute(sql, [json.dumps(list(judgement_ids))]))


def get_judged_line_ids(db: Database, judgement_ids: Iterable[str]) -> set[str]:
    """Return the ids of the lines that `judgement_ids` are on."""
    return set(get_judged_lines(db, judgement_ids).values())


def get_line_ids_by_judgement(db: Database, line_ids: Iterable[str]) -> dict[str, str]:
    """Return the line id, by judgement id, of every judgement on `line_ids`."""
    sql = "SELECT id, line FROM judgements WHERE line IN (SELECT value FROM json_each(?))"
    return dict(db.execute(sql, [json.dumps(list(line_ids))]))


def get_line_judgement_rows(db: Database, line_ids: Iterable[str]) -> list[JudgementLogRow]:
    """Return the log rows on `line_ids`, omitting withdrawn judgements."""
    sql = """SELECT * FROM judgements WHERE line IN (SELECT value FROM json_each(?))
        AND id NOT IN (SELECT id FROM withdrawn WHERE kind = 'judgements')"""
    return list(map(JudgementLogRow._make, db.execute(sql, [json.dumps(list(line_ids))])))


def get_annotated_line_ids(db: Database, annotator: str) -> set[str]:
    """Return the ids of the lines on which `annotator` has a current judgement, with or without senses."""
    return {line_id for (line_id,) in db.execute("SELECT line FROM tags WHERE annotator = ?", [annotator])}


def list_withdrawn_judgement_ids(db: Database, annotator: str) -> list[str]:
    """Return the ids of the withdrawn judgements of `annotator`."""
    sql = "SELECT id FROM withdrawn CROSS JOIN judgements USING (id) WHERE kind = 'judgements' AND annotator = ?"
    return [judgement_id for (judgement_id,) in db.execute(sql, [annotator])]


def get_rating_rows(db: Database, lemma: str, annotator: str | None = None) -> list[RatingRow]:
    """Return the tags of `lemma` that have senses: those of `annotator`, or all annotators' in name order."""
    rows = db.execute(
        f"""SELECT line, annotator, senses, origin FROM tags WHERE lemma = ? AND senses != '' AND {IS_ANNOTATOR_SQL}
        AND annotator = coalesce(?, annotator) ORDER BY annotator""",
        [lemma, annotator],
    )
    return [(line_id, name, tuple(senses.split("\n")), origin) for line_id, name, senses, origin in rows]


def get_untagged_notes(db: Database, lemma: str) -> list[LineNote]:
    """Return the annotators' notes and unsure flags on lines that they have not tagged, sorted by annotator."""
    sql = f"""SELECT line, annotator, {_TAG_COLUMNS} FROM tags
        WHERE lemma = ? AND senses = '' AND {_HAS_NOTE_SQL} ORDER BY annotator"""
    return [
        LineNote(line_id=line_id, annotator=annotator, tag=parse_tag_columns(*tag_columns))
        for line_id, annotator, *tag_columns in db.execute(sql, [lemma])
    ]


def get_noted_line_ids(db: Database) -> dict[str, list[str]]:
    """Return, by lemma, the ids of the lines on which any annotator has a note or an unsure flag."""
    line_ids_by_lemma: dict[str, list[str]] = {}
    sql = f"SELECT DISTINCT lemma, line FROM tags WHERE {_HAS_NOTE_SQL} ORDER BY lemma, line"
    for lemma, line_id in db.execute(sql):
        line_ids_by_lemma.setdefault(lemma, []).append(line_id)
    return line_ids_by_lemma


def get_tags_by_line(db: Database, lemma: str, annotator: str | None = None) -> dict[str, list[Tag]]:
    """Return the senses and origins of `get_rating_rows` as tags, by line id."""
    tags_by_line: dict[str, list[Tag]] = {}
    tag_cache: dict[tuple[tuple[str, ...], str], Tag] = {}
    for line_id, _, sense_ids, origin in get_rating_rows(db, lemma, annotator):
        tag = tag_cache.get((sense_ids, origin))
        if tag is None:
            tag = Tag(senses=sense_ids, origin=origin)
            tag_cache[sense_ids, origin] = tag
        tags_by_line.setdefault(line_id, []).append(tag)
    return tags_by_line


def _get_logged_tags(db: Database, judgement_ids: list[str]) -> dict[str, Tag]:
    sql = f"SELECT id, {_TAG_COLUMNS} FROM judgements WHERE id IN (SELECT value FROM json_each(?))"
    rows = db.execute(sql, [json.dumps(judgement_ids)])
    return {judgement_id: parse_tag_columns(*tag_columns) for judgement_id, *tag_columns in rows}


def get_action_changes(db: Database, action_id: str) -> list[LineChange]:
    """Return the change that each judgement of an action made, in the order of the log."""
    # "/" follows "." in ASCII, so the range holds exactly the ids with the prefix "<action_id>.".
    sql = "SELECT * FROM judgements WHERE id BETWEEN :action_id || '.' AND :action_id || '/' ORDER BY id"
    rows = list(map(JudgementLogRow._make, db.execute(sql, {"action_id": action_id})))
    replaced_ids = []
    for row in rows:
        replaced_ids += row.replaced_ids
    replaced_tags = _get_logged_tags(db, replaced_ids)
    changes = []
    for row in rows:
        tags_before = tuple(replaced_tags[judgement_id] for judgement_id in row.replaced_ids)
        changes.append(LineChange(line_id=row.line_id, before=tags_before or (UNTAGGED,), after=(row.tag,)))
    return changes


def get_judgement_ids(db: Database) -> set[str]:
    """Return the id of every judgement in the log."""
    return {judgement_id for (judgement_id,) in db.execute("SELECT id FROM judgements")}


def get_judgement_rows(db: Database, annotator: str | None) -> list[JudgementLogRow]:
    """Return the log rows of `annotator`, or all rows if it is None, sorted by id."""
    rows = db.execute("SELECT * FROM judgements WHERE annotator = coalesce(?, annotator) ORDER BY id", [annotator])
    return list(map(JudgementLogRow._make, rows))
