"""Medoids, against brute force and against what the data were built to show."""

from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist, pdist, squareform

from annealkit.clustering.medoids import fitting, limited, sampling
from annealkit.clustering.medoids.fitting import fit_medoids, nearest_medoids
from annealkit.clustering.medoids.search import settled
from annealkit.clustering.medoids.sources import Stored
from annealkit.clustering.medoids.swaps import KEPT, NOW
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.trials import KEEP, UNDO
from annealkit.inputs.errors import ObjectError
from annealkit.random import new_stream

POINTS = np.random.default_rng(0).normal(size=(60, 3))
MATRIX = squareform(pdist(POINTS))


def fit(data, k, metric="precomputed", least=1, most=10**6, fewest=1, seed=0, **options):
    return fit_medoids(data, metric, k, Sizes(least, most, fewest), seed=seed, **options)


def checked_cost(found, matrix):
    assert list(found.labels[found.medoids]) == list(range(len(found.medoids)))
    cost = matrix[np.arange(len(matrix)), found.medoids[found.labels]].sum()
    assert found.cost == pytest.approx(cost, rel=1e-9, abs=0)
    return cost


def small_matrix(generator, n):
    """Euclidean, of few integers with zeros among them, or far from any metric."""
    pairs = n * (n - 1) // 2
    kinds = (
        pdist(generator.random((n, 2))),
        generator.integers(0, 5, pairs),
        generator.random(pairs),
    )
    return squareform(kinds[generator.integers(3)] ** generator.choice([1, 4])).astype(float)


def far_groups(sizes, seed=0):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    noise = np.random.default_rng(seed).normal(size=(len(groups), len(sizes)))
    return 100 * np.eye(len(sizes))[groups] + noise, groups


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


def test_small_problems_reach_the_optimum_of_brute_force():
    generator = np.random.default_rng(1)
    for seed in range(150):
        n = generator.integers(2, 14)
        matrix, k = small_matrix(generator, n), int(generator.integers(1, n + 1))
        found = fit(matrix, k, seed=seed)
        least = matrix[list(combinations(range(n), k))].min(axis=1).sum(axis=1).min()
        assert checked_cost(found, matrix) == pytest.approx(least)
        assert matrix[found.medoids].min(axis=0).sum() == pytest.approx(found.cost)


def least_within(matrix, medoids, least, most):
    """By one column for each place in a cluster, of which those that must be filled are cheap."""
    others, bonus = np.delete(np.arange(len(matrix)), medoids), 1000
    needed = np.tile(np.arange(1, most) < least, len(medoids))
    costs = matrix[others][:, np.repeat(medoids, most - 1)]
    return costs[linear_sum_assignment(costs - bonus * needed)].sum()


def test_small_problems_within_limits_reach_the_optimum_of_brute_force():
    generator = np.random.default_rng(2)
    for seed in range(30):
        matrix, k = small_matrix(generator, 9), int(generator.integers(2, 5))
        least, most = [(3, 3), (2, 9), (1, 3), (4, 5), (2, 4), (3, 9)][seed % 6]
        if counts := Sizes(least, most, 1).counts(9, k):
            found = fit(matrix, k, least=least, most=most, seed=seed)
            sizes = np.bincount(found.labels)
            assert least <= sizes.min() <= sizes.max() <= most
            sets = [list(each) for count in counts for each in combinations(range(9), count)]
            best = min(least_within(matrix, medoids, least, most) for medoids in sets)
            assert checked_cost(found, matrix) == pytest.approx(best)


def test_the_table_gives_every_swap_after_kept_and_undone_trials():
    generator = np.random.default_rng(3)
    state, stream = settled(Stored.of(MATRIX).costs, np.arange(6)), new_stream(generator)
    for trial in range(40):
        state.relocate(*generator.choice(6, 2, replace=False), stream)
        for _ in range(trial % 3):
            state.repair(0.0)
        state.end_trial(KEEP if trial % 2 else UNDO)
        medoids, table = state.medoids[NOW], state.table[KEPT, :, :60]
        assert state.cost() == pytest.approx(MATRIX[medoids].min(axis=0).sum())
        for label in range(6):
            without = MATRIX[np.delete(medoids, label)].min(axis=0)
            changes = np.minimum(MATRIX, without).sum(axis=1) - state.cost()
            np.testing.assert_allclose(table[label] + table[-1], changes, atol=1e-3)


def test_a_search_beats_ten_descents():
    matrix = squareform(pdist(np.random.default_rng(5).random((400, 2))))
    costs, generator = Stored.of(matrix).costs, np.random.default_rng(6)
    descents = [settled(costs, generator.choice(400, 40, replace=False)).cost() for _ in range(10)]
    assert fit(matrix, 40).cost < min(descents)


def test_far_groups_of_unequal_sizes_are_found():
    points, groups = far_groups([200, 30, 20])
    assert same_partition(fit(pdist(points), 3).labels, groups)


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 1e30, 1e300])
def test_scale_and_a_far_outlier_change_nothing(scale):
    expected = fit(MATRIX, 5)
    for found in fit(MATRIX * scale, 5), fit(POINTS * scale, 5, "euclidean"):
        assert found.cost == pytest.approx(expected.cost * scale, rel=1e-9, abs=0)
    with_outlier = np.pad(
        MATRIX * min(scale, 1e200), (0, 1), constant_values=1e25 * min(scale, 1e200)
    )
    with_outlier[-1, -1] = 0
    assert list(fit(with_outlier, 6).medoids) == [*expected.medoids, 60]


