"""The search under limits: starts, an annealing, fewer clusters where they cost less, a descent."""

import math
from dataclasses import dataclass

import numpy as np

from annealkit.clustering.limited.lloyd import Lloyd, Solution
from annealkit.clustering.limited.move import Relocating, mergers
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.trials import Budget, anneal_trials, usual_trials
from annealkit.core.annealing import TRACE, Annealing
from annealkit.inputs.arrays import Floats, Integers
from annealkit.inputs.parameters import Callback
from annealkit.random import new_stream

# The budget is that of k-means, but at most so many trials for each cluster, each with the steps of
# so many rounds. Twice that gave about 0.03% less error, in 1.7 times the time.
_TRIALS_FOR_EACH_CLUSTER, _ROUNDS_IN_A_TRIAL = 4, 7
# It grows with the rows above so many, up to this factor. Where groups of unequal sizes must share
# centres, twice the budget halved the runs that ended 0.1% above k-means-constrained.
_FEW_ROWS, _MOST_GROWTH = 750, 2
# Above the greater of these numbers of rows, the trials run on a sample of that size, which grows
# as the root of the effort.
_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER = 20_000, 50
# These bound the time on large problems, in coordinates read: each took 2 to 3 s on 100,000 × 64.
_WORK_OF_TRIALS, _WORK_OF_A_DESCENT = 4e10, 3e10
_PATIENCE = 2  # clusters closed at a loss, before fewer are given up
_NO_RUN = Annealing(0.0, 0, 0, "converged", np.empty(0, TRACE))


@dataclass
class Search:
    """A search among rows whose greatest coordinate is about 1."""

    rows: Floats
    limits: Sizes
    effort: float
    generator: np.random.Generator
    report: Callback
    _last_lloyd: Lloyd | None = None

    def run(self, centres: Floats) -> tuple[Solution, Annealing]:
        """Search with as many clusters as there are `centres`, and then with fewer."""
        found, run = self._anneal(self._first(centres))
        while (fewer := self._fewer(found)) is not found:
            found, run = self._anneal(fewer)
        return found, run

    def finish(self, found: Solution) -> tuple[Integers, Floats]:
        """Descend to the end. Return labels, and centres for which they are the best assignment."""
        lloyd = self._lloyd(len(found.means))
        lloyd.finish(found, _WORK_OF_A_DESCENT * self.effort)
        return lloyd.labels.copy(), lloyd.centres.copy()

    def _first(self, centres: Floats) -> Solution:
        """Settle, or on many rows make one round, to compare with what the sample will give."""
        sample = self._sample(len(centres))
        if sample is self:
            return self._settled(centres)
        prices = sample._assigned(centres).prices
        return self._assigned(centres, prices)

    def _anneal(self, start: Solution) -> tuple[Solution, Annealing]:
        """Return a partition with as many clusters as `start`, and no higher cost."""
        k = len(start.means)
        if k in (1, len(self.rows)) or start.cost == 0:
            return start, _NO_RUN
        sample = self._sample(k)
        if sample is self:
            return self._trials(start)
        found, run = sample._trials(sample._settled(start.means, start.prices))
        return min(start, self._settled(found.means, found.prices), key=_cost), run

    def _trials(self, start: Solution) -> tuple[Solution, Annealing]:
        n, k = len(self.rows), len(start.means)
        # Tight limits put centres where rows are many, as a random draw does and k-means does not.
        drawn = self._settled(self.rows[self.generator.choice(n, k, replace=False)])
        start, lloyd = min(start, drawn, key=_cost), self._lloyd(k)
        mean_error, median_merger = start.cost / k, float(np.sort(mergers(start)[0])[k // 2])
        unit = min(mean_error, median_merger) or mean_error
        if unit == 0:
            return start, _NO_RUN
        steps = _ROUNDS_IN_A_TRIAL * n
        share = min(_TRIALS_FOR_EACH_CLUSTER * k / usual_trials(k, 1.0), 1)
        share *= min(max(n / _FEW_ROWS, 1), _MOST_GROWTH)
        affordable = _WORK_OF_TRIALS * self.effort / (steps * lloyd.work_of_a_step)
        budget = Budget(min(share * usual_trials(k, self.effort), affordable), steps, math.inf)
        state, stream = Relocating(lloyd, start), new_stream(self.generator)
        with np.errstate(over="ignore"):  # the stream's integers wrap around
            run, _ = anneal_trials(state, unit, budget, stream, self.report, plain_python=True)
        return state.best, run

    def _fewer(self, found: Solution) -> Solution:
        """Close clusters while that pays, twice as many after each gain. Return the best."""
        fewest = self.limits.counts(len(self.rows), len(found.means)).start
        best, closing, losses = found, 1, 0
        # Only a cluster that is held to its least size can be worth closing.
        while len(found.means) > fewest and found.prices.min() < 0 and losses < _PATIENCE:
            staying = _staying(found, min(closing, len(found.means) - fewest))
            fewer = self._settled(found.means[staying], found.prices[staying])
            if fewer.cost < best.cost - best.least_gain():
                best, found, closing, losses = fewer, fewer, 2 * closing, 0
            elif closing > 1:
                closing = 1
            else:
                found, losses = fewer, losses + 1
        return best

    def _sample(self, k: int) -> "Search":
        """This search, or if its rows are many, one among some of them, with limits in proportion."""
        n, (least, most, fewest) = len(self.rows), self.limits
        size = int(max(_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER * k) * max(self.effort, 1) ** 0.5)
        if n <= size:
            return self
        size -= size % k  # so that equal sizes stay equal
        drawn = np.sort(self.generator.choice(n, size, replace=False))
        limits = Sizes(max(least * size // n, 1), -(-most * size // n), fewest)
        return Search(self.rows[drawn], limits, self.effort, self.generator, self.report)

    def _assigned(self, centres: Floats, prices: Floats | float = 0.0) -> Solution:
        return self._lloyd(len(centres)).start(centres, prices)

    def _settled(self, centres: Floats, prices: Floats | float = 0.0) -> Solution:
        start = self._assigned(centres, prices)
        return self._lloyd(len(centres)).settle(start, _WORK_OF_A_DESCENT * self.effort)

    def _lloyd(self, k: int) -> Lloyd:
        if self._last_lloyd is None or len(self._last_lloyd.means) != k:
            self._last_lloyd = Lloyd(self.rows, k, self.limits.least, self.limits.most)
        return self._last_lloyd


def _cost(solution: Solution) -> float:
    return solution.cost


def _staying(solution: Solution, closing: int) -> Integers:
    """All clusters but up to so many that would be least missed. A closed one's partner stays."""
    costs, partners = mergers(solution)
    closed: set[int] = set()
    needed: set[int] = set()
    for label in np.argsort(costs + solution.rents()).tolist():
        if len(closed) < closing and label not in needed and partners[label] not in closed:
            closed.add(label)
            needed.add(partners[label])
    return np.delete(np.arange(len(costs)), list(closed))
