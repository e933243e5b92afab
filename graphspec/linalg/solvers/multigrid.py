"""Smoothed-aggregation multigrid (Vaněk, Mandel and Brezina): an approximate inverse.

Every level is scaled to a unit diagonal, so that its spectrum lies in about [0, 2] however
widely the weights range, and float32 is enough for all but the longest graphs.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphspec.linalg.blocks import Block
from graphspec.linalg.operator import BlockOperator, SparseOperator
from graphspec.linalg.problem import RESOLUTION
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel

_COARSEST = 150
# The smoother damps the eigenvectors with values above this share of the largest.
_SMOOTHED_SHARE = 0.15
_DAMPING = 0.7
# Smoothing the interpolation fills the coarse matrix unless groups have few neighbouring groups.
# It is done if each sparse product takes at most this many steps for an entry of the matrix.
_FILL = 10
_LEAST_SHRINKAGE = 0.8
# Keeps the squares of the near-null vector from underflowing.
_FAINTEST = 1e-120


def scaled(matrix: sparse.csr_array, scales: Floats) -> sparse.csr_array:
    """diag(scales) · matrix · diag(scales)."""
    data = matrix.data * scales[matrix.indices]
    data *= scales.repeat(np.diff(matrix.indptr))
    return sparse.csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def relax(operator: BlockOperator, right: Block, bottom: float, top: float, degree: int) -> Block:
    """Chebyshev's approximation to A⁻¹ · right on [bottom, top], in `degree` products."""
    angles = np.pi * (np.arange(degree + 1) + 0.5) / (degree + 1)
    steps = 1 / ((top + bottom) / 2 + (top - bottom) / 2 * np.cos(angles))
    first, second = steps[:2]
    guess = operator.product(right, (first + second, right), scale=-first * second)
    spare = None
    for step in steps[2:]:
        spare, guess = (
            guess,
            operator.product(guess, (1, guess), (step, right), scale=-step, out=spare),
        )
    return guess


@dataclass(frozen=True, eq=False)
class Grid:
    """A matrix with unit diagonal, and the way to the next coarser one.

    Attributes:
        operator: The matrix A.
        smooth: Its near-null vector.
        masses: The diagonal M for which A x = λ M x approximates the original eigenproblem.
        top: A bound on the eigenvalues of A.
    """

    operator: SparseOperator
    smooth: Floats
    masses: Floats
    top: float
    interpolate: SparseOperator | None = None
    restrict: SparseOperator | None = None
    coarser: Grid | None = None
    inverse: Floats | None = None

    def cycle(self, right: Block) -> Block:
        """One V-cycle: about A⁻¹ · right."""
        if self.inverse is not None:
            return np.matmul(self.inverse, right, out=np.empty_like(right))
        product, bottom = self.operator.product, _SMOOTHED_SHARE * self.top
        guess = relax(self.operator, right, bottom, self.top, 1)
        if not (self.coarser and self.restrict and self.interpolate):
            return guess
        spare = product(guess, (1, right), scale=-1)
        coarse = self.coarser.cycle(self.restrict.product(spare))
        self.interpolate.product(coarse, (1, guess), out=guess)
        step = 2 / (self.top + 2 * bottom)
        return product(guess, (1, guess), (step, right), scale=-step, out=spare)


def hierarchy(
    operator: SparseOperator,
    smooth: Floats,
    masses: Floats,
    singular: bool,
    top: float = 2.0,
    *,
    mixed_signs: bool = False,
) -> Grid:
    """The levels below a matrix with unit diagonal, whose eigenvalues are at most `top`."""
    matrix, size = operator.matrix, len(smooth)
    if size <= _COARSEST:
        return Grid(operator, smooth, masses, top, inverse=_inverse(matrix, smooth, singular))
    smooth = np.maximum(smooth, _FAINTEST * smooth.max())
    groups, signs = _oriented_groups(matrix, smooth, mixed_signs=mixed_signs)
    count = int(groups.max()) + 1
    if count == 1 or count > _LEAST_SHRINKAGE * size:
        return Grid(operator, smooth, masses, top)
    starts = np.arange(size + 1, dtype=groups.dtype)
    interpolate = sparse.csr_array((smooth * signs, groups, starts), shape=(size, count))
    image = matrix @ interpolate
    affordable = _FILL * matrix.nnz
    if _row_lengths(matrix) @ _row_lengths(image) < affordable:
        smoothed = interpolate - _DAMPING * 2 / top * image
        its_image = matrix @ smoothed
        if _row_lengths(smoothed) @ _row_lengths(its_image) < affordable:
            interpolate, image = smoothed, its_image
    restrict = interpolate.T.tocsr()
    volumes = np.bincount(groups, masses * smooth**2)
    # The shift outweighs the rounding left of a group that is as good as disconnected.
    coarse = restrict @ image + sparse.diags_array(RESOLUTION * volumes)
    # The coarse near-null vector is all ones before the diagonal is scaled.
    roots = np.sqrt(coarse.diagonal())
    coarse = scaled(coarse, 1 / roots)
    interpolate.data /= roots[interpolate.indices]
    restrict.data /= roots.repeat(np.diff(restrict.indptr))
    coarse_masses = volumes / roots**2
    bound = max(float((abs(coarse) @ roots / roots).max()), 1.0)
    coarser = hierarchy(
        SparseOperator(coarse), roots, coarse_masses, singular, bound, mixed_signs=mixed_signs
    )
    transfers = SparseOperator(interpolate), SparseOperator(restrict)
    return Grid(operator, smooth, masses, top, *transfers, coarser)


