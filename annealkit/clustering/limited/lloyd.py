"""Lloyd's rounds under limits: the best assignment for the centres, then the centres for it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from annealkit.clustering.assignment.network import Network
from annealkit.clustering.assignment.solving import WORK_IN_A_CALL, advance, in_steps
from annealkit.clustering.limited.exchanges import exchange
from annealkit.clustering.relocation.nearest import in_blocks, squared_distances
from annealkit.clustering.square_error import squared_distance
from annealkit.compiling import compiled, kernel, specialised
from annealkit.compiling.lanes import LANES, store
from annealkit.compiling.threads import pieces
from annealkit.inputs.arrays import Floats, Integers, Reals

# Centres that run ahead of the means pass over shallow minima. 0.5 did as well, and 0 gave 0.06%
# more error.
_MOMENTUM = 0.8
# A round that gains less than this share of the cost is the last. 0.001 did as well.
_TOLERANCE = 3e-4
# A row draws its own centre by 1 / size, so exchanges matter most in small clusters. They follow
# each round below the first of these mean sizes, and the last rounds below the second. With sizes
# of 2 to 6 they saved up to 4% of the error. For the first, 12 did as well.
_SMALL, _LARGE = 8, 100
_LEAST_ROUNDS, _MOST_ROUNDS = 3, 300  # of a descent, whatever work it is allowed
_AXES_OF_OVERHEAD = 8  # a cost is counted as its own axes and so many more
# An error is found as a difference, and is not trusted below this share of what was taken away.
_ROUNDING = 1e-12


@compiled
class Squares(NamedTuple):
    """Squared distances from rows to centres, as the costs of an assignment."""

    rows: Floats  # (n, d)
    centres: Floats  # (k, d)
    blocks: Reals  # the centres as `in_blocks` lays them out, but padded with infinity

    def one(self, i: int, label: int) -> float:
        return squared_distance(self.rows, np.uint64(i), self.centres, np.uint64(label))

    def write(self, i: int, out: Floats) -> None:
        for block in range(len(self.blocks)):
            store(out, block * LANES, squared_distances(self.blocks, block, self.rows, i))


@dataclass(frozen=True)
class Solution:
    """A partition within the limits, with the prices that led to it."""

    labels: Integers
    means: Floats
    prices: Floats
    sizes: Floats
    errors: Floats
    cost: float

    def least_gain(self) -> float:
        """That is worth following up. It goes by the median cluster, which no outlier can swell."""
        k = len(self.errors)
        return _TOLERANCE * k * float(np.sort(self.errors)[k // 2])

    def rents(self) -> Floats:
        """What the limits add to each cluster's cost of removal, and to its gain from a split.

        That is below 0 where it is held to its least size, and above where it is held to its most.
        """
        return self.sizes * self.prices


class Lloyd:
    """A partition of `rows` into k clusters, of `least` to `most` rows each."""

    def __init__(self, rows: Floats, k: int, least: int, most: int) -> None:
        self.rows, self.network = rows, Network.of(len(rows), k, least, most)
        self.labels, self.prices = self.network.labels, self.network.prices[:k]
        self._pool_price = self.network.prices[k : k + 1]
        self.means, self.centres, self._earlier = np.zeros((3, k, rows.shape[1]))
        self.sizes, self.errors = np.zeros((2, k))
        self.cost = math.inf  # the square error of the labels
        self._limits = int(least), int(most)
        self.steps = 0  # so far: rows placed or read, and clusters visited
        self.work_of_a_step = max(k, LANES) * (rows.shape[1] + _AXES_OF_OVERHEAD)
        self._blocks = in_blocks(np.full_like(self.means, math.inf), np.float64)
        squares = Squares(rows, self.centres, self._blocks)
        self._advance = partial(specialised(advance, squares), self.network, squares)

    def start(self, centres: Floats, prices: Floats | float) -> Solution:
        """Give the rows their best labels for these centres."""
        self._put(centres, prices)
        self.round(momentum=0.0)
        return self.solution()

    def load(self, solution: Solution) -> None:
        self._put(solution.means, solution.prices)
        self.labels[:], self.sizes[:], self.errors[:] = (
            solution.labels,
            solution.sizes,
            solution.errors,
        )
        self.cost = solution.cost

    def solution(self) -> Solution:
        prices = self.prices - self._pool_price
        copies = (
            self.labels.copy(),
            self.means.copy(),
            prices,
            self.sizes.copy(),
            self.errors.copy(),
        )
        return Solution(*copies, self.cost)

    def round(self, momentum: float) -> None:
        """The centres run ahead of the means, by `momentum` times the means' last move."""
        _lead(self.means, self._earlier, momentum, self.centres, self._blocks)
        self.steps += in_steps(self._advance, self.work_of_a_step)
        given = self.rows, self.labels, self.network.paid, self.centres
        self.cost = _recentre(*given, self.means, self.sizes, self.errors)

    def improve(self, exchanging_below: int = _SMALL) -> float:
        """Make a round, with exchanges if the mean size is below this. Return the gain, or a loss."""
        before = self.cost
        self.round(_MOMENTUM)
        if len(self.rows) < exchanging_below * len(self.means):
            self._exchange()
        return before - self.cost

    def settle(self, start: Solution, work: float) -> Solution:
        """Descend far enough to compare partitions."""
        return self._descend(start, start.least_gain(), _SMALL, work)

    def finish(self, start: Solution, work: float) -> None:
        """Descend until the labels are the best for their own means, or the work is spent."""
        self.load(self._descend(start, 0.0, _LARGE, work))
        for _ in self._rounds(work / 2):
            before = self.labels.copy()
            self.round(momentum=0.0)
            if np.array_equal(before, self.labels):
                break

    def _descend(
        self, best: Solution, least_gain: float, exchanging_below: int, work: float
    ) -> Solution:
        self.load(best)
        for _ in self._rounds(work):
            gain = self.improve(exchanging_below)
            best = self.solution() if gain > 0 else best
            if gain <= least_gain:
                break
        return best

    def _rounds(self, work: float) -> Iterator[int]:
        last_step = self.steps + work / self.work_of_a_step
        return takewhile(
            lambda done: done < _LEAST_ROUNDS or self.steps < last_step, range(_MOST_ROUNDS)
        )

    def _put(self, centres: Floats, prices: Floats | float) -> None:
        self.means[:] = self._earlier[:] = centres
        self.prices[:], self._pool_price[:] = prices, 0.0

    def _exchange(self) -> None:
        members = self.labels.argsort(kind="stable")
        starts = self.labels.searchsorted(np.arange(len(self.means) + 1), sorter=members)
        state = self.rows, self.labels, self.means, self.sizes, self.prices, members, starts
        parts = pieces(len(self.rows), WORK_IN_A_CALL / self.work_of_a_step)
        gain = sum(exchange(*state, self._limits, bounds) for bounds in parts)
        self.cost = max(self.cost - gain, _ROUNDING * gain)
        self.steps += len(self.rows)


