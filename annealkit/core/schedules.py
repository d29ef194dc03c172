"""Cooling schedules."""

import math
from collections.abc import Callable
from typing import NamedTuple, Self

from annealkit.compiling import compiled, piece
from annealkit.core.parts import BUDGET, CONVERGED, FROZEN, RUNNING, ChainSummary, Progress


@piece
def geometric(start: float, end: float, share: float) -> float:
    """The temperature after this share of a geometric cooling."""
    return start * (end / start) ** share


@compiled
class AartsVanLaarhoven(NamedTuple):
    """The thesis's schedule, which reads the cost's spread in each chain (Klein 1987, eqs. 7–9)."""

    delta: float
    epsilon: float
    start_factor: float = 1.0
    start: float = math.nan

    def calibrated(self, preliminary: Callable[[], ChainSummary]) -> Self:
        """Start at a multiple of the cost's standard deviation on a random walk (eq. 7)."""
        return self._replace(start=self.start_factor * math.sqrt(preliminary().variance))

    def stop(self, run: Progress, chain: ChainSummary) -> int:
        """Stop when cooling on could gain little beside the fall so far (eq. 9)."""
        if chain.variance <= 0:
            return FROZEN
        fall = run.first_mean - chain.mean
        if fall > 0 and chain.variance < self.epsilon * run.temperature * fall:
            return CONVERGED
        return RUNNING

    def cool(self, run: Progress, chain: ChainSummary) -> float:
        """Cool by one step (eq. 8). A chain whose cost varies widely is cooled less."""
        step = math.log1p(self.delta) / (3 * math.sqrt(chain.variance))
        return run.temperature / (1 + run.temperature * step)


@compiled
class Geometric(NamedTuple):
    """Cool from `start` to `end` by a constant factor, in so many `chains`."""

    start: float
    end: float
    chains: int

    def calibrated(self, preliminary: Callable[[], ChainSummary]) -> Self:
        return self

    def stop(self, run: Progress, chain: ChainSummary) -> int:
        return BUDGET if run.chains >= self.chains else RUNNING

    def cool(self, run: Progress, chain: ChainSummary) -> float:
        return geometric(self.start, self.end, run.chains / (self.chains - 1))
