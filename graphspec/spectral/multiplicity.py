"""The check that eigenvalue 0 of L_sym occurs once for each connected component.

In a signed graph it occurs once for each balanced component, and for no other.
"""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.linalg.dense import near_null_space
from graphspec.runtime.arrays import Floats
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import check_count
from graphspec.runtime.messages import Note, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import using_threads
from graphspec.spectral.operator import laplacian
from graphspec.spectral.solver import ROUGH_TOL
from graphspec.spectral.spectra import Spectra

# What counts as zero, whatever the graph's size. A path of a million nodes has λ₂ = 4.9e-12.
ZERO = 100 * float(np.finfo(np.float64).eps)
# Up to this many nodes the dense matrix is factorised in a fraction of a second.
WHOLE_MATRIX_NODES = 3000
# Below this, a solver's rounding matters, so a value is evaluated again from edge differences.
_TINY = 1e-10
# A zero shows as a pivot of up to n times its size, plus rounding: far below this.
_TINY_PIVOT = 1e-8
# The search for extra zeros stops here: the verdict is long settled, and each costs a vector.
_MOST_EXTRA_ZEROS = 128

Verdict: TypeAlias = Literal["holds", "numerically-disconnected", "fails"]


@dataclass(frozen=True)
class Multiplicity(Displayable):
    """Whether the zero eigenvalues of L_sym are as many as the components.

    Attributes:
        components: The count that was checked: of the balanced components, if `signed`.
        zero_eigenvalues: The eigenvalues found below ``threshold``.
        verdict: "holds"; "numerically-disconnected", if links too weak for float64 add zeros;
            or "fails".
        method: "whole-matrix", which makes no use of the components, or "per-component".
        threshold: What counts as zero.
        smallest_nonzero: The next eigenvalue, roughly, if one was found.
        reason: The evidence in a sentence.
        notes: The graph's notes.
        signed: Whether the graph has negative weights.
    """

    components: int
    zero_eigenvalues: int
    verdict: Verdict
    method: Literal["whole-matrix", "per-component"]
    threshold: float
    smallest_nonzero: float | None
    reason: str
    notes: tuple[Note, ...] = ()
    signed: bool = False


