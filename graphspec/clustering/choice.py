"""The choice of k: the gaps of a spectrum, ranked, each with the cuts of its partition."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan

import numpy as np

from graphspec.clustering.assign.rows import FinalStep
from graphspec.clustering.gaps import (
    FIRST_VALUES,
    GapOrder,
    Grounds,
    Ranking,
    on_different_scales,
    rank_widest,
)
from graphspec.clustering.methods import auto_method, method_for
from graphspec.clustering.methods.base import Method
from graphspec.clustering.settings import MethodName, Rule, Settings
from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike
from graphspec.measures.cuts import cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.display import Displayable
from graphspec.runtime.messages import Note
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.solver import DEFAULT_TOL, SolverName
from graphspec.spectral.spectra import Spectra
from graphspec.spectral.spectrum import SimilarityOperator

# The chosen k and its runners-up: as many as a reader will compare.
CANDIDATES = 6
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
        clear: Whether it has a gap that stands out, and a partition that bears the gap out.
        decided_by: "gap", "fit" for the fit of its partition, or "components".
        rule: "auto" or "textbook".
        reason: Why, in a sentence.
        candidates: The best values of k on different scales, best first.
        values: The spectrum that was ranked, with a 0 for each component that is clustered.
            A signed graph, and roles, have no such zeros.
            The gap of k is ``values[k] - values[k - 1]``.
        solved: How many of the values were solved for. The others are estimated from counts.
        values_name: What those values are.
        accuracy: The absolute error that the solved ones may have.
        regularization: The τ added to the degrees of the largest component; 0 if none.
        bulk_edge: Where the spectrum of a random graph with these degrees would begin.
        zeros: The number of components of the whole graph.
        clustered: How many of them are clustered: the largest ones.
        notes: The graph's notes, and what was set aside.
    """

    k: int
    clear: bool
    decided_by: Grounds
    rule: Rule
    reason: str
    candidates: tuple[Candidate, ...]
    values: Floats = field(repr=False)
    solved: int = field(repr=False)
    values_name: str = field(repr=False)
    accuracy: float = field(repr=False)
    regularization: float = field(repr=False)
    bulk_edge: float | None = field(repr=False)
    zeros: int = field(repr=False)
    clustered: int = field(repr=False)
    notes: tuple[Note, ...] = field(repr=False)
    _method: Method = field(repr=False)

    @cached_property
    def textbook(self) -> int:
        """What the textbook rule says. After `cluster`, the first use solves the plain spectrum."""
        with self._method.spectra.working():
            return textbook_k(self, self._method)


def choose_k(
    graph: GraphLike,
    *,
    rule: Rule = "auto",
    max_k: int | None = None,
    method: MethodName = "auto",
    operator: SimilarityOperator | None = None,
    assign: FinalStep = "kmeans",
    refine: bool = True,
    keep_small: bool = False,
    solver: SolverName = "auto",
    seed: int = 0,
    threads: int | None = None,
) -> KChoice:
    """Rank the eigengaps, and partition the graph for each of the best.

    `rule="textbook"` takes the widest gap among the first 20 non-zero eigenvalues of the method's
    Laplacian. With `rule="auto"` a clear gap decides, anywhere in the spectrum, and otherwise the
    fit of the partitions; a random graph gets 1. `max_k` bounds either rule. The other
    options are those of `cluster`.

    Returns:
        The chosen `k`, whether it is `clear`, and the `candidates` with their gaps and cuts.

    Raises:
        InputError: If an argument is not allowed.
        ConvergenceError: If the eigensolver fails.

    >>> choose_k(gs.load_dataset("karate")).k
    2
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
        spectra = Spectra(settings.graph_from(graph), seed, solver)
        with spectra.working():
            return choose(method_for(spectra, settings), candidates=True)


def choose(method: Method, given: int | None = None, *, candidates: bool = False) -> KChoice:
    """Apply the settings' rule. The k in use is partitioned, and with `candidates` the others."""
    with stage("Choosing k"):
        textbook = method.settings.rule == "textbook"
        ranking = _rank_textbook(method, given) if textbook else _auto_for(method).rank(given)
    gaps = _within_bounds(ranking.gaps, method)
    few = gaps.clear and method.graph.n_edges >= _LARGE_GRAPH
    most, used = _FEW_CANDIDATES if few else CANDIDATES, given or gaps.order[0]
    best = list(gaps.order[: most - 1])
    if not textbook:
        musts = [gaps.order[0], *(k for k in gaps.standing_out if k in gaps.order)]
        best = on_different_scales(gaps.order, min(max(most, len(set(musts))), CANDIDATES), musts)
    listed = best if used in best else [*best[: CANDIDATES - 1], used]
    made = [k for k in listed if method.able_to_make(k).can_split(k) and (candidates or k == used)]
    with stage("Clustering", total=len(made)) as advance:
        found = {k: _candidate(k, ranking.values) for k in listed}
        for k in made:
            found[k] = _candidate(
                k, ranking.values, method.graph, method.able_to_make(k).split(k).labels
            )
            advance()
    return KChoice(
        k=gaps.order[0],
        clear=gaps.clear,
        decided_by="components" if gaps.order[0] == method.count > 1 else gaps.decided_by,
        rule=method.settings.rule,
        reason=gaps.reason,
        candidates=tuple(found.values()),
        values=ranking.values,
        solved=ranking.solved or len(ranking.values),
        values_name=ranking.values_name,
        accuracy=ranking.accuracy,
        regularization=ranking.regularization,
        bulk_edge=gaps.bulk_edge,
        zeros=method.graph.components.count,
        clustered=method.count,
        notes=(*method.graph.notes, *method.notes(), *ranking.notes),
        _method=method,
    )


