"""What a method of spectral clustering consists of, and the steps that all methods share."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from graphspec.clustering.assign.rows import assign_rows
from graphspec.clustering.gaps import Ranking
from graphspec.clustering.settings import Settings
from graphspec.graph.components import number_by_size
from graphspec.graph.graph import Graph
from graphspec.graph.partition import UNASSIGNED
from graphspec.linalg.problem import Eigenpairs
from graphspec.measures.cuts import Objective
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, counted
from graphspec.spectral.operator import Laplacian
from graphspec.spectral.solver import DENSE_IS_AFFORDABLE, ROUGH_TOL, ComponentSolver
from graphspec.spectral.spectra import Spectra, component_pairs, component_values

# A component is small if it is a single node, or has under this share of the largest one's nodes.
SMALL_SHARE = 0.02
# Components are set aside only while together they hold no more than this share of the nodes.
SET_ASIDE_SHARE = 0.1
# Only this many of the largest components are searched for inner clusters, unless k needs more.
SPLIT_COMPONENTS = 256
# Beyond this many cells, an embedding with a column for each component is not built unasked.
_LARGEST_JOINT_EMBEDDING = 2**26
_FINAL_STEPS = {
    "kmeans": "k-means",
    "qr": "QR factorisation with column pivoting",
    "sweep": "a sweep for the lowest cut along the second eigenvector",
    "discretize": "the rotation of Yu and Shi",
}


@dataclass(frozen=True, eq=False)
class Component:
    """A connected component: its rows in the whole graph, and what the method made of it."""

    rows: Ints
    graph: Graph
    solver: ComponentSolver
    regularization: float = 0.0


@dataclass(frozen=True, eq=False)
class Split:
    """Labels for the whole graph, and those from before the refinement if there was one."""

    labels: Ints
    unrefined: Ints | None = None


class Method:
    """Splits one graph into any number of clusters: embed, assign, refine.

    A subclass fills in the steps up to `rank`, most of which see one component at a time. The
    partition for a k depends on nothing but the graph, the settings and k.

    Attributes:
        laplacian: The Laplacian whose eigenvectors are used.
        objective: The cut that a sweep or a refinement lowers.
        refines: Whether the method has a refinement.
        description, refinement, rule_description: The steps in words, for a report.
    """

    laplacian: Laplacian = "symmetric"
    objective: Objective = "ncut"
    refines: ClassVar[bool] = True
    description = ""
    refinement = ""
    rule_description = ""

    def __init__(self, spectra: Spectra, settings: Settings) -> None:
        self.spectra, self.settings, self.graph = spectra, settings, spectra.graph
        self._components: list[Component] = []
        self._splits: dict[int, Split] = {}

    # The steps that make a method.

    @property
    def keeps_small(self) -> bool:
        """Whether small components are clustered too."""
        return self.settings.keep_small

    @property
    def tol(self) -> float:
        """The relative accuracy that the eigenvalues need."""
        return ROUGH_TOL

    def prepare(self, index: int, rows: Ints) -> Component:
        """The component of that number, with the solver of the matrix to take of it."""
        solver = self.spectra.solver(self.spectra.laplacian(self.laplacian), index)
        return Component(rows, self.graph.subgraph(rows), solver)

    def values(self, component: Component, k: int) -> Floats:
        """The component's first k eigenvalues, from 0."""
        return component_values(component.solver, k, self.tol)

    def pairs(self, component: Component, k: int) -> Eigenpairs:
        """The same with their vectors."""
        return component_pairs(component.solver, k, self.tol)

    def rows(self, component: Component, k: int) -> tuple[Floats, Floats]:
        """For a split into k clusters: the eigenvalues used, and each node's coordinates."""
        raise NotImplementedError

    def refine(self, component: Component, labels: Ints) -> Ints:
        """Improve a partition without emptying a cluster."""
        raise NotImplementedError

    def rank(self, k: int | None) -> Ranking:
        """Rank the values of k. The spectrum reaches past a given k, so that its gap shows."""
        raise NotImplementedError

    # Which components are clustered.

    @cached_property
    def count(self) -> int:
        """The number of components that are clustered: the largest ones."""
        return self.graph.components.count if self.keeps_small else max(self._limits_of_small)

    @cached_property
    def _limits_of_small(self) -> tuple[int, int]:
        """How many components are not small, and how many lie before the share that may go."""
        sizes = self.graph.components.sizes
        from_here_on = sizes[::-1].cumsum()[::-1]
        # Components of one size share their fate.
        last = sizes[from_here_on > SET_ASIDE_SHARE * sizes.sum()][-1]
        return max(int(np.sum(sizes >= max(SMALL_SHARE * sizes[0], 2))), 1), int(
            np.sum(sizes >= last)
        )

    @cached_property
    def kept(self) -> Bools:
        """The nodes of those components."""
        return self.graph.components.labels < self.count

    def able_to_make(self, k: int) -> Self:
        """This method, or if k clusters need the nodes that it sets aside, one that keeps them."""
        if k <= np.count_nonzero(self.kept):
            return self
        return type(self)(self.spectra, replace(self.settings, keep_small=True))

    def components(self, cuts: int = 0) -> list[Component]:
        """The components in which to look for `cuts` more clusters than there are components."""
        found = self.graph.components
        wanted = min(int(np.sum(found.sizes[: self.count] > 1)), self._searched(cuts))
        for index in range(len(self._components), wanted):
            self._components.append(self.prepare(index, found.rows(index)[0]))
        return self._components[:wanted]

    def smallest_values(self, cuts: int) -> tuple[Floats, Ints]:
        """The `cuts` smallest eigenvalues after the components' zeros, and the owner of each."""
        values = [self.values(one, 1 + cuts)[1:] for one in self.components(cuts) if cuts > 0]
        owners = np.repeat(np.arange(len(values)), list(map(len, values)))
        merged = np.concatenate([np.empty(0), *values])
        order = np.argsort(merged, kind="stable")[:cuts]
        return merged[order], owners[order]

    def shares(self, k: int) -> list[tuple[Component, int]]:
        """The components that are split, with one cluster for each of the k smallest values."""
        cuts = k - self.count
        components = self.components(cuts)
        if len(components) == 1:
            return [(components[0], 1 + cuts)]
        extra = np.bincount(self.smallest_values(cuts)[1])
        return [(components[index], 1 + int(extra[index])) for index in np.flatnonzero(extra)]

    # The results.

    def split(self, k: int) -> Split:
        """The partition into k clusters, numbered by falling size."""
        if k not in self._splits:
            self._splits[k] = self._split(k)
        return self._splits[k]

    def can_split(self, k: int) -> bool:
        """Whether the final step can make this k."""
        settings = self.settings
        return k <= self.count or settings.makes_any_k or (settings.assign, k) == ("sweep", 2)

    @property
    def shares_vectors(self) -> bool:
        """Whether every smaller k can be split from the eigenvectors of a larger one."""
        return self.tol >= ROUGH_TOL or self.graph.n_nodes <= DENSE_IS_AFFORDABLE

    def embedding(self, k: int) -> tuple[Floats, Floats]:
        """The eigenvalues used for k clusters, and the coordinates of the clustered nodes.

        A whole component has one column, and one that is split has columns of its own.
        """
        what = f"an embedding in {k:,} dimensions"
        require_memory(8 * self.graph.n_nodes * k, what, "use a smaller k")
        if k <= self.count:
            nulls = self.spectra.pairs(self.spectra.normalized, k)
            return nulls.values, nulls.vectors[self.kept]
        shares, labels = self.shares(k), self.graph.components.labels
        if self.count == 1:
            return self.rows(*shares[0])
        whole = np.setdiff1d(np.arange(self.count), [labels[one.rows[0]] for one, _ in shares])
        values: list[Floats] = [np.zeros(len(whole))]
        columns = [labels[:, None] == whole]
        for component, share in shares:
            used, rows = self.rows(component, share)
            values.append(used)
            columns.append(np.zeros((len(labels), len(used))))
            columns[-1][component.rows] = rows
        return np.concatenate(values), np.hstack(columns)[self.kept]

    def can_embed(self, k: int) -> bool:
        """Whether k clusters come from an embedding, and one that is cheap to keep."""
        return k > self.count and self.kept.sum() * (self.count - 1) <= _LARGEST_JOINT_EMBEDDING

    def spread(self, values: NDArray[Any], fill: float) -> NDArray[Any]:
        """Give each clustered node its row of `values`, and each other node `fill`."""
        if len(values) == len(self.kept):
            return values
        spread = np.full((len(self.kept), *values.shape[1:]), fill, dtype=values.dtype)
        spread[self.kept] = values
        return spread

    def described(self, k: int) -> str:
        """How the k clusters were found, up to the refinement, in sentences for a paper."""
        return f"{self.description} {self._final_step()}"

    def notes(self, k: int | None = None) -> tuple[Note, ...]:
        """What was set aside, and what a user should know about the partition into k clusters."""
        notes = []
        if left_out := self.graph.components.count - self.count:
            nodes = counted(int(np.sum(~self.kept)), "node")
            text = f"Left {nodes} unassigned, in {counted(left_out, 'small component')}"
            notes.append(Note(text, (Option("keep_small", True), " clusters them too")))
        if k is not None and 1 < k < self.count:
            text = f"There are {self.count:,} components for {k:,} clusters, so {self._sharing(k)}"
            notes.append(Note(text))
        if k is not None and self._wants_refinement and not self.graph.in_memory:
            notes.append(Note("Skipped the refinement, which needs the whole graph on one machine"))
        return tuple(notes)

    def _split(self, k: int) -> Split:
        if k <= self.count:
            return Split(self._finished(np.minimum(self._whole_components(), k - 1)))
        rough = self.graph.united(self._assigned(k))
        if not (self._wants_refinement and self.graph.in_memory):
            return Split(self._finished(rough))
        return Split(self._finished(self._refined(rough, k)), self._finished(rough))

    def _assigned(self, k: int) -> Ints:
        """Assign each component's rows; a sweep or a caller's estimator sees all rows at once."""
        if not self.settings.makes_any_k:
            return self._assigned_jointly(k)
        return self._united(
            (component.rows, self._assign(self.rows(component, share)[1], share, component.graph))
            for component, share in self.shares(k)
        )

    def _united(self, parts: Iterable[tuple[Ints, Ints]]) -> Ints:
        """The whole components, but for those whose rows come with labels of their own."""
        labels, used = self._whole_components(), self.count
        for rows, found in parts:
            labels[rows] = np.where(found == 0, labels[rows], used + found - 1)
            used += int(found.max())
        return labels

    def _assigned_jointly(self, k: int) -> Ints:
        found = self._assign(self.embedding(k)[1], k, self.graph.subgraph(self.kept))
        return self.spread(found, UNASSIGNED)

    def _assign(self, rows: Floats, k: int, graph: Graph) -> Ints:
        assign, seed = self.settings.assign, self.settings.seed
        return assign_rows(rows, k, assign=assign, seed=seed, graph=graph, objective=self.objective)

    def _refined(self, labels: Ints, k: int) -> Ints:
        """Refine inside each component that holds more than one cluster."""
        labels = labels.copy()
        for component in self._split_components(k):
            own = labels[component.rows]
            present = np.flatnonzero(np.bincount(own))
            if len(present) > 1:
                labels[component.rows] = present[self.refine(component, present.searchsorted(own))]
        return labels

    def _split_components(self, k: int) -> list[Component]:
        if self.settings.makes_any_k:
            return [component for component, _ in self.shares(k)]
        return self.components(k - self.count)

    def _final_step(self) -> str:
        assign = self.settings.assign
        step = _FINAL_STEPS[assign] if isinstance(assign, str) else repr(assign)
        return f"The coordinates were clustered by {step}."

    def _finished(self, labels: Ints) -> Ints:
        return number_by_size(self.graph.united(labels))

    def _whole_components(self) -> Ints:
        return np.where(self.kept, self.graph.components.labels, UNASSIGNED)

    def _searched(self, cuts: int) -> int:
        return max(SPLIT_COMPONENTS, cuts)

    def _sharing(self, k: int) -> str:
        return f"the smallest {self.count - k + 1:,} share the last one"

    @property
    def _wants_refinement(self) -> bool:
        return self.refines and self.settings.refine


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1; a row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows * (1 / np.where(lengths > 0, lengths, 1))[:, None]
