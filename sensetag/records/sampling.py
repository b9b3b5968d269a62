"""The cells of a sampling scheme applied to a lexicon, and the samples drawn from them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sensetag.errors import SensetagError
from sensetag.records.scheme import Scheme

# The values of `SamplingOverride.kind`.
PIN = "pin"
EXCLUDE = "exclude"
REPLACE = "replace"
RELEASE = "release"

# The values of `SamplingRound.kind` for a round that no override caused.
DRAW = "draw"
TOP_UP = "top-up"


class LexiconEntry(NamedTuple):
    """A lemma's values on the sampling axes."""

    lemma: str
    frequency: int
    """The number of occurrences."""
    senses: int
    """The number of senses."""
    level: str = ""
    """The value on the further axis, if the project has one."""


@dataclass(frozen=True)
class Cell:
    """One stratum: the lemmas in one frequency band and one polysemy band of a grid."""

    name: str
    grid: int
    """The index in `Scheme.grids`."""
    row: int
    """The index of the polysemy band."""
    column: int
    """The index of the frequency band."""
    tokens: int
    """The total frequency of `members`."""
    quota: int
    """The number of lemmas to draw."""
    lines_per_lemma: int
    members: Sequence[LexiconEntry] = field(repr=False, compare=False)
    """All lemmas in the cell, by descending frequency."""
    pool: Sequence[LexiconEntry] = field(repr=False, compare=False)
    """The members that can be drawn: they have enough lines, and are neither pinned nor excluded."""

    @property
    def lemmas(self) -> int:
        """The number of `members`."""
        return len(self.members)

    @property
    def eligible(self) -> int:
        """The number of lemmas in `pool`."""
        return len(self.pool)

    @property
    def lines(self) -> int:
        """The number of lines to draw if the quota is met."""
        return self.quota * self.lines_per_lemma

    @property
    def shortfall(self) -> str | None:
        """A message that explains why the quota cannot be met, or None if it can."""
        if self.eligible >= self.quota:
            return None
        prefix = f"{self.name}: {self.eligible} of {self.quota} lemmas"
        ineligible_count = self.lemmas - self.eligible
        if not ineligible_count:
            return f"{prefix}; the cell holds no more."
        return (
            f"{prefix}; the other {ineligible_count:,} in the cell "
            f"have fewer than {self.lines_per_lemma} lines or are set aside."
        )


class CellTotals(NamedTuple):
    """The sums of the `Cell` attributes of the same names."""

    lemmas: int
    tokens: int
    quota: int
    lines: int

    @classmethod
    def from_cells(cls, cells: Sequence[Cell]) -> CellTotals:
        """Sum the counts of `cells`."""
        return cls(
            lemmas=sum(cell.lemmas for cell in cells),
            tokens=sum(cell.tokens for cell in cells),
            quota=sum(cell.quota for cell in cells),
            lines=sum(cell.lines for cell in cells),
        )


@dataclass(frozen=True)
class FilledGrid:
    """A scheme applied to a lexicon."""

    scheme: Scheme
    cells: tuple[Cell, ...]

    @property
    def total_lines(self) -> int:
        """The number of lines to draw if every quota is met."""
        return CellTotals.from_cells(self.cells).lines

    @property
    def shortfalls(self) -> list[str]:
        """A message for each cell whose quota cannot be met."""
        return [cell.shortfall for cell in self.cells if cell.shortfall]

    @cached_property
    def cell_by_lemma(self) -> dict[str, Cell]:
        """The cell of each lemma."""
        cell_by_lemma = {}
        for cell in self.cells:
            for entry in cell.members:
                cell_by_lemma[entry.lemma] = cell
        return cell_by_lemma

    def get_sort_key(self, lemma: str) -> tuple[int, int, int, str]:
        """Return a key that sorts lemmas by grid, row, column and name. A lemma that is in no cell sorts last."""
        cell = self.cell_by_lemma.get(lemma)
        if cell is None:
            return len(self.cells), 0, 0, lemma
        return cell.grid, cell.row, cell.column, lemma

    def get_cell(self, name: str) -> Cell:
        """Return the cell called `name`, ignoring case. Raise `SensetagError` if there is none."""
        for cell in self.cells:
            if cell.name.lower() == name.lower():
                return cell
        cell_names = ", ".join(cell.name for cell in self.cells)
        raise SensetagError(f"There is no cell {name}. The cells are {cell_names}.")


class DrawnLemma(NamedTuple):
    """A lemma in the sample."""

    lemma: str
    cell: str | None
    """The name of its cell, or None if it is in none."""
    lines: int
    """The number of its lines."""
    inclusion: float | None
    """Its inclusion probability. None for a pinned lemma, which is not selected at random."""


class SamplingRound(NamedTuple):
    """The whole sample after one draw, top-up or override."""

    number: int
    """The round's sequence number."""
    kind: str
    """`DRAW`, `TOP_UP`, or the kind of the override."""
    seed: int
    time: str
    scheme: Scheme
    lemmas: list[DrawnLemma]


class SamplingOverride(NamedTuple):
    """The lead's manual decision on whether a lemma is in the sample."""

    lemma: str
    kind: str
    """`PIN`, `EXCLUDE`, `REPLACE` or `RELEASE`."""
    reason: str
    time: str


class CellProgress(NamedTuple):
    """The tagging progress and results of one cell."""

    sampled: int
    """The number of sampled lemmas."""
    lines: int
    """The number of their lines."""
    tagged: int
    """The number of those lines that are tagged, and await no other annotator."""
    doubled: int
    """The number of lines that two or more annotators have tagged."""
    agreement: float | None
    """Pairwise observed agreement on the `doubled` lines."""
    dominance: float | None
    """The mean proportion of a lemma's lines that have its most frequent sense."""
