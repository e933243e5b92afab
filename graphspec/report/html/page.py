"""The report: one HTML file that needs nothing else."""

from __future__ import annotations

import os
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
from graphspec.report.html.pictures import NETWORK_BYTES, Picture, inline, picture
from graphspec.report.html.render import clipped, render
from graphspec.report.html.tables import Table, as_table, candidate_columns, enrichment_columns
from graphspec.report.plots.adjacency import plot_adjacency
from graphspec.report.plots.catalog import drawings_of
from graphspec.report.plots.contingency import largest_overlaps, plot_contingency
from graphspec.report.plots.drawing import square
from graphspec.report.plots.network import plot_network
from graphspec.report.summary import summary
from graphspec.report.text import eigenvalue_texts
from graphspec.report.text_layout import number
from graphspec.runtime.errors import InputError
from graphspec.runtime.progress import reporting, stage

# Under the 10 MB at which mail servers commonly refuse an attachment.
MOST_BYTES = 9_500_000
MOST_COMPARED = 4
_TEMPLATES = files("graphspec.report.html") / "templates"


@dataclass(frozen=True)
class View:
    """What the page shows for one k."""

    k: int
    cuts: ClusterCuts
    agreement: list[tuple[str, float]]
    clusters: Table
    pictures: list[Picture]


def write_report(
    analysis: Analysis, path: str | os.PathLike[str], *, title: str | None = None
) -> None:
    """Write the analysis as one HTML page of under 10 MB, which works offline."""
    if not isinstance(analysis, Analysis):
        raise InputError(
            "analysis",
            f"this {type(analysis).__name__} has no report",
            "pass the result of analyze()",
        )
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
        "methods": methods_paragraph(analysis),
        "settings": {name: repr(value) for name, value in analysis.settings.items()},
        "laplacian": in_a_sentence(analysis.spectrum.title),
        "eigenvalues": eigenvalue_texts(analysis.spectrum),
        "candidates": as_table(candidate_columns(analysis.choice)),
        "views": [_view(analysis, each, tables[each.k]) for each in candidates if each.k in tables],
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


def _view(analysis: Analysis, candidate: Candidate, tables: Tables) -> View:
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
    return View(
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
    drawings = drawings_of(analysis)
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
    return {"eigengap": inline(drawings["eigengap"]), "pictures": pictures}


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


def _counts(other: Compared) -> Table:
    clusters, groups, counts = largest_overlaps(other)
    header = ["cluster", *(clipped(other.score.names[group]) for group in groups)]
    rows = [(str(k), *map(number, row)) for k, row in zip(clusters, counts, strict=True)]
    return Table(header, [True] * len(header), rows, other.contingency.shape[0])
