"""What was done, as a paragraph that a paper's methods section could use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphspec.clustering.methods import auto_method
from graphspec.report.html.render import LONGEST_SENTENCE, clipped
from graphspec.report.text_layout import number
from graphspec.runtime.messages import counted, spelled

if TYPE_CHECKING:
    from graphspec.analysis.analyze import Analysis

_TEXTBOOK_RULE = "k was placed at the widest gap between consecutive eigenvalues."
_ASSIGNMENTS = {
    "kmeans": "k-means",
    "qr": "QR factorisation with column pivoting",
    "sweep": "a sweep for the lowest cut along the second eigenvector",
    "discretize": "the rotation of Yu and Shi",
}


def methods_paragraph(analysis: Analysis) -> str:
    steps = (_graph, _preparation, _spectrum, _choice, _clusters, _cuts, _comparison, _stability)
    return " ".join(sentence for step in steps if (sentence := step(analysis)))


def in_a_sentence(title: str) -> str:
    return title[0].lower() + title[1:]


def _graph(analysis: Analysis) -> str:
    graph, settings = analysis.graph, analysis.settings
    edges = counted(graph.n_edges, "weighted edge" if graph.weighted else "unweighted edge")
    whole = f"{graph.words.graph} of {counted(graph.n_nodes, graph.words.node)}"
    return (
        f"The {whole} and {edges} was analysed with graphspec {settings['version']} "
        f"(random seed {settings['seed']})."
    )


def _preparation(analysis: Analysis) -> str:
    """The graph's notes, without their remedies."""
    steps = [in_a_sentence(spelled(note.text)) for note in analysis.graph.notes]
    return clipped(f"Its preparation: {'; '.join(steps)}.", LONGEST_SENTENCE) if steps else ""


def _spectrum(analysis: Analysis) -> str:
    spectrum, check = analysis.spectrum, analysis.multiplicity
    text = (
        f"The graph has {counted(check.components, 'connected component')}, and its symmetric "
        f"normalised Laplacian has {counted(check.zero_eigenvalues, 'eigenvalue')} below "
        f"{check.threshold:.1e}."
    )
    if count := len(spectrum.values):
        text += (
            f" The first {counted(count, 'non-zero eigenvalue')} of the "
            f"{in_a_sentence(spectrum.title)} had a relative error of at most {spectrum.tol:g}."
        )
    if left_out := analysis.clustering.unassigned:
        text += f" Small components with {counted(left_out, 'node')} in all were not clustered."
    return text


def _choice(analysis: Analysis) -> str:
    choice, settings = analysis.choice, analysis.settings
    if settings["k"] != "auto":
        return f"The number of clusters was set to k = {analysis.k:,}."
    rule = auto_method(analysis.graph).rule_description if choice.rule == "auto" else _TEXTBOOK_RULE
    bound = f" among those up to {settings['max_k']:,}" if settings["max_k"] else ""
    doubt = "" if choice.clear else ", though no gap stood out clearly"
    return f"{rule} This gave k = {choice.k:,}{bound}{doubt}."


def _clusters(analysis: Analysis) -> str:
    clustering, settings = analysis.clustering, analysis.settings
    if clustering.k == 1:
        return ""
    if clustering.k <= analysis.components.count and clustering.ncut == 0:
        return "The clusters consist of whole components."
    method = clustering.made_by
    assign = settings["assign"]
    step = _ASSIGNMENTS[assign] if isinstance(assign, str) else repr(assign)
    refinement = "" if clustering.unrefined is None else f" {method.refinement}"
    return f"{method.description} The coordinates were clustered by {step}.{refinement}"


def _cuts(analysis: Analysis) -> str:
    return (
        f"The partition has RatioCut = Σ W(A, Ā) / |A| = {number(analysis.score.ratio_cut)} and "
        f"NCut = Σ W(A, Ā) / vol(A) = {number(analysis.score.ncut)}, summed over its clusters A, "
        "without a factor ½."
    )


def _comparison(analysis: Analysis) -> str:
    if analysis.comparison is None:
        return ""
    others = analysis.comparison.others
    names = (
        "the Leiden algorithm (igraph, by modularity)"
        if other.name == "leiden"
        else f"“{other.name}”"
        for other in others
    )
    text = (
        f"It was compared with {' and '.join(names)} by the adjusted Rand index and the "
        "normalised mutual information, on the nodes that both partitions assign."
    )
    if any(other.name != "leiden" for other in others):
        text += (
            " Enrichment of values in clusters was tested with the one-sided hypergeometric test "
            "and the Benjamini-Hochberg correction, at q ≤ 0.05."
        )
    return text


def _stability(analysis: Analysis) -> str:
    if analysis.stability is None:
        return ""
    drawn = f"each edge's weight is multiplied by {analysis.graph.words.draw}"
    return (
        f"Stability was assessed on {counted(analysis.stability.resamples, 'resample')} of the "
        f"Bayesian bootstrap, in which {drawn}, and the clustering is repeated at the same k; "
        f"the mean adjusted Rand index with the partition was {analysis.stability.ari:.2f}."
    )
