"""The choice of k: the gaps of a spectrum, ranked, each with the cuts of its partition."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from math import nan

import numpy as np

from graphspec.clustering.assign.rows import FinalStep
from graphspec.clustering.gaps import FIRST_VALUES, GapOrder, Ranking, rank_widest
from graphspec.clustering.methods import auto_method, method_for
from graphspec.clustering.methods.base import Method
from graphspec.clustering.settings import MethodName, Rule, Settings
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
    rule: Rule
    reason: str
    candidates: tuple[Candidate, ...]
    values: Floats = field(repr=False)
    values_name: str = field(repr=False)
    accuracy: float = field(repr=False)
    regularization: float = field(repr=False)
    bulk_edge: float | None = field(repr=False)
    zeros: int = field(repr=False)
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
    Laplacian. `rule="auto"` ranks a regularised spectrum, answers 1 for a random graph, and
    computes more eigenvalues while the structure goes on. `max_k` bounds either search. The other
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
    best, used = gaps.order[: _FEW_CANDIDATES if few else CANDIDATES], given or gaps.order[0]
    listed = dict.fromkeys([*best, used])
    made = [k for k in listed if method.can_split(k) and (candidates or k == used)]
    # There is no gap after the last eigenvalue.
    widths = np.append(np.diff(ranking.values), 0.0)
    found = {k: Candidate(k, float(widths[min(k, len(widths)) - 1])) for k in listed}
    with stage("Clustering", total=len(made)) as advance:
        for k in made:
            labels = method.split(k).labels
            cuts = cluster_cuts(method.graph, labels)
            found[k] = replace(found[k], ratio_cut=cuts.ratio_cut, ncut=cuts.ncut, labels=labels)
            advance()
    return KChoice(
        k=gaps.order[0],
        clear=gaps.clear,
        rule=method.settings.rule,
        reason=gaps.reason,
        candidates=tuple(found.values()),
        values=ranking.values,
        values_name=ranking.values_name,
        accuracy=ranking.accuracy,
        regularization=ranking.regularization,
        bulk_edge=gaps.bulk_edge,
        zeros=method.graph.components.count,
        notes=(*method.graph.notes, *method.notes(), *ranking.notes),
        _method=method,
    )


def textbook_k(choice: KChoice, method: Method) -> int:
    """The textbook rule's answer, which the choice then keeps."""
    ranked = choice.rule == "textbook"
    k = choice.k if ranked else _within_bounds(_rank_textbook(method).gaps, method).order[0]
    vars(choice)["textbook"] = k
    return k


def _auto_for(method: Method) -> Method:
    """`rule="auto"` ranks the spectrum of `auto`, on the components that `method` clusters."""
    kind = auto_method(method.graph)
    if isinstance(method, kind):
        return method
    return kind(
        method.spectra, replace(method.settings, method="auto", operator=None, keep_small=True)
    )


def _rank_textbook(method: Method, k: int | None = None) -> Ranking:
    """Rank the gaps of the method's plain Laplacian by their width."""
    settings, zeros = method.settings, method.count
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
    return Ranking(rank_widest(values[: zeros + ranked], zeros), values, name, accuracy)


def _within_bounds(gaps: GapOrder, method: Method) -> GapOrder:
    """Drop every k above `max_k`, or above the number of nodes that differ."""
    twins = method.graph.twins
    distinct = method.kept.sum() if twins is None else len(np.unique(twins[method.kept]))
    most = int(min(method.settings.max_k or distinct, distinct))
    if order := tuple(k for k in gaps.order if k <= most):
        return replace(gaps, order=order)
    reason = f"No more than {most:,} clusters are possible, so whole components are grouped."
    return replace(gaps, order=(most,), clear=False, reason=reason)
