"""Annealed relaxation. A round takes one row of pairs, and moves each pair towards its target.

The temperature is the share of its error that a typical pair corrects: hot, the map jumps about
as the pairs pull against each other; cold, it settles where their pulls balance.
"""

from typing import NamedTuple

from annealkit.compiling import kernel, piece
from annealkit.compiling.lanes import LANES, greater, inverse_root, lesser, load, store, zeros
from annealkit.core.schedules import geometric
from annealkit.inputs.arrays import Integers, Reals
from annealkit.mapping.relaxation.circulant import Circulant, around, nearest_fit, squared_gaps
from annealkit.mapping.stress import ABSOLUTE, TINY, pair_weight
from annealkit.random import Stream, below

_MOST_PULL = 0.5  # of a pair's error, for each of its points: together they then correct all of it
# The absolute stress pulls as hard at any error, so a pair moves a fixed length: this times its rate.
# Changing it is much like scaling all of that stress's temperatures.
_ABSOLUTE_REACH = 0.2
# How hard spare axes are squeezed. Softer gives points longer to pass, and ends more abruptly.
_SQUEEZE = 0.2


class Cooling(NamedTuple):
    """A stage's schedule. Axes beyond `kept` are squeezed to nothing over its first half."""

    hot: float
    cold: float
    rounds: int
    kept: int


def spare_for(ring: Reals) -> Reals:
    """Room for `relax`: a row for the pulls of one round, and then a second ring."""
    return zeros((1 + len(ring), ring.shape[1]), ring.dtype)


@piece
def _round(
    pairs: Circulant,
    row: int,
    heat: float,
    old: Reals,
    new: Reals,
    pulls: Reals,
    axes: int,
    squeeze: tuple[int, float],
) -> None:
    """Move `old` to `new`. `squeeze` is the number of kept axes, and the factor on the others."""
    n, offset, width = pairs.n, row + 1, pairs.targets.shape[1]
    factor_row = min(row, len(pairs.factors) - 1)
    kept, shrink = squeeze
    for i in range(0, width, LANES):
        target = load(pairs.targets, (row, i))
        squares = squared_gaps(old, axes, i, around(i + offset, n)) + TINY
        inverse = inverse_root(squares)
        rate = (
            heat
            / pairs.typical_weight
            * load(pairs.factors, (factor_row, i))
            * pair_weight(pairs.kind, target)
        )
        error = 1 - nearest_fit(target, squares * inverse, pairs.slacks, (row, i)) * inverse
        if pairs.kind == ABSOLUTE:
            reach = _ABSOLUTE_REACH * rate * inverse
            pull = greater(lesser(_MOST_PULL * error, reach), 0 - reach)
        else:
            pull = lesser(rate, _MOST_PULL) * error
        store(pulls, i, pull)
    # As in a ring, the first are repeated after the last.
    store(pulls, n, load(pulls, 0))
    for i in range(0, width, LANES):
        later, earlier = around(i + offset, n), around(i + n - offset, n)
        ahead, behind = load(pulls, i), load(pulls, earlier)
        for axis in range(axes):
            here = load(old, (axis, i))
            moved = here + ahead * (load(old, (axis, later)) - here)
            moved += behind * (load(old, (axis, earlier)) - here)
            if axis >= kept:
                moved *= shrink
            store(new, (axis, i), moved)
    for axis in range(axes):
        store(new, (axis, n), load(new, (axis, 0)))


@kernel
def relax(
    pairs: Circulant,
    cooling: Cooling,
    first: int,
    last: int,
    ring: Reals,
    spare: Reals,
    rows: Integers,
    stream: Stream,
) -> None:
    """Run rounds `first` to `last`, an even number, on `ring`. `spare` is from `spare_for`.

    Rounds write to the two rings by turns, so an even number ends in `ring`.
    `rows` are taken in a new random order in each pass.
    """
    old, new, pulls = ring, spare[1:], spare[0]
    heat = geometric(cooling.hot, cooling.cold, first / cooling.rounds)
    step = geometric(1.0, cooling.cold / cooling.hot, 1 / cooling.rounds)
    place = first % len(rows)
    for index in range(first, last):
        # One step of a Fisher–Yates shuffle.
        drawn = place + below(stream, len(rows) - place)
        row = rows[drawn]
        rows[drawn], rows[place] = rows[place], row
        place = place + 1 if place + 1 < len(rows) else 0
        left = cooling.rounds // 2 - index  # rounds until the spare axes are gone
        axes = len(ring) if left > 0 else cooling.kept
        squeeze = (cooling.kept, 1 - min(heat * _SQUEEZE * index / max(left, 1), 1.0))
        # The same call, so that the usual numbers of axes are unrolled.
        if axes == 2:
            _round(pairs, row, heat, old, new, pulls, 2, squeeze)
        elif axes == 3:
            _round(pairs, row, heat, old, new, pulls, 3, squeeze)
        else:
            _round(pairs, row, heat, old, new, pulls, axes, squeeze)
        old, new = new, old
        heat *= step
