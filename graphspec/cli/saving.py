"""``--save``: keep a clustering of points for ``graphspec assign``."""

from typing import Any

from graphspec.cli.outputs import Outputs, file_option
from graphspec.runtime.errors import InputError

SAVE = file_option("--save", "With --points, save a model (.npz) for `graphspec assign`.")


def add_model(outputs: Outputs, path: str | None) -> None:
    """Plan the model of a result that labels every row of the source."""
    if path is None:
        return
    source = outputs.source
    if not source.is_points:
        raise InputError("--save", "only a model of points can place new ones", "add --points")
    if "largest_component" in source.node_options:
        raise InputError("--save", "a model keeps every point", "leave out --largest-component")
    from graphspec.points.distances import metric_of
    from graphspec.points.models.model import fit_model

    metric = metric_of(source.similarity_options)
    options: dict[str, Any] = {"metric": metric.name, "p": metric.p} | source.column_options

    def save(path: str, result: Any) -> None:
        fit_model(source.points(), result.labels, **options).save(path)

    outputs.add(path, save)
