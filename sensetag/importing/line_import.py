"""Store imported lines and their labels in a project."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from sqlite_utils import Database

from sensetag.formats.common.read_context import ReadContext
from sensetag.importing import sense_import, standoff_text
from sensetag.importing.annotator_assignment import assign_annotators, suggest_annotator
from sensetag.importing.batch import ImportBatch, ImportRequest
from sensetag.importing.export_recognition import remove_exported_labels
from sensetag.importing.key_matching import add_key_labels
from sensetag.importing.label_senses import resolve_label_senses, restore_integer_ids
from sensetag.importing.line_files import read_import_files
from sensetag.importing.line_ids import LineRegistry, assign_line_ids
from sensetag.importing.records import ImportDecisionError
from sensetag.importing.stored_lines import StoredLines
from sensetag.importing.tag_import import store_labels
from sensetag.inventory import dictionary
from sensetag.language.rules import get_language
from sensetag.progress import Progress
from sensetag.project.methods.seeded_random import hash_to_unit_interval
from sensetag.project.workspace import Workspace, list_lemma_candidates, require_lead
from sensetag.records.formatting import format_count, format_truncated_list
from sensetag.records.lexicon import build_lemma_key, build_lemma_name, split_lemma
from sensetag.records.tags import ImportedLabel, ImportReport
from sensetag.records.text.casing import correct_default_lemmas
from sensetag.records.text.lines import Line
from sensetag.store import settings
from sensetag.store.log import arrivals
from sensetag.store.tables import line_states, line_table, sample_table, sense_table


def _resolve_imported_lemma(db: Database, project_dictionary: dictionary.ProjectDictionary, imported_lemma: str) -> str:
    """Return the lemma to store lines under. A bare headword gets a word class if exactly one is possible.

    A lemma loses its optional marks, as a drawn one does, unless they select one of the dictionary's homographs.
    """
    existing_lemmas = sample_table.filter_existing_lemmas(db, list_lemma_candidates(imported_lemma))
    if (key := build_lemma_key(imported_lemma)) in existing_lemmas:
        return key
    if key != imported_lemma and imported_lemma not in existing_lemmas:
        senses = project_dictionary.get_senses(key)
        if senses and senses == project_dictionary.get_senses(imported_lemma):
            imported_lemma = key
    _, word_class = split_lemma(imported_lemma)
    if word_class or imported_lemma in existing_lemmas:
        return imported_lemma
    candidates = {*existing_lemmas, *project_dictionary.find_entries(imported_lemma)}
    if len(candidates) == 1:
        return candidates.pop()
    return imported_lemma


def _register_lemmas(db: Database, imported_lemmas: Collection[str], progress: Progress) -> dict[str, str]:
    """Add the lemmas that the project lacks, with their senses. Return the stored lemma for each imported one."""
    existing_lemmas = set(sample_table.list_stored_lemmas(db))
    resolved_lemmas = {}
    with dictionary.open_dictionary(db, progress) as project_dictionary:
        for index, imported_lemma in enumerate(sorted(imported_lemmas)):
            progress("Looking up senses", index / len(imported_lemmas))
            lemma = imported_lemma
            if lemma not in existing_lemmas:
                lemma = _resolve_imported_lemma(db, project_dictionary, imported_lemma)
            resolved_lemmas[imported_lemma] = lemma
            if lemma not in existing_lemmas:
                existing_lemmas.add(lemma)
                sample_table.save_lemma(db, lemma, None)
            # A lemma whose import was withdrawn has an empty entry.
            if not sense_table.get_lemma_senses(db, lemma):
                sense_table.save_senses(db, [(lemma, project_dictionary.get_senses(lemma))])
    return resolved_lemmas


def _store_lines(db: Database, lines: Sequence[Line], stored_lines: StoredLines, progress: Progress) -> None:
    """Insert the lines that the project lacks. Of several with one id, the first is used."""
    line_by_id: dict[str, Line] = {}
    reinstated_lemmas = set()
    for line in lines:
        if line.id in stored_lines.withdrawn_ids:
            reinstated_lemmas.add(stored_lines.lemma_by_id[line.id])
        elif line.id not in stored_lines.lemma_by_id:
            line_by_id.setdefault(line.id, line)
    language = settings.get_project_language(db)
    new_lines = [correct_default_lemmas(line, language) for line in line_by_id.values()]

    resolved_lemmas = _register_lemmas(db, {line.lemma for line in new_lines} | reinstated_lemmas, progress)
    progress("Storing lines", 0)
    for index, line in enumerate(new_lines):
        lemma = resolved_lemmas[line.lemma]
        if lemma != line.lemma:
            new_lines[index] = replace(line, lemma=lemma)
    # Shuffle each lemma's lines: files are often sorted by sense or by text,
    # and proportions are estimated from the first lines.
    new_lines.sort(key=lambda line: (line.lemma, hash_to_unit_interval("import", line.id)))
    line_table.insert_lines(db, new_lines, drawn=False)


def _build_replacement_error(db: Database, batch: ImportBatch, labels: Sequence[ImportedLabel]) -> ImportDecisionError:
    """Return the error for `labels`, which would replace earlier imported tags."""
    files = [batch.files[file_name] for file_name in dict.fromkeys(label.file_name for label in labels)]
    file_list = format_truncated_list([file.base_name for file in files])
    annotator_list = format_truncated_list(sorted({label.annotator for label in labels}))
    problem = (
        f"{file_list} would replace {format_count(len(labels), 'tag')} imported for “{annotator_list}”, "
        f"for example on the line {labels[0].line_id!r}."
    )
    suggested_annotator = ""
    if all(file.has_unnamed_labels for file in files):
        suggested_annotator = suggest_annotator(db, files[0])
    return ImportDecisionError(problem, can_replace=True, suggested_annotator=suggested_annotator)


def _store_tags_and_senses(
    db: Database, batch: ImportBatch, lemma_by_line: dict[str, str], report: ImportReport
) -> set[str]:
    """Store the entries, labels and sense maps of `batch`. Return the ids of the judgements that it repeats."""
    sense_import.apply_imported_entries(db, batch.entries_by_file.values())
    gloss_differences = resolve_label_senses(db, batch, lemma_by_line)
    report.notes += gloss_differences.list_notes()
    assign_annotators(db, batch, lemma_by_line)
    changes = store_labels(db, batch.labels, report)
    if changes.replacing and not batch.request.replace:
        raise _build_replacement_error(db, batch, changes.replacing)

    # A sense map with no lines applies to every lemma.
    lemmas = {lemma_by_line[line.id] for line in batch.lines} or set(sample_table.list_stored_lemmas(db))
    for sense_map in batch.sense_map_by_file.values():
        sense_import.apply_sense_map(db, sense_map, lemmas - gloss_differences.remapped_lemmas)
    return changes.repeated_judgement_ids


def _describe_lemmas_outside_sample(db: Database, lemmas: Collection[str]) -> list[str]:
    """Return a note if any of `lemmas` is not in the sample."""
    outside_lemmas = sorted(set(lemmas).difference(sample_table.list_sample_lemmas(db)))
    if not outside_lemmas:
        return []
    note = (
        f"The lines and tags of {format_count(len(outside_lemmas), 'lemma')} are stored, but stay out of the sample "
        f"and the gold standard, because the lemma was excluded or replaced: {format_truncated_list(outside_lemmas)}"
    )
    return [note]


def store_import_batch(workspace: Workspace, batch: ImportBatch, progress: Progress) -> ImportReport:
    """Store the lines, entries, labels and sense maps of `batch` in one transaction. Only the lead may."""
    report = ImportReport(notes=batch.notes)
    with workspace.write_transaction() as db:
        require_lead(db)
        if batch.request.language:
            # Deferred, because the index loads pyarrow.
            from sensetag.project.corpus_link import store_named_language

            store_named_language(workspace, db, batch.request.language)
        stored_lines = StoredLines(db)
        registry = LineRegistry(stored_lines)
        standoff_text.add_standoff_text(workspace, db, batch, registry)
        assign_line_ids(batch, registry)
        add_key_labels(db, batch, stored_lines, registry)
        restore_integer_ids(db, batch, stored_lines.lemma_by_id)
        remove_exported_labels(db, batch, stored_lines)

        line_ids = list(dict.fromkeys(line.id for line in batch.lines))
        report.lines = sum(not stored_lines.is_present(line_id) for line_id in line_ids)
        file_names = [*batch.files, *batch.entries_by_file, *batch.sense_map_by_file]
        with arrivals.record_import(db, [PurePosixPath(name).name for name in file_names]) as arrival:
            _store_lines(db, batch.lines, stored_lines, progress)
            arrival.add_lines(line_ids)
            used_line_ids = {*line_ids, *(label.line_id for label in batch.labels)}
            line_states.promote_reserve_lines(db, used_line_ids & stored_lines.lemma_by_id.keys())
            lemma_by_line = line_table.get_lemmas_for_line_ids(db, used_line_ids)
            progress("Storing tags", 0)
            arrival.add_judgements(_store_tags_and_senses(db, batch, lemma_by_line, report))
        report.notes += _describe_lemmas_outside_sample(db, lemma_by_line.values())
    return report


def read_import_batch(
    workspace: Workspace, request: ImportRequest, context: ReadContext, progress: Progress
) -> ImportBatch:
    """Read the files of `request` for the project in `workspace`, and store nothing."""
    with workspace.read_transaction() as db:
        stored_lemmas = line_table.get_all_line_lemmas(db)
        language = get_language(request.language or settings.LANGUAGE.get_value(db))
    if request.lemma:
        request = request._replace(lemma=build_lemma_name(request.lemma, language=language))
    context.language = language.tag
    return read_import_files(request, stored_lemmas, progress, context)


def import_files(workspace: Workspace, request: ImportRequest, progress: Progress) -> ImportReport:
    """Read the files of `request` and store their content. After an error, nothing is stored."""
    batch = read_import_batch(workspace, request, ReadContext(request.options), progress)
    return store_import_batch(workspace, batch, progress)
