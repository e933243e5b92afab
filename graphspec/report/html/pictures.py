"""Plots as parts of the page."""

import re
from base64 import b64encode
from dataclasses import dataclass
from math import inf

from markupsafe import Markup

from graphspec.report.plots.drawing import Drawing, Panel, as_bytes

# Inches. Half the page's width or a phone's whole shows a plot of this width at about its own size,
# so that its text can be read on both.
LOW, HIGH, TALL = (4.8, 3.7), (4.8, 4.4), (4.8, 5.8)
# For the layers with too many shapes to stay vectors: sharp on a fine screen, and the least.
_DPI, _LEAST_DPI = 180, 20
# A report has up to 41 pictures, most of them far smaller; that leaves the nodes room.
PICTURE_BYTES = 120_000


@dataclass(frozen=True)
class Picture:
    """An SVG file as a data address, with a name to save it under and words to describe it."""

    address: str
    name: str
    description: str


def picture(
    panel: Panel, size: tuple[float, float], name: str, description: str, room: int = PICTURE_BYTES
) -> Picture:
    """Draw a plot in about ``room`` bytes, as far as a lower resolution can save any."""
    figure, dpi, before = Drawing(panel, size).figure(), _DPI, inf
    while room < len(content := b64encode(as_bytes(figure, "svg", dpi=dpi))) < 0.9 * before:
        dpi, before = max(int(0.85 * dpi * (room / len(content)) ** 0.5), _LEAST_DPI), len(content)
    return Picture(f"data:image/svg+xml;base64,{content.decode()}", f"{name}.svg", description)


def inline(panel: Panel, size: tuple[float, float]) -> Markup:
    """A plot as elements of the page, which its script can reach. It holds no user's text."""
    svg = as_bytes(Drawing(panel, size).figure(), "svg", dpi=_DPI).decode()
    return Markup(re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg[svg.index("<svg") :]))
