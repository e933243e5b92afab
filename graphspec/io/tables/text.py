"""A table in delimited text, read in blocks on all threads."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import Any

from graphspec.io.source import Source, text_lines
from graphspec.io.tables.delimiters import DELIMITERS
from graphspec.io.tables.layout import Layout
from graphspec.io.tables.numbers import thousands_notes
from graphspec.io.tables.rows import BLANKS, MAX_QUOTED, BrokenRow, Row, split_rows
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import counted
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import parallel_map

# Below this size, Python has split the rows before Arrow would have been imported.
SMALL_TEXT = 100_000
# Large enough to hide the cost of a call, and small enough to stay in the processor's cache.
BLOCK_SIZE = 2**20
# Each column of each block has a cost of its own, so wide tables get larger blocks.
_WIDE = 32


class TextTable:
    """See ``Table``."""

    def __init__(
        self, source: Source, layout: Layout, decimal: str | None, description: str | None = None
    ) -> None:
        self.source, self.dialect, self.offset = source, layout.dialect, layout.offset
        self.place, self.names, self.sample = source.name, layout.names, layout.sample
        self.width, self.comments, self.decimal = layout.dialect.width, layout.comments, decimal
        self.notes = [*source.notes, *layout.notes]
        if self.dialect.delimiter == ";" and decimal is None:
            self.notes += thousands_notes([cell for row in self.sample for cell in row])
        separator = DELIMITERS.get(self.dialect.delimiter, repr(self.dialect.delimiter))
        header = "header" if self.names else "no header"
        self.description = f"{description or separator + '-separated'}, {header}"
        self._blocks: list[slice] = []
        self._first_rows: list[int] = []

    def columns(self, positions: Sequence[int]) -> list[Any]:
        """Whole columns: lists of text if the file is small, else Arrow arrays of text."""
        small = len(self.source.data) - self.offset < SMALL_TEXT
        self._blocks = [slice(self.offset, None)] if small else list(self._cut_blocks())
        if small:
            parts = [self._split_block(self._blocks[0], positions)]
        else:
            with stage("Reading", total=len(self._blocks)) as advance:
                parts = parallel_map(
                    lambda block: (self._parse_block(block, positions), advance())[0], self._blocks
                )
        self._first_rows = [0, *accumulate(len(cells[0]) for cells, _ in parts)]
        if skipped := sum(comments for _, comments in parts):
            self.notes.append(f"Skipped {counted(skipped, 'comment line')} between the rows.")
        if small:
            return parts[0][0]
        import pyarrow as pa

        return [pa.chunked_array(chunks) for chunks in zip(*(c for c, _ in parts), strict=True)]

    def rows(self) -> Iterator[tuple[int, Row]]:
        """Each row's line number and cells, one row at a time."""
        before = self.source.line_at(self.offset) - 1
        rows = self._rows(slice(self.offset, None))
        return ((before + number, cells) for number, cells in rows if cells)

    def locate(self, row: int) -> str:
        """``file:line``, found by splitting the row's block again."""
        index = bisect_right(self._first_rows, row) - 1
        block = self._blocks[index]
        numbers = (number for number, cells in self._rows(block) if cells)
        return self._place(block, next(islice(numbers, row - self._first_rows[index], None)))

    def _place(self, block: slice, line: int) -> str:
        return f"{self.place}:{self.source.line_at(block.start) + line - 1}"

    def _cut_blocks(self) -> Iterator[slice]:
        """Blocks end at the end of a line that is not inside quotation marks."""
        data, start = self.source.data, self.offset
        newline = b"\n" if b"\n" in data else b"\r"
        size = BLOCK_SIZE * min(1 + self.width // _WIDE, _WIDE)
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

    def _parse_block(self, block: slice, positions: Sequence[int]) -> tuple[list[Any], int]:
        import pyarrow as pa

        from graphspec.io.tables.blocks import parse_block

        if parsed := parse_block(self.source.data[block], self.dialect, positions):
            return parsed, 0
        columns, comments = self._split_block(block, positions)
        return [pa.array(cells, pa.string()) for cells in columns], comments

    def _split_block(self, block: slice, positions: Sequence[int]) -> tuple[list[Any], int]:
        """The cells of a block, and the number of comments in it."""
        columns: list[list[str]] = [[] for _ in positions]
        appends = [(column.append, i) for column, i in zip(columns, positions, strict=True)]
        comments = 0
        for _, cells in self._rows(block):
            if not cells:
                comments += 1
                continue
            for append, position in appends:
                append(cells[position] if position < len(cells) else "")
        return columns, comments

    def _rows(self, block: slice) -> Iterator[tuple[int, Row]]:
        width = self.dialect.width
        try:
            for number, cells in split_rows(text_lines(self.source.data[block]), self.dialect):
                if len(cells) > width:
                    raise BrokenRow(number, self._too_long(len(cells)))
                yield number, cells
        except BrokenRow as error:
            raise InputError(self._place(block, error.line), error.problem) from None

    def _too_long(self, count: int) -> str:
        separator = "a space" if self.dialect.delimiter == BLANKS else repr(self.dialect.delimiter)
        return (
            f"{count} cells where the table has {counted(self.dialect.width, 'column')}; "
            f"quote any cell that holds {separator}, or set --delimiter or --format"
        )
