"""Templates and tables of bounded size. Every value is escaped unless it is our own markup."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from graphspec.report.text_layout import TITLES, listed, number
from graphspec.report.views.base import View, notes_of

# The report has a size limit, so no text in it may be of any length.
LONGEST_SENTENCE = 1_000
LONGEST_CELL = 160
MOST_NOTES = 50

MOST_ROWS, CARD_ROWS = 200, 20
# Shares and indices, which line up best with a fixed number of decimals.
DECIMALS = dict.fromkeys(["conductance", "modularity", "stability", "ari", "nmi"], 3)
DECIMALS |= {"fold": 1, "over_chance": 2}
# A gap is a difference and a q-value an order of magnitude: more digits would not hold.
DIGITS = {"gap": 2, "q_value": 2}


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def card_html(view: View[Any]) -> str:
    """What Jupyter shows: a fragment without scripts or colours, which suits any theme."""
    card = view.card()
    facts = {TITLES.get(name, name): _fact(v) for name, v in card.facts.items() if v is not None}
    tables = {caption: as_table(columns, CARD_ROWS) for caption, columns in card.tables.items()}
    notes = notes_of(view)
    return render("notebook.html.jinja", card=card, facts=facts, tables=tables, notes=notes)


def clipped(text: object, length: int = LONGEST_CELL) -> str:
    text = str(text)
    return text if len(text) <= length else text[: length - 1] + "…"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("graphspec.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number=number, cell=clipped, sentence=lambda text: clipped(text, LONGEST_SENTENCE)
    )
    environment.globals.update(most_notes=MOST_NOTES)
    return environment


@dataclass(frozen=True)
class HtmlTable:
    """The first rows of a table that has ``total``; ``numeric`` columns are aligned right."""

    header: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]
    total: int


def as_table(columns: Mapping[str, Any], limit: int = MOST_ROWS) -> HtmlTable:
    """Format columns of numbers, of text, or of lists of names."""
    shown = {name: list(values[:limit]) for name, values in columns.items()}
    texts = [[_cell(name, value) for value in values] for name, values in shown.items()]
    return HtmlTable(
        header=[TITLES.get(name, name) for name in columns],
        numeric=[all(isinstance(value, Real) for value in values) for values in shown.values()],
        rows=list(zip(*texts, strict=True)),
        total=len(next(iter(columns.values()))),
    )


def _cell(column: str, value: Any) -> str:
    if isinstance(value, list):
        return clipped(", ".join(map(clipped, value)))
    if not isinstance(value, Real):
        return clipped(value)
    if column in DECIMALS and value == value:
        return f"{value:z.{DECIMALS[column]}f}"
    # Volumes of 7,538 and 31,100 share a column, so both get a separator.
    if 1e3 <= abs(float(value)) < 1e4:
        return f"{value:,.0f}"
    return number(value, DIGITS[column]) if column in DIGITS else number(value)


def _fact(value: Any) -> str:
    return listed(value, CARD_ROWS) if isinstance(value, list | np.ndarray) else number(value)
