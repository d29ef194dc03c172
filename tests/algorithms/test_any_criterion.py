"""Trials over whole clusters, under criteria that only price single moves."""

from collections import Counter

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from annealkit import AnnealedKMeans, CriterionClustering, Incremental
from annealkit.clustering.criteria.problem import Problem
from annealkit.clustering.regrouping.groups import Groups
from annealkit.clustering.regrouping.move import Regrouping
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.square_error import square_error
from annealkit.clustering.trials import Trial
from annealkit.random import new_stream


def far_groups(sizes, axes=3, seed=0):
    """Each has a spread of 1, at a point of its own on a grid of 20."""
    generator = np.random.default_rng(seed)
    places = np.column_stack(
        np.unravel_index(generator.permutation(9**axes)[: len(sizes)], [9] * axes)
    )
    truth = np.repeat(range(len(sizes)), sizes)
    return 20 * places[truth] + generator.normal(size=(len(truth), axes)), truth


def error_change(state, i, label):
    own, joining, leaving = state.labels[i], 0.0, 0.0
    a, b = state.sizes[own], state.sizes[label]
    for axis in range(state.data.shape[1]):
        joining += (b * state.data[i, axis] - state.sums[label, axis]) ** 2
        leaving += (a * state.data[i, axis] - state.sums[own, axis]) ** 2
    return (joining / (b * (b + 1)) if b else 0.0) - (leaving / (a * (a - 1)) if a > 1 else 0.0)


OWN_ERROR = Incremental(square_error, error_change)


@pytest.mark.parametrize("min_size", [1, 2])
def test_own_square_error_finds_far_clusters_of_unequal_sizes(min_size):
    points, truth = far_groups([200, 120, 60, *[8] * 22])
    model = CriterionClustering(OWN_ERROR, 25, 0, min_size=min_size).fit(points)
    assert adjusted_rand_score(truth, model.labels_) == 1


def test_own_square_error_is_as_low_as_annealed_kmeans_on_digits():
    digits = load_digits().data[:400]
    own = CriterionClustering(OWN_ERROR, 15, 0).fit(digits).criterion_
    assert own < 1.02 * AnnealedKMeans(15, random_state=0).fit(digits).inertia_


def test_trials_mend_a_start_that_no_single_move_improves():
    points, truth = far_groups([30, 30, 30, 30])
    stuck = np.array([0, 0, 1, 3])[truth]
    stuck[(truth == 2) & (points[:, 0] > np.median(points[truth == 2, 0]))] = 2
    for criterion in (OWN_ERROR, square_error, "dissimilarity"):
        model = CriterionClustering(criterion, 4, 0, init=stuck, effort=0.3).fit(points)
        assert adjusted_rand_score(truth, model.labels_) == 1


@pytest.mark.parametrize("criterion", [OWN_ERROR, "dissimilarity", "square_error", "medoids"])
def test_equal_sizes_give_the_true_partition(criterion):
    points, truth = far_groups([12] * 20)
    model = CriterionClustering(criterion, 20, 0, min_size=12, max_size=12).fit(points)
    assert adjusted_rand_score(truth, model.labels_) == 1


@pytest.mark.parametrize("criterion", ["square_error", "medoids", "dissimilarity", "thresholded"])
def test_limit_that_does_not_bind_changes_nothing(criterion):
    points = np.random.default_rng(2).random((120, 2))
    free = CriterionClustering(criterion, 6, 1).fit(points)
    sizes = np.bincount(free.labels_)
    limited = CriterionClustering(criterion, 6, 1, min_size=sizes.min(), max_size=sizes.max() + 2)
    assert list(limited.fit_predict(points)) == list(free.labels_)


@pytest.mark.parametrize("count", [3, 11, 30])
def test_default_threshold_finds_the_groups(count):
    sizes = np.random.default_rng(count).integers(3, 40, count)
    points, truth = far_groups([150, *sizes[1:]], axes=2, seed=count)
    model = CriterionClustering("thresholded", 40, 0).fit(points)
    assert (model.n_clusters_, adjusted_rand_score(truth, model.labels_)) == (count, 1)
    assert pdist(points[truth == 0]).mean() < model.threshold_ < 20


def test_default_threshold_splits_no_group_under_squared_distances():
    model = CriterionClustering("thresholded", 9, 0, metric="sqeuclidean")
    for seed in range(8):
        assert model.fit(far_groups([40, 25, 9, 5], axes=2, seed=seed)[0]).n_clusters_ == 4


