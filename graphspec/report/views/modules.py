"""The views of clusters that annotations have named."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from graphspec.analysis.tables import Tables
from graphspec.measures.enrichment import FALSE_DISCOVERY_RATE, Enrichment
from graphspec.report import plots
from graphspec.report.plots.drawing import SQUARE_WITH_KEY, Drawing, square
from graphspec.report.records import Record, pick, rows
from graphspec.report.text_layout import MAX_ROWS, Field, columns_table
from graphspec.report.views.base import View
from graphspec.report.views.partitions import ClusteringView
from graphspec.runtime.arrays import object_array
from graphspec.runtime.messages import Note, counted


class EnrichmentView(View[Enrichment]):
    def sentence(self) -> str:
        found = self.result
        named, k = len(np.unique(found.clusters)), found.partition.k
        level = f"at q ≤ {FALSE_DISCOVERY_RATE}"
        if not named:
            return f"No term is enriched in any cluster {level}."
        hits = counted(len(found.terms), "hit")
        return f"An enriched term names {named:,} of {counted(k, 'cluster')}: {hits} {level}."

    def lines(self) -> list[Field]:
        return [("Terms", self.sentence().replace("≤", "<="))]

    def record(self) -> Record:
        hits = rows(self.result.columns())
        return {"enrichment": pick(self.result, "tests background") | {"hits": hits}}


@dataclass(frozen=True)
class ModulesView(ClusteringView):
    """A clustering with its enrichment."""

    enrichment: Enrichment

    @cached_property
    def tables(self) -> Tables:
        found = self.result
        return Tables(found.graph, found.labels, cuts=found.cuts, enrichment=self.enrichment)

    def lines(self) -> list[Field]:
        return [*super().lines(), *EnrichmentView(self.enrichment).lines()]

    def details(self) -> list[str]:
        return [clusters_table(self.tables)]

    def record(self) -> Record:
        return super().record() | EnrichmentView(self.enrichment).record()

    def plots(self) -> dict[str, Drawing]:
        return super().plots() | {"network": network_drawing(self.tables)}

    def notes(self) -> tuple[Note, ...]:
        return (*self.result.notes, *self.enrichment.notes)


def clusters_table(tables: Tables, limit: int = MAX_ROWS) -> str:
    """The first clusters. On a line there is room for a best term or for members, not for both."""
    columns = tables.cluster_columns()
    if tables.enrichment:
        for name in ("volume", "cut", "central", "term", "description"):
            columns.pop(name, None)
        columns["q_value"] = object_array(
            [f"{q:.1g}" * (q == q) for q in columns["q_value"].tolist()]
        )
        columns["best term"] = object_array(tables.enrichment.titles)
    return columns_table(columns, limit)


def network_drawing(tables: Tables) -> Drawing:
    """The network by cluster, each with its best term if it has one."""
    titles = tables.enrichment.titles if tables.enrichment else None
    drawing = square(plots.network.plot_network, tables.graph, tables, titles=titles)
    return replace(drawing, size=SQUARE_WITH_KEY) if any(titles or ()) else drawing
