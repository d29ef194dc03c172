"""Ordinal scaling: the raw stress, against targets that are refitted to the map as it moves.

The targets are the map's disparities, brought to a fixed size. No others of that size and order
fit it better, so the gradient is just that of the raw stress, which at the map's best size is
proportional to the square of Kruskal's stress-1.
"""

from typing import Self

import numpy as np

from annealkit.compiling.lanes import zeros
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.mapping.monotone import Ranking
from annealkit.mapping.relaxation.circulant import Circulant
from annealkit.mapping.relaxation.gradient import Objective

# Below this stress-1 the order is as good as kept, and going on would only shrink tight groups to
# points. It is also where vegan's monoMDS stops.
_GOOD_ENOUGH = 1e-4
# How far a tied pair may stray from its disparity, as a share of their mean. With more, nothing
# unfolds a long gradient. Measured (see ordinal_search.py): 0.1 missed twice as often, and 0.6 half
# again as often.
_PLAY = 0.3


class OrdinalObjective(Objective):
    """It overwrites the targets of its `pairs`."""

    def __init__(
        self, pairs: Circulant, axes: int, threads: Threads, ranking: Ranking, point: Integers
    ) -> None:
        """`ranking` has the pairs of the objects, and `point` each object's place in the ring."""
        super().__init__(pairs, axes, threads)
        n, listed = pairs.n, ranking.pairs.renumbered(point)
        offsets = (listed.second - listed.first) % n
        backwards = 2 * offsets > n
        rows = np.where(backwards, n - offsets, offsets) - 1
        # Twins are one point, and the pairs may be only the first rows of all.
        stored = (rows >= 0) & (rows < len(pairs.targets))
        places = rows * pairs.targets.shape[1] + np.where(backwards, listed.second, listed.first)
        if not stored.all():
            listed, places = listed.take(stored), places[stored]
        # The last row of an even number of points has each pair twice. Its first half is written.
        self._doubled = 2 * len(pairs.targets) == n
        last = (len(pairs.targets) - 1) * pairs.targets.shape[1]
        self._places = np.where(self._doubled & (places >= last + n // 2), places - n // 2, places)
        self._ranking = Ranking.of_sorted(listed, ranking.rounding)
        self._size = float(np.sqrt(np.sum(listed.weights * listed.targets**2)))
        self.enough = _GOOD_ENOUGH**2 * float(np.sum(pairs.factors * pairs.targets**2, dtype=float))

    def __call__(self, ring: Reals, smoothing: float) -> float:
        self._write(self._disparities(ring), self.pairs.targets)
        return super().__call__(ring, smoothing)

    def fitted_to(self, ring: Reals) -> Circulant:
        """A tied pair gets some slack, or it would hold its points where they are."""
        least, tied = self._disparities(ring), self._ranking.tied
        slacks = None
        if len(tied):
            own, (low, high) = least[tied], self._ranking.room(least)
            play, widths = _PLAY * own.mean(), np.zeros(len(least))
            least[tied] = np.maximum(low, own - play)
            widths[tied] = np.minimum(high, own + play) - least[tied]
            slacks = self._write(widths, self._empty())
        return self.pairs._replace(targets=self._write(least, self._empty()), slacks=slacks)

    def alone(self) -> Self:
        copied = super().alone()
        copied.pairs = self.pairs._replace(targets=self._empty())
        return copied

    def _disparities(self, ring: Reals) -> Floats:
        _, disparities, _, size = self._ranking.regress(ring[:, : self.pairs.n].T)
        disparities *= self._size / (size or 1)
        return disparities

    def _empty(self) -> Reals:
        return zeros(self.pairs.targets.shape, self.pairs.targets.dtype)

    def _write(self, ranked: Floats, rows: Reals) -> Reals:
        n = self.pairs.n
        rows.ravel()[self._places] = ranked
        if self._doubled:
            rows[-1, n // 2 : n] = rows[-1, : n // 2]
        return rows
