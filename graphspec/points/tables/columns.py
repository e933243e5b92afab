"""Which columns of a DataFrame are measurements, which is the name, and which are attributes."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphspec.points.tables.scaling import is_axis
from graphspec.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# A few consecutive integers can be measurements by chance.
MIN_RUNNING_ROWS = 8
# Long lists of columns are cut short in messages.
LISTED_COLUMNS = 8

# The empty name and "Unnamed: 0" are what R and pandas leave of row names.
_ID = re.compile(
    r"(?i:|unnamed: 0|id|index|name|node|row|row[ _.]?names?|sample|subject|(.*[ _.-]id)|id[ _.].*)"
    r"|.*[a-z](Id|ID)"
)
_GROUP = re.compile(
    r"(true[ _.]?)?(class(es)?|labels?|target|clusters?|group|species|category|outcome)",
    re.IGNORECASE,
)
# A number as people write one, with separators, a currency or a percent sign.
_WRITTEN_NUMBER = r" *[-+−]?[$€£]? ?\.?\d+([, ']\d{3}|\.\d{3})*([.,]\d*)?([eE][-+]?\d+)? ?[%$€£]? *"


def assign_roles(
    table: dict[str, pd.Series],
    columns: Sequence[Hashable] | None,
    id_column: Hashable | None,
    source: str,
) -> tuple[list[str], str | None]:
    """The features, and the column that names the points. What the caller gave is not guessed."""
    chosen = None if columns is None else [_find(table, name, source) for name in columns]
    ids = [name for name in table if name not in (chosen or ()) and _is_id(name, table[name])]
    if id_column is not None:
        ids.insert(0, _find(table, id_column, source))
    if chosen is None:
        chosen = [name for name in table if name not in ids and _is_measurement(name, table[name])]
    elif id_column is not None and ids[0] in chosen:
        raise InputError(
            source, f"column {ids[0]!r} cannot be both the id and a feature", "choose one role"
        )
    texts = [name for name in table if name not in chosen and table[name].dtype.kind == "O"]
    key = next((name for name in ids + texts if _can_name(table[name])), None)
    if id_column is not None and key != ids[0]:
        text = f"column {ids[0]!r} has repeated or missing values"
        raise InputError(source, text, "name the points by another column")
    return chosen, key


def _find(table: dict[str, pd.Series], wanted: Hashable, source: str) -> str:
    if str(wanted) in table:
        return str(wanted)
    alike = [name for name in table if name.strip().lower() == str(wanted).strip().lower()]
    if len(alike) != 1:
        raise InputError(source, f"no column {wanted!r}", f"choose from {listing(list(table))}")
    return alike[0]


def _is_id(name: str, column: pd.Series) -> bool:
    """By its name, or because it only numbers the rows, in any order."""
    if _ID.fullmatch(name.strip()):
        return True
    if is_axis(name) or column.dtype.kind not in "iuf" or len(column) < MIN_RUNNING_ROWS:
        return False
    numbers = np.sort(column.to_numpy(dtype=np.float64, na_value=np.nan))
    return bool(np.array_equal(numbers, np.round(numbers[0]) + np.arange(len(numbers))))


def _is_measurement(name: str, column: pd.Series) -> bool:
    """Numbers count even with a few words among them, which must not hide a feature."""
    import pandas as pd

    if _GROUP.fullmatch(name.strip()) or isinstance(column.dtype, pd.CategoricalDtype):
        return False
    if column.dtype.kind != "O":
        # A spreadsheet's empty column is no feature with every value missing.
        return column.dtype.kind in "iuf" and (column.empty or bool(column.notna().any()))
    present = column.dropna().astype(str)
    return 2 * int(present.str.fullmatch(_WRITTEN_NUMBER).sum()) > len(present)


def _can_name(column: pd.Series) -> bool:
    return not column.hasnans and column.astype(str).is_unique


def listing(names: Sequence[str]) -> str:
    """The first few names, for a message."""
    shown = ", ".join(map(repr, names[:LISTED_COLUMNS]))
    hidden = len(names) - LISTED_COLUMNS
    return f"{shown} and {hidden} more" if hidden > 0 else shown
