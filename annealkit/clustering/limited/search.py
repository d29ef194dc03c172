"""The search under limits: starts, an annealing, fewer clusters where they cost less, a descent."""

import math
from dataclasses import dataclass, replace

import numpy as np

from annealkit.clustering.limited import move
from annealkit.clustering.limited.lloyd import Lloyd, Solution
from annealkit.clustering.limited.move import Relocating, mergers
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.trials import Budget, anneal_trials, usual_trials
from annealkit.core.annealing import TRACE, Annealing
from annealkit.inputs.arrays import Floats, Integers
from annealkit.inputs.parameters import Callback
from annealkit.random import new_stream

_TRIALS_FOR_EACH_CLUSTER, _ROUNDS_IN_A_TRIAL = 4, 8
_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER = 20_000, 50
_WORK_OF_TRIALS, _WORK_OF_A_DESCENT = 1e11, 1e11
_LEAST_ROUNDS, _MOST_ROUNDS = 5, 300
_PATIENCE = 2
_NO_RUN = Annealing(0.0, 0, 0, "converged", np.empty(0, TRACE))


@dataclass(frozen=True)
class Search:
    """A search among rows whose greatest coordinate is about 1."""

    rows: Floats
    limits: Sizes
    effort: float
    generator: np.random.Generator
    report: Callback

    def run(self, centres: Floats) -> tuple[Solution, Annealing]:
        """Search with as many clusters as there are `centres`, and then with fewer."""
        found, run = self._anneal(self._settled(centres))
        while (fewer := self._fewer(found)) is not found:
            found, run = self._anneal(fewer)
        return found, run

    def finish(self, found: Solution) -> tuple[Integers, Floats]:
        """Descend to the end. Return labels, and centres for which they are the best assignment."""
        lloyd = self._lloyd(len(found.means))
        for momentum in (move.MOMENTUM, 0.0):
            lloyd.load(found)
            found = lloyd.settle(momentum, 0.0, self._rounds(lloyd))
        return lloyd.labels, lloyd.centres

    def _anneal(self, start: Solution) -> tuple[Solution, Annealing]:
        """Return a partition with as many clusters as `start`, and no higher cost."""
        n, k = len(self.rows), len(start.means)
        if k in (1, n) or start.cost == 0:
            return start, _NO_RUN
        size = max(_SAMPLE, _SAMPLE_FOR_EACH_CLUSTER * k) * max(self.effort, 1) ** 0.5
        if n <= size:
            return self._trials(start)
        sample = self._sample(int(size) // k * k)  # so that equal sizes stay equal
        found, run = sample._trials(sample._settled(start.means, start.prices))
        return min(start, self._settled(found.means, found.prices), key=_cost), run

    def _trials(self, start: Solution) -> tuple[Solution, Annealing]:
        n, k = len(self.rows), len(start.means)
        # Tight limits put centres where rows are many, as a random draw does and k-means does not.
        drawn = self._settled(self.rows[self.generator.choice(n, k, replace=False)])
        start, lloyd = min(start, drawn, key=_cost), self._lloyd(k)
        unit = start.cost / k
        unit = min(unit, float(np.sort(mergers(start)[0])[k // 2])) or unit
        if unit == 0:
            return start, _NO_RUN
        steps = _ROUNDS_IN_A_TRIAL * n
        affordable = _WORK_OF_TRIALS * self.effort / (steps * lloyd.work_of_a_step)
        share = min(_TRIALS_FOR_EACH_CLUSTER * k / usual_trials(k, 1.0), 1)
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
            if fewer.cost < best.cost - move.TOLERANCE * best.usual_cost():
                best, found, closing, losses = fewer, fewer, 2 * closing, 0
            elif closing > 1:
                closing = 1
            else:
                found, losses = fewer, losses + 1
        return best

    def _sample(self, size: int) -> "Search":
        n, (least, most, _) = len(self.rows), self.limits
        drawn = np.sort(self.generator.choice(n, size, replace=False))
        limits = self.limits._replace(least=max(least * size // n, 1), most=-(-most * size // n))
        return replace(self, rows=self.rows[drawn], limits=limits)

    def _settled(self, centres: Floats, prices: Floats | float = 0.0) -> Solution:
        lloyd = self._lloyd(len(centres))
        lloyd.start(centres, prices)
        return lloyd.settle(move.MOMENTUM, move.TOLERANCE, self._rounds(lloyd))

    def _lloyd(self, k: int) -> Lloyd:
        return Lloyd(self.rows, k, self.limits.least, self.limits.most)

    def _rounds(self, lloyd: Lloyd) -> int:
        affordable = _WORK_OF_A_DESCENT * self.effort / (len(self.rows) * lloyd.work_of_a_step)
        return int(min(max(affordable, _LEAST_ROUNDS), _MOST_ROUNDS))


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
