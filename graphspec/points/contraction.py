"""The first eigenpairs of a large cloud's L_sym, from a contracted copy of its graph.

Those eigenvectors hardly vary between near points. So small patches of strongly joined points
become single nodes, over and over, and the problem is solved on the few thousand that remain.
That is the Rayleigh-Ritz method on vectors that are constant on each patch, so the values are
upper bounds: in the plane they are about twice the true ones.
"""

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.linalg.solvers.multigrid import aggregate
from graphspec.measures.cuts import cluster_sums
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.threads import row_chunks
from graphspec.spectral.operator import Operator
from graphspec.spectral.solver import ROUGH_TOL
from graphspec.spectral.spectra import (
    Spectra,
    component_pairs,
    component_values,
)

# Up to this many points, the graph itself is solved in a fraction of a second.
LARGE_CLOUD = 20_000
# Contraction stops below this many nodes, or this many for each eigenvector.
_FEW_NODES = 8000
_NODES_A_VECTOR = 50
# It also stops when a round keeps more than this share of the nodes.
_LEAST_SHRINKAGE = 0.8
# A vector with a larger eigenvalue varies within the patches. That happens in many dimensions,
# where the solver is quick anyway.
_RESOLVED = 0.05
# Averaging with the neighbours on each finer graph lets a border run through the patches.
_SMOOTHING_STEPS = 2
# Vectors carried back at a time: one cache line a node, and little memory beside the result.
_SPREAD_COLUMNS = 8


class Contraction:
    """The ever coarser copies of a large connected graph, as far as its eigenvectors allow."""

    def __init__(self, graph: Graph, spectra: Spectra) -> None:
        self._spectra = spectra
        self._operators = [Operator.normalized(graph)]
        self._patches: list[Ints] = []
        self._masses = graph.degrees

    def values(self, count: int) -> Floats | None:
        """The `count` smallest eigenvalues, or None if no coarser graph resolves them."""
        if depth := self._depth(count):
            solver = self._spectra.solver(self._operators[depth])
            values = component_values(solver, count, ROUGH_TOL)
            return values if values[-1] <= _RESOLVED else None
        return None

    def pairs(self, count: int) -> Eigenpairs | None:
        """The same with their vectors, carried back to the whole graph."""
        if self.values(count) is None:
            return None
        graph, depth = self._operators[0].graph, self._depth(count)
        operator = self._operators[depth]
        pairs = component_pairs(self._spectra.solver(operator), count, ROUGH_TOL)
        heights = pairs.vectors * operator.scale[:, None]
        vectors = np.empty((graph.n_nodes, count))
        for columns in row_chunks(count, _SPREAD_COLUMNS):
            vectors[:, columns] = self._spread(heights[:, columns], depth)
        vectors *= np.sqrt(graph.degrees)[:, None]
        return Eigenpairs(pairs.values, vectors, pairs.residuals)

    def _depth(self, count: int) -> int:
        """How many contractions still leave room for `count` eigenvectors."""
        depth, enough = 0, max(_FEW_NODES, _NODES_A_VECTOR * count)
        while (graph := self._operators[depth].graph).n_nodes > enough:
            if depth == len(self._patches):
                patches = aggregate(-graph.adjacency, np.ones(graph.n_nodes))
                self._patches.append(patches)
            if not 2 * count < self._patches[depth].max() < _LEAST_SHRINKAGE * graph.n_nodes:
                break
            if depth + 1 == len(self._operators):
                self._masses = cluster_sums(self._patches[depth], self._masses)
                coarse = _contracted(graph, self._patches[depth])
                self._operators.append(Operator.weighed(coarse, self._masses))
            depth += 1
        return depth

    def _spread(self, vectors: Floats, depth: int) -> Floats:
        for finer in reversed(range(depth)):
            graph = self._operators[finer].graph
            vectors = vectors.take(self._patches[finer], axis=0)
            for _ in range(_SMOOTHING_STEPS):
                vectors = graph.neighbor_sum(vectors)
                vectors /= graph.degrees[:, None]
        return vectors


def _contracted(graph: Graph, patches: Ints) -> Graph:
    count = int(patches.max()) + 1
    upper = sparse.triu(graph.quotient(patches, count), 1, format="csr")
    return Graph(upper + upper.T, np.arange(count))
