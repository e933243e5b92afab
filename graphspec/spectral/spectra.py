"""The one owner of a graph's eigenpairs."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from numbers import Real

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.linalg.blocks import over_chunks
from graphspec.linalg.dense import BATCH_ORDER
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError, check_choice, check_count
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Option
from graphspec.runtime.threads import parallel_map, row_chunks, thread_count, using_threads
from graphspec.spectral.operator import Laplacian, Operator
from graphspec.spectral.solver import (
    DEFAULT_TOL,
    SOLVERS,
    ComponentSolver,
    Ladder,
    Solved,
    SolverName,
    by_lapack,
    suits_lapack,
)

_ENTRIES_A_STACK = 2_000_000
# An entry is large from this share of the largest. Symmetric graphs have entries at exactly ½.
_LARGE = 0.501


class Spectra:
    """Solves a graph's matrices component by component, and keeps what it has found.

    A request that earlier ones cover costs nothing, and any other starts from the vectors at hand.
    An operator may also belong to a graph made from this one, such as a reweighted component.
    """

    def __init__(self, graph: Graph, seed: int = 0, solver: SolverName = "auto") -> None:
        check_choice("solver", solver, SOLVERS)
        self.graph, self.seed, self.solver_name = graph, check_count("seed", seed, 0), solver
        self._threads, self._jobs = thread_count(), 0
        self._solvers: dict[tuple[Operator, int], ComponentSolver] = {}
        self._stacks: dict[tuple[Operator, int, int], Solved] = {}

    @contextmanager
    def working(self) -> Iterator[None]:
        """Encloses a job. Afterwards only what its partitions need is kept, as a result may be."""
        self._jobs += 1
        try:
            with using_threads(self._threads):
                yield
        finally:
            self._jobs -= 1
            if not self._jobs:
                self._stacks.clear()
                for solver in self._solvers.values():
                    solver.rest(for_good=True)

    @cached_property
    def normalized(self) -> Operator:
        """L_sym."""
        return Operator.normalized(self.graph)

    @cached_property
    def unnormalized(self) -> Operator:
        """L = D - W."""
        return Operator.weighed(self.graph, np.ones(self.graph.n_nodes))

    @cached_property
    def mirrored_weights(self) -> Operator:
        """d_max I - W."""
        return Operator.mirrored_weights(self.graph)

    def laplacian(self, kind: Laplacian) -> Operator:
        """A Laplacian by name. L_rw has the values of L_sym, and its vectors times `scale`."""
        return self.unnormalized if kind == "unnormalized" else self.normalized

    def solver(
        self, operator: Operator, component: int = 0, ladder: Ladder | None = None
    ) -> ComponentSolver:
        """The solver of one component. Whoever asks for it first sets its `ladder`."""
        if (operator, component) not in self._solvers:
            (rows,) = operator.graph.components.rows(component)
            self._solvers[operator, component] = ComponentSolver(
                operator, rows, ladder or Ladder(), seed=self.seed, solver=self.solver_name
            )
        return self._solvers[operator, component]

    def values(
        self,
        operator: Operator,
        count: int,
        *,
        tol: float = DEFAULT_TOL,
        among: Bools | None = None,
        repeatable: bool = False,
    ) -> Floats:
        """Up to `count` eigenvalues after the zeros, of the components with nodes `among` those."""
        solved = self._solve(operator, count, tol, among, repeatable)
        values = (
            one.values if among is None else one.values[among[one.rows[:, 0]]] for one in solved
        )
        return np.sort(np.concatenate([[], *map(np.ravel, values)]).clip(0))[:count]

    def pairs(
        self,
        operator: Operator,
        count: int,
        *,
        tol: float = DEFAULT_TOL,
        skip_zeros: bool = False,
        repeatable: bool = False,
    ) -> Eigenpairs:
        """The `count` smallest eigenpairs, or all if there are fewer, each value right to `tol`.

        The null vectors come first, one for each balanced component from the largest down, unless
        `skip_zeros`. Each vector has length 1, and its first entry of over half the largest size
        is positive. With `repeatable`, the vectors do not depend on what was solved before.
        """
        graph = operator.graph
        count = min(count, graph.n_nodes)
        what = f"{count:,} eigenvectors of {graph.n_nodes:,} nodes"
        require_memory(8 * graph.n_nodes * count, what, "ask for fewer")
        found, balanced = graph.components, np.empty(0, int)
        if operator.singular and not skip_zeros:
            balanced = np.flatnonzero(graph.balance.balanced)[:count]
        nulls = [null_pairs(operator, found.rows_of(run)) for run in _alike(operator, balanced)]
        solved = self._solve(operator, count - len(balanced), tol, None, repeatable)
        return merged([*nulls, *solved], count, graph.n_nodes)

    def _solve(
        self, operator: Operator, count: int, tol: float, among: Bools | None, repeatable: bool
    ) -> list[Solved]:
        """Each component's pairs after its null pair. Small ones share a LAPACK call."""
        check_tol(tol)
        for solver in self._solvers.values():
            if solver.operator is not operator:
                solver.rest()
        found, solved = operator.graph.components, []
        for alike in _alike(operator, np.arange(found.count)):
            size = int(found.sizes[alike[0]])
            if (wanted := min(count, size - operator.is_singular_on(found.rows(alike[0])))) <= 0:
                continue
            stackable = suits_lapack(operator, size, wanted, tol, self.solver_name) and (
                size <= BATCH_ORDER or not repeatable
            )
            for stacked, run in groupby(
                alike,
                lambda one: stackable and (operator, one) not in self._solvers,  # noqa: B023
            ):
                if stacked:
                    solved += self._stacked(operator, list(run), wanted)
                    continue
                for solver in (self.solver(operator, one) for one in run):
                    if among is None or among[solver.rows[0]]:
                        solved.append(
                            (solver.repeatable if repeatable else solver.quickest)(wanted, tol)
                        )
        return solved

    def _stacked(self, operator: Operator, components: list[int], count: int) -> list[Solved]:
        rows = operator.graph.components.rows_of(components)
        size = rows.shape[1]

        def stack(some: slice) -> Solved:
            key = operator, components[some.start], some.stop - some.start
            if key not in self._stacks or self._stacks[key].values.shape[1] < count:
                # The smallest are solved whole anyway.
                kept = size - operator.is_singular_on(rows) if size <= BATCH_ORDER else count
                self._stacks[key] = by_lapack(operator, rows[some], kept)
            return self._stacks[key].first(count)

        return parallel_map(stack, row_chunks(len(rows), max(1, _ENTRIES_A_STACK // size**2)))


def check_tol(tol: object) -> None:
    """Refuse a tolerance that is no number between 0 and 1."""
    if not isinstance(tol, Real) or not 0 < float(tol) < 1:
        raise InputError(Option("tol"), f"{tol!r} is not allowed", "give a number between 0 and 1")


def component_pairs(solver: ComponentSolver, count: int, tol: float) -> Eigenpairs:
    """One component's repeatable pairs, with any null pair, on its own nodes in rising order."""
    operator, rows = solver.operator, solver.rows
    solved = [null_pairs(operator, rows[None])] * solver.singular
    solved.append(solver.repeatable(count - solver.singular, tol))
    if len(rows) < operator.graph.n_nodes:
        solved = [replace(one, rows=rows.searchsorted(one.rows)) for one in solved]
    return merged(solved, count, len(rows))


def component_values(solver: ComponentSolver, count: int, tol: float) -> Floats:
    """The values of `component_pairs` alone."""
    zeros = int(solver.singular)
    return np.append(np.zeros(zeros), solver.repeatable(count - zeros, tol).values[0].clip(0))


def null_pairs(operator: Operator, rows: Ints) -> Solved:
    """The null pair of the component in each row, which is known in closed form."""
    zeros = np.zeros((len(rows), 1))
    return Solved(rows, zeros, operator.smooth_on(rows)[..., None], zeros)


def _alike(operator: Operator, components: Ints) -> list[list[int]]:
    """These components in groups, each of one size and all singular or all not, largest first."""
    keys = -2 * operator.graph.components.sizes[components]
    if operator.singular:
        keys -= operator.graph.balance.balanced[components]
    order = np.argsort(keys, kind="stable")
    firsts = np.unique(keys[order], return_index=True)[1]
    return [run.tolist() for run in np.split(components[order], firsts)[1:]]


def merged(solved: list[Solved], count: int, size: int) -> Eigenpairs:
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
