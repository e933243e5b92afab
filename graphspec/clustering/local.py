"""The search for one group round given rows. It reads only their surroundings' edges.

A group is grown a node at a time, and cut off at the first plain boundary, or else at its core.
Growth loses its way in a large, sparse group, where neighbours have few neighbours in common.
There a short random walk takes over.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from math import inf, log
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import rel_entr

from graphspec.graph.graph import Graph
from graphspec.measures.cuts import cluster_sums
from graphspec.runtime.arrays import Floats, Ints

# A hub has links into every group, so links are divided by this power of the degree. With 0 hubs
# join first, and with 1 leaves do.
HUB_POWER = 0.25
# At a plain boundary, members have this many times the links into the group that the next nodes
# have, and both the group and its seeds keep this share of their weight inside.
BOUNDARY, KEPT_SHARE = 2.0, 0.4
# A group that reaches beyond its core needs a plainer boundary than that.
WIDER_BOUNDARY = 2.5
# If the core does not hold together, a group that keeps twice as much weight as it loses may end a
# little after the peak of its evidence.
CLOSED_SHARE = 2 / 3
# Without a boundary, what a core must gain in tightness to be e times as large.
SIZE_COST = 2.0
# Up to this size, or to twice its seeds, a core grows at no cost.
FREE_SIZE = 6
# Growth goes on to twice the size with the best evidence so far, and for this many nodes more.
LOOK_AHEAD = 40
# Growth gathers two links a member anywhere, as a tree has. A group with under twice
# that is hardly one.
FEW_LINKS = 4
# The walk's steps, the most edges that one step reads, and the rounds that tidy its group.
WALK_STEPS, WALK_EDGES, TIDYING_ROUNDS = 10, 50_000, 4


@dataclass(frozen=True)
class Found:
    """A group's rows, and whether it ends at a plain boundary."""

    rows: list[int]
    clear: bool


@dataclass(frozen=True, eq=False)
class LocalGraph:
    """A graph's edges, read a few rows at a time, with its degrees and their sum."""

    adjacency: sparse.csr_array
    degrees: Floats
    volume: float

    @staticmethod
    def of(graph: Graph) -> LocalGraph:
        """The one for this graph, which is made on first use."""
        if graph not in _known:
            _known[graph] = LocalGraph(graph.adjacency, graph.degrees, float(graph.degrees.sum()))
        return _known[graph]

    def find(self, seeds: list[int], *, walk: bool = True) -> Found:
        """The group that holds all the seeds. It need not be connected."""
        linked = [seed for seed in seeds if self.degrees[seed] > 0]
        if not linked:
            return Found(seeds, False)
        growth = _grow(self, linked)
        size, clear = growth.end()
        rows = growth.rows[:size]
        if clear:
            return Found(rows + self._enclosed(np.array(rows)), True)
        if (
            walk
            and growth.seeds_share[size - 1] < KEPT_SHARE
            and self.inner(np.array(rows)).nnz < FEW_LINKS * size
        ):
            wide = _walk(self, np.array(linked))
            # A smaller group has had its chance in the growth.
            if len(wide) > LOOK_AHEAD:
                return Found(wide.tolist(), True)
        return Found(rows, False)

    def _enclosed(self, group: Ints) -> list[int]:
        """The outsiders with most of their weight in the group, by more than a link or two."""
        reached, into = self.spread(group, np.ones(len(group)))
        links = np.unique(self.adjacency[group].indices, return_counts=True)[1]
        held = (2 * into > self.degrees[reached]) & (links > 2)
        return np.setdiff1d(reached[held], group).tolist()

    def links(self, row: int) -> Iterator[tuple[int, float]]:
        """A node's neighbours, each with the edge's weight."""
        matrix = self.adjacency
        span = slice(matrix.indptr[row], matrix.indptr[row + 1])
        return zip(matrix.indices[span].tolist(), matrix.data[span].tolist(), strict=True)

    def weight_into(self, row: int, group: Collection[int]) -> float:
        """The weight of a node's edges into a group."""
        return sum(weight for other, weight in self.links(row) if other in group)

    def attachment(self, weights: Floats, rows: Ints) -> Floats:
        """What ranks the nodes that have these weights into a group."""
        return weights / np.maximum(self.degrees[rows], np.finfo(float).tiny) ** HUB_POWER

    def edge_ends(self, rows: Ints) -> Ints:
        """How many edges each of the rows has."""
        return self.adjacency.indptr[rows + 1] - self.adjacency.indptr[rows]

    def spread(self, rows: Ints, values: Floats) -> tuple[Ints, Floats]:
        """W x for an x that is 0 off these rows: the rows that it reaches, and its entries."""
        edges = self.adjacency[rows]
        reached, place = np.unique(edges.indices, return_inverse=True)
        return reached, cluster_sums(place, edges.data * values.repeat(np.diff(edges.indptr)))

    def inner(self, rows: Ints) -> sparse.csr_array:
        """W among the rows, in their order. SciPy's own indexing would pass over every column."""
        edges, order = self.adjacency[rows].tocoo(), np.argsort(rows)
        place = order[np.searchsorted(rows, edges.col, sorter=order) % len(rows)]
        kept = rows[place] == edges.col
        return sparse.csr_array((edges.data[kept], (edges.row[kept], place[kept])), [len(rows)] * 2)

    def parts(self, rows: Ints) -> Ints:
        """Each row's connected component among these rows."""
        return connected_components(self.inner(rows), directed=False)[1]

    def conductance(self, rows: Ints) -> float:
        """W(A, Ā) / min(vol(A), vol(Ā)); 0 if no edge leaves."""
        edges, volume = self.adjacency[rows], self.degrees[rows].sum()
        cut = edges.data[~np.isin(edges.indices, rows, kind="sort")].sum()
        return float(cut / max(min(volume, self.volume - volume), cut)) if cut else 0.0

    def evidence(self, group: Collection[int]) -> float:
        """`_evidence` for a set of rows."""
        rows = np.fromiter(group, int)
        inner, volume = self.inner(rows).sum(), self.degrees[rows].sum()
        return _evidence(inner, volume, self.edge_ends(rows).sum(), self.volume)


