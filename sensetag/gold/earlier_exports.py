"""Find the files of an earlier export that a new export would leave beside its own."""

import hashlib
import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.formats.gold import data_card
from sensetag.gold.export_plan import ExportPlan, build_export_plan
from sensetag.project.workspace import Workspace
from sensetag.records.export import ExportOptions
from sensetag.records.gold import DEFAULT_SPLIT_PERCENTAGES


class EarlierFiles(NamedTuple):
    """Existing files that an export with the same stem and format can contain, and that the new export does not."""

    unmodified_paths: list[Path]
    """Those that are as their manifest describes them. They may be deleted."""
    other_paths: list[Path]


def compute_file_digest(path: Path) -> str:
    """Return the SHA-256 of a file, in hexadecimal."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def find_earlier_files(
    workspace: Workspace, format_name: str, output_directory: Path, options: ExportOptions
) -> EarlierFiles:
    """Return the files of the split and unsplit forms of this export, except those that the export writes."""
    new_paths = set(build_export_plan(workspace, format_name, output_directory, options).list_paths())
    earlier_files = EarlierFiles([], [])
    for split in (None, DEFAULT_SPLIT_PERCENTAGES):
        plan = build_export_plan(workspace, format_name, output_directory, replace(options, split=split, raw=True))
        for path in plan.list_paths():
            if path in new_paths or not path.is_file():
                continue
            if _is_unmodified(path, plan):
                earlier_files.unmodified_paths.append(path)
            else:
                earlier_files.other_paths.append(path)
    return earlier_files


def _is_unmodified(path: Path, plan: ExportPlan) -> bool:
    """Return whether `path` agrees with the manifest at `plan.manifest_path`, which may be missing or invalid."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, SensetagError):
        manifest = json.loads(plan.manifest_path.read_bytes())
        digest_by_name = {file["name"]: file["sha256"] for file in manifest["files"]}
        if path == plan.manifest_path:
            return True
        if path == plan.card_path:
            return path.read_text("utf-8") == data_card.render_data_card(manifest)
        return digest_by_name[path.name] == compute_file_digest(path)
    return False
