"""Edge tables in many files, or in one large one, read by Dask workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import Any, Literal, TypedDict, Unpack

from graphspec.graph.edge_list import Symmetrize, check_symmetrize
from graphspec.graph.graph import Graph
from graphspec.io.formats.catalog import ReadFormat
from graphspec.io.input import FilePath, ReadOptions
from graphspec.io.tables.table import binary_table_format
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option


class TableOptions(TypedDict, total=False):
    """The options of ``read`` that Dask workers can follow."""

    format: ReadFormat | None
    weight: str | int | None
    unweighted: bool
    source: str | int | None
    target: str | int | None
    header: bool | None
    delimiter: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    skip_incomplete: bool


@contextmanager
def read_on_cluster(
    pattern: FilePath,
    scheduler: str,
    *,
    symmetrize: Symmetrize | None = None,
    largest_component: bool = False,
    **options: Unpack[TableOptions],
) -> Iterator[Graph]:
    """Read Parquet or delimited edge tables into a graph that lives while the context is open.

    Args:
        pattern: A file, a folder or a pattern such as ``edges/*.parquet``, on a file system that
            the client and the workers share, or at a URL that fsspec can open.
        scheduler: A Dask scheduler's address, or "local" to start workers on this machine.
        symmetrize, largest_component, options: As for ``read``, but for ``sheet``, ``nodes`` and
            ``min_weight``. The top of the first file settles whatever they leave open.

    Yields:
        A Graph whose edges stay on the workers.

    Raises:
        InputError: No file matches or holds an edge table, or no scheduler answers.

    Example:
        >>> with read_on_cluster("edges/*.parquet", "local") as graph:  # doctest: +SKIP
        ...     result = gs.analyze(graph)
    """
    for name in options.keys() - TableOptions.__optional_keys__:
        raise InputError(Option(name), "not offered on a Dask cluster", "leave it out")
    check_symmetrize(symmetrize)
    # Dask is an extra, whose absence the first of these imports explains.
    from graphspec.distributed.connection import connected, current_client
    from graphspec.distributed.loading import assemble
    from graphspec.distributed.pieces import head_of, parquet_readers, text_readers
    from graphspec.distributed.tasks import on_one_thread

    files = _matching_files(str(pattern))
    plan = parquet_readers if binary_table_format(head_of(files[0])) == "parquet" else text_readers
    readers = list(plan(files, ReadOptions(**options)))
    if not readers:
        raise InputError(str(pattern), "there is a header but no edge", "check the files")
    with connected(scheduler):
        client = current_client()
        graph = assemble(client, client.map(on_one_thread, readers, pure=False), symmetrize)
        yield graph.largest_component() if largest_component else graph


def _matching_files(pattern: str) -> list[Any]:
    """The files in order of name, without empty ones and markers such as ``_SUCCESS``."""
    import fsspec

    if pattern == "-":
        raise InputError("standard input", "workers cannot read it", "name the files")
    try:
        system, path = fsspec.url_to_fs(pattern)
        found = system.find(path, detail=True) or system.glob(path, detail=True)
    except (ImportError, OSError, ValueError) as error:
        raise InputError(pattern, f"cannot be listed ({error})", "check the address") from None
    names = [
        name
        for name, details in sorted(found.items())
        if system.isfile(name)
        and (details["size"] or details.get("islink"))
        and (name == path or not PurePosixPath(name).name.startswith(("_", ".")))
    ]
    if not names:
        raise InputError(pattern, "no file with any content matches", "check name and folder")
    infer = fsspec.utils.infer_compression
    return [fsspec.core.OpenFile(system, name, compression=infer(name)) for name in names]
