"""Moving single points that are caught on the wrong side of the map, as no small step can."""

import numpy as np

from annealkit.compiling import kernel
from annealkit.compiling.lanes import LANES, load, root, store, zeros
from annealkit.inputs.arrays import Integers, Reals
from annealkit.mapping.relaxation.circulant import (
    Circulant,
    around,
    nearest_fit,
    pairs_of_point,
    squared_gaps,
)
from annealkit.mapping.relaxation.placing import (
    BEST,
    SLACK,
    TARGET,
    TRIAL,
    WEIGHT,
    descend,
    place,
    scratch_for,
)
from annealkit.mapping.stress import misfit, pair_weight

_ROWS_TO_RANK = 128  # of pairs, a random sample: more ranks the points better, and takes longer
_STEPS = 8  # of descent, for both the old place and the new, before they are compared
_LEAST_GAIN = 1e-3  # of a point's stress. Less may be the same minimum, only descended further


def free_trapped(pairs: Circulant, ring: Reals, count: int) -> int:
    """Try the `count` most stressed points elsewhere. Return how many moved."""
    width = pairs.targets.shape[1]
    stresses = zeros((width,), ring.dtype)
    _add_point_stresses(pairs, ring, stresses)
    suspects = np.argsort(-stresses[: pairs.n])[:count]
    return _try_elsewhere(pairs, ring, suspects, *scratch_for(ring, width))


@kernel
def _add_point_stresses(pairs: Circulant, ring: Reals, out: Reals) -> None:
    for row in range(min(len(pairs.targets), _ROWS_TO_RANK)):
        for i in range(0, len(out), LANES):
            target = load(pairs.targets, (row, i))
            factor = load(pairs.factors, (min(row, len(pairs.factors) - 1), i))
            distance = root(squared_gaps(ring, len(ring), i, around(i + row + 1, pairs.n)))
            target = nearest_fit(target, distance, pairs.slacks, (row, i))
            stress = factor * pair_weight(pairs.kind, target) * misfit(pairs.kind, target, distance)
            store(out, i, load(out, i) + stress)


@kernel
def _try_elsewhere(
    pairs: Circulant, ring: Reals, suspects: Integers, own: Reals, points: Reals
) -> int:
    """`own` holds the pairs of one suspect at a time, as `place` reads them."""
    moved = 0
    for i in suspects:
        pairs_of_point(pairs.targets, pairs.n, len(pairs.targets), i, own[TARGET])
        pairs_of_point(pairs.slacks, pairs.n, len(pairs.targets), i, own[SLACK])
        pairs_of_point(pairs.factors, pairs.n, len(pairs.targets), i, own[WEIGHT])
        for j in range(0, own.shape[1], LANES):
            factor, target = load(own, (WEIGHT, j)), load(own, (TARGET, j))
            store(own, (WEIGHT, j), factor * pair_weight(pairs.kind, target))
        for axis in range(len(ring)):
            points[TRIAL, axis] = ring[axis, i]
        staying = descend(pairs.kind, ring, own, points[TRIAL], _STEPS)
        leaving = place(pairs.kind, ring, own, points, 2 * len(ring), _STEPS)
        if leaving < (1 - _LEAST_GAIN) * staying:
            moved += 1
            for axis in range(len(ring)):
                for copy in range(i, ring.shape[1], pairs.n):
                    ring[axis, copy] = points[BEST, axis]
    return moved