_known: WeakKeyDictionary[Graph, LocalGraph] = WeakKeyDictionary()


def _evidence(inner: float, volume: float, edge_ends: int, total: float) -> float:
    """The log-likelihood ratio of a group's inner weight against a random graph with its degrees.

    ``inner`` counts each edge from both ends. Weights count in units of the members' mean edge.
    """
    if not inner or inner / volume <= (chance := volume / total):
        return 0.0
    share = inner / volume
    return edge_ends / 2 * (share * log(share / chance) - share + chance)


@dataclass(frozen=True)
class _Growth:
    """The rows in the order in which they joined, and the group's measures after each."""

    seeds: int
    rows: list[int]
    inner: Floats
    share: Floats
    chance: Floats
    evidence: Floats
    seeds_share: Floats

    def end(self) -> tuple[int, bool]:
        """The size at which the group ends, and whether it has a plain boundary there."""
        core = peak = self._core()
        if self._is_bounded(core, 1, BOUNDARY):
            return core, True
        for size in range(core, len(self.rows) + 1):
            if self.evidence[size - 1] > self.evidence[peak - 1]:
                peak = size
            elif size > 2 * peak + 1:
                break
        # The evidence peaks before the weakest members have joined.
        ends = range(peak, min(peak + _following(peak), len(self.rows)) + 1)
        end = min(ends, key=lambda size: self._joining_share(size, _following(size)))
        closes = self.share[core - 1] < KEPT_SHARE and self.share[end - 1] >= CLOSED_SHARE
        for size in (end, peak) if closes else (peak,):
            if self._is_bounded(size, _following(size), WIDER_BOUNDARY):
                return size, True
        return core, False

    def _core(self) -> int:
        """The size with the most tightness for its cost."""
        sizes = np.arange(1, len(self.rows) + 1)
        possible = (sizes >= self.seeds) & (self.evidence > 0)
        if not possible.any():
            # No part stands out, as in a complete graph.
            return len(sizes) if self.share[-1] > 1 - 1e-9 else self.seeds
        # Evidence a member favours dense groups, and that for one step of a walk closed ones.
        chance = np.minimum(self.chance, self.share)
        a_step = rel_entr(self.share, chance) + rel_entr(1 - self.share, 1 - chance)
        tightness = np.sqrt(self.evidence * np.maximum(a_step, 0))
        merit = tightness - SIZE_COST * np.log(np.maximum(sizes, max(2 * self.seeds, FREE_SIZE)))
        return int(sizes[possible][merit[possible].argmax()])

    def _is_bounded(self, size: int, following: int, factor: float) -> bool:
        """Whether members have ``factor`` times the weight with which the next nodes joined."""
        kept = min(self.share[size - 1], self.seeds_share[size - 1])
        return bool(kept >= KEPT_SHARE and factor * self._joining_share(size, following) <= 1)

    def _joining_share(self, size: int, following: int) -> float:
        """The weight with which the next nodes joined, over that which a member has inside."""
        inner, later = self.inner[size - 1], self.inner[: size + following][-1]
        # A node's weight into the group is half of what it adds to `inner`.
        return (later - inner) / 2 / following * size / inner if inner else inf


