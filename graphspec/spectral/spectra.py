"""The smallest eigenpairs of a Laplacian, solved component by component."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.linalg.blocks import over_chunks
from graphspec.linalg.dense import smallest_of_stack
from graphspec.linalg.problem import Eigenpairs, Problem
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import parallel_map, row_chunks, using_threads
from graphspec.spectral.operator import LAPLACIANS, block_operator, dense_blocks

SOLVERS = ("auto", "power")
DEFAULT_TOL = 1e-4

# LAPACK is the quicker on components up to the first size. In a small graph it is worth its
# exactness up to the second.
_DENSE_IS_FASTER = 300
_DENSE_IS_AFFORDABLE = 1500
_SMALL_GRAPH = 10_000
# Iteration does not pay for more than this share of a block's eigenpairs.
_ITERATED_SHARE = 1 / 8
_ENTRIES_A_STACK = 2_000_000
# Copies of a matrix that LAPACK, and of the vectors that an iteration, holds at once.
_DENSE_COPIES = 4
_ITERATION_COPIES = 3


@dataclass(frozen=True, eq=False)
class _Matrix:
    """diag(diagonal) - diag(scale) · W · diag(scale), whose null vectors are pieces of `smooth`."""

    diagonal: Floats
    scale: Floats
    smooth: Floats
    singular: bool


@dataclass(frozen=True)
class _Request:
    """What each component is asked for."""

    count: int
    tol: float
    subspace: bool
    seed: int
    solver: str


def smallest_eigenpairs(
    graph: Graph,
    count: int,
    *,
    laplacian: str = "symmetric",
    regularization: float = 0.0,
    masses: Floats | None = None,
    tol: float = DEFAULT_TOL,
    seed: int = 0,
    solver: str = "auto",
    skip_zeros: bool = False,
    subspace: bool = False,
) -> Eigenpairs:
    """The `count` smallest eigenpairs, or all if there are fewer.

    The null vectors come first, one for each component from the largest down, unless `skip_zeros`.
    A `regularization` τ is added to each degree, which leaves no null vector; nor has the
    "adjacency" matrix d_max I - W. Each vector has length 1 (for the random-walk Laplacian,
    uᵀ D u = 1), and its first entry of over half the largest size is positive. Positive
    `masses` M give the pairs of M^-½ L M^-½ instead.

    Each value is right to `tol` of its size. With `subspace`, for callers that need only the span
    of the vectors, it is right to `tol` of the first value left out.
    """
    check_choice("laplacian", laplacian, (*LAPLACIANS, "adjacency"))
    check_choice("solver", solver, SOLVERS)
    if not isinstance(tol, Real) or not 0 < tol < 1:
        raise InputError(Option("tol"), f"{tol!r} is not allowed", "give a number between 0 and 1")
    seed, count = check_count("seed", seed, 0), min(count, graph.n_nodes)
    what = f"{count:,} eigenvectors of {graph.n_nodes:,} nodes"
    require_memory(8 * _ITERATION_COPIES * graph.n_nodes * count, what, "ask for fewer")
    matrix = _matrix(graph.degrees + regularization, laplacian, masses, not regularization)
    found = graph.components
    members = np.argsort(found.labels, kind="stable")
    zeros = min(count, found.count) if matrix.singular and not skip_zeros else 0
    request = _Request(count - zeros, tol, subspace, seed, solver)
    solved = [_null_pairs(matrix, rows) for rows in _equal_sizes(members, found.sizes[:zeros])]
    with using_threads(None):
        for rows in _equal_sizes(members, found.sizes):
            solved += _solve(graph, matrix, rows, request)
        pairs = merge(solved, count, graph.n_nodes)
    if laplacian == "random-walk":
        np.multiply(pairs.vectors, matrix.scale[:, None], out=pairs.vectors)
    return pairs


def _matrix(degrees: Floats, laplacian: str, masses: Floats | None, singular: bool) -> _Matrix:
    ones = np.ones(len(degrees))
    if laplacian == "adjacency":
        return _Matrix(ones * (degrees.max() or 1.0), ones, ones, singular=False)
    if masses is None:
        masses = ones if laplacian == "unnormalized" else np.where(degrees > 0, degrees, 1.0)
    roots = np.sqrt(masses)
    return _Matrix(degrees / masses, 1 / roots, roots, singular)


def _unit(vectors: Floats) -> Floats:
    """Positive vectors along the last axis, scaled to length 1 without overflow."""
    vectors = vectors / vectors.max(axis=-1, keepdims=True)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _equal_sizes(members: Ints, sizes: Ints) -> Iterator[Ints]:
    """For each size from the largest down, the nodes of one component a row."""
    start = 0
    for negated, number in zip(*np.unique(-sizes, return_counts=True), strict=True):
        end = start - number * negated
        yield members[start:end].reshape(number, -1)
        start = end


def _null_pairs(matrix: _Matrix, rows: Ints) -> Solved:
    zeros = np.zeros((len(rows), 1))
    return Solved(rows, zeros, _unit(matrix.smooth[rows])[..., None], zeros)


def _solve(graph: Graph, matrix: _Matrix, rows: Ints, request: _Request) -> list[Solved]:
    """The pairs of each component in `rows`, other than its null pair."""
    size = rows.shape[1]
    count = min(request.count, size - matrix.singular)
    if count == 0:
        return []
    exact = request.tol <= DEFAULT_TOL and graph.n_nodes <= _SMALL_GRAPH
    dense = size <= (_DENSE_IS_AFFORDABLE if exact else _DENSE_IS_FASTER)
    if size == 1 or (request.solver == "auto" and (dense or count > _ITERATED_SHARE * size)):
        what = f"{count:,} eigenvalues of a component of {size:,} nodes"
        require_memory(8 * _DENSE_COPIES * size**2, what, "ask for fewer")
        stacks = row_chunks(len(rows), max(1, _ENTRIES_A_STACK // size**2))
        return parallel_map(lambda some: _by_lapack(graph, matrix, rows[some], count), stacks)
    return [_by_iteration(graph, matrix, one, replace(request, count=count)) for one in rows]


def _by_lapack(graph: Graph, matrix: _Matrix, rows: Ints, count: int) -> Solved:
    units = matrix.diagonal[rows].max(axis=1, keepdims=True)
    stack = dense_blocks(graph, rows, matrix.diagonal, matrix.scale)
    stack /= units[..., None]
    if matrix.singular:
        # Lifted above the spectrum, the null vector cannot mix with a nearly null one.
        null = _unit(matrix.smooth[rows])
        stack += 3 * null[:, :, None] * null[:, None, :]
    values, vectors, residuals = smallest_of_stack(stack, count)
    return Solved(rows, values * units, vectors, residuals * units)


def _by_iteration(graph: Graph, matrix: _Matrix, rows: Ints, request: _Request) -> Solved:
    from graphspec.linalg.solvers.solve import solve  # starts numba

    unit = matrix.diagonal[rows].max()
    diagonal = matrix.diagonal / unit
    rows, operator = block_operator(graph, rows, diagonal, matrix.scale / np.sqrt(unit))
    smooth = _unit(matrix.smooth[rows])
    problem = Problem(
        operator,
        diagonal[rows],
        smooth,
        matrix.singular,
        request.count,
        request.tol,
        request.subspace,
    )
    pairs = solve(problem, np.random.default_rng(request.seed), power=request.solver == "power")
    return Solved(
        rows[None], unit * pairs.values[None], pairs.vectors[None], unit * pairs.residuals[None]
    )


# An entry is large from this share of the largest. Symmetric graphs have entries at exactly ½.
_LARGE = 0.501


@dataclass(frozen=True, eq=False)
class Solved:
    """The eigenpairs of components of one size. The first axis of each array is the component."""

    rows: Ints
    values: Floats
    vectors: Floats
    residuals: Floats


def merge(solved: list[Solved], count: int, size: int) -> Eigenpairs:
    """The `count` smallest pairs, with vectors on all `size` nodes. Ties keep their order."""
    values = np.maximum(np.concatenate([[], *(part.values.ravel() for part in solved)]), 0)
    residuals = np.concatenate([[], *(part.residuals.ravel() for part in solved)])
    chosen = np.argsort(values, kind="stable")[:count]
    vectors = np.zeros((size, len(chosen)))
    start = 0
    for part in solved:
        columns = np.flatnonzero((chosen >= start) & (chosen < start + part.values.size))
        owners, ranks = np.divmod(chosen[columns] - start, part.values.shape[1])
        for owner in np.unique(owners):
            own = owners == owner
            _place(part.vectors[owner], ranks[own], vectors, part.rows[owner], columns[own])
        start += part.values.size
    _fix_signs(vectors)
    return Eigenpairs(values[chosen], vectors, residuals[chosen])


def _place(source: Floats, ranks: Ints, target: Floats, rows: Ints, columns: Ints) -> None:
    if columns[-1] - columns[0] == ranks[-1] - ranks[0] == len(ranks) - 1:
        # Whole runs of columns are copied several times faster than single entries.
        source, target = (
            source[:, ranks[0] : ranks[-1] + 1],
            target[:, columns[0] : columns[-1] + 1],
        )
        over_chunks(lambda some: target.__setitem__(rows[some], source[some]), len(rows))
    else:
        target[np.ix_(rows, columns)] = source[:, ranks]


def _fix_signs(vectors: Floats) -> None:
    """Make each column's first large entry positive: its largest may be tied, by symmetry."""
    chunks, peaks = zip(
        *over_chunks(lambda rows: (rows, np.abs(vectors[rows]).max(axis=0)), len(vectors)),
        strict=True,
    )
    large = np.max(peaks, axis=0) * _LARGE
    signs = np.ones(vectors.shape[1])
    for column, chunk in enumerate((np.array(peaks) >= large).argmax(axis=0)):
        entries = vectors[chunks[chunk], column]
        signs[column] = np.copysign(1, entries[(np.abs(entries) >= large[column]).argmax()])
    over_chunks(lambda rows: np.multiply(vectors[rows], signs, out=vectors[rows]), len(vectors))
