"""``graphspec dbscan``: density clusters and noise."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from graphspec.analysis.tables import Columns, with_nodes
from graphspec.cli.inputs import Source, points_input
from graphspec.cli.options import bundle, choice, command, output_option
from graphspec.cli.outputs import Outputs, file_option, plots_option
from graphspec.cli.run import Run
from graphspec.cli.signals import stopping_at_once
from graphspec.points.dbscan import density
from graphspec.points.distances import COORDINATE_METRICS
from graphspec.report.text_layout import fields, listed, number

PLOTS = ("k-distance", "network")

DENSITY = bundle(
    "options",
    "Clustering",
    {
        "--eps eps": {
            "type": float,
            "metavar": "D",
            "help": "The radius, in the table's units; by default, from the k-distances.",
        },
        "--min-points min_points": {
            "type": int,
            "metavar": "N",
            "help": "A core has this many points within the radius, itself included; 5 by default.",
        },
        "--metric metric": choice(COORDINATE_METRICS, "The distance"),
        "--minkowski-p p": {"type": float, "metavar": "P", "help": "Minkowski's power."},
        "--merge-below merge_below": {
            "type": int,
            "metavar": "N",
            "help": "Merge each cluster of under N points into the nearest large one.",
        },
        "--merge-noise merge_noise": {"is_flag": True, "help": "Merge each noise point likewise."},
        "--merge-metric merge_metric": choice(
            COORDINATE_METRICS, "The distance for merging, if another"
        ),
        "--cuts cuts": {
            "is_flag": True,
            "help": "Add RatioCut and NCut on the default similarity graph.",
        },
    },
)


@command(
    examples=[
        "graphspec dbscan rings --plot k-distance.png",
        "graphspec dbscan points.csv --eps 0.3 --min-points 3 -o clusters.csv",
        "graphspec dbscan points.csv --eps 0.3 --merge-below 50 --merge-noise --cuts",
    ]
)
@DENSITY
@output_option("Each point's cluster and role, as .csv, .tsv, .parquet or .json; - prints it.")
@plots_option(PLOTS)
@file_option("--save", "Save a model (.npz) for `graphspec assign`.")
@points_input
def dbscan(
    run: Run,
    source: Source,
    options: dict[str, Any],
    output: str | None,
    plots: Sequence[str],
    save: str | None,
) -> None:
    """Find the dense regions of the point cloud INPUT, and the noise between them."""
    plan = Outputs(run, source)
    # First, because it fails where all is noise, and then no other file may have changed.
    plan.add(save, lambda path, found: found.to_model().save(path))
    plan.add_table(output, _point_columns)
    plan.add_plots(plots, PLOTS)
    with stopping_at_once():
        found = density.dbscan(source.points(), **options, **source.column_options)
        record = _record(found)
    plan.write(found)
    run.emit(record, _text(record), found.notes)


def _point_columns(found: density.DensityClustering) -> Columns:
    roles = np.array(["border", "core", "noise"], dtype=object)[found.core + 2 * found.noise]
    return with_nodes(found.table, {"cluster": np.ma.masked_less(found.labels, 0), "role": roles})


def _record(found: density.DensityClustering) -> dict[str, Any]:
    return {
        "points": len(found.labels),
        "eps": found.eps,
        "suggested_eps": found.suggested_eps,
        "min_points": found.min_points,
        "metric": found.metric,
        "core": found.core.sum(),
        "border": found.border.sum(),
        "noise": found.noise.sum(),
        "partition": {
            "method": "dbscan",
            "k": found.k,
            "sizes": found.sizes,
            "unassigned": np.sum(found.labels < 0),
            "ratio_cut": found.ratio_cut,
            "ncut": found.ncut,
        },
        "notes": found.notes,
    }


def _text(record: dict[str, Any]) -> str:
    partition = record["partition"]
    roles = ", ".join(f"{record[role]:,} {role}" for role in ("core", "border", "noise"))
    radius = f"eps {record['eps']:g}, min_points {record['min_points']:,}"
    if record["suggested_eps"] not in (None, record["eps"]):
        radius += f"; the k-distance curve suggests eps {record['suggested_eps']:g}"
    lines = [
        ("Points", f"{record['points']:,}: {roles}"),
        ("Parameters", radius),
        ("Clusters", f"{partition['k']:,}"),
    ]
    if partition["k"]:
        lines.append(("Sizes", listed(partition["sizes"])))
    if partition["ncut"] is not None:
        lines += [("RatioCut", number(partition["ratio_cut"])), ("NCut", number(partition["ncut"]))]
    return fields(lines)
