"""Hartigan's moves of one row, and swaps of two, which count that the means follow.

An assignment does not, and so leaves a row in a small cluster whose centre it has drawn to itself.
"""

from annealkit.clustering.square_error import shift_centre, squared_distance, transfer_factor
from annealkit.compiling import kernel, piece
from annealkit.inputs.arrays import Floats, Integers

_ROUNDING = 1e-12  # of the terms of a gain: a smaller one may be a tie


@kernel
def exchange(
    rows: Floats,
    labels: Integers,
    means: Floats,
    sizes: Floats,
    prices: Floats,
    members: Integers,
    starts: Integers,
    limits: tuple[int, int],
    bounds: tuple[int, int],
) -> float:
    """Offer the rows within `bounds` to the clusters that nearly won them. Return the gain.

    Before the pass, cluster c had members[starts[c] : starts[c + 1]].
    """
    least, most = limits
    gain = 0.0
    for i in range(bounds[0], bounds[1]):
        own = labels[i]
        here = squared_distance(rows, i, means, own)
        for other in range(len(means)):
            there = squared_distance(rows, i, means, other)
            pull = 1 / sizes[own] + 1 / sizes[other]
            # In a swap that pays, one of the rows is within half its gain of a tie at these prices.
            margin = there + prices[other] - here - prices[own]
            if other == own or margin > pull * (here + there) / 2:
                continue
            if sizes[own] > least and sizes[other] < most:
                saved = -transfer_factor(sizes[own], -1.0) * here
                added = transfer_factor(sizes[other], 1.0) * there
                if added < saved * (1 - _ROUNDING):
                    gain += saved - added
                    _move(rows, labels, means, sizes, i, other)
                    break
            partner, best = -1, _ROUNDING * (here + there)
            for j in members[starts[other] : starts[other + 1]]:
                if labels[j] == other:
                    saved = here - there + pull * squared_distance(rows, i, rows, j)
                    saved += squared_distance(rows, j, means, other)
                    saved -= squared_distance(rows, j, means, own)
                    if saved > best:
                        partner, best = j, saved
            if partner >= 0 and sizes[own] > 1:
                gain += best
                _move(rows, labels, means, sizes, i, other)
                _move(rows, labels, means, sizes, partner, own)
                break
    return gain


@piece
def _move(rows: Floats, labels: Integers, means: Floats, sizes: Floats, i: int, label: int) -> None:
    own, labels[i] = labels[i], label
    sizes[own] -= 1
    sizes[label] += 1
    shift_centre(means, own, rows, i, -1 / sizes[own])
    shift_centre(means, label, rows, i, 1 / sizes[label])
