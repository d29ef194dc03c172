"""A whole fit: merge repeated rows, search in the columns that are used, and finish exactly."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array, sparray, spmatrix

from annealkit.clustering.lloyd import lloyd
from annealkit.clustering.regrouping.start import seeded_labels
from annealkit.clustering.relocation.fitting import NO_RUN, KMeansPartition
from annealkit.clustering.settings import Settings
from annealkit.clustering.sparse.distances import nearest_centres
from annealkit.clustering.sparse.rows import Parted, as_rows
from annealkit.clustering.sparse.search import SparseClusters
from annealkit.clustering.trials import Budget, anneal_trials, usual_trials
from annealkit.compiling.threads import Threads
from annealkit.core.annealing import Annealing, rescale
from annealkit.inputs.arrays import Floats, Integers, Reals, exact_unit, finite
from annealkit.inputs.duplicates import RowIndex, check_distinct
from annealkit.random import new_stream

_CLUSTERS_IN_A_TRIAL = 8  # whose rows are nominated, on the average
# Where clusters leave more than this share of the variance, as in text, trials gain little, and get
# only the time of so many passes over all rows.
_DIFFUSE, _PASSES_FOR_TRIALS = 0.7, 8
_VALUES_FOR_TRIALS = 3e6  # a small problem can afford more: this many, times its passes
_ITERATIONS = 2


def fit_sparse(
    given: sparray | spmatrix,
    k: int,
    settings: Settings,
    weights: Floats | None = None,
    start: Reals | None = None,
) -> KMeansPartition:
    """As `fit_kmeans`, for a sparse matrix."""
    everything = as_rows(given)
    weights = np.ones(everything.shape[0]) if weights is None else weights
    unit = exact_unit(float(np.abs(everything.data).max(initial=0)) or 1.0)
    everything.data /= unit
    all_count = bool(weights.all())
    counted = weights[weights > 0] / weights.max()
    patterns = everything if all_count else everything[weights > 0]
    rows = Parted.of(patterns)
    equal = RowIndex(rows.signatures()).groups
    n = len(equal.first)
    check_distinct(k, n, "" if all_count else " with a positive weight")

    precision = given.dtype if given.dtype == np.float32 and unit == 1 else np.float64

    def means_of(labels: Integers) -> Floats:
        totals = np.maximum(np.bincount(labels, counted, k), np.finfo(float).tiny)
        shares = csr_array(
            (counted / totals[labels], (labels, range(len(labels)))), (k, len(labels))
        )
        return np.asarray((shares @ patterns).toarray(), precision)

    with Threads(settings.n_jobs) as threads:
        labels, run = np.arange(n) % k, NO_RUN  # the answer, if k is 1 or n
        if 1 < k < n:
            rows, merged = (
                rows if equal.trivial else rows.among(equal.first),
                np.asarray(np.bincount(equal.group, counted), np.float64),
            )
            if start is None:
                labels = seeded_labels(rows.distances(), n, k, settings.generator)
            else:
                labels = nearest_centres(patterns[equal.first], start / unit, threads)[0]
            labels, run = _search(
                partial(SparseClusters, rows, merged, k=k, threads=threads),
                labels,
                partial(_budget, rows, k, settings.effort),
                settings,
            )
        centres, labels, squares = lloyd(
            means_of,
            partial(nearest_centres, patterns, threads=threads),
            lambda i: patterns[[i]].toarray()[0],
            labels[equal.group],
            _ITERATIONS,
        )
        if not all_count:
            labels = nearest_centres(everything, centres, threads)[0]
    scale = unit * unit * float(weights.max())
    error = finite(float(squares @ counted) * scale, "square error")
    rescale(run.trace, scale)
    settings.report(1.0)
    return KMeansPartition(labels, error, **vars(replace(run, cost=error)), centres=centres * unit)


def _budget(rows: Parted, k: int, effort: float, unexplained: float) -> Budget:
    """`unexplained` is the share of the rows' variance that the first descent has left."""
    n, values = rows.small.shape[0], max(rows.small.nnz, 1)
    work = min(_CLUSTERS_IN_A_TRIAL / k, 3) * n
    passes = max(_PASSES_FOR_TRIALS, _VALUES_FOR_TRIALS / values)
    share = min(passes * n / work / usual_trials(k, 1), 1) if unexplained > _DIFFUSE else 1
    return Budget(share * usual_trials(k, effort), work, most_in_a_chain=1)


def _search(
    state_of: Callable[[Integers], SparseClusters],
    labels: Integers,
    budget_for: Callable[[float], Budget],
    settings: Settings,
) -> tuple[Integers, Annealing]:
    state, report, out_of_time = state_of(labels), settings.report_search, settings.out_of_time
    state.descend(out_of_time)
    state.remember()
    budget = budget_for(state.cost() / (state.variance() or 1))
    stream = new_stream(settings.generator)
    run, best = anneal_trials(state, state.unit(), budget, stream, report, out_of_time, True)
    if best < state.cost():
        state = state_of(state.best_labels)
    state.descend(out_of_time)
    return state.labels, run
