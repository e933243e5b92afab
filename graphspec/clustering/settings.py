"""The options of a clustering, checked once and then passed on as one value."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

from graphspec.clustering.assign.rows import ANY_K, FinalStep, check_assignment
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Option
from graphspec.spectral.solver import SOLVERS, SolverName
from graphspec.spectral.spectrum import OPERATORS, SimilarityOperator

MethodName: TypeAlias = Literal["auto", "ncut", "ratiocut", "njw"]
Rule: TypeAlias = Literal["auto", "textbook"]
K: TypeAlias = int | Literal["auto"]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
RULES: tuple[Rule, ...] = get_args(Rule)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options as `cluster` documents them."""

    method: MethodName = "auto"
    operator: SimilarityOperator | None = None
    assign: FinalStep = "kmeans"
    refine: bool = True
    rule: Rule = "auto"
    max_k: int | None = None
    keep_small: bool = False
    solver: SolverName = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("rule", self.rule, RULES)
        check_choice("solver", self.solver, SOLVERS)
        check_assignment(self.assign)
        check_count("seed", self.seed, 0)
        if self.max_k is not None:
            check_count("max_k", self.max_k)
        if self.operator is not None:
            check_choice("operator", self.operator, OPERATORS)
            if self.method != "auto":
                text = f"method {self.method!r} has its own eigenvectors"
                raise InputError(Option("operator"), text, "give only one of them")

    @property
    def name(self) -> str:
        """The method, or the operator that takes its place."""
        return self.method if self.operator is None else f"{self.operator} operator"

    @property
    def makes_any_k(self) -> bool:
        """A sweep makes two clusters, and a caller's estimator as many as it was set up for."""
        return isinstance(self.assign, str) and self.assign in ANY_K

    def graph_from(self, source: GraphLike) -> Graph:
        """The graph to cluster. What it cannot do is refused before anything loads."""
        if self.assign == "sweep":
            require_edges(source, Option("assign"))
        return as_graph(source)


def check_k(k: object, graph: Graph) -> int | None:
    """Return k as an int, or None for "auto"."""
    if isinstance(k, str):
        if k != "auto":
            remedy = "give a whole number from 1 up, or 'auto'"
            raise InputError(Option("k"), f"{k!r} is not allowed", remedy)
        return None
    k = check_count("k", k)
    graph.check_k(k)
    return k
