"""``graphspec assign``: label new points with a saved model."""

from typing import Any

import click
import numpy as np

from graphspec.analysis.tables import Columns, with_nodes
from graphspec.cli import input_options
from graphspec.cli.inputs import find_source
from graphspec.cli.options import command, output_option
from graphspec.cli.outputs import Outputs
from graphspec.cli.run import Run
from graphspec.cli.signals import stopping_at_once
from graphspec.points.models.model import Assignment, load_model
from graphspec.report.records import rows
from graphspec.report.text import columns_table
from graphspec.report.text_layout import fields, listed, sections


@command(
    examples=[
        "graphspec cluster measured.csv --points -k 3 --save model.npz",
        "graphspec assign model.npz new.csv -o labelled.csv",
    ]
)
@click.argument("model")
@click.argument("new_points")
@output_option("Each point's cluster, as .csv, .tsv, .parquet or .json; - prints it.")
@input_options.TEXT
def assign(
    run: Run, model: str, new_points: str, output: str | None, text_options: dict[str, Any]
) -> None:
    """Give each of NEW_POINTS a cluster of MODEL, a file that --save wrote.

    The model's columns and scaling are applied. A point far from all the training data is
    flagged and gets no cluster.
    """
    source = find_source(new_points, True, text_options=text_options)
    plan = Outputs(run, source, [model])
    plan.add_table(output, lambda found: with_nodes(found.table, _measures(found)))
    with stopping_at_once():
        found = load_model(model).assign(source.points())
    plan.write(found)
    columns = {"node": found.table.names, **_measures(found)}
    record = {
        "points": len(found.labels),
        "k": found.k,
        "sizes": found.sizes,
        "far": found.far.sum(),
        "unassigned": np.sum(found.labels < 0),
        "assignments": rows(columns) if run.json else None,
        "notes": found.notes,
    }
    summary = [
        ("Points", f"{record['points']:,}, of which {record['far']:,} far from the training data"),
        ("By cluster", listed(found.sizes)),
    ]
    shown = columns | {"far": np.where(found.far, "yes", "no")}
    run.emit(record, sections(fields(summary), columns_table(shown)), found.notes)


def _measures(found: Assignment) -> Columns:
    return {
        "cluster": np.ma.masked_less(found.labels, 0),
        "far": found.far,
        "confidence": found.confidence,
        "distance": found.distances,
        "nearest_cluster": np.ma.masked_less(found.nearest, 0),
    }
