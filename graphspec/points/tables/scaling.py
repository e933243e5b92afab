"""Whether the columns of a table share a scale, and how to put them on one."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from graphspec.points.distances import Metric
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import Note, Option, Phrase

# A column ten times as wide as another counts a hundred times as much in a squared distance.
SCALE_RATIO = 10.0
# Up to three unnamed columns are probably positions, and a cloud may well be long and thin.
POSITION_RATIO = 100.0
POSITION_DIMENSIONS = 3
# Spreads only decide yes or no, which this many evenly spaced rows settle.
SPREAD_ROWS = 5000
# The distance between a normal distribution's outer deciles, in standard deviations.
_DECILE_SPREAD = 2.56

_AXIS = re.compile(
    r"((pos|position|coord|centroid)[ _.]?)?[xyz]([ _.](pos|position|coord|centroid))?"
    r"|lat(itude)?|lon(g|gitude)?|lng|easting|northing|(pc|umap|t-?sne)[ _.]?\d+",
    re.IGNORECASE,
)
_UNNAMED = re.compile(r"(x|v|f|dim|col|column)?[ _.]?\d+", re.IGNORECASE)


def is_axis(column: str) -> bool:
    """Whether the name is that of a coordinate, such as x, lat or PC1."""
    return _AXIS.fullmatch(column.strip()) is not None


def decide_scaling(
    values: Floats, columns: Sequence[str], standardize: bool | None, metric: Metric
) -> tuple[bool, Note]:
    """Whether to standardise the columns, and a note that says why."""
    remedy: Phrase = ""
    reason = "as requested"
    if standardize is None:
        standardize, reason = _decide(values, columns, metric)
        remedy = ("pass ", Option("standardize", not standardize), " to override")
    if standardize:
        return True, Note(
            f"Standardised the columns to mean 0 and standard deviation 1: {reason}", remedy
        )
    return False, Note(f"Did not standardise the columns: {reason}", remedy)


def mean_and_deviation(values: Floats) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation; 1 in place of a deviation of 0."""
    # Dividing first keeps the squares of very large or very small units finite.
    unit = np.abs(values).max(axis=0)
    unit[unit == 0] = 1.0
    reduced = values / unit
    scale = np.where(np.ptp(values, axis=0) > 0, reduced.std(axis=0) * unit, 1.0)
    return reduced.mean(axis=0) * unit, scale


def _decide(values: Floats, columns: Sequence[str], metric: Metric) -> tuple[bool, str]:
    if metric.name == "cosine":
        return False, "that would change the angles"
    if all(map(is_axis, columns)):
        return False, "they are coordinates"
    ratio = _spread_ratio(values)
    positions = len(columns) <= POSITION_DIMENSIONS and all(map(_UNNAMED.fullmatch, columns))
    if ratio > (POSITION_RATIO if positions else SCALE_RATIO):
        return True, f"their spreads differ {ratio:,.0f}-fold"
    return False, "their scales are comparable"


def _spread_ratio(values: Floats) -> float:
    """The widest column's spread over that of a narrow one.

    Deciles ignore far points, and the lower quartile of the columns ignores a few nearly
    constant ones, such as the border pixels of images.
    """
    rows = values[:: len(values) // SPREAD_ROWS + 1]
    rows = rows / (np.abs(rows).max() or 1.0)
    low, high = np.quantile(rows, [0.1, 0.9], axis=0)
    spreads = (high - low)[high > low]
    if not len(spreads):
        return 1.0
    # A column that is mostly one value has no deciles to show, yet its other values may dominate.
    rare = _DECILE_SPREAD * rows[:, high == low].std(axis=0).max(initial=0)
    return float(max(spreads.max(), rare) / np.quantile(spreads, 0.25, method="lower"))
