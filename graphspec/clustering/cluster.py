"""Spectral clustering: embed, assign, refine."""

from dataclasses import dataclass, field
from typing import Any

from graphspec.clustering.choice import (
    KChoice,
    describe_choice,
    make_clusterer,
    search_gaps,
    split_candidates,
)
from graphspec.clustering.embedding import Embedding, embedding_of
from graphspec.clustering.settings import Options, check_k
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.runtime.arrays import Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.spectrum import Spectrum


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
        embedding: The coordinates that were clustered; None if whole components are the clusters.
        choice: The ranking of k; None if k was given and no candidates were asked for.
        options: The keywords with which `cluster` repeats this run.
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
    embedding: Embedding | None = field(repr=False)
    choice: KChoice | None = field(repr=False)
    options: dict[str, Any] = field(repr=False)
    graph: Graph = field(repr=False)
    notes: tuple[str, ...] = ()


def cluster(
    graph: Any,
    k: int | str = "auto",
    *,
    method: str = "auto",
    operator: str | None = None,
    assign: Any = "kmeans",
    refine: bool = True,
    rule: str = "auto",
    max_k: int | None = None,
    keep_small: bool = False,
    candidates: bool = False,
    spectrum: Spectrum | None = None,
    solver: str = "auto",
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
        spectrum: The graph's Laplacian spectrum, if at hand; it saves `choice.textbook` a solve.
        solver: "auto", or "power" for the power method.
        seed: Fixes every random choice.
        threads: How many threads to use; by default, all that the process may.
    """
    options = Options(method, operator, assign, refine, rule, max_k, keep_small, solver, seed)
    graph = options.graph_from(graph)
    given = check_k(k, graph)
    with using_threads(threads):
        clusterer = make_clusterer(graph, given, options)
        if given is None:
            search = search_gaps(clusterer)
            k = search.ranking.order[0]
        else:
            search, k = None, given
        # This comes before the runners-up, so that asking for them cannot change it.
        with stage("Clustering"):
            split = clusterer.split(k)
        embedding = embedding_of(clusterer, k) if clusterer.can_embed(k) else None
        splits = {k: split}
        if candidates:
            search = search or search_gaps(clusterer, k)
            splits = split_candidates(clusterer, search, splits)
        choice = describe_choice(clusterer, search, splits, spectrum) if search else None
        cuts = cluster_cuts(graph, split.labels)
        return Clustering(
            labels=split.labels,
            k=k,
            sizes=cuts.sizes,
            unassigned=graph.n_nodes - int(cuts.sizes.sum()),
            ratio_cut=cuts.ratio_cut,
            ncut=cuts.ncut,
            method=options.name,
            cuts=cuts,
            unrefined=None if split.unrefined is None else cluster_cuts(graph, split.unrefined),
            embedding=embedding,
            choice=choice,
            options=dict(vars(options)),
            graph=graph,
            notes=(*graph.notes, *clusterer.notes(k), *(search.notes if search else ())),
        )
