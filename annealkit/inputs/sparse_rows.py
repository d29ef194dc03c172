"""Rows that are dense or sparse, and what is done with sparse ones to keep them so."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, sparray, spmatrix

from annealkit.compiling.threads import pieces
from annealkit.inputs.arrays import Floats, Integers, Standardiser
from annealkit.inputs.duplicates import RowIndex, groups_from

# Sparse rows are always as `compressed` leaves them, so equal rows hold equal bytes.
Rows: TypeAlias = Floats | csr_array

VALUES_AT_ONCE = 2**19  # that are made dense: 4 MB
# A column that is emptier is left uncentred. Its median is 0, and centring would fill it.
_CENTRED_FROM = 0.25


def compressed(rows: Floats | sparray | spmatrix) -> csr_array:
    """A float64 copy, with its entries in order, and none repeated or 0."""
    copy = csr_array(rows, dtype=np.float64, copy=True)
    copy.sum_duplicates()
    copy.eliminate_zeros()
    return copy


def with_values(rows: csr_array, values: Floats) -> csr_array:
    """The same entries with other values."""
    return compressed(csr_array((values, rows.indices, rows.indptr), rows.shape))


def dense(rows: Rows) -> Floats:
    return rows if isinstance(rows, np.ndarray) else np.asarray(rows.toarray())


def blocks(length: int, width: int) -> Iterator[slice]:
    """Cut `length` rows of this width into blocks that are small when dense."""
    return (slice(*part) for part in pieces(length, VALUES_AT_ONCE / max(width, 1)) if length)


def extremes(rows: Rows, axis: int) -> tuple[Floats, Floats]:
    """The least and the greatest values along an axis."""
    return dense(rows.min(axis=axis)).ravel(), dense(rows.max(axis=axis)).ravel()


def standardiser_of(rows: Rows) -> Standardiser:
    if isinstance(rows, np.ndarray):
        return Standardiser.of(rows)
    n, width = rows.shape
    centre = np.zeros(width)
    full = np.flatnonzero(np.bincount(rows.indices, minlength=width) >= _CENTRED_FROM * n)
    columns = rows[:, full].tocsc()
    for block in blocks(len(full), n):
        centre[full[block]] = Standardiser.of(columns[:, block].toarray()).centre
    low, high = extremes(rows, axis=0)
    return Standardiser.of(np.array([low, centre, high]))  # whose median is the centre


def standardised(rows: Rows, by: Standardiser) -> Rows:
    if isinstance(rows, np.ndarray):
        return by.apply(rows)
    moved = rows - csr_array(np.ones((rows.shape[0], 1))) @ csr_array(by.centre[None])
    return with_values(moved, moved.data / by.scale)


def on_grid(rows: Rows, cell: float) -> Rows:
    """Round each value to a whole number of cells."""
    if isinstance(rows, np.ndarray):
        return np.round(rows / cell)
    return with_values(rows, np.round(rows.data / cell))


class SparseRowIndex:
    """As `RowIndex`, for sparse rows."""

    def __init__(self, rows: csr_array) -> None:
        self._first: dict[bytes, int] = {}
        leaders = [self._first.setdefault(key, i) for i, key in enumerate(_keys(rows))]
        self.groups = groups_from(np.array(leaders, np.int64))

    def find(self, queries: csr_array) -> Integers:
        """Return the first row that equals each query, or −1."""
        return np.array([self._first.get(key, -1) for key in _keys(queries)], np.int64)


def index_of(rows: Rows) -> RowIndex | SparseRowIndex:
    return RowIndex(rows) if isinstance(rows, np.ndarray) else SparseRowIndex(rows)


def _keys(rows: csr_array) -> Iterator[bytes]:
    columns = rows.indices.astype(np.int64)
    for start, stop in zip(rows.indptr[:-1], rows.indptr[1:], strict=True):
        yield columns[start:stop].tobytes() + rows.data[start:stop].tobytes()
