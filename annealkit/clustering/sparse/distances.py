"""Squared distances from sparse rows to dense centres."""

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from annealkit.clustering.sparse.rows import in_columns
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats, Integers, Reals

_VALUES_IN_A_PIECE = 500_000  # of rows by centres, or of rows that are written out
# A square below this share of the two squared lengths has lost half its digits.
_CANCELLED = 1e-8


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
        """Only the columns that these rows use are laid out, as hashed text has a million."""
        few = rows.nnz < rows.shape[1]
        used = np.unique(rows.indices) if few else np.arange(rows.shape[1])
        self._centres, self._used = centres, used if few and len(used) else None
        chosen = centres if self._used is None else centres[:, used]
        self._by_column = np.ascontiguousarray(chosen.T, np.float64)
        self._lengths = np.einsum("ij,ij->i", centres, centres, dtype=np.float64)

    def __call__(self, rows: csr_array) -> Floats:
        lengths = rows.power(2).sum(axis=1)[:, None] + self._lengths
        narrow = rows if self._used is None else in_columns(rows, self._used)
        squares: Floats = lengths - 2 * (narrow @ self._by_column)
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
