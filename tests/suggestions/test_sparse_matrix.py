"""Tests for the sparse matrix."""

import numpy as np
import pytest

from sensetag.suggestions.methods.sparse_matrix import SparseMatrix

pytestmark = pytest.mark.filterwarnings("error")


def test_sparse_products_equal_dense_products():
    generator = np.random.default_rng(0)
    values = generator.random((40, 30))
    column_densities = np.linspace(0, 1, 30)
    is_nonzero = generator.random((40, 30)) < column_densities
    dense = (values * is_nonzero).astype(np.float32)
    dense[[0, 39]] = 0
    rows, columns = np.nonzero(dense)
    sparse = SparseMatrix(rows=rows, columns=columns, values=dense[dense > 0], row_count=40, column_count=30)
    row_indices = np.array([39, 5, 2])

    assert np.allclose(sparse.compute_dot_products(sparse), dense @ dense.T)
    assert np.allclose(sparse.take_rows(row_indices).compute_dot_products(sparse), dense[row_indices] @ dense.T)
    assert np.allclose(sparse.multiply_dense(dense.T), dense @ dense.T)
    assert np.allclose(sparse.multiply_transposed_by_dense(dense), dense.T @ dense)
