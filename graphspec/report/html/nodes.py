"""The node table as compressed data for the page's script, in the room that is left for it."""

import gzip
import json
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphspec.analysis.tables import Columns, Tables, with_nodes
from graphspec.report.html.render import clipped
from graphspec.runtime.arrays import Ints

MOST_ATTRIBUTES = 30
# More would fit if the rows repeat, but a browser would take seconds over each search.
MOST_ROWS, MOST_UNPACKED = 400_000, 60_000_000
_FIRST_TRY = 5_000  # rows whose compressed size predicts that of more
_PARTITION_COLUMNS = ("cluster", "rank", "participation", "stability")
_DECIMALS = {"participation": 2, "stability": 2}
_DEGREE_DIGITS = 6


@dataclass(frozen=True)
class NodeData:
    """Gzipped JSON in base 64, and how many rows and attributes it holds."""

    packed: str
    rows: int
    attributes: int


def pack_nodes(tables: Mapping[int, Tables], reported: int, *, room: int) -> NodeData:
    """Every node with its measures at each k, or else the first ranks of each reported cluster."""
    measures = {k: each.node_measures() for k, each in tables.items()}
    ours = 1 + len(measures[reported])
    columns = dict(
        list(with_nodes(tables[reported].graph, measures[reported]).items())[
            : ours + MOST_ATTRIBUTES
        ]
    )
    by_rank = np.ma.argsort(measures[reported]["rank"], kind="stable")
    most = min(len(by_rank), MOST_ROWS)
    count, predicted = min(most, _FIRST_TRY), False
    while True:
        text = _as_json(columns, measures, reported, np.sort(by_rank[:count]))
        packed = b64encode(gzip.compress(text.encode(), compresslevel=5, mtime=0)).decode()
        fullness = max(len(packed) / room, len(text) / MOST_UNPACKED)
        if count == 1 or (fullness <= 1 and (count == most or predicted)):
            return NodeData(packed, count, len(columns) - ours)
        count, predicted = int(np.clip(0.97 * count / fullness, 1, most)), True


def _as_json(columns: Columns, measures: Mapping[int, Columns], reported: int, rows: Ints) -> str:
    records = []
    for name, values in columns.items():
        numeric = name != "node" and _exact_in_javascript(values)
        ours = name in measures[reported]
        record: dict[str, Any] = {"title": clipped(name), "numeric": numeric, "searched": not ours}
        if ours and name in _PARTITION_COLUMNS:
            record["decimals"] = decimals = _DECIMALS.get(name, 0)
            at_k = {k: each[name][rows] for k, each in measures.items() if name in each}
            record["byK"] = {k: _numbers(cells.round(decimals)) for k, cells in at_k.items()}
        elif numeric:
            record["values"] = _numbers(_significant(values[rows]) if ours else values[rows])
        else:
            cells = values[rows].tolist()
            record["values"] = [None if _missing(cell) else clipped(cell) for cell in cells]
        records.append(record)
    return json.dumps(records, separators=(",", ":"), allow_nan=False)


def _exact_in_javascript(values: np.ndarray) -> bool:
    """Infinities and long integers, such as ids, go as text."""
    if values.dtype.kind == "f":
        return not np.isinf(values).any()
    return values.dtype.kind in "iu" and bool(np.abs(values).max() < 2**53)


def _numbers(values: np.ndarray) -> list[Any]:
    """JSON has no NaN, so an empty cell is None."""
    return np.ma.masked_invalid(values).tolist()


def _significant(values: np.ndarray) -> np.ndarray:
    if values.dtype.kind != "f":
        return values
    return np.array([float(f"{value:.{_DEGREE_DIGITS}g}") for value in values.tolist()])


def _missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, float) and cell != cell)
