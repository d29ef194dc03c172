"""annealkit's estimators as methods of an experiment, without the second that scikit-learn takes."""

from numpy.typing import ArrayLike

from annealkit.clustering.by_shape import fit_by_shape
from annealkit.clustering.criteria.fitting import Clustered, fit_criterion
from annealkit.clustering.relocation.fitting import KMeansPartition
from annealkit.clustering.settings import Settings
from annealkit.inputs.arrays import checked_patterns
from annealkit.inputs.dissimilarities import Features
from annealkit.inputs.parameters import (
    BuiltIn,
    ClusterCount,
    ClusterSize,
    Dimensions,
    Effort,
    Search,
    Seed,
    Stress,
    Threshold,
    checked,
)
from annealkit.mapping.relaxation.fitting import RelaxedMap, relax_map


@checked
def sammon_mapping(
    patterns: ArrayLike,
    *,
    objective: Stress = "sammon",
    n_components: Dimensions = 2,
    effort: Effort = 1.0,
    seed: Seed = None,
) -> RelaxedMap:
    """`SammonMapping`, minimising the stress that `objective` names."""
    features = Features.of(checked_patterns(patterns))
    return relax_map(features, n_components, objective, effort=effort, seed=seed)


@checked
def annealed_kmeans(
    patterns: ArrayLike, *, n_clusters: ClusterCount, effort: Effort = 1.0, seed: Seed = None
) -> KMeansPartition:
    """`AnnealedKMeans`."""
    return fit_by_shape(checked_patterns(patterns, 1), n_clusters, Settings.of(effort, seed))


@checked
def criterion_clustering(
    patterns: ArrayLike,
    *,
    criterion: BuiltIn,
    max_clusters: ClusterCount = 8,
    min_size: ClusterSize = 1,
    max_size: ClusterSize | None = None,
    threshold: Threshold | None = None,
    effort: Effort = 1.0,
    search: Search = "trials",
    seed: Seed = None,
) -> Clustered:
    """`CriterionClustering`, under a built-in criterion."""
    limits = max_clusters, min_size, max_size
    return fit_criterion(
        criterion, patterns, *limits, threshold=threshold, effort=effort, search=search, seed=seed
    )
