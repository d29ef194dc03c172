import itertools
import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import check_estimator

from annealkit import CriterionClustering, Incremental
from annealkit.clustering.criteria.labelling import Labelling
from annealkit.clustering.sinicc.move import Relabel, Unpriced
from annealkit.clustering.sizes import Sizes
from annealkit.core.parts import ChainSummary
from annealkit.core.schedules import Sinicc
from annealkit.random import new_stream

POINTS = np.random.default_rng(0).normal(size=(8, 2))


def fitted(data, criterion, k=3, **options):
    return CriterionClustering(criterion, k, random_state=0, **options).fit(data)


def square_error(points, labels):
    return sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


def within(points, labels, threshold=0.0):
    return np.sum((pdist(points) - threshold)[pdist(labels[:, None]) == 0])


FORMULAS = {
    "square_error": square_error,
    "dissimilarity": within,
    "thresholded": lambda points, labels: within(points, labels, pdist(points).mean()),
}


def brute_force(formula, points, k, least=1, most=99):
    labellings = (
        np.array((0, *rest)) for rest in itertools.product(range(k), repeat=len(points) - 1)
    )
    return min(
        formula(points, labels)
        for labels in labellings
        if all(least <= size <= most for size in Counter(labels).values())
    )


@pytest.mark.parametrize("criterion", FORMULAS)
@pytest.mark.parametrize(("least", "most"), [(1, 8), (2, 3), (3, 8), (4, 4), (1, 3)])
@pytest.mark.parametrize("search", ["trials", "sinicc"])
def test_built_in_criterion_reaches_the_brute_force_optimum(criterion, least, most, search):
    threshold = "mean" if criterion == "thresholded" else None
    model = fitted(
        POINTS, criterion, min_size=least, max_size=most, threshold=threshold, search=search
    )
    assert model.criterion_ == pytest.approx(
        brute_force(FORMULAS[criterion], POINTS, 3, least, most)
    )
    assert model.criterion_ == pytest.approx(FORMULAS[criterion](POINTS, model.labels_))


@pytest.mark.parametrize("least", [1, 2])
def test_least_number_of_clusters_is_kept_at_the_brute_force_optimum(least):
    def too_few_forbidden(points, labels):
        return within(points, labels, 9) if len(set(labels)) == 3 else math.inf

    model = fitted(POINTS, "thresholded", threshold=9, min_clusters=3, min_size=least)
    assert model.criterion_ == pytest.approx(brute_force(too_few_forbidden, POINTS, 3, least))


def test_plain_function_reaches_the_optimum_and_sees_only_permitted_sizes():
    def criterion(points, labels):
        assert min(Counter(labels).values()) >= 2
        return within(points, labels)

    model = fitted(POINTS, criterion, min_size=2)
    assert model.criterion_ == pytest.approx(brute_force(within, POINTS, 3, 2))


def test_best_state_seen_is_returned():
    seen = []

    def rugged(_, labels):
        seen.append(math.sin(float(labels @ np.arange(1, 9) ** 3.3)))
        return seen[-1]

    assert fitted(POINTS, rugged).criterion_ == min(seen)


def imbalance(weights, labels):
    return np.sum(np.bincount(labels, weights[:, 0]) ** 2)


def imbalance_change(state, i, label):
    weight = state.data[i, 0]
    return 2 * weight * (weight + state.sums[label, 0] - state.sums[state.labels[i], 0])


