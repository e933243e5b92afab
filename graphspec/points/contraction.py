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
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.threads import row_chunks
from graphspec.spectral.spectra import smallest_eigenpairs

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


def cloud_eigenpairs(graph: Graph, count: int, *, tol: float, seed: int, solver: str) -> Eigenpairs:
    """The `count` smallest eigenpairs of a connected graph, approximate if it is large."""
    what = f"{count:,} eigenvectors of {graph.n_nodes:,} points"
    require_memory(8 * graph.n_nodes * count, what, "use a smaller k, or --landmarks")
    levels: list[tuple[Graph, Ints]] = []
    coarse, masses = graph, graph.degrees
    enough = max(_FEW_NODES, _NODES_A_VECTOR * count)
    while graph.n_nodes > LARGE_CLOUD and coarse.n_nodes > enough:
        patches = aggregate(-coarse.adjacency, np.ones(coarse.n_nodes))
        if not 2 * count < patches.max() < _LEAST_SHRINKAGE * coarse.n_nodes:
            break
        levels.append((coarse, patches))
        coarse, masses = _contracted(coarse, patches), np.bincount(patches, masses).astype(float)
    if levels:
        pairs = smallest_eigenpairs(coarse, count, masses=masses, tol=tol, seed=seed, solver=solver)
        if pairs.values[-1] <= _RESOLVED:
            heights = pairs.vectors / np.sqrt(masses)[:, None]
            vectors = np.empty((graph.n_nodes, count))
            for columns in row_chunks(count, _SPREAD_COLUMNS):
                vectors[:, columns] = _spread(heights[:, columns], levels)
            vectors *= np.sqrt(graph.degrees)[:, None]
            return Eigenpairs(pairs.values, vectors, pairs.residuals)
    return smallest_eigenpairs(graph, count, tol=tol, seed=seed, solver=solver)


def _contracted(graph: Graph, patches: Ints) -> Graph:
    count = int(patches.max()) + 1
    upper = sparse.triu(graph.quotient(patches, count), 1, format="csr")
    return Graph(upper + upper.T, np.arange(count))


def _spread(vectors: Floats, levels: list[tuple[Graph, Ints]]) -> Floats:
    for graph, patches in reversed(levels):
        vectors = vectors.take(patches, axis=0)
        for _ in range(_SMOOTHING_STEPS):
            vectors = graph.neighbor_sum(vectors)
            vectors /= graph.degrees[:, None]
    return vectors
