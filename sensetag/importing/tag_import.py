"""Store imported labels as tags."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from sqlite_utils import Database

from sensetag.errors import InputError, SensetagError
from sensetag.importing.current_tags import JudgementsByLine, read_current_judgements
from sensetag.inventory import dictionary
from sensetag.project.workspace import resolve_unreserved_annotator
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import NOT_THIS_LEMMA, get_sense_identities, resolve_sense_ids
from sensetag.records.tags import IMPORTED, CurrentJudgement, ImportedLabel, ImportReport, Tag
from sensetag.store.tables import annotator_table, judgement_table, line_states, line_table, sense_table
from sensetag.store.tables.judgement_table import Judgement

_NO_JUDGEMENT = CurrentJudgement()
_NOTE_SEPARATOR = " · "


@dataclass
class TagChanges:
    """The effects of storing labels."""

    added: list[ImportedLabel] = field(default_factory=list)
    replacing: list[ImportedLabel] = field(default_factory=list)
    """The labels that replace the senses of an earlier imported tag."""
    preserved_count: int = 0
    """The number of tags that were made in the project and differ from their labels."""
    retired_count: int = 0
    """The number of stored labels that have a retired sense."""
    judgements: list[Judgement] = field(default_factory=list)
    repeated_judgement_ids: set[str] = field(default_factory=set)
    """The current judgements whose senses a label repeats."""


def _join_notes(old_note: str, new_note: str) -> str:
    if new_note in old_note:
        return old_note
    if old_note in new_note:
        return new_note
    return old_note + _NOTE_SEPARATOR + new_note


def _build_label_conflict_error(first_label: ImportedLabel, label: ImportedLabel, annotator: str) -> SensetagError:
    senses_text = f"{'|'.join(first_label.senses)} and {'|'.join(label.senses)}"
    if first_label.file_name == label.file_name:
        problem = f"gives the line {label.line_id!r} two tags from {annotator}: {senses_text}."
        return InputError(label.file_name, f"{problem} Remove one, or give both senses in one tag.")
    return SensetagError(
        f"{first_label.file_name} and {label.file_name} give the line {label.line_id!r} different tags from "
        f"{annotator}: {senses_text}. Nothing was imported. Import the files one at a time."
    )


def _combine_labels(db: Database, labels: Iterable[ImportedLabel], notes: list[str]) -> list[ImportedLabel]:
    """Register the annotators of `labels`, and return one label per line and annotator.

    Raises:
        SensetagError: Two labels for one line and annotator have different senses.
    """
    resolved_annotators: dict[str, str] = {}
    label_by_key: dict[tuple[str, str], ImportedLabel] = {}
    repeat_counts = Counter[tuple[str, str, str]]()
    for label in labels:
        if label.annotator not in resolved_annotators:
            resolved_annotators[label.annotator] = resolve_unreserved_annotator(db, label.annotator)
            annotator_table.add_annotator(db, resolved_annotators[label.annotator])
        annotator = resolved_annotators[label.annotator]
        named_label = label if annotator == label.annotator else label._replace(annotator=annotator)
        first_label = label_by_key.setdefault((label.line_id, annotator), named_label)
        if first_label is named_label:
            continue
        if first_label.senses and label.senses and set(first_label.senses) != set(label.senses):
            raise _build_label_conflict_error(first_label, label, annotator)
        if first_label.file_name != label.file_name:
            repeat_counts[first_label.file_name, label.file_name, annotator] += 1
        label_by_key[label.line_id, annotator] = first_label._replace(
            senses=first_label.senses or label.senses, note=_join_notes(first_label.note, label.note)
        )
    for (first_name, second_name, annotator), repeat_count in repeat_counts.items():
        first_path = PurePosixPath(first_name)
        second_path = PurePosixPath(second_name)
        # A Senseval data file and its key hold the same answers.
        if first_path.with_suffix("") != second_path.with_suffix(""):
            notes.append(
                f"{second_path.name} repeats {format_count(repeat_count, 'tag')} of {first_path.name}. "
                f"They are counted once, for {annotator}."
            )
    return list(label_by_key.values())


def _plan_tag(
    label: ImportedLabel, current: CurrentJudgement, identities: Mapping[str, str], changes: TagChanges
) -> Tag | None:
    """Return the tag to store for `label`, with sense identities, or None if the current tag stays."""
    tagged_heads = [tag for tag in current.original_tags if tag.senses]
    old_tag = next(iter(tagged_heads), current.tag)._replace(note=current.tag.note)
    new_tag = Tag(senses=label.senses).map_senses(identities)
    has_same_senses = (
        not label.senses
        or set(label.senses) == set(current.tag.senses)
        or {frozenset(tag.senses) for tag in tagged_heads} == {frozenset(new_tag.senses)}
    )
    if has_same_senses and label.senses:
        changes.repeated_judgement_ids.update(current.judgement_ids)
    note = _join_notes(old_tag.note, label.note)
    if has_same_senses and note == old_tag.note:
        return None
    if any(tag.origin != IMPORTED for tag in tagged_heads):
        changes.preserved_count += 1
        return None
    if has_same_senses:
        return None if current.conflicting_senses else old_tag._replace(note=note)
    if current.tag.senses or current.conflicting_senses:
        changes.replacing.append(label)
    else:
        changes.added.append(label)
    return old_tag.replace_senses(new_tag.senses, IMPORTED)._replace(note=note)


def _plan_lemma_tags(
    db: Database, lemma: str, labels: Sequence[ImportedLabel], judgements: JudgementsByLine, changes: TagChanges
) -> None:
    """Add the senses that `labels` need to the entry, and their judgements to `changes`."""
    dictionary.add_label_senses(db, lemma, {sense_id for label in labels for sense_id in label.senses})
    senses = sense_table.get_lemma_senses(db, lemma)
    identities = get_sense_identities(senses)
    retired_identities = {identity for identity, sense_id in resolve_sense_ids(senses).items() if sense_id is None}
    for label in sorted(labels, key=lambda label: (label.annotator, label.line_id)):
        current = judgements.get(label.line_id, {}).get(label.annotator, _NO_JUDGEMENT)
        tag = _plan_tag(label, current, identities, changes)
        if tag is None:
            continue
        if not retired_identities.isdisjoint(tag.senses):
            changes.retired_count += 1
        judgement = Judgement(
            lemma=lemma, annotator=label.annotator, line_id=label.line_id, tag=tag, replaces=current.judgement_ids
        )
        changes.judgements.append(judgement)


def _describe_overlaps(changes: TagChanges, judgements: JudgementsByLine) -> list[str]:
    """Return a note for each annotator whose new tags are on lines that had someone else's tag before the import."""
    shared_counts = Counter[str]()
    differing_counts = Counter[str]()
    for label in changes.added:
        other_senses = [
            set(judgement.tag.senses)
            for annotator, judgement in judgements.get(label.line_id, {}).items()
            if annotator != label.annotator and judgement.tag.senses
        ]
        if other_senses:
            shared_counts[label.annotator] += 1
        if any(senses != set(label.senses) for senses in other_senses):
            differing_counts[label.annotator] += 1

    notes = []
    for annotator, shared_count in shared_counts.items():
        note = f"{annotator} now counts in agreement on {format_count(shared_count, 'line')} that others had tagged"
        if differing_count := differing_counts[annotator]:
            note += f", and differs on {differing_count:,}. The gold standard may change on those."
        else:
            note += ", and agrees on all of them. If these tags are a copy of theirs, withdraw this import."
        notes.append(note)
    return notes


