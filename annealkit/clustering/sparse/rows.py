"""Sparse rows in the form that the search needs."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, sparray, spmatrix
from scipy.spatial.distance import cdist

from annealkit.inputs.arrays import Floats, Integers

# A column with values so far above the usual ones would leave the others few digits in a sum of
# squares. The few largest such columns are written out, and measured by their differences.
_LARGE, _MOST_LARGE = 1e3, 8


def as_rows(matrix: sparray | spmatrix) -> csr_array:
    """A float64 copy, with each value once and none that is 0."""
    rows = csr_array(matrix, dtype=np.float64, copy=True)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


class Parted(NamedTuple):
    """Rows at the same distances from each other, in the columns that they use."""

    small: csr_array
    large: Floats  # (n, a few)

    @classmethod
    def of(cls, given: csr_array) -> Self:
        counts = np.bincount(given.indices, minlength=given.shape[1])
        rows = given[:, np.flatnonzero(counts)] if counts.any() else csr_array((given.shape[0], 1))
        if (full := counts[counts > 0] == rows.shape[0]).any():  # these may hold an offset
            rows.data -= (rows[[0]].toarray()[0] * full)[rows.indices]
        sizes = np.abs(rows.data)
        some = sizes[:: len(sizes) // 1000 + 1]
        usual = np.quantile(some[some > 0], 0.1) if some.any() else 0.0
        greatest = np.zeros(rows.shape[1])
        np.maximum.at(greatest, rows.indices[far := sizes > _LARGE * usual], sizes[far])
        chosen = np.flatnonzero(greatest)
        chosen = chosen[np.argsort(-greatest[chosen], kind="stable")[:_MOST_LARGE]]
        if not len(chosen):
            return cls(rows, np.zeros((rows.shape[0], 0)))
        large = np.ascontiguousarray(rows[:, chosen].toarray())
        rows.data[np.isin(rows.indices, chosen)] = 0
        return cls(rows, large)

    def among(self, some: Integers) -> Self:
        return type(self)(self.small[some], self.large[some])

    def signatures(self) -> Floats:
        """A few numbers for each row: the same for equal rows, and hardly for others."""
        directions = np.random.default_rng(0).random((self.small.shape[1], 2))
        return np.hstack([self.small @ directions, self.large])

    def distances(self) -> Callable[[Integers], Floats]:
        """Return what gives the distances from some rows to all."""
        small, large = self
        lengths, by_column = small.power(2).sum(axis=1), small.T.tocsr()

        def distances_from(some: Integers) -> Floats:
            squares = lengths[some, None] + lengths - 2 * (small[some] @ by_column).toarray()
            if large.size:
                squares += cdist(large[some], large, "sqeuclidean")
            return np.asarray(np.sqrt(np.maximum(squares, 0)))

        return distances_from
