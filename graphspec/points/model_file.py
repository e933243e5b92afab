"""The model file: a NumPy archive of four arrays and a JSON header, read without pickle.

Users keep these files, so every release reads every earlier version. A change of layout or
meaning raises ``FORMAT_VERSION`` and adds a stored file of the new version to the tests.
"""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphspec.io.input import FilePath, check_archive, load
from graphspec.io.output import atomic_output
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError

FORMAT = "graphspec-model"
FORMAT_VERSION = 1
# Far more than points that fit in memory can form; a larger number is damage.
MAX_CLUSTERS = 10**8
_ARRAYS = ("points", "labels", "center", "scale")
_SETTINGS = ("columns", "named", "metric", "p", "eps")
METRICS = ("euclidean", "manhattan", "minkowski", "cosine")
# What NumPy, zipfile and json raise on a file that is foreign, cut short or altered.
_DAMAGE = (ValueError, TypeError, KeyError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True, eq=False, repr=False)
class StoredModel:
    """What a model file holds.

    Attributes:
        points: The distinct training points, as (measurements - center) / scale.
        labels: The cluster of each, or -1.
        columns: The names of the features, or their positions if ``named`` is false.
        metric, p: The distance between points.
        eps: For DBSCAN, the radius, and the points are the cores. Otherwise None.
    """

    points: Floats
    labels: Ints
    columns: tuple[str, ...]
    named: bool
    center: Floats
    scale: Floats
    metric: str
    p: float
    eps: float | None


def write_model(path: FilePath, model: StoredModel) -> None:
    """Write the file whole or not at all."""
    settings = {name: getattr(model, name) for name in _SETTINGS}
    header = json.dumps({"format": FORMAT, "version": FORMAT_VERSION, **settings})
    # A zip writer seeks, which a pipe or a compressor cannot.
    archive = io.BytesIO()
    np.savez(archive, header=header, **{name: getattr(model, name) for name in _ARRAYS})
    with atomic_output(path) as file:
        file.write(archive.getbuffer())


def read_model(path: FilePath) -> StoredModel:
    """Read and check a model file."""
    source = load(path)
    if source.data.startswith(b"PK") and "header.npy" in check_archive(source):
        try:
            with np.load(io.BytesIO(source.data), allow_pickle=False) as archive:
                model = _unpack(archive, source.name)
            if _is_sound(model):
                return model
        except InputError:
            raise
        except _DAMAGE:
            pass
    raise InputError(
        source.name,
        "this is not a graphspec model, or it is damaged",
        "name a file that --save wrote",
    )


def _unpack(archive: Mapping[str, Any], name: str) -> StoredModel:
    header = json.loads(str(archive["header"]))
    if header["format"] != FORMAT:
        raise ValueError
    if header["version"] > FORMAT_VERSION:
        raise InputError(
            name,
            f"the model has format version {header['version']}, and this release reads up to "
            f"{FORMAT_VERSION}",
            "upgrade graphspec",
        )
    parts = {key: archive[key] for key in _ARRAYS} | {key: header[key] for key in _SETTINGS}
    parts["columns"] = tuple(parts["columns"])
    return StoredModel(**parts)


def _is_sound(model: StoredModel) -> bool:
    n, width = model.points.shape
    numbers = (model.points, model.center, model.scale)
    return (
        all(array.dtype.kind == "f" and np.isfinite(array).all() for array in numbers)
        and model.center.shape == model.scale.shape == (len(model.columns),) == (width,)
        and model.scale.min() > 0
        and model.labels.dtype.kind == "i"
        and model.labels.shape == (n,)
        and -1 <= model.labels.min() <= model.labels.max() < MAX_CLUSTERS
        and all(isinstance(column, str) for column in model.columns)
        and model.metric in METRICS
        and model.p > 0
        and (model.eps is None or 0 < model.eps < math.inf)
    )
