"""What the workers do with a shard of the adjacency matrix."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy import sparse

from graphspec.graph import sums
from graphspec.linalg.blocks import as_block
from graphspec.linalg.operator import SparseOperator
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import inlined, kernel
from graphspec.runtime.threads import using_threads


@dataclass(frozen=True, eq=False)
class Shard:
    """Consecutive rows of the n × n matrix W, in CSR form. Weights that are all 1 are not kept."""

    rows: slice
    n: int
    indptr: Ints
    indices: Ints
    weights: Floats | None

    def __sizeof__(self) -> int:
        """Dask places, moves and spills data by this size."""
        arrays = self.indptr, self.indices, self.weights
        return sum(array.nbytes for array in arrays if array is not None)

    def matrix(self, dtype: DTypeLike = np.float64, unit: float = 1.0) -> sparse.csr_array:
        """The rows, with their weights in multiples of ``unit``."""
        size = len(self.indices)
        if self.weights is None and unit == 1:
            data = _ones(size.bit_length(), np.dtype(dtype))[:size]
        else:
            weights = 1.0 if self.weights is None else self.weights
            data = np.multiply(weights, 1 / unit, out=np.empty(size, dtype))
        shape = len(self.indptr) - 1, self.n
        return sparse.csr_array((data, self.indices, self.indptr), shape=shape)


@dataclass(frozen=True, eq=False)
class Aligned:
    """Vectors that arrive starting on a cache line, which makes a product three times as fast."""

    vectors: Floats

    def __reduce__(self) -> tuple[Any, ...]:
        return _realigned, (self.vectors,)

    def __sizeof__(self) -> int:
        return self.vectors.nbytes


def on_one_thread(task: Callable[..., Any], *arguments: Any) -> Any:
    """Run a task without our own pool: Dask decides how many run at once."""
    with using_threads(1):
        return task(*arguments)


def product(shard: Shard, sent: Aligned, unit: float) -> Floats:
    """This shard's rows of W @ vectors / unit."""
    return SparseOperator(shard.matrix(sent.vectors.dtype, unit)).product(sent.vectors)


def survey(shard: Shard, inside: Bools) -> tuple[Floats, Ints, float, float]:
    """Among the nodes ``inside``: degrees, numbers of neighbours, and the extreme weights."""
    matrix = _among(shard, inside)
    extremes = matrix.data.min(initial=np.inf), matrix.data.max(initial=0)
    return matrix.sum(axis=1), np.diff(matrix.indptr), *extremes


def weights_between(shard: Shard, labels: Ints, k: int) -> sparse.csr_array:
    """This shard's share of the weights between clusters."""
    return sums.weights_between(shard.matrix(), labels[shard.rows], labels, k)


def edge_energy(shard: Shard, vectors: Floats, inside: Bools) -> Floats:
    """This shard's share of vectorsᵀ L vectors, over the edges among the nodes ``inside``."""
    return sums.edge_energy(_among(shard, inside), vectors, shard.rows.start)


def chosen_rows(shard: Shard, inside: Bools) -> sparse.csr_array:
    """The rows of the nodes ``inside``."""
    return shard.matrix()[inside[shard.rows]]


def reweighted(shard: Shard, function: Callable[[Floats], Floats]) -> Shard:
    """The shard with ``function`` applied to its weights."""
    weights = function(shard.matrix().data)
    return replace(shard, weights=None if (weights == 1).all() else weights)


def forest(shard: Shard, inside: Bools) -> Ints:
    """For each node, the lowest node that this shard's edges among ``inside`` join it to."""
    roots = np.arange(shard.n, dtype=np.int32)
    matrix = shard if inside.all() else _among(shard, inside)
    _unite(matrix.indptr, matrix.indices, shard.rows.start, roots)
    return roots


def joined_forests(first: Ints, *others: Ints) -> Ints:
    """The same for the edges behind several forests together."""
    roots = first.copy()
    for other in others:
        _unite(np.arange(len(roots) + 1, dtype=np.int32), other, 0, roots)
    return roots


def _realigned(vectors: Floats) -> Aligned:
    return Aligned(on_one_thread(as_block, vectors, vectors.dtype))


@lru_cache(maxsize=4)
def _ones(bits: int, dtype: np.dtype) -> Floats:
    """Shared by all unweighted shards, as filling it would add a fifth to each product."""
    return np.ones(2**bits, dtype)


def _among(shard: Shard, inside: Bools) -> sparse.csr_array:
    matrix = shard.matrix()
    if not inside.all():
        matrix = matrix.copy()
        matrix.data *= inside[matrix.indices] & inside[shard.rows].repeat(np.diff(matrix.indptr))
        matrix.eliminate_zeros()
    return matrix


@inlined
def _root(roots: Ints, node: int) -> int:
    while roots[node] != node:
        roots[node] = roots[roots[node]]
        node = roots[node]
    return node


@kernel(always=True)
def _unite(indptr: Ints, indices: Ints, first_row: int, roots: Ints) -> None:
    """Union-find, in which the lower root always wins, so that one last pass flattens it."""
    for row in range(len(indptr) - 1):
        own = _root(roots, first_row + row)
        for entry in range(indptr[row], indptr[row + 1]):
            other = _root(roots, indices[entry])
            if other != own:
                roots[max(own, other)] = min(own, other)
                own = min(own, other)
    for node in range(len(roots)):
        roots[node] = roots[roots[node]]
