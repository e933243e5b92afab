"""What the page shows for one k. The switch between values of k swaps all of it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.at_k import AtK
from graphspec.analysis.compare import Compared
from graphspec.analysis.tables import Columns
from graphspec.measures.cuts import ClusterCuts
from graphspec.measures.enrichment import Enrichment
from graphspec.report.html.data import Packed, pack_table, packed
from graphspec.report.html.methods import methods_paragraph
from graphspec.report.html.pictures import HIGH, LOW, TALL, Picture, picture
from graphspec.report.html.render import HtmlTable, as_table, clipped
from graphspec.report.plots import style
from graphspec.report.plots.colors import shades_apart
from graphspec.report.plots.cuts import plot_cuts
from graphspec.report.plots.discs import cluster_map
from graphspec.report.plots.layout import heaviest_links
from graphspec.report.plots.matrices import largest_overlaps, plot_adjacency, plot_contingency
from graphspec.report.text_layout import number
from graphspec.report.views.analysis import enrichment_columns, summary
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
    return Section(
        k=k,
        summary=summary(analysis, shown),
        methods=methods_paragraph(analysis, shown),
        cuts=found.cuts,
        cuts_picture=picture(cuts, LOW, f"cuts-k{k}", "RatioCut and NCut against k"),
        adjacency=adjacency,
        clusters=pack_table(_cluster_columns(shown), _MAIN_TABLE),
        links=pack_table(_link_columns(shown), _MAIN_TABLE // 2),
        map=_map(shown, xy),
        hits=pack_table(_hit_columns(shown.enrichment), _MAIN_TABLE) if shown.enrichment else None,
        comparison=as_table(shown.comparison.columns()) if shown.comparison else None,
        compared=[_compared(other, f"{i}-k{k}") for i, other in enumerate(others, 1)],
    )


def _cluster_columns(shown: AtK) -> Columns:
    columns = shown.tables.cluster_columns()
    if shown.enrichment is None:
        return columns
    for name in ("term", "description", "count"):
        columns.pop(name, None)
    best = {"best term": np.array(shown.enrichment.titles, object), "q_value": columns["q_value"]}
    return {"cluster": columns["cluster"], **best} | columns


def _hit_columns(found: Enrichment) -> Columns:
    """Each cluster's strongest hit first, then each one's second, so that a cut spares the best."""
    rank = np.arange(len(found.clusters)) - np.searchsorted(found.clusters, found.clusters)
    columns = found.columns(np.argsort(rank, kind="stable"))
    columns["cluster"] = columns["cluster"].astype(int)
    described = ["description"] * bool(found.annotations.descriptions)
    names = ["cluster", "term", *described, "count", "term_size", "fold", "q_value", "members"]
    return {name: columns[name] for name in names}


def _link_columns(shown: AtK) -> Columns:
    found = shown.clustering
    between = found.graph.quotient(found.labels, found.k)
    links = heaviest_links(abs(between), max(MOST_LINKS // found.k, FEWEST_LINKS_EACH))
    order = np.argsort(-links.data, kind="stable")
    first, second, weights = links.row[order], links.col[order], links.data[order]
    if found.graph.signed:
        net = between[first, second] if len(first) else weights
        return {"cluster": first, "other": second, "weight": net}
    volumes = found.cuts.volumes
    by_chance = volumes[first] / found.graph.degrees.sum() * volumes[second]
    amount = {"weight": weights} if found.graph.weighted else {"edges": weights.astype(int)}
    return {"cluster": first, "other": second, **amount, "over_chance": weights / by_chance}


def _map(shown: AtK, xy: Floats | None) -> Packed:
    """Each cluster's colour, and the discs and links of the largest."""
    labels = shown.clustering.labels
    found = cluster_map(shown.clustering.graph, labels, MOST_DISCS)
    drawings = [(found.centers, found.clusters), *([] if xy is None else [(xy, labels)])]
    shades, links = shades_apart(shown.k, *drawings), found.links
    discs = np.column_stack([found.clusters, found.centers, found.radii]).round(4)
    content: dict[str, Any] = {
        "palette": [style.cluster_color(shade) for shade in range(style.SHADE_COUNT)],
        "shades": shades.tolist(),
        "discs": discs.tolist(),
        "links": np.column_stack([*links.coords, links.data / links.data.max(initial=0)])
        .round(3)
        .tolist(),
    }
    return packed(lambda _: content, 1, _MAIN_TABLE)


def _compared(other: Compared, name: str) -> ComparedSection:
    clusters, groups, counts = largest_overlaps(other)
    header = ["cluster", *(clipped(other.score.names[group], 40) for group in groups)]
    rows = [(str(k), *map(number, row)) for k, row in zip(clusters, counts, strict=True)]
    size = HIGH if len(rows) <= _LOW_UP_TO else TALL
    description = f"The nodes that each cluster shares with {clipped(other.name)}"
    return ComparedSection(
        other,
        picture(partial(plot_contingency, other), size, f"comparison-{name}", description),
        pack_table(enrichment_columns(other), _SIDE_TABLE),
        HtmlTable(header, [True] * len(header), rows, other.contingency.shape[0]),
    )
