"""Choose the annotator of each label whose file names none."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from sensetag.importing.batch import ImportBatch, ImportedFile
from sensetag.importing.current_tags import JudgementsByLine, read_current_judgements
from sensetag.importing.records import ImportDecisionError
from sensetag.importing.tag_history import TagHistory
from sensetag.project.workspace import resolve_annotator
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.roles import get_role
from sensetag.records.tags import IMPORTED, ImportedLabel
from sensetag.store.tables import annotator_table

type _LabelsByFile = Mapping[str, Sequence[ImportedLabel]]


def suggest_annotator(db: Database, file: ImportedFile) -> str:
    """Return a name, based on the file's, that no annotator has."""
    used_names = {name.casefold() for name in annotator_table.list_annotators(db)}
    name = file.stem
    number = 1
    while name.casefold() in used_names or get_role(name):
        number += 1
        name = f"{file.stem} {number}"
    return name


def _list_annotator_names(file: ImportedFile) -> list[str]:
    """Return the names that the file's annotator may get, from the shortest to the most distinctive."""
    directory_name = file.directory.name
    return [file.stem.strip() or file.base_name, f"{directory_name}/{file.stem}", f"{directory_name}/{file.base_name}"]


def _name_annotators(files: Sequence[ImportedFile]) -> dict[str, str]:
    """Return a distinct annotator name for each of `files`, by file name."""
    name_counts = Counter(name.casefold() for file in files for name in set(_list_annotator_names(file)))
    annotator_by_file = {}
    for file in files:
        unique_names = (name for name in _list_annotator_names(file) if name_counts[name.casefold()] == 1)
        annotator_by_file[file.name] = next(unique_names, file.name)
    return annotator_by_file


def _find_files_to_separate(files: Mapping[str, ImportedFile], labels_by_file: _LabelsByFile) -> list[ImportedFile]:
    """Return the files that label a line differently, and those that share lines with them.

    A key is compared only with other keys: a key and its data file have the same author.
    """
    first_labels: dict[tuple[str, bool], ImportedLabel] = {}
    overlapping_names: dict[str, set[str]] = {file_name: set() for file_name in labels_by_file}
    separated_names: set[str] = set()
    for file_name, labels in labels_by_file.items():
        is_key = files[file_name].is_key
        for label in labels:
            if not label.senses:
                continue
            first_label = first_labels.setdefault((label.line_id, is_key), label)
            if first_label.file_name != file_name:
                overlapping_names[file_name].add(first_label.file_name)
                overlapping_names[first_label.file_name].add(file_name)
                if set(first_label.senses) != set(label.senses):
                    separated_names.add(file_name)

    pending_names = list(separated_names)
    while pending_names:
        added_names = overlapping_names[pending_names.pop()] - separated_names
        separated_names |= added_names
        pending_names += added_names
    return [files[file_name] for file_name in labels_by_file if file_name in separated_names]


def _find_earlier_annotator(
    db: Database, names: Sequence[str], labels: Sequence[ImportedLabel], judgements: JudgementsByLine
) -> str | None:
    """Return the first of `names` that has imported tags on the lines of `labels`."""
    annotators = set()
    for label in labels:
        for annotator, judgement in judgements.get(label.line_id, {}).items():
            if any(tag.origin == IMPORTED for tag in judgement.original_tags):
                annotators.add(annotator)
    if not annotators:
        return None
    resolved_names = (resolve_annotator(db, name) for name in names)
    return next((name for name in resolved_names if name in annotators), None)


def _list_repeated_annotators(labels: Sequence[ImportedLabel], history: TagHistory | None) -> list[str]:
    """Return the annotators who have given all the senses in `labels`."""
    sense_labels = [label for label in labels if label.senses]
    if not history or not sense_labels:
        return []
    return history.list_repeated_annotators(sense_labels)


def _reject_disputing_key(
    db: Database, key: ImportedFile, annotator: str, labels: Sequence[ImportedLabel], judgements: JudgementsByLine
) -> None:
    """Raise `ImportDecisionError` if `key` would add a second, different tag to a line. It may be a system's."""
    disputed_count = 0
    for label in labels:
        line_judgements = judgements.get(label.line_id, {})
        sense_sets = [set(judgement.tag.senses) for judgement in line_judgements.values() if judgement.tag.senses]
        if annotator not in line_judgements and any(senses != set(label.senses) for senses in sense_sets):
            disputed_count += 1
    if disputed_count:
        problem = (
            f"{key.base_name} differs from the project's tags on {format_count(disputed_count, 'line')}, so it would "
            "change the gold standard. If it holds a system's answers, score it instead."
        )
        raise ImportDecisionError(problem, can_replace=False, suggested_annotator=suggest_annotator(db, key))


