"""Results as Jupyter shows them: a few facts, the first rows of their tables, and their notes."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.compare import Comparison
from graphspec.analysis.stability import Stability
from graphspec.analysis.tables import cluster_columns
from graphspec.clustering.choice import KChoice
from graphspec.clustering.cluster import Clustering, Embedding
from graphspec.graph.graph import Graph
from graphspec.measures.score import Score
from graphspec.points.dbscan.density import DensityClustering
from graphspec.points.landmarks import PointClustering
from graphspec.report.html.render import render
from graphspec.report.html.tables import TITLES, as_table, candidate_columns, enrichment_columns
from graphspec.report.summary import summary
from graphspec.report.text import eigenvalue_texts, graph_field
from graphspec.report.text_layout import listed, number
from graphspec.runtime.messages import counted
from graphspec.spectral.multiplicity import Multiplicity
from graphspec.spectral.spectrum import Spectrum

ROWS = 20


@dataclass(frozen=True)
class Card:
    """A headline, sentences, named values, and tables as columns under their captions."""

    headline: str
    sentences: list[str] = field(default_factory=list)
    facts: dict[str, Any] = field(default_factory=dict)
    tables: dict[str, Any] = field(default_factory=dict)


def as_html(result: Any) -> str:
    """A fragment without scripts or colours, so that it suits any notebook and theme."""
    card = _card(result)
    return render(
        "notebook.html.jinja",
        card=card,
        facts={TITLES.get(name, name): _fact(value) for name, value in card.facts.items()},
        tables={caption: as_table(columns, ROWS) for caption, columns in card.tables.items()},
        notes=getattr(result, "notes", ()),
    )


def _card(result: Any) -> Card:
    match result:
        case Analysis():
            tables: dict[str, Any] = {"Candidates for k": candidate_columns(result.choice)}
            tables |= {"Clusters": result.cluster_columns()}
            tables |= _comparison_tables(result.comparison) if result.comparison else {}
            return Card("Spectral analysis", summary(result), tables=tables)
        case Graph():
            attributes = {"attributes": ", ".join(result.attributes)} if result.attributes else {}
            return Card(f"Graph: {graph_field(result)[1]}", facts=attributes)
        case Clustering():
            facts = _values(result, "method", "unassigned", "ratio_cut", "ncut")
            clusters = {"Clusters": cluster_columns(result.graph, result.labels)}
            return Card(counted(result.k, "cluster"), facts=facts, tables=clusters)
        case PointClustering():
            facts = _values(result, "sizes", "ratio_cut", "ncut")
            return Card(counted(result.k, "cluster"), facts=facts)
        case DensityClustering():
            roles = {role: getattr(result, role).sum() for role in ("core", "border", "noise")}
            facts = _values(result, "sizes", "eps", "min_points", "ratio_cut", "ncut") | roles
            return Card(f"DBSCAN: {counted(result.k, 'cluster')}", facts=facts)
        case KChoice():
            headline = f"k = {result.k:,}" + ("" if result.clear else ", but not clearly")
            return Card(headline, [result.reason], tables={"Candidates": candidate_columns(result)})
        case Spectrum():
            facts = {"components": result.zeros, "eigenvalues": eigenvalue_texts(result)}
            return Card(result.title, facts=facts)
        case Multiplicity():
            return Card(f"Multiplicity of eigenvalue 0: {result.verdict}", [result.reason])
        case Embedding():
            nodes, dimensions = result.coordinates.shape
            headline = f"{counted(nodes, 'node')} embedded in {counted(dimensions, 'dimension')}"
            return Card(headline, facts=_values(result, "method", "values"))
        case Score():
            return _score_card(result)
        case Comparison():
            return Card("Comparison", tables=_comparison_tables(result))
        case Stability():
            facts = {"mean ARI": f"{result.ari:.3f}", "lowest ARI": f"{result.aris.min():.3f}"}
            columns = {"cluster": np.arange(len(result.clusters)), "stability": result.clusters}
            headline = f"Stability over {counted(result.resamples, 'resampling')} of the edges"
            return Card(headline, facts=facts, tables={"Clusters": columns})
    names = [each.name for each in fields(result) if each.repr and each.name != "notes"]
    return Card(type(result).__name__, facts=_values(result, *names))


def _score_card(score: Score) -> Card:
    facts = _values(score, "cut", "ratio_cut", "ncut", "modularity", "unassigned")
    for name, bound in (("ratio_cut", score.ratio_cut_bound), ("ncut", score.ncut_bound)):
        if bound is not None:
            facts[name] = f"{number(facts[name])} (lower bound {number(bound)})"
    columns = score.columns() | {"cluster": [str(name) for name in score.names]}
    return Card(f"Cuts of {counted(score.k, 'cluster')}", facts=facts, tables={"Clusters": columns})


def _comparison_tables(comparison: Comparison) -> dict[str, Any]:
    enriched = {
        f"Enriched values of {other.name}": enrichment_columns(other)
        for other in comparison.others
        if other.enrichment
    }
    return {"Partitions side by side": comparison.columns(), **enriched}


def _values(result: object, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(result, name)) is not None}


def _fact(value: Any) -> str:
    return listed(value, ROWS) if isinstance(value, list | np.ndarray) else number(value)
