"""AnnData's .h5ad files, read with h5py."""

from __future__ import annotations

import io
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import InputFile, ReadOptions, damaged
from graphspec.io.objects.anndata import COMPONENTS, neighbor_key, observations
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note

if TYPE_CHECKING:
    import pandas as pd

# What h5py, SciPy and pandas raise on bytes that are not what they expect.
_DAMAGE = (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)


def read_h5ad(file: InputFile, options: ReadOptions) -> EdgeList:
    """The neighbour graph in `obsp`, with the observations' names and the columns of `obs`."""
    with _opened(file) as root:
        key = neighbor_key(list(root.get("obsp", ())), options.weight, file.name)
        data: Any = SimpleNamespace(obs=_frame(root["obs"]))
        entries = sparse.coo_array(_matrix(root["obsp"][key]), dtype=np.float64)
        if entries.shape != (len(data.obs),) * 2:
            raise ValueError("the graph is not one of the observations")
    entries.eliminate_zeros()
    names, attributes, notes = observations(data)
    return EdgeList(
        names.astype(str).astype(object),
        entries.row,
        entries.col,
        None if options.unweighted else entries.data,
        attributes=attributes,
        notes=[Note(f"Read as AnnData, with the graph in obsp[{key!r}]"), *notes],
        locate=lambda i: f"{file.name}: entry ({entries.row[i]}, {entries.col[i]})",
    )


def read_observations(file: InputFile) -> tuple[pd.DataFrame, list[Note]]:
    """The principal components, or else X, beside the columns of `obs` as categories."""
    import pandas as pd

    with _opened(file) as root:
        obs, reduced = _frame(root["obs"]), COMPONENTS in root.get("obsm", ())
        matrix = _matrix(root["obsm"][COMPONENTS] if reduced else root["X"])
        if sparse.issparse(matrix):
            what = f"the sparse X of {file.name} as a table"
            require_memory(16 * np.prod(matrix.shape), what, "compute principal components first")
            matrix = matrix.toarray()
        names = [f"PC{i + 1}" for i in range(matrix.shape[1])] if reduced else None
        features = pd.DataFrame(matrix, obs.index, names or _frame(root["var"]).index)
    # As categories, counts and scores are carried along and are no features.
    carried = obs.drop(columns=features.columns, errors="ignore").astype("category")
    note = Note(
        f"Read as AnnData, with the points in {f'obsm[{COMPONENTS!r}]' if reduced else 'X'}"
    )
    table = pd.concat([features, carried], axis=1)
    table.insert(0, "obs_id", obs.index, allow_duplicates=True)
    return table.reset_index(drop=True), [note]


@contextmanager
def _opened(file: InputFile) -> Iterator[Any]:
    try:
        import h5py
    except ImportError:
        remedy = 'run pip install ".[h5ad]" in a clone of graphspec'
        raise InputError(file.name, "reading HDF5 needs h5py", remedy) from None
    try:
        with h5py.File(io.BytesIO(file.data)) as root:
            if not isinstance(root.get("obs"), h5py.Group):
                remedy = "write it with anndata 0.7 or later"
                raise InputError(
                    file.name, "this is HDF5, but no AnnData of today's layout", remedy
                )
            yield root
    except InputError:
        raise
    except _DAMAGE as error:
        raise damaged(file.name, "AnnData file", error) from None


def _array(node: Any) -> Any:
    require_memory(node.size * node.dtype.itemsize, f"the array {node.name}", "check the file")
    return (node.asstr() if node.dtype.kind in "OS" else node)[()]


def _matrix(node: Any) -> Any:
    if hasattr(node, "dtype"):
        return _array(node)
    kind = sparse.csc_array if node.attrs["encoding-type"] == "csc_matrix" else sparse.csr_array
    parts = tuple(_array(node[part]) for part in ("data", "indices", "indptr"))
    matrix = kind(parts, tuple(node.attrs["shape"]))
    matrix.check_format(full_check=True)  # SciPy trusts the indices unless asked
    return matrix


def _frame(group: Any) -> pd.DataFrame:
    import pandas as pd

    columns = {name: _column(group[name]) for name in group.attrs["column-order"]}
    return pd.DataFrame(columns, index=_column(group[group.attrs["_index"]]))


def _column(node: Any) -> Any:
    import pandas as pd

    if "categories" in node.attrs:  # anndata 0.7 refers to them
        return pd.Categorical.from_codes(_array(node), _array(node.file[node.attrs["categories"]]))
    if hasattr(node, "dtype"):
        return _array(node)
    if "codes" in node:
        return pd.Categorical.from_codes(_array(node["codes"]), _column(node["categories"]))
    return np.where(_array(node["mask"]), np.array(None), _array(node["values"]).astype(object))
