"""A labelling with the running totals that incremental criteria read."""

from typing import NamedTuple, Self

import numpy as np

from annealkit.clustering.subset import Subset
from annealkit.compiling import piece
from annealkit.inputs.arrays import Floats, Integers


class Labelling(NamedTuple):
    """The labels 0 … k − 1 of n objects. A criterion may read `data`, `labels`, `sizes` and `sums`."""

    data: Floats  # (n, d)
    labels: Integers
    sizes: Integers  # the objects with each label
    sums: Floats  # (k, d): the sum of their rows
    used: Subset  # of the labels

    @classmethod
    def of(cls, data: Floats, labels: Integers, k: int) -> Self:
        sizes = np.bincount(labels, minlength=k)
        sums = np.zeros((k, data.shape[1]))
        for label in np.flatnonzero(sizes):
            data.sum(axis=0, where=(labels == label)[:, None], out=sums[label])
        return cls(data, labels.copy(), sizes, sums, Subset.where(sizes > 0))


@piece
def relabel(state: Labelling, i: int, label: int) -> None:
    """Give object `i` a label that it does not have."""
    own, state.labels[i] = state.labels[i], label
    state.sizes[own] -= 1
    state.sizes[label] += 1
    for axis in range(state.data.shape[1]):
        state.sums[own, axis] -= state.data[i, axis]
    for axis in range(state.data.shape[1]):
        state.sums[label, axis] += state.data[i, axis]
    state.used.set_member(label, state.sizes[label] > 0)
    state.used.set_member(own, state.sizes[own] > 0)
