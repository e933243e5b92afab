"""Spectral clustering: embed, assign, refine."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphspec.clustering.assign.rows import FinalStep
from graphspec.clustering.choice import KChoice, choose
from graphspec.clustering.methods import method_for
from graphspec.clustering.methods.base import Method
from graphspec.clustering.settings import K, MethodName, Rule, Settings, check_k
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.messages import Note
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.solver import SolverName
from graphspec.spectral.spectra import Spectra
from graphspec.spectral.spectrum import SimilarityOperator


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
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, eq=False)
class Clustering(Displayable):
    """A partition into k non-empty clusters.

    Attributes:
        labels: Each node's cluster, numbered from 0 by falling size and then by first node;
            -1 for a node that was set aside.
        k: The number of clusters.
        sizes: The number of nodes in each.
        unassigned: The number of nodes set aside.
        ratio_cut: Σ W(A, Ā) / size(A).
        ncut: Σ W(A, Ā) / vol(A).
        method: The method, or the similarity operator, that was used.
        cuts: Every cut measure, in total and for each cluster.
        unrefined: The same before refinement; None if there was none.
        choice: The ranking of k; None if k was given and no candidates were asked for.
        settings: The options.
        graph: The graph, which names the rows.
        notes: The graph's notes, and what was set aside or left out.
    """

    labels: Ints = field(repr=False)
    k: int
    sizes: Ints
    unassigned: int
    ratio_cut: float
    ncut: float
    method: str
    cuts: ClusterCuts = field(repr=False)
    unrefined: ClusterCuts | None = field(repr=False)
    choice: KChoice | None = field(repr=False)
    settings: Settings = field(repr=False)
    graph: Graph = field(repr=False)
    notes: tuple[Note, ...]
    # It keeps the eigenvectors, from which the embedding and other values of k follow.
    made_by: Method = field(repr=False)

    @cached_property
    def embedding(self) -> Embedding | None:
        """The coordinates that were clustered; None if whole components are the clusters."""
        return self.embedding_at(self.k) if self.made_by.can_embed(self.k) else None

    def at(self, k: int) -> Clustering:
        """What `cluster` gives for another k with these options, from the eigenvectors at hand."""
        with self.made_by.spectra.working():
            return clustering_by(self.made_by, check_k(k, self.graph))

    def embedding_at(self, k: int) -> Embedding:
        """The coordinates from which k clusters are made."""
        with self.made_by.spectra.working():
            return _embedding_by(self.made_by, k)


def cluster(
    graph: GraphLike,
    k: K = "auto",
    *,
    method: MethodName = "auto",
    operator: SimilarityOperator | None = None,
    assign: FinalStep = "kmeans",
    refine: bool = True,
    rule: Rule = "auto",
    max_k: int | None = None,
    keep_small: bool = False,
    candidates: bool = False,
    solver: SolverName = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> Clustering:
    """Split a graph into k clusters.

    Args:
        graph: Anything that `as_graph` takes.
        k: The number of clusters, or "auto" for the one that `choose_k` ranks first.
        method: "auto" for the groups that a user would recognise, "ncut" or "ratiocut" for a low
            cut, or "njw" for the algorithm of Ng, Jordan and Weiss.
        operator: Instead of a method, cluster the k leading eigenvectors of the "similarity",
            "transition", "normalized" or "additive" operator, with no refinement.
        assign: The final step: "kmeans", "qr", "discretize", "sweep" (k = 2), or an object with
            `fit_predict`.
        refine: Whether nodes are moved afterwards. False gives a textbook method as it is stated.
        rule: How k is chosen: "auto" or "textbook".
        max_k: The largest k that may be chosen.
        keep_small: Whether `auto` clusters components under 2% of the largest one's size.
        candidates: Whether to rank k even if it is given, and partition for each runner-up.
        solver: "auto", or "power" for the power method.
        seed: Fixes every random choice.
        threads: How many threads to use; by default, all that the process may.

    Returns:
        Each node's cluster in `labels`, with the clusters' `sizes`, `ratio_cut` and `ncut`. The
        partition for a k is the same whether that k was given, chosen or a candidate.

    Raises:
        InputError: If an argument is not allowed, such as a k above the number of nodes.
        ConvergenceError: If the eigensolver fails.

    >>> cluster(gs.load_dataset("karate"), 2).sizes
    array([18, 16])
    """
    settings = Settings(
        method=method,
        operator=operator,
        assign=assign,
        refine=refine,
        rule=rule,
        max_k=max_k,
        keep_small=keep_small,
        solver=solver,
        seed=seed,
    )
    with using_threads(threads):
        return cluster_with(settings, settings.graph_from(graph), k, candidates=candidates)


def embed(
    graph: GraphLike,
    k: K = "auto",
    *,
    method: MethodName = "auto",
    operator: SimilarityOperator | None = None,
    keep_small: bool = False,
    solver: SolverName = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> Embedding:
    """Compute the coordinates from which `cluster` makes k clusters, with the same options.

    Returns:
        The `coordinates`, one row a node. A textbook method or an operator gives k columns, the
        first eigenvector included. `auto` may use more.

    Raises:
        InputError: If an argument is not allowed, or the coordinates would not fit in memory.
        ConvergenceError: If the eigensolver fails.

    >>> embed(gs.load_dataset("karate"), 3, method="njw").coordinates.shape
    (34, 3)
    """
    settings = Settings(
        method=method,
        operator=operator,
        refine=method == "auto",
        keep_small=keep_small,
        solver=solver,
        seed=seed,
    )
    with using_threads(threads):
        spectra = Spectra(settings.graph_from(graph), seed, solver)
        made_by = method_for(spectra, settings)
        return _embedding_by(made_by, check_k(k, spectra.graph) or choose(made_by).k)


def cluster_with(settings: Settings, graph: Graph, k: K, *, candidates: bool = False) -> Clustering:
    """`cluster`, with options that are already checked."""
    given, spectra = check_k(k, graph), Spectra(graph, settings.seed, settings.solver)
    with spectra.working():
        return clustering_by(method_for(spectra, settings), given, candidates=candidates)


def clustering_by(method: Method, k: int | None, *, candidates: bool = False) -> Clustering:
    """Choose k if need be, split the graph, and measure the cuts."""
    graph, method = method.graph, method.able_to_make(k or 1)
    choice = None
    if k is None or candidates:
        choice = choose(method, k, candidates=candidates)
        k = k or choice.k
    with stage("Clustering"):
        split = method.split(k)
    cuts = cluster_cuts(graph, split.labels)
    return Clustering(
        labels=split.labels,
        k=k,
        sizes=cuts.sizes,
        unassigned=graph.n_nodes - int(cuts.sizes.sum()),
        ratio_cut=cuts.ratio_cut,
        ncut=cuts.ncut,
        method=method.settings.name,
        cuts=cuts,
        unrefined=None if split.unrefined is None else cluster_cuts(graph, split.unrefined),
        choice=choice,
        settings=method.settings,
        graph=graph,
        notes=tuple(
            dict.fromkeys([*graph.notes, *method.notes(k), *(choice.notes if choice else ())])
        ),
        made_by=method,
    )


def _embedding_by(method: Method, k: int) -> Embedding:
    graph, method = method.graph, method.able_to_make(k)
    values, rows = method.embedding(k)
    notes = (*graph.notes, *method.notes())
    return Embedding(method.spread(rows, np.nan), values, method.settings.name, graph, notes)
