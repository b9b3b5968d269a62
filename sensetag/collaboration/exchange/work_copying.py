"""Copy annotators' judgements and rules. No step reads a timestamp."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from sqlite_utils import Database

from sensetag.collaboration.exchange.line_copying import CopiedLines
from sensetag.collaboration.records import MergedFile
from sensetag.errors import InputError
from sensetag.records.entries.joint_senses import split_identities
from sensetag.records.lexicon import ESCAPES, get_sense_ids
from sensetag.records.tags import UNTAGGED, CurrentJudgement, Tag
from sensetag.store.log import replay
from sensetag.store.tables import (
    annotator_table,
    judgement_table,
    line_states,
    operation_table,
    rule_table,
    sample_table,
    sense_table,
)
from sensetag.store.tables.annotator_table import AnnotatorNames
from sensetag.store.tables.judgement_table import JudgementKey, JudgementLogRow
from sensetag.store.tables.operation_table import ItemKind
from sensetag.store.tables.rule_table import RuleRow

type _RowsByLine = dict[str, list[JudgementLogRow]]
"""Rows of the `judgements` table, by line id."""


@dataclass
class Transfer:
    """The state of copying one file into another."""

    source: Database
    target: Database
    report: MergedFile
    lines: CopiedLines
    conflicts: set[JudgementKey] = field(default_factory=set)
    """The lines on which the copied judgements left one annotator with conflicting tags."""
    tagged_lemmas: set[str] = field(default_factory=set)
    """The lemmas whose current tags the copied judgements changed."""
    incomplete_lemmas: set[str] = field(default_factory=set)
    """The lemmas whose tags name a sense that their entry lacks."""
    sense_identities: dict[str, dict[str, str]] = field(default_factory=dict)
    """By lemma, the target's identity for each sense that has another in the source, a pack of format 2."""


def _map_annotators(transfer: Transfer, source_names: Iterable[str]) -> dict[str, str]:
    """Return the target's name for each of `source_names`, adding the annotators that it lacks."""
    identities = annotator_table.get_identities(transfer.source)
    target_names = AnnotatorNames(transfer.target)
    return {name: target_names.register_identity(identities.get(name, name)) for name in sorted(source_names)}


def insert_new_judgements(transfer: Transfer, rows: Iterable[JudgementLogRow]) -> list[JudgementLogRow]:
    """Append those of the source's `rows` that the target lacks to its log, and return them as they were stored.

    Raise `InputError` if one refers to a line that the source lacks.
    """
    existing_ids = judgement_table.get_judgement_ids(transfer.target)
    new_rows = [row for row in rows if row.id not in existing_ids]
    names = _map_annotators(transfer, {row.annotator for row in new_rows})
    renamed_ids = transfer.lines.renamed_ids
    for index, row in enumerate(new_rows):
        if row.line_id in renamed_ids or names[row.annotator] != row.annotator:
            row = row._replace(line_id=renamed_ids.get(row.line_id, row.line_id), annotator=names[row.annotator])
            new_rows[index] = row
        if row.line_id not in transfer.lines.lemma_by_line:
            problem = f"is damaged: a tag refers to a missing line, {row.line_id!r}. Request a new copy."
            raise InputError(transfer.report.file, problem)
        if identities := transfer.sense_identities.get(transfer.lines.lemma_by_line[row.line_id]):
            new_rows[index] = row.map_senses(identities)
    judgement_table.insert_judgement_rows(transfer.target, new_rows)
    return new_rows


def apply_new_judgements(transfer: Transfer, new_rows: Sequence[JudgementLogRow]) -> None:
    """Update the target's current tags from `new_rows`. Raise `InputError` if they replace each other in a cycle."""
    target = transfer.target
    rows_by_sheet: defaultdict[tuple[str, str], _RowsByLine] = defaultdict(lambda: defaultdict(list))
    for row in new_rows:
        rows_by_sheet[transfer.lines.lemma_by_line[row.line_id], row.annotator][row.line_id].append(row)

    # With withdrawals, a line's heads depend on judgements that are neither current nor new.
    replayed_heads = None
    if any(operation_table.get_withdrawn_ids(target, kind) for kind in (ItemKind.JUDGEMENTS, ItemKind.LINES)):
        replayed_heads = replay.compute_current_heads(target, {lemma for lemma, _ in rows_by_sheet})

    for (lemma, annotator), rows_by_line in sorted(rows_by_sheet.items()):
        previous_judgements = judgement_table.get_current_judgements(target, lemma, annotator)
        heads_by_key = {}
        for line_id, rows in sorted(rows_by_line.items()):
            key = (lemma, annotator, line_id)
            if replayed_heads is None:
                heads_by_key[key] = _compute_heads(transfer, previous_judgements.get(line_id), rows)
            elif key in replayed_heads:
                heads_by_key[key] = {row.id: row.tag for row in replayed_heads[key]}
        _save_heads(transfer, lemma, heads_by_key, previous_judgements)
    for lemma in {lemma for lemma, _ in rows_by_sheet}:
        line_states.activate_reserve_lines(target, lemma)


