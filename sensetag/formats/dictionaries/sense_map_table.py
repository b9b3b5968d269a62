"""Read a table that maps a project's senses to those of a new dictionary."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common import table_reader
from sensetag.formats.common.workbooks import NumberedRow, is_workbook, read_worksheets
from sensetag.formats.dictionaries.dictionary_table import LEMMA_COLUMNS

_ID_NOUNS = ("id", "sense", "sense id", "key", "sense key", "number", "no")
_COMMENT_PREFIX = "# "
_SEPARATOR_HINT_PREFIX = "sep="
_MAX_POSITIONAL_COLUMN_COUNT = 3
_ARROWS = ("->", "=>", "→")


def _list_id_headings(*adjectives: str) -> tuple[str, ...]:
    """Return the headings such as `old`, `old sense` and `oldsense` for each of `adjectives`."""
    headings = []
    for adjective in adjectives:
        for noun in _ID_NOUNS:
            headings += [f"{adjective} {noun}", adjective + noun.replace(" ", "")]
    return (*headings, *adjectives)


_COLUMNS = {
    "lemma": (*LEMMA_COLUMNS["lemma"], "word"),
    "class": LEMMA_COLUMNS["class"],
    "old id": _list_id_headings("old", "from", "previous", "source", "before"),
    "new id": (*_list_id_headings("new", "to", "target", "after"), "successor"),
    "old gloss": ("old definition",),
    "new gloss": ("new definition",),
}
_REQUIRED_COLUMNS = ("old id", "new id")
_NAME_BY_HEADING = table_reader.build_heading_map(_COLUMNS)


class SenseMapRow(NamedTuple):
    """One row of a sense map, as written. A missing cell is an empty string."""

    file_name: str
    line_number: int | None
    lemma: str
    old_id: str
    new_id: str
    word_class: str = ""
    old_gloss: str = ""
    new_gloss: str = ""

    def build_error(self, problem: str) -> InputError:
        """Return an error that names the row's file and line."""
        return InputError(self.file_name, problem, self.line_number)


def _is_header(cells: Sequence[str]) -> bool:
    names = {_NAME_BY_HEADING.get(table_reader.normalize_heading(cell)) for cell in cells}
    return names.issuperset(_REQUIRED_COLUMNS)


def _has_header(source: InputFile) -> bool:
    for rows in table_reader.read_top_rows(source):
        if any(_is_header(cells) and not cells[0].startswith(_COMMENT_PREFIX) for cells in rows):
            return True
    return False


def _iterate_headed_rows(source: InputFile) -> Iterator[SenseMapRow]:
    for line_number, cells in table_reader.read_table(source, _REQUIRED_COLUMNS, _COLUMNS, all_sheets=True):
        key_cells = [cells[name] for name in ("lemma", *_REQUIRED_COLUMNS) if cells.get(name)]
        if not key_cells or key_cells[0].startswith(_COMMENT_PREFIX):
            continue
        yield SenseMapRow(
            file_name=source.name,
            line_number=line_number,
            lemma=cells.get("lemma", ""),
            old_id=cells.get("old id", ""),
            new_id=cells.get("new id", ""),
            word_class=cells.get("class", ""),
            old_gloss=cells.get("old gloss", ""),
            new_gloss=cells.get("new gloss", ""),
        )


def _split_text_rows(source: InputFile) -> list[NumberedRow]:
    """Split the lines at the separator that most of them have or, if none has one, at white space."""
    lines = source.read_decoded_text().split("\n")
    lines = ["" if line.startswith((_COMMENT_PREFIX, _SEPARATOR_HINT_PREFIX)) else line for line in lines]
    line_counts = {separator: sum(separator in line for line in lines) for separator in table_reader.SEPARATORS}
    separator = max(line_counts, key=line_counts.__getitem__)
    if line_counts[separator]:
        return table_reader.parse_delimited_rows(source, "\n".join(lines), separator, header_line=1)
    rows = []
    for line_number, line in enumerate(lines, 1):
        rows.append((line_number, [cell for cell in line.split() if cell not in _ARROWS]))
    return rows


def _iterate_positional_rows(source: InputFile) -> Iterator[SenseMapRow]:
    """Yield the rows of a table whose columns are lemma, old id and new id, or only the two ids."""
    numbered_rows = next(read_worksheets(source), []) if is_workbook(source) else _split_text_rows(source)
    cells_by_line = {}
    filled_indices: set[int] = set()
    for line_number, raw_cells in numbered_rows:
        cells = [cell.strip() for cell in raw_cells]
        if any(cells) and not _is_header(cells):
            cells_by_line[line_number] = cells
            filled_indices.update(index for index, cell in enumerate(cells) if cell)
    column_indices = sorted(filled_indices)[:_MAX_POSITIONAL_COLUMN_COUNT]
    for line_number, all_cells in cells_by_line.items():
        cells = [all_cells[index] for index in column_indices if index < len(all_cells)]
        if len(cells) < max(len(_REQUIRED_COLUMNS), len(column_indices)):
            problem = "a row needs a lemma, an old id and a new id, or just the two ids in every row. Complete it."
            raise InputError(source.name, problem, line_number)
        if len(cells) == len(_REQUIRED_COLUMNS):
            cells = ["", *cells]
        lemma, old_id, new_id = cells
        yield SenseMapRow(file_name=source.name, line_number=line_number, lemma=lemma, old_id=old_id, new_id=new_id)


def read_sense_map_table(source: InputFile) -> list[SenseMapRow]:
    """Return the rows of a sense map, whose header is optional. Raise `InputError` if it has none."""
    rows = list(_iterate_headed_rows(source) if _has_header(source) else _iterate_positional_rows(source))
    if not rows:
        raise InputError(source.name, "maps no sense. Add a row of lemma, old id and new id for each.")
    return rows
