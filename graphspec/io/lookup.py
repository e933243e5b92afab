"""Finding a graph's nodes by the names that a user types or lists in a file."""

import unicodedata
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from weakref import WeakKeyDictionary

from graphspec.graph.graph import Graph
from graphspec.graph.names import as_seen
from graphspec.io.tables.columns import quoted_list
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Phrase

SUGGESTIONS = 3

# Kept, so that a look-up takes no time that grows with the graph.
_rows: WeakKeyDictionary[Graph, dict[str, int]] = WeakKeyDictionary()


def rows_of(graph: Graph, names: Iterable[Hashable]) -> list[int]:
    """Each name's row, or -1. Names are compared as text, however their accents are encoded."""
    if graph not in _rows:
        texts = list(map(str, graph.nodes))
        rows = dict(zip(texts, range(len(texts)), strict=True))
        _rows[graph] = {as_seen(text): rows[text] for text in texts if not text.isascii()} | rows
    rows = _rows[graph]
    return [rows.get(text, rows.get(as_seen(text), -1)) for text in map(str, names)]


def require_rows(graph: Graph, names: list[Hashable], place: Phrase) -> list[int]:
    """Each name's row. An unknown name is an error that suggests the closest ones."""
    rows = rows_of(graph, names)
    unknown = [str(name) for name, row in zip(names, rows, strict=True) if row < 0]
    if not unknown:
        return rows
    texts = list(map(str, graph.nodes))
    close = _closest(unknown[0], texts)
    remedy = f"its names are like {quoted_list(texts[:SUGGESTIONS])}"
    if close:
        remedy = f"did you mean {' or '.join(map(repr, close))}?"
    others = f" (nor {quoted_list(unknown[1:])})" if unknown[1:] else ""
    raise InputError(place, f"no node is called {unknown[0]!r}{others}", remedy)


def folded(name: str) -> str:
    """The name without capitals and accents."""
    if name.isascii():
        return name.lower()
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _closest(name: str, known: list[str]) -> list[str]:
    """Names that differ in case or accents; or else those that hold this one, or resemble it."""
    wanted, spelling = folded(name), {folded(text): text for text in known}
    if wanted in spelling:
        return [spelling[wanted]]
    holding = sorted((text for text in spelling if wanted in text), key=len)
    close = get_close_matches(wanted, spelling, SUGGESTIONS)
    return [spelling[text] for text in dict.fromkeys([*holding[:1], *close])][:SUGGESTIONS]
