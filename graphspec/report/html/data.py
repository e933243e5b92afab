"""Tables and edges as compressed data for the page's script, each in the room that it is given."""

import gzip
import json
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphspec.analysis.tables import Columns, Tables, with_nodes
from graphspec.graph.graph import Graph
from graphspec.report.html.render import DECIMALS, DIGITS, LONGEST_SENTENCE, clipped
from graphspec.report.text_layout import TITLES, degree_title
from graphspec.runtime.arrays import Floats, Ints

MOST_ATTRIBUTES = 30
# More would fit if the rows repeat, but a browser would take seconds over each search.
MOST_ROWS, MOST_EDGES, MOST_UNPACKED = 400_000, 600_000, 60_000_000
_FIRST_TRY = 5_000  # rows whose compressed size predicts that of more
_PARTITION_COLUMNS = ("cluster", "rank", "participation", "stability")
_NODE_DECIMALS = {"participation": 2, "stability": 2}
_KEPT_DIGITS = 6
_GRID = 30_000  # steps across the network's picture: finer than any zoom needs


@dataclass(frozen=True)
class Packed:
    """Gzipped JSON in base 64, and how many rows it holds."""

    text: str = ""
    rows: int = 0


def packed(content: Callable[[int], Any], most: int, room: int) -> Packed:
    """``content(count)`` for as many rows as fit in ``room`` bytes, up to ``most``."""
    count, predicted = min(most, _FIRST_TRY), False
    while True:
        text = json.dumps(content(count), separators=(",", ":"), allow_nan=False)
        small = b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()
        fullness = max(len(small) / room, len(text) / MOST_UNPACKED)
        if count <= 1 or (fullness <= 1 and (count == most or predicted)):
            return Packed(small, count)
        count, predicted = int(np.clip(0.97 * count / fullness, 1, most)), True


def pack_table(columns: Columns, room: int) -> Packed:
    """The first rows of a table of our own measures."""
    total = len(next(iter(columns.values())))

    def content(count: int) -> Any:
        records = [
            {"name": name, "title": TITLES.get(name, name), **_cells(values[:count], ours=True)}
            | {"decimals": DECIMALS.get(name), "digits": DIGITS.get(name)}
            for name, values in columns.items()
        ]
        return {"columns": records, "total": total}

    return packed(content, min(total, MOST_ROWS), room)


class NodeData:
    """Every node with its measures and finer levels at each k, and its place in the picture.

    Without room for all, the first ranks of each reported cluster are kept.
    """

    def __init__(
        self,
        tables: Mapping[int, Tables],
        reported: int,
        finer: Mapping[int, Sequence[Ints]],
        xy: Floats | None,
    ) -> None:
        self.graph, self.finer, self.reported = tables[reported].graph, finer, reported
        self.measures = {k: each.node_measures() for k, each in tables.items()}
        self.places = None
        if xy is not None:
            steps = (xy - xy.min(axis=0)) * (_GRID / (np.ptp(xy, axis=0).max() or 1))
            self.places = steps.round().astype(int)
        self._by_rank = np.ma.argsort(self.measures[reported]["rank"], kind="stable")

    def rows(self, count: int) -> Ints:
        """The rows that are kept, if so many are."""
        return np.sort(self._by_rank[:count])

    def pack(self, room: int) -> Packed:
        """As many nodes as fit."""
        return packed(self._content, min(self.graph.n_nodes, MOST_ROWS), room)

    def _content(self, count: int) -> Any:
        rows, ours = self.rows(count), self.measures[self.reported]
        columns = list(with_nodes(self.graph, ours).items())[: 1 + len(ours) + MOST_ATTRIBUTES]
        # The script finds a cluster's term in the table of clusters.
        records = [self._column(*one, rows) for one in columns if one[0] != "cluster_term"]
        return {
            "columns": records,
            "total": self.graph.n_nodes,
            "finer": {k: [one[rows].tolist() for one in each] for k, each in self.finer.items()},
            "sides": None if self.graph.sides is None else (1 * self.graph.sides[rows]).tolist(),
            "places": None if self.places is None else self.places[rows].T.tolist(),
        }

    def _column(self, name: str, values: np.ndarray, rows: Ints) -> dict[str, Any]:
        if name == "node":
            return {
                "name": name,
                "title": name,
                "values": list(map(clipped, values[rows].tolist())),
            }
        if name not in self.measures[self.reported]:
            return {"title": clipped(name), "attribute": True, **_cells(values[rows], ours=False)}
        if name not in _PARTITION_COLUMNS:
            title = degree_title(self.graph.weighted) if name == "degree" else name
            return {"name": name, "title": title, **_cells(values[rows], ours=True)}
        decimals = _NODE_DECIMALS.get(name)
        at_k = {k: each[name][rows] for k, each in self.measures.items() if name in each}
        by_k = {k: _numbers(cells.round(decimals or 0)) for k, cells in at_k.items()}
        return {"name": name, "title": name, "numeric": True, "decimals": decimals, "byK": by_k}


def pack_edges(graph: Graph, rows: Ints, room: int) -> Packed:
    """The edges among the rows; without room for all, those that matter most to an end."""
    source, target, weight = graph.subgraph(rows).edges()
    degrees = graph.degrees[rows]
    first = np.argsort(-abs(weight) / np.minimum(degrees[source], degrees[target]), kind="stable")

    def content(count: int) -> Any:
        kept = np.sort(first[:count])
        # Differences compress better than the rows themselves.
        steps = {"sourceSteps": source[kept], "targetSteps": target[kept]}
        weights = _significant(weight[kept], 3).tolist() if graph.weighted else None
        ends = {name: np.diff(each, prepend=0).tolist() for name, each in steps.items()}
        return {**ends, "weights": weights, "total": graph.n_edges}

    return packed(content, min(len(first), MOST_EDGES), room)


def _cells(values: np.ndarray, *, ours: bool) -> dict[str, Any]:
    """A user's numbers are kept whole, and ours to the digits that anyone reads."""
    if _exact_in_javascript(values):
        return {"numeric": True, "values": _numbers(_significant(values) if ours else values)}
    return {"values": list(map(_text, values.tolist()))}


def _exact_in_javascript(values: np.ndarray) -> bool:
    """Infinities and long integers, such as ids, go as text."""
    if values.dtype.kind == "f":
        return not np.isinf(values).any()
    return values.dtype.kind in "iu" and not (np.abs(values) >= 2**53).any()


def _numbers(values: np.ndarray) -> list[Any]:
    """JSON has no NaN, so an empty cell is None."""
    return np.ma.masked_invalid(values).tolist()


def _significant(values: np.ndarray, digits: int = _KEPT_DIGITS) -> np.ndarray:
    if values.dtype.kind != "f":
        return values
    return np.array([float(f"{value:.{digits}g}") for value in values.tolist()])


def _text(cell: object) -> str | None:
    if isinstance(cell, list):
        return clipped(", ".join(map(clipped, cell)), LONGEST_SENTENCE)
    return None if cell is None or (isinstance(cell, float) and cell != cell) else clipped(cell)
