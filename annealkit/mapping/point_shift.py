"""The thesis's mapping move: shift one point, and sum the change in eq. 1 over its pairs."""

from typing import Any, NamedTuple, Self

import numpy as np

from annealkit.arrays import Floats
from annealkit.compiling import compiled, piece
from annealkit.core.parts import ChainSummary
from annealkit.mapping.pairs import Pairs
from annealkit.mapping.stress import ABSOLUTE, misfit, normaliser
from annealkit.random import Stream, below, uniform

Shift = tuple[int, float, float, float]


@piece
def _term(weight: Any, dx: Any, dy: Any) -> Any:
    # Measured in units of d*, a pair needs only its weight. Padding adds a constant, which cancels.
    return misfit(ABSOLUTE, 1.0, weight * np.sqrt(dx * dx + dy * dy))


@compiled
class PointShift(NamedTuple):
    """A map, one row for each coordinate so that a point's pairs are one vectorised pass.

    Square roots bound the speed. Keeping each point's share of the stress leaves a rejected
    proposal with one for each pair, and no matrix but the weights has to stay in the cache.
    """

    weights: Floats
    points: Floats
    shares: Floats
    proposed_terms: Floats
    fract: Floats  # one number: the greatest shift in a coordinate
    shrink: float
    scale: float

    @classmethod
    def at(cls, pairs: Pairs, points: Floats, fract: float, shrink: float) -> Self:
        """Start from `points`, which the move then owns."""
        n = len(pairs.weights)
        shares, terms = np.zeros((2, points.shape[1]))
        shares[:n] = _term(pairs.weights, *(points[:, :n, None] - points[:, None, :])).sum(axis=1)
        scale = 1 / normaliser(ABSOLUTE, pairs.targets.sum() / 2)
        return cls(pairs.weights, points, shares, terms, np.array([fract]), shrink, scale)

    def propose(self, stream: Stream, threshold: float) -> tuple[float, Shift]:
        points = self.points
        i = below(stream, len(self.weights))
        x = points[0, i] + self.fract[0] * (2 * uniform(stream) - 1)
        y = points[1, i] + self.fract[0] * (2 * uniform(stream) - 1)
        share = 0.0
        for j in range(points.shape[1]):
            term = _term(self.weights[i, j], x - points[0, j], y - points[1, j])
            self.proposed_terms[j] = term
            share += term
        return (share - self.shares[i]) * self.scale, (i, x, y, share)

    def accept(self, proposal: Shift) -> None:
        points = self.points
        i, x, y, share = proposal
        old_x, old_y = points[0, i], points[1, i]
        for j in range(points.shape[1]):
            old_term = _term(self.weights[i, j], old_x - points[0, j], old_y - points[1, j])
            self.shares[j] += self.proposed_terms[j] - old_term
        points[0, i], points[1, i], self.shares[i] = x, y, share

    def reject(self, proposal: Shift) -> None:
        pass

    def adapt(self, chain: ChainSummary) -> float:
        """Shrink the move after a chain that rejected more than half of its proposals."""
        fract = self.fract[0]
        if 2 * chain.accepted < chain.proposals:
            self.fract[0] = self.shrink * fract
        return fract
