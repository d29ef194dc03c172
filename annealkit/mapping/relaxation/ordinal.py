"""Ordinal scaling: the raw stress, against targets that are refitted to the map as it moves.

With s for Kruskal's stress-1, the targets are the map's disparities over 1 − s². The gradient of s²
is then that of the raw stress, times the ratio of the two.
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
# How far a tied pair may stray from its disparity, as a share of the mean one. With no limit,
# nothing would unfold a long gradient. Chosen among shares from 0 to 0.6 on the problems of
# ordinal_search.py.
_PLAY = 0.35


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
        # On s², to make it about as large as a raw stress, for which the polish's first step is meant.
        self._factor = float(np.sum(pairs.factors * pairs.targets**2, dtype=float))
        self.enough = self._factor * _GOOD_ENOUGH**2

    def __call__(self, ring: Reals, smoothing: float) -> float:
        targets, stress = self._targets(ring)
        self._write(targets, self.pairs.targets)
        raw, own = super().__call__(ring, smoothing), self._factor * stress**2
        self.forces *= own / raw if raw else 0.0
        return own

    def fitted_to(self, ring: Reals) -> Circulant:
        """A tied pair gets some slack, or it would hold its points where they are."""
        (least, _), slacks = self._targets(ring), None
        if self._ranking.ties.pairs:
            play = _PLAY * float(least.sum()) / len(least)
            slacks = self._write(self._ranking.ties.loosen(least, play), self._empty())
        return self.pairs._replace(targets=self._write(least, self._empty()), slacks=slacks)

    def alone(self) -> Self:
        copied = super().alone()
        copied.pairs = self.pairs._replace(targets=self._empty())
        return copied

    def _targets(self, ring: Reals) -> tuple[Floats, float]:
        _, disparities, stress = self._ranking.regress(ring[:, : self.pairs.n].T)
        disparities /= 1 - stress**2
        return disparities, stress

    def _empty(self) -> Reals:
        return zeros(self.pairs.targets.shape, self.pairs.targets.dtype)

    def _write(self, ranked: Floats, rows: Reals) -> Reals:
        n = self.pairs.n
        rows.ravel()[self._places] = ranked
        if self._doubled:
            rows[-1, n // 2 : n] = rows[-1, : n // 2]
        return rows
