"""Each row's nearest centre, and its distances to all, with what the products lose made good."""

import math

import numpy as np

from annealkit.clustering.wide.products import (
    Frame,
    Products,
    exact_square,
    product_pieces,
    product_threads,
)
from annealkit.compiling import kernel
from annealkit.compiling.lanes import LANES, filled, first_at_most, least, lesser, load, store
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, Reals, read_only

_ROUNDING, _UNDERFLOW = 2.0**-24, 2.0**-126  # float32's
_OTHER_ROUNDINGS = 8  # a margin for centring, conversion and the last sums
_OVERFLOWING = 1e37  # a norm's square from which float32's products may overflow
# A square above this share of ‖c‖² has lost at most about two of float32's digits, or four of
# float64's. Nearer pairs are measured exactly.
_NEAR_IN_FLOAT32, _NEAR_IN_FLOAT64 = 1e-2, 1e-4


def nearest_wide(rows: Reals, centres: Reals, n_jobs: int | None = None) -> tuple[Integers, Floats]:
    """Return each row's nearest centre, the first of equals, and its squared distance in float64.

    >>> nearest_wide(np.array([[1.0, 0.0], [7.0, 0.0]]), np.array([[9.0, 0.0], [0.0, 0.0]]))
    (array([1, 0]), array([1., 4.]))
    """
    frame = Frame.of(centres, rows.dtype)
    with product_threads(n_jobs) as threads:
        labels, squares = nearest_in_frame(rows, centres, frame, threads)
    with np.errstate(over="ignore"):
        return labels, squares / frame.scale / frame.scale


def nearest_in_frame(
    rows: Reals, centres: Reals, frame: Frame, threads: Threads
) -> tuple[Integers, Floats]:
    """As `nearest_wide`, but the squares are left in the frame's unit."""
    scaled = np.multiply(centres, frame.scale, dtype=np.float64, order="C")
    products = Products.of(frame, scaled)
    labels, squares = np.empty(len(rows), np.int64), np.empty(len(rows))
    # The norms, and the product, are each wrong by at most d roundings of ‖x‖² + ‖c‖².
    steps = 2 * rows.shape[1] + _OTHER_ROUNDINGS
    sure = np.float32(1 - steps * _ROUNDING)
    floors = products.norms * sure - np.float32(steps * _UNDERFLOW)

    def assign(part: slice) -> None:
        some = read_only(np.ascontiguousarray(rows[part]))
        bounds, norms = products.times(some)
        _assign(
            some, frame.scale, scaled, bounds, norms * sure, floors, labels[part], squares[part]
        )

    threads.map(assign, product_pieces(len(rows), centres))
    return labels, squares


@kernel
def _assign(
    rows: Reals,
    scale: float,
    centres: Floats,
    bounds: Reals,
    row_floors: Reals,
    centre_floors: Reals,
    labels: Integers,
    squares: Floats,
) -> None:
    """Turn the products into lower bounds, and measure each centre that its bound leaves open."""
    greatest = 0.0
    for label in range(len(centres)):
        greatest = max(greatest, centre_floors[label])
    for i in range(len(rows)):
        usable, lowest = row_floors[i] + greatest < _OVERFLOWING, filled(bounds, math.inf)
        for block in range(0, bounds.shape[1], LANES):
            bound = load(bounds, (i, block)) + load(centre_floors, block) + row_floors[i]
            bound = bound if usable else filled(bounds, 0)
            store(bounds, (i, block), bound)
            lowest = lesser(lowest, bound)
        # The centre of the least bound is usually the only one that needs measuring.
        label, best, reach = 0, math.inf, float(least(lowest))
        for _ in range(2):
            for block in range(0, bounds.shape[1], LANES):
                lane = first_at_most(load(bounds, (i, block)), reach)
                for other in range(block + lane, min(block + LANES, len(centres))):
                    if bounds[i, other] <= reach:
                        bounds[i, other] = math.inf
                        square = exact_square(rows, i, scale, centres, other)
                        if square < best or (square == best and other < label):
                            label, best = other, square
            reach = best
        labels[i], squares[i] = label, best


def distances_wide(rows: Reals, centres: Reals, n_jobs: int | None = None) -> Reals:
    """Return each row's distance to each centre, in the rows' precision.

    >>> distances_wide(np.array([[3.0, 4.0]]), np.array([[0.0, 0.0], [3.0, 4.0]]))
    array([[5., 0.]])
    """
    frame = Frame.of(centres, rows.dtype)
    scaled = np.multiply(centres, frame.scale, dtype=np.float64, order="C")
    products = Products.of(frame, scaled, rows.dtype)
    distances = np.empty((len(rows), len(centres)), rows.dtype)
    limits = np.finfo(rows.dtype)
    near = _NEAR_IN_FLOAT32 if rows.dtype == np.float32 else _NEAR_IN_FLOAT64
    floors = products.norms * near + limits.tiny / limits.eps

    def measure(part: slice) -> None:
        some = read_only(np.ascontiguousarray(rows[part]))
        terms = *products.times(some), products.norms
        _take_roots(some, frame.scale, scaled, *terms, floors, distances[part])

    with product_threads(n_jobs) as threads:
        threads.map(measure, product_pieces(len(rows), centres))
    return distances


@kernel
def _take_roots(
    rows: Reals,
    scale: float,
    centres: Floats,
    products: Reals,
    row_norms: Reals,
    centre_norms: Reals,
    floors: Reals,
    distances: Reals,
) -> None:
    """A square that is not above its centre's floor, or has overflowed, is measured exactly."""
    unit = distances.dtype.type(1 / scale)
    for i in range(len(rows)):
        squares, out, norm, doubtful = products[i], distances[i], row_norms[i], False
        for label in range(len(out)):
            square = squares[label] + centre_norms[label] + norm
            squares[label], out[label] = square, np.sqrt(abs(square)) * unit
            doubtful |= not floors[label] < square < math.inf
        for label in range(len(out) if doubtful else 0):
            if not floors[label] < squares[label] < math.inf:
                out[label] = math.sqrt(exact_square(rows, i, scale, centres, label)) / scale
