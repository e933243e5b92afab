"""The Graph: an undirected, weighted network with named nodes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.balance import Balance, find_balance
from graphspec.graph.components import Components
from graphspec.graph.names import free_name
from graphspec.graph.sums import edge_energy, neighbor_sum, weights_between
from graphspec.graph.traversal import (
    LARGE_MATRIX,
    Traversal,
    small_component_ids,
    submatrix,
    traverse,
)
from graphspec.runtime.arrays import Bools, Floats, Ints, attribute_array
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, Phrase, Step, counted
from graphspec.runtime.threads import parallel_map, row_chunks

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas

    from graphspec.graph.edge_list import EdgeList, Origin

Kind: TypeAlias = Literal["signed", "two-mode", "directed"]
# Called with a tile's rows, its first column and its entries. Tiles of other rows may run at once.
Visit: TypeAlias = Callable[[slice, int, sparse.coo_array], None]
# Keeps the temporary arrays small.
_ROWS_A_TILE = 2**15


@dataclass(frozen=True)
class Words:
    """What text calls a graph's source, the graph, its nodes and edges, and a resampling's draw."""

    source: str
    graph: str
    node: str
    edge: str
    draw: str


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Displayable):
    """An undirected graph. Get one from ``read``, ``as_graph`` or ``similarity_graph``.

    Attributes:
        adjacency: W, symmetric, with non-zero float64 weights, sorted rows and an empty diagonal.
            A negative weight marks foes, and makes the graph signed.
        names: The nodes' names in row order, as a NumPy or Arrow array. ``nodes`` lists them.
        attributes: One NumPy array for each node attribute; None or NaN where a value is missing.
        notes: What was dropped, merged or guessed on the way here.
        origin: What ``listed`` is made from.
    """

    adjacency: sparse.csr_array
    names: Any
    attributes: dict[str, NDArray[Any]] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    origin: Origin | None = field(default=None, kw_only=True)

    # An add-on's kind of graph overrides these three, and the methods that read the edges.
    words: ClassVar[Words] = Words(
        "network", "undirected network", "node", "edge", "an exponential draw with mean 1"
    )
    # Whether the edges are in this process. If not, there is no ``adjacency``.
    in_memory: ClassVar[bool] = True
    # Whether a node table may add isolated nodes.
    takes_new_nodes: ClassVar[bool] = True

    @classmethod
    def require_edges(cls, purpose: Phrase) -> None:
        """Refuse a `purpose` that needs all edges in this process, if they are elsewhere."""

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

    @property
    def is_dense(self) -> bool:
        """Whether a quarter of all pairs are joined, so that a dense matrix is hardly larger."""
        return 8 * self.n_edges > self.n_nodes**2

    @cached_property
    def signed(self) -> bool:
        """Whether any weight is negative."""
        return bool(self.adjacency.data.min(initial=0) < 0)

    @cached_property
    def sides(self) -> Bools | None:
        """For each node of a two-mode network, whether it is on the second side; else None."""
        if self.origin is None or (sides := self.origin.edges.sides) is None:
            return None
        return sides if self.origin.rows is None else sides[self.origin.rows]

    @cached_property
    def arcs(self) -> sparse.csr_array | None:
        """The weight from each row to each column, without loops; None if there is no direction.

        A list that does not say whether it is directed gives its edges as it lists them.
        """
        if self.origin is None or self.origin.edges.directed is False or self.sides is not None:
            return None
        edges = self.origin.edges_among(self.names)
        kept = edges.source != edges.target
        # Booleans add up to True, so unweighted repeats stay one arc.
        weights = kept[kept] if edges.weight is None else edges.weight[kept]
        ends = edges.source[kept], edges.target[kept]
        arcs = sparse.csr_array((weights, ends), self.adjacency.shape).astype(
            np.float64, copy=False
        )
        arcs.eliminate_zeros()
        return arcs

    @property
    def kind(self) -> tuple[Kind, ...]:
        """Whichever of "signed", "two-mode" and "directed" apply."""
        applies: dict[Kind, object] = {
            "signed": self.signed,
            "two-mode": self.sides is not None,
            "directed": self.origin and self.origin.edges.directed and self.sides is None,
        }
        return tuple(kind for kind, holds in applies.items() if holds)

    @cached_property
    def degrees(self) -> Floats:
        """d_i = Σ_j abs(w_ij)."""
        if self.weighted:
            return (abs(self.adjacency) if self.signed else self.adjacency).sum(axis=1)
        return np.diff(self.adjacency.indptr).astype(np.float64)

    @cached_property
    def components(self) -> Components:
        """The connected components."""
        small = self.adjacency.nnz < LARGE_MATRIX
        return Components.from_ids(
            small_component_ids(self.adjacency) if small else self.traversal.ids
        )

    @cached_property
    def balance(self) -> Balance:
        """Which components are balanced, and each node's camp."""
        if self.signed:
            return find_balance(self.adjacency, self.components)
        return Balance(np.ones(self.n_nodes), np.ones(self.components.count, dtype=bool))

    @cached_property
    def by_sign(self) -> tuple[Graph, Graph]:
        """The graph of the friends and that of the foes, both with positive weights."""
        matrix = self.adjacency

        def part(kept: Bools) -> Graph:
            entries = np.flatnonzero(kept)
            starts = entries.searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
            parts = np.abs(matrix.data[entries]), matrix.indices[entries], starts
            return Graph(sparse.csr_array(parts, shape=matrix.shape), self.names)

        return part(matrix.data > 0), part(matrix.data < 0)

    def require_unsigned(self, purpose: Phrase) -> None:
        """Refuse a `purpose` that has no meaning where weights are negative."""
        if self.signed:
            remedy = ("leave it out, or keep only the friends with ", Option("negatives", "drop"))
            raise InputError(purpose, "not offered for a signed network", remedy)

    @property
    def coordinates(self) -> Floats | None:
        """Each node's own position, if the nodes have any."""
        return None

    @property
    def listed(self) -> EdgeList | None:
        """The edges among these nodes as the source listed them: unmerged, with their direction,
        sides and attributes. None if the source said no more than the adjacency matrix does.
        """
        return self.origin.edges_among(self.names) if self.origin else None

    @cached_property
    def twins(self) -> Ints | None:
        """A number from 0 that the nodes share which are one and the same; None if none are."""
        return None

    def united(self, labels: Ints) -> Ints:
        """The labels, changed so that twins share a cluster and no cluster is emptied."""
        return labels

    def check_k(self, k: int) -> None:
        """Refuse more clusters than the nodes can fill."""
        if k > self.n_nodes:
            remedy = f"choose k of at most {self.n_nodes:,}"
            raise InputError(Option("k"), f"{k:,} is more than the number of nodes", remedy)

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

    def visit_links(self, members: sparse.csr_array, visit: Visit) -> None:
        """Show W @ members, each node's weight into each group, to `visit` a tile at a time."""
        parallel_map(
            lambda rows: visit(rows, 0, (self.adjacency[rows] @ members).tocoo()),
            row_chunks(self.n_nodes, _ROWS_A_TILE),
        )

    def edge_energy(self, block: Floats) -> Floats:
        """blockᵀ L block, summed edge by edge, which keeps tiny values exact."""
        return edge_energy(self.adjacency, block)

    def edges(self) -> tuple[Ints, Ints, Floats]:
        """Each edge once, in row order: the lower row, the higher row, and the weight."""
        matrix = self.adjacency
        rows = np.arange(self.n_nodes, dtype=matrix.indices.dtype).repeat(np.diff(matrix.indptr))
        upper = rows < matrix.indices
        return rows[upper], matrix.indices[upper], matrix.data[upper]

    def subgraph(self, rows: Ints | Bools | Iterable[Any]) -> Self:
        """The graph on some nodes, in the given order.

        Whole numbers are rows, Booleans are a mask, and anything else is a node's name.
        """
        chosen = self._row_numbers(rows)
        if len(chosen) == self.n_nodes and np.array_equal(chosen, np.arange(self.n_nodes)):
            return self
        return replace(
            self,
            adjacency=submatrix(self.adjacency, chosen),
            names=self.names.take(chosen),
            attributes={name: values[chosen] for name, values in self.attributes.items()},
            origin=self.origin and self.origin.of_rows(chosen),
        )

    def largest_component(self) -> Self:
        """The subgraph on the largest component, with a note on what was left out."""
        found = self.components
        if found.count == 1:
            return self
        left_out = counted(self.n_nodes - int(found.sizes[0]), "node")
        others = counted(found.count - 1, "other component")
        note = Step(f"Kept the largest component, leaving out {left_out} in {others}")
        return self.subgraph(found.labels == 0).with_notes(note)

    def resampled(self, rng: np.random.Generator) -> Self:
        """The Bayesian bootstrap: each edge's weight times an exponential draw with mean 1.

        The draws vary as much as an edge's count does in the ordinary bootstrap, but none is 0. The
        components therefore stay whole, and no method spends its clusters on broken-off nodes.
        """
        source, target, weights = self.edges()
        draws = self._edge_draws(source, target, rng)
        upper = sparse.csr_array((weights * draws, (source, target)), self.adjacency.shape)
        resampled = replace(self, adjacency=upper + upper.T, origin=None)
        # The list no longer describes the weights, but what follows from it is still needed.
        arcs = self.arcs
        if arcs is not None:
            arcs = arcs.copy()
            arcs.data *= rng.spawn(1)[0].standard_exponential(arcs.nnz)
        vars(resampled).update(sides=self.sides, arcs=arcs)
        return resampled

    def reweighted(self, function: Callable[[Floats], Floats]) -> Self:
        """The graph whose weights are ``function`` of these, elementwise and never 0."""
        matrix = self.adjacency
        parts = function(matrix.data), matrix.indices, matrix.indptr
        return replace(self, adjacency=sparse.csr_array(parts, shape=matrix.shape), origin=None)

    def gathered(self) -> Graph:
        """This graph with its edges in this process."""
        return self

    def with_notes(self, *notes: Note) -> Self:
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
        """An igraph graph with each vertex's ``name`` and attributes and each edge's ``weight``.

        An attribute that is itself called ``name`` becomes ``name_2``.
        """
        import igraph

        source, target, weight = self.edges()
        attributes = {name: values.tolist() for name, values in self.attributes.items()}
        if "name" in attributes:
            attributes[free_name("name", attributes)] = attributes["name"]
        return igraph.Graph(
            n=self.n_nodes,
            edges=np.column_stack([source, target]),
            vertex_attrs={**attributes, "name": self.nodes},
            edge_attrs={"weight": weight.tolist()},
        )

    def _row_numbers(self, nodes: Ints | Bools | Iterable[Any]) -> Ints:
        given = nodes if isinstance(nodes, np.ndarray) else attribute_array(list(nodes))
        if given.dtype == object and all(isinstance(one, bool | np.bool_) for one in given):
            given = given.astype(bool if len(given) else np.intp)
        if isinstance(nodes, str) or (given.dtype == bool and len(given) != self.n_nodes):
            remedy = "give a list of names or rows, or one Boolean a node"
            raise InputError("subgraph", "this is no choice of nodes", remedy)
        if given.dtype == bool:
            return np.flatnonzero(given)
        if given.dtype.kind in "iu" or not len(given):
            rows = given.astype(np.intp, copy=False)
            unknown = (rows >= self.n_nodes) | (rows < -self.n_nodes)
        else:
            row_of = {name: row for row, name in enumerate(self.nodes)}
            rows = np.array([row_of.get(name, -1) for name in given.tolist()])
            unknown = rows < 0
        if unknown.any():
            remedy = f"give names, or rows from 0 to {self.n_nodes - 1:,}"
            raise InputError("subgraph", f"no node {given[unknown].tolist()[0]!r}", remedy)
        return rows

    def _edge_draws(self, source: Ints, target: Ints, rng: np.random.Generator) -> Floats:
        return rng.standard_exponential(len(source))
