"""A Graph whose edges stay on the workers, and its block product for the eigensolvers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse

from graphspec.distributed import tasks
from graphspec.distributed.held import HeldMatrix
from graphspec.graph.components import Components
from graphspec.graph.graph import Graph, Visit
from graphspec.linalg.blocks import Block, empty_block, over_chunks, padded
from graphspec.linalg.operator import BlockOperator, Term
from graphspec.runtime.arrays import Bools, Floats, Ints, is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Phrase
from graphspec.runtime.threads import row_chunks
from graphspec.spectral.operator import component_matrix

# A gathered entry is held as received, stacked, and with its column renumbered.
_BYTES_A_GATHERED_ENTRY = 36
# The workers multiply dense blocks only, so they get this many groups at a time.
_GROUPS_A_PRODUCT = 16


@dataclass(frozen=True)
class _Survey:
    degrees: Floats
    neighbors: Ints
    lightest: float
    heaviest: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DaskGraph(Graph):
    """A graph with no ``adjacency``. A subgraph shares its parent's blocks, and copies no edge.

    Attributes:
        held: The adjacency matrix of the whole graph.
        rows: Each of this graph's nodes as a row of that matrix.
    """

    adjacency: sparse.csr_array = field(init=False)
    held: HeldMatrix
    rows: Ints

    in_memory: ClassVar[bool] = False

    @classmethod
    def from_object(cls, frame: Any, **options: Any) -> DaskGraph:
        """The graph of a Dask DataFrame of edges; the options are those of ``as_graph``."""
        from graphspec.distributed.loading import from_dask

        if not is_instance(frame, "dask.dataframe", "DataFrame"):
            remedy = "pass a Dask DataFrame of edges"
            raise InputError("graph", f"a Dask {type(frame).__name__} is not a network", remedy)
        return from_dask(frame, **options)

    @classmethod
    def require_edges(cls, purpose: Phrase) -> None:
        text = "not offered on a Dask cluster, as it needs all edges in one process"
        raise InputError(purpose, text, "leave it out, or run on one machine")

    def __getattr__(self, name: str) -> Any:
        if name == "adjacency":
            self.require_edges("the adjacency matrix")
        raise AttributeError(name)

    @property
    def n_edges(self) -> int:
        return int(self._survey.neighbors.sum()) // 2

    @cached_property
    def weighted(self) -> bool:
        return self.n_edges > 0 and not self._survey.lightest == self._survey.heaviest == 1

    @cached_property
    def degrees(self) -> Floats:
        return self._survey.degrees

    @cached_property
    def components(self) -> Components:
        (roots,) = self.held.call(tasks.forest, self._inside, join=tasks.joined_forests)
        return Components.from_ids(np.unique(roots[self.rows], return_inverse=True)[1])

    def neighbor_sum(self, block: Floats) -> Floats:
        columns = block.reshape(len(block), -1)
        wide = np.zeros((self.held.n, padded(columns.shape[1])))
        wide[self.rows, : columns.shape[1]] = columns
        sums = np.concatenate(self.held.call(tasks.product, tasks.Aligned(wide), 1.0))
        return sums[self.rows, : columns.shape[1]].reshape(block.shape)

    def quotient(self, labels: Ints, k: int) -> sparse.csr_array:
        first, *others = self.held.call(
            tasks.weights_between, self._spread(labels.astype(np.int32), -1), k
        )
        return sum(others, first)

    def visit_links(self, members: sparse.csr_array, visit: Visit) -> None:
        for groups in row_chunks(members.shape[1], _GROUPS_A_PRODUCT):
            links = self.neighbor_sum(members[:, groups].toarray())
            visit(slice(None), groups.start, sparse.coo_array(links))

    def edge_energy(self, block: Floats) -> Floats:
        return np.sum(self.held.call(tasks.edge_energy, self._spread(block, 0), self._inside), 0)

    def subgraph(self, rows: Ints | Bools | Iterable[Any]) -> Self:
        chosen = self._row_numbers(rows)
        if np.array_equal(chosen, np.arange(self.n_nodes)):
            return self
        return replace(
            self,
            rows=self.rows[chosen],
            names=self.names.take(chosen),
            attributes={name: values[chosen] for name, values in self.attributes.items()},
        )

    def reweighted(self, function: Callable[[Floats], Floats]) -> Self:
        return replace(self, held=self.held.derived(tasks.reweighted, function))

    def gathered(self) -> Graph:
        what = f"gathering {self.n_edges:,} edges"
        require_memory(2 * self.n_edges * _BYTES_A_GATHERED_ENTRY, what, "take a smaller subgraph")
        by_row = sparse.vstack(self.held.call(tasks.chosen_rows, self._inside), format="csr")
        adjacency = by_row[np.sort(self.rows).searchsorted(self.rows)][:, self.rows]
        adjacency.sort_indices()
        return Graph(adjacency, self.names, self.attributes, notes=self.notes)

    @cached_property
    def _survey(self) -> _Survey:
        surveys = self.held.call(tasks.survey, self._inside)
        degrees, neighbors, lightest, heaviest = zip(*surveys, strict=True)
        own = (np.concatenate(parts)[self.rows] for parts in (degrees, neighbors))
        return _Survey(next(own), next(own), min(lightest), max(heaviest))

    @property
    def _inside(self) -> Bools:
        return self._spread(np.ones(self.n_nodes, dtype=bool), False)

    def _spread(self, values: Any, outside: Any) -> Any:
        """Values for this graph's nodes as values for all rows of the held matrix."""
        spread = np.full((self.held.n, *values.shape[1:]), outside, values.dtype)
        spread[self.rows] = values
        return spread


