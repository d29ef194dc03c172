"""Each cluster's sum of rows, kept by column, so that a row meets all clusters in its own columns."""

import math
from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.sparse.rows import Parted
from annealkit.clustering.square_error import transfer_factor
from annealkit.compiling import kernel, piece, routine
from annealkit.compiling.lanes import (
    LANES,
    filled,
    first_at_most,
    if_positive,
    least,
    load,
    padded,
    total,
    zeros,
)
from annealkit.inputs.arrays import Floats, Integers

# The rows of `Sums.clusters`: a cluster's weight, its sum's squared length, its square error, its
# number of rows, infinity in the padding, its own number, and from there on its large columns' sums.
WEIGHT, LENGTH, ERROR, SIZE, BARRED, LABEL, LARGE = range(7)
# A move must gain this share of the squared lengths that its gain is a difference of.
_ROUNDING = 1e-13
_LEAST_WEIGHT = 1e-150  # of an empty cluster, which must not be divided by


class Sums(NamedTuple):
    """A partition of n weighted rows, which are in compressed form, into k clusters."""

    starts: Integers  # (n + 1,)
    columns: Integers
    values: Floats
    large: Floats  # (n, a few): the columns that are written out
    lengths: Floats  # (n,): each row's squared length, in the others
    weights: Floats
    labels: Integers
    sums: Floats  # (d, k, padded)
    clusters: Floats  # (facts, k, padded)

    @classmethod
    def of(cls, rows: Parted, weights: Floats, labels: Integers, k: int) -> Self:
        small, large = rows
        sums = zeros((small.shape[1], padded(k)), np.float64)
        clusters = zeros((LARGE + large.shape[1], padded(k)), np.float64)
        clusters[BARRED, k:], clusters[WEIGHT, k:] = math.inf, 1
        clusters[LABEL] = np.arange(padded(k))
        compressed = small.indptr.astype(np.int64), small.indices.astype(np.int64), small.data
        lengths, none_yet = np.asarray(small.power(2).sum(axis=1)), np.full(len(labels), -1)
        state = cls(*compressed, large, lengths, weights, none_yet, sums, clusters)
        transfer(state, np.arange(len(labels)), labels, True)
        return state

    def errors(self, k: int) -> Floats:
        return np.maximum(self.clusters[ERROR, :k], 0)


@piece
def _change(state: Sums, i: int, label: int, product: float, added: float) -> float:
    """The change in a cluster's error as it gains the signed weight of a row."""
    weight = state.clusters[WEIGHT, label]
    if state.clusters[SIZE, label] <= (added < 0) or weight + added <= 0:
        return 0.0
    square = state.lengths[i] - 2 * product / weight + state.clusters[LENGTH, label] / weight**2
    for column in range(state.large.shape[1]):
        square += (state.large[i, column] - state.clusters[LARGE + column, label] / weight) ** 2
    return float(transfer_factor(weight, added) * max(square, 0.0))


@piece
def _product(state: Sums, i: int, label: int) -> float:
    product = 0.0
    for place in range(state.starts[i], state.starts[i + 1]):
        product += state.values[place] * state.sums[state.columns[place], label]
    return product


@kernel
def nominate(state: Sums, rows: Integers, nominees: Integers, rises: Floats) -> None:
    """For each of these rows, write its best other cluster, and what going there would cost."""
    clusters = state.clusters
    for i in rows:
        own, added, best, with_own = state.labels[i], state.weights[i], math.inf, 0.0
        for first in range(0, state.sums.shape[1], LANES):
            products = filled(state.sums, 0)
            for place in range(state.starts[i], state.starts[i + 1]):
                products += load(state.sums, (state.columns[place], first)) * state.values[place]
            weights = load(clusters, (WEIGHT, first)) + _LEAST_WEIGHT
            squares = (load(clusters, (LENGTH, first)) / weights - products * 2) / weights
            for column in range(state.large.shape[1]):
                gaps = load(clusters, (LARGE + column, first)) / weights - state.large[i, column]
                squares += gaps * gaps
            costs = (squares + state.lengths[i]) * weights * added / (weights + added)
            costs += load(clusters, (BARRED, first))
            is_own = filled(clusters, 1) - abs(load(clusters, (LABEL, first)) - own)
            costs += if_positive(is_own, math.inf)
            with_own += total(if_positive(is_own, products))
            lowest = least(costs)
            if lowest < best:
                best, nominees[i] = lowest, first + first_at_most(costs, lowest)
        rises[i] = best + _change(state, i, own, with_own, -added)


@routine
def _add(state: Sums, i: int, label: int, product: float, added: float, change: float) -> None:
    """Add a row to a cluster with this signed weight."""
    clusters = state.clusters
    clusters[SIZE, label] += 1 if added > 0 else -1
    kept = clusters[SIZE, label] > 0  # an empty cluster keeps no rounding
    growth = added * (2 * product + added * state.lengths[i])
    clusters[WEIGHT, label] = kept * (clusters[WEIGHT, label] + added)
    clusters[LENGTH, label] = kept * (clusters[LENGTH, label] + growth)
    clusters[ERROR, label] = kept * (clusters[ERROR, label] + change)
    for column in range(state.large.shape[1]):
        fact = LARGE + column
        clusters[fact, label] = kept * (clusters[fact, label] + added * state.large[i, column])
    for place in range(state.starts[i], state.starts[i + 1]):
        state.sums[state.columns[place], label] += added * state.values[place]


@kernel
def transfer(state: Sums, rows: Integers, targets: Integers, forced: bool) -> float:
    """Move each row to its target if that now gains, or if `forced`. Return the change of cost.

    Only a forced move can empty a cluster.
    """
    summed = 0.0
    for step in range(len(rows)):
        i, label = rows[step], targets[step]
        own, weight = state.labels[i], state.weights[i]
        if own == label or (not forced and state.clusters[SIZE, own] == 1):
            continue
        with_own, with_new = _product(state, i, max(own, 0)), _product(state, i, label)
        leaving = _change(state, i, own, with_own, -weight) if own >= 0 else 0.0
        joining = _change(state, i, label, with_new, weight)
        if forced or joining + leaving < -_ROUNDING * (weight * state.lengths[i] + joining):
            if own >= 0:
                _add(state, i, own, with_own, -weight, leaving)
            _add(state, i, label, with_new, weight, joining)
            state.labels[i], summed = label, summed + joining + leaving
    return summed
