"""The eigenpairs of one component: by LAPACK or by iteration, and never twice.

An iteration's vectors depend on where it starts. So the vectors that decide a partition come from
a fixed ladder of solves, each twice as wide as the last and started from it. Whatever else was
solved before, the same request then gets the same vectors, and the same k the same partition.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias, get_args

import numpy as np

from graphspec.linalg.dense import smallest_of_stack
from graphspec.linalg.operator import BlockOperator
from graphspec.linalg.problem import Eigenpairs, Problem
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.spectral.counts import later_values
from graphspec.spectral.operator import Operator, component_matrix

SolverName: TypeAlias = Literal["auto", "power"]
SOLVERS: tuple[SolverName, ...] = get_args(SolverName)
DEFAULT_TOL = 1e-4
# Enough to cluster by, to rank gaps, and to tell a value from zero.
ROUGH_TOL = 1e-2

# With their spare vectors, these many fill blocks of 16, 32, 64, 128 and 256 columns.
RUNGS = (12, 25, 51, 102, 204)
# LAPACK is the quicker on components up to the first size. In a small graph it is worth its
# exactness up to the second.
DENSE_IS_FASTER = 300
DENSE_IS_AFFORDABLE = 1500
_SMALL_GRAPH = 10_000
# Iteration does not pay for more than this share of a component's eigenpairs.
_ITERATED_SHARE = 1 / 8
# Copies of a matrix that LAPACK, and of the vectors that an iteration, holds at once.
_DENSE_COPIES = 4
_ITERATION_COPIES = 3


@dataclass(frozen=True)
class Ladder:
    """The numbers of pairs in the fixed sequence of solves, and their accuracy.

    With `whole`, there is a single solve instead: of the whole spectrum, by LAPACK.
    """

    rungs: tuple[int, ...] = RUNGS
    tol: float = ROUGH_TOL
    whole: bool = False


@dataclass(frozen=True, eq=False)
class Solved:
    """The pairs of components of one size. The first axis of each array is the component."""

    rows: Ints
    values: Floats
    vectors: Floats
    residuals: Floats

    def first(self, count: int) -> "Solved":
        """Each component's `count` smallest."""
        parts = self.values, self.vectors, self.residuals
        return Solved(self.rows, *(part[..., :count] for part in parts))


