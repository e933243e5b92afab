"""``graphspec spectrum``: eigenvalues and eigenvectors."""

from collections.abc import Sequence
from typing import Any

from graphspec.cli.inputs import Source, graph_input
from graphspec.cli.method_options import LAPLACIAN, SOLVER, TOL, CountOr
from graphspec.cli.options import bundle, choice, command, output_option
from graphspec.cli.outputs import Outputs, file_option, plots_option
from graphspec.cli.run import Run
from graphspec.io.write import TABLE_FORMATS, write_spectrum
from graphspec.report.records import graph_record, spectrum_record
from graphspec.report.text import spectrum_text
from graphspec.runtime.errors import InputError
from graphspec.spectral.spectrum import OPERATORS, similarity_spectrum
from graphspec.spectral.spectrum import spectrum as laplacian_spectrum

PLOTS = ("spectrum",)

SPECTRUM = bundle(
    "options",
    "Spectrum",
    {
        "-n n": {
            "type": CountOr("all"),
            "metavar": "N",
            "help": "How many eigenvalues, zeros included: 20 by default, or `all`.",
        },
        "--laplacian laplacian": LAPLACIAN,
        "--operator operator": choice(OPERATORS, "Instead, the largest eigenvalues of an operator"),
        "--tol tol": TOL,
        "--solver solver": SOLVER,
    },
)


@command(
    examples=[
        "graphspec spectrum karate -n 5",
        "graphspec spectrum edges.csv -n 2 --laplacian unnormalized --vectors fiedler.csv",
        "graphspec spectrum edges.csv -n all -o eigenvalues.csv",
    ]
)
@SPECTRUM
@output_option("The eigenvalues and residuals as .csv, .tsv, .parquet or .json (- prints them).")
@file_option("--vectors", "The eigenvectors, one row a node, in the same formats.")
@plots_option(PLOTS)
@graph_input
def spectrum(
    run: Run,
    source: Source,
    options: dict[str, Any],
    output: str | None,
    vectors: str | None,
    plots: Sequence[str],
) -> None:
    """Compute the smallest eigenvalues of a Laplacian of INPUT, each as often as it occurs.

    The second is the Fiedler value, and its eigenvector the Fiedler vector.
    """
    if {"laplacian", "operator"} <= options.keys():
        raise InputError("--operator", "it takes the place of --laplacian", "give only one of them")
    plan = Outputs(run, source)
    plan.add(output, write_spectrum, TABLE_FORMATS)
    plan.add(vectors, lambda path, found: write_spectrum(path, found, graph), TABLE_FORMATS)
    plan.add_plots(plots, PLOTS)
    with source.working():
        graph = source.graph(run.seed)
        solve: Any = similarity_spectrum if "operator" in options else laplacian_spectrum
        found = solve(graph, seed=run.seed, **options)
    plan.write(found)
    record = {"graph": graph_record(graph), "spectrum": spectrum_record(found)}
    run.emit(record | {"notes": found.notes}, spectrum_text(graph, found), found.notes)
