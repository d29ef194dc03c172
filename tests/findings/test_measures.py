import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score

from analysis import adist, alocal, modified_gamma, modified_rand

LABELS = np.repeat(np.arange(4), 13)


def mean_ratio(values):
    return np.mean([a / b for a, b in itertools.permutations(values, 2)])


@given(seed=st.integers(0, 1000))
def test_structure_measures_match_their_definitions(seed):
    generator = np.random.default_rng(seed)
    both = generator.random((52, 5)), generator.random((52, 2))
    a = [mean_ratio([x[k == LABELS].var(axis=0).mean() for k in range(4)]) for x in both]
    gaps = [pdist([x[k == LABELS].mean(axis=0) for k in range(4)]) for x in both]
    assert alocal(*both, LABELS) == pytest.approx(abs(a[0] - a[1]))
    assert adist(*both, LABELS) == pytest.approx(abs(mean_ratio(gaps[0]) - mean_ratio(gaps[1])))
    squared = abs(mean_ratio(gaps[0] ** 2) - mean_ratio(gaps[1] ** 2))
    assert adist(*both, LABELS, squared=True) == pytest.approx(squared)


@pytest.mark.parametrize("measure", [alocal, adist])
@pytest.mark.parametrize("scale", [1e-200, 7, 1e200])
def test_structure_ignores_scale_and_translation(measure, scale):
    points = np.random.default_rng(0).random((52, 2))
    assert measure(points, scale * (points + 100), LABELS.astype(str)) < 1e-10


def test_undefined_measures_say_why():
    points = np.random.default_rng(0).random((4, 2))
    with pytest.raises(ValueError, match="three clusters"):
        adist(points, points, [0, 0, 1, 1])
    with pytest.raises(ValueError, match="two different points"):
        alocal(points, points, [0, 0, 0, 1])
    with pytest.raises(ValueError, match="two clusters"):
        modified_gamma(points, [0, 0, 0, 0])


@pytest.mark.parametrize(("label", "expected"), [(1, 0.948), (4, 0.975)])
def test_rand_has_the_worked_values(label, expected):
    assert modified_rand(LABELS, [label, *LABELS[1:]]) == pytest.approx(expected, abs=5e-4)


@given(st.lists(st.tuples(st.integers(0, 4), st.sampled_from("abc")), min_size=1, max_size=30))
def test_rand_equals_scikit_learns(pairs):
    a, b = zip(*pairs, strict=True)
    assert modified_rand(a, b) == pytest.approx(adjusted_rand_score(a, b))


@pytest.mark.parametrize("n", [10, 2500])
def test_gamma_is_pearsons_correlation(n):
    points = np.random.default_rng(0).random((n, 3))
    labels = np.arange(n) * 3 // n
    points += labels[:, None]
    centres = np.array([points[labels == k].mean(axis=0) for k in range(3)])
    expected = np.corrcoef(pdist(points), pdist(centres[labels]))[0, 1]
    assert modified_gamma(points + 1e6, labels) == pytest.approx(expected)


def test_gamma_forms_no_square_matrix():
    points = np.random.default_rng(0).random((8000, 2))
    tracemalloc.start()
    modified_gamma(points, points[:, 0] > 0.5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8000**2
