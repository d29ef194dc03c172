import tracemalloc

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn import config_context
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA
from sklearn.manifold import MDS
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from annealkit import SammonMapping
from annealkit.compiling import threads
from annealkit.mapping.relaxation import recipes

IRIS = load_iris().data
STRESSES = ["sammon", "absolute", "raw"]


def stress_of(targets, embedding, kind="sammon", weights=1.0):
    weights = np.where(np.isnan(targets), 0, weights)
    targets = np.nan_to_num(targets)
    errors = targets - pdist(embedding)
    if kind == "raw":
        return np.sum(weights * errors**2)
    terms = (weights * np.abs(errors) ** (2 if kind == "sammon" else 1))[targets > 0]
    return np.sum(terms / targets[targets > 0]) / np.sum(weights * targets) ** (
        1 if kind == "sammon" else 0.5
    )


def fitted(data, init=None, pair_weights=None, **parameters):
    return SammonMapping(**{"random_state": 0} | parameters).fit(
        data, init=init, pair_weights=pair_weights
    )


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@parametrize_with_checks(
    [SammonMapping(effort=0.2), SammonMapping(metric="precomputed", effort=0.2)],
    expected_failed_checks=lambda estimator: (
        {"check_estimators_pickle": "it puts NaN on one side of the diagonal only"}
        if estimator.metric == "precomputed"
        else {}
    ),
)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@given(n=st.integers(2, 70), axes=st.integers(1, 5), kind=st.sampled_from(STRESSES))
def test_reported_stress_equals_recomputed_stress(n, axes, kind):
    data = 50 * normal(n, 6, seed=n)
    model = fitted(data, n_components=axes, stress=kind, effort=0.2)
    assert model.embedding_.shape == (n, axes)
    assert model.stress_ == pytest.approx(
        stress_of(pdist(data), model.embedding_, kind), abs=1e-9, rel=1e-9
    )
    assert model.trace_["stress"][-1] == model.stress_


@pytest.mark.parametrize("kind", ["sammon", "raw"])
@pytest.mark.parametrize("axes", [1, 2, 3])
def test_small_map_is_as_good_as_many_starts_of_scipy(kind, axes):
    data = normal(8, 5)
    targets = pdist(data)

    def stress(flat):
        return stress_of(targets, flat.reshape(8, axes), kind)

    best = min(minimize(stress, normal(8 * axes, seed=seed)).fun for seed in range(12))
    assert fitted(data, n_components=axes, stress=kind).stress_ <= best * 1.0005


def test_best_known_stresses_are_reached():
    assert fitted(np.unique(IRIS, axis=0)).stress_ < 0.003922 * 1.001
    wine = StandardScaler().fit_transform(load_wine().data)
    assert fitted(wine, effort=5).stress_ < 0.061555 * 1.0005
    peer = MDS(n_init=2, init="random", random_state=0).fit_transform(wine)
    assert fitted(wine, stress="raw").stress_ < stress_of(pdist(wine), peer, "raw")


@pytest.mark.parametrize("kind", STRESSES)
def test_twins_and_near_twins_share_a_spot(kind):
    four = fitted([[0, 0, 1], [3, 0, 1], [0, 4, 1], [3, 0, 1]], stress=kind)
    assert four.stress_ < 1e-4
    assert (four.embedding_[1] == four.embedding_[3]).all()
    exact = fitted(np.vstack([IRIS, IRIS[:5]]), stress=kind)
    near = fitted(np.vstack([IRIS, IRIS[:5] + 0.1 - 0.1]), stress=kind)
    assert near.stress_ == pytest.approx(exact.stress_, rel=0.01)
    np.testing.assert_allclose(near.embedding_[:5], near.embedding_[150:], atol=1e-3)


def test_repeated_rows_count_as_often_as_they_occur():
    data = np.repeat(normal(12, 5), [30, *[1] * 11], axis=0)
    model = fitted(data)
    polished = minimize(
        lambda y: stress_of(pdist(data), y.reshape(-1, 2)), model.embedding_.ravel()
    )
    assert model.stress_ <= polished.fun * 1.001


@pytest.mark.parametrize("gap", [1e-7, 1e-10, 1e-13])
def test_rows_too_close_for_float32_are_still_fitted(gap):
    data = np.vstack([IRIS, IRIS[:5] + gap])
    model = fitted(data)
    assert model.stress_ == pytest.approx(stress_of(pdist(data), model.embedding_), rel=1e-3)
    assert model.stress_ < 0.0041


