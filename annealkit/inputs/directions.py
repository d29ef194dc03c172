"""Rows of length 1, between which a cosine or correlation distance is half a squared distance."""

import numpy as np
from scipy.sparse import csr_array

from annealkit.inputs.arrays import Floats
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.products import squared_lengths
from annealkit.inputs.sparse_rows import Rows, extremes, with_values


def directions(rows: Rows, metric: str) -> Rows:
    """Scale each row to length 1, after taking away its mean if the metric is "correlation".

    A sparse row that is mostly 0 keeps its mean, for `Vectors` to allow for.
    """
    centred = metric == "correlation"
    low, high = extremes(rows, axis=1)
    if (flat := (low == high) & (centred | (high == 0))).any():
        raise ObjectError(
            f"row {{0}} is {'constant' if centred else 'all zeros'}, so it has no {metric} "
            "distance to any other",
            int(flat.argmax()),
        )
    # Powers of two, which round nothing, keep the squares from overflowing or vanishing.
    rows = _divided(rows, np.ldexp(0.5, np.frexp(np.maximum(high, -low))[1]))
    if centred:
        rows = _less_means(rows)
    return _divided(rows, np.sqrt(squared_lengths(rows, centred and isinstance(rows, csr_array))))


def _divided(rows: Rows, divisors: Floats) -> Rows:
    if isinstance(rows, np.ndarray):
        return np.divide(rows, divisors[:, None], order="C")
    return with_values(rows, rows.data / divisors.repeat(np.diff(rows.indptr)))


def _less_means(rows: Rows) -> Rows:
    if isinstance(rows, np.ndarray):
        return np.asarray(rows - rows.mean(axis=1, keepdims=True))
    # Only in a row that is over half full can the mean outweigh the spread.
    width = rows.shape[1]
    means = np.where(2 * np.diff(rows.indptr) > width, rows.sum(axis=1) / width, 0)
    return rows - csr_array(means[:, None]) @ csr_array(np.ones((1, width)))
