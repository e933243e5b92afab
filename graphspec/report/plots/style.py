"""The look that all plots share."""

from functools import cache
from typing import Any

import numpy as np
from matplotlib import colormaps, rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import ListedColormap, to_hex, to_rgb
from matplotlib.font_manager import fontManager
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from graphspec.report.plots.drawing import WIDE
from graphspec.runtime.messages import printable

# The Okabe-Ito colours, which stay apart under the common kinds of colour blindness, with
# indigo for their black so that text can be read on top. Beyond eight, the marker and the
# lightness change too.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#332288", "#DDCC33")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
LIGHTENINGS = (0.0, -0.4, 0.45)  # the share of white mixed in; below 0, of black
SHADE_COUNT = len(COLORS) * len(LIGHTENINGS)
BLUE, ORANGE, VERMILION = COLORS[0], COLORS[1], COLORS[5]
INK, GREY, PALE = "#222222", "#6B6B6B", "#BDBDBD"
HOSTILE = "#B2182B"  # of negative weights
# The lightest shade must still show on white paper.
SHADES = ListedColormap(colormaps["Blues"](np.linspace(0.3, 1.0, 256)))

OBJECTIVES = {"ratiocut": "RatioCut", "ncut": "NCut"}

SMALL_TEXT = 8  # points: the least that journals print
CENTERED: dict[str, Any] = {"ha": "center", "va": "center_baseline", "fontsize": SMALL_TEXT}
RASTER_ABOVE = 700  # more shapes than this make an SVG or PDF large and slow to open
NAME_LENGTH = 24  # characters of a user's text that a plot has room for
# matplotlib's own font lacks Chinese, Japanese and Korean; these come with the common systems.
EAST_ASIAN_FONTS = {"Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic"}


def axes(ax: Axes | None, size: tuple[float, float] = WIDE) -> Axes:
    """The given Axes or those of a new pyplot figure, without the top and right frame."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def without_axes(ax: Axes) -> None:
    """For a drawing whose coordinates mean nothing."""
    ax.spines[:].set_visible(False)
    ax.set(xticks=[], yticks=[])
    ax.set_aspect("equal", adjustable="datalim")


def cluster_color(cluster: int) -> str:
    if cluster < 0:
        return PALE
    turn, hue = divmod(cluster, len(COLORS))
    share = LIGHTENINGS[turn % len(LIGHTENINGS)]
    red, green, blue = np.array(to_rgb(COLORS[hue])) * (1 - abs(share)) + max(share, 0)
    return to_hex((red, green, blue))


def ink_on(color: str) -> str:
    """White or black, whichever reads better on the colour."""
    return "white" if np.dot(to_rgb(color), (0.3, 0.59, 0.11)) < 0.5 else "black"


def marker_size(count: int, *, across: float = 110.0, largest: float = 8.0) -> float:
    """The diameter in points at which `count` markers spread over a plot stay apart."""
    return float(np.clip(across / np.sqrt(max(count, 1)), 1.2, largest))


def heading(ax: Axes, text: str) -> None:
    ax.set_title(text, loc="left", fontsize="medium", **literal())


def key(ax: Axes, place: Any) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(fontsize=SMALL_TEXT, loc=place, edgecolor=PALE, framealpha=0.9)


def bar_axes(ax: Axes) -> Axes:
    """Room for a colour bar, which takes none from the caller's other Axes."""
    return ax.inset_axes((1.03, 0.2, 0.03, 0.6))


def name_ticks(ax: Axes, names: list[str], letters_across: int) -> None:
    """Write a name under each whole x, slanted if they would run into each other."""
    longest = max(map(len, names))
    look: dict[str, Any] = {"fontsize": SMALL_TEXT, **literal()}
    if (longest + 0.5) * len(names) > letters_across:
        slanted = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        look |= slanted if len(names) <= letters_across / 3 else {"rotation": 90}
    ax.set_xticks(range(len(names)), names, **look)


def center_bars(ax: Axes, count: int) -> None:
    """Keep one or two bars from filling the whole width."""
    margin = 0.7 + max(4 - count, 0) / 2
    ax.set_xlim(-margin, count - 1 + margin)


def footnote(ax: Axes, text: str) -> None:
    """Say in small print, under a plot without axes, what it shows or leaves out."""
    ax.set_xlabel(text, loc="left", fontsize=SMALL_TEXT, color=GREY, **literal())


def short_name(name: object, length: int = NAME_LENGTH) -> str:
    text = printable(name)
    return text if len(text) <= length else text[: length - 1] + "…"


def literal() -> dict[str, Any]:
    """Text properties under which a user's text is drawn as typed, dollar signs included."""
    families = [*rcParams["font.family"], *_installed_fallback_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


@cache
def _installed_fallback_fonts() -> list[str]:
    return sorted(EAST_ASIAN_FONTS.intersection(fontManager.get_font_names()))


def count_axis(ax: Axes, label: str) -> None:
    """Label the x axis and give it whole numbers only."""
    ax.set_xlabel(label)
    ax.xaxis.set_major_locator(
        MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )
    ax.xaxis.set_major_formatter("{x:,.0f}")


def plain_log_ticks(axis: Axis, low: float, high: float) -> None:
    """Tick a short logarithmic axis at 1, 2, 5, 10 and so on, written as plain numbers."""
    if high < 1_000 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(NullFormatter())
