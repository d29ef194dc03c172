"""Ordinal maps, Kruskal's stress-1 and the points' shares, against SciPy's monotone regression."""

import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import isotonic_regression, minimize
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.exceptions import NotFittedError

from annealkit import SammonMapping
from annealkit.mapping import quality
from annealkit.mapping.pooling import pooled


def residuals(given, points, weights=None):
    """The weighted squares of d − d̂ for all pairs, and the weighted sum of d²."""
    distances, squares = pdist(points), np.zeros(len(given))
    weights = np.where(np.isnan(given), 0, 1.0 if weights is None else weights)
    order = np.lexsort((distances, given))
    order = order[weights[order] > 0]
    fitted = isotonic_regression(distances[order], weights=weights[order]).x
    squares[order] = weights[order] * (distances[order] - fitted) ** 2
    return squares, weights @ distances**2


def stress_1(given, points, weights=None):
    squares, total = residuals(given, points, weights)
    return np.sqrt(squares.sum() / total)


def ordinal(**options):
    return SammonMapping(
        **{"stress": "ordinal", "metric": "precomputed", "random_state": 0} | options
    )


def noise(n, d=5, seed=0):
    return np.random.default_rng(seed).normal(size=(n, d))


def along_a_gradient(places):
    """Counts of species that each live on a short stretch, so that far sites share none."""
    means = 30 * np.exp(-(cdist(places[:, None], np.linspace(0, 20, 80)[:, None]) ** 2))
    return np.random.default_rng(0).poisson(means)


@given(st.integers(1, 300), st.floats(0, 3), st.booleans(), st.integers(0, 99))
def test_pooling_is_scipys_monotone_regression(n, slope, weighted, seed):
    generator = np.random.default_rng(seed)
    values, order = np.empty(n), generator.permutation(n)
    values[order] = np.round(slope * np.arange(n) / 10 + generator.normal(size=n), seed % 3)
    weights = generator.lognormal(0, 2, n) if weighted else np.ones(n)
    fitted, misfit, _ = pooled(values, weights if weighted else np.ones(1), order)
    expected = isotonic_regression(values[order], weights=weights[order]).x
    np.testing.assert_allclose(fitted[order], expected, atol=1e-8)
    assert misfit == pytest.approx(weights[order] @ (values[order] - expected) ** 2, abs=1e-8)


@pytest.mark.parametrize(("n", "axes"), [(12, 1), (13, 2), (16, 3)])
@pytest.mark.parametrize("kind", ["plain", "ties", "gaps and weights"])
def test_map_is_a_minimum_of_the_stress_that_it_reports(n, axes, kind):
    given, weights = pdist(noise(n, 8)), None
    if kind != "plain":
        given = np.round(2 * given)
    if kind == "gaps and weights":
        given[::7], weights = np.nan, np.linspace(0.2, 3, len(given))
    model = ordinal(n_components=axes).fit(given, pair_weights=weights)
    assert model.stress_ == pytest.approx(stress_1(given, model.embedding_, weights), rel=1e-9)
    assert model.kruskal_stress_ == model.stress_ == model.trace_["stress"][-1]
    squares = squareform(residuals(given, model.embedding_, weights)[0]).sum(axis=0)
    np.testing.assert_allclose(model.point_stress_, squares / squares.sum(), atol=1e-9)
    further = minimize(
        lambda flat: stress_1(given, flat.reshape(n, axes), weights),
        model.embedding_.ravel(),
        options={"maxiter": 15},
    )
    assert further.fun > model.stress_ - 2e-4


@pytest.mark.parametrize(
    "distorted", [np.sqrt, np.square, lambda d: 1 - np.exp(-d), lambda d: d + 1e6]
)
def test_plane_is_recovered_from_the_order_of_its_distances_alone(distorted):
    truth = noise(60, 2)
    model = ordinal().fit(distorted(pdist(truth)))
    assert model.stress_ < 5e-4
    assert procrustes(truth, model.embedding_)[2] < 1e-3


def test_long_gradient_is_unbent_and_new_sites_find_their_place_on_it():
    places = np.random.default_rng(1).permutation(np.linspace(0, 20, 90))
    counts = along_a_gradient(places)
    assert np.mean(pdist(counts, "braycurtis") == 1) > 0.5
    model = ordinal(metric="braycurtis").fit(counts[:70])
    points = model.transform(counts)
    np.testing.assert_array_equal(points[:70], model.embedding_)
    assert abs(np.corrcoef(points[:, 0], places)[0, 1]) > 0.99
    given = pdist(counts, "braycurtis")
    assert stress_1(given, points) < 1.5 * ordinal().fit(given).stress_

    from_matrix = ordinal().fit(pdist(counts[:70], "braycurtis"))
    placed = from_matrix.transform(cdist(counts[70:], counts[:70], "braycurtis"))
    assert stress_1(given, np.vstack([from_matrix.embedding_, placed])) < 1.1 * stress_1(
        given, points
    )


