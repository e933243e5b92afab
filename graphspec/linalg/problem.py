"""What an eigensolver is asked for, and what it returns."""

from dataclasses import dataclass

import numpy as np

from graphspec.linalg.blocks import Block, copy_into, padded, random_block
from graphspec.linalg.operator import BlockOperator
from graphspec.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Rising eigenvalues λ, their eigenvectors v as columns, and the residuals ‖A v - λ v‖.

    The other attributes let a later solve go on from here.

    Attributes:
        spare: The vectors that were iterated on beside the wanted ones, if they were kept.
        products: How many block products the polynomial filter spent.
        preconditioned: Whether the filter was passed over, or gave up.
    """

    values: Floats
    vectors: Floats
    residuals: Floats
    spare: Block | None = None
    products: int = 0
    preconditioned: bool = False

    def first(self, count: int) -> "Eigenpairs":
        """The `count` smallest."""
        return Eigenpairs(self.values[:count], self.vectors[:, :count], self.residuals[:count])


# No matrix here has a larger eigenvalue.
NORM_BOUND = 2.0
# float64 places no eigenvalue more finely than this fraction of the largest.
RESOLUTION = 1e-14
# Spare columns set the gap on which convergence depends, and keep an eigenvector that the
# random start happens to miss from being skipped.
_LEAST_SPARE = 4
_SPARE_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class Problem:
    """The smallest eigenpairs of an irreducible positive semidefinite matrix, scaled to norm ≤ 2.

    Attributes:
        operator: The matrix. No entry on its diagonal exceeds 1.
        diagonal: Its diagonal.
        smooth: A positive unit vector that the matrix sends to zero, or nearly.
        singular: Whether `smooth` is an exact null vector. If so, it is left out of the answer.
        count: The number of pairs wanted.
        tol: The relative error allowed in each value.
        draft: Whether float32 vectors will do, with their spare ones for a later solve.
        start: The answer to an earlier problem on this matrix, to go on from.
        mixed_signs: Whether entries off the diagonal may be positive. `smooth` then suits the
            matrix in which they are negated.
    """

    operator: BlockOperator
    diagonal: Floats
    smooth: Floats
    singular: bool
    count: int
    tol: float
    draft: bool = False
    start: Eigenpairs | None = None
    mixed_signs: bool = False

    @property
    def size(self) -> int:
        """The order of the matrix."""
        return len(self.smooth)

    @property
    def null_space(self) -> Block:
        """One column or none."""
        return self.smooth[:, None][:, : int(self.singular)]

    @property
    def width(self) -> int:
        """The number of vectors to iterate on."""
        wanted = self.count + max(_LEAST_SPARE, int(_SPARE_SHARE * self.count))
        return min(padded(wanted), self.size - self.singular)

    @property
    def known(self) -> list[Block]:
        """The blocks of vectors at hand, in rising order."""
        both = (self.start.vectors, self.start.spare) if self.start else ()
        return [block for block in both if block is not None]

    def first_block(self, rng: np.random.Generator) -> Block:
        """A float32 block to iterate on: the vectors at hand, then random ones."""
        block = random_block(self.size, self.width, rng)
        if not self.singular:
            block[:, 0] = self.smooth
        return self.with_known(block)

    def with_known(self, block: Block) -> Block:
        """Overwrite the first columns of `block` with the vectors at hand."""
        free = block
        for known in self.known:
            taken = min(known.shape[1], free.shape[1])
            copy_into(free[:, :taken], known[:, :taken])
            free = free[:, taken:]
        return block

    def allowed_error(self, values: Floats) -> Floats:
        """How far each Ritz value may lie from the truth."""
        return np.maximum(self.tol * values, RESOLUTION)


class Stalled(Exception):
    """A method gave up. `block` is the best basis that it found, a start for the next one."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.block = block
