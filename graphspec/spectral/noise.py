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
    others, squares = graph.n_nodes - 1, scale[:, None] ** 2
    energy = float(np.sum(squares * graph.reweighted(np.square).neighbor_sum(squares)))
    mean = -1 / others
    margin = 1 + _SLACK + _SCATTER * others ** (-2 / 3)
    variance = np.clip(((energy - 1) / others - mean**2) * margin**2, 0, 1 / 2)
    return float(1 - max(mean + 2 * np.sqrt(variance * (1 - variance)), 0))
