"""Read a CoNLL-U or CoNLL-U Plus file as blocks of whole sentences, in which every token row has the standard form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.errors import BadRowError, InputError
from sensetag.files.sources import InputFile
from sensetag.formats.corpora.conllu import columns
from sensetag.formats.corpora.conllu.columns import RowLayout
from sensetag.formats.corpora.conllu.comments import is_document_comment, is_newdoc_comment
from sensetag.formats.corpora.token_rows import convert_mask_to_numpy, match_rows, prefetch_row_blocks

_SUFFIXES = (".conllu", ".conllup", ".cupt")
_MAX_SENTENCE_ROWS = 10_000
_STANDARD_ROW_PATTERN = (
    rf"^(?:{columns.ID_PATTERN}(?:\t[^\t]+){{5}}\t{columns.HEAD_PATTERN}(?:\t[^\t]+){{3}}|#(?:.*[^\t])?|)$"
)
"""Matches a token row, a comment or a blank row that needs no conversion."""
_TEN_COLUMN_ROW = re.compile(r"[\d.-]+(\t[^\t]*){9}$")
_SENTENCE_COMMENT = re.compile(r'"?#\s*(sent_id|text)\s*=')
_FIRST_WORD_ROW = re.compile(r'\s*"?1"?(-\d+)?\s')
_SPREADSHEET_ROW = re.compile(r'"#|"\d+"\t|#.*\t\t$|.*\t""""\t')


class RawRowBlock(NamedTuple):
    """Consecutive rows as they are in the file, which end at a sentence boundary."""

    file_name: str
    first_line_number: int
    rows: pa.Array
    layout: RowLayout
    declares_columns: bool
    """Whether the first row is a `# global.columns` comment."""


@dataclass
class RowBlock:
    """Rows in the standard form. A row that was removed is blank, so that line numbers stay valid."""

    first_line_number: int
    rows: pa.Array
    errors: list[BadRowError] = field(default_factory=list)
    """One for each malformed row. Its whole sentence was removed."""
    removed_row_count: int = 0
    """The number of token rows in those sentences."""


def matches_format(source: InputFile) -> bool:
    """Return whether the suffix, the first comments or the first token row of `source` are those of CoNLL-U."""
    if source.path.suffix.lower() in _SUFFIXES:
        return True
    has_sentence_comment = False
    for line in source.head_lines:
        if columns.parse_columns_comment(line):
            return True
        if not line.startswith(("#", '"#')):
            return bool(_TEN_COLUMN_ROW.match(line) or (has_sentence_comment and _FIRST_WORD_ROW.match(line)))
        has_sentence_comment |= bool(_SENTENCE_COMMENT.match(line))
    return False


def iter_raw_blocks(source: InputFile) -> Iterator[RawRowBlock]:
    """Yield the rows of `source`. Each `# global.columns` comment starts a block: files are often concatenated."""
    layout = RowLayout(has_quoted_cells=any(map(_SPREADSHEET_ROW.match, source.head_lines)))
    for first_line_number, rows in _iter_whole_sentences(source):
        start = 0
        declares_columns = False
        for row_index, column_names in _find_column_declarations(rows):
            if row_index > start:
                yield RawRowBlock(
                    source.name, first_line_number + start, rows[start:row_index], layout, declares_columns
                )
            if "FORM" not in column_names or len(set(column_names)) < len(column_names):
                problem = "global.columns must name a FORM column, and no column twice. Correct the comment."
                raise InputError(source.name, problem, first_line_number + row_index)
            layout = layout._replace(column_names=column_names)
            start = row_index
            declares_columns = True
        yield RawRowBlock(source.name, first_line_number + start, rows[start:], layout, declares_columns)


def _find_column_declarations(rows: pa.Array) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Yield the row index and the column names of each `# global.columns` comment."""
    # Most rows start with a digit, and two comparisons exclude them faster than the pattern does.
    row_indices = np.flatnonzero(convert_mask_to_numpy(pc.or_(pc.less(rows, "0"), pc.greater(rows, ":"))))
    is_declaration = match_rows(rows.take(row_indices), r'(?i)^[\x{feff} "]*# *global\.columns')
    for row_index in row_indices[is_declaration].tolist():
        column_names = columns.parse_columns_comment(rows[row_index].as_py())
        if column_names is not None:
            yield row_index, column_names


def _iter_whole_sentences(source: InputFile) -> Iterator[tuple[int, pa.Array]]:
    """Yield rows that end at a sentence boundary, with the first one's line number."""
    pending_rows = pa.array([], pa.string())
    pending_line_number = 1
    for _, new_rows in prefetch_row_blocks(source, lambda rows: pc.ascii_rtrim(rows, " \n")):
        rows = pa.concat_arrays([pending_rows, new_rows])
        boundary = _find_last_sentence_boundary(rows)
        if boundary:
            yield pending_line_number, rows[:boundary]
        pending_rows = rows[boundary:]
        pending_line_number += boundary
    if len(pending_rows):
        yield pending_line_number, pending_rows


