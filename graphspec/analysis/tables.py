"""What is in each cluster, and where each node stands in its own."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.graph.names import free_name
from graphspec.measures.components import components
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Floats, Ints, object_array

if TYPE_CHECKING:
    import pandas as pd

    from graphspec.analysis.stability import Stability
    from graphspec.measures.enrichment import Enrichment

# A masked cell is an empty one.
Columns: TypeAlias = dict[str, np.ndarray]

# Enough to recognise a cluster by, in one line.
CENTRAL_MEMBERS = 5


@dataclass(frozen=True, eq=False)
class Tables:
    """The node table and the cluster table of labels from 0, with -1 for unassigned.

    ``cuts`` are those of the labels, if they are at hand. ``enrichment`` names the clusters.
    """

    graph: Graph
    labels: Ints
    stability: Stability | None = None
    cuts: ClusterCuts | None = None
    enrichment: Enrichment | None = None

    def node_columns(self) -> Columns:
        """One row a node: its name, its measures and its attributes."""
        return with_nodes(self.graph, self.node_measures())

    def node_measures(self) -> Columns:
        """The columns that we compute.

        ``rank`` is 1 for the member with the most weight inside its cluster. ``participation``
        is 1 - Σ_c (w_ic / d_i)² over the clusters c: 0 if all of a node's edges go to one.
        """
        unassigned = self.labels < 0
        ranks = np.zeros(len(self.labels), dtype=np.int64)
        ranks[self._by_rank] = np.arange(len(self._by_rank)) + 1
        ranks -= self._starts[self.labels]
        degrees = self.graph.degrees
        columns = {
            "cluster": np.ma.array(self.labels, mask=unassigned),
            "component": components(self.graph).labels,
            "degree": degrees if self.graph.weighted else degrees.astype(np.int64),
            "rank": np.ma.array(ranks, mask=unassigned),
            "participation": np.where(unassigned, np.nan, self._participation),
        }
        if self.stability:
            columns["stability"] = self.stability.nodes
        if self.enrichment:
            columns["cluster_term"] = object_array([*self.enrichment.best["term"], None])[
                self.labels
            ]
        return columns

    def cluster_columns(self) -> Columns:
        """One row a cluster. ``term`` is its best, and ``central`` lists its first ranks."""
        cuts = self.cuts or cluster_cuts(self.graph, self.labels)
        columns = {
            "cluster": np.arange(len(cuts.sizes)),
            "size": cuts.sizes,
            **self._sizes_by_mode(),
            "volume": cuts.volumes,
            "cut": cuts.cuts,
            "conductance": cuts.conductances,
        }
        if self.stability:
            columns["stability"] = self.stability.clusters
        if self.enrichment:
            columns |= self.enrichment.best
        members = np.split(self._by_rank, self._starts[1:-1])
        central = [self.graph.names.take(rows[:CENTRAL_MEMBERS]).tolist() for rows in members]
        return columns | {"central": object_array(central)}

    def _sizes_by_mode(self) -> Columns:
        if (sides := self.graph.sides) is None:
            return {}
        modes, k = self.graph.attributes["mode"], len(self._starts) - 1
        return {
            f"size_{modes[side.argmax()]}": np.bincount(self.labels[side] + 1, minlength=k + 1)[1:]
            for side in (~sides, sides)
            if side.any()
        }

    @property
    def _participation(self) -> Floats:
        """A node takes part in a cluster through its foes there as through its friends."""
        unsigned = Tables(self.graph.reweighted(np.abs), self.labels) if self.graph.signed else self
        return unsigned._links[1]

    @cached_property
    def _starts(self) -> Ints:
        """Where each cluster begins in ``_by_rank``, and where the last one ends."""
        return np.append(0, np.bincount(self.labels[self.labels >= 0]).cumsum())

    @cached_property
    def _by_rank(self) -> Ints:
        """The assigned rows by cluster, then by falling inner weight, then in their own order."""
        order = np.lexsort((-self._links[0], self.labels))
        return order[np.count_nonzero(self.labels < 0) :]

    @cached_property
    def _links(self) -> tuple[Floats, Floats]:
        """Each node's weight inside its cluster, and its participation."""
        graph, degrees, n = self.graph, self.graph.degrees, len(self.labels)
        groups = (self.labels + 1).astype(np.int32)
        inner, participation = np.zeros(n), np.zeros(n)

        def add(rows: slice, first_group: int, links: sparse.coo_array) -> None:
            own = links.col + first_group == groups[rows][links.row]
            inner[rows][links.row[own]] = links.data[own]
            shares = links.data / degrees[rows][links.row]
            participation[rows] += np.bincount(links.row, shares * (1 - shares), links.shape[0])

        members = sparse.csr_array((np.ones(n), groups, np.arange(n + 1, dtype=np.int32)))
        graph.visit_links(members, add)
        # Sums taken in another order leave a share of 1 a rounding error off.
        return inner, participation.round(12) + 0.0


class Named(Protocol):
    """Rows with names and attributes, such as a graph's nodes."""

    @property
    def names(self) -> Any: ...
    @property
    def attributes(self) -> dict[str, np.ndarray]: ...


def with_nodes(source: Named, measures: Columns) -> Columns:
    """Names, measures, then attributes. One named like a measure becomes ``cluster_2``, say."""
    columns = {"node": np.asarray(source.names), **measures}
    for name, values in source.attributes.items():
        taken = {*columns, *source.attributes} if name in columns else ()
        columns[free_name(name, taken)] = values
    return columns


def as_frame(columns: Columns) -> pd.DataFrame:
    """The columns as a DataFrame, with a nullable integer type for the masked ones."""
    import pandas as pd

    def column(values: np.ndarray) -> Any:
        if isinstance(values, np.ma.MaskedArray):
            return pd.arrays.IntegerArray(values.data.astype(np.int64), np.ma.getmaskarray(values))
        return values

    return pd.DataFrame({name: column(values) for name, values in columns.items()}).infer_objects()


def node_columns(graph: Graph, labels: Ints, stability: Stability | None = None) -> Columns:
    """The node table of any labels."""
    return Tables(graph, labels, stability).node_columns()


def cluster_columns(graph: Graph, labels: Ints, stability: Stability | None = None) -> Columns:
    """The cluster table of any labels."""
    return Tables(graph, labels, stability).cluster_columns()
