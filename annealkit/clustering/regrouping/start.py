"""A start from where the objects lie, which most criteria reward."""

import math
from collections.abc import Callable

import numpy as np

from annealkit.inputs.arrays import Floats, Integers


def seeded_labels(
    distances_from: Callable[[Integers], Floats], n: int, k: int, generator: np.random.Generator
) -> Integers:
    """Label each object by the nearest of k seeds, or fewer if no more differ.

    Each seed is the best of a few that are drawn as in k-means++ (Arthur and Vassilvitskii 2007).
    `distances_from` gives a row of n for each of some objects.
    """
    labels, nearest = np.zeros(n, np.int64), distances_from(generator.integers(n, size=1))[0]
    for label in range(1, k):
        if not nearest.any():
            break
        squares = np.cumsum(nearest**2)
        drawn = squares.searchsorted(generator.random(2 + int(math.log(k))) * squares[-1], "right")
        rivals = np.minimum(distances_from(np.minimum(drawn, n - 1)), nearest)
        best = rivals[np.einsum("ij,ij->i", rivals, rivals).argmin()]
        labels[best < nearest], nearest = label, best
    return labels
