import itertools
from collections import Counter
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.spatial.distance import cdist

from annealkit.clustering.border import BorderTransfer
from annealkit.clustering.budgeted import MoveName, anneal_partition_on_budget
from annealkit.clustering.listed import ListedTransfers
from annealkit.clustering.transfer import Transfer, random_labels
from annealkit.compiling import specialised
from annealkit.core.metropolis import Metropolis
from annealkit.core.parts import ChainSummary
from annealkit.core.rejection_free import RejectionFree
from annealkit.mapping.annealing import ScheduleName, anneal_map_on_budget
from annealkit.random import new_stream

POINTS = np.array([[0.0], [0.4], [1.0], [1.3], [2.2]])
LABELLINGS = [each for each in itertools.product((0, 1), repeat=5) if len(set(each)) == 2]
PATTERNS = np.random.default_rng(0).random((40, 3))


def error_of(labels, points=POINTS):
    labels = np.asarray(labels)
    return sum(points[labels == k].var(axis=0).sum() * (labels == k).sum() for k in set(labels))


def run_chain(chain, move, temperature, cost, stream):
    return chain.run(move, temperature, cost, stream)


def stepper(rejection_free, moves, temperature=0.5):
    """Returns the labels, and a function that runs one chain of so many accepted moves."""
    labels, stream = np.array([0, 1, 0, 1, 0]), new_stream(np.random.default_rng(1))
    move, chain = Transfer.at(POINTS, labels, 2), Metropolis(0, moves, 10**9)
    if rejection_free:
        move, chain = ListedTransfers.around(move), RejectionFree(moves, np.empty((2, 5)))
    step = specialised(run_chain, chain, move)
    return labels, lambda cost=0.0: step(chain, move, temperature, cost, stream)


def test_rejection_free_chain_moves_and_waits_as_metropolis_does():
    counts = []
    for rejection_free in (False, True):
        labels, step = stepper(rejection_free, 1)
        seen = Counter()
        for _ in range(30_000):
            before, wait = tuple(labels), min(step().proposals, 4)
            seen[before, tuple(labels), wait] += 1
        counts.append(seen)
    # Given its state, a step is independent of the past. So test each state's steps by themselves.
    statistic = freedom = 0
    for state in LABELLINGS:
        steps = [key for key in counts[0] + counts[1] if key[0] == state]
        table = np.array([[seen[key] for key in steps] for seen in counts])
        if (table := table[:, table.sum(axis=0) >= 10]).size:
            test = stats.chi2_contingency(table, correction=False)
            statistic, freedom = statistic + test.statistic, freedom + test.dof
    assert freedom > 100
    assert stats.chi2.sf(statistic, freedom) > 0.001


def test_rejection_free_averages_are_those_of_the_boltzmann_distribution():
    errors = np.array([error_of(each) for each in LABELLINGS])
    weights = np.exp(-errors / 0.5)
    mean = np.average(errors, weights=weights)
    variance = np.average((errors - mean) ** 2, weights=weights)
    labels, step = stepper(True, 400_000)
    chain = step(error_of(labels))
    assert (chain.mean, chain.variance) == pytest.approx((mean, variance), rel=0.02)
    assert chain.cost == pytest.approx(error_of(labels))


def test_rejection_free_chain_freezes_in_a_minimum():
    labels, step = stepper(True, 100, temperature=0.0)
    assert step().frozen
    assert error_of(labels) == pytest.approx(min(map(error_of, LABELLINGS)), rel=0.5)


@given(st.integers(0, 1000), st.integers(1, 6))
def test_border_holds_the_patterns_with_a_neighbour_of_another_label(seed, neighbours):
    generator = np.random.default_rng(seed)
    points, labels = generator.random((20, 2)), random_labels(20, 3, generator)
    move = BorderTransfer.around(Transfer.at(points, labels, 3), neighbours)
    chain = Metropolis(300, 0, 300)
    specialised(run_chain, chain, move)(chain, move, 0.02, 0.0, new_stream(generator))
    nearest = cdist(points, points).argsort(axis=1)[:, 1 : neighbours + 1]
    expected = {i for i in range(20) if set(labels[nearest[i]]) != {labels[i]}}
    assert set(move.border.order[: move.border.size[0]]) == expected


def test_border_restricts_proposals_once_most_are_rejected():
    points, labels = np.arange(8.0)[:, None] ** 1.1, np.repeat([0, 1], 4)
    move = BorderTransfer.around(Transfer.at(points, labels, 2), 1)
    stream = new_stream(np.random.default_rng(0))

    def proposed_after(accepted):
        move.adapt(ChainSummary(0.0, 10, accepted, 0.0, 0.0, 0.0, 0.0, 0, 0.0, False))
        return {move.propose(stream, 0.0)[1][0] for _ in range(200)}

    assert proposed_after(5) == set(range(8))
    assert proposed_after(4) == {4}


@pytest.mark.parametrize("move", get_args(MoveName))
def test_each_move_spends_the_budget_and_keeps_a_true_cost(move):
    run = anneal_partition_on_budget(PATTERNS, n_clusters=4, move=move, passes=400, seed=0)
    assert run.distances == pytest.approx(400 * 40 * 4, rel=0.02)
    assert run.square_error == pytest.approx(error_of(run.labels, PATTERNS))
    assert run.cost == pytest.approx(run.square_error, rel=1e-5)


def temperatures(schedule, **options):
    run = anneal_map_on_budget(
        PATTERNS, schedule=schedule, chains=50, chain_length=80, seed=0, **options
    )
    return run, run.trace["temperature"]


@pytest.mark.parametrize("schedule", get_args(ScheduleName))
def test_each_schedule_makes_the_same_number_of_proposals(schedule):
    run, _ = temperatures(schedule)
    assert (run.chains, run.proposals) == (50, 4000)
    assert run.cost == pytest.approx(run.stress)


def test_geometric_and_lundy_mees_share_their_ends_and_follow_their_rules():
    geometric, harmonic = (temperatures(name, fall=0.01)[1] for name in ("geometric", "lundy_mees"))
    first = geometric[0]
    np.testing.assert_allclose(geometric, np.geomspace(first, first / 100))
    np.testing.assert_allclose(1 / harmonic, np.linspace(1 / first, 100 / first))


def test_generalised_temperature_follows_the_cost_above_its_estimate():
    run, found = temperatures("generalised", factor=0.01, minimum=2.0)
    # A chain's temperature comes from the cost at which the one before it ended.
    costs, before = found[1:] / 0.01 + 2.0, run.trace[:-1]
    assert np.all((before["least"] - 1e-9 <= costs) & (costs <= before["greatest"] + 1e-9))
