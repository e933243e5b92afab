"""Numbers as people and programs write them in cells."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import Any

import numpy as np

from graphspec.runtime.arrays import Floats, attribute_array, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option, Phrase
from graphspec.runtime.threads import parallel_map

_NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_NO_VALUE = frozenset(["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"])

_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_SPACED = re.compile(r"[+-]?[1-9]\d{0,2}([ '’\xa0\u202f]\d{3})+([.,]\d*)?")
# Digits that a number would not keep: leading zeros, or more than float64 holds.
_CODE = re.compile(r"[+-]?0\d+|\d{16,}")
_NAME_THE_MARK = ("pass ", Option("decimal", ","), " or ", Option("decimal", "."))
_TRUTH = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_WHOLE = re.compile(r"-?\d+")


def is_number(cell: str) -> bool:
    """Whether a cell is written as a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether a cell is one of the usual ways to say that a number is not there."""
    return cell.lower() in _NO_VALUE


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether most of a column's values are numbers: a stray word must not hide a column."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def parse_numbers(
    column: Any, locate: Callable[[int], str], remedy: Phrase, decimal: str | None = None
) -> Floats:
    """A column as float64, with NaN for missing values. Any other text is an error."""
    if decimal != "," and (values := plain_numbers(column)) is not None:
        return values
    cells = column if isinstance(column, list) else column.to_pylist()
    cells = ["" if cell is None else str(cell).strip() for cell in cells]
    decimal = decimal or find_decimal_mark(cells, locate)
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = (
                _TRUTH[word] if (word := cell.lower()) in _TRUTH else to_number(cell, decimal)
            )
        except ValueError:
            raise InputError(locate(row), f"{cell[:40]!r} is not a number", remedy) from None
    return values


def plain_numbers(column: Any) -> Floats | None:
    """The column as float64 if every cell is a number as programs write them, else None."""
    if isinstance(column, list):
        with suppress(ValueError):
            # Python alone reads 1_000 as a number.
            if "_" not in "".join(column):
                return np.fromiter(map(float, column), dtype=np.float64, count=len(column))
        return None
    import pyarrow as pa

    def convert(chunk: pa.Array) -> np.ndarray:
        numbers = chunk.cast(pa.float64(), safe=False)
        return np.from_dlpack(numbers.fill_null(np.nan) if numbers.null_count else numbers)

    with suppress(pa.ArrowException):
        return np.concatenate([np.empty(0), *parallel_map(convert, column.chunks)])
    return None


def proven_decimal_mark(cells: Sequence[str]) -> str | None:
    """The mark that some cell proves to be decimal. ``1,234`` and ``1.234`` prove nothing."""
    proven = [
        mark
        for mark, other in (".,", ",.")
        if any(_proves(cell, mark, other) for cell in cells if mark in cell or other in cell)
    ]
    return proven[0] if len(proven) == 1 else None


def find_decimal_mark(cells: Sequence[str], locate: Callable[[int], str]) -> str:
    """A column's decimal mark. Without proof it is the point, unless commas leave doubt."""
    row = next((row for row, cell in enumerate(cells) if "," in cell and _is_figure(cell)), None)
    mark = "." if row is None else proven_decimal_mark(cells)
    if mark is None and row is not None:
        raise InputError(
            locate(row),
            f"the comma in {cells[row]} could mark decimals or thousands",
            _NAME_THE_MARK,
        )
    return mark or "."


def check_points(cells: Sequence[str], locate: Callable[[int], str]) -> None:
    """In a table from a locale of decimal commas, refuse a ``1.250`` that may mean 1250."""
    row = next((row for row, cell in enumerate(cells) if _GROUPED[","].fullmatch(cell)), None)
    if row is not None and not proven_decimal_mark(cells):
        text = f"the point in {cells[row]} could mark thousands or decimals"
        raise InputError(locate(row), text, _NAME_THE_MARK)


def is_flag(cells: Sequence[str]) -> bool:
    """Whether a column says only yes or no, as 1 and 0 or in words, and sometimes no."""
    values = set()
    for cell in filterfalse(is_missing, cells):
        values.add(_TRUTH.get(cell.lower(), as_float(cell)))
        if not values <= {0, 1}:
            return False
    return 0 in values


def as_float(cell: str) -> float:
    """A cell's value for a rough look, or NaN."""
    with suppress(ValueError):
        return float(cell.replace(",", "."))
    return np.nan


def is_code(cell: str) -> bool:
    """Whether a cell has digits that a number would not keep, as 007 has."""
    return bool(_CODE.fullmatch(cell))


def typed_values(cells: Sequence[Any], decimal: str | None = None) -> np.ndarray:
    """Cells of unstated type as an attribute: numbers where that loses nothing, else text."""
    if not all(isinstance(cell, str) for cell in cells if cell is not None):
        return attribute_array(cells)
    texts = [cell or "" for cell in cells]
    present = {text for text in texts if not is_missing(text)}
    if present and all(_is_figure(text) and not is_code(text) for text in present):
        with suppress(InputError):
            values = parse_numbers(texts, str, "", decimal)
            if len(set(values[values == values])) == len(present):  # 1.1 and 1.10 are two labels
                whole = np.isfinite(values).all() and all(map(_WHOLE.fullmatch, present))
                return values.astype(np.int64) if whole else values
    return object_array([text or None for text in texts])


def _proves(cell: str, mark: str, other: str) -> bool:
    if not _is_figure(cell):
        return False
    if other in cell:
        return bool(_GROUPED[mark].fullmatch(cell)) and (mark in cell or cell.count(other) > 1)
    return cell.count(mark) == 1 and not _GROUPED[other].fullmatch(cell)


def _is_figure(cell: str) -> bool:
    return is_number(cell) or bool(_SPACED.fullmatch(cell))


def to_number(cell: str, decimal: str) -> float:
    """One cell's value, or NaN if it is missing. Any other text raises ValueError."""
    cell = cell.replace("−", "-")
    if _SPACED.fullmatch(cell):
        cell = re.sub(r"[^\d.,+-]", "", cell)
    grouping = "," if decimal == "." else "."
    if _GROUPED[decimal].fullmatch(cell):
        cell = cell.replace(grouping, "")
    if "_" in cell or (decimal == "." and "," in cell):
        raise ValueError(cell)
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        if is_missing(cell):
            return np.nan
        raise