def _compute_heads(
    transfer: Transfer, previous: CurrentJudgement | None, new_rows: Sequence[JudgementLogRow]
) -> dict[str, Tag]:
    """Return the tags, by judgement id, that no judgement replaces.

    Each file holds complete chains of judgements, so an existing judgement cannot replace a new one.
    """
    if previous is None and len(new_rows) == 1 and not new_rows[0].replaces:
        return {new_rows[0].id: new_rows[0].tag}
    tags = previous.heads if previous else {}
    replaced_ids: set[str] = set()
    for row in new_rows:
        tags[row.id] = row.tag
        replaced_ids.update(row.replaced_ids)
    heads = {judgement_id: tag for judgement_id, tag in tags.items() if judgement_id not in replaced_ids}
    if not heads:
        raise InputError(
            transfer.report.file, "is damaged: its tags replace each other in a cycle. Request a new copy."
        )
    return heads


def _save_heads(
    transfer: Transfer,
    lemma: str,
    heads_by_key: Mapping[JudgementKey, Mapping[str, Tag]],
    previous_judgements: Mapping[str, CurrentJudgement],
) -> None:
    """Store one annotator's heads on one lemma, and count the changed tags and the conflicts."""
    current_judgements = judgement_table.save_current_judgements(transfer.target, heads_by_key.items())
    changed_count = 0
    used_tags: set[Tag] = set()
    for key, current in zip(heads_by_key, current_judgements, strict=True):
        _, _, line_id = key
        previous = previous_judgements.get(line_id)
        previous_tags = previous.original_tags if previous else (UNTAGGED,)
        if current.original_tags != previous_tags:
            changed_count += 1
        if not current.tag.senses and current.conflicting_senses:
            transfer.conflicts.add(key)
        used_tags.update(current.original_tags)
    transfer.report.tags += changed_count
    if changed_count:
        transfer.tagged_lemmas.add(lemma)
    used_identities = set(split_identities(identity for tag in used_tags for identity in tag.senses))
    if used_identities.difference(get_sense_ids(sense_table.get_lemma_senses(transfer.target, lemma)), ESCAPES):
        transfer.incomplete_lemmas.add(lemma)


def copy_rules(transfer: Transfer, annotator: str | None, skipped_ids: Collection[str] = ()) -> set[str]:
    """Copy the rules of the source's `annotator`, or of everyone, and return the ids of the new, unremoved ones.

    Of two versions, the more edited one wins.
    """
    existing_rules = {rule.id: rule for rule in rule_table.get_rule_rows(transfer.target, None)}
    target_lemmas = set(sample_table.list_stored_lemmas(transfer.target))
    source_rules = rule_table.get_rule_rows(transfer.source, annotator)
    source_rules = [rule for rule in source_rules if rule.lemma in target_lemmas and rule.id not in skipped_ids]
    names = _map_annotators(transfer, {rule.annotator for rule in source_rules})
    newer_rules = []
    for source_rule in source_rules:
        rule = source_rule._replace(annotator=names[source_rule.annotator])
        if identity := transfer.sense_identities.get(rule.lemma, {}).get(rule.sense):
            rule = rule._replace(sense=identity)
        existing_rule = existing_rules.get(rule.id)
        if existing_rule and _get_precedence(rule) <= _get_precedence(existing_rule):
            continue
        newer_rules.append(rule)
        if _get_rule_content(rule) != _get_rule_content(existing_rule):
            transfer.report.rules += 1
    rule_table.save_rule_rows(transfer.target, newer_rules)
    return {rule.id for rule in newer_rules if rule.position is not None} - existing_rules.keys()


def _get_precedence(rule: RuleRow) -> tuple[int, str]:
    # Every release must break ties identically, so the key is the repr of a plain tuple in the table's column order.
    return rule.version, repr(tuple(rule))


def _get_rule_content(rule: RuleRow | None) -> RuleRow | None:
    """Return `rule` without its position and version, or None if it is absent or removed."""
    if rule is None or rule.position is None:
        return None
    return rule._replace(position=0, version=0)
