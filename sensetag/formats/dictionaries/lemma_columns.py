"""Read a table with one value per lemma: an additional axis of the sampling grid, or a sense count."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.counts import read_counts
from sensetag.formats.common.table_reader import read_table
from sensetag.formats.dictionaries.dictionary_table import LEMMA_COLUMNS, parse_row_lemma
from sensetag.language.rules import Language
from sensetag.records.lexicon import build_lemma_key

MAX_AXIS_LEVELS = 12
_POLYSEMY_COLUMNS = {**LEMMA_COLUMNS, "senses": ("polysemy", "sense count", "number of senses")}

type _Rows = Sequence[tuple[int, Mapping[str, str]]]


def read_axis(source: InputFile, column: str | None, language: Language) -> tuple[str, dict[str, str]]:
    """Return the name of the axis column, and each lemma's non-empty value in lower case.

    `column` may be None if the table has only one column besides the lemma and its class.
    """
    rows = list(read_table(source, ("lemma",), LEMMA_COLUMNS))
    axis_name = _select_axis_column(source, rows, column)
    values = [" ".join(row.get(axis_name, "").casefold().split()) for _, row in rows]
    value_by_lemma = _map_lemmas_to_values(source, rows, values, language)
    level_by_lemma = {lemma: level for lemma, level in value_by_lemma.items() if level}
    level_count = len(set(level_by_lemma.values()))
    if not 1 <= level_count <= MAX_AXIS_LEVELS:
        problem = (
            f"{axis_name} has {level_count} different values, and an axis takes 1 to {MAX_AXIS_LEVELS}. "
            "Group them in bands."
        )
        raise InputError(source.name, problem)
    return axis_name, _build_level_by_key(level_by_lemma) | level_by_lemma


def _build_level_by_key(level_by_lemma: Mapping[str, str]) -> dict[str, str]:
    """Return the levels by the names that lemmas have in a corpus, except where homographs' levels differ."""
    levels_by_key = defaultdict(set)
    for lemma, level in level_by_lemma.items():
        levels_by_key[build_lemma_key(lemma)].add(level)
    return {key: levels.pop() for key, levels in levels_by_key.items() if len(levels) == 1}


def read_polysemy(source: InputFile, language: Language) -> dict[str, int] | None:
    """Return each lemma's sense count, or None if the table, like a dictionary table, has no such column."""
    rows = list(read_table(source, ("lemma",), _POLYSEMY_COLUMNS))
    if not any("senses" in row for _, row in rows):
        return None
    cells = [(line_number, row.get("senses") or "0") for line_number, row in rows]
    return _map_lemmas_to_values(source, rows, read_counts(source, cells), language)


def _select_axis_column(source: InputFile, rows: _Rows, requested_name: str | None) -> str:
    """Return the only value column that matches `requested_name`, ignoring case. None matches every column."""
    column_names: dict[str, None] = {}
    for _, row in rows:
        column_names.update(dict.fromkeys(row))
    value_columns = [name for name in column_names if name not in LEMMA_COLUMNS]
    matches = value_columns
    if requested_name is not None:
        matches = [name for name in value_columns if name.casefold() == requested_name.strip().casefold()]
    if len(matches) != 1:
        choices = ", ".join(value_columns) or "none"
        raise InputError(source.name, f"say which column is the axis. The choices are: {choices}.")
    return matches[0]


def _map_lemmas_to_values[T](source: InputFile, rows: _Rows, values: Sequence[T], language: Language) -> dict[str, T]:
    """Pair each row's lemma with its value. Raise `InputError` if a lemma has conflicting values."""
    value_by_lemma: dict[str, T] = {}
    first_line_by_lemma: dict[str, int] = {}
    for (line_number, row), value in zip(rows, values, strict=True):
        lemma = parse_row_lemma(source, line_number, row, language)
        if lemma not in value_by_lemma:
            value_by_lemma[lemma] = value
            first_line_by_lemma[lemma] = line_number
        elif value_by_lemma[lemma] != value:
            problem = f"{lemma} has another value on line {first_line_by_lemma[lemma]}. Keep one."
            raise InputError(source.name, problem, line_number)
    return value_by_lemma
