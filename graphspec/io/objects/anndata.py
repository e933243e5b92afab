"""AnnData objects, known by their attributes alone, so that the library need not be installed."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, TypeGuard

import numpy as np
from numpy.typing import NDArray

from graphspec.graph.edge_list import Symmetrize
from graphspec.graph.graph import Graph
from graphspec.io.objects.matrices import from_matrix
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

if TYPE_CHECKING:
    import pandas as pd

# Where scanpy keeps the neighbour graph and the principal components.
NEIGHBORS = "connectivities"
COMPONENTS = "X_pca"


class AnnDataLike(Protocol):
    """The parts of an AnnData object that are read."""

    X: Any
    obs: pd.DataFrame
    obsm: Mapping[str, Any]
    obsp: Mapping[str, Any]


def is_anndata(obj: object) -> TypeGuard[AnnDataLike]:
    """Whether it has those parts. X is not asked for, since it may be on disk."""
    return all(hasattr(obj, part) for part in ("obs", "obsm", "obsp"))


def observations(
    data: AnnDataLike,
) -> tuple[NDArray[Any], dict[str, NDArray[Any]], tuple[Note, ...]]:
    """The observations' names, the columns of `obs`, and a note if the names could not be used."""
    attributes = {str(name): column_values(column) for name, column in data.obs.items()}
    if data.obs.index.is_unique:
        return data.obs.index.to_numpy(dtype=object, copy=True), attributes, ()
    note = Note("Numbered the observations, since their names repeat")
    return np.arange(len(data.obs)), attributes, (note,)


def checked_names(names: Collection[Hashable], count: int) -> NDArray[Any]:
    """The names that a caller gives to the rows of a matrix."""
    given = object_array(list(names))
    if isinstance(names, str) or len(given) != count or len(set(given)) < count:
        text = f"{len(set(given)):,} different ones do not name {count:,} rows"
        raise InputError(Option("names"), text, "give each row a name of its own")
    return given


def column_values(column: pd.Series) -> NDArray[Any]:
    """A column as node attributes: numbers as they are, and else objects with None for gaps."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iufb":
        return column.to_numpy(copy=True)
    return column.astype(object).to_numpy(na_value=None, copy=True)


def neighbor_key(keys: list[str], weight: object, place: str) -> str:
    """The entry of `obsp` that is the graph: the one named by `weight`, or else scanpy's."""
    key = NEIGHBORS if weight is None else str(weight)
    if key in keys:
        return key
    points = Option("is_points", True, in_python="similarity_graph()")
    other = ("name one of ", ", ".join(map(repr, keys)), " with ", Option("weight"), ", or ")
    remedy = (*(other if keys else ()), "build a graph from the observations with ", points)
    raise InputError(place, f"obsp has no neighbour graph {key!r}", remedy)


def from_anndata(
    data: AnnDataLike, *, weight: str | None, unweighted: bool, symmetrize: Symmetrize | None
) -> Graph:
    """Its neighbour graph, with the observations' names and the columns of `obs`."""
    key = neighbor_key(list(data.obsp), weight, "graph")
    names, attributes, notes = observations(data)
    graph = from_matrix(data.obsp[key], names, unweighted=unweighted, symmetrize=symmetrize)
    taken = Note(f"Took the graph in obsp[{key!r}]")
    return replace(graph, attributes=attributes, notes=(taken, *notes, *graph.notes))
