"""k-means by matrix products, against distances that SciPy computes one by one."""

import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits

from annealkit import AnnealedKMeans
from annealkit.clustering.relocation.fitting import fit_kmeans
from annealkit.clustering.settings import Settings
from annealkit.clustering.wide import fitting
from annealkit.clustering.wide.nearest import distances_wide, labels_wide, nearest_wide

TYPES = [np.float32, np.float64]


def noise(n, d=40, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def blobs(sizes, separation=3.0, seed=0):
    groups = np.repeat(np.arange(len(sizes)), sizes)
    return separation * noise(len(sizes), seed=seed + 100)[groups] + noise(
        len(groups), seed=seed
    ), groups


def fit_wide(rows, k, weights=None, start=None, **settings):
    return fitting.fit_wide(rows, k, Settings.of(**settings), weights, start)


def error_of(rows, labels, weights=None):
    rows, weights = rows.astype(float), np.ones(len(rows)) if weights is None else weights
    means = [
        np.average(rows[labels == j], 0, weights[labels == j]) for j in range(labels.max() + 1)
    ]
    return weights @ np.sum((rows - np.array(means)[labels]) ** 2, axis=1)


def checked_fit(rows, k, weights=None, seed=0, **options):
    result = fit_wide(rows, k, weights, seed=seed, **options)
    weights = np.ones(len(rows)) if weights is None else weights
    squares = cdist(rows, result.centres, "sqeuclidean")
    own = squares[np.arange(len(rows)), result.labels]
    assert result.centres.dtype == rows.dtype
    np.testing.assert_allclose(own, squares.min(axis=1), rtol=1e-12)
    assert np.bincount(result.labels[weights > 0], minlength=k).all()
    np.testing.assert_allclose(result.square_error, own @ weights, rtol=1e-12)
    return result


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))


@pytest.mark.parametrize("seed", range(40))
def test_promises_hold_on_random_problems(seed):
    generator = np.random.default_rng(seed)
    n, d = generator.integers(2, 300), generator.integers(1, 70)
    rows = generator.standard_t(1.5, (n, d)).round(generator.choice([0, 6])).astype(TYPES[seed % 2])
    rows = rows[generator.integers(n, size=n)]
    weights = 10 ** (generator.uniform(-1, 1, n) * generator.choice([0, 1, 20]))
    weights *= np.arange(n) % 7 < 6
    distinct = len(np.unique(rows[weights > 0] + 0.0, axis=0))
    k = distinct if seed % 5 == 0 else generator.integers(1, distinct + 1)
    result = checked_fit(rows, k, weights, effort=generator.choice([0.01, 0.5]))
    assert k < distinct or result.square_error == 0


@pytest.mark.parametrize("seed", range(4))
def test_small_clusters_are_found_beside_large_ones(seed):
    rows, groups = blobs([2000, 700, 300] + [30] * 12 + [3] * 5, separation=5, seed=seed)
    assert same_partition(checked_fit(rows, 20, seed=seed).labels, groups)


def test_more_effort_lowers_the_error_below_that_of_kmeans():
    rows = noise(1500) * np.linspace(0.1, 1, 40)
    low, usual, high = (checked_fit(rows, 30, effort=e).square_error for e in (0.1, 1, 6))
    assert high < usual < low
    assert usual < KMeans(30, n_init=1, random_state=0).fit(rows).inertia_


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"),
    [
        (np.float32, 1, 1e5),
        (np.float32, 1e-30, 0),
        (np.float32, 1e30, 0),
        (np.float64, 1, 1e12),
        (np.float64, 1e-150, 1e-145),
        (np.float64, 1e150, 0),
    ],
)
def test_offset_and_scale_cost_nothing(dtype, scale, offset):
    rows = noise(1000)
    moved = checked_fit((rows * scale + offset).astype(dtype), 12)
    assert error_of(rows, moved.labels) < 1.003 * fit_wide(rows, 12, seed=0).square_error


