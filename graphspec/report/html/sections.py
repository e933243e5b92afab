"""What the page shows for one k. The switch between values of k swaps all of it."""

from dataclasses import dataclass
from functools import partial

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.at_k import AtK
from graphspec.analysis.compare import Compared
from graphspec.measures.cuts import ClusterCuts
from graphspec.report.html.data import Packed
from graphspec.report.html.pictures import HIGH, Picture, picture
from graphspec.report.html.render import HtmlTable
from graphspec.report.plots.cuts import plot_cuts
from graphspec.report.plots.matrices import plot_adjacency
from graphspec.runtime.arrays import Floats

MOST_COMPARED = 4
MOST_DISCS = 3_000
# The table of links keeps about this many, and never fewer than each cluster's heaviest few.
MOST_LINKS, FEWEST_LINKS_EACH = 10_000, 3
# Bytes, for each k.
_MAIN_TABLE, _SIDE_TABLE, _MATRIX = 150_000, 20_000, 400_000
_LOW_UP_TO = 20  # rows of the comparison's picture


@dataclass(frozen=True)
class ComparedSection:
    """One other partition beside ours."""

    other: Compared
    picture: Picture
    enriched: Packed
    counts: HtmlTable


@dataclass(frozen=True)
class Section:
    """The texts, pictures and data for one k."""

    k: int
    summary: list[str]
    methods: str
    cuts: ClusterCuts
    cuts_picture: Picture
    adjacency: Picture | None
    clusters: Packed
    links: Packed
    map: Packed
    hits: Packed | None
    comparison: HtmlTable | None
    compared: list[ComparedSection]


def section(analysis: Analysis, shown: AtK, xy: Floats | None) -> Section:
    """``xy`` holds the nodes' places in the network's picture, if they have any."""
    graph, found, k = analysis.graph, shown.clustering, shown.k
    others = shown.comparison.others[:MOST_COMPARED] if shown.comparison else ()
    adjacency = None
    if graph.in_memory:
        matrix = partial(plot_adjacency, graph, found.labels)
        adjacency = picture(
            matrix, HIGH, f"adjacency-k{k}", "The adjacency matrix, by cluster", _MATRIX
        )
    cuts = partial(plot_cuts, found, score=analysis.score)
