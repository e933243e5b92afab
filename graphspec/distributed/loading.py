"""From batches of listed edges to a graph in shards, without an edge passing through the client."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, replace
from functools import partial
from itertools import compress, cycle, pairwise
from operator import attrgetter, getitem
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from pyarrow import compute

from graphspec.distributed.connection import current_client
from graphspec.distributed.graph import DaskGraph
from graphspec.distributed.held import HeldMatrix, dask_errors, for_each, reduced
from graphspec.distributed.tasks import Shard, on_one_thread
from graphspec.graph.edge_list import EdgeList, check_node_count, check_weights
from graphspec.graph.merging import Tally, merge_edges
from graphspec.io.input import ReadOptions, either
from graphspec.io.kinds import settled
from graphspec.io.objects.frames import edge_columns, list_frame
from graphspec.io.tables.columns import SAMPLE_ROWS, EdgeColumns
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option, Step
from graphspec.runtime.progress import stage

# The edges' sources, their targets and, if they have any, their weights.
Edges: TypeAlias = list[np.ndarray]
# Of a batch's edges, those that start in one shard, and those that end in it.
ShardEdges: TypeAlias = tuple[Edges, Edges]

_MIXED_NAMES = "graph", "on Dask, nodes must be all text or all numbers of one type", "convert them"

# A shard of this many entries is merged in about 250 MB, and multiplied in far longer than Dask
# takes to schedule it. The shards do not depend on the workers, so neither does any sum.
SHARD_ENTRIES = 4_000_000
FEWEST_SHARDS = 8
# Shards are made of runs of rows, whose ends of edges are counted to balance them.
_BINS = 2**16


_ON_ONE_MACHINE = "run on one machine"


def refuse_two_mode(two_mode: bool | None) -> None:
    """Workers hold one kind of node."""
    if two_mode:
        remedy = (_ON_ONE_MACHINE, ", or for one kind of node pass ", Option("two_mode", False))
        raise InputError("graph", "a two-mode network is not offered on a Dask cluster", remedy)


class EdgeBatch(EdgeList):
    """The edges that one task has read, checked, and without their hold on the text."""

    @classmethod
    def of(cls, edges: EdgeList, options: ReadOptions) -> "EdgeBatch":
        refuse_two_mode(options.two_mode is None and edges.sides is not None)
        if options.repeats == "once" and edges.weight is not None:
            text = "with weights, this is not offered on a Dask cluster"
            raise InputError(Option("repeats", "once"), text, _ON_ONE_MACHINE)
        # What a piece counts in its notes is not the whole graph's count.
        notes, edges = edges.notes, settled(edges, options)
        if edges.weight is not None:
            check_weights(edges.weight, edges.place)
            if (negative := edges.weight < 0).any():
                choices = either([Option("negatives", one) for one in ("drop", "absolute")])
                text = "a signed network is not offered on a Dask cluster"
                place = edges.place(int(negative.argmax()))
                raise InputError(place, text, (_ON_ONE_MACHINE, ", or pass ", choices))
        try:
            names = edges.names if isinstance(edges.names, pa.Array) else pa.array(edges.names)
        except (pa.ArrowException, OverflowError):
            raise InputError(*_MIXED_NAMES) from None
        names = names.cast(pa.large_string()) if pa.types.is_string(names.type) else names
        source, target = (np.asarray(end, dtype=np.int32) for end in (edges.source, edges.target))
        return cls(
            names, source, target, edges.weight,
            directed=edges.directed, counts_repeats=edges.counts_repeats, notes=notes,
        )  # fmt: skip

    def __sizeof__(self) -> int:
        arrays = self.names, self.source, self.target, self.weight
        return sum(array.nbytes for array in arrays if array is not None)


def from_dask(frame: Any, options: ReadOptions) -> DaskGraph:
    """The graph of a Dask DataFrame of edges, on the current client's workers."""
    from dask import delayed

    refuse_two_mode(options.two_mode)
    client = current_client()
    with dask_errors():
        head = _first_rows(frame)
        columns = edge_columns(head, options)
        refuse_two_mode(columns.two_mode)
        read = delayed(partial(on_one_thread, _frame_batch), name="list-edges", pure=False)
        batches = client.compute([read(one, columns, options) for one in frame.to_delayed()])
    return assemble(client, batches, options)


def assemble(client: Any, batches: Sequence[Any], options: ReadOptions) -> DaskGraph:
    """The graph of some futures of batches, in the order of their edges."""
    with dask_errors(), stage("Distributing the edges"):
        summaries = client.gather(for_each(client, _summary, batches))
        listed = [summary is not None for summary in summaries]
        batches, summaries = [*compress(batches, listed)], [*compress(summaries, listed)]
        check_node_count(len(batches))
        if len({(one.weight is None, one.directed) for one in summaries}) > 1:
            text = "its pieces differ in weights or direction"
            raise InputError("graph", text, "give them one form")
        form, rule = summaries[0].weighed(options.symmetrize)

        own_names = for_each(client, attrgetter("names"), batches)
        held_names = reduced(client, joined_names, own_names)
        edges = for_each(client, renumbered, batches, held_names)
        del batches, own_names
        names = held_names.result()
        check_node_count(len(names))

        build = _builder(client, edges, len(names))
        held, tally = _merged(build, rule)
    # Another thread unpickled the notes, so their options are not yet spelled for this reader.
    notes = dict.fromkeys(note.about(note.place) for one in summaries for note in one.notes)
    others = form.describe_merge(tally, options.symmetrize)
    if form.directed:
        others.append(Step("Ignored the direction of the edges"))
    if options.negatives != "signed":
        others.append(Step(("Applied ", Option("negatives", options.negatives))))
    return DaskGraph(
        names=names if pa.types.is_large_string(names.type) else np.array(names),
        notes=(*notes, *others),
        held=held,
        rows=np.arange(len(names)),
    )