def test_ties_that_only_rounding_parts_stay_ties_and_equal_rows_share_a_spot():
    answers = np.random.default_rng(0).integers(0, 3, (40, 4))
    model = ordinal(metric="euclidean").fit(1000.1 + 0.1 * answers)
    assert model.stress_ == pytest.approx(stress_1(pdist(answers), model.embedding_))
    assert not pdist(model.embedding_)[pdist(answers) == 0].any()


@pytest.mark.parametrize("given", [[3.0], [0.0] * 3, [1.0] * 10, [1, 2, 9.0], [1, np.nan, 2]])
def test_order_that_any_map_keeps_gives_a_finite_one(given):
    model = ordinal().fit(given)
    assert (model.stress_ < 1e-4, np.isfinite(model.embedding_).all()) == (True, True)
    assert np.isfinite(model.transform([np.arange(1.0, len(model.embedding_) + 1)])).all()


def test_sample_of_pairs_in_the_trials_costs_little_and_threads_change_nothing(monkeypatch):
    given = pdist(noise(320) * [3, 2, 1, 1, 1])
    whole = ordinal(effort=0.3).fit(given)
    monkeypatch.setattr("annealkit.mapping.relaxation.ordinal_search._PAIRS_FOR_EACH_POINT", 50)
    shares = []
    one, two = (
        ordinal(effort=0.3, n_jobs=jobs, callback=shares.append).fit(given) for jobs in (1, 2)
    )
    np.testing.assert_array_equal(one.embedding_, two.embedding_)
    assert one.stress_ == pytest.approx(whole.stress_, abs=3e-4)
    assert shares[: len(shares) // 2] == sorted(shares[: len(shares) // 2])


def test_pauses_change_nothing(monkeypatch):
    given = np.round(pdist(noise(30)), 1)
    usual = ordinal(effort=0.3).fit_transform(given)
    monkeypatch.setattr("annealkit.mapping.relaxation.search._PAIRS_BETWEEN_PAUSES", 5_000)
    np.testing.assert_allclose(ordinal(effort=0.3).fit_transform(given), usual, atol=1e-3)


def test_start_is_refined_and_too_many_objects_are_refused():
    rows = noise(30)
    model = ordinal(metric="euclidean").fit(rows, init=rows[:, :2])
    assert model.stress_ < stress_1(pdist(rows), rows[:, :2])
    with pytest.raises(ValueError, match="5,000 objects, and there are 5,001"):
        model.fit(noise(5001))


@pytest.mark.parametrize(
    ("stress", "power", "over"), [("sammon", 2, 1), ("absolute", 1, 1), ("raw", 2, 0)]
)
@pytest.mark.parametrize("precomputed", [False, True])
def test_any_map_has_kruskals_stress_and_shares_of_its_own(stress, power, over, precomputed):
    rows = noise(40)
    given = pdist(rows)
    model = SammonMapping(stress=stress, metric="precomputed" if precomputed else "euclidean")
    with pytest.raises(NotFittedError):
        _ = model.kruskal_stress_
    model = pickle.loads(pickle.dumps(model.fit(given if precomputed else rows)))
    terms = squareform(abs(given - pdist(model.embedding_)) ** power / given**over).sum(axis=0)
    np.testing.assert_allclose(model.point_stress_, terms / terms.sum())
    assert model.kruskal_stress_ == pytest.approx(stress_1(given, model.embedding_))


@pytest.mark.parametrize("precomputed", [False, True])
def test_sample_judges_a_large_map_as_all_pairs_do_but_only_when_asked(precomputed, monkeypatch):
    rows = noise(900) * [4, 3, 1, 1, 1]
    rows[17, 4] = 12
    model = SammonMapping(metric="precomputed" if precomputed else "euclidean", random_state=0)
    given = pdist(rows) if precomputed else rows
    exact = model.fit(given).kruskal_stress_, model.point_stress_
    monkeypatch.setattr(quality, "JUDGED_IN_FULL", 100)
    monkeypatch.setattr(quality, "_MOST_PAIRS", 90_000)
    with monkeypatch.context() as idle:
        idle.delattr(quality, "Ranking")
        model.fit(given)
    assert 0 < abs(model.kruskal_stress_ / exact[0] - 1) < 0.03
    assert model.point_stress_.argmax() == exact[1].argmax() == 17
    assert np.corrcoef(model.point_stress_, exact[1])[0, 1] > 0.9
