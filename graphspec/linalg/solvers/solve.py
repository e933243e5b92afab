"""The choice of an iterative method, and of the next one when it stalls."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from graphspec.linalg.operator import SparseOperator
from graphspec.linalg.problem import Eigenpairs, Problem, Stalled
from graphspec.linalg.solvers.chebyshev import filtered_iteration
from graphspec.linalg.solvers.power import power_iteration
from graphspec.linalg.solvers.preconditioned import by_factorization, by_multigrid
from graphspec.runtime.errors import ConvergenceError
from graphspec.runtime.messages import Option
from graphspec.runtime.progress import Advance, stage

# Products that the filter may spend where multigrid could take over, and where nothing can.
_PATIENCE = 1500
_LAST_PATIENCE = 100_000
# The filter needs about this many products, times depth / √width.
_PRODUCTS_A_LEVEL = 14
# Multigrid costs about as much as this many products, and this many more rows of one.
_MULTIGRID_PRODUCTS = 300
_MULTIGRID_ROWS = 5e6
# A diagonal whose largest entry is this many times its median stretches the filter's interval.
_HUBS = 12
# One entry this far below zero takes the top of the spectrum close to its bound.
_HEAVY_LINK = 0.6


def solve(problem: Problem, rng: np.random.Generator, *, power: bool = False) -> Eigenpairs:
    """The smallest eigenpairs of `problem`, converged, or a ConvergenceError."""
    with stage("Solving for eigenvalues") as advance:
        try:
            if power:
                return power_iteration(problem, rng, advance)
            return _solve(problem, rng, advance)
        except Stalled:
            remedy = ("loosen ", Option("tol"), ", or ask for fewer values")
            raise ConvergenceError(
                f"a component of {problem.size:,} nodes",
                f"its {problem.count} smallest eigenvalues did not reach a relative error of "
                f"{problem.tol:g}",
                ("use ", Option("solver", "auto")) if power else remedy,
            ) from None


def _solve(problem: Problem, rng: np.random.Generator, advance: Advance) -> Eigenpairs:
    operator = problem.operator
    if not isinstance(operator, SparseOperator):
        return filtered_iteration(problem, rng, advance, patience=_LAST_PATIENCE, tighten=True)
    products = _PRODUCTS_A_LEVEL * operator.depth / problem.width**0.5
    deep = problem.singular and products > _MULTIGRID_PRODUCTS + _MULTIGRID_ROWS / problem.size
    gave_up = problem.start is not None and problem.start.preconditioned
    if not (deep or gave_up) and _HUBS * np.median(problem.diagonal) > 1:
        tighten = operator.matrix.data.min() > -_HEAVY_LINK
        with suppress(Stalled):
            return filtered_iteration(problem, rng, advance, patience=_PATIENCE, tighten=tighten)
    try:
        pairs = by_multigrid(problem, operator, rng, advance, nested=deep)
    except Stalled as stalled:
        pairs = by_factorization(problem, operator, stalled.block, rng, advance)
    return replace(pairs, preconditioned=True)
