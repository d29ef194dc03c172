"""SammonMapping, the scikit-learn estimator."""

from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse, sparray, spmatrix
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_array
from sklearn.utils.validation import check_is_fitted, validate_data

from annealkit.compiling.threads import Threads
from annealkit.inputs.arrays import Floats
from annealkit.inputs.dissimilarities import Features, Matrix, check_objects
from annealkit.inputs.estimators import RandomState, generator_from, unmasked
from annealkit.inputs.parameters import Callback, Dimensions, Effort, Metric, Stress
from annealkit.inputs.validation import check_parameters
from annealkit.mapping.folds import own_columns
from annealkit.mapping.new_objects import Placer
from annealkit.mapping.quality import Quality
from annealkit.mapping.relaxation.fitting import check_size, relax_map

Input: TypeAlias = ArrayLike | sparray | spmatrix


class SammonMapping(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """Map objects to a few dimensions so that their distances are kept, by annealing.

    Parameters
    ----------
    n_components : int, default=2
        The map's dimensions, up to 100.
    stress : {"sammon", "absolute", "raw", "ordinal"}, default="sammon"
        What is minimised. With d* a pair's dissimilarity and d its distance on the map, these are
        Σ (d* − d)²/d* over Σ d* (Sammon 1969), Σ |d* − d|/d* over √Σ d* (Klein 1987), and
        Σ (d* − d)² (metric MDS). "ordinal" is Kruskal's stress-1 (non-metric MDS), which asks only
        that the order of the dissimilarities be kept. It takes at most 5,000 objects.
    metric : str or callable, default="euclidean"
        Any metric of `scipy.spatial.distance.pdist`. With "precomputed", X is a square or condensed
        matrix in which NaN is a missing pair and 0 means identical.
    effort : float, default=1.0
        Multiplies the length of the search.
    random_state : int, RandomState, Generator or None, default=None
        A seed gives the same map for any `n_jobs`.
    n_jobs : int or None, default=None
        Threads; −1 is every core.
    metric_params : dict or None, default=None
        Keywords for the metric, such as `{"p": 3}`.
    callback : callable or None, default=None
        Called with the share of the work that is done.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The map, centred, in the units of the dissimilarities.
    stress_ : float
        Recomputed in float64 from `embedding_`. Above 10,000 rows of features it is estimated from
        a fixed sample, in which each row has about 500 pairs.
    stress_pairs_ : int
        How many pairs `stress_` was computed from.
    kruskal_stress_ : float
        Kruskal's stress-1, √(Σ (d − d̂)² / Σ d²), where d̂ is the monotone regression of d on d*,
        with ties free to part.
    point_stress_ : ndarray of shape (n_samples,)
        Each object's share of the stress. They add up to 1, unless it is 0. Both are computed when
        first asked for, and above 2,000 objects from a fixed sample of pairs.
    trace_ : structured ndarray
        The `stage`, starting `temperature` and resulting `stress` of each trial.

    References
    ----------
    J. W. Sammon, "A nonlinear mapping for data structure analysis", IEEE Transactions on Computers
    C-18(5), 401–409, 1969.

    J. B. Kruskal, "Nonmetric multidimensional scaling: a numerical method", Psychometrika 29(2),
    115–129, 1964.

    R. W. Klein, "Projection and Clustering by Simulated Annealing", MSc thesis, Michigan State
    University, 1987.

    Examples
    --------
    A triangle in three dimensions, with the sides 3, 4 and 5, fits the plane exactly.

    >>> from scipy.spatial.distance import pdist
    >>> from annealkit import SammonMapping
    >>> model = SammonMapping(random_state=0).fit([[0, 0, 7], [3, 0, 7], [0, 0, 11]])
    >>> pdist(model.embedding_).round(2)
    array([3., 4., 5.])
    >>> round(model.stress_, 4)
    0.0
    """

    def __init__(
        self,
        n_components: Dimensions = 2,
        stress: Stress = "sammon",
        metric: Metric = "euclidean",
        effort: Effort = 1.0,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        *,
        metric_params: dict[str, Any] | None = None,
        callback: Callback | None = None,
    ) -> None:
        self.n_components = n_components
        self.stress = stress
        self.metric = metric
        self.effort = effort
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.metric_params = metric_params
        self.callback = callback

    def fit(
        self,
        X: Input,
        y: object = None,
        *,
        init: ArrayLike | None = None,
        pair_weights: ArrayLike | None = None,
    ) -> Self:
        """Map the rows of X, which may be sparse, or the objects of a precomputed matrix.

        `init`, of shape (n_samples, n_components), is a start to refine in place of a wide search.
        `pair_weights`, square or condensed, multiplies each pair's terms; 0 leaves the pair out.

        Examples
        --------
        The corners of a 3 × 4 rectangle, in which one diagonal is wrong and is given no weight:

        >>> from scipy.spatial.distance import pdist
        >>> model = SammonMapping(metric="precomputed", random_state=0)
        >>> model = model.fit([3, 4, 5, 99, 4, 3], pair_weights=[1, 1, 1, 0, 1, 1])
        >>> pdist(model.embedding_)[[0, 1, 2, 4, 5]].round(2)
        array([3., 4., 5., 4., 3.])
        """
        check_parameters(self, SammonMapping.__init__)
        source = self._source(X)
        features = source if isinstance(source, Features) else None
        if features is not None:
            _ = features.index  # built now, so that transform changes nothing
        if pair_weights is not None:
            check_objects(len(source))
            check_size(len(source), self.stress)
            matrix = source.matrix() if isinstance(source, Features) else source
            source = matrix.weighted(own_columns(pair_weights, len(matrix)))
        start = None if init is None else _checked_start(init, (len(source), self.n_components))

        result = relax_map(
            source,
            self.n_components,
            self.stress,
            effort=self.effort,
            seed=generator_from(self.random_state),
            n_jobs=self.n_jobs,
            start=start,
            callback=self.callback,
        )
        self.embedding_, self.trace_ = result.embedding, result.stages
        self.stress_, self.stress_pairs_ = result.stress, result.stress_pairs
        self._features, self._scale, self._curve = features, source.scale, result.curve
        self._quality = Quality(source, result.embedding, self.stress, result.stress)
        self._n_features_out = self.n_components
        return self

    def fit_transform(
        self,
        X: Input,
        y: object = None,
        *,
        init: ArrayLike | None = None,
        pair_weights: ArrayLike | None = None,
    ) -> Floats:
        """Fit, and return a copy of `embedding_`, of shape (n_samples, n_components).

        Examples
        --------
        >>> SammonMapping(random_state=0).fit_transform(np.eye(5)).shape
        (5, 2)
        """
        return self.fit(X, init=init, pair_weights=pair_weights).embedding_.copy()

    def transform(self, X: Input) -> Floats:
        """Place new rows on the fitted map, each independently of the others.

        A row equal to a training row gets that row's position. With "precomputed", each row holds
        the dissimilarities to the training objects, and NaN is missing. The result has the shape
        (n_rows, n_components).

        Examples
        --------
        The centre of a 6 × 8 rectangle is 5 from each corner.

        >>> model = SammonMapping(random_state=0).fit([[0, 0], [6, 0], [0, 8], [6, 8]])
        >>> centre = model.transform([[3, 4]])
        >>> np.linalg.norm(model.embedding_ - centre, axis=1).round(1)
        array([5., 5., 5., 5.])
        """
        check_is_fitted(self)
        features = self._features
        given = validate_data(
            self,
            _plain(X, precomputed=features is None),
            accept_sparse="csr",
            dtype=np.float64,
            reset=False,
            ensure_all_finite="allow-nan" if features is None else True,
        )
        with Threads(self.n_jobs) as threads:
            placer = Placer(self.embedding_, self._scale, self.stress, self._curve, threads)
            return placer.objects(given) if features is None else placer.rows(features, given)

    @property
    def kruskal_stress_(self) -> float:
        """Kruskal's stress-1 of the map, whichever stress it was fitted by."""
        check_is_fitted(self)
        return self._quality.kruskal_stress

    @property
    def point_stress_(self) -> Floats:
        """Each object's share of `stress_`, or for an ordinal map of its square."""
        check_is_fitted(self)
        return self._quality.shares.copy()

    def _source(self, X: Input) -> Features | Matrix:
        X = _plain(X, precomputed=self.metric == "precomputed")
        if self.metric != "precomputed":
            rows = validate_data(
                self, X, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2
            )
            return Features.of(rows, self.metric, self.metric_params)
        options = {"dtype": "numeric", "ensure_all_finite": "allow-nan"}
        if getattr(X, "ndim", None) == 1 or (isinstance(X, list | tuple) and np.ndim(X[:1]) == 1):
            matrix = Matrix.of(check_array(X, ensure_2d=False, **options))
            self.n_features_in_ = len(matrix)
            self.__dict__.pop("feature_names_in_", None)
            return matrix
        return Matrix.of(validate_data(self, X, ensure_min_samples=2, **options))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.pairwise = inputs.allow_nan = inputs.positive_only = self.metric == "precomputed"
        inputs.sparse = not inputs.pairwise
        return tags


def _plain(X: Input, precomputed: bool) -> Input:
    """Turn masked values into NaN. What a sparse matrix leaves out could be 0 or missing."""
    if precomputed and issparse(X):
        raise TypeError(
            "a sparse matrix of dissimilarities is not taken: give a dense one, with NaN where missing"
        )
    return unmasked(X)


def _checked_start(init: ArrayLike, shape: tuple[int, int]) -> Floats:
    start: Floats = check_array(init, dtype=np.float64, input_name="init")
    if start.shape != shape:
        raise ValueError(f"init has the shape {start.shape}, and needs {shape}")
    return start
