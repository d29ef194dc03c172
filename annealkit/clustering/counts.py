"""How many clusters to use under a least size, where one more can cost far more than one fewer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from annealkit.core.annealing import Annealing
from annealkit.inputs.arrays import Floats, Integers

# The searches keep a number for each pair of clusters, which at this many is 200 MB.
MOST_CLUSTERS = 5000
# The least that going without a cluster is taken to cost, as a share of the cheapest removal. The
# others move to fill the gap: on an even line that leaves a third of it or more.
LASTING_SHARE = 0.1
_PATIENCE = 2  # numbers of clusters that are annealed in vain, on each side of the best
_LEAST_GAIN = 1e-9  # of the cost: far above rounding


class Partition(Protocol):
    """A partition within the limits."""

    @property
    def cost(self) -> float: ...

    @property
    def sizes(self) -> Floats | Integers: ...


Found = TypeVar("Found", bound=Partition)


def check_count(count: int, search: str) -> None:
    """Refuse more clusters than the search has room for."""
    if count > MOST_CLUSTERS:
        raise ValueError(
            f"{search} takes at most {MOST_CLUSTERS:,} clusters, not {count:,}, since its memory "
            "grows as their square. Lower max_clusters, or cluster parts of the data separately"
        )


@dataclass(frozen=True)
class CountSearch(Generic[Found]):
    """Leaps to other numbers of clusters while a descent gains, then anneals the neighbouring ones."""

    counts: range
    least: int  # the least size
    floor: float  # about the least that fewer than the most clusters could cost
    # Each closes or opens at least one cluster and at most so many, and descends.
    closed: Callable[[Found, int], Found]
    opened: Callable[[Found, int], Found]
    annealed: Callable[[Found], tuple[Found, Annealing]]

    def run(self, start: Found) -> tuple[Found, Annealing]:
        """Return the best partition, and the annealing that found it."""
        best, tried = self.annealed(start), {len(start.sizes)}
        while better := self._after_leaps(best[0], tried) or self._neighbour(best[0], tried):
            best = better
        return best

    def _after_leaps(self, best: Found, tried: set[int]) -> tuple[Found, Annealing] | None:
        """Each leap that gains doubles the next, and each that fails halves it."""
        found = best
        for direction in (-1, 1):
            leap = 1
            while leap and (room := self._room(found, direction)):
                leap = min(leap, room)
                other = self._resized(found, direction, leap)
                found, leap = (other, 2 * leap) if _gains(other, found) else (found, leap // 2)
        if found is best:
            return None
        tried.add(len(found.sizes))
        return self.annealed(found)

    def _neighbour(self, best: Found, tried: set[int]) -> tuple[Found, Annealing] | None:
        """A descent misjudges a count whose clusters must first be shared out anew."""
        for direction in (-1, 1):
            found = best
            for _ in range(_PATIENCE):
                count = len(found.sizes) + direction
                if count in tried or not self._room(found, direction):
                    break
                tried.add(count)
                found, run = self.annealed(self._resized(found, direction, 1))
                if _gains(found, best):
                    return found, run
        return None

    def _resized(self, found: Found, direction: int, by: int) -> Found:
        return self.opened(found, by) if direction > 0 else self.closed(found, by)

    def _room(self, found: Found, direction: int) -> int:
        """How many clusters it could pay to open, or to close."""
        if found.cost == 0:
            return 0
        if direction > 0:
            return self.counts[-1] - len(found.sizes)
        held = 1 < self.least == found.sizes.min() and found.cost > self.floor
        return len(found.sizes) - self.counts[0] if held else 0


def _gains(found: Partition, best: Partition) -> bool:
    return found.cost < best.cost * (1 - _LEAST_GAIN)


def staying(closing_costs: Floats, partners: Integers, closing: int) -> Integers:
    """All clusters but up to so many that would be least missed. A closed one's partner stays."""
    closed: set[int] = set()
    needed: set[int] = set()
    for label in np.argsort(closing_costs).tolist():
        if len(closed) < closing and label not in needed and partners[label] not in closed:
            closed.add(label)
            needed.add(partners[label])
    return np.delete(np.arange(len(partners)), list(closed))


def hosts(sizes: Floats | Integers, costs: Floats, least: int, opening: int) -> Integers:
    """Up to so many clusters to split: the costliest, and first those that could fill two."""
    order = np.lexsort((-costs, sizes < 2 * least))
    return order[sizes[order] > 1][:opening]
