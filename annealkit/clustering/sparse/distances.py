"""Squared distances from sparse rows to dense centres."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats, Integers, Reals

_VALUES_IN_A_PIECE = 500_000  # of rows by centres, or of rows that are written out
# A square below this share of the two squared lengths has lost half its digits.
_CANCELLED = 1e-8


def squared_distances(rows: csr_array, centres: Reals, threads: Threads) -> Floats:
    """In the shape (rows, centres)."""
    squares, measure = np.empty((rows.shape[0], len(centres))), _Measure(centres)

    def of_piece(bounds: tuple[int, int]) -> None:
        squares[slice(*bounds)] = measure(rows[slice(*bounds)])

    threads.map(of_piece, pieces(rows.shape[0], _VALUES_IN_A_PIECE / len(centres)))
    return squares


def nearest_centres(rows: csr_array, centres: Reals, threads: Threads) -> tuple[Integers, Floats]:
    """Return each row's nearest centre, and its squared distance."""
    measure = _Measure(centres)

    def of_piece(bounds: tuple[int, int]) -> tuple[Integers, Floats]:
        squares = measure(rows[slice(*bounds)])
        return squares.argmin(axis=1), squares.min(axis=1)

    found = threads.map(of_piece, pieces(rows.shape[0], _VALUES_IN_A_PIECE / len(centres)))
    return np.concatenate([each[0] for each in found]), np.concatenate([each[1] for each in found])


class _Measure:
    """By products, except for a row that is close to a centre, beside their lengths."""

    def __init__(self, centres: Reals) -> None:
        self._by_column = np.ascontiguousarray(centres.T, np.float64)
        self._lengths = np.einsum("ij,ij->j", self._by_column, self._by_column)

    def __call__(self, rows: csr_array) -> Floats:
        rows = rows.astype(np.float64, copy=False)
        lengths = rows.power(2).sum(axis=1)[:, None] + self._lengths
        squares: Floats = lengths - 2 * (rows @ self._by_column)
        close = squares < _CANCELLED * lengths
        for label in np.flatnonzero(close.any(axis=0)):
            # Only the centre's own columns are written out. In the others the rows stand alone.
            which, inside = np.flatnonzero(close[:, label]), self._by_column[:, label] != 0
            outside = rows[which].power(2) @ ~inside
            centre, near = self._by_column[inside, label][None], rows[which][:, inside]
            for start, stop in pieces(len(which), _VALUES_IN_A_PIECE / max(centre.size, 1)):
                gaps = cdist(near[start:stop].toarray(), centre, "sqeuclidean")[:, 0]
                squares[which[start:stop], label] = gaps + outside[start:stop]
        return squares
