import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import distance
from scipy.spatial.distance import pdist, squareform

from annealkit import SammonMapping
from annealkit.inputs import metrics
from annealkit.inputs.dissimilarities import Features
from annealkit.mapping.relaxation import fitting

BY_PRODUCTS = ["euclidean", "cosine", "correlation"]
FORMS = [np.asarray, sparse.csr_array]


def counts(n, columns, density=0.2, seed=0):
    generator = np.random.default_rng(seed)
    rows = generator.random((n, columns)) * (generator.random((n, columns)) < density)
    rows[np.arange(n), generator.integers(columns, size=n)] = 1
    return rows


def measured(rows, metric):
    features = Features.of(rows, metric)
    everything = np.arange(len(features))
    among, between = features.among(everything), features.between(features.rows, everything, 0)
    return among * features.scale, between * features.scale


def fitted(rows, **parameters):
    return SammonMapping(random_state=0, effort=0.1, **parameters).fit(rows)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("metric", BY_PRODUCTS)
def test_products_equal_scipy_and_put_equal_rows_at_zero(metric, form):
    rows = np.vstack([counts(200, 70), counts(100, 70, density=0.8, seed=1)])
    rows[-40:], rows[7] = rows[0], rows[250]
    among, between = measured(form(rows), metric)
    np.testing.assert_allclose(among, pdist(rows, metric), rtol=1e-11, atol=1e-15)
    np.testing.assert_allclose(between, squareform(among), rtol=1e-11)
    np.testing.assert_array_equal(among == 0, pdist(rows) == 0)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("metric", BY_PRODUCTS)
def test_offset_and_tight_far_clusters_cost_no_digits(metric, form):
    generator = np.random.default_rng(0)
    centres = 1e7 + 1e5 * generator.normal(size=(12, 80))
    rows = centres[np.minimum(np.arange(120) // 2, 11)] + generator.normal(size=(120, 80))
    expected = pdist(rows)
    if metric != "euclidean":  # SciPy's own 1 − cosine has no digits left here
        moved = rows - rows.mean(axis=1, keepdims=True) * (metric == "correlation")
        expected = pdist(moved / np.linalg.norm(moved, axis=1, keepdims=True), "sqeuclidean") / 2
    np.testing.assert_allclose(measured(form(rows), metric)[0], expected, rtol=1e-7)


@pytest.mark.parametrize("metric", [*metrics.ALIASES, lambda a, b: np.abs(a - b).sum()])
def test_every_metric_takes_sparse_rows(metric, monkeypatch):
    monkeypatch.setattr(metrics, "VALUES_AT_ONCE", 400)
    rows = counts(70, 20, density=0.3)
    rows = (
        np.sign(rows) if metric in ("dice", "sokalsneath", "russellrao", "rogerstanimoto") else rows
    )
    among, between = measured(sparse.coo_matrix(rows), metric)
    np.testing.assert_allclose(among, pdist(rows, metric), atol=1e-9)
    np.fill_diagonal(between, 0)  # which Russell and Rao's is not
    np.testing.assert_allclose(between, squareform(among), atol=1e-9)


@pytest.mark.parametrize("columns", [12, 300])
@pytest.mark.parametrize("metric", [*BY_PRODUCTS, "cityblock"])
def test_sparse_rows_give_the_map_of_dense_ones(metric, columns):
    rows, new = counts(60, columns, 0.4), counts(5, columns, 0.4, seed=1)
    rows[9] = rows[3]
    full, thin = fitted(rows, metric=metric), fitted(sparse.csc_matrix(rows), metric=metric)
    np.testing.assert_allclose(thin.embedding_, full.embedding_, atol=1e-3)
    assert thin.stress_ == pytest.approx(full.stress_, rel=1e-5)
    for model in (full, thin):
        for form in (np.asarray, sparse.lil_array):
            np.testing.assert_array_equal(model.transform(form(rows)), model.embedding_)
            np.testing.assert_allclose(model.transform(form(new)), full.transform(new), atol=2e-3)


@pytest.mark.parametrize(("metric", "columns"), [("euclidean", 12), ("cosine", 70)])
def test_large_map_is_the_same_for_sparse_rows_and_any_threads(metric, columns, monkeypatch):
    monkeypatch.setattr(fitting, "STORED_UP_TO", 500)
    monkeypatch.setattr(fitting, "_SAMPLE", 200)
    monkeypatch.setattr(fitting, "sweeps_for", lambda *_: 6)
    rows = counts(800, columns, 0.5)
    rows[-1] = rows[0]
    full = fitted(rows, metric=metric).embedding_
    np.testing.assert_array_equal(fitted(rows, metric=metric, n_jobs=2).embedding_, full)
    model = fitted(sparse.csr_array(rows), metric=metric)
    thin, targets = model.embedding_, pdist(rows, metric)
    misfits = np.square(targets - pdist(thin))[targets > 1e-9] / targets[targets > 1e-9]
    assert model.stress_ == pytest.approx(misfits.sum() / targets.sum())
    np.testing.assert_allclose(thin, full, atol=1e-3)
    np.testing.assert_array_equal(thin[0], thin[-1])


@pytest.mark.parametrize("metric", [*BY_PRODUCTS, "cityblock"])
def test_sparse_rows_are_not_made_dense(metric):
    rows = sparse.random_array((150, 100_000), density=2e-4, rng=0)  # 120 MB if dense
    fitted(rows.tocsr()[:5], metric=metric).transform(2 * rows.tocsr()[5:7])  # compiles
    tracemalloc.start()
    fitted(rows, metric=metric).transform(2 * rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


def test_repeated_and_stored_zero_entries_are_read_and_left_alone():
    rows = sparse.csr_array(([1.0, 1, 0, 2, 3], [2, 2, 0, 2, 1], [0, 3, 4, 5]), (3, 4))
    points = fitted(rows).embedding_
    np.testing.assert_allclose(pdist(points), [0, 13**0.5, 13**0.5], rtol=1e-4)
    assert rows.nnz == 5


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(("metric", "value"), [("cosine", 0), ("correlation", 0.1)])
def test_row_without_a_direction_is_named(metric, value, form):
    rows = counts(9, 70)
    model = fitted(rows, metric=metric)
    rows[4] = value
    for call in (model.transform, model.fit):
        with pytest.raises(ValueError, match=r"row 4 is (all zeros|constant)"):
            call(form(rows))


@pytest.mark.parametrize(
    "metric", ["Mahalanobis", "SEuclidean", distance.mahalanobis, distance.seuclidean]
)
def test_any_spelling_of_a_metric_is_fitted_to_the_training_rows(metric):
    rows, new = counts(30, 4, 1), counts(8, 4, 1, seed=1)
    expected = fitted(rows, metric=getattr(metric, "__name__", metric).lower()).transform(new)
    np.testing.assert_allclose(fitted(rows, metric=metric).transform(new[:2]), expected[:2])
