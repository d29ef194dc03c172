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
from annealkit.clustering.criteria.fitting import Clustered, fit_criterion
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.square_error import cluster_centres, square_error
from annealkit.compiling import compiling_ahead
from annealkit.inputs.arrays import Floats, Integers, Texts, some_rows
from annealkit.inputs.dissimilarities import Matrix
from annealkit.inputs.parameters import MOST_CLUSTERS, BuiltIn, Callback
from annealkit.mapping.relaxation.fitting import rehearse_map, relax_map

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

Silhouette = Callable[[Integers], float]  # of the labels of all rows


def cluster_file(options: ClusterOptions, counts: range) -> None:
    job = Job.start(options)
    criterion = options.criterion or (
        "square_error" if job.measuring.metric == "euclidean" else "medoids"
    )
    with job.naming_rows():
        _cluster(job, criterion, counts)


def _cluster(job: Job[ClusterOptions], criterion: BuiltIn, counts: range) -> None:
    _check(job, criterion, counts)
    several, fits, scores = len(counts) > 1, {}, {}
    widths = _silhouette(job) if several else None
    rehearsal = rehearse_map if _needs_a_map(job) else None
    with job.progress("Clustering") as callback, compiling_ahead(rehearsal):
        # The greatest k first, since only it can be refused for too few distinct rows.
        for done, k in enumerate(reversed(counts)):
            fits[k] = _fit(job, criterion, k, partial(_overall, callback, done, len(counts)))
            scores[k] = {"k": k} | _costs(fits[k]) | _scores(job, fits[k].labels, widths)
        labels = {k: fit.labels for k, fit in fits.items()}
        shown = max(counts, key=lambda k: scores[k].get("silhouette") or -1)
        points, drawn, axis_labels = _plane(job)
    for k in counts:
        found = scores[k]["clusters"]
        job.report(
            scores[k], f"k = {k}: " if found == k else f"k = {k}, of which {found} are used: "
        )
    if criterion == "thresholded" and not several and scores[shown]["clusters"] == shown > 1:
        say(f"All {shown} clusters are used, so a greater -k may find more.")
    if several:
        advice = _at_an_end(shown, counts, scores)
        say(f"The figure and the top of summary.json show k = {shown}, by its silhouette.{advice}")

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
        tables = [_centres(job, fits[k], {"k": k} if several else {}) for k in counts]
        joined = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        write_columns(joined, folder / "centres.csv")
        job.draw(draw, folder / "clusters")
        by_k = {"by_k": [scores[k] for k in counts]} if several else {}
        job.write_summary(folder, results | by_k, criterion=criterion)


def _at_an_end(best: int, counts: range, scores: dict[int, Scores]) -> str:
    """Say if a k beyond the range could be better. One cluster has no silhouette."""
    if best == counts[-1] == scores[best]["clusters"]:
        return " That is the end of the range, so a greater k may be better."
    if best == counts[0] > 2:
        return " That is the lower end of the range, so a smaller k may be better."
    if best == 2:
        return " That is the end of the range that it can judge, since one cluster has none."
    return ""


def _overall(callback: Callback, done: int, fits: int, share: float) -> None:
    callback((done + share) / fits)


def _check(job: Job[ClusterOptions], criterion: BuiltIn, counts: range) -> None:
    """Refuse options that do not go together, in the command's own words."""
    data, options, metric, most = job.data, job.options, job.measuring.metric, counts[-1]
    if most > min(len(data.values), MOST_CLUSTERS) and criterion != "thresholded":
        limit = f"{MOST_CLUSTERS:,}" if most > MOST_CLUSTERS else f"the {len(data.values):,} rows"
        raise ValueError(f"-k is {most}, above {limit}")
    if criterion == "square_error" and metric != "euclidean":
        given = "distances" if data.is_distances else f"--metric {metric}"
        raise ValueError(
            f"square error needs Euclidean features, not {given}. Use --criterion medoids"
        )
    if options.threshold is not None and criterion != "thresholded":
        raise ValueError("--threshold applies only to --criterion thresholded")
    if options.max_size is not None and options.min_size > options.max_size:
        raise ValueError(f"--min-size is {options.min_size}, above --max-size ({options.max_size})")
    n, free = len(data.values), criterion == "thresholded"
    possible = Sizes(options.min_size, options.max_size or n, 1).counts(n, n)
    if possible and (counts[0] < possible[0] or (most > possible[-1] and not free)):
        impossible = counts[0] if counts[0] < possible[0] else most
        raise ValueError(
            f"the size limits cannot be met: {n:,} rows do not divide into {impossible} clusters of "
            f"such sizes. They allow -k {possible[0]}..{possible[-1]}"
        )


def _fit(job: Job[ClusterOptions], criterion: BuiltIn, k: int, callback: Callback) -> Clustered:
    options = job.options
    return fit_criterion(
        criterion,
        job.measuring.rows,
        min(k, len(job.data.values)),
        options.min_size,
        options.max_size,
        metric=job.measuring.metric,
        threshold=options.threshold,
        min_clusters=1 if criterion == "thresholded" else k,
        effort=options.effort,
        seed=options.seed,
        n_jobs=options.n_jobs,
        callback=callback,
    )


def _costs(fit: Clustered) -> Scores:
    """The criterion's value, unless it is the square error, and its threshold."""
    costs: Scores = {"criterion": fit.cost} if fit.centres is None else {}
    return costs if fit.threshold is None else costs | {"threshold": fit.threshold}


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
    job: Job[ClusterOptions], fit: Clustered, constant: dict[str, int]
) -> dict[str, Column]:
    """Each cluster's most central member, if that counts, and its mean in the file's own units."""
    data, labels, sizes = job.data, fit.labels, np.bincount(fit.labels)
    columns: dict[str, Column] = {
        name: np.full(len(sizes), value) for name, value in constant.items()
    }
    columns |= {"cluster": np.arange(len(sizes)), "size": sizes}
    if fit.medoids:
        columns["medoid"] = np.array(
            [job.row_name(i) for i in fit.medoids.medoids.tolist()], object
        )
    elif data.is_distances:
        members = [np.flatnonzero(labels == label) for label in range(len(sizes))]
        medoids = [rows[np.nansum(data.among(rows), 0).argmin()] for rows in members]
        columns["medoid"] = np.array([job.row_name(i) for i in medoids], object)
    if data.is_distances:
        return columns
    means = cluster_centres(data.unscaled, labels, len(sizes)).T
    names = [job.column_name(name, columns) for name in data.features]
    return columns | dict(zip(names, means, strict=True))


def _needs_a_map(job: Job[ClusterOptions]) -> bool:
    return len(job.data.features) > 2 or job.data.is_distances


def _plane(job: Job[ClusterOptions]) -> tuple[Floats, Integers, list[str]]:
    """The points to draw, their rows, and the names of the axes."""
    data = job.data
    if not _needs_a_map(job):
        note = " (standardized)" if job.options.standardize else ""
        names = [name + note for name in data.features]
        return data.values, np.arange(len(data.values)), [*names, ""]
    some = some_rows(len(data.values), _MOST_MAPPED)
    source = Matrix.of(data.among(some)) if data.is_distances else job.measuring.features(some)
    embedding = relax_map(
        source, 2, "sammon", seed=job.options.seed, n_jobs=job.options.n_jobs
    ).embedding
    return embedding, some, ["Sammon map, coordinate 1", "Sammon map, coordinate 2"]
