"""From listed edges to a Graph: the one place that settles loops, repeats and direction."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.graph import Graph
from graphspec.graph.merging import MAX_NODES, Tally, is_symmetric, merge_edges
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import Note, Option, Step, counted

Symmetrize: TypeAlias = Literal["sum", "max", "mean"]
SYMMETRIZE: tuple[Symmetrize, ...] = get_args(Symmetrize)
Negatives: TypeAlias = Literal["signed", "drop", "absolute"]
NEGATIVES: tuple[Negatives, ...] = get_args(Negatives)
Repeats: TypeAlias = Literal["count", "once"]
REPEATS: tuple[Repeats, ...] = get_args(Repeats)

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
        counts_repeats: Without weights, an edge weighs as much as it is listed, as in a log.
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
    counts_repeats: bool = False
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

    def weighed(self, symmetrize: Symmetrize | None) -> tuple[Self, str | None]:
        """The edges with checked weights, which are 1 if rows are counted, and the merging rule."""
        weight, rule = self.weight, symmetrize
        if weight is not None:
            check_weights(weight := np.asarray(weight, dtype=np.float64), self.place)
        elif self.counts_repeats:
            weight, rule = np.ones(len(self)), symmetrize or (None if self.mirrored else "sum")
        if self.directed is False:  # the two directions are then repeats
            rule = None if weight is None else "sum"
        source, target = (np.asarray(end, dtype=np.int32) for end in (self.source, self.target))
        counts = self.counts_repeats and self.weight is None
        return replace(
            self, source=source, target=target, weight=weight, counts_repeats=counts
        ), rule

    def to_graph(self, symmetrize: Symmetrize | None = None) -> Graph:
        """Merge the edges into a Graph.

        Self-loops and weights of 0 are dropped. Repeats add up if they have weights or are counted,
        and are otherwise one edge. If every pair listed both ways weighs the same both ways, each
        pair counts once; otherwise, and if rows are counted, the two directions add up.
        ``symmetrize`` takes the place of that last rule.
        """
        check_symmetrize(symmetrize)
        check_node_count(len(self.names))
        edges, rule = self.weighed(symmetrize)
        n = len(self.names)
        adjacency, tally = merge_edges(edges.source, edges.target, edges.weight, n, rule)
        notes = [*self.notes, *edges.describe_merge(tally, symmetrize)]
        origin = edges._origin(tally)
        attributes = dict(self.attributes)
        if self.sides is not None:
            attributes.setdefault("mode", 1 + self.sides)
        graph = Graph(adjacency, self.names, attributes, tuple(notes), origin=origin)
        return graph.with_notes(*_notes_on_kind(graph, self.directed))

    def describe_merge(self, tally: Tally, symmetrize: str | None) -> list[Note]:
        """The notes on dropped edges, repeats and direction, for edges that are ``weighed``."""
        notes = []
        if self.directed is False and symmetrize:
            option = Option("symmetrize", symmetrize)
            notes.append(Note(("The source is undirected, so ", option, " had no effect")))
        if tally.loops:
            notes.append(Note(f"Dropped {counted(tally.loops, 'self-loop')}"))
        if tally.zeros:
            notes.append(Note(f"Dropped {counted(tally.zeros, 'edge')} of weight 0"))
        if tally.cancelled:
            notes.append(Note(f"Dropped {counted(tally.cancelled, 'edge')} whose weights cancel"))
        if repeats := tally.repeats + (tally.mutual if self.directed is False else 0):
            merged = f"Merged {counted(repeats, 'repeated edge')}"
            if self.counts_repeats:
                once = (Option("repeats", "once"), " gives each edge the weight 1")
                notes.append(Step(f"{merged}, taking each edge's count for its weight", once))
            elif self.weight is None:
                notes.append(Note(merged, (Option("repeats", "count"), " weighs by the counts")))
            else:
                notes.append(Note(f"{merged}, adding up their weights"))
        pairs = f"{counted(tally.mutual, 'pair')} listed in both directions"
        if self.directed is False or not (tally.mutual or symmetrize):
            return notes
        if tally.rule == "once":
            return [*notes, Note(f"Counted once {pairs}")]
        return [*notes, Step(f"Took the {tally.rule} of each pair's two directions ({pairs})")]

    def _origin(self, tally: Tally) -> "Origin | None":
        """What a Graph keeps of the list, if that says more than the adjacency matrix."""
        directed = self.directed
        if directed is None and (self.mirrored or tally.mutual):
            # A list that mirrors some of its edges but not all, or not their weights, has arcs.
            listed = len(self) - tally.loops - tally.zeros - tally.repeats
            agreeing = self.mirrored or listed == 2 * tally.mutual
            if agreeing and not (self.mirrored or tally.rule == "once" or self.weight is None):
                entries = self.weight, (self.source, self.target)
                agreeing = is_symmetric(sparse.csr_array(entries, [len(self.names)] * 2))
            directed = not agreeing
        if directed is False and not self.edge_attributes and self.sides is None:
            return None
        mirrored = self.directed is None and directed is False
        kept = replace(self, directed=directed, mirrored=mirrored, attributes={}, locate=None)
        return Origin(replace(kept, counts_repeats=False), None)


def _notes_on_kind(graph: Graph, directed: bool | None) -> list[Note]:
    notes = []
    if graph.signed:
        hostile = int(np.count_nonzero(graph.adjacency.data < 0)) // 2
        text = f"The network is signed, with a negative weight on {counted(hostile, 'edge')}"
        drop, absolute = (Option("negatives", choice) for choice in ("drop", "absolute"))
        notes.append(Note(text, (drop, " leaves them out, and ", absolute, " ignores the sign")))
    if directed and graph.sides is None:
        roles = Option("method", "roles")
        notes.append(Note(("The network is directed, which only ", roles, " takes into account")))
    return notes


@dataclass(frozen=True, eq=False)
class Origin:
    """The list that a graph was made from. Subgraphs share it, and so copy no listed edge.

    ``rows`` has each of the graph's nodes as a row of the list; None if they are the same.
    """

    edges: EdgeList
    rows: Ints | None

    def of_rows(self, rows: Ints) -> "Origin":
        """The origin of the graph on some of this one's rows."""
        return Origin(self.edges, rows if self.rows is None else self.rows[rows])

    def with_new_nodes(self, count: int, like: int) -> "Origin":
        """The origin of the graph with more nodes, without edges and on the side of row `like`."""
        edges, n = self.edges, len(self.edges.names)
        rows = np.arange(n) if self.rows is None else self.rows
        sides = edges.sides
        sides = None if sides is None else np.append(sides, np.full(count, sides[rows[like]]))
        edges = replace(edges, names=np.arange(n + count), sides=sides)
        return Origin(edges, np.append(rows, np.arange(n, n + count)))

    def edges_among(self, names: Any) -> EdgeList:
        """The listed edges between the graph's nodes, with their ends as the graph's rows."""
        edges, rows = self.edges, self.rows
        if rows is None:
            return replace(edges, names=names)
        row_of = np.full(len(edges.names), -1, dtype=np.int32)
        row_of[rows] = np.arange(len(rows))
        source, target = (row_of[np.asarray(end, np.intp)] for end in (edges.source, edges.target))
        sides = None if edges.sides is None else edges.sides[rows]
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
    if edges.directed:
        kept = np.flatnonzero((edges.source != edges.target) & (own != 0))
        weighted = graph.weighted or (own[kept] != 1).any()
        return replace(edges.take(kept), weight=own[kept] if weighted else None)
    kept = np.flatnonzero((merged != 0) & (own != 0))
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
    """Refuse NaN and infinite weights, naming the first."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(2 * (np.abs(weight) if weight.min(initial=0) < 0 else weight).sum()):
            return
    bad = ~np.isfinite(weight)
    position = int(bad.argmax() if bad.any() else np.abs(weight).argmax())
    value = weight[position]
    missing = "the weight is missing or not a number"
    cause = missing if np.isnan(value) else f"weight {value:g} is too large"
    raise InputError(locate(position), cause, _UNWEIGHTED)