@kernel
def _lead(means: Floats, earlier: Floats, momentum: float, centres: Floats, blocks: Reals) -> None:
    for label in range(len(means)):
        for axis in range(means.shape[1]):
            mean = means[label, axis]
            centre = mean + momentum * (mean - earlier[label, axis])
            centres[label, axis] = blocks[label // LANES, axis, label % LANES] = centre
            earlier[label, axis] = mean


@kernel
def _recentre(
    rows: Floats,
    labels: Integers,
    squares: Floats,
    centres: Floats,
    means: Floats,
    sizes: Floats,
    errors: Floats,
) -> float:
    """Write the means, sizes and errors in one pass, given the `squares` to the centres."""
    for label in range(len(means)):
        sizes[label] = errors[label] = 0.0
        for axis in range(rows.shape[1]):
            means[label, axis] = 0.0
    for i in range(len(rows)):
        own = np.uint64(labels[i])
        sizes[own] += 1
        errors[own] += squares[i]
        for axis in range(rows.shape[1]):
            means[own, axis] += rows[i, axis] - centres[own, axis]
    cost = 0.0
    for label in range(len(means)):
        gain = 0.0
        for axis in range(rows.shape[1]):
            shift = means[label, axis] / sizes[label]
            means[label, axis] = centres[label, axis] + shift
            gain += sizes[label] * shift * shift
        errors[label] = max(errors[label] - gain, _ROUNDING * gain)
        cost += errors[label]
    return cost
