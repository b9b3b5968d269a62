"""Read keys and answers: `item id sense[/weight]... [!! comment]`, the same without the item, or named columns.

If a file is parsed with the wrong number of columns, its ids are read as senses and nearly every answer scores. The
columns are therefore detected for each file independently, and an answer is matched only by its id.
"""

import math
import re
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from sensetag.errors import InputError
from sensetag.files.sources import InputFile
from sensetag.formats.common.safe_names import decode_name
from sensetag.formats.common.table_reader import normalize_heading
from sensetag.formats.common.workbooks import is_workbook
from sensetag.formats.gold import answer_columns, answer_tables
from sensetag.formats.gold.answer_tables import ID_HEADINGS, LEMMA_HEADINGS, AnswerTable
from sensetag.formats.gold.record_reader import is_parquet
from sensetag.records.answers import AnswerRow
from sensetag.records.lexicon import split_lemma

type NumberedFieldRows = list[tuple[int, list[str]]]
"""The line number and the fields of each row."""

_SUSPECT_WEIGHT = re.compile(r"/(?:[-ni]|\+?[\d.,]+e|\+|\d{300})", re.IGNORECASE)
"""A fast pre-check for a weight that may be negative, infinite or NaN."""
_INSTANCE_ID = re.compile(r"\.\d|^\d+$")
_JSON_START = re.compile(r'\s*+\[?\s*\{\s*["\']|\s*\[\s*$')
_TABLE_DELIMITER = re.compile("[\t,;|]")
_HEADER_SEARCH_ROWS = 30
_JSON_SEARCH_ROWS = 3
_MAX_TITLE_ROWS = 3
_MIN_ROWS_TO_DETECT_TITLE = 6


class AnswerFile(NamedTuple):
    """A system's rows, and the column that they were read from."""

    rows: list[AnswerRow]
    column: str | None = None
    """None if the file has no named columns."""
    has_export_columns: bool = False


def split_weight(tag: str) -> tuple[str, float | None]:
    """Split `tag` into a sense and a weight. Only a number after the last slash is one: `km/h%1:28:00::` has none."""
    sense, _, weight_text = tag.rpartition("/")
    if not sense:
        return tag, None
    try:
        return sense, float(weight_text.replace(",", "."))
    except ValueError:
        return tag, None


def read_field_rows(source: InputFile) -> NumberedFieldRows:
    """Return the whitespace-separated fields of each row, skipping blank rows and comments.

    If every row has a single field, the file was saved by a spreadsheet and is split at semicolons or commas.
    """
    rows = []
    for line_number, line in enumerate(_read_text_lines(source), 1):
        fields = line.partition("!!")[0].split()
        if fields and fields[0] != "#":
            rows.append((line_number, fields))
    if any(len(fields) > 1 for _, fields in rows):
        return rows

    delimiter = ";" if all(";" in fields[0] for _, fields in rows) else ","
    delimited_rows = []
    for line_number, [text] in rows:
        cells = [cell.strip('"') for cell in text.split(delimiter)]
        if fields := [cell for cell in cells if cell]:
            delimited_rows.append((line_number, fields))
    return delimited_rows


def read_answer_file(
    source: InputFile,
    known_ids: Container[str],
    has_known_senses: answer_columns.SenseValidator,
    requested_column: str | None = None,
) -> AnswerFile:
    """Read a system's rows in file order. `known_ids` are the ids that the file should contain."""
    table = _read_named_columns(source, known_ids)
    if table is None:
        answer_file = AnswerFile(_read_space_separated_rows(source, known_ids))
    else:
        column = answer_columns.select_answer_column(table, requested_column, has_known_senses)
        answer_file = AnswerFile(table.build_rows(column), column, answer_columns.has_export_columns(table))
    _validate_rows(source, answer_file.rows)
    return answer_file


