"""A minimal sparse matrix, with the operations that the classifier needs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sensetag.records.vectors import Float32Array

type IntArray = NDArray[np.intp]
type BoolArray = NDArray[np.bool_]

_MAX_SPARSE_COLUMN_ENTRIES = 12
"""A column with more entries than this is multiplied as a dense column."""
_MIN_ROW_NORM = 1e-4


def concatenate_ranges_by_length(starts: IntArray, lengths: IntArray) -> IntArray:
    """Return the concatenation of `range(start, start + length)` for each pair of `starts` and `lengths`."""
    range_offsets = starts - lengths.cumsum() + lengths
    return np.arange(lengths.sum()) + np.repeat(range_offsets, lengths)


def normalize_rows(rows: Float32Array) -> Float32Array:
    """Scale `rows` to unit length. A row that contains only rounding error stays near zero."""
    norms = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / norms.clip(_MIN_ROW_NORM)


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A matrix in coordinate format. Entries are sorted by row, and no cell has two entries."""

    rows: IntArray
    columns: IntArray
    values: Float32Array
    row_count: int
    column_count: int

    @cached_property
    def _row_offsets(self) -> IntArray:
        """The index of each row's first entry, followed by the entry count."""
        return np.searchsorted(self.rows, np.arange(self.row_count + 1))

    def take_rows(self, row_indices: IntArray) -> SparseMatrix:
        """Return a matrix of the rows at `row_indices`, in that order."""
        lengths = np.diff(self._row_offsets)[row_indices]
        entry_indices = concatenate_ranges_by_length(self._row_offsets[row_indices], lengths)
        return SparseMatrix(
            rows=np.repeat(np.arange(len(row_indices)), lengths),
            columns=self.columns[entry_indices],
            values=self.values[entry_indices],
            row_count=len(row_indices),
            column_count=self.column_count,
        )

    def multiply_dense(self, dense: Float32Array) -> Float32Array:
        """Return `self @ dense`."""
        return self._sum_products(dense, self.columns, self.rows, self.row_count)

    def multiply_transposed_by_dense(self, dense: Float32Array) -> Float32Array:
        """Return `self.T @ dense`."""
        return self._sum_products(dense, self.rows, self.columns, self.column_count)

    def _sum_products(
        self, dense: Float32Array, input_rows: IntArray, output_rows: IntArray, output_row_count: int
    ) -> Float32Array:
        """Multiply each entry by its input row of `dense`, and add the product to its output row."""
        output_columns = []
        for dense_column in dense.T.copy():
            products = self.values * dense_column[input_rows]
            output_columns.append(np.bincount(output_rows, weights=products, minlength=output_row_count))
        return np.array(output_columns, np.float32).T

    def compute_dot_products(self, other: SparseMatrix) -> Float32Array:
        """Return `self @ other.T`, where `other` has at most some hundreds of rows."""
        entry_counts = np.bincount(other.columns, minlength=self.column_count)
        is_dense_column = entry_counts > _MAX_SPARSE_COLUMN_ENTRIES
        other_dense = other._densify_columns(is_dense_column)
        self_dense = other_dense if other is self else self._densify_columns(is_dense_column)
        dense_products = self_dense @ other_dense.T

        # Each entry in a sparse column is paired with the few entries that `other` has in that column.
        entry_counts[is_dense_column] = 0
        sparse_entries = np.flatnonzero(~is_dense_column[other.columns])
        column_major_keys = other.columns[sparse_entries] * other.row_count + other.rows[sparse_entries]
        sparse_entries = sparse_entries[np.argsort(column_major_keys)]
        column_offsets = entry_counts.cumsum() - entry_counts
        pair_counts = entry_counts[self.columns]
        paired_entries = sparse_entries[concatenate_ranges_by_length(column_offsets[self.columns], pair_counts)]

        cell_indices = np.repeat(self.rows * other.row_count, pair_counts) + other.rows[paired_entries]
        products = np.repeat(self.values, pair_counts) * other.values[paired_entries]
        sparse_products = np.bincount(cell_indices, weights=products, minlength=dense_products.size)
        return dense_products + sparse_products.reshape(dense_products.shape).astype(np.float32)

    def _densify_columns(self, column_mask: BoolArray) -> Float32Array:
        """Return the columns that `column_mask` selects, as a dense array."""
        dense = np.zeros((self.row_count, int(column_mask.sum())), np.float32)
        entry_indices = np.flatnonzero(column_mask[self.columns])
        dense_column_indices = column_mask.cumsum() - 1
        dense_columns = dense_column_indices[self.columns[entry_indices]]
        dense[self.rows[entry_indices], dense_columns] = self.values[entry_indices]
        return dense


def stack_weighted_blocks(blocks: Sequence[tuple[float, SparseMatrix]]) -> SparseMatrix:
    """Stack (weight, block) pairs horizontally.

    The dot products of the result's rows are the weighted sum of the blocks' dot products.
    """
    shifted_columns = []
    column_count = 0
    for _, block in blocks:
        shifted_columns.append(block.columns + column_count)
        column_count += block.column_count
    columns = np.concatenate(shifted_columns)
    del shifted_columns  # Lowers peak memory.

    rows = np.concatenate([block.rows for _, block in blocks])
    values = np.concatenate([block.values * weight**0.5 for weight, block in blocks])
    row_order = np.argsort(rows, kind="stable")
    _, first_block = blocks[0]
    return SparseMatrix(
        rows=rows[row_order],
        columns=columns[row_order],
        values=values[row_order],
        row_count=first_block.row_count,
        column_count=column_count,
    )
