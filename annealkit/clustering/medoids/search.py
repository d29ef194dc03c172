"""The search among given candidates: a start, a descent, an annealing and a last descent."""

import numpy as np

from annealkit.clustering.medoids.costs import FAR, Costs, Singles
from annealkit.clustering.medoids.swaps import (
    BEST,
    KEPT,
    NOW,
    Swaps,
    end_changes,
    repair_round,
    swap,
)
from annealkit.clustering.trials import KEEP, Budget, anneal_trials, usual_trials
from annealkit.compiling import kernel
from annealkit.core.annealing import TRACE, Annealing
from annealkit.inputs.arrays import Integers
from annealkit.inputs.parameters import Callback
from annealkit.random import Stream, uniform

# Below so many clusters a trial reads the whole matrix, and only this share of the usual trials is
# made. Of 160 fits with k from 5 to 8, half of the usual trials left 8 more than 0.05% above the best
# of ten FasterPAM starts, and all of them left none.
_FEW_CLUSTERS, _SHARE_FOR_FEW = 10, 0.7
_CLUSTERS_IN_A_TRIAL = 12  # about so many clusters' rows are read, which only paces Ctrl-C
_COSTS_IN_A_CHAIN = 1e9  # read between two chances for Ctrl-C: about a fifth of a second
# A table that was built at so many times the present cost has lost three digits, and is built anew.
_MOST_FALL = 1000


def no_run() -> Annealing:
    return Annealing(0.0, 0, 0, "converged", np.empty(0, TRACE))


def spread_start(costs: Costs, k: int, stream: Stream) -> Integers:
    """Draw k candidates, each in proportion to its cost at those before it, as k-means++ does."""
    medoids = np.empty(k, np.int64)
    chances = np.full(len(costs.places), FAR, np.float32)
    _draw(costs.by_candidate, costs.places, stream, chances, medoids)
    return medoids


@kernel
def _draw(
    costs: Singles, places: Integers, stream: Stream, chances: Singles, medoids: Integers
) -> None:
    for label in range(len(medoids)):
        whole = 0.0
        for candidate in range(len(places)):
            whole += max(chances[candidate], 0.0)
        rest, drawn = uniform(stream) * whole, 0
        for candidate in range(len(places)):
            if chances[candidate] >= 0:  # it has not been drawn
                rest, drawn = rest - chances[candidate], candidate
                if rest < 0:
                    break
        medoids[label], chances[drawn] = drawn, -1
        for candidate in range(len(places)):
            chances[candidate] = min(chances[candidate], costs[drawn, places[candidate]])


def settled(costs: Costs, medoids: Integers) -> Swaps:
    """Descend until no swap of one medoid gains."""
    state = Swaps.at(costs, medoids)
    return _descended(state, costs, state.cost())


def _descended(state: Swaps, costs: Costs, built_at: float) -> Swaps:
    state.touched[:] = True
    while repair_round(state):
        pass
    end_changes(state, KEEP)
    return settled(costs, state.medoids[NOW]) if 0 < _MOST_FALL * state.cost() < built_at else state


def anneal_medoids(
    costs: Costs, start: Integers, effort: float, stream: Stream, report: Callback
) -> tuple[Integers, Annealing]:
    """Return the best candidates that were found, which cost no more than `start`, and the run."""
    n, m, k = len(costs.by_object), len(costs.places), len(start)
    if k == 1:
        return costs.by_candidate[:, :n].sum(axis=1, dtype=np.float64).argmin(
            keepdims=True
        ), no_run()
    state = settled(costs, start)
    if state.cost() == 0 or k == m:
        return state.medoids[NOW], no_run()
    state.medoids[BEST] = state.medoids[NOW]
    removal = float(np.sort(state.table[KEPT, :k, m])[k // 2])
    unit = min(state.cost() / k, removal) if removal > 0 else state.cost() / k
    trials = usual_trials(k, effort) * (_SHARE_FOR_FEW if k < _FEW_CLUSTERS else 1)
    read = (_CLUSTERS_IN_A_TRIAL * n / k + k) * m
    budget, began = Budget(trials, 1.0, _COSTS_IN_A_CHAIN / read), state.cost()
    run, least = anneal_trials(state, unit, budget, stream, report)
    if least < state.cost():
        for label in np.flatnonzero(state.medoids[BEST] != state.medoids[NOW]):
            swap(state, int(label), state.medoids[BEST, label])
    return _descended(state, costs, began).medoids[NOW], run
