"""SciPy's sparse .npz and NumPy's .npy. Neither is ever unpickled."""

import io
import math
import zipfile
import zlib
from collections.abc import Iterator
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.io.formats.adjacency import refuse_measurements
from graphspec.io.input import InputFile, ReadOptions, check_archive, damaged
from graphspec.io.names import check_declared_nodes, numbered_names
from graphspec.io.tables.columns import AS_POINTS
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note

NPY_SIGNATURE = b"\x93NUMPY"

# What NumPy, SciPy and zipfile raise on bytes that are not what they expect.
_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    EOFError,
    OSError,
    RuntimeError,
    SyntaxError,
    TokenError,
    zipfile.BadZipFile,
    zlib.error,
)


def load_npy(file: InputFile) -> np.ndarray:
    """The array in a .npy file."""
    try:
        _check_declared_size(io.BytesIO(file.data), len(file.data))
        return np.load(io.BytesIO(file.data), allow_pickle=False)
    except _DAMAGE as error:
        raise damaged(file.name, "array", error) from None


def read_array(file: InputFile, options: ReadOptions) -> EdgeList:
    """An adjacency matrix, with its nodes named by their numbers from 0."""
    dense = file.data.startswith(NPY_SIGNATURE)
    matrix = load_npy(file) if dense else _load_npz(file)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            file.name,
            f"{matrix.dtype} of shape {matrix.shape} is not an adjacency matrix",
            ("use ", AS_POINTS, " for measurements"),
        )
    check_declared_nodes(matrix.shape[0], file.name)
    entries = sparse.coo_array(matrix.astype(np.float64))
    entries.eliminate_zeros()
    if dense and options.format is None:
        refuse_measurements(file.name, entries.row, entries.col, entries.data, len(matrix))
    return EdgeList(
        numbered_names(matrix.shape[0], 0),
        entries.row,
        entries.col,
        None if options.unweighted else entries.data,
        notes=[Note(f"Read as an adjacency matrix ({'NumPy' if dense else 'SciPy'})")],
        locate=lambda i: f"{file.name}: entry ({entries.row[i]}, {entries.col[i]})",
    )


def _load_npz(file: InputFile) -> Any:
    if "format.npy" not in check_archive(file):
        raise InputError(
            file.name,
            "the archive holds no sparse matrix",
            "unpack it, or save the matrix with scipy.sparse.save_npz",
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        for member in archive.infolist():
            with archive.open(member) as stream:
                _check_declared_size(stream, member.file_size)
        matrix = sparse.load_npz(io.BytesIO(file.data))
        if hasattr(matrix, "check_format"):  # SciPy trusts the indices unless asked
            matrix.check_format(full_check=True)
    except _DAMAGE as error:
        raise damaged(file.name, "sparse matrix", error) from None
    return matrix


def _check_declared_size(stream: IO[bytes], size: int) -> None:
    """NumPy allocates what a header declares before it reads."""
    npy = np.lib.format
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if not dtype.hasobject and math.prod(shape) * dtype.itemsize > size:
        raise ValueError(f"it is too short for the shape {shape}")


def write_npz(graph: Graph) -> Iterator[bytes]:
    """The adjacency matrix for ``scipy.sparse.load_npz``. Nodes are numbered, not named."""
    archive = io.BytesIO()
    sparse.save_npz(archive, graph.adjacency, compressed=False)
    yield archive.getvalue()
