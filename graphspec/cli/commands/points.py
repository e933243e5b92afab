"""``dbscan`` and ``assign``: the commands that take only tables of points."""

from collections.abc import Sequence
from typing import Any

import click

from graphspec.cli.inputs import TEXT, CommandInput, find_input, points_input
from graphspec.cli.options import Run, bundle, choice, command, switch, valued
from graphspec.cli.outputs import Outputs, file_option, plots_option
from graphspec.points.dbscan import density
from graphspec.points.distances import COORDINATE_METRICS
from graphspec.points.models.model import load_model
from graphspec.points.views import AssignmentView, DensityView

PLOTS = ("k-distance", "network")

DENSITY = bundle(
    "options",
    "Clustering",
    {
        "--eps eps": valued(
            "D",
            "The radius, in the table's units; by default, where the k-distance curve bends.",
            float,
        ),
        "--min-points min_points": valued(
            "N",
            "A core has this many points within the radius, itself included; 5 by default.",
            int,
        ),
        "--metric metric": choice(COORDINATE_METRICS, "The distance"),
        "--minkowski-p p": valued("P", "Minkowski's power.", float),
        "--merge-below merge_below": valued(
            "N", "Merge each cluster of under N points into the nearest large one.", int
        ),
        "--merge-noise merge_noise": switch("Merge each noise point in the same way."),
        "--merge-metric merge_metric": choice(
            COORDINATE_METRICS, "The distance for merging, if it differs"
        ),
        "--cuts cuts": switch("Add RatioCut and NCut on the default similarity graph."),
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
@file_option(
    "-o --output", "Each point's cluster and role, as .csv, .tsv, .parquet or .json; - prints it."
)
@plots_option(PLOTS)
@file_option("--save", "Save a model (.npz) for `graphspec assign`.")
@points_input
def dbscan(
    run: Run,
    data: CommandInput,
    options: dict[str, Any],
    output: str | None,
    plots: Sequence[str],
    save: str | None,
) -> None:
    """Find the dense regions of the point cloud INPUT, and the noise between them."""
    plan = Outputs(run, data)
    # First, because it fails where all is noise, and then no other file may have changed.
    plan.add(save, lambda path, view: view.result.to_model().save(path))
    plan.add_table(output, DensityView.node_columns)
    plan.add_plots(plots, PLOTS)
    with data.working():
        found = density.dbscan(data.points, **options, **data.column_options)
    plan.deliver(DensityView(found))


@command(
    examples=[
        "graphspec cluster measured.csv --points -k 3 --save model.npz",
        "graphspec assign model.npz new.csv -o labelled.csv",
    ]
)
@click.argument("model")
@click.argument("new_points")
@file_option("-o --output", "Each point's cluster, as .csv, .tsv, .parquet or .json; - prints it.")
@TEXT
def assign(
    run: Run, model: str, new_points: str, output: str | None, text_options: dict[str, Any]
) -> None:
    """Give each of NEW_POINTS a cluster of MODEL, a file that --save wrote.

    The model's columns and scaling are applied. A point far from all the training data is
    flagged and gets no cluster.
    """
    data = find_input(new_points, True, text_options=text_options)
    plan = Outputs(run, data, [model])
    plan.add_table(output, AssignmentView.node_columns)
    with data.working():
        found = load_model(model).assign(data.points)
    plan.deliver(AssignmentView(found))
