"""``graphspec generate``: random graphs whose blocks are known."""

from collections.abc import Callable
from typing import Any

import click
import numpy as np

from graphspec.cli.options import Callback, command, option, output_option
from graphspec.cli.outputs import file_option
from graphspec.cli.run import STANDARD_STREAM, Run
from graphspec.cli.signals import stopping_at_once
from graphspec.graph import generators
from graphspec.graph.graph import Graph
from graphspec.io.write import GRAPH_FORMATS, TABLE_FORMATS, output_format, write, write_table
from graphspec.report.records import graph_record
from graphspec.report.text import graph_field
from graphspec.report.text_layout import fields, listed
from graphspec.runtime.progress import stage


def _list_of(number: type, what: str) -> dict[str, Any]:
    """The settings of an option that takes numbers, with commas between them."""

    def parse(text: str) -> list[Any]:
        try:
            return [number(word) for word in text.split(",")]
        except ValueError:
            raise ValueError(f"{text!r} is not {what}, or several with commas between") from None

    return {"type": parse}


def _graph_outputs(function: Callback) -> Callback:
    labels = file_option("--labels", "The table of each node's block, for `score` or --compare.")
    format = option("Output", "--format", metavar="NAME", help=f"{', '.join(GRAPH_FORMATS)}.")
    output = output_option("Write the graph here; by default, as an edge list to standard output.")
    return output(format(labels(function)))


@command(
    name="erdos-renyi",
    examples=[
        "graphspec generate erdos-renyi -n 1000 -p 0.01 -o random.graphml",
        "graphspec generate erdos-renyi -n 1000 -m 5000 --seed 7 > edges.csv",
        "graphspec generate erdos-renyi -n 5,3,2 -p 0.85,0.75,0.7 --connected -o three.csv",
    ],
)
@option(
    "Graph",
    "-n",
    "--nodes",
    "n",
    required=True,
    metavar="N[,N...]",
    help="The number of nodes; several give a disjoint union of blocks.",
    **_list_of(int, "a whole number"),
)
@option(
    "Graph",
    "-p",
    "--probability",
    "p",
    metavar="P[,P...]",
    help="The probability of each edge: one for all blocks, or one for each.",
    **_list_of(float, "a number"),
)
@option(
    "Graph",
    "-m",
    "--edges",
    "m",
    metavar="M[,M...]",
    help="Instead of -p, the exact number of edges in a block.",
    **_list_of(int, "a whole number"),
)
@option("Graph", "--connected", is_flag=True, help="Redraw each block until it is connected.")
@_graph_outputs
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
@option(
    "Graph",
    "-n",
    "--sizes",
    "sizes",
    required=True,
    metavar="N,N...",
    help="The number of nodes in each block.",
    **_list_of(int, "a whole number"),
)
@option("Graph", "--p-in", type=float, metavar="P", help="An edge's probability inside a block.")
@option("Graph", "--p-out", type=float, metavar="P", help="Its probability between blocks.")
@option("Graph", "--degree", type=float, metavar="D", help="Instead of those, the mean degree.")
@option("Graph", "--mixing", type=float, metavar="S", help="With it, the share of edges between.")
@option("Graph", "--exponent", type=float, metavar="G", help="Degrees follow d^-G, for G above 2.")
@_graph_outputs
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
    run.check_outputs([], output, labels)
    with stopping_at_once(), stage("Drawing the graph"):
        graph = draw(seed=run.seed, **parameters)
    if labels is not None:
        write_table(labels, {"node": graph.names, **graph.attributes})
    if output is not None:
        with stage(f"Writing {output}"):
            write(output, graph, format=format)
    sizes = np.bincount(graph.attributes["block"])
    record = {"graph": graph_record(graph), "blocks": sizes, "seed": run.seed}
    if output is None:
        record["edges"] = np.column_stack(graph.edges()[:2])
    text = fields([graph_field(graph), ("Block sizes", listed(sizes))])
    run.emit(record | {"notes": []}, text)
