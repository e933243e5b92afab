"""Clusters asked for by scale rather than by number: fine ones, a range of sizes, or levels."""

import numpy as np

from graphspec.clustering.methods.base import Split
from graphspec.clustering.methods.communities import tamed
from graphspec.clustering.refine.coarsening import CoarseGraph
from graphspec.clustering.scales.fine import (
    LEAST_SIZE,
    split_down_to,
    tight_groups,
    within_sizes,
    without_small,
)
from graphspec.clustering.scales.joining import joined_down_to, pieces
from graphspec.clustering.scales.nesting import coarser_levels, finer_levels
from graphspec.clustering.settings import Settings
from graphspec.graph.components import number_by_size
from graphspec.graph.graph import Graph
from graphspec.graph.partition import UNASSIGNED
from graphspec.measures.cuts import cluster_cuts
from graphspec.runtime.arrays import Bools, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.seeding import generator

# A level has at least this many times the clusters of the one above it.
_LEVEL_STEP = 1.25
# The top of a hierarchy has about this many clusters at most, unless it has more components.
FEW_GROUPS = 12


def fine_modules(graph: Graph, settings: Settings) -> tuple[Split, tuple[Note, ...]]:
    """The smallest tight groups, numbered from the one that keeps most of its weight inside."""
    weights, rng = tamed_weights(graph), generator(settings.seed)
    labels = split_down_to(
        weights, tight_groups(weights, rng), settings.max_size or graph.n_nodes, rng
    )
    least = settings.min_size or LEAST_SIZE
    labels = _finished(
        graph, labels, least, Option("k", "fine"), f"tight group of {least:,} or more"
    )
    ranks = np.argsort(cluster_cuts(graph, labels).ncuts, kind="stable").argsort()
    return Split(np.append(ranks, UNASSIGNED)[labels]), _left_out(graph, labels, "tight group")


def sized_modules(graph: Graph, labels: Ints, settings: Settings) -> tuple[Split, tuple[Note, ...]]:
    """The clusters of `labels` and the components that it leaves out, brought within the sizes."""
    least, most = settings.min_size or 1, settings.max_size or graph.n_nodes
    labels = with_components(graph, labels)
    labels = within_sizes(tamed_weights(graph), labels, least, most, settings.seed)
    what = "connected group of that size"
    labels = _finished(graph, labels, least, Option("min_size"), what)
    return Split(labels), _left_out(graph, labels, what)


def levels_above(graph: Graph, labels: Ints, seed: int) -> tuple[list[Ints], int]:
    """Unions of the clusters, coarse to fine, and how many of the first are only an overview.

    The others are borne out by the edges between the clusters.
    """
    weights, start = tamed_weights(graph), with_components(graph, labels)
    with stage("Finding coarser levels"):
        levels = _distinct(labels, coarser_levels(weights, start, seed), labels >= 0)
        top, overview = with_components(graph, (levels or [labels])[-1]), []
        while (cuts := int(top.max()) + 1 - graph.components.count) > FEW_GROUPS:
            k = graph.components.count + cuts // FEW_GROUPS
            top = joined_down_to(weights, top, k, 1 / float(weights.masses.sum()))
            overview.append(top)
    overview = _distinct((levels or [labels])[-1], overview, labels >= 0)
    return [*levels, *overview][::-1], len(overview)


def levels_below(graph: Graph, labels: Ints, seed: int) -> list[Ints]:
    """The groups inside the clusters that their edges bear out, and last the tight groups."""
    weights = tamed_weights(graph)
    start = np.where(labels < 0, labels.max() + 1 + np.arange(len(labels)), labels)
    with stage("Finding finer levels"):
        start = pieces(weights, start)
        levels = finer_levels(weights, start, seed)
        tight = tight_groups(weights, generator(seed), within=(levels or [start])[-1])
    levels = [with_twins(graph, one) for one in levels]
    return _distinct(
        labels,
        [*levels, without_small(with_twins(graph, tight), LEAST_SIZE)],
        labels >= 0,
        finer=True,
    )


def _distinct(
    start: Ints, levels: list[Ints], assigned: Bools, *, finer: bool = False
) -> list[Ints]:
    """The levels on the assigned nodes, without any that hardly differs from the one before."""
    kept = [start]
    for level in levels:
        level = number_by_size(np.where(assigned, level, UNASSIGNED))
        fewer, more = (kept[-1], level) if finer else (level, kept[-1])
        if more.max() + 1 >= _LEVEL_STEP * (fewer.max() + 1):
            kept.append(level)
    return kept[1:]


def tamed_weights(graph: Graph) -> CoarseGraph:
    """The graph as the moves take it."""
    return CoarseGraph.from_graph(tamed(graph), "ncut")


def with_components(graph: Graph, labels: Ints) -> Ints:
    """The labels, with a cluster for the unassigned nodes of each component."""
    return number_by_size(np.where(labels < 0, labels.max() + 1 + graph.components.labels, labels))


def with_twins(graph: Graph, labels: Ints) -> Ints:
    """Twins follow the first of them, which has their edges."""
    if graph.twins is None:
        return labels
    return labels[np.unique(graph.twins, return_index=True)[1][graph.twins]]


def _finished(graph: Graph, labels: Ints, least: int, option: Option, what: str) -> Ints:
    labels = number_by_size(without_small(with_twins(graph, labels), least))
    if labels.max() < 0:
        remedy = ("leave it out, or lower ", Option("min_size"))
        raise InputError(option, f"the {graph.words.source} has no {what}", remedy)
    return labels


def _left_out(graph: Graph, labels: Ints, what: str) -> tuple[Note, ...]:
    count = int(np.sum(labels < 0))
    note = Note(f"Left {counted(count, graph.words.node)} unassigned, for belonging to no {what}")
    return (note,) if count else ()