Builder = Callable[[str | None], tuple[HeldMatrix, list[Tally]]]


def _builder(client: Any, edges: list[Any], n: int) -> Builder:
    """Plan shards with equal numbers of entries; return the function that builds them."""
    bin_rows = -(-n // _BINS)
    counts = for_each(client, ends_by_bin, edges, bin_rows, -(-n // bin_rows))
    bins = _balanced(np.sum(client.gather(counts), axis=0))
    stops = np.minimum(bins.cumsum() * bin_rows, n).tolist()
    rows = [slice(*ends) for ends in pairwise([0, *stops])]

    def build(rule: str | None) -> tuple[HeldMatrix, list[Tally]]:
        splits = for_each(client, split, edges, bin_rows, bins)
        built = []
        for (number, some), worker in zip(enumerate(rows), cycle([*client.nthreads()] or [None])):
            pieces = for_each(client, getitem, splits, number)
            # Left alone, Dask would gather the shards wherever most pieces happen to lie.
            place = {"workers": worker, "allow_other_workers": worker is not None, "pure": False}
            built.append(client.submit(on_one_thread, build_shard, some, n, rule, *pieces, **place))
        shards, tallies = (for_each(client, getitem, built, at) for at in (0, 1))
        del splits, pieces, built
        sizes = for_each(client, attrgetter("indices.size"), shards)
        return HeldMatrix(client, shards, rows, sum(client.gather(sizes))), client.gather(tallies)

    return build


def _balanced(ends: Ints) -> Ints:
    """How many consecutive bins go to each shard."""
    total = int(ends.sum())
    wanted = max(FEWEST_SHARDS, -(-total // SHARD_ENTRIES))
    return np.unique((ends.cumsum() - ends) * wanted // total, return_counts=True)[1]


def _merged(build: Builder, rule: str | None) -> tuple[HeldMatrix, Tally]:
    """The shards under one rule: if directions disagree in any, they add up in all."""
    held, tallies = build(rule)
    if len({tally.rule for tally in tallies if tally.mutual}) > 1:
        del held
        held, tallies = build("sum")
    loops, zeros, repeats, mutual = np.sum([astuple(one)[:4] for one in tallies], axis=0) // 2
    rule = max(tallies, key=attrgetter("mutual")).rule
    return held, Tally(int(loops), int(zeros), int(repeats), int(mutual), rule)


def _first_rows(frame: Any) -> Any:
    """The rows that the columns are judged by, from the first partition that has any."""
    heads = (one.map_partitions(lambda rows: rows.head(SAMPLE_ROWS)) for one in frame.partitions)
    for head in heads:
        if len(rows := head.compute()):
            break
    return rows


def _frame_batch(frame: Any, columns: EdgeColumns, options: ReadOptions) -> EdgeBatch:
    return EdgeBatch.of(list_frame(frame, columns), options)


def _summary(batch: EdgeBatch) -> EdgeList | None:
    """What the client needs to know of a batch that has nodes: all but its names and edges."""
    bare = batch.take(np.arange(0))
    return replace(bare, names=pa.array([]), locate=None) if len(batch.names) else None


def joined_names(*names: pa.Array) -> pa.Array:
    """The distinct names, in order of first appearance."""
    if len({some.type for some in names}) > 1:
        raise InputError(*_MIXED_NAMES)
    return pa.chunked_array(names).unique()


def renumbered(batch: EdgeBatch, names: pa.Array) -> Edges:
    """The batch's edges, with their ends as positions among all names."""
    rows = compute.index_in(batch.names, value_set=names).to_numpy()
    ends = [rows.take(batch.source), rows.take(batch.target)]
    weight = batch.weighed(None)[0].weight
    return ends if weight is None else [*ends, weight]


def ends_by_bin(edges: Edges, bin_rows: int, bins: int) -> Ints:
    """How many ends of edges lie in each run of ``bin_rows`` rows."""
    return np.add(*(np.bincount(end // bin_rows, minlength=bins) for end in edges[:2]))


def split(edges: Edges, bin_rows: int, bins: Ints) -> list[ShardEdges]:
    """One piece for each shard, given the number of bins in each."""
    # Keys of 16 bits are sorted by radix, in linear time.
    shard_of_bin = np.arange(len(bins), dtype=np.uint16).repeat(bins)

    def grouped(end: Ints) -> list[Edges]:
        shards = shard_of_bin.take(end // bin_rows)
        stops = np.bincount(shards, minlength=len(bins)).cumsum()
        groups = np.split(shards.argsort(kind="stable"), stops[:-1])
        return [[column.take(group) for column in edges] for group in groups]

    return list(zip(grouped(edges[0]), grouped(edges[1]), strict=True))


def build_shard(rows: slice, n: int, rule: str | None, *pieces: ShardEdges) -> tuple[Shard, Tally]:
    """Merge the edges of a shard. The tallies of all shards count everything twice.

    The shard's rows and the n columns are merged as the two sides of a bipartite graph, so that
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
    return Shard(rows, n, indptr, indices, None if (data == 1).all() else data.copy()), tally
