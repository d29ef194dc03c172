"""The best assignment under limits on sizes, and square error under them."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from annealkit.clustering.assignment import assign, solving


def least_cost(costs, least, most):
    """By SciPy, with a column for each place. Idle rows fill the places that may stay empty."""
    n, k = costs.shape
    most = min(most, n)
    idle = np.tile(np.where(np.arange(most) < least, np.inf, 0), (k * most - n, k))
    square = np.vstack([np.repeat(costs, most, axis=1), idle])
    return square[linear_sum_assignment(square)].sum()


def random_limits(generator, n, k):
    least = generator.choice([n // k, generator.integers(n // k + 1)])
    return int(least), int(-(-n // k) + generator.choice([0, 1, 5]))


def within(labels, k, least, most):
    sizes = np.bincount(labels, minlength=k)
    return len(sizes) == k and least <= sizes.min() and sizes.max() <= most


@pytest.mark.parametrize("kind", ["signed", "ties", "distances", "equal rows"])
def test_assignment_is_the_cheapest_from_any_prices(kind):
    generator = np.random.default_rng(0)
    for _ in range(80):
        n, k = generator.integers(1, 150), generator.choice([1, 2, 3, 7, 15, 16, 17, 32, 40])
        costs = {
            "signed": generator.normal(size=(n, k)) + generator.normal(size=k),
            "ties": generator.integers(3, size=(n, k)).astype(float),
            "distances": cdist(generator.random((n, 2)), generator.random((k, 2))),
            "equal rows": generator.random((3, k))[generator.integers(3, size=n)],
        }[kind]
        least, most = random_limits(generator, n, k)
        prices = generator.normal(size=k) * generator.choice([0, 0.1, 100])
        labels = assign(costs, least, most, prices)
        assert within(labels, k, least, most)
        assert costs[np.arange(n), labels].sum() == pytest.approx(least_cost(costs, least, most))
        offers, sizes = costs + prices, np.bincount(labels, minlength=k)
        np.testing.assert_allclose(offers[np.arange(n), labels], offers.min(axis=1), atol=1e-9)
        assert (sizes[prices > 1e-9] == min(most, n)).all()
        assert (sizes[prices < -1e-9] == least).all()


@pytest.mark.parametrize("steps", [1, 7, 60])
def test_pauses_do_not_change_an_assignment(steps, monkeypatch):
    costs = np.random.default_rng(1).random((60, 5)) + np.arange(5)
    whole = assign(costs, 10, 14)
    monkeypatch.setattr(solving, "_WORK_IN_A_CALL", 16 * steps)
    np.testing.assert_array_equal(assign(costs, 10, 14), whole)


def test_impossible_assignments_are_refused():
    with pytest.raises(ValueError, match="5 objects do not divide into 2 clusters of 3 to 4"):
        assign(np.ones((5, 2)), 3, 4)
    with pytest.raises(ValueError, match="must be finite"):
        assign(np.array([[0, np.nan], [1, 2]]), 1, 1)
