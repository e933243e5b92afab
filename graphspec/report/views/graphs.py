"""The views of a graph, its components and its spectrum."""

import math

from graphspec.graph.components import Components
from graphspec.graph.graph import Graph
from graphspec.report import plots
from graphspec.report.plots.drawing import Drawing, square, wide
from graphspec.report.records import Record, pick
from graphspec.report.text_layout import (
    Field,
    listed,
    number,
    table,
)
from graphspec.report.views.base import Card, View
from graphspec.runtime.messages import counted
from graphspec.spectral.multiplicity import Multiplicity
from graphspec.spectral.spectrum import Fiedler, Spectrum

# However tight the tolerance, a value is only known to this share of the largest eigenvalue.
_ABSOLUTE_ACCURACY = 1e-14


class GraphView(View[Graph]):
    def lines(self) -> list[Field]:
        graph = self.result
        edges = counted(graph.n_edges, "weighted edge" if graph.weighted else "edge")
        return [("Graph", f"{counted(graph.n_nodes, graph.words.node)}, {edges}")]

    def record(self) -> Record:
        graph = self.result
        counts = {"nodes": graph.n_nodes, "edges": graph.n_edges}
        return {"graph": counts | {"weighted": graph.weighted}}

    def card(self) -> Card:
        names = ", ".join(self.result.attributes)
        return Card(": ".join(self.lines()[0]), facts={"attributes": names or None})

    def plots(self) -> dict[str, Drawing]:
        return {
            "network": square(plots.network.plot_network, self.result),
            "adjacency": square(plots.matrices.plot_adjacency, self.result),
            **ComponentsView(self.result.components).plots(),
        }


class ComponentsView(View[Components]):
    def lines(self) -> list[Field]:
        count, sizes = self.result.count, self.result.sizes
        return [("Components", "1" if count == 1 else f"{count:,}, of sizes {listed(sizes)}")]

    def record(self) -> Record:
        return {"components": pick(self.result, "count sizes")}

    def plots(self) -> dict[str, Drawing]:
        return {"components": wide(plots.bars.plot_components, self.result)}


class MultiplicityView(View[Multiplicity]):
    def lines(self) -> list[Field]:
        return [("Multiplicity", f"{self.result.verdict}. {self.result.reason}")]

    def record(self) -> Record:
        evidence = "zero_eigenvalues verdict method threshold smallest_nonzero reason"
        return {"multiplicity": pick(self.result, evidence)}

    def card(self) -> Card:
        return Card(f"Multiplicity of eigenvalue 0: {self.result.verdict}", [self.result.reason])

    def plots(self) -> dict[str, Drawing]:
        return {"spectrum": wide(plots.spectrum.plot_multiplicity, self.result)}


class SpectrumView(View[Spectrum]):
    def lines(self) -> list[Field]:
        components = counted(self.result.zeros, "component")
        return [("Spectrum", f"{self.result.title}; the graph has {components}")]

    def details(self) -> list[str]:
        pairs = zip(eigenvalue_texts(self.result), self.result.residuals, strict=True)
        cells = [(index, text, f"{error:.1g}") for index, (text, error) in enumerate(pairs, 1)]
        return [table(["index", "eigenvalue", "residual"], cells, limit=None)]

    def record(self) -> Record:
        return {"spectrum": pick(self.result, "laplacian zeros tol values residuals")}

    def card(self) -> Card:
        facts = {"components": self.result.zeros, "eigenvalues": eigenvalue_texts(self.result)}
        return Card(self.result.title, facts=facts)

    def plots(self) -> dict[str, Drawing]:
        return {"spectrum": wide(plots.spectrum.plot_spectrum, self.result)}


class FiedlerView(View[Fiedler]):
    def plots(self) -> dict[str, Drawing]:
        return {"embedding": wide(plots.spectrum.plot_fiedler, self.result)}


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
