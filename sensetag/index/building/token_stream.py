"""Stream a corpus's tokens to disk, keeping only its types, sentence starts and documents in memory."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from sensetag.errors import SensetagError
from sensetag.index.arrays import save_string_array, sort_unique_values
from sensetag.index.building.written_text_writer import WrittenTextWriter
from sensetag.records.text.lines import Document
from sensetag.records.text.tokens import TokenBlock

MAX_INDEX_TOKENS = 4_000_000_000
"""Positions are unsigned 32-bit integers. The limit leaves a margin for positions beyond the last token."""
_MIN_FLUSH_WEIGHT = 1 << 20
"""The weight of pending blocks, in types, up to which they are never flushed early."""
_TOKENS_PER_TYPE_WEIGHT = 16
"""The number of pending tokens that have the same weight as one pending type."""
_COLUMN_ID_BYTES = 4


class _PendingBlock(NamedTuple):
    """A block whose types do not have corpus-wide ids yet."""

    types: pa.Array
    type_indices: np.ndarray
    """For each token, its index into `types`."""


class _ColumnWriter:
    """Writes a string for each token: its id to `<name>.u32`, and the distinct strings to `<name>.arrow`.

    The id 0 is the empty string. If no token has another, the files are not created.
    """

    def __init__(self, directory: Path, name: str) -> None:
        self._id_path = directory / f"{name}.u32"
        self._id_by_value: defaultdict[str, int] = defaultdict(count(1).__next__, {"": 0})
        """Looking up a new value assigns it the next id."""

    def write_values(self, values: Sequence[str], value_indices: ArrayLike, first_position: int) -> None:
        """Append the tokens from `first_position`, given as indices into `values`. Skipped tokens get the id 0."""
        ids = np.fromiter(map(self._id_by_value.__getitem__, values), "<u4")
        if len(self._id_by_value) > 1:
            with self._id_path.open("ab") as id_file:
                # Truncating to a larger size pads with zeros.
                id_file.truncate(_COLUMN_ID_BYTES * first_position)
                id_file.write(ids.take(np.asarray(value_indices, np.intp)).data)

    def finish_files(self, token_count: int) -> None:
        """Pad the ids to `token_count`, and write the distinct strings."""
        if len(self._id_by_value) > 1:
            self.write_values((), (), token_count)
            save_string_array(self._id_path.with_suffix(".arrow"), pa.array(list(self._id_by_value), pa.string()))


class TokenStreamWriter:
    """Writes the per-token files of an index, and collects the data for its other files."""

    def __init__(self) -> None:
        self.token_count = 0
        self.types = pa.array([], pa.string())
        """Each distinct `word<TAB>tag<TAB>lemma`, in order of first appearance. A type's id is its index."""
        self.type_counts = np.zeros(0, np.int64)
        self.sentence_starts: list[np.ndarray] = []
        """For each block, the positions at which the input marks the start of a sentence."""
        self.documents_by_position: dict[int, Document] = {}

    def write_blocks(self, blocks: Iterable[TokenBlock], directory: Path) -> None:
        """Write `tokens.u32`, `glued.u32` and the files of any arcs, XPOS tags, layout and annotations in `directory`.

        Arrow keeps no hash table between calls, so assigning ids hashes all the known types again. To amortize
        that cost, blocks are buffered until their weight is twice the number of known types.
        """
        pending_blocks: list[_PendingBlock] = []
        pending_weight = 0
        arc_writer = _ColumnWriter(directory, "arcs")
        xpos_writer = _ColumnWriter(directory, "xpos")
        text_writer = WrittenTextWriter(directory)
        with (directory / "tokens.u32").open("wb") as token_file, (directory / "glued.u32").open("wb") as unspaced_file:
            for block in blocks:
                type_indices = np.asarray(block.type_indices, np.int32)
                if self.token_count + len(type_indices) > MAX_INDEX_TOKENS:
                    raise SensetagError(
                        f"An index holds {MAX_INDEX_TOKENS:,} tokens at most. Index a part of the corpus."
                    )
                pending_blocks.append(_PendingBlock(pa.array(block.types, pa.string()), type_indices))
                pending_weight += len(block.types) + len(type_indices) // _TOKENS_PER_TYPE_WEIGHT
                if pending_weight > max(_MIN_FLUSH_WEIGHT, 2 * len(self.types)):
                    self._flush_blocks(pending_blocks, token_file)
                    pending_blocks.clear()
                    pending_weight = 0
                    pa.default_memory_pool().release_unused()

                arc_writer.write_values(block.arcs, block.token_arcs, self.token_count)
                xpos_writer.write_values(block.xpos_tags, block.token_xpos_tags, self.token_count)
                unspaced_file.write(self._convert_to_positions(block.no_space_offsets).data)
                text_writer.write_block(block, self.token_count, len(type_indices))
                self._record_structure(block)
                self.token_count += len(type_indices)
            self._flush_blocks(pending_blocks, token_file)
        text_writer.write_tables()
        arc_writer.finish_files(self.token_count)
        xpos_writer.finish_files(self.token_count)

        # A document that starts after the last token is empty.
        self.documents_by_position.pop(self.token_count, None)

    def _record_structure(self, block: TokenBlock) -> None:
        self.sentence_starts.append(self._convert_to_positions(block.sentence_starts))
        for offset, document in block.documents:
            self.documents_by_position[self.token_count + offset] = document

    def _flush_blocks(self, blocks: list[_PendingBlock], token_file: BinaryIO) -> None:
        """Assign ids to the types of `blocks`, update `type_counts`, and write each token's type id."""
        # The known types are encoded first, so they keep their ids.
        encoded = pc.dictionary_encode(pa.concat_arrays([self.types, *(block.types for block in blocks)]))
        block_bounds = np.cumsum([len(self.types), *(len(block.types) for block in blocks)])
        self.types = encoded.dictionary
        self.type_counts = np.pad(self.type_counts, (0, len(self.types) - len(self.type_counts)))
        type_ids_by_block = np.split(encoded.indices.to_numpy(), block_bounds)[1:-1]
        for block, type_ids in zip(blocks, type_ids_by_block, strict=True):
            type_indices = block.type_indices.astype(np.intp)
            np.add.at(self.type_counts, type_ids, np.bincount(type_indices, minlength=len(type_ids)))
            token_file.write(type_ids.astype("<u4").take(type_indices).data)

    def _convert_to_positions(self, offsets: ArrayLike) -> np.ndarray:
        """Convert `offsets` in the current block to sorted, distinct corpus positions."""
        return sort_unique_values(np.asarray(offsets, np.int64) + self.token_count).astype("<u4")
