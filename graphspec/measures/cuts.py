"""Cut, RatioCut, NCut, conductance and modularity of a partition."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.graph.partition import PartitionLike, as_labels
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.runtime.arrays import Floats, Ints

Objective: TypeAlias = Literal["ncut", "ratiocut"]
OBJECTIVES: tuple[Objective, ...] = get_args(Objective)
# Up to here a product with a dense indicator matrix is done before sparse ones are set up.
_DENSE_WORK = 100_000


@dataclass(frozen=True)
class ClusterCuts:
    """For each cluster A: size(A), vol(A) and W(A, Ā), from which every measure follows.

    Unassigned nodes add no term and count in Ā. A ratio whose divisor is 0 counts as 0.

    In a signed graph these sum absolute weights, and `foes` has the part of the negative ones.
    RatioCut and NCut then add 2 W⁻(A, A) to each W(A, Ā), which makes that hᵀLh for the signed
    Laplacian L and the cluster's indicator h.
    """

    sizes: Ints
    volumes: Floats
    cuts: Floats
    unassigned_volume: float
    foes: "ClusterCuts | None" = None

    @property
    def cut(self) -> float:
        """½ Σ W(A, Ā): the weight of the edges between clusters, each counted once."""
        return float(self.cuts.sum() / 2)

    @property
    def ratio_cuts(self) -> Floats:
        """W(A, Ā) / size(A) for each cluster."""
        return ratio(self._energies, self.sizes)

    @property
    def ratio_cut(self) -> float:
        """Σ W(A, Ā) / size(A)."""
        return float(self.ratio_cuts.sum())

    @property
    def ncuts(self) -> Floats:
        """W(A, Ā) / vol(A) for each cluster."""
        return ratio(self._energies, self.volumes)

    @property
    def ncut(self) -> float:
        """Σ W(A, Ā) / vol(A)."""
        return float(self.ncuts.sum())

    @property
    def conductances(self) -> Floats:
        """W(A, Ā) / min(vol(A), vol(Ā)) for each cluster."""
        # Only the largest cluster can outweigh the rest, which is summed rather than subtracted
        # so that a light remainder keeps its digits.
        smaller, largest = self.volumes.copy(), self.volumes.argmax()
        rest = np.delete(self.volumes, largest).sum() + self.unassigned_volume
        smaller[largest] = min(smaller[largest], rest)
        return ratio(self.cuts, smaller)

    @property
    def conductance(self) -> float:
        """The largest conductance of any cluster."""
        return float(self.conductances.max())

    @property
    def modularities(self) -> Floats:
        """W(A, A) / vol(V) - (vol(A) / vol(V))² for each cluster.

        With signs it is the friends' less the foes', each by its share of all weight.
        """
        total = self._total or 1.0
        if self.foes:
            friends, foes = self.friends, self.foes
            return (friends._total * friends.modularities - foes._total * foes.modularities) / total
        return (self.volumes - self.cuts) / total - (self.volumes / total) ** 2

    @property
    def modularity(self) -> float:
        """Newman's modularity, the sum of the clusters' terms."""
        return float(self.modularities.sum())

    @property
    def friends(self) -> "ClusterCuts":
        """The part of the positive weights."""
        if not (foes := self.foes):
            return self
        rest = self.unassigned_volume - foes.unassigned_volume
        return ClusterCuts(self.sizes, self.volumes - foes.volumes, self.cuts - foes.cuts, rest)

    @property
    def frustration(self) -> float:
        """The share of the clusters' weight that is friendly between them or hostile inside."""
        wrong = self.friends.cuts.sum() + self._hostile_inside.sum()
        return float(wrong / (self.volumes.sum() or 1.0))

    @property
    def _total(self) -> float:
        return float(self.volumes.sum() + self.unassigned_volume)

    @property
    def _hostile_inside(self) -> Floats:
        return (self.foes.volumes - self.foes.cuts).clip(0) if self.foes else np.zeros(1)

    @property
    def _energies(self) -> Floats:
        return self.cuts + 2 * self._hostile_inside

    def value(self, objective: Objective) -> float:
        """Return NCut for "ncut" and RatioCut for "ratiocut"."""
        return self.ncut if objective == "ncut" else self.ratio_cut


