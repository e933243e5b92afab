"""One graph and one method: solve once, then embed or partition for any k."""

from dataclasses import dataclass

import numpy as np

from graphspec.clustering.assign.rows import ANY_K, assign_rows
from graphspec.clustering.methods.selection import SPLIT_COMPONENTS, Pieces, Selection
from graphspec.clustering.settings import Options, method_named
from graphspec.graph.components import number_by_size
from graphspec.graph.graph import Graph
from graphspec.graph.partition import UNASSIGNED
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.spectrum import largest_eigenpairs

# Beyond this many cells, an embedding with a column for each component is not built unasked.
_LARGEST_JOINT_EMBEDDING = 2**26


@dataclass(frozen=True, eq=False)
class Split:
    """Labels for the whole graph, and those from before the refinement if there was one."""

    labels: Ints
    unrefined: Ints | None = None


class Clusterer:
    """Clusters the selected components of a graph; `k` is None if it is yet to be chosen."""

    def __init__(self, selection: Selection, options: Options, k: int | None) -> None:
        self.selection, self.options = selection, options
        # A textbook method whose partition is final owes the exact eigenvectors.
        exact = options.method == "njw" or (options.textbook and not options.refine)
        subspace = k is not None and not exact
        self.method = method_named(options.method, selection.graph, subspace=subspace)
        limit = None if k is not None and k > selection.count else SPLIT_COMPONENTS
        self.pieces = Pieces(
            selection, self.method, seed=options.seed, solver=options.solver, limit=limit
        )
        self._embedded: tuple[int, Floats, Floats] | None = None
        self._refinement_wanted = options.refine and self.method.refines and not options.operator
        self.refines = self._refinement_wanted and selection.graph.in_memory

    def solve(self, k: int) -> None:
        """Compute the eigenvectors for every partition of up to k clusters."""
        if self.options.operator is None:
            self.pieces.solve(k - self.selection.count)

    def embedding(self, k: int) -> tuple[Floats, Floats]:
        """The eigenvalues used for k clusters, and the coordinates of the selected nodes."""
        if self._embedded is None or self._embedded[0] != k:
            self._embedded = k, *self._embed(k)
        return self._embedded[1:]

    def can_embed(self, k: int) -> bool:
        """Whether k clusters come from an embedding, and one that is cheap to keep."""
        components = self.selection.count
        return k > components and self.selection.graph.n_nodes * (components - 1) <= (
            _LARGEST_JOINT_EMBEDDING
        )

    def can_split(self, k: int) -> bool:
        """Whether the final step can make any k: a sweep makes 2, and an estimator its own."""
        assign = self.options.assign
        return k <= self.selection.count or assign in ANY_K or (assign, k) == ("sweep", 2)

    def split(self, k: int) -> Split:
        """Partition into k clusters, numbered by falling size."""
        selection = self.selection
        if k <= selection.count:
            return Split(self._finish(np.minimum(selection.labels, k - 1)))
        if self._assigns_jointly(k):
            rough = self._assign(self.embedding(k)[1], k, selection.graph)
        else:
            rough = self._assign_by_component(k)
        if not self.refines:
            return Split(self._finish(rough))
        rough = self._unite_copies(rough)
        return Split(self._finish(self._refine(rough)), self._finish(rough))

    def notes(self, k: int) -> tuple[str, ...]:
        """What a user should know about the partition into k clusters."""
        notes, components = self.selection.notes, self.selection.count
        if 1 < k < components:
            notes += (
                f"There are {components:,} components for {k:,} clusters, so the smallest "
                f"{components - k + 1:,} share the last one.",
            )
        if self._refinement_wanted and not self.refines:
            notes += ("Skipped the refinement, which needs the whole graph on one machine.",)
        return notes

    def _assigns_jointly(self, k: int) -> bool:
        """The textbooks and a caller's estimator see all rows at once, components or not."""
        if self.options.operator is not None or not isinstance(self.options.assign, str):
            return True
        literal = self.options.textbook and not self.refines and self.can_embed(k)
        return literal or self.selection.count == 1

    def _embed(self, k: int) -> tuple[Floats, Floats]:
        options = self.options
        if options.operator is None:
            return self.pieces.embedding(k, literal=options.textbook)
        pairs = largest_eigenpairs(
            self.selection.graph,
            k,
            operator=options.operator,
            seed=options.seed,
            solver=options.solver,
        )
        return pairs.values, pairs.vectors

    def _assign(self, rows: Floats, k: int, graph: Graph) -> Ints:
        options = self.options
        if options.assign == "sweep":
            rows = rows[:, :k]
        ratio = options.operator == "additive"
        objective = "ratiocut" if ratio else self.method.objective
        return assign_rows(
            rows, k, assign=options.assign, seed=options.seed, graph=graph, objective=objective
        )

    def _assign_by_component(self, k: int) -> Ints:
        labels, used = self.selection.labels.copy(), self.selection.count
        for rows, part, share in self.pieces.shares(k):
            if share > 1:
                found = self._assign(
                    self.method.rows(part.graph, part.pairs, share), share, part.graph
                )
                labels[rows] = np.where(found == 0, labels[rows], used + found - 1)
                used += share - 1
        return labels

    def _refine(self, labels: Ints) -> Ints:
        """Refine inside each component that holds more than one cluster."""
        if self.options.textbook:
            # A cut is a sum over all components, and a cluster may pay better in another one.
            return self.method.refine(self.selection.graph, labels, self.options.seed)
        labels = labels.copy()
        for rows, part in self.pieces.solved:
            present = np.flatnonzero(np.bincount(labels[rows]))
            if len(present) > 1:
                local = np.searchsorted(present, labels[rows])
                labels[rows] = present[self.method.refine(part.graph, local, self.options.seed)]
        return labels

    def _unite_copies(self, labels: Ints) -> Ints:
        points = self.selection.graph.coordinates
        if points is None:
            return labels
        from graphspec.points.copies import unite_copies

        return unite_copies(points, labels)

    def _finish(self, labels: Ints) -> Ints:
        return self.selection.spread(number_by_size(self._unite_copies(labels)), UNASSIGNED)
