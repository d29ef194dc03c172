"""The search: clusters grown by splitting on a sample, then annealed on ever more of the rows."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from annealkit.clustering.wide.passes import make_pass
from annealkit.clustering.wide.products import Frame
from annealkit.clustering.wide.relocating import relocate
from annealkit.clustering.wide.transfers import Clusters, offer
from annealkit.compiling.threads import Threads
from annealkit.core.annealing import TRACE, Annealing, Trace
from annealkit.inputs.arrays import Integers
from annealkit.inputs.parameters import Callback

_LEAST_SAMPLE_FOR_EACH_CLUSTER, _SAMPLE_GROWTH = 16, 4
_PASSES = 12
_HOT, _MOST_MARGIN = 1.0, 0.2
_HOPE, _HOPEFUL_SHARE = 2.0, 0.75
_LARGE_GAIN = 0.005
_PASSES_BETWEEN_RELOCATIONS = 3
_COLD_SHARE = 0.15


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
    planned: int = 1

    def run(self, start: Integers | None) -> Annealing:
        """Search from these labels, or from nothing. The trace is of the passes over all rows."""
        n, k = len(self.state.rows), len(self.state.sizes)
        sizes, passes = [n], math.ceil(_PASSES * self.effort)
        while start is None and sizes[0] >= _SAMPLE_GROWTH * _LEAST_SAMPLE_FOR_EACH_CLUSTER * k:
            sizes.insert(0, sizes[0] // _SAMPLE_GROWTH)
        self.planned = passes * sum(sizes)

        order = self.generator.permutation(n)
        labels = np.zeros(sizes[0], np.int64) if start is None else start
        offer(self.state, np.sort(order[: sizes[0]]), labels[:, None].copy(), np.zeros(sizes[0]))
        self._fill(np.sort(order[: sizes[0]]))
        trace = np.empty(0, TRACE)
        for size in sizes:
            if self.out_of_time():
                break
            trace = self._anneal(np.sort(order[:size]), passes)
        stop = "interrupted" if self.out_of_time() else "budget"
        return Annealing(math.nan, len(trace), self.visited, stop, trace)

    def _fill(self, members: Integers) -> None:
        """Split clusters until none is empty, or the members allow no more."""
        while not self.state.sizes.all() and not self.out_of_time() and self._relocate(members, 1):
            self.report(0.0)

    def _anneal(self, members: Integers, passes: int) -> Trace:
        """Cool over so many passes. The first is cold: new rows join, and the margin is measured."""
        state, margin, still, records = self.state, 0.0, False, []
        for done in range(passes):
            warmth = max(1 - done / (passes * (1 - _COLD_SHARE)), 0)
            if still:
                self._go_on(len(members))
            else:
                heat = _HOT * warmth * min(margin, _MOST_MARGIN)
                moved, margin = make_pass(
                    state, self.frame, members, heat, self.generator, self.threads, self._go_on
                )
                still = done > 0 and not moved
                if len(members) == len(state.rows) and not self.out_of_time():
                    cost, n = self._cost(), len(members)
                    records.append((heat * cost / n, math.nan, moved / n, cost, cost, cost, n))
            if done % _PASSES_BETWEEN_RELOCATIONS == 0 and warmth > 0:
                left = 1 - (done + _PASSES_BETWEEN_RELOCATIONS) / (_HOPEFUL_SHARE * passes)
                still &= not self._relocate_while_it_pays(members, 1 + _HOPE * max(left, 0))
            if self.out_of_time():
                break
        return np.array(records, TRACE)

    def _relocate_while_it_pays(self, members: Integers, hope: float) -> bool:
        """Say whether anything changed. A round splits a cluster once, and it may hold many."""
        changed = False
        while not self.out_of_time() and (gain := self._relocate(members, hope)):
            changed = True
            if gain < _LARGE_GAIN * self._cost():
                break
        return changed

    def _relocate(self, members: Integers, hope: float) -> float:
        return relocate(self.state, self.frame, members, hope, self.generator, self.threads)

    def _cost(self) -> float:
        """About the members' square error: each was measured when it was last looked at."""
        return float(self.state.squares @ self.state.weights)

    def _go_on(self, rows: int) -> bool:
        self.visited += rows
        self.report(self.visited / self.planned)
        return not self.out_of_time()
