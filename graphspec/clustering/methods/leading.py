"""What signed clusters and roles share: a spectrum with no zero to start from.

Both cluster the leading eigenvectors of some regularised weights M = I - L_sym. There g vectors
may stand for more than g groups: two hostile camps take one vector, as do senders and receivers.
docs/kind-methods.md explains each step.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from graphspec.clustering.assign.kmeans import cluster_means, kmeans
from graphspec.clustering.gaps import (
    EACH_COMPONENT,
    LEAD,
    GapOrder,
    Grounds,
    Ranking,
    best_first,
    on_different_scales,
)
from graphspec.clustering.methods.base import Component
from graphspec.clustering.methods.by_component import ByComponent
from graphspec.clustering.settings import Settings
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import ratio
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.messages import Note, Option
from graphspec.spectral.noise import noise_margin, semicircle_edge, squared_norm
from graphspec.spectral.operator import Operator
from graphspec.spectral.solver import DENSE_IS_AFFORDABLE, DENSE_IS_FASTER, RUNGS, Ladder
from graphspec.spectral.spectra import Spectra

# Without a gap, groups also show in later vectors, so at least this many are used.
VECTORS = RUNGS[1]
# Unless `max_k` says otherwise, structure is followed through this many values.
MOST_VALUES = RUNGS[3]
# Rows spread evenly in g dimensions give a mean silhouette of up to about 0.85 / √g. Clusters
# bear a gap out from 1 / √g, within these limits.
_LEAST_DISTINCT, DISTINCT = 0.5, 0.7
# A gap is judged beside at least this many later values.
_FOLLOWING = 4
_PROPOSALS = 4
# So many rows give a mean silhouette to two digits.
_JUDGED_ROWS = 5000
# Up to this many edges, a tighter solve costs only milliseconds.
_LARGE_GRAPH = 30_000
# The accuracies suit a noise this wide or wider, and shrink with a narrower one.
_WIDE_NOISE = 0.2
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Count:
    """One component's values of k, best first, and why. `values` is how many were ranked."""

    order: tuple[int, ...]
    clear: bool
    decided_by: Grounds
    reason: str
    values: int


