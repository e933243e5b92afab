"""SciPy's sparse .npz and NumPy's .npy. Neither is ever unpickled."""

import io
import math
import zipfile
import zlib
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from scipy import sparse

from graphspec.io.listing import Listing
from graphspec.io.naming import check_declared_nodes, numbered_names
from graphspec.io.networks.adjacency import refuse_measurements
from graphspec.io.networks.lines import refuse_named_weight
from graphspec.io.options import ReadOptions
from graphspec.io.source import Source, check_archive, damaged
from graphspec.runtime.errors import InputError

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


def load_npy(source: Source) -> np.ndarray:
    """The array in a .npy file."""
    try:
        _check_declared_size(io.BytesIO(source.data), len(source.data))
        return np.load(io.BytesIO(source.data), allow_pickle=False)
    except _DAMAGE as error:
        raise damaged(source.name, "array", error) from None


def read_array(source: Source, options: ReadOptions) -> Listing:
    """An adjacency matrix, with its nodes named by their numbers from 0."""
    refuse_named_weight(source, options, "a matrix")
    dense = source.data.startswith(NPY_SIGNATURE)
    matrix = load_npy(source) if dense else _load_npz(source)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or matrix.dtype.kind not in "biuf":
        raise InputError(
            source.name,
            f"{matrix.dtype} of shape {matrix.shape} is not an adjacency matrix",
            "pass --points for measurements",
        )
    check_declared_nodes(matrix.shape[0], source.name)
    entries = sparse.coo_array(matrix.astype(np.float64))
    entries.eliminate_zeros()
    if dense and options.format is None:
        refuse_measurements(source.name, entries.row, entries.col, entries.data, len(matrix))
    return Listing(
        f"an adjacency matrix ({'NumPy' if dense else 'SciPy'})",
        numbered_names(matrix.shape[0], 0),
        entries.row,
        entries.col,
        None if options.unweighted else entries.data,
        locate=lambda i: f"{source.name}: entry ({entries.row[i]}, {entries.col[i]})",
    )


def _load_npz(source: Source) -> Any:
    if "format.npy" not in check_archive(source):
        raise InputError(
            source.name,
            "the archive holds no sparse matrix",
            "unpack it, or save the matrix with scipy.sparse.save_npz",
        )
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.data))
        for member in archive.infolist():
            with archive.open(member) as stream:
                _check_declared_size(stream, member.file_size)
        matrix = sparse.load_npz(io.BytesIO(source.data))
        if hasattr(matrix, "check_format"):  # SciPy trusts the indices unless asked
            matrix.check_format(full_check=True)
    except _DAMAGE as error:
        raise damaged(source.name, "sparse matrix", error) from None
    return matrix


def _check_declared_size(stream: IO[bytes], size: int) -> None:
    """NumPy allocates what a header declares before it reads."""
    npy = np.lib.format
    old = npy.read_magic(stream) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(stream)
    if not dtype.hasobject and math.prod(shape) * dtype.itemsize > size:
        raise ValueError(f"it is too short for the shape {shape}")
