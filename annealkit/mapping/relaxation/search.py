"""The search when all pairs are stored: race several starts, reheat the best, and polish it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Reals, finite
from annealkit.mapping.relaxation.circulant import Circulant, empty_ring, ring_of
from annealkit.mapping.relaxation.gradient import Objective
from annealkit.mapping.relaxation.monitor import Monitor, Stage
from annealkit.mapping.relaxation.polish import polish
from annealkit.mapping.relaxation.recipes import (
    REHEATS_IN_A_BATCH,
    STARTS_IN_A_BATCH,
    Finish,
    Plan,
)
from annealkit.mapping.relaxation.rounds import Cooling, relax, spare_for
from annealkit.mapping.relaxation.starts import classical_start
from annealkit.mapping.relaxation.trapped import free_trapped
from annealkit.random import Stream, new_stream

_PAIRS_BETWEEN_PAUSES = 50_000_000  # more makes fewer calls, and answers Ctrl-C later
_THREADED_FROM = 300  # points; below that, a trial is shorter than waking a thread
_TRIALS_IN_A_POLISH = 3  # what the last polish counts for in the progress shown

# Measured (see recipes.py): halving or doubling any value below changed the stress by about 0.01% or
# less. _LEAST_COOLING was tried at 1 and 3.

# One start in this many is by classical scaling. That is always the same map, so most are random.
_CLASSICAL_EVERY = 16
# The standard deviation of a random start, in typical dissimilarities.
_START_SPREAD = 0.5
# A reheat scatters the map along a spare axis by its temperature, up to this, in the same unit.
_MOST_LIFT = 0.05
# A reheat that starts near or below the recipe's `cold` still cools by this factor.
_LEAST_COOLING = 1.5
# The quench removes the jitter, which would otherwise hide which basin is the lower.
_QUENCH_COOLING = 15  # the factor by which its temperature falls
_QUENCH_SHORTER = 5  # times fewer rounds than the trial


class Trial(NamedTuple):
    """One annealing run, which moves `ring` in place."""

    stage: Stage
    ring: Reals
    hot: float
    rounds: int
    stream: Stream


class Means(NamedTuple):
    """What all searches of one fit share."""

    generator: np.random.Generator
    threads: Threads
    monitor: Monitor


@dataclass
class Search:
    """One search for the map that is best by the objective."""

    objective: Objective
    plan: Plan
    means: Means

    def __post_init__(self) -> None:
        self.generator, self.threads, self.monitor = self.means
        self.pairs, self.axes = self.objective.pairs, self.objective.axes
        self.recipe = self.plan.recipe
        self.best_ring = empty_ring(self.axes, self.pairs.n, self.pairs.targets.dtype)
        self.best_stress = math.inf

    def run(self, start: Floats | None = None, widely: bool = False) -> Floats:
        """Return the best map found. Given a `start`, end no higher than it, and unless `widely`
        stay in its basin.
        """
        plan = self.plan
        starts = plan.starts if start is None or widely else 0
        self.monitor.expect(starts + plan.reheats + _TRIALS_IN_A_POLISH)
        if start is not None:
            self.best_ring, finish = self._ring(start), plan.finalists_finish or plan.finish
            self.best_stress = self._finish(self.best_ring, self.objective, finish)
        for batch in _batches(starts, STARTS_IN_A_BATCH):
            self._race([self._start(index, classical=not widely) for index in batch])
        finite(self.best_stress, "stress")  # or else no trial was kept
        for batch in _batches(plan.reheats, REHEATS_IN_A_BATCH):
            self._race([self._reheat(index) for index in batch])
        stress = self._finish(self.best_ring, self.objective, plan.finish)
        self.monitor.record("polish", 0.0, stress, steps=_TRIALS_IN_A_POLISH)
        return self._best_points().astype(float)

    def refine(self, points: Floats) -> Floats:
        """Only free the trapped points of a map, and polish it."""
        self.best_ring = self._ring(points)
        self._finish(self.best_ring, self.objective, self.plan.finish)
        return self._best_points().astype(float)

    def _start(self, index: int, classical: bool) -> Trial:
        pairs, kinds = self.pairs, self.recipe.kinds_of_start
        kind = kinds[index % len(kinds)]
        axes = self.axes + kind.spare_axes
        if classical and index % _CLASSICAL_EVERY == 0:
            points = classical_start(pairs, axes)
        else:
            points = self.generator.normal(0, _START_SPREAD * pairs.unit, (pairs.n, axes))
        ring, stream = self._ring(points), new_stream(self.generator)
        return Trial("start", ring, kind.temperature, self.recipe.rounds, stream)

    def _reheat(self, index: int) -> Trial:
        temperatures = self.recipe.reheat_temperatures
        hot = temperatures[index % len(temperatures)]
        lift = self.generator.normal(0, self.pairs.unit * min(hot, _MOST_LIFT), self.pairs.n)
        ring = self._ring(np.column_stack([self._best_points(), lift]))
        return Trial("reheat", ring, hot, self.plan.reheat_rounds, new_stream(self.generator))

    def _race(self, trials: list[Trial]) -> None:
        """Run the trials side by side, and keep any that beats the best map."""
        if self.best_stress <= self.objective.enough:
            return
        threads = self.threads if self.pairs.n >= _THREADED_FROM else Threads()
        pairs = self.objective.fitted_to(self.best_ring)
        stresses = np.array(threads.map(partial(self._anneal, pairs), trials))
        if finish := self.plan.finalists_finish:
            best = stresses.argsort()[: math.ceil(self.plan.finalists * len(trials))]
            rings = [trials[index].ring[: self.axes] for index in best]
            stresses[best] = threads.map(
                lambda ring: self._finish(ring, self.objective.alone(), finish), rings
            )
        for trial, stress in zip(trials, stresses.tolist(), strict=True):
            if stress < self.best_stress:
                self.best_stress, self.best_ring = stress, trial.ring[: self.axes]
            self.monitor.record(trial.stage, trial.hot, stress)

    def _anneal(self, pairs: Circulant, trial: Trial) -> float:
        """Cool, quench, and return the stress."""
        cold = min(self.recipe.cold, trial.hot / _LEAST_COOLING)
        quench_rounds = 2 * (trial.rounds // (2 * _QUENCH_SHORTER))  # `relax` needs an even number
        cooling = Cooling(trial.hot, cold, trial.rounds, self.axes)
        quench = Cooling(cold, cold / _QUENCH_COOLING, quench_rounds, self.axes)
        flat = trial.ring[: self.axes]  # a view, without the spare axis
        spare, rows = spare_for(trial.ring), np.arange(len(self.pairs.targets))
        objective = self.objective.alone()

        def run(stage: Cooling, ring: Reals, rounds: range) -> None:
            at_once = 2 * max(_PAIRS_BETWEEN_PAUSES // (pairs.n * len(ring)), 1)
            for first in rounds[::at_once]:
                self.monitor.pause()
                last = min(first + at_once, rounds.stop)
                relax(pairs, stage, first, last, ring, spare, rows, trial.stream)

        for part in _batches(
            trial.rounds, 2 * math.ceil(trial.rounds / 2 / (self.plan.refits + 1))
        ):
            pairs = objective.fitted_to(trial.ring) if part.start else pairs
            run(cooling, trial.ring, part)
        run(quench, flat, range(quench_rounds))
        if self.plan.trial_finish is None:
            return objective(flat, self.recipe.smoothings[-1])
        return self._finish(flat, objective, self.plan.trial_finish, pairs)

    def _finish(
        self, ring: Reals, objective: Objective, finish: Finish, pairs: Circulant | None = None
    ) -> float:
        """Free trapped points, descend, and return the stress. `pairs` spares a refit."""
        pause = self.monitor.pause
        for _ in range(finish.most_passes):
            pause()
            freed = free_trapped(pairs or objective.fitted_to(ring), ring, finish.suspects)
            if freed < finish.repeat_from:
                break
        stress = None
        for smoothing in finish.smoothings:
            stress = polish(
                objective,
                ring,
                finish.tolerance,
                smoothing,
                finish.evaluations,
                pause,
                finish.radial,
            )
        # Maps are compared under the finest smoothing, which a trial's polish does not reach.
        finest = self.recipe.smoothings[-1]
        return objective(ring, finest) if finest > 0 or stress is None else stress

    def _best_points(self) -> Reals:
        return self.best_ring[:, : self.pairs.n].T

    def _ring(self, points: Reals) -> Reals:
        return ring_of(points, self.pairs.targets.dtype)


def _batches(count: int, size: int) -> Iterator[range]:
    return (range(first, min(first + size, count)) for first in range(0, count, size))
