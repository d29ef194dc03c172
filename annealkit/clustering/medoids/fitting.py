"""A whole fit: read the dissimilarities, search, and recompute the cost in float64."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from annealkit.clustering.counts import LASTING_SHARE, CountSearch, check_count
from annealkit.clustering.medoids.centres import medoid_of, members_of
from annealkit.clustering.medoids.limited import Assigned, Limited, anneal_limited
from annealkit.clustering.medoids.sampling import PAIRS, Sampling
from annealkit.clustering.medoids.search import anneal_medoids, spread_start
from annealkit.clustering.medoids.serving import Served
from annealkit.clustering.medoids.sources import Computed, Source, Stored, all_between, strips
from annealkit.clustering.sizes import Sizes
from annealkit.core.annealing import Annealing, rescale
from annealkit.inputs.arrays import Floats, Integers, checked_patterns, finite, some_rows
from annealkit.inputs.dissimilarities import Features, against_fitted
from annealkit.inputs.duplicates import RowIndex, check_distinct
from annealkit.inputs.errors import ObjectError
from annealkit.inputs.parameters import Callback, Metric
from annealkit.random import new_stream

_ONLY_STAGE, _ONE_OF_SEVERAL = 0.95, 0.5  # shares of the progress that is still to be reported
_DIGITS = 9  # in which two objects' dissimilarities to others must agree, for them to be alike
_SLACK = 1e-6  # of the greatest dissimilarity: how far below 0 float32 can round one
_WITNESSES = 64  # objects that help to tell two others apart


@dataclass(frozen=True)
class MedoidPartition(Annealing):
    """Medoids, each object's cluster, and the annealing that found them."""

    labels: Integers
    medoids: Integers  # medoids[j] is an object of cluster j
    features: Features | None  # the medoids' rows under the fitted metric, unless precomputed


def fit_medoids(
    data: ArrayLike,
    metric: Metric,
    k: int,
    limits: Sizes,
    *,
    start: Integers | None = None,
    effort: float = 1.0,
    seed: int | np.random.Generator | None = None,
    callback: Callback | None = None,
) -> MedoidPartition:
    """Minimise the sum of dissimilarities to the medoids of at most k clusters, within `limits`.

    `data` holds rows of features, or a square or condensed matrix if the metric is "precomputed".
    The result costs no more than `start`, a complete labelling within the limits. More than 5,000
    clusters are refused.

    >>> found = fit_medoids([[0], [1], [3], [8], [9], [11]], "cityblock", 2, Sizes(1, 6, 1), seed=0)
    >>> found.medoids.tolist(), found.labels.tolist(), round(found.cost, 9)
    ([1, 4], [0, 0, 0, 1, 1, 1], 6.0)

    Resende and Werneck, "A fast swap-based local search procedure for location problems",
    Annals of Operations Research, doi:10.1007/s10479-006-0154-0.
    """
    features = None
    if metric != "precomputed":
        features = Features.of(checked_patterns(data, least_rows=1), metric)
    source = Stored.of(data) if features is None else Computed(features)
    limits = Sizes.checked(len(source), k, *limits)
    counts = limits.counts(len(source), k)
    check_count(counts[-1], "the search for medoids")
    fit = _Fit(source, limits, effort, np.random.default_rng(seed), callback)
    given = None if start is None else _medoids_of(source, start)
    found, run = fit.search(counts, given)
    medoids, labels = found.medoids, found.labels
    cost = finite(found.cost * source.unit, "sum of dissimilarities")
    rescale(run.trace, source.unit)
    fit.report(1.0)
    return MedoidPartition(
        **vars(replace(run, cost=cost)),
        labels=labels,
        medoids=medoids,
        features=None if features is None else replace(features, rows=features.rows[medoids]),
    )


def nearest_medoids(fitted: MedoidPartition, data: ArrayLike) -> Integers:
    """Label m new rows, or after a precomputed fit their (m, n) dissimilarities to its objects."""
    given, features = np.asarray(data, np.float64), fitted.features
    columns = len(fitted.labels) if features is None else features.rows.shape[1]
    if given.ndim != 2 or given.shape[1] != columns:
        raise ValueError(f"the data must have {columns} columns, and have the shape {given.shape}")
    if features is None:
        return _nearest_in(given[:, fitted.medoids], fitted.medoids)
    return nearest_rows(features, fitted.medoids, given)


