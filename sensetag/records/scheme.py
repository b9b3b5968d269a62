"""Sampling schemes, after Kilgarriff (1997), "Sample the Lexicon"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from os import PathLike
from string import ascii_uppercase
from typing import Any

from sensetag.errors import SensetagError
from sensetag.records.lexicon import WORD_CLASSES, parse_word_class

ALL_CLASSES = "all"
BY_RANK = "rank"
BY_COUNT = "count"
MAX_BAND_COUNT = len(ascii_uppercase)
NO_LEVEL = "other"
"""The level of a lemma that the further axis does not list."""
DEFAULT_LINES_PER_HOUR = 360
"""An assumed ten seconds per line. It converts a budget in hours to lines until the project has a measured rate."""
MAX_SCHEME_INTEGER = 2_000_000_000

_SCHEME_KEYS = ("draw", "grid")
_GRID_KEYS = ("class", "level", "frequency_by", "frequency", "polysemy", "quotas", "lines")
_GRID_DEFAULTS = {"class": "n", "level": "", "frequency_by": BY_RANK}
_LINE_DRAW_KEYS = ("where", "spread", "skip_duplicates", "reserves")

type IntegerMatrix = tuple[tuple[int, ...], ...]
type SchemeSpec = Scheme | str | PathLike[str] | None
"""A scheme, the path of a scheme file, a preset's name, or None for the project's scheme."""


def _parse_integers(field_name: str, values: object, minimum: int) -> tuple[int, ...]:
    """Return `values` as a tuple, after checking that it is a list or tuple of integers in range."""
    if not isinstance(values, list | tuple):
        raise SensetagError(f"`{field_name}` has {values!r}; expected a list of integers.")
    for value in values:
        # `isinstance` would accept a bool.
        if type(value) is not int or not minimum <= value <= MAX_SCHEME_INTEGER:
            raise SensetagError(
                f"`{field_name}` has {value!r}; expected integers from {minimum} to {MAX_SCHEME_INTEGER:,}."
            )
    return tuple(values)


def _replace_matrix_value(matrix: IntegerMatrix, row: int, column: int, value: int) -> IntegerMatrix:
    rows = [list(row_values) for row_values in matrix]
    rows[row][column] = value
    return tuple(map(tuple, rows))


@dataclass(frozen=True)
class Grid:
    """The strata of one word class: a column for each frequency band and a row for each polysemy band.

    Args:
        word_class: `n`, `v`, `a`, `r` or `all`. A name such as `noun` is converted to its letter.
        frequency: By rank, the number of lemmas in each band; by count, each band's minimum frequency, in
            descending order. One additional band contains the remaining lemmas.
        polysemy: The maximum number of senses in each band, in ascending order. One additional band contains the
            remaining lemmas.
        quotas: The number of lemmas to draw from each cell: a row per polysemy band, a value per frequency band.
        lines: The number of lines per lemma in each cell, with the same shape as `quotas`.
        frequency_by: `rank` or `count`, which determines the meaning of `frequency`.
        level: If set, the grid contains only the lemmas with this value on the further axis.

    Raises:
        SensetagError: A value is invalid, or `quotas` or `lines` does not match the bands.
    """

    word_class: str
    frequency: tuple[int, ...]
    polysemy: tuple[int, ...]
    quotas: IntegerMatrix
    lines: IntegerMatrix
    frequency_by: str = BY_RANK
    level: str = ""

    @staticmethod
    def parse_class_name(name: str) -> str:
        """Return the word class letter, or `all`, that `name` denotes.

        Args:
            name: A word class letter, a name such as `noun` or `adj`, or `all`.
        """
        if str(name).strip().lower() == ALL_CLASSES:
            return ALL_CLASSES
        word_class = parse_word_class(str(name))
        if word_class is None:
            raise SensetagError(f"Unknown word class {name!r}; expected n, v, a, r or all.")
        return word_class

    def __post_init__(self) -> None:
        object.__setattr__(self, "word_class", self.parse_class_name(self.word_class))
        if self.frequency_by not in (BY_RANK, BY_COUNT):
            raise SensetagError(f'`frequency_by` is {self.frequency_by!r}; expected "rank" or "count".')
        object.__setattr__(self, "frequency", _parse_integers("frequency", self.frequency, minimum=1))
        object.__setattr__(self, "polysemy", _parse_integers("polysemy", self.polysemy, minimum=0))
        self._validate_bands()
        object.__setattr__(self, "quotas", self._parse_matrix("quotas", self.quotas, minimum=0))
        object.__setattr__(self, "lines", self._parse_matrix("lines", self.lines, minimum=1))
        object.__setattr__(self, "level", str(self.level).strip().casefold())

    def _validate_bands(self) -> None:
        band_count = max(self.shape)
        if band_count > MAX_BAND_COUNT:
            raise SensetagError(
                f"An axis has {band_count} bands; the maximum is {MAX_BAND_COUNT}, because bands are named by letter."
            )
        if any(previous >= current for previous, current in pairwise(self.polysemy)):
            raise SensetagError(f"The polysemy limits are {list(self.polysemy)}; each must exceed the previous one.")
        if self.frequency_by == BY_COUNT and any(previous <= current for previous, current in pairwise(self.frequency)):
            raise SensetagError(f"The frequency limits are {list(self.frequency)}; they must decrease.")

    def _parse_matrix(self, field_name: str, rows: object, minimum: int) -> IntegerMatrix:
        """Return `rows` as tuples, after checking that it has one integer in range for each cell."""
        matrix: IntegerMatrix = ()
        if isinstance(rows, list | tuple):
            matrix = tuple(_parse_integers(field_name, row, minimum) for row in rows)
        column_count, row_count = self.shape
        if len(matrix) != row_count or any(len(row) != column_count for row in matrix):
            raise SensetagError(f"`{field_name}` needs {row_count} rows of {column_count} numbers.")
        return matrix

    @property
    def title(self) -> str:
        """The plural name of the word class, followed by the level if there is one."""
        class_title = "All classes"
        if self.word_class in WORD_CLASSES:
            class_title = f"{WORD_CLASSES[self.word_class].title()}s"
        return f"{class_title}, {self.level}" if self.level else class_title

    @property
    def shape(self) -> tuple[int, int]:
        """The number of frequency bands and the number of polysemy bands."""
        return len(self.frequency) + 1, len(self.polysemy) + 1

    @property
    def frequency_letters(self) -> str:
        """The letter of each frequency band, starting at A."""
        column_count, _ = self.shape
        return ascii_uppercase[:column_count]

    @property
    def polysemy_letters(self) -> str:
        """The letter of each polysemy band, ending at Z."""
        _, row_count = self.shape
        return ascii_uppercase[-row_count:]

    def format_frequency_band(self, column: int) -> str:
        """Return the label of a frequency band, such as `top 200`.

        Args:
            column: The band's index.
        """
        if column == len(self.frequency):
            return "the rest" if column else "all"
        if self.frequency_by == BY_COUNT:
            return f"{self.frequency[column]:,}+ uses"
        prefix = "next" if column else "top"
        return f"{prefix} {self.frequency[column]:,}"

    def format_polysemy_band(self, row: int) -> str:
        """Return the label of a polysemy band, such as `2–4`.

        Args:
            row: The band's index.
        """
        min_sense_count = self.polysemy[row - 1] + 1 if row else 0
        if row == len(self.polysemy):
            return f"{min_sense_count}+"
        max_sense_count = self.polysemy[row]
        if min_sense_count == max_sense_count:
            return str(min_sense_count)
        return f"{min_sense_count}–{max_sense_count}"

    def replace_cell(self, row: int, column: int, quota: int, lines: int) -> Grid:
        """Return a copy with new values in one cell.

        Args:
            row: The index of the polysemy band.
            column: The index of the frequency band.
            quota: The number of lemmas to draw.
            lines: The number of lines per lemma.
        """
        return replace(
            self,
            quotas=_replace_matrix_value(self.quotas, row, column, quota),
            lines=_replace_matrix_value(self.lines, row, column, lines),
        )


@dataclass(frozen=True)
class LineDraw:
    """The options for drawing each lemma's lines.

    Args:
        where: (field, value) pairs that select a subcorpus. For every field, a document must have one of its values.
        spread: A metadata field whose values get equal numbers of lines, as far as each has enough.
        skip_duplicates: Skip duplicate sentences.
        reserves: The number of reserve lines, as a proportion from 0 to 1 of a lemma's lines.

    Raises:
        SensetagError: A value has the wrong type or is out of range.
    """

    where: tuple[tuple[str, str], ...] = ()
    spread: str = ""
    skip_duplicates: bool = False
    reserves: float = 0.1

    def __post_init__(self) -> None:
        if type(self.reserves) not in (int, float) or not 0 <= self.reserves <= 1:
            raise SensetagError(f"`reserves` is {self.reserves!r}; expected a proportion from 0 to 1, such as 0.1.")
        if not isinstance(self.skip_duplicates, bool):
            raise SensetagError(f"`skip_duplicates` is {self.skip_duplicates!r}; expected true or false.")
        if not isinstance(self.spread, str):
            raise SensetagError(f"`spread` is {self.spread!r}; expected a field name in quotes.")
        conditions = tuple((str(field_name), str(value)) for field_name, value in self.where)
        object.__setattr__(self, "where", conditions)

    @property
    def values(self) -> dict[str, list[str]]:
        """The values in `where`, grouped by field."""
        values_by_field: dict[str, list[str]] = {}
        for field_name, value in self.where:
            values_by_field.setdefault(field_name, []).append(value)
        return values_by_field

    @property
    def summary(self) -> str:
        """The options as a message for the user."""
        clauses = [f"{field_name}: {', '.join(values)}" for field_name, values in self.values.items()]
        if not clauses:
            clauses.append("the whole corpus")
        if self.spread:
            clauses.append(f"evenly across {self.spread}")
        if self.skip_duplicates:
            clauses.append("no duplicate sentences")
        return f"Lines from {'; '.join(clauses)}; {self.reserves:.0%} in reserve"


def _can_share_lemmas(first: Grid, second: Grid) -> bool:
    classes_overlap = first.word_class == second.word_class or ALL_CLASSES in (first.word_class, second.word_class)
    levels_overlap = first.level == second.level or not first.level or not second.level
    return classes_overlap and levels_overlap


@dataclass(frozen=True)
class Scheme:
    """A stratified sampling design.

    Args:
        grids: One or more grids, of which no two can contain the same lemma.
        draw: The options for drawing each lemma's lines.

    Raises:
        SensetagError: `grids` is empty, or two grids overlap.
    """

    grids: tuple[Grid, ...]
    draw: LineDraw = LineDraw()

    def __post_init__(self) -> None:
        if not self.grids:
            raise SensetagError("A scheme needs at least one [[grid]].")
        for first, second in combinations(self.grids, 2):
            if _can_share_lemmas(first, second):
                raise SensetagError(
                    f"The grids for “{first.title}” and “{second.title}” hold the same lemmas. Remove one."
                )

    @property
    def classes(self) -> list[str]:
        """The distinct word classes of the grids, in order."""
        return list(dict.fromkeys(grid.word_class for grid in self.grids))

    def replace_grid(self, grid_index: int, grid: Grid) -> Scheme:
        """Return a copy with one grid replaced.

        Args:
            grid_index: The index in `grids`.
            grid: The new grid.
        """
        return replace(self, grids=(*self.grids[:grid_index], grid, *self.grids[grid_index + 1 :]))

    def format_cell_name(self, grid: Grid, row: int, column: int) -> str:
        """Return a cell's name, such as `AZ`, with the word class if the scheme has several, and any level.

        Args:
            grid: The cell's grid.
            row: The index of the polysemy band.
            column: The index of the frequency band.
        """
        name = grid.frequency_letters[column] + grid.polysemy_letters[row]
        if len(self.classes) > 1:
            name += f".{grid.word_class}"
        if grid.level:
            name += f".{grid.level}"
        return name

    def to_dict(self) -> dict[str, Any]:
        """Return the form that project files, scheme files and export manifests store."""
        return {"draw": _serialize_line_draw(self.draw), "grid": [_serialize_grid(grid) for grid in self.grids]}

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Scheme:
        """Build a scheme from its stored form.

        Args:
            data: The result of `to_dict`, or the content of a scheme file. Keys are case-insensitive.
        """
        values = _normalize_table_keys(data, _SCHEME_KEYS)
        draw = _deserialize_line_draw(values.get("draw", {}))
        grid_tables = values.get("grid", [])
        if not isinstance(grid_tables, list):
            grid_tables = [grid_tables]
        return cls(grids=tuple(map(_deserialize_grid, grid_tables)), draw=draw)


def _serialize_grid(grid: Grid) -> dict[str, Any]:
    return {
        "class": grid.word_class,
        "level": grid.level,
        "frequency_by": grid.frequency_by,
        "frequency": grid.frequency,
        "polysemy": grid.polysemy,
        "quotas": grid.quotas,
        "lines": grid.lines,
    }


def _deserialize_grid(table: object) -> Grid:
    values: dict[str, Any] = _GRID_DEFAULTS | _normalize_table_keys(table, _GRID_KEYS)
    if missing_keys := [key for key in _GRID_KEYS if key not in values]:
        raise SensetagError(f"A grid has no `{missing_keys[0]}`. Add it.")
    return Grid(
        word_class=values["class"],
        level=values["level"],
        frequency_by=values["frequency_by"],
        frequency=values["frequency"],
        polysemy=values["polysemy"],
        quotas=values["quotas"],
        lines=values["lines"],
    )


def _serialize_line_draw(draw: LineDraw) -> dict[str, Any]:
    return {
        "where": draw.values,
        "spread": draw.spread,
        "skip_duplicates": draw.skip_duplicates,
        "reserves": draw.reserves,
    }


def _deserialize_line_draw(table: object) -> LineDraw:
    values = _normalize_table_keys(table, _LINE_DRAW_KEYS)
    where = values.get("where", {})
    if not isinstance(where, Mapping):
        raise SensetagError('Write `where` as { genre = ["news", "fiction"] }.')
    conditions: list[tuple[str, str]] = []
    for field_name, accepted in where.items():
        accepted_values = accepted if isinstance(accepted, list) else [accepted]
        conditions.extend((field_name, value) for value in accepted_values)
    default = LineDraw()
    return LineDraw(
        where=tuple(conditions),
        spread=values.get("spread", default.spread),
        skip_duplicates=values.get("skip_duplicates", default.skip_duplicates),
        reserves=values.get("reserves", default.reserves),
    )


def _normalize_table_keys(table: object, allowed_keys: Sequence[str]) -> dict[str, Any]:
    """Return `table` with lower-case keys, after checking that it is a mapping with only `allowed_keys`."""
    key_list = ", ".join(allowed_keys)
    if not isinstance(table, Mapping):
        raise SensetagError(f"The scheme has {table!r} where a table is expected. The table's keys are {key_list}.")
    values = {key.lower(): value for key, value in table.items()}
    for key in values:
        if key not in allowed_keys:
            raise SensetagError(f"Unknown key `{key}`. The keys are {key_list}.")
    return values