class ComponentSolver:
    """Solves the component on `rows`, keeps what it finds, and goes on from there.

    Counts and results leave out the null pair, if there is one, which needs no solve.
    The iterations see the matrix with one camp's rows and columns negated. That changes no
    eigenvalue, and turns a balanced component into one without negative weights.
    """

    def __init__(
        self, operator: Operator, rows: Ints, ladder: Ladder, *, seed: int, solver: SolverName
    ) -> None:
        self.operator, self.rows, self.ladder = operator, rows, ladder
        self._seed, self.solver_name = seed, solver
        self.singular = operator.is_singular_on(rows)
        self._most = len(rows) - self.singular
        self._fixed: dict[tuple[int, float], Eigenpairs] = {}
        self._dense: dict[int, Solved] = {}
        self._free: dict[tuple[int, float], Eigenpairs] = {}
        self._order, self._unit = rows, operator.diagonal[rows].max()

    def repeatable(self, count: int, tol: float) -> Solved:
        """The `count` smallest pairs, to the last bit the same whatever was solved before."""
        count, size = min(count, self._most), len(self.rows)
        rungs = [min(rung - self.singular, self._most) for rung in self.ladder.rungs]
        width = next((rung for rung in rungs if rung >= count), count)
        if self.ladder.whole:
            return self._by_lapack(self._most).first(count)
        if suits_lapack(self.operator, size, width, tol, self.solver_name):
            # LAPACK cannot go on from a start, so it gets as many as will ever be asked for.
            few = size > DENSE_IS_FASTER and count <= RUNGS[1]
            return self._by_lapack(min(RUNGS[1], self._most) if few else self._most).first(count)
        steps = [(rung, self.ladder.tol) for rung in rungs if rung < width]
        steps += [(width, self.ladder.tol)] + [(count, tol)] * (tol < self.ladder.tol)
        pairs = None
        for step in steps:
            if step not in self._fixed:
                self._fixed[step] = self._iterate(*step, pairs)
            pairs = self._fixed[step]
        assert pairs is not None
        return self._in_units(pairs).first(count)

    def quickest(self, count: int, tol: float) -> Solved:
        """The `count` smallest pairs, by the least work that what is at hand allows."""
        count = min(count, self._most)
        if exact := [width for width in self._dense if width >= count]:
            return self._dense[exact[0]].first(count)
        at_hand = self._fixed | self._free
        for (width, accuracy), pairs in at_hand.items():
            if width >= count and accuracy <= tol:
                return self._in_units(pairs).first(count)
        # Once a component has been iterated on, only a large share of it is left to LAPACK.
        if suits_lapack(
            self.operator, len(self.rows), count, 1 if at_hand else tol, self.solver_name
        ):
            return self._by_lapack(count)
        nearest = max(at_hand, key=lambda step: (min(step[0], count), -step[1]), default=None)
        start = at_hand[nearest] if nearest else None
        self._free[count, tol] = pairs = self._iterate(count, tol, start, draft=False)
        return self._in_units(pairs)

    def whole_spectrum(self, count: int, tol: float) -> tuple[Floats, int]:
        """All eigenvalues of a normalised Laplacian, null value included, and how many are solved.

        At least the first `count` are. The others are estimates.
        """
        zeros, size = int(self.singular), len(self.rows)
        solved = self.repeatable(
            size if size <= DENSE_IS_FASTER or self.ladder.whole else count - zeros, tol
        )
        values = np.append(np.zeros(zeros), solved.values[0].clip(0))
        if len(values) == size:
            return values, size
        matrix = self._matrix
        vectors = solved.vectors[0]
        if not np.array_equal(solved.rows[0], self._order):
            vectors = vectors[solved.rows[0].searchsorted(self._order)]
        known = np.column_stack([self.operator.smooth_on(self._order)] * zeros + [vectors])
        known *= self.operator.camps[self._order, None]
        later = self._unit * later_values(matrix, known, np.random.default_rng(self._seed))
        return np.append(values, later.clip(values[-1])), len(values)

    def rest(self, *, for_good: bool = False) -> None:
        """Free the matrix, and `for_good` the pairs on which no partition depends."""
        vars(self).pop("_matrix", None)
        if for_good:
            self._free.clear()

    def _by_lapack(self, count: int) -> Solved:
        if count not in self._dense:
            self._dense[count] = by_lapack(self.operator, self.rows[None], count)
        return self._dense[count]

    @cached_property
    def _matrix(self) -> BlockOperator:
        """The component's matrix in units of its largest entry, with its rows in `_order`."""
        operator = self.operator
        switched = operator.scale * operator.camps
        scaled = operator.diagonal / self._unit, switched / np.sqrt(self._unit)
        self._order, matrix = component_matrix(operator.graph, self.rows, *scaled)
        return matrix

    def _iterate(
        self, count: int, tol: float, start: Eigenpairs | None, *, draft: bool = True
    ) -> Eigenpairs:
        from graphspec.linalg.solvers.solve import solve  # starts numba

        what = f"{count:,} eigenvectors of {len(self.rows):,} nodes"
        require_memory(8 * _ITERATION_COPIES * len(self.rows) * count, what, "ask for fewer")
        operator, matrix = self.operator, self._matrix
        problem = Problem(
            matrix,
            operator.diagonal[self._order] / self._unit,
            np.abs(operator.smooth_on(self._order)),
            self.singular,
            count,
            tol,
            draft=draft and tol > DEFAULT_TOL,
            start=start,
            mixed_signs=operator.graph.signed and not self.singular,
        )
        return solve(problem, np.random.default_rng(self._seed), power=self.solver_name == "power")

    def _in_units(self, pairs: Eigenpairs) -> Solved:
        values, residuals = self._unit * pairs.values, self._unit * pairs.residuals
        camps, vectors = self.operator.camps, pairs.vectors
        if camps.min() < 0:
            vectors = vectors * camps[self._order, None].astype(vectors.dtype)
        return Solved(self._order[None], values[None], vectors[None], residuals[None])


def suits_lapack(operator: Operator, size: int, count: int, tol: float, solver: SolverName) -> bool:
    """Whether `count` pairs of a component of this size are better solved as a dense matrix."""
    exact = tol <= DEFAULT_TOL and operator.graph.n_nodes <= _SMALL_GRAPH
    small = size <= (DENSE_IS_AFFORDABLE if exact else DENSE_IS_FASTER)
    return size == 1 or (solver == "auto" and (small or count > _ITERATED_SHARE * size))


def by_lapack(operator: Operator, rows: Ints, count: int) -> Solved:
    """The `count` smallest pairs, other than a null pair, of the component in each row."""
    what = f"the eigenvalues of a component of {rows.shape[1]:,} nodes"
    require_memory(8 * _DENSE_COPIES * rows.shape[1] ** 2, what, "ask for fewer")
    units = operator.diagonal[rows].max(axis=1, keepdims=True)
    stack = operator.dense(rows)
    stack /= units[..., None]
    if operator.is_singular_on(rows):
        # Lifted above the spectrum, the null vector cannot mix with a nearly null one.
        null = operator.smooth_on(rows)
        stack += 3 * null[:, :, None] * null[:, None, :]
    values, vectors, residuals = smallest_of_stack(stack, count)
    return Solved(rows, values * units, vectors, residuals * units)
