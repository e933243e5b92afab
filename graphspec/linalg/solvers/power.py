"""The power method on a block of vectors, as the textbooks give it."""

import numpy as np

from graphspec.linalg.algebra import subtract_scaled
from graphspec.linalg.blocks import as_block
from graphspec.linalg.problem import Eigenpairs, Problem, Stalled
from graphspec.linalg.solvers.ritz import final_pairs, rayleigh_ritz
from graphspec.runtime.progress import Advance

_STEPS_A_ROUND = 8
_MOST_ROUNDS = 2500


def power_iteration(problem: Problem, rng: np.random.Generator, advance: Advance) -> Eigenpairs:
    """Multiply by I - A/2 until the residuals prove the values, or raise Stalled.

    That matrix has no negative eigenvalue, so the -1 of a bipartite graph cannot win.
    """
    operator = problem.operator
    block, null_space = (
        as_block(problem.first_block(rng), np.float64),
        as_block(problem.null_space, np.float64),
    )
    for _ in range(_MOST_ROUNDS):
        values, spare = rayleigh_ritz(operator, block, null_space, rng)
        residuals = subtract_scaled(spare, block, values, out=spare)
        if (residuals <= problem.allowed_error(values))[: problem.count].all():
            return final_pairs(problem, [block], rng)
        for _ in range(_STEPS_A_ROUND):
            block, spare = operator.product(block, (1, block), scale=-0.5, out=spare), block
        advance(_STEPS_A_ROUND)
    raise Stalled(block)
