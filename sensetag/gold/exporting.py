"""Write a gold standard with its manifest and data card. The output does not depend on the time or the machine."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from sensetag.files.file_sets import replace_file_set
from sensetag.files.write_recovery import recover_directory
from sensetag.formats.common.tagset_files import load_tagsets
from sensetag.formats.gold import data_card, line_table_writer
from sensetag.gold import export_manifest, export_recording, export_splits, gold_standard, legacy_splits
from sensetag.gold.earlier_exports import find_earlier_files
from sensetag.gold.export_plan import LABELS_PARTITION, ExportPlan, build_export_plan
from sensetag.gold.export_splits import SplitPlan
from sensetag.gold.methods import gold_statistics
from sensetag.gold.records import ExportReport, SplitAssignment
from sensetag.progress import Progress
from sensetag.project import export_history, line_locations
from sensetag.project.workspace import Workspace
from sensetag.records.export import ExportOptions, ExportPartition
from sensetag.records.formatting import format_count
from sensetag.records.gold import GoldLemma, GoldSnapshot, GoldTag, format_conflict_note
from sensetag.records.text.lines import Line
from sensetag.store.tables import line_table, version_table

_TOKEN_BASED_FORMATS = ("unified", "conllu", "wic")


def list_export_paths(
    workspace: Workspace, format_name: str, output_directory: Path, options: ExportOptions
) -> list[Path]:
    """Return the paths that `export_gold_standard` would write."""
    return build_export_plan(workspace, format_name, output_directory, options).list_paths()


def export_gold_standard(
    workspace: Workspace,
    format_name: str,
    output_directory: Path,
    options: ExportOptions,
    overwrite: bool,
    progress: Progress,
) -> ExportReport:
    """Export the gold standard as one file set. With `overwrite`, an earlier export's other files are deleted."""
    plan = build_export_plan(workspace, format_name, output_directory, options)
    snapshot = gold_standard.load_gold_snapshot(workspace, options.release, options.policy, progress)
    split_plan = None
    assignment = None
    legacy_notes = []
    if options.split:
        export_splits.store_legacy_splits(workspace)
        parameters = export_splits.build_split_parameters(options.split, options.seed)
        if not snapshot.release_name:
            legacy_notes += legacy_splits.recover_exported_splits(workspace, [output_directory], progress)
            legacy_notes += legacy_splits.describe_recomputed_split(workspace, parameters)
        split_plan = export_splits.plan_split(workspace, snapshot, parameters, progress)
        export_splits.require_filled_partitions(split_plan, snapshot)
        assignment = split_plan.assignment

    content = _build_export_content(workspace, snapshot, format_name, options, progress)
    manifest = export_manifest.build_manifest(snapshot.metadata, format_name, options, content.gold_lemmas, assignment)
    if format_name == "csv":
        manifest["columns"] = line_table_writer.list_column_names(content)

    recover_directory(output_directory)
    earlier_files = find_earlier_files(workspace, format_name, output_directory, options)
    obsolete_paths = earlier_files.unmodified_paths if overwrite else []
    with replace_file_set(plan.list_paths(), overwrite, obsolete_paths) as temporary_paths:
        manifest["files"] = _write_data_files(plan, content, assignment, temporary_paths)
        manifest_text = json.dumps(manifest, indent=1, ensure_ascii=False) + "\n"
        temporary_paths[plan.manifest_path].write_text(manifest_text, "utf-8", newline="\n")
        temporary_paths[plan.card_path].write_text(data_card.render_data_card(manifest), "utf-8", newline="\n")
        # The split is stored before its files appear, so that no file has a split that the project lacks.
        if split_plan:
            export_splits.store_split(workspace, split_plan)
    export_recording.record_gold_export(
        workspace,
        plan,
        manifest,
        snapshot.release_name,
        content.gold_lemmas,
        partial(_select_partition_tags, assignment),
    )

    earlier_paths = [*earlier_files.unmodified_paths, *earlier_files.other_paths]
    notes = _list_notes(workspace, split_plan, [path for path in earlier_paths if path not in obsolete_paths])
    if missing_count := list(content.moved_lines.values()).count(None):
        missing_text = format_count(missing_count, "line")
        notes.append(f"There is no position for {missing_text} whose sentence was edited or deleted in the corpus.")
    line_count = len(assignment.partition_by_line_id) if assignment else snapshot.metadata["counts"]["gold"]
    report = ExportReport(lines=line_count, files=plan.list_paths())
    report.notes = (*legacy_notes, *notes)
    return report


def _build_export_content(
    workspace: Workspace, snapshot: GoldSnapshot, format_name: str, options: ExportOptions, progress: Progress
) -> ExportPartition:
    """Return the partition that has every gold line."""
    lemmas = snapshot.lemmas
    if options.coarse:
        lemmas = [gold_statistics.coarsen_gold_lemma(lemma) for lemma in lemmas]
    if options.standoff:
        lemmas = [_remove_dictionary_text(lemma) for lemma in lemmas]
    progress_by_lemma = {lemma.lemma: index / len(lemmas) for index, lemma in enumerate(lemmas)}

    def read_lines(lemma: str) -> dict[str, Line]:
        progress("Writing the gold standard", progress_by_lemma[lemma])
        return _read_lines_by_id(workspace, lemma, format_name)

    return ExportPartition(
        name="",
        gold_lemmas=lemmas,
        select_gold_tags=lambda lemma: lemma.gold_tags,
        read_lines=read_lines,
        metadata=snapshot.metadata,
        metadata_fields=_list_metadata_fields(workspace, snapshot),
        tagsets=load_tagsets(snapshot.metadata["tag_classes"]),
        options=options,
        moved_lines=_find_moved_lines(workspace, snapshot) if options.standoff else {},
        has_span_fields=not gold_standard.is_legacy_release(snapshot.metadata),
    )


