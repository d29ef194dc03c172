"""Simulated annealing for mapping data to the plane and for clustering it."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from annealkit.clustering.criteria.own import Incremental
    from annealkit.clustering.criterion import CriterionClustering
    from annealkit.clustering.kmeans import AnnealedKMeans
    from annealkit.mapping.estimator import SammonMapping

__version__ = "0.2.0"
__all__ = ["AnnealedKMeans", "CriterionClustering", "Incremental", "SammonMapping"]

_HOMES = {
    "AnnealedKMeans": "clustering.kmeans",
    "CriterionClustering": "clustering.criterion",
    "Incremental": "clustering.criteria.own",
    "SammonMapping": "mapping.estimator",
}


def __getattr__(name: str) -> type:
    # On demand, because scikit-learn takes a second to load.
    if name not in _HOMES:
        raise AttributeError(f"module 'annealkit' has no attribute {name!r}")
    return getattr(import_module(f"annealkit.{_HOMES[name]}"), name)
