"""The options that say how to solve and cluster. Each key ends in the library's keyword."""

from typing import Any

import click

from graphspec.cli.inputs import Source
from graphspec.cli.options import bundle, choice, option
from graphspec.clustering.assign.rows import ASSIGNMENTS
from graphspec.clustering.settings import METHODS, RULES, Settings
from graphspec.spectral.operator import LAPLACIANS
from graphspec.spectral.spectrum import OPERATORS


class CountOr(click.ParamType):
    """A whole number from 1 up, or one word."""

    name = "count"

    def __init__(self, word: str) -> None:
        self.word = word

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == self.word:
            return value
        if not str(value).isdecimal() or int(value) < 1:
            self.fail(f"{value!r}; give a whole number from 1 up, or {self.word}", param, ctx)
        return int(value)


SOLVER = choice(("auto", "power"), "The eigensolver")
LAPLACIAN = choice(LAPLACIANS, "The Laplacian to report")
TOL = {
    "type": float,
    "metavar": "T",
    "help": "The eigenvalues' relative accuracy: 1e-4 by default, 1e-10 at best.",
}

K = option(
    "Clustering",
    "-k",
    "--k",
    type=CountOr("auto"),
    default="auto",
    metavar="K",
    help="The number of clusters; by default the eigengap chooses.",
)
METHOD = bundle(
    "method_options",
    "Clustering",
    {
        "--method method": choice(METHODS, "Recognisable groups, a low cut, or Ng-Jordan-Weiss"),
        "--rule rule": choice(RULES, "How k is chosen"),
        "--max-k max_k": {"type": int, "metavar": "K", "help": "The largest k to choose."},
        "--refine/--no-refine refine": {
            "help": "Move nodes afterwards (the default), or keep to the textbook's method."
        },
        "--keep-small keep_small": {
            "is_flag": True,
            "help": "Also cluster the components under 2% of the largest one's size.",
        },
        "--assign assign": choice(ASSIGNMENTS, "From the embedding to clusters"),
        "--operator operator": choice(OPERATORS, "Cluster on a similarity operator instead"),
        "--solver solver": SOLVER,
    },
)


def check_method(source: Source, options: dict[str, Any]) -> None:
    """Refuse options that do not go together, before the input is read."""
    if Settings(**options).assign == "sweep":
        source.require_local("--assign sweep")
