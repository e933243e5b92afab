"""The options that `cluster`, `choose_k` and `embed` share."""

from dataclasses import dataclass
from typing import Any

from graphspec.clustering.assign.rows import check_assignment
from graphspec.clustering.gaps import RULES
from graphspec.clustering.methods.network import NetworkAuto
from graphspec.clustering.methods.textbook import METHODS, TEXTBOOK, Method
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import as_graph, require_edges
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option
from graphspec.spectral.spectra import SOLVERS
from graphspec.spectral.spectrum import OPERATORS


@dataclass(frozen=True)
class Options:
    """Checked options, as `cluster` documents them."""

    method: str = "auto"
    operator: str | None = None
    assign: Any = "kmeans"
    refine: bool = True
    rule: str = "auto"
    max_k: int | None = None
    keep_small: bool = False
    solver: str = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("rule", self.rule, RULES)
        check_choice("solver", self.solver, SOLVERS)
        check_assignment(self.assign)
        if self.operator is not None:
            check_choice("operator", self.operator, OPERATORS)
        check_count("seed", self.seed, 0)
        if self.max_k is not None:
            check_count("max_k", self.max_k)
        if self.operator is not None and self.method != "auto":
            raise InputError(
                Option("operator"),
                f"method {self.method!r} has its own eigenvectors",
                "give only one of them",
            )

    @property
    def name(self) -> str:
        """The method, or the operator that takes its place."""
        return self.method if self.operator is None else f"{self.operator} operator"

    @property
    def textbook(self) -> bool:
        """Whether the method is a classical one, which labels every node."""
        return self.name != "auto"

    def graph_from(self, source: Any) -> Graph:
        """The graph to cluster. What a Dask cluster cannot do is refused before anything loads."""
        if self.assign == "sweep":
            require_edges(source, "assign")
        return as_graph(source)


def method_named(name: str, graph: Graph, *, subspace: bool = False) -> Method:
    """A textbook method, or the `auto` that suits the graph."""
    if name in TEXTBOOK:
        return TEXTBOOK[name](subspace=subspace)
    if graph.words.node != "point":
        return NetworkAuto(subspace=subspace)
    from graphspec.points.method import CloudAuto

    return CloudAuto(subspace=subspace)


def check_k(k: object, graph: Graph) -> int | None:
    """Return k as an int, or None for "auto"."""
    if isinstance(k, str):
        if k != "auto":
            raise InputError(
                Option("k"), f"{k!r} is not allowed", "give a whole number from 1 up, or 'auto'"
            )
        return None
    k = check_count("k", k)
    if k > graph.n_nodes:
        raise InputError(
            Option("k"),
            f"{k:,} is more than the number of nodes",
            f"choose k of at most {graph.n_nodes:,}",
        )
    if graph.coordinates is not None:
        from graphspec.points.copies import check_distinct

        check_distinct(graph.coordinates, k)
    return k
