"""The choice of k: the gaps of a spectrum, ranked, each with the cuts of its partition."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from math import nan
from typing import Any

import numpy as np

from graphspec.clustering.gaps import Ranking, rank_widest
from graphspec.clustering.methods.base import Clusterer, Split
from graphspec.clustering.methods.selection import (
    SPLIT_COMPONENTS,
    Pieces,
    Selection,
    select_components,
)
from graphspec.clustering.methods.textbook import TEXTBOOK, Method
from graphspec.clustering.settings import Options, method_named
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.spectrum import Spectrum, nonzero_spectrum

# The chosen k and its runners-up: as many as a reader will compare.
CANDIDATES = 5
# On a graph of this many edges each partition takes seconds, so a clear choice gets fewer rivals.
_LARGE_GRAPH = 2_000_000
_FEW_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class Candidate:
    """One k, its gap, and its partition's cuts and labels (NaN and None if it was not made)."""

    k: int
    gap: float
    ratio_cut: float = nan
    ncut: float = nan
    labels: Ints | None = field(default=None, repr=False)


@dataclass(frozen=True, eq=False)
class KChoice(Displayable):
    """The number of clusters that the spectrum suggests.

    Attributes:
        k: The best candidate.
        clear: Whether it stands out from the others.
        rule: "auto" or "textbook".
        reason: Why, in a sentence.
        candidates: The best values of k, best first.
        values: The spectrum that was ranked, with a 0 for each component that is clustered.
            The gap of k is ``values[k] - values[k - 1]``.
        values_name: What those values are.
        accuracy: The absolute error that they may have.
        regularization: The τ added to the degrees of the largest component; 0 if none.
        bulk_edge: Where the spectrum of a random graph with these degrees would begin.
        zeros: The number of components of the whole graph.
        notes: The graph's notes, and what was set aside.
    """

    k: int
    clear: bool
    rule: str
    reason: str
    candidates: tuple[Candidate, ...]
    values: Floats = field(repr=False)
    values_name: str = field(repr=False)
    accuracy: float = field(repr=False)
    regularization: float = field(repr=False)
    bulk_edge: float | None = field(repr=False)
    zeros: int = field(repr=False)
    notes: tuple[str, ...] = field(repr=False)
    _textbook: Callable[[], Search] | None = field(repr=False)

    @cached_property
    def textbook(self) -> int:
        """What the textbook rule says. It needs the plain spectrum, computed on first use."""
        return self.k if self._textbook is None else self._textbook().ranking.order[0]


