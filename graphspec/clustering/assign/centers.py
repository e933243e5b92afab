"""The search for good k-means centres: k-means++ starts and relocation, or splits and merges."""

import math

import numpy as np

from graphspec.clustering.assign.lloyd import Fit, WeightedRows, squared_norms
from graphspec.runtime.arrays import Floats, Ints

# A trial need only be told from a worse one, so it stops early.
_TRIAL_TOL = 1e-3
_TRIAL_STEPS = 8
# Once this many starts have ended in the same best partition, others are unlikely to beat it.
_AGREEING_STARTS = 3
# A relocation must lower the inertia by this share for another of its size to be tried.
_WORTHWHILE_GAIN = 2e-3
# This many relocations of a single centre may fail before the search ends.
_LAST_TRIES = 3
# Steps of the power method towards a group's longest axis.
_POWER_STEPS = 6


def plus_plus(
    rows: Floats, weights: Floats, k: int, count: int, rng: np.random.Generator
) -> Floats:
    """Draw ``count`` sets of k centres by greedy k-means++, all sets in step.

    Each centre is the best of a few rows drawn by squared distance from the centres so far.
    """
    rows = rows.astype(np.float64, copy=False)
    sets, tries = np.arange(count), 2 + int(np.log(k))
    norms, ones = squared_norms(rows), np.ones(len(rows))
    # With these columns, one product gives the weighted squared distances.
    left = np.column_stack([-2 * rows, norms, ones])
    right = np.ascontiguousarray(np.vstack([rows.T, ones, norms]) * weights)
    chosen = np.empty((count, k), dtype=np.int64)
    chosen[:, 0] = weights.cumsum()[:-1].searchsorted(rng.random(count) * weights.sum())
    nearest = left[chosen[:, 0]] @ right
    for center in range(1, k):
        totals = np.maximum(nearest, 0).cumsum(axis=1)
        marks = rng.random((count, tries)) * totals[:, -1:]
        drawn = np.array([totals[i].searchsorted(marks[i]) for i in sets])
        squares = (left[drawn.ravel()] @ right).reshape(count, tries, -1)
        np.minimum(squares, nearest[:, None, :], out=squares)
        best = (squares @ ones).argmin(axis=1)
        chosen[:, center], nearest = drawn[sets, best], squares[sets, best]
    return rows[chosen]


def best_centers(sample: WeightedRows, starts: Floats, rng: np.random.Generator) -> Floats:
    """Take the best start, and move its least useful centres for as long as that helps.

    This mends what Lloyd's iteration cannot: two centres in one group and one centre across two.
    """

    def trial(centers: Floats) -> Fit:
        return sample.settle(centers, tol=_TRIAL_TOL, max_steps=_TRIAL_STEPS)

    best, agreeing = trial(starts[0]), 1
    for fit in map(trial, starts[1:]):
        if math.isclose(fit.inertia, best.inertia):
            agreeing += 1
        elif fit.inertia < best.inertia:
            best, agreeing = fit, 1
        if agreeing == _AGREEING_STARTS:
            break
    k = len(best.centers)
    count, tries = -(-k // 10), min(1 if agreeing == _AGREEING_STARTS else _LAST_TRIES, k - 2)
    while tries > 0:
        moved = trial(_relocated(sample, best, count, rng))
        if moved.inertia >= (1 - _WORTHWHILE_GAIN) * best.inertia:
            count, tries = (count // 2, tries) if count > 1 else (1, tries - 1)
        if moved.inertia < best.inertia:
            best = moved
    return best.centers


def split_and_merged(sample: WeightedRows, k: int) -> Floats:
    """k centres found without chance: split the widest group until there are 2k, then merge to k.

    Among many partitions of about equal inertia, every seed then gets the same one.
    """
    rows, weights = sample.rows.astype(np.float64), sample.weights

    def group(members: Ints) -> tuple[float, Floats, Ints]:
        mean = weights[members] @ rows[members] / weights[members].sum()
        return float(weights[members] @ squared_norms(rows[members] - mean)), mean, members

    groups = [group(np.arange(len(rows)))]
    while len(groups) < 2 * k:
        widest = max(range(len(groups)), key=lambda at: groups[at][0])
        _, mean, members = groups[widest]
        offsets = rows[members] - mean
        axis = offsets[squared_norms(offsets).argmax()]
        for _ in range(_POWER_STEPS):
            axis = (weights[members] * (offsets @ axis)) @ offsets
            axis /= np.abs(axis).max() or 1.0
        side = offsets @ axis > 0
        if side.all() or not side.any():
            break
        groups[widest : widest + 1] = group(members[side]), group(members[~side])
    starts = np.resize([mean for _, mean, _ in groups], (max(len(groups), k), rows.shape[1]))
    fit = sample.settle(starts, tol=_TRIAL_TOL, max_steps=_TRIAL_STEPS)
    centers, masses = fit.centers, np.maximum(fit.masses, 1e-12 * fit.masses.max())
    while len(centers) > k:
        costs = squared_gaps(centers) / (1 / masses[:, None] + 1 / masses)  # Ward's
        kept, gone = divmod(int(costs.argmin()), len(centers))
        masses[kept] += masses[gone]
        centers[kept] += masses[gone] / masses[kept] * (centers[gone] - centers[kept])
        centers, masses = np.delete(centers, gone, axis=0), np.delete(masses, gone)
    return centers


def squared_gaps(centers: Floats) -> Floats:
    """The squared distances between centres, with infinity on the diagonal."""
    norms = squared_norms(centers)
    gaps = norms[:, None] - 2 * centers @ centers.T + norms
    np.fill_diagonal(gaps, np.inf)
    return gaps


def _relocated(sample: WeightedRows, fit: Fit, count: int, rng: np.random.Generator) -> Floats:
    """Merge the ``count`` pairs that cost least, and put the spare centres in wide clusters."""
    centers, k = fit.centers.copy(), len(fit.centers)
    errors = sample.weights * squared_norms(sample.rows - centers[fit.labels])
    # Chance enters so that a failed try is not simply repeated.
    widths = np.bincount(fit.labels, errors, k) * rng.uniform(0.5, 1, k)
    wide = np.argsort(-widths, kind="stable")[:count]
    # Ward's cost; an empty cluster counts as very light.
    lightness = 1 / np.maximum(fit.masses, 1e-12 * fit.masses.max())
    costs = squared_gaps(centers) / (lightness[:, None] + lightness)
    costs[wide] = costs[:, wide] = np.inf
    partners = costs.argmin(axis=1)
    cheapest = costs[np.arange(k), partners] * rng.uniform(0.5, 1, k)
    free, waiting = np.isfinite(cheapest), [one for one in wide[::-1] if widths[one] > 0]
    for spare in np.argsort(cheapest, kind="stable"):
        kept = partners[spare]
        if not waiting:
            break
        if free[spare] and free[kept]:
            free[spare] = free[kept] = False
            share = lightness[kept] / (lightness[kept] + lightness[spare])
            centers[kept] += share * (centers[spare] - centers[kept])
            totals = np.where(fit.labels == waiting.pop(), errors, 0).cumsum()
            centers[spare] = sample.rows[totals.searchsorted(rng.random() * totals[-1])]
    return centers
