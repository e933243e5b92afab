"""A table in a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from graphspec.io.input import InputFile, damaged
from graphspec.io.tables.columns import SAMPLE_ROWS
from graphspec.io.tables.rows import Row
from graphspec.io.tables.writing import (
    Columns,
    as_text,
    plain_values,
)
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note

# A value as it is read, and again as it is used.
_BYTES_PER_CELL = 16


class ParquetTable:
    """See ``TableReader``. Its columns keep their types."""

    def __init__(self, file: InputFile) -> None:
        self.place, self.description = file.name, "Parquet"
        self.comments: list[str] = []
        self.notes: list[Note] = []
        self.decimal: str | None = None
        with self._decoding():
            self._file = parquet.ParquetFile(pa.BufferReader(file.data))
            self._fields: list[str] = self._file.schema_arrow.names
            head = next(self._file.iter_batches(SAMPLE_ROWS, use_threads=False), None)
            columns = [] if head is None else [column.to_pylist() for column in head.columns]
        self.names: Row | None = [
            "" if name == "__index_level_0__" else name for name in self._fields
        ]
        self.width = len(self._fields)
        self.sample = [
            ["" if cell is None else str(cell) for cell in row]
            for row in zip(*columns, strict=True)
        ]

    def columns(self, positions: Sequence[int]) -> list[pa.ChunkedArray]:
        """Whole columns."""
        rows = self._file.metadata.num_rows
        what = f"{self.place} ({rows:,} rows)"
        require_memory(_BYTES_PER_CELL * rows * len(positions), what, "use a smaller file")
        names = [self._fields[position] for position in positions]
        with self._decoding():
            table = self._file.read(columns=names, use_threads=False)
            table.validate(full=True)
            return [decoded(table[name]) for name in names]

    def locate(self, row: int) -> str:
        """The file and the row, counted from 1."""
        return f"{self.place}: row {row + 1}"

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, ValueError, KeyError) as error:
            raise damaged(self.place, "Parquet file", error) from None


def decoded(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A categorical column as its plain values."""
    return column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column


def parquet_table(columns: Columns) -> Iterator[bytes]:
    """Columns keep their types; one of mixed types becomes text."""

    def typed(column: Any) -> pa.Array:
        if isinstance(column, pa.Array):
            return column
        if isinstance(column, np.ndarray) and column.dtype.kind in "iufb":
            return pa.array(column, from_pandas=True)
        values = plain_values(column)
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):
            return pa.array([None if value is None else as_text(value) for value in values])

    sink = pa.BufferOutputStream()
    parquet.write_table(pa.table({name: typed(column) for name, column in columns.items()}), sink)
    yield sink.getvalue().to_pybytes()
