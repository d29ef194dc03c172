import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV

from annealkit import AnnealedKMeans, CriterionClustering, SammonMapping

ROWS = np.array([[0.0, 0], [0, 1], [9, 0], [9, 1], [20, 5], [20, 6]])
NAN, INF = float("nan"), float("inf")


def kmeans(**parameters):
    return AnnealedKMeans(**{"n_clusters": 2} | parameters)


def thresholded(**parameters):
    return CriterionClustering(**{"criterion": "thresholded"} | parameters)


def cases(*lines):
    return [(make, name, value) for make, name, values in lines for value in values]


@pytest.mark.parametrize(
    ("make", "name", "value"),
    cases(
        (kmeans, "n_clusters", [0, 20_001, 2.5, 2.0, "3", None, NAN, np.float64(2), np.eye(3)]),
        (kmeans, "effort", [0, 10_001, NAN, INF, "1", Decimal(1), np.array(1.0)]),
        (kmeans, "time_limit", [0, NAN, INF]),
        (kmeans, "random_state", [-1, 2**32, 0.5, "0"]),
        (kmeans, "n_jobs", [1.0]),
        (kmeans, "callback", [3]),
        (SammonMapping, "n_components", [0, 101]),
        (SammonMapping, "stress", ["Sammon", None, ["raw"]]),
        (SammonMapping, "metric", [3, b"cosine"]),
        (SammonMapping, "metric_params", [[("p", 3)]]),
        (thresholded, "criterion", ["nonsense", 3]),
        (thresholded, "threshold", [-1e-9, NAN, INF, np.float32(NAN)]),
        (thresholded, "min_size", [0, None]),
        (thresholded, "n_init", [0]),
        (thresholded, "init", ["random", 3]),
    ),
)
def test_refusal_is_one_line_that_names_the_parameter(make, name, value):
    with pytest.raises(ValueError, match=rf"\A{name} is .+: it should be .+\Z") as refusal:
        make(**{name: value}).fit(ROWS)
    assert isinstance(refusal.value, TypeError)


@pytest.mark.parametrize(
    ("make", "name", "value"),
    cases(
        (kmeans, "n_clusters", [np.int64(3), np.uint8(3)]),
        (kmeans, "effort", [1, np.int32(1), np.float32(0.5)]),
        (kmeans, "random_state", [2**32 - 1, np.random.RandomState(0), np.random.default_rng(0)]),
        (kmeans, "n_jobs", [-2, np.int64(2)]),
        (SammonMapping, "stress", [np.str_("raw")]),
        (thresholded, "threshold", [0, np.float32(2)]),
        (thresholded, "max_size", [sys.maxsize]),
        (thresholded, "init", [range(6), [None, *np.arange(5)], pd.Series([0, 1] * 3)]),
    ),
)
def test_accepted_value_is_left_as_it_was_given(make, name, value):
    assert make(**{name: value}).fit(ROWS).get_params()[name] is value


def test_grid_search_passes_numpy_numbers():
    grid = {"n_clusters": np.arange(1, 4), "effort": np.linspace(0.5, 1, 2)}
    every = np.arange(len(ROWS))
    search = GridSearchCV(AnnealedKMeans(), grid, cv=[(every, every)], error_score="raise")
    assert search.fit(ROWS).best_score_ == pytest.approx(-1.5)


def test_subclass_with_a_constructor_of_its_own_is_still_checked():
    class Pair(AnnealedKMeans):
        def __init__(self, effort=1.0):
            super().__init__(2, effort)

    with pytest.raises(ValueError, match="effort is -1"):
        Pair(-1).fit(ROWS)


def test_one_number_weighs_every_row():
    assert kmeans(n_clusters=3).fit(ROWS, sample_weight=4).inertia_ == pytest.approx(6)


@pytest.mark.parametrize("weights", [[1] * 5, np.ones((6, 1)), [-1, *[1] * 5], [NAN] * 6, -1, 0])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weight"):
        kmeans().fit(ROWS, sample_weight=weights)


@pytest.mark.parametrize("model", [AnnealedKMeans(2), CriterionClustering("square_error", 2)])
def test_clusterers_refuse_a_masked_value_and_do_not_use_the_one_it_hides(model):
    rows = np.ma.masked_equal([[0, 1], [1, 0], [9, 8], [-9999, 9]], -9999)
    for call in (model.fit(rows[:3]).predict, model.fit):
        with pytest.raises(ValueError, match="NaN"):
            call(rows)
