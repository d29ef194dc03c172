"""annealkit cluster."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from threading import Event

import numpy as np
from scipy.spatial.distance import squareform

from analysis.measures import UndefinedMeasure, modified_gamma, modified_rand, silhouette
from analysis.results.csv_files import write_columns
from annealkit.cli.explaining import MEANINGS
from annealkit.cli.figures.colouring import Groups
from annealkit.cli.figures.page import write_page
from annealkit.cli.figures.plates import cluster_figure
from annealkit.cli.fitting import Fitting, Scores
from annealkit.cli.job import Column, say
from annealkit.cli.options import ClusterOptions
from annealkit.cli.plane import needs_a_map, plane
from annealkit.clustering.criteria.fitting import Clustered, fit_criterion
from annealkit.clustering.sizes import Sizes
from annealkit.clustering.square_error import cluster_centres, square_error
from annealkit.clustering.wide.products import product_threads
from annealkit.compiling import compiling_ahead
from annealkit.inputs.arrays import Integers, finite, some_rows
from annealkit.inputs.parameters import MOST_CLUSTERS, BuiltIn, Callback
from annealkit.mapping.relaxation.fitting import rehearse_map

_MOST_PAIRED = 5_000  # rows for Γ and the silhouette, which take time for every pair
_CURVES = {
    "square_error": "square error",
    "criterion": "criterion",
    "gamma": "modified Γ",
    "silhouette": "silhouette",
}

Job = Fitting[ClusterOptions]
Silhouette = Callable[[Integers], float]  # of the labels of all rows


def cluster_file(options: ClusterOptions, counts: range) -> None:
    job: Job = Fitting.start(options)
    criterion = options.criterion or (
        "square_error" if job.measuring.metric == "euclidean" else "medoids"
    )
    with job.naming_rows():
        _cluster(job, criterion, counts)


def _cluster(job: Job, criterion: BuiltIn, counts: range) -> None:
    _check(job, criterion, counts)
    several = len(counts) > 1
    rehearsal = rehearse_map if needs_a_map(job.data) else None
    with job.progress("Clustering") as callback, compiling_ahead(rehearsal):
        fits = _fit_each(job, criterion, counts, callback)
        widths = _silhouette(job) if several else None
        scores = {
            k: {"k": k} | _costs(fits[k]) | _scores(job, fits[k].labels, widths) for k in counts
        }
        shown = max(counts, key=lambda k: scores[k].get("silhouette") or -1)
        scatter = plane(job)
    notes = _explained(job, criterion, counts, scores, shown)
    say("\n".join(notes))

    curves = {
        title: {k: score for k in counts if (score := scores[k][name]) is not None}
        for name, title in _CURVES.items()
        if several and name in scores[shown]
    }
    title = f"{job.options.file.name}: {scores[shown]['clusters']} clusters"
    names = {k: f"cluster_{k}" if several else "cluster" for k in counts}
    columns = {names[k]: fits[k].labels for k in counts}
    shown_first = sorted(counts, key=lambda k: k != shown)
    clusters, *others = (Groups.of(names[k], fits[k].labels, scatter.points) for k in shown_first)
    known = job.by_label(scatter.points)
    results = scores[shown] | {"rows_for_gamma": min(len(scatter.points), _MOST_PAIRED)}
    with job.writing() as folder:
        job.write_rows(folder / "clusters.csv", columns, with_features=True)
        tables = [_centres(job, fits[k], {"k": k} if several else {}) for k in counts]
        joined = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        write_columns(joined, folder / "centres.csv")
        job.draw(
            partial(cluster_figure, scatter, clusters, known, title, curves), folder / "clusters"
        )
        colourings = [clusters, *others, *([known] if known else [])]
        write_page(folder / "clusters.html", job.data, scatter, colourings, title, notes)
        _write_model(job, folder, criterion, {names[k]: fits[k] for k in counts})
        by_k = {"by_k": [scores[k] for k in counts]} if several else {}
        job.write_results(folder, results | by_k, criterion=criterion)


def _write_model(job: Job, folder: Path, criterion: BuiltIn, fits: dict[str, Clustered]) -> None:
    arrays: dict[str, Column] = {}
    for column, fit in fits.items():
        if fit.medoids:
            arrays[f"medoids_{column}"] = fit.medoids.medoids
        elif fit.centres is not None:
            arrays[f"centres_{column}"] = fit.centres
    limited = job.options.min_size > 1 or job.options.max_size is not None
    labels = {column: fit.labels for column, fit in fits.items()}
    job.write_model(folder, labels, arrays, criterion=criterion, limited=limited)


def _explained(
    job: Job, criterion: BuiltIn, counts: range, scores: dict[int, Scores], shown: int
) -> list[str]:
    """The measures for each k, what they mean, and what to try next."""
    lines, measures = list[str](), dict[str, float]()
    for k in counts:
        found = scores[k]["clusters"]
        values = {name: value for name, value in scores[k].items() if isinstance(value, float)}
        listed = ", ".join(f"{name} {finite(value, name):.6g}" for name, value in values.items())
        lines.append(f"k = {k}{f', of which {found} are used' * (found != k)}: {listed}")
        lines += [line for line in job.lacking(scores[k]) if line not in lines]
        measures |= values
    lines += [f"  {name}: {MEANINGS[name]}." for name in measures]
    if len(counts) > 1:
        advice = _at_an_end(shown, counts, scores)
        lines.append(
            f"The figure and the top of summary.json show k = {shown}, by its silhouette.{advice}"
        )
    elif criterion == "thresholded" and scores[shown]["clusters"] == shown > 1:
        lines.append(f"All {shown} clusters are used, so a greater -k may find more.")
    return lines


def _at_an_end(best: int, counts: range, scores: dict[int, Scores]) -> str:
    """Say if a k beyond the range could be better. One cluster has no silhouette."""
    if best == counts[-1] == scores[best]["clusters"]:
        return " That is the end of the range, so a greater k may be better."
    if best == counts[0] > 2:
        return " That is the lower end of the range, so a smaller k may be better."
    if best == 2:
        return " That is the end of the range that it can judge, since one cluster has none."
    return ""


def _check(job: Job, criterion: BuiltIn, counts: range) -> None:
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


def _fit_each(
    job: Job, criterion: BuiltIn, counts: range, callback: Callback
) -> dict[int, Clustered]:
    """The greatest k comes first, since only it can be refused for too few distinct rows. The others
    run side by side, unless each would take the memory for all pairs.
    """
    shares, ended = dict.fromkeys(counts, 0.0), Event()

    def fit(k: int, n_jobs: int) -> Clustered:
        def report(share: float) -> None:
            if ended.is_set():  # by Ctrl-C, which only the main thread is told of
                raise KeyboardInterrupt
            shares[k] = share
            callback(sum(shares.values()) / len(shares))

        return _fit(job, criterion, k, n_jobs, report)

    n_jobs, (greatest, *others) = job.options.n_jobs, reversed(counts)
    fits = {greatest: fit(greatest, n_jobs)}
    side_by_side = criterion == "square_error" and len(others) > 1
    outer, inner = (n_jobs, 1) if side_by_side else (1, n_jobs)
    with product_threads(outer) as threads:
        try:
            return fits | dict(
                zip(others, threads.map(partial(fit, n_jobs=inner), others), strict=True)
            )
        finally:
            ended.set()


def _fit(job: Job, criterion: BuiltIn, k: int, n_jobs: int, callback: Callback) -> Clustered:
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
        n_jobs=n_jobs,
        callback=callback,
    )


def _costs(fit: Clustered) -> Scores:
    """The criterion's value, unless it is the square error, and its threshold."""
    costs: Scores = {"criterion": fit.cost} if fit.centres is None else {}
    return costs if fit.threshold is None else costs | {"threshold": fit.threshold}


