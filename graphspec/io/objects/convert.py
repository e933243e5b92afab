"""Whatever the caller holds, as a Graph."""

import os
from collections.abc import Collection, Hashable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import Symmetrize, check_symmetrize
from graphspec.graph.graph import Graph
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
    names: Collection[Hashable] | None = None,
) -> Graph:
    """Convert a network to a Graph, leaving the caller's object as it is.

    Args:
        obj: A Graph, a networkx or igraph graph, a SciPy sparse or square NumPy adjacency
            matrix, or a DataFrame that is an edge table or an adjacency matrix. An AnnData gives
            its neighbour graph, or the entry of ``obsp`` that `weight` names. The edges of a
            Dask DataFrame stay on the workers of the current Dask client.
        weight: The edge attribute or column to use; by default ``weight``, in any letter case.
        unweighted: Give every listed edge the weight 1.
        symmetrize: Take the "sum", "max" or "mean" of each pair's two directions. By default
            they count once if they always agree, and add up otherwise.
        names: A name for each node, in row order, in place of its number or its own name.

    Returns:
        The Graph. Its ``notes`` say what was dropped or merged.

    Raises:
        InputError: The object is no network, or a weight is negative or not a finite number.

    Example:
        >>> gs.as_graph([[0, 2, 0], [2, 0, 1], [0, 1, 0]])
        <Graph: 3 nodes, 2 weighted edges>
    """
    check_symmetrize(symmetrize)
    if names is not None:
        require_edges(obj, Option("names"))
        graph = as_graph(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
        return replace(graph, names=checked_names(names, graph.n_nodes))
    if is_anndata(obj):
        return from_anndata(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
    if is_instance(obj, "networkx", "Graph"):
        return list_networkx(obj, weight=weight, unweighted=unweighted).to_graph(symmetrize)
    if is_instance(obj, "igraph", "Graph"):
        return list_igraph(obj, weight=weight, unweighted=unweighted).to_graph(symmetrize)
    if is_instance(obj, "pandas", "DataFrame"):
        from graphspec.io.objects.frames import from_frame

        return from_frame(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
    if add_on := _add_on_for(obj):
        return add_on.from_object(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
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
    if isinstance(obj, Graph):
        if not (unweighted and obj.weighted):
            return obj
        return replace(obj.reweighted(np.sign), origin=obj.origin)
    return from_matrix(obj, unweighted=unweighted, symmetrize=symmetrize)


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
