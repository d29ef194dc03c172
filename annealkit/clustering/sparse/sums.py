"""Each cluster's sum of rows, kept by column, so that a row meets all clusters in its own columns."""

import math
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from annealkit.clustering.square_error import transfer_factor
from annealkit.compiling import kernel, piece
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

# The rows of `Sums.clusters`: a cluster's weight, its sum's squared length, the weighted squared
# lengths of its rows, its number of rows, infinity in the padding, and its own number.
WEIGHT, LENGTH, SQUARES, SIZE, BARRED, LABEL = _FACTS = range(6)
# A move must gain this share of the squared lengths that its gain is a difference of.
_ROUNDING = 1e-13
_LEAST_WEIGHT = 1e-150  # of an empty cluster, which must not be divided by


class Sums(NamedTuple):
    """A partition of n weighted rows, which are in compressed form, into k clusters."""

    starts: Integers  # (n + 1,)
    columns: Integers
    values: Floats
    lengths: Floats  # (n,): each row's squared length
    weights: Floats
    labels: Integers
    sums: Floats  # (d, k, padded)
    clusters: Floats  # (6, k, padded)

    @classmethod
    def of(cls, rows: csr_array, weights: Floats, labels: Integers, k: int) -> Self:
        lengths = np.asarray(rows.power(2).sum(axis=1))
        sums, clusters = (
            zeros((rows.shape[1], padded(k)), np.float64),
            zeros((len(_FACTS), padded(k)), np.float64),
        )
        clusters[BARRED, k:], clusters[WEIGHT, k:] = math.inf, 1
        clusters[LABEL] = np.arange(padded(k))
        compressed = rows.indptr.astype(np.int64), rows.indices.astype(np.int64), rows.data
        state = cls(*compressed, lengths, weights, np.full(len(labels), -1), sums, clusters)
        transfer(state, np.arange(len(labels)), labels, True)
        return state

    def errors(self, k: int) -> Floats:
        weights, lengths, squares = self.clusters[:3, :k]
        return np.asarray(np.maximum(squares - lengths / np.where(weights > 0, weights, 1), 0))


@piece
def _change(state: Sums, i: int, label: int, product: float, added: float) -> float:
    """The change in a cluster's error as it gains the signed weight of a row."""
    weight = state.clusters[WEIGHT, label]
    if state.clusters[SIZE, label] <= (added < 0) or weight + added <= 0:
        return 0.0
    square = state.lengths[i] - 2 * product / weight + state.clusters[LENGTH, label] / weight**2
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
            costs = (squares + state.lengths[i]) * weights * added / (weights + added)
            costs += load(clusters, (BARRED, first))
            is_own = filled(clusters, 1) - abs(load(clusters, (LABEL, first)) - own)
            costs += if_positive(is_own, math.inf)
            with_own += total(if_positive(is_own, products))
            lowest = least(costs)
            if lowest < best:
                best, nominees[i] = lowest, first + first_at_most(costs, lowest)
        rises[i] = best + _change(state, i, own, with_own, -added)


@kernel
def transfer(state: Sums, rows: Integers, targets: Integers, forced: bool) -> float:
    """Move each row to its target if that now gains, or if `forced`. Return the change of cost.

    Only a forced move can empty a cluster.
    """
    clusters, summed = state.clusters, 0.0
    for step in range(len(rows)):
        i, label = rows[step], targets[step]
        own, weight = state.labels[i], state.weights[i]
        if own == label or (not forced and clusters[SIZE, own] == 1):
            continue
        products = _product(state, i, max(own, 0)), _product(state, i, label)
        change = _change(state, i, label, products[1], weight)
        change += _change(state, i, own, products[0], -weight) if own >= 0 else 0.0
        if forced or change < -_ROUNDING * weight * state.lengths[i]:
            for cluster, product, added in (
                (own, products[0], -weight),
                (label, products[1], weight),
            ):
                if cluster < 0:  # it had none yet
                    continue
                clusters[SIZE, cluster] += math.copysign(1, added)
                kept = clusters[SIZE, cluster] > 0  # an empty cluster keeps no rounding
                clusters[WEIGHT, cluster] = kept * (clusters[WEIGHT, cluster] + added)
                clusters[SQUARES, cluster] = kept * (
                    clusters[SQUARES, cluster] + added * state.lengths[i]
                )
                growth = added * (2 * product + added * state.lengths[i])
                clusters[LENGTH, cluster] = kept * (clusters[LENGTH, cluster] + growth)
                for place in range(state.starts[i], state.starts[i + 1]):
                    state.sums[state.columns[place], cluster] += added * state.values[place]
            state.labels[i], summed = label, summed + change
    return summed
