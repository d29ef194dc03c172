import itertools
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.datasets import load_iris, make_blobs
from sklearn.utils.estimator_checks import check_estimator

from annealkit import AnnealedKMeans

IRIS = load_iris().data


def fitted(data, k, weights=None, **options):
    return AnnealedKMeans(k, **{"random_state": 0} | options).fit(data, sample_weight=weights)


def column(*values):
    return np.array(values, float)[:, None]


def assert_consistent(model, data, weights=1.0):
    squares = cdist(data, model.cluster_centers_, "sqeuclidean")
    np.testing.assert_allclose(squares[np.arange(len(data)), model.labels_], squares.min(axis=1))
    assert model.inertia_ == pytest.approx(np.sum(weights * squares.min(axis=1)))
    assert len(set(model.labels_)) == model.n_clusters


def test_passes_scikit_learns_checks():
    random = "the draws depend on the order of the rows, as in KMeans"
    kinds = (f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse"))
    expected = dict.fromkeys(kinds, random)
    check_estimator(AnnealedKMeans(2), expected_failed_checks=expected, on_skip=None)


# Proved by Aloise, Hansen and Liberti (2012).
@pytest.mark.parametrize(("k", "optimum"), [(2, 152.348), (3, 78.8514), (6, 39.04), (10, 25.834)])
def test_reaches_the_proved_optima_of_iris(k, optimum):
    assert fitted(IRIS, k, effort=30).inertia_ == pytest.approx(optimum, rel=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_reaches_the_weighted_brute_force_optimum(seed):
    generator = np.random.default_rng(seed)
    data, weights = generator.normal(size=(8, 2)), generator.lognormal(size=8)
    members = np.eye(3)[list(itertools.product(range(3), repeat=8))] * weights[:, None]
    explained = np.sum((members.swapaxes(1, 2) @ data) ** 2, axis=2) / (
        members.sum(axis=1) + 1e-300
    )
    optimum = weights @ np.sum(data**2, axis=1) - explained.sum(axis=1).max()
    assert fitted(data, 3, weights).inertia_ == pytest.approx(optimum)


def test_beats_ten_starts_of_kmeans_on_many_clusters():
    data = make_blobs(2000, 3, centers=60, random_state=0)[0]
    assert fitted(data, 60).inertia_ < KMeans(60, n_init=10, random_state=0).fit(data).inertia_


@given(
    st.integers(1, 120),
    st.integers(1, 6),
    st.floats(0, 1),
    st.sampled_from([0, 1, 9]),
    st.booleans(),
)
def test_result_is_consistent_whatever_the_data(n, axes, share, digits, weighted):
    generator = np.random.default_rng(n)
    data = generator.standard_t(2, (n, axes)).round(digits) + 0.0
    weights = generator.lognormal(0, 3 * weighted, n)
    k = max(round(share * len(np.unique(data, axis=0))), 1)
    model = fitted(data, k, weights)
    assert_consistent(model, data, weights)
    assert np.array_equal(model.predict(data), model.labels_)
    assert model.score(data, sample_weight=weights) == pytest.approx(-model.inertia_)


def test_running_cost_in_the_trace_ends_at_the_recomputed_error():
    model = fitted(IRIS, 7, effort=50)
    assert model.trace_["least"].min() == pytest.approx(model.inertia_, rel=1e-5)


@pytest.mark.parametrize(
    ("data", "k", "error"),
    [
        (column(0, 1, 10, 11) + 1e9, 2, 1),
        (column(0, 1, 1e9, 1e9 + 1, 1e9 + 10, 1e9 + 11), 3, 1.5),
        (column(1, 1, 5, 5, 9, 9), 3, 0),
        (column(0, 1, 5), 1, 14),
        (np.hstack([column(0, 1, 10, 11), column(7, 7, 7, 7)]), 2, 1),
    ],
)
def test_awkward_numbers(data, k, error):
    assert fitted(data, k).inertia_ == pytest.approx(error)


@pytest.mark.parametrize("scale", [1e-30, 1e30, 1e-200])
def test_scale_changes_no_label(scale):
    assert np.array_equal(fitted(IRIS * scale, 4).labels_, fitted(IRIS, 4).labels_)


def test_layout_and_type_of_the_array_change_nothing(tmp_path):
    whole = np.round(IRIS * 10)
    np.save(tmp_path / "a.npy", whole)
    for data in (whole.astype(int), np.asfortranarray(whole), np.load(tmp_path / "a.npy", "r")):
        assert np.array_equal(fitted(data, 5).labels_, fitted(whole, 5).labels_)


def test_row_of_weight_zero_is_labelled_but_moves_no_centre():
    model = fitted(column(0, 1, 10, 11, 1000), 2, [1, 1, 1, 1, 0])
    assert (sorted(model.cluster_centers_[:, 0]), model.labels_[4]) == (
        [0.5, 10.5],
        model.labels_[3],
    )


def test_many_rows_keep_a_tiny_far_cluster_and_do_not_depend_on_threads():
    data = make_blobs(300_000, 4, centers=19, random_state=0)[0]
    data[:2] += 1e4
    one, two = (fitted(data, 20, n_jobs=n_jobs) for n_jobs in (1, 2))
    assert np.array_equal(one.cluster_centers_, two.cluster_centers_)
    assert np.sum(one.labels_ == one.labels_[0]) == 2
    assert_consistent(one, data)


def test_time_limit_ends_the_search_with_a_valid_result():
    shares = []
    model = fitted(IRIS, 30, effort=10_000, time_limit=1e-9, callback=shares.append)
    assert (model.n_iter_ < 100_000, shares == sorted(shares), shares[-1]) == (True, True, 1)
    assert_consistent(model, IRIS)


def test_ctrl_c_ends_a_fit_that_would_take_an_hour():
    script = (
        "import annealkit, numpy as np, signal; say = lambda _: print(flush=True);"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"  # a background job ignores it
        "annealkit.AnnealedKMeans(200, 1e4, callback=say).fit(np.random.rand(50_000, 20))"
    )
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=60)[1]


@pytest.mark.parametrize(
    ("data", "k", "weights", "cause"),
    [
        (column(1, 1, 5, 5, 9, 9), 4, None, "only 3 distinct points"),
        (column(1, 2), 3, None, "n_samples=2"),
        (column(1, 2, np.nan), 2, None, "NaN"),
        (column(1, 2, 3), 2, [1, 0, 0], "with a positive weight"),
        (column(1, 2, 3), 2, [1, 1, -1], "Negative"),
        (column(1, 2, 3), 0, None, "n_clusters"),
    ],
)
def test_refusals_name_the_cause(data, k, weights, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(data, k, weights)


def test_no_central_cluster_swallows_the_groups_in_many_dimensions():
    patterns = make_blobs(2000, 128, centers=60, cluster_std=5, random_state=0)[0]
    ward = AgglomerativeClustering(40).fit_predict(patterns)
    means = np.array([patterns[ward == label].mean(axis=0) for label in range(40)])
    errors = [AnnealedKMeans(40, random_state=seed).fit(patterns).inertia_ for seed in range(4)]
    assert np.mean(errors) < 1.005 * np.sum((patterns - means[ward]) ** 2)


@pytest.mark.parametrize("seed", [0, 6, 7])
def test_weights_over_many_orders_of_magnitude_do_not_derail_the_search(seed):
    generator = np.random.default_rng(seed)
    patterns, weights = generator.normal(size=(1000, 3)), np.exp(15 * generator.normal(size=1000))
    peer = KMeans(10, n_init=10, random_state=0).fit(patterns, sample_weight=weights)
    assert fitted(patterns, 10, weights).inertia_ <= 1.001 * peer.inertia_


@pytest.mark.parametrize("seed", range(8))
def test_small_problem_with_more_groups_than_clusters_is_no_worse_than_many_starts(seed):
    generator = np.random.default_rng(seed)
    points = 3 * generator.normal(size=(6, 50))[np.arange(90) % 6] + generator.normal(size=(90, 50))
    best = KMeans(3, n_init=30, random_state=0).fit(points).inertia_
    assert AnnealedKMeans(3, random_state=seed).fit(points).inertia_ <= best * (1 + 1e-9)


@pytest.mark.parametrize("convert", [np.asarray, csr_array])
def test_search_starts_from_the_given_centres(convert):
    points = np.random.default_rng(0).random((600, 2))
    good = AnnealedKMeans(40, 10, 0).fit(points)
    quick = AnnealedKMeans(40, 0.001, 1, init=good.cluster_centers_).fit(convert(points))
    assert quick.inertia_ <= good.inertia_ * (1 + 1e-9)
    same = AnnealedKMeans(3, random_state=0, init=np.full((3, 2), 50)).fit(convert(points))
    assert len(set(same.labels_)) == 3
    with pytest.raises(ValueError, match=r"init has the shape \(40, 2\), and needs \(3, 2\)"):
        AnnealedKMeans(3, init=good.cluster_centers_).fit(convert(points))


def test_float32_rows_give_float32_centres_and_are_not_copied_to_float64():
    points = (np.random.default_rng(0).random((200_000, 32)) + 1000).astype(np.float32)
    model = AnnealedKMeans(3, 0.01, 0).fit(points[:99])
    tracemalloc.start()
    model.fit(points)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    squares = cdist(points, model.cluster_centers_, "sqeuclidean").min(axis=1)
    assert model.inertia_ == pytest.approx(squares.sum(), rel=1e-6)
    assert (model.cluster_centers_.dtype, peak < 3.2 * points.nbytes) == (np.float32, True)
