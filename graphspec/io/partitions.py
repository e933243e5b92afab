"""Partitions in files."""

import re
from dataclasses import replace
from typing import Any

from graphspec.io.headers import find_column, quoted_list, simplified
from graphspec.io.keyed import LABEL_NAMES, KeyedTable, read_keyed
from graphspec.io.objects.convert import as_graph
from graphspec.io.options import ReadOptions
from graphspec.io.source import FilePath, load
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted

# A Pajek partition is one label a line below these.
_PAJEK_HEADING = re.compile(rb"^\*(?=partition|vertices)", re.IGNORECASE | re.MULTILINE)


def read_partition(
    path: FilePath,
    graph: Any = None,
    *,
    column: str | int | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
) -> dict[Any, Any]:
    """Read each node's label; an empty cell gives None, which leaves the node unassigned.

    Args:
        path: A table of nodes and labels, such as a node table that graphspec wrote.
        graph: With it, the keys are the graph's own, every node must be present, and the file
            may also be one label a line in the graph's order, as METIS and Pajek write.
        column: The labels' column, by name or by number from 1, if there are several.
        header, delimiter, encoding, sheet: As in ``read``.
    """
    nodes = [] if graph is None else as_graph(graph).nodes
    node_named = {str(node): node for node in nodes}
    source = load(path)
    if source.data.startswith(b"*"):
        source = replace(source, data=_PAJEK_HEADING.sub(b"% ", source.data))
    options = ReadOptions(header=header, delimiter=delimiter, encoding=encoding, sheet=sheet)
    keyed = read_keyed(source, options, node_named)
    values = keyed.values(_label_column(keyed, column)).tolist()
    labels = [_as_label(value) for value in values]
    if len(keyed.titles) == 1:
        if len(labels) != len(nodes):
            wanted = f"for {counted(len(nodes), 'node')}" if nodes else "and no graph"
            raise InputError(
                source.name,
                f"one column of {counted(len(labels), 'label')} {wanted}",
                "give a table of nodes and labels, or one label for each node",
            )
        return dict(zip(nodes, labels, strict=True))
    row_of = keyed.rows_by_name()
    if missing := [name for name in node_named if name not in row_of]:
        raise InputError(
            source.name,
            f"it lacks {len(missing):,} of {len(nodes):,} nodes: {quoted_list(missing)}",
            "add a row for each, with an empty label if it has none",
        )
    return {node_named.get(name, name): labels[row] for name, row in row_of.items()}


def _label_column(keyed: KeyedTable, wanted: str | int | None) -> int:
    table = keyed.table
    if wanted is not None:
        return find_column(wanted, table.names, table.width, table.place)
    others = [i for i in range(table.width) if i != keyed.key] or [0]
    if table.names and len(others) > 1 and not table.names[others[0]]:
        del others[0]  # row numbers
    named = [i for i in others if LABEL_NAMES.fullmatch(simplified(keyed.titles[i]))]
    # In Gephi's node tables, `Label` is a display name.
    named = [i for i in named if simplified(keyed.titles[i]) != "label"] or named
    ours = [i for i in named if keyed.titles[i] == "cluster"]
    candidates = ours or named or others
    if len(candidates) > 1:
        titles = quoted_list([keyed.titles[i] for i in candidates])
        raise InputError(table.place, f"the labels could be in {titles}", "choose with --column")
    return candidates[0]


def _as_label(value: Any) -> Any:
    if value != value:
        return None
    return int(value) if isinstance(value, float) and value.is_integer() else value
