"""LOBPCG with each of our approximate inverses."""

from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from graphspec.linalg.blocks import Block, as_block, empty_block, random_block, scale_rows
from graphspec.linalg.operator import SparseOperator
from graphspec.linalg.problem import RESOLUTION, Eigenpairs, Problem, Stalled
from graphspec.linalg.solvers.lobpcg import Preconditioner, lobpcg
from graphspec.linalg.solvers.multigrid import Grid, hierarchy, scaled
from graphspec.linalg.solvers.ritz import final_pairs
from graphspec.runtime.arrays import Floats
from graphspec.runtime.progress import Advance

# A coarse level gives a start if it has this many rows for each vector.
_ROWS_A_VECTOR = 30
_COARSE_TOL = 1e-2
# A coarse level holds the eigenvectors whose values are this far below every diagonal entry.
_RESOLVED = 0.2
# Columns of a coarse start that get a random part, in case the coarse level missed something.
_RANDOM_COLUMNS = 2
_RANDOM_SHARE = 0.03
# The share of a tolerance by which float32 may have overstated it.
_LENIENCE = 1.2

# A matrix that is solved again keeps its coarse levels.
_hierarchies: WeakKeyDictionary[SparseOperator, Grid] = WeakKeyDictionary()


def by_multigrid(
    problem: Problem,
    operator: SparseOperator,
    rng: np.random.Generator,
    advance: Advance,
    *,
    nested: bool,
) -> Eigenpairs:
    """Solve; if `nested`, starting from the vectors of coarser and coarser graphs."""
    if operator not in _hierarchies:
        _hierarchies[operator] = _hierarchy(problem, operator)
    level = _hierarchies[operator]
    values, block = _solve_level(problem, level, rng, advance, nested=nested)
    pairs = final_pairs(problem, [block], rng)
    granted = problem.allowed_error(values)[: problem.count]
    if (
        block.dtype == np.float32
        and (granted > _LENIENCE * problem.allowed_error(pairs.values)).any()
    ):
        # Rounding made a tiny value look larger, and so its tolerance too.
        _, block = lobpcg(problem, as_block(block, np.float64), _inverse(level), rng, advance)
        pairs = final_pairs(problem, [block], rng)
    return pairs


def _hierarchy(problem: Problem, operator: SparseOperator) -> Grid:
    # The levels must not hold the key that they are kept under.
    operator = copy(operator)
    masses = 1 / np.maximum(problem.diagonal, RESOLUTION)
    if problem.diagonal.min() < RESOLUTION:
        # A row that float64 cannot tell from zero would make the inverse overflow.
        raised = sparse.diags_array(np.maximum(RESOLUTION - problem.diagonal, 0))
        operator = SparseOperator(operator.matrix + raised)
    if masses.max() > 1:
        operator = SparseOperator(scaled(operator.matrix, np.sqrt(masses)))
    smooth = problem.smooth / np.sqrt(masses)
    return hierarchy(operator, smooth, masses, problem.singular, mixed_signs=problem.mixed_signs)


def by_factorization(
    problem: Problem,
    operator: SparseOperator,
    block: Block,
    rng: np.random.Generator,
    advance: Advance,
) -> Eigenpairs:
    """Solve with an exact inverse: the last resort, as factors can be large."""
    from scipy.sparse.linalg import splu

    shifted = operator.matrix + RESOLUTION * sparse.eye_array(problem.size)
    factors = splu(
        shifted.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
    )

    def solve(right: Block) -> Block:
        return as_block(factors.solve(right), np.float64)

    _, block = lobpcg(problem, as_block(block, np.float64), solve, rng, advance)
    return final_pairs(problem, [block], rng)


def _solve_level(
    problem: Problem, level: Grid, rng: np.random.Generator, advance: Advance, *, nested: bool
) -> tuple[Floats, Block]:
    has_enough = problem.start is not None and len(problem.start.values) >= problem.count
    block = _coarse_start(problem, level, rng) if nested and not has_enough else None
    block = problem.first_block(rng) if block is None else problem.with_known(block)
    return lobpcg(problem, block, _inverse(level), rng, advance)


def _coarse_start(problem: Problem, level: Grid, rng: np.random.Generator) -> Block | None:
    coarser = level.coarser
    if not (coarser and level.interpolate) or len(coarser.masses) < _ROWS_A_VECTOR * problem.width:
        return None
    roots = np.sqrt(coarser.masses)
    smooth = coarser.smooth * roots
    coarse = replace(
        problem,
        operator=SparseOperator(scaled(coarser.operator.matrix, 1 / roots)),
        diagonal=1 / coarser.masses,
        smooth=smooth / np.linalg.norm(smooth),
        tol=_COARSE_TOL,
        start=None,
    )
    try:
        values, block = _solve_level(coarse, coarser, rng, lambda steps: None, nested=True)
    except Stalled:
        return None
    if values[problem.count - 1] * level.masses.max() > _RESOLVED:
        return None
    block = level.interpolate.product(scale_rows(block, 1 / roots, block))
    scale_rows(block, np.sqrt(level.masses).astype(block.dtype), block)
    block[:, -_RANDOM_COLUMNS:] += _RANDOM_SHARE * random_block(len(block), _RANDOM_COLUMNS, rng)
    return block


def _inverse(level: Grid) -> Preconditioner:
    """The V-cycle as an inverse of the level's eigenproblem, M^-½ A M^-½."""
    scales = np.sqrt(level.masses)
    if (scales == 1).all():
        return level.cycle

    def apply(right: Block) -> Block:
        factors = scales.astype(right.dtype)
        result = level.cycle(
            scale_rows(right, factors, empty_block(len(right), right.shape[1], right.dtype))
        )
        return scale_rows(result, factors, result)

    return apply