def test_every_form_of_a_matrix_gives_one_result_and_stays_as_it_was():
    whole = np.round(100 * MATRIX)
    forms = (
        squareform(whole),
        whole.T,
        whole.astype(int),
        whole.tolist(),
        np.pad(whole, 1)[1:-1, 1:-1],
    )
    for form in forms:
        before = np.array(form)
        assert checked_cost(fit(form, 4), whole) == fit(whole, 4).cost
        np.testing.assert_array_equal(form, before)


@pytest.mark.parametrize(
    ("pair", "values", "message"),
    [
        ((3, 40), (np.nan, np.nan), r"pair \(3, 40\) is missing"),
        ((3, 40), (1.0, np.nan), "not symmetric"),
        ((3, 40), (1.0, 2.0), "not symmetric"),
        ((3, 40), (-1.0, -1.0), "Negative"),
        ((3, 40), (np.inf, np.inf), "Infinite"),
        ((7, 7), (1.0, 1.0), "object 7 has the dissimilarity 1.0 to itself"),
    ],
)
def test_a_bad_matrix_is_refused_by_its_pair(pair, values, message):
    matrix = MATRIX.copy()
    matrix[pair], matrix[pair[::-1]] = values
    with pytest.raises(ObjectError, match=message):
        fit(matrix, 3)


@pytest.mark.parametrize(
    "metric", ["euclidean", "Mahalanobis", "seuclidean", "cosine", lambda a, b: abs(a - b).max()]
)
def test_rows_agree_with_their_matrix_and_predict_their_own_labels(metric):
    matrix, found = squareform(pdist(POINTS, metric)), fit(POINTS, 4, metric)
    from_matrix = fit(matrix, 4)
    assert checked_cost(found, matrix) == pytest.approx(from_matrix.cost)
    assert list(nearest_medoids(found, POINTS[5:7])) == list(found.labels[5:7])
    assert list(nearest_medoids(from_matrix, matrix[:9])) == list(from_matrix.labels[:9])


def test_predicting_refuses_what_has_no_nearest_medoid():
    with pytest.raises(ObjectError, match="between row 1 and the fitted row"):
        nearest_medoids(fit(POINTS, 3, "cosine"), [[1, 2, 3], [0, 0, 0]])
    with pytest.raises(ValueError, match="must have 60 columns"):
        nearest_medoids(fit(MATRIX, 3), MATRIX[:, :3])
    with pytest.raises(ValueError, match=r"row 0, column \d+ is nan"):
        nearest_medoids(fit(MATRIX, 3), np.full((1, 60), np.nan))


def test_repeated_rows_give_fewer_clusters_unless_more_are_required():
    rows = np.repeat(POINTS[:3], 4, axis=0)
    assert same_partition(fit(rows, 5, "cityblock").labels, np.repeat(range(3), 4))
    assert list(np.bincount(fit(rows, 6, "cityblock", most=2).labels)) == [2] * 6
    with pytest.raises(ValueError, match="only 3 distinct"):
        fit(rows, 5, "cityblock", fewest=4)
    # The middle object is at 0 from both ends, which still differ.
    assert len(fit([[0, 0, 1], [0, 0, 0], [1, 0, 0]], 3, fewest=3).medoids) == 3


def test_a_limit_that_does_not_bind_changes_nothing():
    free = fit(MATRIX, 5)
    sizes = np.bincount(free.labels)
    assert list(fit(MATRIX, 5, least=sizes.min(), most=sizes.max()).labels) == list(free.labels)


def test_a_least_size_leaves_clusters_unused_where_that_is_cheaper():
    points, groups = far_groups([30] * 4)
    assert same_partition(fit(points, 6, "euclidean", least=20, effort=0.2).labels, groups)


@pytest.mark.parametrize("most", [60, 6])
def test_the_result_costs_no_more_than_its_start(most):
    good = fit(MATRIX, 10, most=most, effort=2)
    for seed in range(5):
        again = fit(MATRIX, 10, most=most, start=good.labels, effort=0.001, seed=seed)
        assert again.cost <= good.cost * (1 + 1e-9)


@pytest.fixture
def few_pairs(monkeypatch):
    for module in fitting, sampling:
        monkeypatch.setattr(module, "PAIRS", 20_000)
    monkeypatch.setattr(limited, "_SAMPLE", 150)


@pytest.mark.usefixtures("few_pairs")
@pytest.mark.parametrize(("k", "most"), [(1, 1000), (8, 1000), (4, 250)])
def test_samples_come_close_to_a_search_of_all_pairs(k, most):
    points = np.random.default_rng(4).normal(size=(1000, 4))
    points[:2] *= 1000
    matrix, shares = cdist(points, points, "cityblock"), []
    found = fit(points, k, "cityblock", most=most, callback=shares.append)
    assert checked_cost(found, matrix) < 1.01 * fit(matrix, k, most=most).cost
    assert np.bincount(found.labels).max() <= most
    assert shares == sorted(shares)
    assert shares[-1] == 1
