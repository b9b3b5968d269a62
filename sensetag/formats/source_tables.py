"""Recognize the tables that a project is built from, which no CSV of results may replace."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from sensetag.errors import InputError
from sensetag.files.protected_paths import require_unprotected_path, suspend_input_tracking
from sensetag.files.sources import open_input_files
from sensetag.formats.common.table_reader import normalize_heading, read_top_rows

_LEMMA_HEADINGS = {"lemma", "headword", "word"}
_HEADINGS_BY_TABLE_KIND = {
    "a dictionary": {"gloss", "definition", "def", "meaning"},
    "a line table": {"keyword", "kwic", "node"},
    "a frequency list": {"frequency", "freq"},
}
_CHART_DATA_HEADINGS = ["series", "lemma"]


def _detect_table_kind(headings: Sequence[str]) -> str | None:
    if _LEMMA_HEADINGS.isdisjoint(headings) or headings[:2] == _CHART_DATA_HEADINGS:
        return None
    return next((kind for kind, names in _HEADINGS_BY_TABLE_KIND.items() if names.intersection(headings)), None)


def _read_possible_headers(path: Path) -> list[list[str]]:
    """Return the normalized first rows of a table, under each possible separator, or none if it is unreadable."""
    with suppress(InputError), suspend_input_tracking(), open_input_files([path]) as sources:
        top_rows = [row for source in sources for rows in read_top_rows(source) for row in rows]
        return [[normalize_heading(cell.strip('"')) for cell in row] for row in top_rows]
    return []


def require_no_source_table(path: Path, new_headings: Sequence[str]) -> None:
    """Raise `InputError` if `path` is a dictionary, line table or frequency list, unless it has `new_headings`."""
    if not path.is_file():
        return
    require_unprotected_path(path)
    possible_headers = _read_possible_headers(path)
    if list(map(normalize_heading, new_headings)) in possible_headers:
        return
    for headings in possible_headers:
        if table_kind := _detect_table_kind(headings):
            raise InputError(path, f"is {table_kind}, which may be a project's input. Choose another output path.")
