"""Results as the text that the commands print."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from graphspec.report.text_comparison import comparison_text
from graphspec.report.text_layout import fields, listed, number, sections, table
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    import numpy as np

    from graphspec.analysis.analyze import Analysis
    from graphspec.clustering.choice import KChoice
    from graphspec.clustering.cluster import Clustering
    from graphspec.graph.components import Components
    from graphspec.graph.graph import Graph
    from graphspec.measures.score import Score
    from graphspec.points.landmarks import PointClustering
    from graphspec.spectral.multiplicity import Multiplicity
    from graphspec.spectral.spectrum import Spectrum

Field: TypeAlias = tuple[str, str]

# However tight the tolerance, a value is only known to this share of the largest eigenvalue.
_ABSOLUTE_ACCURACY = 1e-14
# A gap is a difference, so it keeps fewer of the eigenvalues' digits.
_GAP_DIGITS = 2
_TITLES = {"ratio_cut": "RatioCut", "ncut": "NCut", "central": "most central members"}
_VERDICTS = {
    "holds": "so the check holds",
    "numerically-disconnected": "so the graph is numerically-disconnected",
    "fails": "so the check fails",
}


def analysis_text(analysis: Analysis) -> str:
    """The answers, then the candidates for k, the clusters and any comparison."""
    check, clustering = analysis.multiplicity, analysis.clustering
    verdict = f"{counted(check.zero_eigenvalues, 'zero eigenvalue')}, "
    verdict += _VERDICTS[check.verdict] + ("" if check.verdict == "holds" else f". {check.reason}")
    zeros = counted(analysis.spectrum.zeros, "zero")
    following = ", ".join(eigenvalue_texts(analysis.spectrum))
    lines = [
        graph_field(analysis.graph),
        _components_field(analysis.components),
        ("Multiplicity", verdict),
        ("Spectrum", f"{analysis.spectrum.title}: {zeros}" + (following and f", then {following}")),
        _choice_field(analysis.choice, textbook=True, given=analysis.settings["k"] != "auto"),
        *_partition_fields(clustering, analysis.score),
    ]
    if found := analysis.stability:
        resamples = counted(found.resamples, "resampling")
        lines.append(("Stability", f"mean ARI {found.ari:.2f} over {resamples} of the edges"))
    return sections(
        fields(lines),
        _candidates_table(analysis.choice, clustering.k),
        columns_table(analysis.cluster_columns()),
        comparison_text(analysis.comparison) if analysis.comparison else "",
    )


def components_text(graph: Graph, components: Components, check: Multiplicity) -> str:
    verdict = ("Multiplicity", f"{check.verdict}. {check.reason}")
    return fields([graph_field(graph), _components_field(components), verdict])


def spectrum_text(graph: Graph, spectrum: Spectrum) -> str:
    residuals = [f"{value:.1g}" for value in spectrum.residuals]
    rows = zip(range(1, len(residuals) + 1), eigenvalue_texts(spectrum), residuals, strict=True)
    title = f"{spectrum.title}; the graph has {counted(spectrum.zeros, 'component')}"
    return sections(
        fields([graph_field(graph), ("Spectrum", title)]),
        table(["index", "eigenvalue", "residual"], rows, limit=None),
    )


def clustering_text(clustering: Clustering, clusters: Mapping[str, np.ndarray]) -> str:
    choice = [_choice_field(clustering.choice, textbook=False)] if clustering.choice else []
    lines = [graph_field(clustering.graph), *choice, *_partition_fields(clustering)]
    return sections(fields(lines), columns_table(clusters))


def stand_in_text(found: PointClustering) -> str:
    """The clusters of all points, with the graph and the cuts of those that stood in for them."""
    smaller = found.clustering
    choice = [_choice_field(smaller.choice, textbook=False)] if smaller.choice else []
    sizes = _sizes(found.sizes, len(found.labels) - found.sizes.sum())
    _, *cuts = _partition_fields(smaller)
    points = ("Points", f"{len(found.labels):,}")
    return fields([points, graph_field(smaller.graph), *choice, ("Clusters", sizes), *cuts])


def score_text(graph: Graph, score: Score) -> str:
    lines = [
        graph_field(graph),
        ("Clusters", _sizes(score.clusters.sizes, score.unassigned)),
        ("Cut", number(score.cut)),
        ("RatioCut", _cut("ratio_cut", score, score)),
        ("NCut", _cut("ncut", score, score)),
        ("Conductance", f"{number(score.conductance)} in the worst cluster"),
        ("Modularity", number(score.modularity)),
    ]
    names = {"cluster": score.columns()["cluster"].astype(str)}
    return sections(fields(lines), columns_table(score.columns() | names))


def graph_field(graph: Graph) -> Field:
    edges = counted(graph.n_edges, "weighted edge" if graph.weighted else "edge")
    return "Graph", f"{counted(graph.n_nodes, graph.words.node)}, {edges}"


def columns_table(columns: Mapping[str, np.ndarray]) -> str:
    """The first rows of a table. A cell that holds names lists them."""
    cells = zip(*(values.tolist() for values in columns.values()), strict=True)
    rows = ([_names(cell) if isinstance(cell, list) else cell for cell in row] for row in cells)
    return table([_TITLES.get(name, name) for name in columns], rows)


def eigenvalue_texts(spectrum: Spectrum) -> list[str]:
    """Each eigenvalue, with as many digits as its accuracy supports."""
    sizes = [abs(value) for value in spectrum.values.tolist()]
    in_units_of_weight = spectrum.laplacian in ("unnormalized", "similarity")
    floor = _ABSOLUTE_ACCURACY * (max(sizes, default=0) if in_units_of_weight else 1)

    def text(value: float) -> str:
        if value == 0:
            return "0"
        if abs(value) < floor:
            return f"<{floor:.0e}"
        error = max(spectrum.tol, floor / abs(value))
        return number(value, max(1, math.floor(1e-9 - math.log10(error))))

    return [text(value) for value in spectrum.values.tolist()]


def _components_field(components: Components) -> Field:
    if components.count == 1:
        return "Components", "1"
    return "Components", f"{components.count:,}, of sizes {listed(components.sizes)}"


def _choice_field(choice: KChoice, *, textbook: bool, given: bool = False) -> Field:
    text = f"{'Given; the spectrum suggests ' if given else ''}{choice.k:,}. {choice.reason}"
    if textbook and choice.rule != "textbook":
        text += f" The textbook rule says {choice.textbook:,}."
    return "Choice of k", text


def _partition_fields(clustering: Clustering, bounds: Score | None = None) -> list[Field]:
    sizes = _sizes(clustering.sizes, clustering.unassigned)
    # `auto` refines towards another aim, so its cuts before and after would only puzzle.
    before = None if clustering.method == "auto" else clustering.unrefined
    return [
        ("Clusters", f"{sizes} (method: {clustering.method})"),
        ("RatioCut", _cut("ratio_cut", clustering, bounds, before)),
        ("NCut", _cut("ncut", clustering, bounds, before)),
    ]


def _sizes(sizes: np.ndarray, unassigned: int) -> str:
    text = f"{len(sizes):,}, of size{'s' * (len(sizes) > 1)} {listed(sizes)}"
    return f"{text}; {counted(unassigned, 'node')} unassigned" if unassigned else text


def _cut(name: str, result: Any, bounds: Score | None, before: Any = None) -> str:
    bound = getattr(bounds, f"{name}_bound", None)
    remarks = [] if before is None else [f"{number(getattr(before, name))} before refinement"]
    remarks += [] if bound is None else [f"lower bound {number(bound)}"]
    return number(getattr(result, name)) + (f" ({', '.join(remarks)})" if remarks else "")


def _candidates_table(choice: KChoice, used: int) -> str:
    def remark(k: int) -> str:
        return "chosen" if k == choice.k == used else "given" if k == used else ""

    rows = [
        [each.k, _gap_text(each.gap, choice.accuracy), each.ratio_cut, each.ncut, remark(each.k)]
        for each in choice.candidates
    ]
    return table(["k", "gap", "RatioCut", "NCut", ""], rows)


def _gap_text(gap: float, accuracy: float) -> str:
    if gap < accuracy:
        return f"<{accuracy:.1g}"
    return f"{gap:.{_GAP_DIGITS if gap >= 10 * accuracy else 1}g}"


def _names(names: list[Any]) -> str:
    return ", ".join(map(str, names))