def _silhouette(job: Job) -> Silhouette:
    """The silhouette under the dissimilarities that are clustered."""
    data, some = job.data, some_rows(len(job.data.values), _MOST_PAIRED)
    if data.is_distances:
        square = data.among(some)
    else:
        square = squareform(job.measuring.features(some).among(np.arange(len(some))))
    return lambda labels: silhouette(square, labels[some], "precomputed")


def _scores(job: Job, labels: Integers, widths: Silhouette | None) -> Scores:
    data, some = job.data, some_rows(len(labels), _MOST_PAIRED)
    scores: Scores = {"clusters": int(labels.max()) + 1}
    if not data.is_distances:
        scores["square_error"] = square_error(data.values, labels)
        scores["gamma"] = job.measure("gamma", modified_gamma, data.among(some), labels[some])
    if widths:
        scores["silhouette"] = job.measure("silhouette", widths, labels)
    if data.labels is not None:
        scores["rand"] = job.measure("rand", _rand, job, labels)
    return scores


def _rand(job: Job, labels: Integers) -> float:
    known = job.known_groups()
    if np.count_nonzero(labelled := known != "") < 2:
        raise UndefinedMeasure("it needs two rows with a label")
    return modified_rand(known[labelled], labels[labelled])


def _centres(job: Job, fit: Clustered, constant: dict[str, int]) -> dict[str, Column]:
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
