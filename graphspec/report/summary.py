"""The answer in plain words, with which a report opens."""

from __future__ import annotations

from typing import TYPE_CHECKING

from graphspec.report.text_layout import number
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    from graphspec.analysis.analyze import Analysis


def summary(analysis: Analysis) -> list[str]:
    """A few sentences, the main finding first."""
    sentences = [_clusters(analysis), _choice(analysis), _components(analysis)]
    score = analysis.score
    if analysis.k > 1 and analysis.graph.n_edges:
        share = 2 * score.cut / analysis.graph.degrees.sum()
        edges = "edge weight runs" if analysis.graph.weighted else "edges run"
        sentences.append(
            f"{number(100 * share, 2 + (share > 0.99))}% of the {edges} between clusters: "
            f"RatioCut is {number(score.ratio_cut)} and NCut is {number(score.ncut)}."
        )
    for other in analysis.comparison.others if analysis.comparison else ():
        sentences.append(
            f"Agreement with {other.name} is {other.ari:.2f} by the adjusted Rand index, "
            "where 1 means the same groups and 0 is chance."
        )
    if found := analysis.stability:
        sentences.append(
            f"Over {counted(found.resamples, 'resampling')} of the edges, the clusters recur "
            f"with a mean adjusted Rand index of {found.ari:.2f}."
        )
    return sentences


def _clusters(analysis: Analysis) -> str:
    graph, clustering = analysis.graph, analysis.clustering
    noun = graph.words.node
    whole = f"This {graph.words.source} of {counted(graph.n_nodes, noun)}"
    smallest, largest = clustering.sizes.min(), clustering.sizes.max()
    if clustering.k == 1:
        text = f"{whole} forms a single cluster."
    else:
        sizes = counted(largest, noun)
        sizes = f"{sizes} each" if smallest == largest else f"{smallest:,} to {sizes}"
        text = f"{whole} falls into {clustering.k:,} clusters of {sizes}."
    if clustering.unassigned:
        text += f" This leaves out {counted(clustering.unassigned, noun)} in small components."
    return text


def _choice(analysis: Analysis) -> str:
    choice = analysis.choice
    if analysis.settings["k"] != "auto":
        verdict = "agrees" if choice.k == analysis.k else f"would suggest {choice.k:,}"
        return f"That number was given; the spectrum {verdict}."
    return choice.reason


def _components(analysis: Analysis) -> str:
    found, check = analysis.components, analysis.multiplicity
    text = "The graph is connected"
    if found.count > 1:
        largest = counted(found.sizes[0], "node")
        text = f"The graph has {found.count:,} connected components, the largest with {largest}"
    if check.verdict == "holds":
        return f"{text}, and the count of zero eigenvalues confirms it."
    return f"{text}. {check.reason}"
