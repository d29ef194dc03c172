"""Lloyd's iterations, with which each search for square error ends."""

from collections.abc import Callable

import numpy as np

from annealkit.inputs.arrays import Floats, Integers


def lloyd(
    means_of: Callable[[Integers], Floats],
    nearest_to: Callable[[Floats], tuple[Integers, Floats]],
    row: Callable[[int], Floats],
    labels: Integers,
    iterations: int,
) -> tuple[Floats, Integers, Floats]:
    """Return centres, each row's nearest and its squared distance, with no cluster empty."""
    for _ in range(iterations):
        centres, previous = means_of(labels), labels
        labels, squares = nearest_to(centres)
        while not (sizes := np.bincount(labels, minlength=len(centres))).all():
            if not squares.any():
                raise ValueError(f"fewer than {len(centres)} points differ by more than rounding")
            centres[sizes.argmin()] = row(int(squares.argmax()))
            labels, squares = nearest_to(centres)
        if np.array_equal(previous, labels):
            break
    return centres, labels, squares
