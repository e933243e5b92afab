"""From edges in parts to a graph in blocks of rows, without an edge passing through the client."""

from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import partial
from itertools import cycle, pairwise
from operator import attrgetter, getitem
from typing import Any

import numpy as np
import pyarrow as pa

from graphspec.distributed import parts as work
from graphspec.distributed.connection import current_client
from graphspec.distributed.graph import DaskGraph
from graphspec.distributed.held import HeldBlocks, dask_errors, for_each, reduced
from graphspec.distributed.tasks import on_one_thread
from graphspec.graph.edge_list import check_node_count, describe_merge, merging_rule
from graphspec.graph.merging import Tally
from graphspec.io.columns import EdgeColumns
from graphspec.io.listing import Listing
from graphspec.io.objects.frames import SAMPLE_ROWS, edge_columns, frame_notes, listed_edges
from graphspec.runtime.arrays import Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.progress import stage

# A block of this many entries is merged in about 250 MB, and multiplied in far longer than Dask
# takes to schedule it. The blocks do not depend on the workers, so neither does any sum.
BLOCK_ENTRIES = 4_000_000
FEWEST_BLOCKS = 8
# Blocks are made of runs of rows, whose ends of edges are counted to balance them.
_BINS = 2**16


def from_dask(
    frame: Any, *, weight: str | None, unweighted: bool, symmetrize: str | None
) -> DaskGraph:
    """The graph of a Dask DataFrame of edges, on the current client's cluster."""
    from dask import delayed

    client = current_client()
    with dask_errors():
        head = _first_rows(frame)
        columns = edge_columns(head, weight=weight, unweighted=unweighted)
        read = delayed(partial(on_one_thread, _frame_part), name="list-edges", pure=False)
        parts = client.compute([read(one, columns) for one in frame.to_delayed()])
    return assemble(client, parts, symmetrize)


def assemble(client: Any, parts: Sequence[Any], symmetrize: str | None) -> DaskGraph:
    """The graph of some futures of ``Part``s, in the order of their edges."""
    with dask_errors(), stage("Distributing the edges"):
        headings = client.gather(for_each(client, attrgetter("heading"), parts))
        parts = [part for part, heading in zip(parts, headings, strict=True) if heading.edges]
        headings = [heading for heading in headings if heading.edges]
        check_node_count(len(parts))
        if len({(heading.weighted, heading.directed) for heading in headings}) > 1:
            raise InputError(
                "graph", "its parts differ in weights or direction", "give them one form"
            )
        kind = {"weighted": headings[0].weighted, "directed": headings[0].directed}

        own_names = for_each(client, attrgetter("names"), parts)
        held_names = reduced(client, work.joined_names, own_names)
        edges = for_each(client, work.renumbered, parts, held_names)
        del parts, own_names
        names = held_names.result()
        check_node_count(len(names))

        build = _builder(client, edges, len(names))
        held, tally = _merged(build, merging_rule(symmetrize, **kind))
    notes = dict.fromkeys(note for heading in headings for note in heading.notes)
    return DaskGraph(
        names=names if pa.types.is_large_string(names.type) else np.array(names),
        notes=(*notes, *describe_merge(tally, symmetrize, **kind)),
        held=held,
        rows=np.arange(len(names)),
    )


Builder = Callable[[str | None], tuple[HeldBlocks, list[Tally]]]


def _builder(client: Any, edges: list[Any], n: int) -> Builder:
    """Plan blocks with equal numbers of entries; return the function that builds them."""
    bin_rows = -(-n // _BINS)
    counts = for_each(client, work.ends_by_bin, edges, bin_rows, -(-n // bin_rows))
    bins = _balanced(np.sum(client.gather(counts), axis=0))
    stops = np.minimum(bins.cumsum() * bin_rows, n).tolist()
    rows = [slice(*ends) for ends in pairwise([0, *stops])]

    def build(rule: str | None) -> tuple[HeldBlocks, list[Tally]]:
        splits = for_each(client, work.split, edges, bin_rows, bins)
        built = []
        for (number, some), worker in zip(enumerate(rows), cycle([*client.nthreads()] or [None])):
            pieces = for_each(client, getitem, splits, number)
            # Left alone, Dask would gather the blocks wherever most pieces happen to lie.
            place = {"workers": worker, "allow_other_workers": worker is not None, "pure": False}
            built.append(client.submit(on_one_thread, work.build, some, n, rule, *pieces, **place))
        blocks, tallies = (for_each(client, getitem, built, at) for at in (0, 1))
        del splits, pieces, built
        sizes = for_each(client, attrgetter("indices.size"), blocks)
        return HeldBlocks(client, blocks, rows, sum(client.gather(sizes))), client.gather(tallies)

    return build


def _balanced(ends: Ints) -> Ints:
    """How many consecutive bins go to each block."""
    total = int(ends.sum())
    wanted = max(FEWEST_BLOCKS, -(-total // BLOCK_ENTRIES))
    return np.unique((ends.cumsum() - ends) * wanted // total, return_counts=True)[1]


def _merged(build: Builder, rule: str | None) -> tuple[HeldBlocks, Tally]:
    """The blocks under one rule: if directions disagree in any, they add up in all."""
    held, tallies = build(rule)
    if len({tally.rule for tally in tallies if tally.mutual}) > 1:
        del held
        held, tallies = build("sum")
    loops, zeros, repeats, mutual = np.sum([astuple(one)[:4] for one in tallies], axis=0) // 2
    rule = max(tallies, key=attrgetter("mutual")).rule
    return held, Tally(int(loops), int(zeros), int(repeats), int(mutual), rule)


def _first_rows(frame: Any) -> Any:
    """The rows that the columns are judged by, from the first partition that has any."""
    heads = (part.map_partitions(lambda rows: rows.head(SAMPLE_ROWS)) for part in frame.partitions)
    for head in heads:
        if len(rows := head.compute()):
            break
    return rows


def _frame_part(frame: Any, columns: EdgeColumns) -> work.Part:
    names, source, target, weight, locate = listed_edges(frame, columns)
    first, *others = frame_notes(columns)
    listing = Listing("", names, source, target, weight, locate=locate, notes=others)
    return work.as_part(listing, first)
