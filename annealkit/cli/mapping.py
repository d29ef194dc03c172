"""annealkit map."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from analysis.figures.plotting import shorten
from analysis.measures import UndefinedMeasure, adist, alocal
from annealkit.cli.explaining import KRUSKAL, MEANINGS, STRESS_NAMES
from annealkit.cli.figures.colouring import Colouring, Scale
from annealkit.cli.figures.page import write_page
from annealkit.cli.figures.plates import Scatter, Shepard, map_figure
from annealkit.cli.fitting import Fitting, Scores
from annealkit.cli.job import say
from annealkit.cli.options import MapOptions
from annealkit.compiling import compiling_ahead
from annealkit.inputs.arrays import Floats, Texts, finite, some_rows
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.inputs.parameters import Callback
from annealkit.mapping.quality import Quality, rehearse_quality
from annealkit.mapping.relaxation.fitting import RelaxedMap, relax_map
from annealkit.reading.wording import listed

_SHEPARD_ROWS = 200  # 19,900 pairs, which already fill the diagram
_MOST_GROUPS = 2_000  # adist takes time and memory for every pair of groups
_WORST_NAMED, _LONGEST_NAME = 5, 40  # rows; characters
_EXACT = 1e-4  # of stress-1: below it, no point is badly placed
_SPOT = 0.05  # of the farthest row's distance: rows within it of the middle are as good as one spot
_SUSPICIOUS = 1e-3  # of an ordinal map's stress-1, as in vegan

Job = Fitting[MapOptions]


class _Judged(NamedTuple):
    mapped: RelaxedMap
    quality: Quality

    @property
    def scores(self) -> Scores:
        mapped = self.mapped
        stress, kruskal = finite(mapped.stress, "stress"), self.quality.kruskal_stress
        return {"stress": stress, "kruskal_stress": kruskal, "stress_pairs": mapped.stress_pairs}


def map_file(options: MapOptions, dimensions: range) -> None:
    job: Job = Fitting.start(options)
    with job.naming_rows():
        _map(job, dimensions)


def _map(job: Job, dimensions: range) -> None:
    data, maps, scores = job.data, {}, {}
    source = Matrix.of(data.values) if data.is_distances else job.measuring.features()
    with job.progress("Mapping") as callback, compiling_ahead(rehearse_quality):
        for done, count in enumerate(dimensions):
            maps[count] = _fit(
                job, source, count, partial(_overall, callback, done, len(dimensions))
            )
            scores[count] = maps[count].scores
    shown = min(dimensions, key=lambda count: abs(count - 2))
    (mapped, quality), results = maps[shown], dict(scores[shown])
    for measure in (alocal, adist) if data.labels is not None else ():
        results[measure.__name__] = job.measure(
            measure.__name__, _structure, job, measure, mapped.embedding
        )
    named = {STRESS_NAMES[job.options.stress]: "stress", KRUSKAL: "kruskal_stress"}
    curves = {}
    if len(dimensions) > 1:
        curves = {
            name: {count: scores[count][key] or 0 for count in dimensions}
            for name, key in named.items()
        }
        for count in dimensions:
            say(f"{count}-D: {_listed(named, scores[count])}")
        say(f"The files hold the {shown}-D map, of which the following is said.")
    notes = _explained(job, named, results, quality.shares)
    if job.options.stress == "ordinal" and mapped.stress < _SUSPICIOUS:
        notes.append(_on_collapse(job, mapped.embedding))
    say("\n".join(notes))

    axes = list("xyz"[:shown]) if shown <= 3 else [f"x{i + 1}" for i in range(shown)]
    coordinates = dict(zip(axes, mapped.embedding.T, strict=True))
    scatter, known = Scatter.of_map(mapped.embedding, data.names), job.by_label(mapped.embedding)
    title = f"{job.options.file.name}: {_listed(named, results)}"
    shepard = _shepard(job, source, maps[shown])
    with job.writing() as folder:
        job.write_rows(
            folder / "map.csv", coordinates | {"point_stress": quality.shares}, with_features=False
        )
        job.draw(partial(map_figure, scatter, known, title, shepard, curves), folder / "map")
        shares: Colouring = Scale("share of the stress (%)", 100 * quality.shares)
        write_page(
            folder / "map.html", data, scatter, [known, shares] if known else [shares], title, notes
        )
        curve = {"curve": np.array(mapped.curve[:2]) * source.scale} if mapped.curve else {}
        job.write_model(folder, coordinates, curve, stress=job.options.stress)
        each = [{"dimensions": count} | scores[count] for count in dimensions]
        job.write_results(
            folder, {"dimensions": shown} | results | ({"by_dimensions": each} if curves else {})
        )


def _overall(callback: Callback, done: int, fits: int, share: float) -> None:
    callback((done + share) / fits)


def _fit(job: Job, source: Features | Matrix, axes: int, callback: Callback) -> _Judged:
    values, options = job.data.values, job.options
    mapped = relax_map(
        source,
        axes,
        options.stress,
        effort=options.effort,
        seed=options.seed,
        n_jobs=options.n_jobs,
        callback=callback,
    )
    if not np.ptp(mapped.embedding, axis=0).any() and (
        source.values.any() if isinstance(source, Matrix) else (values != values[0]).any()
    ):
        raise ValueError(
            "the rows differ, but dissimilarities of 0, or within rounding of it, link them all, "
            "so the map would be a single point"
        )
    return _Judged(mapped, Quality(source, mapped.embedding, options.stress, mapped.stress))


def _listed(named: dict[str, str], scores: Scores) -> str:
    return ", ".join(f"{name} {scores[key]:.3g}" for name, key in named.items())


def _explained(job: Job, named: dict[str, str], results: Scores, shares: Floats) -> list[str]:
    named = named | {name: name for name in ("alocal", "adist") if results.get(name) is not None}
    lines = [f"{name} {results[key]:.4g}: {MEANINGS[name]}." for name, key in named.items()]
    kruskal = results["kruskal_stress"] or 0
    if kruskal > _EXACT:
        worst = np.argsort(-shares, kind="stable")[: min(_WORST_NAMED, len(shares) // 2)].tolist()
        rows = (
            f"{shorten(job.row_name(i), _LONGEST_NAME)} ({100 * shares[i]:.2g}%)" for i in worst
        )
        lines.append(
            f"Worst placed, by their shares of the stress, which average {100 / len(shares):.2g}%: "
            f"{', '.join(rows)}."
        )
    return lines + job.lacking(results)


def _on_collapse(job: Job, points: Floats) -> str:
    """An ordinal map can keep any order within a group by shrinking it."""
    gaps = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    far = np.flatnonzero(gaps > _SPOT * gaps.max()).tolist()
    if 0 < 2 * len(far) < len(points):
        return (
            f"Most rows have shrunk to one spot, since these are far from all of them: "
            f"{listed(map(job.row_name, far))}. Leave them out, or choose another --stress."
        )
    return (
        "A stress so near 0 can also mean too few rows, or groups so far apart that each has "
        "shrunk to a spot. If the Shepard diagram is a few steps, map each group by itself."
    )


def _structure(
    job: Job, measure: Callable[[Floats, Floats, Texts], float], embedding: Floats
) -> float:
    if job.data.is_distances:
        raise UndefinedMeasure("it needs features, and the file holds distances")
    labels = job.known_groups()
    labelled = labels != ""
    if not 0 < len(set(labels[labelled])) <= _MOST_GROUPS:
        raise UndefinedMeasure(f"it needs from 2 to {_MOST_GROUPS:,} different labels")
    return float(measure(job.data.values[labelled], embedding[labelled], labels[labelled]))


def _shepard(job: Job, source: Features | Matrix, judged: _Judged) -> Shepard:
    """Of the pairs among a sample of rows."""
    embedding, scale = judged.mapped.embedding, source.scale
    chosen = some_rows(len(embedding), _SHEPARD_ROWS)
    if isinstance(source, Features):
        targets = source.among(chosen) * scale
    else:
        targets = squareform(job.data.among(chosen), checks=False)
    across, up = np.array(judged.quality.curve[:2])[:, 1:] * scale  # its first knot is the origin
    distances = pdist(embedding[chosen] / scale) * scale
    return Shepard(targets, distances, (across, up), metric=job.options.stress != "ordinal")
