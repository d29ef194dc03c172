"""The move over whole clusters: dissolve one that is little missed, and restart it inside another.

The first is called the victim, and the second the host. One such relocation, with the repair
around it, is a trial. Each criterion supplies a state that does these steps quickly.

The figures beside the constants are for square error: see relocation/__init__.py.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

import numpy as np

from annealkit.compiling import compiled, piece
from annealkit.core.annealing import Annealing, anneal
from annealkit.core.metropolis import Metropolis
from annealkit.core.parts import ChainSummary, Progress
from annealkit.core.schedules import Paced
from annealkit.inputs.arrays import Floats
from annealkit.inputs.parameters import Callback
from annealkit.random import Stream, below, uniform

KEEP, UNDO = True, False

# This share of the trials takes as host one of the victim's so many nearest neighbours. A share of
# 0.25 gave up to 0.06% more error, and of 1 gave 0.3 to 0.9% more. 2 and 10 neighbours did as well.
_NEARBY_SHARE, NEARBY_HOSTS = 0.5, 5
# A trial is not made unless so many times the host's promise would pay for it. 10 and 40 did as
# well.
_BEST_RETURN = 20
# Gains dwindle, so a repair gives up when so many more rounds like the last would not be enough.
# Half and double did as well, within 7% of the time.
_ROUNDS_OF_HOPE = 5
# Only a guard against a repair that creeps on: 30 and 120 changed the error by under 0.001%.
_MOST_ROUNDS = 60
# The budget, in trials. More find a lower error, in more time. Few clusters have a
# rule of their own, since a miss then costs more, and a trial little time.
_TRIALS_FOR_EACH_CLUSTER, _FURTHER_TRIALS = 2, 50
_FEW_CLUSTERS, _TRIALS_FOR_EACH_OF_FEW = 10, 16
_EFFORT_POWER = 1.5  # above an effort of 1, since the last of the error takes the longest
# A trial pays within this factor of the usual one, so cheap trials earn up to twice as many, and
# costly ones half. 1 gave up to 0.12% less error in 15 to 35% more time, and 4 up to 0.09% more
# error in 8 to 18% less time.
_CHARGE_SPREAD = 2
# The first and last temperatures, in the state's unit. Half and double of either did as well.
_HOT, _COLD = 0.06, 0.005
# A run of so many trials for each cluster has time to come back from further, and is this much
# hotter.
_LONG_RUN, _LONG_RUN_HEAT = 50, 2
# The steps of the cooling. 25 and 100 did as well.
_CHAINS = 50


class Regroupable(Protocol):
    """A partition whose changes are logged until `end_trial`. It is a `compiled` NamedTuple."""

    def label_count(self) -> int:
        """The number of clusters, k, which is at least 2."""

    def cost(self) -> float:
        """The criterion's present value."""

    def removal_cost(self, label: int) -> float:
        """About how much the cost would rise if this cluster were dissolved."""

    def promise(self, label: int) -> float:
        """About how much a split of this cluster could save."""

    def neighbour(self, label: int, rank: int) -> int:
        """Another cluster: the nearest for rank 0, and so on below NEARBY_HOSTS and k − 1."""

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        """Dissolve the victim, and split the host with its label.

        Return the cost between the two steps, or infinity if they cannot be made.
        """

    def repair(self, goal: float) -> bool:
        """Make one round of moves near what has changed, and say whether more could follow.

        The trial is kept if it ends at or below `goal`.
        """

    def note_split(self, host: int, gain: float) -> None:
        """Learn what the split and the first round of repair have saved."""

    def take_work(self) -> float:
        """The work done since the last call, in any unit that grows with its time."""

    def end_trial(self, keep: bool) -> None:
        """KEEP or UNDO the logged changes."""

    def remember(self) -> None:
        """Keep a copy of the partition, which is the best so far."""


@piece
def log_uniform(stream: Stream, most: int) -> int:
    """Draw one of 1 … `most`, with each doubling about as likely as the next."""
    return int((most + 1) ** uniform(stream))


@piece
def _victim_and_host(state: Regroupable, stream: Stream) -> tuple[int, int]:
    """Each is the most promising of a few drawn at random. Uniform choices waste most trials."""
    k = state.label_count()
    drawn = log_uniform(stream, k)
    victim, host = below(stream, k), -1
    for _ in range(drawn - 1):
        other = below(stream, k)
        victim = other if state.removal_cost(other) < state.removal_cost(victim) else victim
    if uniform(stream) < _NEARBY_SHARE:
        return victim, state.neighbour(victim, below(stream, min(NEARBY_HOSTS, k - 1)))
    for _ in range(drawn):
        other = (victim + 1 + below(stream, k - 1)) % k  # any but the victim
        host = other if host < 0 or state.promise(other) > state.promise(host) else host
    return victim, host


