"""Square error, by whichever search suits the rows: sparse, wide, or neither."""

from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse, sparray, spmatrix
from scipy.spatial.distance import cdist

from annealkit.clustering.relocation.fitting import KMeansPartition, fit_kmeans
from annealkit.clustering.relocation.nearest import in_one_unit, nearest_in_any_unit
from annealkit.clustering.sparse.distances import nearest_centres, squared_distances
from annealkit.clustering.sparse.fitting import as_rows, fit_sparse
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.inputs.parameters import Callback

Rows: TypeAlias = Reals | sparray | spmatrix


def fit_by_shape(
    rows: Rows,
    k: int,
    weights: Floats | None = None,
    *,
    start: Reals | None = None,
    effort: float = 1.0,
    seed: int | np.random.Generator | None = None,
    n_jobs: int | None = None,
    time_limit: float | None = None,
    callback: Callback | None = None,
) -> KMeansPartition:
    """Do the work of `AnnealedKMeans.fit`, which documents it, without loading scikit-learn."""
    fit = fit_sparse if issparse(rows) else fit_kmeans
    return fit(
        rows,
        k,
        weights,
        start=start,
        effort=effort,
        seed=seed,
        n_jobs=n_jobs,
        time_limit=time_limit,
        callback=callback,
    )


def nearest_by_shape(rows: Rows, centres: Reals, n_jobs: int | None) -> tuple[Integers, Floats]:
    """Return each row's nearest centre, and its squared distance."""
    if not issparse(rows):
        return nearest_in_any_unit(rows, centres, n_jobs)
    with Threads(n_jobs) as threads:
        return nearest_centres(as_rows(rows), centres, threads)


def distances_by_shape(rows: Rows, centres: Reals, n_jobs: int | None) -> Reals:
    """Return each row's distance to each centre, at the rows' precision."""
    if not issparse(rows):
        scaled, centres, unit = in_one_unit(rows, centres)
        return (cdist(scaled, centres) * unit).astype(rows.dtype, copy=False)
    with Threads(n_jobs) as threads:
        squares = squared_distances(as_rows(rows), centres, threads)
    return np.sqrt(squares, out=squares).astype(rows.dtype, copy=False)
