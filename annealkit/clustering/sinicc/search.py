"""SINICC from one start, cooled on until nothing moves."""

import math
from dataclasses import dataclass, replace
from operator import itemgetter

import numpy as np

from annealkit.clustering.criteria.labelling import Labelling
from annealkit.clustering.criteria.problem import Labelled, Problem
from annealkit.clustering.sinicc.move import Recomputed, Relabel, Unpriced
from annealkit.clustering.sizes import Sizes
from annealkit.core.annealing import anneal
from annealkit.core.metropolis import Metropolis
from annealkit.core.parts import Chain, Progress, Schedule
from annealkit.core.schedules import Sinicc
from annealkit.inputs.parameters import Callback
from annealkit.random import Stream

_MOVES_FOR_EACH_OBJECT = 4  # SINICC's MaxIt is 4n
# SINICC stops at 1/200 of a typical rise, which is still hot for the data's finer structure. So a
# quench cools on, by at most this factor in so many chains, which is past float64's 16 digits.
_QUENCH_CHAINS, _QUENCH_FALL = 100, 1e-20
# The quench ends once each of the n × k moves has been refused about so many times in one chain.
# A given move is then left untried with the chance e⁻⁵, under 1%.
# On 200 points (k = 8 and 20, 30 seeds), 2 and 10 changed the mean square error by under 0.001%.
# So did 50 and 200 chains, and falls of 1e-10 and 1e-40.
_REFUSALS = 5
_MOST_LABELS_TRIED = 50  # caps that k: a surer end against a longer wait


@dataclass(frozen=True)
class SiniccSearch:
    """A search for at most `k` clusters."""

    problem: Problem
    k: int
    limits: Sizes
    effort: float

    def run(self, start: Labelled, stream: Stream, report: Callback) -> Labelled:
        """SINICC's own schedule, and then the quench."""
        chain = Metropolis(self._length, 0, self._length)
        hot = self._anneal(start, chain, Sinicc(), stream, report)
        return self.quench(hot, float(hot.trace["temperature"][-1]), stream)

    def quench(self, start: Labelled, temperature: float, stream: Stream) -> Labelled:
        patience = _REFUSALS * len(start.labels) * min(self.k, _MOST_LABELS_TRIED)
        until_frozen = Metropolis(self._length, 1, max(patience, self._length))
        # Not Geometric, for which the whole loop would be compiled a second time.
        schedule = Sinicc(_QUENCH_CHAINS, start=temperature, end=_QUENCH_FALL * temperature)
        return self._anneal(start, until_frozen, schedule, stream, lambda _: None)

    @property
    def _length(self) -> int:
        return math.ceil(self.effort * _MOVES_FOR_EACH_OBJECT * len(self.problem.rows))

    def _anneal(
        self, start: Labelled, chain: Chain, schedule: Schedule, stream: Stream, report: Callback
    ) -> Labelled:
        problem = self.problem
        state = Labelling.of(problem.rows, start.labels, self.k)
        move = Relabel.at(
            Unpriced() if problem.plain else problem.part, state, self.limits, start.cost
        )

        def on_pause(run: Progress) -> None:
            report(run.chains / Sinicc().chains)

        with problem.blamed():
            run = anneal(
                Recomputed(move, problem.cost) if problem.plain else move,
                chain,
                schedule,
                start.cost,
                stream,
                on_pause=on_pause,
                plain_python=problem.plain,
            )
        # Recomputed, since a long sum of changes loses the small ones.
        extent = np.abs([start.cost, *run.trace["least"], *run.trace["greatest"]]).max()
        last_cost = problem.check_changes(state.labels, run.cost, extent)
        best_cost = problem.cost(move.best_labels)
        met = (start.cost, start.labels), (best_cost, move.best_labels), (last_cost, state.labels)
        cost, labels = min(met, key=itemgetter(0))
        return start.then(Labelled(**vars(replace(run, cost=cost)), labels=labels))
