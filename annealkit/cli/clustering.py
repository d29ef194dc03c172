"""annealkit cluster."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import squareform

from analysis.measures import UndefinedMeasure, modified_gamma, modified_rand, silhouette
from analysis.results.csv_files import write_columns
from annealkit.cli.figures import cluster_figure
from annealkit.cli.job import Column, Job, Scores, say
from annealkit.cli.options import ClusterOptions
from annealkit.clustering.relocation.fitting import fit_kmeans
from annealkit.clustering.sinicc.criteria import WithinClusters
from annealkit.clustering.sinicc.fitting import fit_criterion
from annealkit.clustering.sinicc.problem import MOST_IN_A_SQUARE, Problem
from annealkit.clustering.square_error import cluster_centres, square_error
from annealkit.inputs.arrays import Floats, Integers, Texts, some_rows
from annealkit.inputs.dissimilarities import Matrix
from annealkit.inputs.parameters import MOST_CLUSTERS, BuiltIn, Callback
from annealkit.mapping.relaxation.fitting import relax_map

_MOST_PAIRED = 5_000  # rows for Γ and the silhouette, which take time for every pair
_MOST_MAPPED = (
    2_000  # rows in the figure, when it needs a map, which also takes time for every pair
)
_CURVES = {
    "square_error": "square error",
    "criterion": "criterion",
    "gamma": "modified Γ",
    "silhouette": "silhouette",
}

Method = Callable[[int, Callback], tuple[Integers, Scores]]  # from k to the labels and their costs
Silhouette = Callable[[Integers], float]  # of the labels of all rows


def cluster_file(options: ClusterOptions, counts: range) -> None:
    job = Job.start(options)
    criterion = options.criterion or ("dissimilarity" if job.data.is_distances else "square_error")
    with job.naming_rows():
        _cluster(job, criterion, counts)


def _cluster(job: Job[ClusterOptions], criterion: BuiltIn, counts: range) -> None:
    several, fit = len(counts) > 1, _method(job, criterion, counts[-1])
    labels, scores = {}, {}
    widths = _silhouette(job) if several else None
    with job.progress("Clustering") as callback:
        # The greatest k first, since only it can be refused for too few distinct rows.
        for done, k in enumerate(reversed(counts)):
            labels[k], own = fit(k, partial(_overall, callback, done, len(counts)))
            scores[k] = {"k": k} | own | _scores(job, labels[k], widths)
        shown = max(counts, key=lambda k: scores[k].get("silhouette") or -1)
        points, drawn, axis_labels = _plane(job)
    for k in counts:
        found = scores[k]["clusters"]
        job.report(
            scores[k], f"k = {k}: " if found == k else f"k = {k}, of which {found} are used: "
        )
    if several:
        say(f"The figure and the top of summary.json show k = {shown}, by its silhouette.")

    curves = {
        title: {k: score for k in counts if (score := scores[k][name]) is not None}
        for name, title in _CURVES.items()
        if several and name in scores[shown]
    }
    title = f"{job.options.file.name}: {scores[shown]['clusters']} clusters"
    if len(drawn) < len(labels[shown]):
        title += f", {len(drawn):,} rows shown"
    draw = partial(
        cluster_figure, points, labels[shown][drawn], job.row_names, axis_labels, title, curves
    )
    columns = {f"cluster_{k}" if several else "cluster": labels[k] for k in counts}
    results = scores[shown] | {"rows_for_gamma": min(len(labels[shown]), _MOST_PAIRED)}
    with job.writing() as folder:
        job.write_rows(folder / "clusters.csv", columns, with_features=True)
        tables = [_centres(job, labels[k], {"k": k} if several else {}) for k in counts]
        joined = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        write_columns(joined, folder / "centres.csv")
        job.draw(draw, folder / "clusters")
        by_k = {"by_k": [scores[k] for k in counts]} if several else {}
        job.write_summary(folder, results | by_k, criterion=criterion)


def _overall(callback: Callback, done: int, fits: int, share: float) -> None:
    callback((done + share) / fits)


def _method(job: Job[ClusterOptions], criterion: BuiltIn, most: int) -> Method:
    """Choose the search, and refuse options that do not go together. `most` is the greatest k."""
    data, options = job.data, job.options
    if most > min(len(data.values), MOST_CLUSTERS) and criterion != "thresholded":
        limit = f"{MOST_CLUSTERS:,}" if most > MOST_CLUSTERS else f"the {len(data.values):,} rows"
        raise ValueError(f"-k is {most}, above {limit}")
    metric = job.measuring.metric
    if criterion == "square_error" and metric != "euclidean":
        given = "distances" if data.is_distances else f"--metric {metric}"
        other = f"--criterion dissimilarity takes at most {MOST_IN_A_SQUARE:,} rows"
        if len(data.values) <= MOST_IN_A_SQUARE:
            other = "Use --criterion dissimilarity"
        raise ValueError(f"square error needs Euclidean features, not {given}. {other}")
    if options.threshold is not None and criterion != "thresholded":
        raise ValueError("--threshold applies only to --criterion thresholded")
    if options.max_size is not None and options.min_size > options.max_size:
        raise ValueError(f"--min-size is {options.min_size}, above --max-size ({options.max_size})")
    limits = (options.min_size, options.max_size)

    def by_relocation(k: int, callback: Callback) -> tuple[Integers, Scores]:
        result = fit_kmeans(
            data.values,
            k,
            effort=options.effort,
            seed=options.seed,
            n_jobs=options.n_jobs,
            callback=callback,
        )
        return result.labels, {}

    if (criterion, limits) == ("square_error", (1, None)):
        return by_relocation
    problem = Problem.of(criterion, job.measuring.rows, metric, options.threshold)

    def by_sinicc(k: int, callback: Callback) -> tuple[Integers, Scores]:
        result = fit_criterion(
            problem,
            min(k, len(data.values)),
            *limits,
            min_clusters=1 if criterion == "thresholded" else k,
            effort=options.effort,
            seed=options.seed,
            callback=callback,
        )
        costs: Scores = {} if criterion == "square_error" else {"criterion": result.cost}
        if criterion == "thresholded" and isinstance(problem.part, WithinClusters):
            costs["threshold"] = problem.threshold
        return result.labels, costs

    return by_sinicc


def _silhouette(job: Job[ClusterOptions]) -> Silhouette:
    """The silhouette under the dissimilarities that are clustered."""
    data, some = job.data, some_rows(len(job.data.values), _MOST_PAIRED)
    if job.measuring.metric in ("euclidean", "precomputed"):
        given, metric = data.among(some), job.measuring.metric
    else:  # scikit-learn lacks some metrics, and would fit others to the sample
        pairs = job.measuring.features(some).among(np.arange(len(some)))
        given, metric = squareform(pairs), "precomputed"
    return lambda labels: silhouette(given, labels[some], metric)


def _scores(job: Job[ClusterOptions], labels: Integers, widths: Silhouette | None) -> Scores:
    data, some = job.data, some_rows(len(labels), _MOST_PAIRED)
    scores: Scores = {"clusters": int(labels.max()) + 1}
    if not data.is_distances:
        scores["square_error"] = square_error(data.values, labels)
        scores["gamma"] = job.measure("gamma", modified_gamma, data.among(some), labels[some])
    if widths:
        scores["silhouette"] = job.measure("silhouette", widths, labels)
    if data.labels is not None:
        scores["rand"] = job.measure("rand", _rand, data.labels, labels)
    return scores


def _rand(known: Texts, labels: Integers) -> float:
    if np.count_nonzero(labelled := known != "") < 2:
        raise UndefinedMeasure("it needs two rows with a label")
    return modified_rand(known[labelled], labels[labelled])


def _centres(
    job: Job[ClusterOptions], labels: Integers, constant: dict[str, int]
) -> dict[str, Column]:
    """Each cluster's mean in the file's own units or, among distances, its most central member."""
    data, sizes = job.data, np.bincount(labels)
    columns: dict[str, Column] = {
        name: np.full(len(sizes), value) for name, value in constant.items()
    }
    columns |= {"cluster": np.arange(len(sizes)), "size": sizes}
    if data.is_distances:
        members = [np.flatnonzero(labels == label) for label in range(len(sizes))]
        medoids = [rows[np.nansum(data.among(rows), 0).argmin()] for rows in members]
        return columns | {"medoid": np.array(data.names, object)[medoids]}
    means = cluster_centres(data.unscaled, labels, len(sizes)).T
    names = [job.column_name(name, columns) for name in data.features]
    return columns | dict(zip(names, means, strict=True))


def _plane(job: Job[ClusterOptions]) -> tuple[Floats, Integers, list[str]]:
    """The points to draw, their rows, and the names of the axes."""
    data = job.data
    if len(data.features) <= 2 and not data.is_distances:
        note = " (standardized)" if job.options.standardize else ""
        names = [name + note for name in data.features]
        return data.values, np.arange(len(data.values)), [*names, ""]
    some = some_rows(len(data.values), _MOST_MAPPED)
    source = Matrix.of(data.among(some)) if data.is_distances else job.measuring.features(some)
    embedding = relax_map(
        source, 2, "sammon", seed=job.options.seed, n_jobs=job.options.n_jobs
    ).embedding
    return embedding, some, ["Sammon map, coordinate 1", "Sammon map, coordinate 2"]
