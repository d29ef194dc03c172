"""The best assignment under limits on sizes, and square error under them."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from annealkit.clustering.assignment import assign, solving
from annealkit.clustering.counts import CountSearch
from annealkit.clustering.limited import search
from annealkit.clustering.limited.fitting import fit_limited
from annealkit.clustering.medoids.fitting import fit_medoids
from annealkit.clustering.relocation.fitting import fit_kmeans
from annealkit.clustering.settings import Settings
from annealkit.clustering.sizes import Sizes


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
    monkeypatch.setattr(solving, "WORK_IN_A_CALL", 16 * steps)
    np.testing.assert_array_equal(assign(costs, 10, 14), whole)


def test_impossible_assignments_are_refused():
    with pytest.raises(ValueError, match="5 objects do not divide into 2 clusters of 3 to 4"):
        assign(np.ones((5, 2)), 3, 4)
    with pytest.raises(ValueError, match="must be finite"):
        assign(np.array([[0, np.nan], [1, 2]]), 1, 1)


def error_of(patterns, labels):
    return sum(len(part) * part.var(axis=0).sum() for part in parts_of(patterns, labels))


def parts_of(patterns, labels):
    return [patterns[labels == label] for label in np.unique(labels)]


def far_blobs(sizes, axes=4, seed=0):
    generator, truth = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    centres = generator.normal(0, 50, (len(sizes), axes))
    return centres[truth] + generator.normal(size=(len(truth), axes)), truth


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("kind", ["normal", "few values", "all equal"])
def test_limits_hold_and_labels_are_the_best_assignment(kind):
    generator = np.random.default_rng(2)
    for seed in range(40):
        n, axes = generator.integers(1, 70), generator.integers(1, 6)
        k = generator.choice([1, n, *generator.integers(1, n + 1, 2), min(n, 4)])
        patterns = {
            "normal": generator.normal(size=(n, axes)),
            "few values": generator.integers(2, size=(n, axes)).astype(float),
            "all equal": np.full((n, axes), 0.1),
        }[kind]
        least, most = random_limits(generator, n, k)
        limits = Sizes(max(least, 1), most, generator.choice([1, k]))
        fit = fit_limited(patterns, k, limits, effort=0.3, seed=seed)
        assert limits.fewest <= len(fit.centres) <= k
        assert within(fit.labels, len(fit.centres), limits.least, most)
        squares = cdist(patterns, fit.centres, "sqeuclidean")
        assert fit.square_error == pytest.approx(error_of(patterns, fit.labels))
        assert fit.square_error == pytest.approx(squares[np.arange(n), fit.labels].sum())
        assert fit.square_error == pytest.approx(least_cost(squares, limits.least, most))


@pytest.mark.parametrize("limits", [Sizes(3, 3, 3), Sizes(2, 4, 1), Sizes(3, 9, 1)])
def test_tiny_problems_reach_the_optimum(limits):
    labellings = np.array(list(product(range(3), repeat=9)))
    members = labellings[:, None, :] == np.arange(3)[:, None]
    sizes = members.sum(axis=2)
    valid = ((sizes == 0) | (sizes >= limits.least) & (sizes <= limits.most)).all(axis=1)
    for seed in range(15):
        patterns = np.random.default_rng(seed).standard_t(2, (9, 1 + seed % 5))
        explained = (members[valid] @ patterns) ** 2 / np.maximum(sizes[valid], 1)[..., None]
        optimum = np.sum(patterns**2) - explained.sum(axis=(1, 2)).max()
        assert fit_limited(patterns, 3, limits, seed=seed).square_error == pytest.approx(optimum)


def test_a_limit_that_does_not_bind_changes_nothing():
    patterns, _ = far_blobs([600, 400, 200] + [50] * 17, axes=10)
    fit = fit_limited(patterns, 20, Sizes(2, 700, 1), effort=0.5, seed=3)
    np.testing.assert_array_equal(fit.labels, fit_kmeans(patterns, 20, Settings.of(0.5, 3)).labels)


def test_far_blobs_of_the_fixed_size_are_found():
    patterns, truth = far_blobs([100] * 30)
    assert same_partition(fit_limited(patterns, 30, Sizes(100, 100, 1), seed=0).labels, truth)


@pytest.mark.parametrize("sample", [20_000, 500])
def test_each_blob_gets_as_many_centres_as_it_can_fill(sample, monkeypatch):
    monkeypatch.setattr(search, "_SAMPLE", sample)
    patterns, truth = far_blobs([600, 400, 200, 100, 100, 100])
    patterns[truth == 5] += 5 * np.random.default_rng(1).normal(size=(100, 4))  # draws k-means
    fit = fit_limited(patterns, 15, Sizes(100, 100, 1), seed=0)
    assert all(len(set(part)) == 1 for part in parts_of(truth, fit.labels))
    assert len(fit.trace)


@pytest.mark.parametrize(("blobs", "least"), [(3, 60), (10, 51), (25, 70)])
def test_fewer_clusters_are_used_where_they_cost_less(blobs, least):
    patterns, truth = far_blobs([100] * blobs, axes=8)
    fit = fit_limited(patterns, 40, Sizes(least, len(patterns), 1), effort=0.3, seed=0)
    assert same_partition(fit.labels, truth)


@pytest.mark.parametrize("far", [99_999, 1e12])
def test_far_outliers_do_not_blur_the_rest(far):
    blobs, truth = far_blobs([60, 60, 120])
    patterns = np.vstack([blobs, far + np.eye(2, 4)])
    for seed in range(3):
        labels = fit_limited(patterns, 5, Sizes(1, 60, 1), seed=seed).labels
        assert all(len(set(part)) == 1 for part in parts_of(np.append(truth, [3, 3]), labels))


@pytest.mark.parametrize(("scale", "offset"), [(1, 1e9), (1e-200, 0), (1e140, 0)])
def test_scale_and_offset_change_no_label(scale, offset):
    patterns, _ = far_blobs([40, 10, 10])
    labels = fit_limited(patterns, 3, Sizes(20, 20, 3), seed=0).labels
    moved = fit_limited(patterns * scale + offset, 3, Sizes(20, 20, 3), seed=0)
    assert same_partition(moved.labels, labels)
    assert moved.square_error == pytest.approx(error_of(patterns, labels) * scale * scale)


@pytest.mark.parametrize("limits", [Sizes(10, 10, 1), Sizes(1, 200, 1)])
def test_the_result_costs_no_more_than_the_start(limits):
    patterns = np.random.default_rng(4).random((200, 5))
    good = fit_limited(patterns, 20, limits, effort=3, seed=0)
    assert fit_limited(patterns, 20, limits, effort=0.01, seed=1).square_error > good.square_error
    again = fit_limited(patterns, 20, limits, start=good.labels, effort=0.01, seed=1)
    assert again.square_error <= good.square_error * (1 + 1e-12)


def test_progress_rises_to_one():
    shares = []
    fit_limited(far_blobs([100] * 3)[0], 5, Sizes(60, 300, 1), seed=0, callback=shares.append)
    assert shares == sorted(shares)
    assert 0 < shares[len(shares) // 2] < shares[-1] == 1


def fitted(criterion, patterns, k, limits, **options):
    if criterion == "medoids":
        return fit_medoids(patterns, "euclidean", k, limits, **options)
    return fit_limited(patterns, k, limits, **options)


@pytest.mark.parametrize("criterion", ["square error", "medoids"])
@pytest.mark.parametrize(
    ("sizes", "least"), [([25] * 4, 10), ([25, 35, 45, 15], 10), ([5, 7, 8], 2)]
)
def test_far_blobs_get_the_clusters_that_they_can_fill_and_no_more(criterion, sizes, least):
    patterns, truth = far_blobs(sizes, axes=2)
    n, fillable = len(patterns), sum(size // least for size in sizes)
    for seed in range(2):
        fit = fitted(criterion, patterns, n // least, Sizes(least, n, 1), effort=0.3, seed=seed)
        assert fit.labels.max() + 1 == fillable
        assert all(len(set(part)) == 1 for part in parts_of(truth, fit.labels))


def test_no_other_count_is_tried_where_the_limits_cost_little(monkeypatch):
    monkeypatch.delattr(CountSearch, "_resized")
    patterns = np.random.default_rng(0).random((2000, 2))
    sizes = np.bincount(fit_limited(patterns, 20, Sizes(90, 120, 1), seed=0).labels)
    assert (len(sizes), sizes.min()) == (20, 90)


@pytest.mark.parametrize("criterion", ["square error", "medoids"])
def test_repeated_rows_under_any_limits_reach_the_optimum(criterion):
    generator = np.random.default_rng(5)
    cases = [([0, 0, 1], 3, 1, 1), ([0, 0, 0, 1], 4, 1, 2)]
    for n in generator.integers(2, 6, 40):
        least = generator.integers(1, 3)
        limits = least, generator.integers(least, n + 1)
        cases.append((generator.integers(3, size=n), generator.integers(1, n + 1), *limits))

    def cost(part):
        return (
            cdist(part, part).sum(axis=0).min()
            if criterion == "medoids"
            else part.var() * len(part)
        )

    for values, k, least, most in cases:
        patterns, limits = np.array(values, float)[:, None], Sizes(least, most, 1)
        if limits.counts(len(values), k):
            every = map(np.array, product(*(range(min(i + 1, k)) for i in range(len(values)))))
            allowed = filter(limits.hold, every)
            optimum = min(sum(map(cost, parts_of(patterns, labels))) for labels in allowed)
            fit = fitted(criterion, patterns, k, limits, effort=0.3, seed=0)
            assert limits.hold(fit.labels)
            assert sum(map(cost, parts_of(patterns, fit.labels))) == pytest.approx(optimum)


def test_a_small_problem_ends_alike_from_every_seed():
    patterns = np.random.default_rng(2).normal(size=(48, 8))
    errors = [fit_limited(patterns, 12, Sizes(4, 4, 1), seed=s).square_error for s in range(4)]
    assert max(errors) < 136.54 * 1.005  # the least that annealing one row at a time has found


@pytest.mark.parametrize("criterion", ["square error", "medoids"])
def test_too_many_clusters_are_refused(criterion):
    with pytest.raises(ValueError, match="at most 5,000 clusters, not 6,000, since its memory"):
        fitted(criterion, np.arange(12_000.0)[:, None], 10_000, Sizes(2, 2, 1))
