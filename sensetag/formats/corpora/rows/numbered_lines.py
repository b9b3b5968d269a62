"""Read text whose lines start with a number or with tab-separated labels, as in the Leipzig corpora and Tatoeba."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.corpora import plain_text
from sensetag.formats.corpora.corpus_items import ParsedItem
from sensetag.formats.corpora.omissions import Omission, report_metadata_text
from sensetag.formats.corpora.token_rows import QUOTED_CELL_PATTERN
from sensetag.formats.corpora.verticals.column_detection import find_commonest_width
from sensetag.formats.corpora.word_counts import count_words, is_running_text
from sensetag.records.text.lines import Document
from sensetag.records.text.reader_options import DetectedFormat, Paragraph, ReaderOptions

_NUMBERED_LINE = re.compile(
    r"""\s*[(\["]?(?P<number>\d{1,12}(?:[.:]\d{1,4})*)(?:[.):\]]?\s+|[、．]|"?(?P<separator>[,;]))(?P<text>\S.*)""",
    re.DOTALL,
)
_QUOTED_CELL = re.compile(QUOTED_CELL_PATTERN)
_UNCLOSED_CELL = re.compile(r"""(?:\t|^"?\d+"?[,;])"(?:[^"\t]|"")*+$""")
_CELL_CONTINUATION = re.compile(r"""(?:[^"\t]|"")*+(?P<closing>"(?:\t.*)?)?""")
_MAX_CELL_LINES = 100
_IDENTIFIER = re.compile(r"[\w.:-]*\d")
_SAMPLE_LINES = 200
_MAX_TITLE_LINES = 5
_MIN_REPORTED_WORDS = 4
_MIN_NUMBERED_LINES = 3
_MIN_REGULAR_PROPORTION = 0.8
_MIN_RUNNING_TEXT_PROPORTION = 0.5
_MIN_DISTINCT_ID_PROPORTION = 0.9


def matches_format(source: InputFile) -> bool:
    """Return whether the first lines of `source` are running text with a number or other columns."""
    rows = _read_sample_rows(source)
    if len(rows) < 2:
        return False
    if len(rows[0]) == 1:
        return _has_ascending_numbers([row[0] for row in rows])
    # In plain text, a tab may indent a paragraph or follow a speaker's name.
    first_cells = [row[0].strip() for row in rows]
    if len(rows[0]) == 2 and all(not cell or cell.endswith(":") for cell in first_cells):
        return False
    text_index = _find_text_index(rows)
    return any(first_cells) and _is_mainly_running_text([row[text_index] for row in rows])


def read_corpus_file(
    source: InputFile, options: ReaderOptions, detected_format: DetectedFormat
) -> Iterator[ParsedItem]:
    """Yield a document for each line. `options.text_column` may be a 1-based column number."""
    rows = _read_sample_rows(source)
    if not rows or len(rows[0]) == 1:
        return _read_numbered_lines(source)
    text_index = _find_text_index(rows)
    if options.text_column:
        column_numbers = [str(index + 1) for index in range(len(rows[0]))]
        if options.text_column not in column_numbers:
            problem = f"has no header row. Specify the text column as a number from 1 to {column_numbers[-1]}."
            raise InputError(source.name, problem)
        text_index = column_numbers.index(options.text_column)
    detected_format.record_options(text_column=str(text_index + 1))
    ids = {row[0].strip() for row in rows if _IDENTIFIER.fullmatch(row[0].strip())}
    has_ids = text_index > 0 and len(ids) >= _MIN_DISTINCT_ID_PROPORTION * len(rows)
    return _read_columns(source, len(rows[0]), text_index, has_ids)


def _count_title_lines(lines: list[str]) -> int:
    """Return the number of lines before the first one with a number or a tab, or 0 if that comes late."""
    for index, line in enumerate(lines[: _MAX_TITLE_LINES + 1]):
        if "\t" in line.strip() or _NUMBERED_LINE.match(line):
            return index if len(lines) - index >= max(index, _MIN_NUMBERED_LINES) else 0
    return 0


def _unquote_cell(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if _QUOTED_CELL.fullmatch(cell) else cell


def _join_quoted_lines(numbered_lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Join the lines of each quoted cell that has line breaks. An unclosed quotation mark joins none."""
    pending_lines: list[tuple[int, str]] = []
    for line_number, line in numbered_lines:
        if pending_lines:
            continuation = _CELL_CONTINUATION.fullmatch(line)
            if not continuation or _starts_row(line, pending_lines[0][1]) or len(pending_lines) >= _MAX_CELL_LINES:
                yield from pending_lines
            elif continuation["closing"]:
                line_number = pending_lines[0][0]
                line = "\n".join([*(text for _, text in pending_lines), line])
            else:
                pending_lines.append((line_number, line))
                continue
            pending_lines = []
        if '"' in line and _UNCLOSED_CELL.search(line):
            pending_lines = [(line_number, line)]
        else:
            yield line_number, line
    yield from pending_lines


def _starts_row(line: str, first_line: str) -> bool:
    """Return whether `line` has a number and the same comma or semicolon as `first_line`, which starts a row."""
    match = _NUMBERED_LINE.match(line)
    first_match = _NUMBERED_LINE.match(first_line)
    return bool(match and first_match and match["separator"] and match["separator"] == first_match["separator"])


def _split_cells(line: str, max_split_count: int = -1) -> list[str]:
    """Split `line` at tabs. Quotation marks belong to the text, unless the first of several cells is quoted too.

    Those around a cell with a line break never do.
    """
    cells = line.split("\t", max_split_count)
    if len(cells) > 1 and _QUOTED_CELL.fullmatch(cells[0]):
        return list(map(_unquote_cell, cells))
    return [_unquote_cell(cell) if "\n" in cell else cell for cell in cells]


def _read_sample_lines(source: InputFile) -> list[str]:
    return [line for _, line in _join_quoted_lines(enumerate(source.head_lines[:_SAMPLE_LINES]))]


def _read_sample_rows(source: InputFile) -> list[list[str]]:
    """Return the first tab-separated rows of the most frequent width, or none if the widths are irregular."""
    lines = _read_sample_lines(source)
    rows = [_split_cells(line.rstrip()) for line in lines[_count_title_lines(lines) :]]
    if not rows:
        return []
    width, regular_count = find_commonest_width(rows)
    if regular_count < _MIN_REGULAR_PROPORTION * len(rows):
        return []
    return [row for row in rows if len(row) == width]


def _is_mainly_running_text(texts: list[str]) -> bool:
    return sum(map(is_running_text, texts)) >= _MIN_RUNNING_TEXT_PROPORTION * len(texts)


def _has_ascending_numbers(lines: list[str]) -> bool:
    matches = list(filter(None, map(_NUMBERED_LINE.match, lines)))
    if len(matches) < max(_MIN_NUMBERED_LINES, _MIN_REGULAR_PROPORTION * len(lines)):
        return False
    numbers = [tuple(map(int, re.split("[.:]", match["number"]))) for match in matches]
    step_count = sum(number[-1] + 1 == next_number[-1] for number, next_number in pairwise(numbers))
    if step_count < _MIN_REGULAR_PROPORTION * (len(numbers) - 1):
        return False
    # Numbered tokens with space-separated columns have rows of one width, and restart at each sentence.
    _, regular_count = find_commonest_width([line.split() for line in lines])
    if regular_count == len(lines) and len(set(numbers)) < len(numbers):
        return False
    return _is_mainly_running_text([match["text"] for match in matches])


def _find_text_index(rows: list[list[str]]) -> int:
    """Return the index of the column that has the most words."""
    word_counts = [count_words(" ".join(column)) for column in zip(*rows, strict=True)]
    return word_counts.index(max(word_counts))


def _read_numbered_lines(source: InputFile) -> Iterator[ParsedItem]:
    """Start a document at each numbered line. A line with no number belongs to the previous document."""
    yield Paragraph("", Document(source.path.stem, {}))
    for _, line in _join_quoted_lines(source.iter_numbered_lines()):
        if match := _NUMBERED_LINE.match(line):
            yield Paragraph("", Document(f"{source.path.stem}-{match['number']}", {}))
            line = _unquote_cell(match["text"]) if match["separator"] else match["text"]
        yield from plain_text.build_paragraphs([line])


def _read_columns(source: InputFile, column_count: int, text_index: int, has_ids: bool) -> Iterator[ParsedItem]:
    """Yield each row's document and text. A tab in a text that is in the last column is part of the text."""
    is_text_last = text_index == column_count - 1
    rows = _join_quoted_lines(source.iter_numbered_lines())
    numbered_lines = ((number, line) for number, line in rows if line.strip())
    title_lines = list(islice(numbered_lines, _count_title_lines(_read_sample_lines(source))))
    yield Omission("above the first row", len(title_lines), unit="line")
    for line_number, line in numbered_lines:
        cells = _split_cells(line, text_index if is_text_last else -1)
        if len(cells) <= text_index or any(map(str.strip, cells[column_count:])):
            problem = f"expected {column_count} tab-separated columns, but found {len(cells)}. Correct the line."
            yield BadRowError(source.name, problem, line_number)
            continue
        metadata = {
            f"column{index + 1}": cell.strip()
            for index, cell in enumerate(cells)
            if index != text_index and cell.strip()
        }
        row_id = metadata.pop("column1", "") if has_ids else ""
        yield from report_metadata_text(metadata, _MIN_REPORTED_WORDS)
        yield Paragraph("", Document(f"{source.path.stem}-{row_id or line_number}", metadata))
        yield from plain_text.build_paragraphs([cells[text_index]])
