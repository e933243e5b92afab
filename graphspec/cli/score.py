"""``graphspec score``: the measures of a given partition."""

from collections.abc import Sequence

import click

from graphspec.cli.inputs import Source, graph_input, listed_values, partition_named
from graphspec.cli.options import command, option, output_option
from graphspec.cli.outputs import Outputs
from graphspec.cli.run import STANDARD_STREAM, Run
from graphspec.measures.score import Score
from graphspec.measures.score import score as measure
from graphspec.report.records import graph_record, rows, score_record
from graphspec.report.text import score_text
from graphspec.runtime.errors import InputError


@command(
    examples=[
        "graphspec score karate club",
        "graphspec score edges.csv nodes.csv",
        "graphspec score edges.csv classes.tsv --column class --unassigned unknown",
    ]
)
@option("Partition", "--column", metavar="NAME", help="The column of PARTITION with the labels.")
@option(
    "Partition",
    "--unassigned",
    multiple=True,
    metavar="A,B,...",
    help="Labels that mean no cluster. An empty cell always does; -1 only if it is named here.",
)
@option(
    "Partition",
    "--bounds/--no-bounds",
    default=True,
    help="Compute the spectral lower bounds (the default), which takes two eigensolves.",
)
@output_option("The measures of each cluster as .csv, .tsv, .parquet or .json (- prints them).")
@graph_input
@click.argument("partition")
def score(
    run: Run,
    source: Source,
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
    if partition == source.path == STANDARD_STREAM:
        raise InputError(
            "-", "standard input can hold only one of INPUT and PARTITION", "name a file"
        )
    plan = Outputs(run, source, [partition])
    plan.add_table(output, Score.columns)
    with source.working():
        graph = source.graph(run.seed)
        labels = partition_named(partition, graph, column)
        ignored = listed_values(unassigned)
        found = measure(graph, labels, unassigned=ignored, bounds=bounds, seed=run.seed)
    plan.write(found)
    notes = list(dict.fromkeys([*graph.notes, *found.notes]))
    record = {
        "graph": graph_record(graph),
        "partition": score_record(found),
        "clusters": rows(found.columns()),
        "notes": notes,
    }
    run.emit(record, score_text(graph, found), notes)
