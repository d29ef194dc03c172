"""What is mapped or clustered: rows of features under a metric, or a matrix of dissimilarities."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist, pdist, squareform

from annealkit.inputs.arrays import Floats, Integers, Standardiser
from annealkit.inputs.duplicates import RowIndex
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.metrics import fitted_parameters, full_name
from annealkit.inputs.parameters import Metric

MOST_OBJECTS = 20_000  # of a matrix of dissimilarities or of weights: 1.6 GB, condensed
_ROUNDING = 1e-14  # a dissimilarity below this share of the greatest counts as 0
_SLACK = 1e-6  # asymmetry and negative values allowed for rounding, float32's included
_LEAST_FROM_A_METRIC = -1e-9  # a metric such as 1 − cosine can round to just below 0
_ROWS_FOR_SCALE = 4  # the scale need only be of the right order, so a few rows' distances give it
_STRIP = 256  # rows compared with their columns at a time, to stay in the cache


@dataclass
class Features:
    """Rows under a SciPy metric. Dissimilarities are in units of `scale`, which keeps them near 1."""

    rows: Floats
    metric: Metric
    parameters: dict[str, object]
    standardiser: Standardiser | None  # for Euclidean rows, which it has centred and scaled
    scale: float = 1.0
    zero: float = 0.0  # rows that differ by their own rounding are no farther apart than this

    @cached_property
    def index(self) -> RowIndex:
        return RowIndex(self.rows)

    @classmethod
    def of(
        cls,
        given: Floats,
        metric: Metric = "euclidean",
        parameters: Mapping[str, object] | None = None,
    ) -> Self:
        metric = full_name(metric) if isinstance(metric, str) else metric
        parameters = fitted_parameters(given, metric, parameters)
        if metric == "euclidean" and not parameters:
            fitted = Standardiser.of(given)
            return cls(fitted.apply(given), metric, {}, fitted, fitted.scale, fitted.rounding)
        features = cls(np.array(given, order="C"), metric, parameters, None)
        some = np.arange(0, len(given), math.ceil(len(given) / _ROWS_FOR_SCALE))
        features.scale = float(features.between(features.rows, some, 0).max()) or 1.0
        features.zero = _ROUNDING
        return features

    def __len__(self) -> int:
        return len(self.rows)

    def prepared(self, given: Floats) -> Floats:
        """Bring new rows to the form of these."""
        return self.standardiser.apply(given) if self.standardiser else np.array(given, order="C")

    def among(self, chosen: Integers) -> Floats:
        """The chosen rows' dissimilarities, condensed."""
        values = pdist(self.rows[chosen], self.metric, **self.parameters)
        return self._cleaned(values, lambda i: chosen[list(pair_at(i, len(chosen)))].tolist())

    def between(self, rows: Floats, chosen: Integers, first: int) -> Floats:
        """From prepared `rows`, numbered from `first`, to the chosen ones."""
        values = cdist(rows, self.rows[chosen], self.metric, **self.parameters)
        if self.standardiser is None:
            # Bray–Curtis, for one, makes 0/0 of an empty row with itself, which is no pair.
            own = np.flatnonzero((first <= chosen) & (chosen < first + len(rows)))
            own = own[np.isnan(values[chosen[own] - first, own])]
            own = own[(rows[chosen[own] - first] == self.rows[chosen[own]]).all(axis=1)]
            values[chosen[own] - first, own] = 0
        return self._cleaned(
            values, lambda i: [first + i // len(chosen), int(chosen[i % len(chosen)])]
        )

    def _cleaned(self, values: Floats, pair_of: Callable[[int], list[int]]) -> Floats:
        if self.metric == "jensenshannon":
            # Proportional rows can round to the root of a negative number. Bad rows give infinity.
            values[np.isnan(values)] = 0
        if values.size and not (values.min() > _LEAST_FROM_A_METRIC and values.max() < math.inf):
            i = int(np.argmin((values > _LEAST_FROM_A_METRIC) & (values < math.inf)))
            raise ObjectError(
                f"the metric gives {values.flat[i]} between rows {{0}} and {{1}}, and a "
                "dissimilarity must be finite and not negative. Is a row all zeros, constant, "
                "or of an extreme size?",
                *pair_of(i),
            )
        if self.standardiser is None:
            values /= self.scale
        values[values <= self.zero] = 0
        return values


@dataclass(frozen=True)
class Matrix:
    """Condensed dissimilarities in units of `scale`, with weights that are 0 for missing pairs."""

    values: Floats
    weights: Floats | None
    scale: float

    @classmethod
    def of(cls, given: ArrayLike) -> Self:
        """Read a square or condensed array, in which NaN is missing."""
        values = condensed(given, "dissimilarity", zero_diagonal=True)
        missing = np.isnan(values)
        weights = None
        if missing.any():
            values[missing], weights = 0, (~missing).astype(float)
        scale = float(values.max(initial=0)) or 1.0
        values /= scale
        values[values <= _ROUNDING] = 0
        return cls(values, weights, scale)

    def weighted(self, given: ArrayLike) -> "Matrix":
        """Add a square or condensed array of weights."""
        weights = condensed(given, "weight", zero_diagonal=False)
        if len(weights) != len(self.values):
            raise ValueError(f"pair_weights is for {objects_in(weights)} objects, not {len(self)}")
        if np.isnan(weights).any():
            raise ValueError(
                "pair_weights holds NaN: give a pair that should not count the weight 0"
            )
        return Matrix(
            self.values, weights if self.weights is None else weights * self.weights, self.scale
        )

    def __len__(self) -> int:
        return objects_in(self.values)


def objects_in(pairs: Floats) -> int:
    return _objects_for(len(pairs))


def _objects_for(pairs: int) -> int:
    """Solve n(n − 1)/2 = pairs, rounding down."""
    return (1 + math.isqrt(1 + 8 * pairs)) // 2


def pair_at(position: int, n: int) -> tuple[int, int]:
    """The two objects at a position of the condensed form."""
    ends = np.cumsum(np.arange(n - 1, 0, -1))
    i = int(np.searchsorted(ends, position, side="right"))
    return i, int(n - (ends[i] - position))


def check_objects(n: int) -> None:
    if n > MOST_OBJECTS:
        raise ValueError(f"a matrix of pairs can have {MOST_OBJECTS:,} objects, and this has {n:,}")


def condensed(given: ArrayLike, what: str, zero_diagonal: bool) -> Floats:
    """Return a fresh condensed copy of a symmetric matrix of non-negative numbers or NaN."""
    shape = np.shape(given)
    n = shape[0] if len(shape) == 2 else _objects_for(shape[0]) if len(shape) == 1 else 0
    if shape not in ((n, n), (n * (n - 1) // 2,)):
        raise ValueError(f"a {what} matrix must be square or condensed, and has the shape {shape}")
    check_objects(n)
    array = np.asarray(given, dtype=np.float64)
    values = array.copy() if array.ndim == 1 else squareform(array, checks=False)
    largest = np.fmax.reduce(values, initial=0)
    if largest == math.inf or np.fmin.reduce(values, initial=0) < -_SLACK * largest:
        position = int(np.argmax(np.isinf(values) | (values < -_SLACK * largest)))
        kind = "Negative values in data" if values[position] < 0 else "Infinite values in data"
        raise ObjectError(
            f"{kind}: the {what} of the pair ({{0}}, {{1}}) is {values[position]}",
            *pair_at(position, n),
        )
    if array.ndim == 2:
        if zero_diagonal:
            _check_diagonal(array, what, _SLACK * largest)
        check_symmetric(array, what, largest)
    return np.maximum(values, 0, out=values)


def _check_diagonal(array: Floats, what: str, slack: float) -> None:
    if (np.abs(array.diagonal()) > slack).any():
        i = int(np.argmax(np.abs(array.diagonal()) > slack))
        raise ObjectError(
            f"object {{0}} has the {what} {array[i, i]} to itself, not 0. Are these similarities?",
            i,
        )


def check_symmetric(array: Floats, what: str, largest: float) -> None:
    """Refuse more asymmetry than the rounding of the `largest` value explains."""
    slack = _SLACK * largest
    for top in range(0, len(array), _STRIP):
        upper, lower = array[top : top + _STRIP, top:], array[top:, top : top + _STRIP].T
        with np.errstate(invalid="ignore"):
            differ = (np.abs(upper - lower) > slack) | (np.isnan(upper) != np.isnan(lower))
        if differ.any():
            i, j = map(int, np.argwhere(differ)[0] + top)
            raise ObjectError(
                f"the {what} matrix is not symmetric: the pair ({{0}}, {{1}}) has {array[i, j]}, "
                f"but ({{1}}, {{0}}) has {array[j, i]}",
                i,
                j,
            )
