"""Data for the benchmarks: generated, shipped with scikit-learn, or in the folder of --data."""

from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from annealkit.inputs.arrays import Floats
from annealkit.reading.data import read_data


def mixture(
    n: int, dimensions: int, clusters: int, separation: float = 2, seed: int = 11
) -> Floats:
    """Gaussian clusters of unequal sizes and spreads."""
    generator = np.random.default_rng(seed)
    members = generator.choice(clusters, n, p=generator.dirichlet(np.full(clusters, 5)))
    centres = generator.normal(0, separation, (clusters, dimensions))
    spreads = generator.uniform(0.6, 1.4, (clusters, 1))
    return centres[members] + spreads[members] * generator.normal(size=(n, dimensions))


def heavy_tails(n: int, dimensions: int, seed: int = 12) -> Floats:
    return np.random.default_rng(seed).standard_t(2.5, (n, dimensions))


def standardised(patterns: Floats) -> Floats:
    varying = patterns[:, patterns.std(axis=0) > 0]
    return np.asarray((varying - varying.mean(axis=0)) / varying.std(axis=0))


def survey(n: int, questions: int, seed: int) -> Floats:
    """Standardised answers of yes or no, many of them rare, so that rows repeat."""
    generator = np.random.default_rng(seed)
    leanings = generator.normal(size=(n, 3)) @ generator.normal(0, 0.5, (3, questions))
    return standardised(
        (generator.normal(leanings) > generator.uniform(0, 2.5, questions)).astype(float)
    )


def community(n: int, gradients: tuple[float, ...], seed: int) -> Floats:
    """Counts of species, each commonest at one place on gradients of these lengths.

    Lengths are in a species's usual range, so along a long one most sites have none in common.
    """
    generator, species = np.random.default_rng(seed), int(50 + 4 * sum(gradients))
    sites = generator.uniform(0, gradients, (n, len(gradients)))
    optima = generator.uniform(-1, np.add(gradients, 1), (species, len(gradients)))
    gaps = cdist(sites, optima) / generator.uniform(0.6, 1.3, species)
    means = generator.lognormal(2.5, 1.2, species) * np.exp(-(gaps**2) / 2)
    counts = generator.negative_binomial(1.5, 1.5 / (1.5 + means))
    return np.asarray(counts[counts.any(axis=1)], float)


def from_folder(folder: Path | None, name: str) -> Floats | None:
    """Read NAME.csv if the folder has it."""
    if folder is None or not (folder / f"{name}.csv").exists():
        return None
    return read_data(folder / f"{name}.csv", header=False).values
