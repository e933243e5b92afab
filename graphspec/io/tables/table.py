"""What every table offers, how one is opened, and the table in delimited text."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, islice
from typing import Any, Protocol, TypeAlias

from graphspec.io.input import InputFile, ReadOptions, as_utf8, check_archive, text_lines
from graphspec.io.tables.columns import DELIMITER_OR_FORMAT
from graphspec.io.tables.layout import DELIMITERS, HeaderTest, Layout, find_layout
from graphspec.io.tables.numbers import thousands_notes
from graphspec.io.tables.rows import BLANKS, MAX_QUOTED, BrokenRow, Row, split_rows
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import parallel_map

# A list of texts from a small file, or an Arrow chunked array from a large or typed one.
Column: TypeAlias = Any

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}

# Below this size, Python has split the rows before Arrow would have been imported.
SMALL_TEXT = 100_000
# Large enough to hide the cost of a call, and small enough to stay in the processor's cache.
CHUNK_SIZE = 2**20
# Each column of each chunk has a cost of its own, so wide tables get larger chunks.
_WIDE = 32


class TableReader(Protocol):
    """Rows under an optional header. ``sample`` has the first rows as text."""

    place: str
    description: str
    names: Row | None
    width: int
    sample: list[Row]
    comments: list[str]
    notes: list[Note]
    decimal: str | None

    def columns(self, positions: Sequence[int]) -> list[Column]:
        """Whole columns."""

    def locate(self, row: int) -> str:
        """The place of a row that ``columns`` returned, for messages."""


def binary_table_format(file: InputFile) -> str | None:
    """``parquet`` or ``excel``, if the content says so."""
    if file.data.startswith(b"PAR1") and (b"\0" in file.data or file.suffix == ".parquet"):
        return "parquet"
    is_zip = file.data.startswith(b"PK\x03\x04")
    if file.data.startswith(_OLD_WORKBOOK) or (
        is_zip and _WORKBOOK_MEMBERS & {*check_archive(file)}
    ):
        return "excel"
    return None


def open_table(file: InputFile, options: ReadOptions, is_header: HeaderTest) -> TableReader:
    """The table in delimited text, a workbook or a Parquet file."""
    format = binary_table_format(file)
    if format == "parquet":
        from graphspec.io.tables.parquet import open_parquet

        return open_parquet(file)
    description = None
    if format == "excel":
        from graphspec.io.tables.excel import sheet_as_text

        file, description = sheet_as_text(file, options.sheet)
        options = replace(options, delimiter="\t")
    else:
        file = as_utf8(file, options.encoding)
    return TextTable(file, find_layout(file, options, is_header), options.decimal, description)


def as_list(column: Column) -> list[Any]:
    """A column's cells as Python values."""
    return column if isinstance(column, list) else column.to_pylist()


