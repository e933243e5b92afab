"""A table in a Parquet file."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
from pyarrow import parquet

from graphspec.io.objects.frames import SAMPLE_ROWS
from graphspec.io.source import Source, damaged
from graphspec.io.tables.rows import Row
from graphspec.runtime.limits import require_memory

# A value as it is read, and again as it is used.
_BYTES_PER_CELL = 16


class ParquetTable:
    """See ``Table``. Its columns keep their types."""

    def __init__(self, source: Source) -> None:
        self.place, self.description = source.name, "Parquet"
        self.comments: list[str] = []
        self.notes: list[str] = []
        self.decimal: str | None = None
        with self._decoding():
            self._file = parquet.ParquetFile(pa.BufferReader(source.data))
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
