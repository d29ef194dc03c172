"""All pairs of n points, laid out so that a vectorised pass touches each point equally.

Row k − 1 pairs point i with point (i + k) mod n, for k = 1 … n/2. Coordinates are kept in a *ring*:
one row for each axis, with the first points repeated after the last, so that no vector wraps.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import DTypeLike

from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import (
    LANES,
    Index,
    Vector,
    filled,
    greater,
    lesser,
    load,
    padded,
    root,
    store,
    zeros,
)
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.inputs.dissimilarities import Features
from annealkit.mapping.stress import unit_weight

_ROWS_SAMPLED = 16  # for the typical dissimilarity, which only sets scales and need not be exact
_TILE_BYTES = 24_000  # of coordinates: two such tiles fit a nearest cache of 48 KiB
OFFSETS_AT_ONCE = 4  # `measure` is written out for this many
# Columns, beyond which matrix products are faster than `measure`. On 1,500 rows the two were level
# at 128 and at 256, and products took under half the time at 1,024.
_MEASURED_UP_TO = 128


class Circulant(NamedTuple):
    """Dissimilarities, with a factor on each pair's weight that is 0 in the padding."""

    targets: Reals  # (n // 2, padded n)
    factors: Reals  # likewise, or one row if all pairs count alike
    n: int
    kind: int  # of stress
    unit: float  # a typical dissimilarity
    typical_weight: float  # of a pair at `unit`, with the mean factor
    # Like `targets`, if any distance up to so much beyond a target fits it too: see ordinal.py.
    slacks: Reals | None = None


def empty_rows(n: int, dtype: DTypeLike) -> Reals:
    return zeros((n // 2, padded(n)), dtype)


def circulant(targets: Reals, factors: Reals | None, n: int, kind: int) -> Circulant:
    """Finish a layout, with `factors` None if all pairs count alike. Its points are shuffled, so
    its first rows are a fair sample.
    """
    if factors is None:
        factors = zeros((1, targets.shape[1]), targets.dtype)
        factors[:, :n] = 1
        unit, factor = float(targets[:_ROWS_SAMPLED, :n].mean()), 1.0
    else:
        counted = np.count_nonzero(factors)
        factor = float(factors.sum(dtype=float)) / counted
        unit = float(np.einsum("ij,ij->i", factors, targets).sum(dtype=float)) / (factor * counted)
    unit = unit or 1.0
    return Circulant(targets, factors, n, kind, unit, factor * unit_weight(kind, unit))


def rows_holding(pairs: Circulant, count: float) -> int:
    """How many of the first rows, which are a fair sample, hold so many known pairs, or all."""
    known = np.broadcast_to(np.count_nonzero(pairs.factors, axis=1), len(pairs.targets))
    return min(int(known.cumsum().searchsorted(count)) + 1, len(known))


def count_twins(factors: Reals | None, counts: Floats, dtype: DTypeLike) -> Reals:
    """Weigh each pair by how many pairs of the original objects it stands for."""
    n = len(counts)
    counts = (counts / counts.mean()).astype(dtype)
    if factors is None:
        factors = empty_rows(n, dtype)
        factors[:, :n] = counts
    else:
        factors[:, :n] *= counts
    factors[:, :n] *= sliding_window_view(np.tile(counts, 2), n)[1 : len(factors) + 1]
    return factors


def empty_ring(axes: int, n: int, dtype: DTypeLike) -> Reals:
    # A vector may start at the last point, and `measure` reads a few points further still.
    return zeros((axes, padded(n) + 2 * LANES), dtype)


def ring_of(points: Reals, dtype: DTypeLike) -> Reals:
    """Lay out (n, axes) coordinates."""
    n, axes = points.shape
    ring = empty_ring(axes, n, dtype)
    ring[:, :n] = points.T
    ring[:, n:] = ring[:, np.arange(ring.shape[1] - n) % n]
    return ring


@piece
def around(i: int, n: int) -> int:
    """i mod n, for i below 2n."""
    return i - n if i >= n else i


@piece
def squared_gaps(ring: Reals, axes: int, i: int, j: int) -> Vector:
    """The squared distances of sixteen pairs, from points `i` and `j` on."""
    gap = load(ring, (0, i)) - load(ring, (0, j))
    squares = gap * gap
    for axis in range(1, axes):
        gap = load(ring, (axis, i)) - load(ring, (axis, j))
        squares += gap * gap
    return squares


@piece
def nearest_fit(target: Vector, distance: Vector, slacks: Reals | None, index: Index) -> Vector:
    """The distance that fits, and is nearest to the present one."""
    if slacks is None:
        return target
    return greater(target, lesser(distance, target + load(slacks, index)))


@kernel
def pairs_of_point(values: Reals | None, n: int, rows: int, i: int, out: Reals) -> None:
    """Write point i's targets, factors or slacks, in the order of the points.

    `values` has so many `rows`, or one that serves for all. Pairs beyond them get 0.
    """
    if values is not None:
        for j in range(n):
            out[j] = 0
        for row in range(rows):
            later, earlier = around(i + row + 1, n), around(i + n - row - 1, n)
            stored = min(row, len(values) - 1)
            out[later], out[earlier] = values[stored, i], values[stored, earlier]


def suits_measure(features: Features) -> bool:
    """Whether `measure` is the way to find all pairs among these rows."""
    return features.standardiser is not None and features.rows.shape[1] <= _MEASURED_UP_TO


@kernel
def measure(features: Reals, n: int, targets: Reals, first_offset: int) -> None:
    """Fill the rows of `targets` with Euclidean distances, from a ring of features."""
    axes, width = len(features), targets.shape[1]
    tile = max(_TILE_BYTES // (features.itemsize * axes * LANES), 1) * LANES
    for start in range(0, width, tile):
        # Four offsets at a time share their loads, and their sums do not wait for each other.
        for row in range(0, len(targets), OFFSETS_AT_ONCE):
            for i in range(start, min(start + tile, width), LANES):
                j = around(i + first_offset + row, n)
                a = b = c = d = filled(features, 0)
                for axis in range(axes):
                    here = load(features, (axis, i))
                    gap = here - load(features, (axis, j))
                    a += gap * gap
                    gap = here - load(features, (axis, j + 1))
                    b += gap * gap
                    gap = here - load(features, (axis, j + 2))
                    c += gap * gap
                    gap = here - load(features, (axis, j + 3))
                    d += gap * gap
                for extra, squares in enumerate((a, b, c, d)):
                    if row + extra < len(targets):
                        store(targets, (row + extra, i), root(squares))


@piece
def condensed_position(i: int, j: int, n: int) -> np.uint64:
    """Where SciPy's condensed form keeps a pair. Unsigned, so numba need not test for a negative."""
    a, b = min(i, j), max(i, j)
    return np.uint64((a * (2 * n - a - 3) >> 1) + b - 1)


@kernel
def gather(condensed: Floats, order: Integers, scale: float, out: Reals, first_offset: int) -> None:
    """Fill rows from SciPy's condensed form, where point i is object order[i]."""
    n = len(order)
    for row in range(len(out)):
        for i in range(n):
            other = order[around(i + first_offset + row, n)]
            out[row, i] = scale * condensed[condensed_position(order[i], other, n)]