class TextTable:
    """Delimited text, read in chunks on all threads."""

    def __init__(
        self, file: InputFile, layout: Layout, decimal: str | None, description: str | None = None
    ) -> None:
        self.file, self.dialect, self.offset = file, layout.dialect, layout.offset
        self.place, self.names, self.sample = file.name, layout.names, layout.sample
        self.width, self.comments, self.decimal = layout.dialect.width, layout.comments, decimal
        self.notes = [*file.notes, *layout.notes]
        if self.dialect.delimiter == ";" and decimal is None:
            self.notes += thousands_notes([cell for row in self.sample for cell in row])
        separator = DELIMITERS.get(self.dialect.delimiter, repr(self.dialect.delimiter))
        header = "header" if self.names else "no header"
        self.description = f"{description or separator + '-separated'}, {header}"
        self._chunks: list[slice] = []
        self._first_rows: list[int] = []

    def columns(self, positions: Sequence[int]) -> list[Any]:
        """Whole columns: lists of text if the file is small, else Arrow arrays of text."""
        small = len(self.file.data) - self.offset < SMALL_TEXT
        self._chunks = [slice(self.offset, None)] if small else list(self._cut_chunks())
        if small:
            parts = [self._split_chunk(self._chunks[0], positions)]
        else:
            with stage("Reading", total=len(self._chunks)) as advance:
                parts = parallel_map(
                    lambda chunk: (self._parse_chunk(chunk, positions), advance())[0], self._chunks
                )
        self._first_rows = [0, *accumulate(len(cells[0]) for cells, _ in parts)]
        if skipped := sum(comments for _, comments in parts):
            self.notes.append(Note(f"Skipped {counted(skipped, 'comment line')} between the rows"))
        if small:
            return parts[0][0]
        import pyarrow as pa

        return [pa.chunked_array(chunks) for chunks in zip(*(c for c, _ in parts), strict=True)]

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row's line number and cells, one row at a time."""
        before = self.file.line_at(self.offset) - 1
        rows = self._rows(slice(self.offset, None))
        return ((before + number, cells) for number, cells in rows if cells)

    def locate(self, row: int) -> str:
        """``file:line``, found by splitting the row's chunk again."""
        index = bisect_right(self._first_rows, row) - 1
        chunk = self._chunks[index]
        numbers = (number for number, cells in self._rows(chunk) if cells)
        return self._place(chunk, next(islice(numbers, row - self._first_rows[index], None)))

    def _place(self, chunk: slice, line: int) -> str:
        return f"{self.place}:{self.file.line_at(chunk.start) + line - 1}"

    def _cut_chunks(self) -> Iterator[slice]:
        """Chunks end at the end of a line that is not inside quotation marks."""
        data, start = self.file.data, self.offset
        newline = b"\n" if b"\n" in data else b"\r"
        size = CHUNK_SIZE * min(1 + self.width // _WIDE, _WIDE)
        quoted = b'"' in data
        while start < len(data):
            stop = end = data.find(newline, start + size) + 1 or len(data)
            marks = data.count(b'"', start, stop) if quoted else 0
            while marks % 2 and end < min(len(data), stop + MAX_QUOTED):
                previous, end = end, data.find(newline, end) + 1 or len(data)
                marks += data.count(b'"', previous, end)
            stop = stop if marks % 2 else end
            yield slice(start, stop)
            start = stop

    def _parse_chunk(self, chunk: slice, positions: Sequence[int]) -> tuple[list[Any], int]:
        import pyarrow as pa

        from graphspec.io.tables.arrow_csv import parse_chunk

        if parsed := parse_chunk(self.file.data[chunk], self.dialect, positions):
            return parsed, 0
        columns, comments = self._split_chunk(chunk, positions)
        return [pa.array(cells, pa.string()) for cells in columns], comments

    def _split_chunk(self, chunk: slice, positions: Sequence[int]) -> tuple[list[Any], int]:
        """The cells of a chunk, and the number of comments in it."""
        columns: list[list[str]] = [[] for _ in positions]
        appends = [(column.append, i) for column, i in zip(columns, positions, strict=True)]
        comments = 0
        for _, cells in self._rows(chunk):
            if not cells:
                comments += 1
                continue
            for append, position in appends:
                append(cells[position] if position < len(cells) else "")
        return columns, comments

    def _rows(self, chunk: slice) -> Iterator[tuple[int, Row]]:
        width = self.dialect.width
        try:
            for number, cells in split_rows(text_lines(self.file.data[chunk]), self.dialect):
                if len(cells) > width:
                    raise self._too_long(number, len(cells))
                yield number, cells
        except BrokenRow as error:
            raise InputError(self._place(chunk, error.line), error.problem, error.remedy) from None

    def _too_long(self, line: int, count: int) -> BrokenRow:
        separator = "a space" if self.dialect.delimiter == BLANKS else repr(self.dialect.delimiter)
        text = f"{count} cells where the table has {counted(self.dialect.width, 'column')}"
        remedy = (f"quote any cell that holds {separator}, or set ", DELIMITER_OR_FORMAT)
        return BrokenRow(line, text, remedy)
