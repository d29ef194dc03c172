"""Checking the arrays that callers pass."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


def as_patterns(patterns: Any, least_rows: int = 2) -> Floats:
    """Return a fresh, centred float64 copy of an (n, d) array of finite numbers.

    Nothing here depends on where the origin is, and sums of squares are exact only near it.
    """
    array = np.array(patterns, dtype=np.float64, order="C")
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(f"patterns must have shape (rows, columns), not {array.shape}")
    if len(array) < least_rows:
        raise ValueError(f"patterns needs at least {least_rows} rows, and has {len(array)}")
    if not np.isfinite(array).all():
        row, column = np.argwhere(~np.isfinite(array))[0]
        raise ValueError(f"patterns[{row}, {column}] is {array[row, column]}, not a finite number")
    array -= array.mean(axis=0)
    return array
