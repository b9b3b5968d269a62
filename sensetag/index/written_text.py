"""What an index keeps besides its tokens: the layout of the text as written, and each sentence's annotation.

Both are sparse. An index that needs neither, such as any of format 1, does not have their files.
"""

from collections.abc import Collection
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from sensetag.index.arrays import (
    compute_run_start_mask,
    concatenate_ranges,
    convert_to_numpy_mask,
    mmap_string_array,
    mmap_uint32_array,
)
from sensetag.records.text.layout import FORM_ENTRY_START, decode_forms

LAYOUT_POSITIONS_FILENAME = "layout_positions.u32"
"""The position of each layout entry's token, in ascending order."""
LAYOUT_IDS_FILENAME = "layout.u32"
"""Each layout entry's index in the distinct entries."""
LAYOUT_ENTRIES_FILENAME = "layout.arrow"
EXACT_SPACING_FILENAME = "exact_spacing.u32"
"""The start and stop position of each run of tokens whose spacing must not be inferred."""
ANNOTATION_POSITIONS_FILENAME = "annotation_positions.u32"
"""The first position of each annotated sentence."""
ANNOTATION_CHUNKS_FILENAME = "annotation_chunks.u32"
"""For each chunk: its number of annotations, its compressed size and its size, in bytes."""
ANNOTATION_DATA_FILENAME = "annotations.zstd_chunks"
"""The chunks. Each is a Zstandard frame of the annotations' stop offsets, followed by their UTF-8 text."""
ANNOTATION_CODEC = "zstd"


def _map_optional_array(directory: Path, filenames: Collection[str], filename: str) -> np.ndarray:
    if filename not in filenames:
        return np.empty(0, "<u4")
    return mmap_uint32_array(directory / filename)


class WrittenForms(NamedTuple):
    """The written forms that differ from their token's word, or that cover several tokens."""

    values: pa.Array
    token_counts: np.ndarray
    """For each of `values`, the number of tokens that it covers."""
    entry_ids: np.ndarray
    """For each of `values`, the id of its layout entry."""
    layout: CorpusLayout

    def find_ranges(self, value_mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and the last position of each occurrence of the `values` that `value_mask` selects."""
        token_count_by_id = np.zeros(len(self.layout.entries), np.uint32)
        token_count_by_id[self.entry_ids[value_mask]] = self.token_counts[value_mask]
        if not token_count_by_id.any():
            return np.empty(0, np.uint32), np.empty(0, np.uint32)
        token_counts = token_count_by_id[self.layout.entry_ids]
        is_selected = token_counts > 0
        first_positions = self.layout.positions[is_selected]
        return first_positions, first_positions + token_counts[is_selected] - 1


class CorpusLayout:
    """The layout entries of a corpus, by position."""

    def __init__(self, directory: Path, filenames: Collection[str]) -> None:
        self.positions = _map_optional_array(directory, filenames, LAYOUT_POSITIONS_FILENAME)
        self.entry_ids = _map_optional_array(directory, filenames, LAYOUT_IDS_FILENAME)
        self.entries = pa.array([], pa.string())
        if LAYOUT_ENTRIES_FILENAME in filenames:
            self.entries = mmap_string_array(directory / LAYOUT_ENTRIES_FILENAME)
        self._exact_spacing_bounds = _map_optional_array(directory, filenames, EXACT_SPACING_FILENAME)

    def compute_exact_spacing_mask(self, positions: np.ndarray) -> np.ndarray:
        """Return a mask of the `positions` whose reader knew the spacing."""
        return self._exact_spacing_bounds.searchsorted(positions, "right") % 2 == 1

    def read_layouts(self, starts: np.ndarray, stops: np.ndarray) -> list[str]:
        """Return `Sentence.layout` for each range of positions `start:stop`."""
        if not len(self.positions):
            return [""] * len(starts)
        first_rows = self.positions.searchsorted(starts.astype(np.uint32))
        stop_rows = self.positions.searchsorted(stops.astype(np.uint32))
        rows = concatenate_ranges(first_rows, stop_rows)
        row_counts = stop_rows - first_rows
        token_indices = pc.cast(pa.array(self.positions[rows] - np.repeat(starts, row_counts)), pa.string())
        items = pc.binary_join_element_wise("[", token_indices, ",", self.entries.take(self.entry_ids[rows]), "]", "")
        item_offsets = np.concatenate([[0], np.cumsum(row_counts)]).astype(np.int32)
        return pc.binary_join(pa.ListArray.from_arrays(item_offsets, items), ",").to_pylist()

    def list_written_forms(self) -> WrittenForms:
        """Decode the entries that are written forms."""
        entry_ids = np.flatnonzero(convert_to_numpy_mask(pc.starts_with(self.entries, FORM_ENTRY_START)))
        forms = decode_forms(self.entries.take(entry_ids).to_pylist())
        return WrittenForms(
            values=pa.array([text for text, _ in forms], pa.string()),
            token_counts=np.array([token_count for _, token_count in forms], np.uint32),
            entry_ids=entry_ids,
            layout=self,
        )


class SentenceAnnotations:
    """The annotations of a corpus's sentences, which are decompressed a chunk at a time."""

    def __init__(self, directory: Path, filenames: Collection[str]) -> None:
        self._positions = _map_optional_array(directory, filenames, ANNOTATION_POSITIONS_FILENAME)
        self._chunks = _map_optional_array(directory, filenames, ANNOTATION_CHUNKS_FILENAME).reshape(-1, 3)
        if len(self._positions):
            self._data = pa.memory_map(str(directory / ANNOTATION_DATA_FILENAME)).read_buffer()

    @property
    def is_empty(self) -> bool:
        """Whether no sentence has an annotation."""
        return not len(self._positions)

    @cached_property
    def _chunk_stops(self) -> np.ndarray:
        """The running totals of the chunks' annotation counts, and of their compressed sizes."""
        return np.cumsum(self._chunks[:, :2].T, axis=1, dtype=np.int64)

    def read_annotations(self, starts: np.ndarray) -> list[str]:
        """Return the annotation of the sentence that starts at each of `starts`, or an empty string."""
        distinct_starts = np.sort(starts).astype(np.uint32)
        distinct_starts = distinct_starts[compute_run_start_mask(distinct_starts)]
        rows = self._positions.searchsorted(distinct_starts)
        is_annotated = self._positions.take(rows, mode="clip") == distinct_starts
        rows = rows[is_annotated]
        row_stops, byte_stops = self._chunk_stops
        chunk_indices = row_stops.searchsorted(rows, "right")
        requests = zip(
            distinct_starts[is_annotated].tolist(),
            (rows - row_stops[chunk_indices]).tolist(),
            byte_stops[chunk_indices].tolist(),
            self._chunks[chunk_indices].tolist(),
            strict=True,
        )

        codec = pa.Codec(ANNOTATION_CODEC)
        annotation_by_start = {}
        loaded_byte_stop = 0
        for start, index_from_end, byte_stop, (row_count, compressed_size, size) in requests:
            if byte_stop != loaded_byte_stop:
                chunk = codec.decompress(self._data[byte_stop - compressed_size : byte_stop], size, asbytes=True)
                text_stops = np.frombuffer(chunk, "<u4", row_count)
                text_bounds = [text_stops.nbytes, *text_stops.tolist()]
                loaded_byte_stop = byte_stop
            annotation_by_start[start] = chunk[text_bounds[index_from_end - 1] : text_bounds[index_from_end]].decode()
        return [annotation_by_start.get(start, "") for start in starts.tolist()]
