"""What was done, as a paragraph that a paper's methods section could use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphspec.analysis.at_k import AtK
from graphspec.clustering.methods import auto_method
from graphspec.measures.enrichment import FALSE_DISCOVERY_RATE
from graphspec.report.html.render import LONGEST_SENTENCE, clipped
from graphspec.report.text_layout import kind_words, number, zero_noun
from graphspec.runtime.messages import Step, counted, spelled

if TYPE_CHECKING:
    from graphspec.analysis.analyze import Analysis
    from graphspec.clustering.cluster import Clustering

_TEST = "the one-sided hypergeometric test and the Benjamini-Hochberg correction"
_GROUNDS = {
    "gap": "at a clear gap",
    "fit": "by the fit of the partition, as no clear gap decided",
    "components": "by the connected components",
}
_DOUBT = "though no gap stood out clearly"
_FINE = (
    "The clusters are the smallest tight groups. They were found by moving nodes, and then whole "
    "groups, under the constant Potts model, and each is connected."
)
_SIGNED_CUTS = (
    " W(A, Ā) sums absolute weights, and each negative edge inside A adds four times its own."
)
_TEXTBOOK_RULE = "k was placed at the widest gap between consecutive eigenvalues."


def methods_paragraph(analysis: Analysis, shown: AtK | None = None) -> str:
    """What was done on this input to reach the partition shown, by default the analysis's own."""
    shown = shown or AtK.of(analysis, analysis.k)
    sentences = [
        *(step(analysis) for step in (_graph, _preparation, _spectrum)),
        _choice(analysis, shown.k),
        *(step(shown) for step in (_clusters, _cuts, _terms, _comparison, _stability)),
    ]
    return " ".join(filter(None, sentences))


def in_a_sentence(title: str) -> str:
    return title[0].lower() + title[1:]


def _graph(analysis: Analysis) -> str:
    graph, settings = analysis.graph, analysis.settings
    edges = counted(graph.n_edges, "weighted edge" if graph.weighted else "unweighted edge")
    noun = kind_words(graph.kind) + graph.words.source if graph.kind else graph.words.graph
    whole = f"{noun} of {counted(graph.n_nodes, graph.words.node)}"
    return (
        f"The {whole} and {edges} was analysed with graphspec {settings['version']} "
        f"(random seed {settings['seed']})."
    )


def _preparation(analysis: Analysis) -> str:
    """What made or changed the graph, but not how its file was read."""
    notes = analysis.graph.notes
    steps = [in_a_sentence(spelled(note.text)) for note in notes if isinstance(note, Step)]
    if "directed" in analysis.graph.kind and analysis.clustering.method != "roles":
        steps.append("ignored the direction of the edges")
    return clipped(f"Its preparation: {'; '.join(steps)}.", LONGEST_SENTENCE) if steps else ""


def _spectrum(analysis: Analysis) -> str:
    spectrum, check = analysis.spectrum, analysis.multiplicity
    noun = zero_noun(True) if check.signed else "connected component"
    text = "Degrees are sums of absolute weights. " * check.signed + (
        f"The graph has {counted(check.components, noun)}, and its symmetric "
        f"normalised Laplacian has {counted(check.zero_eigenvalues, 'eigenvalue')} below "
        f"{check.threshold:.1e}."
    )
    if count := len(spectrum.values):
        text += (
            f" The first {counted(count, 'non-zero eigenvalue')} of the "
            f"{in_a_sentence(spectrum.title)} had a relative error of at most {spectrum.tol:g}."
        )
    return text


def _choice(analysis: Analysis, k: int) -> str:
    choice, settings = analysis.choice, analysis.settings
    if k != analysis.k:
        return f"The number of clusters was set to k = {k:,}, one of the program's candidates."
    if settings["k"] == "fine":
        return ""
    if settings["k"] != "auto":
        return f"The number of clusters was set to k = {analysis.k:,}."
    method = auto_method(analysis.graph)
    own = analysis.clustering.made_by if analysis.clustering.method == "roles" else method
    rule = own.rule_description if choice.rule == "auto" else _TEXTBOOK_RULE
    bound = f" among those up to {settings['max_k']:,}" if settings["max_k"] else ""
    grounds = _GROUNDS[choice.decided_by] if choice.decided_by != "gap" or choice.clear else _DOUBT
    return f"{rule} This gave k = {choice.k:,}{bound}, {grounds}."


def _clusters(shown: AtK) -> str:
    found, settings = shown.clustering, shown.clustering.settings
    if found.scale == "fine":
        sentences = [_FINE]
    else:
        sentences = _split(found.at(found.choice.k) if found.scale and found.choice else found)
    if found.scale and settings.size_option:
        least, most = settings.min_size or 1, settings.max_size or found.graph.n_nodes
        sentences.append(
            f"Clusters were then brought to sizes of {least:,} to {most:,}, which gave {found.k:,}."
        )
    if found.unassigned:
        sentences.append(f"This left {counted(found.unassigned, 'node')} in no cluster.")
    return " ".join(sentences)


def _split(found: Clustering) -> list[str]:
    if found.k == 1:
        return []
    if found.k <= found.graph.components.count and found.cuts.cut == 0:
        return ["The clusters consist of whole components."]
    method = found.made_by.able_to_make(found.k)
    return [method.described(found.k), *([] if found.unrefined is None else [method.refinement])]


def _cuts(shown: AtK) -> str:
    cuts = shown.clustering.cuts
    return (
        f"The partition has RatioCut = Σ W(A, Ā) / |A| = {number(cuts.ratio_cut)} and "
        f"NCut = Σ W(A, Ā) / vol(A) = {number(cuts.ncut)}, summed over its clusters A, "
        "without a factor ½." + _SIGNED_CUTS * shown.clustering.graph.signed
    )


def _terms(shown: AtK) -> str:
    if (found := shown.enrichment) is None:
        return ""
    return (
        f"Enrichment of annotations in clusters was tested with {_TEST}, over "
        f"{counted(found.tests, 'pair')} of a cluster and a term, against the "
        f"{counted(found.background, 'clustered node')} with any term. Each cluster was named "
        f"after its term with the lowest p-value, if that had q ≤ {FALSE_DISCOVERY_RATE}."
    )


def _comparison(shown: AtK) -> str:
    if shown.comparison is None:
        return ""
    others = shown.comparison.others
    names = (
        f"“{other.name}”" if other.terms else "the Leiden algorithm (igraph, by modularity)"
        for other in others
    )
    text = (
        f"The partition was compared with {' and '.join(names)} by the adjusted Rand index and the "
        "normalised mutual information, on the nodes that both partitions assign."
    )
    if any(other.terms for other in others):
        text += (
            f" Enrichment of values in clusters was tested with {_TEST}, "
            f"at q ≤ {FALSE_DISCOVERY_RATE}."
        )
    return text


def _stability(shown: AtK) -> str:
    if (found := shown.tables.stability) is None:
        return ""
    drawn = f"each edge's weight is multiplied by {shown.clustering.graph.words.draw}"
    return (
        f"Stability was assessed on {counted(found.resamples, 'resample')} of the "
        f"Bayesian bootstrap, in which {drawn}, and the clustering is repeated at the same k; "
        f"the mean adjusted Rand index with the partition was {found.ari:.2f}."
    )
