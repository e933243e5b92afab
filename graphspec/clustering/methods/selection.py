"""A graph's components: which of them are clustered, and how they share k clusters."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphspec.clustering.methods.textbook import Method, Part
from graphspec.graph.graph import Graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import counted
from graphspec.spectral.spectra import smallest_eigenpairs

# A component with under this share of the largest one's nodes is a crumb, not a group.
SMALL_SHARE = 0.02
# When k is chosen, only this many of the largest components are searched for inner clusters.
SPLIT_COMPONENTS = 256


@dataclass(frozen=True, eq=False)
class Selection:
    """The components that are clustered, numbered by falling size.

    Attributes:
        whole: The caller's graph.
        graph: Its subgraph on the selected nodes.
        kept: Which nodes of the whole graph are selected.
        labels: The component of each selected node.
        sizes: The sizes of the selected components.
        left_out: How many components were set aside.
    """

    whole: Graph
    graph: Graph
    kept: Bools
    labels: Ints
    sizes: Ints
    left_out: int

    @property
    def count(self) -> int:
        """The number of selected components."""
        return len(self.sizes)

    @property
    def notes(self) -> tuple[str, ...]:
        """What was set aside."""
        if not self.left_out:
            return ()
        nodes = counted(self.whole.n_nodes - self.graph.n_nodes, "node")
        return (
            f"Left {nodes} unassigned, in {counted(self.left_out, 'component')} under "
            f"{SMALL_SHARE:.0%} of the largest one's size; --keep-small (keep_small=True) "
            "clusters them too.",
        )

    def spread(self, values: NDArray[Any], fill: float) -> NDArray[Any]:
        """Give each node of the whole graph its row of `values`, or `fill` if it was set aside."""
        if not self.left_out:
            return values
        spread = np.full((len(self.kept), *values.shape[1:]), fill, dtype=values.dtype)
        spread[self.kept] = values
        return spread


def select_components(graph: Graph, *, keep_small: bool, k: int | None = None) -> Selection:
    """Set the small components aside, unless they are wanted or k clusters need their nodes."""
    found = graph.components
    count = int((found.sizes >= SMALL_SHARE * found.sizes[0]).sum())
    if keep_small or (k is not None and k > found.sizes[:count].sum()):
        count = found.count
    kept = found.labels < count
    selected = graph if count == found.count else graph.subgraph(kept)
    left_out = found.count - count
    return Selection(graph, selected, kept, found.labels[kept], found.sizes[:count], left_out)


class Pieces:
    """A method's eigenpairs on each selected component, solved again only to get more of them.

    With a `limit`, only that many of the largest components are solved, and so can be split.
    """

    def __init__(
        self, selection: Selection, method: Method, *, seed: int, solver: str, limit: int | None
    ) -> None:
        self._selection, self._method = selection, method
        self._seed, self._solver = seed, solver
        self._sizes = selection.sizes[selection.sizes > 1][:limit]
        self._prepared: list[tuple[Ints, Graph]] = []
        self._cuts = 0
        self.solved: list[tuple[Ints, Part]] = []

    @property
    def parts(self) -> list[Part]:
        """The components solved so far, largest first."""
        return [part for _, part in self.solved]

    @property
    def most_clusters(self) -> int:
        """The largest k that these components allow."""
        return self._selection.count + int((self._sizes - 1).sum())

    def solve(self, cuts: int) -> None:
        """Have enough eigenpairs for `cuts` more clusters than there are components."""
        if cuts <= self._cuts:
            return
        self._cuts, method = cuts, self._method
        self._prepared = self._prepared or list(self._prepare())
        earlier, self.solved = self.solved, []
        for index, (rows, graph) in enumerate(self._prepared):
            count = min(method.pairs_needed(graph, 1 + cuts), len(rows))
            if earlier and len(earlier[index][1].pairs.values) >= count:
                self.solved.append(earlier[index])
            else:
                pairs = method.solve(graph, count, seed=self._seed, solver=self._solver)
                self.solved.append((rows, Part(graph, pairs)))

    def values(self, cuts: int) -> Floats:
        """A 0 for each component, then the `cuts` smallest of all their other eigenvalues."""
        return np.concatenate([np.zeros(self._selection.count), self._smallest(cuts)[0]])

    def shares(self, k: int) -> list[tuple[Ints, Part, int]]:
        """Give a component one cluster, and another for each of the k smallest values it holds."""
        owners = self._smallest(k - self._selection.count)[1]
        shares = 1 + np.bincount(owners, minlength=len(self.solved))
        return [(*piece, int(share)) for piece, share in zip(self.solved, shares, strict=True)]

    def embedding(self, k: int, *, literal: bool) -> tuple[Floats, Floats]:
        """The eigenvalues and coordinates for k clusters; each component has its own columns."""
        selection, method = self._selection, self._method
        graph = selection.graph
        require_memory(
            8 * graph.n_nodes * k, f"an embedding in {k:,} dimensions", "use a smaller k"
        )
        if selection.count == 1 < k:
            _, part, _ = self.shares(k)[0]
            rows = method.rows(part.graph, part.pairs, k)
            return part.pairs.values[: rows.shape[1]], rows
        nulls = smallest_eigenpairs(graph, min(k, selection.count), laplacian=method.laplacian)
        if literal or k <= selection.count:
            pairs = self._joined(nulls, k)
            return pairs.values, method.rows(graph, pairs, k) if literal else pairs.vectors
        return self._side_by_side(k)

    def _prepare(self) -> Iterator[tuple[Ints, Graph]]:
        selection = self._selection
        order = np.argsort(selection.labels, kind="stable")
        for end, size in zip(np.cumsum(self._sizes), self._sizes, strict=True):
            rows = order[end - size : end]
            yield rows, self._method.prepare(selection.graph.subgraph(rows))

    def _smallest(self, cuts: int) -> tuple[Floats, Ints]:
        """The smallest values after each component's first, and the component of each."""
        self.solve(cuts)
        values = [part.pairs.values[1:] for _, part in self.solved]
        owners = np.repeat(np.arange(len(values)), list(map(len, values)))
        merged = np.concatenate([np.empty(0), *values])
        order = np.argsort(merged, kind="stable")[: max(cuts, 0)]
        return merged[order], owners[order]

    def _joined(self, nulls: Eigenpairs, k: int) -> Eigenpairs:
        """The k smallest eigenpairs of the whole Laplacian."""
        zeros = len(nulls.values)
        values, owners = self._smallest(k - zeros)
        vectors, residuals = np.zeros((len(nulls.vectors), k)), np.zeros(k)
        vectors[:, :zeros] = nulls.vectors
        for owner in np.unique(owners):
            (rows, part), columns = self.solved[owner], zeros + np.flatnonzero(owners == owner)
            vectors[np.ix_(rows, columns)] = part.pairs.vectors[:, 1 : 1 + len(columns)]
            residuals[columns] = part.pairs.residuals[1 : 1 + len(columns)]
        return Eigenpairs(np.concatenate([nulls.values, values]), vectors, residuals)

    def _side_by_side(self, k: int) -> tuple[Floats, Floats]:
        """One column for each whole component, then the embedding of each one that is split."""
        labels = self._selection.labels
        whole = np.ones(self._selection.count, dtype=bool)
        values, blocks = [], []
        for component, (rows, part, share) in enumerate(self.shares(k)):
            if share > 1:
                whole[component] = False
                inner = self._method.rows(part.graph, part.pairs, share)
                blocks.append(np.zeros((len(labels), inner.shape[1])))
                blocks[-1][rows] = inner
                values.append(part.pairs.values[: inner.shape[1]])
        indicators = labels[:, None] == np.flatnonzero(whole)
        return np.concatenate([np.zeros(whole.sum()), *values]), np.hstack([indicators, *blocks])