def with_candidate(choice: KChoice, labels: Ints) -> KChoice:
    """The choice with one more partition, which was not asked for by its number of clusters."""
    own = _candidate(int(labels.max()) + 1, choice.values, choice._method.graph, labels)
    others = [one for one in choice.candidates if one.k != own.k][: CANDIDATES - 1]
    return replace(choice, candidates=(own, *others) if own.k == choice.k else (*others, own))


def _candidate(
    k: int, values: Floats, graph: Graph | None = None, labels: Ints | None = None
) -> Candidate:
    # There is no gap after the last eigenvalue, and none is known past those that were ranked.
    gap = float(values[k] - values[k - 1]) if k < len(values) else 0.0
    if graph is None or labels is None:
        return Candidate(k, gap)
    cuts = cluster_cuts(graph, labels)
    return Candidate(k, gap, cuts.ratio_cut, cuts.ncut, labels)


def textbook_k(choice: KChoice, method: Method) -> int:
    """The textbook rule's answer, which the choice then keeps."""
    ranked = choice.rule == "textbook"
    k = choice.k if ranked else _within_bounds(_rank_textbook(method).gaps, method).order[0]
    vars(choice)["textbook"] = k
    return k


def _auto_for(method: Method) -> Method:
    """`rule="auto"` ranks the spectrum of `auto`, on the components that `method` clusters."""
    kind = auto_method(method.graph)
    if isinstance(method, kind) or method.settings.method == "roles":
        return method
    return kind(
        method.spectra, replace(method.settings, method="auto", operator=None, keep_small=True)
    )


def _rank_textbook(method: Method, k: int | None = None) -> Ranking:
    """Rank the gaps of the method's plain Laplacian by their width."""
    settings, zeros = method.settings, int(method.graph.balance.balanced[: method.count].sum())
    ranked = FIRST_VALUES if settings.max_k is None else max(settings.max_k + 1 - zeros, 0)
    nonzero = method.spectra.values(
        method.spectra.laplacian(method.laplacian),
        max(ranked, FIRST_VALUES, (k or 0) + 1 - zeros),
        among=method.kept,
        repeatable=settings.rule == "textbook",
    )
    values = np.append(np.zeros(zeros), nonzero)
    name = "Eigenvalue of L" if method.laplacian == "unnormalized" else "Eigenvalue of L_sym"
    accuracy = DEFAULT_TOL * float(values[-1])
    return Ranking(rank_widest(values[: zeros + ranked], max(zeros, 1)), values, name, accuracy)


def _within_bounds(gaps: GapOrder, method: Method) -> GapOrder:
    """Drop every k above `max_k`, or above the number of nodes that differ."""
    twins = method.graph.twins
    distinct = method.kept.sum() if twins is None else len(np.unique(twins[method.kept]))
    most = int(min(method.settings.max_k or distinct, distinct))
    if order := tuple(k for k in gaps.order if k <= most):
        return replace(gaps, order=order)
    reason = f"No more than {most:,} clusters are possible, so whole components are grouped."
    return replace(gaps, order=(most,), clear=False, reason=reason, decided_by="components")
