"""Each row's nearest centre, and its distances to all, with what the products lose made good."""

import math
from collections.abc import Callable

import numpy as np

from annealkit.clustering.wide.products import (
    Frame,
    Products,
    exact_square,
    place_of,
    product_pieces,
    product_threads,
)
from annealkit.compiling import kernel
from annealkit.compiling.lanes import LANES, filled, least, lesser, load, store
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, Reals, read_only

Check = Callable[[Reals], None]  # raises if it is not content

_ROUNDING = 2.0**-24  # float32's
_UNDERFLOWING = 2.0**-126 / _ROUNDING  # a square whose rounding is float32's least number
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
    frame, squares = Frame.of(centres, rows.dtype), np.empty(len(rows))
    with product_threads(n_jobs) as threads:
        labels = labels_in_frame(rows, centres, frame, threads, squares)
    with np.errstate(over="ignore"):
        return labels, squares / frame.scale / frame.scale


def labels_wide(
    rows: Reals, centres: Reals, n_jobs: int | None = None, check_finite: Check | None = None
) -> Integers:
    """The labels of `nearest_wide`, sooner: only rows near a border are measured.

    `check_finite` is given only rows whose lengths are not finite, which spares a pass over all.
    """
    with product_threads(n_jobs) as threads:
        frame = Frame.of(centres, rows.dtype)
        return labels_in_frame(rows, centres, frame, threads, check_finite=check_finite)


def labels_in_frame(
    rows: Reals,
    centres: Reals,
    frame: Frame,
    threads: Threads,
    squares: Floats | None = None,
    check_finite: Check | None = None,
) -> Integers:
    """Return each row's nearest centre. `squares` takes the squares to it, in the frame's unit."""
    scaled = np.multiply(centres, frame.scale, dtype=np.float64, order="C")
    products, labels = Products.of(frame, scaled), np.empty(len(rows), np.int64)
    # The norms, and the product, are each wrong by at most d roundings of ‖x‖² + ‖c‖².
    doubt = (2 * rows.shape[1] + _OTHER_ROUNDINGS) * _ROUNDING
    floors = products.norms * np.float32(1 - doubt)
    greatest = float(products.norms[: len(centres)].max())

    def assign(part: slice) -> None:
        some = read_only(np.ascontiguousarray(rows[part]))
        found = labels[part], np.empty(0) if squares is None else squares[part]
        bounds, row_norms = products.times(some)
        if check_finite and not np.isfinite(row_norms).all():
            check_finite(some)
        terms = bounds, row_norms, products.norms, floors
        _assign(some, frame.scale, scaled, *terms, greatest, doubt, *found)

    threads.map(assign, product_pieces(len(rows), centres))
    return labels


@kernel
def _assign(
    rows: Reals,
    scale: float,
    centres: Floats,
    bounds: Reals,
    row_norms: Reals,
    norms: Reals,
    floors: Reals,
    greatest_norm: float,
    doubt: float,
    labels: Integers,
    squares: Floats,
) -> None:
    """Turn the products into lower bounds, and measure the centres that these leave open.

    The bounds leave out ‖x‖², which all centres share. `squares` may be empty, if none is wanted.
    """
    k, width = len(centres), bounds.shape[1]
    for i in range(len(rows)):
        usable, lowest = row_norms[i] + greatest_norm < _OVERFLOWING, filled(bounds, math.inf)
        for block in range(0, width, LANES):
            bound = load(bounds, (i, block)) + load(floors, block)
            store(bounds, (i, block), bound)
            lowest = lesser(lowest, bound)
        label, reach, doubtful = 0, math.inf, True
        if usable:
            label = place_of(bounds, i, least(lowest))
            reach = bounds[i, label] + 2 * doubt * (row_norms[i] + norms[label] + _UNDERFLOWING)
            bounds[i, label] = math.inf
            doubtful = place_of(bounds, i, reach) < width
        best = math.inf
        if doubtful or len(squares):
            best = exact_square(rows, i, scale, centres, label)
        for other in range(k if doubtful else 0):
            if not bounds[i, other] > reach:
                square = exact_square(rows, i, scale, centres, other)
                if square < best or (square == best and other < label):
                    label, best = other, square
        labels[i] = label
        if len(squares):
            squares[i] = best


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
