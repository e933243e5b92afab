"""Tables of bounded size, with their cells as text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

from graphspec.report.html.render import clipped
from graphspec.report.text_layout import number

if TYPE_CHECKING:
    from graphspec.analysis.compare import Compared
    from graphspec.clustering.choice import KChoice

MOST_ROWS = 200
TITLES = {
    "ratio_cut": "RatioCut",
    "ncut": "NCut",
    "ari": "ARI",
    "nmi": "NMI",
    "central": "most central members",
}
# Shares and indices, which line up best with a fixed number of decimals.
_DECIMALS = dict.fromkeys(["conductance", "modularity", "stability", "ari", "nmi"], 3) | {"fold": 1}
# A gap is a difference and a q-value an order of magnitude: more digits would not hold.
_DIGITS = {"gap": 2, "q": 2}


@dataclass(frozen=True)
class Table:
    """The first rows of a table that has ``total``; ``numeric`` columns are aligned right."""

    header: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    total: int


def as_table(columns: Mapping[str, Any], limit: int = MOST_ROWS) -> Table:
    """Format columns of numbers, of text, or of lists of names."""
    shown = {name: list(values[:limit]) for name, values in columns.items()}
    texts = [[_cell(name, value) for value in values] for name, values in shown.items()]
    return Table(
        header=[TITLES.get(name, name) for name in columns],
        numeric=[all(isinstance(value, Real) for value in values) for values in shown.values()],
        rows=list(zip(*texts, strict=True)),
        total=len(next(iter(columns.values()))),
    )


def candidate_columns(choice: KChoice) -> dict[str, Sequence[Any]]:
    fields = ("k", "gap", "ratio_cut", "ncut")
    return {name: [getattr(each, name) for each in choice.candidates] for name in fields}


def enrichment_columns(other: Compared) -> dict[str, Sequence[Any]]:
    """The enriched values by cluster, the strongest of each first."""
    found = sorted(other.enrichment, key=lambda each: (each.cluster, each.q_value))
    return {
        "cluster": [each.cluster for each in found],
        "value": [str(each.value) for each in found],
        "nodes with it": [each.count for each in found],
        "in the cluster": [each.cluster_size for each in found],
        "with it in all": [each.value_size for each in found],
        "fold": [each.fold for each in found],
        "q": [each.q_value for each in found],
    }


def _cell(column: str, value: Any) -> str:
    if isinstance(value, list):
        return clipped(", ".join(map(clipped, value)))
    if not isinstance(value, Real):
        return clipped(value)
    if column in _DECIMALS and value == value:
        return f"{value:z.{_DECIMALS[column]}f}"
    # Volumes of 7,538 and 31,100 share a column, so both get a separator.
    if 1e3 <= abs(float(value)) < 1e4:
        return f"{value:,.0f}"
    return number(value, _DIGITS[column]) if column in _DIGITS else number(value)
