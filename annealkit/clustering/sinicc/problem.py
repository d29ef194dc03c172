"""A criterion with its data, in the form that the annealing needs."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import squareform

from annealkit.clustering.sinicc.criteria import Criterion, SquareError, WithinClusters
from annealkit.clustering.sinicc.own import Incremental, Total, Unpriced, compiled_change, evaluate
from annealkit.inputs.arrays import Floats, Integers, Standardiser, checked_patterns, read_only
from annealkit.inputs.dissimilarities import Features, Matrix, objects_in, pair_at
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.parameters import BuiltIn, Metric

# Objects, for the criteria that keep the whole square matrix, which then takes 800 MB.
MOST_IN_A_SQUARE = 10_000


@dataclass(frozen=True)
class Problem:
    """Costs are in multiples of `part.unit`."""

    total: Total
    data: object  # what `total` is given
    part: Criterion  # the criterion as a part of the core
    rows: Floats  # what `part` reads

    @classmethod
    def of(
        cls,
        criterion: BuiltIn | Incremental | Total,
        data: Any,
        metric: Metric,
        threshold: float | None,
    ) -> Self:
        """Check and scale the data. A plain function gets them as they are, whatever their type."""
        if threshold is not None and criterion != "thresholded":
            raise ValueError('threshold applies only to the criterion "thresholded"')
        if metric != "euclidean" and criterion not in ("dissimilarity", "thresholded"):
            raise ValueError(
                'metric applies only to the criteria "dissimilarity" and "thresholded"'
            )
        if isinstance(criterion, Incremental):
            rows = read_only(np.ascontiguousarray(checked_patterns(data, 1)))
            return cls(criterion.total, rows, compiled_change(criterion.change), rows)
        if callable(criterion):
            shown = read_only(data) if isinstance(data, np.ndarray) else data
            n = data.shape[0] if hasattr(data, "shape") else len(data)
            return cls(criterion, shown, Unpriced(), np.empty((n, 0)))
        part: SquareError | WithinClusters
        if criterion == "square_error":
            standardiser = Standardiser.of(patterns := checked_patterns(data, 1))
            part = SquareError(standardiser.scale * standardiser.scale)
            rows = standardiser.apply(patterns)
        else:
            pairs, unit = _dissimilarities(data, metric)
            mean = float(pairs.sum()) / max(len(pairs), 1)
            level = mean if threshold is None else threshold / unit
            part = WithinClusters(unit, level if criterion == "thresholded" else 0.0)
            rows = squareform(pairs)
        return cls(part.total, rows, part, rows)

    @property
    def built_in(self) -> bool:
        return isinstance(self.part, SquareError | WithinClusters)

    @property
    def plain(self) -> bool:
        """Whether the criterion is a plain function, which is called for every proposal."""
        return isinstance(self.part, Unpriced)

    @property
    def threshold(self) -> float:
        """What is taken from each pair's dissimilarity, in the data's own unit, or else 0."""
        return (
            self.part.threshold * self.part.unit if isinstance(self.part, WithinClusters) else 0.0
        )

    def cost(self, labels: Integers) -> float:
        return evaluate(self.total, self.data, labels)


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
