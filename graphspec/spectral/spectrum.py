"""The smallest eigenpairs of a Laplacian, and the Fiedler pair."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import as_graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Floats
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import counted
from graphspec.runtime.threads import using_threads
from graphspec.spectral.operator import LAPLACIANS, TITLES
from graphspec.spectral.spectra import smallest_eigenpairs


@dataclass(frozen=True, eq=False)
class Spectrum(Displayable):
    """Eigenpairs from the informative end of a spectrum.

    Attributes:
        values: The eigenvalues: rising for a Laplacian, falling for a similarity operator.
        vectors: One column for each value, one row for each node.
        residuals: ‖A v - λ v‖ for each pair.
        laplacian: The name of the Laplacian or the similarity operator.
        title: The same, in words.
        zeros: The multiplicity of a Laplacian's eigenvalue 0: the number of components.
        tol: The relative accuracy that the values have at least.
        names: The nodes' names in row order.
        notes: The graph's notes.
        lists_zeros: False if ``values`` starts after the components' zeros.
    """

    values: Floats
    vectors: Floats = field(repr=False)
    residuals: Floats = field(repr=False)
    laplacian: str
    title: str = field(repr=False)
    zeros: int
    tol: float = field(repr=False)
    names: Any = field(repr=False)
    notes: tuple[str, ...] = ()
    lists_zeros: bool = field(default=True, repr=False)


@dataclass(frozen=True, eq=False)
class Fiedler(Displayable):
    """A Laplacian's second smallest eigenvalue, with its vector and residual."""

    value: float
    vector: Floats = field(repr=False)
    residual: float
    laplacian: str
    names: Any = field(repr=False)
    notes: tuple[str, ...] = ()


def spectrum(
    graph: Any,
    n: int | Literal["all"] = 20,
    *,
    laplacian: str = "symmetric",
    tol: float = 1e-4,
    seed: int = 0,
    solver: str = "auto",
    threads: int | None = None,
) -> Spectrum:
    """The ``n`` smallest eigenpairs of a Laplacian, zeros and repeated values included.

    Args:
        graph: Whatever ``as_graph`` takes.
        n: How many, or "all". A graph with fewer nodes gives its whole spectrum.
        laplacian: "symmetric", "unnormalized" or "random-walk".
        tol: The error allowed in each value, relative to its size, down to 1e-10. Small
            graphs are solved to machine precision whatever it is.
        seed: Seeds the starting vectors on large graphs.
        solver: "auto", or "power" for the power method.
        threads: How many to use; by default all that this process may.

    >>> spectrum([[0, 1, 0], [1, 0, 1], [0, 1, 0]], laplacian="unnormalized").values.round(9)
    array([0., 1., 3.])
    """
    check_choice("laplacian", laplacian, LAPLACIANS)
    with using_threads(threads):
        graph = as_graph(graph)
        count = pairs_wanted(graph, n)
        pairs = smallest_eigenpairs(
            graph, count, laplacian=laplacian, tol=tol, seed=seed, solver=solver
        )
        return as_spectrum(graph, pairs, laplacian, TITLES[laplacian], tol)


def nonzero_spectrum(
    graph: Graph, count: int = 20, *, laplacian: str = "symmetric", tol: float = 1e-4, seed: int = 0
) -> Spectrum:
    """Up to ``count`` eigenpairs that follow the components' zeros, which are only counted."""
    check_choice("laplacian", laplacian, LAPLACIANS)
    pairs = smallest_eigenpairs(
        graph, count, laplacian=laplacian, tol=tol, seed=seed, skip_zeros=True
    )
    return replace(as_spectrum(graph, pairs, laplacian, TITLES[laplacian], tol), lists_zeros=False)


def fiedler(
    graph: Any,
    *,
    laplacian: str = "unnormalized",
    tol: float = 1e-4,
    seed: int = 0,
    threads: int | None = None,
) -> Fiedler:
    """The Fiedler value λ₂, which for L = D - W is the algebraic connectivity, and its vector.

    On a disconnected graph λ₂ is 0, and the vector is positive on the largest component and
    negative elsewhere. The options are those of ``spectrum``.

    >>> round(fiedler([[0, 1, 0], [1, 0, 1], [0, 1, 0]]).value, 9)
    1.0
    """
    graph = as_graph(graph)
    if graph.n_nodes < 2:
        raise InputError("graph", "one node has no second eigenvalue", "give at least two nodes")
    pairs = spectrum(graph, 2, laplacian=laplacian, tol=tol, seed=seed, threads=threads)
    vector, notes = pairs.vectors[:, 1].copy(), pairs.notes
    if pairs.zeros > 1:
        vector = _null_contrast(graph, laplacian)
        note = (
            f"The graph has {counted(pairs.zeros, 'component')}, so its Fiedler value is 0; "
            "largest_component() gives a connected graph."
        )
        notes = (*notes, note)
    value, residual = float(pairs.values[1]), float(pairs.residuals[1])
    return Fiedler(value, vector, residual, laplacian, graph.names, notes)


