"""Nested partitions, from a few groups down to the finest."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from graphspec.clustering.cluster import cluster_with
from graphspec.clustering.modules import levels_above
from graphspec.clustering.settings import Settings
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.messages import Note
from graphspec.runtime.threads import using_threads

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Level:
    """One partition of a hierarchy, into connected clusters.

    Attributes:
        k: The number of clusters.
        labels: Each node's cluster, numbered from 0 by falling size; -1 if it is in none.
        sizes: The number of nodes in each.
        ratio_cut, ncut: The cut values.
        cuts: Every cut measure, in total and for each cluster.
    """

    k: int
    labels: Ints = field(repr=False)
    sizes: Ints = field(repr=False)
    ratio_cut: float
    ncut: float
    cuts: ClusterCuts = field(repr=False)


@dataclass(frozen=True, eq=False)
class Hierarchy(Displayable):
    """Partitions of which each lies inside the one before.

    Attributes:
        levels: From the coarsest to the finest.
        default: The position among them of the partition that `cluster` gives.
        graph: The graph, which names the rows.
        notes: The graph's notes, and what was set aside.
    """

    levels: tuple[Level, ...]
    default: int
    graph: Graph = field(repr=False)
    notes: tuple[Note, ...] = ()

    def node_table(self) -> "pd.DataFrame":
        """Each node's name, its cluster on each level from ``level_1`` on, and its attributes."""
        from graphspec.report.views.hierarchy import HierarchyView

        return HierarchyView(self).node_table()


def hierarchy(
    graph: GraphLike, *, keep_small: bool = False, seed: int = 0, threads: int | None = None
) -> Hierarchy:
    """Find the groups within groups, with the partition of `cluster` among them.

    A level is added above or below that one where the edges bear it out. If that leaves many
    clusters at the top, they are joined for an overview, with a note. The last level holds
    the smallest tight groups, which leave some nodes unassigned.

    Args:
        graph: Anything that `as_graph` takes.
        keep_small, seed, threads: As for `cluster`.

    Returns:
        The `levels`, coarse to fine, each with its `k`, `labels`, `ratio_cut` and `ncut`.

    Raises:
        InputError: If an argument is not allowed, or the edges are not in this process.

    >>> [level.k for level in hierarchy(gs.load_dataset("karate")).levels][0]
    2
    """
    settings = Settings(keep_small=keep_small, seed=seed)
    require_edges(graph, "hierarchy")
    with using_threads(threads):
        graph = as_graph(graph)
        default = cluster_with(settings, graph, "auto")
        above, overview = levels_above(graph, default.labels, seed)
        partitions = *above, default.labels, *default.finer()
        levels = tuple(_level(graph, labels) for labels in partitions)
    notes = default.notes
    if overview:
        which = f"The levels above level {overview + 1}"
        notes += (Note(f"{which} only give an overview: the edges do not bear their groups out"),)
    return Hierarchy(levels, len(above), graph, notes)


def _level(graph: Graph, labels: Ints) -> Level:
    cuts = cluster_cuts(graph, labels)
    return Level(len(cuts.sizes), labels, cuts.sizes, cuts.ratio_cut, cuts.ncut, cuts)
