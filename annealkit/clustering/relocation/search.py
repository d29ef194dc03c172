"""The search among distinct, weighted patterns: a start, an annealing, and a last descent."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from annealkit.clustering.lloyd import lloyd
from annealkit.clustering.relocation.changes import end_changes
from annealkit.clustering.relocation.clusters import NOW, Clusters, clusters_of
from annealkit.clustering.relocation.move import Relocating
from annealkit.clustering.relocation.nearest import nearest_centres, offer_centres
from annealkit.clustering.relocation.repair import repair_round, wake_all
from annealkit.clustering.trials import KEEP, Budget, anneal_trials, usual_trials
from annealkit.compiling.lanes import LANES
from annealkit.compiling.threads import Threads
from annealkit.core.annealing import Annealing, in_turn
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.inputs.parameters import Callback
from annealkit.random import new_stream

# The budget is spent in patterns scanned, and the usual trial is taken to scan so many clusters.
# On the three problems they scanned more, so the budget bought 59 to 76% of its trials.
_CLUSTERS_IN_A_TRIAL = 22
# Ctrl-C and the time limit wait for a chain to end, so large problems get more and shorter ones. A
# trial's work is guessed as one cluster's coordinates, but no less than a fiftieth of all, and an
# overhead.
_WORK_IN_A_CHAIN, _MOST_PARTS, _TRIAL_OVERHEAD = 3e5, 50, 100

# From so many columns, most splits bisect their host. On four mixtures of 128 to 768 columns that
# gave 0.3 to 0.5% less error in the same time, and on five sets of 16 to 64 columns nothing.
WIDE, _BISECTED_IF_WIDE = 96, 0.8

# Few clusters can end far from the best, so where it costs little, a second and hotter run follows,
# in which some splits bisect their host. On 500 random problems of up to 400 rows, that left none
# above KMeans with 10 starts, against 17. With a heat of 4 it left one, and with no bisecting two.
_FURTHER_HEAT, _BISECTED_SHARE = 10, 0.3
_MOST_FOR_FURTHER = 10  # clusters
_MOST_FURTHER = 10  # times the usual trials
# Its work, in patterns scanned times their columns and an overhead: about 8 ms.
_FURTHER_WORK, _PATTERN_OVERHEAD = 2e7, 20
# Columns of yes and no make many partitions nearly as good as the best. Where most are such, the
# second run is at least so many times the first, for up to so many clusters.
_FURTHER_FOR_YES_OR_NO, _MOST_FOR_YES_OR_NO, _ROWS_GLANCED = 2, 20, 200

# A batch of k-means++ adds this share to the centres, for one pass over the rows. 0.25 and 1 did as
# well, and 0.25 took 3 to 8% longer.
_BATCH_SHARE = 0.5
_FAR = 1e30  # above any squared distance, but finite, so that the first draw goes by weight

# The descent before the trials ignores gains below this share of a cluster's mean error. Half and
# double did as well.
_ROUGH_TOLERANCE = 1e-4
# The last descent goes on to near float64's rounding. Above _LARGE coordinates, where a pass is
# slow, it stops at float32's.
_FINE_TOLERANCE, _LARGE_TOLERANCE, _LARGE = 1e-12, 1e-7, 1e6
_MOST_PASSES = 20  # bounds its time
# In a descent, a shifted cluster queues so many neighbours (fewer than LANES), for so many rounds.
# Half and double of either did as well.
_WOKEN, _ROUNDS_IN_A_PASS = 5, 20

# float32 spaces coordinates near 1 by 1e-7. At this mean squared distance to a centre, a cluster's
# radius is only 300 such steps, so below it the search is made in float64.
_LEAST_FLOAT32_SQUARE = 1e-9


class TooFine(Exception):
    """The clusters are too small, beside the data's range, for the precision of the search."""


@dataclass(frozen=True)
class Found:
    """The best centres and labels, and the run that found them."""

    centres: Floats
    labels: Integers
    run: Annealing


