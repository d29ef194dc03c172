"""annealkit map."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform

from analysis.measures import UndefinedMeasure, adist, alocal
from annealkit.cli.figures import map_figure
from annealkit.cli.job import Job, Scores
from annealkit.cli.options import MapOptions
from annealkit.inputs.arrays import Floats, Texts, some_rows
from annealkit.inputs.dissimilarities import Features, Matrix
from annealkit.mapping.relaxation.fitting import relax_map
from annealkit.reading.objects import Data

_SHEPARD_ROWS = 200  # 19,900 pairs, which already fill the diagram
_MOST_GROUPS = 2_000  # adist takes time and memory for every pair of groups


def map_file(options: MapOptions) -> None:
    job = Job.start(options)
    with job.naming_rows():
        _map(job)


def _map(job: Job[MapOptions]) -> None:
    data, options, dimensions = job.data, job.options, job.options.dimensions
    source = Matrix.of(data.values) if data.is_distances else job.measuring.features()
    with job.progress("Mapping") as callback:
        mapped = relax_map(
            source,
            dimensions,
            options.stress,
            effort=options.effort,
            seed=options.seed,
            n_jobs=options.n_jobs,
            callback=callback,
        )
    differ = (
        source.values.any() if isinstance(source, Matrix) else (data.values != data.values[0]).any()
    )
    if differ and not np.ptp(mapped.embedding, axis=0).any():
        raise ValueError(
            "the rows differ, but dissimilarities of 0, or within rounding of it, link them all, "
            "so the map would be a single point"
        )
    results: Scores = {"stress": mapped.stress, "stress_pairs": mapped.stress_pairs}
    if data.labels is not None:
        for measure in (alocal, adist):
            name = measure.__name__
            results[name] = job.measure(
                name, _structure, measure, data, data.labels, mapped.embedding
            )
    job.report(results)

    axes = list("xyz"[:dimensions]) if dimensions <= 3 else [f"x{i + 1}" for i in range(dimensions)]
    title = f"{options.file.name}: {options.stress} stress {mapped.stress:.4g}"
    shepard = _some_pairs(data, source, mapped.embedding)
    draw = partial(map_figure, mapped.embedding, data.labels, job.row_names, shepard, title)
    with job.writing() as folder:
        coordinates = dict(zip(axes, mapped.embedding.T, strict=True))
        job.write_rows(folder / "map.csv", coordinates, with_features=False)
        job.draw(draw, folder / "map")
        job.write_summary(folder, results)


def _structure(
    measure: Callable[[Floats, Floats, Texts], float], data: Data, labels: Texts, embedding: Floats
) -> float:
    if data.is_distances:
        raise UndefinedMeasure("it needs features, and the file holds distances")
    labelled = labels != ""
    if not 0 < len(set(labels[labelled])) <= _MOST_GROUPS:
        raise UndefinedMeasure(f"it needs from 2 to {_MOST_GROUPS:,} different labels")
    return float(measure(data.values[labelled], embedding[labelled], labels[labelled]))


def _some_pairs(data: Data, source: Features | Matrix, embedding: Floats) -> tuple[Floats, Floats]:
    """The dissimilarities and the map distances among a sample of rows."""
    chosen = some_rows(len(embedding), _SHEPARD_ROWS)
    if isinstance(source, Features):
        targets = source.among(chosen) * source.scale
    else:
        targets = squareform(data.among(chosen), checks=False)
    return targets, pdist(embedding[chosen] / source.scale) * source.scale
