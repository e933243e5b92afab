"""The spectral embedding: the coordinates that a method clusters."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from graphspec.clustering.choice import make_clusterer, search_gaps
from graphspec.clustering.methods.base import Clusterer
from graphspec.clustering.settings import Options, check_k
from graphspec.graph.graph import Graph
from graphspec.runtime.arrays import Floats
from graphspec.runtime.display import Displayable
from graphspec.runtime.threads import using_threads


@dataclass(frozen=True, eq=False)
class Embedding(Displayable):
    """A point for each node.

    Attributes:
        coordinates: One row a node and one column an eigenvector; NaN for a node set aside.
        values: The eigenvalue of each column.
        method: The method, or the similarity operator, that made it.
        graph: The graph, which names the rows.
        notes: The graph's notes, and what was set aside.
    """

    coordinates: Floats = field(repr=False)
    values: Floats
    method: str
    graph: Graph = field(repr=False)
    notes: tuple[str, ...] = ()


def embed(
    graph: Any,
    k: int | str = "auto",
    *,
    method: str = "auto",
    operator: str | None = None,
    keep_small: bool = False,
    solver: str = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> Embedding:
    """The coordinates from which `cluster` makes k clusters, with the same options.

    A textbook method or an operator gives k columns, the first eigenvector included. `auto` may
    use more.
    """
    options = Options(
        method, operator, refine=False, keep_small=keep_small, solver=solver, seed=seed
    )
    graph = options.graph_from(graph)
    given = check_k(k, graph)
    with using_threads(threads):
        clusterer = make_clusterer(graph, given, options)
        return embedding_of(clusterer, given or search_gaps(clusterer).ranking.order[0])


def embedding_of(clusterer: Clusterer, k: int) -> Embedding:
    """The clusterer's embedding for k clusters, with a row for every node of the whole graph."""
    selection = clusterer.selection
    values, rows = clusterer.embedding(k)
    notes = (*selection.whole.notes, *selection.notes)
    coordinates = selection.spread(rows, np.nan)
    return Embedding(coordinates, values, clusterer.options.name, selection.whole, notes)
