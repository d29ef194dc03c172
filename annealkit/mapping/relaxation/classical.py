"""A start by classical scaling, from a few landmarks (de Silva and Tenenbaum's method)."""

import numpy as np

from annealkit.arrays import Floats
from annealkit.mapping.relaxation.circulant import Circulant, pairs_of_point

_LANDMARKS = 16


def classical_start(pairs: Circulant, axes: int) -> Floats:
    """Project all points on the principal axes of landmarks that lie far apart."""
    n = pairs.n
    count = min(max(_LANDMARKS, 2 * axes), n)
    squares, row = np.empty((count, n)), np.empty((2, pairs.targets.shape[1]), pairs.targets.dtype)
    landmarks, nearest = [0], np.full(n, np.inf)
    for landmark, out in zip(landmarks, squares, strict=False):
        pairs_of_point(pairs, landmark, row)
        np.square(np.where(row[1, :n] > 0, row[0, :n], pairs.unit), out=out)
        out[landmark] = 0
        landmarks.append(int(np.minimum(nearest, out, out=nearest).argmax()))
    squares -= squares.mean(axis=0)
    among = squares[:, landmarks[:count]]
    squares -= among.mean(axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(-0.5 * squares[:, landmarks[:count]])
    values, vectors = values[::-1][:axes], vectors[:, ::-1][:, :axes]
    usable = values > 1e-6 * values[0]
    points = np.zeros((n, axes))
    points[:, : usable.sum()] = -0.5 * squares.T @ (vectors[:, usable] / np.sqrt(values[usable]))
    return points
