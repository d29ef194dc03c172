import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from annealkit.clustering.annealing import anneal_partition
from annealkit.clustering.forgy import forgy

SLOW = {"delta": 0.02, "epsilon": 1e-6, "chain_length": 500, "min_accepted": 20}


def error_of(patterns, labels):
    return sum(patterns[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))


@given(n=st.integers(5, 40), k=st.integers(2, 5), seed=st.integers(0, 1000))
def test_incremental_square_error_equals_recomputed_and_no_cluster_empties(n, k, seed):
    patterns = np.random.default_rng(seed).random((n, 3))
    result = anneal_partition(patterns, n_clusters=k, **SLOW | {"delta": 0.2}, seed=seed)
    assert result.square_error == pytest.approx(error_of(patterns, result.labels))
    assert result.cost == pytest.approx(result.square_error, abs=1e-9)
    assert len(set(result.labels)) == k


@pytest.mark.parametrize("seed", range(3))
def test_slow_annealing_and_forgy_find_the_brute_force_optimum(seed):
    patterns = np.random.default_rng(seed).random((8, 2))
    labellings = (np.array((0, *rest)) for rest in itertools.product(range(3), repeat=7))
    optimum = min(error_of(patterns, labels) for labels in labellings)
    annealed = anneal_partition(patterns, n_clusters=3, **SLOW, seed=seed)
    assert annealed.trace["least"].min() == pytest.approx(optimum)
    assert forgy(patterns, n_clusters=3, seed=seed).square_error == pytest.approx(optimum)


@given(seed=st.integers(0, 1000))
def test_forgy_ends_with_every_pattern_at_its_nearest_centre(seed):
    patterns = np.random.default_rng(seed).random((40, 2))
    labels = forgy(patterns, n_clusters=7, starts=1, seed=seed).labels
    centres = [patterns[labels == k].mean(axis=0) for k in range(7)]
    np.testing.assert_array_equal(cdist(patterns, centres).argmin(axis=1), labels)


def test_forgy_refills_a_cluster_that_empties():
    patterns = [[0]] * 20 + [[1], [2]]
    assert len(set(forgy(patterns, n_clusters=3, starts=1, seed=0).labels)) == 3


def test_offset_costs_no_precision():
    patterns = np.array([[0], [1], [10], [11]]) + 1e9
    assert forgy(patterns, n_clusters=2, seed=0).square_error == 1
    assert anneal_partition(patterns, n_clusters=2, **SLOW, seed=0).trace[
        "least"
    ].min() == pytest.approx(1)


def test_one_pattern_for_each_cluster_is_frozen_and_more_clusters_are_refused():
    patterns = np.arange(30.0)[:, None]
    result = anneal_partition(patterns, n_clusters=30, **SLOW, seed=0)
    assert (result.stop_reason, result.square_error) == ("frozen", 0)
    with pytest.raises(ValueError, match="only 30 patterns"):
        anneal_partition(patterns, n_clusters=31, **SLOW)
