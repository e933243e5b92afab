"""The communities of one connected network, for any k. docs/methods.md explains each step."""

from functools import cached_property, partial

import numpy as np

from graphspec.clustering.assign.kmeans import kmeans
from graphspec.clustering.gaps import stands_out
from graphspec.clustering.methods.base import unit_rows
from graphspec.clustering.refine.beliefs import move_by_belief
from graphspec.clustering.refine.coarsening import CoarseGraph
from graphspec.clustering.scales.joining import in_one_piece
from graphspec.clustering.scales.model import Fit
from graphspec.clustering.scales.resolutions import Resolutions
from graphspec.graph.graph import Graph
from graphspec.linalg.blocks import over_chunks
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.noise import bulk_edge
from graphspec.spectral.operator import Operator
from graphspec.spectral.solver import DENSE_IS_AFFORDABLE, DENSE_IS_FASTER, ROUGH_TOL, RUNGS, Ladder
from graphspec.spectral.spectra import Spectra, component_pairs, component_values

# τ as a share of the mean degree: enough to silence dangling trees, too little to blur the rest.
REGULARIZATION = 0.1
# In a real network the first few eigenvectors often mark tight clumps, and the large groups show
# only in later ones. So each cut gets this many vectors, up to a number that is still cheap.
VECTORS_A_CUT = 8
ENOUGH_VECTORS = RUNGS[1]
# Those vectors serve up to this many clusters. More are found by moving nodes.
SPECTRAL_K = ENOUGH_VECTORS - 1
# After a gap this wide that stands out, the later eigenvectors are only noise.
WIDE_GAP = 0.1
# A column is scaled by this power of 1 - λ, as after that many steps of a random walk.
WALK_STEPS = 2
SMOOTHING_ROUNDS = 3
_FADING = 0.3
# Up to this many edges, a tighter solve costs only milliseconds.
_LARGE_GRAPH = 30_000
# The accuracies here suit graphs with up to this many neighbours a node.
_MANY_NEIGHBORS = 100
# LAPACK leaves errors below this in a normalised Laplacian.
_ROUNDING = 1e-12


