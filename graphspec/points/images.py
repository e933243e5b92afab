"""The graph of an image's pixels, whose clusters are its segments."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from graphspec.graph.graph import Words
from graphspec.graph.partition import UNASSIGNED
from graphspec.points.graph import SimilarityGraph
from graphspec.points.similarity.edges import gaussian, pair_adjacency
from graphspec.points.similarity.recipe import Recipe
from graphspec.runtime.arrays import Bools, Floats, Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option

# The least weight between adjacent pixels. Any less, and a speck is cheaper to cut than a region.
WEAKEST_LINK = 1e-4
_COLOR_CHANNELS = 4


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ImageGraph(SimilarityGraph):
    """The graph that joins adjacent pixels of similar colour.

    Attributes:
        shape: The image's height and width. A node's name is its pixel's number, row by row.
    """

    shape: tuple[int, int]

    words: ClassVar[Words] = replace(
        SimilarityGraph.words, source="image", graph="pixel graph", node="pixel"
    )

    @property
    def coordinates(self) -> Floats:
        """Each pixel's x and y, with the top row highest."""
        rows, columns = np.divmod(self.names, self.shape[1])
        return np.column_stack([columns, self.shape[0] - 1 - rows]).astype(np.float64)

    def to_image(self, values: ArrayLike) -> np.ndarray:
        """Lay one value for each node out as the image; -1 or NaN outside the mask.

        Raises:
            InputError: There are more or fewer values than nodes.
        """
        given = np.asarray(values)
        if given.shape != (self.n_nodes,):
            text = f"their shape is {given.shape}, for {self.n_nodes:,} pixels"
            raise InputError(Option("values"), text, "give one for each pixel of the graph")
        whole = given.dtype.kind in "biu"
        image = np.full(self.shape, UNASSIGNED if whole else np.nan)
        image.flat[self.names] = given
        return image


def image_graph(
    image: ArrayLike, *, mask: ArrayLike | None = None, sigma: float | None = None
) -> ImageGraph:
    """The graph that joins each pixel to the eight around it, the more the more they look alike.

    Args:
        image: Grey values, height × width, or colours, height × width × up to 4 channels.
        mask: True for the pixels to use.
        sigma: The width in exp(-d² / 2σ²), for the distance d between two colours. By default it is
            the mean of d over all adjacent pixels, so the units do not matter.

    Returns:
        A Graph with a node for each pixel. Its `to_image` lays labels out as the image.

    Raises:
        InputError: The array is no image, a value is missing, or the mask has another shape.

    >>> graph = gs.image_graph([[0, 0, 0, 9, 9], [0, 0, 0, 9, 9]], sigma=1)
    >>> graph.to_image(gs.cluster(graph, 2).labels).tolist()
    [[0, 0, 0, 1, 1], [0, 0, 0, 1, 1]]
    """
    Recipe("gaussian", sigma=sigma).checked()
    colors, used = _checked(image, mask)
    first, second = _adjacent(used)
    unit = np.abs(colors).max() or 1.0
    distances = np.linalg.norm((colors[first] - colors[second]) / unit, axis=1)
    width = sigma / unit if sigma else distances.mean() if distances.any() else 1.0
    weights = np.maximum(gaussian(distances, width), WEAKEST_LINK)
    adjacency = pair_adjacency(first, second, weights, len(colors))
    note = Note(f"Joined adjacent pixels, with Gaussian weights of sigma = {width * unit:.4g}")
    height, across = used.shape
    return ImageGraph(adjacency, np.flatnonzero(used), notes=(note,), shape=(height, across))


def _checked(image: ArrayLike, mask: ArrayLike | None) -> tuple[Floats, Bools]:
    """One row of channels for each pixel that is used, and which those are."""
    array = np.asarray(image)
    is_color = array.ndim == 3 and array.shape[2] <= _COLOR_CHANNELS
    if array.dtype.kind not in "biuf" or not (array.ndim == 2 or is_color) or not array.size:
        text = f"{array.dtype} of shape {array.shape} is not an image"
        raise InputError("image", text, "pass numbers, height × width or height × width × channels")
    used = np.ones(array.shape[:2], dtype=bool) if mask is None else np.asarray(mask, dtype=bool)
    if used.shape != array.shape[:2] or not used.any():
        text = f"it must have the shape {array.shape[:2]} and mark some pixel"
        raise InputError(Option("mask"), text, "pass True for the pixels to use")
    colors = np.atleast_3d(array)[used].astype(np.float64)
    if not (finite := np.isfinite(colors).all(axis=1)).all():
        row, column = np.argwhere(used)[np.argmin(finite)]
        remedy = ("fill it in, or leave it out with ", Option("mask"))
        raise InputError(f"image: pixel ({row}, {column})", "it is missing or infinite", remedy)
    return colors, used


def _adjacent(used: Bools) -> tuple[Ints, Ints]:
    """Each pair of used pixels that share a side or a corner, by their numbers among the used."""
    height, width = used.shape
    numbers = np.full((height + 1, width + 2), -1, dtype=np.int64)
    own = numbers[:-1, 1:-1]
    own[used] = np.arange(np.count_nonzero(used))
    steps = (0, 1), (1, -1), (1, 0), (1, 1)
    others = np.array([numbers[down:, 1 + right :][:height, :width][used] for down, right in steps])
    return np.nonzero(others >= 0)[1], others[others >= 0]
