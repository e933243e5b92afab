"""What both estimators share: scikit-learn's seeds, jobs and affinities."""

from numbers import Integral
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import Tags, check_random_state

from graphspec.points.graph import SimilarityGraph
from graphspec.points.neighbors.search import nearest_neighbors
from graphspec.points.rows import Rows, extent
from graphspec.points.similarity.build import similarity_graph
from graphspec.points.similarity.edges import listed_neighbors
from graphspec.runtime.arrays import Ints
from graphspec.runtime.errors import check_count
from graphspec.runtime.threads import thread_count

Precomputed: TypeAlias = Literal["precomputed", "precomputed_nearest_neighbors"]
EigenSolver: TypeAlias = Literal["arpack", "lobpcg", "amg"]
PRECOMPUTED = get_args(Precomputed)


class SpectralEstimator(BaseEstimator):
    """An estimator with the parameters affinity, random_state and n_jobs."""

    affinity: Any
    random_state: int | np.random.RandomState | None
    n_jobs: int | None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in PRECOMPUTED
        return tags

    def _check_counts(self, *names: str) -> None:
        for name in names:
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))

    def _seed(self) -> int:
        if self.random_state is None or isinstance(self.random_state, Integral):
            return check_count("random_state", self.random_state or 0, minimum=0)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _threads(self) -> int | None:
        """As in joblib, -1 is every processor and -2 all but one."""
        if self.n_jobs is not None and self.n_jobs < 0:
            return max(thread_count() + 1 + self.n_jobs, 1)
        return self.n_jobs


def given_affinity(matrix: Any) -> SimilarityGraph:
    """The graph of a square matrix, where each pair gets the mean of its two entries."""
    if matrix.shape[0] == matrix.shape[1] and not sparse.issparse(matrix):
        matrix = matrix / 2 + matrix.T / 2 if extent(matrix - matrix.T) else matrix
    return similarity_graph(matrix, kind="precomputed")


def own_neighbors(points: Rows, count: int) -> Ints:
    """The others among each point's `count` nearest, of which it is itself the first."""
    return nearest_neighbors(points, max(count - 1, 1), search="auto").indices


def given_neighbors(distances: Any, count: int) -> Ints:
    """The columns of the `count` smallest stored distances in each row."""
    width = distances.shape[1]
    search = NearestNeighbors(n_neighbors=count, metric="precomputed")
    search.fit(sparse.eye_array(width, format="csr"))
    return search.kneighbors(distances, return_distance=False)


def neighbor_graph(indices: Ints) -> SimilarityGraph:
    """scikit-learn's neighbour graph: weight 1 for mutual neighbours, and ½ for one-sided ones."""
    listed = listed_neighbors(indices, np.full(indices.shape, 0.5), len(indices))
    return given_affinity(listed + listed.T)