def test_precomputed_zero_means_identical_and_nan_means_missing():
    tiny = fitted([2, 2, 5e-16], metric="precomputed").embedding_
    np.testing.assert_allclose(pdist(tiny), [2, 2, 0], atol=1e-5)
    square = np.array([1, np.nan, 1, 1, 2**0.5, 1])
    distances = pdist(fitted(squareform(square, checks=False), metric="precomputed").embedding_)
    np.testing.assert_allclose(np.delete(distances, 1), np.delete(square, 1), atol=1e-4)
    assert pdist(fitted(np.nan_to_num(square), metric="precomputed").embedding_)[1] == 0


def test_missing_pairs_are_recovered_and_equal_zero_weights():
    targets = pdist(normal(60, 2))
    known = np.random.default_rng(1).random(len(targets)) < 0.4
    model = fitted(np.where(known, targets, np.nan), metric="precomputed")
    np.testing.assert_allclose(pdist(model.embedding_), targets, atol=1e-3)
    assert model.stress_pairs_ == known.sum()
    weighted = fitted(np.where(known, targets, 1.0), pair_weights=known, metric="precomputed")
    np.testing.assert_allclose(pdist(weighted.embedding_), targets, atol=1e-3)


@pytest.mark.parametrize("kind", STRESSES)
def test_weights_are_minimised_for(kind):
    data = normal(40, 5)
    weights = np.random.default_rng(1).random(780) ** 4
    model = fitted(data, pair_weights=squareform(weights), stress=kind)
    assert model.stress_ == pytest.approx(stress_of(pdist(data), model.embedding_, kind, weights))
    assert model.stress_ < 0.95 * stress_of(
        pdist(data), fitted(data, stress=kind).embedding_, kind, weights
    )


@pytest.mark.parametrize(
    ("metric", "parameters"),
    [("cosine", {}), ("minkowski", {"p": 3}), ("mahalanobis", {}), ("seuclidean", {})],
)
def test_metric_equals_its_precomputed_matrix(metric, parameters):
    data = normal(45, 4)
    targets = pdist(data, metric, **parameters)
    model = fitted(data, metric=metric, metric_params=parameters)
    assert model.stress_ == pytest.approx(stress_of(targets, model.embedding_))
    assert model.stress_ == pytest.approx(fitted(targets, metric="precomputed").stress_, rel=0.01)
    np.testing.assert_allclose(model.transform(data[:3] + 1e-4), model.embedding_[:3], atol=0.05)


def test_own_start_is_refined_where_it_stands():
    good = fitted(IRIS, effort=5)
    turned = good.embedding_ @ [[0, 1], [-1, 0]]
    model = fitted(IRIS, init=turned)
    assert model.stress_ <= good.stress_ * (1 + 1e-5)
    assert np.abs(model.embedding_ - turned).mean() < 0.01
    assert fitted(IRIS, init=1e4 * PCA(2).fit_transform(IRIS)).stress_ < 0.0042


@pytest.mark.parametrize("kind", STRESSES)
def test_new_rows_are_placed_at_their_minimum_and_independently(kind):
    data, new = normal(80, 4) * [3, 2, 1, 1], normal(6, 4, seed=1) * [3, 2, 1, 1]
    model = fitted(data, stress=kind)
    placed = model.transform(new)
    np.testing.assert_array_equal(placed, [model.transform([row])[0] for row in new])
    np.testing.assert_array_equal(model.transform(data[::-1]), model.embedding_[::-1])
    grid = np.stack(np.meshgrid(*[np.linspace(-10, 10, 150)] * 2), axis=-1).reshape(-1, 2)
    for point, targets in zip(placed, cdist(new, data), strict=True):
        errors = np.abs(cdist(np.vstack([point, grid]), model.embedding_) - targets)
        costs = (
            errors ** (1 if kind == "absolute" else 2) / (1 if kind == "raw" else targets)
        ).sum(1)
        assert costs[0] <= costs.min() * 1.001
    from_matrix = fitted(pdist(data), init=model.embedding_, stress=kind, metric="precomputed")
    assert np.median(np.abs(from_matrix.transform(cdist(new, data)) - placed)) < 0.1


@pytest.mark.parametrize("scale", [1e-30, 1e30, 1e-200])
def test_scale_changes_nothing_else(scale):
    np.testing.assert_allclose(
        fitted(IRIS * scale).embedding_ / scale, fitted(IRIS).embedding_, atol=1e-6
    )


