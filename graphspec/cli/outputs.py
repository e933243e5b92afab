"""What a command writes and prints: paths are checked before the work, and printing comes last."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from graphspec.cli.inputs import STANDARD_STREAM, CommandInput
from graphspec.cli.options import Decorator, Run, option
from graphspec.graph.graph import Graph
from graphspec.io.folders import OutputFolder
from graphspec.io.output import all_or_none, check_output
from graphspec.io.write import ATTRIBUTE_FORMATS, TABLE_FORMATS, output_format, write, write_table
from graphspec.report.plots.drawing import check_plot_path
from graphspec.report.records import to_json
from graphspec.report.views.base import View, notes_of, record_of, text_of
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import GraphspecError, InputError
from graphspec.runtime.messages import Option, printable
from graphspec.runtime.progress import stage

if TYPE_CHECKING:
    from graphspec.analysis.tables import Columns
    from graphspec.spectral.multiplicity import Multiplicity

# Makes the file at a path from the view of the command's result.
Writer: TypeAlias = Callable[[str, Any], None]

# Our nodes lie about 1 apart, and Gephi draws each with a radius of 10.
_GEPHI_UNITS = 100
_PLOTS_OF_EDGES = ("network", "adjacency")


@dataclass
class Outputs:
    """Files to write, each with the function that makes it from the view of a command's result."""

    run: Run
    data: CommandInput
    more_inputs: Sequence[str] = ()
    _writers: dict[str, Writer] = field(default_factory=dict)
    _folders: list[OutputFolder] = field(default_factory=list)
    _draws_network: bool = False

    def add(self, path: str | None, writer: Writer, formats: Sequence[str] = ()) -> None:
        """Plan ``writer(path, view)``, if there is a path. It must end in any given formats."""
        if path is not None:
            if formats:
                output_format(path, formats)
            check_outputs(self.run, [*self.data.paths, *self.more_inputs], *self._writers, path)
            self._writers[path] = writer
            self._draws_network |= path.lower().endswith((".html", ".htm"))

    def add_table(self, path: str | None, columns: Callable[[Any], Columns]) -> None:
        """Plan a table, in the format that its name ends in."""
        self.add(path, lambda path, view: write_table(path, columns(view)), TABLE_FORMATS)

    def add_nodes(
        self,
        paths: Sequence[str],
        columns: Callable[[Any], Columns],
        beside: Mapping[str, Writer] | None = None,
    ) -> None:
        """Plan ``-o``: the node table, or the graph with the table's columns as attributes.

        A folder gets the table as nodes.csv, and the files that ``beside`` names.
        """

        def write_graph(path: str, view: View[Any]) -> None:
            graph = view.result if isinstance(view.result, Graph) else view.result.graph
            attributes = {name: cells for name, cells in columns(view).items() if name != "node"}
            positions = _drawn_positions(graph) if self._draws_network else None
            write(path, replace(graph, attributes=attributes), positions=positions)

        for path in paths:
            if path.endswith(("/", os.sep)) or (path and Path(path).is_dir()):
                _make_folder(Path(path))
                self.add_table(str(Path(path, "nodes.csv")), columns)
                for name, writer in (beside or {}).items():
                    self.add(str(Path(path, name)), writer)
                self._folders.append(OutputFolder(Path(path), ["nodes.csv", *(beside or {})]))
                self._folders[-1].check()
            elif output_format(path, (*TABLE_FORMATS, *ATTRIBUTE_FORMATS)) in ATTRIBUTE_FORMATS:
                self.data.require_edges(Option("outputs", path))
                self.add(path, write_graph)
            else:
                self.add_table(path, columns)

    def add_plots(self, plots: Sequence[str], kinds: Sequence[str]) -> None:
        """Plan each ``--plot [KIND=]FILE``; the first of ``kinds`` is the default."""
        for plot in plots:
            kind, equals, path = plot.partition("=")
            if not equals or not kind.replace("-", "").isalpha():
                kind, path = kinds[0], plot
            if kind not in kinds:
                remedy = f"use one of {', '.join(kinds)}"
                raise InputError(Option("plots"), f"this command has no {kind!r} plot", remedy)
            check_plot_path(path)
            if kind in _PLOTS_OF_EDGES:
                self.data.require_edges(f"the {kind} plot")
            self._draws_network |= kind == "network"
            self.add(path, partial(_draw, kind))

    def deliver(self, view: View[Any], printed: Sequence[View[Any]] = ()) -> None:
        """Write all the files or none, and then print the view, or else the ``printed`` ones."""
        printed = printed or [view]
        with self.data.working():
            answer = to_json(record_of(*printed)) if self.run.json else text_of(*printed)
        with all_or_none() as drafts:
            for path, writer in self._writers.items():
                if path != STANDARD_STREAM:
                    # A path can be a pipe, whose reader may leave without harm to the others.
                    with stage(f"Writing {path}"), suppress(BrokenPipeError):
                        writer(path, view)
            for folder in self._folders:
                folder.check()  # the work may have taken hours
                folder.record(drafts)
        if printer := self._writers.get(STANDARD_STREAM):
            printer(STANDARD_STREAM, view)
        for note in () if self.run.quiet else notes_of(*printed):
            click.echo(f"note: {printable(note)}", err=True)
        if not printer:
            click.echo(answer)


def check_outputs(run: Run, inputs: Sequence[str], *paths: str | None) -> None:
    """Refuse an output that cannot be written, or that would replace an input or another."""
    seen = set()
    for path in filter(None, paths):
        if path != STANDARD_STREAM:
            check_output(path, inputs=inputs)
        elif run.json:
            raise InputError(Option("json"), "- already fills standard output", "name a file")
        place = os.path.realpath(path)
        if place in seen:
            raise InputError(path, "named for two outputs", "give each a name of its own")
        seen.add(place)


def check_verdict(check: Multiplicity) -> None:
    """End with status 1, once the result is out, if the multiplicity check failed."""
    if check.verdict == "fails":
        raise GraphspecError("the multiplicity check fails", check.reason)


def _draw(kind: str, path: str, view: View[Any]) -> None:
    from graphspec.report.display import save_plot

    save_plot(view, path, kind)


def _drawn_positions(graph: Graph) -> Floats | None:
    """Where the network plot puts the nodes, if it lays them out."""
    from graphspec.report.plots.layout import network_layout
    from graphspec.report.plots.network import LAID_OUT_UP_TO

    if graph.coordinates is not None or graph.n_nodes > LAID_OUT_UP_TO:
        return None
    return (network_layout(graph) * _GEPHI_UNITS).round(2)


def _make_folder(folder: Path) -> None:
    """Make a folder for outputs, and take it away again if the command leaves it empty."""
    if not folder.is_dir():
        try:
            folder.mkdir()
        except OSError as error:
            raise InputError(str(folder), str(error.strerror), "choose another folder") from None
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


def file_option(flags: str, help: str) -> Decorator:
    """One output file."""
    return option("Output", *flags.split(), metavar="FILE", help=help)
