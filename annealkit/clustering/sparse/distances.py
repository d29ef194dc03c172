"""Squared distances from sparse rows to dense centres."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats, Integers, Reals

_VALUES_IN_A_PIECE = 500_000  # of rows by centres, or of rows that are written out
# A square below this share of the two squared lengths has lost half its digits.
_CANCELLED = 1e-8
# Laying the centres out by column pays from so many values for each. Hashed text has far fewer.
_VALUES_FOR_EACH_COLUMN = 4


def squared_distances(rows: csr_array, centres: Reals, threads: Threads) -> Floats:
    """In the shape (rows, centres)."""
    squares, measure = np.empty((rows.shape[0], len(centres))), _Measure(centres, rows)

    def of_piece(bounds: tuple[int, int]) -> None:
        squares[slice(*bounds)] = measure(rows[slice(*bounds)])

    threads.map(of_piece, pieces(rows.shape[0], _VALUES_IN_A_PIECE / len(centres)))
    return squares


def nearest_centres(rows: csr_array, centres: Reals, threads: Threads) -> tuple[Integers, Floats]:
    """Return each row's nearest centre, and its squared distance."""
    measure = _Measure(centres, rows)

    def of_piece(bounds: tuple[int, int]) -> tuple[Integers, Floats]:
        squares = measure(rows[slice(*bounds)])
        return squares.argmin(axis=1), squares.min(axis=1)

    found = threads.map(of_piece, pieces(rows.shape[0], _VALUES_IN_A_PIECE / len(centres)))
    return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])


class _Measure:
    """By products, except for a row that is close to a centre, beside their lengths."""

    def __init__(self, centres: Reals, rows: csr_array) -> None:
        self._centres = centres
        self._lengths = np.array([each @ each for each in self._each_centre()])
        many = rows.nnz > _VALUES_FOR_EACH_COLUMN * rows.shape[1]
        self._by_column = np.ascontiguousarray(centres.T, np.float64) if many else None

    def _each_centre(self) -> Iterator[Floats]:
        return (centre.astype(np.float64, copy=False) for centre in self._centres)

    def __call__(self, rows: csr_array) -> Floats:
        lengths = rows.power(2).sum(axis=1)[:, None] + self._lengths
        if self._by_column is None:
            products = np.transpose([rows @ centre for centre in self._each_centre()])
        else:
            products = rows @ self._by_column
        squares: Floats = lengths - 2 * products
        close = squares < _CANCELLED * lengths
        for label in np.flatnonzero(close.any(axis=0)):
            # Only the centre's own columns are written out. In the others the rows stand alone.
            which, inside = np.flatnonzero(close[:, label]), self._centres[label] != 0
            outside = rows[which].power(2) @ ~inside
            centre, near = self._centres[label, None][:, inside], rows[which][:, inside]
            for start, stop in pieces(len(which), _VALUES_IN_A_PIECE / max(centre.size, 1)):
                gaps = cdist(near[start:stop].toarray(), centre, "sqeuclidean")[:, 0]
                squares[which[start:stop], label] = gaps + outside[start:stop]
        return squares
