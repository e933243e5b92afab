"""``graphspec components``: the components, checked against the zero eigenvalues."""

from collections.abc import Sequence

from graphspec.analysis.tables import Columns, with_nodes
from graphspec.cli.inputs import Source, graph_input
from graphspec.cli.options import command
from graphspec.cli.outputs import Outputs, nodes_option, plots_option
from graphspec.cli.run import Run
from graphspec.graph.graph import Graph
from graphspec.measures.components import components as find_components
from graphspec.report.records import components_record
from graphspec.report.text import components_text
from graphspec.spectral.multiplicity import verify_multiplicity

PLOTS = ("components",)


@command(
    examples=[
        "graphspec components three-blocks",
        "graphspec components links.txt.gz --min-weight 700 -o components.csv",
    ]
)
@nodes_option("nodes.csv")
@plots_option(PLOTS)
@graph_input
def components(run: Run, source: Source, outputs: Sequence[str], plots: Sequence[str]) -> None:
    """Find the connected components of INPUT by traversal, and check that eigenvalue 0 of its
    Laplacian occurs as often. The exit status is 1 if the check fails.
    """
    plan = Outputs(run, source)
    plan.add_nodes(outputs, _node_columns, graph=lambda graph: graph)
    plan.add_plots(plots, PLOTS, shown=find_components)
    with source.working():
        graph = source.graph(run.seed)
        found, check = find_components(graph), verify_multiplicity(graph, seed=run.seed)
    plan.write(graph)
    record = components_record(graph, found, check) | {"notes": graph.notes}
    run.emit(record, components_text(graph, found, check), graph.notes)
    run.check_verdict(check)


def _node_columns(graph: Graph) -> Columns:
    labels = find_components(graph).labels
    # As clusters too, so that the table reads back as a partition like every other node table.
    return with_nodes(graph, {"cluster": labels, "component": labels})
