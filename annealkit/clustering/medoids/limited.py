"""Medoids under limits on sizes: every set of medoids is judged by its best assignment."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from annealkit.clustering.assignment import assign
from annealkit.clustering.counts import hosts, staying
from annealkit.clustering.medoids.centres import Contest, medoid_of, members_of
from annealkit.clustering.medoids.search import no_run
from annealkit.clustering.medoids.sources import Source, Stored, all_between
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.trials import KEEP, Budget, anneal_trials, log_uniform, usual_trials
from annealkit.core.annealing import Annealing
from annealkit.inputs.arrays import Floats, Integers
from annealkit.inputs.parameters import Callback
from annealkit.random import Stream, new_stream

# Above the greater of these numbers of objects, the trials are first made on a sample of that size.
_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER = 3000, 10
_PAIRS_FOR_ALL_TRIALS = (
    300_000  # of objects and medoids. With more, trials on all objects are fewer
)
_LARGEST_EXACT = 250  # members. In a larger cluster a contest is quicker than all pairs
_ROUNDS_IN_A_TRIAL = 4  # the assignments that the budget allows for the usual trial
# Of the trials: those that shift a medoid within its cluster. Tiny problems then miss their optimum
# less often. Those of 200 to 3,000 objects showed no difference.
_SHIFT_SHARE = 0.3
_SPLIT_SHARE = 0.3  # of a cluster's cost: what halving a disc saves, 1 − 1/√2
_LEAST_GAIN = 1e-12  # of the cost: far above float64's rounding
_MOST_ROUNDS = 30  # of a descent, to bound its time


class Assigned(NamedTuple):
    """The best labels for these medoids, within the limits."""

    medoids: Integers
    labels: Integers
    paid: Floats  # by each object
    prices: Floats  # of the clusters, as `assign` leaves them
    costs: Floats  # (n, k)

    @property
    def cost(self) -> float:
        return float(self.paid.sum())

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.labels)

    def totals(self, values: Floats) -> Floats:
        """Each cluster's sum of its objects' values."""
        return np.asarray(np.bincount(self.labels, values), np.float64)

    def offers(self) -> Floats:
        """Each object's cost plus price in each cluster, but infinite in its own."""
        offers = self.costs + self.prices
        offers[np.arange(len(offers)), self.labels] = np.inf
        return offers


