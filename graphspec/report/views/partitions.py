"""The views of a choice of k, an embedding, a clustering and a refinement."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec.analysis.tables import Tables
from graphspec.clustering.choice import KChoice, choose
from graphspec.clustering.cluster import Clustering, Embedding
from graphspec.clustering.refine.lower_cut import Refinement
from graphspec.measures.score import Score
from graphspec.report import plots
from graphspec.report.plots.drawing import Drawing, square, wide
from graphspec.report.records import Record, pick, rows
from graphspec.report.text_layout import Field, columns_table, table, which_components
from graphspec.report.views.base import Card, View
from graphspec.report.views.measures import (
    MEASURES,
    ComponentsView,
    GraphView,
    cut_lines,
    sizes_text,
)
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CANDIDATE = "k gap ratio_cut ncut"
# A gap is a difference, so it keeps fewer of the eigenvalues' digits.
_GAP_DIGITS = 2


class ChoiceView(View[KChoice]):
    """The textbook's answer is shown only on request, because it may take a solve of its own."""

    def lines(self, *, textbook: bool = False, given: bool = False) -> list[Field]:
        choice = self.result
        text = f"{'Given; the spectrum suggests ' if given else ''}{choice.k:,}. {choice.reason}"
        if textbook and choice.rule != "textbook":
            text += f" The textbook rule says {choice.textbook:,}{clustered_part(choice)}."
        return [("Choice of k", text)]

    def candidates_table(self, used: int) -> str:
        choice = self.result
        remarks = {used: "chosen" if used == choice.k else "given"}
        cells = [
            [
                one.k,
                _gap_text(one.gap, choice.accuracy),
                one.ratio_cut,
                one.ncut,
                remarks.get(one.k, ""),
            ]
            for one in choice.candidates
        ]
        return table(["k", "gap", "RatioCut", "NCut", ""], cells)

    def candidate_columns(self) -> Record:
        candidates = self.result.candidates
        return {name: [getattr(one, name) for one in candidates] for name in _CANDIDATE.split()}

    def record(self, *, textbook: bool = False) -> Record:
        choice = self.result
        record = {
            "chosen": choice.k,
            **pick(choice, "clear textbook" if textbook else "clear"),
            **pick(choice, "decided_by rule reason values_name regularization bulk_edge"),
            **pick(choice, "accuracy solved values"),
            "candidates": [pick(one, _CANDIDATE) for one in choice.candidates],
        }
        return {"k": record}

    def card(self) -> Card:
        headline = f"k = {self.result.k:,}" + ("" if self.result.clear else ", but not clearly")
        return Card(headline, [self.result.reason], tables={"Candidates": self.candidate_columns()})

    def plots(self) -> dict[str, Drawing]:
        return {"eigengap": wide(plots.spectrum.plot_eigengap, self.result)}


class EmbeddingView(View[Embedding]):
    def card(self) -> Card:
        nodes, dimensions = self.result.coordinates.shape
        headline = f"{counted(nodes, 'node')} embedded in {counted(dimensions, 'dimension')}"
        return Card(headline, facts=pick(self.result, "method values"))

    def plots(self) -> dict[str, Drawing]:
        return {"embedding": square(plots.scatter.plot_embedding, self.result)}


class ClusteringView(View[Clustering]):
    @cached_property
    def tables(self) -> Tables:
        return Tables(self.result.graph, self.result.labels, cuts=self.result.cuts)

    def lines(self) -> list[Field]:
        return [*self.opening_lines(), self.sizes_line(), *self.cut_lines()]

    def opening_lines(self) -> list[Field]:
        return [line for view in self._opening() for line in view.lines()]

    def sizes_line(self) -> Field:
        found = self.result
        return "Clusters", f"{sizes_text(found.sizes, found.unassigned)} (method: {found.method})"

    def cut_lines(self, bounds: Score | None = None) -> list[Field]:
        # `auto` refines towards another aim, so its cuts before and after would only puzzle.
        before = None if self.result.method == "auto" else self.result.unrefined
        held = self.result.graph.components.holding(self.result.labels)
        return cut_lines(self.result, bounds, before, which_components(held))

    def details(self) -> list[str]:
        return [columns_table(self.tables.cluster_columns())]

    def record(self) -> Record:
        return self.totals() | {"clusters": rows(self.tables.cluster_columns())}

    def totals(self) -> Record:
        """The record without the rows of the clusters."""
        found, before = self.result, self.result.unrefined
        partition = pick(found, "method k sizes unassigned") | pick(found.cuts, MEASURES)
        partition["before_refinement"] = before and pick(before, "ratio_cut ncut")
        opening = {key: part for view in self._opening() for key, part in view.record().items()}
        return opening | {"partition": partition}

    def card(self) -> Card:
        facts = pick(self.result, "method unassigned ratio_cut ncut")
        tables = {"Clusters": self.tables.cluster_columns()}
        return Card(counted(self.result.k, "cluster"), facts=facts, tables=tables)

    def plots(self) -> dict[str, Drawing]:
        clustering, graph = self.result, self.result.graph
        return {
            "network": square(plots.network.plot_network, graph, clustering),
            "embedding": square(_plot_embedding, clustering),
            "adjacency": square(plots.matrices.plot_adjacency, graph, clustering.labels),
            "eigengap": wide(_plot_eigengap, clustering),
            "cuts": wide(plots.cuts.plot_cuts, clustering),
            **ComponentsView(graph.components).plots(),
        }

    def _opening(self) -> list[View[Any]]:
        graph, choice = GraphView(self.result.graph), self.result.choice
        return [graph, ChoiceView(choice)] if choice else [graph]


class RefinementView(View[Refinement]):
    def plots(self) -> dict[str, Drawing]:
        return {"cuts": wide(plots.bars.plot_refinement, self.result)}


def clustered_part(choice: KChoice) -> str:
    """Which components a figure is about, if some were set aside."""
    count = choice.clustered
    return which_components(np.arange(choice.zeros) < count) if count else ""


def _gap_text(gap: float, accuracy: float) -> str:
    if gap < accuracy:
        return f"<{accuracy:.1g}"
    return f"{gap:.{_GAP_DIGITS if gap >= 10 * accuracy else 1}g}"


def _plot_eigengap(clustering: Clustering, *, ax: Axes) -> Axes:
    with clustering.made_by.spectra.working():
        choice = clustering.choice or choose(clustering.made_by)
    return plots.spectrum.plot_eigengap(choice, given=clustering.k, ax=ax)


def _plot_embedding(clustering: Clustering, *, ax: Axes) -> Axes:
    """Clusters that were found without an embedding get one for the picture."""
    graph, embedding = clustering.graph, clustering.embedding
    if embedding is None:
        embedding = clustering.embedding_at(min(max(clustering.k, 2), 3, graph.n_nodes))
    return plots.scatter.plot_embedding(embedding, clustering.labels, ax=ax)
