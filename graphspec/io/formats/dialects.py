"""The edge tables whose publishers say what the columns mean."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import ReadOptions
from graphspec.io.tables.columns import is_rising, simplified
from graphspec.io.tables.numbers import is_numeric
from graphspec.io.tables.table import TableReader
from graphspec.runtime.arrays import Bools, object_array
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Option

# Columns by number from 1, or by a pattern for their simplified names. The first found is used.
Wanted: TypeAlias = tuple[str | int, ...]


@dataclass(frozen=True)
class Dialect:
    """What a publisher's specification settles. The general rule settles the rest.

    Attributes:
        sign: A pattern for the comments, the header and the first row, one a line.
        arcs, links, sides: Patterns there for a directed, an undirected and a two-mode network.
        mirrored: An undirected edge may be listed once in each direction.
        blank: The cell that stands for no node. Its row is skipped.
        skipped: The kinds of row that are no edge: a name for them, a column and a pattern.
        counted: Likewise the rows that are edges of another kind, and what to say of them.
        renamed: Gives the nodes their names, where the ends are only ids.
    """

    title: str
    sign: str = "(?!)"
    source: Wanted = ()
    target: Wanted = ()
    weight: Wanted = ()
    time: int | None = None
    arcs: str = "(?!)"
    links: str = "(?!)"
    sides: str = "(?!)"
    mirrored: bool = False
    blank: str = ""
    skipped: tuple[tuple[str, Wanted, str], ...] = ()
    counted: tuple[tuple[str, Wanted, str], ...] = ()
    renamed: Callable[[EdgeList, bool], EdgeList] | None = None

    def applied(self, table: TableReader, options: ReadOptions) -> ReadOptions:
        """The options, with the dialect's columns where the user named none."""
        columns = {key: find(table, getattr(self, key)) for key in ("source", "target", "weight")}
        if (options.source, options.target) != (None, None):
            columns = {"weight": columns["weight"]} if len(self.source) == 0 else {}
        found: dict[str, Any] = {
            key: at + 1
            for key, at in columns.items()
            if at is not None and getattr(options, key) is None
        }
        return replace(options, **found)


def _biogrid_names(edges: EdgeList, is_whole: bool) -> EdgeList:
    """A gene is its id. Its name is its symbol, with its organism where two share that."""
    ends = np.column_stack([edges.source, edges.target]).ravel()
    rows, sides = np.divmod(np.unique(ends, return_index=True)[1], 2)
    columns = {simplified(name): cells for name, cells in edges.edge_attributes.items()}

    def of_nodes(stem: str) -> list[str | None]:
        pair = [_named(columns, rf"{stem}(for|interactor)?{end}(id)?") for end in "ab"]
        if any(column is None for column in pair):
            return [None] * len(rows)
        both = [column.take(rows).to_pylist() for column in pair]
        cells = (both[side][node] for node, side in enumerate(sides.tolist()))
        return [None if cell in ("-", "", "N/A", None) else str(cell) for cell in cells]

    ids, organisms = edges.names.tolist(), of_nodes("organism(id)?")
    known = zip(of_nodes("officialsymbol"), of_nodes("systematicname"), ids, strict=True)
    names = [symbol or systematic or id for symbol, systematic, id in known]
    for more, always in ((organisms, not is_whole), (ids, False)):
        # A piece of a table cannot know which symbols the other pieces share with it.
        count = Counter(names)
        names = [
            f"{name} ({one})" if one and (always or count[name] > 1) else name
            for name, one in zip(names, more, strict=True)
        ]
    known_of = {"id": ids if ids != names else [], "organism": organisms}
    attributes = {key: object_array(cells) for key, cells in known_of.items() if any(cells)}
    return replace(edges, names=object_array(names), attributes=attributes)


def _named(columns: Mapping[str, Any], pattern: str) -> Any:
    return next((cells for name, cells in columns.items() if re.fullmatch(pattern, name)), None)


_SYSTEM = ("experimentalsystemtype",)
_BIOGRID = Dialect(
    "BioGRID",
    r"official.symbol.(interactor.|for.)?a\b",
    source=("biogrididinteractora", "interactora", "officialsymbol(interactor)?a"),
    target=("biogrididinteractorb", "interactorb", "officialsymbol(interactor)?b"),
    links="",
    blank="-",
    counted=(("genetic interaction", _SYSTEM, "genetic"),),
    renamed=_biogrid_names,
)
_MITAB_ID = r"(\S+:[^\t]+|-)\t"

