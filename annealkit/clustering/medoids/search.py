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

_CLUSTERS_IN_A_TRIAL = 12
_MOST_PASSES_IN_A_TRIAL = 2
_UNIT_SHARE = 0.3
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
    began = state.cost()
    _descend(state)
    if 0 < _MOST_FALL * state.cost() < began:
        return settled(costs, state.medoids[NOW])
    return state


def _descend(state: Swaps) -> None:
    state.touched[:] = True
    while repair_round(state):
        pass
    end_changes(state, KEEP)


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
    unit = _UNIT_SHARE * (min(state.cost() / k, removal) or state.cost() / k)
    usual = n * min(_CLUSTERS_IN_A_TRIAL / k, _MOST_PASSES_IN_A_TRIAL)
    budget = Budget(usual_trials(k, effort), usual, _COSTS_IN_A_CHAIN / ((usual + k) * m))
    run, least = anneal_trials(state, unit, budget, stream, report)
    if least < state.cost():
        for label in np.flatnonzero(state.medoids[BEST] != state.medoids[NOW]):
            swap(state, int(label), state.medoids[BEST, label])
    _descend(state)
    return state.medoids[NOW], run
