"""Other partitions beside ours, as terminal text."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec.report.text_layout import MAX_ROWS, WIDTH, fields, number, sections, table

if TYPE_CHECKING:
    from graphspec.analysis.compare import Compared, Comparison
    from graphspec.measures.score import Score


def comparison_text(comparison: Comparison) -> str:
    """The measures side by side, then each other partition's counts and enriched values."""
    rows = [_row("ours", comparison.ours)]
    for other in comparison.others:
        rows.append(_row(other.name, other.score, other))
        if rival := other.ours_at_k:
            rows.append(_row("  ours at that k", rival.score, rival))
    header = ["partition", "k", "RatioCut", "NCut", "modularity", "ARI", "NMI"]
    details = (part(other) for other in comparison.others for part in (_counts, _enrichment))
    return sections(
        _titled("Comparison", "ARI and NMI measure agreement with ours", table(header, rows)),
        *details,
    )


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
    rows = [[cluster, *row] for cluster, row in enumerate(counts)]
    title = f"our clusters against {other.name}"
    if len(shown) < len(totals):
        title += f", in the {len(shown)} largest of its {len(totals):,} groups"
    return _titled("Contingency", title, table(["cluster", *titles], rows))


def _enrichment(other: Compared) -> str:
    if not other.enrichment:
        return ""
    strongest = sorted(other.enrichment, key=lambda found: found.q_value)[:MAX_ROWS]
    rows = [
        [each.cluster, str(each.value), each.count, each.cluster_size, each.fold, each.q_value]
        for each in sorted(strongest, key=lambda found: found.cluster)
    ]
    title = f"values of {other.name} (hypergeometric test, Benjamini-Hochberg q)"
    if len(rows) < len(other.enrichment):
        title += f"; the {len(rows)} strongest of {len(other.enrichment):,}"
    return _titled("Enriched", title, table(["cluster", "value", "count", "of", "fold", "q"], rows))


def _titled(label: str, title: str, body: str) -> str:
    return f"{fields([(label, title)])}\n{body}"
