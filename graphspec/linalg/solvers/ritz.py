"""Rayleigh-Ritz: the best approximate eigenpairs that a subspace holds."""

import numpy as np

from graphspec.linalg.algebra import combine, gram, project_out, subtract_scaled
from graphspec.linalg.blocks import (
    LANES,
    Block,
    as_block,
    copy_into,
    random_block,
    side_by_side,
)
from graphspec.linalg.operator import BlockOperator
from graphspec.linalg.problem import Eigenpairs, Problem
from graphspec.runtime.arrays import Floats

# A direction whose squared length is below this power of the rounding error is too noisy to keep.
_NOISE_POWER = 0.7
# Orthonormalising loses accuracy by the ratio of the squared lengths; above this, do it twice.
_WELL_CONDITIONED = 100.0


def whitening(overlaps: Floats, epsilon: float, scales: Floats | None = None) -> Floats:
    """C with Cᵀ · overlaps · C = I, less the directions that rounding has made dependent.

    `scales` are the squared lengths that the rounding is relative to: by default the diagonal.
    """
    lengths = np.sqrt(overlaps.diagonal() if scales is None else scales)
    inverse = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    squares, directions = np.linalg.eigh(overlaps * inverse * inverse[:, None])
    kept = squares > epsilon**_NOISE_POWER * max(squares[-1], 1.0)
    return inverse[:, None] * directions[:, kept] / np.sqrt(squares[kept])


def small_pairs(energies: Floats, basis: Floats) -> tuple[Floats, Floats]:
    """The Ritz values and their coefficients, given Xᵀ A X and the `whitening` of Xᵀ X."""
    values, rotation = np.linalg.eigh(basis.T @ (energies + energies.T) @ basis / 2)
    return values, basis @ rotation


def rayleigh_ritz(
    operator: BlockOperator, block: Block, excluded: Block, rng: np.random.Generator
) -> tuple[Floats, Block]:
    """Overwrite `block` with Ritz vectors X orthogonal to `excluded`; return the values and A X."""
    basis = _near_orthonormal(block, excluded, rng)
    image = operator.product(block)
    values, rotation = small_pairs(gram(block, image), basis)
    combine([block], [rotation], block)
    return values, combine([image], [rotation], image)


def final_pairs(problem: Problem, parts: list[Block], rng: np.random.Generator) -> Eigenpairs:
    """The answer, from blocks whose leading columns span it. Empties `parts`.

    float32 vectors are good enough, but their values need one step in float64.
    """
    room = -(-problem.count // LANES) * LANES - sum(part.shape[1] for part in parts[:-1])
    block = side_by_side([*parts[:-1], parts[-1][:, :room]], np.float64)
    parts.clear()
    values, image = rayleigh_ritz(
        problem.operator, block, as_block(problem.null_space, np.float64), rng
    )
    residuals = subtract_scaled(image, block, values, out=image)
    count = problem.count
    return Eigenpairs(values[:count], block[:, :count], residuals[:count])


def _near_orthonormal(block: Block, excluded: Block, rng: np.random.Generator) -> Floats:
    """Make `block` well conditioned, with random columns for lost ones; return its `whitening`."""
    width = block.shape[1]
    while True:
        project_out(block, excluded)
        overlaps = gram(block, block)
        basis = whitening(overlaps, float(np.finfo(block.dtype).eps))
        rank = basis.shape[1]
        if (
            rank == width
            and overlaps.diagonal() @ (basis**2).max(axis=1) < _WELL_CONDITIONED * width
        ):
            return basis
        combine([block], [np.pad(basis, ((0, 0), (0, width - rank)))], block)
        if rank < width:
            copy_into(block[:, rank:], random_block(len(block), width - rank, rng))
