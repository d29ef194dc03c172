"""Limits on the size of a cluster, and starts that keep them."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from annealkit.inputs.arrays import Integers

Start = ArrayLike | Sequence[float | None]  # labels, of which some may be missing

UNLABELLED = -1
_MOST_IN_AN_URN = 10**9  # NumPy's multivariate_hypergeometric takes fewer items than this


class Sizes(NamedTuple):
    """A label is either unused, or has from `least` to `most` objects. At least `fewest` are used."""

    least: int
    most: int
    fewest: int

    @classmethod
    def checked(cls, n: int, k: int, least: int, most: int | None, fewest: int) -> Self:
        sizes = cls(least, n if most is None else min(most, n), fewest)
        if fewest > k:
            raise ValueError(f"min_clusters is {fewest}, above max_clusters ({k})")
        if most is not None and least > most:
            raise ValueError(f"min_size is {least}, above max_size ({most})")
        if not sizes.counts(n, k):
            span = f"at least {least}" if most is None else f"{least} to {most}"
            raise ValueError(
                f"the size limits cannot be met: {n} objects do not divide into "
                f"{k if fewest == k else f'{fewest} to {k}'} clusters of {span} each"
            )
        return sizes

    def counts(self, n: int, k: int) -> range:
        """The numbers of clusters that n objects can form."""
        fewest, most = max(math.ceil(n / self.most), self.fewest), min(n // self.least, k)
        return range(fewest, most + 1)

    def could_bind(self, n: int) -> bool:
        return self.least > 1 or self.most < n

    def hold(self, labels: Integers) -> bool:
        sizes = np.bincount(labels)
        sizes = sizes[sizes > 0]
        return bool(
            len(sizes) >= self.fewest and self.least <= sizes.min() <= sizes.max() <= self.most
        )

    def completed(self, given: Integers, k: int, generator: np.random.Generator) -> Integers:
        """Label the unlabelled objects at random, within the limits."""
        sizes = np.bincount(given[given != UNLABELLED], minlength=k)
        free = np.flatnonzero(given == UNLABELLED)
        ranked = np.lexsort((generator.random(k), sizes == 0))  # the labels in use come first
        lacking = np.maximum(self.least - sizes[ranked], 0)
        counts = [
            count
            for count in self.counts(len(given), k)
            if count >= np.count_nonzero(sizes) and lacking[:count].sum() <= len(free)
        ]
        if not counts or sizes.max() > self.most:
            cause = (
                f"too few objects are unlabelled to fill {self.fewest} or more clusters to min_size"
            )
            if sizes.max() > self.most:
                cause = f"{sizes.max()} objects have the label {sizes.argmax()}, above max_size"
            raise ValueError(f"init cannot be completed within the limits: {cause}")
        # With no least size, clusters close an object at a time, so start with as many as possible.
        count = generator.choice(counts) if self.least > 1 else counts[-1]
        chosen, needed = ranked[:count], lacking[:count]
        room = self.most - sizes[chosen] - needed
        # Each cluster gets what it lacks. The other objects draw lots for the places that remain.
        further = generator.multivariate_hypergeometric(
            np.minimum(room, _MOST_IN_AN_URN // (count + 1)), len(free) - needed.sum()
        )
        labels = given.copy()
        labels[free] = generator.permutation(np.repeat(chosen, needed + further))
        return labels


def checked_start(init: Start | None, n: int, k: int) -> Integers:
    """Read a start in which None, NaN and −1 mean unlabelled."""
    if init is None:
        return np.full(n, UNLABELLED)
    rule = f"init must hold, for each of {n} objects, a label from 0 to {k - 1}, or None or -1"
    try:
        labels = np.nan_to_num(np.array(init, dtype=float), nan=UNLABELLED)
    except (TypeError, ValueError):
        raise ValueError(rule) from None
    if labels.shape != (n,) or not np.isin(labels, np.arange(UNLABELLED, k)).all():
        raise ValueError(rule)
    return labels.astype(np.int64)