def verify_multiplicity(
    graph: GraphLike,
    *,
    components: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Multiplicity:
    """Count the zero eigenvalues of L_sym numerically, and compare with the components.

    Up to 3,000 nodes, the zeros are counted on the whole matrix, by its rank. Above that, each
    component is shown to have a first eigenvalue that is zero and a second that is not.
    In a signed graph only the balanced components count: those that fall into two camps, with
    friends within and foes between. The others are shown to have no zero at all.

    Args:
        graph: Whatever ``as_graph`` takes.
        components: The count to check; by default the one found by traversal.
        seed: Seeds the starting vectors on large graphs.
        threads: How many to use; by default all that this process may.

    Returns:
        The number of `zero_eigenvalues`, the `verdict` and its `reason`.

    Raises:
        InputError: If an argument is not allowed. A check that fails is a verdict, not an error.

    >>> verify_multiplicity([[0, 1, 0], [1, 0, 0], [0, 0, 0]]).zero_eigenvalues
    2
    """
    with using_threads(threads):
        graph = as_graph(graph)
        if components is not None:
            components = check_count("components", components, 0 if graph.signed else 1)
        return check_multiplicity(Spectra(graph, seed), components)


def check_multiplicity(spectra: Spectra, claimed: int | None = None) -> Multiplicity:
    """``verify_multiplicity``, with whatever eigenvalues are at hand."""
    graph = spectra.graph
    claimed = graph.balance.count if claimed is None else claimed
    with stage("Counting zero eigenvalues"):
        zeros, following = _count_zeros(spectra, ZERO)
        verdict: Verdict = "holds" if zeros == claimed else "fails"
        if zeros > claimed and _zeros_without_weights(graph, spectra.seed) == claimed:
            verdict = "numerically-disconnected"
    return Multiplicity(
        components=claimed,
        zero_eigenvalues=zeros,
        verdict=verdict,
        method="whole-matrix" if _is_small(graph) else "per-component",
        threshold=ZERO,
        smallest_nonzero=following,
        reason=_reason(graph, verdict, claimed, zeros, following),
        notes=graph.notes,
        signed=graph.signed,
    )


def zeros_counted(graph: Graph, count: int) -> str:
    """That many of whatever has a zero eigenvalue in this graph, in words."""
    return counted(count, "balanced component" if graph.signed else "component")


def _is_small(graph: Graph) -> bool:
    return graph.n_nodes <= WHOLE_MATRIX_NODES


def _count_zeros(spectra: Spectra, threshold: float) -> tuple[int, float | None]:
    """The number of eigenvalues below ``threshold``, and the next one."""
    if _is_small(spectra.graph):
        values = _lowest_eigenvalues(spectra.graph.gathered())
    else:
        values = np.append(_first_eigenvalues(spectra.graph), _later_eigenvalues(spectra))
    nonzero = values[values >= threshold]
    return len(values) - len(nonzero), float(nonzero.min()) if len(nonzero) else None


def _zeros_without_weights(graph: Graph, seed: int) -> int:
    """With all weights 1 no link is weak: a connected graph has λ₂ ≥ 1 / (diameter · volume)."""
    threshold = min(ZERO, 1 / (graph.n_nodes * max(2 * graph.n_edges, 1)))
    unweighted = Spectra(graph.reweighted(np.sign), seed)
    return _count_zeros(unweighted, ZERO if _is_small(graph) else threshold)[0]


def _lowest_eigenvalues(graph: Graph) -> Floats:
    """The whole matrix's tiny eigenvalues, and the next one."""
    # An isolated node is a row of zeros, and so an eigenvalue 0 as it stands.
    if graph.n_edges == 0:
        return np.zeros(graph.n_nodes)
    linked = graph.subgraph(graph.degrees > 0)
    basis, following = near_null_space(laplacian(linked).toarray(), _TINY_PIVOT)
    isolated = np.zeros(graph.n_nodes - linked.n_nodes)
    return np.concatenate([isolated, _exact_values(linked, basis), [following]])


def _first_eigenvalues(graph: Graph) -> Floats:
    """Each balanced component's Rayleigh quotient of √d, with the signs of the camps.

    That is the weight which leaves it, and four times any that defies the camps, over its volume.
    """
    found, balance = graph.components, graph.balance
    between = graph.quotient(found.labels, found.count).tocoo()
    leaving = np.bincount(
        between.row, np.abs(between.data) * (between.row != between.col), found.count
    )
    volumes = np.bincount(found.labels, graph.degrees)
    if graph.signed and balance.count:
        source, target, weights = graph.edges()
        defiant = np.maximum(-weights * balance.camps[source] * balance.camps[target], 0)
        leaving = leaving + 4 * np.bincount(found.labels[source], defiant, found.count)
    return (leaving / np.where(volumes > 0, volumes, 1))[balance.balanced]


def _later_eigenvalues(spectra: Spectra) -> Floats:
    """The smallest of all components' later eigenvalues, up to one that is not zero."""
    graph, count = spectra.graph, 1
    while True:
        pairs = spectra.pairs(spectra.normalized, count, tol=ROUGH_TOL, skip_zeros=True)
        tiny = pairs.values < _TINY
        values = np.append(_exact_values(graph, pairs.vectors[:, tiny]), pairs.values[~tiny])
        if len(values) < count or values.max() >= ZERO or count >= _MOST_EXTRA_ZEROS:
            return values
        count = min(8 * count, _MOST_EXTRA_ZEROS)


def _exact_values(graph: Graph, basis: Floats) -> Floats:
    """L_sym's values on an orthonormal basis, as Σ w (f_i ∓ f_j)² for f = D^-½ v: nothing cancels.

    A solver may mix vectors whose values it cannot tell apart, so they are separated afresh.
    """
    if basis.shape[1] == 0:
        return np.empty(0)
    roots = np.sqrt(np.where(graph.degrees > 0, graph.degrees, 1))
    return np.linalg.eigvalsh(graph.edge_energy(basis / roots[:, None]))


def _reason(graph: Graph, verdict: str, claimed: int, zeros: int, following: float | None) -> str:
    where = "on the whole matrix" if _is_small(graph) else "component by component"
    unfinished = following is None and zeros < graph.n_nodes
    found = (
        f"Counted {where}, L_sym has {'at least ' if unfinished else ''}"
        f"{counted(zeros, 'eigenvalue')} below {ZERO:.1e}"
    )
    parts = zeros_counted(graph, claimed)
    if verdict == "holds":
        return f"{found} for {parts}" + (f"; the next is {following:.2g}." if following else ".")
    if verdict == "fails":
        return f"{found}, which does not match {parts}."
    return (
        f"{found} for {parts}: some parts are joined only by links too weak, beside their other "
        "weights, for float64 to tell from no link."
    )
