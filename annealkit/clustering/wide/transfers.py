"""A partition of wide rows, and Hartigan's transfers of single rows among their nominees."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from annealkit.clustering.square_error import transfer_factor
from annealkit.clustering.wide.products import exact_square
from annealkit.compiling import kernel, piece
from annealkit.inputs.arrays import Floats, Integers, Reals, read_only

NONE = -1  # the label of a row that has yet to join, and an unused place among nominees

# A leaver multiplies the rounding in its cluster's mean by its weight over the weight that stays.
# So a row that is all but this share of its cluster stays, and the others leave instead.
_LEAST_REST = 1e-6
# Some eight times float32's rounding, so that no row goes to and fro between equally good clusters.
_LEAST_MARGIN = 1e-6


class Clusters(NamedTuple):
    """Some of n weighted rows in k clusters. All but `rows` is in the unit that `scale` gives."""

    rows: Reals  # (n, d), as the caller gave them
    scale: float  # in the centres' precision
    weights: Floats  # (n,)
    labels: Integers  # (n,)
    squares: Floats  # (n,): to the row's centre, when it was last looked at
    means: Floats  # (k, d)
    centres: Reals  # the means in the precision of distances, which is usually the rows'
    totals: Floats  # (k,): of the weights
    sizes: Integers  # (k,)

    @classmethod
    def empty(cls, rows: Reals, scale: float, weights: Floats, k: int, dtype: DTypeLike) -> Self:
        n, axes = rows.shape
        return cls(
            read_only(rows),
            np.array(scale, dtype)[()],  # type: ignore[arg-type]
            weights,
            labels=np.full(n, NONE),
            squares=np.zeros(n),
            means=np.zeros((k, axes)),
            centres=np.zeros((k, axes), dtype),
            totals=np.zeros(k),
            sizes=np.zeros(k, np.int64),
        )


@piece
def _add(state: Clusters, i: int, label: int, sign: int) -> None:
    """Let row `i` join a cluster, or leave it if the sign is −1."""
    state.sizes[label] += sign
    state.totals[label] += sign * state.weights[i]
    share, scale = sign * state.weights[i] / state.totals[label], float(state.scale)
    row, mean, centre = state.rows[i], state.means[label], state.centres[label]
    for axis in range(len(row)):
        mean[axis] += share * (row[axis] * scale - mean[axis])
        centre[axis] = mean[axis]


@kernel
def offer(state: Clusters, visits: Integers, nominees: Integers, allowances: Floats) -> int:
    """Move each visited row to its best nominee, if that pays, and return the number moved.

    Joining may cost more than leaving saves, by the visit's allowance, which is a share. A row
    without a cluster always joins. The cluster that a row leaves becomes one of its nominees.
    """
    moved = 0
    for visit in range(len(visits)):
        i = visits[visit]
        own, weight, best = state.labels[i], state.weights[i], math.inf
        if own != NONE:
            state.squares[i] = exact_square(state.rows, i, state.scale, state.centres, own)
            if state.sizes[own] == 1 or state.totals[own] - weight < _LEAST_REST * weight:
                continue
            saved = -transfer_factor(state.totals[own], -weight) * state.squares[i]
            best = saved * (1 + allowances[visit] - _LEAST_MARGIN)
        chosen = NONE
        for place in range(nominees.shape[1]):
            other = nominees[visit, place]
            if other != NONE:
                square = exact_square(state.rows, i, state.scale, state.centres, other)
                cost = transfer_factor(state.totals[other], weight) * square
                if cost < best:
                    chosen, best = place, cost
        if chosen != NONE:
            label = nominees[visit, chosen]
            state.labels[i], nominees[visit, chosen] = label, own
            for changed, sign in ((own, -1), (label, 1)):
                if changed != NONE:
                    _add(state, i, changed, sign)
            state.squares[i] = best / weight
            moved += 1
    return moved
