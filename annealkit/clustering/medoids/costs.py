"""What it costs each of n objects to be served by each of m candidates, laid out for the kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annealkit.compiling.lanes import padded, zeros
from annealkit.inputs.arrays import Integers

Singles = NDArray[np.float32]

# Costs stay at or below MOST. FAR pads their rows, and a sum of millions of either is still finite.
MOST, FAR = 1e28, 1e30


class Costs(NamedTuple):
    """Both ways round, in float32. Where all objects are candidates, the two arrays are one."""

    by_candidate: Singles  # (m, padded n)
    by_object: Singles  # (n, padded m)
    places: Integers  # (m,): which of the objects each candidate is


def blank(rows: int, columns: int) -> Singles:
    """Room for costs, with at least one column of padding."""
    costs = zeros((rows, padded(columns + 1)), np.float32)
    costs[:, columns:] = FAR
    return costs
