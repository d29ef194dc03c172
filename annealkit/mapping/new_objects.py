"""Putting new objects on a fitted map, each independently of the others."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse

from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, some_rows
from annealkit.inputs.dissimilarities import Features, against_fitted
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.parameters import Stress
from annealkit.inputs.sparse_rows import Rows, blocks
from annealkit.mapping.monotone import Curve
from annealkit.mapping.relaxation.anchors import place_all
from annealkit.mapping.stress import kind_of

# A new row is placed against a sample of the fitted ones, so that its time does not grow with them.
_MOST_ANCHORS = 4_000


@dataclass(frozen=True)
class Placer:
    """A new object that equals a fitted one gets its position."""

    embedding: Floats
    scale: float  # of the fitted source
    stress: Stress
    curve: Curve | None  # of an ordinal map, in units of `scale`
    threads: Threads

    def objects(self, given: Floats) -> Floats:
        """Each row holds the dissimilarities to all fitted objects, and NaN is missing."""
        if (given < 0).any():
            row, column = np.argwhere(given < 0)[0]
            raise ValueError(f"Negative values in data: X[{row}, {column}] is {given[row, column]}")
        if (unknown := np.isnan(given).all(axis=1)).any():
            raise ValueError(f"row {unknown.argmax()} has no known dissimilarity")
        twins = np.where((given == 0).any(axis=1), (given == 0).argmax(axis=1), -1)
        new = np.ascontiguousarray(given[twins < 0] / self.scale)
        return self._positions(twins, lambda rows: new[rows], self.embedding)

    def rows(self, features: Features, given: Rows) -> Floats:
        """`features` are the fitted rows."""
        chosen = some_rows(len(features), _MOST_ANCHORS)
        to_anchors, anchors = features.towards(chosen), self.embedding[chosen]

        def place(block: slice) -> Floats:
            try:
                new = features.prepared(given[block])
            except ObjectError as error:
                raise ObjectError(error.template, block.start + error.objects[0]) from None
            twins = features.index.find(new)
            unseen = np.flatnonzero(twins < 0)

            def targets_of(rows: slice) -> Floats:
                try:  # numbered after the fitted rows, so that none is taken for one of them
                    return to_anchors(new[unseen[rows]], len(features))
                except ObjectError as error:
                    row = block.start + int(unseen[rows][error.objects[0] - len(features)])
                    raise against_fitted(error, row, error.objects[1]) from None

            return self._positions(twins, targets_of, anchors)

        if issparse(given) and not features.sparse:  # `prepared` makes them dense
            return np.concatenate([place(block) for block in blocks(*given.shape)])
        return place(slice(0, None))

    def _positions(
        self, twins: Integers, targets_of: Callable[[slice], Floats], anchors: Floats
    ) -> Floats:
        """Put each new row on its fitted twin, or where `twins` is −1, place it by its targets."""
        positions, unseen, kind = self.embedding[twins], twins < 0, kind_of(self.stress)
        if count := int(unseen.sum()):
            placed = place_all(
                count, targets_of, anchors / self.scale, kind, self.threads, self.curve
            )
            positions[unseen] = placed * self.scale
        return positions
