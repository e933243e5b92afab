"""LOBPCG (Knyazev), for spectra that no polynomial separates: meshes, chains and hubs."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from graphspec.linalg.algebra import column_products, combine, gram, project_out, subtract_scaled
from graphspec.linalg.blocks import Block, as_block, empty_block
from graphspec.linalg.operator import BlockOperator
from graphspec.linalg.problem import Problem, Stalled
from graphspec.linalg.solvers.ritz import rayleigh_ritz, small_pairs, whitening
from graphspec.runtime.arrays import Floats
from graphspec.runtime.progress import Advance

# An approximate inverse of the matrix. It leaves its argument as it is.
Preconditioner = Callable[[Block], Block]

# Errors are estimated, not bounded, so they must be this far inside the tolerance.
_SAFETY = 2.0
# Where an eigenvalue repeats beyond the block, the Ritz values show no gap; assume this one.
_LEAST_GAP = 0.01
# The least share of a value's last fall that is taken to remain as error.
_LEFT_AFTER_FALL = 0.05
# No float32 vector has a value closer to the truth than this share of a typical diagonal entry.
_FLOAT32_ERROR = 3e-12
# Steps within which the error must halve.
_FLOAT32_PATIENCE = 10
_PATIENCE = 20
# Rounding errors may grow by this factor before we start from the vectors again.
_MOST_DRIFT = 100.0


def lobpcg(
    problem: Problem,
    block: Block,
    precondition: Preconditioner,
    rng: np.random.Generator,
    advance: Advance,
) -> tuple[Floats, Block]:
    """Ritz values and vectors, of which the first `count` have converged; or raise Stalled."""
    if block.dtype == np.float32:
        try:
            return _iterate(problem, block, precondition, rng, advance)
        except Stalled as stalled:
            block = as_block(stalled.block, np.float64)
    return _iterate(problem, block, precondition, rng, advance)


def _iterate(
    problem: Problem,
    block: Block,
    precondition: Preconditioner,
    rng: np.random.Generator,
    advance: Advance,
) -> tuple[Floats, Block]:
    count, single = problem.count, block.dtype == np.float32
    null_space = as_block(problem.null_space, block.dtype)
    values, image = rayleigh_ritz(problem.operator, block, null_space, rng)
    search = _SearchSpace(
        problem.operator, null_space, [block], [image], np.eye(len(values)), np.diag(values)
    )
    residual = empty_block(len(block), len(values), block.dtype)
    falls, excesses = np.zeros_like(values), []
    patience = _FLOAT32_PATIENCE if single else _PATIENCE
    while True:
        allowed = problem.allowed_error(values)
        if single and allowed[0] < _FLOAT32_ERROR * problem.diagonal.mean():
            raise Stalled(block)
        lengths = subtract_scaled(image, block, values, out=residual)
        correction = precondition(residual)
        # rᵀA⁻¹r is the error in a value, times the relative gap to what the block leaves out.
        gaps = np.maximum(1 - values / max(values[-1], 1e-300), _LEAST_GAP)
        errors = _SAFETY * np.abs(column_products(residual, correction)) / gaps
        errors = np.minimum(
            np.maximum(errors, falls * _LEFT_AFTER_FALL), np.minimum(lengths, values)
        )
        excesses.append((errors / allowed)[:count].max())
        if excesses[-1] <= 1:
            return values, block
        if min(excesses[-patience:]) > min(excesses[:-patience], default=np.inf) / 2:
            raise Stalled(block)
        if not single:
            # Tiny eigenvalues make the corrections nearly parallel to their vectors.
            project_out(correction, block)
        search.extend(correction, residual)
        del correction
        improved, residual = search.step()
        falls, values = np.abs(values - improved), improved
        advance(1)


@dataclass
class _SearchSpace:
    """The Ritz vectors, the last step if any, and then the corrections.

    `images` are their products with the matrix, `overlaps` the inner products of the bases with
    each other, and `energies` those with the images. All three are carried from step to step, which
    magnifies their rounding errors by about `drift`.
    """

    operator: BlockOperator
    null_space: Block
    bases: list[Block]
    images: list[Block]
    overlaps: Floats
    energies: Floats
    drift: float = 1.0

    def extend(self, basis: Block, image: Block) -> None:
        """Add `basis`, whose image overwrites `image`."""
        project_out(basis, self.null_space)
        self.operator.product(basis, out=image)
        self.bases.append(basis)
        self.images.append(image)
        self.overlaps = _bordered(self.overlaps, [gram(one, basis) for one in self.bases])
        self.energies = _bordered(self.energies, [gram(one, image) for one in self.bases])

    def step(self) -> tuple[Floats, Block]:
        """Move to the best vectors in the space. Returns their values, and a block to reuse."""
        block = self.bases[0]
        width, overlaps = block.shape[1], self.overlaps
        # Only the new directions are whitened, so that dropping some cannot spoil the old vectors.
        old, new = np.hsplit(np.eye(len(overlaps)), [width])
        old = old @ whitening(overlaps[:width, :width], 0.0)
        new -= old @ (old.T @ overlaps[:, width:])
        epsilon = float(np.finfo(block.dtype).eps)
        new = new @ whitening(new.T @ overlaps @ new, epsilon, overlaps.diagonal()[width:])
        _, mix = small_pairs(self.energies, np.hstack([old, new]))
        kept, *moved = np.split(mix[:, :width], len(self.bases))
        for blocks in (self.bases, self.images):
            combine(blocks[1:], moved, blocks[1])
            combine(blocks[:1], [kept], blocks[0], base=blocks[1])
        spare = (
            self.images[2] if len(self.images) > 2 else empty_block(len(block), width, block.dtype)
        )
        del self.bases[2:], self.images[2:]
        change = np.hstack([mix[:, :width], np.vstack([0 * kept, *moved])])
        self.overlaps = change.T @ overlaps @ change
        self.energies = change.T @ self.energies @ change
        self.drift *= (
            overlaps.diagonal() @ change**2 / self.overlaps.diagonal().clip(1e-300)
        ).max()
        if self.drift > _MOST_DRIFT:
            self._refresh()
        return (self.energies.diagonal()[:width] / self.overlaps.diagonal()[:width]), spare

    def _refresh(self) -> None:
        """Compute the images and inner products from the bases again."""
        (block, step), (image, step_image) = self.bases, self.images
        project_out(block, self.null_space)
        self.operator.product(block, out=image)
        self.bases, self.images, self.drift = [block], [image], 1.0
        self.overlaps, self.energies = gram(block, block), gram(block, image)
        self.extend(step, step_image)


def _bordered(matrix: Floats, border: list[Floats]) -> Floats:
    """A symmetric matrix with more columns, given from top to bottom, and their mirror image."""
    side = np.vstack(border[:-1])
    return np.block([[matrix, side], [side.T, border[-1]]])
