"""``analyze``, the main job; ``cluster``, which finds the clusters alone; and ``hierarchy``."""

from collections.abc import Sequence
from typing import Any, get_args

import click

from graphspec.analysis.analyze import analyze as run_analysis
from graphspec.cli.annotations import ANNOTATIONS, add_enrichment
from graphspec.cli.commands.measures import LAPLACIAN, SOLVER, TOL
from graphspec.cli.inputs import (
    STANDARD_STREAM,
    CommandInput,
    graph_input,
    is_file,
    listed_values,
    partition_named,
)
from graphspec.cli.options import (
    CountOr,
    Run,
    bundle,
    choice,
    command,
    listing,
    option,
    switch,
    valued,
)
from graphspec.cli.outputs import (
    Outputs,
    Writer,
    check_verdict,
    file_option,
    nodes_option,
    plots_option,
)
from graphspec.clustering.assign.rows import ASSIGNMENTS
from graphspec.clustering.cluster import Clustering
from graphspec.clustering.cluster import cluster as find_clusters
from graphspec.clustering.hierarchy import hierarchy as find_levels
from graphspec.clustering.methods.communities import SPECTRAL_K
from graphspec.clustering.settings import METHODS, RULES, Settings
from graphspec.clustering.settings import K as KOption
from graphspec.io.annotations import read_annotations
from graphspec.io.output import atomic_output
from graphspec.io.write import TABLE_FORMATS, write_spectrum, write_table
from graphspec.measures.enrichment import enrichment as enriched
from graphspec.report.html.title import title_of
from graphspec.report.records import to_json
from graphspec.report.views.analysis import AnalysisView
from graphspec.report.views.base import record_of
from graphspec.report.views.hierarchy import HierarchyView
from graphspec.report.views.modules import ModulesView
from graphspec.report.views.partitions import ClusteringView
from graphspec.runtime.display import PlotKind
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.spectral.spectrum import OPERATORS

ANALYSIS_PLOTS = get_args(PlotKind)
CLUSTER_PLOTS = ("network", "embedding", "adjacency")
KEEP_SMALL = switch("Also cluster the small components, which are otherwise left unassigned.")