def _find_last_sentence_boundary(rows: pa.Array) -> int:
    """Return the index after the last blank row, or 0 if there is none.

    To bound memory, a long run with no blank row is split before the last word whose id is 1, or else at its end.
    """
    start = max(0, len(rows) - _MAX_SENTENCE_ROWS)
    blank_indices = np.flatnonzero(match_rows(rows[start:], r"^\s*$"))
    if len(blank_indices):
        return start + int(blank_indices[-1]) + 1
    if not start:
        return 0
    first_word_indices = np.flatnonzero(convert_mask_to_numpy(pc.starts_with(rows[1:], "1\t"))) + 1
    if len(first_word_indices):
        return int(first_word_indices[-1])
    return len(rows)


def standardize_block(raw_block: RawRowBlock) -> RowBlock:
    """Convert the rows to the standard form, and remove each sentence that has a malformed row."""
    rows = raw_block.rows
    if raw_block.declares_columns:
        rows = pa.concat_arrays([pa.array([""]), rows[1:]])
    block = RowBlock(raw_block.first_line_number, rows)
    if raw_block.layout == RowLayout() and match_rows(rows, _STANDARD_ROW_PATTERN).all():
        return block

    lines = [_clean_line(line, raw_block.layout) for line in rows.to_pylist()]
    # The comments of removed sentences that describe their document, which must not be lost.
    document_comment_indices: list[int] = []
    for line_indices in _split_sentences(lines, raw_block.layout):
        if any(is_newdoc_comment(lines[index]) for index in line_indices):
            _clear_lines(lines, document_comment_indices)
        errors = _convert_sentence(raw_block, lines, line_indices)
        if errors:
            block.errors += errors
            block.removed_row_count += sum(not lines[index].startswith("#") for index in line_indices)
            document_comment_indices += [index for index in line_indices if is_document_comment(lines[index])]
            _clear_lines(lines, [index for index in line_indices if not is_document_comment(lines[index])])
        else:
            document_comment_indices = []
    block.rows = pa.array(lines, pa.string())
    return block


def _clear_lines(lines: list[str], line_indices: list[int]) -> None:
    for index in line_indices:
        lines[index] = ""


def _clean_line(line: str, layout: RowLayout) -> str:
    """Remove quoting, a byte order mark, indentation by spaces, and the padding of comments and blank rows."""
    line = line.lstrip("\ufeff ")
    if layout.has_quoted_cells and '"' in line:
        line = columns.unquote_cells(line)
    if not line.strip() or _is_comment(line, layout):
        return line.rstrip()
    return line


def _is_comment(line: str, layout: RowLayout) -> bool:
    """Return whether `line` is a comment. Where FORM is the first column, a word such as `#tag` is not one."""
    if not line.startswith("#"):
        return False
    if layout.column_names[0] == "ID":
        return True
    return len(layout.column_names) == 1 or line.rstrip().count("\t") != len(layout.column_names) - 1


def _split_sentences(lines: list[str], layout: RowLayout) -> Iterator[range]:
    """Yield the line indices of each sentence. Where a blank row is missing, a comment or the id 1 starts one."""
    has_leading_ids = layout.column_names[0] == "ID"
    start = 0
    has_words = False
    for index, line in enumerate(lines):
        is_comment = _is_comment(line, layout)
        is_first_row = is_comment or (has_leading_ids and _FIRST_WORD_ROW.match(line))
        if not line or (has_words and is_first_row):
            if index > start:
                yield range(start, index)
            start = index if line else index + 1
            has_words = False
        if line and not is_comment and not line.startswith(("1-", "0.")):
            has_words = True
    if start < len(lines):
        yield range(start, len(lines))


def _convert_sentence(raw_block: RawRowBlock, lines: list[str], line_indices: range) -> list[BadRowError]:
    """Convert one sentence's token rows in place. Return an error for each malformed one."""
    errors = []
    word_count = 0
    for index in line_indices:
        if _is_comment(lines[index], raw_block.layout):
            continue
        word_count += 1
        try:
            lines[index] = "\t".join(columns.convert_token_row(lines[index], raw_block.layout.column_names, word_count))
        except ValueError as error:
            problem = f"{error} Correct the row."
            errors.append(BadRowError(raw_block.file_name, problem, raw_block.first_line_number + index))
    return errors
