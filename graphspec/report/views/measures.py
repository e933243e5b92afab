"""The views of a graph, and of what is measured on it: components, spectrum and cuts."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from graphspec.report import plots
from graphspec.report.plots.drawing import Drawing, square, wide
from graphspec.report.records import Record, pick, rows
from graphspec.report.text_layout import Field, columns_table, listed, number, table
from graphspec.report.views.base import Card, View
from graphspec.runtime.messages import counted

# The results are only named, so that showing a graph imports no solver. Ruff misses the names
# that stand only in a class's brackets.
if TYPE_CHECKING:
    from graphspec.analysis.tables import Columns
    from graphspec.graph.components import Components  # noqa: F401
    from graphspec.graph.graph import Graph  # noqa: F401
    from graphspec.measures.score import Score
    from graphspec.spectral.multiplicity import Multiplicity  # noqa: F401
    from graphspec.spectral.spectrum import Fiedler, Spectrum  # noqa: F401

MEASURES = "cut ratio_cut ncut conductance modularity"
BOUNDS = "ratio_cut_bound ncut_bound"
# However tight the tolerance, a value is only known to this share of the largest eigenvalue.
_ABSOLUTE_ACCURACY = 1e-14


class GraphView(View["Graph"]):
    def lines(self) -> list[Field]:
        graph = self.result
        edges = counted(graph.n_edges, "weighted edge" if graph.weighted else "edge")
        kind = "; " + ", ".join(graph.kind) if graph.kind else ""
        return [("Graph", f"{counted(graph.n_nodes, graph.words.node)}, {edges}{kind}")]

    def record(self) -> Record:
        graph = self.result
        counts = {"nodes": graph.n_nodes, "edges": graph.n_edges}
        return {"graph": counts | {"weighted": graph.weighted, "kind": list(graph.kind)}}

    def card(self) -> Card:
        names = ", ".join(self.result.attributes)
        return Card(": ".join(self.lines()[0]), facts={"attributes": names or None})

    def plots(self) -> dict[str, Drawing]:
        return {
            "network": square(plots.network.plot_network, self.result),
            "adjacency": square(plots.matrices.plot_adjacency, self.result),
            **ComponentsView(self.result.components).plots(),
        }


class ComponentsView(View["Components"]):
    def lines(self) -> list[Field]:
        count, sizes = self.result.count, self.result.sizes
        return [("Components", "1" if count == 1 else f"{count:,}, of sizes {listed(sizes)}")]

    def record(self) -> Record:
        return {"components": pick(self.result, "count sizes")}

    def plots(self) -> dict[str, Drawing]:
        return {"components": wide(plots.bars.plot_components, self.result)}


class MultiplicityView(View["Multiplicity"]):
    def lines(self) -> list[Field]:
        return [("Multiplicity", f"{self.result.verdict}. {self.result.reason}")]

    def record(self) -> Record:
        evidence = "zero_eigenvalues verdict method threshold smallest_nonzero reason"
        return {"multiplicity": pick(self.result, evidence)}

    def card(self) -> Card:
        return Card(f"Multiplicity of eigenvalue 0: {self.result.verdict}", [self.result.reason])

    def plots(self) -> dict[str, Drawing]:
        return {"spectrum": wide(plots.spectrum.plot_multiplicity, self.result)}


class SpectrumView(View["Spectrum"]):
    def lines(self) -> list[Field]:
        zeros = counted(self.result.zeros, "zero eigenvalue")
        return [("Spectrum", f"{self.result.title}; the graph has {zeros}")]

    def details(self) -> list[str]:
        pairs = zip(eigenvalue_texts(self.result), self.result.residuals, strict=True)
        cells = [(index, text, f"{error:.1g}") for index, (text, error) in enumerate(pairs, 1)]
        return [table(["index", "eigenvalue", "residual"], cells, limit=None)]

    def record(self) -> Record:
        return {"spectrum": pick(self.result, "laplacian zeros tol values residuals")}

    def card(self) -> Card:
        facts = {"zeros": self.result.zeros, "eigenvalues": eigenvalue_texts(self.result)}
        return Card(self.result.title, facts=facts)

    def plots(self) -> dict[str, Drawing]:
        return {"spectrum": wide(plots.spectrum.plot_spectrum, self.result)}


class FiedlerView(View["Fiedler"]):
    def plots(self) -> dict[str, Drawing]:
        return {"embedding": wide(plots.spectrum.plot_fiedler, self.result)}


class ScoreView(View["Score"]):
    def lines(self) -> list[Field]:
        score = self.result
        return [
            ("Clusters", sizes_text(score.clusters.sizes, score.unassigned)),
            ("Cut", number(score.cut)),
            *cut_lines(score, score),
            ("Conductance", f"{number(score.conductance)} in the worst cluster"),
            ("Modularity", number(score.modularity)),
        ]

    def details(self) -> list[str]:
        return [columns_table(self._columns_with_text_names())]

    def record(self) -> Record:
        score = self.result
        partition = pick(score, "k unassigned") | pick(score.clusters, "sizes")
        partition |= pick(score, f"{MEASURES} {BOUNDS}")
        return {"partition": partition, "clusters": rows(score.columns())}

    def card(self) -> Card:
        score, tables = self.result, {"Clusters": self._columns_with_text_names()}
        facts = pick(score, "cut") | dict(cut_lines(score, score))
        facts |= pick(score, "modularity unassigned")
        return Card(f"Cuts of {counted(score.k, 'cluster')}", facts=facts, tables=tables)

    def plots(self) -> dict[str, Drawing]:
        return {"conductance": wide(plots.bars.plot_conductance, self.result)}

    def _columns_with_text_names(self) -> Columns:
        names = np.array([str(name) for name in self.result.names], dtype=object)
        return self.result.columns() | {"cluster": names}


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


def sizes_text(sizes: np.ndarray, unassigned: int) -> str:
    text = f"{len(sizes):,}, of size{'s' * (len(sizes) > 1)} {listed(sizes)}"
    return f"{text}; {counted(unassigned, 'node')} unassigned" if unassigned else text


def cut_lines(
    cuts: object, bounds: Score | None, before: object = None, part: str = ""
) -> list[Field]:
    """`part` says which components the bounds are about."""

    def text(name: str) -> str:
        bound = getattr(bounds, f"{name}_bound", None)
        remarks = [] if before is None else [f"{number(getattr(before, name))} before refinement"]
        remarks += [] if bound is None else [f"lower bound {number(bound)}{part}"]
        return number(getattr(cuts, name)) + (f" ({', '.join(remarks)})" if remarks else "")

    return [("RatioCut", text("ratio_cut")), ("NCut", text("ncut"))]
