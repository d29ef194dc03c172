"""Ties: runs of ranked pairs whose dissimilarities are equal, and whose order is therefore free."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annealkit.compiling import kernel
from annealkit.inputs.arrays import Floats, Integers

# NumPy sorts numbers three times as fast as it finds their order. So a sort key holds the pair's
# place in its low bits. Above them, each pair of a tie adds so many
# steps to the scale of the tie's distances. Two that share a step are as good as equal.
_PLACES, _STEPS = 2**24, 2**16
MOST_RANKED = 5_000  # objects in an ordinal map, all of whose pairs are sorted
assert MOST_RANKED**2 / 2 < _PLACES


class Ties(NamedTuple):
    """Each is the places from a start up to its end."""

    starts: Integers
    ends: Integers
    pairs: int  # in all of them

    @classmethod
    def of(cls, ranked: Floats, rounding: float) -> Self:
        edges = np.flatnonzero(
            np.concatenate([[True], ranked[1:] - ranked[:-1] > rounding, [True]])
        )
        tied = edges[1:] - edges[:-1] > 1
        starts, ends = edges[:-1][tied], edges[1:][tied]
        return cls(starts, ends, int(np.sum(ends - starts)))

    def order(self, distances: Floats) -> Integers:
        """All places, with those of each tie in the order of their distances, which fits best."""
        order = np.arange(len(distances))
        if self.pairs:
            keys = np.empty(self.pairs, np.uint64)
            _write_keys(self, distances, keys)
            keys.sort()
            _read_keys(self, keys, order)
        return order

    def loosen(self, disparities: Floats, play: float) -> Floats:
        """Let each tied pair stray by up to `play` within its tie's disparities, and beyond those of
        the last. Lower the disparities to the least that each pair may have, and return its slack.
        """
        slacks = np.zeros(len(disparities))
        _loosen(self, disparities, play, slacks)
        return slacks


@kernel
def _write_keys(ties: Ties, distances: Floats, keys: NDArray[np.uint64]) -> None:
    done = 0
    for tie in range(len(ties.starts)):
        start = ties.starts[tie]
        own, greatest = distances[start : ties.ends[tie]], 0.0
        for i in range(len(own)):
            greatest = max(greatest, own[i])
        steps, out = (len(own) * _STEPS - 1) / greatest if greatest > 0 else 0.0, keys[done:]
        for i in range(len(own)):
            step = np.uint64(done * _STEPS + int(own[i] * steps))
            out[i] = step * np.uint64(_PLACES) + np.uint64(start + i)
        done += len(own)


@kernel
def _read_keys(ties: Ties, keys: NDArray[np.uint64], order: Integers) -> None:
    done = 0
    for tie in range(len(ties.starts)):
        own, sorted_keys = order[ties.starts[tie] : ties.ends[tie]], keys[done:]
        for i in range(len(own)):
            own[i] = sorted_keys[i] % np.uint64(_PLACES)
        done += len(own)


@kernel
def _loosen(ties: Ties, disparities: Floats, play: float, slacks: Floats) -> None:
    for tie in range(len(ties.starts)):
        start, end = ties.starts[tie], ties.ends[tie]
        low = high = disparities[start]
        for pair in range(start, end):
            low, high = min(low, disparities[pair]), max(high, disparities[pair])
        high += play * (end == len(disparities))
        for pair in range(start, end):
            most = min(disparities[pair] + play, high)
            disparities[pair] = max(disparities[pair] - play, low)
            slacks[pair] = most - disparities[pair]
