"""Distances from a pattern to sixteen centres at once, and each pattern's nearest centre."""

import math

import numpy as np
from numpy.typing import DTypeLike

from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import (
    LANES,
    Vector,
    filled,
    first_at_most,
    least,
    load,
    padded,
    zeros,
)
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import (
    Floats,
    Integers,
    Reals,
    exact_unit,
    fits_float32,
    in_unit,
    read_only,
)

# A thread takes about so many coordinates' work at a time. Less shares it more evenly, and costs
# more calls. Each row also counts for a fixed overhead, so that few centres do not make huge
# pieces.
_WORK_IN_A_PIECE, _ROW_OVERHEAD = 30_000_000, 200


def in_blocks(centres: Reals, dtype: DTypeLike) -> Reals:
    """Lay centres out as (block, axis, lane). The last one fills the padding."""
    k, axes = centres.shape
    blocks = zeros((padded(k) // LANES, axes, LANES), dtype)
    repeated = centres[np.minimum(np.arange(padded(k)), k - 1)]
    blocks[:] = repeated.reshape(-1, LANES, axes).transpose(0, 2, 1)
    return blocks


@piece
def squared_distances(blocks: Reals, block: int, rows: Reals, i: int) -> Vector:
    """From rows[i] to a block's centres. Unsigned indices spare numba's test for negative ones."""
    axes, axis = rows.shape[1], 0
    a = b = c = d = filled(blocks, 0)
    while axis + 4 <= axes:  # four sums, so that none waits for another
        gap = load(blocks, (block, axis, 0)) - rows[np.uint64(i), np.uint64(axis)]
        a += gap * gap
        gap = load(blocks, (block, axis + 1, 0)) - rows[np.uint64(i), np.uint64(axis + 1)]
        b += gap * gap
        gap = load(blocks, (block, axis + 2, 0)) - rows[np.uint64(i), np.uint64(axis + 2)]
        c += gap * gap
        gap = load(blocks, (block, axis + 3, 0)) - rows[np.uint64(i), np.uint64(axis + 3)]
        d += gap * gap
        axis += 4
    while axis < axes:
        gap = load(blocks, (block, axis, 0)) - rows[np.uint64(i), np.uint64(axis)]
        a += gap * gap
        axis += 1
    return (a + b) + (c + d)


def nearest_centres(rows: Reals, centres: Reals, threads: Threads) -> tuple[Integers, Floats]:
    """Return each row's nearest centre, the first of equals, and its squared distance."""
    labels, squares = np.zeros(len(rows), np.int64), np.full(len(rows), math.inf)
    offer_centres(rows, centres, 0, labels, squares, threads)
    return labels, squares


def offer_centres(
    rows: Reals, centres: Reals, first: int, labels: Integers, squares: Floats, threads: Threads
) -> None:
    """Relabel the rows that are nearer than `squares` to one of these, numbered from `first`."""
    blocks = in_blocks(centres, rows.dtype)

    def assign(bounds: tuple[int, int]) -> None:
        part = slice(*bounds)
        _assign(read_only(rows[part]), blocks, first, labels[part], squares[part])

    threads.map(assign, pieces(len(rows), _WORK_IN_A_PIECE / (blocks.size + _ROW_OVERHEAD)))


@kernel
def _assign(rows: Reals, blocks: Reals, first: int, labels: Integers, squares: Floats) -> None:
    for i in range(len(rows)):
        best, label = squares[i], labels[i]
        for block in range(len(blocks)):
            distances = squared_distances(blocks, block, rows, i)
            nearest = least(distances)
            lane = first_at_most(distances, nearest)
            label = first + block * LANES + lane if nearest < best else label
            best = min(best, nearest)
        labels[i], squares[i] = label, best


def _in_one_unit(rows: Reals, centres: Reals) -> tuple[Floats, Floats, float]:
    """Both in a unit at which no square overflows, and that unit."""
    scale = float(np.abs(centres).max()) or 1.0
    if rows.dtype != centres.dtype or not fits_float32(scale):
        rows, centres = rows.astype(np.float64, copy=False), centres.astype(np.float64)
    unit = exact_unit(scale)
    return in_unit(rows, unit), in_unit(centres, unit), unit


def nearest_in_any_unit(rows: Reals, centres: Reals, n_jobs: int | None) -> tuple[Integers, Floats]:
    """As `nearest_centres`, for a user's own numbers."""
    rows, centres, unit = _in_one_unit(rows, centres)
    with Threads(n_jobs) as threads:
        labels, squares = nearest_centres(rows, centres, threads)
    return labels, squares * unit * unit
