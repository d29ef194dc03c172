"""A whole fit: check what was asked, and hand it to the search that suits the criterion."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from operator import attrgetter
from typing import Any, TypeVar

import numpy as np

from annealkit.clustering.by_shape import fit_by_shape
from annealkit.clustering.criteria.general import General
from annealkit.clustering.criteria.own import Incremental, Total
from annealkit.clustering.criteria.problem import Problem, count_objects
from annealkit.clustering.limited.fitting import fit_limited
from annealkit.clustering.medoids.fitting import MedoidPartition, fit_medoids
from annealkit.clustering.settings import Settings
from annealkit.clustering.sizes import Sizes, Start, checked_start
from annealkit.clustering.square_error import cluster_centres
from annealkit.compiling import compiling_ahead
from annealkit.core.annealing import Annealing, rescale
from annealkit.inputs.arrays import Integers, Reals, checked_patterns, finite
from annealkit.inputs.duplicates import check_distinct, count_distinct, groups_from
from annealkit.inputs.parameters import BuiltIn, Callback, Metric, Search, Threshold

CriterionLike = BuiltIn | Total | Incremental
Run = TypeVar("Run", bound=Annealing)

_WITH_A_METRIC = ("medoids", "dissimilarity", "thresholded")


@dataclass(frozen=True)
class Clustered(Annealing):
    """The best labelling, and whatever else its criterion defines."""

    labels: Integers
    centres: Reals | None = None
    medoids: MedoidPartition | None = None
    threshold: float | None = None


def fit_criterion(
    criterion: CriterionLike,
    data: Any,
    k: int,
    min_size: int = 1,
    max_size: int | None = None,
    *,
    metric: Metric = "euclidean",
    threshold: Threshold | None = None,
    min_clusters: int = 1,
    init: Start | None = None,
    n_init: int | None = None,
    effort: float = 1.0,
    search: Search = "trials",
    seed: int | np.random.Generator | None = None,
    n_jobs: int | None = None,
    callback: Callback | None = None,
) -> Clustered:
    """Do the work of `CriterionClustering.fit`, which documents it."""
    _check_together(criterion, metric, threshold, search)
    if (n := count_objects(data, metric)) == 0:
        raise ValueError("there are no objects to cluster")
    limits, given = Sizes.checked(n, k, min_size, max_size, min_clusters), checked_start(init, n, k)
    generator, report = np.random.default_rng(seed), callback or (lambda _: None)

    def best_run(fit: Callable[..., Run], *arguments: object, **options: object) -> Run:
        runs: list[Run] = []
        for _ in range(n_init or 1):
            options["start"] = None if init is None else limits.completed(given, k, generator)
            options["callback"] = lambda share: report((len(runs) + share) / (n_init or 1))
            runs.append(fit(*arguments, k, limits, effort=effort, seed=generator, **options))
        return min(runs, key=attrgetter("cost"))

    if criterion == "medoids":
        served = best_run(fit_medoids, data, metric)
        return Clustered(*_run_of(served), served.labels, medoids=served)
    if criterion == "square_error" and search == "trials":
        patterns = checked_patterns(data, 1)
        if init is None and min_clusters > 1:
            check_distinct(min_clusters, count_distinct(patterns, min_clusters))
        if min_clusters == k and not limits.could_bind(n) and init is None and n_init is None:
            settings = Settings.of(effort, generator, n_jobs, callback=callback)
            divided = fit_by_shape(patterns, k, settings)  # which spares a copy of the rows
        else:
            divided = best_run(fit_limited, patterns, n_jobs=n_jobs)
        return Clustered(*_run_of(divided), divided.labels, divided.centres)

    problem = Problem.of(criterion, data, metric, threshold, k, limits)
    general = General(problem, k, limits, given, n_init, effort, generator, report)
    if search == "sinicc":
        found = general.by_sinicc()
    else:
        name = criterion if isinstance(criterion, str) else None
        with compiling_ahead(None if problem.plain else partial(_rehearse_sinicc, name)):
            found = general.by_trials()
    report(1.0)
    labels = _numbered_in_order(found.labels) if problem.built_in else found.labels
    unit, centres = problem.part.unit, None
    if criterion == "square_error":
        centres = cluster_centres(checked_patterns(data, 1), labels, labels.max() + 1)
    return Clustered(
        finite(found.cost * unit, "criterion"),
        found.chains,
        found.proposals,
        found.stop_reason,
        rescale(found.trace, unit),
        labels,
        centres,
        threshold=problem.threshold if criterion == "thresholded" else None,
    )


def _rehearse_sinicc(criterion: BuiltIn | None) -> None:
    """Use the loop with which the trials end. That of one `Incremental` serves for all."""
    constant = Incremental(lambda data, labels: 0.0, lambda state, i, label: 0.0)
    rows = np.arange(8.0).reshape(4, 2)
    fit_criterion(criterion or constant, rows, 2, n_init=1, search="sinicc", seed=0)


def _check_together(
    criterion: CriterionLike, metric: Metric, threshold: Threshold | None, search: Search
) -> None:
    if threshold is not None and criterion != "thresholded":
        raise ValueError('threshold applies only to the criterion "thresholded"')
    if metric != "euclidean" and criterion not in _WITH_A_METRIC:
        raise ValueError(f"metric applies only to the criteria {', '.join(_WITH_A_METRIC)}")
    if search == "sinicc" and criterion == "medoids":
        raise ValueError('search="sinicc" moves single objects, and so cannot choose medoids')


def _run_of(run: Annealing) -> tuple[Any, Any, Any, Any, Any]:
    return attrgetter(*(field.name for field in fields(Annealing)))(run)


def _numbered_in_order(labels: Integers) -> Integers:
    _, first, codes = np.unique(labels, return_index=True, return_inverse=True)
    return groups_from(first[codes]).group
