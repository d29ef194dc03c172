"""Squared distances as ‖x‖² + ‖c‖² − 2 x·c: quick, but with digits lost that callers make good."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import DTypeLike
from threadpoolctl import ThreadpoolController

from annealkit.clustering.square_error import Row
from annealkit.compiling import piece
from annealkit.compiling.lanes import LANES, first_at_most, load, padded
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Reals, Standardiser

# Data whose range lies between these powers of two are used as they are, and others are brought to
# the upper one. Sums of its squares fit in float32, and the most room is left for small ones.
_LEAST_EXPONENT, _MOST_EXPONENT = -20, 50
# Rows are centred if the origin is so many times further from them, in squares, than their middle.
_FAR_ORIGIN = 16
_ROWS_FOR_SPREAD = 64
# Squares within a cluster may be a trillionth of this, and still be normal numbers in float32.
_LEAST_SQUARE = 1e-26
# One product takes so many rows, to pay for BLAS's packing of the centres, or more up to so many
# coordinates, to pay for the call. But its multiplications are bounded, to let Ctrl-C through.
_USUAL_ROWS, _COORDINATES, _MOST_WORK = 512, 200_000, 2e9


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()  # kept, since finding them takes milliseconds


@contextmanager
def product_threads(n_jobs: int | None) -> Iterator[Threads]:
    """Our own threads in place of BLAS's, whose number would change the products' last bits."""
    with _libraries().limit(limits=1, user_api="blas"), Threads(n_jobs) as threads:
        yield threads


def product_pieces(n: int, centres: Reals) -> list[slice]:
    """Cut n rows into the pieces that one product takes."""
    size = max(_USUAL_ROWS, _COORDINATES / max(centres.shape))
    return [slice(*bounds) for bounds in pieces(n, min(size, _MOST_WORK / centres.size))]


@dataclass(frozen=True)
class Frame:
    """The unit and origin in which products lose least. No scaled copy of the data is kept."""

    scale: float  # a power of two, so that multiplying by it is exact
    origin: Reals | None  # scaled; None where centring would gain little
    precision: DTypeLike  # of a search: float64 if the squares of near points underflow in float32

    @classmethod
    def of(cls, points: Reals, dtype: DTypeLike) -> Self:
        """A frame for rows of this type that lie among `points`."""
        standardiser = Standardiser.of(points)
        size = float(np.abs(standardiser.centre).max())
        exponent, scale = math.frexp(standardiser.scale if len(points) > 1 else size)[1], 1.0
        if not _LEAST_EXPONENT <= exponent <= _MOST_EXPONENT:
            # Neither the scale itself nor a large, constant column may overflow.
            room = np.finfo(np.dtype(dtype).name).maxexp - 2 - max(math.frexp(size)[1], 0)
            scale = math.ldexp(1.0, min(_MOST_EXPONENT - exponent, room))
        middle = standardiser.centre * scale
        some = points[:: math.ceil(len(points) / _ROWS_FOR_SPREAD)].astype(np.float64) * scale
        with np.errstate(over="ignore"):
            far = middle @ middle > _FAR_ORIGIN * np.median(np.sum((some - middle) ** 2, axis=1))
        gaps = np.diff(some, axis=0)
        squares = np.vecdot(gaps, gaps)
        fine = np.any((squares > 0) & (squares < _LEAST_SQUARE))
        return cls(scale, middle.astype(dtype) if far else None, np.float64 if fine else np.float32)

    def centred(self, scaled: Reals, dtype: DTypeLike) -> Reals:
        if self.origin is None:
            return scaled.astype(dtype, copy=False)
        return np.subtract(scaled, self.origin, out=np.empty(scaled.shape, dtype))


@dataclass(frozen=True)
class Products:
    """Centres, ready to be multiplied by rows. Results are padded to whole vectors."""

    frame: Frame
    doubled: Reals  # (k, d): −2c
    norms: Reals  # (padded k,): ‖c‖², and infinity in the padding

    @classmethod
    def of(cls, frame: Frame, scaled_centres: Reals, dtype: DTypeLike = np.float32) -> Self:
        norms = np.full(padded(len(scaled_centres)), np.inf, dtype)
        with np.errstate(over="ignore"):
            centres = frame.centred(scaled_centres, dtype)
            np.vecdot(centres, centres, out=norms[: len(centres)])
            return cls(frame, -2 * centres, norms)

    def times(self, rows: Reals) -> tuple[Reals, Reals]:
        """Return −2 x·c for each row and centre, and each row's ‖x‖². Either may have overflowed."""
        products = np.empty((len(rows), len(self.norms)), self.norms.dtype)
        products[:, len(self.doubled) :] = 0
        with np.errstate(over="ignore", invalid="ignore"):
            scaled = rows if self.frame.scale == 1 else rows * self.frame.scale
            centred = self.frame.centred(scaled, products.dtype)
            norms = np.vecdot(centred, centred)  # first, since it fetches the rows faster than BLAS
            np.matmul(centred, self.doubled.T, out=products[:, : len(self.doubled)])
        return products, norms


@piece
def place_of(values: Reals, i: Row, bound: float) -> int:
    """The first place in a padded row whose value is at most `bound`, or else the row's length."""
    for block in range(0, values.shape[1], LANES):
        lane = first_at_most(load(values, (i, block)), bound)
        if lane < LANES:
            return block + lane
    return int(values.shape[1])


@piece
def exact_square(rows: Reals, i: Row, scale: float, centres: Reals, label: Row) -> float:
    """‖scale × rows[i] − centres[label]‖², in the precision of `scale` and `centres`."""
    row, centre, total = rows[i], centres[label], centres.dtype.type(0)
    for axis in range(len(row)):
        gap = row[axis] * scale - centre[axis]
        total += gap * gap
    return float(total)
