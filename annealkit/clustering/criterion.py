"""CriterionClustering, the scikit-learn estimator."""

from collections.abc import Sized
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from annealkit.clustering.by_shape import labels_by_shape
from annealkit.clustering.criteria.fitting import CriterionLike, fit_criterion
from annealkit.clustering.criteria.problem import count_objects
from annealkit.clustering.medoids.fitting import nearest_medoids
from annealkit.inputs.arrays import Floats, Integers
from annealkit.inputs.estimators import PartialLabels, RandomState, generator_from, unmasked
from annealkit.inputs.parameters import (
    Callback,
    ClusterCount,
    ClusterSize,
    Count,
    Effort,
    Metric,
    Search,
    Threshold,
)
from annealkit.inputs.validation import check_parameters


class CriterionClustering(ClusterMixin, BaseEstimator):
    """Clustering under any criterion and any limits on sizes, by annealing over whole clusters.

    Parameters
    ----------
    criterion : str, callable or Incremental
        What to minimise.

        - "square_error": the squared distances to the clusters' means.
        - "medoids": the dissimilarities to each cluster's most central member.
        - "dissimilarity": the sum of the dissimilarities of all pairs within a cluster.
        - "thresholded": that sum with `threshold` taken from each pair, so that the criterion
          chooses the number of clusters.
        - A function `criterion(X, labels)` that returns a number, or infinity to forbid the labels.
        - An `annealkit.Incremental`, which runs compiled.
    max_clusters : int, default=8
        Labels run from 0 to `max_clusters` − 1, and some may stay unused.
    random_state : int, RandomState, Generator or None, default=None
        A seed gives the same labels each time.
    metric : str or callable, default="euclidean"
        For "medoids", "dissimilarity" and "thresholded": any SciPy metric, or "precomputed" for a
        square or condensed matrix. The last two take at most 10,000 objects.
    threshold : float, "mean" or None, default=None
        Pairs nearer than this attract, and others repel. By default it lies in the gap between the
        dissimilarities within the data's groups and those between them.
    min_clusters : int, default=1
        The fewest labels that must be used.
    min_size, max_size : int, default=1 and None
        Limits on the number of objects with each label that is used.
    init : array-like of shape (n_samples,) or None, default=None
        A start, with None or −1 for unlabelled objects. These first get random labels, so the
        criterion never meets one. The result costs no more than that start.
    n_init : int or None, default=None
        Independent starts. By default one, or up to 20 of SINICC where it runs on few objects.
    effort : float, default=1.0
        Multiplies the length of the search.
    search : "trials" or "sinicc", default="trials"
        "sinicc" moves only single objects, as Brown and Huntley's annealer of that name does.
    callback : callable or None, default=None
        Called with the share of the work that is done.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The best labelling seen. Under a built-in criterion, clusters are numbered without gaps.
    criterion_ : float
        Its cost, recomputed.
    n_clusters_ : int
        The number of labels in use.
    cluster_centers_ : ndarray of shape (n_clusters_, n_features)
        The means under "square_error", and the medoids' rows under "medoids" of features.
    medoid_indices_ : ndarray of shape (n_clusters_,)
        Under "medoids", each cluster's representative.
    threshold_ : float
        Under "thresholded", the one that was used.
    n_iter_ : int
        The number of proposals.
    trace_ : structured ndarray
        For each chain of the best run, its `temperature`, `share_accepted`, and `least`, `mean`
        and `greatest` cost.

    References
    ----------
    D. E. Brown and C. L. Huntley, "A practical application of simulated annealing to clustering",
    Pattern Recognition 25(4), 401–412, 1992. This follows a description of it, not the paper itself.

    Examples
    --------
    Rows nearer than 5 attract, so the criterion finds three clusters.

    >>> from annealkit import CriterionClustering
    >>> model = CriterionClustering("thresholded", threshold=5, random_state=0)
    >>> model.fit([[0], [1], [10], [11], [30]]).labels_.tolist()
    [0, 0, 1, 1, 2]
    """

    cluster_centers_: Floats

    def __init__(
        self,
        criterion: CriterionLike,
        max_clusters: ClusterCount = 8,
        random_state: RandomState = None,
        *,
        metric: Metric = "euclidean",
        threshold: Threshold | None = None,
        min_clusters: ClusterCount = 1,
        min_size: ClusterSize = 1,
        max_size: ClusterSize | None = None,
        init: PartialLabels | None = None,
        n_init: Count | None = None,
        effort: Effort = 1.0,
        search: Search = "trials",
        callback: Callback | None = None,
    ) -> None:
        self.criterion = criterion
        self.max_clusters = max_clusters
        self.random_state = random_state
        self.metric = metric
        self.threshold = threshold
        self.min_clusters = min_clusters
        self.min_size = min_size
        self.max_size = max_size
        self.init = init
        self.n_init = n_init
        self.effort = effort
        self.search = search
        self.callback = callback

    def fit(self, X: ArrayLike | Sized, y: object = None) -> Self:
        """Label the objects of X: rows of shape (n_samples, n_features), or a precomputed matrix.

        A plain function is given X as it is, whatever it holds.

        Examples
        --------
        Share five tasks between two workers so that the later one finishes soonest.

        >>> def finish(hours, labels):
        ...     return np.bincount(labels, hours).max()
        >>> CriterionClustering(finish, 2, random_state=0).fit([3, 3, 2, 2, 2]).criterion_
        6.0
        """
        check_parameters(self, CriterionClustering.__init__)
        if not callable(self.criterion):
            square = self.metric != "precomputed" or np.ndim(X) != 1  # type: ignore[arg-type]
            X = validate_data(self, unmasked(X), dtype=np.float64, ensure_2d=square)
            if not square:
                self.n_features_in_ = count_objects(X, self.metric)
        result = fit_criterion(
            self.criterion,
            X,
            int(self.max_clusters),
            int(self.min_size),
            self.max_size and int(self.max_size),
            metric=self.metric,
            threshold=self.threshold,
            min_clusters=int(self.min_clusters),
            init=self.init,
            n_init=self.n_init,
            effort=self.effort,
            search=self.search,
            seed=generator_from(self.random_state),
            callback=self.callback,
        )
        self.labels_, self.criterion_ = result.labels, result.cost
        self.n_clusters_ = len(np.unique(result.labels))
        self.n_iter_, self.trace_ = result.proposals, result.trace
        self._medoids = medoids = result.medoids
        centres = result.centres
        if medoids and self.metric != "precomputed":
            centres = np.asarray(X)[medoids.medoids]
        for name, value in {
            "cluster_centers_": centres,
            "medoid_indices_": medoids and medoids.medoids,
            "threshold_": result.threshold,
        }.items():
            self.__dict__.pop(name, None)  # of an earlier fit, under another criterion
            if value is not None:
                setattr(self, name, value)
        return self

    @available_if(lambda self: self.criterion in ("square_error", "medoids"))
    def predict(self, X: ArrayLike) -> Integers:
        """Return each row's nearest centre or medoid. Limits on sizes do not apply.

        After a precomputed fit, X holds the new objects' dissimilarities to all that were fitted.

        Examples
        --------
        >>> rows = [[0], [1], [3], [8], [9], [11]]
        >>> model = CriterionClustering("medoids", 2, random_state=0).fit(rows)
        >>> model.cluster_centers_[model.predict([[4], [7]])]
        array([[1.],
               [9.]])
        """
        check_is_fitted(self)
        rows = validate_data(self, unmasked(X), dtype=np.float64, reset=False)
        if self._medoids:
            return nearest_medoids(self._medoids, rows)
        return labels_by_shape(rows, self.cluster_centers_, None)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