def _choose_file_annotators(
    db: Database,
    batch: ImportBatch,
    labels_by_file: _LabelsByFile,
    judgements: JudgementsByLine,
    history: TagHistory | None,
) -> dict[str, str]:
    """Return the annotator of each file's unnamed labels. A file that only repeats an annotator's tags is omitted."""
    separate_annotators = _name_annotators(_find_files_to_separate(batch.files, labels_by_file))
    annotator_by_file = {}
    new_annotators = []
    for file_name, labels in labels_by_file.items():
        file = batch.files[file_name]
        own_annotator = separate_annotators.get(file_name)
        names = [own_annotator] if own_annotator else _list_annotator_names(file)
        annotator = _find_earlier_annotator(db, names, labels, judgements)
        if annotator is None:
            identical_annotators = _list_repeated_annotators(labels, history)
            if file.default_annotator in identical_annotators:
                annotator = file.default_annotator
            elif identical_annotators and not batch.request.independent:
                batch.notes.append(
                    f"{file.base_name} repeats the tags of {identical_annotators[0]}, so it was not counted again. "
                    "If it is someone else's work, name them (--annotator)."
                )
                continue
            elif own_annotator:
                annotator = own_annotator
                new_annotators.append(own_annotator)
            else:
                annotator = file.default_annotator
        if file.is_key:
            _reject_disputing_key(db, file, resolve_annotator(db, annotator), labels, judgements)
        annotator_by_file[file_name] = annotator
    if new_annotators:
        batch.notes.append(
            "The files name no annotator and tag the same lines differently, so each is an annotator of its own: "
            f"{format_truncated_list(new_annotators)}."
        )
    return annotator_by_file


def _apply_annotator_renames(db: Database, batch: ImportBatch, history: TagHistory) -> None:
    """Give the labels under an annotator's former name to that annotator, if they only repeat their tags."""
    annotators = annotator_table.list_annotators(db)
    annotator_by_identity = {annotator_table.get_identity(db, name).casefold(): name for name in annotators}
    for name in {label.annotator for label in batch.labels}:
        current_name = annotator_by_identity.get(name.casefold())
        if not current_name or resolve_annotator(db, name) in annotators:
            continue
        labels = [label for label in batch.labels if label.annotator == name]
        if current_name in _list_repeated_annotators(labels, history):
            batch.notes.append(f"The tags of {name} were imported before. {name} is now called {current_name}.")
            batch.labels = [
                label._replace(annotator=current_name) if label.annotator == name else label for label in batch.labels
            ]


def _describe_gold_beside_raw_labels(batch: ImportBatch, labels_by_file: _LabelsByFile) -> list[str]:
    """Return a note if an import has both an export's gold tags and the labels that they were derived from."""
    raw_line_ids = {label.line_id for label in batch.labels if batch.files[label.file_name].has_raw_labels}
    for file_name, labels in labels_by_file.items():
        if any(label.line_id in raw_line_ids for label in labels) and not batch.files[file_name].has_raw_labels:
            note = (
                "The files hold a gold standard and its annotators' own labels. The gold counts as one more annotator, "
                "which raises agreement. To measure agreement, import the labels file alone."
            )
            return [note]
    return []


def assign_annotators(db: Database, batch: ImportBatch, lemma_by_line: Mapping[str, str]) -> None:
    """Give every label in `batch` an annotator, in place. `lemma_by_line` covers the labels' lines."""
    judgements = read_current_judgements(db, {lemma_by_line[label.line_id] for label in batch.labels})
    history = None
    if any(label.line_id in judgements for label in batch.labels):
        history = TagHistory(db, lemma_by_line)
    labels_by_file: dict[str, list[ImportedLabel]] = {}
    for label in batch.labels:
        if not label.annotator:
            labels_by_file.setdefault(label.file_name, []).append(label)
    batch.notes += _describe_gold_beside_raw_labels(batch, labels_by_file)
    if batch.request.annotator:
        annotator_by_file = dict.fromkeys(labels_by_file, batch.request.annotator)
    else:
        annotator_by_file = _choose_file_annotators(db, batch, labels_by_file, judgements, history)

    named_labels = []
    for label in batch.labels:
        if label.annotator:
            named_labels.append(label)
        elif label.file_name in annotator_by_file:
            named_labels.append(label._replace(annotator=annotator_by_file[label.file_name]))
    for file_name in annotator_by_file:
        batch.files[file_name].has_unnamed_labels = True
    batch.labels = named_labels
    if history:
        _apply_annotator_renames(db, batch, history)
