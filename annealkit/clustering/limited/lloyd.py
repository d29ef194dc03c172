"""Lloyd's rounds under limits: the best assignment for the centres, then the centres for it."""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from annealkit.clustering.assignment.network import Network
from annealkit.clustering.assignment.solving import advance, in_steps
from annealkit.clustering.relocation.nearest import in_blocks, squared_distances
from annealkit.clustering.square_error import squared_distance
from annealkit.compiling import compiled, kernel, specialised
from annealkit.compiling.lanes import LANES, store
from annealkit.inputs.arrays import Floats, Integers, Reals

_AXES_OF_OVERHEAD = 8  # a cost takes about as long as its own axes and so many more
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

    def usual_cost(self) -> float:
        """The cost if all clusters were like the median one, which no far outlier can swell."""
        return len(self.errors) * float(np.sort(self.errors)[len(self.errors) // 2])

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
        self.steps = 0  # of all assignments so far
        self.work_of_a_step = max(k, LANES) * (rows.shape[1] + _AXES_OF_OVERHEAD)
        self._blocks = in_blocks(np.full_like(self.means, math.inf), np.float64)
        squares = Squares(rows, self.centres, self._blocks)
        self._advance = partial(specialised(advance, squares), self.network, squares)

    def start(self, centres: Floats, prices: Floats | float = 0.0) -> None:
        """The rows get their labels in the next round."""
        self.means[:] = self._earlier[:] = centres
        self.prices[:], self._pool_price[:], self.cost = prices, 0.0, math.inf

    def load(self, solution: Solution) -> None:
        self.start(solution.means, solution.prices)
        self.labels[:], self.cost = solution.labels, solution.cost

    def solution(self) -> Solution:
        labels, means, prices = (
            self.labels.copy(),
            self.means.copy(),
            self.prices - self._pool_price,
        )
        return Solution(labels, means, prices, self.sizes.copy(), self.errors.copy(), self.cost)

    def round(self, momentum: float) -> float:
        """Make one round, and return its gain.

        The centres run ahead of the means, by `momentum` times the means' last move.
        """
        before = self.cost
        _lead(self.means, self._earlier, momentum, self.centres, self._blocks)
        self.steps += in_steps(self._advance, self.work_of_a_step)
        self.cost = _recentre(
            self.rows,
            self.labels,
            self.network.paid,
            self.centres,
            self.means,
            self.sizes,
            self.errors,
        )
        return before - self.cost

    def settle(self, momentum: float, tolerance: float, rounds: int) -> Solution:
        """Make rounds until one gains at most the share `tolerance`. Return the best of them."""
        self.round(momentum=0.0)
        best = self.solution()
        least_gain = tolerance * best.usual_cost()
        for _ in range(rounds - 1):
            gain = self.round(momentum)
            best = self.solution() if gain > 0 else best
            if gain <= least_gain:
                break
        return best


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
