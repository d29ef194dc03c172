"""Monotone regression of map distances on dissimilarities, and Kruskal's stress-1.

The *disparities* d̂ are the numbers nearest to the distances d that never fall as the dissimilarity
rises. Pairs with equal dissimilarities need not get equal ones (Kruskal's primary approach to ties).
Stress-1 is √(Σ (d − d̂)² / Σ d²). J. B. Kruskal, Psychometrika 29, 1–27 and 115–129, 1964.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from annealkit.inputs.arrays import Floats, Reals
from annealkit.mapping.pair_lists import Pairs
from annealkit.mapping.pooling import pooled
from annealkit.mapping.ties import Ties

_KNOTS = 1_000  # of a curve: it is then followed more closely than the pairs scatter about it


class Regression(NamedTuple):
    """Of one map, in the order of the ranked pairs."""

    distances: Floats
    disparities: Floats
    stress: float  # Kruskal's stress-1


class Curve(NamedTuple):
    """Disparity against dissimilarity: the line of a Shepard diagram. It is upright at a tie."""

    dissimilarities: Floats
    disparities: Floats
    rounding: float

    def bounds(self, targets: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest distance that suit each dissimilarity. NaN stays NaN."""
        beyond = np.maximum(targets / (self.dissimilarities[-1] or 1), 1)
        low, high = (
            beyond * np.interp(targets + shift, self.dissimilarities, self.disparities)
            for shift in (-2 * self.rounding, 2 * self.rounding)
        )
        return low, high


@dataclass(frozen=True)
class Ranking:
    """Pairs in the order of their dissimilarities, ready for the regressions of many maps."""

    pairs: Pairs
    rounding: float  # dissimilarities that differ by no more are equal
    ties: Ties

    @classmethod
    def of(cls, pairs: Pairs, rounding: float) -> Self:
        return cls.of_sorted(pairs.take(np.argsort(pairs.targets)), rounding)

    @classmethod
    def of_sorted(cls, pairs: Pairs, rounding: float) -> Self:
        return cls(pairs, rounding, Ties.of(pairs.targets, rounding))

    def regress(self, points: Reals) -> Regression:
        """`points` has a row for each object."""
        distances = self.pairs.distances(points)
        disparities, misfit, size = pooled(
            distances, self.pairs.weights, self.ties.order(distances)
        )
        stress = math.sqrt(misfit / (misfit + size)) if misfit else 0.0
        return Regression(distances, disparities, stress)

    def curve(self, disparities: Floats) -> Curve:
        """Through some of the pairs, most densely at the ends, where they thin out."""
        targets = self.pairs.targets
        shares = np.sin(np.linspace(0, np.pi / 2, _KNOTS)) ** 2
        knots = targets[np.rint(shares * (len(targets) - 1)).astype(int)]
        starts = np.unique(targets.searchsorted(knots - self.rounding))
        ends = targets.searchsorted(targets[starts] + self.rounding, "right")
        ties = [disparities[start:end] for start, end in zip(starts, ends, strict=True)]
        heights = np.maximum.accumulate(np.ravel([(tie.min(), tie.max()) for tie in ties]))
        places = targets[starts].repeat(2)
        return Curve(np.append(0.0, places), np.append(0.0, heights), self.rounding)