def _describe_changes(changes: TagChanges) -> list[str]:
    notes = []
    if changes.preserved_count:
        notes.append(f"{changes.preserved_count:,} tag(s) made in the project differ from the file's, and were kept.")
    if changes.retired_count:
        count_text = format_count(changes.retired_count, "tag")
        notes.append(f"A sense that was split or retired is in {count_text}. Those lines need tagging again.")
    if changes.replacing:
        annotators = format_truncated_list(sorted({label.annotator for label in changes.replacing}))
        notes.append(f"Replaced tags of {annotators}. Withdrawing this import restores them.")
    return notes


def store_labels(db: Database, labels: Sequence[ImportedLabel], report: ImportReport) -> TagChanges:
    """Store `labels`, which have annotators and current sense ids, and add the counts and notes to `report`.

    A label replaces an earlier imported one, but never a tag that was made in the project.
    """
    labels = _combine_labels(db, labels, report.notes)
    lemma_by_line = line_table.get_lemmas_for_line_ids(db, {label.line_id for label in labels})
    labels_by_lemma: dict[str, list[ImportedLabel]] = {}
    for label in labels:
        labels_by_lemma.setdefault(lemma_by_line[label.line_id], []).append(label)
    judgements = read_current_judgements(db, labels_by_lemma)
    changes = TagChanges()
    for lemma in sorted(labels_by_lemma):
        _plan_lemma_tags(db, lemma, labels_by_lemma[lemma], judgements, changes)

    judgement_table.append_judgements(db, judgement_table.generate_unique_id(), changes.judgements)
    for lemma in {judgement.lemma for judgement in changes.judgements if NOT_THIS_LEMMA in judgement.tag.senses}:
        line_states.activate_reserve_lines(db, lemma)

    report.tags = len(changes.added)
    report.replaced = len(changes.replacing)
    report.notes += _describe_changes(changes) + _describe_overlaps(changes, judgements)
    if dictionary.get_dictionary_info(db):
        used_senses = {(lemma_by_line[label.line_id], sense_id) for label in labels for sense_id in label.senses}
        report.unknown_senses = [pair for pair in sense_table.list_label_only_senses(db) if pair in used_senses]
    return changes
