"""Where a network's spectrum turns to noise, and how many eigenvalues come before that."""

import numpy as np

from graphspec.graph.graph import Graph
from graphspec.runtime.arrays import Floats

# The noise is taken this much wider than the formula says, for chance clumps in sparse graphs,
_SLACK = 0.03
# and by this multiple of n^(-2/3), the rate at which a random matrix's extreme value scatters.
_SCATTER = 2.0
# Lanczos steps that resolve the spectrum to about a tenth.
_STEPS = 30
# A residual this short means that the steps so far span every distinct eigenvalue.
_EXHAUSTED = 1e-8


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


def estimate_counts(graph: Graph, scale: Floats, limits: Floats, seed: int) -> Floats:
    """Roughly how many eigenvalues of I - M lie below each limit, without computing them.

    A random vector has an equal share in every eigenvector, and Lanczos quadrature measures the
    share below a limit. A count c comes out within about √(2c).
    """
    n, scale = graph.n_nodes, scale[:, None]
    vector = np.random.default_rng(seed).choice([-1.0, 1.0], (n, 1)) / np.sqrt(n)
    previous = np.zeros((n, 1))
    diagonal, lengths = [], [0.0]
    for _ in range(_STEPS):
        image = scale * graph.neighbor_sum(scale * vector) - lengths[-1] * previous
        diagonal.append(np.sum(image * vector))
        image -= diagonal[-1] * vector
        lengths.append(np.sqrt(np.sum(image**2)))
        if lengths[-1] < _EXHAUSTED:
            break
        previous, vector = vector, image / lengths[-1]
    values, vectors = np.linalg.eigh(np.diag(diagonal) + np.diag(lengths[1:-1], -1))
    return n * ((1 - values < limits[:, None]) @ vectors[0] ** 2)
