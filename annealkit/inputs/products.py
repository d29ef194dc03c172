"""Squared distances by matrix products: |a − b|² = |a|² + |b|² − 2 a·b.

That difference cancels where two rows are much nearer to each other than to the origin, so such
pairs are measured again. Equal rows are then at exactly 0.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from annealkit.inputs.arrays import Booleans, Floats
from annealkit.inputs.sparse_rows import Rows, blocks
from annealkit.inputs.strips import condensed_from

_NEAR = 1e-4  # of |a|² + |b|². A greater square has lost at most four of its sixteen digits
_CROWD = 16  # rows near one row, which then get a product of their own
_STRIP = 256  # rows in one product. More run faster, and repeat more pairs at the diagonal


def squared_lengths(rows: Rows, centred: bool = False) -> Floats:
    """Of each row, less its mean if `centred`, which is for sparse rows."""
    if isinstance(rows, np.ndarray):
        return np.asarray(np.einsum("ij,ij->i", rows, rows))
    (n, width), counts = rows.shape, np.diff(rows.indptr)
    owners = np.arange(n).repeat(counts)
    means = np.bincount(owners, rows.data, n) / width if centred else np.zeros(n)
    stored = np.bincount(owners, np.square(rows.data - means[owners]), n)
    return np.asarray(stored + (width - counts) * means**2)


@dataclass(frozen=True)
class Vectors:
    """Rows, with what each product needs of them."""

    rows: Rows
    lengths: Floats  # squared
    # For sparse rows that stand for themselves less their means: each one's sum over √columns.
    levels: Floats | None

    @classmethod
    def of(cls, rows: Rows, centred: bool = False) -> Self:
        levels = rows.sum(axis=1) / np.sqrt(rows.shape[1]) if centred else None
        return cls(rows, squared_lengths(rows), levels)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, part: slice) -> "Vectors":
        levels = None if self.levels is None else self.levels[part]
        return Vectors(self.rows[part], self.lengths[part], levels)

    @cached_property
    def columns(self) -> Rows:
        return self.rows.T if isinstance(self.rows, np.ndarray) else self.rows.T.tocsr()


def squares_among(vectors: Vectors) -> Floats:
    """All pairs, condensed."""

    def strip(top: int) -> Floats:
        later = vectors[top:] if top else vectors
        return squares_between(later[:_STRIP] if len(later) > _STRIP else later, later, upper=True)

    return condensed_from(map(strip, range(0, len(vectors), _STRIP)), len(vectors))


def squares_between(a: Vectors, b: Vectors, upper: bool = False) -> Floats:
    """From each of `a` to each of `b`. With `upper`, only those above the diagonal are of use."""
    with np.errstate(over="ignore", invalid="ignore"):  # callers refuse what is not finite
        products = a.rows @ b.columns
        squares: Floats = products if isinstance(products, np.ndarray) else products.toarray()
        sizes = np.add.outer(a.lengths, b.lengths)
        squares *= -2
        squares += sizes
        if a.levels is not None and b.levels is not None:
            squares -= np.subtract.outer(a.levels, b.levels) ** 2
        sizes *= _NEAR
        near = squares < sizes
    if upper:
        np.fill_diagonal(near, False)
    if near.any():
        if isinstance(a.rows, np.ndarray):
            _measure_crowds(a.rows, b.rows, near, squares)
        _measure_pairs(a, b, near, squares)
    return squares


def _measure_crowds(a: Floats, b: Floats, near: Booleans, squares: Floats) -> None:
    """Measure each tight, far cluster from one of its own rows, and strike it from `near`."""
    for j in np.flatnonzero(near.sum(axis=0) >= _CROWD):
        if len(left := np.flatnonzero(near[:, j])) >= _CROWD:
            right = np.flatnonzero(near[left[0]])
            crowd = np.ix_(left, right)
            moved = Vectors.of(a[left] - b[j]), Vectors.of(b[right] - b[j])
            squares[crowd], near[crowd] = squares_between(*moved), False


def _measure_pairs(a: Vectors, b: Vectors, near: Booleans, squares: Floats) -> None:
    left, right = near.nonzero()
    width = a.rows.size // len(a) + b.rows.size // len(b)  # a sparse size counts what is stored
    for block in blocks(len(left), width):
        i, j = left[block], right[block]
        squares[i, j] = squared_lengths(a.rows[i] - b.rows[j], centred=a.levels is not None)
