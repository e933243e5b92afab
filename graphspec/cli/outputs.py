"""The files that a command writes: checked before the work, and written after it."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from graphspec.cli.options import Decorator, option
from graphspec.cli.run import STANDARD_STREAM, Run
from graphspec.io.output import all_or_none
from graphspec.io.write import ATTRIBUTE_FORMATS, TABLE_FORMATS, output_format, write, write_table
from graphspec.report.plots.kinds import check_plot_path
from graphspec.runtime.errors import InputError
from graphspec.runtime.progress import stage

if TYPE_CHECKING:
    from graphspec.analysis.tables import Columns
    from graphspec.cli.inputs import Source
    from graphspec.graph.graph import Graph

Writer: TypeAlias = Callable[[str, Any], None]

_PLOTS_OF_EDGES = ("network", "adjacency")


@dataclass
class Outputs:
    """Files to write, each with the function that makes it from the command's result."""

    run: Run
    source: Source
    more_inputs: Sequence[str] = ()
    _writers: dict[str, Writer] = field(default_factory=dict)

    def add(self, path: str | None, writer: Writer, formats: Sequence[str] = ()) -> None:
        """Plan ``writer(path, result)``, if there is a path. It must end in any given formats."""
        if path is not None:
            if formats:
                output_format(path, formats)
            inputs = [*self.source.paths, *self.more_inputs]
            self.run.check_outputs(inputs, *self._writers, path)
            self._writers[path] = writer

    def add_table(self, path: str | None, columns: Callable[[Any], Columns]) -> None:
        """Plan a table, in the format that its name ends in."""
        self.add(path, table_writer(columns), TABLE_FORMATS)

    def add_nodes(
        self,
        paths: Sequence[str],
        columns: Callable[[Any], Columns],
        graph: Callable[[Any], Graph] = lambda result: result.graph,
        beside: Mapping[str, Writer] | None = None,
    ) -> None:
        """Plan ``-o``: the node table, or the graph with the table's columns as attributes.

        A folder gets the table as nodes.csv, and the files that ``beside`` names.
        """

        def write_graph(path: str, result: Any) -> None:
            attributes = {name: cells for name, cells in columns(result).items() if name != "node"}
            write(path, replace(graph(result), attributes=attributes))

        for path in paths:
            if path.endswith(("/", os.sep)) or (path and Path(path).is_dir()):
                _make_folder(Path(path))
                self.add_table(str(Path(path, "nodes.csv")), columns)
                for name, writer in (beside or {}).items():
                    self.add(str(Path(path, name)), writer)
            elif output_format(path, (*TABLE_FORMATS, *ATTRIBUTE_FORMATS)) in ATTRIBUTE_FORMATS:
                self.source.require_local(f"-o {path}")
                self.add(path, write_graph)
            else:
                self.add_table(path, columns)

    def add_plots(
        self, plots: Sequence[str], kinds: Sequence[str], shown: Callable[[Any], Any] | None = None
    ) -> None:
        """Plan each ``--plot [KIND=]FILE``; the first of ``kinds`` is the default."""
        for plot in plots:
            kind, equals, path = plot.partition("=")
            if not equals or not kind.replace("-", "").isalpha():
                kind, path = kinds[0], plot
            if kind not in kinds:
                raise InputError(
                    "--plot", f"{kind!r} is no plot here", f"use one of {', '.join(kinds)}"
                )
            check_plot_path(path)
            if kind in _PLOTS_OF_EDGES:
                self.source.require_local(f"the {kind} plot")

            def draw(path: str, result: Any, kind: str = kind) -> None:
                from graphspec.report.plots.dispatch import save_plot

                save_plot(shown(result) if shown else result, path, kind)

            self.add(path, draw)

    def write(self, result: Any) -> None:
        """Write all the files or none, and then whatever goes to standard output."""
        with all_or_none():
            for path, writer in self._writers.items():
                if path != STANDARD_STREAM:
                    # A path can be a pipe, whose reader may leave without harm to the others.
                    with stage(f"Writing {path}"), suppress(BrokenPipeError):
                        writer(path, result)
        if printer := self._writers.get(STANDARD_STREAM):
            printer(STANDARD_STREAM, result)


def table_writer(columns: Callable[[Any], Columns]) -> Writer:
    """The writer of a table that is made from the result."""
    return lambda path, result: write_table(path, columns(result))


def _make_folder(folder: Path) -> None:
    """Make a folder for outputs, and take it away again if the command leaves it empty."""
    if not folder.is_dir():
        try:
            folder.mkdir()
        except OSError as error:
            raise InputError(folder, error.strerror, "choose another folder") from None
        click.get_current_context().call_on_close(lambda: _remove_if_empty(folder))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def nodes_option(in_folder: str) -> Decorator:
    """``-o FILE``, repeatable, passed as ``outputs``."""
    help = (
        "The node table as .csv, .tsv, .parquet or .json (- prints it), "
        f"or the graph with those columns as .graphml or .gexf. "
        f"A folder, DIR/, gets {in_folder}. May be repeated."
    )
    return option("Output", "-o", "--output", "outputs", multiple=True, metavar="FILE", help=help)


def plots_option(kinds: Sequence[str]) -> Decorator:
    """``--plot [KIND=]FILE``, repeatable, passed as ``plots``."""
    help = f"Draw the {kinds[0]} plot as .png, .svg or .pdf."
    if len(kinds) > 1:
        help += f" Other kinds: {', '.join(kinds[1:])}. May be repeated."
    metavar = "[KIND=]FILE" if len(kinds) > 1 else "FILE"
    return option("Output", "--plot", "plots", multiple=True, metavar=metavar, help=help)


def file_option(flag: str, help: str) -> Decorator:
    """One more output file."""
    return option("Output", flag, metavar="FILE", help=help)