def test_incremental_criterion_reaches_the_optimum_and_is_checked_against_its_total():
    weights = np.abs(POINTS[:, :1])
    model = fitted(weights, Incremental(imbalance, imbalance_change))
    assert model.criterion_ == pytest.approx(brute_force(imbalance, weights, 3))
    with pytest.raises(ValueError, match="changes add up to"):
        fitted(weights, Incremental(within, imbalance_change))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda state, i, label: math.nan, "NaN"),
        (lambda state, i, label: state.data[i, 5], "IndexError"),
        (lambda state, i, label: pdist(state.data)[0], "cannot compile"),
    ],
)
def test_faulty_incremental_criterion_stops_the_fit(change, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(POINTS, Incremental(within, change))


def test_threshold_chooses_the_number_of_clusters_from_precomputed_dissimilarities():
    truth = np.repeat([0, 1, 2], [30, 10, 5])
    pairs = pdist(10 * np.eye(3)[truth] + np.random.default_rng(1).normal(size=(45, 3)))
    for matrix in (pairs, squareform(pairs)):
        model = fitted(matrix, "thresholded", 8, metric="precomputed", threshold=7)
        assert (model.n_clusters_, adjusted_rand_score(truth, model.labels_)) == (3, 1)


@pytest.mark.parametrize(
    ("values", "k", "error", "used"),
    [
        ([1, 1, 5, 5, 9, 9], 4, 0, 3),
        ([1e9, 1e9 + 1, 1e9 + 10, 1e9 + 11], 2, 1, 2),
        ([0, 1, 1e9, 1e9 + 1, 1e9 + 10, 1e9 + 11], 3, 1.5, 3),
        ([0, 1e-30, 1e-29, 1.1e-29], 2, 1e-60, 2),
        ([0, 1, 5], 1, 14, 1),
        ([3], 8, 0, 1),
    ],
)
def test_awkward_numbers(values, k, error, used):
    model = fitted(np.array(values)[:, None], "square_error", k)
    assert (model.criterion_, model.n_clusters_) == (pytest.approx(error, rel=1e-5, abs=0), used)


@given(
    st.integers(2, 14), st.integers(2, 5), st.integers(1, 5), st.integers(0, 4), st.integers(0, 9)
)
def test_move_keeps_the_size_limits_and_its_totals(n, k, least, slack, seed):
    limits, generator = Sizes(least, least + slack, 1 + seed % k), np.random.default_rng(seed)
    if not any(m * least <= n <= m * limits.most for m in range(limits.fewest, k + 1)):
        with pytest.raises(ValueError, match="cannot be met"):
            Sizes.checked(n, k, *limits)
        return
    data, stream = generator.random((n, 2)), new_stream(generator)
    state = Labelling.of(data, limits.completed(np.full(n, -1), k, generator), k)
    move = Relabel.at(Unpriced(), state, limits, 0.0)
    for _ in range(100):
        before = state.labels.copy()
        change, step = move.propose(stream, 0.0)
        taken = change == 0 and generator.random() < 0.7
        (move.accept if taken else move.reject)(step)
        assert np.array_equal(before, state.labels) != taken
        assert all(least <= size <= limits.most for size in Counter(state.labels).values())
        assert len(set(state.labels)) >= limits.fewest
        assert set(state.used.order[: state.used.size[0]]) == set(state.labels)
    np.testing.assert_allclose(state.sums, np.eye(k)[state.labels].T @ data, atol=1e-12)


def test_move_draws_labels_with_siniccs_probabilities():
    state = Labelling.of(POINTS[:3], np.array([0, 2, 4]), 5)
    move, stream = (
        Relabel.at(Unpriced(), state, Sizes(1, 3, 1), 0.0),
        new_stream(np.random.default_rng(0)),
    )
    counts = np.bincount([move.new_label(0, stream) for _ in range(6000)])
    # r = 0 one time in four, shared by two unused labels; the object's own label is redrawn.
    assert (counts[0], stats.chisquare(counts[1:], [1000, 2000, 1000, 2000]).pvalue > 0.001) == (
        0,
        True,
    )


@pytest.mark.parametrize(
    ("rises", "start"),
    [(20, 3 / math.log(20 / (15 - 5))), (10, -3 / math.log(0.75)), (0, -1 / math.log(0.75))],
)
def test_schedule_follows_the_published_formulas(rises, start):
    schedule = Sinicc().calibrated(
        lambda: ChainSummary(0, 40, 40, 0, 0, 0, 0, rises, 3 * rises, False)
    )
    end = -0.125 * (3 if rises else 1) / math.log(1e-11)
    assert (schedule.start, schedule.end) == pytest.approx((start, end))


@pytest.mark.parametrize(
    ("criterion", "options", "cause"),
    [
        (lambda *_: 1 / 0, {}, "criterion failed on the labels .*ZeroDivisionError"),
        (lambda _, labels: math.nan if labels[0] == labels[1] else 0, {}, "returned nan"),
        (lambda *_: None, {}, "TypeError"),
        (lambda *_: math.inf, {}, "infinite at the start"),
        ("square_error", {"max_size": 2}, "8 objects do not divide into 1 to 3 clusters"),
        ("square_error", {"min_size": 9}, "cannot be met"),
        ("square_error", {"min_size": 3, "max_size": 2}, "above max_size"),
        ("square_error", {"init": [0] * 8, "max_size": 4}, "init cannot be completed"),
        ("square_error", {"init": [3] * 8}, "from 0 to 2"),
        ("square_error", {"init": list("ABABABAB")}, "from 0 to 2"),
        ("square_error", {"metric": "cosine"}, "metric applies only"),
        ("dissimilarity", {"threshold": 1}, "threshold applies only"),
        ("dissimilarity", {"metric": "precomputed"}, "square or condensed"),
    ],
)
def test_refusals_name_the_cause(criterion, options, cause):
    with pytest.raises(ValueError, match=cause):
        fitted(POINTS, criterion, **options)


@pytest.mark.parametrize("criterion", ["square_error", "medoids"])
def test_passes_scikit_learns_checks(criterion):
    check_estimator(CriterionClustering(criterion, 3), on_skip=None)