def read_key_rows(source: InputFile, known_ids: Container[str] = ()) -> list[AnswerRow]:
    """Return one row per line id, without weights. An id shared by several items (Senseval-1) becomes `item id`."""
    table = _read_named_columns(source, known_ids)
    if table is None:
        rows = _read_space_separated_rows(source, known_ids)
    else:
        rows = table.build_rows(answer_columns.select_key_column(table))
    _validate_rows(source, rows)
    if _starts_with_title(rows, known_ids):
        message = "this looks like a title, which a key cannot have. Remove it."
        raise InputError(source.name, message, rows[0].line_number)
    if _is_every_tag_weighted(rows):
        rows = [_remove_weights(row) for row in rows]

    item_id_pairs = {(row.item, row.id) for row in rows}
    item_count_by_id = Counter(line_id for _, line_id in item_id_pairs)
    rows_by_id: dict[str, AnswerRow] = {}
    for row in rows:
        qualified_row = row
        if item_count_by_id[row.id] > 1:
            qualified_row = row._replace(id=f"{row.item} {row.id}")
        first_row = rows_by_id.setdefault(qualified_row.id, qualified_row)
        if first_row is not qualified_row and set(first_row.tags) != set(row.tags):
            message = f"line {first_row.line_number} gives {row.id} other senses. Put all of its senses on one row."
            raise InputError(source.name, message, row.line_number)
    return [row for row in rows_by_id.values() if row.tags]


def read_key(source: InputFile, known_ids: Container[str] = ()) -> dict[str, tuple[str, ...]]:
    """Return each line's senses by line id. Neither is decoded."""
    return {row.id: tuple(dict.fromkeys(row.tags)) for row in read_key_rows(source, known_ids)}


def _read_text_lines(source: InputFile) -> list[str]:
    """Return the file's lines, without byte order marks."""
    return source.read_decoded_text().replace("\ufeff", "").split("\n")


def _read_named_columns(source: InputFile, known_ids: Container[str]) -> AnswerTable | None:
    """Read a file that has named columns. Return None if its senses are simply the last fields of each row."""
    if is_parquet(source):
        return answer_tables.read_record_table(source)
    if is_workbook(source):
        return answer_tables.read_delimited_table(source)
    head_lines = source.head_lines[:_HEADER_SEARCH_ROWS]
    if any(_JSON_START.match(line) for line in head_lines[:_JSON_SEARCH_ROWS]):
        return answer_tables.read_record_table(source)
    head_rows = [_TABLE_DELIMITER.split(line) for line in head_lines]
    if _find_header_index(head_rows, known_ids) is not None:
        return answer_tables.read_delimited_table(source)
    if head_lines and head_lines[0].lstrip().startswith("<"):
        raise InputError(source.name, "is XML. Choose a file with rows such as `item id sense`.")
    head_rows = [line.split() for line in head_lines]
    header_index = _find_header_index(head_rows, known_ids)
    if header_index is not None and len(_list_value_headings(head_rows[header_index])) > 1:
        return _read_space_separated_table(source, head_rows[header_index])
    return None


def _find_header_index(rows: Sequence[Sequence[str]], known_ids: Container[str]) -> int | None:
    """Return the index of the row that names an id column and a sense column, or None.

    A first row needs only the id column. `sense sense.1 instance` is a data row.
    """
    for row_index, cells in enumerate(rows):
        headings = [normalize_heading(cell) for cell in cells]
        if len(cells) < 2 or set(ID_HEADINGS).isdisjoint(headings):
            continue
        if any(cell in known_ids for cell in cells):
            continue
        has_sense_heading = any(answer_columns.is_sense_heading(cell) for cell in cells if "%" not in cell)
        has_instance_id = any(map(_INSTANCE_ID.search, headings))
        if has_sense_heading and (not has_instance_id or headings[0] == "id"):
            return row_index
        if row_index == 0 and not has_instance_id:
            return row_index
    return None


def _list_value_headings(header_cells: Sequence[str]) -> list[str]:
    """Return the headings other than those of the id and the lemma."""
    return [cell for cell in header_cells if normalize_heading(cell) not in (*ID_HEADINGS, *LEMMA_HEADINGS)]


def _read_space_separated_table(source: InputFile, header_cells: list[str]) -> AnswerTable:
    """Read the rows below `header_cells`. Any extra fields of a row are further senses of its last column."""
    rows = read_field_rows(source)
    headings = list(map(answer_tables.normalize_known_heading, header_cells))
    last_index = len(headings) - 1
    header_index = next((index for index, (_, fields) in enumerate(rows) if fields == header_cells), -1)
    numbered_rows = []
    for line_number, fields in rows[header_index + 1 :]:
        cells = [*fields[:last_index], "|".join(fields[last_index:])]
        numbered_rows.append((line_number, dict(zip(headings, cells, strict=False))))
    return answer_tables.build_text_table(source, numbered_rows)


