"""What is mapped or clustered: rows of features under a metric, or a matrix of dissimilarities."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from annealkit.inputs.arrays import Element, Floats, Integers, Standardiser
from annealkit.inputs.directions import directions
from annealkit.inputs.duplicates import Groups, RowIndex
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.metrics import (
    fitted_parameters,
    full_name,
    is_scipys,
    metric_among,
    metric_between,
)
from annealkit.inputs.parameters import Metric
from annealkit.inputs.products import Vectors, squares_among, squares_between
from annealkit.inputs.sparse_rows import (
    Rows,
    SparseRowIndex,
    compressed,
    dense,
    index_of,
    standardised,
    standardiser_of,
)
from annealkit.inputs.strips import condensed_from

MOST_OBJECTS = 20_000  # of a matrix of dissimilarities or of weights: 1.6 GB, condensed
_BOTH_ROWS, FITTED_ROW = "rows {0} and {1}", "the fitted row {1}"  # in errors
_ROUNDING = 1e-14  # a dissimilarity below this share of the greatest counts as 0
_SLACK = 1e-6  # asymmetry and negative values allowed for rounding, float32's included
_LEAST_FROM_A_METRIC = -1e-9  # a metric such as 1 − cosine can round to just below 0
_ROWS_FOR_SCALE = 4  # the scale need only be of the right order, so a few rows' distances give it
_STRIP = 256  # rows compared with their columns at a time, to stay in the cache
_WIDE = 64  # columns, from which matrix products are faster than SciPy's loops


@dataclass
class Features:
    """Rows under a SciPy metric. Dissimilarities are in units of `scale`, which keeps them near 1.

    Euclidean, cosine and correlation distances of wide or sparse rows come from matrix products.
    """

    rows: Rows
    metric: Metric
    parameters: dict[str, object]
    standardiser: Standardiser | None  # for Euclidean rows, which it has centred and scaled
    scale: float = 1.0
    zero: float = 0.0  # rows that differ by their own rounding are no farther apart than this
    sphere: Standardiser | None = None  # likewise for rows that are kept as their `directions`

    @cached_property
    def index(self) -> RowIndex | SparseRowIndex:
        return index_of(self.rows)

    @classmethod
    def of(
        cls,
        given: Rows,
        metric: Metric = "euclidean",
        parameters: Mapping[str, object] | None = None,
    ) -> Self:
        given = given if isinstance(given, np.ndarray) else compressed(given)
        metric = full_name(metric) if is_scipys(metric) else metric
        parameters = fitted_parameters(given, metric, parameters)
        if metric == "euclidean" and not parameters:
            fitted = standardiser_of(given)
            rows = standardised(given, fitted)
            return cls(rows, metric, {}, fitted, fitted.scale, fitted.rounding)
        sphere, rounding = None, 0.0
        if metric in ("cosine", "correlation") and not parameters and _suits_products(given):
            given = directions(given, str(metric))
            sphere = standardiser_of(given)
            rows, rounding = standardised(given, sphere), (sphere.rounding * sphere.scale) ** 2 / 2
        else:
            rows = np.array(given, order="C") if isinstance(given, np.ndarray) else given
        features = cls(rows, metric, parameters, None, zero=rounding, sphere=sphere)
        some = np.arange(0, len(features), math.ceil(len(features) / _ROWS_FOR_SCALE))
        features.scale = float(features.between(rows, some, 0).max()) or 1.0
        features.zero = max(_ROUNDING, rounding / features.scale)
        return features

    def __len__(self) -> int:
        return int(self.rows.shape[0])

    @property
    def sparse(self) -> bool:
        return isinstance(self.rows, csr_array)

    @property
    def rounding(self) -> float:
        """Dissimilarities that differ by no more may be meant as equal."""
        return max(self.zero, _ROUNDING)

    def prepared(self, given: Rows) -> Rows:
        """Bring new rows to the form of these, which is dense if these are."""
        given = compressed(given) if self.sparse else dense(given)
        if self.sphere:
            return standardised(directions(given, str(self.metric)), self.sphere)
        if self.standardiser:
            return standardised(given, self.standardiser)
        return given if self.sparse else np.array(given, order="C")

    def among(self, chosen: Integers) -> Floats:
        """The chosen rows' dissimilarities, condensed."""
        if self._by_products:
            values = self.from_squares(squares_among(self._vectors(self.rows[chosen])))
        else:
            values = metric_among(self.rows[chosen], self.metric, self.parameters)
        return self._cleaned(values, lambda i: chosen[list(pair_at(i, len(chosen)))].tolist())

    def between(self, rows: Rows, chosen: Integers, first: int) -> Floats:
        """From prepared `rows`, numbered from `first`, to the chosen ones."""
        return self.towards(chosen)(rows, first)

    def towards(self, chosen: Integers) -> Callable[[Rows, int], Floats]:
        """`between`, for many calls with the same chosen rows."""
        others = self.rows[chosen]
        vectors = self._vectors(others) if self._by_products else None

        def between(rows: Rows, first: int) -> Floats:
            if vectors is not None:
                values = self.from_squares(squares_between(self._vectors(rows), vectors))
            else:
                values = metric_between(rows, others, self.metric, self.parameters)
            if self.standardiser is None:
                # Bray–Curtis, for one, makes 0/0 of an empty row with itself, which is no pair.
                own = np.flatnonzero((first <= chosen) & (chosen < first + len(values)))
                for j in own[np.isnan(values[chosen[own] - first, own])]:
                    if not (rows[[chosen[j] - first]] != others[[j]]).sum():
                        values[chosen[j] - first, j] = 0
            return self._cleaned(
                values, lambda i: [first + i // len(chosen), int(chosen[i % len(chosen)])]
            )

        return between

    def matrix(self) -> "Matrix":
        """All pairs."""
        values = self.among(np.arange(len(self)))
        return Matrix(values, None, self.scale, self.index.groups, self.rounding)

    @property
    def _by_products(self) -> bool:
        return bool(self.standardiser or self.sphere) and _suits_products(self.rows)

    def _vectors(self, rows: Rows) -> Vectors:
        return Vectors.of(rows, centred=self.sparse and self.metric == "correlation")

    def from_squares(self, squares: NDArray[Element]) -> NDArray[Element]:
        """Turn squared distances between `rows`, in place, into the metric's."""
        if self.sphere:
            return np.multiply(squares, self.sphere.scale**2 / 2, out=squares)
        return np.sqrt(squares, out=squares)

    def _cleaned(self, values: Floats, pair_of: Callable[[int], list[int]]) -> Floats:
        if self.metric == "jensenshannon":
            # Proportional rows can round to the root of a negative number. Bad rows give infinity.
            values[np.isnan(values)] = 0
        if values.size and not (values.min() > _LEAST_FROM_A_METRIC and values.max() < math.inf):
            i = int(np.argmin((values > _LEAST_FROM_A_METRIC) & (values < math.inf)))
            raise ObjectError(
                f"the metric gives {values.flat[i]} between {_BOTH_ROWS}, and a "
                "dissimilarity must be finite and not negative. Is a row all zeros, constant, "
                "or of an extreme size?",
                *pair_of(i),
            )
        if self.standardiser is None:
            values /= self.scale
        values[values <= self.zero] = 0
        return values


def against_fitted(error: ObjectError, row: int, fitted: int) -> ObjectError:
    """Reword what `Features.between` has raised, for a new row and one that was fitted."""
    return ObjectError(
        error.template.replace(_BOTH_ROWS, f"row {{0}} and {FITTED_ROW}"), row, fitted
    )


def _suits_products(rows: Rows) -> bool:
    return isinstance(rows, csr_array) or rows.shape[1] >= _WIDE


@dataclass(frozen=True)
class Matrix:
    """Condensed dissimilarities in units of `scale`, with weights that are 0 for missing pairs."""

    values: Floats
    weights: Floats | None
    scale: float
    equal: Groups | None = None  # the equal rows, if the values were measured from rows
    rounding: float = _ROUNDING  # as that of `Features`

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
            raise ValueError(
                f"pair_weights is for {objects_in(weights)} objects, not {len(self)}. For "
                "cross-validation, give it as a square matrix"
            )
        if np.isnan(weights).any():
            raise ValueError(
                "pair_weights holds NaN: give a pair that should not count the weight 0"
            )
        return replace(self, weights=weights if self.weights is None else weights * self.weights)

    def among(self, chosen: Integers) -> Floats:
        """The values among objects that are chosen in ascending order."""
        starts = chosen * (2 * len(self) - chosen - 3) // 2 - 1
        rows = (self.values[None, start + chosen[i:]] for i, start in enumerate(starts))
        return condensed_from(rows, len(chosen))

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
