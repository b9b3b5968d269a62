"""Arrow operations that the token-per-line readers share. They process whole blocks of rows, with no Python loop."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.files.sources import InputFile
from sensetag.records.text.lines import NO_SPACE_SEPARATOR

QUOTED_CELL_PATTERN = r'"(?:[^"]|"")*"'
_SCAN_CHUNK_BYTES = 1 << 19
"""Newlines are searched for in chunks of this size, which fit in the CPU cache."""
_DECODED_PART_BYTES = 1 << 16
"""Text is decoded in small parts, because one emoji makes Python store a whole string in four bytes per character."""


def split_rows(utf8_text: bytes) -> pa.Array:
    """Return the lines of `utf8_text`, each but the last with its newline.

    The array is a view of the bytes, which is faster than Arrow's own split.
    """
    text_bytes = np.frombuffer(utf8_text, np.uint8)
    row_ends = []
    for chunk_start in range(0, len(text_bytes), _SCAN_CHUNK_BYTES):
        chunk = text_bytes[chunk_start : chunk_start + _SCAN_CHUNK_BYTES]
        row_ends.append(np.flatnonzero(chunk == ord("\n")) + (chunk_start + 1))
    offsets = np.concatenate([[0], *row_ends, [len(text_bytes)]], dtype=np.int32)
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(text_bytes))


def _iter_row_blocks(source: InputFile) -> Iterator[tuple[int, pa.Array]]:
    """Yield each block's first line number, and its rows."""
    parts = ((line_number, text.encode()) for line_number, text in source.iter_text_blocks(_DECODED_PART_BYTES))
    part_count = max(1, source.max_chunk_bytes // _DECODED_PART_BYTES)
    for block_parts in batched(parts, part_count, strict=False):
        line_numbers, utf8_texts = zip(*block_parts, strict=True)
        yield line_numbers[0], split_rows(b"\n".join(utf8_texts))


def prefetch_row_blocks(source: InputFile, transform: Callable[[pa.Array], pa.Array]) -> Iterator[tuple[int, pa.Array]]:
    """Yield each block's first line number, and the result of `transform` on its rows.

    A second thread reads and transforms the next block while the caller processes the current one.
    """
    blocks = ((line_number, transform(rows)) for line_number, rows in _iter_row_blocks(source))
    with ThreadPoolExecutor(1) as executor:
        next_block = executor.submit(next, blocks, None)
        while block := next_block.result():
            next_block = executor.submit(next, blocks, None)
            yield block


def unquote_rows(rows: pa.Array, separator: str) -> pa.Array:
    """Convert rows with CSV quoting and `separator` to unquoted, tab-separated rows."""
    if separator != "\t":
        cell_pattern = f'({QUOTED_CELL_PATTERN}|[^"{separator}]*)(?:{separator}|$)'
        rows = pc.replace_substring_regex(rows, cell_pattern, "\\1\t")
    rows = pc.replace_substring_regex(rows, r'"((?:[^"]|"")*)"', r"\1")
    return pc.replace_substring(rows, '""', '"')


def convert_mask_to_numpy(mask: pa.Array) -> np.ndarray:
    """Copy an Arrow boolean array to a numpy one."""
    return mask.to_numpy(zero_copy_only=False)


def match_rows(rows: pa.Array, pattern: str) -> np.ndarray:
    """Return a mask of the rows in which the RE2 expression `pattern` matches."""
    return convert_mask_to_numpy(pc.match_substring_regex(rows, pattern))


def join_types(words: pa.Array, tags: pa.Array | str, lemmas: pa.Array | str) -> pa.Array:
    """Return `word<TAB>tag<TAB>lemma` for each row, with U+FFFD replacing the reserved `NO_SPACE_SEPARATOR`."""
    types = pc.binary_join_element_wise(words, tags, lemmas, "\t")
    return pc.replace_substring(types, NO_SPACE_SEPARATOR, "\ufffd")


def extract_column(
    fields: pa.Array, column_index: int, null_values: tuple[str, ...] = (), default: pa.Array | str = ""
) -> pa.Array:
    """Return one trimmed column of the split rows `fields`, with `default` replacing any of `null_values`."""
    values = pc.utf8_trim_whitespace(pc.list_element(fields, column_index))
    if not null_values:
        return values
    is_null = pc.is_in(values, pa.array(null_values))
    return pc.if_else(is_null, default, values)


def extract_words(fields: pa.Array, column_index: int) -> pa.Array:
    """Return the word column. A token that is only white space, such as a no-break space, becomes `_`."""
    return extract_column(fields, column_index, ("",), default="_")