K = option(
    "Clustering",
    "-k",
    "--k",
    type=CountOr("auto", "fine"),
    default="auto",
    metavar="K",
    help="The number of clusters, or `fine` for the smallest tight groups; by default, chosen.",
)
METHOD = bundle(
    "method_options",
    "Clustering",
    {
        "--method method": choice(
            METHODS,
            "The aim: natural groups (auto), a low cut, Ng, Jordan and Weiss's method, or roles",
        ),
        "--rule rule": choice(RULES, "How k is chosen"),
        "--max-k max_k": valued("K", "The largest k to choose.", int),
        "--refine/--no-refine refine": {
            "help": "Improve the clusters by moving single nodes (the default), or do not."
        },
        "--min-size min_size": valued("N", "The fewest nodes that a cluster may have.", int),
        "--max-size max_size": valued("N", "The most nodes that a cluster may have.", int),
        "--keep-small keep_small": KEEP_SMALL,
        "--assign assign": choice(
            ASSIGNMENTS, "How the nodes' coordinates are split into clusters"
        ),
        "--operator operator": choice(OPERATORS, "Cluster on a similarity operator instead"),
        "--solver solver": SOLVER,
    },
)
SPECTRUM = bundle(
    "spectrum_options",
    "Spectrum",
    {
        "-n n": valued("N", "Report this many non-zero eigenvalues.", int),
        "--laplacian laplacian": LAPLACIAN,
        "--tol tol": TOL,
    },
)
STAND_INS = bundle(
    "stand_ins",
    "Clustering",
    {
        "--landmarks landmarks": valued(
            "M", "Cluster M centroids of a large cloud; each point follows the nearest.", int
        ),
        "--subsample subsample": valued(
            "M", "Cluster M random points of a large cloud; the others follow the nearest.", int
        ),
    },
)
CLUSTER_TABLE = file_option(
    "--cluster-table", "The table of clusters, in the node table's formats."
)
SAVE = file_option("--save", "With --points, save a model (.npz) for `graphspec assign`.")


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
@listing("Evidence", "--compare", "Compare with node attributes, partition files or `leiden`.")
@listing("Evidence", "--ignore", "Compared values that mean no group, such as `unknown`.")
@option(
    "Evidence",
    "--stability",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Resample the edges N times, and measure how well the clusters come back.",
)
@ANNOTATIONS
@SPECTRUM
@nodes_option("nodes.csv, clusters.csv and analysis.json")
@CLUSTER_TABLE
@plots_option(ANALYSIS_PLOTS)
@file_option("--report", "One HTML page with the answer and its evidence, which works offline.")
@SAVE
@graph_input
def analyze(
    run: Run,
    data: CommandInput,
    k: KOption,
    method_options: dict[str, Any],
    spectrum_options: dict[str, Any],
    compare: Sequence[str],
    ignore: Sequence[str],
    stability: int,
    annotations: str | None,
    enrichment: str | None,
    outputs: Sequence[str],
    cluster_table: str | None,
    plots: Sequence[str],
    report: str | None,
    save: str | None,
) -> None:
    """Find the components of INPUT, check them against its spectrum, choose k by the eigengap,
    cluster it, and measure the cuts.

    INPUT is a network file, - for standard input, or the name of a bundled data set.
    """
    if ignore and not compare:
        remedy = ("add ", Option("compare"))
        raise InputError(Option("ignore"), "it applies to compared partitions", remedy)
    for kind, keyword, given in (
        ("comparison", "compare", compare),
        ("stability", "stability", stability),
    ):
        if not given and any(plot.startswith(f"{kind}=") for plot in plots):
            raise InputError(
                Option("plots"), f"there is no {kind} to draw", ("add ", Option(keyword))
            )
    names = listed_values(compare, is_file)
    check_method(data, k, method_options)
    if stability or "leiden" in names:
        data.require_edges(Option("stability") if stability else Option("compare", "leiden"))
    if report:
        data.require_edges(Option("report"))
    plan = Outputs(run, data, [*names, *filter(None, [annotations])])
    beside = add_enrichment(plan, annotations, enrichment)
    _add_tables(plan, outputs, cluster_table, {"analysis.json": _write_json, **beside})
    plan.add_plots(plots, ANALYSIS_PLOTS)
    title = None if data.name == STANDARD_STREAM else title_of(data.name)
    plan.add(report, lambda path, view: view.result.write_report(path, title=title))
    _add_model(plan, save)
    with data.working():
        graph = data.graph(run.seed)
        analysis = run_analysis(
            graph,
            k,
            compare={name: partition_named(name, graph) for name in names},
            ignore=listed_values(ignore),
            annotations=annotations,
            stability=stability,
            seed=run.seed,
            **method_options,
            **spectrum_options,
        )
    plan.deliver(AnalysisView(analysis))
    check_verdict(analysis.multiplicity)


@command(
    examples=[
        "graphspec cluster karate -k 2",
        "graphspec cluster edges.csv -k 8 --method ncut -o nodes.csv",
        "graphspec cluster rings --method njw --no-refine --similarity gaussian --sigma 0.3",
        "graphspec cluster cells.parquet --points --landmarks 2000 -o cells.csv",
    ]
)
@K
@METHOD
@STAND_INS
@ANNOTATIONS
@nodes_option("nodes.csv and clusters.csv")
@CLUSTER_TABLE
@file_option("--embedding", "The coordinates that were clustered, one row a node.")
@plots_option(CLUSTER_PLOTS)
@SAVE
@graph_input
def cluster(
    run: Run,
    data: CommandInput,
    k: KOption,
    method_options: dict[str, Any],
    stand_ins: dict[str, int],
    annotations: str | None,
    enrichment: str | None,
    outputs: Sequence[str],
    cluster_table: str | None,
    embedding: str | None,
    plots: Sequence[str],
    save: str | None,
) -> None:
    """Split INPUT into k clusters, and measure RatioCut and NCut.

    This is quicker than `analyze`: it reports no spectrum, other values of k or lower bounds.
    """
    check_method(data, k, method_options)
    plan = Outputs(run, data, [annotations] if annotations else [])
    beside = add_enrichment(plan, annotations, enrichment)
    plan.add_plots(plots, CLUSTER_PLOTS)
    _add_model(plan, save)
    options = {"k": k, "seed": run.seed, **method_options}
    if stand_ins:
        per_node = {"cluster_table": cluster_table, "embedding": embedding, **data.node_options}
        per_node["annotations"] = annotations
        data.require_points(*stand_ins)
        for keyword in filter(per_node.get, per_node):
            remedy = ("leave it or ", Option(next(iter(stand_ins))), " out")
            raise InputError(Option(keyword), "it needs the graph of all points", remedy)
        _cluster_stand_ins(plan, outputs, options | stand_ins)
        return
    _add_tables(plan, outputs, cluster_table, beside)
    plan.add(embedding, lambda path, view: _write_embedding(path, view.result), TABLE_FORMATS)
    with data.working():
        graph = data.graph(run.seed)
        terms = read_annotations(graph, annotations) if annotations else None
        found = find_clusters(graph, **options)
        view = ModulesView(found, enriched(graph, found, terms)) if terms else ClusteringView(found)
    plan.deliver(view)


