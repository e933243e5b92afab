"""LAPACK on dense matrices: the eigenpairs of a stack of small ones, and the null space of one."""

import numpy as np
import scipy.linalg
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

from graphspec.runtime.arrays import Floats

# Up to this order one batched call for all pairs beats a call a matrix for some of them.
BATCH_ORDER = 48


def smallest_of_stack(stack: Floats, count: int) -> tuple[Floats, Floats, Floats]:
    """The `count` smallest values, vectors and residuals of each symmetric matrix in `stack`."""
    order = stack.shape[1]
    if order <= BATCH_ORDER or 5 * count > order:
        values, vectors = np.linalg.eigh(stack)
        values, vectors = values[:, :count], vectors[:, :, :count]
    else:
        # Bisection ("evx"), because the default driver can fail on much-repeated eigenvalues.
        solved = [
            scipy.linalg.eigh(one, subset_by_index=(0, count - 1), driver="evx", check_finite=False)
            for one in stack
        ]
        values, vectors = (np.stack(part) for part in zip(*solved, strict=True))
    return values, vectors, np.linalg.norm(stack @ vectors - vectors * values[:, None], axis=1)


# The next eigenvalue is only reported, to two digits.
_ROUGH_TOL = 1e-3


def near_null_space(matrix: Floats, pivot: float) -> tuple[Floats, float]:
    """An orthonormal basis of what is left at pivots below `pivot`, and the next eigenvalue.

    An eigenvalue λ shows as a pivot of up to about λ times the order. `matrix`, which must
    not be zero, is overwritten.
    """
    size = len(matrix)
    factor, order, rank, _ = linalg.lapack.dpstrf(matrix.T, tol=pivot, overwrite_a=True)
    kept, free = order[:rank] - 1, order[rank:] - 1
    upper = np.asfortranarray(factor[:rank, :rank])

    def solve(right: Floats, transposed: bool = False) -> Floats:
        return linalg.solve_triangular(upper, right, int(transposed), check_finite=False)

    basis = np.zeros((size, size - rank))
    basis[kept], basis[free] = -solve(factor[:rank, rank:]), np.eye(size - rank)
    basis = np.linalg.qr(basis).Q

    def pseudo_inverse(vector: Floats) -> Floats:
        result = np.zeros(size)
        result[kept] = solve(solve((vector - basis @ (vector @ basis))[kept], transposed=True))
        return result - basis @ (result @ basis)

    inverse = LinearOperator((size, size), pseudo_inverse, dtype=np.float64)
    start = np.random.default_rng(0).random(size)
    (largest,) = eigsh(inverse, 1, v0=start, tol=_ROUGH_TOL, return_eigenvectors=False)
    return basis, float(1 / largest)
