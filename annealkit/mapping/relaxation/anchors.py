"""Placing rows on a map that is already made, each by itself."""

from collections.abc import Callable

import numpy as np

from annealkit.compiling.threads import Threads, pieces
from annealkit.inputs.arrays import Floats
from annealkit.mapping.monotone import Curve
from annealkit.mapping.relaxation.circulant import ring_of
from annealkit.mapping.relaxation.placing import place_rows, scratch_for

_PAIRS_IN_A_PIECE = 200_000  # more makes fewer calls; fewer shares out better, in less memory
_MOST_STEPS = 300  # bounds the time of a descent that never meets its tolerance


def place_all(
    count: int,
    targets_of: Callable[[slice], Floats],
    anchors: Floats,
    kind: int,
    threads: Threads,
    curve: Curve | None = None,
    roughly: bool = False,
) -> Floats:
    """Place `count` rows, whose dissimilarities to the anchors `targets_of` gives a slice at a time.

    A row at 0 from an anchor goes on it. `roughly` tries one side only, and stops early. An ordinal
    map has a `curve`, which gives the distances that suit each dissimilarity.
    """
    ring, placed = ring_of(anchors, np.float64), np.empty((count, anchors.shape[1]))
    sides, steps = (0, 0) if roughly else (2 * len(ring), _MOST_STEPS)

    def place_piece(bounds: tuple[int, int]) -> None:
        targets, out = targets_of(slice(*bounds)), placed[slice(*bounds)]
        pairs, points = scratch_for(ring, ring.shape[1])
        least, slacks = targets, np.empty((0, 0))
        if curve:
            least, most = curve.bounds(targets)
            slacks = most - least
        place_rows(kind, ring, least, slacks, pairs, points, sides, steps, out)
        twins = targets == 0
        on_anchor = twins.any(axis=1)
        out[on_anchor] = anchors[twins[on_anchor].argmax(axis=1)]

    threads.map(place_piece, pieces(count, _PAIRS_IN_A_PIECE / len(anchors)))
    return placed
