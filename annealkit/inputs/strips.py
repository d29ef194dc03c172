"""SciPy's condensed form, filled without a square matrix."""

from collections.abc import Iterable

import numpy as np

from annealkit.inputs.arrays import Floats


def condensed_from(strips: Iterable[Floats], n: int) -> Floats:
    """Each strip is the next few rows of an n × n matrix, from its first row's diagonal on."""
    values, done = np.empty(n * (n - 1) // 2), 0
    for strip in strips:
        for skipped, row in enumerate(strip, start=1):
            values[done : done + len(row) - skipped] = row[skipped:]
            done += len(row) - skipped
    return values
