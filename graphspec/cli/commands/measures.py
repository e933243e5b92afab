"""``components``, ``spectrum`` and ``score``: measures of a graph, without clustering it."""

from collections.abc import Sequence
from typing import Any

import click

from graphspec.analysis.tables import Columns, with_nodes
from graphspec.cli.inputs import (
    STANDARD_STREAM,
    CommandInput,
    graph_input,
    listed_values,
    partition_named,
)
from graphspec.cli.options import CountOr, Run, bundle, choice, command, listing, option, valued
from graphspec.cli.outputs import Outputs, check_verdict, file_option, nodes_option, plots_option
from graphspec.io.write import TABLE_FORMATS, write_spectrum
from graphspec.measures.score import score as measure
from graphspec.report.views.measures import (
    ComponentsView,
    GraphView,
    MultiplicityView,
    ScoreView,
    SpectrumView,
)
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.spectral.multiplicity import verify_multiplicity
from graphspec.spectral.operator import LAPLACIANS
from graphspec.spectral.spectrum import OPERATORS, similarity_spectrum
from graphspec.spectral.spectrum import spectrum as laplacian_spectrum

SOLVER = choice(("auto", "power"), "The eigensolver")
LAPLACIAN = choice(LAPLACIANS, "The Laplacian to report")
TOL = valued("T", "The eigenvalues' relative accuracy: 1e-4 by default, 1e-10 at best.", float)
SPECTRUM = bundle(
    "options",
    "Spectrum",
    {
        "-n n": valued(
            "N", "How many eigenvalues, zeros included: 20 by default, or `all`.", CountOr("all")
        ),
        "--laplacian laplacian": LAPLACIAN,
        "--operator operator": choice(OPERATORS, "Instead, the largest eigenvalues of an operator"),
        "--tol tol": TOL,
        "--solver solver": SOLVER,
    },
)


@command(
    examples=[
        "graphspec components three-blocks",
        "graphspec components links.txt.gz --min-weight 700 -o components.csv",
    ]
)
@nodes_option("nodes.csv")
@plots_option(["components"])
@graph_input
def components(run: Run, data: CommandInput, outputs: Sequence[str], plots: Sequence[str]) -> None:
    """Find the connected components of INPUT, and check that its Laplacian has one zero
    eigenvalue for each. The exit status is 1 if the check fails.
    """
    plan = Outputs(run, data)
    plan.add_nodes(outputs, _component_columns)
    plan.add_plots(plots, ["components"])
    with data.working():
        graph = data.graph(run.seed)
        found, check = graph.components, verify_multiplicity(graph, seed=run.seed)
    view = GraphView(graph)
    plan.deliver(view, [view, ComponentsView(found), MultiplicityView(check)])
    check_verdict(check)


def _component_columns(view: GraphView) -> Columns:
    labels = view.result.components.labels
    # As clusters too, so that the table reads back as a partition like every other node table.
    return with_nodes(view.result, {"cluster": labels, "component": labels})


@command(
    examples=[
        "graphspec spectrum karate -n 5",
        "graphspec spectrum edges.csv -n 2 --laplacian unnormalized --vectors fiedler.csv",
        "graphspec spectrum edges.csv -n all -o eigenvalues.csv",
    ]
)
@SPECTRUM
@file_option(
    "-o --output", "The eigenvalues and residuals as .csv, .tsv, .parquet or .json (- prints them)."
)
@file_option("--vectors", "The eigenvectors, one row a node, in the same formats.")
@plots_option(["spectrum"])
@graph_input
def spectrum(
    run: Run,
    data: CommandInput,
    options: dict[str, Any],
    output: str | None,
    vectors: str | None,
    plots: Sequence[str],
) -> None:
    """Compute the smallest eigenvalues of a Laplacian of INPUT, each as often as it occurs.

    The second is the Fiedler value, and its eigenvector the Fiedler vector.
    """
    if {"laplacian", "operator"} <= options.keys():
        text = ("it takes the place of ", Option("laplacian"))
        raise InputError(Option("operator"), text, "give only one of them")
    plan = Outputs(run, data)
    plan.add(output, lambda path, view: write_spectrum(path, view.result), TABLE_FORMATS)
    plan.add(vectors, lambda path, view: write_spectrum(path, view.result, graph), TABLE_FORMATS)
    plan.add_plots(plots, ["spectrum"])
    with data.working():
        graph = data.graph(run.seed)
        solve: Any = similarity_spectrum if "operator" in options else laplacian_spectrum
        view = SpectrumView(solve(graph, seed=run.seed, **options))
    plan.deliver(view, [GraphView(graph), view])


@command(
    examples=[
        "graphspec score karate club",
        "graphspec score edges.csv nodes.csv",
        "graphspec score edges.csv classes.tsv --column class --unassigned unknown",
    ]
)
@option("Partition", "--column", metavar="NAME", help="The column of PARTITION with the labels.")
@listing(
    "Partition", "--unassigned", "Labels that mean no cluster, such as -1. So does an empty cell."
)
@option(
    "Partition",
    "--bounds/--no-bounds",
    default=True,
    help="Compute the spectral lower bounds (the default), or skip them to save time.",
)
@file_option(
    "-o --output", "The measures of each cluster as .csv, .tsv, .parquet or .json (- prints them)."
)
@graph_input
@click.argument("partition")
def score(
    run: Run,
    data: CommandInput,
    partition: str,
    column: str | None,
    unassigned: Sequence[str],
    bounds: bool,
    output: str | None,
) -> None:
    """Measure a partition of INPUT: cut, RatioCut, NCut, conductance and modularity, in total and
    for each cluster, beside the spectral lower bounds.

    PARTITION is the name of a node attribute, or a file of nodes and their labels.
    """
    if partition == data.path == STANDARD_STREAM:
        text = "standard input can hold only one of INPUT and PARTITION"
        raise InputError(STANDARD_STREAM, text, "name a file")
    plan = Outputs(run, data, [partition])
    plan.add_table(output, lambda view: view.result.columns())
    with data.working():
        graph = data.graph(run.seed)
        labels, ignored = partition_named(partition, graph, column), listed_values(unassigned)
        view = ScoreView(measure(graph, labels, unassigned=ignored, bounds=bounds, seed=run.seed))
    plan.deliver(view, [GraphView(graph), view])
