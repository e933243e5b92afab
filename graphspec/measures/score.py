"""Every measure of one partition, in total and per cluster, beside the spectral lower bounds."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.graph.partition import as_partition
from graphspec.io.objects.convert import as_graph
from graphspec.measures.components import components
from graphspec.measures.cuts import OBJECTIVES, ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Floats, Ints, object_array
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_choice, check_count
from graphspec.runtime.threads import using_threads
from graphspec.spectral.spectra import smallest_eigenpairs
from graphspec.spectral.spectrum import Spectrum

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Score(Displayable):
    """A partition's measures. `clusters` holds them per cluster, in the order of `names`.

    `conductance` is that of the worst cluster. A bound is None where it was not computed;
    `bounds` has those that were, by objective, for every number of clusters from 1 to k.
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
    bounds: dict[str, Floats] = field(repr=False)
    names: tuple[Any, ...] = field(repr=False)
    labels: Ints = field(repr=False)
    clusters: ClusterCuts = field(repr=False)
    notes: tuple[str, ...] = ()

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
    graph: Any,
    partition: Any,
    *,
    unassigned: Any = None,
    bounds: bool | Collection[str] = True,
    spectrum: Spectrum | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Score:
    """Measure a partition: cut, RatioCut, NCut, conductance and modularity.

    The partition is one label a node, a Series or mapping by node, a list of node sets, a node
    attribute's name or one of our results. `unassigned` names a label that means no cluster.
    Each lower bound takes an eigensolve: `bounds=False` skips both, `bounds="ncut"` computes only
    that one, and a `spectrum` of this graph can save one.
    """
    check_count("seed", seed, 0)
    wanted = _wanted_bounds(bounds)
    with using_threads(threads):
        graph = as_graph(graph)
        matched = as_partition(graph, partition, unassigned=unassigned)
        clusters = cluster_cuts(graph, matched.labels)
        sums = {}
        for objective in sorted(wanted):
            found = lower_bounds(
                graph, matched.labels, objective, up_to=matched.k, spectrum=spectrum, seed=seed
            )
            if found is not None:
                # Where the bound is met exactly, rounding may put it a hair above.
                sums[objective] = np.minimum(found, clusters.value(objective))
    last = {objective: float(found[-1]) for objective, found in sums.items()}
    notes = [*graph.notes, *matched.notes]
    left_out = int((matched.labels < 0).sum())
    if left_out:
        notes.append(
            f"Unassigned: {left_out:,} of {graph.n_nodes:,} nodes. They add no term of their own "
            "and count as outside every cluster."
        )
    if len(sums) < len(wanted):
        notes.append(f"No lower bounds: they would take over {MAX_EIGENVALUES} eigenvalues.")
    return Score(
        k=matched.k,
        unassigned=left_out,
        cut=clusters.cut,
        ratio_cut=clusters.ratio_cut,
        ncut=clusters.ncut,
        conductance=clusters.conductance,
        modularity=clusters.modularity,
        ratio_cut_bound=last.get("ratiocut"),
        ncut_bound=last.get("ncut"),
        bounds=sums,
        names=matched.names,
        labels=matched.labels,
        clusters=clusters,
        notes=tuple(notes),
    )


def _wanted_bounds(bounds: bool | Collection[str]) -> set[str]:
    if not isinstance(bounds, Collection):
        return set(OBJECTIVES if bounds else ())
    wanted = {bounds} if isinstance(bounds, str) else set(bounds)
    for objective in wanted:
        check_choice("bounds", objective, OBJECTIVES)
    return wanted


# The Laplacians whose eigenvalues bound each objective; the two for NCut have the same ones.
_LAPLACIANS = {"ncut": ("symmetric", "random-walk"), "ratiocut": ("unnormalized",)}
# Past this many non-zero eigenvalues, a bound would take far longer than the scoring.
MAX_EIGENVALUES = 200
# Up to here the whole spectrum takes about a second, so any k will do.
_SMALL_GRAPH = 1500


def lower_bounds(
    graph: Graph,
    labels: Ints,
    objective: str,
    *,
    up_to: int,
    spectrum: Spectrum | None = None,
    seed: int = 0,
) -> Floats | None:
    """For k from 1 to ``up_to``, the sum of the k smallest eigenvalues of L_sym (NCut) or L.

    Both objectives are tr(HᵀLH) for k orthonormal columns H, so no k clusters can score less.
    Components in which ``labels`` assigns no node are left out. A ``spectrum`` of the graph saves
    the solve if it has the values needed. None means that there are too many to solve for.
    """
    parts = components(graph)
    clustered = np.bincount(parts.labels[labels >= 0], minlength=parts.count) > 0
    zeros = min(int(clustered.sum()), up_to)
    needed, laplacians = up_to - zeros, _LAPLACIANS[objective]
    values: Floats = np.empty(0)
    if spectrum is not None and spectrum.laplacian in laplacians and clustered.all():
        values = spectrum.values[spectrum.values > 0]
    if len(values) < needed:
        graph = graph.subgraph(clustered[parts.labels])
        if needed > MAX_EIGENVALUES and graph.n_nodes > _SMALL_GRAPH:
            return None
        values = smallest_eigenpairs(
            graph, needed, laplacian=laplacians[0], seed=seed, skip_zeros=True
        ).values
    return np.concatenate([np.zeros(zeros), values[:needed].cumsum()])
