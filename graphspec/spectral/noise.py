"""Where a network's spectrum turns to noise."""

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.runtime.arrays import Floats

# The noise is taken this much wider than the formula says, for chance clumps in sparse graphs,
_SLACK = 0.03
# and by this multiple of n^(-2/3), the rate at which a random matrix's extreme value scatters.
_SCATTER = 2.0


def bulk_edge(graph: Graph, scale: Floats) -> float:
    """The smallest non-zero eigenvalue of I - M that a random graph like this one would have.

    M = diag(scale) W diag(scale) has 1 as its largest eigenvalue. Its trace and Frobenius norm give
    the mean and the variance v of the others, and in a sparse random graph these reach
    2 √(v (1 - v)) from their mean (the Kesten-McKay law, with 1 / v for the degree).
    """
    others, energy = graph.n_nodes - 1, squared_norm(graph, scale)
    mean, margin = -1 / others, noise_margin(others)
    variance = np.clip(((energy - 1) / others - mean**2) * margin**2, 0, 1 / 2)
    return float(1 - max(mean + 2 * np.sqrt(variance * (1 - variance)), 0))


def two_mode_bulk_edge(graph: Graph, scale: Floats, side: int) -> float:
    """The same where `side` nodes are joined to the others alone, and M's values come in ± pairs.

    Each side has its own variance, and the more they differ, the wider the noise.
    """
    rest = max(squared_norm(graph, scale) / 2 - 1, 0) * noise_margin(graph.n_nodes - 1) ** 2
    a, b = (min(rest / max(size - 1, 1), 1 / 2) for size in (side, graph.n_nodes - side))
    return float(1 - np.sqrt(a * (1 - b)) - np.sqrt(b * (1 - a)))


def semicircle_edge(energy: float, count: int) -> float:
    """The largest of `count` eigenvalues of pure noise, whose squares add up to `energy`."""
    return float(2 * noise_margin(count) * np.sqrt(max(energy, 0) / count))


def squared_norm(graph: Graph, scale: Floats) -> float:
    """The sum of the squared entries, and so eigenvalues, of diag(scale) W diag(scale)."""
    squares = scale[:, None] ** 2
    return float(np.sum(squares * graph.reweighted(np.square).neighbor_sum(squares)))


def noise_margin(count: int) -> float:
    """The factor by which chance may widen the noise in a matrix of this order."""
    return 1 + _SLACK + _SCATTER * count ** (-2 / 3)
