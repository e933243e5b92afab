"""Spectral clustering: embed, assign, refine."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from graphspec.clustering.assign.rows import FinalStep
from graphspec.clustering.choice import KChoice, choose, with_candidate
from graphspec.clustering.methods import method_for
from graphspec.clustering.methods.base import Method
from graphspec.clustering.modules import fine_modules, levels_below, sized_modules
from graphspec.clustering.settings import K, MethodName, Rule, Settings
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_count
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
            -1 for a node that was set aside. Fine groups are numbered from the most cohesive.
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
    # "fine", or "auto" with a range of sizes, if the clusters were not asked for by number.
    scale: K | None = field(repr=False)

    @cached_property
    def embedding(self) -> Embedding | None:
        """The coordinates that were clustered; None if the clusters were found without any."""
        embedded = not self.scale and self.made_by.able_to_make(self.k).can_embed(self.k)
        return self.embedding_at(self.k) if embedded else None

    def finer(self) -> list[Ints]:
        """The labels of ever finer groups inside these clusters, as in `hierarchy`."""
        self.graph.require_edges("finer levels")
        with self.made_by.spectra.working():
            return levels_below(self.graph, self.labels, self.settings.seed)

    def at(self, k: int) -> Clustering:
        """What `cluster` gives for another k with these options, from the eigenvectors at hand."""
        self.graph.check_k(check_count("k", k))
        with self.made_by.spectra.working():
            return clustering_by(self.made_by, k)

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
    min_size: int | None = None,
    max_size: int | None = None,
    keep_small: bool = False,
    candidates: bool = False,
    solver: SolverName = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> Clustering:
    """Split a graph into k clusters.

    Args:
        graph: Anything that `as_graph` takes.
        k: The number of clusters, "auto" for the one that `choose_k` ranks first, or "fine" for
            the smallest tight groups, which are numbered from the most cohesive.
        method: "auto" for the groups that a user would recognise, "ncut" or "ratiocut" for a low
            cut, or "njw" for the algorithm of Ng, Jordan and Weiss.
        operator: Instead of a method, cluster the k leading eigenvectors of the "similarity",
            "transition", "normalized" or "additive" operator, with no refinement.
        assign: The final step: "kmeans", "qr", "discretize", "sweep" (k = 2), or an object with
            `fit_predict`.
        refine: Whether nodes are moved afterwards. False gives a textbook method as it is stated.
        rule: How k is chosen: "auto" or "textbook".
        max_k: The largest k that may be chosen.
        min_size, max_size: The range of the clusters' sizes, with k "auto" or "fine". Nodes that
            fit in no connected cluster of such a size are left unassigned.
        keep_small: Whether `auto` clusters the small components too.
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
        min_size=min_size,
        max_size=max_size,
        keep_small=keep_small,
        solver=solver,
        seed=seed,
    )
    with using_threads(threads):
        return cluster_with(settings, settings.graph_from(graph, k), k, candidates=candidates)


def embed(
    graph: GraphLike,
    k: int | Literal["auto"] = "auto",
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
        given = None if k == "auto" else check_count("k", k)
        made_by = method_for(Spectra(settings.graph_from(graph, k), seed, solver), settings)
        return _embedding_by(made_by, given or choose(made_by).k)


def cluster_with(settings: Settings, graph: Graph, k: K, *, candidates: bool = False) -> Clustering:
    """`cluster`, with options that are already checked."""
    spectra = Spectra(graph, settings.seed, settings.solver)
    with spectra.working():
        return clustering_by(method_for(spectra, settings), k, candidates=candidates)


def clustering_by(method: Method, asked: K, *, candidates: bool = False) -> Clustering:
    """Choose k if need be, split the graph, and measure the cuts."""
    graph, settings = method.graph, method.settings
    given = None if isinstance(asked, str) else int(asked)
    choice = choose(method, given, candidates=candidates) if asked == "auto" or candidates else None
    with stage("Clustering"):
        if asked == "fine":
            split, notes = fine_modules(graph, settings)
        else:
            k = choice.k if choice and not given else int(asked)
            able = method.able_to_make(k)
            split, notes = able.split(k), able.notes(k)
        if asked == "auto" and settings.size_option:
            split, notes = sized_modules(graph, split.labels, settings)
    cuts = cluster_cuts(graph, split.labels)
    by_scale = asked == "fine" or (asked == "auto" and settings.size_option is not None)
    if choice and by_scale:
        choice = with_candidate(choice, split.labels)
    searched = [note for note in choice.notes if note not in method.notes()] if choice else []
    return Clustering(
        labels=split.labels,
        k=len(cuts.sizes),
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
        notes=tuple(dict.fromkeys([*graph.notes, *notes, *searched])),
        made_by=method,
        scale=asked if by_scale else None,
    )


def _embedding_by(method: Method, k: int) -> Embedding:
    graph, method = method.graph, method.able_to_make(k)
    values, rows = method.embedding(k)
    notes = (*graph.notes, *method.notes())
    return Embedding(method.spread(rows, np.nan), values, method.settings.name, graph, notes)
