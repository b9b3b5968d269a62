"""Find the separator, the first row and the header of a table whose headings are not recognized."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from sensetag.formats.common.table_reader import SEPARATORS
from sensetag.formats.common.workbooks import NumberedRow

_SAMPLE_ROW_COUNT = 60
_SAMPLE_CHARACTERS = 200_000
_MIN_MODAL_WIDTH_PROPORTION = 0.5
_MAX_HEADING_WORDS = 6
_NUMERIC_CELL = re.compile(r"[\W\d]*\d[\W\d]*")


def select_sample_rows(rows: Sequence[NumberedRow]) -> list[NumberedRow]:
    """Return the first non-blank `rows`."""
    non_blank_rows = (row for row in rows if any(map(str.strip, row[1])))
    return list(islice(non_blank_rows, _SAMPLE_ROW_COUNT))


def detect_separator(text: str) -> tuple[str, int]:
    """Return the separator that gives the most rows of one width, and the line on which the table starts."""
    best_score = (_MIN_MODAL_WIDTH_PROPORTION, 0)
    best_separator = "\t"
    best_rows = _split_sample(text, best_separator)
    for separator in SEPARATORS:
        rows = _split_sample(text, separator)
        width_counts = Counter(len(cells) for _, cells in rows if len(cells) > 1)
        if not width_counts:
            continue
        [(modal_width, row_count)] = width_counts.most_common(1)
        score = (row_count / len(rows), modal_width)
        if score > best_score:
            best_score = score
            best_separator = separator
            best_rows = rows
            # Running text contains the other separators, but no tabs.
            if separator == "\t":
                break
    return best_separator, find_first_table_line(best_rows)


def _split_sample(text: str, separator: str) -> list[NumberedRow]:
    # Corpus tools write literal quotation marks between tabs.
    quote_character = "\0" if separator == "\t" else '"'
    reader = csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=separator, quotechar=quote_character)
    rows = []
    line_number = 1
    for cells in reader:
        rows.append((line_number, cells))
        line_number = reader.line_num + 1
    return select_sample_rows(rows)


def find_first_table_line(rows: Sequence[NumberedRow]) -> int:
    """Return the line number of the first row below any titles, which have only one cell. Return 0 if none is."""
    sample = select_sample_rows(rows)
    filled_counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in sample]
    wide_row_count = sum(count > 1 for count in filled_counts)
    min_count = 2 if 2 * wide_row_count >= len(sample) else 1
    for (line_number, _), filled_count in zip(sample, filled_counts, strict=True):
        if filled_count >= min_count:
            return line_number
    return 0


def resembles_header(cells: Sequence[str]) -> bool:
    """Return whether `cells` may be headings: none is a sentence, or a number other than a column's index."""
    if list(cells[-2:]) == [str(len(cells) - 2), str(len(cells) - 1)]:
        # pandas numbers the columns that have no names.
        return True
    return not any(len(cell.split()) > _MAX_HEADING_WORDS or _NUMERIC_CELL.fullmatch(cell) for cell in cells)
