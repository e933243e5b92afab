"""The report: one HTML file that needs nothing else."""

import os
from base64 import b64encode
from hashlib import sha256
from importlib.resources import files
from typing import Any

from markupsafe import Markup

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.at_k import AtK
from graphspec.graph.graph import Graph
from graphspec.io.output import atomic_output
from graphspec.report.html.data import MOST_ATTRIBUTES, NodeData, Packed, pack_edges
from graphspec.report.html.methods import in_a_sentence
from graphspec.report.html.pictures import HIGH, LOW, inline, picture
from graphspec.report.html.render import as_table, render
from graphspec.report.html.sections import section
from graphspec.report.plots.layout import network_layout
from graphspec.report.plots.network import LAID_OUT_UP_TO
from graphspec.report.plots.scatter import in_the_plane
from graphspec.report.views.analysis import AnalysisView
from graphspec.report.views.base import notes_of
from graphspec.report.views.measures import eigenvalue_texts
from graphspec.report.views.partitions import ChoiceView, clustered_part
from graphspec.runtime.arrays import Floats
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option
from graphspec.runtime.progress import reporting, stage

# Under the 10 MB at which mail servers commonly refuse an attachment.
MOST_BYTES = 9_500_000
# Of the room that the rest leaves, the nodes may take this share, and the edges what is left.
NODES_SHARE = 0.75
# With more nodes than this, a drawing of them all is a hairball at first sight.
MAP_FIRST_ABOVE = 5_000
_TEMPLATES = files("graphspec.report.html") / "templates"
_SCRIPTS = ("helpers", "table", "model", "canvas", "network", "details", "nodes", "page")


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
    graph, xy = analysis.graph, _places(analysis.graph)
    made = [each.k for each in analysis.choice.candidates if each.labels is not None]
    shown = {k: AtK.of(analysis, k) for k in sorted({analysis.k, *made})}
    script = "\n".join(['"use strict";', *(_template(f"{name}.js") for name in _SCRIPTS)])
    is_large = graph.coordinates is None and graph.n_nodes > MAP_FIRST_ABOVE
    content = {
        "title": title,
        "analysis": analysis,
        "notes": notes_of(AnalysisView(analysis)),
        "settings": {name: repr(value) for name, value in analysis.settings.items()},
        "laplacian": in_a_sentence(analysis.spectrum.title),
        "eigenvalues": eigenvalue_texts(analysis.spectrum),
        "candidates": as_table(ChoiceView(analysis.choice).candidate_columns()),
        "textbook_part": clustered_part(analysis.choice),
        "views": [section(analysis, one, xy) for one in shown.values()],
        "first_drawing": "map" if xy is None or is_large else "nodes",
        "most_attributes": MOST_ATTRIBUTES,
        "style": Markup(_template("page.css")),
        "script": Markup(script),
        "script_hash": b64encode(sha256(script.encode()).digest()).decode(),
        **_evidence(analysis),
    }

    def rendered(nodes: Packed, edges: Packed) -> bytes:
        page = render("page.html.jinja", nodes=nodes, edges=edges, **content)
        return page.encode(errors="backslashreplace")

    room = MOST_BYTES - len(rendered(Packed(), Packed()))
    nests = graph.in_memory and not graph.signed
    finer = {k: one.clustering.finer() if nests else [] for k, one in shown.items()}
    data = NodeData({k: one.tables for k, one in shown.items()}, analysis.k, finer, xy)
    nodes, edges = data.pack(int(NODES_SHARE * room)), Packed()
    if graph.in_memory:
        edges = pack_edges(graph, data.rows(nodes.rows), room - len(nodes.text))
    return rendered(nodes, edges)


def _template(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


def _places(graph: Graph) -> Floats | None:
    """Where the nodes are drawn; None if they are shown only inside the clusters' discs."""
    if graph.coordinates is not None:
        return in_the_plane(graph.coordinates, "")[0]
    return network_layout(graph) if graph.in_memory and graph.n_nodes <= LAID_OUT_UP_TO else None


def _evidence(analysis: Analysis) -> dict[str, Any]:
    """The pictures that do not change with k."""
    drawings = AnalysisView(analysis).plots()
    wanted = {
        "spectrum": (HIGH, "The Laplacian's first eigenvalues"),
        "embedding": (HIGH, "The spectral embedding"),
        "components": (LOW, "The sizes of the components"),
        "stability": (LOW, "The stability of each cluster"),
    }
    if analysis.components.count == 1:
        del wanted["components"]
    if analysis.clustering.embedding is None:
        del wanted["embedding"]
    pictures = {
        name: picture(drawings[name].panel, size, name, description)
        for name, (size, description) in wanted.items()
        if name in drawings
    }
    return {"eigengap": inline(drawings["eigengap"].panel, LOW), "pictures": pictures}
