"""Partitions in every form that callers have them, as one array of cluster numbers."""

import dataclasses
import sys
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.graph.names import lookalike_notes
from graphspec.runtime.arrays import Bools, Ints, is_instance, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, counted

if TYPE_CHECKING:
    import pandas

UNASSIGNED = -1

# One label a node in the graph's order, and notes.
_Values = tuple[np.ndarray, tuple[Note, ...]]
_FORMS = "pass one label a node, a mapping, a list of node sets or a node attribute's name"


@dataclass(frozen=True)
class Partition:
    """Cluster numbers from 0 in row order (-1: unassigned), and the caller's name for each."""

    labels: Ints
    names: tuple[Any, ...]
    notes: tuple[Note, ...] = ()

    @property
    def k(self) -> int:
        """The number of clusters."""
        return len(self.names)


class HasLabels(Protocol):
    """A result with one cluster number a node, such as a Clustering or a Partition."""

    @property
    def labels(self) -> Ints: ...


# A node attribute's name, a result, a mapping, a table with columns node and cluster, or anything
# that yields one label a node or one set of nodes a cluster. See `as_partition`.
PartitionLike: TypeAlias = "str | HasLabels | Mapping[Any, Any] | pandas.DataFrame | Iterable[Any]"


def as_labels(graph: Graph, partition: PartitionLike, *, unassigned: object = None) -> Ints:
    """Return the cluster numbers of `as_partition`."""
    return as_partition(graph, partition, unassigned=unassigned).labels


def as_partition(graph: Graph, partition: PartitionLike, *, unassigned: object = None) -> Partition:
    """Match a partition to the graph's nodes, numbering its clusters in the order of their names.

    It may be one label a node, a Series or mapping by node, a list of node sets, the name of a
    node attribute or one of our results. Every value is a cluster, -1 included. A node is left
    unassigned by None, NaN, a value given as `unassigned` (one or a list), or -1 in our results.
    """
    ignored = list(unassigned) if isinstance(unassigned, list | set | frozenset) else [unassigned]
    if isinstance(partition, Partition):
        codes, names = partition.labels, [*partition.names, None]
        return Partition(*_drop_unassigned(codes, names, ignored), partition.notes)
    if dataclasses.is_dataclass(partition) and hasattr(partition, "labels"):
        values, notes = _from_result(graph, partition)
        ignored.append(UNASSIGNED)
    else:
        values, notes = _from_any(graph, partition)
    if len(values) != graph.n_nodes:
        raise InputError(
            "partition",
            f"{counted(len(values), 'label')} for {counted(graph.n_nodes, 'node')}",
            "give one label a node, in the graph's order",
        )
    labels, kept = _drop_unassigned(*_factorize(values), ignored)
    return Partition(labels, kept, (*notes, *lookalike_notes(kept, "labels")))


def _from_any(graph: Graph, partition: Any) -> _Values:
    if isinstance(partition, str):
        return _attribute(graph, partition), ()
    if is_instance(partition, "igraph", "Clustering"):
        return np.asarray(partition.membership), ()
    if is_instance(partition, "pandas", "DataFrame") and {"node", "cluster"} <= set(partition):
        return _by_node(graph, partition["node"].tolist(), partition["cluster"].tolist())
    if is_instance(partition, "pandas", "Series"):
        return _by_node(graph, partition.index.tolist(), partition.tolist())
    if isinstance(partition, Mapping):
        return _from_mapping(graph, partition)
    if getattr(partition, "ndim", 1) == 1 and isinstance(partition, Iterable):
        return _from_sequence(graph, partition)
    raise InputError("partition", f"this {type(partition).__name__} is no partition", _FORMS)


def _attribute(graph: Graph, name: str) -> np.ndarray:
    if name not in graph.attributes:
        known = ", ".join(map(repr, graph.attributes))
        remedy = f"choose from {known}" if known else "this graph has none, so pass the labels"
        raise InputError("partition", f"no node attribute is called {name!r}", remedy)
    return graph.attributes[name]


def _from_result(graph: Graph, result: Any) -> _Values:
    """One of our results: by name if it is of a graph with the same named nodes, else by row."""
    source = getattr(result, "graph", graph)
    if source.names is not graph.names and source.nodes != graph.nodes:
        # A matrix's rows are numbered whatever its nodes are called, so its order is what counts.
        named = all(one.nodes != list(range(one.n_nodes)) for one in (source, graph))
        if named and not set(map(str, source.nodes)).isdisjoint(map(str, graph.nodes)):
            return _by_node(graph, source.nodes, result.labels.tolist())
    return result.labels, ()


def _from_mapping(graph: Graph, mapping: Mapping[Any, Any]) -> _Values:
    """From node to label, or from label to nodes."""
    if all(_is_group(value) and not isinstance(value, Hashable) for value in mapping.values()):
        return _from_groups(graph, mapping.items())
    return _by_node(graph, list(mapping), list(mapping.values()))


