"""From listed edges to a Graph: the one place that settles loops, repeats and direction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.graph.merging import MAX_NODES, Tally, merge_edges
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Note, Option, Step, counted

Symmetrize: TypeAlias = Literal["sum", "max", "mean"]
SYMMETRIZE: tuple[Symmetrize, ...] = get_args(Symmetrize)

# Of a longer list that shows nothing but undirected edges, no copy is kept.
KEPT_PLAIN_EDGES = 1_000_000

_UNWEIGHTED = ("pass ", Option("unweighted", True), " to ignore weights")
IGNORE_WEIGHTS = ("correct it, or ", _UNWEIGHTED)


@dataclass(frozen=True, eq=False)
class EdgeList:
    """Nodes and edges as a file or another library lists them. Nothing is merged or dropped yet.

    Attributes:
        names: The nodes' names, as a NumPy or Arrow array.
        source, target: The ends of each edge, as positions in ``names``.
        weight: Each edge's weight, with its sign, or None for an unweighted network.
        directed: What the source declares, or None if it does not say. In an undirected
            source, u-v and v-u are repeats.
        mirrored: The source is undirected, yet may list an edge once in each direction.
        timed: The rows are events with times, as in a log.
        sides: For each node of a two-mode source, whether it is on the second side; else None.
        attributes: One array for each node attribute.
        edge_attributes: One array for each edge attribute. Arrow text is yet to be given a type.
        notes: How the source was read, and what was guessed.
        locate: The place of the edge at a given position, such as ``edges.csv:14``, for errors.
    """

    names: Any
    source: Ints
    target: Ints
    weight: Floats | None = None
    _: KW_ONLY
    directed: bool | None = None
    mirrored: bool = False
    timed: bool = False
    sides: Bools | None = None
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    edge_attributes: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[Note] = ()
    locate: Callable[[int], str] | None = None

    def __len__(self) -> int:
        return len(self.source)

    def place(self, position: int) -> str:
        """Where an edge is listed, or else the names of its ends."""
        if self.locate:
            return self.locate(position)
        rows = [int(self.source[position]), int(self.target[position])]
        return "edge {!r} - {!r}".format(*self.names.take(rows).tolist())

    def take(self, positions: Ints) -> Self:
        """The edges at some positions, with all nodes."""
        return replace(
            self,
            source=self.source[positions],
            target=self.target[positions],
            weight=None if self.weight is None else self.weight[positions],
            edge_attributes={key: one.take(positions) for key, one in self.edge_attributes.items()},
            locate=lambda position: self.place(int(positions[position])),
        )

    def with_notes(self, *notes: Note) -> Self:
        """The same edges with more notes."""
        return replace(self, notes=(*self.notes, *notes))

    def to_graph(self, symmetrize: Symmetrize | None = None) -> Graph:
        """Merge the edges into a Graph.

        Self-loops and weights of 0 are dropped. Repeats are one edge if unweighted, and add up if
        weighted. If every pair listed both ways weighs the same both ways, each pair counts once;
        otherwise the two directions add up. ``symmetrize`` takes the place of that last rule.
        """
        check_symmetrize(symmetrize)
        check_node_count(len(self.names))
        source, target = (np.asarray(end, dtype=np.int32) for end in (self.source, self.target))
        weight = None if self.weight is None else np.asarray(self.weight, dtype=np.float64)
        if weight is not None:
            check_weights(weight, self.place)
        weighted, directed = weight is not None, self.directed
        rule = merging_rule(symmetrize, weighted=weighted, directed=directed)
        adjacency, tally = merge_edges(source, target, weight, len(self.names), rule)
        notes = describe_merge(tally, symmetrize, weighted=weighted, directed=directed)
        origin = self._origin(tally)
        return Graph(
            adjacency, self.names, dict(self.attributes), (*self.notes, *notes), origin=origin
        )

    def _origin(self, tally: Tally) -> "Origin | None":
        """What a Graph keeps of the list, if that says more than the adjacency matrix."""
        directed = self.directed
        if directed is None and (self.mirrored or tally.mutual):
            # A list that mirrors some of its edges but not all, or not their weights, has arcs.
            listed = len(self) - tally.loops - tally.zeros - tally.repeats
            agreeing = listed == 2 * tally.mutual and (tally.rule == "once" or self.weight is None)
            directed = not (self.mirrored or agreeing)
        oriented = directed or (directed is None and len(self) <= KEPT_PLAIN_EDGES)
        if not (oriented or self.timed or self.edge_attributes or self.sides is not None):
            return None
        mirrored = self.directed is None and directed is False
        kept = replace(self, directed=directed, mirrored=mirrored, attributes={}, locate=None)
        return Origin(kept, None)


@dataclass(frozen=True, eq=False)
class Origin:
    """The list that a graph was made from. Subgraphs share it, and so copy no listed edge.

    ``rows`` has each of the graph's nodes as a row of the list, or -1; None if they are the same.
    """

    edges: EdgeList
    rows: Ints | None

    def of_rows(self, rows: Ints) -> "Origin":
        """The origin of the graph on some of this one's rows."""
        return Origin(self.edges, rows if self.rows is None else self.rows[rows])

    def with_new_nodes(self, count: int) -> "Origin":
        """The origin of the graph with more nodes, which the list does not have."""
        rows = np.arange(len(self.edges.names)) if self.rows is None else self.rows
        return Origin(self.edges, np.append(rows, np.full(count, -1)))

    def edges_among(self, names: Any) -> EdgeList:
        """The listed edges between the graph's nodes, with their ends as the graph's rows."""
        edges, rows = self.edges, self.rows
        if rows is None:
            return replace(edges, names=names)
        row_of = np.full(len(edges.names) + 1, -1, dtype=np.int32)
        row_of[rows] = np.arange(len(rows))
        source, target = (row_of[np.asarray(end, np.intp)] for end in (edges.source, edges.target))
        sides = None if edges.sides is None else np.append(edges.sides, False)[rows]
        edges = replace(edges, names=names, source=source, target=target, sides=sides)
        return replace(edges.take(np.flatnonzero((source >= 0) & (target >= 0))), locate=None)


