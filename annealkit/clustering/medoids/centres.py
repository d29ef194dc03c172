"""Which member of a cluster serves it best."""

from dataclasses import dataclass

import numpy as np

from annealkit.clustering.medoids.sources import Source, strips
from annealkit.inputs.arrays import Floats, Integers

# A contest starts with so many judges. Each heat multiplies them by _THINNING, and divides the
# entrants by it, down to the finalists. So the heats cost alike, and the whole about n log n.
_FIRST_JUDGES, _THINNING, _FINALISTS = 32, 4, 16


def members_of(labels: Integers, k: int) -> list[Integers]:
    """Each cluster's objects, in ascending order."""
    ends = np.bincount(labels, minlength=k).cumsum()
    return np.split(np.argsort(labels, kind="stable"), ends[:-1])


def medoid_of(source: Source, members: Integers) -> int:
    """The member with the least sum of dissimilarities to the others."""
    size = len(members)
    sums = [source.between(members[strip], members).sum(axis=1) for strip in strips(size, size)]
    return int(members[np.concatenate(sums).argmin()])


@dataclass(frozen=True)
class Contest:
    """Finds good medoids without all pairs: ever fewer entrants meet ever more of the judges."""

    source: Source
    judges: Integers  # the objects to be served, in ascending order
    elsewhere: Floats  # what each would pay at another medoid, if it may go there

    def ranked(self, holder: int, members: Integers, generator: np.random.Generator) -> Integers:
        """Order the members. The first serves all the judges no worse than the `holder` does."""
        entrants = np.append(holder, members[members != holder])
        order, paid = generator.permutation(len(self.judges)), np.zeros(len(entrants))
        ranks, running, heard = np.arange(len(entrants)), len(entrants), 0
        while True:
            panel = np.sort(order[heard : max(_THINNING * heard, _FIRST_JUDGES)])
            heat, heard = ranks[:running], heard + len(panel)
            for strip in strips(len(panel), running):
                values = self.source.between(self.judges[panel[strip]], entrants[heat])
                paid[heat] += np.minimum(values, self.elsewhere[panel[strip], None]).sum(axis=0)
            if heard == len(self.judges):
                heat[:] = heat[np.argsort(paid[heat], kind="stable")]
                return entrants[ranks]
            heat[1:] = heat[1:][np.argsort(paid[heat[1:]], kind="stable")]  # the holder stays in
            running = max(running // _THINNING, min(running, _FINALISTS))
