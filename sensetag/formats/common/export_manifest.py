"""Find the export that a key file belongs to, from the manifest in its directory."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from sensetag.errors import SensetagError
from sensetag.files.sources import FileName, open_input_files
from sensetag.formats.common import json_text
from sensetag.records.gold import TRAIN

_DICTIONARY_SUFFIXES = (".dictionary.xml", ".senses.csv")


class KeyExport(NamedTuple):
    """The export that contains a key. A path is None if the export lacks that file or it has been removed."""

    is_coarse: bool = False
    partition: str = ""
    """The key's partition. Empty if the export has no split."""
    training_key_path: Path | None = None
    sense_map_path: Path | None = None
    dictionary_path: Path | None = None
    lines_path: Path | None = None
    """The file that has the key's lines, with their documents."""


def find_key_export(key_path: FileName) -> KeyExport:
    """Describe the export whose manifest lists `key_path`. Without a manifest, only the file's name gives the grain."""
    path = Path(key_path)
    for manifest_path in sorted(path.parent.glob("*.manifest.json")):
        # Any file may have that suffix, so an invalid manifest is skipped.
        with suppress(SensetagError, ValueError, TypeError, LookupError, AttributeError):
            with open_input_files([manifest_path], "utf-8") as [source]:
                manifest = json_text.parse_json(source.read_decoded_text())
            if any(file["name"] == path.name for file in manifest["files"]):
                return _describe_export(path, manifest)
    return KeyExport(is_coarse=".coarse." in path.name)


def _describe_export(key_path: Path, manifest: dict[str, Any]) -> KeyExport:
    partition_by_name = {file["name"]: file.get("part") for file in manifest["files"]}
    partition = str(partition_by_name[key_path.name] or "")
    paths = [key_path.parent / name for name in partition_by_name if Path(name).name == name]
    paths = [path for path in paths if path.is_file()]

    training_paths = []
    if partition and partition != TRAIN:
        training_paths = [
            path for path in paths if partition_by_name[path.name] == TRAIN and path.suffix == key_path.suffix
        ]
    xml_paths = [path for path in paths if partition_by_name[path.name] == partition and path.suffix == ".xml"]
    return KeyExport(
        is_coarse=manifest["options"]["coarse"] is True,
        partition=partition,
        training_key_path=next(iter(training_paths), None),
        sense_map_path=next((path for path in paths if path.suffix == ".sensemap"), None),
        dictionary_path=next((path for path in paths if path.name.endswith(_DICTIONARY_SUFFIXES)), None),
        lines_path=next(iter(xml_paths), key_path),
    )
