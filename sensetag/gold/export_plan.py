"""Determine which files an export consists of: their paths, their writers and the lines that each contains."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.files.portable_output import sanitize_file_name
from sensetag.formats.gold import cas, line_table_writer, record_writer, senseval_writer, wic_writer
from sensetag.gold import gold_standard
from sensetag.gold.methods import wic_pairs
from sensetag.project.workspace import Workspace
from sensetag.records.export import EXPORT_FORMATS, ExportOptions, ExportPartition
from sensetag.records.formatting import validate_choice
from sensetag.records.gold import PARTITIONS

type PartitionWriter = Callable[..., object]
"""Takes an `ExportPartition` and a path. The writer of a tabular format also takes `include_votes`."""

LABELS_PARTITION = "labels"
"""The pseudo-partition of the file that contains every annotator's tags."""

_TABULAR_FORMATS = ("jsonl", "parquet", "csv", "xlsx")


class ExportFile(NamedTuple):
    """One data file of an export."""

    path: Path
    writer: PartitionWriter
    partition_name: str | None
    """Empty for an export with no split. None for a file that all partitions share."""


class ExportPlan(NamedTuple):
    """All files of an export."""

    data_files: list[ExportFile]
    manifest_path: Path
    card_path: Path

    def list_paths(self) -> list[Path]:
        """Return the paths of the data files, the manifest and the data card, in that order."""
        data_paths = [data_file.path for data_file in self.data_files]
        return [*data_paths, self.manifest_path, self.card_path]


# The token-based writers are imported on use, so that the other formats do not load pyarrow.
def _write_unified_xml(partition: ExportPartition, path: Path) -> None:
    from sensetag.formats.gold import unified_writer

    unified_writer.write_unified_xml(partition, path)


def _write_unified_key(partition: ExportPartition, path: Path) -> None:
    from sensetag.formats.gold import unified_writer

    unified_writer.write_unified_key(partition, path)


def _write_conllu(partition: ExportPartition, path: Path, used_sentence_ids: set[str]) -> None:
    from sensetag.formats.gold.conllu import writer

    writer.write_conllu(partition, path, used_sentence_ids)


def _write_wic_pairs(partition: ExportPartition, path: Path, file_name: str) -> None:
    """Write WiC pairs to `path`. `file_name` is the final name of the file, for the error message."""
    pair_count = wic_writer.write_wic_pairs(partition, path, wic_pairs.build_wic_pairs)
    if not pair_count:
        raise SensetagError(f"There are no pairs for {file_name}: it needs a lemma with at least 4 lines and 2 senses.")


_WRITERS_BY_FORMAT: dict[str, dict[str, PartitionWriter]] = {
    "senseval": {".xml": senseval_writer.write_instances, ".key": senseval_writer.write_senseval_key},
    "unified": {".data.xml": _write_unified_xml, ".gold.key.txt": _write_unified_key},
    "jsonl": {".jsonl": record_writer.write_jsonl},
    "parquet": {".parquet": record_writer.write_parquet},
    "csv": {".csv": line_table_writer.write_csv},
    "xlsx": {".xlsx": line_table_writer.write_xlsx},
    "conllu": {".conllu": _write_conllu},
    "wic": {".wic.jsonl": _write_wic_pairs},
    "cas": {".cas.zip": cas.write_cas},
}
"""Each format's writers, by file suffix."""


def build_export_plan(
    workspace: Workspace, format_name: str, output_directory: Path, options: ExportOptions
) -> ExportPlan:
    """Return the files of an export. Exports that differ in format, release or form can share `output_directory`."""
    stem = _build_file_stem(workspace, options)
    shared_stem = f"{stem}.split" if options.split else stem
    partition_writers = _get_partition_writers(format_name, options.standoff)

    data_files = []
    used_sentence_ids: set[str] = set()
    for partition_name in _list_partition_names(options):
        partition_stem = f"{stem}.{partition_name}" if partition_name else stem
        for suffix, writer in partition_writers.items():
            path = output_directory / f"{partition_stem}{suffix}"
            if writer is _write_wic_pairs:
                writer = partial(_write_wic_pairs, file_name=path.name)
            elif writer is _write_conllu:
                writer = partial(_write_conllu, used_sentence_ids=used_sentence_ids)
            data_files.append(ExportFile(path=path, writer=writer, partition_name=partition_name))

    for suffix, writer in _get_dictionary_writers(format_name).items():
        path = output_directory / f"{shared_stem}{suffix}"
        data_files.append(ExportFile(path=path, writer=writer, partition_name=None))

    if options.raw:
        suffix, writer = _get_labels_writer(format_name)
        path = output_directory / f"{shared_stem}.{LABELS_PARTITION}{suffix}"
        data_files.append(ExportFile(path=path, writer=writer, partition_name=LABELS_PARTITION))

    return ExportPlan(
        data_files=data_files,
        manifest_path=output_directory / f"{shared_stem}.{format_name}.manifest.json",
        card_path=output_directory / f"{shared_stem}.{format_name}.card.md",
    )


def _build_file_stem(workspace: Workspace, options: ExportOptions) -> str:
    """Return the prefix that all file names of an export share."""
    stem = workspace.path.stem
    if options.release is not None:
        metadata = gold_standard.get_release_metadata(workspace, options.release)
        stem = sanitize_file_name(f"{metadata['name']}-{metadata['release']}")
    if options.coarse:
        stem += ".coarse"
    if options.standoff:
        stem += ".standoff"
    return stem


def _list_partition_names(options: ExportOptions) -> list[str]:
    """Return the partitions with a nonzero proportion, or a single empty name if there is no split."""
    if not options.split:
        return [""]
    return [name for name, proportion in zip(PARTITIONS, options.split, strict=True) if proportion]


def _get_partition_writers(format_name: str, standoff: bool) -> dict[str, PartitionWriter]:
    """Return the writers that run once per partition, by file suffix.

    In stand-off form, a table of positions replaces the XML file, which cannot be written without the corpus text.
    """
    validate_choice("export format", format_name, EXPORT_FORMATS)
    writers = _WRITERS_BY_FORMAT[format_name]
    if not standoff or format_name in _TABULAR_FORMATS:
        return writers

    export_format = EXPORT_FORMATS[format_name]
    if not export_format.supports_standoff:
        raise SensetagError(f"{export_format.title} cannot leave out the text. Choose another format.")
    standoff_writers = {suffix: writer for suffix, writer in writers.items() if not suffix.endswith(".xml")}
    standoff_writers[f".{format_name}.positions.csv"] = line_table_writer.write_csv
    return standoff_writers


def _get_dictionary_writers(format_name: str) -> dict[str, PartitionWriter]:
    """Return the writers of the sense inventory, by file suffix."""
    if format_name == "senseval":
        return {".sensemap": senseval_writer.write_sense_map, ".dictionary.xml": senseval_writer.write_dictionary}
    return {f".{format_name}.senses.csv": line_table_writer.write_senses}


def _get_labels_writer(format_name: str) -> tuple[str, PartitionWriter]:
    """Return the suffix and the writer of the labels file. It is CSV unless the format is tabular."""
    if format_name in _TABULAR_FORMATS:
        [(suffix, writer)] = _WRITERS_BY_FORMAT[format_name].items()
    else:
        suffix = f".{format_name}.csv"
        writer = line_table_writer.write_csv
    return suffix, partial(writer, include_votes=True)
