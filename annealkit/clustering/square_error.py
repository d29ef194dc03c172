"""The square error of a partition (Klein 1987, eq. 2), whole and for one pattern's move."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from annealkit.compiling import kernel, piece
from annealkit.inputs.arrays import Floats, Integers, Reals, centred_patterns, read_only

Row = int | np.integer  # an unsigned one spares a kernel the test for a negative index


@dataclass(frozen=True)
class Partition:
    """Patterns divided into clusters."""

    labels: Integers
    square_error: float


def patterns_for(patterns: ArrayLike, n_clusters: int) -> Floats:
    """Check that the patterns can fill `n_clusters` clusters, and return them centred."""
    points = centred_patterns(patterns, least_rows=1)
    if n_clusters > len(points):
        raise ValueError(f"n_clusters is {n_clusters}, but there are only {len(points)} patterns")
    return points


def cluster_centres(
    patterns: Reals, labels: Integers, n_clusters: int, weights: Floats | None = None
) -> Floats:
    """Return each cluster's weighted mean, and the origin for an empty one."""
    weights = np.ones(len(labels)) if weights is None else weights
    origins, sums = np.zeros((2, n_clusters, patterns.shape[1]))
    totals = np.zeros(n_clusters)
    _add_offsets(read_only(patterns), labels, read_only(weights), origins, sums, totals)
    return origins + sums / np.where(totals > 0, totals, 1)[:, None]


@kernel
def _add_offsets(
    patterns: Reals,
    labels: Integers,
    weights: Floats,
    origins: Floats,
    sums: Floats,
    totals: Floats,
) -> None:
    """Sum from each cluster's first member, so that a far cluster loses no precision."""
    for i in range(len(labels)):
        label = labels[i]
        if totals[label] == 0:
            for axis in range(patterns.shape[1]):
                origins[label, axis] = patterns[i, axis]
        totals[label] += weights[i]
        for axis in range(patterns.shape[1]):
            sums[label, axis] += weights[i] * (patterns[i, axis] - origins[label, axis])


def square_error(patterns: Floats, labels: Integers) -> float:
    """Sum the squared distances from the patterns to the means of their clusters.

    `patterns` is (n, d), and `labels` is (n,), counted from 0. This is eq. 2 of Klein (1987).

    >>> square_error(np.array([[0.0], [2.0], [8.0], [10.0]]), np.array([0, 0, 1, 1]))
    4.0
    """
    centres = cluster_centres(patterns, labels, labels.max() + 1)
    gaps = patterns - centres[labels]
    return float(np.vdot(gaps, gaps))


@piece
def squared_distance(a: Reals, i: Row, b: Reals, j: Row) -> float:
    """‖a[i] − b[j]‖²."""
    total = 0.0
    for axis in range(a.shape[1]):
        gap = a[i, axis] - b[j, axis]
        total += gap * gap  # a power would take numba a tenth of a second to compile
    return total


@piece
def transfer_factor(size: float, added: float) -> float:
    """The change in a cluster's error, over the squared distance to its centre, when it gains the
    weight `added` (Hartigan). A pattern that leaves adds a negative weight.
    """
    return added * size / (size + added)


@piece
def shift_centre(centres: Reals, cluster: Row, patterns: Reals, i: Row, share: float) -> None:
    """Update a mean for pattern `i`, whose signed weight is `share` of the cluster's new weight."""
    for axis in range(centres.shape[1]):
        centres[cluster, axis] += share * (patterns[i, axis] - centres[cluster, axis])