def _from_sequence(graph: Graph, sequence: Any) -> _Values:
    """One label a node, or one collection of nodes a cluster."""
    if isinstance(sequence, np.ma.MaskedArray):
        sequence = sequence.tolist()
    if isinstance(sequence, np.ndarray) and sequence.dtype != object:
        return sequence, ()
    if isinstance(sequence, set | frozenset) and not all(map(_is_group, sequence)):
        raise InputError("partition", "a single set of nodes is no partition", _FORMS)
    items = list(sequence)
    kinds = set(map(type, items))
    tuples_as_labels = kinds == {tuple} and len(set(items)) < len(items) == graph.n_nodes
    if items and all(map(_is_group, items)) and not tuples_as_labels:
        return _from_groups(graph, enumerate(items))
    return object_array(items), ()


def _is_group(item: object) -> bool:
    return isinstance(item, Collection) and not isinstance(item, str | bytes)


def _from_groups(graph: Graph, groups: Iterable[tuple[Any, Collection[Any]]]) -> _Values:
    nodes: list[Any] = []
    labels: list[Any] = []
    for label, group in groups:
        nodes.extend(group)
        labels += [label] * len(group)
    return _by_node(graph, nodes, labels)


def _by_node(graph: Graph, nodes: list[Any], labels: list[Any]) -> _Values:
    """Put the labels of the given nodes in the graph's order."""
    wanted = graph.nodes
    if nodes == wanted:
        return object_array(labels), ()
    if not all(issubclass(kind, Hashable) for kind in set(map(type, nodes))):
        raise InputError("partition", "a node is a list or a set", _FORMS)
    label_of = dict(zip(nodes, labels, strict=True))
    if not any(node in label_of for node in wanted):
        # Names read from a file are text, where the caller's table may hold them as numbers.
        nodes, wanted = list(map(str, nodes)), list(map(str, wanted))
        label_of = dict(zip(nodes, labels, strict=True))
    if len(label_of) < len(nodes):
        for node, label in zip(nodes, labels, strict=True):
            if _name_order(label) != _name_order(label_of[node]):
                raise InputError("partition", f"node {node!r} is in two clusters", "keep it in one")
    try:
        values = object_array([label_of[node] for node in wanted])
    except KeyError as first:
        missing = sum(node not in label_of for node in wanted)
        raise InputError(
            "partition",
            f"no label for {missing:,} of {counted(len(wanted), 'node')}, such as {first}",
            "list every node, with an empty label or None to leave it unassigned",
        ) from None
    strangers = len(label_of) - len(wanted)
    note = Note(f"Ignored the labels of {counted(strangers, 'node')} that the graph does not have")
    return values, (note,) if strangers > 0 else ()


def _drop_unassigned(
    codes: Ints, names: list[Any], ignored: list[Any]
) -> tuple[Ints, tuple[Any, ...]]:
    """Renumber the codes, which index ``names``, without the names that mean no cluster."""
    ignored = _spellings([value for value in ignored if not _is_missing(value)])
    kept: Bools = np.array([not _is_missing(name) and name not in ignored for name in names])
    if not kept.any():
        raise InputError("partition", "no node is assigned", "give at least one node a label")
    numbers = np.where(kept, np.cumsum(kept) - 1, UNASSIGNED)
    return numbers[codes], tuple(compress(names, kept))


def _spellings(values: list[Any]) -> list[Any]:
    """Each value as text and as a number: a file or a command line may give it either way."""
    spellings = [*values, *map(str, values)]
    for value in values:
        if isinstance(value, str):
            with suppress(ValueError):
                spellings.append(float(value))
    return spellings


def _factorize(values: np.ndarray) -> tuple[Ints, list[Any]]:
    """Return each value's place among the sorted distinct values, and those."""
    if values.dtype.kind == "i" and int(values.max()) - int(values.min()) <= len(values):
        # Counting is many times faster than sorting.
        offsets = values.astype(np.int64) - values.min()
        present = np.bincount(offsets) > 0
        return (np.cumsum(present) - 1)[offsets], (np.flatnonzero(present) + values.min()).tolist()
    if values.dtype != object:
        distinct, codes = np.unique(values, return_inverse=True)
        return codes, distinct.tolist()
    try:
        found = dict.fromkeys(values)
    except TypeError:
        raise InputError("partition", "a label is a list or a set", _FORMS) from None
    names = sorted(dict.fromkeys(map(composed, found)), key=_name_order)
    place = {name: i for i, name in enumerate(names)}
    place |= {name: place[composed(name)] for name in found if isinstance(name, str)}
    codes = np.fromiter(map(place.get, values), dtype=np.int64, count=len(values))
    return codes, [name.item() if isinstance(name, np.generic) else name for name in names]


def composed(label: Any) -> Any:
    """Systems spell one accent as one character or as two. It is the same label."""
    return unicodedata.normalize("NFC", label) if isinstance(label, str) else label


def _name_order(name: Hashable) -> tuple[int, Any]:
    """Sort numbers by value, and everything else after them as text."""
    if isinstance(name, int | float | np.number) and not _is_missing(name):
        return 0, name
    return 1, str(name)


def _is_missing(value: Any) -> bool:
    pandas_missing = getattr(sys.modules.get("pandas"), "NA", None)
    return value is None or value is pandas_missing or bool(value != value)