@pytest.mark.parametrize(("dtype", "far"), [(np.float32, 1e5), (np.float64, 1e11)])
def test_fine_clusters_are_found_in_groups_that_lie_far_apart(dtype, far):
    rows, groups = blobs([60] * 12, separation=1.2)
    rows += far * noise(3, seed=9)[groups % 3]
    assert same_partition(checked_fit(rows.astype(dtype), 12).labels, groups)


@pytest.mark.parametrize("effort", [0.01, 1])
@pytest.mark.parametrize(("dtype", "far"), [(np.float32, 1e25), (np.float64, 1e90)])
def test_a_far_row_takes_one_centre_and_spoils_no_other(dtype, far, effort):
    rows, groups = blobs([500] * 4 + [1])
    rows[-1] = far
    assert same_partition(checked_fit(rows.astype(dtype), 5, effort=effort).labels, groups)


def test_centres_are_weighted_means_that_ignore_rows_of_no_weight():
    rows, groups = blobs([100] * 5)
    weights = np.random.default_rng(1).integers(4, size=500) * 1e6
    expected = error_of(rows, groups, weights)
    rows[weights == 0] *= 1e6
    assert checked_fit(rows, 5, weights).square_error == pytest.approx(expected, rel=1e-9)


def test_rare_rows_are_found_among_repeats_and_too_few_are_refused():
    rows = noise(6)[[0] * 3000 + [1, 2, 3, 4, 5]]
    assert checked_fit(rows, 6).square_error == 0
    with pytest.raises(ValueError, match="only 6 distinct points"):
        fit_wide(rows, 7)
    with pytest.raises(ValueError, match="only 5 distinct points with a positive weight"):
        fit_wide(rows, 6, np.r_[np.ones(3004), 0])


def test_repeats_of_a_row_count_as_its_weight():
    rows, copies = noise(300), np.random.default_rng(1).integers(1, 30, 300)
    repeated = checked_fit(rows.repeat(copies, axis=0), 20)
    weighted = fit_wide(rows, 20, copies.astype(float), seed=0)
    assert repeated.square_error == pytest.approx(weighted.square_error, rel=0.005)


def test_a_start_is_never_made_worse_and_a_bad_one_is_mended():
    rows = noise(600)
    good = fit_wide(rows, 10, effort=10, seed=1)
    assert checked_fit(rows, 10, start=good.centres, effort=0.3).square_error <= good.square_error
    rows, groups = blobs([50] * 8)
    for bad in (rows[:8], np.full((8, 40), 1e30)):
        assert same_partition(checked_fit(rows, 8, start=bad).labels, groups)


def test_a_seed_gives_one_result_for_any_threads():
    rows = noise(9000, 64).astype(np.float32)
    one = fit_wide(rows, 40, effort=0.3, seed=3)
    with threadpool_limits(2):
        three = fit_wide(rows, 40, effort=0.3, seed=3, n_jobs=3)
    np.testing.assert_array_equal(one.centres, three.centres)


def test_progress_rises_to_one_and_the_trace_cools_to_the_error():
    shares = []
    result = fit_wide(1e-9 * noise(2000), 8, np.full(2000, 5.0), seed=0, callback=shares.append)
    assert shares == sorted(shares)
    assert shares[-2] < shares[-1] == 1
    assert result.trace["temperature"].max() > result.trace["temperature"][-1] == 0
    np.testing.assert_allclose(result.trace["least"][-1], result.square_error, rtol=1e-2)


@pytest.mark.parametrize("limit", [1e-9, 0.05])
def test_a_time_limit_leaves_a_whole_result(limit):
    assert checked_fit(noise(3000), 20, effort=1e4, time_limit=limit).stop_reason == "interrupted"


def test_the_shortest_time_limit_still_completes_the_start():
    rows, groups = blobs([100] * 40 + [1, 1])
    rows[-2:] *= [[1e3], [1e30]]  # far rows, which a sample is likely to miss
    hurried = checked_fit(rows, 42, time_limit=1e-9)
    assert hurried.square_error < 1.1 * error_of(rows, groups)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("filled", [slice(7, 8), slice(0, 300)])
