"""Checking and scaling the arrays that callers pass."""

import math
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Floats = NDArray[np.float64]
Reals = NDArray[np.floating]  # float32 or float64: the precision that a search has chosen
Integers = NDArray[np.int64]
Booleans = NDArray[np.bool_]
Texts = NDArray[np.object_]  # of str
Records = NDArray[np.void]  # a structured array, whose fields a kernel reads by name
Element = TypeVar("Element", bound=np.generic)

# Squares of numbers in this range, and sums of them, are far from float64's limits of 1e±308.
_LEAST_SAFE, _MOST_SAFE = 1e-100, 1e100
_LEAST_IN_FLOAT32, _MOST_IN_FLOAT32 = 1e-10, 1e15  # and so from float32's, of 1e±38
_ROWS_FOR_CENTRE = 63  # the centre need only lie among the rows, and so few are quick to sort
_LONG_ROW = 512  # values, from which NumPy spends its time on them and not on the row
_NOISE = 1e-13  # of a value: what a sum of hundreds of terms, or printing 14 digits, can leave
_ROUNDING_STEPS = 4  # a margin: each coordinate may be off by this many of float64's steps


def checked_patterns(patterns: ArrayLike, least_rows: int = 2) -> Floats:
    """Return an (n, d) array of finite numbers as float64."""
    array = np.asarray(patterns, dtype=np.float64)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"patterns must have shape (rows, columns), not {array.shape}")
    if len(array) < least_rows:
        raise ValueError(f"patterns needs at least {least_rows} rows, and has {len(array)}")
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"patterns[{row}, {column}] is {array[row, column]}, not a finite number")
    return array


def centred_patterns(patterns: ArrayLike, least_rows: int = 2) -> Floats:
    """Return a centred copy, since sums of squares are exact only near the origin."""
    array = checked_patterns(patterns, least_rows)
    return np.subtract(array, array.mean(axis=0), order="C")


def read_only(array: NDArray[Element]) -> NDArray[Element]:
    """A view that kernels cannot write to. numba compiles apart for such arrays, so always passing
    one spares a second compilation when a caller's array is read-only.
    """
    view = array.view()
    view.flags.writeable = False
    return view


def some_rows(n: int, most: int) -> Integers:
    """All rows, or a fixed sample of `most`, in order."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))


def exact_unit(scale: float) -> float:
    """1, unless squares of this scale would overflow or vanish; then a power of two near it."""
    return 1.0 if _LEAST_SAFE < scale < _MOST_SAFE else math.ldexp(1.0, math.frexp(scale)[1] - 1)


def fits_float32(scale: float) -> bool:
    """Whether float32 can hold the squares of differences in data of this scale, and their sums."""
    return _LEAST_IN_FLOAT32 < scale < _MOST_IN_FLOAT32


def in_unit(rows: Reals, unit: float) -> Floats:
    return np.ascontiguousarray(rows if unit == 1 else rows / unit)


def finite(cost: float, name: str) -> float:
    """Return a cost, unless it has overflowed."""
    if not math.isfinite(cost):
        raise ValueError(f"the {name} is too large for a float: rescale the data")
    return cost


def column_ends(rows: Reals) -> tuple[Floats, Floats]:
    """Each column's least and greatest number. NumPy is slow on short rows, so these are joined."""
    n, columns = rows.shape
    joined = _LONG_ROW // max(columns, 1)
    if joined > 1 and n > _LONG_ROW and rows.flags.c_contiguous:
        long, rest = rows[: n - n % joined].reshape(-1, joined * columns), rows[n - n % joined :]
        rows = np.concatenate([np.fmin.reduce(long), np.fmax.reduce(long), rest.ravel()])
        rows = np.asfortranarray(rows.reshape(-1, columns))
    return np.fmin.reduce(rows), np.fmax.reduce(rows)


@dataclass(frozen=True)
class Standardiser:
    """Centres rows and brings their greatest coordinate to 1, which changes no ratio of distances.

    Kernels can then work in float32, whatever the data's own offset and scale.
    """

    centre: Floats
    scale: float
    rounding: float  # the distance, after scaling, that the rows' own rounding can cause

    @classmethod
    def of(cls, rows: Reals) -> Self:
        low, high = column_ends(rows)
        # A median of some rows: one far outlier would drag a mean away from all the others.
        some = np.sort(rows[:: math.ceil(len(rows) / _ROWS_FOR_CENTRE)], axis=0)
        centre = some[len(some) // 2].astype(np.float64)
        with np.errstate(over="ignore"):
            scale = float(np.maximum(high - centre, centre - low).max()) or 1.0
        if scale == math.inf:
            raise ValueError("the data span more than a float can hold: rescale them")
        steps = np.spacing(np.maximum(high, -low, dtype=np.float64)[high > low]) / scale
        return cls(centre, scale, _ROUNDING_STEPS * math.hypot(*steps))

    def apply(self, rows: Reals, dtype: DTypeLike = np.float64) -> Floats:
        scaled: Floats = np.subtract(rows, self.centre.astype(dtype), order="C")
        scaled /= self.scale
        return scaled


def varies(values: Floats) -> Booleans:
    """For each column, whether it does by more than rounding."""
    low, high = column_ends(values)
    return np.asarray(high > low + _NOISE * np.maximum(high, -low))


def standardized(values: Floats, like: Floats | None = None) -> Floats:
    """Give each column the mean 0 and the variance 1, or do to it what would do so to those of `like`.

    A column that is constant there becomes 0.
    """
    like = values if like is None else like
    varying = varies(like)
    own = (like / 2 - like[0] / 2) * varying  # halves, whose differences cannot overflow
    own /= (size := np.where(varying, np.abs(own).max(axis=0), 1))
    own -= (mean := own.mean(axis=0))
    centred = own if values is like else (values / 2 - like[0] / 2) * varying / size - mean
    return np.asarray(centred / np.where(varying, own.std(axis=0), 1))
