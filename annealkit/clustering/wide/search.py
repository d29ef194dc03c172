"""The search: clusters grown by splitting on a sample, then annealed on ever more of the rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annealkit.clustering.wide.passes import Passed, make_pass
from annealkit.clustering.wide.products import Frame
from annealkit.clustering.wide.relocating import relocate
from annealkit.clustering.wide.transfers import NONE, Clusters, offer
from annealkit.compiling.threads import Threads
from annealkit.core.annealing import TRACE, Annealing, Trace
from annealkit.inputs.arrays import Floats, Integers
from annealkit.inputs.parameters import Callback

# Each sample is so many times the one before, so that together they add a third to the passes'
# work. The first has at least the greater of the two sizes.
_SAMPLE_GROWTH, _LEAST_SAMPLE, _LEAST_SAMPLE_FOR_EACH_CLUSTER = 4, 500, 16
# The budget: passes over each sample, and over all rows. Four times as many gave up to 0.8% less
# error, and a quarter up to 3% more. Doubling only the samples' gained nothing.
_PASSES = 12
# Beyond the greater of these sizes, a sample gets no more work, down to the least passes.
_AMPLE_SAMPLE, _AMPLE_FOR_EACH_CLUSTER, _LEAST_PASSES = 200_000, 500, 3
# The first heat is the rows' median margin, but at most this, or separate clusters would be mixed.
# 0.2 and 1 gave up to 0.7 and 0.2% more error.
_MOST_HEAT = 0.5
_WARM_SHARE = 0.9  # of the passes. The rest are a descent
_PASSES_BETWEEN_RELOCATIONS = 3  # 1 gave the same error within 0.5%, in up to 27% more time
# A merger's cost and a split's gain both improve with repair. So at first a merger may cost more
# than the gain, by this many times it, which falls to none over the share of the passes. 0 and 6
# gave 0.6 and 1.3% more error on the plane, and within 0.25% elsewhere.
_HOPE, _HOPEFUL_SHARE = 2.0, 0.75
_DESCENT_PASSES = 4  # from clusters that are already good
_LARGE_GAIN = 0.005  # of the error: a round of relocations that gains more is repeated at once


@dataclass
class Search:
    """A search that fills `state`, which comes empty."""

    state: Clusters
    frame: Frame
    effort: float
    generator: np.random.Generator
    threads: Threads
    out_of_time: Callable[[], bool]
    report: Callback
    visited: int = 0  # rows so far, in all passes
    planned: int = 1  # and in the whole search
    passes_made: int = 0
    # No time limit cuts the start short. It ends with the first sample's first pass and relocations,
    # without which separate clusters had three times the error.
    starting: bool = False

    def run(self, rows: Integers, start: Integers | None) -> Annealing:
        """Search among these rows, from their labels or from nothing.

        The trace is of the passes over all of them.
        """
        n, k = len(rows), len(self.state.sizes)
        sizes, least = [n], max(_LEAST_SAMPLE, _LEAST_SAMPLE_FOR_EACH_CLUSTER * k)
        while start is None and sizes[0] >= _SAMPLE_GROWTH * least:
            sizes.insert(0, sizes[0] // _SAMPLE_GROWTH)
        self.planned = sum(size * self._passes(size) for size in sizes)

        order = self.generator.permutation(rows)
        members = np.sort(order[: sizes[0]])
        labels = np.zeros(len(members), np.int64) if start is None else start[members]
        self._start(members, labels)
        self.starting = start is None
        trace = np.empty(0, TRACE)
        for size in sizes:
            if not self._must_stop():
                records = self._anneal(np.sort(order[:size]), self._passes(size))
                trace = records if size == n else trace
        stop = "interrupted" if self._must_stop() else "budget"
        return Annealing(math.nan, len(trace), self.passes_made, stop, trace)

    def _passes(self, size: int) -> int:
        ample = max(_AMPLE_SAMPLE, _AMPLE_FOR_EACH_CLUSTER * len(self.state.sizes))
        return math.ceil(self.effort * max(_PASSES * min(ample / size, 1), _LEAST_PASSES))

    def admit_far_rows(self, squares: Floats) -> bool:
        """Add to the start the rows that time left out, if each costs more than a usual cluster.

        `squares` are all rows' to their nearest centres. Say whether there were any such.
        """
        weights, joined = self.state.weights, self.state.labels != NONE
        errors = weights * squares
        usual = np.median(squares) * weights.sum() / len(self.state.sizes)
        if not (far := ~joined & (errors > usual)).any():
            return False
        self.starting = True
        self._anneal(np.flatnonzero(joined | far), 1)
        return True

    def descend(self, rows: Integers, members: Integers, labels: Integers) -> None:
        """Keep the clusters that the labels of some members give, and settle all rows in them."""
        self._start(members, labels)
        for _ in range(_DESCENT_PASSES):
            if self._must_stop() or not self._pass(rows, 0.0).moved:
                break

    def _start(self, members: Integers, labels: Integers) -> None:
        """Split clusters until none is empty, or the members allow no more, whatever the time."""
        offer(self.state, members, labels.reshape(-1, 1), np.zeros(len(members)))
        while not self.state.sizes.all() and self._relocate(members, 1):
            self.report(0.0)

    def _pass(self, members: Integers, heat: float) -> Passed:
        self.passes_made += 1
        return make_pass(
            self.state, self.frame, members, heat, self.generator, self.threads, self._go_on
        )

    def _anneal(self, members: Integers, passes: int) -> Trace:
        """Cool over so many passes. The first is cold: new rows join, and the margin is measured."""
        margin, still, records = 0.0, False, []
        for done in range(passes):
            warmth = max(1 - done / max(_WARM_SHARE * (passes - 1), 1), 0)
            if still:  # no row has anywhere to go until a centre is relocated
                self._go_on(len(members))
            else:
                heat = warmth * min(margin, _MOST_HEAT)
                moved, margin = self._pass(members, heat)
                still = done > 0 and not moved
                if not self._must_stop():
                    cost, n = self._cost(), len(members)
                    records.append((heat * cost / n, math.nan, moved / n, cost, cost, cost, n))
            if done % _PASSES_BETWEEN_RELOCATIONS == 0 and warmth > 0:
                left = 1 - (done + _PASSES_BETWEEN_RELOCATIONS) / (_HOPEFUL_SHARE * passes)
                still &= not self._relocate_while_it_pays(members, 1 + _HOPE * max(left, 0))
            self.starting = False
            if self._must_stop():
                break
        return np.array(records, TRACE)

    def _relocate_while_it_pays(self, members: Integers, hope: float) -> bool:
        """Say whether anything changed. A round splits a cluster once, and it may hold many."""
        changed = False
        while not self._must_stop() and (gain := self._relocate(members, hope)):
            changed = True
            if gain < _LARGE_GAIN * self._cost():
                break
        return changed

    def _relocate(self, members: Integers, hope: float) -> float:
        return relocate(self.state, self.frame, members, hope, self.generator, self.threads)

    def _cost(self) -> float:
        """About the members' square error: each was measured when it was last looked at."""
        return float(self.state.squares @ self.state.weights)

    def _must_stop(self) -> bool:
        return not self.starting and self.out_of_time()

    def _go_on(self, rows: int) -> bool:
        self.visited += rows
        self.report(min(self.visited / self.planned, 1))
        return not self._must_stop()
