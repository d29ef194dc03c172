"""Square error, by whichever search suits the rows: sparse, wide, or neither."""

from typing import TypeAlias

import numpy as np
from scipy.sparse import issparse, sparray, spmatrix

from annealkit.clustering.relocation.fitting import KMeansPartition, fit_kmeans
from annealkit.clustering.relocation.nearest import nearest_in_any_unit
from annealkit.clustering.relocation.search import WIDE
from annealkit.clustering.settings import Settings
from annealkit.clustering.sparse.distances import nearest_centres, squared_distances
from annealkit.clustering.sparse.fitting import fit_sparse
from annealkit.clustering.sparse.rows import as_rows
from annealkit.clustering.wide.fitting import fit_wide, is_wide
from annealkit.clustering.wide.nearest import Check, distances_wide, labels_wide, nearest_wide
from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats, Integers, Reals

Rows: TypeAlias = Reals | sparray | spmatrix

# With many centres, matrix products find the nearest sooner even on rows that are not wide.
_NEARLY_WIDE, _MANY_CENTRES = 32, 100


def fit_by_shape(
    rows: Rows,
    k: int,
    settings: Settings,
    weights: Floats | None = None,
    start: Reals | None = None,
) -> KMeansPartition:
    """Do the work of `AnnealedKMeans.fit`, which documents it, without loading scikit-learn."""
    n, columns = rows.shape
    fit = fit_sparse if issparse(rows) else fit_wide if is_wide(n, columns, k) else fit_kmeans
    return fit(rows, k, settings, weights, start)


def nearest_by_shape(rows: Rows, centres: Reals, n_jobs: int | None) -> tuple[Integers, Floats]:
    """Return each row's nearest centre, and its squared distance."""
    if issparse(rows):
        with Threads(n_jobs) as threads:
            return nearest_centres(as_rows(rows), centres, threads)
    return (nearest_wide if _by_products(rows, centres) else nearest_in_any_unit)(
        rows, centres, n_jobs
    )


def labels_by_shape(
    rows: Rows, centres: Reals, n_jobs: int | None, check_finite: Check | None = None
) -> Integers:
    """The same centres, which on wide rows are found sooner than their distances."""
    if _by_products(rows, centres):
        return labels_wide(rows, centres, n_jobs, check_finite)
    if check_finite:
        check_finite(rows)
    return nearest_by_shape(rows, centres, n_jobs)[0]


def _by_products(rows: Rows, centres: Reals) -> bool:
    least = _NEARLY_WIDE if len(centres) >= _MANY_CENTRES else WIDE
    return not issparse(rows) and rows.shape[1] >= least


def distances_by_shape(rows: Rows, centres: Reals, n_jobs: int | None) -> Reals:
    """Return each row's distance to each centre, at the rows' precision."""
    if not issparse(rows):
        return distances_wide(rows, centres, n_jobs)
    with Threads(n_jobs) as threads:
        squares = squared_distances(as_rows(rows), centres, threads)
    return np.sqrt(squares, out=squares).astype(rows.dtype, copy=False)