@command(
    examples=[
        "graphspec hierarchy lesmis",
        "graphspec hierarchy edges.csv -o nodes.csv --plot tree.png",
    ]
)
@bundle("options", "Clustering", {"--keep-small keep_small": KEEP_SMALL})
@nodes_option("nodes.csv")
@plots_option(["hierarchy"])
@graph_input
def hierarchy(
    run: Run,
    data: CommandInput,
    options: dict[str, Any],
    outputs: Sequence[str],
    plots: Sequence[str],
) -> None:
    """Find the groups within groups of INPUT: nested levels, from a few down to the finest.

    The node table has a column for each level.
    """
    data.require_edges("hierarchy")
    plan = Outputs(run, data)
    plan.add_nodes(outputs, HierarchyView.node_columns)
    plan.add_plots(plots, ["hierarchy"])
    with data.working():
        found = find_levels(data.graph(run.seed), seed=run.seed, **options)
    plan.deliver(HierarchyView(found))


def check_method(data: CommandInput, k: KOption, options: dict[str, Any]) -> None:
    """Refuse options that do not go together, before the input is read."""
    if needs_edges := Settings(**options).check_k(k):
        data.require_edges(needs_edges)


def _cluster_stand_ins(plan: Outputs, outputs: Sequence[str], options: dict[str, Any]) -> None:
    from graphspec.points.landmarks import cluster_points
    from graphspec.points.views import PointClusteringView

    for path in outputs:
        plan.add_table(path, PointClusteringView.node_columns)
    with plan.data.working():
        options |= plan.data.column_options | plan.data.similarity_options
        found = cluster_points(plan.data.points, **options)
    plan.deliver(PointClusteringView(found))


def _add_tables(
    plan: Outputs, outputs: Sequence[str], cluster_table: str | None, beside: dict[str, Writer]
) -> None:
    """Plan the tables of nodes and of clusters. A folder gets both, and the files ``beside``."""

    def write_clusters(path: str, view: AnalysisView | ClusteringView) -> None:
        write_table(path, view.tables.cluster_columns())

    beside = {"clusters.csv": write_clusters, **beside}
    plan.add_nodes(outputs, lambda view: view.tables.node_columns(), beside)
    plan.add(cluster_table, write_clusters, TABLE_FORMATS)


def _add_model(plan: Outputs, path: str | None) -> None:
    """Plan the model of a result that labels every row of the input."""
    if path is None:
        return
    data = plan.data
    data.require_points("save")
    if "largest_component" in data.node_options:
        remedy = ("leave out ", Option("largest_component"))
        raise InputError(Option("save"), "a model keeps every point", remedy)
    from graphspec.points.distances import metric_of
    from graphspec.points.models.model import fit_model

    metric = metric_of(data.similarity_options)
    options: dict[str, Any] = {"metric": metric.name, "p": metric.p} | data.column_options
    plan.add(path, lambda to, view: fit_model(data.points, view.result.labels, **options).save(to))


def _write_json(path: str, view: AnalysisView) -> None:
    with atomic_output(path) as file:
        file.write(f"{to_json(record_of(view))}\n".encode())


def _write_embedding(path: str, found: Clustering) -> None:
    # Whole components, and very many clusters, are found without an embedding.
    write_spectrum(path, found.embedding or found.embedding_at(min(found.k, SPECTRAL_K)))