def test_a_fill_value_does_no_more_harm_than_a_large_one(dtype, filled):
    rows, errors = blobs([75] * 32, separation=0.8)[0].astype(dtype), []
    for fill in (-1e3, np.finfo(np.float32).min):
        rows[filled, 3] = fill
        errors.append(checked_fit(rows, 33).square_error)
    assert errors[1] == pytest.approx(errors[0], rel=0.005)


@pytest.mark.parametrize("k", [4, 8, 30])
def test_skewed_rows_of_low_rank_end_as_low_as_in_their_own_columns(k):
    narrow = np.exp(1.5 * noise(4000, 3, seed=1))
    rows = narrow @ np.linalg.qr(noise(40, 3)).Q.T
    worst = max(checked_fit(rows, k, seed=seed).square_error for seed in range(3))
    assert worst < 1.01 * fit_kmeans(narrow, k, Settings.of(seed=0)).square_error


def test_much_repeated_rows_end_as_low_as_by_trials():
    rows = noise(1000)[np.random.default_rng(0).zipf(1.3, 2000) % 1000]
    worst = max(checked_fit(rows, 10, seed=seed).square_error for seed in range(4))
    assert worst < 1.002 * fit_kmeans(rows, 10, Settings.of(seed=0)).square_error


def test_rows_that_fill_their_columns_need_no_second_search(monkeypatch):
    monkeypatch.delattr("annealkit.clustering.wide.fitting.fit_kmeans")
    checked_fit(noise(2000) / np.sqrt(np.arange(1, 41)), 8)


def test_float32_rows_are_not_copied():
    rows = (noise(20_000, 256) + 100).astype(np.float32)
    fit_wide(rows[:100], 4)
    tracemalloc.start()
    fit_wide(rows, 16, effort=0.2, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < rows.nbytes / 2


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1, 1e4), (1e-25, 0), (1e12, 0)])
@pytest.mark.parametrize("k", [1, 16, 37])
def test_distances_and_nearest_centres_are_exact(dtype, scale, offset, k):
    centres = noise(k, seed=1)
    centres[k // 2 :] = centres[: k - k // 2] + 1e-5 * noise(k - k // 2, seed=2)  # near ties
    centres[-1] = centres[0]
    rows = np.vstack([noise(600), centres, 1e-3 * noise(k) + centres, 1e22 * noise(2)])
    rows, centres = ((points * scale + offset).astype(dtype) for points in (rows, centres))
    expected = cdist(rows, centres)
    labels, squares = nearest_wide(np.asfortranarray(rows), centres)
    np.testing.assert_array_equal(labels, expected.argmin(axis=1))
    np.testing.assert_array_equal(labels_wide(rows, centres), labels)
    np.testing.assert_allclose(squares, expected.min(axis=1) ** 2, rtol=1e-12)
    distances = distances_wide(rows, centres)
    assert distances.dtype == dtype
    np.testing.assert_allclose(distances, expected, rtol=1e3 * np.finfo(dtype).eps)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_predict_refuses_a_value_that_is_not_finite_but_takes_a_huge_one(bad):
    rows = noise(50, 100).astype(np.float32)
    model = AnnealedKMeans(3, random_state=0).fit(rows)
    rows[7, 3] = 1e30
    assert list(model.predict(rows)[8:]) == list(model.labels_[8:])
    rows[7, 3] = bad
    with pytest.raises(ValueError, match="Input X contains"):
        model.predict(rows)


def test_faint_groups_in_many_columns_are_parted():
    groups, spreads = np.repeat(np.arange(12), 60), np.linspace(0.6, 1.4, 12)[:, None]
    rows = 0.25 * noise(12, 500, seed=1)[groups] + spreads[groups] * noise(720, 500)
    found = [AnnealedKMeans(12, random_state=seed).fit(rows).inertia_ for seed in range(4)]
    assert np.mean(found) < 1.0015 * error_of(rows, groups)
