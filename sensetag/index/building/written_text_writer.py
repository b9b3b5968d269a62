"""Write the files that `index.written_text` reads."""

from collections import defaultdict
from itertools import count
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from sensetag.index import written_text
from sensetag.index.arrays import save_string_array, save_uint32_array
from sensetag.records.text.tokens import TokenBlock

_ANNOTATIONS_PER_CHUNK = 16
"""A larger chunk compresses better, but reading one annotation decompresses its whole chunk."""


class WrittenTextWriter:
    """Appends each block's layout and annotations to their files, which are created only if they are needed."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._id_by_entry: defaultdict[str, int] = defaultdict(count().__next__)
        self._exact_spacing_bounds: list[int] = []

    def write_block(self, block: TokenBlock, first_position: int, token_count: int) -> None:
        """Write the data of `block`, whose `token_count` tokens start at `first_position`."""
        if block.has_exact_spacing:
            bounds = self._exact_spacing_bounds
            if bounds and bounds[-1] == first_position:
                bounds[-1] += token_count
            else:
                bounds += [first_position, first_position + token_count]
        if block.layout:
            self._write_layout(block, first_position)
        if len(block.annotations):
            self._write_annotations(block, first_position)

    def write_tables(self) -> None:
        """Write the files that depend on all the blocks."""
        if self._id_by_entry:
            entries = pa.array(list(self._id_by_entry), pa.string())
            save_string_array(self._directory / written_text.LAYOUT_ENTRIES_FILENAME, entries)
        if self._exact_spacing_bounds:
            bounds = np.array(self._exact_spacing_bounds)
            save_uint32_array(self._directory / written_text.EXACT_SPACING_FILENAME, bounds)

    def _append_integers(self, filename: str, values: ArrayLike) -> None:
        with (self._directory / filename).open("ab") as file:
            file.write(np.asarray(values).astype("<u4").tobytes())

    def _write_layout(self, block: TokenBlock, first_position: int) -> None:
        offsets = np.array([offset for offset, _ in block.layout], np.int64)
        entry_ids = np.array([self._id_by_entry[entry] for _, entry in block.layout])
        order = np.argsort(offsets, kind="stable")
        self._append_integers(written_text.LAYOUT_POSITIONS_FILENAME, offsets[order] + first_position)
        self._append_integers(written_text.LAYOUT_IDS_FILENAME, entry_ids[order])

    def _write_annotations(self, block: TokenBlock, first_position: int) -> None:
        annotations = pa.array(block.annotations, pa.string())
        _, offset_buffer, text_buffer = annotations.buffers()
        text_bounds = np.frombuffer(offset_buffer, np.int32)[annotations.offset :][: len(annotations) + 1]
        text = memoryview(text_buffer or b"")
        codec = pa.Codec(written_text.ANNOTATION_CODEC)
        chunk_rows = []
        with (self._directory / written_text.ANNOTATION_DATA_FILENAME).open("ab") as data_file:
            for first_row in range(0, len(annotations), _ANNOTATIONS_PER_CHUNK):
                bounds = text_bounds[first_row : first_row + _ANNOTATIONS_PER_CHUNK + 1]
                text_stops = (bounds[1:] - bounds[0] + bounds[1:].nbytes).astype("<u4")
                chunk = text_stops.tobytes() + text[bounds[0] : bounds[-1]]
                compressed_size = data_file.write(codec.compress(chunk))
                chunk_rows.append((len(text_stops), compressed_size, len(chunk)))
        self._append_integers(written_text.ANNOTATION_CHUNKS_FILENAME, chunk_rows)
        positions = np.asarray(block.annotation_offsets, np.int64) + first_position
        self._append_integers(written_text.ANNOTATION_POSITIONS_FILENAME, positions)
