"""Where dissimilarities come from: the caller's matrix, or rows of features under a metric."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from annealkit.clustering.medoids.costs import MOST, Costs, Singles, blank
from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import greater
from annealkit.inputs.arrays import Floats, Integers, Reals, read_only
from annealkit.inputs.dissimilarities import Features, check_objects, condensed, objects_in, pair_at
from annealkit.inputs.errors import ObjectError

# Pairs in one call of a metric: few enough for the cache, and for Ctrl-C to be seen on wide rows.
_PAIRS_IN_A_CALL = 2**17
_TILE = 32  # a matrix is read by squares of this side, so that its columns stay in the cache
_TINY = 1e-6  # a matrix with no greater value is scaled up, to leave float32 room for its least
_QUICK_SLACK = 1e-9  # of the greatest value. Any greater flaw is left to `condensed` to judge


class Source(Protocol):
    """The dissimilarities of n objects, in units of `unit`."""

    @property
    def unit(self) -> float:
        """In the data's own unit."""

    @property
    def costs(self) -> Costs:
        """All pairs."""

    def __len__(self) -> int: ...

    def between(self, objects: Integers, chosen: Integers) -> Floats:
        """From the `objects`, in ascending order, to the `chosen`. Each is at 0 from itself."""


def strips(rows: int, columns: int) -> Iterator[slice]:
    """Divide the rows among calls of a metric."""
    height = max(_PAIRS_IN_A_CALL // columns, 1)
    return (slice(top, min(top + height, rows)) for top in range(0, rows, height))


def all_between(source: Source, objects: Integers, chosen: Integers) -> Floats:
    """As `source.between`, for any number of pairs."""
    values = np.empty((len(objects), len(chosen)))
    for strip in strips(*values.shape):
        values[strip] = source.between(objects[strip], chosen)
    return values


@dataclass(frozen=True)
class Computed:
    """Rows under a metric, whose pairs are computed when they are asked for."""

    features: Features

    @property
    def unit(self) -> float:
        return self.features.scale

    @cached_property
    def costs(self) -> Costs:
        n, rows = len(self), self.features.rows
        square = blank(n, n)
        for strip in strips(n, n // 2 + 1):
            lower = self.features.between(rows[strip], np.arange(strip.stop), strip.start)
            square[strip, : strip.stop] = np.minimum(lower, MOST, out=lower)
            square[: strip.start, strip] = square[strip, : strip.start].T
        np.fill_diagonal(square, 0)
        return Costs(square, square, np.arange(n))

    def __len__(self) -> int:
        return len(self.features)

    def between(self, objects: Integers, chosen: Integers) -> Floats:
        # `Features` knows a row by its place, so number these afresh, with the objects first.
        places = np.minimum(objects.searchsorted(chosen), len(objects) - 1)
        own = objects[places] == chosen
        numbers = np.concatenate([objects, chosen[~own]])
        places[~own] = np.arange(len(objects), len(numbers))
        part = replace(self.features, rows=self.features.rows.take(numbers, axis=0))
        try:
            values = part.between(part.rows[: len(objects)], places, 0)
        except ObjectError as error:
            raise ObjectError(error.template, *numbers[list(error.objects)].tolist()) from None
        values[places[own], own] = 0
        return values


@dataclass(frozen=True)
class Stored:
    """A square or condensed matrix: the caller's own, and a copy in float32 for the search."""

    given: Reals
    unit: float
    costs: Costs

    @classmethod
    def of(cls, matrix: ArrayLike) -> Self:
        """Check and copy in one pass. Only a matrix with a flaw takes the thorough way."""
        given = np.asarray(matrix)
        n = len(given) if given.ndim == 2 else objects_in(given) if given.ndim == 1 else 0
        check_objects(n)
        if given.shape not in ((n, n), (n * (n - 1) // 2,)):
            _complete(given)  # which refuses the shape
        if n == 0:
            raise ValueError("the dissimilarity matrix is empty")
        given = given.T if given.flags.f_contiguous else given
        given = np.ascontiguousarray(given, np.float32 if given.dtype == np.float32 else np.float64)
        square, unit = blank(n, n), 1.0
        largest, flaw = _read(given, unit, square)
        if not flaw <= _QUICK_SLACK * largest or largest == math.inf:
            _complete(np.asarray(matrix))
        if largest > MOST or 0 < largest < _TINY:
            unit = math.ldexp(
                1.0, max(math.frexp(largest / MOST if largest > 1 else largest)[1], -1000)
            )
            _read(given, unit, square)
        return cls(given, unit, Costs(square, square, np.arange(n)))

    def __len__(self) -> int:
        return len(self.costs.places)

    def between(self, objects: Integers, chosen: Integers) -> Floats:
        values = np.empty((len(objects), len(chosen)))
        _gather(read_only(self.given.ravel()), len(self), objects, chosen, self.unit, values)
        return values


def _complete(given: Reals) -> Floats:
    """Condense a matrix, unless it is bad or lacks a pair."""
    values = condensed(given, "dissimilarity", zero_diagonal=True)
    if (missing := np.isnan(values)).any():
        raise ObjectError(
            "the dissimilarity of the pair ({0}, {1}) is missing (NaN), and medoids need all pairs",
            *pair_at(int(missing.argmax()), objects_in(values)),
        )
    return values


def _read(given: Reals, unit: float, square: Singles) -> tuple[float, float]:
    """Fill `square`. Return the greatest value, and the sum of all flaws, which may be NaN."""
    largest, flaw = _copy_pairs(read_only(given.ravel()), unit, square)
    return largest, flaw + (float(np.abs(given.diagonal()).sum()) if given.ndim == 2 else 0)


@piece
def _row_start(flat: Reals, n: int, i: int) -> int:
    """The pair (i, j), for j > i, is at this place plus j."""
    return i * n if len(flat) == n * n else i * (2 * n - i - 3) // 2 - 1


@kernel
def _copy_pairs(flat: Reals, unit: float, square: Singles) -> tuple[float, float]:
    n, largest, flaw = len(square), 0.0, 0.0
    is_square = len(flat) == n * n
    for top in range(0, n, _TILE):
        for left in range(top, n, _TILE):
            for i in range(top, min(top + _TILE, n)):
                start = _row_start(flat, n, i)
                for j in range(max(left, i + 1), min(left + _TILE, n)):
                    value = np.float64(flat[np.uint64(start + j)])
                    mirrored = flat[np.uint64(j * n + i if is_square else start + j)]
                    flaw += abs(abs(value) - mirrored) + (abs(value) - value)
                    largest = greater(value, largest)
                    cost = greater(value / unit, 0.0)
                    square[np.uint64(i), np.uint64(j)] = square[np.uint64(j), np.uint64(i)] = cost
    return largest, flaw


@kernel
def _gather(
    flat: Reals, n: int, objects: Integers, chosen: Integers, unit: float, values: Floats
) -> None:
    for row in range(len(objects)):
        for column in range(len(chosen)):
            i, j = min(objects[row], chosen[column]), max(objects[row], chosen[column])
            values[row, column] = max(flat[_row_start(flat, n, i) + j] / unit, 0) if i < j else 0
