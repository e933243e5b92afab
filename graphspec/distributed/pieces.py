"""Parquet and text files, cut into pieces that one worker can read.

A piece is read by the readers of one machine. Each is shown the header and first rows of the
first file, so all are read alike.
"""

import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import pyarrow as pa
from fsspec.core import OpenFile
from fsspec.utils import read_block
from pyarrow import parquet

from graphspec.distributed.loading import EdgeBatch
from graphspec.io.formats.adjacency import holds_matrix
from graphspec.io.formats.catalog import TABLES, format_of
from graphspec.io.formats.edge_table import EDGE_TABLE, read_edges
from graphspec.io.input import InputFile, ReadOptions, as_utf8, damaged, plain_suffix
from graphspec.io.tables.layout import Layout, find_layout
from graphspec.io.tables.parquet import ParquetTable, fields_and_sample
from graphspec.io.tables.table import TableReader, TextTable
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option

Reader: TypeAlias = Callable[[], EdgeBatch]

HEAD_BYTES = 2**20


def head_of(file: OpenFile) -> InputFile:
    """The start of a file, decompressed."""
    with opened(file) as stream:
        return InputFile(file.path, plain_suffix(file.path), stream.read(HEAD_BYTES))


@contextmanager
def opened(file: OpenFile) -> Iterator[Any]:
    """A stream of its own on the file, with failures as InputErrors."""
    try:
        with file.fs.open(file.path, compression=file.compression) as stream:
            yield stream
    except (FileNotFoundError, PermissionError):
        raise InputError(
            file.path, "cannot be opened", "put it where the client and all workers can read it"
        ) from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, pa.ArrowException) as error:
        raise damaged(file.path, "file", error) from None


def read_batch(table: TableReader, options: ReadOptions) -> EdgeBatch:
    """The edges in a piece of a table."""
    return EdgeBatch.of(read_edges(table, options, is_whole=False))


# A worker reads this many edges in some 200 MB.
PIECE_ROWS = 3_000_000


def parquet_readers(files: Sequence[OpenFile], options: ReadOptions) -> Iterator[Reader]:
    """One task for each run of row groups, in the order of the edges."""
    shown = None
    for file in files:
        with opened(file) as stream:
            content = parquet.ParquetFile(stream)
            groups = range(content.num_row_groups)
            sizes = [content.metadata.row_group(group).num_rows for group in groups]
            shown = shown or (fields_and_sample(content, file.path) if any(sizes) else None)
        start = 0
        for stop in range(1, len(sizes) + 1):
            rows = sum(sizes[start:stop])
            if shown and rows and (stop == len(sizes) or rows + sizes[stop] > PIECE_ROWS):
                read = partial(_read_groups, file, range(start, stop))
                table = ParquetTable(file.path, *shown, read, sum(sizes[:start]))
                yield partial(read_batch, table, options)
                start = stop


def _read_groups(file: OpenFile, groups: range, fields: list[str]) -> pa.Table:
    with opened(file) as stream:
        table = parquet.ParquetFile(stream).read_row_groups(groups, fields, False)
    if missing := [name for name in fields if name not in table.column_names]:
        raise InputError(file.path, f"no column {missing[0]!r}", "give all files the same")
    return table


# About three million edges, which a worker reads in some 200 MB.
PIECE_BYTES = 48 * 2**20


def text_readers(files: Sequence[OpenFile], options: ReadOptions) -> Iterator[Reader]:
    """One task for each piece, in the order of the edges. A compressed file is one piece."""
    # A guess at the encoding could come out differently in each piece.
    options = replace(options, encoding=options.encoding or "utf-8")
    layout, top = None, b""
    for file in files:
        if layout is None or not layout.sample:
            layout, top = _layout(head_of(file), options)
        if not layout.sample:
            continue
        size = file.fs.size(file.path)
        whole = file.compression or size <= PIECE_BYTES
        for start in [None] if whole else range(0, size, PIECE_BYTES):
            yield partial(_read_text, file, start, PIECE_BYTES, layout, top, options)


def _layout(head: InputFile, options: ReadOptions) -> tuple[Layout, bytes]:
    """The layout of an edge table, and the text above its first edge."""
    if b"\0" not in head.data and format_of(head, options) in TABLES:
        lines = head.data.rpartition(b"\n")[0] if len(head.data) == HEAD_BYTES else head.data
        head = as_utf8(replace(head, data=lines or head.data), options.encoding)
        layout = find_layout(head, options, EDGE_TABLE)
        if not holds_matrix(TextTable(head, layout, None), options):
            return layout, head.data[: layout.offset]
    raise InputError(
        head.name,
        "Dask reads only edge tables, as Parquet or as delimited text in UTF-8",
        "convert the file, or run on one machine",
    )


def _read_text(
    file: OpenFile,
    start: int | None,
    length: int,
    layout: Layout,
    top: bytes,
    options: ReadOptions,
) -> EdgeBatch:
    """The whole file, or the lines that begin in the ``length`` bytes after ``start``."""
    with opened(file) as stream:
        data = stream.read() if start is None else read_block(stream, start, length, b"\n")
    name = f"{file.path} (from byte {start:,})" if start else file.path
    if start is not None and data.count(b'"') % 2:
        raise InputError(name, "a quoted cell is left open or spans lines", "convert to Parquet")
    source = as_utf8(InputFile(name, "", data), options.encoding)
    offset = 0
    if not start and top and source.data.startswith(top):
        offset = len(top)
    elif not start and source.data.strip():
        own = find_layout(source, options, EDGE_TABLE)
        if own.names and own.names != layout.names:
            raise InputError(
                name,
                "its header is not the first file's",
                ("give all files the same columns, or pass ", Option("header", False)),
            )
        offset = own.offset
    table = TextTable(source, replace(layout, offset=offset), options.decimal)
    return read_batch(table, options)
