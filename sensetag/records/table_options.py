"""The options for reading a dictionary or a file of lines, and the preview of the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sensetag.errors import SensetagError

IGNORED_ROLE = "ignore"
METADATA_ROLE = "metadata"
"""The role of a column that has no other. A line table keeps it as a field of the line's document."""

type ColumnReference = str | int
"""A column's heading, or its 1-based number."""
type ColumnsArgument = str | Sequence[str] | Mapping[str, ColumnReference | Sequence[ColumnReference]]
"""The `columns` parameter of the API, which `parse_column_roles` describes."""


class ColumnRole(NamedTuple):
    """The role that the user gave to one column."""

    column: ColumnReference
    role: str


class TableOptions(NamedTuple):
    """Reader options. A field that is None or empty is detected from the file's content."""

    encoding: str | None = None
    columns: tuple[ColumnRole, ...] = ()
    """Columns that are not listed get their roles from their headings."""
    header: bool | None = None
    """Whether the table has a header row."""
    skip_bad_rows: bool = False
    offsets: str | None = None
    """How a sentence table counts its keywords' positions, such as `characters,1-based,inclusive`."""


def parse_column_roles(columns: ColumnsArgument | None) -> tuple[ColumnRole, ...]:
    """Parse the roles of a table's columns.

    `columns` is the roles in column order (`["lemma", "-", "gloss"]`, where `-` ignores a column), or the columns by
    role (`{"lemma": "Stichwort", "gloss": 3}`), or either as text: `lemma,-,gloss` or `lemma=Stichwort,gloss=3`.
    """
    if not columns:
        return ()
    pairs: list[tuple[ColumnReference, str]] = []
    if isinstance(columns, Mapping):
        for role, references in columns.items():
            reference_list = [references] if isinstance(references, str | int) else references
            pairs += [(reference, role) for reference in reference_list]
    elif isinstance(columns, str) and "=" in columns:
        for item in columns.split(","):
            role, separator, reference = item.partition("=")
            if not separator:
                raise SensetagError(f"Expected ROLE=COLUMN in the list of columns; got {item!r}.")
            pairs.append((reference.strip(), role))
    else:
        roles = columns.split(",") if isinstance(columns, str) else columns
        pairs += enumerate(roles, 1)
    return tuple(ColumnRole(column=column, role=_normalize_role(role)) for column, role in pairs)


def _normalize_role(role: str) -> str:
    name = role.strip().lower()
    return IGNORED_ROLE if name in ("", "-") else name


class LayoutColumn(NamedTuple):
    """One column of a table, as it is read."""

    reference: ColumnReference
    """Its heading if that is unique, and otherwise its 1-based number."""
    heading: str
    role: str
    examples: tuple[str, ...]
    """Its cells in the first rows."""


class TableLayout(NamedTuple):
    """The columns of a table, and the roles that they can be given."""

    columns: tuple[LayoutColumn, ...] = ()
    roles: tuple[str, ...] = ()
    has_header: bool = True


@dataclass
class SourcePreview:
    """The first senses of a dictionary or the first lines of an import, as they will be read."""

    summary: str = ""
    rows: list[dict[str, str]] = field(default_factory=list)
    """For a dictionary: `lemma`, `id`, `parent`, `gloss` and `examples`. For lines: `lemma`, `left`, `keyword`,
    `right`, `sense` and `annotator`."""
    layout: TableLayout = field(default_factory=TableLayout)
    """It has no columns if the file is not a table."""
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    """Why the file would be refused with these options. Empty if it would be read."""
    remedy: str = ""
    """The command-line option that resolves `problem`, as a sentence. Empty if none does."""
    bad_row_count: int = 0
    offset_choices: dict[str, str] = field(default_factory=dict)
    """For a table with offsets: each way of counting that fits, with an example of the keywords that it gives."""
