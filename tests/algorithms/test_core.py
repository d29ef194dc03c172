import itertools
import math
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import annealkit
from annealkit.clustering.transfer import Transfer
from annealkit.compiling import specialised
from annealkit.core.annealing import anneal
from annealkit.core.metropolis import Metropolis, acceptance_threshold
from annealkit.core.parts import CONVERGED, FROZEN, RUNNING, ChainSummary, Progress
from annealkit.core.schedules import AartsVanLaarhoven
from annealkit.random import new_stream, uniform

POINTS = np.array([[0.0], [0.4], [1.0], [1.3], [2.2]])


def stream(seed=0):
    return new_stream(np.random.default_rng(seed))


def error_of(labels):
    labels = np.asarray(labels)
    return sum(POINTS[labels == k].var() * (labels == k).sum() for k in set(labels))


def summary(mean, variance):
    return ChainSummary(mean, 10, 10, mean, mean, mean, variance, 0, 0.0, False)


def test_stream_is_uniform():
    state = stream()
    assert stats.kstest([uniform(state) for _ in range(20_000)], "uniform").pvalue > 0.001


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("temperature", [1e-6, 0.0])
def test_cold_chain_takes_downhill_and_refuses_uphill(temperature):
    state = stream()
    assert all(-1000 <= acceptance_threshold(temperature, state) < 1000 for _ in range(1000))


def test_rise_is_accepted_with_the_metropolis_probability():
    state = stream()
    taken = sum(acceptance_threshold(2.0, state) >= 3.0 for _ in range(20_000))
    assert stats.binomtest(taken, 20_000, math.exp(-1.5)).pvalue > 0.001


def run_chain(chain, move, temperature, state):
    return chain.run(move, temperature, 0.0, state)


def test_chain_at_fixed_temperature_visits_partitions_with_boltzmann_frequencies():
    move, chain, state = (
        Transfer.at(POINTS, np.array([0, 1, 0, 1, 0]), 2),
        Metropolis(60, 0, 60),
        stream(),
    )
    step = specialised(run_chain, chain, move)
    visits = Counter()
    for _ in range(20_000):
        step(chain, move, 0.9, state)
        visits[tuple(move.labels)] += 1
    labellings = [each for each in itertools.product((0, 1), repeat=5) if len(set(each)) == 2]
    weights = np.exp([-error_of(each) / 0.9 for each in labellings])
    observed = [visits[each] for each in labellings]
    assert stats.chisquare(observed, 20_000 * weights / weights.sum()).pvalue > 0.001


class Scripted:
    """A move whose changes are given, and infinite ones forbidden."""

    def __init__(self, changes):
        self.changes = iter(changes)

    def propose(self, stream, threshold):
        return next(self.changes), None

    def accept(self, proposal):
        pass

    reject = accept


def test_chain_statistics_are_of_accepted_moves_and_survive_an_offset():
    chain = Metropolis(0, 4, 100).run(
        Scripted([1, math.inf, -3, 2, math.inf, 5]), 1e300, 1e9, stream()
    )
    costs = 1e9 + np.array([1, -2, 0, 5])
    assert (chain.proposals, chain.accepted, chain.rises, chain.total_rise) == (6, 4, 3, 8)
    assert (chain.least, chain.mean, chain.greatest) == (costs.min(), costs.mean(), costs.max())
    assert chain.variance == pytest.approx(6.5)


def test_chain_needs_both_lengths_and_freezes_at_its_limit():
    assert Metropolis(7, 2, 100).run(Scripted([-1] * 50), 1.0, 0.0, stream()).proposals == 7
    stuck = Metropolis(7, 2, 20).run(Scripted([math.inf] * 50), 1.0, 0.0, stream())
    assert (stuck.proposals, stuck.frozen) == (20, True)


def test_schedule_follows_equations_7_to_9():
    schedule = AartsVanLaarhoven(delta=math.e - 1, epsilon=0.01, start_factor=2.0)
    run = Progress(6.0, 0.0, first_mean=50.0, chains=3, proposals=0, stop=RUNNING)
    assert schedule.calibrated(lambda: summary(0.0, 9.0)).start == 6
    assert schedule.cool(run, summary(40.0, 4.0)) == pytest.approx(6 / (1 + 6 / (3 * 2)))
    assert schedule.stop(run, summary(40.0, 0.59)) == CONVERGED
    assert schedule.stop(run, summary(40.0, 0.61)) == RUNNING
    assert schedule.stop(run, summary(60.0, 0.59)) == RUNNING
    assert schedule.stop(run, summary(40.0, 0.0)) == FROZEN


def anneal_points(**options):
    labels = np.array([0, 1, 2, 0, 1])
    parts = Transfer.at(POINTS, labels, 3), Metropolis(50, 5, 2000), AartsVanLaarhoven(0.1, 1e-4)
    return anneal(*parts, error_of(labels), stream(), **options), labels


def test_uncompiled_loop_makes_the_same_run():
    (fast, labels), (slow, same_labels) = anneal_points(), anneal_points(plain_python=True)
    assert (fast.proposals, list(labels)) == (slow.proposals, list(same_labels))
    np.testing.assert_allclose(fast.trace["mean"], slow.trace["mean"])


def test_pause_can_end_a_run():
    run, _ = anneal_points(on_pause=lambda progress: True)
    assert (run.stop_reason, run.chains) == ("interrupted", 1)


def test_second_process_compiles_nothing_until_an_inlined_piece_changes(tmp_path):
    package = Path(annealkit.__file__).parent
    shutil.copytree(package, tmp_path / "annealkit", ignore=shutil.ignore_patterns("__pycache__"))
    script = (
        "from annealkit.compiling import announce_compiling\n"
        "from annealkit.clustering.annealing import anneal_partition as f\n"
        "with announce_compiling(print):\n"
        "    f([[0], [1], [5]], n_clusters=2, delta=1, epsilon=1, chain_length=9, seed=0)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}

    def compiles():
        command = [sys.executable, "-c", script]
        return b"Compiling" in subprocess.check_output(command, cwd=tmp_path, env=environment)

    assert [compiles(), compiles()] == [True, False]
    with (tmp_path / "annealkit/clustering/square_error.py").open("a") as piece:
        piece.write("# edited\n")
    assert compiles()


def test_ctrl_c_inside_the_compiled_loop_raises_promptly():
    script = (
        "import numpy as np, os, signal, threading\n"
        "from annealkit.mapping.annealing import anneal_map as f\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "x = np.random.default_rng(0).random((300, 5))\n"
        "f(x, delta=9, epsilon=1, chain_length=9)\n"
        "threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()\n"
        "try: f(x, delta=1e-6, epsilon=1e-9, chain_length=900)\n"
        "except KeyboardInterrupt: print('interrupted')"
    )
    assert subprocess.check_output([sys.executable, "-c", script], timeout=60) == b"interrupted\n"
