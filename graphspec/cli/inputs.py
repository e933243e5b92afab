"""INPUT and its options, turned into a Graph or a table of points."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property, wraps
from glob import glob
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from graphspec.cli.options import (
    Callback,
    Decorator,
    bundle,
    choice,
    option,
    split_list,
    stacked,
    switch,
    valued,
)
from graphspec.cli.signals import stopping_at_once
from graphspec.datasets import list_datasets
from graphspec.graph.edge_list import SYMMETRIZE
from graphspec.graph.graph import Graph
from graphspec.io.formats.catalog import FORMATS
from graphspec.io.read import read
from graphspec.measures.components import largest_component
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, Phrase

if TYPE_CHECKING:
    import pandas as pd

STANDARD_STREAM = "-"
POINTS = Option("is_points", True)

# In a bundle, each key ends in the library's keyword.
TEXT = bundle(
    "text_options",
    "Reading",
    {
        "--header/--no-header header": {"help": "Whether the first row names the columns."},
        "--delimiter delimiter": valued("CHAR", "What separates the columns."),
        "--decimal decimal": valued("CHAR", "The decimal mark: . or ,"),
        "--encoding encoding": valued("NAME", "The text's encoding, such as cp1252."),
        "--sheet sheet": valued("NAME", "The sheet of a workbook, or the file in a zip."),
        "--skip-incomplete skip_incomplete": switch(
            "Pass over the rows that lack an end, the weight or a measurement."
        ),
    },
)
NETWORK = bundle(
    "network_options",
    "Reading",
    {
        "--format format": choice(FORMATS, "The network's format, if it is not recognised"),
        "--source source": valued(
            "COLUMN", "The column of each edge's one end, by name or number."
        ),
        "--target target": valued("COLUMN", "The column of its other end."),
        "--weight weight": valued("COLUMN", "The column or attribute of weights."),
        "--unweighted unweighted": switch("Give every listed edge weight 1."),
        "--symmetrize symmetrize": choice(SYMMETRIZE, "How to combine a pair's two directions"),
        "--min-weight min_weight": valued("W", "Drop edges that weigh less than W.", float),
    },
)
NODES = bundle(
    "node_options",
    "Reading",
    {
        "--nodes nodes": valued("FILE", "Join a table of node attributes."),
        "--largest-component largest_component": switch("Keep only the largest component."),
    },
)
COLUMNS = bundle(
    "column_options",
    "Point clouds",
    {
        "--columns columns": {
            "metavar": "A,B,...",
            "callback": lambda context, option, value: value and split_list(value),
            "help": "The columns to use; by default, the numeric ones except ids and classes.",
        },
        "--id-column id_column": valued("NAME", "The column that names the points."),
        "--standardize/--no-standardize standardize": {
            "help": "Give each column mean 0 and deviation 1; by default, only if scales differ."
        },
    },
)
# The library checks these names: importing its lists would slow the analysis of every network.
SIMILARITY = bundle(
    "similarity_options",
    "Point clouds",
    {
        "--similarity kind": valued(
            "NAME",
            "The graph: auto, knn, mutual-knn, epsilon, gaussian, local-gaussian, cosine, "
            "or precomputed for a matrix of similarities.",
        ),
        "--neighbors n_neighbors": valued("N", "How many neighbours each point gets.", int),
        "--edge-weights weights": valued(
            "NAME", "Weights on a neighbour or epsilon graph: binary, gaussian, local."
        ),
        "--epsilon epsilon": valued("D", "Join points that are within distance D.", float),
        "--threshold threshold": valued(
            "S", "Join only points whose similarity is above this.", float
        ),
        "--sigma sigma": valued("S", "The width in exp(-d²/2σ²).", float),
        "--gamma gamma": valued("G", "The rate in exp(-γd²).", float),
        "--metric metric": valued(
            "NAME",
            "The distance: euclidean, manhattan, minkowski, cosine, "
            "or precomputed for a matrix of distances.",
        ),
        "--minkowski-p p": valued("P", "Minkowski's power.", float),
        "--search search": valued("NAME", "The neighbour search: auto, exact, approximate."),
    },
)
BUNDLES = tuple(f"{step}_options" for step in ("text", "network", "node", "column", "similarity"))


@dataclass(frozen=True)
class CommandInput:
    """What to read, and how. Each dict holds the options given for one step of the reading."""

    name: str
    path: str
    is_points: bool
    text_options: dict[str, Any]
    scheduler: str | None = None
    network_options: dict[str, Any] = field(default_factory=dict)
    node_options: dict[str, Any] = field(default_factory=dict)
    column_options: dict[str, Any] = field(default_factory=dict)
    similarity_options: dict[str, Any] = field(default_factory=dict)

    @property
    def paths(self) -> list[str]:
        """The files that are read, which no output may replace."""
        # Dask also takes a pattern or a folder. Path.glob takes no absolute pattern.
        patterns = (self.path, f"{self.path}/*") if self.scheduler else ()
        matches = [match for pattern in patterns for match in glob(pattern)]  # noqa: PTH207
        return [path for path in (self.path, *matches, self.node_options.get("nodes")) if path]

    def working(self) -> AbstractContextManager[None]:
        """Encloses the reading and computing, so that Ctrl-C is prompt and frees any workers."""
        return nullcontext() if self.scheduler else stopping_at_once()

    def require_edges(self, purpose: Phrase) -> None:
        """Refuse, before any work, a `purpose` that a graph on Dask workers would refuse."""
        if self.scheduler:
            # Dask is an extra, whose absence the first of these imports explains.
            import graphspec.distributed.connection  # noqa: F401
            from graphspec.distributed.graph import DaskGraph

            DaskGraph.require_edges(purpose)

    def require_points(self, *keywords: str) -> None:
        """Refuse these options if INPUT is a network."""
        if keywords and not self.is_points:
            raise InputError(Option(keywords[0]), "this option is for points", ("add ", POINTS))

    @cached_property
    def points(self) -> pd.DataFrame:
        """The table as it stands in the file."""
        from graphspec.points.tables.read import read_points

        options = dict(self.text_options)
        if "skip_incomplete" in options:
            options["skip_incomplete"] = self.column_options.get("columns", True)
        return read_points(self.path, **options)

    def graph(self, seed: int = 0) -> Graph:
        """The network, or the similarity graph of the points."""
        options = self.text_options | self.network_options | self.node_options
        if self.is_points:
            graph = self._similarity_graph(seed)
        elif self.scheduler:
            from graphspec.distributed.files import read_on_cluster

            on_workers = read_on_cluster(self.path, self.scheduler, **options)
            graph = click.get_current_context().with_resource(on_workers)
        else:
            graph = read(self.path, **options)
        if self.name == self.path:
            return graph
        note = Note(
            f"{self.name} is a bundled data set", f"credit: {list_datasets()[self.name].credit}"
        )
        return replace(graph, notes=(note, *graph.notes))

    def _similarity_graph(self, seed: int) -> Graph:
        from graphspec.io.node_tables import join_nodes
        from graphspec.points.similarity.build import similarity_graph

        options = self.column_options | self.similarity_options
        graph: Graph = similarity_graph(self.points, seed=seed, **options)
        if "nodes" in self.node_options:
            graph = join_nodes(graph, self.node_options["nodes"])
        return largest_component(graph) if "largest_component" in self.node_options else graph


def graph_input(function: Callback) -> Callback:
    """Add INPUT, a network or with ``--points`` a point cloud, and pass it as ``data``."""
    points = option(
        "Point clouds",
        "--points",
        "is_points",
        is_flag=True,
        help="INPUT is a table of measurements with one point a row: analyse its similarity graph.",
    )
    scheduler = option(
        "Reading",
        "--scheduler",
        metavar="ADDRESS",
        help="Work on a Dask cluster: tcp://HOST:8786, or `local` for a trial. "
        'INPUT may then be a pattern, such as "edges/*.parquet".',
    )
    return _with_input(function, [TEXT, NETWORK, NODES, scheduler, points, COLUMNS, SIMILARITY])


def points_input(function: Callback) -> Callback:
    """Add INPUT, a point cloud, and pass it as ``data``."""
    implied = click.option("--points", "is_points", is_flag=True, hidden=True, expose_value=False)
    return _with_input(function, [TEXT, implied, COLUMNS])


def _with_input(function: Callback, groups: list[Decorator]) -> Callback:
    @wraps(function)
    def call(*args: Any, name: str, is_points: bool = True, **kwargs: Any) -> Any:
        keys = ("scheduler", *BUNDLES)
        given = {key: kwargs.pop(key) for key in keys if key in kwargs}
        return function(*args, data=find_input(name, is_points, **given), **kwargs)

    return stacked(click.argument("name", metavar="INPUT"), *groups)(call)


def find_input(name: str, is_points: bool, **options: Any) -> CommandInput:
    """Resolve INPUT to a file, and refuse the options that do not apply to its kind."""
    path = name
    if name != STANDARD_STREAM and not is_file(name):
        datasets = list_datasets()
        if name in datasets:
            if is_points and datasets[name].kind == "network":
                remedy = ("analyse it without ", POINTS)
                raise InputError(name, "this data set is a network", remedy)
            path, is_points = str(datasets[name].path), datasets[name].kind == "points"
        elif close := get_close_matches(name, datasets, n=1, cutoff=0.75):
            raise InputError(name, "no such file", f"did you mean the data set {close[0]}?")
    data = CommandInput(name, path, is_points, **options)
    if is_points:
        data.require_edges(POINTS)
        for keyword in data.network_options:
            text = "this option is for networks, and INPUT holds points"
            raise InputError(Option(keyword), text, "leave it out")
    data.require_points(*data.column_options, *data.similarity_options)
    return data


def is_file(name: str) -> bool:
    """Whether something other than a folder has this name: a named pipe counts."""
    try:
        return Path(name).exists() and not Path(name).is_dir()
    except OSError:
        return False


def listed_values(given: Iterable[str], whole: Callable[[str], bool] | None = None) -> list[str]:
    """The values of a repeatable option, split at commas unless ``whole`` keeps one together."""
    pieces = ([value] if whole and whole(value) else split_list(value) for value in given)
    return [piece for several in pieces for piece in several]


def partition_named(name: str, graph: Graph, column: str | None = None) -> Any:
    """The partition in a file; or the name itself, for the library to look up as an attribute."""
    if name in graph.attributes and column is None:
        return name
    if name != STANDARD_STREAM and not is_file(name) and not (column or Path(name).suffix):
        return name
    from graphspec.io.node_tables import read_partition

    return read_partition(name, graph, column=column)
