"""A criterion with its data, in the form that a search over single objects needs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from annealkit.clustering.criteria.built_in import Criterion, SquareError, WithinClusters
from annealkit.clustering.criteria.own import (
    CriterionError,
    Incremental,
    Plain,
    Total,
    compiled_change,
    evaluate,
)
from annealkit.clustering.criteria.threshold import natural_threshold
from annealkit.clustering.sizes import UNLABELLED, Sizes
from annealkit.core.annealing import TRACE, Annealing, in_turn
from annealkit.inputs.arrays import Floats, Integers, Standardiser, checked_patterns, read_only
from annealkit.inputs.dissimilarities import Features, Matrix, objects_in, pair_at
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.parameters import BuiltIn, Metric, Threshold

# Objects, for the criteria that keep the whole square matrix, which then takes 800 MB.
MOST_IN_A_SQUARE = 10_000
# A user's changes must add up to the total within this share of the greatest cost met. Rounding,
# at 1e-16 for each move, stays far below it.
_AGREEMENT = 1e-6


@dataclass(frozen=True)
class Labelled(Annealing):
    """The best labelling, with the runs that led to it."""

    labels: Integers

    def then(self, later: Self) -> Self:
        """Add a run that began here."""
        best = later if later.cost <= self.cost else self
        return replace(best, **vars(replace(in_turn([self, later]), cost=best.cost)))


@dataclass(frozen=True)
class Problem:
    """Costs are in multiples of `part.unit`."""

    cost: Callable[[Integers], float]  # of labels
    part: Criterion  # the criterion as a part of the core
    rows: Floats  # what `part` reads
    features: Floats | None = (
        None  # where the objects lie, if that is known and `rows` are no matrix
    )
    usual_cost: float = (
        0.0  # the size of a user's cost at random labels, by which rounding is judged
    )
    code: object = None  # what keeps a user's compiled function in memory

    @classmethod
    def of(
        cls,
        criterion: BuiltIn | Incremental | Total,
        data: Any,
        metric: Metric,
        threshold: Threshold | None,
        k: int,
        limits: Sizes,
    ) -> Self:
        """Check and scale the data. A plain function gets them as they are, whatever their type."""
        if isinstance(criterion, Incremental):
            rows = read_only(np.ascontiguousarray(checked_patterns(data, 1)))
            own, code = compiled_change(criterion.change, rows)
            cost, unlabelled = (
                partial(evaluate, criterion.total, rows),
                np.full(len(rows), UNLABELLED),
            )
            usual = abs(cost(limits.completed(unlabelled, k, np.random.default_rng(0))))
            return cls(cost, own, rows, rows, usual if usual < np.inf else 0.0, code)
        if callable(criterion):
            plain = Plain(
                criterion, read_only(data) if isinstance(data, np.ndarray) else data, limits
            )
            return cls(plain.cost, plain, np.empty((count_objects(data), 0)), _features_in(data))
        if criterion == "square_error":
            standardiser = Standardiser.of(patterns := checked_patterns(data, 1))
            error, rows = SquareError(standardiser.scale**2), standardiser.apply(patterns)
            return cls(partial(error.total, rows), error, rows, rows)
        pairs, unit = _dissimilarities(data, metric)
        square, level = squareform(pairs), 0.0
        if threshold == "mean":
            level = float(pairs.sum()) / max(len(pairs), 1)
        elif criterion == "thresholded":
            level = natural_threshold(square) if threshold is None else threshold / unit
        within = WithinClusters(unit, level)
        return cls(partial(within.total, square), within, square)

    @property
    def built_in(self) -> bool:
        return isinstance(self.part, SquareError | WithinClusters)

    @property
    def plain(self) -> bool:
        """Whether the criterion is a plain function, which is called for every proposal."""
        return isinstance(self.part, Plain)

    @property
    def threshold(self) -> float:
        """What is taken from each pair's dissimilarity, in the data's own unit, or else 0."""
        within = isinstance(self.part, WithinClusters)
        return self.part.threshold * self.part.unit if within else 0.0  # type: ignore[attr-defined]

    def at(self, labels: Integers) -> Labelled:
        """A start."""
        return Labelled(self.cost(labels), 0, 0, "converged", np.empty(0, TRACE), labels)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Say that an error in a search came from a user's change."""
        try:
            yield
        except (IndexError, ArithmeticError) as error:
            raise CriterionError(f"the criterion's change failed: {error!r}") from error

    def check_changes(self, labels: Integers, summed: float, extent: float) -> float:
        """Return the labels' cost, to which changes among costs up to `extent` have `summed`."""
        cost = self.cost(labels)
        slack = _AGREEMENT * max(abs(extent), abs(summed), self.usual_cost)
        if not (self.built_in or self.plain or abs(cost - summed) <= slack):
            raise CriterionError(
                f"the criterion's changes add up to {summed:.12g}, but its total is {cost:.12g}. "
                "Do the two agree?"
            )
        return cost


def count_objects(data: Any, metric: Metric = "euclidean") -> int:
    if metric == "precomputed" and np.ndim(data) == 1:
        return objects_in(np.asarray(data))
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def _features_in(data: Any) -> Floats | None:
    """A plain function's data as rows of numbers, if that is what they are."""
    try:
        return checked_patterns(data, 1)
    except (TypeError, ValueError):
        return None


def _dissimilarities(data: ArrayLike, metric: Metric) -> tuple[Floats, float]:
    """Return them condensed, and their unit."""
    data = np.asarray(data)
    n = len(data) if data.ndim == 2 else objects_in(data)
    if n > MOST_IN_A_SQUARE:
        raise ValueError(
            f"this criterion can take {MOST_IN_A_SQUARE:,} objects, and there are {n:,}"
        )
    if metric != "precomputed":
        features = Features.of(checked_patterns(data, 1), metric)
        return features.among(np.arange(n)), features.scale
    matrix = Matrix.of(data)
    if matrix.weights is not None:
        raise ObjectError(
            "the pair ({0}, {1}) is missing (NaN), and clustering needs every pair",
            *pair_at(int(matrix.weights.argmin()), n),
        )
    return matrix.values, matrix.scale
