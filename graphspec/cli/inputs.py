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

from graphspec.cli import input_options
from graphspec.cli.options import Callback, Decorator, flag_of, option, split_list
from graphspec.cli.run import STANDARD_STREAM
from graphspec.cli.signals import stopping_at_once
from graphspec.datasets import list_datasets
from graphspec.graph.graph import Graph
from graphspec.io.read import read
from graphspec.measures.components import largest_component
from graphspec.runtime.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Source:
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
        # A cluster also takes a pattern or a folder. Path.glob takes no absolute pattern.
        patterns = (self.path, f"{self.path}/*") if self.scheduler else ()
        matches = [match for pattern in patterns for match in glob(pattern)]  # noqa: PTH207
        return [path for path in (self.path, *matches, self.node_options.get("nodes")) if path]

    def working(self) -> AbstractContextManager[None]:
        """Encloses the reading and computing, so that Ctrl-C is prompt and lets a cluster go."""
        return nullcontext() if self.scheduler else stopping_at_once()

    def require_local(self, what: str) -> None:
        """Refuse, before any work, something that a Dask cluster does not offer."""
        if self.scheduler:
            raise InputError(
                what,
                "not offered with --scheduler, as it needs all edges in one process",
                "leave it out, or run on one machine",
            )

    def points(self) -> pd.DataFrame:
        """The table as it stands in the file."""
        return self._frame

    @cached_property
    def _frame(self) -> pd.DataFrame:
        from graphspec.points.tables.read import read_points

        return read_points(self.path, **self.text_options)

    def graph(self, seed: int = 0) -> Graph:
        """The network, or the similarity graph of the points."""
        options = self.text_options | self.network_options | self.node_options
        if self.is_points:
            graph = self._similarity_graph(seed)
        elif self.scheduler:
            from graphspec.distributed.files import read_on_cluster

            on_cluster = read_on_cluster(self.path, self.scheduler, **options)
            graph = click.get_current_context().with_resource(on_cluster)
        else:
            graph = read(self.path, **options)
        if self.name == self.path:
            return graph
        note = f"{self.name} is a bundled data set; credit: {list_datasets()[self.name].credit}."
        return replace(graph, notes=(note, *graph.notes))

    def _similarity_graph(self, seed: int) -> Graph:
        from graphspec.io.node_tables import join_nodes
        from graphspec.points.similarity.build import similarity_graph

        options = self.column_options | self.similarity_options
        graph = similarity_graph(self.points(), seed=seed, **options)
        if "nodes" in self.node_options:
            graph = join_nodes(graph, self.node_options["nodes"])
        return largest_component(graph) if "largest_component" in self.node_options else graph


def graph_input(function: Callback) -> Callback:
    """Add INPUT, a network or with ``--points`` a point cloud, and pass it as ``source``."""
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
    groups = [input_options.TEXT, input_options.NETWORK, input_options.NODES, scheduler, points]
    return _with_source(function, [*groups, input_options.COLUMNS, input_options.SIMILARITY])


def points_input(function: Callback) -> Callback:
    """Add INPUT, a point cloud, and pass it as ``source``."""
    implied = click.option("--points", is_flag=True, hidden=True, expose_value=False)
    return _with_source(function, [input_options.TEXT, implied, input_options.COLUMNS])


def _with_source(function: Callback, groups: list[Decorator]) -> Callback:
    @wraps(function)
    def call(*args: Any, name: str, is_points: bool = True, **kwargs: Any) -> Any:
        keys = ("scheduler", *input_options.BUNDLES)
        given = {key: kwargs.pop(key) for key in keys if key in kwargs}
        return function(*args, source=find_source(name, is_points, **given), **kwargs)

    result: Callable[..., Any] = call
    for decorator in reversed([click.argument("name", metavar="INPUT"), *groups]):
        result = decorator(result)
    return result


def find_source(name: str, is_points: bool, **options: Any) -> Source:
    """Resolve INPUT to a file, and refuse the options that do not apply to its kind."""
    path = name
    if name != STANDARD_STREAM and not is_file(name):
        datasets = list_datasets()
        if name in datasets:
            if is_points and datasets[name].kind == "network":
                raise InputError(name, "this data set is a network", "analyse it without --points")
            path, is_points = str(datasets[name].path), datasets[name].kind == "points"
        elif close := get_close_matches(name, datasets, n=1, cutoff=0.75):
            raise InputError(name, "no such file", f"did you mean the data set {close[0]}?")
    source = Source(name, path, is_points, **options)
    if is_points:
        source.require_local("--points")
        _refuse(source.network_options, "is for networks, and INPUT holds points; leave it out")
    else:
        _refuse(source.column_options | source.similarity_options, "is for points; add --points")
    return source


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


def _refuse(given: dict[str, Any], reason: str) -> None:
    if given:
        raise InputError(flag_of(next(iter(given))), f"this option {reason}")
