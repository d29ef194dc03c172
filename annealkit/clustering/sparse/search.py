"""Descents and trials among sparse rows. A trial is long enough to be directed from Python."""

import math
from collections.abc import Callable

import numpy as np

from annealkit.clustering.sparse.rows import Parted
from annealkit.clustering.sparse.sums import LARGE, LENGTH, SIZE, WEIGHT, Sums, nominate, transfer
from annealkit.clustering.trials import log_uniform
from annealkit.compiling.lanes import LANES
from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Booleans, Floats, Integers
from annealkit.random import Stream, uniform

# The rows of a block are nominated against the same sums, and so side by side.
_BLOCKS_IN_A_PASS, _LEAST_BLOCK = 16, 64
_WORK_IN_A_PIECE = 60_000  # values times vectors of clusters, about a fifth of a millisecond
_SETTLED = 2e-5  # a descent ends when a pass gains less than this share of the cost
_MOST_PASSES = 100
_MOST_DRAWS = 8  # members of the host, drawn by their errors, of which the farthest splits it
_STIRRED = 0.05  # a cluster with this turnover has its surroundings repaired
_STALE = 0.15  # and with this, it counts as never split


class SparseClusters:
    """A partition as trials.py wants it. Its work is counted in rows nominated."""

    def __init__(
        self, rows: Parted, weights: Floats, labels: Integers, k: int, threads: Threads
    ) -> None:
        self._state, self._k, self._threads = Sums.of(rows, weights, labels, k), k, threads
        self.labels = self._state.labels
        self._cost = float(self._state.errors(k).sum())
        self._nominees, self._rises = np.zeros(len(labels), np.int64), np.zeros(len(labels))
        self._piece = _WORK_IN_A_PIECE / (max(rows.small.nnz / len(labels), 1) * -(-k // LANES))
        self._split_shares, self._host_error, self._work = np.ones(k), 0.0, 0
        self._changed = np.zeros(k, bool)
        self._keep()
        self.best_labels = labels.copy()

    def descend(self, out_of_time: Callable[[], bool]) -> None:
        """Make Hartigan's moves until a pass over all rows gains next to nothing."""
        for _ in range(_MOST_PASSES):
            before = self._cost
            self._offer(np.arange(len(self.labels)))
            if before - self._cost <= _SETTLED * before or out_of_time():
                break
        self._keep()

    def unit(self) -> float:
        """About what one relocation can gain or lose."""
        return (
            min(self._cost / self._k, float(np.median(np.abs(self._removal_costs))) / 2) or 1e-300
        )

    def variance(self) -> float:
        """The square error of all rows as one cluster."""
        state, k = self._state, self._k
        weights = np.maximum(state.clusters[WEIGHT, :k], np.finfo(float).tiny)
        large = state.clusters[LARGE:, :k]
        lengths = state.clusters[LENGTH, :k] + (large**2).sum(axis=0)
        whole = np.append(state.sums.sum(axis=1), large.sum(axis=1))
        return self._cost + max(float((lengths / weights).sum() - whole @ whole / weights.sum()), 0)

    def label_count(self) -> int:
        return self._k

    def cost(self) -> float:
        return self._cost

    def removal_cost(self, label: int) -> float:
        return float(self._removal_costs[label])

    def promise(self, label: int) -> float:
        return float(self._errors[label] * self._split_shares[label])

    def neighbour(self, label: int, rank: int) -> int:
        wanted = np.bincount(self._nominees[self.labels == label], minlength=self._k)
        wanted[label] = -1
        return int(np.argsort(-wanted, kind="stable")[rank])

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        state, members = self._state, np.flatnonzero(self.labels == victim)
        self._nominate(members)
        self._move(members, self._nominees[members], forced=True)
        dissolved, hosted = self._cost, np.flatnonzero(self.labels == host)
        if len(hosted) < 2:
            return math.inf
        self._host_error = float(state.errors(self._k)[host])
        self._nominate(hosted)  # the victim is empty, so each rise is the row's own error, negated
        errors, draws = np.maximum(-self._rises[hosted], 0), log_uniform(stream, _MOST_DRAWS)
        steps = (uniform(stream) + np.arange(draws)) / draws * errors.sum()
        drawn = np.minimum(errors.cumsum().searchsorted(steps), len(hosted) - 1)
        seed = hosted[drawn[errors[drawn].argmax()]]
        self._move(np.array([seed]), np.array([victim]), forced=True)
        # A split from one row is rough. Let it find its direction before it is judged.
        self._move(hosted, np.full(len(hosted), victim), forced=False)
        self._offer(hosted)
        self._changed = self._turned_over(self._kept, _STIRRED)
        return dissolved

    def repair(self, goal: float) -> bool:
        before = self.labels.copy()
        self._offer(np.flatnonzero(self._changed[self.labels] | self._changed[self._nominees]))
        self._changed = self._turned_over(before, _STIRRED)
        return bool(self._changed.any())

    def note_split(self, host: int, gain: float) -> None:
        if self._host_error > 0:
            known = self._split_shares[host] % 1  # 1 stands for untried
            self._split_shares[host] = max(known, gain / self._host_error)

    def take_work(self) -> float:
        work, self._work = self._work, 0
        return float(work)

    def end_trial(self, keep: bool) -> None:
        if keep:
            self._split_shares[self._turned_over(self._kept, _STALE)] = 1
            self._keep()
        elif len(moved := np.flatnonzero(self.labels != self._kept)):
            self._move(moved, self._kept[moved], forced=True)
            self._cost, self._nominees[:], self._rises[:] = self._kept_with

    def remember(self) -> None:
        self.best_labels[:] = self.labels

    def _keep(self) -> None:
        self._kept = self.labels.copy()
        self._kept_with = self._cost, self._nominees.copy(), self._rises.copy()
        self._removal_costs = np.bincount(self.labels, self._rises, self._k)
        self._errors = self._state.errors(self._k)

    def _turned_over(self, before: Integers, share: float) -> Booleans:
        moved = np.flatnonzero(before != self.labels)
        counts = np.bincount(np.append(before[moved], self.labels[moved]), minlength=self._k)
        return np.asarray(counts > share * self._state.clusters[SIZE, : self._k])

    def _offer(self, rows: Integers) -> None:
        for start, stop in pieces(
            len(rows), max(len(self.labels) / _BLOCKS_IN_A_PASS, _LEAST_BLOCK)
        ):
            self._nominate(block := rows[start:stop])
            gaining = block[self._rises[block] < 0]
            self._move(gaining, self._nominees[gaining], forced=False)

    def _nominate(self, rows: Integers) -> None:
        def of_piece(bounds: tuple[int, int]) -> None:
            nominate(self._state, rows[slice(*bounds)], self._nominees, self._rises)

        self._work += len(rows)
        self._threads.map(of_piece, pieces(len(rows), self._piece))

    def _move(self, rows: Integers, targets: Integers, forced: bool) -> None:
        self._cost += transfer(self._state, rows, targets, forced)