def test_any_array_gives_the_same_map_and_is_not_written_to(tmp_path):
    whole = (10 * IRIS).round().astype(int)
    np.save(tmp_path / "iris.npy", whole.astype(float))
    expected = fitted(whole.astype(float)).embedding_
    for data in (
        whole,
        np.asfortranarray(whole, float),
        np.load(tmp_path / "iris.npy", mmap_mode="r"),
    ):
        np.testing.assert_array_equal(fitted(data).embedding_, expected)
        np.testing.assert_array_equal(data, whole)


def test_pipeline_returns_a_named_frame():
    frame = pd.DataFrame(IRIS, columns=list("abcd"), index=range(1, 151))
    pipeline = make_pipeline(StandardScaler(), SammonMapping()).set_output(transform="pandas")
    mapped = pipeline.fit_transform(frame)
    assert (list(mapped), mapped.index[0]) == (["sammonmapping0", "sammonmapping1"], 1)


@pytest.mark.parametrize(
    ("n", "metric"), [(2500, "euclidean"), (9000, "euclidean"), (8100, "cityblock")]
)
def test_threads_do_not_change_the_map(n, metric):
    data = normal(n, 5)
    one, two = (fitted(data, n_jobs=jobs, effort=0.02, metric=metric) for jobs in (1, 2))
    np.testing.assert_array_equal(one.embedding_, two.embedding_)
    assert one.stress_ == two.stress_
    assert not np.array_equal(fitted(IRIS).embedding_, fitted(IRIS, random_state=1).embedding_)