@dataclass(frozen=True)
class Search:
    """A search for `k` clusters, among rows whose greatest coordinate is about 1."""

    k: int
    effort: float
    generator: np.random.Generator
    threads: Threads = field(default_factory=Threads)
    out_of_time: Callable[[], bool] = lambda: False
    report: Callback = lambda _: None
    centres: Floats | None = None  # to start from

    def anneal(self, rows: Reals, weights: Floats) -> Found:
        """Search in the precision of `rows`, or raise TooFine."""
        state, order = self._sorted(rows, weights, self._start(rows, weights))
        self.settle_roughly(state)
        _check_precision(rows, state.tally["cost"][0] / weights.sum())

        usual, stream = self._budget(rows), new_stream(self.generator)
        further = usual._replace(trials=self._further_trials(rows, usual))
        wide = _BISECTED_IF_WIDE * (rows.shape[1] >= WIDE)
        stages, runs = [(usual, 1, wide)], list[Annealing]()
        if further.trials >= 1:
            stages.append((further, _FURTHER_HEAT, max(_BISECTED_SHARE, wide)))
        for budget, heat, bisected in stages:

            def report(share: float) -> None:
                self.report((len(runs) + share) / len(stages))

            trials = Relocating.at(state, bisected)
            run, best_cost = anneal_trials(
                trials, heat * trials.unit, budget, stream, report, self.out_of_time
            )
            runs.append(run)
            _check_precision(rows, best_cost / weights.sum())
            if best_cost < trials.cost():
                state = clusters_of(state.rows, weights[order], trials.best_labels, self.k)
                if len(runs) < len(stages):
                    self.settle_roughly(state)
        labels = self._settled_labels(state, order)
        return Found(state.centres[NOW], labels, in_turn(runs))

    def descend(self, rows: Reals, weights: Floats, labels: Integers) -> Integers:
        """Take a labelling to the nearest minimum."""
        return self._settled_labels(*self._sorted(rows, weights, labels))

    def settle_roughly(self, state: Clusters) -> None:
        """Descend far enough for the trials to begin."""
        self._settle(state, _ROUGH_TOLERANCE, passes=1)

    def _budget(self, rows: Reals) -> Budget:
        # A trial reads all centres, and its repair can spread far.
        repair = rows.size / min(self.k, _MOST_PARTS)
        trial_work = repair + self.k * rows.shape[1] / LANES + _TRIAL_OVERHEAD
        usual_scan = _CLUSTERS_IN_A_TRIAL * len(rows) / self.k
        return Budget(usual_trials(self.k, self.effort), usual_scan, _WORK_IN_A_CHAIN / trial_work)

    def _further_trials(self, rows: Reals, usual: Budget) -> float:
        if self.k > _MOST_FOR_YES_OR_NO:
            return 0.0
        some = rows[:_ROWS_GLANCED]
        two_valued = ((some == some.min(axis=0)) | (some == some.max(axis=0))).all(axis=0)
        least = _FURTHER_FOR_YES_OR_NO * (2 * two_valued.sum() > len(two_valued))
        work = usual_trials(self.k, 1) * usual.usual_work * (rows.shape[1] + _PATTERN_OVERHEAD)
        affordable = min(_FURTHER_WORK / work - 1, _MOST_FURTHER) * (self.k <= _MOST_FOR_FURTHER)
        # Beyond an effort of 1 the first run grows, and this one need not.
        return float(max(least, affordable) * usual_trials(self.k, min(self.effort, 1)))

    def _settle(self, state: Clusters, tolerance: float, passes: int) -> None:
        """Make Hartigan's moves until a pass gains less than the share `tolerance`, or time is up.

        The first pass looks among neighbours only. Later ones also try each pattern's nearest centre.
        """
        for passes_done in range(passes):
            before, nearest = state.tally["cost"][0], np.empty(0, np.int64)
            if passes_done and self.k > LANES:  # else all centres are neighbours
                nearest = nearest_centres(state.rows, state.centres[NOW], self.threads)[0]
            wake_all(state, nearest)
            for _ in range(_ROUNDS_IN_A_PASS):
                queued = repair_round(state, tolerance * before / self.k, math.inf, _WOKEN)
                if not queued or self.out_of_time():
                    break
            end_changes(state, KEEP)
            gain = before - state.tally["cost"][0]
            if (passes_done and gain <= tolerance * before) or self.out_of_time():
                break

    def _settled_labels(self, state: Clusters, order: Integers) -> Integers:
        """Make the last descent, and return the labels in the order that the rows came in."""
        large = state.rows.size > _LARGE
        self._settle(state, _LARGE_TOLERANCE if large else _FINE_TOLERANCE, _MOST_PASSES)
        labels = np.empty_like(order)
        labels[order] = state.members["label"]
        return labels

    def _sorted(self, rows: Reals, weights: Floats, labels: Integers) -> tuple[Clusters, Integers]:
        """Put each cluster's members side by side in memory."""
        # NumPy sorts 16 bits by radix, in linear time, and MOST_CLUSTERS fits in them.
        order = np.argsort(labels.astype(np.uint16), kind="stable")
        return clusters_of(rows.take(order, axis=0), weights[order], labels[order], self.k), order

    def _start(self, rows: Reals, weights: Floats) -> Integers:
        """k-means++, in batches that grow with the number of centres already drawn."""
        if self.centres is not None:
            return self._given_start(rows, self.centres)
        labels, squares, count = np.zeros(len(rows), np.int64), np.full(len(rows), _FAR), 0
        while count < self.k:
            cumulative = np.cumsum(weights * squares)
            if cumulative[-1] == 0:
                raise TooFine
            size = min(max(int(_BATCH_SHARE * count), 1), self.k - count)
            drawn = cumulative.searchsorted(self.generator.random(size) * cumulative[-1], "right")
            drawn = np.unique(drawn) if size > 1 else drawn
            offer_centres(rows, rows[drawn], count, labels, squares, self.threads)
            if (labels[drawn] != np.arange(count, count + len(drawn))).any():  # two coincide
                raise TooFine
            count += len(drawn)
        return labels

    def _given_start(self, rows: Reals, centres: Floats) -> Integers:
        """Label by the nearest. A centre that is no row's moves to the farthest row."""
        try:
            nearest = partial(nearest_centres, rows, threads=self.threads)
            return lloyd(lambda _: centres.copy(), nearest, rows.__getitem__, np.empty(0, int), 1)[
                1
            ]
        except ValueError:
            raise TooFine from None


def _check_precision(rows: Reals, mean_square: float) -> None:
    if rows.dtype == np.float32 and mean_square < _LEAST_FLOAT32_SQUARE:
        raise TooFine
