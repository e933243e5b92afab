"""The parts of an analysis that change with the number of clusters."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from graphspec.analysis.compare import Comparison, compare_again
from graphspec.analysis.tables import Tables
from graphspec.clustering.cluster import Clustering
from graphspec.measures.enrichment import Enrichment, enrichment

if TYPE_CHECKING:
    from graphspec.analysis.analyze import Analysis


@dataclass(frozen=True, eq=False)
class AtK:
    """One partition with its tables and its comparison."""

    clustering: Clustering
    tables: Tables
    comparison: Comparison | None

    @staticmethod
    def of(analysis: Analysis, k: int) -> AtK:
        """What `analyze` gives for this k, but for the stability, which takes new runs."""
        if k == analysis.k:
            return AtK(analysis.clustering, analysis.tables, analysis.comparison)
        graph, found = analysis.graph, replace(analysis.clustering.at(k), choice=analysis.choice)
        named = analysis.enrichment and enrichment(graph, found, analysis.enrichment.annotations)
        comparison = analysis.comparison and compare_again(graph, analysis.comparison, found)
        return AtK(found, Tables(graph, found.labels, None, found.cuts, named), comparison)

    @property
    def k(self) -> int:
        """The number of clusters."""
        return self.clustering.k

    @property
    def enrichment(self) -> Enrichment | None:
        """The clusters' terms, if there are annotations."""
        return self.tables.enrichment