def _row_lengths(matrix: sparse.csr_array) -> Floats:
    return np.diff(matrix.indptr).astype(np.float64)


def _inverse(matrix: sparse.csr_array, smooth: Floats, singular: bool) -> Floats:
    """The dense inverse, finite on the null vector and on what rounding cannot tell from it."""
    dense = matrix.toarray()
    if singular:
        dense += np.outer(smooth, smooth) / (smooth @ smooth)
    values, vectors = np.linalg.eigh(dense)
    return vectors / np.maximum(values, 1e-12) @ vectors.T


# A link is strong for a row if it has this share of the weight of that row's heaviest link.
_STRONG = 0.25


def aggregate(matrix: sparse.csr_array, smooth: Floats) -> Ints:
    """Each row's group, numbered from 0. No group spans a weak link."""
    return _oriented_groups(matrix, smooth, mixed_signs=False)[0]


def _oriented_groups(
    matrix: sparse.csr_array, smooth: Floats, *, mixed_signs: bool
) -> tuple[Ints, Floats]:
    """The groups of `aggregate`, and each row's sign in its group.

    With `mixed_signs` a positive entry is a link too, across which a smooth vector changes sign.
    """
    groups, signs = np.full(len(smooth), -1, np.int32), np.ones(len(smooth))
    indptr, indices = matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32, copy=False)
    links = matrix.data
    if mixed_signs:
        on_diagonal = indices == np.arange(len(smooth)).repeat(np.diff(indptr))
        links = np.where(on_diagonal, 0, -np.abs(links))
    _aggregate(indptr, indices, links, matrix.data, smooth, np.zeros(len(smooth)), groups, signs)
    return groups, signs


@kernel(always=True)
def _aggregate(
    indptr: Ints,
    indices: Ints,
    data: Floats,
    signed: Floats,
    smooth: Floats,
    strong: Floats,
    groups: Ints,
    signs: Floats,
) -> None:
    """A link's weight is -a_ij · smooth_i · smooth_j, which undoes any scaling of the matrix."""
    size = len(smooth)
    for row in range(size):
        heaviest = 0.0
        for entry in range(indptr[row], indptr[row + 1]):
            heaviest = max(heaviest, -data[entry] * smooth[indices[entry]])
        strong[row] = max(_STRONG * heaviest * smooth[row], 1e-300)
    # A row founds a group with the rows to which its link is strong at both ends, if all are free.
    count = 0
    for row in range(size):
        if groups[row] >= 0:
            continue
        members = 0
        for entry in range(indptr[row], indptr[row + 1]):
            other = indices[entry]
            if -data[entry] * smooth[row] * smooth[other] >= max(strong[row], strong[other]):
                if groups[other] >= 0:
                    members = 0
                    break
                members += 1
        if members:
            groups[row] = count
            for entry in range(indptr[row], indptr[row + 1]):
                other = indices[entry]
                if -data[entry] * smooth[row] * smooth[other] >= max(strong[row], strong[other]):
                    groups[other], signs[other] = count, -np.sign(signed[entry])
            count += 1
    # The others join a founded group. They stay marked so that none joins through them.
    for row in range(size):
        if groups[row] == -1:
            heaviest = strong[row]
            for entry in range(indptr[row], indptr[row + 1]):
                other = indices[entry]
                weight = -data[entry] * smooth[row] * smooth[other]
                if weight >= heaviest and groups[other] >= 0:
                    heaviest, groups[row] = weight, -2 - groups[other]
                    signs[row] = -np.sign(signed[entry]) * signs[other]
    for row in range(size):
        if groups[row] == -1:
            groups[row] = count
            count += 1
        elif groups[row] < 0:
            groups[row] = -2 - groups[row]
