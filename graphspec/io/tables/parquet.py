"""A table in a Parquet file."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from graphspec.io.input import InputFile, damaged
from graphspec.io.tables.columns import SAMPLE_ROWS
from graphspec.io.tables.parsing import Row
from graphspec.io.tables.writing import Columns, as_text, plain_values
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note

# A value as it is read, and again as it is used.
_BYTES_PER_CELL = 16


@dataclass
class ParquetTable:
    """A ``TableReader`` whose columns keep their types.

    Attributes:
        fields: The columns' names in the file.
        read: Gives the named fields of the table's rows.
        first_row: How many of the file's rows come before these.
    """

    place: str
    fields: list[str]
    sample: list[Row]
    read: Callable[[list[str]], pa.Table]
    first_row: int = 0
    description: str = "Parquet"
    comments: list[str] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    decimal: str | None = None

    def __post_init__(self) -> None:
        self.names: Row | None = [
            "" if one.startswith("__index_level_") else one for one in self.fields
        ]
        self.width = len(self.fields)

    def columns(self, positions: Sequence[int]) -> list[pa.ChunkedArray]:
        """Whole columns. A categorical one gives its plain values."""
        wanted = [self.fields[position] for position in positions]
        table = self.read(list(dict.fromkeys(wanted)))
        with _decoding(self.place):  # a name may be used twice
            columns = [table[name] for name in wanted]
        return [
            column.cast(column.type.value_type) if pa.types.is_dictionary(column.type) else column
            for column in columns
        ]

    def locate(self, row: int) -> str:
        """The file and the row, counted from 1."""
        return f"{self.place}: row {self.first_row + row + 1}"


def open_parquet(file: InputFile) -> ParquetTable:
    """All rows of a file."""
    with _decoding(file.name):
        content = parquet.ParquetFile(pa.BufferReader(file.data))

    def read(fields: list[str]) -> pa.Table:
        rows = content.metadata.num_rows
        what = f"{file.name} ({rows:,} rows)"
        require_memory(_BYTES_PER_CELL * rows * len(fields), what, "use a smaller file")
        with _decoding(file.name):
            table = content.read(columns=fields, use_threads=False)
            table.validate(full=True)
        return table

    return ParquetTable(file.name, *fields_and_sample(content, file.name), read)


def fields_and_sample(content: parquet.ParquetFile, place: str) -> tuple[list[str], list[Row]]:
    """The columns' names, and the first rows as text. pandas stores its index last: it leads."""
    with _decoding(place):
        schema = content.schema_arrow
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        fields = sorted(schema.names, key=lambda name: name not in index)
        head = next(content.iter_batches(SAMPLE_ROWS, use_threads=False), None)
        columns = [] if head is None else [head[name].to_pylist() for name in fields]
        return fields, [list(map(as_text, row)) for row in zip(*columns, strict=True)]


@contextmanager
def _decoding(place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise damaged(place, "Parquet file", error) from None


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
