"""The Graph: an undirected, weighted network with named nodes."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.sums import edge_energy, neighbor_sum, weights_between
from graphspec.graph.traversal import (
    LARGE_MATRIX,
    Traversal,
    small_component_ids,
    submatrix,
    traverse,
)
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Displayable):
    """An undirected graph. Get one from ``read``, ``as_graph`` or ``similarity_graph``.

    Attributes:
        adjacency: W, symmetric, with positive float64 weights, sorted rows and an empty diagonal.
        names: The nodes' names in row order, as a NumPy or Arrow array. ``nodes`` lists them.
        attributes: One NumPy array for each node attribute; None or NaN where a value is missing.
        points: For a similarity graph, the scaled coordinates that it was built from.
        from_points: Whether this is a similarity graph, even one made from distances alone.
        notes: What was dropped, merged or guessed on the way here.
    """

    adjacency: sparse.csr_array
    names: Any
    attributes: dict[str, NDArray[Any]] = field(default_factory=dict)
    points: Floats | None = None
    from_points: bool = False
    notes: tuple[str, ...] = ()

    # Whether the edges are in this process. If a cluster holds them, there is no ``adjacency``.
    local: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.points is not None:
            object.__setattr__(self, "from_points", True)

    def __repr__(self) -> str:
        edges = counted(self.n_edges, "weighted edge" if self.weighted else "edge")
        return f"<Graph: {counted(self.n_nodes, 'node')}, {edges}>"

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.names)

    @property
    def n_edges(self) -> int:
        """The number of edges, each counted once."""
        return int(self.adjacency.nnz) // 2

    @cached_property
    def nodes(self) -> list[Any]:
        """The nodes' names in row order."""
        return self.names.tolist()

    @cached_property
    def weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        return bool((self.adjacency.data != 1).any())

    @cached_property
    def degrees(self) -> Floats:
        """d_i = Σ_j w_ij."""
        if self.weighted:
            return self.adjacency.sum(axis=1)
        return np.diff(self.adjacency.indptr).astype(np.float64)

    @cached_property
    def component_ids(self) -> Ints:
        """An id for each node's component, from 0 in no stated order; see ``components``."""
        if self.adjacency.nnz < LARGE_MATRIX:
            return small_component_ids(self.adjacency)
        return self.traversal.ids

    @cached_property
    def traversal(self) -> Traversal:
        """A breadth-first search, which finds the components and orders the solver's rows."""
        return traverse(self.adjacency)

    def neighbor_sum(self, block: Floats) -> Floats:
        """W @ block: for each node, the weighted sum of its neighbours' rows."""
        return neighbor_sum(self.adjacency, block)

    def quotient(self, labels: Ints, k: int) -> sparse.csr_array:
        """The k × k weights between clusters: entry (a, b) is Σ w_ij over i in a and j in b.

        The diagonal therefore counts each inner edge twice. Nodes labelled -1 are left out.
        """
        return weights_between(self.adjacency, labels, labels, k)

    def edge_energy(self, block: Floats) -> Floats:
        """blockᵀ L block, as Σ w_ij (f_i - f_j)ᵀ (f_i - f_j), which keeps tiny values exact."""
        return edge_energy(self.adjacency, block)

    def edges(self) -> tuple[Ints, Ints, Floats]:
        """Each edge once, in row order: the lower row, the higher row, and the weight."""
        matrix = self.adjacency
        rows = np.arange(self.n_nodes, dtype=matrix.indices.dtype).repeat(np.diff(matrix.indptr))
        upper = rows < matrix.indices
        return rows[upper], matrix.indices[upper], matrix.data[upper]

    def subgraph(self, rows: Ints | Bools) -> Graph:
        """The graph on the given rows, in the given order, or on those of a Boolean mask."""
        given = np.asarray(rows)
        chosen = np.flatnonzero(given) if given.dtype == bool else given.astype(np.intp, copy=False)
        if len(chosen) == self.n_nodes and np.array_equal(chosen, np.arange(self.n_nodes)):
            return self
        return replace(
            self,
            adjacency=submatrix(self.adjacency, chosen),
            names=self.names.take(chosen),
            attributes={name: values[chosen] for name, values in self.attributes.items()},
            points=None if self.points is None else self.points[chosen],
        )

    def reweighted(self, function: Callable[[Floats], Floats]) -> Graph:
        """The graph whose weights are ``function`` of these, elementwise and positive."""
        matrix = self.adjacency
        parts = function(matrix.data), matrix.indices, matrix.indptr
        return replace(self, adjacency=sparse.csr_array(parts, shape=matrix.shape))

    def gathered(self) -> Graph:
        """This graph with its edges in this process."""
        return self

    def with_notes(self, *notes: str) -> Graph:
        """The same graph with more notes."""
        noted = copy(self)  # unlike ``replace``, this keeps the degrees and components found so far
        object.__setattr__(noted, "notes", (*self.notes, *notes))
        return noted

    def to_scipy(self) -> sparse.csr_array:
        """A copy of the adjacency matrix."""
        return self.adjacency.copy()

    def to_numpy(self) -> Floats:
        """The adjacency matrix as a dense array."""
        what = f"a dense matrix of {self.n_nodes:,} nodes"
        require_memory(8 * self.n_nodes**2, what, "use to_scipy()")
        return self.adjacency.toarray()

    def to_pandas(self) -> pandas.DataFrame:
        """The edge table, with columns source, target and weight. It omits isolated nodes."""
        import pandas

        source, target, weight = self.edges()
        ends = {"source": self.names.take(source), "target": self.names.take(target)}
        columns = {end: np.asarray(names) for end, names in ends.items()}
        return pandas.DataFrame({**columns, "weight": weight}).infer_objects()

    def to_networkx(self) -> networkx.Graph:
        """A networkx graph with the node attributes and each edge's ``weight``."""
        import networkx

        nodes = self.nodes
        graph = networkx.Graph()
        graph.add_nodes_from(nodes)
        for name, values in self.attributes.items():
            cells = zip(nodes, values.tolist(), strict=True)
            present = {node: value for node, value in cells if value is not None and value == value}
            networkx.set_node_attributes(graph, present, name)
        edges = zip(*(column.tolist() for column in self.edges()), strict=True)
        graph.add_weighted_edges_from((nodes[i], nodes[j], weight) for i, j, weight in edges)
        return graph

    def to_igraph(self) -> igraph.Graph:
        """An igraph graph with each vertex's ``name`` and attributes and each edge's ``weight``."""
        import igraph

        source, target, weight = self.edges()
        attributes = {name: values.tolist() for name, values in self.attributes.items()}
        return igraph.Graph(
            n=self.n_nodes,
            edges=np.column_stack([source, target]),
            vertex_attrs={**attributes, "name": self.nodes},
            edge_attrs={"weight": weight.tolist()},
        )
