"""Whether the columns of a table share a scale, and how to put them on one."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from graphspec.points.distances import Metric
from graphspec.points.rows import Rows, extent, with_values
from graphspec.runtime.arrays import Bools, Floats
from graphspec.runtime.messages import Note, Option, Step

# A column ten times as wide as another counts a hundred times as much in a squared distance.
SCALE_RATIO = 10.0
# Yes and no, a batch, a grade or a month. A measurement has over three times as many values.
CODE_LEVELS = 12
# Spreads and gaps are judged on about this many rows.
SPREAD_ROWS = 5000
# The distance between a normal distribution's outer deciles, in standard deviations.
_DECILE_SPREAD = 2.56

_AXIS = re.compile(
    r"((pos|position|coord|centroid)[ _.]?)?[xyz]([ _.](pos|position|coord|centroid))?"
    r"|lat(itude)?|lon(g|gitude)?|lng|easting|northing|(pc|umap|t-?sne)[ _.]?\d+",
    re.IGNORECASE,
)


@dataclass(frozen=True, eq=False)
class Scaling:
    """features = (measurements - center) / scale, with the reason and the columns of codes."""

    center: Floats
    scale: Floats
    standardized: bool
    note: Note
    codes: Bools


def is_axis(column: str) -> bool:
    """Whether the name is that of a coordinate, such as x, lat or PC1."""
    return _AXIS.fullmatch(column.strip()) is not None


def choose_scaling(
    values: Rows, columns: Sequence[str], standardize: bool | None, metric: Metric, plain: bool
) -> Scaling:
    """The scaling that was asked for, or else the one that the table needs."""
    width = values.shape[1]
    center: Floats = np.zeros(width)
    scale: Floats = np.ones(width)
    codes: Bools = np.zeros(width, dtype=bool)
    wanted, reason = bool(standardize), "as requested"
    if standardize is not None:
        if standardize:
            center, scale = _mean_and_deviation(values)
    elif metric.name == "cosine":
        reason = "that would change the angles"
    elif not isinstance(values, np.ndarray):
        reason = "the table is sparse"
    elif all(map(is_axis, columns)):
        reason = "they are coordinates"
    else:
        # Drawn at random, since every so-manieth row may miss a code or a group.
        rows = np.random.default_rng(0).integers(len(values), size=SPREAD_ROWS)
        sample = np.sort(values[rows] if len(values) > SPREAD_ROWS else values, axis=0)
        codes = _find_codes(values, sample, columns)
        sample = sample[:, ~codes]
        ratio, inner = _spread_ratio(sample), sample
        if ratio > SCALE_RATIO:
            inner = _within_groups(sample)
            ratio = min(ratio, _spread_ratio(inner))
        wanted, reason = ratio > SCALE_RATIO, "their scales are comparable"
        if wanted:
            reason = f"their spreads differ {ratio:,.0f}-fold"
            center, scale = _mean_and_deviation(values)
        if plain:
            codes[:] = False
        elif wanted:
            scale[~codes] *= _mean_and_deviation(inner)[1] / _mean_and_deviation(sample)[1]
        if codes.any():
            # Each spans less than the usual step from point to point in any measurement.
            step = np.median(_mean_and_deviation(inner)[1] / scale[~codes]) / len(values)
            center[codes] = values[:, codes].min(axis=0)
            scale[codes] = np.ptp(values[:, codes], axis=0) / step
    text = f"{'Standardised' if wanted else 'Did not standardise'} the columns: {reason}"
    override = ("pass ", Option("standardize", not wanted), " to override")
    return Scaling(
        center, scale, wanted, Step(text, override if standardize is None else ""), codes
    )


def _mean_and_deviation(values: Rows) -> tuple[Floats, Floats]:
    """Each column's mean and standard deviation; 1 in place of a deviation of 0.

    Sparse columns get a mean of 0: moving them would fill them, and change no distance.
    """
    # Dividing first keeps the squares of very large or very small units finite.
    if isinstance(values, sparse.csr_array):
        unit = extent(values) or 1.0
        means, squares = (with_values(values, (values.data / unit) ** p).mean(0) for p in (1, 2))
        varies = (values.max(axis=0) > values.min(axis=0)).toarray() & (squares > means**2)
        return np.zeros(len(means)), np.where(varies, np.abs(squares - means**2) ** 0.5 * unit, 1.0)
    units = np.abs(values).max(axis=0)
    units[units == 0] = 1.0
    reduced = values / units
    scale = np.where(np.ptp(values, axis=0) > 0, reduced.std(axis=0) * units, 1.0)
    return reduced.mean(axis=0) * units, scale


def _find_codes(values: Floats, sample: Floats, columns: Sequence[str]) -> Bools:
    """The columns of few, repeated values, which would slice the measurements into layers.

    Where such columns are the greater part and tell the rows apart, as the answers to a
    questionnaire do, they are the data.
    """
    changes = np.pad(sample[1:] != sample[:-1], ((1, 1), (0, 0)), constant_values=True)
    levels, has_single = changes.sum(axis=0) - 1, (changes[1:] & changes[:-1]).any(axis=0)
    codes = (
        (levels > 1)
        & (levels <= CODE_LEVELS)
        & ~has_single
        & ~np.array(list(map(is_axis, columns)))
    )
    measured = np.count_nonzero(levels > 3 * CODE_LEVELS)
    if measured < 2 or not codes.any():
        return np.zeros_like(codes)
    if codes.sum() > measured:
        some = values[:SPREAD_ROWS, codes]
        codes &= CODE_LEVELS * len(np.unique(some, axis=0)) <= len(some)
    return codes


def _within_groups(columns: Floats) -> Floats:
    """Sorted columns, cut at their plain gaps, with each piece moved to mean 0.

    A gap is plain if it is wider than the stretch of the next log₂ n + 4 distinct values on either
    side. Chance opens one in about one column of a hundred.
    """
    inner = columns / (unit := extent(columns))
    for column in inner.T:
        distinct = np.unique(column)
        reach = min(len(distinct).bit_length() + 4, len(distinct) // 4)
        if reach < 4:
            continue
        stretches, gaps = distinct[reach:] - distinct[:-reach], np.diff(distinct)[reach:-reach]
        plain = gaps > np.maximum(stretches[: -reach - 1], stretches[reach + 1 :])
        pieces = distinct[reach + np.flatnonzero(plain)].searchsorted(column)
        column -= (np.bincount(pieces, column) / np.bincount(pieces))[pieces]
    return inner * unit


def _spread_ratio(rows: Floats) -> float:
    """The widest column's spread over that of a narrow one.

    Deciles ignore far points, and the lower quartile of the columns ignores a few nearly
    constant ones, such as the border pixels of images.
    """
    rows = rows / (extent(rows) or 1.0)
    low, high = np.quantile(rows, [0.1, 0.9], axis=0)
    spreads = (high - low)[high > low]
    if not len(spreads):
        return 1.0
    # A column that is mostly one value has no deciles to show, yet its other values may dominate.
    rare = _DECILE_SPREAD * rows[:, high == low].std(axis=0).max(initial=0)
    return float(max(spreads.max(), rare) / np.quantile(spreads, 0.25, method="lower"))
