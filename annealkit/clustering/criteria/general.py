"""The search for a criterion that only prices single moves: SINICC, a good start, and trials."""

import math
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist

from annealkit.clustering.criteria.own import CriterionError, Plain
from annealkit.clustering.criteria.problem import Labelled, Problem
from annealkit.clustering.limited.fitting import fit_limited
from annealkit.clustering.medoids.fitting import fit_medoids
from annealkit.clustering.regrouping.search import Regrouper
from annealkit.clustering.regrouping.start import seeded_labels
from annealkit.clustering.sinicc.search import SiniccSearch
from annealkit.clustering.sizes import UNLABELLED, Sizes
from annealkit.inputs.arrays import Floats, Integers, Standardiser
from annealkit.inputs.duplicates import RowIndex, check_distinct
from annealkit.inputs.parameters import Callback
from annealkit.random import new_stream

# By default, small problems get more starts: as many as fit in a fixed amount of work. That counts
# n × (columns + overhead), since a move also has a cost that does not grow with the columns.
# These trade time against the chance of the optimum.
_MOST_STARTS, _WORK_FOR_STARTS, _MOVE_OVERHEAD = 20, 1e6, 50
_FEW = 60  # objects, on which SINICC is sure, and a tuned start would not repay its compiling
_SEEDINGS = 3
_EFFORT, _PLAIN_EFFORT = 2, 0.5
_TRIALS_SHARE = 0.5  # of the progress that is reported
_COLD = 1e-9  # of the cost for each object: the temperature of the last quench


@dataclass(frozen=True)
class General:
    """One fit. `given` is the user's start, in which any or all objects may be unlabelled."""

    problem: Problem
    k: int
    limits: Sizes
    given: Integers
    n_init: int | None
    effort: float
    generator: np.random.Generator
    report: Callback

    def by_sinicc(self) -> Labelled:
        """SINICC as published, from several starts."""
        return self._with_useful_labels()._sinicc(share=1)

    def by_trials(self) -> Labelled:
        """SINICC serves criteria that have nothing to do with where objects lie, and trials the rest."""
        limits, n = self.limits, len(self.given)
        limits.completed(self.given, self.k, np.random.default_rng(0))  # or else it is refused
        # So a limit that does not bind changes nothing. A user's criterion may rely on the limits.
        if self.problem.built_in and limits.could_bind(n) and limits.most - limits.least > 1:
            free = replace(
                self, limits=Sizes(1, n, limits.fewest), report=lambda x: self.report(x / 2)
            )
            if limits.hold((found := free._with_useful_labels()._trials()).labels):
                return found
            rest = replace(self, report=lambda share: self.report((1 + share) / 2))
            return rest._with_useful_labels()._trials()
        return self._with_useful_labels()._trials()

    def _with_useful_labels(self) -> Self:
        """Further labels could only part equal rows, which gains nothing unless max_size forces it."""
        n = len(self.given)
        if not self.problem.built_in or (self.given != UNLABELLED).any():
            return self
        check_distinct(
            self.limits.fewest, distinct := len(RowIndex(self.problem.rows).groups.first)
        )
        return replace(self, k=min(self.k, distinct if self.limits.most == n else n))

    def _sinicc(self, share: float, rival: float = math.inf) -> Labelled:
        """The best of several runs, which take this `share` of the progress.

        By default, further runs are made only if the first reaches the `rival` cost.
        """
        search = SiniccSearch(self.problem, self.k, self.limits, self.effort)
        starts, runs = self.n_init or max(self._affordable_starts(), 1), list[Labelled]()

        def report(done: float) -> None:
            self.report(share * (len(runs) + done) / starts)

        for _ in range(starts):
            stream, start = new_stream(self.generator), self._random_start()
            if self.k == 1:
                return start
            runs.append(search.run(start, stream, report))
            if not self.n_init and len(self.given) > _FEW and runs[0].cost > rival:
                break
        return _best_of(runs)

    def _trials(self) -> Labelled:
        problem, n = self.problem, len(self.given)
        if self.k == 1:
            return self._random_start()
        regrouper, stream = Regrouper(problem, self.k, self.limits), new_stream(self.generator)
        effort = self.effort * (_PLAIN_EFFORT if problem.plain else _EFFORT)

        def report(done: float) -> None:
            self.report(_TRIALS_SHARE * done)

        runs = []
        if (self.given != UNLABELLED).any():
            starts = [self._random_start()]
        else:
            starts = [start for start in map(problem.at, self._placed()) if start.cost < math.inf]
        if starts:
            best = _best_of([regrouper.descend(start) for start in starts])
            runs.append(regrouper.anneal(best, effort, stream, report))
        # A built-in criterion is known to gain nothing by SINICC, except on few objects.
        if not (runs and problem.built_in) or self.n_init or self._affordable_starts():
            later = replace(self, report=lambda done: self.report(_TRIALS_SHARE + done))
            single = later._sinicc(1 - _TRIALS_SHARE, rival=runs[0].cost if runs else math.inf)
            if not runs or single.cost < runs[0].cost:
                single = regrouper.anneal(single, effort, stream, lambda _: None)
            runs.append(single)
        found = _best_of(runs)
        if isinstance(plain := problem.part, Plain):
            return replace(found, cost=plain.least, labels=plain.best)
        search = SiniccSearch(problem, self.k, self.limits, self.effort)
        return search.quench(found, _COLD * abs(found.cost) / n or _COLD, stream)

    def _affordable_starts(self) -> int:
        n, columns = self.problem.rows.shape
        affordable = (
            1 if self.problem.plain else _WORK_FOR_STARTS / (n * (columns + _MOVE_OVERHEAD))
        )
        return int(min(affordable, _MOST_STARTS))

    def _random_start(self) -> Labelled:
        start = self.problem.at(self.limits.completed(self.given, self.k, self.generator))
        if start.cost == math.inf:
            raise CriterionError(
                "the criterion is infinite at the start. Give an init that it allows"
            )
        return start

    def _placed(self) -> list[Integers]:
        """Labellings that go by where the objects lie, within the limits."""
        problem, limits, features = self.problem, self.limits, self.problem.features
        if features is None and not problem.built_in:
            return []
        rows = problem.rows if features is None else Standardiser.of(features).apply(features)

        def distances_from(some: Integers) -> Floats:
            return rows[some] if features is None else np.asarray(cdist(rows[some], rows))

        n, count = len(rows), limits.counts(len(rows), self.k)[-1]
        tries = range(1 if problem.plain else _SEEDINGS)
        seeded = (seeded_labels(distances_from, n, count, self.generator) for _ in tries)
        if (within := list(filter(limits.hold, seeded))) or n <= _FEW:
            return within
        try:
            if features is None:
                return [
                    fit_medoids(rows, "precomputed", self.k, limits, seed=self.generator).labels
                ]
            return [fit_limited(rows, self.k, limits, seed=self.generator).labels]
        except ValueError:  # too few objects differ, which need not matter to the criterion
            return []


def _best_of(runs: list[Labelled]) -> Labelled:
    """The best run, with the work of all."""
    best = min(runs, key=attrgetter("cost"))
    chains, proposals = (
        sum(getattr(run, name) for run in runs) for name in ("chains", "proposals")
    )
    return replace(best, chains=chains, proposals=proposals)
