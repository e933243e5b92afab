"""The views of a whole analysis, and of its comparison and stability."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from graphspec.analysis.analyze import Analysis
from graphspec.analysis.at_k import AtK
from graphspec.analysis.compare import Compared, Comparison
from graphspec.analysis.stability import Stability
from graphspec.analysis.tables import Tables
from graphspec.clustering.cluster import Clustering
from graphspec.measures.score import Score
from graphspec.report import plots
from graphspec.report.plots.drawing import PAIR, Drawing, square, wide
from graphspec.report.records import Record, pick, rows
from graphspec.report.text_layout import (
    JSON,
    SCREEN_LINES,
    WIDTH,
    Field,
    fields,
    kind_words,
    number,
    sections,
    table,
    titled,
    zero_noun,
)
from graphspec.report.views.base import Card, View
from graphspec.report.views.measures import (
    BOUNDS,
    MEASURES,
    ComponentsView,
    GraphView,
    MultiplicityView,
    ScoreView,
    SpectrumView,
    eigenvalue_texts,
)
from graphspec.report.views.modules import EnrichmentView, clusters_table, network_drawing
from graphspec.report.views.partitions import ChoiceView, ClusteringView, clustered_part
from graphspec.runtime.arrays import attribute_array
from graphspec.runtime.messages import Option, counted, spelled
from graphspec.spectral.spectrum import Spectrum

_FEWEST_CLUSTERS, _STRONGEST = 5, 5
_THE_REST = (
    Option("report", "report.html", in_python="write_report()"),
    " shows every cluster and table, and ",
    JSON,
    " has all the numbers",
)
_VERDICTS = {
    "holds": "so the check holds",
    "numerically-disconnected": "so the graph is numerically-disconnected",
    "fails": "so the check fails",
}


class AnalysisView(View[Analysis]):
    @property
    def tables(self) -> Tables:
        return self.result.tables

    def lines(self) -> list[Field]:
        analysis, check, spectrum = self.result, self.result.multiplicity, self.result.spectrum
        zeros = counted(check.zero_eigenvalues, "zero eigenvalue")
        balanced = f" for {counted(check.components, zero_noun(True))}" * check.signed
        verdict = f"{zeros}{balanced}, {_VERDICTS[check.verdict]}"
        values = ", ".join(eigenvalue_texts(spectrum))
        values = counted(spectrum.zeros, "zero") + (values and f", then {values}")
        clustering = ClusteringView(analysis.clustering)
        given = analysis.settings["k"] != "auto" or analysis.clustering.scale is not None
        return [
            *GraphView(analysis.graph).lines(),
            *ComponentsView(analysis.components).lines(),
            ("Multiplicity", verdict + ("" if check.verdict == "holds" else f". {check.reason}")),
            ("Spectrum", f"{spectrum.title}: {values}"),
            *ChoiceView(analysis.choice).lines(textbook=True, given=given),
            clustering.sizes_line(),
            *clustering.cut_lines(analysis.score),
            *(line for view in self._evidence() for line in view.lines()),
        ]

    def details(self) -> list[str]:
        """As much as fits on a screen with the lines, and where the rest is."""
        analysis = self.result
        candidates = ChoiceView(analysis.choice).candidates_table(analysis.k)
        compared = ComparisonView(analysis.comparison).details() if analysis.comparison else []
        rest = fields([("More", spelled(_THE_REST))])

        def lines_left(*parts: str) -> int:
            text = sections(fields(self.lines()), candidates, *compared[:1], *parts, rest)
            return SCREEN_LINES - len(text.splitlines())

        # A table takes a blank line, its header and a last line for the rows left out.
        room = max(lines_left() - 3, _FEWEST_CLUSTERS)
        if any(compared[1:]):
            room = max(room // 2, _FEWEST_CLUSTERS)
        clusters, fitting = clusters_table(self.tables, room), list[str]()
        for part in compared[1:]:
            if lines_left(clusters, *fitting, part) >= 0:
                fitting.append(part)
        whole = room >= analysis.k and fitting == compared[1:] and not analysis.enrichment
        return [candidates, clusters, *compared[:1], *fitting, "" if whole else rest]

    def record(self) -> Record:
        """Everything but the nodes' own rows, which the node table holds."""
        analysis = self.result
        partition = ClusteringView(analysis.clustering).totals()["partition"]
        spectrum = pick(analysis.spectrum, "laplacian zeros tol")
        return {
            **GraphView(analysis.graph).record(),
            **ComponentsView(analysis.components).record(),
            **MultiplicityView(analysis.multiplicity).record(),
            "spectrum": spectrum | {"values": analysis.eigenvalues},
            **ChoiceView(analysis.choice).record(textbook=True),
            "partition": partition | pick(analysis.score, BOUNDS),
            "clusters": rows(self.tables.cluster_columns()),
            **{key: part for view in self._evidence() for key, part in view.record().items()},
            "settings": analysis.settings,
        }

    def card(self) -> Card:
        analysis = self.result
        tables = {
            "Candidates for k": ChoiceView(analysis.choice).candidate_columns(),
            "Clusters": self.tables.cluster_columns(),
            **(ComparisonView(analysis.comparison).card().tables if analysis.comparison else {}),
        }
        return Card("Spectral analysis", summary(analysis), tables=tables)

    def plots(self) -> dict[str, Drawing]:
        analysis = self.result
        found = ClusteringView(analysis.clustering).plots()
        eigengap, spectrum = found.pop("eigengap"), SpectrumView(analysis.spectrum).plots()
        plain, ranked = _of_ranked_components(analysis), analysis.choice.values
        reported = np.append(np.zeros(plain.zeros), plain.values)
        shared = min(len(reported), len(ranked))
        if not np.allclose(reported[:shared], ranked[:shared], rtol=1e-3, atol=0):
            eigengap = replace(
                eigengap, size=PAIR, beside=SpectrumView(plain).plots()["spectrum"].panel
            )
        found["cuts"] = wide(plots.cuts.plot_cuts, analysis.clustering, score=analysis.score)
        found["network"] = network_drawing(self.tables)
        found |= spectrum | ScoreView(analysis.score).plots()
        for view in self._evidence():
            found |= view.plots()
        return {"eigengap": eigengap, **found}

    def _evidence(self) -> Iterator[View[Any]]:
        """The parts that are there only on request."""
        if self.result.enrichment:
            yield EnrichmentView(self.result.enrichment)
        if self.result.comparison:
            yield ComparisonView(self.result.comparison)
        if self.result.stability:
            yield StabilityView(self.result.stability)


