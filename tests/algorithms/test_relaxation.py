"""The parts of SammonMapping's search, each against plain NumPy or SciPy."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.distance import pdist

from annealkit.compiling.threads import Threads
from annealkit.mapping.relaxation import gradient
from annealkit.mapping.relaxation.circulant import circulant, empty_rows, ring_of
from annealkit.mapping.relaxation.gradient import Objective
from annealkit.mapping.relaxation.polish import polish
from annealkit.mapping.relaxation.trapped import free_trapped
from annealkit.mapping.stress import STRESSES

SMOOTHING = 0.05


class Problem:
    """Condensed dissimilarities, with their stress in NumPy and their layout for the kernels."""

    def __init__(self, patterns, stress, weighted=False, dtype=np.float64):
        self.n, self.stress, self.dtype = len(patterns), stress, dtype
        self.targets = pdist(patterns)
        self.factors = np.ones_like(self.targets)
        if weighted:
            self.factors = np.random.default_rng(2).uniform(0.1, 1, len(self.targets))
            self.factors[1::5] = 0
        factors = self._rows(self.factors) if weighted else None
        self.pairs = circulant(self._rows(self.targets), factors, self.n, STRESSES.index(stress))

    def _rows(self, condensed):
        square = np.zeros((self.n, self.n))
        square[np.triu_indices(self.n, 1)] = condensed
        square += square.T
        rows, i = empty_rows(self.n, self.dtype), np.arange(self.n)
        for offset, row in enumerate(rows, 1):
            row[: self.n] = square[i, (i + offset) % self.n]
        return rows

    def stress_of(self, points):
        errors = pdist(np.reshape(points, (self.n, -1))) - self.targets
        if self.stress == "absolute":
            return self.factors @ np.hypot(errors / self.targets, SMOOTHING)
        return self.factors @ (errors**2 / (self.targets if self.stress == "sammon" else 1))

    def differences(self, points, step=1e-6):
        moves = step * np.eye(points.size).reshape(-1, *points.shape)
        rises = [self.stress_of(points + move) - self.stress_of(points - move) for move in moves]
        return np.reshape(rises, points.shape) / (2 * step)


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def points_of(ring, n):
    return ring[:, :n].T.astype(float)


def assert_stress_and_gradient_are_right(problem, points, tolerance):
    ring = ring_of(points, problem.dtype)
    objective = Objective(problem.pairs, len(ring), Threads())
    objective(2 * ring, SMOOTHING)  # must leave nothing behind
    assert objective(ring, SMOOTHING) == pytest.approx(problem.stress_of(points), rel=tolerance)
    found = np.zeros_like(points)
    np.add.at(found, np.arange(ring.shape[1]) % problem.n, objective.forces.sum(axis=0).T)
    expected = problem.differences(points)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())
    return objective


@pytest.mark.parametrize("stress", STRESSES)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("axes", [1, 2, 3, 5])
@pytest.mark.parametrize("n", [2, 5, 16, 17, 38])  # even and odd, around the width of a vector
def test_gradient_equals_finite_differences(n, axes, weighted, stress):
    problem = Problem(normal(n, 6), stress, weighted)
    assert_stress_and_gradient_are_right(problem, normal(n, axes, seed=1), 1e-6)


@pytest.mark.parametrize("stress", STRESSES)
@pytest.mark.parametrize("n", [37, 38])
def test_gradient_in_float32_and_in_pieces_equals_finite_differences(n, stress, monkeypatch):
    monkeypatch.setattr(gradient, "PAIRS_IN_A_PIECE", 200)
    problem = Problem(normal(n, 6), stress, weighted=True, dtype=np.float32)
    objective = assert_stress_and_gradient_are_right(problem, normal(n, 2, seed=1), 1e-4)
    assert len(objective.forces) > 2, "the pairs were not cut into pieces"


@pytest.mark.parametrize("stress", STRESSES)
@pytest.mark.parametrize(("n", "axes", "weighted"), [(20, 2, False), (21, 3, True)])
def test_polish_reaches_scipys_minimum_from_the_same_start(n, axes, weighted, stress):
    # Nearly flat patterns and a start near their shadow, so that both descend in one basin.
    patterns = normal(n, axes + 2) * ([1] * axes + [0.15] * 2)
    problem = Problem(patterns, stress, weighted)
    start = patterns[:, :axes] + 0.1 * normal(n, axes, seed=1)
    scipys = minimize(problem.stress_of, start.ravel(), method="BFGS")

    ring = ring_of(start, np.float64)
    objective = Objective(problem.pairs, len(ring), Threads())
    # So few evaluations that, without its memory of past steps, some cases would fall short.
    reported = polish(objective, ring, 1e-12, SMOOTHING, 60, lambda: None)
    points = points_of(ring, n)
    assert reported == pytest.approx(problem.stress_of(points), rel=1e-9)
    assert reported == pytest.approx(scipys.fun, rel=1e-7)
    np.testing.assert_allclose(pdist(points), pdist(scipys.x.reshape(n, axes)), atol=1e-3)
    np.testing.assert_array_equal(ring, ring_of(points, np.float64))


def test_point_on_the_wrong_side_is_moved_across():
    # A long strip, and one point far above it that starts as far below.
    patterns = np.vstack([normal(40, 2) * [3, 0.3], [0, 5]])
    problem = Problem(patterns, "sammon", dtype=np.float32)
    ring = ring_of(np.vstack([patterns[:-1], [0, -5]]), np.float32)
    assert free_trapped(problem.pairs, ring, 1) == 1
    np.testing.assert_allclose(points_of(ring, 41), patterns, atol=0.2)
    np.testing.assert_array_equal(ring, ring_of(points_of(ring, 41), np.float32))