@component_matrix.register
def _dask_operator(
    graph: DaskGraph, rows: Ints, diagonal: Floats, scale: Floats
) -> tuple[Ints, BlockOperator]:
    """A product costs the same for any component, so one no larger than a block is fetched."""
    survey = graph._survey
    if survey.neighbors[rows].sum() * len(graph.held.shards) <= graph.held.entries:
        part = graph.subgraph(rows).gathered()
        order, operator = component_matrix(part, np.arange(len(rows)), diagonal[rows], scale[rows])
        return rows[order], operator
    rows = rows[graph.rows[rows].argsort()]
    weights = survey.lightest, survey.heaviest
    return rows, DaskOperator(graph.held, graph.rows[rows], diagonal[rows], scale[rows], weights)


# Weights that span more than this factor would leave float32's range once scaled.
_FLOAT32_SPAN = 1e30


class DaskOperator(BlockOperator):
    """diag(diagonal) - diag(scale) · W · diag(scale), on some rising ``rows`` of the held W.

    The scaling is done here, so that the workers need no matrix but W for any Laplacian.
    """

    def __init__(
        self,
        held: HeldMatrix,
        rows: Ints,
        diagonal: Floats,
        scale: Floats,
        weights: tuple[float, float],
    ) -> None:
        lightest, heaviest = weights
        self._held, self._rows, self._unit = held, rows, heaviest
        self._needs_float64 = heaviest / _FLOAT32_SPAN > lightest
        self._diagonal, self._scale = diagonal[:, None], (scale * np.sqrt(heaviest))[:, None]
        self._starts = rows.searchsorted([part.start for part in held.rows] + [held.n])
        self._sent = np.empty((0, 0))

    def product(
        self, block: Block, *terms: Term, scale: float = 1.0, out: Block | None = None
    ) -> Block:
        """See `BlockOperator.product`."""
        out = empty_block(len(block), block.shape[1], block.dtype) if out is None else out
        sums = self._held.call(tasks.product, tasks.Aligned(self._scaled(block)), self._unit)
        for number, (part, rows) in enumerate(zip(sums, self._held.rows, strict=True)):
            own = slice(self._starts[number], self._starts[number + 1])
            if own.stop - own.start < len(part):
                part = part[self._rows[own] - rows.start]
            self._finish(own, part, block, terms, scale, out)
        return out

    def _scaled(self, block: Block) -> Block:
        """diag(scale) · block, with rows of zeros for the nodes of other components."""
        dtype = np.float64 if self._needs_float64 else block.dtype
        if (self._sent.shape[1], self._sent.dtype) != (block.shape[1], dtype):
            self._sent = np.zeros((self._held.n, block.shape[1]), dtype)

        def fill(some: slice) -> None:
            rows = some if len(block) == len(self._sent) else self._rows[some]
            self._sent[rows] = block[some] * self._scale[some].astype(dtype)

        over_chunks(fill, len(block))
        return self._sent

    def _finish(
        self,
        own: slice,
        sums: Block,
        block: Block,
        terms: tuple[Term, ...],
        scale: float,
        out: Block,
    ) -> None:
        def fill(some: slice) -> None:
            rows = slice(own.start + some.start, own.start + some.stop)
            total = sums[some] * (-scale * self._scale[rows]).astype(sums.dtype)
            total += block[rows] * (scale * self._diagonal[rows]).astype(block.dtype)
            for factor, other in terms:
                if factor:
                    total += float(factor) * other[rows]
            out[rows] = total

        over_chunks(fill, len(sums))
