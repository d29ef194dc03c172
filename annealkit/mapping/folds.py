"""Pair weights under cross-validation, which cuts a fit parameter's rows but not its columns."""

import numpy as np
from numpy.typing import ArrayLike


def own_columns(weights: ArrayLike, n: int) -> ArrayLike:
    """If `weights` is n rows of a larger square matrix, keep the columns of the same objects.

    A data frame's labels tell which those are. In an array, only a diagonal of zeros can.
    """
    shape = np.shape(weights)
    if len(shape) != 2 or not n == shape[0] < shape[1]:
        return weights
    array = np.asarray(weights)
    if hasattr(weights, "index") and hasattr(weights, "columns") and weights.columns.is_unique:
        columns = weights.columns.get_indexer(weights.index)
        if columns.min() >= 0:
            return array[:, columns]
    rows, columns = np.nonzero(array == 0)
    if np.array_equal(rows, np.arange(n)) and len(np.unique(columns)) == n:
        return array[:, columns]
    raise ValueError(
        f"pair_weights has the shape {shape}, and must be square or condensed. If cross-validation "
        "has cut its rows, give it as a DataFrame whose index and columns have the same labels"
    )
