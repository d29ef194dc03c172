"""Pairs as a plain list, which can be sorted, and sampled where there are too many."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annealkit.compiling import kernel
from annealkit.inputs.arrays import Booleans, Floats, Integers, Reals, read_only
from annealkit.inputs.dissimilarities import Matrix

Objects = NDArray[np.int32]


class Pairs(NamedTuple):
    """None of them is missing."""

    first: Objects
    second: Objects
    targets: Floats  # their dissimilarities
    weights: Floats  # all above 0. A single one serves for all

    @classmethod
    def of(cls, matrix: Matrix, most: float = math.inf) -> Self:
        """All that are known, or a fixed sample of about `most`."""
        n, weights = len(matrix), matrix.weights
        known = None if weights is None else np.flatnonzero(weights)
        count = len(matrix.values if known is None else known)
        if count > most:
            drawn = np.random.default_rng(0).geometric(most / count, int(most)).cumsum() - 1
            known = drawn[drawn < count] if known is None else known[drawn[drawn < count]]
        places = np.arange(count) if known is None else known
        starts = np.arange(n) * (2 * n - np.arange(n) - 1) // 2
        first = np.arange(n).repeat(np.diff(places.searchsorted(starts), append=len(places)))
        second = places - starts[first] + first + 1
        factors = np.ones(1) if weights is None else weights[places] / weights.max()
        return cls(first.astype(np.int32), second.astype(np.int32), matrix.values[places], factors)

    @classmethod
    def among(cls, objects: Integers, condensed: Floats) -> Self:
        first, second = (objects.astype(np.int32).take(each) for each in _ends(len(objects)))
        return cls(first, second, condensed, np.ones(1))

    @classmethod
    def joined(cls, lists: Sequence[Self]) -> Self:
        """If there are several, their pairs count alike."""
        if len(lists) == 1:  # which spares a copy of millions of pairs
            return lists[0]
        first, second, targets, _ = map(np.concatenate, zip(*lists, strict=True))
        return cls(first, second, targets, lists[0].weights)

    def take(self, some: Integers | Booleans) -> Self:
        weights = self.weights if len(self.weights) == 1 else self.weights[some]
        return type(self)(self.first[some], self.second[some], self.targets[some], weights)

    def renumbered(self, numbers: Integers) -> Self:
        first, second = (numbers.astype(np.int32)[each] for each in (self.first, self.second))
        return self._replace(first=first, second=second)

    def distances(self, points: Reals) -> Floats:
        """On a map, which has a row for each object."""
        distances = np.empty(len(self.first))
        _measure(
            read_only(np.ascontiguousarray(points, np.float64)), self.first, self.second, distances
        )
        return distances


@lru_cache(maxsize=2)  # groups of a sample have one of two sizes
def _ends(n: int) -> tuple[Integers, ...]:
    return np.triu_indices(n, 1)


@kernel
def _measure(points: Floats, first: Objects, second: Objects, distances: Floats) -> None:
    for pair in range(len(distances)):
        distances[pair] = 0.0
    for axis in range(points.shape[1]):
        for pair in range(len(distances)):
            # Unsigned, so that numba need not test for a negative index.
            gap = points[np.uint32(first[pair]), axis] - points[np.uint32(second[pair]), axis]
            distances[pair] += gap * gap
    for pair in range(len(distances)):
        distances[pair] = math.sqrt(distances[pair])