def _find_moved_lines(workspace: Workspace, snapshot: GoldSnapshot) -> line_locations.MovedLines:
    """Return the locations of the snapshot's lines that have moved in the corpus that its metadata names."""
    corpus_metadata = snapshot.metadata["corpus"]
    if not corpus_metadata:
        return {}
    with workspace.read_transaction() as db:
        if snapshot.release_name:
            moved_lines = line_locations.get_moved_lines(db, corpus_metadata["fingerprint"])
        else:
            moved_lines = line_locations.find_moved_lines(workspace, db)
    tagged_ids = {tag.id for lemma in snapshot.lemmas for tag in lemma.all_tags}
    return {line_id: moved_line for line_id, moved_line in moved_lines.items() if line_id in tagged_ids}


def _remove_dictionary_text(lemma: GoldLemma) -> GoldLemma:
    return lemma._replace(senses=[replace(sense, gloss="", examples=(), synonyms=()) for sense in lemma.senses])


def _write_data_files(
    plan: ExportPlan, content: ExportPartition, assignment: SplitAssignment | None, temporary_paths: Mapping[Path, Path]
) -> list[dict[str, Any]]:
    """Write each data file to its temporary path, and return the manifest's descriptions of the files."""
    descriptions = []
    for data_file in plan.data_files:
        partition_name = data_file.partition_name or ""
        select_gold_tags = partial(_select_partition_tags, assignment, partition_name)
        partition = content._replace(name=partition_name, select_gold_tags=select_gold_tags)
        data_file.writer(partition, temporary_paths[data_file.path])
        descriptions.append(export_manifest.describe_file(data_file, temporary_paths[data_file.path]))
    return descriptions


def _select_partition_tags(assignment: SplitAssignment | None, partition_name: str, lemma: GoldLemma) -> list[GoldTag]:
    """Return the tags of `lemma` that belong to a partition. An empty `partition_name` selects all partitions."""
    if partition_name == LABELS_PARTITION:
        return [tag for tag in lemma.all_tags if tag.votes]
    if assignment is None:
        return lemma.gold_tags
    if not partition_name:
        return [tag for tag in lemma.gold_tags if tag.id not in assignment.excluded_ids]
    return [tag for tag in lemma.gold_tags if assignment.partition_by_line_id.get(tag.id) == partition_name]


def _read_lines_by_id(workspace: Workspace, lemma: str, format_name: str) -> dict[str, Line]:
    """Read the lines of `lemma`, with their token attributes only if the format needs them."""
    with workspace.read_transaction() as db:
        if format_name in _TOKEN_BASED_FORMATS:
            lines = line_table.get_lemma_lines(db, lemma, include_inactive=True)
        else:
            lines = line_table.get_text_only_lines(db, lemma)
    return {line.id: line for line in lines}


def _list_metadata_fields(workspace: Workspace, snapshot: GoldSnapshot) -> list[str]:
    """Return the metadata fields of the snapshot's own lines, so that lines added later do not change a release."""
    lemma_names = [lemma.lemma for lemma in snapshot.lemmas]
    document_number_maps = workspace.read_in_batches(line_table.get_document_numbers, lemma_names)
    document_numbers: set[int] = set()
    for lemma, document_number_by_line_id in zip(snapshot.lemmas, document_number_maps, strict=True):
        document_numbers.update(document_number_by_line_id[tag.id] for tag in lemma.all_tags)

    with workspace.read_transaction() as db:
        documents = line_table.get_documents(db)
    field_names: set[str] = set()
    for document_number in document_numbers:
        field_names.update(documents[document_number].metadata)
    return sorted(field_names)


def _list_notes(workspace: Workspace, split_plan: SplitPlan | None, remaining_paths: Sequence[Path]) -> list[str]:
    """Return the messages for the user about the split, silver data, and earlier files that were not deleted."""
    notes = []
    if split_plan and (excluded_count := len(split_plan.assignment.excluded_ids)):
        notes.append(
            f"The split leaves out {format_count(excluded_count, 'gold line')} whose sentence or document is also in "
            "another partition."
        )
    if split_plan and (empty_names := split_plan.list_empty_partitions()):
        notes.append(
            f"The split has no gold lines in {' or '.join(empty_names)}, and its lines never change partition. "
            "Another seed gives a new split."
        )
    if split_plan and (divergent_count := split_plan.count_divergent_lines()):
        notes.append(
            f"The project's own split has {format_count(divergent_count, 'line')} of this release in another "
            "partition. Do not train on one and test on the other."
        )
    with workspace.read_transaction() as db:
        if export_history.is_silver_outdated(db):
            notes.append("Lines were added after the silver data was exported, and may be in it. Export it again.")
        if conflict_count := len(version_table.list_conflicts(db)):
            notes.append(format_conflict_note(conflict_count))
    if remaining_paths:
        file_names = ", ".join(path.name for path in remaining_paths)
        notes.append(f"These files in the output directory are not part of this export: {file_names}.")
    return notes
