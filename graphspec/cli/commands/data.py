"""``generate`` and ``datasets``: random graphs, and the bundled data sets."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any, cast

import click
import numpy as np

from graphspec.cli.inputs import STANDARD_STREAM
from graphspec.cli.options import Decorator, Run, command, option, stacked, valued
from graphspec.cli.outputs import check_outputs, file_option
from graphspec.cli.signals import stopping_at_once
from graphspec.datasets import Dataset, list_datasets, load_dataset
from graphspec.graph import generators
from graphspec.graph.graph import Graph
from graphspec.io.output import all_or_none
from graphspec.io.write import (
    GRAPH_FORMATS,
    TABLE_FORMATS,
    GraphFormat,
    output_format,
    write,
    write_table,
)
from graphspec.report.records import to_json
from graphspec.report.text_layout import fields, listed, sections
from graphspec.report.views.measures import GraphView
from graphspec.runtime.errors import InputError, check_choice
from graphspec.runtime.progress import stage

GRAPH_OUTPUTS = stacked(
    file_option("-o --output", "Write the graph here; by default, it is printed as an edge list."),
    option("Output", "--format", metavar="NAME", help=f"{', '.join(GRAPH_FORMATS)}."),
    file_option("--labels", "The table of each node's block, for `score` or --compare."),
)


def _numbers(flags: str, number: type, metavar: str, help: str, **settings: Any) -> Decorator:
    """An option that takes numbers, with commas between them."""

    def parse(text: str) -> list[Any]:
        try:
            return [number(word) for word in text.split(",")]
        except ValueError:
            what = "a whole number" if number is int else "a number"
            raise ValueError(f"{text!r} is not {what}, or several with commas between") from None

    return option("Graph", *flags.split(), **valued(metavar, help, parse), **settings)


@command(
    name="erdos-renyi",
    examples=[
        "graphspec generate erdos-renyi -n 1000 -p 0.01 -o random.graphml",
        "graphspec generate erdos-renyi -n 1000 -m 5000 --seed 7 > edges.csv",
        "graphspec generate erdos-renyi -n 5,3,2 -p 0.85,0.75,0.7 --connected -o three.csv",
    ],
)
@_numbers(
    "-n --nodes n",
    int,
    "N[,N...]",
    "The number of nodes; several give a disjoint union of blocks.",
    required=True,
)
@_numbers(
    "-p --probability p",
    float,
    "P[,P...]",
    "The probability of each edge: one for all blocks, or one for each.",
)
@_numbers("-m --edges m", int, "M[,M...]", "Instead of -p, the exact number of edges in a block.")
@option("Graph", "--connected", is_flag=True, help="Redraw each block until it is connected.")
@GRAPH_OUTPUTS
def erdos_renyi(run: Run, **options: Any) -> None:
    """Draw G(n, p), G(n, m), or a disjoint union of them."""
    _generate(run, generators.erdos_renyi, **options)


@command(
    name="planted-partition",
    examples=[
        "graphspec generate planted-partition -n 200,200,100 --p-in 0.1 --p-out 0.005 -o g.csv",
        "graphspec generate planted-partition -n 5000,5000 --degree 20 --mixing 0.2 \\",
        "    --exponent 2.5 -o g.csv --labels truth.csv",
    ],
)
@_numbers("-n --sizes sizes", int, "N,N...", "The number of nodes in each block.", required=True)
@option("Graph", "--p-in", type=float, metavar="P", help="An edge's probability inside a block.")
@option("Graph", "--p-out", type=float, metavar="P", help="Its probability between blocks.")
@option("Graph", "--degree", type=float, metavar="D", help="Instead of those two, the mean degree.")
@option("Graph", "--mixing", type=float, metavar="S", help="And the share of edges between blocks.")
@option("Graph", "--exponent", type=float, metavar="G", help="Degrees follow d^-G, for G above 2.")
@GRAPH_OUTPUTS
def planted_partition(run: Run, **options: Any) -> None:
    """Draw blocks that are denser inside than between."""
    _generate(run, generators.planted_partition, **options)


generate = click.Group(
    "generate",
    [erdos_renyi, planted_partition],
    help="Write a random graph, whose nodes are numbered from 0, block by block.",
    epilog="\b\nExamples:\n"
    "  graphspec generate erdos-renyi -n 1000 -p 0.002 | graphspec components -\n"
    "  graphspec generate planted-partition --help",
)


def _generate(
    run: Run,
    draw: Callable[..., Graph],
    output: str | None,
    format: str | None,
    labels: str | None,
    **parameters: Any,
) -> None:
    if output is None and not run.json:
        output = STANDARD_STREAM
    format = output and output_format(output, GRAPH_FORMATS, format)
    if labels is not None:
        output_format(labels, TABLE_FORMATS)
    check_outputs(run, [], output, labels)
    with stopping_at_once(), stage("Drawing the graph"):
        graph = draw(seed=run.seed, **parameters)
    with all_or_none():
        if labels is not None:
            write_table(labels, {"node": graph.names, **graph.attributes})
        if output is not None:
            with stage(f"Writing {output}"):
                write(output, graph, format=cast(GraphFormat, format))
    view, sizes = GraphView(graph), np.bincount(graph.attributes["block"])
    record = view.record() | {"blocks": sizes, "seed": run.seed}
    if output is None:
        record["edges"] = np.column_stack(graph.edges()[:2])
    if STANDARD_STREAM not in (output, labels):
        text = fields([*view.lines(), ("Block sizes", listed(sizes))])
        click.echo(to_json(record | {"notes": []}) if run.json else text)


@command(examples=["graphspec datasets", "graphspec datasets karate -o karate.csv"])
@click.argument("name", required=False)
@file_option(
    "-o --output", "Write the data set NAME in the format that FILE ends in (- prints it)."
)
def datasets(run: Run, name: str | None, output: str | None) -> None:
    """List the bundled data sets with their credit and terms. Any command takes one's name as
    its INPUT.
    """
    shown = list_datasets()
    if name is not None:
        check_choice("NAME", name, shown)
        shown = {name: shown[name]}
        if output:
            check_outputs(run, [str(shown[name].path)], output)
            writer = write_table if shown[name].kind == "points" else write
            writer(output, load_dataset(name))
    elif output:
        raise InputError(output, "no data set is named", "try graphspec datasets karate -o FILE")
    record = {"datasets": [asdict(dataset) for dataset in shown.values()]}
    if output != STANDARD_STREAM:
        click.echo(to_json(record) if run.json else sections(*map(_described, shown.values())))


def _described(dataset: Dataset) -> str:
    groups = f"; known groups in `{dataset.groups}`" if dataset.groups else ""
    return fields(
        [
            (dataset.name, f"{dataset.description}{groups}"),
            ("", f"Credit: {dataset.credit}"),
            ("", f"Terms: {dataset.terms}"),
        ]
    )
