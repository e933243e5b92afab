"""The textbook similarity graphs, one function a kind.

Each returns the adjacency matrix and a phrase that says how it was made.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import sparse

from graphspec.points.distances import unit_rows
from graphspec.points.rows import dense
from graphspec.points.similarity.edges import (
    apply_kernel,
    full_adjacency,
    gaussian,
    kernel_weights,
    locally_scaled,
    neighbor_adjacency,
    note_negative,
    pair_adjacency,
)
from graphspec.points.similarity.recipe import Recipe
from graphspec.points.similarity.space import (
    SCALE_NEIGHBOR,
    Space,
    local_scales,
    pairs_within,
    typical_scales,
)
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

Built: TypeAlias = tuple[sparse.csr_array, str]

DEFAULT_NEIGHBORS = 10
# The default ε gives this share of the points enough neighbours; the farthest would inflate it.
EPSILON_COVERAGE = 0.99
# The least weight of a neighbour edge: the product of two of them is still not 0.
UNDERFLOW = 1e-150


def neighbor_graph(space: Space, recipe: Recipe) -> Built:
    """i and j are joined if either, or for ``mutual-knn`` each, is among the other's k nearest."""
    k = recipe.n_neighbors or min(DEFAULT_NEIGHBORS, len(space) - 1)
    found = space.neighbors(k)
    if recipe.kernel is None:
        rows = np.arange(len(space))[:, None]
        weights, how = _weigh(space, recipe, rows, found.indices, found.distances)
    else:
        weights, how = kernel_weights(recipe.kernel, space.points, found.indices), "kernel weights"
        if (weights < 0).any():
            space.notes.append(Note("Left out the neighbours of negative similarity as no edge"))
        weights = np.where(weights == 0, UNDERFLOW, weights).clip(min=0)
    mutual = recipe.kind == "mutual-knn"
    adjacency = neighbor_adjacency(found.indices, weights, mutual=mutual)
    return adjacency, f"{'mutual ' if mutual else ''}{k}-nearest-neighbour graph with {how}"


def epsilon_graph(space: Space, recipe: Recipe) -> Built:
    """i and j are joined if d ≤ ε, or if their similarity is above the threshold."""
    if recipe.threshold is not None:
        if recipe.weights not in (None, "binary"):
            raise InputError(
                Option("weights"),
                "an epsilon graph with a threshold has weights of 0 and 1",
                ("to keep the similarities, use ", Option("kind", "gaussian"), " or cosine"),
            )
        by_angle = space.metric.name == "cosine" and recipe.sigma is None
        build = kernel_graph if recipe.kernel else cosine_graph if by_angle else gaussian_graph
        adjacency, what = build(space, recipe)
        return adjacency.sign(), f"0/1 {what}"
    if recipe.kernel is not None:
        remedy = ("pass ", Option("threshold"))
        raise InputError(Option("kernel"), "an epsilon graph needs a threshold for it", remedy)
    epsilon = recipe.epsilon
    if epsilon is None:
        epsilon = float(np.quantile(typical_scales(space), EPSILON_COVERAGE))
    first, second, distances = pairs_within(space, epsilon)
    weights, how = _weigh(space, recipe, first, second, distances)
    what = f"graph of the pairs within {_stated('epsilon', epsilon, recipe.epsilon)} with {how}"
    return pair_adjacency(first, second, weights, len(space)), what


def gaussian_graph(space: Space, recipe: Recipe) -> Built:
    """w = exp(-d² / 2σ²) between all pairs."""
    sigma, stated = _sigma(space, recipe)
    what = f"Gaussian graph with {stated}"
    if not recipe.threshold:
        return _full(space, recipe, what, lambda rows: gaussian(space.distances(rows), sigma))
    radius = sigma * math.sqrt(-2 * math.log(min(recipe.threshold, 1)))
    first, second, distances = pairs_within(space, radius)
    weights = gaussian(distances, sigma)
    weights[weights <= recipe.threshold] = 0
    return pair_adjacency(first, second, weights, len(space)), what + _above(recipe)


def local_gaussian_graph(space: Space, recipe: Recipe) -> Built:
    """w = exp(-d² / σ_i σ_j) between all pairs, as Zelnik-Manor and Perona define it."""
    rank = recipe.n_neighbors or SCALE_NEIGHBOR
    scales = local_scales(space, rank)

    def weights(rows: slice | Ints) -> Floats:
        return locally_scaled(space.distances(rows), scales[rows, None], scales)

    return _full(space, recipe, f"Gaussian graph scaled by each point's neighbour {rank}", weights)


def cosine_graph(space: Space, recipe: Recipe) -> Built:
    """w = cos(x_i, x_j) where that is positive."""
    unit = unit_rows(space.points)
    # Perpendicular points must not be joined by the rounding error of their product.
    rounding = unit.shape[1] * np.finfo(np.float64).eps

    def cosines(rows: slice | Ints) -> Floats:
        products = dense(unit[rows] @ unit.T)
        return np.where(np.abs(products) > rounding, products, 0.0)

    return _full(space, recipe, "cosine similarity graph", cosines)


def kernel_graph(space: Space, recipe: Recipe) -> Built:
    """w = kernel(x_i, x_j) where that is positive."""
    kernel, points = recipe.kernel, space.points
    if kernel is None:
        text = (Option("kind", "kernel"), " needs one")
        raise InputError(Option("kernel"), text, "pass a function kernel(X, Y)")
    what = "graph of the given kernel"
    return _full(space, recipe, what, lambda rows: apply_kernel(kernel, points[rows], points))


def precomputed_graph(space: Space, recipe: Recipe) -> Built:
    """w = S_ij where that is positive."""
    what, given = "graph of the given similarities", space.points
    if isinstance(given, np.ndarray):
        return _full(space, recipe, what, lambda rows: given[rows])
    upper = sparse.triu(given, 1, format="coo")
    note_negative(space, int(np.count_nonzero(upper.data < 0)))
    kept = upper.data > (recipe.threshold or 0.0)
    adjacency = pair_adjacency(upper.row[kept], upper.col[kept], upper.data[kept], len(space))
    return adjacency, what + _above(recipe)


def _full(
    space: Space, recipe: Recipe, what: str, similarities: Callable[[slice | Ints], Floats]
) -> Built:
    return full_adjacency(space, recipe.threshold, similarities), what + _above(recipe)


def _weigh(
    space: Space, recipe: Recipe, first: Ints, second: Ints, distances: Floats
) -> tuple[Floats, str]:
    if recipe.weights == "gaussian":
        sigma, stated = _sigma(space, recipe)
        weights, how = gaussian(distances, sigma), f"Gaussian weights of {stated}"
    elif recipe.weights == "local":
        scales = local_scales(space)
        weights = locally_scaled(distances, scales[first], scales[second])
        how = "locally scaled Gaussian weights"
    else:
        return np.ones(distances.shape), "weights of 1"
    return np.maximum(weights, UNDERFLOW), how


def _sigma(space: Space, recipe: Recipe) -> tuple[float, str]:
    sigma = recipe.sigma or float(np.median(typical_scales(space)))
    return sigma, _stated("sigma", sigma, recipe.sigma)


def _stated(name: str, value: float, given: float | None) -> str:
    return f"{name} = {value:.4g}{' (chosen from the data)' if given is None else ''}"


def _above(recipe: Recipe) -> str:
    return "" if recipe.threshold is None else f", cut at a similarity of {recipe.threshold:g}"
