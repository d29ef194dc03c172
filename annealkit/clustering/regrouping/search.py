"""From a labelling: a descent, and then an annealing over trials."""

from dataclasses import dataclass, replace

import numpy as np

from annealkit.clustering.criteria.problem import Labelled, Problem
from annealkit.clustering.regrouping.groups import Groups
from annealkit.clustering.regrouping.move import Regrouping
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.trials import KEEP, Budget, anneal_trials, usual_trials
from annealkit.compiling import specialised
from annealkit.inputs.parameters import Callback
from annealkit.random import Stream

_ROUNDING = 1e-12  # of the cost for each object: a smaller gain may be none
_MOST_PASSES = 30  # of a descent, which bounds its time
_SETTLED = 1e-4  # it ends when a pass gains less than this share of what all have gained
_SCANS_IN_A_TRIAL = 12  # of a cluster of the usual size, beside the pricing of the victim's members
_WORK_IN_A_CHAIN = 2e6  # changes priced, which take some hundredths of a second


@dataclass(frozen=True)
class Regrouper:
    """A search for at most `k` clusters."""

    problem: Problem
    k: int
    limits: Sizes

    def descend(self, start: Labelled) -> Labelled:
        """Move single objects until none gains."""
        return self._ended(start, self._settled(start))

    def anneal(self, start: Labelled, effort: float, stream: Stream, report: Callback) -> Labelled:
        state = self._settled(start)
        start, n = self._ended(start, state), len(start.labels)
        removal = np.abs(state.groups.clusters["removal_cost"][state.groups.state.sizes > 0])
        removal = removal[(removal > 0) & (removal < np.inf)]
        # A removal is judged by one member at a time, which overstates it about twofold.
        unit = min(
            np.median(removal) / 2 if len(removal) else 0, abs(start.cost) / self.k or np.inf
        )
        work = n + _SCANS_IN_A_TRIAL * n / self.k * state.groups.neighbours.shape[1]
        budget = Budget(usual_trials(self.k, effort), work, _WORK_IN_A_CHAIN / work)
        state.best_labels[:] = start.labels
        with self.problem.blamed():
            run, _ = anneal_trials(
                state, unit or 1e-300, budget, stream, report, plain_python=self.problem.plain
            )
        self.problem.check_changes(state.groups.state.labels, run.cost, start.cost)
        found = Labelled(**vars(run), labels=state.best_labels)
        return start.then(replace(found, cost=self.problem.cost(found.labels)))

    def _settled(self, start: Labelled) -> Regrouping:
        problem, n = self.problem, len(start.labels)
        groups = Groups.of(
            problem.part, problem.rows, start.labels, self.k, self.limits, start.cost
        )
        swaps = self.limits.could_bind(n) and not problem.plain
        state = Regrouping(groups, swaps, _ROUNDING * abs(start.cost) / n, start.labels.copy())
        run_pass = _run_pass if problem.plain else specialised(_run_pass, state)
        with problem.blamed():
            for passes in range(_MOST_PASSES):
                before = state.cost()
                groups.clusters["queued"] = 1
                run_pass(state, True)
                if before - state.cost() <= _SETTLED * (start.cost - state.cost()) * (passes > 0):
                    break
            groups.clusters["turnover"] = n  # so that each is surveyed
            run_pass(state, True)
        return state

    def _ended(self, start: Labelled, state: Regrouping) -> Labelled:
        labels = state.groups.state.labels.copy()
        cost = self.problem.check_changes(labels, state.cost(), start.cost)
        return replace(start, cost=cost, labels=labels) if cost < start.cost else start


def _run_pass(state: Regrouping, everywhere: bool) -> None:
    state.scan_queued(everywhere)
    state.end_trial(KEEP)
