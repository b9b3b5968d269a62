"""Recognize the project's own exports, so that its gold standard never counts as another annotator's work.

A file is compared, row by row, with the exports that the project recorded. Exports from format 1 and 2, from a
read-only file or from another copy have no record, so they are compared with the lines' past tags instead.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlite_utils import Database

from sensetag.importing.annotator_assignment import suggest_annotator
from sensetag.importing.batch import ImportBatch, ImportedFile
from sensetag.importing.records import ImportDecisionError
from sensetag.importing.stored_lines import StoredLines
from sensetag.importing.tag_history import TagHistory, normalize_sense_ids
from sensetag.project import export_history
from sensetag.project.workspace import resolve_annotator
from sensetag.records.export import ExportedTags
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.history import UPGRADE
from sensetag.records.lexicon import get_sense_ids
from sensetag.records.roles import get_role
from sensetag.records.tags import ImportedLabel
from sensetag.store.tables import operation_table, sense_table

_INDEPENDENT_HINT = "If an annotator gave those senses without seeing them, count every row (--independent)."


def _matches_export(label: ImportedLabel, export: ExportedTags) -> bool:
    exported_senses = export.senses_by_line_id.get(label.line_id, ())
    return normalize_sense_ids(exported_senses) == normalize_sense_ids(label.senses)


def _add_local_line_ids(export: ExportedTags, batch: ImportBatch) -> ExportedTags:
    """Also key `export` by this file's ids. They differ if another copy wrote it, and gave an id to other text."""
    local_senses = {}
    for file in batch.files.values():
        if file.has_changed_ids:
            for exported_id in file.aliases.keys() & export.senses_by_line_id.keys():
                local_senses[file.aliases[exported_id]] = export.senses_by_line_id[exported_id]
    if not local_senses:
        return export
    return export._replace(senses_by_line_id={**export.senses_by_line_id, **local_senses})


