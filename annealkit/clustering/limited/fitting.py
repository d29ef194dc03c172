"""A whole fit: k-means without limits, and the search under them if that breaks one."""

from dataclasses import replace

import numpy as np

from annealkit.clustering.by_shape import fit_by_shape
from annealkit.clustering.counts import LASTING_SHARE, check_count
from annealkit.clustering.limited.move import mergers
from annealkit.clustering.limited.search import Search
from annealkit.clustering.relocation.fitting import KMeansPartition
from annealkit.clustering.settings import Settings
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.square_error import cluster_centres, square_error
from annealkit.compiling import compiling_ahead
from annealkit.core.annealing import rescale
from annealkit.inputs.arrays import Floats, Integers, Standardiser, exact_unit, finite, in_unit
from annealkit.inputs.duplicates import RowIndex
from annealkit.inputs.parameters import Callback

# Of the progress that is reported. The rest stands for the finish.
_FREE_SHARE, _SEARCH_SHARE = 0.2, 0.7


def fit_limited(
    patterns: Floats,
    k: int,
    limits: Sizes,
    *,
    start: Integers | None = None,
    effort: float = 1.0,
    seed: int | np.random.Generator | None = None,
    n_jobs: int | None = None,
    callback: Callback | None = None,
) -> KMeansPartition:
    """Divide the patterns into at most k clusters within `limits`, at a low square error.

    The labels count from 0 with none unused, and are the best assignment for the centres. Where the
    result of `fit_by_shape` keeps the limits, it is returned. `start` is a labelling within them,
    and the result costs no more than it. Under limits, more than 5,000 clusters are refused.

    >>> patterns = np.array([[0.0], [1.0], [2.0], [9.0]])
    >>> fit_limited(patterns, 2, Sizes(least=2, most=2, fewest=1), seed=0).square_error
    25.0
    """
    generator, progress = np.random.default_rng(seed), _Progress(callback)
    counts = limits.counts(len(patterns), k)
    if limits.could_bind(len(patterns)):
        check_count(counts[-1], "square error under size limits")
    standardiser = Standardiser.of(patterns)
    rows = standardiser.apply(patterns)
    distinct = len(RowIndex(rows).groups.first)
    search = Search(rows, limits, effort, generator, progress.of_search)

    def searched(labels: Integers, count: int) -> KMeansPartition:
        """Start from the means of `labels`, and from random rows for the rest of `count`."""
        centres = cluster_centres(rows, labels, labels.max() + 1)
        centres = np.vstack([centres, generator.choice(rows, count - len(centres))])
        found, run = search.run(centres, counts, _floor(rows, free.labels))
        labels, centres = search.finish(found)
        error = finite(error_of(labels), "square error")
        rescale(run.trace, standardiser.scale * standardiser.scale)
        centres = centres * standardiser.scale + standardiser.centre
        return KMeansPartition(labels, error, **vars(replace(run, cost=error)), centres=centres)

    def error_of(labels: Integers) -> float:
        unit = exact_unit(standardiser.scale)
        return square_error(in_unit(patterns, unit), labels) * unit * unit

    with compiling_ahead(_rehearse if limits.could_bind(len(patterns)) else None):
        settings = Settings.of(effort, generator, n_jobs, callback=progress.of_free_fit)
        fit = free = fit_by_shape(patterns, min(counts[-1], distinct), settings)
    if not limits.hold(fit.labels):
        fit = searched(fit.labels, counts[-1])
    if start is not None:
        used, start = np.unique(start, return_inverse=True)
        if square_error(rows, start) < square_error(rows, fit.labels):
            fit = searched(start, len(used))
    progress.reach(1.0)
    return fit


def _rehearse() -> None:
    """Use the kernels of the search under limits."""
    generator, limits = np.random.default_rng(0), Sizes(least=10, most=10, fewest=3)
    rows = generator.normal(size=(30, 2))
    search = Search(rows, limits, 1.0, generator, lambda _: None)
    search.finish(search.run(rows[:3].copy(), limits.counts(len(rows), 3), 0.0)[0])


def _floor(rows: Floats, labels: Integers) -> float:
    """About the least error of fewer clusters than these, which were found without limits."""
    error, sizes = square_error(rows, labels), np.bincount(labels).astype(np.float64)
    costs, _ = mergers(cluster_centres(rows, labels, len(sizes)), sizes)
    return error + LASTING_SHARE * float(costs.min()) if error else 0.0


class _Progress:
    """Reports a share that never falls, although the search may run again for another count."""

    def __init__(self, callback: Callback | None) -> None:
        self._callback, self._share = callback, 0.0

    def of_free_fit(self, share: float) -> None:
        self.reach(_FREE_SHARE * share)

    def of_search(self, share: float) -> None:
        self.reach(_FREE_SHARE + _SEARCH_SHARE * share)

    def reach(self, share: float) -> None:
        self._share = max(self._share, share)
        if self._callback:
            self._callback(self._share)
