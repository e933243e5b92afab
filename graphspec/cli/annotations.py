"""``--annotations`` and ``--enrichment``, which ``analyze`` and ``cluster`` share."""

from typing import Any

from graphspec.cli.options import option, stacked
from graphspec.cli.outputs import Outputs, Writer, file_option
from graphspec.io.write import TABLE_FORMATS, write_table
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option

ANNOTATIONS = stacked(
    option(
        "Evidence",
        "--annotations",
        metavar="FILE",
        help="Name each cluster by the terms that it is rich in: a GMT file, a table of nodes and "
        "terms, or a node attribute. A cell may hold several, as A;B.",
    ),
    file_option(
        "--enrichment",
        "Every enriched term with its members, in the node table's formats. "
        "A folder given to -o gets it as enrichment.csv.",
    ),
)


def add_enrichment(plan: Outputs, annotations: str | None, path: str | None) -> dict[str, Writer]:
    """Plan ``--enrichment``, and return the file that an output folder gets."""
    if path and not annotations:
        raise InputError(
            Option("enrichment"), "there are no terms", ("add ", Option("annotations"))
        )
    plan.add(path, _write_hits, TABLE_FORMATS)
    return {"enrichment.csv": _write_hits} if annotations else {}


def _write_hits(path: str, view: Any) -> None:
    write_table(path, view.tables.enrichment.columns())
