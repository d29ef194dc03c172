"""A whole fit: SINICC from several starts, each cooled on until nothing moves."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from annealkit.clustering.sinicc.labelling import Labelling
from annealkit.clustering.sinicc.move import Relabel
from annealkit.clustering.sinicc.own import CriterionError, Recomputed
from annealkit.clustering.sinicc.problem import Problem
from annealkit.clustering.sizes import Sizes, Start, checked_start
from annealkit.compiling import CompilingError
from annealkit.core.annealing import TRACE, Annealing, anneal, rescale
from annealkit.core.metropolis import Metropolis
from annealkit.core.parts import Chain, Progress, Schedule
from annealkit.core.schedules import Sinicc
from annealkit.inputs.arrays import Integers, finite
from annealkit.inputs.duplicates import RowIndex, check_distinct, groups_from
from annealkit.inputs.parameters import Callback
from annealkit.random import Stream, new_stream

_MOVES_FOR_EACH_OBJECT = 4  # SINICC's MaxIt is 4n
# By default, small problems get more starts: as many as fit in a fixed amount of work. That counts
# n × (columns + overhead), since a move also has a cost that does not grow with the columns.
# These trade time against the chance of the optimum.
_MOST_STARTS, _WORK_FOR_STARTS, _MOVE_OVERHEAD = 20, 1e6, 50
# SINICC stops at 1/200 of a typical rise, which is still hot for the data's finer structure. So a
# quench cools on, by at most this factor in so many chains, which is past float64's 16 digits.
_QUENCH_CHAINS, _QUENCH_FALL = 100, 1e-20
# The quench ends once each of the n × k moves has been refused about so many times in one chain.
# A given move is then left untried with the chance e⁻⁵, under 1%.
# On 200 points (k = 8 and 20, 30 seeds), 2 and 10 changed the mean square error by under 0.001%.
# So did 50 and 200 chains, and falls of 1e-10 and 1e-40.
_REFUSALS = 5
_MOST_LABELS_TRIED = 50  # caps that k: a surer end against a longer wait
# A user's changes must add up to the total within this share of the greatest cost met. Rounding,
# at 1e-16 for each move, stays far below it.
_AGREEMENT = 1e-6


@dataclass(frozen=True)
class Labelled(Annealing):
    """The best labelling, with the trace of the start that found it, and the work of all starts."""

    labels: Integers


def fit_criterion(
    problem: Problem,
    k: int,
    min_size: int = 1,
    max_size: int | None = None,
    *,
    min_clusters: int = 1,
    init: Start | None = None,
    n_init: int | None = None,
    effort: float = 1.0,
    seed: int | np.random.Generator | None = None,
    callback: Callback | None = None,
) -> Labelled:
    """Do the work of `CriterionClustering.fit`, which documents it."""
    n, columns = problem.rows.shape
    report = callback or (lambda _: None)
    if n == 0:
        raise ValueError("there are no objects to cluster")
    limits = Sizes.checked(n, k, min_size, max_size, min_clusters)
    given = checked_start(init, n, k)
    if problem.built_in and init is None:
        distinct = len(RowIndex(problem.rows).groups.first)
        check_distinct(min_clusters, distinct)
        # Further labels could only part equal rows, which gains nothing unless max_size forces it.
        k = min(k, distinct if limits.most == n else n)
    affordable = 1 if problem.plain else _WORK_FOR_STARTS / (n * (columns + _MOVE_OVERHEAD))
    starts = n_init or int(min(max(affordable, 1), _MOST_STARTS))
    generator, runs = np.random.default_rng(seed), list[Labelled]()
    length = math.ceil(effort * _MOVES_FOR_EACH_OBJECT * n)

    def on_pause(run: Progress) -> None:
        report((len(runs) + run.chains / Sinicc().chains) / starts)

    for _ in range(starts):
        search = _Search(problem, k, limits, new_stream(generator))
        runs.append(search.run(limits.completed(given, k, generator), length, on_pause))
    best = min(runs, key=lambda run: run.cost)
    report(1.0)
    return Labelled(
        finite(best.cost * problem.part.unit, "criterion"),
        sum(run.chains for run in runs),
        sum(run.proposals for run in runs),
        best.stop_reason,
        rescale(best.trace, problem.part.unit),
        _numbered_in_order(best.labels) if problem.built_in else best.labels,
    )


@dataclass(frozen=True)
class _Search:
    """One start: SINICC's own schedule, and then the quench."""

    problem: Problem
    k: int
    limits: Sizes
    stream: Stream

    def run(self, start: Integers, length: int, on_pause: Callable[[Progress], None]) -> Labelled:
        cost = self.problem.cost(start)
        if cost == math.inf:
            raise CriterionError(
                "the criterion is infinite at the start. Give an init that it allows"
            )
        first = Labelled(cost, 0, 0, "converged", np.empty(0, TRACE), start)
        if self.k == 1:
            return first
        hot = self._anneal(first, Metropolis(length, 0, length), Sinicc(), on_pause)
        patience = _REFUSALS * len(start) * min(self.k, _MOST_LABELS_TRIED)
        until_frozen = Metropolis(length, min_accepted=1, max_proposals=max(patience, length))
        last = float(hot.trace["temperature"][-1])
        # Not Geometric, for which the whole loop would be compiled a second time.
        quench = Sinicc(_QUENCH_CHAINS, start=last, end=_QUENCH_FALL * last)
        cold = self._anneal(hot, until_frozen, quench, None)
        return replace(
            cold,
            chains=hot.chains + cold.chains,
            proposals=hot.proposals + cold.proposals,
            trace=np.concatenate([hot.trace, cold.trace]),
        )

    def _anneal(
        self,
        start: Labelled,
        chain: Chain,
        schedule: Schedule,
        on_pause: Callable[[Progress], None] | None,
    ) -> Labelled:
        problem = self.problem
        state = Labelling.of(problem.rows, start.labels, self.k)
        move = Relabel.at(problem.part, state, self.limits, start.cost)
        try:
            run = anneal(
                Recomputed(move, problem.total, problem.data) if problem.plain else move,
                chain,
                schedule,
                start.cost,
                self.stream,
                on_pause=on_pause,
                plain_python=problem.plain,
            )
        except CompilingError as error:
            raise CriterionError("numba cannot compile the criterion's change") from error
        except (IndexError, ArithmeticError) as error:
            raise CriterionError(f"the criterion's change failed: {error!r}") from error
        # Recomputed, since a long sum of changes loses the small ones.
        best_cost, last_cost = problem.cost(move.best_labels), problem.cost(state.labels)
        extent = np.abs([start.cost, *run.trace["least"], *run.trace["greatest"]]).max()
        agree = abs(last_cost - run.cost) <= _AGREEMENT * extent
        if not (problem.built_in or agree):
            raise CriterionError(
                f"the criterion's changes add up to {run.cost:g}, but its total is {last_cost:g}. "
                "Do the two agree? A compiled function keeps the values that its globals first had"
            )
        met = (start.cost, start.labels), (best_cost, move.best_labels), (last_cost, state.labels)
        cost, labels = min(met, key=itemgetter(0))
        return Labelled(**vars(replace(run, cost=cost)), labels=labels)


def _numbered_in_order(labels: Integers) -> Integers:
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return groups_from(first[codes]).group
