"""Laplacian eigenmaps as a scikit-learn transformer."""

from collections.abc import Callable
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from scipy import sparse
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from graphspec.points.estimators.base import (
    PRECOMPUTED,
    EigenSolver,
    Precomputed,
    SpectralEstimator,
    given_affinity,
    given_neighbors,
    neighbor_graph,
    own_neighbors,
)
from graphspec.points.graph import SimilarityGraph
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.points.rows import Rows, dense
from graphspec.points.similarity.edges import listed_neighbors
from graphspec.points.similarity.space import CHUNK_ENTRIES
from graphspec.points.tables.table import PointsLike, as_points
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import row_chunks, using_threads
from graphspec.spectral.solver import DEFAULT_TOL
from graphspec.spectral.spectra import Spectra

EmbeddingAffinity: TypeAlias = Literal["nearest_neighbors", "rbf", Precomputed]

_ACCEPTED: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


class SpectralEmbedding(ClassNamePrefixFeaturesOutMixin, TransformerMixin, SpectralEstimator):
    """Laplacian eigenmaps, with the parameters of `sklearn.manifold.SpectralEmbedding`.

    The coordinates solve L u = λ D u, without the constant solution. `eigen_solver` is accepted
    with no effect, and `random_state=None` is seed 0.

    Attributes:
        embedding_: One row a sample.
        eigenvalues_: The λ of each column.
        affinity_matrix_: The matrix that was given, the dense matrix of a kernel, or the sparse
            one of the nearest neighbours. Its diagonal plays no part.
        n_neighbors_, gamma_: The values used, where the affinity has a use for them.

    >>> fitted = gs.SpectralEmbedding(1, affinity="rbf").fit([[0], [1], [2], [4], [5]])
    >>> (fitted.transform([[0.5], [4.5]]) > 0).ravel().tolist()
    [False, True]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: EmbeddingAffinity | Callable[..., Any] = "nearest_neighbors",
        gamma: float | None = None,
        random_state: int | np.random.RandomState | None = None,
        eigen_solver: EigenSolver | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        n_neighbors: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.gamma = gamma
        self.random_state = random_state
        self.eigen_solver = eigen_solver
        self.eigen_tol = eigen_tol
        self.n_neighbors = n_neighbors
        self.n_jobs = n_jobs

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: PointsLike, y: None = None) -> Self:
        """Embed the rows of X, or with a precomputed affinity the nodes of its graph.

        Raises:
            ValueError: X is not a table of finite numbers, or a parameter does not suit it.
        """
        rows = validate_data(self, X, ensure_min_samples=2, **_ACCEPTED)
        if not callable(self.affinity):
            check_choice("affinity", self.affinity, get_args(EmbeddingAffinity))
        self._check_counts("n_components", "n_neighbors")
        if self.n_components >= (n := rows.shape[0]):
            text = f"{self.n_components} is not below n_samples = {n}"
            raise InputError(Option("n_components"), text, "choose fewer")
        tol = DEFAULT_TOL if self.eigen_tol in ("auto", 0) else float(self.eigen_tol)
        with using_threads(self._threads()):
            self._points = None if self.affinity in PRECOMPUTED else _features(rows)
            graph = self._graph(rows)
            spectra = Spectra(graph, self._seed())
            pairs = spectra.pairs(spectra.normalized, self.n_components + 1, tol=tol)
        columns = (pairs.vectors * spectra.normalized.scale[:, None])[:, 1:]
        # scikit-learn's signs.
        columns *= np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(self.n_components)])
        self.embedding_, self.eigenvalues_ = columns.astype(rows.dtype), pairs.values[1:]
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: PointsLike, y: None = None) -> Floats:
        """Fit, and return `embedding_`."""
        return self.fit(X).embedding_

    def transform(self, X: PointsLike) -> Floats:
        """Place new samples by Nyström's formula; one that was fitted keeps its coordinates.

        A sample gets the mean of the fitted coordinates, weighted by its affinities, over 1 - λ.
        With a precomputed affinity, X has a column for each fitted sample.

        Raises:
            ValueError: X has other columns than the fitted data, or a sample has no affinity.
        """
        check_is_fitted(self)
        rows = validate_data(self, X, reset=False, **_ACCEPTED)
        with using_threads(self._threads()):
            chunks = row_chunks(rows.shape[0], CHUNK_ENTRIES // self._row_entries + 1)
            placed = np.vstack([self._placed(rows[some], some.start) for some in chunks])
            if self._points is not None:
                nearest = nearest_neighbors(self._points, 1, queries=_features(rows))
                known = nearest.distances[:, 0] == 0
                placed[known] = self.embedding_[nearest.indices[known, 0]]
        return placed.astype(rows.dtype)

    @property
    def _row_entries(self) -> int:
        sparse_rows = self.affinity in ("nearest_neighbors", "precomputed_nearest_neighbors")
        return self.n_neighbors_ if sparse_rows else len(self.embedding_)

    def _graph(self, rows: Any) -> SimilarityGraph:
        if self.affinity in ("nearest_neighbors", "precomputed_nearest_neighbors"):
            self.n_neighbors_ = count = self.n_neighbors or max(rows.shape[0] // 10, 1)
            points = self._points
            lists = given_neighbors(rows, count) if points is None else own_neighbors(points, count)
            graph = neighbor_graph(lists)
            self.affinity_matrix_ = graph.adjacency.astype(rows.dtype)
            return graph
        if self.affinity == "rbf":
            self.gamma_ = 1 / rows.shape[1] if self.gamma is None else self.gamma
            rows = rbf_kernel(rows, gamma=self.gamma_)
        self.affinity_matrix_ = self.affinity(rows) if callable(self.affinity) else rows
        return given_affinity(self.affinity_matrix_)

    def _placed(self, rows: Any, start: int) -> Floats:
        weights = self._affinities(rows)
        weights = weights * (weights > 0)
        totals = weights.sum(axis=1)
        if not totals.all():
            text = f"row {start + np.argmin(totals)} has no affinity to any fitted sample"
            raise InputError("X", text, "leave it out, or widen the affinity")
        # Where λ is 1, a sample's neighbours say nothing of it, and their mean is 0.
        kept = np.where(np.isclose(self.eigenvalues_, 1), 1, 1 - self.eigenvalues_)
        return weights @ self.embedding_ / totals[:, None] / kept

    def _affinities(self, rows: Any) -> Rows:
        """From new samples to the fitted ones, up to a factor for each row."""
        points, n = self._points, len(self.embedding_)
        if self.affinity == "precomputed":
            return sparse.csr_array(rows) if sparse.issparse(rows) else rows
        if points is None:
            lists = given_neighbors(rows, self.n_neighbors_)
        elif self.affinity == "nearest_neighbors":
            lists = nearest_neighbors(points, self.n_neighbors_, queries=_features(rows)).indices
        elif self.affinity == "rbf":
            squares = euclidean_distances(rows, points, squared=True)
            # Measured from the nearest, the weights of a far sample do not all reach 0.
            return np.exp(-self.gamma_ * (squares - squares.min(axis=1, keepdims=True)))
        else:
            # The function takes one table, so it gets the fitted samples and the new ones.
            both = [points, rows]
            stack = sparse.vstack if any(map(sparse.issparse, both)) else np.vstack
            return dense(sparse.csr_array(self.affinity(stack(both)))[n:, :n])
        return listed_neighbors(lists, np.ones(lists.shape), n)


def _features(rows: Any) -> Rows:
    return as_points(rows, standardize=False).features