class Communities:
    """A component with tamed weights: its regularised spectrum, and its partition for each k."""

    def __init__(self, spectra: Spectra, index: int, rows: Ints) -> None:
        self.rows, self._seed = rows, spectra.seed
        self.graph = graph = tamed(spectra.graph.subgraph(rows))
        self.is_mesh, n = not is_small_world(graph), len(rows)
        # With a quarter of all pairs joined, the dense matrix is hardly larger than the edges.
        dense = (
            8 * graph.n_edges > n * n and n <= DENSE_IS_AFFORDABLE and spectra.solver_name == "auto"
        )
        self.is_exact = dense or n <= DENSE_IS_FASTER
        # On a mesh, τ would trap each eigenvector on a patch of high degrees.
        self.regularization = 0.0 if self.is_mesh else REGULARIZATION * float(graph.degrees.mean())
        self.crowding = _crowding(graph)
        if self.regularization:
            # Rough vectors cluster as well, but they let the seed decide a few nodes.
            tol = self.crowding * (0.05 if graph.n_edges > _LARGE_GRAPH else 0.005)
            ladder = Ladder(RUNGS[1:], tol, whole=dense)
            operator = Operator.normalized(graph, self.regularization)
            self.solver = spectra.solver(operator, ladder=ladder)
        elif graph.weighted:
            self.solver = spectra.solver(Operator.normalized(graph))
        else:
            self.solver = spectra.solver(spectra.normalized, index)
        self.tol = ROUGH_TOL * self.crowding
        self._rough: dict[int, Ints] = {}
        self._cuts: dict[int, ClusterCuts] = {}
        self._refined: dict[int, Ints] = {}

    def first_values(self, count: int = ENOUGH_VECTORS, *, rough: bool = False) -> Floats:
        """The smallest eigenvalues, from 0. `rough` ones come with the vectors, at no more cost."""
        tol = self.solver.ladder.tol if rough else self.tol
        return _from_zero(component_values(self.solver, count, tol))

    def whole_spectrum(self) -> tuple[Floats, int]:
        """All eigenvalues, and how many of them were solved for rather than estimated."""
        values, solved = self.solver.whole_spectrum(ENOUGH_VECTORS, self.tol)
        return _from_zero(values), solved

    def error(self, values: Floats) -> Floats:
        """How far these solved values may be off."""
        # The solver's tolerance is relative to the values before they were shifted to start at 0.
        shifted = values + REGULARIZATION * (not self.is_mesh)
        return np.full_like(values, _ROUNDING) if self.is_exact else self.tol * shifted

    @cached_property
    def noise(self) -> float:
        """The value from which the spectrum is that of a random graph with these degrees."""
        first = component_values(self.solver, 1, self.solver.ladder.tol)[0]
        scale = 1 / np.sqrt((self.graph.degrees + self.regularization) * (1 - first))
        return bulk_edge(self.graph, scale)

    @cached_property
    def has_signal(self) -> bool:
        """Whether an eigenvalue lies below the noise. In a mesh or a tree, that means nothing."""
        if self.is_mesh or self.graph.n_edges <= self.graph.n_nodes:
            return False
        return bool(self.first_values(2, rough=True)[1] < self.noise)

    def vectors_used(self, k: int) -> int:
        """How many eigenvectors k clusters are made from."""
        if self.is_mesh:
            return k  # the later ones are ripples, which would only break its clusters up
        count = max(k + 1, min(1 + VECTORS_A_CUT * (k - 1), ENOUGH_VECTORS))
        values = self.first_values(count, rough=True)
        wide = 1 < k < len(values) - 1 and values[k] - values[k - 1] >= WIDE_GAP
        return k if wide and stands_out(values, k) else len(values)

    def embedding(self, k: int) -> tuple[Floats, Floats]:
        """For k clusters: the eigenvalues used, and each node's coordinates."""
        pairs = component_pairs(self.solver, self.vectors_used(k), self.solver.ladder.tol)
        values, vectors = _from_zero(pairs.values), pairs.vectors
        vectors *= np.maximum(1 - values, 0) ** WALK_STEPS
        if (count := len(values)) > k + 1:
            # Which of two near eigenvalues comes last is chance, so the last columns fade out.
            vectors *= np.minimum(np.arange(count, 0, -1) / min(_FADING * count, count - k), 1)
        return values, _smoothed(self.graph, vectors)

    def by_moves(self, k: int) -> bool:
        """Whether k clusters come from moving nodes rather than from eigenvectors."""
        return k > SPECTRAL_K and self.graph.in_memory

    def rough_partition(self, k: int) -> Ints:
        """k clusters, before single nodes are moved."""
        if k not in self._rough:
            if self.by_moves(k):
                labels = self.resolutions.partition(k)
            else:
                labels = kmeans(
                    self.embedding(k)[1], k, seed=self._seed, steady=k <= SPECTRAL_K
                ).labels
            self._rough[k] = labels.astype(np.int32)
        return self._rough[k]

    def partition(self, k: int) -> Ints:
        """k clusters, refined if the edges are at hand."""
        if k not in self._refined:
            rough = self.rough_partition(k)
            self._refined[k] = self.refined(rough) if self.graph.in_memory else rough
        return self._refined[k]

    def cuts(self, k: int) -> ClusterCuts:
        """The cuts of the k clusters, on the tamed weights."""
        if k not in self._cuts:
            self._cuts[k] = cluster_cuts(self.graph, self.partition(k))
        return self._cuts[k]

    def fit(self, k: int) -> float:
        """The nats that the k clusters save."""
        return Fit.of(self.cuts(k)).saved

    def refined(self, labels: Ints) -> Ints:
        """Move nodes to their likeliest clusters, and make each cluster connected."""
        return in_one_piece(self._coarse, move_by_belief(self.graph, labels)).astype(np.int32)

    @cached_property
    def resolutions(self) -> Resolutions:
        """The partitions at every resolution."""
        return Resolutions(self._coarse, self._seed)

    @cached_property
    def _coarse(self) -> CoarseGraph:
        return CoarseGraph.from_graph(self.graph, "ncut")


def tamed(graph: Graph) -> Graph:
    """The graph with heavy-tailed weights tamed, and scaled to a mean of 1."""
    if not graph.weighted:
        return graph
    degrees = graph.degrees[graph.degrees > 0]
    entries_a_node = 2 * graph.n_edges / len(degrees)
    # Unlike the mean weight, this is not set by a few huge edges, nor like the median weight
    # by a mass of negligible ones.
    typical = np.median(degrees) / entries_a_node
    logarithms = graph.reweighted(lambda weights: np.log1p(weights / typical))
    mean = logarithms.degrees.sum() / (2 * graph.n_edges)
    return logarithms.reweighted(lambda weights: weights / mean)


def _crowding(graph: Graph) -> float:
    """The factor by which all accuracies shrink, as many neighbours crowd the spectrum round 1."""
    if 2 * graph.n_edges < _MANY_NEIGHBORS * graph.n_nodes:
        return 1.0
    width = 1 - bulk_edge(graph, graph.degrees**-0.5)
    # An even random graph with that many neighbours has a noise 2 / √neighbours wide.
    return float(np.clip(width * _MANY_NEIGHBORS**0.5 / 2, ROUGH_TOL, 1))


def _from_zero(values: Floats) -> Floats:
    """Regularised eigenvalues, with 1 - λ rescaled so that the first λ is 0."""
    return 1 - (1 - values) / (1 - values[0])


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