@pytest.mark.parametrize("seed", range(5))
def test_two_far_rows_do_not_blur_the_rest(seed):
    points = np.vstack([far_groups([40, 40, 40], 2)[0], [[99_999, 0], [99_998, 5]]])
    best = AnnealedKMeans(5, random_state=0).fit(points).inertia_
    assert CriterionClustering("square_error", 5, seed).fit(points).criterion_ < 1.01 * best


@pytest.mark.parametrize("init", [None, [0, 1, 2] * 30])
def test_rounding_about_a_cost_of_zero_is_not_taken_for_a_wrong_change(init):
    loads = np.repeat(np.arange(1, 31) / 7, 3)[:, None]

    def total(loads, labels):
        return np.sum((np.bincount(labels, loads[:, 0], 3) - loads.sum() / 3) ** 2)

    def change(state, i, label):
        load = state.data[i, 0]
        return 2 * load * (state.sums[label, 0] - state.sums[state.labels[i], 0] + load)

    model = CriterionClustering(Incremental(total, change), 3, 0, init=init)
    assert model.fit(loads).criterion_ < 1e-20


FAVOURITE = np.array([0])


@numba.njit
def favourite():
    return FAVOURITE[0]


def test_incremental_sees_the_current_values_of_globals_closures_and_helpers():
    bonus = 1.0

    def total(_, labels):
        return -bonus * np.sum(labels == FAVOURITE[0])

    def change(state, i, label):
        return bonus * (int(state.labels[i] == favourite()) - int(label == favourite()))

    model = CriterionClustering(Incremental(total, change), 3, 0)
    assert (set(model.fit_predict(np.eye(4))), model.criterion_) == ({0}, -4)
    FAVOURITE[0], bonus = 2, 5.0
    assert (set(model.fit_predict(np.eye(4))), model.criterion_) == ({2}, -20)


def test_centres_and_medoids_are_attributes_and_predict_gives_the_nearest():
    points, new = np.random.default_rng(3).random((2, 60, 3))
    means = CriterionClustering("square_error", 4, 0, max_size=15).fit(points)
    assert list(means.predict(new)) == list(cdist(new, means.cluster_centers_).argmin(axis=1))
    np.testing.assert_allclose(means.cluster_centers_[0], points[means.labels_ == 0].mean(axis=0))
    medoids = CriterionClustering("medoids", 4, 0, metric="cityblock").fit(points)
    nearest = cdist(new, points[medoids.medoid_indices_], "cityblock").argmin(axis=1)
    assert list(medoids.predict(new)) == list(nearest)
    medoids.set_params(metric="precomputed").fit(squareform(pdist(points, "cityblock")))
    assert list(medoids.predict(cdist(new, points, "cityblock"))) == list(nearest)
    assert not hasattr(medoids, "cluster_centers_")
    assert not hasattr(CriterionClustering("dissimilarity"), "predict")


@settings(max_examples=25)
@given(st.integers(2, 12), st.integers(1, 3), st.integers(0, 9), st.integers(0, 99))
def test_trial_keeps_the_limits_and_the_cost_and_can_be_undone(k, least, slack, seed):
    generator, n = np.random.default_rng(seed), k * (least + slack // 3)
    limits = Sizes(least, least + slack, 1 + seed % k)
    problem = Problem.of("thresholded", generator.random((n, 2)), "euclidean", 0.3, k, limits)
    start = problem.at(limits.completed(np.full(n, -1), k, generator))
    groups = Groups.of(problem.part, problem.rows, start.labels, k, limits, start.cost)
    move, stream = (
        Trial.on(Regrouping(groups, True, 0.0, start.labels), 0, 1),
        new_stream(generator),
    )
    for _ in range(12):
        before, cost = groups.state.labels.copy(), move.state.cost()
        change, proposal = move.propose(stream, np.inf)
        if change < np.inf and generator.random() < 0.5:
            move.accept(proposal)
            assert problem.cost(groups.state.labels) == pytest.approx(cost + change, abs=1e-9)
        else:
            move.reject(proposal)
            assert (list(groups.state.labels), move.state.cost()) == (list(before), cost)
        sizes = Counter(groups.state.labels).values()
        assert least <= min(sizes) <= max(sizes) <= limits.most
        assert len(sizes) >= limits.fewest
