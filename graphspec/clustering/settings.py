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

MethodName: TypeAlias = Literal["auto", "ncut", "ratiocut", "njw", "roles"]
Rule: TypeAlias = Literal["auto", "textbook"]
K: TypeAlias = int | Literal["auto", "fine"]
METHODS: tuple[MethodName, ...] = get_args(MethodName)
RULES: tuple[Rule, ...] = get_args(Rule)
_ROLES = Option("method", "roles")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options as `cluster` documents them."""

    method: MethodName = "auto"
    operator: SimilarityOperator | None = None
    assign: FinalStep = "kmeans"
    refine: bool = True
    rule: Rule = "auto"
    max_k: int | None = None
    min_size: int | None = None
    max_size: int | None = None
    keep_small: bool = False
    solver: SolverName = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("rule", self.rule, RULES)
        check_choice("solver", self.solver, SOLVERS)
        check_assignment(self.assign)
        check_count("seed", self.seed, 0)
        for name in ("max_k", "min_size", "max_size"):
            if getattr(self, name) is not None:
                check_count(name, getattr(self, name))
        if self.max_size and (self.min_size or 1) > self.max_size:
            cause = (f"{self.min_size:,} is more than ", Option("max_size", self.max_size))
            raise InputError(Option("min_size"), cause, "give a range that holds a size")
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

    @property
    def size_option(self) -> Option | None:
        """The first option that limits the clusters' sizes, if any is given."""
        given = (name for name in ("min_size", "max_size") if getattr(self, name))
        return next(map(Option, given), None)

    def check_k(self, k: object) -> Option | None:
        """Refuse a k that does not suit these options. Returns whichever needs all the edges."""
        if not isinstance(k, str):
            check_count("k", k)
            if self.size_option:
                text = (
                    "the sizes decide the number of clusters, so they do not go with ",
                    Option("k", k),
                )
                raise InputError(self.size_option, text, "leave one of them out")
        elif k not in ("auto", "fine"):
            remedy = "give a whole number from 1 up, 'auto' or 'fine'"
            raise InputError(Option("k"), f"{k!r} is not allowed", remedy)
        by_moves = Option("k", "fine") if k == "fine" else self.size_option
        if by_moves and (self.name != "auto" or self.assign != "kmeans" or self.max_k):
            own = (
                "operator"
                if self.operator
                else "method"
                if self.name != "auto"
                else "max_k"
                if self.max_k
                else "assign"
            )
            raise InputError(by_moves, ("it has no use for ", Option(own)), "leave one of them out")
        if self.method == "roles":
            for name, value in (("assign", "sweep"), ("rule", "textbook")):
                if getattr(self, name) == value:
                    cause = ("it ignores direction, so it does not go with ", _ROLES)
                    raise InputError(Option(name, value), cause, "leave one of them out")
            return _ROLES
        return Option("assign", "sweep") if self.assign == "sweep" else by_moves

    def graph_from(self, source: GraphLike, k: object = "auto") -> Graph:
        """The graph to split into k clusters. What it cannot do is refused before it loads."""
        if needs_edges := self.check_k(k):
            require_edges(source, needs_edges)
        graph = as_graph(source)
        if not isinstance(k, str):
            graph.check_k(check_count("k", k))
        self._check_kind(graph, needs_edges)
        return graph

    def _check_kind(self, graph: Graph, needs_edges: Option | None) -> None:
        """Whatever moves nodes to lower a cut, or takes weights for similarities, needs no foes."""
        if self.method == "roles":
            if graph.arcs is None:
                remedy = "give a network whose edges have a direction, or choose another method"
                raise InputError(_ROLES, "this network is undirected", remedy)
        elif needs_edges or self.operator:
            graph.require_unsigned(needs_edges or Option("operator", self.operator))
        elif graph.signed and self.refine and self.method in ("ncut", "ratiocut"):
            unrefined = ("leave it out, or pass ", Option("refine", False))
            cause = "its refinement is not offered for a signed network"
            raise InputError(Option("method", self.method), cause, unrefined)
