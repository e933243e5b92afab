"""SciPy's sparse .npz, NumPy's .npy and MATLAB's .mat. No file is ever unpickled."""

import io
import math
import pickle
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.io.input import ZIP_DAMAGE, InputFile, ReadOptions, check_archive, damaged, either
from graphspec.io.kinds import TWO_MODE
from graphspec.io.names import check_declared_nodes, numbered_names
from graphspec.io.objects.matrices import list_rectangle, list_square, refuse_lookalikes
from graphspec.io.tables.columns import AS_POINTS
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

NPY_SIGNATURE = b"\x93NUMPY"

# What NumPy, SciPy and zipfile raise on bytes that are not what they expect.
_DAMAGE = (*ZIP_DAMAGE, TypeError, LookupError, AttributeError, SyntaxError, TokenError)
# A damaged file can crash SciPy's reader outright, so that runs in a process of its own.
_LOAD_MATLAB = """
import io, pickle, sys, scipy.io
file = io.BytesIO(sys.stdin.buffer.read())
pickle.dump(scipy.io.loadmat(file, simplify_cells=True, spmatrix=False), sys.stdout.buffer)
"""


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
    return _edge_list(matrix, file, options, "NumPy" if dense else "SciPy", 0)


def read_matlab(file: InputFile, options: ReadOptions) -> EdgeList:
    """The one square matrix among a file's variables, with its nodes numbered from 1."""
    if file.data.startswith(b"MATLAB 7.3"):
        raise InputError(file.name, "this is MATLAB's version 7.3", "save it with -v7")
    done = subprocess.run(
        [sys.executable, "-Pc", _LOAD_MATLAB], input=file.data, capture_output=True
    )
    try:
        if done.returncode:
            raise ValueError(
                done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "unreadable"
            )
        found = dict(_matrices(pickle.loads(done.stdout), ""))
    except _DAMAGE as error:
        raise damaged(file.name, "MATLAB file", error) from None
    square = [name for name, matrix in found.items() if _fits(matrix, options)]
    if not square:
        raise InputError(file.name, "no variable is a square matrix", "save the adjacency matrix")
    if options.sheet not in square and (len(square) > 1 or options.sheet is not None):
        choices = either([Option("sheet", name) for name in square])
        raise InputError(file.name, "which matrix is the network is in doubt", ("pass ", choices))
    name = str(options.sheet or square[0])
    return _edge_list(found[name], file, options, f"MATLAB, {name!r}", 1)


def _matrices(variables: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """Also those inside a struct, as SuiteSparse's ``Problem.A``."""
    for name, value in variables.items():
        if isinstance(value, dict):
            yield from _matrices(value, f"{prefix}{name}.")
        elif getattr(value, "ndim", 0) == 2 and value.dtype.kind in "biuf":
            yield prefix + name, _checked(value)


def _checked(matrix: Any) -> Any:
    """SciPy trusts a sparse matrix's indices unless asked."""
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _fits(matrix: Any, options: ReadOptions) -> bool:
    return matrix.ndim == 2 and bool(options.two_mode or matrix.shape[0] == matrix.shape[1])


def _edge_list(
    matrix: Any, file: InputFile, options: ReadOptions, kind: str, first: int
) -> EdgeList:
    if not _fits(matrix, options) or matrix.dtype.kind not in "biuf":
        raise InputError(
            file.name,
            f"{matrix.dtype} of shape {matrix.shape} is not an adjacency matrix",
            ("use ", AS_POINTS, " for measurements, or ", TWO_MODE, " for two kinds of node"),
        )
    check_declared_nodes(max(matrix.shape), file.name)
    entries = sparse.coo_array(matrix.astype(np.float64))
    entries.eliminate_zeros()
    names = numbered_names(matrix.shape[0], first)
    if options.two_mode:
        edges = list_rectangle(entries, names, numbered_names(matrix.shape[1], first))
    else:
        if options.format is None:
            as_network = Option("format", "mat" if first else "npz")
            refuse_lookalikes(entries, file.name, as_network, dense=not sparse.issparse(matrix))
        edges = list_square(entries, names)
    return replace(
        edges,
        weight=None if options.unweighted else entries.data,
        notes=[Note(f"Read as an adjacency matrix ({kind})")],
        locate=lambda i: f"{file.name}: entry ({entries.row[i] + first}, {entries.col[i] + first})",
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
        return _checked(sparse.load_npz(io.BytesIO(file.data)))
    except _DAMAGE as error:
        raise damaged(file.name, "sparse matrix", error) from None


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
