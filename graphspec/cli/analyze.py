"""``graphspec analyze``: the main job."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.analyze import analyze as run_analysis
from graphspec.cli.inputs import Source, graph_input, is_file, listed_values, partition_named
from graphspec.cli.method_options import LAPLACIAN, METHOD, TOL, K, check_method
from graphspec.cli.options import bundle, command, option
from graphspec.cli.outputs import Outputs, file_option, nodes_option, plots_option, table_writer
from graphspec.cli.run import STANDARD_STREAM, Run
from graphspec.cli.saving import SAVE, add_model
from graphspec.io.output import atomic_output
from graphspec.report.plots.kinds import PLOT_KINDS
from graphspec.report.records import analysis_record
from graphspec.report.strict_json import to_json
from graphspec.report.text import analysis_text
from graphspec.runtime.errors import InputError

PLOTS = tuple(kind for kind in PLOT_KINDS if kind != "k-distance")

SPECTRUM = bundle(
    "spectrum_options",
    "Spectrum",
    {
        "-n n": {"type": int, "metavar": "N", "help": "Report this many non-zero eigenvalues."},
        "--laplacian laplacian": LAPLACIAN,
        "--tol tol": TOL,
    },
)


@command(
    examples=[
        "graphspec analyze karate",
        "graphspec analyze edges.csv -k 4 -o nodes.csv --plot eigengap.png",
        "graphspec analyze yeast.tsv --nodes classes.tsv --compare class,leiden --stability 20 \\",
        "    --report yeast.html -o modules.graphml",
        "graphspec analyze measurements.csv --points --save model.npz",
    ]
)
@K
@METHOD
@option(
    "Evidence",
    "--compare",
    multiple=True,
    metavar="A,B,...",
    help="Set node attributes, partition files or `leiden` beside our clusters.",
)
@option(
    "Evidence",
    "--ignore",
    multiple=True,
    metavar="A,B,...",
    help="Values of the compared partitions that mean no group, such as `unknown`.",
)
@option(
    "Evidence",
    "--stability",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Resample the edges N times, and measure how well the clusters recur.",
)
@SPECTRUM
@nodes_option("nodes.csv, clusters.csv and analysis.json")
@file_option("--cluster-table", "The table of clusters, in the same formats as the node table.")
@plots_option(PLOTS)
@file_option("--report", "One HTML page with the answer and its evidence, which works offline.")
@SAVE
@graph_input
def analyze(
    run: Run,
    source: Source,
    k: int | str,
    method_options: dict[str, Any],
    spectrum_options: dict[str, Any],
    compare: Sequence[str],
    ignore: Sequence[str],
    stability: int,
    **files: Any,
) -> None:
    """Find the components of INPUT, check them against its spectrum, choose k by the eigengap,
    cluster it, and measure the cuts.

    INPUT is a network file, - for standard input, or the name of a bundled data set.
    """
    if ignore and not compare:
        raise InputError("--ignore", "it applies to compared partitions", "add --compare")
    for kind, flag, given in (
        ("comparison", "--compare", compare),
        ("stability", "--stability", stability),
    ):
        if not given and any(plot.startswith(f"{kind}=") for plot in files["plots"]):
            raise InputError("--plot", f"there is no {kind} to draw", f"add {flag}")
    names = listed_values(compare, is_file)
    check_method(source, method_options)
    if stability or "leiden" in names:
        source.require_local("--stability" if stability else "--compare leiden")
    outputs = _plan(Outputs(run, source, names), **files)
    with source.working():
        graph = source.graph(run.seed)
        analysis = run_analysis(
            graph,
            k,
            compare={name: partition_named(name, graph) for name in names},
            ignore=listed_values(ignore),
            stability=stability,
            seed=run.seed,
            **method_options,
            **spectrum_options,
        )
        record, text = analysis_record(analysis), analysis_text(analysis)
    outputs.write(analysis)
    run.emit(record, text, analysis.notes)
    run.check_verdict(analysis.multiplicity)


def _plan(
    plan: Outputs,
    outputs: Sequence[str],
    cluster_table: str | None,
    plots: Sequence[str],
    report: str | None,
    save: str | None,
) -> Outputs:
    beside = {"clusters.csv": table_writer(Analysis.cluster_columns), "analysis.json": _write_json}
    plan.add_nodes(outputs, Analysis.node_columns, beside=beside)
    plan.add_table(cluster_table, Analysis.cluster_columns)
    plan.add_plots(plots, PLOTS)
    if report:
        plan.source.require_local("--report")
    title = None if plan.source.name == STANDARD_STREAM else Path(plan.source.name).name
    plan.add(report, lambda path, analysis: analysis.write_report(path, title=title))
    add_model(plan, save)
    return plan


def _write_json(path: str, analysis: Analysis) -> None:
    with atomic_output(path) as file:
        file.write(f"{to_json(analysis_record(analysis))}\n".encode())