def _following(size: int) -> int:
    """How many of the next nodes a group is compared with: one alone would be chance."""
    return max(size // 3, 2)


def _grow(graph: LocalGraph, seeds: list[int]) -> _Growth:
    """Add the seeds, and then again and again the node that is most attached to the group."""
    rows: dict[int, None] = {}
    into: dict[int, float] = defaultdict(float)
    queue = [(-inf, seed) for seed in sorted(seeds)]
    degree, is_seed = graph.degrees.data, set(seeds)
    inner = volume = best = seeds_share = 0.0
    edge_ends, best_size, steps = 0, len(seeds), []
    while queue and len(rows) < 2 * best_size + LOOK_AHEAD:
        if (row := heappop(queue)[1]) in rows:
            continue
        rows[row] = None
        inner, volume = inner + 2 * into[row], volume + degree[row]
        for other, weight in graph.links(row):
            edge_ends += 1
            into[other] += weight
            if other in is_seed:
                seeds_share += weight / degree[other] / len(seeds)
            elif other not in rows:
                heappush(queue, (-into[other] / degree[other] ** HUB_POWER, other))
        evidence = _evidence(inner, volume, edge_ends, graph.volume) / len(rows)
        if evidence > best:
            best, best_size = evidence, max(len(rows), best_size)
        steps.append((inner, min(inner / volume, 1), volume / graph.volume, evidence, seeds_share))
    return _Growth(len(seeds), list(rows), *np.array(steps).T)


def _walk(graph: LocalGraph, seeds: Ints) -> Ints:
    """The group in which a lazy random walk from the seeds lingers; empty if none is plain."""
    rows, density = seeds, 1 / graph.degrees[seeds]
    for _ in range(WALK_STEPS):
        reached, arriving = graph.spread(rows, density)
        rows, place = np.unique(np.append(rows, reached), return_inverse=True)
        density = np.bincount(place, np.append(density, arriving / graph.degrees[reached])) / 2
        kept = _densest(graph, rows, density)
        rows, density = rows[kept], density[kept]
    for _ in range(TIDYING_ROUNDS):
        # The sweep: of the first nodes, those that keep most weight inside, beyond chance.
        inner = 2 * sparse.tril(graph.inner(rows)).sum(axis=1).cumsum()
        volumes = graph.degrees[rows].cumsum()
        beyond_chance = inner / volumes - volumes / graph.volume
        group = rows[: beyond_chance.argmax() + 1]
        reached, into = graph.spread(group, np.ones(len(group)))
        shares = into / graph.degrees[reached]
        rows = reached[_densest(graph, reached, shares)]
    member, is_seed = (np.isin(reached, some, kind="sort") for some in (group, seeds))
    following = _following(len(group))
    joining = np.sort(into[~member])[-following:].sum() / following
    bounded = into[member].sum() / len(group) >= BOUNDARY * joining
    # Growth found no sign of this group, so it must hold most of the weight, the seeds' too.
    holds_most = min(beyond_chance.max(), shares[is_seed].sum() / len(seeds)) >= 0.5
    is_knit = graph.inner(group).nnz >= FEW_LINKS * len(group)
    return group if bounded and holds_most and is_knit else group[:0]


def _densest(graph: LocalGraph, rows: Ints, values: Floats) -> Ints:
    """The positions of the largest values, falling, for as many rows as one step may read."""
    order = np.argsort(-values, kind="stable")
    return order[: 1 + np.searchsorted(graph.edge_ends(rows[order]).cumsum(), WALK_EDGES)]
