"""Structural balance: whether a component falls into two camps, friends within and foes between."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphspec.graph.components import Components
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Balance:
    """The camps of a graph. Without negative weights, each component is balanced as one camp.

    Attributes:
        camps: 1 or -1 for each node. In an unbalanced component they suit a spanning tree only.
        balanced: For each component, whether every edge agrees with the camps.
    """

    camps: Floats
    balanced: Bools

    @property
    def count(self) -> int:
        """The number of balanced components, which is the multiplicity of the eigenvalue 0."""
        return int(self.balanced.sum())


def find_balance(adjacency: sparse.csr_array, components: Components) -> Balance:
    """Search each component, putting a friend in a node's own camp and a foe in the other."""
    n = adjacency.shape[0]
    camps, balanced = np.zeros(n), np.ones(components.count, dtype=bool)
    edges = adjacency.indptr, adjacency.indices, adjacency.data
    _spread_camps(*edges, components.labels, np.empty(n, np.int64), camps, balanced)
    return Balance(camps, balanced)


@kernel
def _spread_camps(
    indptr: Ints,
    indices: Ints,
    weights: Floats,
    components: Ints,
    queue: Ints,
    camps: Floats,
    balanced: Bools,
) -> None:
    for root in range(len(camps)):
        if camps[root]:
            continue
        camps[root], queue[0], head, tail = 1.0, root, 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for entry in range(indptr[node], indptr[node + 1]):
                other = indices[entry]
                due = camps[node] if weights[entry] > 0 else -camps[node]
                if camps[other] == 0:
                    camps[other], queue[tail] = due, other
                    tail += 1
                elif camps[other] != due:
                    balanced[components[root]] = False