class StabilityView(View[Stability]):
    def lines(self) -> list[Field]:
        resamples = counted(self.result.resamples, "resampling")
        return [("Stability", f"mean ARI {self.result.ari:.2f} over {resamples} of the edges")]

    def record(self) -> Record:
        return {"stability": pick(self.result, "resamples ari aris")}

    def card(self) -> Card:
        found = self.result
        facts = {"mean ARI": f"{found.ari:.3f}", "lowest ARI": f"{found.aris.min():.3f}"}
        columns = {"cluster": np.arange(len(found.clusters)), "stability": found.clusters}
        headline = f"Stability over {counted(found.resamples, 'resampling')} of the edges"
        return Card(headline, facts=facts, tables={"Clusters": columns})

    def plots(self) -> dict[str, Drawing]:
        return {"stability": wide(plots.bars.plot_stability, self.result)}


class ComparisonView(View[Comparison]):
    def details(self) -> list[str]:
        """The measures side by side, then the enriched values, then the counts."""
        others, cells = self.result.others, [_row("ours", self.result.ours)]
        for other in others:
            cells.append(_row(other.name, other.score, other))
            if rival := other.ours_at_k:
                cells.append(_row("  ours at that k", rival.score, rival))
        header = ["partition", "k", "RatioCut", "NCut", "modularity", "ARI", "NMI"]
        title = "ARI and NMI measure agreement with our clusters: 1 means the same groups"
        more = (part(other) for part in (_enrichment, _counts) for other in others)
        return [titled("Comparison", title, table(header, cells)), *more]

    def record(self) -> Record:
        return {"comparison": [_compared_record(other) for other in self.result.others]}

    def card(self) -> Card:
        tables: Record = {"Partitions side by side": self.result.columns()}
        for other in self.result.others:
            if other.enrichment:
                tables[f"Enriched values of {other.name}"] = enrichment_columns(other)
        return Card("Comparison", tables=tables)

    def plots(self) -> dict[str, Drawing]:
        return {"comparison": square(plots.matrices.plot_contingency, self.result.others[0])}


def _of_ranked_components(analysis: Analysis) -> Spectrum:
    """The reported spectrum without the components that were set aside, so that indices agree."""
    spectrum, ranked = analysis.spectrum, int(np.sum(analysis.choice.values == 0))
    if ranked >= spectrum.zeros:
        return spectrum
    owners = analysis.components.labels[np.abs(spectrum.vectors).argmax(axis=0)]
    title = f"{spectrum.title},\n{clustered_part(analysis.choice).strip()}"
    return replace(spectrum, values=spectrum.values[owners < ranked], zeros=ranked, title=title)


def summary(analysis: Analysis, shown: AtK | None = None) -> list[str]:
    """The answer in a few plain sentences, the main finding first; by default at its own k."""
    shown = shown or AtK.of(analysis, analysis.k)
    score, reported = shown.clustering.cuts, shown.k == analysis.k
    other_k = f"This is an alternative to the reported k = {analysis.k:,}."
    why = _choice(analysis) if reported else other_k
    sentences = [_clusters(shown.clustering), why, _components(analysis)]
    if reported and analysis.choice.decided_by == "components" and analysis.k == analysis.choice.k:
        sentences.insert(0, sentences.pop())
    if shown.enrichment:
        sentences.append(EnrichmentView(shown.enrichment).sentence())
    if shown.k > 1 and analysis.graph.n_edges:
        share = 2 * score.cut / analysis.graph.degrees.sum()
        edges = f"{'edge weight runs' if analysis.graph.weighted else 'edges run'} between clusters"
        if analysis.graph.signed:
            share = score.frustration
            edges = "edge weight is friendly between clusters or hostile inside one"
        sentences.append(
            f"{number(100 * share, 2 + (share > 0.99))}% of the {edges}: "
            f"RatioCut is {number(score.ratio_cut)} and NCut is {number(score.ncut)}."
        )
    for other in shown.comparison.others if shown.comparison else ():
        sentences.append(
            f"Agreement with {other.name} is {other.ari:.2f} by the adjusted Rand index, "
            "where 1 means the same groups and 0 is chance."
        )
    if found := shown.tables.stability:
        sentences.append(
            f"Over {counted(found.resamples, 'resampling')} of the edges, the clusters recur "
            f"with a mean adjusted Rand index of {found.ari:.2f}."
        )
    return sentences


