"""Which format a file has. Its content decides; its name only where content cannot."""

import re
from collections.abc import Callable
from importlib import import_module

from graphspec.io.listing import Listing
from graphspec.io.options import ReadOptions
from graphspec.io.source import Source, as_utf8
from graphspec.io.tables.table import binary_table_format
from graphspec.runtime.errors import InputError

# Each format's module and function, imported when first needed.
_READERS = {
    "table": ("edgelist", "read_table"),
    "edgelist": ("edgelist", "read_table"),
    "matrix": ("edgelist", "read_table"),
    "graphml": ("graphml", "read_graphml"),
    "gexf": ("gexf", "read_gexf"),
    "gml": ("gml", "read_gml"),
    "pajek": ("pajek", "read_pajek"),
    "mtx": ("matrixmarket", "read_matrix_market"),
    "metis": ("metis", "read_metis"),
    "sif": ("neighbors", "read_sif"),
    "adjlist": ("neighbors", "read_adjacency_list"),
    "npz": ("arrays", "read_array"),
}
FORMATS = tuple(_READERS)

_HEAD_BYTES = 2**16
_COMMENTS = r"(?:\s++|[#%][^\r\n]*+)*+"
_XML = r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>)*+<(?:\w+:)?"
_SIGNATURES = {
    "graphml": _XML + r"graphml\b",
    "gexf": _XML + r"gexf\b",
    "mtx": r"%+\s*MatrixMarket",
    "pajek": _COMMENTS + r"(?:[^*\r\n]*+[\r\n]++){0,5}\*(?:vertices|network)\b(?![,;])",
    "gml": _COMMENTS + r'(?:(?!graph\b)\w++\s++(?:"[^"]*+"|[\d.]++)\s*+){0,9}graph\s*\[',
}
# Formats that would otherwise pass for an edge list.
_FOREIGN = {
    "a web page": r"\s*<(?:!doctype html|html)",
    "XML, but neither GraphML nor GEXF": r"\s*<(?:\?xml|!doctype|graph\b)",
    "JSON": r'\s*(?:\{\s*"|\[\s*[\[{])',
    "Graphviz DOT": r"\s*(?:/\*.*\*/\s*)?(?:strict\s+)?(?:di)?graph\b[^\r\n,]*\{",
    "UCINET DL": r"\s*dl[\s,]+n[rcm]?\s*=",
    "Netdraw VNA": r"\s*\*(?:node|tie) data",
    "GUESS GDF": r"\s*nodedef>",
    "LEDA": _COMMENTS + r"LEDA\.GRAPH",
    "a list of Python tuples": r"\s*\[?\([^(),]+,[^()]+\),?\s*(?:\([^(),]+,[^()]+\),?\s*){2}",
    "DIMACS": r"(?:c\b[^\n]*+\n\s*+)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+",
    "a Git LFS pointer, not the data": r"version https://git-lfs",
}
_BY_SUFFIX = {".graphml": "graphml", ".gexf": "gexf", ".gml": "gml"}
_BY_SUFFIX |= {".sif": "sif", ".adjlist": "adjlist"}


def reader_for(source: Source, options: ReadOptions) -> Callable[[Source, ReadOptions], Listing]:
    """The reader of the stated format, or else of the one that the file has."""
    module, function = _READERS[options.format or _detect(source, options)]
    return getattr(import_module(f"graphspec.io.networks.{module}"), function)


def network_signature(source: Source) -> str | None:
    """The network format that the file's first bytes announce, if any."""
    head, flags = _head(source), re.IGNORECASE | re.DOTALL
    return next((name for name, sign in _SIGNATURES.items() if re.match(sign, head, flags)), None)


def _head(source: Source) -> str:
    """Signatures are ASCII, which dropping the zero bytes recovers from UTF-16 and UTF-32 too."""
    return source.data[:_HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore")


def _detect(source: Source, options: ReadOptions) -> str:
    if binary_table_format(source):
        return "table"
    if source.data.startswith((b"PK\x03\x04", b"\x93NUMPY")):
        return "npz"
    if source.data[257:262] == b"ustar":
        raise InputError(source.name, "this is a tar archive", "unpack it and name the network")
    if format := network_signature(source):
        return format
    head = _head(source)
    if source.suffix == ".lgl":  # its `# name` lines would pass for comments
        raise InputError(source.name, "this is LGL", "give GraphML or an edge list")
    if source.suffix in _BY_SUFFIX and not re.match(_FOREIGN["a web page"], head, re.IGNORECASE):
        return _BY_SUFFIX[source.suffix]
    for what, signature in _FOREIGN.items():
        if re.match(signature, head, re.IGNORECASE):
            raise InputError(source.name, f"this is {what}", "give GraphML or an edge list")
    return "metis" if _is_metis(source, head, options) else "table"


def _is_metis(source: Source, head: str, options: ReadOptions) -> bool:
    """Lines of numbers are METIS if the name says so and they are ragged, or the counts agree."""
    lines = [line.split() for line in head.splitlines()[:1000] if not line.startswith("%")]
    if not re.match(_COMMENTS + r"\d+[ \t]+\d+\s", head):
        return False
    ragged = len({len(words) for words in lines[1:-1] or lines}) > 1
    named = source.suffix in (".graph", ".metis", ".chaco")
    if not (named or ragged):
        return False
    from graphspec.io.networks.metis import is_metis

    return (named and ragged) or is_metis(as_utf8(source, options.encoding), named=named)