class Leading:
    """A connected component's leading vectors, its partition for each k, and its count of groups.

    The vectors are those of the graph `solved`, with `regularization` times its mean degree added
    to every degree. A value μ of M is called a strength.
    """

    value_name: ClassVar[str]
    # What decides k if no gap is clear.
    otherwise_by: ClassVar[Grounds]

    def __init__(self, spectra: Spectra, size: int, solved: Graph, regularization: float) -> None:
        self.size, self.solved, self._spectra = size, solved, spectra
        # For roles, each node has two rows, and each strength is also an eigenvalue when negated.
        self._copies = solved.n_nodes // size
        self.regularization = regularization * float(solved.degrees.mean())
        self._operator = Operator.normalized(solved, self.regularization)
        self._energy = squared_norm(solved, self._operator.scale)
        crowding = min(semicircle_edge(self._energy, solved.n_nodes) / _WIDE_NOISE, 1)
        self._tol = crowding * (0.05 if solved.n_edges > _LARGE_GRAPH else 0.005)
        whole = solved.is_dense and size <= DENSE_IS_AFFORDABLE and spectra.solver_name == "auto"
        self.solver = spectra.solver(self._operator, ladder=Ladder(RUNGS, self._tol, whole))
        self.error = _ROUNDING if whole or solved.n_nodes <= DENSE_IS_FASTER else self._tol / 2
        self._rough: dict[tuple[int, int], tuple[Ints, float]] = {}
        self._refined: dict[int, Ints] = {}

    # The steps that a kind of network fills in.

    def coordinates(self, vectors: Floats, strengths: Floats) -> Floats:
        """Each node's row of length 1. `vectors` may be overwritten."""
        raise NotImplementedError

    def counts_for(self, gap: int) -> range:
        """The numbers of groups that this many vectors may stand for."""
        raise NotImplementedError

    def without_gap(self, widest: list[int], signal: int, most: int) -> tuple[list[int], str]:
        """Values of k, best first, and why. `signal` counts the strengths above the noise."""
        raise NotImplementedError

    def first_labels(self, rows: Floats, k: int) -> Ints | None:
        """Where k-means starts, unless that is left to it."""
        return None

    def suffice(self, k: int, gap: int) -> bool:
        """Whether the vectors before a gap are all that k clusters need."""
        return self.apart(k, gap) > DISTINCT

    def refined(self, labels: Ints) -> Ints:
        """Improve a partition without emptying a cluster."""
        return labels

    # What follows from them.

    @cached_property
    def noise(self) -> float:
        """The strength that the same weights would reach if they were placed at random."""
        return self._noise_after(self.strengths(1))

    def strengths(self, count: int) -> Floats:
        """The `count` largest, or as many as there are nodes."""
        count = min(count, self.size)
        return 1 - self._spectra.values(self._operator, count, tol=self._tol, repeatable=True)

    def vectors_used(self, k: int) -> int:
        """Those before a gap, if they suffice for k clusters. Otherwise more."""
        strengths = self.strengths(_rung(k + _FOLLOWING))
        gaps = (gap for gap in range(k, 0, -1) if k in self.counts_for(gap))
        ending = (gap for gap in gaps if self._ends_signal(strengths, gap) and self.suffice(k, gap))
        return next(ending, min(max(VECTORS, k), self.size))

    def embedding(self, k: int) -> tuple[Floats, Floats]:
        """For k clusters: the eigenvalues of L_sym that are used, and each node's coordinates."""
        return self._embedded(self.vectors_used(k))

    def rough_partition(self, k: int) -> Ints:
        """k clusters, before single nodes are moved."""
        return self._assigned(k, self.vectors_used(k))[0]

    def partition(self, k: int) -> Ints:
        """k clusters, refined."""
        if k not in self._refined:
            self._refined[k] = self.refined(self.rough_partition(k))
        return self._refined[k]

    def count(self, max_k: int | None) -> Count:
        """The finest gap that distinct clusters bear out is clear, and gives their number."""
        most, width = min(max_k or self.size, self.size // 2), VECTORS
        if most < 2:
            return Count((1,), False, "fit", "There is no room for two clusters.", width)
        limit = min(max_k + _FOLLOWING if max_k else MOST_VALUES, self.size)
        while width < limit and self.strengths(width)[-_FOLLOWING] > self.noise:
            width = _rung(width + 1)
        strengths = self.strengths(width)
        signal = int(np.sum(strengths > self.noise))
        # A strength of 0 or less speaks against clusters.
        ranked = strengths[1 : min(most, int(np.sum(strengths > _ROUNDING))) + 1]
        widest = on_different_scales(best_first(-np.diff(ranked), 2), _PROPOSALS)
        last = min(most, len(strengths) - _FOLLOWING if len(strengths) < self.size else most)
        gaps = [gap for gap in range(last, 0, -1) if self._ends_signal(strengths, gap)]
        for gap in gaps:
            k, apart = self.most_distinct(gap, most)
            distinct = apart > np.clip(gap**-0.5, _LEAST_DISTINCT, DISTINCT) and self.suffice(
                k, gap
            )
            if distinct and strengths[gap - 1] > self._noise_after(strengths[:gap]):
                reason = f"A clear gap follows {self.value_name} {gap:,}"
                reason += "." if k == gap else f", and the vectors before it show {k:,} groups."
                return Count((k, *widest), True, "gap", reason, width)
        # If the noise was not reached, the count would only be that of the values solved for.
        signal = max([signal * (signal < len(strengths)), *gaps])
        order, reason = self.without_gap(widest, signal, most)
        if order[0] == 1:
            reason = "No clear gap, and no sign of more than one cluster."
        return Count(tuple(order), False, self.otherwise_by, reason, width)

    def most_distinct(self, gap: int, most: int) -> tuple[int, float]:
        """The k whose clusters stand furthest apart on the vectors before a gap, and how far."""
        best = 1, 0.0
        for k in self.counts_for(gap):
            if 1 < k <= most:
                if (apart := self.apart(k, gap)) <= best[1] + _ROUNDING:
                    break
                best = k, apart
        return best

    def _ends_signal(self, strengths: Floats, gap: int) -> bool:
        """Whether a gap leads the later ones; twice as far as usual, if those are not noise."""
        if gap >= len(strengths) or strengths[gap - 1] <= _ROUNDING:
            return False
        width = strengths[gap - 1] - strengths[gap]
        lead = LEAD if strengths[gap] <= self.noise else 2 * LEAD
        rivals = -np.diff(strengths[gap : 2 * gap + 2 * _FOLLOWING])
        # Noise has gaps of its own, up to the scatter of its edge.
        scatter = (noise_margin(self.size) - 1) * strengths[gap]
        return bool(width > max(lead * rivals.max(initial=0), scatter, self.error))

    def _noise_after(self, first: Floats) -> float:
        """The same for the weights that these strengths leave unexplained."""
        copies, linked = self._copies, int(np.count_nonzero(self.solved.degrees))
        rest = self._energy - copies * float(first @ first)
        return semicircle_edge(rest, max(linked - copies * len(first), 1))

    def above_chance(self, k: int) -> float:
        """The silhouette of k clusters from k vectors over chance's, which falls as 1 / √k."""
        return self.apart(k, k) * math.sqrt(k)

    def apart(self, k: int, vectors: int) -> float:
        """The mean silhouette of k clusters that are made from that many vectors."""
        return self._assigned(k, vectors)[1]

    def _assigned(self, k: int, vectors: int) -> tuple[Ints, float]:
        """k clusters from that many vectors, and their silhouette there."""
        if (k, vectors) not in self._rough:
            rows = self._embedded(vectors)[1]
            start, seed = self.first_labels(rows, k), self._spectra.seed
            labels = kmeans(rows, k, seed=seed, steady=k <= RUNGS[2], start=start).labels
            self._rough[k, vectors] = labels, _silhouette(rows, labels, k)
        return self._rough[k, vectors]

    def _embedded(self, count: int) -> tuple[Floats, Floats]:
        pairs = self._spectra.pairs(self._operator, count, tol=self._tol, repeatable=True)
        rows = self.coordinates(pairs.vectors, (1 - pairs.values).clip(0))
        return pairs.values.repeat(self._copies), rows


class OnLeading(ByComponent):
    """A method that hands each component to a `Leading`."""

    values_name: ClassVar[str]

    def __init__(self, spectra: Spectra, settings: Settings) -> None:
        super().__init__(spectra, settings)
        self._parts: dict[int, Leading] = {}
        self._counts: dict[int, Count] = {}

    def leading(self, rows: Ints) -> Leading:
        """What the method makes of the component on these rows."""
        raise NotImplementedError

    def prepare(self, index: int, rows: Ints) -> Component:
        part = self._part(index)
        return Component(rows, self.graph.subgraph(rows), part.solver, part.regularization)

    def rows(self, component: Component, k: int) -> tuple[Floats, Floats]:
        return self._of(component).embedding(k)

    def refine(self, component: Component, labels: Ints) -> Ints:
        return self._of(component).refined(labels)

    def shares(self, k: int) -> list[tuple[Component, int]]:
        """Each cut goes to a component's own groups first, and then to the largest strength."""
        cuts, sizes = k - self.count, self.graph.components.sizes[: self.count]
        splittable, owners = np.flatnonzero(sizes > 1).tolist(), np.zeros(cuts, int)
        if len(splittable) > 1:
            offers = sorted(
                (cut >= self._groups(index), -strength, index)
                for index in splittable
                for cut, strength in enumerate(self._part(index).strengths(cuts + 1)[1:], 1)
            )
            owners = np.array([index for *_, index in offers[:cuts]])
        rows = self.graph.components.rows
        shares = zip(*np.unique(owners, return_counts=True), strict=True)
        return [(self.prepare(index, rows(index)[0]), 1 + int(more)) for index, more in shares]

    def rank(self, k: int | None) -> Ranking:
        judged = np.flatnonzero(self.graph.components.sizes[: self.count] > 1).tolist()
        if not judged:
            gaps = GapOrder((self.count,), True, EACH_COMPONENT, decided_by="components")
            return Ranking(gaps, np.zeros(self.count), self.values_name, 0.0)
        counts, first = [self._count(index) for index in judged], self._part(0)
        split = [one for one in counts if one.order[0] > 1]
        lead, total = (split or counts)[0], self.count + sum(one.order[0] - 1 for one in split)
        order = tuple(dict.fromkeys(total - lead.order[0] + own for own in lead.order))
        reason, clear = lead.reason, all(one.clear for one in split or counts)
        if self.count > 1:
            reason = f"Each of the {self.count:,} components was judged on its own."
        gaps = GapOrder(order, clear, reason, 1 - first.noise, decided_by=lead.decided_by)
        spectra = [
            self._part(index).strengths(max(one.values, (k or 0) + 1))
            for index, one in zip(judged, counts, strict=True)
        ]
        notes = []
        if not clear and spectra[0][-1] > first.noise and not self.settings.max_k:
            text = f"The structure goes on past the {len(spectra[0])} values that were ranked"
            notes.append(Note(text, (Option("max_k"), " looks for a gap further on")))
        values = np.sort(np.append(np.zeros(self.count - len(judged)), 1 - np.concatenate(spectra)))
        accuracy = first.error * (first.error > _ROUNDING)
        return Ranking(gaps, values, self.values_name, accuracy, first.regularization, tuple(notes))

    def _assign(self, rows: Floats, k: int, graph: Graph) -> Ints:
        if self.settings.assign in ("qr", "discretize"):
            # These turn k columns, so they get the main directions, and a constant if short.
            rows = np.hstack([rows, np.full((len(rows), max(k - rows.shape[1], 0)), k**-0.5)])
            rows = rows @ np.linalg.eigh(rows.T @ rows)[1][:, ::-1]
        return super()._assign(rows, k, graph)

    def _part(self, index: int) -> Leading:
        if index not in self._parts:
            self._parts[index] = self.leading(self.graph.components.rows(index)[0])
        return self._parts[index]

    def _of(self, component: Component) -> Leading:
        return self._part(int(self.graph.components.labels[component.rows[0]]))

    def _groups(self, index: int) -> int:
        return self._count(index).order[0] if self.graph.components.sizes[index] > 1 else 1

    def _count(self, index: int) -> Count:
        if index not in self._counts:
            max_k = self.settings.max_k
            self._counts[index] = self._part(index).count(max_k and max(max_k + 1 - self.count, 1))
        return self._counts[index]


def _rung(count: int) -> int:
    """How many pairs a request for `count` solves anyway."""
    return next((rung for rung in RUNGS if rung >= count), count + count // 2)


def _silhouette(rows: Floats, labels: Ints, k: int) -> float:
    """The mean of 1 - a / b, for a row's distances to its own centre and to the nearest other."""
    centres, step = cluster_means(rows, labels, k), len(rows) // _JUDGED_ROWS + 1
    rows, labels = rows[::step], labels[::step]
    everyone = np.arange(len(rows))
    squares = (rows**2).sum(axis=1)[:, None] - 2 * rows @ centres.T + (centres**2).sum(axis=1)
    # Centres that only rounding tells apart are one.
    distances = np.sqrt(squares.clip(_ROUNDING))
    own = distances[everyone, labels]
    distances[everyone, labels] = np.inf
    other = distances.min(axis=1)
    return float(ratio(other - own, np.maximum(own, other)).mean())
