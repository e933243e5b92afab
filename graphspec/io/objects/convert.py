"""Whatever the caller holds, as a Graph."""

import os
from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import EdgeList, Negatives, Repeats, Symmetrize, edges_to_write
from graphspec.graph.graph import Graph
from graphspec.io.input import ReadOptions
from graphspec.io.kinds import graph_of
from graphspec.io.objects.anndata import AnnDataLike, checked_names, from_anndata, is_anndata
from graphspec.io.objects.libraries import list_igraph, list_networkx
from graphspec.io.objects.matrices import from_matrix
from graphspec.runtime.arrays import is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option, Phrase

if TYPE_CHECKING:
    import igraph
    import networkx
    import pandas
    from numpy.typing import ArrayLike

# An add-on's objects, such as a Dask DataFrame, are taken too.
GraphLike: TypeAlias = (
    "Graph | networkx.Graph | igraph.Graph | sparse.sparray | sparse.spmatrix"
    " | pandas.DataFrame | AnnDataLike | ArrayLike"
)
# Their objects are read here, which spares the search for an add-on.
_OWN_LIBRARIES = ("builtins", "igraph", "networkx", "numpy", "pandas", "scipy")


def as_graph(
    obj: GraphLike,
    *,
    weight: str | None = None,
    unweighted: bool = False,
    symmetrize: Symmetrize | None = None,
    negatives: Negatives = "signed",
    repeats: Repeats | None = None,
    two_mode: bool | None = None,
    names: Collection[Hashable] | None = None,
) -> Graph:
    """Convert a network to a Graph, leaving the caller's object as it is.

    Args:
        obj: A Graph, a networkx or igraph graph, a SciPy sparse or NumPy adjacency
            matrix, or a DataFrame that is an edge table or an adjacency matrix. An AnnData gives
            its neighbour graph, or the entry of ``obsp`` that `weight` names. The edges of a
            Dask DataFrame stay on the workers of the current Dask client.
        weight: The edge attribute or column to use; by default ``weight``, in any letter case.
        unweighted: Give every listed edge the weight 1.
        symmetrize: Take the "sum", "max" or "mean" of each pair's two directions. By default
            they count once if they always agree, and add up otherwise.
        negatives: Negative weights make a "signed" network, of friends and foes. "drop" leaves
            their edges out, and "absolute" their sign.
        repeats: "count" weighs an edge by how often it is listed, and "once" keeps its first
            listing. By default weights add up, and the rows of a log with times and the parallel
            edges of a multigraph are counted.
        two_mode: Whether the edges run between two kinds of node: a list's two columns, or a
            matrix's rows and columns. By default the source says so, or its headers do.
        names: A name for each node, in row order, in place of its number or its own name.

    Returns:
        The Graph. Its ``notes`` say what was dropped or merged.

    Raises:
        InputError: The object is no network, or a weight is not a finite number.

    Example:
        >>> gs.as_graph([[0, 2, 0], [2, 0, 1], [0, 1, 0]])
        <Graph: 3 nodes, 2 weighted edges>
    """
    options = ReadOptions(
        weight=weight, unweighted=unweighted, symmetrize=symmetrize,
        negatives=negatives, repeats=repeats, two_mode=two_mode,
    )  # fmt: skip
    if names is None:
        return _converted(obj, weight, options)
    require_edges(obj, Option("names"))
    graph = _converted(obj, weight, options)
    return replace(graph, names=checked_names(names, graph.n_nodes))


def _converted(obj: Any, weight: str | None, options: ReadOptions) -> Graph:
    unweighted = options.unweighted
    if is_anndata(obj):
        if options.two_mode:
            text = "an AnnData's neighbour graph has one kind of node"
            raise InputError(Option("two_mode"), text, "pass its matrix X, or to_df()")
        return from_anndata(obj, options)
    if is_instance(obj, "networkx", "Graph"):
        return graph_of(list_networkx(obj, weight=weight, unweighted=unweighted), options)
    if is_instance(obj, "igraph", "Graph"):
        return graph_of(list_igraph(obj, weight=weight, unweighted=unweighted), options)
    if is_instance(obj, "pandas", "DataFrame"):
        from graphspec.io.objects.frames import from_frame

        return from_frame(obj, options)
    if add_on := _add_on_for(obj):
        return add_on.from_object(obj, options=options)
    if isinstance(obj, str | os.PathLike):
        raise InputError(
            "graph",
            f"{os.fspath(obj)!r} is a name, not a graph",
            "open a file with read(), or a bundled data set with load_dataset()",
        )
    if not (isinstance(obj, Graph | np.ndarray | list | tuple) or sparse.issparse(obj)):
        raise InputError(
            "graph",
            f"a {type(obj).__name__} is not a network",
            "pass a networkx or igraph graph, an adjacency matrix or an edge DataFrame, or "
            "use similarity_graph() for points",
        )
    if weight is not None:
        raise InputError(
            Option("weight"), f"a {type(obj).__name__} has no named weights", "leave it out"
        )
    return _changed(obj, options) if isinstance(obj, Graph) else from_matrix(obj, options)


def _changed(graph: Graph, options: ReadOptions) -> Graph:
    """A Graph under options that may change its kind. Its repeats are merged already."""
    if options.repeats:
        remedy = "pass it to read(), or convert the graph's source"
        raise InputError(Option("repeats"), "a Graph's repeats are merged already", remedy)
    other_sides = options.two_mode is not None and options.two_mode != (graph.sides is not None)
    if other_sides or (options.negatives != "signed" and graph.signed):
        graph.require_edges(Option("two_mode" if other_sides else "negatives"))
        edges = replace(edges_to_write(graph), attributes=graph.attributes, notes=graph.notes)
        graph = graph_of(edges, options)
    if not (options.unweighted and graph.weighted):
        return graph
    origin = graph.origin and replace(graph.origin, edges=_unweighted(graph.origin.edges))
    plain = graph.reweighted(np.ones_like)
    return replace(plain, origin=origin)


def _unweighted(edges: EdgeList) -> EdgeList:
    if edges.weight is None:
        return edges
    return replace(edges.take(np.flatnonzero(edges.weight)), weight=None, locate=None)


def require_edges(obj: GraphLike, purpose: Phrase) -> None:
    """Refuse, before anything is loaded, a `purpose` that needs edges which would be elsewhere."""
    (obj if isinstance(obj, Graph) else _add_on_for(obj) or Graph).require_edges(purpose)


def _add_on_for(obj: object) -> Any:
    """The kind of Graph that an add-on makes of such objects, if there is one."""
    library = type(obj).__module__.partition(".")[0]
    return None if library in _OWN_LIBRARIES or isinstance(obj, Graph) else _add_on(library)


@cache
def _add_on(library: str) -> Any:
    """An add-on declares its Graph class as an entry point, under the name of the library."""
    from importlib.metadata import entry_points

    return next((one.load() for one in entry_points(group="graphspec.graphs", name=library)), None)
