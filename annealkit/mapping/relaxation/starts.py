"""Maps to start from: by classical scaling, or the user's own."""

from collections.abc import Callable

import numpy as np

from annealkit.inputs.arrays import Floats, Reals
from annealkit.mapping.relaxation.circulant import Circulant, pairs_of_point, rows_holding

# Measured (see recipes.py): half or twice as many changed the stress by under 0.01%.
_LANDMARKS = 16
_LANDMARKS_FOR_EACH_AXIS = 2  # if that gives more: m landmarks span at most m − 1 axes
_LEAST_EIGENVALUE = 1e-6  # of the greatest. Less is within a few roundings of float32 distances
_EDGES_FOR_EACH_POINT = 100  # enough for fair shortest paths
_POINTS_TO_SIZE = 64  # a sample, since a start's size is needed only roughly
_RESIZED_BEYOND = (
    2  # times too large or small. A start that is nearer may be a map to keep as it is
)


def classical_start(pairs: Circulant, axes: int) -> Floats:
    """Project all points on the principal axes of landmarks that lie far apart (de Silva and
    Tenenbaum's method).
    """
    n, distances_from = pairs.n, _completed(pairs)
    count = min(max(_LANDMARKS, _LANDMARKS_FOR_EACH_AXIS * axes), n)
    squares, landmarks, nearest = np.empty((count, n)), [0], np.full(n, np.inf)
    # Each landmark adds the next: the point farthest from all so far.
    for landmark, out in zip(landmarks, squares, strict=False):
        np.square(distances_from(landmark), out=out)
        landmarks.append(int(np.minimum(nearest, out, out=nearest).argmax()))
    squares -= squares.mean(axis=0)
    among = squares[:, landmarks[:count]]
    squares -= among.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-0.5 * squares[:, landmarks[:count]])
    values, vectors = values[::-1][:axes], vectors[:, ::-1][:, :axes]
    usable = values > _LEAST_EIGENVALUE * values[0]
    points = np.zeros((n, axes))
    points[:, : usable.sum()] = -0.5 * squares.T @ (vectors[:, usable] / np.sqrt(values[usable]))
    return points


def sized(start: Floats, pairs: Circulant) -> Floats:
    """Centre a start. If it is far off the dissimilarities' size, as another method's map may be,
    resize it too.
    """
    centred = start - start.mean(axis=0)
    largest = np.abs(centred).max()
    if largest == 0:
        raise ValueError("init has every point on one spot")
    points, wanted, found = centred / largest, 0.0, 0.0
    for i in range(min(pairs.n, _POINTS_TO_SIZE)):
        targets, factors = _targets_and_factors(pairs, i)
        wanted += np.dot(factors, targets)
        found += factors @ np.linalg.norm(points - points[i], axis=1)
    size = wanted / found if found else largest
    return centred if 1 / _RESIZED_BEYOND < size / largest < _RESIZED_BEYOND else points * size


def _targets_and_factors(pairs: Circulant, i: int) -> tuple[Reals, Reals]:
    targets, factors = np.empty((2, pairs.targets.shape[1]), pairs.targets.dtype)
    for values, out in ((pairs.targets, targets), (pairs.factors, factors)):
        pairs_of_point(values, pairs.n, len(pairs.targets), i, out)
    return targets[: pairs.n], factors[: pairs.n]


def _completed(pairs: Circulant) -> Callable[[int], Reals]:
    """A point's dissimilarities, with shortest paths for missing pairs. Any shorter guess would
    fold a map of which only near pairs are known.
    """
    n = pairs.n
    if pairs.factors[:, :n].all():
        return lambda i: _targets_and_factors(pairs, i)[0]
    from scipy.sparse import csgraph, csr_array  # slow to load, and seldom needed

    rows, first = np.nonzero(pairs.factors[: rows_holding(pairs, _EDGES_FOR_EACH_POINT * n)])
    graph = csr_array((pairs.targets[rows, first], (first, (first + rows + 1) % n)), (n, n))

    def distances_from(i: int) -> Reals:
        targets, factors = _targets_and_factors(pairs, i)
        paths = csgraph.dijkstra(graph, directed=False, indices=i)
        return np.where(factors > 0, targets, np.where(paths < np.inf, paths, pairs.unit))

    return distances_from