@pytest.mark.parametrize("kind", STRESSES)
def test_large_map_takes_linear_memory_and_is_as_good_as_a_stored_one(kind):
    data = normal(8, 6)[np.arange(30_000) % 8] * 3 + normal(30_000, 6, seed=1)
    data[-1] = data[0]
    fitted(data[:9000], effort=0.01)
    tracemalloc.start()
    model = fitted(data, stress=kind, effort=0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert (model.embedding_[0] == model.embedding_[-1]).all()
    part = stress_of(pdist(data[:3000]), model.embedding_[:3000], kind)
    assert part < 1.02 * fitted(data[:3000], stress=kind, effort=0.3).stress_
    growth = {"sammon": 1, "absolute": 10, "raw": 100}[kind]
    assert model.stress_ == pytest.approx(growth * part, rel=0.03)


def test_progress_rises_to_one_and_an_interruption_stops_the_threads():
    shares = []
    fitted(IRIS, callback=shares.append)
    assert shares == sorted(shares)
    assert (shares[0] < 0.5, shares[-1]) == (True, 1)

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(normal(400, 5), effort=10_000, n_jobs=2, callback=interrupt)


def test_equal_rows_map_to_one_spot():
    model = fitted(np.ones((5, 3)))
    assert (model.stress_, model.embedding_.any()) == (0, False)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (
            [[0, 1], [2, 0]],
            {"metric": "precomputed"},
            r"pair \(0, 1\) has 1.0, but \(1, 0\) has 2.0",
        ),
        ([1, -1, 1], {"metric": "precomputed"}, r"pair \(0, 2\) is -1"),
        ([1, np.inf, 1], {"metric": "precomputed"}, "infinity"),
        ([1, 1], {"metric": "precomputed"}, "square or condensed"),
        ([[1, 0.5], [0.5, 1]], {"metric": "precomputed"}, "similarities"),
        ([1, *[np.nan] * 4, 1], {"metric": "precomputed"}, "2 unconnected groups"),
        ([[1, 2, 3]], {}, "1 sample"),
        ([[1, 2], [np.inf, 0]], {}, "infinity"),
        ([[1, 2], [0, 0], [2, 1]], {"metric": "cosine"}, "nan between rows"),
        (IRIS, {"stress": "Sammon"}, "stress"),
        (IRIS * 1e200, {"stress": "raw"}, "too large for a float"),
        (IRIS, {"init": IRIS}, "init has the shape"),
        (IRIS, {"pair_weights": [1, 1, 1]}, "is for 3 objects"),
    ],
)
def test_bad_input_is_named(data, options, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(data, **options)


def test_rounding_sized_asymmetry_is_accepted():
    assert fitted([[0, 1], [1 + 1e-9, 0]], metric="precomputed").stress_ < 1e-9


GRID = np.indices((10, 10)).reshape(2, -1).T.astype(float)


def near_pairs_only(points, radius):
    return np.where(pdist(points) < radius, pdist(points), np.nan)


@pytest.mark.parametrize(
    ("points", "radius"), [(GRID, 1.5), (np.random.default_rng(0).random((600, 2)), 0.11)]
)
def test_map_of_near_pairs_alone_is_not_folded(points, radius):
    model = fitted(near_pairs_only(points, radius), metric="precomputed")
    assert stress_of(pdist(points), model.embedding_) < 1e-4


@pytest.mark.parametrize("scale", [1, 1000])
def test_exact_start_survives_missing_pairs(scale):
    model = fitted(near_pairs_only(GRID, 1.5), init=scale * GRID, metric="precomputed")
    np.testing.assert_allclose(model.embedding_, GRID - GRID.mean(axis=0), atol=1e-4)


def test_chain_of_zeros_does_not_collapse_the_map():
    coarse = pdist(IRIS).round()
    from_the_exact = stress_of(coarse, fitted(IRIS).embedding_)
    assert fitted(coarse, metric="precomputed").stress_ < from_the_exact
    assert fitted([0, 5, 0], metric="precomputed").stress_ < 1e-6


def test_large_map_keeps_an_outlier_far_and_near_twins_together():
    data = normal(8100, 5)
    data[0], data[-50:] = 1e4, data[1:51] + 0.1 - 0.1
    points = fitted(data, effort=0.1).embedding_
    assert np.linalg.norm(points[0] - points[1]) == pytest.approx(1e4 * 5**0.5, rel=1e-3)
    np.testing.assert_array_equal(points[1:51], points[-50:])


def test_mahalanobis_ignores_the_units_of_columns():
    stretched = fitted(IRIS * [1e9, 1, 1, 1e-6], metric="mahalanobis")
    assert stretched.stress_ == pytest.approx(fitted(IRIS, metric="mahalanobis").stress_, rel=0.01)


def test_masked_pair_is_missing_and_rounding_below_zero_is_zero():
    masked = np.ma.masked_equal([1, 99, 1, 1, 2**0.5, 1], 99)
    assert fitted(masked, metric="precomputed").stress_ < 1e-8
    assert pdist(fitted([1, 1, -1e-7], metric="precomputed").embedding_)[2] == 0


def test_masked_values_are_not_used_by_transform():
    with pytest.raises(ValueError, match="NaN"):
        fitted(IRIS[:20]).transform(np.ma.masked_greater(IRIS[20:22], 5))
    model, new = fitted(pdist(IRIS[:20]), metric="precomputed"), cdist(IRIS[20:22], IRIS[:20])
    assert model.n_features_in_ == 20
    new[:, 3] = 99
    hidden = np.ma.masked_equal(new, 99)
    np.testing.assert_array_equal(model.transform(hidden), model.transform(hidden.filled(np.nan)))


@pytest.mark.parametrize("kind", STRESSES)
def test_equal_rows_share_a_spot_whatever_their_pair_weights(kind):
    data, weights = normal(20, 4), np.random.default_rng(1).random(190)
    data[1], weights[0] = data[0], 0
    points = fitted(data, pair_weights=weights, stress=kind).embedding_
    np.testing.assert_array_equal(points[0], points[1])


def test_cross_validation_gives_each_fold_its_own_pair_weights():
    data, weights = normal(12, 4), squareform(np.random.default_rng(1).random(66))
    gappy = np.where(weights < 0.2, 0, weights)
    folds = list(KFold(2, shuffle=True, random_state=0).split(data))

    def stresses(given):
        with config_context(enable_metadata_routing=True):
            model = SammonMapping(random_state=0).set_fit_request(pair_weights=True)
            options = {"params": {"pair_weights": given}, "error_score": "raise", "cv": folds}
            scores = cross_validate(model, data, scoring=lambda m, *_: m.stress_, **options)
        return list(scores["test_score"])

    for whole in (weights, pd.DataFrame(gappy)):
        cut = [(data[i], None, np.asarray(whole)[np.ix_(i, i)]) for i, _ in folds]
        assert stresses(whole) == [fitted(*fold).stress_ for fold in cut]
    with pytest.raises(ValueError, match="give it as a DataFrame"):
        stresses(gappy)


def test_threads_follow_joblib(monkeypatch):
    with joblib.parallel_config(n_jobs=3):
        assert [threads.thread_count(jobs) for jobs in (None, 2)] == [3, 2]
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # which joblib treats as it does a quota
    assert [threads.thread_count(jobs) for jobs in (None, -1)] == [1, 1]


def test_radial_polish_gets_further_on_heavy_tails_with_fewer_gradients(monkeypatch):
    data = np.random.default_rng(0).standard_t(2.5, (1000, 10))

    def total():
        return sum(fitted(data, random_state=seed).stress_ for seed in range(3))

    radial = total()
    monkeypatch.setattr(recipes, "_RADIAL_FROM", 1001)
    assert radial < total()
