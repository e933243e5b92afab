"""Tables of measurements in files."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np

from graphspec.io.formats.arrays import NPY_SIGNATURE, load_npy
from graphspec.io.formats.catalog import HDF5, network_signature
from graphspec.io.formats.h5ad import read_observations
from graphspec.io.input import FilePath, InputFile, ReadOptions, load
from graphspec.io.node_tables import KEY_NAMES
from graphspec.io.tables.columns import simplified
from graphspec.io.tables.layout import Subject, words_above_numbers
from graphspec.io.tables.numbers import (
    find_decimal_mark,
    is_code,
    is_number,
    is_numeric,
    plain_numbers,
    proven_decimal_mark,
    to_number,
)
from graphspec.io.tables.parsing import Column, Row
from graphspec.io.tables.table import TableReader, TextTable, check_numbers, check_texts, open_table
from graphspec.points.tables.columns import assign_roles
from graphspec.runtime.arrays import object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, counted
from graphspec.runtime.threads import using_threads

if TYPE_CHECKING:
    import pandas as pd

# Whole numbers from here on may have been rounded as floats.
_EXACT = 2**53
_JUDGED_COLUMNS = 100
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
# Spreadsheets export a total as they display it.
_ROUNDING = 0.01


def read_points(
    path: FilePath,
    *,
    header: bool | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    skip_incomplete: bool | Sequence[Hashable] = False,
    threads: int | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook, Parquet or .npy with one point a row.

    The options are those of `read`. `skip_incomplete` drops the rows that lack a measurement, in
    any column that would be a feature or else in the columns that it lists.

    Returns:
        The table as it stands; `similarity_graph` decides which columns are features. Without a
        header, columns are numbered from 0.

    Raises:
        InputError: The file cannot be read, holds a network, or has no rows.

    >>> with open("points.csv", "w") as file:
    ...     print("id,x,y", "a,0,1", "b,2,3", sep="\\n", file=file)
    >>> gs.read_points("points.csv").shape
    (2, 3)
    """
    source = load(path)
    options = ReadOptions(
        header=header, delimiter=delimiter, decimal=decimal, encoding=encoding, sheet=sheet
    )
    if source.data.startswith(NPY_SIGNATURE):
        frame, notes = _array_frame(source), [Note("Read as a NumPy array of points")]
    elif source.data.startswith(HDF5):
        frame, notes = read_observations(source)
    elif format := network_signature(source):
        option = Option("is_points", True, in_python="read_points()")
        raise InputError(source.name, f"this is a network ({format})", ("read it without ", option))
    else:
        with using_threads(threads):
            table = open_table(source, options, Subject(_is_header, _is_header))
            frame, skipped = _without_totals(_table_frame(table))
        notes = [Note(f"Read as a table of points ({table.description})"), *table.notes, *skipped]
    if skip_incomplete:
        wanted = None if skip_incomplete is True else skip_incomplete
        columns = {str(name): column for name, column in frame.items()}
        features, _ = assign_roles(columns, wanted, None, source.name)
        lacking = np.any([columns[name].isna() for name in features] or [[False] * len(frame)], 0)
        frame = frame[~lacking]
        notes += [Note(f"Skipped {counted(lacking.sum(), 'incomplete row')}")] * int(lacking.any())
    frame.attrs.update(source=source.name, notes=notes)
    return frame


def _is_header(first: Row, body: list[Row]) -> bool:
    judged = first[:_JUDGED_COLUMNS]
    if sum(1 for _ in words_above_numbers(judged, body)) > sum(map(is_number, judged)):
        return True
    if (first[0] and KEY_NAMES.fullmatch(simplified(first[0]))) or not body:
        return not all(map(is_number, first))
    # pandas names the columns of an array 0, 1, 2, which stand out above fractions.
    counts = len(first) > 1 and first == [str(column) for column in range(len(first))]
    return counts and not any(cell.lstrip("-").isdigit() for row in body for cell in row)


def _array_frame(source: InputFile) -> pd.DataFrame:
    import pandas as pd

    array = load_npy(source)
    if array.ndim not in (1, 2) or (array.dtype.names and array.ndim > 1):
        raise InputError(source.name, f"the array has {array.ndim} axes", "save one row a point")
    return pd.DataFrame(array.astype(array.dtype.newbyteorder("="), copy=False))


def _table_frame(table: TableReader) -> pd.DataFrame:
    import pandas as pd

    if not table.sample:
        raise InputError(table.place, "there is a header but no row", "check the file")
    columns = table.columns(range(table.width))
    check_numbers(table, dict(enumerate(columns)))
    check_texts(table)
    if isinstance(table, TextTable):
        samples = list(zip(*table.sample, strict=True))
        figures = [cell for cells in samples if is_numeric(cells) for cell in cells]
        decimal = table.decimal or proven_decimal_mark(figures)
        values = [_typed(*pair, table, decimal) for pair in zip(columns, samples, strict=True)]
    else:
        values = [column.to_pandas() for column in columns]
    frame = pd.DataFrame(dict(enumerate(values)))
    if table.names:
        frame.columns = pd.Index(table.names)
    return frame


def _without_totals(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """Drop a last row that is called the total or the mean of those above it, and is that."""
    title = next((cell for cell in frame.iloc[-1] if _SUMMARY.fullmatch(str(cell))), None)
    if title is None or len(frame) < 3:
        return frame, []
    numbers = frame.select_dtypes("number").to_numpy(dtype=np.float64, na_value=np.nan)
    sums = np.nansum(numbers[:-1], axis=0)
    if not np.isclose([sums, sums / (len(frame) - 1)], numbers[-1], rtol=_ROUNDING).any():
        return frame, []
    return frame.iloc[:-1], [Note(f"Skipped the last row, {title!r}, which sums up the others")]


def _typed(
    column: Column, sample: Sequence[str], table: TableReader, decimal: str | None
) -> np.ndarray:
    """Numbers, unless the cells are text or codes such as 007. A stray word stays as it is."""
    if (not is_numeric(sample) and any(sample)) or any(map(is_code, sample)):
        return object_array([cell or None for cell in column.to_pylist()])
    values = None if decimal == "," else plain_numbers(column)
    if values is None:
        texts = column.to_pylist()
        mark = decimal or find_decimal_mark(texts, table.locate)
        cells = [_number_or_word(text, mark) for text in texts]
        if any(isinstance(cell, str) for cell in cells):
            return object_array(cells)
        values = np.array(cells)
    whole = all(cell.lstrip("-").isdigit() for cell in sample) and (abs(values) < _EXACT).all()
    return values.astype(np.int64) if whole and (values % 1 == 0).all() else values


def _number_or_word(text: str, decimal: str) -> float | str:
    with suppress(ValueError):
        return to_number(text, decimal)
    return text
