import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from annealkit import AnnealedKMeans


def topics(sizes, columns=2000, seed=0):
    """Each group has its own few columns, with noise on their values."""
    truth = np.repeat(range(len(sizes)), sizes)
    rows = sparse.random_array((len(sizes), columns), density=20 / columns, rng=seed).tocsr()[truth]
    rows.data = 10 * rows.data + np.random.default_rng(seed).normal(0, 0.5, rows.nnz)
    return rows, truth


def test_finds_far_groups_of_unequal_sizes():
    rows, truth = topics([300, 150, *[6] * 18])
    assert adjusted_rand_score(truth, AnnealedKMeans(20, random_state=0).fit_predict(rows)) == 1


def test_is_below_ten_starts_of_kmeans_where_there_are_no_groups():
    rows = sparse.random_array((300, 500), density=0.03, rng=1).tocsr()
    ours = AnnealedKMeans(12, random_state=0).fit(rows).inertia_
    assert ours < KMeans(12, n_init=10, random_state=0).fit(rows).inertia_


def test_time_stamps_that_some_rows_lack_do_not_blur_the_other_columns():
    rows, truth = topics([40] * 6, columns=200)
    stamps = np.where(truth < 2, 0, 1.7e9)[:, None]
    labels = AnnealedKMeans(6, random_state=0).fit_predict(sparse.hstack([rows / 10, stamps]))
    assert adjusted_rand_score(truth, labels) == 1


@settings(max_examples=25)
@given(st.integers(0, 999), st.sampled_from([0, 1e9]), st.sampled_from([1, 1e-120, 1e120]))
def test_result_is_consistent_whatever_the_rows(seed, offset, scale):
    generator = np.random.default_rng(seed)
    dense = generator.integers(4, size=(25, 6)) * (generator.random((25, 6)) < 0.4) + 0.0
    dense[:, 0] += offset
    weights = generator.integers(3, size=25) + np.eye(25)[0]
    k = generator.integers(1, len(np.unique(dense[weights > 0], axis=0)) + 1)
    rows = sparse.coo_array(dense * scale)
    model = AnnealedKMeans(k, 0.2, seed).fit(rows, sample_weight=weights)
    distances = cdist(dense, model.cluster_centers_ / scale)
    own = distances[range(25), model.labels_]
    assert len(set(model.labels_[weights > 0])) == k
    np.testing.assert_allclose(own, distances.min(axis=1), atol=1e-6)
    assert model.inertia_ / scale**2 == pytest.approx(weights @ own**2, rel=1e-6, abs=1e-9)
    np.testing.assert_allclose(model.transform(rows) / scale, distances, atol=1e-6, rtol=1e-6)


def test_format_precision_and_threads_change_no_label():
    rows = sparse.random_array((3000, 900), density=0.05, rng=2).tocsr().astype(np.float32)
    first = AnnealedKMeans(20, 0.2, 0).fit(rows)
    second = AnnealedKMeans(20, 0.2, 0, n_jobs=2).fit(sparse.csc_matrix(rows))
    assert (first.cluster_centers_.dtype, list(first.labels_)) == (np.float32, list(second.labels_))
    assert list(first.predict(rows)) == list(first.labels_)


def test_rows_are_never_made_dense():
    rows, _ = topics([2000] * 3, columns=100_000)
    AnnealedKMeans(3).fit(rows[::500])
    tracemalloc.start()
    AnnealedKMeans(3, random_state=0).fit(rows).transform(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6  # dense, they would take 4.8 GB