def _clusters(clustering: Clustering) -> str:
    graph = clustering.graph
    noun = graph.words.node
    whole = f"This {kind_words(graph.kind)}{graph.words.source} of {counted(graph.n_nodes, noun)}"
    smallest, largest = clustering.sizes.min(), clustering.sizes.max()
    if clustering.k == 1:
        text = f"{whole} forms a single cluster."
    else:
        sizes = counted(largest, noun)
        sizes = f"{sizes} each" if smallest == largest else f"{smallest:,} to {sizes}"
        text = f"{whole} falls into {clustering.k:,} clusters of {sizes}."
    if clustering.unassigned:
        text += f" This leaves out {counted(clustering.unassigned, noun)}."
    return text


def _choice(analysis: Analysis) -> str:
    choice = analysis.choice
    if scale := analysis.clustering.scale:
        asked = "the smallest tight groups" if scale == "fine" else "of the sizes asked for"
        return f"These are {asked}; the default would be k = {choice.k:,}."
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
    if check.signed:
        text += f"; it has {counted(check.components, zero_noun(True))} (two camps of friends)"
    if check.verdict == "holds":
        return f"{text}, and the count of zero eigenvalues confirms it."
    return f"{text}. {check.reason}"


def enrichment_columns(other: Compared) -> Record:
    """The enriched values by cluster, the strongest of each first."""
    found = sorted(other.enrichment, key=lambda each: (each.cluster, each.q_value))
    columns = {
        "cluster": [each.cluster for each in found],
        "value": [str(each.value) for each in found],
        "nodes with it": [each.count for each in found],
        "in the cluster": [each.cluster_size for each in found],
        "with it in all": [each.value_size for each in found],
        "fold": [each.fold for each in found],
        "q_value": [each.q_value for each in found],
    }
    return {name: attribute_array(cells) for name, cells in columns.items()}


def _compared_record(other: Compared) -> Record:
    counts, rival = other.contingency.tocoo(), other.ours_at_k
    return {
        "name": other.name,
        **pick(other.score, f"k unassigned {MEASURES}"),
        **pick(other, "ari nmi compared"),
        "ours_at_k": rival and pick(rival.score, f"k {MEASURES}") | pick(rival, "ari nmi"),
        "contingency": [
            {"cluster": cluster, "value": other.score.names[column], "count": count}
            for cluster, column, count in zip(counts.row, counts.col, counts.data, strict=True)
        ],
        "enrichment": [asdict(found) for found in other.enrichment],
    }


def _row(name: str, score: Score, agreement: Any = None) -> list[object]:
    measures = (agreement.ari, agreement.nmi) if agreement else (None, None)
    return [name, score.k, score.ratio_cut, score.ncut, score.modularity, *measures]


def _counts(other: Compared) -> str:
    totals = other.contingency.sum(axis=0)
    names = [str(name) for name in other.score.names]
    # The largest groups that fit on a line; JSON and the report hold the whole table.
    largest = np.argsort(-totals, kind="stable")[:WIDTH]
    widths = [2 + max(len(names[column]), len(number(totals[column]))) for column in largest]
    fitting = np.count_nonzero(len("  cluster") + np.cumsum(widths) <= WIDTH)
    shown = np.sort(largest[: max(fitting, 1)])
    titles = [names[column] for column in shown]
    counts = other.contingency[:, shown].toarray().tolist()
    cells = [[cluster, *row] for cluster, row in enumerate(counts)]
    title = f"the nodes that each cluster shares with each group of {other.name}"
    if len(shown) < len(totals):
        title += f", for the {len(shown)} largest of its {len(totals):,} groups"
    return titled("Contingency", title, table(["cluster", *titles], cells))


def _enrichment(other: Compared) -> str:
    if not other.enrichment:
        return ""
    strongest = sorted(other.enrichment, key=lambda found: found.q_value)[:_STRONGEST]
    cells = [
        [each.cluster, str(each.value), each.count, each.cluster_size, each.fold, each.q_value]
        for each in sorted(strongest, key=lambda found: found.cluster)
    ]
    title = f"values of {other.name} that a cluster has more often than by chance"
    title += " (hypergeometric test, Benjamini-Hochberg q)"
    if len(cells) < len(other.enrichment):
        title += f"; the {len(cells)} strongest of {len(other.enrichment):,}"
    return titled("Enriched", title, table(["cluster", "value", "count", "of", "fold", "q"], cells))
