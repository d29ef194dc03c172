"""The few clusters that each row would most cheaply join, by one matrix product."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.wide.products import Frame, Products, exact_square, place_of
from annealkit.clustering.wide.transfers import NONE, Clusters
from annealkit.compiling import kernel
from annealkit.compiling.lanes import LANES, filled, least, lesser, load, store
from annealkit.inputs.arrays import Floats, Integers, Reals, read_only

NOMINEES = 3  # more than one, since the centres move on between the product and the decision
# Below this share of ‖x‖², a square from float32's products has only about three digits left.
_BLURRED = 1e-4
_UNDERFLOWING = 1e8  # and so has a square within so many times the least normal number
_LEAST_WEIGHT = 1e-30  # within float32, so that no factor is 0 / 0


class Nominated(NamedTuple):
    """For each of some rows, by the centres as they stood."""

    nominees: Integers  # (rows, NOMINEES): other clusters, the cheapest to join first
    joining: Floats  # the cost of joining the first, for each unit of the row's weight
    squares: Floats  # to its own centre, or 0 if it has none


@dataclass(frozen=True)
class Nominator:
    """A copy of the clusters, which threads can read while the clusters themselves change."""

    products: Products
    centres: Reals
    scale: float
    totals: Reals  # padded

    @classmethod
    def of(cls, state: Clusters, frame: Frame) -> Self:
        products = Products.of(frame, state.centres, frame.precision)
        totals = np.ones_like(products.norms)
        totals[: len(state.totals)] = np.maximum(state.totals, _LEAST_WEIGHT)
        return cls(products, state.centres.copy(), state.scale, totals)

    def nominate(self, rows: Reals, weights: Floats, labels: Integers) -> Nominated:
        n = len(rows)
        found = Nominated(np.empty((n, NOMINEES), np.int64), np.empty(n), np.zeros(n))
        costs, row_norms = self.products.times(rows)
        some = read_only(rows), weights, labels, costs, row_norms
        _nominate(*some, self.scale, self.centres, self.products.norms, self.totals, found)
        return found


@kernel
def _nominate(
    rows: Reals,
    weights: Floats,
    labels: Integers,
    costs: Reals,
    row_norms: Reals,
    scale: float,
    centres: Reals,
    norms: Reals,
    totals: Reals,
    found: Nominated,
) -> None:
    """`costs` comes as the products, and is overwritten."""
    width, (nominees, joining, squares) = costs.shape[1], found
    underflowing = _UNDERFLOWING * np.finfo(costs.dtype).tiny
    for i in range(len(rows)):
        own, lowest = labels[i], filled(costs, math.inf)
        if own != NONE:
            squares[i] = costs[i, own] + norms[own] + row_norms[i]
            costs[i, own] = math.inf
        for block in range(0, width, LANES):
            square = load(costs, (i, block)) + load(norms, block) + row_norms[i]
            store(costs, (i, block), square)
            lowest = lesser(lowest, square)
        blur = _BLURRED * row_norms[i] + underflowing
        if least(lowest) < blur:
            for other in range(len(centres)):
                if costs[i, other] < blur / _BLURRED:
                    costs[i, other] = exact_square(rows, i, scale, centres, other)
        if own != NONE and squares[i] < blur:
            squares[i] = exact_square(rows, i, scale, centres, own)
        for block in range(0, width, LANES):
            total = load(totals, block)
            store(costs, (i, block), load(costs, (i, block)) * (total / (total + weights[i])))

        for place in range(nominees.shape[1]):
            lowest = filled(costs, math.inf)
            for block in range(0, width, LANES):
                lowest = lesser(lowest, load(costs, (i, block)))
            cost, nominees[i, place] = least(lowest), NONE
            if place == 0:
                joining[i] = cost
            if cost < math.inf:
                nominees[i, place] = place_of(costs, i, cost)
                costs[i, nominees[i, place]] = math.inf
