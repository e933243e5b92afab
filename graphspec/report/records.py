"""Results as the nested records that ``--json`` prints."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    import numpy as np

    from graphspec.analysis.analyze import Analysis
    from graphspec.analysis.compare import Compared
    from graphspec.clustering.choice import KChoice
    from graphspec.clustering.cluster import Clustering
    from graphspec.graph.components import Components
    from graphspec.graph.graph import Graph
    from graphspec.measures.score import Score
    from graphspec.spectral.multiplicity import Multiplicity
    from graphspec.spectral.spectrum import Spectrum

Record: TypeAlias = dict[str, Any]

_MEASURES = "cut ratio_cut ncut conductance modularity"


def analysis_record(analysis: Analysis) -> Record:
    """Everything but the nodes' own rows, which the node table holds."""
    spectrum = analysis.spectrum
    record = components_record(analysis.graph, analysis.components, analysis.multiplicity) | {
        "spectrum": {**_pick(spectrum, "laplacian zeros tol"), "values": analysis.eigenvalues},
        "k": choice_record(analysis.choice),
        "partition": partition_record(analysis.clustering)
        | _pick(analysis.score, "ratio_cut_bound ncut_bound"),
        "clusters": rows(analysis.cluster_columns()),
    }
    if analysis.comparison:
        record["comparison"] = [_compared_record(other) for other in analysis.comparison.others]
    if analysis.stability:
        record["stability"] = _pick(analysis.stability, "resamples ari aris")
    return record | {"settings": analysis.settings, "notes": analysis.notes}


def graph_record(graph: Graph) -> Record:
    return {"nodes": graph.n_nodes, "edges": graph.n_edges, "weighted": graph.weighted}


def components_record(graph: Graph, components: Components, check: Multiplicity) -> Record:
    evidence = "zero_eigenvalues verdict method threshold smallest_nonzero reason"
    return {
        "graph": graph_record(graph),
        "components": _pick(components, "count sizes"),
        "multiplicity": _pick(check, evidence),
    }


def spectrum_record(spectrum: Spectrum) -> Record:
    return _pick(spectrum, "laplacian zeros tol values residuals")


def choice_record(choice: KChoice, *, textbook: bool = True) -> Record:
    """The textbook's answer is optional, because it may take a solve of its own."""
    return {
        "chosen": choice.k,
        **_pick(choice, "clear textbook" if textbook else "clear"),
        **_pick(choice, "rule reason values_name regularization bulk_edge accuracy values"),
        "candidates": [_pick(each, "k gap ratio_cut ncut") for each in choice.candidates],
    }


def partition_record(clustering: Clustering) -> Record:
    before = clustering.unrefined
    return {
        **_pick(clustering, "method k sizes unassigned"),
        **_pick(clustering.cuts, _MEASURES),
        "before_refinement": before and _pick(before, "ratio_cut ncut"),
    }


def score_record(score: Score) -> Record:
    return {
        **_pick(score, "k unassigned"),
        "sizes": score.clusters.sizes,
        **_pick(score, f"{_MEASURES} ratio_cut_bound ncut_bound"),
    }


def rows(columns: Mapping[str, np.ndarray]) -> list[Record]:
    """A table's columns as one record a row."""
    cells = zip(*(values.tolist() for values in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in cells]


def _compared_record(other: Compared) -> Record:
    counts, rival = other.contingency.tocoo(), other.ours_at_k
    return {
        "name": other.name,
        **_pick(other.score, f"k unassigned {_MEASURES}"),
        **_pick(other, "ari nmi compared"),
        "ours_at_k": rival and _pick(rival.score, f"k {_MEASURES}") | _pick(rival, "ari nmi"),
        "contingency": [
            {"cluster": cluster, "value": other.score.names[column], "count": count}
            for cluster, column, count in zip(counts.row, counts.col, counts.data, strict=True)
        ],
        "enrichment": [asdict(found) for found in other.enrichment],
    }


def _pick(result: object, names: str) -> Record:
    return {name: getattr(result, name) for name in names.split()}
