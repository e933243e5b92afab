"""What the workers do on the way from listed edges to blocks of rows."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from pyarrow import compute

from graphspec.distributed.tasks import RowBlock
from graphspec.graph.edge_list import check_weights
from graphspec.graph.merging import Tally, merge_edges
from graphspec.io.listing import Listing
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError

# The edges' sources, their targets and, if they have any, their weights.
Edges: TypeAlias = list[np.ndarray]
# Of a part's edges, those that start in one block of rows, and those that end in it.
Piece: TypeAlias = tuple[Edges, Edges]

_MIXED_NAMES = (
    "graph: on a cluster, nodes must be all text or all numbers of one type; convert them"
)


@dataclass(frozen=True)
class Heading:
    """What the client needs to know of a part."""

    edges: int
    weighted: bool
    directed: bool | None
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Part:
    """Some of the listed edges, whose ends are positions among the part's own names."""

    heading: Heading
    names: pa.Array
    edges: Edges

    def __sizeof__(self) -> int:
        return self.names.nbytes + sum(column.nbytes for column in self.edges)


def as_part(listing: Listing, first_note: str) -> Part:
    """A reader's listing, checked, and without its hold on the text that was read."""
    edges: Edges = [np.asarray(end, dtype=np.int32) for end in (listing.source, listing.target)]
    if listing.weight is not None:
        check_weights(listing.weight, listing.locate or str)
        edges.append(listing.weight)
    try:
        names = listing.names if isinstance(listing.names, pa.Array) else pa.array(listing.names)
    except (pa.ArrowException, OverflowError):
        raise InputError(_MIXED_NAMES) from None
    names = names.cast(pa.large_string()) if pa.types.is_string(names.type) else names
    notes = first_note, *listing.notes
    return Part(Heading(len(edges[0]), len(edges) > 2, listing.directed, notes), names, edges)


def joined_names(*names: pa.Array) -> pa.Array:
    """The distinct names, in order of first appearance."""
    if len({some.type for some in names}) > 1:
        raise InputError(_MIXED_NAMES)
    return pa.chunked_array(names).unique()


def renumbered(part: Part, names: pa.Array) -> Edges:
    """The part's edges, with their ends as positions among all names."""
    rows = compute.index_in(part.names, value_set=names).to_numpy()
    return [rows.take(part.edges[0]), rows.take(part.edges[1]), *part.edges[2:]]


def ends_by_bin(edges: Edges, bin_rows: int, bins: int) -> Ints:
    """How many ends of edges lie in each run of ``bin_rows`` rows."""
    return np.add(*(np.bincount(end // bin_rows, minlength=bins) for end in edges[:2]))


def split(edges: Edges, bin_rows: int, bins: Ints) -> list[Piece]:
    """One piece for each block of rows, given the number of bins in each."""
    # Keys of 16 bits are sorted by radix, in linear time.
    block_of_bin = np.arange(len(bins), dtype=np.uint16).repeat(bins)

    def grouped(end: Ints) -> list[Edges]:
        blocks = block_of_bin.take(end // bin_rows)
        stops = np.bincount(blocks, minlength=len(bins)).cumsum()
        groups = np.split(blocks.argsort(kind="stable"), stops[:-1])
        return [[column.take(group) for column in edges] for group in groups]

    return list(zip(grouped(edges[0]), grouped(edges[1]), strict=True))


def build(rows: slice, n: int, rule: str | None, *pieces: Piece) -> tuple[RowBlock, Tally]:
    """Merge the edges of a block. The tallies of all blocks count everything twice.

    The block's rows and the n columns are merged as the two sides of a bipartite graph, so that
    the conventions of one machine apply as they stand.
    """
    height = rows.stop - rows.start
    sources, targets, weights = [], [], list[Floats]()
    for leaving, arriving in pieces:
        for edges, own in ((leaving, 0), (arriving, 1)):
            row = edges[own] - rows.start
            column = np.where(edges[0] == edges[1], row, edges[1 - own] + height)
            sources.append(column if own else row)
            targets.append(row if own else column)
            weights += edges[2:]
    source, target = np.concatenate(sources), np.concatenate(targets)
    del sources, targets
    weight = np.concatenate(weights) if weights else None
    matrix, tally = merge_edges(source, target, weight, height + n, rule, mirror=False)
    indptr = matrix.indptr[: height + 1].copy()
    indices, data = matrix.indices[: indptr[-1]] - height, matrix.data[: indptr[-1]]
    return RowBlock(rows, n, indptr, indices, None if (data == 1).all() else data.copy()), tally
