"""The whole spectrum, roughly, without its eigenvectors: the kernel polynomial method.

A random vector has an equal share in every eigenvector. So the Chebyshev moments of a few such
vectors tell how many eigenvalues lie below any value, and across a gap that count stands still.
"""

import math

import numpy as np

from graphspec.linalg.blocks import Block, as_block, random_block
from graphspec.linalg.operator import BlockOperator
from graphspec.linalg.problem import NORM_BOUND
from graphspec.runtime.arrays import Floats, Ints

PROBES = 16
_PRODUCTS = 60
# The count is blurred over about this width.
BLUR = math.pi / (2 * _PRODUCTS)
_GRID = 2000
_LARGEST_MOMENT = 1.01


def count_error(count: Ints) -> Floats:
    """The standard deviation of an estimated count."""
    return np.sqrt(2 * count / PROBES)


def later_values(matrix: BlockOperator, known: Block, rng: np.random.Generator) -> Floats:
    """Estimates of the eigenvalues, all in [0, 2], other than those of the `known` vectors."""
    from graphspec.linalg.solvers.chebyshev import top_of_spectrum  # starts numba

    size, rest = len(known), len(known) - known.shape[1]
    # The tighter the interval, the sharper the count.
    for top in (min(top_of_spectrum(matrix, size, rng), NORM_BOUND), NORM_BOUND):
        with np.errstate(over="ignore", invalid="ignore"):
            moments = _moments(matrix, known, top, rng)
        # No moment exceeds the first, unless an eigenvalue lies above the interval.
        if (np.abs(moments) < _LARGEST_MOMENT).all():
            break
    # Jackson's damping keeps the count from ever falling.
    orders, step = np.arange(1, len(moments)), math.pi / (len(moments) + 1)
    damping = (1 - orders * step / math.pi) * np.cos(orders * step)
    damping += np.sin(orders * step) * step / math.pi / math.tan(step)
    angles = np.linspace(math.pi, 0, _GRID)
    waves = np.sin(angles[:, None] * orders) @ (damping * moments[1:] / orders)
    counts = np.maximum.accumulate(rest * (1 - (angles + 2 * waves) / math.pi))
    return np.interp(np.arange(rest) + 0.5, counts, (1 + np.cos(angles)) * top / 2)


def _moments(matrix: BlockOperator, known: Block, top: float, rng: np.random.Generator) -> Floats:
    """The mean of each Chebyshev polynomial T_j over the eigenvalues, with [0, top] as [-1, 1]."""
    from graphspec.linalg.algebra import column_products, project_out

    previous = random_block(len(known), PROBES, rng)
    project_out(previous, as_block(known, np.float32))
    # The products of T_j v with itself and with its successor give two moments.
    current = matrix.product(previous, (-1, previous), scale=2 / top)
    moments = [column_products(previous, one).sum() for one in (previous, current)]
    for _ in range(_PRODUCTS - 1):
        moments.append(2 * column_products(current, current).sum() - moments[0])
        previous, current = matrix.recur(previous, current, 1, scale=4 / top, shift=-2)
        moments.append(2 * column_products(previous, current).sum() - moments[1])
    return np.array(moments) / moments[0]
