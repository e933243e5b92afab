"""The signed network of a table's variables, weighted by their correlations over its samples."""

from dataclasses import replace

import numpy as np

from graphspec.clustering.methods import auto_method
from graphspec.graph.edge_list import EdgeList
from graphspec.graph.graph import Graph
from graphspec.points.graph import SimilarityGraph
from graphspec.points.rows import dense
from graphspec.points.tables.table import PointTable
from graphspec.runtime.arrays import Floats, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.limits import require_memory
from graphspec.runtime.messages import Note, Option, Step, counted

# Any two samples lie on a line.
_FEWEST_SAMPLES = 3
# The sums over shared samples, the correlations, and the sparse matrix with its transpose.
_BYTES_PER_PAIR = 80
_ROUNDING = 1e-12


class CorrelationGraph(SimilarityGraph):
    """Variables have no coordinates, so they are clustered as any network is."""

    words = replace(
        SimilarityGraph.words,
        source="network",
        graph="correlation network",
        node="variable",
        edge="edge",
    )


auto_method.register(CorrelationGraph, auto_method.dispatch(Graph))


def correlation_graph(table: PointTable, threshold: float | None) -> CorrelationGraph:
    """Each column is a node. With a `threshold`, only correlations beyond ± it are edges."""
    samples, n = table.features.shape
    if samples < _FEWEST_SAMPLES or n < 2:
        text = f"{counted(samples, 'sample')} of {counted(n, 'variable')} give no correlations"
        remedy = "give one row for each sample, and one column for each variable"
        raise InputError(Option("metric", "correlation"), text, remedy)
    what = f"correlating {n:,} variables"
    require_memory(
        _BYTES_PER_PAIR * n * (n + samples), what, ("choose some with ", Option("columns"))
    )
    matrix = np.triu(_pearson(dense(table.features)), 1)
    unknown = int(np.isnan(matrix).sum())
    source, target = np.nonzero(abs(matrix) > (threshold or _ROUNDING))
    names = object_array(table.columns) if table.named else np.array(table.columns, dtype=int)
    beyond = f" beyond ±{threshold:g}" if threshold else ""
    built = f"Joined {n:,} variables by their correlations{beyond} over {samples:,} samples"
    notes = [*table.notes, Step(built)]
    if unknown:
        text = f"Left out {counted(unknown, 'pair')} with a constant variable or too few samples"
        notes.append(Note(text))
    weights = matrix[source, target]
    graph = EdgeList(names, source, target, weights, directed=False, notes=notes).to_graph()
    return CorrelationGraph(graph.adjacency, names, notes=graph.notes)


def _pearson(values: Floats) -> Floats:
    """Over the samples that have both values; NaN if they are too few, or one does not vary."""
    present = ~np.isnan(values)
    with np.errstate(divide="ignore", invalid="ignore"):
        # Starting from one of its own values, a constant column is exactly 0.
        values = np.where(
            present, values - values[present.argmax(0), np.arange(values.shape[1])], 0
        )
        values = np.nan_to_num(values / abs(values).max(0))
        # Without gaps, all columns have the same samples.
        has = (present[:, :1] if present.all() else present).astype(np.float64)
        count, sums, squares = has.T @ has, values.T @ has, (values**2).T @ has
        spread = squares - sums**2 / count
        spread[(spread <= _ROUNDING * squares) | (count < _FEWEST_SAMPLES)] = np.nan
        products = values.T @ values - sums * sums.T / count
        return np.clip(products / np.sqrt(spread * spread.T), -1, 1)
