"""Spectral clustering as a scikit-learn estimator."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from sklearn.base import ClusterMixin
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from graphspec.clustering.assign.rows import StepName, assign_rows
from graphspec.clustering.cluster import Clustering, cluster, embed
from graphspec.graph.components import number_by_size
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import cluster_cuts
from graphspec.points.distances import EUCLIDEAN, Metric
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
from graphspec.points.models.model import model_of
from graphspec.points.similarity.build import similarity_graph
from graphspec.points.tables.table import PointsLike, PointTable, as_points
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import using_threads
from graphspec.spectral.spectrum import spectrum

_KernelName: TypeAlias = Literal[
    "additive_chi2", "chi2", "cosine", "laplacian", "linear", "poly", "polynomial", "rbf", "sigmoid"
]
Affinity: TypeAlias = Literal["auto", "nearest_neighbors", Precomputed, _KernelName]
AssignLabels: TypeAlias = Literal["kmeans", "discretize", "cluster_qr"]

_ASSIGNMENTS: dict[str, StepName] = {
    "kmeans": "kmeans",
    "discretize": "discretize",
    "cluster_qr": "qr",
}
# scikit-learn's default for n_neighbors.
_NEIGHBORS = 10


class SpectralClustering(ClusterMixin, SpectralEstimator):
    """Spectral clustering with the parameters of `sklearn.cluster.SpectralClustering`.

    Those that differ:
        n_clusters: A number, or "auto", the default, to choose it from the eigengap.
        affinity: The default, "auto", is a neighbour graph that does not depend on the units.
        gamma: For "rbf" it is chosen from the data unless given. Given alone, it implies "rbf".
        random_state: None is seed 0, so that a fit can be repeated.
        n_jobs: None uses every processor; the result is the same on any number.
        eigen_solver, eigen_tol, n_init: Accepted, with no effect. The solver and k-means adapt
            to the graph.
        method: "auto", "ncut", "ratiocut" or "njw", as in `graphspec.cluster`.
        standardize: Whether to scale the columns. None does so where their scales plainly
            differ, and only for the "auto" affinity.

    Attributes:
        labels_: Each sample's cluster, numbered from 0 by falling size.
        n_clusters_: The number of clusters.
        affinity_matrix_: The graph's sparse adjacency matrix, with an empty diagonal.
        ratio_cut_, ncut_: The partition's RatioCut and NCut.
        clustering_: The result of `graphspec.cluster`, with the ranking of k and the notes.
        model_: What `predict` uses, which can be saved. Not for a precomputed affinity.

    >>> gs.SpectralClustering(2, n_neighbors=1).fit_predict([[0], [1], [2], [20], [21]]).tolist()
    [0, 0, 0, 1, 1]
    """

    def __init__(
        self,
        n_clusters: int | Literal["auto"] = "auto",
        *,
        eigen_solver: EigenSolver | None = None,
        n_components: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        n_init: int = 10,
        gamma: float | None = None,
        affinity: Affinity | Callable[..., float] = "auto",
        n_neighbors: int | None = None,
        eigen_tol: float | Literal["auto"] = "auto",
        assign_labels: AssignLabels = "kmeans",
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        method: Literal["auto", "ncut", "ratiocut", "njw"] = "auto",
        standardize: bool | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.random_state = random_state
        self.n_init = n_init
        self.gamma = gamma
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.method = method
        self.standardize = standardize

    def fit(self, X: PointsLike, y: None = None) -> Self:
        """Cluster the rows of X, or with a precomputed affinity the nodes of its graph.

        Raises:
            ValueError: X is not a table of finite numbers, or a parameter does not suit it.
        """
        rows = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        self._check_parameters(rows.shape[0])
        table = None if self.affinity in PRECOMPUTED else self._table(rows)
        seed, assign = self._seed(), _ASSIGNMENTS[self.assign_labels]
        with using_threads(self._threads()):
            graph = self._given_graph(rows) if table is None else self._built_graph(table, seed)
            result = cluster(
                graph,
                self.n_clusters,
                method=self.method,
                assign=assign,
                keep_small=True,
                seed=seed,
            )
            labels = result.labels
            if self.n_components not in (None, result.k):
                labels = self._from_components(result, assign, seed)
            cuts = result.cuts if labels is result.labels else cluster_cuts(graph, labels)
        self.clustering_, self.labels_, self.n_clusters_ = result, labels, result.k
        self.affinity_matrix_ = graph.adjacency
        self.ratio_cut_, self.ncut_ = cuts.ratio_cut, cuts.ncut
        if table is not None:
            metric = Metric("cosine") if self.affinity == "cosine" else EUCLIDEAN
            self.model_ = model_of(table, labels, metric)
        if self.verbose:
            print(*result.notes, sep="\n", file=sys.stderr)
        return self

    @property
    def eigenvalues_(self) -> Floats:
        """The n_clusters_ + 1 smallest eigenvalues of the symmetric Laplacian, solved on access."""
        check_is_fitted(self)
        graph, seed = self.clustering_.graph, self.clustering_.settings.seed
        return spectrum(graph, self.n_clusters_ + 1, seed=seed, threads=self._threads()).values

    @available_if(lambda self: self.affinity not in PRECOMPUTED)
    def predict(self, X: PointsLike) -> Ints:
        """The cluster of the training samples around each row; -1 for a row far from them all."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self.model_.assign(X, threads=self._threads()).labels

    def _check_parameters(self, n_samples: int) -> None:
        if not callable(self.affinity):
            check_choice("affinity", self.affinity, get_args(Affinity))
        check_choice("assign_labels", self.assign_labels, _ASSIGNMENTS)
        if self.n_clusters != "auto" and check_count("n_clusters", self.n_clusters) > n_samples:
            text = f"{self.n_clusters} is more than n_samples = {n_samples}"
            raise InputError(Option("n_clusters"), text, "choose fewer")
        self._check_counts("n_components", "n_neighbors")

    def _table(self, X: PointsLike) -> PointTable:
        adaptive = self.affinity == "auto" and self.gamma is None
        return as_points(X, standardize=self.standardize if adaptive else bool(self.standardize))

    def _built_graph(self, table: PointTable, seed: int) -> Graph:
        if self.affinity == "auto" and self.gamma is None:
            return similarity_graph(table, n_neighbors=self.n_neighbors, seed=seed)
        if self.affinity in ("auto", "rbf") and self.gamma == 0:
            # No width is infinite, but one can be too wide to tell the distances apart.
            return similarity_graph(table, kind="gaussian", sigma=sys.float_info.max)
        if self.affinity in ("auto", "rbf"):
            return similarity_graph(table, kind="gaussian", gamma=self.gamma, seed=seed)
        if self.affinity == "nearest_neighbors":
            lists = own_neighbors(table.features, self.n_neighbors or _NEIGHBORS)
            return replace(neighbor_graph(lists), points=table.features)
        parameters = dict(self.kernel_params or {})
        if not callable(self.affinity):
            gamma = 1.0 if self.gamma is None else self.gamma
            parameters |= {"gamma": gamma, "degree": self.degree, "coef0": self.coef0}
        kernel = partial(pairwise_kernels, metric=self.affinity, filter_params=True, **parameters)
        return similarity_graph(table, kernel=kernel)

    def _given_graph(self, X: Any) -> Graph:
        if self.affinity == "precomputed_nearest_neighbors":
            return neighbor_graph(given_neighbors(X, self.n_neighbors or _NEIGHBORS))
        graph = given_affinity(X)
        return Graph(graph.adjacency, graph.names, notes=graph.notes) if _has_hubs(graph) else graph

    def _from_components(self, result: Clustering, assign: str, seed: int) -> Ints:
        """Assign the rows of an embedding with more or fewer eigenvectors than clusters."""
        graph, count = result.graph, self.n_components or result.k
        if assign != "kmeans":
            raise InputError(
                Option("n_components"),
                f"{self.assign_labels!r} takes one eigenvector a cluster",
                ("leave it out, or use ", Option("assign_labels", "kmeans")),
            )
        rows = embed(graph, count, method=self.method, keep_small=True, seed=seed).coordinates
        labels = assign_rows(rows, result.k, seed=seed)
        return number_by_size(graph.united(labels))


def _has_hubs(graph: Graph) -> bool:
    """Whether few pairs are joined, and less evenly than at random: the mark of a network.

    Kernels join most pairs, and pixels and nearest neighbours about equally many each.
    """
    counts = np.diff(graph.adjacency.indptr)
    return bool(counts.mean() < min(counts.var(), graph.n_nodes / 4))
