"""What an eigensolver is asked for, and what it returns."""

from dataclasses import dataclass

import numpy as np

from graphspec.linalg.blocks import Block, padded, random_block
from graphspec.linalg.operator import BlockOperator
from graphspec.runtime.arrays import Floats


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """Rising eigenvalues λ, their eigenvectors v as columns, and the residuals ‖A v - λ v‖."""

    values: Floats
    vectors: Floats
    residuals: Floats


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
        operator: The matrix. No entry off its diagonal is positive, and none on it exceeds 1.
        diagonal: Its diagonal.
        smooth: A positive unit vector that the matrix sends to zero, or nearly.
        singular: Whether `smooth` is an exact null vector. If so, it is left out of the answer.
        count: The number of pairs wanted.
        tol: The relative error allowed in each value.
        subspace: Whether only the span of the vectors matters. Errors are then relative to the
            first value that is not wanted.
    """

    operator: BlockOperator
    diagonal: Floats
    smooth: Floats
    singular: bool
    count: int
    tol: float
    subspace: bool = False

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

    def random_start(self, rng: np.random.Generator) -> Block:
        """A float32 block to iterate on."""
        block = random_block(self.size, self.width, rng)
        if not self.singular:
            block[:, 0] = self.smooth
        return block

    def allowed_error(self, values: Floats, locked: int = 0) -> Floats:
        """How far each Ritz value may lie from the truth, `locked` smaller ones being left out."""
        if self.subspace:
            values = np.full_like(values, values[: self.count - locked + 1][-1])
        return np.maximum(self.tol * values, RESOLUTION)


class Stalled(Exception):
    """A method gave up. `block` is the best basis that it found, a start for the next one."""

    def __init__(self, block: Block) -> None:
        super().__init__()
        self.block = block
