"""Every measure of one partition, in total and per cluster, beside the spectral lower bounds."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec.graph.partition import Partition, PartitionLike, as_partition
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.measures.cuts import OBJECTIVES, ClusterCuts, Objective, cluster_cuts
from graphspec.runtime.arrays import Floats, Ints, object_array
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_choice, check_count
from graphspec.runtime.messages import Note
from graphspec.runtime.threads import using_threads
from graphspec.spectral.spectra import Spectra

if TYPE_CHECKING:
    import pandas as pd

# Past this many non-zero eigenvalues, a bound would take far longer than the scoring.
MAX_EIGENVALUES = 200
# Up to here the whole spectrum takes about a second, so any k will do.
_SMALL_GRAPH = 1500


@dataclass(frozen=True, eq=False)
class Score(Displayable):
    """A partition's measures. `clusters` holds them per cluster, in the order of `names`.

    `conductance` is that of the worst cluster. A bound is None where it was not computed;
    `bounds` has those that were, by objective, for every number of clusters from 1 on.
    """

    k: int
    unassigned: int
    cut: float
    ratio_cut: float
    ncut: float
    conductance: float
    modularity: float
    ratio_cut_bound: float | None
    ncut_bound: float | None
    bounds: dict[Objective, Floats] = field(repr=False)
    names: tuple[Any, ...] = field(repr=False)
    labels: Ints = field(repr=False)
    clusters: ClusterCuts = field(repr=False)
    notes: tuple[Note, ...] = ()

    def columns(self) -> dict[str, np.ndarray]:
        """Return the table of clusters as columns."""
        return {
            "cluster": object_array(self.names),
            "size": self.clusters.sizes,
            "volume": self.clusters.volumes,
            "cut": self.clusters.cuts,
            "ratio_cut": self.clusters.ratio_cuts,
            "ncut": self.clusters.ncuts,
            "conductance": self.clusters.conductances,
            "modularity": self.clusters.modularities,
        }

    def to_pandas(self) -> "pd.DataFrame":
        """Return the table of clusters."""
        import pandas as pd

        return pd.DataFrame(self.columns()).infer_objects()


def score(
    graph: GraphLike,
    partition: PartitionLike,
    *,
    unassigned: object = None,
    bounds: bool | Objective | Collection[Objective] = True,
    seed: int = 0,
    threads: int | None = None,
) -> Score:
    """Measure a partition: cut, RatioCut, NCut, conductance and modularity.

    Args:
        graph: Whatever ``as_graph`` takes.
        partition: One label a node, a Series or mapping by node, a list of node sets, a node
            attribute's name or one of our results.
        unassigned: A label, or a list of them, that means no cluster.
        bounds: Which lower bounds to compute, each by an eigensolve: both, none, or one by name.
        seed: Seeds the starting vectors on large graphs.
        threads: How many to use; by default all that this process may.

    Returns:
        The measures in total, and through `to_pandas()` for each cluster.

    Raises:
        InputError: If the partition does not match the graph's nodes.

    >>> score([[0, 1, 0], [1, 0, 1], [0, 1, 0]], [0, 0, 1]).ratio_cut
    1.5
    """
    check_count("seed", seed, 0)
    wanted = _wanted_bounds(bounds)
    with using_threads(threads):
        graph = as_graph(graph)
        matched = as_partition(graph, partition, unassigned=unassigned)
        return score_partition(Spectra(graph, seed), matched, wanted)


def score_partition(
    spectra: Spectra,
    partition: Partition,
    objectives: Collection[Objective],
    solved: int | None = None,
) -> Score:
    """``score``, with whatever is at hand. The bounds take `solved` eigenvalues, or else k."""
    graph, labels, k = spectra.graph, partition.labels, partition.k
    clusters = cluster_cuts(graph, labels)
    sums = {
        objective: found
        for objective in sorted(objectives)
        if (found := lower_bounds(spectra, labels, objective, solved or k)) is not None
    }
    # Where the bound is met exactly, rounding may put it a hair above.
    at_k = {
        name: min(float(extended(found, k)[-1]), clusters.value(name))
        for name, found in sums.items()
    }
    notes = [*graph.notes, *partition.notes]
    if left_out := int((labels < 0).sum()):
        text = (
            f"Unassigned: {left_out:,} of {graph.n_nodes:,} nodes. They add no term of their own "
            "and count as outside every cluster"
        )
        notes.append(Note(text))
    if (least := min(map(len, sums.values()), default=k)) < k:
        text = f"The lower bounds rest on the first {least:,} of {k:,} eigenvalues"
        notes.append(Note(text, "the rest would raise them"))
    if len(sums) < len(objectives):
        notes.append(Note(f"No lower bounds: they would take over {MAX_EIGENVALUES} eigenvalues"))
    return Score(
        k=k,
        unassigned=left_out,
        cut=clusters.cut,
        ratio_cut=clusters.ratio_cut,
        ncut=clusters.ncut,
        conductance=clusters.conductance,
        modularity=clusters.modularity,
        ratio_cut_bound=at_k.get("ratiocut"),
        ncut_bound=at_k.get("ncut"),
        bounds=sums,
        names=partition.names,
        labels=labels,
        clusters=clusters,
        notes=tuple(notes),
    )


def lower_bounds(spectra: Spectra, labels: Ints, objective: Objective, up_to: int) -> Floats | None:
    """For k from 1 to ``up_to``, the sum of the k smallest eigenvalues of L_sym (NCut) or L.

    Both objectives are tr(HᵀLH) for k orthonormal columns H, so no k clusters can score less.
    Components in which ``labels`` assigns no node are left out. None means that there are too
    many eigenvalues to solve for.
    """
    found = spectra.graph.components
    clustered = found.holding(labels)
    zeros = min(int(spectra.graph.balance.balanced[clustered].sum()), up_to)
    if up_to - zeros > MAX_EIGENVALUES and found.sizes[clustered].sum() > _SMALL_GRAPH:
        return None
    operator = spectra.normalized if objective == "ncut" else spectra.unnormalized
    values = spectra.values(operator, up_to - zeros, among=clustered[found.labels])
    return np.append(np.zeros(zeros), values.cumsum())


def extended(bounds: Floats, k: int) -> Floats:
    """The bounds up to k. Eigenvalues only rise, so the last one may stand in for later ones."""
    values = np.diff(bounds[:k], prepend=0)
    return np.pad(values, (0, k - len(values)), "edge").cumsum()


def _wanted_bounds(bounds: bool | Objective | Collection[Objective]) -> set[Objective]:
    if not isinstance(bounds, Collection):
        return set(OBJECTIVES if bounds else ())
    wanted = {bounds} if isinstance(bounds, str) else set(bounds)
    for objective in wanted:
        check_choice("bounds", objective, OBJECTIVES)
    return wanted
