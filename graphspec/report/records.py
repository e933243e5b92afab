"""Nested records, and their JSON in a form that every parser accepts: ASCII, with no NaN."""

import json
import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

Record: TypeAlias = dict[str, Any]


def pick(result: object, names: str) -> Record:
    """The attributes that ``names`` lists, with spaces between them."""
    return {name: getattr(result, name) for name in names.split()}


def rows(columns: Mapping[str, np.ndarray]) -> list[Record]:
    """A table's columns as one record a row."""
    cells = zip(*(values.tolist() for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]


def to_json(record: Mapping[str, Any]) -> str:
    """The record with one top-level key a line, so that long lists do not fill the screen."""
    lines = (
        f"  {json.dumps(key)}: {json.dumps(value, allow_nan=False)}"
        for key, value in plain(record).items()
    )
    return "{\n" + ",\n".join(lines) + "\n}"


def plain(value: Any) -> Any:
    """The value in JSON's own types. A number that is not finite becomes None."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "iub":
            return value.tolist()
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else None  # adding 0.0 turns -0.0 into 0.0
    return value if value is None or isinstance(value, int | str) else str(value)
