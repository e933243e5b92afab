"""What kind of network some listed edges are: their signs, their repeats and their two sides."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.graph.names import free_name
from graphspec.graph.traversal import small_component_ids
from graphspec.io.input import ReadOptions
from graphspec.runtime.arrays import Bools, Ints, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, Step, counted

TWO_MODE = Option("two_mode", True)
ROWS_AND_COLUMNS = ("row", "column")
_SIGNS = dict.fromkeys(("+", "1", "+1", "1.0", "positive"), 1)
_SIGNS |= dict.fromkeys(("-", "−", "-1", "-1.0", "negative"), -1)


def graph_of(edges: EdgeList, options: ReadOptions) -> Graph:
    """The graph of some listed edges, of the kind that they and the options say."""
    return settled(edges, options).to_graph(options.symmetrize)


def settled(edges: EdgeList, options: ReadOptions) -> EdgeList:
    """The edges as the options on negative weights, repeats and sides leave them."""
    edges = edges if options.unweighted or options.weight else _with_signs(edges)
    if options.negatives != "signed" and (weight := edges.weight) is not None:
        negative = (weight < 0) & np.isfinite(weight)
        some = counted(int(negative.sum()), "negative weight")
        if negative.any() and options.negatives == "drop":
            note = Step(f"Dropped the edges of {some}; their nodes stay")
            edges = edges.take(np.flatnonzero(~negative)).with_notes(note)
        elif negative.any():
            note = Step(f"Took the absolute value of {some}")
            edges = replace(edges, weight=abs(weight)).with_notes(note)
    if options.repeats or options.unweighted:
        edges = replace(edges, counts_repeats=options.repeats == "count")
    if options.repeats == "once" and edges.weight is not None:
        edges = _first_listings(edges)
    return _with_sides(edges, options.two_mode)


def _with_signs(edges: EdgeList) -> EdgeList:
    """An edge attribute ``sign`` gives the weights their signs, if it holds nothing else."""
    others = dict(edges.edge_attributes)
    key = next((key for key in others if key.lower() == "sign"), None)
    cells = [] if key is None else np.asarray(others.pop(key)).tolist()
    signs = [_SIGNS.get(str(cell).lower()) for cell in cells]
    if None in signs or not signs:
        return edges
    weight = np.array(signs, float) * (1 if edges.weight is None else abs(edges.weight))
    note = Note(f"Took the signs from {key!r}")
    return replace(edges, weight=weight, edge_attributes=others).with_notes(note)


def _first_listings(edges: EdgeList) -> EdgeList:
    ends = np.array([edges.source, edges.target], dtype=np.int64)
    first, second = np.sort(ends, axis=0) if edges.directed is False else ends
    firsts = np.sort(np.unique(first << 32 | second, return_index=True)[1])
    if len(firsts) == len(edges):
        return edges
    repeats = counted(len(edges) - len(firsts), "repeated edge")
    return edges.take(firsts).with_notes(Step(f"Dropped {repeats}, keeping the first weight"))


def _with_sides(edges: EdgeList, two_mode: bool | None) -> EdgeList:
    """The edges with their two sides, if they have any, and the attribute ``mode`` to show them."""
    if two_mode is False:
        return replace(edges, sides=None)

    def divides(sides: Bools | None) -> bool:
        return sides is not None and bool((sides[edges.source] != sides[edges.target]).all())

    # The marks of networkx, of this package and of igraph.
    marks = {key: _two_values(edges.attributes.get(key)) for key in ("bipartite", "mode", "type")}
    if marks["type"] is not None and set(edges.attributes["type"].tolist()) != {0, 1}:
        del marks["type"]
    sides = next((one for one in (edges.sides, *marks.values()) if divides(one)), None)
    if sides is None and two_mode:
        sides = _found_sides(edges)
    if sides is None or sides.all() or not sides.any():
        return replace(edges, sides=None)
    attributes = dict(edges.attributes)
    if marks["mode"] is None or len(np.unique(marks["mode"] == sides)) > 1:
        if "mode" in attributes:
            attributes[free_name("mode", attributes)] = attributes["mode"]
        attributes["mode"] = 1 + sides
    modes = (attributes["mode"][side].tolist() for side in (~sides, sides))
    sizes = " and ".join(f"{counted(len(one), 'node')} of mode {one[0]!r}" for one in modes)
    note = Note(f"The network is two-mode, with {sizes}")
    return replace(edges, sides=sides, attributes=attributes).with_notes(note)


def _two_values(marks: Any) -> Bools | None:
    """Which nodes have the second of an attribute's two values; None unless it has two."""
    if marks is None:
        return None
    values = [*dict.fromkeys(texts := list(map(str, marks.tolist())))]
    if len(values) != 2:
        return None
    is_text = isinstance(marks[0], str)
    return object_array(texts) == (values[1] if is_text else max(values))


def _found_sides(edges: EdgeList) -> Bools:
    """The sides of nodes that have no mark: by the edges' ends, or else by who is linked."""
    n = len(edges.names)
    sides = np.bincount(edges.target, minlength=n) > 0 if len(edges) else np.zeros(n, dtype=bool)
    if len(edges) and not sides[edges.source].any():
        return sides
    # Each node has two copies, and an edge leads from one to the other's second. The copies of a
    # node are connected only through a cycle of odd length.
    links = sparse.csr_array((np.ones(len(edges)), (edges.source, edges.target)), (n, n))
    links = links + links.T
    ids = small_component_ids(sparse.block_array([[None, links], [links, None]], format="csr"))
    if (ids[:n] == ids[n:]).any():
        raise InputError(
            Option("two_mode"), "the edges do not run between two sides", "leave it out"
        )
    if len(np.unique(np.minimum(ids[:n], ids[n:])[edges.source])) != 1:
        remedy = "give each node the attribute bipartite, 0 or 1"
        raise InputError(Option("two_mode"), "the edges leave it open who is on which side", remedy)
    return ids[:n] == ids[n + edges.source.min()]


def two_mode_nodes(
    names: NDArray[Any], sides: Bools, modes: Sequence[str], *, marked: bool
) -> dict[str, Any]:
    """An EdgeList's nodes. If ``marked``, as shared names must be, each name tells its mode."""
    mode, side = object_array(modes), sides.astype(np.intp)
    if marked:
        names = (mode + " ")[side] + object_array(list(map(str, names.tolist())))
    return {"names": names, "sides": sides, "attributes": {"mode": mode[side]}}


def split_sides(
    edges: EdgeList, modes: Sequence[str] = ROWS_AND_COLUMNS, *, marked: bool = False
) -> EdgeList:
    """Make the sources and the targets different nodes, still in order of first appearance."""
    from graphspec.io.tables.numbering import renumber

    count = max(len(edges.names), 1)
    ends: Ints = np.column_stack([edges.source, edges.target + count]).ravel()
    used = renumber(ends)
    uses = np.bincount(used % count, minlength=len(edges.names))
    sides, rows = np.divmod(np.append(used, np.flatnonzero(uses == 0)), count)
    names = object_array(edges.names.tolist())[rows]
    nodes = two_mode_nodes(names, sides > 0, modes, marked=marked or bool((uses > 1).any()))
    nodes["attributes"] |= {key: values[rows] for key, values in edges.attributes.items()}
    return replace(edges, source=ends[0::2], target=ends[1::2], directed=False, **nodes)
