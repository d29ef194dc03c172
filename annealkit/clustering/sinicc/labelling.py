"""A labelling with the running totals that incremental criteria read."""

from typing import NamedTuple, Self

import numpy as np

from annealkit.arrays import Floats, Integers
from annealkit.compiling import piece

UNLABELLED = -1


class Labelling(NamedTuple):
    """The labels 0 … k − 1 of n objects. A criterion may read `data`, `labels`, `sizes` and `sums`."""

    data: Floats  # (n, d)
    labels: Integers
    sizes: Integers  # the objects with each label
    sums: Floats  # (k, d): the sum of their rows
    order: Integers  # the labels in use, then the others
    places: Integers  # each label's place in `order`; then, last, the number in use

    @classmethod
    def of(cls, data: Floats, labels: Integers, k: int) -> Self:
        sizes = np.bincount(labels, minlength=k)
        sums = np.zeros((k, data.shape[1]))
        for label in np.flatnonzero(sizes):
            data.sum(axis=0, where=(labels == label)[:, None], out=sums[label])
        order = np.argsort(sizes == 0, kind="stable")
        places = np.append(np.argsort(order), np.count_nonzero(sizes))
        return cls(data, labels.copy(), sizes, sums, order, places)


@piece
def labels_in_use(state: Labelling) -> int:
    return int(state.places[-1])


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
    if state.sizes[label] == 1:
        _put(state, label, labels_in_use(state))
        state.places[-1] += 1
    if state.sizes[own] == 0:
        state.places[-1] -= 1
        _put(state, own, labels_in_use(state))


@piece
def _put(state: Labelling, label: int, place: int) -> None:
    displaced, vacated = state.order[place], state.places[label]
    state.order[vacated], state.places[displaced] = displaced, vacated
    state.order[place], state.places[label] = label, place
