"""The plots that each kind of result has. The first is its usual one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.compare import Comparison
from graphspec.analysis.stability import Stability
from graphspec.clustering.choice import KChoice, choose_k
from graphspec.clustering.cluster import Clustering, Embedding
from graphspec.clustering.refine.lower_cut import Refinement
from graphspec.graph.components import Components
from graphspec.io.objects.convert import as_graph
from graphspec.measures.components import components
from graphspec.measures.score import Score
from graphspec.points.dbscan.density import DensityClustering
from graphspec.points.landmarks import PointClustering
from graphspec.report.plots import style
from graphspec.report.plots.adjacency import plot_adjacency
from graphspec.report.plots.bars import plot_conductance, plot_refinement, plot_stability
from graphspec.report.plots.components import plot_components
from graphspec.report.plots.contingency import plot_contingency
from graphspec.report.plots.cuts import plot_cuts
from graphspec.report.plots.drawing import Drawing, square, wide
from graphspec.report.plots.eigengap import plot_eigengap
from graphspec.report.plots.embedding import plot_embedding
from graphspec.report.plots.k_distance import plot_k_distance
from graphspec.report.plots.network import plot_network, plot_points
from graphspec.report.plots.spectrum import plot_fiedler, plot_multiplicity, plot_spectrum
from graphspec.spectral.multiplicity import Multiplicity
from graphspec.spectral.spectrum import Fiedler, Spectrum


def drawings_of(result: object) -> dict[str, Drawing]:
    """The result's plots by name. Whatever is not a result is taken as a graph."""
    match result:
        case Analysis():
            return _of_analysis(result)
        case Clustering():
            return _of_clustering(result)
        case PointClustering():
            return _of_clustering(result.clustering) | {"network": _cloud(result)}
        case DensityClustering():
            return {"network": _cloud(result), "k-distance": wide(plot_k_distance, result)}
        case KChoice():
            return {"eigengap": wide(plot_eigengap, result)}
        case Spectrum():
            return {"spectrum": wide(plot_spectrum, result)}
        case Multiplicity():
            return {"spectrum": wide(plot_multiplicity, result)}
        case Components():
            return {"components": wide(plot_components, result)}
        case Embedding():
            return {"embedding": square(plot_embedding, result)}
        case Fiedler():
            return {"embedding": wide(plot_fiedler, result)}
        case Score():
            return {"conductance": wide(plot_conductance, result)}
        case Refinement():
            return {"cuts": wide(plot_refinement, result)}
        case Comparison():
            return {"comparison": square(plot_contingency, result.others[0])}
        case Stability():
            return {"stability": wide(plot_stability, result)}
    graph = as_graph(result)
    parts = components(graph)
    return {
        "network": square(plot_network, graph),
        "adjacency": square(plot_adjacency, graph),
        "components": wide(plot_components, parts),
    }


def _of_analysis(analysis: Analysis) -> dict[str, Drawing]:
    found = _of_clustering(analysis.clustering)
    eigengap = found.pop("eigengap")
    reported, ranked = analysis.eigenvalues, analysis.choice.values
    shared = min(len(reported), len(ranked))
    if not np.allclose(reported[:shared], ranked[:shared], rtol=1e-3, atol=0):
        eigengap = replace(
            eigengap, size=style.PAIR, beside=partial(plot_spectrum, analysis.spectrum)
        )
    found = {"eigengap": eigengap, **found}
    found["cuts"] = wide(plot_cuts, analysis.clustering, score=analysis.score)
    for part in (analysis.spectrum, analysis.score, analysis.comparison, analysis.stability):
        if part is not None:
            found |= drawings_of(part)
    return found


def _of_clustering(clustering: Clustering) -> dict[str, Drawing]:
    graph, labels = clustering.graph, clustering.labels
    return {
        "network": square(plot_network, graph, clustering),
        "embedding": square(_plot_embedding, clustering),
        "adjacency": square(plot_adjacency, graph, labels),
        "eigengap": wide(_plot_eigengap, clustering),
        "cuts": wide(plot_cuts, clustering),
        "components": wide(plot_components, components(graph)),
    }


def _cloud(result: PointClustering | DensityClustering) -> Drawing:
    return square(plot_points, result.table, result.labels)


def _plot_eigengap(clustering: Clustering, *, ax: Axes) -> Axes:
    choice = clustering.choice or choose_k(clustering.graph, **vars(clustering.settings))
    return plot_eigengap(choice, given=clustering.k, ax=ax)


def _plot_embedding(clustering: Clustering, *, ax: Axes) -> Axes:
    """Whole components need no embedding to be found, so then one is made for the picture."""
    graph, embedding = clustering.graph, clustering.embedding
    if embedding is None:
        embedding = clustering.embedding_at(min(max(clustering.k, 2), 3, graph.n_nodes))
    return plot_embedding(embedding, clustering.labels, ax=ax)
