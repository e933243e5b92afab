"""The spectra that a user asks for: of a Laplacian, of a similarity operator, the Fiedler pair."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.io.objects.convert import GraphLike, as_graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Floats
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.messages import Note, Option
from graphspec.runtime.threads import using_threads
from graphspec.spectral.multiplicity import zeros_counted
from graphspec.spectral.operator import LAPLACIANS, TITLES, Laplacian
from graphspec.spectral.solver import DEFAULT_TOL, SolverName
from graphspec.spectral.spectra import Spectra

SimilarityOperator: TypeAlias = Literal["similarity", "transition", "normalized", "additive"]
OPERATORS: tuple[SimilarityOperator, ...] = get_args(SimilarityOperator)
OPERATOR_TITLES = {
    "similarity": "Similarity matrix S",
    "transition": "Transition matrix D⁻¹S",
    "normalized": "Normalised similarity D^-½ S D^-½",
    "additive": "Additively normalised similarity (S + d_max I - D) / d_max",
}
# Each operator but S itself is a Laplacian, mirrored and shifted.
MIRROR_OF: dict[str, Laplacian] = {
    "transition": "random-walk",
    "normalized": "symmetric",
    "additive": "unnormalized",
}
# The solvers promise no more than this.
_TIGHTEST_TOL = 1e-10


@dataclass(frozen=True, eq=False)
class Spectrum(Displayable):
    """Eigenpairs from the informative end of a spectrum.

    Attributes:
        values: The eigenvalues: rising for a Laplacian, falling for a similarity operator.
        vectors: One column for each value, one row for each node.
        residuals: ‖A v - λ v‖ for each pair.
        laplacian: The name of the Laplacian or the similarity operator.
        title: The same, in words.
        zeros: The multiplicity of a Laplacian's eigenvalue 0: the number of components, or in
            a signed graph of balanced components.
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
    notes: tuple[Note, ...] = ()
    lists_zeros: bool = field(default=True, repr=False)


@dataclass(frozen=True, eq=False)
class Fiedler(Displayable):
    """A Laplacian's second smallest eigenvalue, with its vector and residual."""

    value: float
    vector: Floats = field(repr=False)
    residual: float
    laplacian: str
    names: Any = field(repr=False)
    notes: tuple[Note, ...] = ()


def spectrum(
    graph: GraphLike,
    n: int | Literal["all"] = 20,
    *,
    laplacian: Laplacian = "symmetric",
    tol: float = DEFAULT_TOL,
    seed: int = 0,
    solver: SolverName = "auto",
    threads: int | None = None,
) -> Spectrum:
    """Compute the ``n`` smallest eigenpairs of a Laplacian, zeros and repeated values included.

    Args:
        graph: Whatever ``as_graph`` takes.
        n: How many, or "all". A graph with fewer nodes gives its whole spectrum.
        laplacian: "symmetric", "unnormalized" or "random-walk".
        tol: The error allowed in each value, relative to its size, down to 1e-10. Small
            graphs are solved to machine precision whatever it is.
        seed: Seeds the starting vectors on large graphs.
        solver: "auto", or "power" for the power method.
        threads: How many to use; by default all that this process may.

    Returns:
        The rising `values`, with their `vectors` and `residuals`.

    Raises:
        InputError: If an argument is not allowed, or the vectors would not fit in memory.
        ConvergenceError: If the solver cannot reach `tol`.

    >>> spectrum([[0, 1, 0], [1, 0, 1], [0, 1, 0]], laplacian="unnormalized").values.round(9)
    array([0., 1., 3.])
    """
    check_choice("laplacian", laplacian, LAPLACIANS)
    with using_threads(threads):
        spectra = Spectra(as_graph(graph), seed, solver)
        return laplacian_spectrum(spectra, _pairs_wanted(spectra.graph, n), laplacian, tol)


