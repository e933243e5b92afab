"""Numbers, lists and tables as plain text that is safe to print on a terminal."""

import math
import textwrap
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import TypeAlias, TypeGuard

import numpy as np

from graphspec.runtime.arrays import Bools
from graphspec.runtime.messages import Option, counted, printable, spelled

# A line's label and its text.
Field: TypeAlias = tuple[str, str]

WIDTH = 100
LABEL_WIDTH = 14
# Eigenvalues of large graphs are accurate to 1e-4 of their size, so further digits may not hold.
DIGITS = 4
# More scrolls the answer off the screen; JSON and the output files hold every row.
SCREEN_LINES, MAX_ROWS = 50, 30
JSON = Option("json", True, in_python="to_dict()")
MAX_LISTED = 12
# One long name must not push the other columns off the screen.
MAX_CELL = 48
TITLES = {
    "ratio_cut": "RatioCut",
    "ncut": "NCut",
    "ari": "ARI",
    "nmi": "NMI",
    "central": "most central members",
    "q_value": "q",
    "term_size": "in all clusters",
    "other": "linked to",
    "over_chance": "times chance",
}


def number(value: object, digits: int = DIGITS) -> str:
    """A count with thousands separators, a real number to ``digits`` figures, or text as it is."""
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return "-"
    if not isinstance(value, Real):
        return printable(value)
    real = float(value) + 0.0  # turns -0.0 into 0.0
    return f"{real:,.0f}" if 10**digits - 0.5 <= abs(real) < 1e12 else f"{real:.{digits}g}"


def listed(values: Iterable[object], limit: int = MAX_LISTED) -> str:
    """The first ``limit`` values, and how many follow."""
    items = list(values)
    shown = ", ".join(number(value) for value in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def fields(pairs: Iterable[Field]) -> str:
    """Labelled lines, each wrapped beside its label."""
    return "\n".join(
        textwrap.fill(
            printable(text),
            WIDTH,
            initial_indent=f"{label} ".ljust(LABEL_WIDTH),
            subsequent_indent=" " * LABEL_WIDTH,
            break_on_hyphens=False,
        )
        for label, text in pairs
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, limit: int | None = MAX_ROWS
) -> str:
    """Aligned columns: text to the left, numbers to the right, cut off after ``limit`` rows."""
    every_row = list(rows)
    shown = every_row[:limit]
    columns = [_column(title, [row[i] for row in shown]) for i, title in enumerate(header)]
    lines = ["  " + "  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    if len(shown) < len(every_row):
        lines.append(f"  and {len(every_row) - len(shown):,} more; {spelled(JSON)} has every row")
    return "\n".join(lines)


def columns_table(columns: Mapping[str, np.ndarray], limit: int = MAX_ROWS) -> str:
    """The first rows of a table. A cell that holds names lists them."""
    cells = zip(*(values.tolist() for values in columns.values()), strict=True)
    rows = ([", ".join(map(str, c)) if isinstance(c, list) else c for c in row] for row in cells)
    return table([TITLES.get(name, name) for name in columns], rows, limit=limit)


def titled(label: str, title: str, body: str) -> str:
    """A table under a labelled line."""
    return f"{fields([(label, title)])}\n{body}"


def degree_title(weighted: bool) -> str:
    """What a reader calls the sum of a node's weights."""
    return "weighted degree" if weighted else "degree"


def sections(*parts: str) -> str:
    """The parts that are not empty, with a blank line between them."""
    return "\n\n".join(filter(None, parts))


def _column(title: str, values: Sequence[object]) -> list[str]:
    cells = [_shortened(printable(text)) for text in (title, *_alike(values))]
    width = max(map(_display_width, cells))
    padded = [(cell, " " * (width - _display_width(cell))) for cell in cells]
    if any(isinstance(value, str) for value in values):
        return [cell + padding for cell, padding in padded]
    return [padding + cell for cell, padding in padded]


def _alike(values: Sequence[object]) -> list[str]:
    """A column's cells, its real numbers with equally many decimals where their sizes allow."""
    reals = [value for value in values if _is_real(value)]
    powers = [math.floor(math.log10(abs(real))) for real in reals if real]
    if not powers or max(powers) - min(powers) >= DIGITS or not -DIGITS < max(powers) < 12:
        return [number(value) for value in values]
    whole = all(real.is_integer() for real in reals)
    # The largest gets its usual digits, and the smallest at least two.
    decimals = 0 if whole else max(0, DIGITS - 1 - max(powers), 1 - min(powers))
    return [f"{value:z,.{decimals}f}" if _is_real(value) else number(value) for value in values]


def _is_real(value: object) -> TypeGuard[float]:
    return isinstance(value, float) and math.isfinite(value)


def _shortened(cell: str) -> str:
    return cell if len(cell) <= MAX_CELL else cell[: MAX_CELL - 3] + "..."


def _display_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def which_components(held: Bools) -> str:
    """The words that limit a figure to some components, given from the largest; none for all."""
    count = int(held.sum())
    if held.all():
        return ""
    if not held[:count].all():
        return f" for the {counted(count, 'component')} with clusters"
    return " for the largest component" if count == 1 else f" for the {count:,} largest components"


def zero_noun(signed: bool) -> str:
    """What each zero eigenvalue stands for."""
    return "balanced component" if signed else "component"


def kind_words(kind: Sequence[str]) -> str:
    """A graph's kind as the words before its noun, such as ``signed, directed ``."""
    return ", ".join(kind) + " " if kind else ""