def cluster_cuts(graph: Graph, labels: Ints) -> ClusterCuts:
    """Measure the clusters of labels that are numbered from 0, with -1 for unassigned."""
    if graph.signed:
        friends, foes = (cluster_cuts(part, labels) for part in graph.by_sign)
        rest = friends.unassigned_volume + foes.unassigned_volume
        sums = friends.volumes + foes.volumes, friends.cuts + foes.cuts
        return ClusterCuts(friends.sizes, *sums, rest, foes)
    k = int(labels.max()) + 1
    groups = np.where(labels < 0, k, labels)
    volumes = cluster_sums(groups, graph.degrees, k + 1)
    return ClusterCuts(
        sizes=np.bincount(groups, minlength=k + 1)[:k],
        volumes=volumes[:k],
        cuts=_leaving(graph, groups, k + 1)[:k],
        unassigned_volume=float(volumes[k]),
    )


def _leaving(graph: Graph, labels: Ints, k: int) -> Floats:
    """Sum the edges that leave each cluster: volume less inner weight would lose a tiny cut."""
    if (graph.n_nodes + graph.n_edges + k) * k <= _DENSE_WORK:
        members = np.eye(k)[labels]
        return cluster_sums(labels, (graph.neighbor_sum(members) * (1 - members)).sum(axis=1), k)
    between = graph.quotient(labels, k).tocoo()
    return cluster_sums(between.row, between.data * (between.row != between.col), k)


def ratio_cut(graph: GraphLike, partition: PartitionLike, *, unassigned: object = None) -> float:
    """Return RatioCut = Σ W(A, Ā) / size(A) over the clusters A.

    In a signed graph W(A, Ā) sums absolute weights, and each negative edge inside A adds four
    times its own. The arguments are those of ``score``.

    Returns:
        The sum. For a path of three nodes with one end split off, it is 1/2 + 1/1.

    Raises:
        InputError: If the partition does not match the graph's nodes.

    >>> ratio_cut([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [0, 0, 1])
    1.5
    """
    graph = as_graph(graph)
    return cluster_cuts(graph, as_labels(graph, partition, unassigned=unassigned)).ratio_cut


def ncut(graph: GraphLike, partition: PartitionLike, *, unassigned: object = None) -> float:
    """Return NCut = Σ W(A, Ā) / vol(A) over the clusters A, where vol(A) sums the degrees in A.

    In a signed graph W(A, Ā) sums absolute weights, and each negative edge inside A adds four
    times its own. The arguments are those of ``score``.

    Returns:
        The sum. For a path of three nodes with one end split off, it is 1/3 + 1/1.

    Raises:
        InputError: If the partition does not match the graph's nodes.

    >>> round(ncut([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [0, 0, 1]), 3)
    1.333
    """
    graph = as_graph(graph)
    return cluster_cuts(graph, as_labels(graph, partition, unassigned=unassigned)).ncut


def cluster_sums(labels: Ints, values: Floats, k: int = 0) -> Floats:
    """Return the sum of the values in each cluster, for at least k clusters."""
    return np.bincount(labels, values, k).astype(np.float64, copy=False)


def node_masses(graph: Graph, objective: Objective) -> Floats:
    """Return what each node adds to its cluster's divisor: its degree for NCut, else 1."""
    return graph.degrees if objective == "ncut" else np.ones(graph.n_nodes)


def ratio(numerators: np.ndarray, divisors: np.ndarray) -> Floats:
    """Divide, with 0 wherever the divisor is 0."""
    return np.divide(numerators, divisors, out=np.zeros(np.shape(numerators)), where=divisors > 0)
