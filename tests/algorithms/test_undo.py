"""The moves that carry out a proposal must take it back whole, or else keep true totals."""

from collections import Counter
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from annealkit.clustering.criteria.labelling import Labelling
from annealkit.clustering.criteria.problem import Problem
from annealkit.clustering.relocation.clusters import NONE, NOW, clusters_of
from annealkit.clustering.relocation.move import Relocating
from annealkit.clustering.relocation.search import Search
from annealkit.clustering.sinicc.move import Relabel
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.trials import Trial
from annealkit.compiling.lanes import LANES
from annealkit.random import new_stream

SEEDS = st.integers(0, 2**32)


def lists_of(state):
    """Each cluster's members, by following its links, which must agree in both directions."""
    lists = []
    for i in state.clusters["first"]:
        members = [NONE]
        while i != NONE:
            assert state.members["previous"][i] == members[-1]
            members.append(i)
            i = state.members["next"][i]
        lists.append(sorted(members[1:]))
    return lists


def assert_restored(state, copy):
    assert lists_of(state) == lists_of(copy)
    np.testing.assert_array_equal(state.members["label"], copy.members["label"])
    for field in ("size", "weight", "error"):
        np.testing.assert_array_equal(state.clusters[field], copy.clusters[field])
    np.testing.assert_array_equal(state.centres[NOW], copy.centres[NOW])
    np.testing.assert_array_equal(state.blocks, copy.blocks)
    assert state.tally["cost"] == pytest.approx(copy.tally["cost"], rel=1e-9)


def assert_recomputed(state, weights):
    rows, labels = state.rows.astype(float), state.members["label"]
    groups = [np.flatnonzero(labels == label) for label in range(len(state.clusters))]
    centres = np.array([np.average(rows[each], axis=0, weights=weights[each]) for each in groups])
    errors = np.bincount(labels, weights * ((rows - centres[labels]) ** 2).sum(axis=1))
    assert lists_of(state) == [list(each) for each in groups]
    np.testing.assert_array_equal(state.clusters["size"], np.bincount(labels))
    np.testing.assert_allclose(state.clusters["weight"], np.bincount(labels, weights), rtol=1e-6)
    np.testing.assert_allclose(state.centres[NOW], centres, atol=1e-6)
    np.testing.assert_allclose(state.clusters["error"], errors, atol=1e-6 * errors.sum())
    assert state.tally["cost"][0] == pytest.approx(errors.sum())
    in_blocks = state.blocks.transpose(0, 2, 1).reshape(-1, rows.shape[1])
    np.testing.assert_allclose(in_blocks[: len(centres)], centres, atol=1e-6)


def assert_log_is_empty(state):
    assert state.tally[["moved", "touched", "queued", "newcomer"]].tolist() == [(0, 0, 0, NONE)]
    assert (state.members["old_label"] == NONE).all()
    assert not any(state.clusters[flag].any() for flag in ("touched", "stirred", "queued"))


def assert_neighbours_are_nearest(state, label):
    distances = cdist(state.centres[NOW][[label]], state.centres[NOW])[0]
    listed = state.neighbours[label, : len(distances)]
    np.testing.assert_allclose(distances[listed], np.sort(distances)[:LANES], atol=1e-5)


@pytest.mark.parametrize("counts", [(2, LANES), (LANES + 1, 40)], ids=["one block", "more blocks"])
@given(data=st.data(), axes=st.integers(1, 9), decades=st.sampled_from([0, 1, 6]), seed=SEEDS)
def test_relocation_is_undone_to_a_copy_or_kept_with_true_totals(counts, data, axes, decades, seed):
    k, generator = data.draw(st.integers(*counts)), np.random.default_rng(seed)
    n = k * data.draw(st.integers(3, 8))
    rows = generator.random((n, axes), np.float32)
    weights = 10 ** -generator.uniform(0, decades, n)
    state = clusters_of(rows, weights, np.arange(n) % k, k)
    Search(k, 1.0, generator).settle_roughly(state)
    move, stream = Trial.on(Relocating.at(state), 0.0, np.inf), new_stream(generator)
    costs, undone = [state.tally["cost"][0]], 0
    for trial in range(30):
        copy = deepcopy(state)
        # A low threshold cuts the repair short, which leaves clusters in the queue.
        threshold = generator.choice([0, move.state.unit, np.inf])
        change, proposal = move.propose(stream, threshold)
        newcomer = state.tally["newcomer"][0]
        if trial % 3 == 2 and change < np.inf:
            move.accept(proposal)
            assert_recomputed(state, weights)
            costs.append(state.tally["cost"][0])
            assert costs[-1] == pytest.approx(copy.tally["cost"][0] + change)
        else:
            undone += (state.members["label"] != copy.members["label"]).any()
            move.reject(proposal)
            assert_restored(state, copy)
        assert_log_is_empty(state)
        if newcomer != NONE:
            assert_neighbours_are_nearest(state, newcomer)
    assert_recomputed(best := clusters_of(rows, weights, move.state.best_labels, k), weights)
    assert best.tally["cost"][0] == pytest.approx(min(costs))
    assume(undone)  # a case in which nothing was taken back does not count


def square_error(points, labels):
    return sum(points[labels == c].var(axis=0).sum() * (labels == c).sum() for c in set(labels))


def thresholded(points, labels):
    return np.sum((pdist(points) - pdist(points).mean())[pdist(labels[:, None]) == 0])


@pytest.mark.parametrize("formula", [square_error, thresholded])
@given(data=st.data(), k=st.integers(2, 5), least=st.integers(1, 4), seed=SEEDS)
def test_relabelling_under_size_limits_is_undone_or_kept_with_true_totals(
    formula, data, k, least, seed
):
    most, clusters = least + data.draw(st.integers(0, 4)), data.draw(st.integers(2, k))
    n = data.draw(st.integers(clusters * least, clusters * most))
    limits, generator = Sizes(least, most, 1), np.random.default_rng(seed)
    points, stream = generator.random((n, 2)), new_stream(generator)
    threshold = "mean" if formula is thresholded else None
    problem = Problem.of(formula.__name__, points, "euclidean", threshold, k, limits)
    state = Labelling.of(problem.rows, limits.completed(np.full(n, -1), k, generator), k)
    costs, unit = [formula(points, state.labels)], problem.part.unit
    move = Relabel.at(problem.part, state, limits, costs[0] / unit)
    for _ in range(40):
        before = state.labels.copy()
        change, proposal = move.propose(stream, 0.0)
        if change < np.inf and generator.random() < 0.5:
            move.accept(proposal)
            costs.append(formula(points, state.labels))
            assert change * unit == pytest.approx(costs[-1] - costs[-2], abs=1e-9)
        else:
            move.reject(proposal)
            np.testing.assert_array_equal(state.labels, before)
        assert all(least <= size <= most for size in Counter(state.labels).values())
        np.testing.assert_array_equal(state.sizes, np.bincount(state.labels, minlength=k))
        np.testing.assert_allclose(state.sums, np.eye(k)[state.labels].T @ state.data, atol=1e-9)
        assert move.tally["cost"][0] * unit == pytest.approx(costs[-1], abs=1e-9)
        assert formula(points, move.best_labels) == pytest.approx(min(costs), abs=1e-9)