@piece
def _trial(state: Regroupable, stream: Stream, threshold: float) -> float:
    """Return the change of cost, after as much repair as could bring it under `threshold`."""
    before = state.cost()
    victim, host = _victim_and_host(state, stream)
    if state.removal_cost(victim) - _BEST_RETURN * state.promise(host) > threshold:
        return math.inf
    cost = state.relocate(victim, host, stream)
    if cost == math.inf:
        return math.inf
    for rounds_done in range(_MOST_ROUNDS):
        unfinished = state.repair(before + threshold)
        gain, cost = cost - state.cost(), state.cost()
        if rounds_done == 0:
            state.note_split(host, gain)
        if not unfinished or cost - _ROUNDS_OF_HOPE * gain - before > threshold:
            break
    return float(cost - before)


@compiled
class Trial(NamedTuple):
    """The move. Proposing carries it out, with its repair, and rejecting undoes it."""

    state: Regroupable
    least_charge: float  # what one trial adds to `spent`, however little work it does
    most_charge: float  # and however much
    spent: Floats  # one number: the work so far
    best_cost: Floats  # one number: the cost that the state last remembered, or started with

    @classmethod
    def on(cls, state: Regroupable, least_charge: float, most_charge: float) -> Self:
        state.take_work()
        best = np.full(1, float(state.cost()))
        return cls(state, float(least_charge), float(most_charge), np.zeros(1), best)

    def propose(self, stream: Stream, threshold: float) -> tuple[float, int]:
        change = _trial(self.state, stream, threshold)
        self.spent[0] += min(max(self.state.take_work(), self.least_charge), self.most_charge)
        return change, 0  # the log is the proposal

    def accept(self, proposal: int) -> None:
        self.state.end_trial(KEEP)
        if self.state.cost() < self.best_cost[0]:
            self.best_cost[0] = self.state.cost()
            self.state.remember()

    def reject(self, proposal: int) -> None:
        self.state.end_trial(UNDO)

    def adapt(self, chain: ChainSummary) -> float:
        return math.nan


def cooling(move: Trial, unit: float, budget: float, long: bool) -> Paced:
    """The schedule for so much work. A long run can afford to wander further."""
    unit *= _LONG_RUN_HEAT if long else 1
    return Paced(_HOT * unit, _COLD * unit, float(budget), move.spent)


def usual_trials(k: int, effort: float) -> float:
    """The length of a search for k clusters."""
    if k < _FEW_CLUSTERS:
        usual = _TRIALS_FOR_EACH_OF_FEW * k
    else:
        usual = _TRIALS_FOR_EACH_CLUSTER * k + _FURTHER_TRIALS
    return float(max(effort, effort**_EFFORT_POWER) * usual)


class Budget(NamedTuple):
    """How long a search is."""

    trials: float  # of the usual work
    usual_work: float  # as `take_work` counts it
    most_in_a_chain: float  # trials. Ctrl-C and a time limit wait for a chain to end


def anneal_trials(
    state: Regroupable,
    unit: float,
    budget: Budget,
    stream: Stream,
    report: Callback = lambda _: None,
    out_of_time: Callable[[], bool] = lambda: False,
    plain_python: bool = False,
) -> tuple[Annealing, float]:
    """Anneal from a settled partition. Return the run, and the least cost that it met.

    `unit` is about what one relocation can gain or lose, and is above 0. The state is left as the
    run ends, and has remembered each partition that was better than all before it.
    """
    trials, usual = budget.trials, budget.usual_work
    move = Trial.on(state, usual / _CHARGE_SPREAD, usual * _CHARGE_SPREAD)
    schedule = cooling(move, unit, trials * usual, long=trials >= _LONG_RUN * state.label_count())

    def on_pause(_: Progress) -> bool:
        report(min(move.spent[0] / schedule.budget, 1))
        return out_of_time()

    length = max(int(min(trials / _CHAINS, budget.most_in_a_chain)), 1)
    parts = move, Metropolis(length, 0, length), schedule
    run = anneal(*parts, state.cost(), stream, on_pause=on_pause, plain_python=plain_python)
    return run, float(move.best_cost[0])