def fiedler(
    graph: GraphLike,
    *,
    laplacian: Laplacian = "unnormalized",
    tol: float = DEFAULT_TOL,
    seed: int = 0,
    threads: int | None = None,
) -> Fiedler:
    """Compute the Fiedler value λ₂, for L = D - W the algebraic connectivity, and its vector.

    On a disconnected graph λ₂ is 0, and the vector is positive on the largest component and
    negative elsewhere. In a signed graph λ₂ is 0 only if two components are balanced, and it is λ₁
    that measures the conflict. The options are those of ``spectrum``.

    Returns:
        The `value`, its `vector` and their `residual`.

    Raises:
        InputError: If the graph has only one node, or an option is not allowed.
        ConvergenceError: If the solver cannot reach `tol`.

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
        text = f"The graph has {zeros_counted(graph, pairs.zeros)}, so its Fiedler value is 0"
        largest = Option("largest_component", True, in_python="largest_component()")
        notes = (*notes, Note(text, (largest, " gives a connected graph")))
    elif graph.signed:
        text = f"The graph is signed, and its first eigenvalue is {pairs.values[0]:.3g}"
        notes = (*notes, Note(text, "the vector of that one, from `spectrum`, shows the two camps"))
    value, residual = float(pairs.values[1]), float(pairs.residuals[1])
    return Fiedler(value, vector, residual, laplacian, graph.names, notes)


def similarity_spectrum(
    graph: GraphLike,
    n: int | Literal["all"] = 20,
    *,
    operator: SimilarityOperator = "normalized",
    tol: float = DEFAULT_TOL,
    seed: int = 0,
    solver: SolverName = "auto",
    threads: int | None = None,
) -> Spectrum:
    """Compute the ``n`` algebraically largest eigenpairs of a similarity operator.

    With S the graph's weights and D its degrees, ``operator`` is one of

    - "similarity": S itself;
    - "transition": D⁻¹S = I - L_rw;
    - "normalized": D^-½ S D^-½ = I - L_sym;
    - "additive": (S + d_max I - D) / d_max = I - L / d_max.

    In the last three each component, even an isolated node, has the eigenvalue 1. The other
    options are those of ``spectrum``.

    Returns:
        The falling `values`, with their `vectors` and `residuals`.

    Raises:
        InputError: If an argument is not allowed, or the vectors would not fit in memory.
        ConvergenceError: If the solver cannot reach `tol`.

    >>> similarity_spectrum([[0, 1, 1], [1, 0, 1], [1, 1, 0]], operator="similarity").values.round()
    array([ 2., -1., -1.])
    """
    check_choice("operator", operator, OPERATORS)
    with using_threads(threads):
        graph = as_graph(graph)
        graph.require_unsigned("similarity_spectrum")
        count = _pairs_wanted(graph, n)
        pairs = similarity_pairs(Spectra(graph, seed, solver), count, operator, tol)
        return _as_spectrum(graph, pairs, operator, OPERATOR_TITLES[operator], tol)


def laplacian_spectrum(
    spectra: Spectra, count: int, kind: Laplacian, tol: float, *, skip_zeros: bool = False
) -> Spectrum:
    """The result of ``spectrum``, or with `skip_zeros` the pairs after the components' zeros."""
    pairs = laplacian_pairs(spectra, count, kind, tol=tol, skip_zeros=skip_zeros)
    found = _as_spectrum(spectra.graph, pairs, kind, TITLES[kind], tol)
    return replace(found, lists_zeros=not skip_zeros)


def laplacian_pairs(spectra: Spectra, count: int, kind: Laplacian, **request: Any) -> Eigenpairs:
    """`Spectra.pairs` of a Laplacian by name. The vectors of L_rw have uᵀ D u = 1."""
    operator = spectra.laplacian(kind)
    pairs = spectra.pairs(operator, count, **request)
    if kind == "random-walk":
        np.multiply(pairs.vectors, operator.scale[:, None], out=pairs.vectors)
    return pairs


def similarity_pairs(
    spectra: Spectra, count: int, name: SimilarityOperator, tol: float, *, repeatable: bool = False
) -> Eigenpairs:
    """The `count` largest eigenpairs of a similarity operator, in falling order."""
    degrees = spectra.graph.degrees
    largest = float(degrees.max()) or 1.0
    if name == "similarity":
        # The solver's error is relative to d_max - μ, and a hub lifts d_max far above every μ.
        tol = max(tol * float(degrees.mean()) / largest, min(tol, _TIGHTEST_TOL))
        pairs = spectra.pairs(spectra.mirrored_weights, count, tol=tol, repeatable=repeatable)
        return replace(pairs, values=largest - pairs.values)
    pairs = laplacian_pairs(spectra, count, MIRROR_OF[name], tol=tol, repeatable=repeatable)
    unit = largest if name == "additive" else 1.0
    return Eigenpairs(1 - pairs.values / unit, pairs.vectors, pairs.residuals / unit)


def _pairs_wanted(graph: Graph, n: object) -> int:
    return graph.n_nodes if isinstance(n, str) and n == "all" else check_count("n", n)


def _as_spectrum(graph: Graph, pairs: Eigenpairs, name: str, title: str, tol: float) -> Spectrum:
    found = pairs.values, pairs.vectors, pairs.residuals
    return Spectrum(*found, name, title, graph.balance.count, tol, graph.names, graph.notes)


def _null_contrast(graph: Graph, laplacian: str) -> Floats:
    """The unit null vector that is orthogonal to the trivial one and splits off a component."""
    labels, balance = graph.components.labels, graph.balance
    inside, balanced = labels == balance.balanced.argmax(), balance.balanced[labels]
    mass = np.ones(graph.n_nodes)
    if laplacian != "unnormalized" and graph.n_edges:
        # An isolated node has no volume; it counts as much as the lightest other node.
        mass = graph.degrees / graph.degrees.max()
        mass = np.maximum(mass, mass[mass > 0].min())
    vector = np.where(inside, mass[balanced & ~inside].sum(), -mass[inside].sum())
    vector *= balance.camps * balanced
    if laplacian == "symmetric":
        vector *= np.sqrt(mass)
    return vector / np.linalg.norm(vector)