def nearest_rows(features: Features, medoids: Integers, given: Floats) -> Integers:
    """Label new rows by the nearest of `features`, which were the fitted rows `medoids`."""
    rows, k = features.prepared(checked_patterns(given, least_rows=0)), len(features)
    labels = np.empty(len(rows), np.int64)
    for strip in strips(len(rows), k):
        try:  # numbered from k, so that no new row is taken for a medoid
            values = features.between(rows[strip], np.arange(k), k + strip.start)
        except ObjectError as error:
            row, label = error.objects
            raise against_fitted(error, row - k, int(medoids[label])) from None
        labels[strip] = values.argmin(axis=1)
    return labels


def _nearest_in(values: Floats, medoids: Integers) -> Integers:
    slack = _SLACK * np.max(values, initial=0, where=np.isfinite(values))
    if not (usable := np.isfinite(values) & (values >= -slack)).all():
        row, label = np.argwhere(~usable)[0]
        raise ValueError(
            f"the dissimilarity in row {row}, column {medoids[label]} is {values[row, label]}, "
            "and must be finite and not negative"
        )
    return values.argmin(axis=1)


@dataclass
class _Fit:
    source: Source
    limits: Sizes
    effort: float
    generator: np.random.Generator
    callback: Callback | None
    done: float = 0.0  # the progress last reported

    def search(self, counts: range, given: Integers | None) -> tuple[Served | Assigned, Annealing]:
        """Search without the limits, and only if the result breaks them, within them."""
        free, run = self._free(counts[-1], given)
        fewest = free
        if free.cost == 0:
            fewest = Served.by(self.source, _distinct(self.source, free.medoids, counts[-1]))
            check_distinct(self.limits.fewest, len(fewest.medoids))
        if self._allowed(fewest):
            return fewest, run

        state = Limited(self.source, self.limits, self.generator)

        def annealed(start: Assigned) -> tuple[Assigned, Annealing]:
            return anneal_limited(state, start, self.effort, self._stage())

        removal = float(np.bincount(free.labels, free.second - free.first).min())
        floor = free.cost + LASTING_SHARE * removal
        search = CountSearch(counts, self.limits.least, floor, state.closed, state.opened, annealed)
        best, run = search.run(state.settle(free.medoids))
        if given is not None and (from_given := state.settle(given)).cost < best.cost:
            return search.run(from_given)
        return best, run

    def report(self, done: float) -> None:
        self.done = done
        if self.callback:
            self.callback(done)

    def _stage(self) -> Callback:
        """Reports for the next search. How many will follow is unknown, so each leaves a share."""
        n, first = len(self.source), self.done
        last = self.limits.least == 1 and self.limits.most >= n
        span = (1 - first) * (_ONLY_STAGE if last else _ONE_OF_SEVERAL)
        return lambda share: self.report(first + span * share)

    def _allowed(self, served: Served) -> bool:
        sizes = np.bincount(served.labels)
        return bool(self.limits.least <= sizes.min() and sizes.max() <= self.limits.most)

    def _free(self, count: int, start: Integers | None) -> tuple[Served, Annealing]:
        """Search with no limits on sizes."""
        source, n, report = self.source, len(self.source), self._stage()
        if start is not None:
            others = np.delete(np.arange(n), start)
            start = np.append(start, self.generator.choice(others, count - len(start), False))
        if isinstance(source, Stored) or n * n <= PAIRS:
            stream = new_stream(self.generator)
            start = spread_start(source.costs, count, stream) if start is None else start
            medoids, run = anneal_medoids(source.costs, start, self.effort, stream, report)
        else:
            medoids, run = Sampling(source, self.generator).search(
                count, start, self.effort, report
            )
        return Served.by(source, np.sort(medoids)), run


def _medoids_of(source: Source, labels: Integers) -> Integers:
    clusters = members_of(labels, int(labels.max()) + 1)
    return np.array([medoid_of(source, members) for members in clusters if len(members)])


def _distinct(source: Source, medoids: Integers, count: int) -> Integers:
    """For medoids that cost nothing: up to `count` that serve as well, of which no two are alike.

    Objects at 0 from each other can still differ, unless the dissimilarity is a metric.
    """
    n = len(source)
    witnesses = np.union1d(medoids, some_rows(n, _WITNESSES))
    views = all_between(source, np.arange(n), witnesses)
    alike = RowIndex(np.asarray(views / (views.max() or 1), np.float64).round(_DIGITS)).groups
    used, firsts = np.unique(alike.group[medoids], return_index=True)
    return np.sort(np.append(medoids[firsts], np.delete(alike.first, used))[:count])
