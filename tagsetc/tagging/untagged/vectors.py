"""Turns sparse rows into short vectors, by their principal directions."""

from typing import NamedTuple

import numpy as np

from tagsetc.corpus.columns import Indices
from tagsetc.tagging.crf.hashing import Floats
from tagsetc.tagging.kernels import kernel

# The directions are found in so many rows, which are those of the commonest words.
LEADING_ROWS = 15_000
# The first directions tell the parts of speech apart, and would drown the rest without this.
_WHITENING = 0.15
_ROWS_AT_ONCE = 2000


class Sparse(NamedTuple):
    """A matrix whose cell `rows[i]`, `columns[i]` is `values[i]`."""

    rows: Indices
    columns: Indices
    values: Floats


def normalised(groups: Indices, values: Floats) -> Floats:
    """The values of each group as a vector of length one."""
    return np.asarray(values / np.sqrt(np.bincount(groups, values**2))[groups], np.float32)


def directions(matrix: Sparse, n_columns: int, most: int) -> Floats:
    """A row for each column of the matrix, which has the commonest words first."""
    products = np.zeros((n_columns, n_columns))
    for first in range(0, min(LEADING_ROWS, matrix.rows.max(initial=-1) + 1), _ROWS_AT_ONCE):
        cells = (matrix.rows >= first) & (matrix.rows < first + _ROWS_AT_ONCE)
        block = np.zeros((_ROWS_AT_ONCE, n_columns), np.float32)
        block[matrix.rows[cells] - first, matrix.columns[cells]] = matrix.values[cells]
        products += block.T @ block
    variances, axes = np.linalg.eigh(products)
    kept = np.flatnonzero(variances > 1e-3)[::-1][:most]
    return np.ascontiguousarray(axes[:, kept] * variances[kept] ** -_WHITENING, np.float32)


@kernel
def _add_products(matrix: Sparse, axes: Floats, vectors: Floats) -> None:
    for cell in range(len(matrix.rows)):
        row, column, value = matrix.rows[cell], matrix.columns[cell], matrix.values[cell]
        for axis in range(np.uint64(axes.shape[1])):
            vectors[row, axis] += value * axes[column, axis]


def projected(matrix: Sparse, n_rows: int, axes: Floats) -> Floats:
    """Each row as a vector of length one, or zero if it is empty."""
    vectors = np.zeros((n_rows, axes.shape[1]), np.float32)
    _add_products(matrix, axes, vectors)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + np.float32(1e-9)
    return vectors