def pairs_wanted(graph: Graph, n: object) -> int:
    """The number of eigenpairs that ``n`` asks for."""
    return graph.n_nodes if isinstance(n, str) and n == "all" else check_count("n", n)


def as_spectrum(graph: Graph, pairs: Eigenpairs, name: str, title: str, tol: float) -> Spectrum:
    """A solver's pairs as a result."""
    return Spectrum(
        pairs.values,
        pairs.vectors,
        pairs.residuals,
        laplacian=name,
        title=title,
        zeros=graph.components.count,
        tol=tol,
        names=graph.names,
        notes=graph.notes,
    )


def _null_contrast(graph: Graph, laplacian: str) -> Floats:
    """The unit null vector that is orthogonal to the trivial one and splits off component 0."""
    inside = graph.components.labels == 0
    mass = np.ones(graph.n_nodes)
    if laplacian != "unnormalized" and graph.n_edges:
        # An isolated node has no volume; it counts as much as the lightest other node.
        mass = graph.degrees / graph.degrees.max()
        mass = np.maximum(mass, mass[mass > 0].min())
    vector = np.where(inside, mass[~inside].sum(), -mass[inside].sum())
    if laplacian == "symmetric":
        vector *= np.sqrt(mass)
    return vector / np.linalg.norm(vector)


OPERATOR_TITLES = {
    "similarity": "Similarity matrix S",
    "transition": "Transition matrix D⁻¹S",
    "normalized": "Normalised similarity D^-½ S D^-½",
    "additive": "Additively normalised similarity (S + d_max I - D) / d_max",
}
OPERATORS = tuple(OPERATOR_TITLES)
_MIRROR_OF = {
    "similarity": "adjacency",
    "transition": "random-walk",
    "normalized": "symmetric",
    "additive": "unnormalized",
}
# The solvers promise no more than this.
_TIGHTEST_TOL = 1e-10


def similarity_spectrum(
    graph: Any,
    n: int | Literal["all"] = 20,
    *,
    operator: str = "normalized",
    tol: float = 1e-4,
    seed: int = 0,
    solver: str = "auto",
    threads: int | None = None,
) -> Spectrum:
    """The ``n`` algebraically largest eigenpairs of a similarity operator, in falling order.

    With S the graph's weights and D its degrees, ``operator`` is one of

    - "similarity": S itself;
    - "transition": D⁻¹S = I - L_rw;
    - "normalized": D^-½ S D^-½ = I - L_sym;
    - "additive": (S + d_max I - D) / d_max = I - L / d_max.

    In the last three each component, even an isolated node, has the eigenvalue 1. The other
    options are those of ``spectrum``.

    >>> similarity_spectrum([[0, 1, 1], [1, 0, 1], [1, 1, 0]], operator="similarity").values.round()
    array([ 2., -1., -1.])
    """
    with using_threads(threads):
        graph = as_graph(graph)
        count = pairs_wanted(graph, n)
        pairs = largest_eigenpairs(
            graph, count, operator=operator, tol=tol, seed=seed, solver=solver
        )
        return as_spectrum(graph, pairs, operator, OPERATOR_TITLES[operator], tol)


def largest_eigenpairs(
    graph: Graph,
    count: int,
    *,
    operator: str,
    tol: float = 1e-4,
    seed: int = 0,
    solver: str = "auto",
) -> Eigenpairs:
    """The ``count`` largest eigenpairs of a similarity operator, in falling order."""
    check_choice("operator", operator, OPERATORS)
    largest_degree = float(graph.degrees.max())
    if operator == "similarity" and graph.n_edges:
        # The solver's error is relative to d_max - μ, and a hub lifts d_max far above every μ.
        tol = max(tol * float(graph.degrees.mean()) / largest_degree, min(tol, _TIGHTEST_TOL))
    pairs = smallest_eigenpairs(
        graph, count, laplacian=_MIRROR_OF[operator], tol=tol, seed=seed, solver=solver
    )
    shift = (largest_degree or 1.0) if operator == "similarity" else 1.0
    scale = largest_degree if operator == "additive" and graph.n_edges else 1.0
    return Eigenpairs(shift - pairs.values / scale, pairs.vectors, pairs.residuals / scale)