@dataclass
class Limited:
    """The state that `trials` regroups. Its steps are whole-array work, so it is not compiled."""

    source: Source
    limits: Sizes
    generator: np.random.Generator
    now: Assigned = field(init=False)
    kept: Assigned = field(init=False)
    best: Assigned = field(init=False)
    stale: Integers = field(init=False)  # the clusters that changed since their medoids were chosen
    removal_costs: Floats = field(init=False)
    promises: Floats = field(init=False)
    assignments: int = 0

    def settle(self, medoids: Integers) -> Assigned:
        """Start anew from these medoids, and descend."""
        costs = all_between(self.source, np.arange(len(self.source)), medoids)
        self.now = self._assigned(medoids, costs, np.zeros(len(medoids)))
        self.stale = np.arange(len(medoids))
        for _ in range(_MOST_ROUNDS):
            if not self.repair(np.inf):
                break
        return self.now

    def closed(self, found: Assigned, closing: int) -> Assigned:
        """Descend without up to so many of the clusters."""
        offers = found.offers()
        costs = found.totals(offers.min(axis=1) - found.paid)
        partners = offers[found.medoids].argmin(axis=1)
        return self.settle(found.medoids[staying(costs, partners, closing)])

    def opened(self, found: Assigned, opening: int) -> Assigned:
        """Descend with a second medoid in up to so many of the clusters."""
        members = members_of(found.labels, len(found.medoids))
        costs = found.totals(found.paid)
        added = [
            self.generator.choice(members[host][members[host] != found.medoids[host]])
            for host in hosts(found.sizes, costs, self.limits.least, opening)
        ]
        return self.settle(np.append(found.medoids, added))

    def anneal(
        self, start: Assigned, trials: float, report: Callback
    ) -> tuple[Assigned, Annealing]:
        """Return the best that the trials find, and their run."""
        k, self.now, self.best = len(start.medoids), start, start
        if k == 1 or start.cost == 0:
            return start, no_run()
        self.end_trial(KEEP)
        mean = start.cost / k
        unit = min(mean, float(np.median(self.removal_costs))) or mean
        budget, stream = Budget(trials, _ROUNDS_IN_A_TRIAL, 1), new_stream(self.generator)
        run, _ = anneal_trials(self, unit, budget, stream, report, plain_python=True)
        return self.best, run

    def label_count(self) -> int:
        return len(self.now.medoids)

    def cost(self) -> float:
        return self.now.cost

    def removal_cost(self, label: int) -> float:
        return float(self.removal_costs[label])

    def promise(self, label: int) -> float:
        return float(self.promises[label])

    def neighbour(self, label: int, rank: int) -> int:
        order = np.argsort(self.now.costs[self.now.medoids[label]])
        return int(order[order != label][rank])

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        """Give the victim a member of the host as its medoid, or now and then one of its own.

        Repair alone would not make that shift if it pays only once other objects follow.
        """
        now = self.now
        host = victim if self.generator.random() < _SHIFT_SHARE else host
        members = np.flatnonzero(now.labels == host)
        members = members[members != now.medoids[host]]
        if not len(members):
            return np.inf
        # The nearest of a few: in many dimensions, only central objects make good medoids.
        drawn = self.generator.choice(members, log_uniform(stream, len(members)))
        medoids, prices = now.medoids.copy(), now.prices.copy()
        medoids[victim], prices[victim] = drawn[now.paid[drawn].argmin()], prices[host]
        self._move(medoids, prices)
        return max(now.cost + self.removal_cost(victim), self.cost())

    def repair(self, goal: float) -> bool:
        """Give each changed cluster its best medoid, and assign the objects anew."""
        before = self.now
        medoids, members = before.medoids.copy(), members_of(before.labels, self.label_count())
        for label in self.stale:
            medoids[label] = self._medoid(medoids[label], members[label])
        if np.array_equal(medoids, before.medoids):
            return False
        self._move(medoids, before.prices.copy())
        return self.cost() < before.cost * (1 - _LEAST_GAIN)

    def note_split(self, host: int, gain: float) -> None:
        """Nothing is learnt."""

    def take_work(self) -> float:
        work, self.assignments = self.assignments, 0
        return work

    def end_trial(self, keep: bool) -> None:
        self.now = self.kept = self.now if keep else self.kept
        if keep:
            _, labels, paid, prices, _ = self.now
            slack = np.maximum(self.now.offers().min(axis=1) - paid - prices[labels], 0)
            # A high price marks a region that is short of medoids.
            shortage = (prices - prices.min()) * np.bincount(labels)
            self.removal_costs = np.bincount(labels, slack) + shortage
            self.promises = _SPLIT_SHARE * np.bincount(labels, paid) + shortage
            self.promises += self.removal_costs.min()  # so that some trials are always made

    def remember(self) -> None:
        self.best = self.now

    def _medoid(self, holder: int, members: Integers) -> int:
        if len(members) <= _LARGEST_EXACT:
            return medoid_of(self.source, members)
        contest = Contest(self.source, members, np.full(len(members), np.inf))
        return int(contest.ranked(holder, members, self.generator)[0])

    def _move(self, medoids: Integers, prices: Floats) -> None:
        before = self.now
        costs, moved = before.costs.copy(), np.flatnonzero(medoids != before.medoids)
        costs[:, moved] = all_between(self.source, np.arange(len(costs)), medoids[moved])
        self.now = self._assigned(medoids, costs, prices)
        movers = self.now.labels != before.labels
        self.stale = np.union1d(self.now.labels[movers], before.labels[movers])

    def _assigned(self, medoids: Integers, costs: Floats, prices: Floats) -> Assigned:
        """Each medoid stays in its own cluster, so only the others are assigned."""
        n, k = costs.shape
        labels = np.full(n, -1)
        labels[medoids] = np.arange(k)
        others = labels < 0
        labels[others] = assign(costs[others], self.limits.least - 1, self.limits.most - 1, prices)
        self.assignments += 1
        return Assigned(medoids, labels, costs[np.arange(n), labels], prices, costs)


def anneal_limited(
    state: Limited, start: Assigned, effort: float, report: Callback
) -> tuple[Assigned, Annealing]:
    """Search from a settled partition, for as many clusters."""
    n, k, medoids = len(state.source), len(start.medoids), start.medoids
    trials = usual_trials(k, effort)
    size = max(_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER * k)
    if n > size:
        sample = np.union1d(state.generator.choice(n, size, replace=False), medoids)
        least, most = (len(sample) * limit for limit in state.limits[:2])
        limits = Sizes(max(least // n, 1), -(-most // n), k)
        pairs = np.triu(all_between(state.source, sample, sample))
        small = Limited(Stored.of(pairs + pairs.T), limits, state.generator)
        found, _ = small.anneal(
            small.settle(sample.searchsorted(medoids)), trials, lambda _: report(0.0)
        )
        start = min(start, state.settle(sample[found.medoids]), key=lambda each: each.cost)
        trials *= min(_PAIRS_FOR_ALL_TRIALS / (n * k), size / n)
    return state.anneal(start, trials, report)
