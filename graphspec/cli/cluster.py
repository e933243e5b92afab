"""``graphspec cluster``: the clusters alone."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from graphspec.analysis.tables import Columns, Tables, with_nodes
from graphspec.cli.inputs import Source, graph_input
from graphspec.cli.method_options import METHOD, K, check_method
from graphspec.cli.options import bundle, command, flag_of
from graphspec.cli.outputs import Outputs, file_option, nodes_option, plots_option, table_writer
from graphspec.cli.run import Run
from graphspec.cli.saving import SAVE, add_model
from graphspec.clustering.cluster import Clustering
from graphspec.clustering.cluster import cluster as find_clusters
from graphspec.io.write import TABLE_FORMATS, write_spectrum
from graphspec.report.records import choice_record, graph_record, partition_record, rows
from graphspec.report.text import clustering_text, stand_in_text
from graphspec.runtime.errors import InputError

PLOTS = ("network", "embedding", "adjacency")

STAND_INS = bundle(
    "stand_ins",
    "Clustering",
    {
        "--landmarks landmarks": {
            "type": int,
            "metavar": "M",
            "help": "Cluster M centroids of a large cloud, and pass their labels on.",
        },
        "--subsample subsample": {
            "type": int,
            "metavar": "M",
            "help": "Cluster M random points of a large cloud, and pass their labels on.",
        },
    },
)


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
@nodes_option("nodes.csv and clusters.csv")
@file_option("--cluster-table", "The table of clusters, in the same formats as the node table.")
@file_option("--embedding", "The coordinates that were clustered, one row a node.")
@plots_option(PLOTS)
@SAVE
@graph_input
def cluster(
    run: Run,
    source: Source,
    k: int | str,
    method_options: dict[str, Any],
    stand_ins: dict[str, int],
    outputs: Sequence[str],
    cluster_table: str | None,
    embedding: str | None,
    plots: Sequence[str],
    save: str | None,
) -> None:
    """Split INPUT into k clusters, and measure RatioCut and NCut.

    This is quicker than `analyze`: it reports no spectrum, runners-up or lower bounds.
    """
    check_method(source, method_options)
    plan = Outputs(run, source)
    plan.add_plots(plots, PLOTS)
    add_model(plan, save)
    options = {"k": k, "seed": run.seed, **method_options}
    if stand_ins:
        per_node = {"cluster_table": cluster_table, "embedding": embedding, **source.node_options}
        _check_stand_ins(source, stand_ins, per_node)
        _cluster_stand_ins(plan, outputs, options | stand_ins)
        return

    tables = cache(lambda found: Tables(found.graph, found.labels, cuts=found.cuts))
    write_clusters = table_writer(lambda found: tables(found).cluster_columns())
    beside = {"clusters.csv": write_clusters}
    plan.add_nodes(outputs, lambda found: tables(found).node_columns(), beside=beside)
    plan.add(cluster_table, write_clusters, TABLE_FORMATS)
    plan.add(embedding, _write_embedding, TABLE_FORMATS)
    with source.working():
        found = find_clusters(source.graph(run.seed), **options)
        clusters = tables(found).cluster_columns()
        record = _record(found) | {"clusters": rows(clusters), "notes": found.notes}
    plan.write(found)
    run.emit(record, clustering_text(found, clusters), found.notes)


def _check_stand_ins(source: Source, stand_ins: dict[str, int], per_node: dict[str, Any]) -> None:
    flag = flag_of(next(iter(stand_ins)))
    if not source.is_points:
        raise InputError(flag, "this option is for points", "add --points")
    for keyword in filter(per_node.get, per_node):
        raise InputError(keyword, "it needs the graph of all points", f"leave it or {flag} out")


def _cluster_stand_ins(plan: Outputs, outputs: Sequence[str], options: dict[str, Any]) -> None:
    from graphspec.points.landmarks import PointClustering, cluster_points

    def node_columns(found: PointClustering) -> Columns:
        return with_nodes(found.table, {"cluster": np.ma.masked_less(found.labels, 0)})

    for path in outputs:
        plan.add_table(path, node_columns)
    with plan.source.working():
        options |= plan.source.column_options | plan.source.similarity_options
        found = cluster_points(plan.source.points(), **options)
    record = _record(found.clustering)
    record["partition"] |= {"sizes": found.sizes, "unassigned": np.sum(found.labels < 0)}
    record |= {"points": len(found.labels), "notes": found.notes}
    plan.write(found)
    plan.run.emit(record, stand_in_text(found), found.notes)


def _record(found: Clustering) -> dict[str, Any]:
    choice = {"k": choice_record(found.choice, textbook=False)} if found.choice else {}
    return {"graph": graph_record(found.graph), **choice, "partition": partition_record(found)}


def _write_embedding(path: str, found: Clustering) -> None:
    # Where whole components are the clusters, no embedding was needed to find them.
    write_spectrum(path, found.embedding or found.embedding_at(found.k))
