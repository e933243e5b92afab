"""What every table offers, how one is opened, and the table in delimited text."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from typing import Protocol

from graphspec.io.input import (
    WORKBOOK_MEMBERS,
    ZIP,
    InputFile,
    ReadOptions,
    as_utf8,
    check_archive,
    unzipped,
)
from graphspec.io.tables.layout import DELIMITERS, Layout, Subject, find_layout
from graphspec.io.tables.numbers import check_points, is_number, is_numeric
from graphspec.io.tables.parsing import (
    BLANKS,
    MAX_QUOTED,
    BrokenRow,
    Column,
    Row,
    split_columns,
    split_rows,
)
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import parallel_map

_QUOTE_IT = "quote any cell that holds the delimiter, or name the extra column"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"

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
    members = check_archive(file) if file.data.startswith(ZIP) else ()
    if file.data.startswith(_OLD_WORKBOOK) or WORKBOOK_MEMBERS.intersection(members):
        return "excel"
    return None


def open_table(file: InputFile, options: ReadOptions, subject: Subject) -> TableReader:
    """The table in delimited text, a workbook or a Parquet file."""
    file = unzipped(file, options.sheet, subject.role)
    if binary_table_format(file) == "parquet":
        from graphspec.io.tables.parquet import open_parquet

        return open_parquet(file)
    file, options, description = as_delimited(file, options, subject.role)
    return TextTable(file, find_layout(file, options, subject), options.decimal, description)


def as_delimited(
    file: InputFile, options: ReadOptions, role: str
) -> tuple[InputFile, ReadOptions, str | None]:
    """Text or a workbook's sheet as UTF-8, the options to split it by, and the sheet's name."""
    if binary_table_format(file) != "excel":
        return as_utf8(file, options.encoding), options, None
    from graphspec.io.tables.excel import sheet_as_text

    file, description = sheet_as_text(file, options.sheet, role)
    return file, replace(options, delimiter="\t"), description


class TextTable:
    """Delimited text, read in chunks on all threads.

    Once columns are read, ``surplus`` has the first extra cell of each row that is too long.
    """

    def __init__(
        self, file: InputFile, layout: Layout, decimal: str | None, description: str | None = None
    ) -> None:
        self.file, self.syntax, self.offset = file, layout.syntax, layout.offset
        self.place, self.names, self.sample = file.name, layout.names, layout.sample
        self.width, self.comments, self.decimal = layout.syntax.width, layout.comments, decimal
        self.notes = [*file.notes, *layout.notes]
        separator = DELIMITERS.get(self.syntax.delimiter, repr(self.syntax.delimiter))
        header = "header" if self.names else "no header"
        self.description = f"{description or separator + '-separated'}, {header}"
        self.surplus: dict[int, str] = {}
        self._chunks = list(self._cut_chunks()) or [slice(self.offset, self.offset)]
        self._first_rows: list[int] = []

    def columns(self, positions: Sequence[int]) -> list[Column]:
        """Whole columns of text."""
        import pyarrow as pa

        def split(chunk: slice) -> tuple[list[Column], dict[int, str], int]:
            with self._naming_lines(chunk):
                part = split_columns(self.file.data[chunk], self.syntax, positions)
            advance()
            return part

        with stage("Reading", total=len(self._chunks)) as advance:
            cells, surplus, comments = zip(*parallel_map(split, self._chunks), strict=True)
        self._first_rows = [0, *accumulate(len(columns[0]) for columns in cells)]
        for first, extra in zip(self._first_rows, surplus, strict=False):
            self.surplus |= {first + row: cell for row, cell in extra.items()}
        if skipped := sum(comments):
            self.notes.append(Note(f"Skipped {counted(skipped, 'comment line')} between the rows"))
        if self.surplus:
            rows = counted(len(self.surplus), "row")
            self.notes.append(Note(f"Ignored the cells beyond column {self.width} in {rows}"))
        return [pa.chunked_array(chunks) for chunks in zip(*cells, strict=True)]

    def rows(self) -> Iterator[tuple[str, Row]]:
        """Each row's place and cells."""
        return (row for chunk in self._chunks for row in self._rows(chunk))

    def locate(self, row: int) -> str:
        """``file:line``, found by splitting the row's chunk again."""
        index = bisect_right(self._first_rows, row) - 1
        return self._rows(self._chunks[index])[row - self._first_rows[index]][0]

    def _rows(self, chunk: slice) -> list[tuple[str, Row]]:
        before = self.file.line_at(chunk.start) - 1
        with self._naming_lines(chunk):
            rows = split_rows(self.file.data[chunk], self.syntax)
        return [(f"{self.place}:{before + line}", cells) for line, cells in rows]

    @contextmanager
    def _naming_lines(self, chunk: slice) -> Iterator[None]:
        try:
            yield
        except BrokenRow as error:
            raise error.at(self.place, self.file.line_at(chunk.start) - 1) from None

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


def check_texts(table: TableReader) -> None:
    """Refuse a long row whose cells may have been shifted by text that holds the delimiter."""
    if isinstance(table, TextTable) and table.surplus and splits_text(table):
        text = f"more cells than the table's {counted(table.width, 'column')}"
        raise InputError(table.locate(min(table.surplus)), text, _QUOTE_IT)


def splits_text(table: TextTable) -> bool:
    """Whether the delimiter could be part of ordinary text, as in New York or Smith, J."""
    delimiter = table.syntax.delimiter
    return delimiter == BLANKS or (delimiter == "," and b", " in table.file.data)


def check_numbers(table: TableReader, columns: Mapping[int, Column]) -> None:
    """Refuse numbers in doubt: ``1.250`` between semicolons, and ``1,5`` between commas."""
    if not isinstance(table, TextTable):
        return
    numeric = [at for at in columns if is_numeric([row[at] for row in table.sample])]
    if table.syntax.delimiter == ";" and table.decimal is None:
        cells = [cell for at in numeric for cell in columns[at].to_pylist()]
        check_points(cells, lambda cell: table.locate(cell % len(columns[numeric[0]])))
    if table.syntax.delimiter != "\t" and table.width - 1 in numeric:
        for row in (row for row, cell in table.surplus.items() if is_number(cell)):
            text = f"more numbers than the table's {counted(table.width, 'column')}"
            raise InputError(table.locate(row), text, _QUOTE_IT)
