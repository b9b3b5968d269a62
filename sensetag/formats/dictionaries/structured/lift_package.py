"""Find the files of a LIFT export. FieldWorks writes a directory with a `.lift` and a `.lift-ranges` file."""

from collections.abc import Sequence
from pathlib import Path

from sensetag.errors import InputError
from sensetag.files.sources import InputFile, open_input_files
from sensetag.records.formatting import format_truncated_list

_LIFT_SUFFIX = ".lift"
_RANGES_SUFFIX = ".lift-ranges"


def _has_suffix(source: InputFile, suffix: str) -> bool:
    return source.path.suffix.lower() == suffix


def find_lift_files(path: Path) -> list[Path]:
    """Return the files to open if `path` is a LIFT file, or a directory or zip archive that has one.

    The ranges are found by their name, because the address in the header is a path on the exporting computer.
    """
    if path.suffix.lower() == ".zip" and path.is_file():
        with open_input_files([path]) as sources:
            return [path] if any(_has_suffix(source, _LIFT_SUFFIX) for source in sources) else []
    candidate_paths = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    lift_paths = [candidate for candidate in candidate_paths if candidate.suffix.lower() == _LIFT_SUFFIX]
    ranges_paths = [lift_path.with_suffix(_RANGES_SUFFIX) for lift_path in lift_paths]
    return [file_path for file_path in (*lift_paths, *ranges_paths) if file_path.is_file()]


def select_lift_sources(sources: Sequence[InputFile]) -> tuple[InputFile, InputFile | None]:
    """Return the dictionary among `sources`, which is the only one or the only LIFT file, and its ranges if any."""
    main_source, *other_sources = [source for source in sources if _has_suffix(source, _LIFT_SUFFIX)] or sources
    if other_sources:
        names = format_truncated_list([source.path.name for source in other_sources])
        raise InputError(main_source.name, f"is one of several dictionaries, with {names}. Choose one file.")
    ranges_sources = [source for source in sources if _has_suffix(source, _RANGES_SUFFIX) and source is not main_source]
    return main_source, next(iter(ranges_sources), None)