class _ExportRecognizer:
    """Separates the labels that repeat an export from those that someone has edited or added."""

    def __init__(self, db: Database, batch: ImportBatch, stored_lines: StoredLines) -> None:
        self._db = db
        self._request = batch.request
        self._lemma_by_line = stored_lines.lemma_by_id
        self._history = TagHistory(db, stored_lines.lemma_by_id)
        record_by_key = {record.tags_key: record for record in export_history.list_exports(db)}
        exports = [export_history.get_exported_tags(db, record) for record in record_by_key.values()]
        self._exports = [_add_local_line_ids(export, batch) for export in exports]
        self._was_upgraded = any(operation.kind == UPGRADE for operation in operation_table.list_operations(db))

    def _find_closest_export(self, labels: Sequence[ImportedLabel]) -> ExportedTags | None:
        """Return the recorded export that has the lines of `labels` and matches most of them, if it matches any."""
        closest_export = None
        max_match_count = 0
        for export in self._exports:
            if all(label.line_id in export.senses_by_line_id for label in labels):
                match_count = sum(_matches_export(label, export) for label in labels)
                if match_count > max_match_count:
                    closest_export = export
                    max_match_count = match_count
        return closest_export

    def _find_repeated_gold(self, labels: Sequence[ImportedLabel], export: ExportedTags | None) -> set[ImportedLabel]:
        """Return those of `labels` that `export` has, or that an export with no record could have."""
        repeated_labels: set[ImportedLabel] = set()
        if export:
            repeated_labels.update(label for label in labels if _matches_export(label, export))
        if not export or self._was_upgraded:
            repeated_labels.update(filter(self._history.has_label, set(labels) - repeated_labels))
        return repeated_labels

    def _find_repeated_votes(self, file: ImportedFile, labels: Sequence[ImportedLabel]) -> set[ImportedLabel]:
        """Return those of one named annotator's `labels` that are past tags of theirs, under any name."""
        line_counts = Counter(name for label in labels for name in self._history.list_annotators(label.line_id))
        name = resolve_annotator(self._db, labels[0].annotator)
        candidates = [name]
        if name not in line_counts:
            candidates = [
                candidate
                for candidate, line_count in line_counts.items()
                if line_count == len(labels) and candidate != file.default_annotator and not get_role(candidate)
            ]
        best_labels: set[ImportedLabel] = set()
        for candidate in candidates:
            repeated_labels = {label for label in labels if self._history.has_label(label, [candidate])}
            best_labels = max(best_labels, repeated_labels, key=len)
        return best_labels

    def _is_revision(self, file: ImportedFile, labels: Sequence[ImportedLabel]) -> bool:
        """Return whether nobody but the annotator of each of `labels` has tagged its line, so none adds agreement."""
        names = {label.annotator for label in labels}
        default_name = self._request.annotator or file.default_annotator
        annotator_by_name = {name: resolve_annotator(self._db, name or default_name) for name in names}
        return all(
            self._history.list_annotators(label.line_id) <= {annotator_by_name[label.annotator]} for label in labels
        )

    def _convert_sense_ids(self, labels: Sequence[ImportedLabel], export: ExportedTags) -> list[ImportedLabel]:
        """Convert the sense ids that `export` had to the ids that those senses have now."""
        current_ids_by_lemma: dict[str, dict[str, str]] = {}
        converted_labels = []
        for label in labels:
            lemma = self._lemma_by_line.get(label.line_id, "")
            if lemma not in current_ids_by_lemma:
                id_by_identity = get_sense_ids(sense_table.get_lemma_senses(self._db, lemma))
                identities = export.identities_by_lemma.get(lemma, {})
                current_ids_by_lemma[lemma] = {
                    sense_id: id_by_identity.get(identity, sense_id) for sense_id, identity in identities.items()
                }
            sense_ids = [current_ids_by_lemma[lemma].get(sense_id, sense_id) for sense_id in label.senses]
            converted_labels.append(label._replace(senses=tuple(sense_ids)))
        return converted_labels

    def _select_known_labels(self, file: ImportedFile, labels: Sequence[ImportedLabel]) -> list[ImportedLabel]:
        """Return the labels on lines that have been tagged, or that were exported before their tags were withdrawn.

        A label whose own import was withdrawn is not known, so that importing it again restores it.
        """
        default_annotator = resolve_annotator(self._db, self._request.annotator or file.default_annotator)
        known_labels = []
        for label in labels:
            if not label.senses:
                continue
            if self._history.list_annotators(label.line_id):
                known_labels.append(label)
            elif file.has_export_layout and not self._history.has_withdrawn_tag(label.line_id, default_annotator):
                is_exported = any(label.line_id in export.senses_by_line_id for export in self._exports)
                if is_exported and not file.has_raw_labels:
                    known_labels.append(label)
        return known_labels

    def select_new_labels(self, file: ImportedFile, labels: Sequence[ImportedLabel]) -> list[ImportedLabel] | None:
        """Return the edited and added `labels` if `file` repeats the project's tags, and otherwise None."""
        known_labels = self._select_known_labels(file, labels)
        if not known_labels:
            return None
        export = None
        repeated_labels: set[ImportedLabel] = set()
        if file.has_raw_labels:
            for name in {label.annotator for label in known_labels if label.annotator}:
                annotator_labels = [label for label in known_labels if label.annotator == name]
                repeated_labels |= self._find_repeated_votes(file, annotator_labels)
        else:
            export = self._find_closest_export(known_labels)
            repeated_labels = self._find_repeated_gold(known_labels, export)

        new_labels = []
        for label in labels:
            if label not in repeated_labels:
                new_labels.append(label)
            elif label.note:
                new_labels.append(label._replace(senses=()))
        if not repeated_labels:
            return None
        if not file.has_export_layout:
            # Only its content can identify it, so a file that differs from the exports is a system's or a person's.
            is_whole_export = not new_labels and (file.is_key or export is not None)
            if not is_whole_export or (self._request.replace and self._is_revision(file, labels)):
                return None
        elif not export and (self._request.replace or new_labels) and self._is_revision(file, labels):
            return None
        if self._request.independent:
            new_labels = list(labels)
        if export:
            file.has_project_sense_ids = True
            return self._convert_sense_ids(new_labels, export)
        return new_labels


