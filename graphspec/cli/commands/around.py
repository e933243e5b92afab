"""``around``: the tight group round some nodes."""

from collections.abc import Sequence

import click

from graphspec.cli.inputs import STANDARD_STREAM, CommandInput, graph_input
from graphspec.cli.options import Run, command, option
from graphspec.cli.outputs import Outputs, file_option, plots_option
from graphspec.clustering.around import around as find_around
from graphspec.io.input import as_utf8, load
from graphspec.report.views.around import NeighborhoodView
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option


@command(
    examples=[
        "graphspec around lesmis Fantine Dahlia",
        "graphspec around links.tsv TP53 MDM2 ATM -o group.csv --plot group.png",
        "graphspec around links.tsv --seeds genes.txt",
    ]
)
@option("Seeds", "--seeds", "seed_file", metavar="FILE", help="More seeds, one name a line.")
@file_option("-o --output", "The members as .csv, .tsv, .parquet or .json (- prints them).")
@plots_option(["network"])
@graph_input
@click.argument("seeds", metavar="SEED...", nargs=-1)
def around(
    run: Run,
    data: CommandInput,
    seeds: Sequence[str],
    seed_file: str | None,
    output: str | None,
    plots: Sequence[str],
) -> None:
    """Find the tight group round the nodes named SEED, ranked, with its conductance.

    Seeds that lie in different groups are reported as such.
    """
    if seed_file == data.path == STANDARD_STREAM:
        text = "standard input can hold only one of INPUT and the seeds"
        raise InputError(STANDARD_STREAM, text, "name a file")
    if seed_file:
        lines = map(str.strip, as_utf8(load(seed_file), None).lines())
        seeds = [*seeds, *(name for name in lines if name and not name.startswith("#"))]
    if not seeds:
        remedy = ("name nodes after INPUT, or list them in ", Option("seed_file"))
        raise InputError("SEED", "there is none", remedy)
    data.require_edges("around")
    plan = Outputs(run, data, [seed_file] if seed_file else [])
    plan.add_table(output, lambda view: view.result.columns())
    plan.add_plots(plots, ["network"])
    with data.working():
        found = find_around(data.graph(run.seed), seeds)
    plan.deliver(NeighborhoodView(found))
