"""From listed edges to a Graph: the one place that settles loops, repeats and direction."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphspec.graph.graph import Graph
from graphspec.graph.merging import MAX_NODES, Tally, merge_edges
from graphspec.runtime.arrays import Floats, Ints, object_array
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.messages import counted

SYMMETRIZE = ("sum", "max", "mean")


def from_edges(
    source: Ints,
    target: Ints,
    weight: Floats | None = None,
    *,
    names: Any,
    attributes: Mapping[str, NDArray[Any]] | None = None,
    directed: bool | None = None,
    symmetrize: str | None = None,
    locate: Callable[[int], str] | None = None,
    notes: Iterable[str] = (),
) -> Graph:
    """Build a Graph from edges as they were listed.

    Self-loops and weights of 0 are dropped. Repeats are one edge if unweighted, and add up if
    weighted. If every pair listed both ways weighs the same both ways, each pair counts once;
    otherwise the two directions add up.

    Args:
        source, target: The ends of each edge, as rows of ``names``.
        weight: The weight of each edge, or None for an unweighted graph.
        names: The nodes' names: a NumPy array, an Arrow array or a list.
        attributes: One array for each node attribute.
        directed: What the source declares, or None if it does not say. In an undirected
            source, u-v and v-u are repeats.
        symmetrize: "sum", "max" or "mean" of the two directions, in place of the rule above.
        locate: The place of the edge at a given position, such as ``edges.csv:14``, for errors.
        notes: Earlier notes, which the new ones follow.
    """
    if symmetrize is not None:
        check_choice("symmetrize", symmetrize, SYMMETRIZE)
    names = names if hasattr(names, "take") else object_array(names)
    check_node_count(len(names))
    source, target, notes = _as_rows(source), _as_rows(target), list(notes)
    if weight is not None:
        weight = np.asarray(weight, dtype=np.float64)
        check_weights(weight, locate or _locate_by_name(source, target, names))
    rule = merging_rule(symmetrize, weighted=weight is not None, directed=directed)
    adjacency, tally = merge_edges(source, target, weight, len(names), rule)
    notes += describe_merge(tally, symmetrize, weighted=weight is not None, directed=directed)
    return Graph(adjacency, names, dict(attributes or {}), notes=tuple(notes))


def check_node_count(n: int) -> None:
    """Refuse a graph without nodes, or with more than rows can number."""
    if n == 0:
        raise InputError("graph", "it has no nodes", "give at least one node or edge")
    if n > MAX_NODES:
        raise InputError("graph", f"{n:,} nodes are too many", f"the limit is {MAX_NODES:,}")


def check_weights(weight: Floats, locate: Callable[[int], str]) -> None:
    """Refuse negative, NaN and infinite weights, naming the first."""
    with np.errstate(over="ignore", invalid="ignore"):
        if np.isfinite(2 * weight.sum()) and weight.min(initial=0) >= 0:
            return
    bad = ~np.isfinite(weight) | (weight < 0)
    position = int(bad.argmax() if bad.any() else weight.argmax())
    value = weight[position]
    if np.isnan(value):
        cause = "the weight is missing or not a number"
    else:
        cause = f"weight {value:g} is {'negative' if value < 0 else 'too large'}"
    raise InputError(
        locate(position), cause, "pass --unweighted (unweighted=True) to ignore weights"
    )


def merging_rule(symmetrize: str | None, *, weighted: bool, directed: bool | None) -> str | None:
    """The rule for a pair's two directions, which in an undirected source are repeats."""
    if directed is False:
        return "sum" if weighted else None
    return symmetrize


def describe_merge(
    tally: Tally, symmetrize: str | None, *, weighted: bool, directed: bool | None
) -> list[str]:
    """The notes on dropped edges, repeats and direction."""
    notes = []
    if directed is False and symmetrize:
        notes.append(f"The source is undirected, so symmetrize={symmetrize} had no effect.")
    if tally.loops:
        notes.append(f"Dropped {counted(tally.loops, 'self-loop')}.")
    if tally.zeros:
        notes.append(f"Dropped {counted(tally.zeros, 'edge')} of weight 0.")
    repeats = tally.repeats + (tally.mutual if directed is False else 0)
    if repeats:
        how = ", adding up their weights" if weighted else ""
        notes.append(f"Merged {counted(repeats, 'repeated edge')}{how}.")
    if directed is False:
        return notes
    pairs = f"{counted(tally.mutual, 'pair')} listed in both directions"
    if tally.rule != "once":
        notes.append(f"Took the {tally.rule} of each pair's two directions ({pairs}).")
    elif tally.mutual:
        notes.append(f"{'Ignored direction, and counted' if directed else 'Counted'} once {pairs}.")
    elif directed:
        notes.append("Ignored the direction of the edges.")
    return notes


def _as_rows(rows: Ints) -> Ints:
    return np.asarray(rows).astype(np.int32, copy=False)


def _locate_by_name(source: Ints, target: Ints, names: Any) -> Callable[[int], str]:
    def locate(position: int) -> str:
        first, second = names.take([source[position], target[position]]).tolist()
        return f"edge {first!r} - {second!r}"

    return locate
