"""Build an export's manifest, as JSON values."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sensetag.gold import gold_standard
from sensetag.gold.earlier_exports import compute_file_digest
from sensetag.gold.export_plan import LABELS_PARTITION, ExportFile
from sensetag.gold.methods import gold_statistics
from sensetag.gold.records import SplitAssignment
from sensetag.records.export import ExportOptions
from sensetag.records.gold import PARTITIONS, GoldLemma


def describe_file(data_file: ExportFile, temporary_path: Path) -> dict[str, Any]:
    """Return the manifest's JSON object for `data_file`, whose content is at `temporary_path`."""
    description: dict[str, Any] = {"name": data_file.path.name}
    is_partition = data_file.partition_name not in (None, LABELS_PARTITION)
    if is_partition and ".positions." not in data_file.path.name:
        description["part"] = data_file.partition_name
    description["bytes"] = temporary_path.stat().st_size
    description["sha256"] = compute_file_digest(temporary_path)
    return description


def build_manifest(
    metadata: Mapping[str, Any],
    format_name: str,
    options: ExportOptions,
    lemmas: list[GoldLemma],
    assignment: SplitAssignment | None,
) -> dict[str, Any]:
    """Return the manifest, except for its description of the files. `assignment` is None if there is no split."""
    manifest = {key: value for key, value in metadata.items() if key not in gold_standard.FROZEN_SETTINGS}
    if not manifest.get("revisions"):
        manifest.pop("revisions", None)
    manifest["format"] = format_name
    # `release` and `policy` are omitted: the manifest has their resolved values at its top level.
    manifest["options"] = {
        "raw": options.raw,
        "coarse": options.coarse,
        "split": options.split,
        "seed": options.seed,
        "standoff": options.standoff,
    }
    manifest["parts"] = None
    partition_by_line_id = None
    if assignment:
        partition_by_line_id = assignment.partition_by_line_id
        line_counts = Counter(partition_by_line_id.values())
        manifest["parts"] = {name: line_counts[name] for name in PARTITIONS if name in line_counts}
        if assignment.excluded_ids:
            manifest["excluded_from_split"] = len(assignment.excluded_ids)
    manifest.update(gold_statistics.compute_gold_statistics(lemmas, partition_by_line_id))
    return manifest