def choose_k(
    graph: Any,
    *,
    rule: str = "auto",
    max_k: int | None = None,
    method: str = "auto",
    operator: str | None = None,
    assign: Any = "kmeans",
    refine: bool = True,
    keep_small: bool = False,
    solver: str = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> KChoice:
    """Rank the eigengaps, and partition the graph for each of the best.

    `rule="textbook"` takes the widest gap among the first 20 non-zero eigenvalues of the method's
    Laplacian. `rule="auto"` ranks a regularised spectrum, answers 1 for a random graph, and
    computes more eigenvalues while the structure goes on. `max_k` bounds either search. The other
    options are those of `cluster`.
    """
    options = Options(method, operator, assign, refine, rule, max_k, keep_small, solver, seed)
    graph = options.graph_from(graph)
    with using_threads(threads):
        clusterer = make_clusterer(graph, None, options)
        search = search_gaps(clusterer)
        return describe_choice(clusterer, search, split_candidates(clusterer, search, {}))


def split_candidates(
    clusterer: Clusterer, search: Search, done: Mapping[int, Split]
) -> dict[int, Split]:
    """Add the partitions of the best candidates to those that are done, all from one solve."""
    wanted = [k for k in _best(clusterer, search) if k not in done and clusterer.can_split(k)]
    splits = dict(done)
    with stage("Clustering the candidates", total=len(wanted)) as advance:
        clusterer.solve(max(wanted, default=1))
        for k in wanted:
            splits[k] = clusterer.split(k)
            advance()
    return splits


def describe_choice(
    clusterer: Clusterer,
    search: Search,
    splits: Mapping[int, Split],
    spectrum: Spectrum | None = None,
) -> KChoice:
    """Put a ranking beside the partitions made so far. `spectrum` may save the textbook a solve."""
    selection, options, ranking = clusterer.selection, clusterer.options, search.ranking
    # There is no gap after the last eigenvalue.
    gaps = np.append(np.diff(search.values), 0.0)
    candidates = []
    for k in dict.fromkeys([*_best(clusterer, search), *splits]):
        gap = float(gaps[min(k, len(gaps)) - 1])
        if k in splits:
            cuts = cluster_cuts(selection.whole, splits[k].labels)
            candidates.append(Candidate(k, gap, cuts.ratio_cut, cuts.ncut, splits[k].labels))
        else:
            candidates.append(Candidate(k, gap))
    textbook = partial(search_textbook, selection, options, spectrum=spectrum)
    return KChoice(
        k=ranking.order[0],
        clear=ranking.clear,
        rule=options.rule,
        reason=ranking.reason,
        candidates=tuple(candidates),
        values=search.values,
        values_name=search.values_name,
        accuracy=search.accuracy,
        regularization=search.regularization,
        bulk_edge=ranking.bulk_edge,
        zeros=selection.count + selection.left_out,
        notes=(*selection.whole.notes, *selection.notes, *search.notes),
        _textbook=None if options.rule == "textbook" else textbook,
    )


def _best(clusterer: Clusterer, search: Search) -> tuple[int, ...]:
    few = search.ranking.clear and clusterer.selection.graph.n_edges >= _LARGE_GRAPH
    return search.ranking.order[: _FEW_CANDIDATES if few else CANDIDATES]


# The non-zero eigenvalues that every search starts with, and that a plot has room for.
FIRST_VALUES = 20


@dataclass(frozen=True, eq=False)
class Search:
    """A spectrum and the ranking of its gaps."""

    values: Floats
    values_name: str
    accuracy: float
    ranking: Ranking
    regularization: float = 0.0
    notes: tuple[str, ...] = ()


def search_gaps(clusterer: Clusterer, k: int | None = None) -> Search:
    """Apply the chosen rule. The values reach past a given k, so that its gap shows."""
    selection, options = clusterer.selection, clusterer.options
    with stage("Choosing k"):
        if options.rule == "textbook":
            return search_textbook(selection, options, k)
        method, pieces = method_named("auto", selection.graph), clusterer.pieces
        if options.textbook or clusterer.method.subspace:
            pieces = Pieces(
                selection, method, seed=options.seed, solver=options.solver, limit=SPLIT_COMPONENTS
            )
        ranking, count = _widen_and_rank(pieces, method, selection.count, options)
        values = method.ranked(pieces.values(max(count, (k or 0) + 1 - selection.count)))
    notes = []
    if ranking.widen and options.max_k is None and not ranking.clear:
        notes.append(
            f"The structure goes on past the {count} eigenvalues that were ranked; "
            "--max-k (max_k=) looks for a gap further on."
        )
    if np.count_nonzero(selection.sizes > 1) > SPLIT_COMPONENTS:
        notes.append(f"Looked for gaps in the {SPLIT_COMPONENTS} largest components only.")
    tau = method.regularization(pieces.parts[0].graph) if pieces.parts else 0.0
    ranking = _within_bounds(ranking, selection, options)
    name = f"{method.values_name}, regularised" if tau else method.values_name
    accuracy = method.accuracy(pieces.parts, float(values[-1]))
    return Search(values, name, accuracy, ranking, tau, tuple(notes))


def _widen_and_rank(
    pieces: Pieces, method: Method, components: int, options: Options
) -> tuple[Ranking, int]:
    """Double the number of non-zero eigenvalues until the ranking needs no more; return both."""
    asked = None if options.max_k is None else max(options.max_k + 1 - components, 0)
    count, most = FIRST_VALUES, asked
    while True:
        values = method.ranked(pieces.values(count))
        ranked = values if asked is None else values[: components + asked]
        ranking = method.rank(pieces.parts, ranked, components)
        if not ranking.widen or components + count >= pieces.most_clusters:
            return ranking, count
        if most is None:
            most = method.values_worth_computing(pieces.parts, options.seed)
        if count >= most:
            return ranking, count
        count = min(2 * count, most)


def search_textbook(
    selection: Selection, options: Options, k: int | None = None, spectrum: Spectrum | None = None
) -> Search:
    """Rank the plain Laplacian's gaps by width, reusing the whole graph's `spectrum` if given."""
    unnormalized = options.method == "ratiocut" or options.operator == "additive"
    method = TEXTBOOK["ratiocut" if unnormalized else "njw"]
    zeros = selection.count
    ranked = FIRST_VALUES if options.max_k is None else max(options.max_k + 1 - zeros, 0)
    count = min(max(ranked, FIRST_VALUES, (k or 0) + 1 - zeros), selection.graph.n_nodes - zeros)
    nonzero, tol = _known_values(spectrum, selection, unnormalized)
    if len(nonzero) < count:
        own = nonzero_spectrum(
            selection.graph, count, laplacian=method.laplacian, seed=options.seed
        )
        nonzero, tol = own.values, own.tol
    values = np.concatenate([np.zeros(zeros), nonzero[:count]])
    ranking = _within_bounds(rank_widest(values[: zeros + ranked], zeros), selection, options)
    return Search(values, method.values_name, tol * float(values[-1]), ranking)


def _known_values(
    spectrum: Spectrum | None, selection: Selection, unnormalized: bool
) -> tuple[Floats, float]:
    """A spectrum's non-zero values on the selected components, and their relative accuracy."""
    if spectrum is None or (spectrum.laplacian == "unnormalized") != unnormalized:
        return np.empty(0), 0.0
    wanted = spectrum.values > 0
    if selection.left_out:
        # Each eigenvector lives on one component.
        wanted &= ~spectrum.vectors[~selection.kept].any(axis=0)
    return spectrum.values[wanted], spectrum.tol


def _within_bounds(ranking: Ranking, selection: Selection, options: Options) -> Ranking:
    """Drop every k above `max_k` or above the number of distinct points."""
    most = options.max_k or selection.graph.n_nodes
    if selection.graph.coordinates is not None:
        from graphspec.points.copies import find_copies

        most = min(most, find_copies(selection.graph.coordinates).count)
    order = tuple(k for k in ranking.order if k <= most)
    if order:
        return replace(ranking, order=order)
    reason = f"No more than {most:,} clusters are possible, so whole components are grouped."
    return replace(ranking, order=(most,), clear=False, reason=reason)


def make_clusterer(graph: Graph, k: int | None, options: Options) -> Clusterer:
    """Set up for k clusters, or with None for a k that is yet to be chosen."""
    kind, keep_small = Clusterer, options.keep_small or options.textbook
    if graph.words.node == "point" and not options.textbook:
        from graphspec.points.method import CloudClusterer

        # The default similarity graph has no crumbs: its components hold whole neighbourhoods.
        kind, keep_small = CloudClusterer, keep_small or graph.spacing is not None
    return kind(select_components(graph, keep_small=keep_small, k=k), options, k)
