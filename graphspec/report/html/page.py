"""The report: one HTML file that needs nothing else."""

import os
import re
from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.compare import Compared
from graphspec.analysis.tables import Tables
from graphspec.clustering.choice import Candidate
from graphspec.io.output import atomic_output
from graphspec.measures.agreement import adjusted_rand_index
from graphspec.measures.cuts import ClusterCuts, cluster_cuts
from graphspec.report.html.methods import in_a_sentence, methods_paragraph
from graphspec.report.html.nodes import NodeData, pack_nodes
from graphspec.report.html.render import HtmlTable, as_table, clipped, render
from graphspec.report.plots.drawing import Drawing, as_bytes, square
from graphspec.report.plots.matrices import largest_overlaps, plot_adjacency, plot_contingency
from graphspec.report.plots.network import plot_network
from graphspec.report.text_layout import number
from graphspec.report.views.analysis import AnalysisView, enrichment_columns, summary
from graphspec.report.views.base import notes_of
from graphspec.report.views.measures import eigenvalue_texts
from graphspec.report.views.partitions import ChoiceView
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.runtime.progress import reporting, stage

# Under the 10 MB at which mail servers commonly refuse an attachment.
MOST_BYTES = 9_500_000
MOST_COMPARED = 4
_TEMPLATES = files("graphspec.report.html") / "templates"

# For the layers with too many shapes to stay vectors: sharp on a fine screen, and the least.
_DPI, _LEAST_DPI = 150, 20
# A report has up to 6 networks and 14 other pictures; with its tables that leaves the nodes room.
PICTURE_BYTES, NETWORK_BYTES = 200_000, 500_000


@dataclass(frozen=True)
class Picture:
    """An SVG file as a data address, with a name to save it under and words to describe it."""

    address: str
    name: str
    description: str


@dataclass(frozen=True)
class PartitionSection:
    """What the page shows for one k."""

    k: int
    cuts: ClusterCuts
    agreement: list[tuple[str, float]]
    clusters: HtmlTable
    pictures: list[Picture]


def write_report(
    analysis: Analysis, path: str | os.PathLike[str], *, title: str | None = None
) -> None:
    """Write the analysis as one HTML page of under 10 MB, which works offline.

    Args:
        title: The page's heading; by default, "Spectral analysis".

    Raises:
        InputError: It is not the result of ``analyze``, or the path is not writable.

    >>> gs.write_report(gs.analyze(gs.load_dataset("karate")), "karate.html", title="The club")
    """
    if not isinstance(analysis, Analysis):
        text = f"this {type(analysis).__name__} has no report"
        raise InputError(Option("analysis"), text, "pass the result of analyze()")
    with atomic_output(path) as file, stage("Writing the report"), reporting(None):
        file.write(_page(analysis, title or "Spectral analysis"))


def _page(analysis: Analysis, title: str) -> bytes:
    graph, candidates = analysis.graph, analysis.choice.candidates
    tables = {each.k: Tables(graph, each.labels) for each in candidates if each.labels is not None}
    tables[analysis.k] = analysis.tables
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    content = {
        "title": title,
        "analysis": analysis,
        "summary": summary(analysis),
        "notes": notes_of(AnalysisView(analysis)),
        "methods": methods_paragraph(analysis),
        "settings": {name: repr(value) for name, value in analysis.settings.items()},
        "laplacian": in_a_sentence(analysis.spectrum.title),
        "eigenvalues": eigenvalue_texts(analysis.spectrum),
        "candidates": as_table(ChoiceView(analysis.choice).candidate_columns()),
        "views": [_section(analysis, one, tables[one.k]) for one in candidates if one.k in tables],
        "style": Markup((_TEMPLATES / "page.css").read_text(encoding="utf-8")),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        **_evidence(analysis),
        **_comparison(analysis),
    }

    def rendered(nodes: NodeData) -> bytes:
        return render("page.html.jinja", nodes=nodes, **content).encode(errors="backslashreplace")

    room = MOST_BYTES - len(rendered(NodeData("", 0, 0)))
    return rendered(pack_nodes(tables, analysis.k, room=room))


def _section(analysis: Analysis, candidate: Candidate, tables: Tables) -> PartitionSection:
    graph, labels, k = analysis.graph, tables.labels, candidate.k
    others = analysis.comparison.others[:MOST_COMPARED] if analysis.comparison else ()
    pictures = []
    if graph.in_memory:
        network = square(plot_network, graph, candidate)
        adjacency = square(plot_adjacency, graph, labels)
        pictures = [
            picture(network, f"network-k{k}", "The graph, by cluster", room=NETWORK_BYTES),
            picture(adjacency, f"adjacency-k{k}", "The adjacency matrix, by cluster"),
        ]
    return PartitionSection(
        k=k,
        cuts=cluster_cuts(graph, labels),
        agreement=[
            (other.name, adjusted_rand_index(labels, other.score.labels)) for other in others
        ],
        clusters=as_table(tables.cluster_columns()),
        pictures=pictures,
    )


def _evidence(analysis: Analysis) -> dict[str, Any]:
    """The pictures that do not change with k."""
    drawings = AnalysisView(analysis).plots()
    wanted = {
        "cuts": "RatioCut and NCut against k",
        "embedding": "The spectral embedding",
        "components": "The sizes of the components",
        "stability": "The stability of each cluster",
    }
    if analysis.components.count == 1:
        del wanted["components"]
    pictures = {
        name: picture(drawings[name], name, description)
        for name, description in wanted.items()
        if name in drawings
    }
    return {"eigengap": _inline(drawings["eigengap"]), "pictures": pictures}


def _comparison(analysis: Analysis) -> dict[str, Any]:
    if analysis.comparison is None:
        return {"comparison": None, "compared": []}
    compared = []
    for position, other in enumerate(analysis.comparison.others[:MOST_COMPARED], 1):
        description = f"The nodes that each cluster shares with {clipped(other.name)}"
        drawing = square(plot_contingency, other)
        shared = picture(drawing, f"comparison-{position}", description)
        compared.append((other, shared, as_table(enrichment_columns(other)), _counts(other)))
    return {"comparison": as_table(analysis.comparison.columns()), "compared": compared}


def _counts(other: Compared) -> HtmlTable:
    clusters, groups, counts = largest_overlaps(other)
    header = ["cluster", *(clipped(other.score.names[group]) for group in groups)]
    rows = [(str(k), *map(number, row)) for k, row in zip(clusters, counts, strict=True)]
    return HtmlTable(header, [True] * len(header), rows, other.contingency.shape[0])


def picture(drawing: Drawing, name: str, description: str, *, room: int = PICTURE_BYTES) -> Picture:
    """Draw a plot in at most about ``room`` bytes."""
    figure, dpi = drawing.figure(), _DPI
    while len(content := b64encode(as_bytes(figure, "svg", dpi=dpi))) > room and dpi > _LEAST_DPI:
        dpi = int(0.85 * dpi * (room / len(content)) ** 0.5) + 1
    return Picture(f"data:image/svg+xml;base64,{content.decode()}", f"{name}.svg", description)


def _inline(drawing: Drawing) -> Markup:
    """A plot as elements of the page, which its script can reach. It holds no user's text."""
    svg = as_bytes(drawing.figure(), "svg", dpi=_DPI).decode()
    return Markup(re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg[svg.index("<svg") :]))