DIALECTS = {
    "string": Dialect(
        "STRING",
        r"^(protein1|node1|stringId_A|item_id_a)\t.*\t(combined_)?score\b",
        source=("preferrednamea",),
        target=("preferrednameb",),
        weight=("combinedscore", "score"),
        mirrored=True,
    ),
    "biogrid": _BIOGRID,
    "biogrid-physical": replace(_BIOGRID, skipped=_BIOGRID.counted),
    "biogrid-genetic": replace(
        _BIOGRID, skipped=(("physical interaction", _SYSTEM, "physical"),), counted=()
    ),
    "mitab": Dialect(
        "PSI-MITAB",
        rf"^{_MITAB_ID * 2}([^\t\n]*\t){{7}}(taxid:|-\t)(.*?\t){{4}}",
        source=(1,),
        target=(2,),
        links="",
        blank="-",
        skipped=(("negative result", ("negative", 36), "true"),),
        counted=(("genetic interaction", (12,), ".*genetic.*"),),
    ),
    "konect": Dialect(
        "KONECT",
        r"\A%\s*(sym|asym|bip)\b",
        source=(1,),
        target=(2,),
        weight=(3,),
        time=4,
        arcs=r"\A%\s*asym",
        links=r"\A%\s*(sym|bip)",
        sides=r"\A%\s*bip",
    ),
    "snap": Dialect(
        "SNAP",
        r"^#\s*(FromNodeId|Nodes: \d+\s+Edges: \d+|(un)?directed (node )?graph)",
        weight=("sign",),
        arcs=r"\A#\s*directed graph",
    ),
    "sociopatterns": Dialect("SocioPatterns", source=(2,), target=(3,), time=1, links=""),
    "nodexl": Dialect("NodeXL", r"^Vertex 1\tVertex 2\b", weight=("edgeweight",)),
}
# SocioPatterns' badges report every 20 seconds.
_CONTACT_INTERVAL = 20


def top_of(table: TableReader) -> str:
    """The text in which a dialect's patterns are looked for."""
    rows = [row for row in (table.names, *table.sample[:1]) if row]
    return "\n".join([*table.comments, *map("\t".join, rows)])


def shows(pattern: str, top: str) -> bool:
    """Whether the top of a table has one of a dialect's patterns."""
    return bool(re.search(pattern, top, re.IGNORECASE | re.MULTILINE))


def dialect_of(table: TableReader, options: ReadOptions) -> Dialect | None:
    """The dialect that is asked for, or that the table announces."""
    if options.format in DIALECTS:
        dialect = DIALECTS[options.format]
        if dialect.renamed and dialect.skipped and find(table, _SYSTEM) is None:
            text = "no column says which interactions are physical"
            raise InputError(table.place, text, ("pass ", Option("format", "biogrid")))
        return dialect
    top = top_of(table)
    announced = next((one for one in DIALECTS.values() if shows(one.sign, top)), None)
    return announced or (DIALECTS["sociopatterns"] if _lists_contacts(table) else None)


def _lists_contacts(table: TableReader) -> bool:
    """``t i j`` has no header to announce it, so the file's ending or ``Ci Cj`` has to."""
    if table.names or not (table.width == 5 or (table.width == 3 and ".dat" in table.place)):
        return False
    times, *others = zip(*table.sample, strict=True)
    on_beat = all(time.isdecimal() and int(time) % _CONTACT_INTERVAL == 0 for time in times)
    meeting = not set(others[0]).isdisjoint(others[1]) and set(times).isdisjoint(others[0])
    return (
        on_beat
        and meeting
        and (is_rising(times) or (table.width == 5 and not is_numeric(others[2])))
    )


def find(table: TableReader, wanted: Wanted) -> int | None:
    """The position of the first wanted column that the table has."""
    plain = [simplified(name) for name in table.names or ()]
    for one in wanted:
        if isinstance(one, int) and one <= table.width:
            return one - 1
        for position, name in enumerate(plain):
            if isinstance(one, str) and re.fullmatch(one, name):
                return position
    return None


def matching(cells: Any, pattern: str) -> Bools:
    """Which cells of an Arrow column are as the pattern says, in any letter case."""
    from pyarrow import compute

    found = compute.match_substring_regex(cells.cast("string"), f"(?i)^({pattern})$")
    rows = np.zeros(len(found), dtype=bool)
    rows[compute.indices_nonzero(found).to_pylist()] = True
    return rows