def _describe_edited_export(file: ImportedFile, label_count: int, new_labels: Sequence[ImportedLabel]) -> str:
    changed_count = sum(1 for label in new_labels if label.senses)
    return (
        f"{file.base_name} is an export of this project, with other senses in {changed_count:,} of its "
        f"{format_count(label_count, 'tag')}."
    )


def _remove_export_files(batch: ImportBatch, exports: Sequence[ImportedFile], stored_lines: StoredLines) -> None:
    """Remove from `batch` the lines, sense maps and bare entries that the project itself wrote with `exports`."""
    directories = {file.directory for file in exports}
    file_names = {file.name for file in batch.files.values() if file.has_export_layout}
    labelled_ids = {label.line_id for label in batch.labels}
    lines = []
    for line in batch.lines:
        is_stored_export_line = batch.file_name_by_line[line] in file_names and line.id in stored_lines.lemma_by_id
        if not is_stored_export_line or (line.id in labelled_ids and line.id in stored_lines.withdrawn_ids):
            lines.append(line)
    batch.lines = lines
    for name in list(batch.sense_map_by_file):
        if ImportedFile(name).directory in directories:
            del batch.sense_map_by_file[name]
    for name, entries in batch.entries_by_file.items():
        if ImportedFile(name).directory in directories:
            glossed_entries = {lemma: entry for lemma, entry in entries.items() if any(sense.gloss for sense in entry)}
            batch.entries_by_file[name] = glossed_entries


def _group_labels_by_file(labels: Sequence[ImportedLabel]) -> Mapping[str, list[ImportedLabel]]:
    labels_by_file: dict[str, list[ImportedLabel]] = {}
    for label in labels:
        labels_by_file.setdefault(label.file_name, []).append(label)
    return labels_by_file


def remove_exported_labels(db: Database, batch: ImportBatch, stored_lines: StoredLines) -> None:
    """Remove from `batch` all that repeats one of the project's exports, in place. Edited rows stay.

    Raises:
        ImportDecisionError: An export has edited rows, and nothing names their annotator.
    """
    candidate_names = {file.name for file in batch.files.values() if file.has_export_layout or file.is_key}
    if not batch.request.annotator and export_history.list_exports(db):
        # An exported table may have lost its layout.
        candidate_names |= batch.files.keys() - {label.file_name for label in batch.labels if label.annotator}
    stored_ids = stored_lines.lemma_by_id
    if not any(label.file_name in candidate_names and label.line_id in stored_ids for label in batch.labels):
        return
    recognizer = _ExportRecognizer(db, batch, stored_lines)
    recognized_files = []
    unchanged_names = []
    labels_by_file = _group_labels_by_file(batch.labels)
    batch.labels = []
    for file_name, labels in labels_by_file.items():
        file = batch.files[file_name]
        new_labels = recognizer.select_new_labels(file, labels) if file_name in candidate_names else None
        if new_labels is None:
            batch.labels += labels
            continue
        recognized_files.append(file)
        batch.labels += new_labels
        if not new_labels:
            unchanged_names.append(file.base_name)
        elif not batch.request.independent:
            description = _describe_edited_export(file, len(labels), new_labels)
            if not batch.request.annotator and not all(label.annotator for label in new_labels):
                problem = f"{description} It does not say whose edits they are."
                raise ImportDecisionError(problem, can_replace=False, suggested_annotator=suggest_annotator(db, file))
            batch.notes.append(
                f"{description} Only the edits were imported: the other rows repeat the export, and do not count as "
                f"agreement. {_INDEPENDENT_HINT}"
            )

    if unchanged_names:
        file_list = format_truncated_list(unchanged_names)
        batch.notes.append(
            f"Recognised as this project's own export, or as imported before: {file_list}. "
            f"The tags repeat the project's, so they were not imported. {_INDEPENDENT_HINT}"
        )
    if exports := [file for file in recognized_files if file.has_export_layout]:
        _remove_export_files(batch, exports, stored_lines)
