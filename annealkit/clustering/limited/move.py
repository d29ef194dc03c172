"""Relocations of whole centres under limits, as the state of `trials`.

A relocation sends rows across the whole partition, so its repair is Lloyd's rounds on all of them.
The time goes into those, and so the trials run as plain Python, which spares their compilation.
"""

import math

import numpy as np

from annealkit.clustering.assignment.solving import WORK_IN_A_CALL
from annealkit.clustering.limited.lloyd import Lloyd, Solution
from annealkit.clustering.square_error import squared_distance, transfer_factor
from annealkit.compiling import kernel
from annealkit.compiling.threads import pieces
from annealkit.inputs.arrays import Floats, Integers
from annealkit.random import Stream, uniform

# The share of its error that a cluster's split is expected to save. 0.1 and 1 did as well.
_SPLIT_SHARE = 0.3
# A new centre lies so far along from the host's mean to a member. In many dimensions, one at the
# member itself is nearer to no other row. 0.35 and 1 did as well.
_REACH = 0.5


class Relocating:
    """A settled partition, with its copies from before the trial and from its best moment."""

    def __init__(self, lloyd: Lloyd, start: Solution) -> None:
        self.lloyd, self.kept, self.best = lloyd, start, start
        self._steps_taken, self._least_gain = lloyd.steps, start.least_gain()
        lloyd.load(start)
        self._estimate()

    def label_count(self) -> int:
        return len(self.kept.means)

    def cost(self) -> float:
        return self.lloyd.cost

    def removal_cost(self, label: int) -> float:
        return self._removal_costs[label]

    def promise(self, label: int) -> float:
        return self._promises[label]

    def neighbour(self, label: int, rank: int) -> int:
        squares = _squares(self.kept.means, self.kept.means[label])
        squares[label] = math.inf
        return int(squares.argsort(kind="stable")[rank])

    def relocate(self, victim: int, host: int, stream: Stream) -> float:
        """Put the victim's centre inside the host."""
        lloyd = self.lloyd
        lloyd.means[victim] = new_centre(lloyd.rows, self.kept, host, uniform(stream))
        lloyd.prices[victim] = lloyd.prices[host]
        lloyd.round(momentum=0.0)
        return lloyd.cost

    def repair(self, goal: float) -> bool:
        return self.lloyd.improve() > self._least_gain

    def note_split(self, host: int, gain: float) -> None:
        """The prices say more of a host than one trial does."""

    def take_work(self) -> float:
        work, self._steps_taken = self.lloyd.steps - self._steps_taken, self.lloyd.steps
        return work

    def end_trial(self, keep: bool) -> None:
        if keep:
            self.kept = self.lloyd.solution()
            self._estimate()
        else:
            self.lloyd.load(self.kept)

    def remember(self) -> None:
        self.best = self.kept

    def _estimate(self) -> None:
        rents = self.kept.rents()
        rents -= rents.min()  # only their differences matter, and no promise may be negative
        self._removal_costs: list[float] = (
            mergers(self.kept.means, self.kept.sizes)[0] + rents
        ).tolist()
        self._promises: list[float] = (_SPLIT_SHARE * self.kept.errors + rents).tolist()


def _squares(rows: Floats, point: Floats) -> Floats:
    gaps = rows - point
    return np.asarray(np.einsum("ij,ij->i", gaps, gaps))


def new_centre(rows: Floats, solution: Solution, host: int, chance: float) -> Floats:
    """A point towards the member that `chance`, from 0 to 1, draws by its share of the error."""
    members, mean = rows[solution.labels == host], solution.means[host]
    errors = _squares(members, mean).cumsum()
    return np.asarray(mean + _REACH * (members[errors.searchsorted(chance * errors[-1])] - mean))


def closing_costs(rows: Floats, solution: Solution) -> Floats:
    """What each cluster's members would pay more elsewhere, at the prices there."""
    elsewhere = np.zeros(len(solution.means))
    for bounds in pieces(len(rows), WORK_IN_A_CALL / solution.means.size):
        _add_offers(rows, solution.labels, solution.means, solution.prices, bounds, elsewhere)
    return elsewhere - solution.errors


@kernel
def _add_offers(
    rows: Floats,
    labels: Integers,
    means: Floats,
    prices: Floats,
    bounds: tuple[int, int],
    sums: Floats,
) -> None:
    for i in range(bounds[0], bounds[1]):
        offer = math.inf
        for other in range(len(means)):
            if other != labels[i]:
                offer = min(offer, squared_distance(rows, i, means, other) + prices[other])
        sums[labels[i]] += offer


def mergers(means: Floats, sizes: Floats) -> tuple[Floats, Integers]:
    """Each cluster's cheapest merger: Ward's cost, and the partner."""
    costs, partners = np.empty(len(means)), np.zeros(len(means), np.int64)
    _find_mergers(means, sizes, costs, partners)
    return costs, partners


@kernel
def _find_mergers(means: Floats, sizes: Floats, costs: Floats, partners: Integers) -> None:
    for label in range(len(means)):
        costs[label] = math.inf
        for other in range(len(means)):
            factor = transfer_factor(sizes[label], sizes[other])
            cost = factor * squared_distance(means, label, means, other)
            if other != label and cost < costs[label]:
                costs[label], partners[label] = cost, other
