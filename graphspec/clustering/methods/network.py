"""The `auto` method for networks. docs/methods.md explains each step and what it is worth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np

from graphspec.clustering.gaps import WIDE_GAP, Ranking, rank_above_noise, stands_out
from graphspec.clustering.methods.textbook import MOST_VALUES, Method, Part, unit_rows
from graphspec.clustering.refine.beliefs import move_by_belief
from graphspec.graph.graph import Graph
from graphspec.linalg.blocks import over_chunks
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.noise import bulk_edge, estimate_counts

# τ as a share of the mean degree: enough to silence dangling trees, too little to blur the rest.
REGULARIZATION = 0.1
# In a real network the first few eigenvectors often mark tight clumps, and the large groups show
# only in later ones. So each cut gets this many vectors, up to a number that is still cheap.
VECTORS_A_CUT = 8
ENOUGH_VECTORS = 25
# A column is scaled by this power of 1 - λ, as after that many steps of a random walk.
WALK_STEPS = 2
SMOOTHING_ROUNDS = 3
# So few eigenvalues well clear of the noise are always worth computing. More are if they make up
# this share of all before the noise, as those of separate groups do.
_FEW_SIGNALS = 100
_CLEAR_SHARE = 2 / 3
# Up to this many edges, a tighter solve costs only milliseconds.
_LARGE_GRAPH = 30_000


class NetworkAuto(Method):
    """Finds communities rather than the cheapest cuts, which mostly trim a network's fringe."""

    tol = 1e-2
    description = (
        "Each weight w, if any, was replaced by log(1 + w / typical weight), and "
        f"{REGULARIZATION:g} times the mean degree was added to every degree, unless the network "
        "was mesh-like. The coordinates were the first eigenvectors of that normalised Laplacian: "
        f"k on a mesh or if a clear gap followed them, else {VECTORS_A_CUT} for each "
        f"cluster after the first, up to {ENOUGH_VECTORS} or k + 1 in all. Each was multiplied by "
        f"(1 - λ)^{WALK_STEPS}. Each row was scaled to length 1 and averaged with its neighbours' "
        f"mean, {SMOOTHING_ROUNDS} times."
    )
    refinement = (
        "Single nodes were then moved to their likeliest clusters under a degree-corrected "
        "planted-partition model."
    )
    rule_description = (
        "k was placed at the best gap in the regularised spectrum, where a gap's width is weighted "
        "by how far the eigenvalues before it lie from those of a random graph."
    )

    def __init__(self, *, subspace: bool = False) -> None:
        super().__init__(subspace=subspace)
        self._is_small_world = cache(is_small_world)

    def prepare(self, graph: Graph) -> Graph:
        """Tame heavy-tailed weights, and scale them to a mean of 1."""
        if not graph.weighted:
            return graph
        entries_a_node = 2 * graph.n_edges / graph.n_nodes
        # Unlike the mean weight, this is not set by a few huge edges, nor like the median weight
        # by a mass of negligible ones.
        typical = np.median(graph.degrees) / entries_a_node
        tamed = graph.reweighted(lambda weights: np.log1p(weights / typical))
        mean = tamed.degrees.mean() / entries_a_node
        return tamed.reweighted(lambda weights: weights / mean)

    def regularization(self, graph: Graph) -> float:
        """0 on a mesh, where τ would trap each eigenvector on a patch of high degrees."""
        return REGULARIZATION * float(graph.degrees.mean()) * self._is_small_world(graph)

    def pairs_needed(self, graph: Graph, k: int) -> int:
        if not self._is_small_world(graph):
            # A mesh's later eigenvectors are ripples, which would only break its clusters up.
            return k
        return max(k + 1, min(1 + VECTORS_A_CUT * (k - 1), ENOUGH_VECTORS))

    def subspace_tol(self, graph: Graph) -> float:
        """Rough vectors cluster as well, but they let the seed decide a few nodes."""
        return 0.05 if graph.n_edges > _LARGE_GRAPH else 0.005

    def solve(self, graph: Graph, count: int, *, seed: int, solver: str) -> Eigenpairs:
        """The regularised eigenpairs, with 1 - λ rescaled so that the first λ is 0."""
        pairs = super().solve(graph, count, seed=seed, solver=solver)
        return replace(pairs, values=1 - (1 - pairs.values) / (1 - pairs.values[0]))

    def rows(self, graph: Graph, pairs: Eigenpairs, k: int) -> Floats:
        values = pairs.values[: self.pairs_needed(graph, k)]
        gaps = np.diff(values)
        if k < len(gaps) and gaps[k - 1] >= WIDE_GAP and stands_out(gaps, k - 1):
            values = values[:k]
        strengths = np.maximum(1 - values, 0) ** WALK_STEPS
        return _smoothed(graph, pairs.vectors[:, : len(values)] * strengths)

    def refine(self, graph: Graph, labels: Ints, seed: int) -> Ints:
        return move_by_belief(graph, labels)

    def rank(self, parts: Sequence[Part], values: Floats, components: int) -> Ranking:
        if len(values) == components:
            return super().rank(parts, values, components)
        edges = [bulk_edge(part.graph, self._scale(part)) for part in parts]
        nonzero = [part.pairs.values[1:] for part in parts]
        order = np.argsort(np.concatenate(nonzero), kind="stable")[: len(values) - components]
        excess = np.repeat(edges, list(map(len, nonzero)))[order] - values[components:]
        sizes = np.array([part.graph.n_nodes for part in parts])
        return rank_above_noise(
            values,
            excess,
            sizes,
            edges[0],
            plain=not any(self.regularization(part.graph) for part in parts),
        )

    def accuracy(self, parts: Sequence[Part], largest: float) -> float:
        # The solver's tolerance is relative to the values before they were shifted to start at 0.
        shifted = any(self.regularization(part.graph) for part in parts)
        return super().accuracy(parts, largest + REGULARIZATION * shifted)

    def values_worth_computing(self, parts: Sequence[Part], seed: int) -> int:
        """A mesh or a large real network has thousands of eigenvalues before the noise."""
        counts, room = np.zeros(2), 0.0
        for part in parts:
            scale = self._scale(part)
            edge = bulk_edge(part.graph, scale)
            limits = np.array([(part.pairs.values[-1] + edge) / 2, edge])
            room = max(room, edge - part.pairs.values[-1])
            counts += estimate_counts(part.graph, scale, limits, seed)
        well_clear, signals = counts
        if room >= WIDE_GAP and _CLEAR_SHARE * signals <= well_clear <= MOST_VALUES:
            return MOST_VALUES
        # The estimate is rough, and small groups lie nearer to the noise.
        return min(int(4 * well_clear), MOST_VALUES // 2) if well_clear <= _FEW_SIGNALS else 0

    def _scale(self, part: Part) -> Floats:
        """The s for which `solve` gave the eigenvalues of I - diag(s) W diag(s)."""
        graph = part.graph
        scale = 1 / np.sqrt(graph.degrees + self.regularization(graph))
        first = part.pairs.vectors[:, :1] * scale[:, None]
        return scale / np.sqrt(np.sum(first * graph.neighbor_sum(first)))


def is_small_world(graph: Graph) -> bool:
    """Whether half of the nodes lie within log₂ n steps of the node of highest degree."""
    reached = np.zeros((graph.n_nodes, 1), dtype=bool)
    reached[graph.degrees.argmax()] = True
    for _ in range(graph.n_nodes.bit_length()):
        reached |= graph.neighbor_sum(reached.astype(np.float64)) > 0
        if 2 * np.count_nonzero(reached) >= graph.n_nodes:
            return True
    return False


def _smoothed(graph: Graph, rows: Floats) -> Floats:
    """Turn each row into a direction, and move it halfway to its neighbours', several times.

    The rows are changed in place, a chunk at a time, so that the arithmetic stays in the cache.
    """

    def blend(sums: Floats | None, chunk: slice) -> None:
        own = rows[chunk]
        own[:] = unit_rows(own if sums is None else own + unit_rows(sums[chunk]))

    over_chunks(partial(blend, None), len(rows))
    for _ in range(SMOOTHING_ROUNDS):
        over_chunks(partial(blend, graph.neighbor_sum(rows)), len(rows))
    return rows