def edges_to_write(graph: Graph) -> EdgeList:
    """The graph's edges with the direction and the attributes that its source gave them.

    Arcs keep their own weights. The listings of an undirected edge share the graph's weight.
    """
    if (edges := graph.listed) is None or not graph.n_edges:
        source, target, weight = graph.edges()
        return EdgeList(graph.names, source, target, weight if graph.weighted else None)
    merged = graph.adjacency[edges.source, edges.target]
    own = np.ones(len(edges)) if edges.weight is None else edges.weight
    kept = np.flatnonzero((merged > 0) & (own > 0))
    if edges.directed:
        return replace(edges.take(kept), weight=own[kept] if graph.weighted else None)
    ends = np.sort([edges.source[kept], edges.target[kept]], axis=0).astype(np.int64)
    _, firsts, pairs = np.unique(ends[0] << 32 | ends[1], return_index=True, return_inverse=True)
    if not (edges.edge_attributes and (edges.weight is not None or not graph.weighted)):
        kept, pairs = kept[np.sort(firsts)], np.arange(len(firsts))
    elif edges.mirrored:
        forward = edges.source[kept] == edges.source[kept[firsts]][pairs]
        kept, pairs = kept[forward], pairs[forward]
    weight = own[kept] / np.bincount(pairs, own[kept])[pairs] * merged[kept]
    weight = np.where(np.isclose(weight, own[kept], rtol=1e-12, atol=0), own[kept], weight)
    return replace(edges.take(kept), weight=weight if graph.weighted else None)


def matrix_to_graph(matrix: sparse.csr_array, names: Any, symmetrize: Symmetrize | None) -> Graph:
    """The graph of a canonical float64 matrix, which is directed unless it is symmetric.

    A symmetric matrix without loops has nothing to merge, and becomes the adjacency as it is.
    """

    def place(position: int) -> str:
        row = matrix.indptr.searchsorted(position, side="right") - 1
        return f"matrix entry ({row}, {matrix.indices[position]})"

    check_weights(matrix.data, place)
    symmetric = symmetrize is None and _is_symmetric(matrix)
    if symmetric and not matrix.diagonal().any():
        return Graph(matrix, names)
    entries = sparse.triu(matrix, format="coo") if symmetric else matrix.tocoo()
    edges = EdgeList(names, entries.row, entries.col, entries.data, directed=not symmetric)
    return edges.to_graph(symmetrize)