def _read_space_separated_rows(source: InputFile, known_ids: Container[str]) -> list[AnswerRow]:
    """Read rows of the form `item id sense...` or `id sense...`, after an optional header."""
    rows = read_field_rows(source)
    header_index = _find_header_index([fields for _, fields in rows[:_HEADER_SEARCH_ROWS]], known_ids)
    if header_index is not None:
        rows = rows[header_index + 1 :]

    has_item_column = _has_item_column(rows, known_ids)
    answer_rows = []
    for line_number, fields in rows:
        item = ""
        if has_item_column:
            item, *fields = fields
        if not fields:
            message = "a row is `item id sense`, or `id sense`. Correct or remove this row."
            raise InputError(source.name, message, line_number)
        answer_rows.append(AnswerRow(line_number, item, fields[0], tuple(fields[1:])))
    return answer_rows


def _has_item_column(rows: NumberedFieldRows, known_ids: Container[str]) -> bool:
    """Return whether the ids are in the second column.

    A column that has more than twice as many `known_ids` as the other is the id column. Otherwise each row votes.
    """
    first_column_count = _count_known_ids(rows, 0, known_ids)
    second_column_count = _count_known_ids(rows, 1, known_ids)
    if second_column_count > 2 * first_column_count:
        return True
    if first_column_count > 2 * second_column_count:
        return False

    first_field_counts = Counter(fields[0] for _, fields in rows)
    vote_total = 0
    for _, fields in rows:
        if len(fields) < 2:
            continue
        is_sense_key = "%" in fields[1]
        if not is_sense_key and fields[1].startswith(split_lemma(fields[0])[0] + "."):
            vote_total += 1
        elif len(fields) == 2 or is_sense_key:
            vote_total -= 1
        elif first_field_counts[fields[0]] > 1:
            vote_total += 1
    return vote_total >= 0


def _count_known_ids(rows: NumberedFieldRows, column_index: int, known_ids: Container[str]) -> int:
    """Count the distinct values of a column that are in `known_ids`, either verbatim or decoded."""
    values = {fields[column_index] for _, fields in rows if len(fields) > column_index}
    return sum(value in known_ids or decode_name(value) in known_ids for value in values)


def _validate_rows(source: InputFile, rows: list[AnswerRow]) -> None:
    """Raise `InputError` if no row has a sense, or for the first weight that is negative, infinite or NaN."""
    if not any(row.tags for row in rows):
        raise InputError(source.name, "gives no line a sense. A row is `item id sense`, or `id sense`.")
    for row in rows:
        if not _SUSPECT_WEIGHT.search(" ".join(row.tags)):
            continue
        for tag in row.tags:
            _, weight = split_weight(tag)
            if weight is not None and not 0 <= weight < math.inf:
                message = f"the weight in {tag} must be a finite number, 0 or greater."
                raise InputError(source.name, message, row.line_number)


def _starts_with_title(rows: list[AnswerRow], known_ids: Container[str]) -> bool:
    """Return whether the first row has an implausible id while the rows after a possible title have plausible ones."""
    has_plausible_id = [any(map(str.isdigit, row.id)) or row.id in known_ids for row in rows[:_HEADER_SEARCH_ROWS]]
    if len(has_plausible_id) < _MIN_ROWS_TO_DETECT_TITLE or has_plausible_id[0]:
        return False
    return all(has_plausible_id[_MAX_TITLE_ROWS:])


def _is_every_tag_weighted(rows: list[AnswerRow]) -> bool:
    """Return whether every tag of every row ends in a weight."""
    for row in rows:
        for tag in row.tags:
            _, weight = split_weight(tag)
            if weight is None:
                return False
    return True


def _remove_weights(row: AnswerRow) -> AnswerRow:
    """Return `row` without its weights, and without the senses whose weight is 0."""
    return row._replace(tags=tuple(sense for sense, weight in map(split_weight, row.tags) if weight))
