"""Each object's nearest medoid, and its next nearest."""

from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.medoids.sources import Source, strips
from annealkit.inputs.arrays import Floats, Integers


class Served(NamedTuple):
    """All objects at their nearest medoids, in float64. Each medoid is in its own cluster."""

    medoids: Integers
    labels: Integers
    first: Floats  # the dissimilarity to that medoid
    next_labels: Integers
    second: Floats  # and to the next nearest: infinite if there is no other

    @classmethod
    def by(cls, source: Source, medoids: Integers) -> Self:
        n = len(source)
        labels, costs = np.empty((2, n), np.int64), np.empty((2, n))
        for strip in strips(n, len(medoids)):
            objects = np.arange(strip.start, strip.stop)
            values, rows = source.between(objects, medoids), objects - strip.start
            for rank in range(2):
                labels[rank, strip] = nearest = values.argmin(axis=1)
                costs[rank, strip] = values[rows, nearest]
                values[rows, nearest] = np.inf
        labels[0, medoids] = np.arange(len(medoids))
        return cls(medoids, labels[0], costs[0], labels[1], costs[1])

    @property
    def cost(self) -> float:
        return float(self.first.sum())
