"""The search under limits: starts, an annealing, other numbers of clusters, a descent."""

import math
from dataclasses import dataclass

import numpy as np

from annealkit.clustering.counts import CountSearch, hosts, staying
from annealkit.clustering.limited.lloyd import Lloyd, Solution
from annealkit.clustering.limited.move import Relocating, closing_costs, mergers, new_centre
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
# Where the limits multiply the error by more than this, which groups share a centre is a puzzle that
# only more trials solved. On six mixtures this growth left 2 runs of 60 over 0.3% high, not 8.
_STRAIN, _MOST_GROWTH_IF_STRAINED = 1.1, 4
# It also grows below so many rows, by this power of their fewness and up to this factor: there a
# miss costs percents, and a trial little time.
_SMALL_PROBLEM, _SMALLNESS_POWER, _MOST_FOR_SMALL = 250, 1.5, 10
# Above the greater of these numbers of rows, the trials run on a sample of that size, which grows
# as the root of the effort.
_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER = 20_000, 50
# These bound the time on large problems, in coordinates read: each took 2 to 3 s on 100,000 × 64.
_WORK_OF_TRIALS, _WORK_OF_A_DESCENT = 4e10, 3e10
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
    _most_growth: float = _MOST_GROWTH

    def run(self, centres: Floats, counts: range, floor: float) -> tuple[Solution, Annealing]:
        """Search with as many clusters as there are `centres`, and then with other `counts`."""
        first = self._first(centres)
        if first.cost > _STRAIN * floor:
            self._most_growth = _MOST_GROWTH_IF_STRAINED
        steps = self._closed, self._opened, self._anneal
        return CountSearch(counts, self.limits.least, floor, *steps).run(first)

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
        mean_error = start.cost / k
        median_merger = float(np.sort(mergers(start.means, start.sizes)[0])[k // 2])
        unit = min(mean_error, median_merger) or mean_error
        if unit == 0:
            return start, _NO_RUN
        steps = _ROUNDS_IN_A_TRIAL * n
        share = min(_TRIALS_FOR_EACH_CLUSTER * k / usual_trials(k, 1.0), 1)
        share *= min(max(n / _FEW_ROWS, 1), self._most_growth)
        share *= min(max(_SMALL_PROBLEM / n, 1) ** _SMALLNESS_POWER, _MOST_FOR_SMALL)
        affordable = _WORK_OF_TRIALS * self.effort / (steps * lloyd.work_of_a_step)
        budget = Budget(min(share * usual_trials(k, self.effort), affordable), steps, math.inf)
        state, stream = Relocating(lloyd, start), new_stream(self.generator)
        with np.errstate(over="ignore"):  # the stream's integers wrap around
            run, _ = anneal_trials(state, unit, budget, stream, self.report, plain_python=True)
        return state.best, run

    def _closed(self, found: Solution, closing: int) -> Solution:
        _, partners = mergers(found.means, found.sizes)
        kept = staying(closing_costs(self.rows, found), partners, closing)
        return self._settled(found.means[kept], found.prices[kept])

    def _opened(self, found: Solution, opening: int) -> Solution:
        split = hosts(found.sizes, found.errors, self.limits.least, opening)
        added = [new_centre(self.rows, found, host, self.generator.random()) for host in split]
        prices = np.append(found.prices, found.prices[split])
        return self._settled(np.vstack([found.means, *added]), prices)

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
