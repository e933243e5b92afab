"""Lloyd's iteration for k-means: by NumPy on few rows, by a threaded kernel on many."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.kernels import kernel
from graphspec.runtime.threads import parallel_map, row_chunks

# The row-to-centre products of one panel, and its rows, stay in the second-level cache.
_PANEL_BYTES = 2**19
# The kernel's vectorised loop runs along a panel's rows, so it needs a fair number of them.
_MIN_PANEL_ROWS = 128
# A thread's task is this many panels, or more: handing over fewer costs more than it saves.
_PANELS_A_TASK = 2
_MAX_TASKS = 16


@dataclass(frozen=True, eq=False)
class Fit:
    """Each row's cluster; each cluster's mean and summed weight; and Σ w ‖row - its mean‖²."""

    labels: Ints
    centers: Floats
    masses: Floats
    inertia: float


@dataclass(frozen=True, eq=False)
class WeightedRows:
    """Rows around the origin, since distances come from ‖x‖² - 2 x·c + ‖c‖².

    ``total`` is Σ w ‖x‖², and ``compiled`` says whether the work is worth starting numba.
    """

    rows: Floats
    weights: Floats
    total: float
    compiled: bool

    def settle(self, centers: Floats, *, tol: float, max_steps: int) -> Fit:
        """Move each centre to the mean of its nearest rows, until a step gains under ``tol``."""
        assign = self._assign_compiled if self.compiled else self._assign
        for _ in range(max_steps):
            labels, totals = assign(centers)
            sums, masses = totals[:, :-1], totals[:, -1]
            means = np.divide(sums, masses[:, None], out=centers.copy(), where=masses[:, None] > 0)
            gain = masses @ squared_norms(means - centers)
            inertia = max(self.total - float(np.vdot(sums, means)), 0.0)
            centers = means
            if gain <= tol * inertia:
                break
        return Fit(labels, centers, masses, inertia)

    @cached_property
    def _loads(self) -> Floats:
        return np.column_stack([self.rows * self.weights[:, None], self.weights])

    def _assign(self, centers: Floats) -> tuple[Ints, Floats]:
        """Each row's nearest centre, and for each centre Σ w x followed by Σ w."""
        nearness = self.rows @ centers.T
        nearness -= squared_norms(centers) / 2
        labels = nearness.argmax(axis=1)
        return labels, np.eye(len(centers)).take(labels, axis=0).T @ self._loads

    def _assign_compiled(self, centers: Floats) -> tuple[Ints, Floats]:
        (k, dimensions), dtype = centers.shape, self.rows.dtype
        directions, offsets = centers.astype(dtype), (squared_norms(centers) / 2).astype(dtype)
        labels = np.empty(len(self.rows), dtype=np.int32)
        height = max(_PANEL_BYTES // ((k + dimensions + 4) * dtype.itemsize), _MIN_PANEL_ROWS)
        panels = row_chunks(len(labels), height)

        def assign(task: slice) -> Floats:
            totals, best = np.zeros((k, dimensions + 1)), np.empty(height, dtype)
            room = np.empty(k * height, dtype)
            for panel in panels[task]:
                rows = self.rows[panel]
                products = np.matmul(directions, rows.T, out=room[: k * len(rows)].reshape(k, -1))
                _assign_panel(
                    products, offsets, rows, self.weights[panel], best, labels[panel], totals
                )
            return totals

        tasks = row_chunks(len(panels), max(_PANELS_A_TASK, -(-len(panels) // _MAX_TASKS)))
        return labels, np.add.reduce(parallel_map(assign, tasks))


def squared_norms(rows: Floats) -> Floats:
    """‖x‖² for each row x."""
    return np.einsum("ij,ij->i", rows, rows)


@kernel(always=True)
def _assign_panel(
    products: Floats,
    offsets: Floats,
    rows: Floats,
    weights: Floats,
    best: Floats,
    labels: Ints,
    totals: Floats,
) -> None:
    """``products`` is centres × rows, so the search for the best centre is vectorised over rows."""
    height, dimensions = rows.shape
    for row in range(height):
        best[row], labels[row] = -np.inf, 0
    for center in range(len(offsets)):
        offset = offsets[center]
        for row in range(height):
            nearness = products[center, row] - offset
            held, label = best[row], labels[row]
            best[row] = nearness if nearness > held else held
            labels[row] = np.int32(center) if nearness > held else label
    for row in range(height):
        label, weight = labels[row], weights[row]
        for column in range(dimensions):
            totals[label, column] += weight * rows[row, column]
        totals[label, dimensions] += weight
