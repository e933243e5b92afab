"""The small data sets that ship with the package."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from graphspec.graph.graph import Graph
from graphspec.io.read import read
from graphspec.points.tables.read import read_points
from graphspec.runtime.errors import check_choice

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Dataset:
    """A bundled data set. ``groups`` names the attribute that holds its known groups, if any."""

    name: str
    file: str
    kind: Literal["network", "points"]
    description: str
    credit: str
    source: str
    terms: str
    groups: str | None = None

    @property
    def path(self) -> Path:
        """Where the file lies on this machine."""
        return _folder() / self.file


def list_datasets() -> dict[str, Dataset]:
    """The bundled data sets by name, each with its source, credit and terms.

    Returns:
        A dictionary from each name that `load_dataset` takes to its description.

    Example:
        >>> gs.list_datasets()["karate"].kind
        'network'
    """
    catalog = tomllib.loads((_folder() / "catalog.toml").read_text(encoding="utf-8"))
    return {name: Dataset(name, **entry) for name, entry in catalog.items()}


def load_dataset(name: str) -> Graph | pd.DataFrame:
    """A bundled network as a Graph, or a bundled point cloud as a DataFrame.

    Raises:
        InputError: No data set has this name. `list_datasets` gives the names.

    Example:
        >>> gs.load_dataset("karate").n_nodes
        34
    """
    datasets = list_datasets()
    check_choice("name", name, tuple(datasets))
    dataset = datasets[name]
    return read_points(dataset.path) if dataset.kind == "points" else read(dataset.path)


def _folder() -> Path:
    """A wheel carries the files inside the package; a clone has them at its top level."""
    package = Path(__file__).resolve().parent
    installed = package / "_datasets"
    return installed if installed.is_dir() else package.parent / "datasets"