def settle_direction(source: Ints, target: Ints, arcs: Sequence[bool | None]) -> bool | None:
    """Whether a file whose edges each have their own direction counts as directed.

    Among arcs, undirected edges are all turned one way, in place, so that their repeats add up.
    """
    kinds = set(arcs)
    if len(kinds) <= 1:
        return next(iter(kinds), None)
    turned = np.array([arc is False for arc in arcs]) & (source > target)
    if not (np.array([arc is not False for arc in arcs]) & (source != target)).any():
        return False
    source[turned], target[turned] = target[turned], source[turned]
    return True


def note_unit_weights(count: int, key: str) -> list[Note]:
    """The note, if any is due, on edges that lack the attribute which gives the weights."""
    return [Note(f"Gave the weight 1 to {counted(count, 'edge')} without {key!r}")] if count else []


def check_symmetrize(symmetrize: str | None) -> None:
    """Refuse an unknown rule for a pair's two directions."""
    if symmetrize is not None:
        check_choice("symmetrize", symmetrize, SYMMETRIZE)


def check_node_count(n: int) -> None:
    """Refuse a graph without nodes, or with more than rows can number."""
    if n == 0:
        raise InputError("graph", "it has no nodes", "give at least one node or edge")
    if n > MAX_NODES:
        raise InputError("graph", f"{n:,} nodes are too many", f"the limit is {MAX_NODES:,}")


def check_weights(weight: Floats, locate: Callable[[int], str]) -> None:
    """Refuse negative, NaN and infinite weights, naming the first."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(2 * weight.sum()) and weight.min(initial=0) >= 0:
            return
    bad = ~np.isfinite(weight) | (weight < 0)
    position = int(bad.argmax() if bad.any() else weight.argmax())
    value = weight[position]
    if np.isnan(value):
        cause = "the weight is missing or not a number"
    else:
        cause = f"weight {value:g} is {'negative' if value < 0 else 'too large'}"
    raise InputError(locate(position), cause, _UNWEIGHTED)


def merging_rule(symmetrize: str | None, *, weighted: bool, directed: bool | None) -> str | None:
    """The rule for a pair's two directions, which in an undirected source are repeats."""
    if directed is False:
        return "sum" if weighted else None
    return symmetrize


def describe_merge(
    tally: Tally, symmetrize: str | None, *, weighted: bool, directed: bool | None
) -> list[Note]:
    """The notes on dropped edges, repeats and direction."""
    notes = []
    if directed is False and symmetrize:
        option = Option("symmetrize", symmetrize)
        notes.append(Note(("The source is undirected, so ", option, " had no effect")))
    if tally.loops:
        notes.append(Note(f"Dropped {counted(tally.loops, 'self-loop')}"))
    if tally.zeros:
        notes.append(Note(f"Dropped {counted(tally.zeros, 'edge')} of weight 0"))
    repeats = tally.repeats + (tally.mutual if directed is False else 0)
    if repeats:
        how = ", adding up their weights" if weighted else ""
        notes.append(Note(f"Merged {counted(repeats, 'repeated edge')}{how}"))
    if directed is False:
        return notes
    pairs = f"{counted(tally.mutual, 'pair')} listed in both directions"
    if tally.rule != "once":
        notes.append(Step(f"Took the {tally.rule} of each pair's two directions ({pairs})"))
    elif tally.mutual:
        notes.append(
            Note(f"{'Ignored direction, and counted' if directed else 'Counted'} once {pairs}")
        )
    elif directed:
        notes.append(Step("Ignored the direction of the edges"))
    return notes


def _is_symmetric(matrix: sparse.csr_array) -> bool:
    mirror = matrix.T.tocsr()
    parts = ("indptr", "indices", "data")
    return all(np.array_equal(getattr(matrix, part), getattr(mirror, part)) for part in parts)
