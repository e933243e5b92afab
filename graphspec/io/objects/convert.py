"""Whatever the caller holds, as a Graph."""

import os
import sys
from typing import Any

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import SYMMETRIZE
from graphspec.graph.graph import Graph
from graphspec.io.objects.libraries import from_igraph, from_networkx
from graphspec.io.objects.matrices import from_matrix
from graphspec.runtime.errors import InputError, check_choice


def as_graph(
    obj: Any,
    *,
    weight: str | None = None,
    unweighted: bool = False,
    symmetrize: str | None = None,
) -> Graph:
    """Convert a network to a Graph, leaving the caller's object as it is.

    Args:
        obj: A Graph, a networkx or igraph graph, a SciPy sparse or square NumPy adjacency
            matrix, or a DataFrame that is an edge table or an adjacency matrix. The edges of a
            Dask DataFrame stay on the workers of the current Dask client.
        weight: The edge attribute or column to use; by default ``weight``, in any letter case.
        unweighted: Give every listed edge the weight 1.
        symmetrize: Take the "sum", "max" or "mean" of each pair's two directions. By default
            they count once if they always agree, and add up otherwise.
    """
    if symmetrize is not None:
        check_choice("symmetrize", symmetrize, SYMMETRIZE)
    if is_instance(obj, "networkx", "Graph"):
        return from_networkx(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
    if is_instance(obj, "igraph", "Graph"):
        return from_igraph(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
    if is_instance(obj, "pandas", "DataFrame"):
        from graphspec.io.objects.frames import from_frame

        return from_frame(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
    if _is_dask_frame(obj):
        from graphspec.distributed.loading import from_dask

        return from_dask(obj, weight=weight, unweighted=unweighted, symmetrize=symmetrize)
    if isinstance(obj, str | os.PathLike):
        raise InputError(
            f"graph: {os.fspath(obj)!r} is a name, not a graph; "
            "open a file with read(), or a bundled data set with load_dataset()"
        )
    if not (isinstance(obj, Graph | np.ndarray | list | tuple) or sparse.issparse(obj)):
        raise InputError(
            f"graph: a {type(obj).__name__} is not a network; pass a networkx or igraph graph, "
            "an adjacency matrix or an edge DataFrame, or use similarity_graph() for points"
        )
    if weight is not None:
        raise InputError(f"weight: a {type(obj).__name__} has no named weights; leave it out")
    if isinstance(obj, Graph):
        return obj.reweighted(np.sign) if unweighted and obj.weighted else obj
    return from_matrix(obj, unweighted=unweighted, symmetrize=symmetrize)


def is_instance(obj: Any, module: str, name: str) -> bool:
    """``isinstance`` without the import: no object can come from a library that is not loaded."""
    return isinstance(obj, getattr(sys.modules.get(module), name, ()))


def require_local(obj: Any, what: str) -> None:
    """Refuse ``what`` for a graph whose edges are, or would be, held by a cluster."""
    if _is_dask_frame(obj) or (isinstance(obj, Graph) and not obj.local):
        raise InputError(
            f"{what}: not offered on a Dask cluster, as it needs all edges in one process; "
            "leave it out, or run on one machine"
        )


def _is_dask_frame(obj: Any) -> bool:
    return is_instance(obj, "dask.dataframe", "DataFrame")
