"""The `auto` method for networks. docs/methods.md explains each step and what it is worth."""

from functools import partial

import numpy as np

from graphspec.clustering.gaps import (
    MOST_VALUES,
    WIDE_GAP,
    GapOrder,
    rank_above_noise,
    rank_widest,
    stands_out,
)
from graphspec.clustering.methods.auto import Auto
from graphspec.clustering.methods.base import Component, unit_rows
from graphspec.clustering.refine.beliefs import move_by_belief
from graphspec.graph.graph import Graph
from graphspec.linalg.blocks import over_chunks
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.noise import bulk_edge, estimate_counts
from graphspec.spectral.operator import Operator
from graphspec.spectral.solver import RUNGS, Ladder
from graphspec.spectral.spectra import component_pairs, component_values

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


class NetworkAuto(Auto):
    """Finds communities rather than the cheapest cuts, which mostly trim a network's fringe."""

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

    def prepare(self, index: int, rows: Ints) -> Component:
        graph = tamed(self.graph.subgraph(rows))
        if is_small_world(graph):
            tau = REGULARIZATION * float(graph.degrees.mean())
            # Rough vectors cluster as well, but they let the seed decide a few nodes.
            ladder = Ladder(RUNGS[1:], 0.05 if graph.n_edges > _LARGE_GRAPH else 0.005)
            solver = self.spectra.solver(Operator.normalized(graph, tau), ladder=ladder)
            return Component(rows, graph, solver, tau)
        # On a mesh, τ would trap each eigenvector on a patch of high degrees.
        if graph.weighted:
            return Component(rows, graph, self.spectra.solver(Operator.normalized(graph)))
        return Component(rows, graph, self.spectra.solver(self.spectra.normalized, index))

    def values(self, component: Component, k: int) -> Floats:
        return _from_zero(component_values(component.solver, k, component.solver.ladder.tol))

    def ranked(self, count: int) -> Floats:
        nonzero = [self._accurate(one, count)[1:] for one in self.components()]
        return np.append(np.zeros(self.count), np.sort(np.concatenate([[], *nonzero]))[:count])

    def rows(self, component: Component, k: int) -> tuple[Floats, Floats]:
        # A mesh's later eigenvectors are ripples, which would only break its clusters up.
        count = k
        if component.regularization:
            count = max(k + 1, min(1 + VECTORS_A_CUT * (k - 1), ENOUGH_VECTORS))
        pairs = component_pairs(component.solver, count, component.solver.ladder.tol)
        values = _from_zero(pairs.values)
        gaps = np.diff(values)
        if k < len(gaps) and gaps[k - 1] >= WIDE_GAP and stands_out(gaps, k - 1):
            values = values[:k]
        strengths = np.maximum(1 - values, 0) ** WALK_STEPS
        return values, _smoothed(component.graph, pairs.vectors[:, : len(values)] * strengths)

    def refine(self, component: Component, labels: Ints) -> Ints:
        return move_by_belief(component.graph, labels)

    def order_gaps(self, values: Floats) -> GapOrder:
        components, count = self.components(), len(values) - self.count
        if count == 0:
            return rank_widest(values, self.count)
        edges = [bulk_edge(one.graph, self._scale(one)) for one in components]
        nonzero = [self._accurate(one, count)[1:] for one in components]
        order = np.argsort(np.concatenate(nonzero), kind="stable")[:count]
        excess = np.repeat(edges, list(map(len, nonzero)))[order] - values[self.count :]
        sizes = np.array([len(one.rows) for one in components])
        plain = not any(one.regularization for one in components)
        return rank_above_noise(values, excess, sizes, edges[0], plain=plain)

    def accuracy(self, largest: float) -> float:
        # The solver's tolerance is relative to the values before they were shifted to start at 0.
        shifted = any(one.regularization for one in self.components())
        return super().accuracy(largest + REGULARIZATION * shifted)

    def values_worth_computing(self, count: int) -> int:
        """A mesh or a large real network has thousands of eigenvalues before the noise."""
        counts, room = np.zeros(2), 0.0
        for component in self.components():
            scale, last = self._scale(component), self._accurate(component, count)[-1]
            edge = bulk_edge(component.graph, scale)
            limits = np.array([(last + edge) / 2, edge])
            room = max(room, edge - last)
            counts += estimate_counts(component.graph, scale, limits, self.settings.seed)
        well_clear, signals = counts
        if room >= WIDE_GAP and _CLEAR_SHARE * signals <= well_clear <= MOST_VALUES:
            return MOST_VALUES
        # The estimate is rough, and small groups lie nearer to the noise.
        return min(int(4 * well_clear), MOST_VALUES // 2) if well_clear <= _FEW_SIGNALS else 0

    def _accurate(self, component: Component, count: int) -> Floats:
        """A 0 and at least `count` more values, accurate enough to rank their gaps."""
        count = next((rung for rung in RUNGS[1:] if rung > count), count + 1)
        return _from_zero(component_values(component.solver, count, self.tol))

    def _scale(self, component: Component) -> Floats:
        """The s for which the values are the eigenvalues of I - diag(s) W diag(s)."""
        first = component_values(component.solver, RUNGS[1], self.tol)[0]
        return 1 / np.sqrt((component.graph.degrees + component.regularization) * (1 - first))


def tamed(graph: Graph) -> Graph:
    """The graph with heavy-tailed weights tamed, and scaled to a mean of 1."""
    if not graph.weighted:
        return graph
    entries_a_node = 2 * graph.n_edges / graph.n_nodes
    # Unlike the mean weight, this is not set by a few huge edges, nor like the median weight
    # by a mass of negligible ones.
    typical = np.median(graph.degrees) / entries_a_node
    logarithms = graph.reweighted(lambda weights: np.log1p(weights / typical))
    mean = logarithms.degrees.mean() / entries_a_node
    return logarithms.reweighted(lambda weights: weights / mean)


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
