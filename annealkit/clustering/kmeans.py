"""AnnealedKMeans, the scikit-learn estimator."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags, assert_all_finite, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from annealkit.clustering.by_shape import (
    Rows,
    distances_by_shape,
    fit_by_shape,
    labels_by_shape,
    nearest_by_shape,
)
from annealkit.clustering.settings import Settings
from annealkit.inputs.arrays import Floats, Integers, Reals
from annealkit.inputs.estimators import (
    Centres,
    RandomState,
    checked_weights,
    generator_from,
    unmasked,
)
from annealkit.inputs.parameters import Callback, ClusterCount, Effort, Positive
from annealkit.inputs.validation import check_parameters

_TAKEN = {"dtype": [np.float64, np.float32], "order": "C", "accept_sparse": "csr"}


class AnnealedKMeans(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator
):
    """k-means clustering, by annealing over relocations of whole centres.

    It stands in for scikit-learn's KMeans, and needs no restarts.

    Parameters
    ----------
    n_clusters : int, default=8
        At most 20,000, and at most the number of distinct rows.
    effort : float, default=1.0
        Sets the number of trials, which also grows with `n_clusters`. Above 1 they grow as
        effort to the power 1.5, since the last few millionths of the error take the longest.
    random_state : int, RandomState, Generator or None, default=None
        A seed gives the same result for any `n_jobs`, unless `time_limit` is reached.
    n_jobs : int or None, default=None
        Threads; −1 is every core.
    init : array-like of shape (n_clusters, n_features) or None, default=None
        Centres to start from. The search is free to move them far.
    time_limit : float or None, default=None
        Seconds after which the search ends with the best partition so far.
    callback : callable or None, default=None
        Called with the share of the work that is done.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        float32 if the rows are.
    labels_ : ndarray of shape (n_samples,)
        Each row's nearest centre. No cluster is empty.
    inertia_ : float
        The weighted sum of squared distances to those centres, recomputed in float64.
    n_iter_ : int
        The number of steps of the search: trials, or on wide rows passes.
    trace_ : structured ndarray
        For each chain, its `temperature`, `share_accepted`, and `least`, `mean` and `greatest` cost.

    References
    ----------
    S. Kirkpatrick, C. D. Gelatt and M. P. Vecchi, "Optimization by simulated annealing", Science
    220(4598), 671–680, 1983.

    J. A. Hartigan, "Clustering Algorithms", Wiley, 1975, for the transfers of single rows.

    Examples
    --------
    >>> from annealkit import AnnealedKMeans
    >>> model = AnnealedKMeans(2, random_state=0).fit([[0, 0], [0, 2], [10, 0], [10, 2]])
    >>> sorted(model.cluster_centers_.round(6).tolist())
    [[0.0, 1.0], [10.0, 1.0]]
    >>> round(model.inertia_, 6)
    4.0
    """

    def __init__(
        self,
        n_clusters: ClusterCount = 8,
        effort: Effort = 1.0,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        *,
        init: Centres | None = None,
        time_limit: Positive | None = None,
        callback: Callback | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.effort = effort
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.init = init
        self.time_limit = time_limit
        self.callback = callback

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        """Cluster the rows of X, an array or a sparse matrix of shape (n_samples, n_features).

        `sample_weight` has the shape (n_samples,). A row of weight 0 is labelled, but moves no centre.

        Examples
        --------
        >>> model = AnnealedKMeans(1).fit([[0], [4], [100]], sample_weight=[3, 1, 0])
        >>> model.cluster_centers_
        array([[1.]])
        """
        check_parameters(self, AnnealedKMeans.__init__)
        rows = validate_data(self, unmasked(X), **_TAKEN)
        if (n := rows.shape[0]) < self.n_clusters:
            raise ValueError(f"n_samples={n} should be >= n_clusters={self.n_clusters}.")
        weights, start = checked_weights(sample_weight, n), self._start(rows.shape[1])
        seed = generator_from(self.random_state)
        settings = Settings.of(self.effort, seed, self.n_jobs, self.time_limit, self.callback)
        result = fit_by_shape(rows, int(self.n_clusters), settings, weights, start)
        self.cluster_centers_ = result.centres.astype(rows.dtype, copy=False)
        self.labels_ = result.labels.astype(np.int32)
        self.inertia_ = result.square_error
        self.n_iter_, self.trace_ = result.proposals, result.trace
        self._n_features_out = self.n_clusters
        return self

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Return the number of each row's nearest centre, in the shape (n_rows,).

        Examples
        --------
        >>> model = AnnealedKMeans(2, random_state=0).fit([[0], [2], [10], [12]])
        >>> model.cluster_centers_[model.predict([[3], [9]])]
        array([[ 1.],
               [11.]])
        """
        check_is_fitted(self)
        rows = validate_data(self, unmasked(X), reset=False, ensure_all_finite=False, **_TAKEN)
        check = partial(assert_all_finite, estimator_name=type(self).__name__, input_name="X")
        return labels_by_shape(rows, self.cluster_centers_, self.n_jobs, check).astype(np.int32)

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return minus the square error of X about the fitted centres, so that more is better.

        Examples
        --------
        >>> model = AnnealedKMeans(2, random_state=0).fit([[0], [2], [10], [12]])
        >>> round(model.score([[4], [11]]), 6)
        -9.0
        """
        squares = self._nearest(X)[1]
        weights = checked_weights(sample_weight, len(squares))
        return -float(np.sum(squares if weights is None else squares * weights))

    def transform(self, X: ArrayLike) -> Reals:
        """Return each row's distance to each centre, in the shape (n_rows, n_clusters).

        Examples
        --------
        >>> model = AnnealedKMeans(2, random_state=0).fit([[0], [2], [10], [12]])
        >>> np.sort(model.transform([[4]]))
        array([[3., 7.]])
        """
        return distances_by_shape(self._checked(X), self.cluster_centers_, self.n_jobs)

    def _nearest(self, X: ArrayLike) -> tuple[Integers, Floats]:
        return nearest_by_shape(self._checked(X), self.cluster_centers_, self.n_jobs)

    def _checked(self, X: ArrayLike) -> Rows:
        check_is_fitted(self)
        return validate_data(self, unmasked(X), reset=False, **_TAKEN)

    def _start(self, columns: int) -> Floats | None:
        if self.init is None:
            return None
        given = self.init.toarray() if issparse(self.init) else self.init  # type: ignore[union-attr]
        centres: Floats = check_array(given, dtype=np.float64, order="C", input_name="init")
        if centres.shape != (shape := (self.n_clusters, columns)):
            raise ValueError(f"init has the shape {centres.shape}, and needs {shape}")
        return centres

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
