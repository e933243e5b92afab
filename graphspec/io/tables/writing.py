"""Columns of values as plain Python values, as text, and as CSV, TSV or JSON."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from graphspec.io.tables.parsing import guard_formula
from graphspec.runtime.arrays import is_instance
from graphspec.runtime.errors import InputError
from graphspec.runtime.threads import row_chunks

Columns = Mapping[str, Any]

# Cells are quoted for every delimiter, so that no program is misled about which one is in use,
# and for whatever a reader would trim or take for a comment.
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n{]|^[\s#%\ufeff*<\[]|[\s\x1a]\Z')

# Output is made and written this many rows at a time, which bounds memory and answers Ctrl-C.
ROWS_PER_PIECE = 50_000


def quoted(text: str, always: bool = False) -> str:
    """A cell of delimited text, guarded against running as a formula."""
    text = guard_formula(text)
    return '"' + text.replace('"', '""') + '"' if always or _NEEDS_QUOTES.search(text) else text


def delimited_table(columns: Columns, delimiter: str) -> Iterator[str]:
    """A header, and one line a row."""
    yield delimiter.join(map(quoted, columns)) + "\n"
    for piece in _pieces(columns):
        rows = zip(*map(_cells, piece), strict=True)
        yield "\n".join(map(delimiter.join, rows)) + "\n"


def json_table(columns: Columns) -> Iterator[str]:
    """A list with one object a row. JSON has no infinity, so that is null like NaN."""
    separator = "[\n"
    for piece in _pieces(columns):
        rows = zip(*(map(_finite, plain_values(column)) for column in piece), strict=True)
        yield separator + ",\n".join(
            json.dumps(dict(zip(columns, row, strict=True))) for row in rows
        )
        separator = ",\n"
    yield "[]\n" if separator == "[\n" else "\n]\n"


def _pieces(columns: Columns) -> Iterator[list[Any]]:
    count = len(next(iter(columns.values())))
    for rows in row_chunks(count, ROWS_PER_PIECE):
        yield [column[rows] for column in columns.values()]


def _cells(column: Any) -> list[str]:
    if isinstance(column, np.ndarray) and column.dtype.kind in "iuf":
        values = column.tolist()
        return ["" if value is None or value != value else str(value) for value in values]
    return [quoted(as_text(value)) for value in plain_values(column)]


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and math.isinf(value) else value


def plain_values(column: Any) -> list[Any]:
    """Python's own values, with None for whatever is masked, NaN or missing."""
    values = column.tolist() if hasattr(column, "tolist") else list(column)
    if isinstance(column, np.ndarray) and column.dtype.kind in "iubU":
        return values
    if set(map(type, values)) <= {str, int}:
        return values
    return [_plain(value) for value in values]


def as_text(value: Any) -> str:
    """A plain value in a text file. Floats keep every digit, and lists are joined."""
    if isinstance(value, list):
        return "; ".join(map(as_text, value))
    return "" if value is None else str(value)


def weight_texts(weights: np.ndarray) -> list[str]:
    """Whole weights are written without a decimal point."""
    whole = (weights < 2**53).all() and (weights % 1 == 0).all()
    return list(map(str, (weights.astype(np.int64) if whole else weights).tolist()))


def node_texts(nodes: Sequence[Any], escape: Callable[[str], str]) -> np.ndarray:
    """The nodes' names as a file has them, where they must still tell the nodes apart."""
    texts = [escape(str(node)) for node in nodes]
    if len(distinct := set(texts)) < len(texts):
        name = Counter(texts).most_common(1)[0][0]
        raise InputError("graph", f"two nodes would both be written as {name!r}", "rename one")
    if escape("") in distinct:
        raise InputError("graph", "a node's name is empty, which files cannot hold", "rename it")
    return np.array(texts, dtype=object)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if value is None or is_instance(value, "pandas.api.typing", "NAType") or value != value:
        return None
    return value if isinstance(value, str | int | float) else str(value)
