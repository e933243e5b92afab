"""Each format's reader and writer, and which format a file has.

A file's content decides; its name only where content cannot.
"""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any, Literal, TypeAlias, get_args

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import LEAVE_OUT_WEIGHT, ZIP, InputFile, ReadOptions, as_utf8
from graphspec.io.tables.table import binary_table_format
from graphspec.runtime.errors import InputError

ReadFormat: TypeAlias = Literal[
    "table", "edgelist", "matrix", "graphml", "gexf", "gml", "pajek", "mtx", "metis", "sif",
    "adjlist", "npz", "json", "mat", "chaco", "string", "biogrid", "biogrid-physical",
    "biogrid-genetic", "mitab", "konect", "snap", "sociopatterns", "nodexl", "h5ad",
]  # fmt: skip
FORMATS: tuple[ReadFormat, ...] = get_args(ReadFormat)

# Each format's module and function, imported when first needed.
_READERS = {
    "graphml": "graphml:read_graphml",
    "gexf": "gexf:read_gexf",
    "gml": "gml:read_gml",
    "pajek": "pajek:read_pajek",
    "mtx": "matrix_market:read_matrix_market",
    "metis": "metis:read_metis",
    "sif": "neighbors:read_sif",
    "adjlist": "neighbors:read_adjacency_list",
    "npz": "arrays:read_array",
    "mat": "arrays:read_matlab",
    "json": "node_link:read_json",
    "chaco": "metis:read_metis",
    "h5ad": "h5ad:read_h5ad",
}
# All other formats are tables.
TABLES = tuple(format for format in FORMATS if format not in _READERS)
_WRITERS = dict.fromkeys(("txt", "edges", "edgelist"), "edge_table:write_spaced") | {
    "graphml": "graphml:write_graphml",
    "gexf": "gexf:write_gexf",
    "csv": "edge_table:write_csv",
    "tsv": "edge_table:write_tsv",
    "parquet": "edge_table:write_parquet",
    "mtx": "matrix_market:write_matrix_market",
    "npz": "arrays:write_npz",
}

# The formats whose readers are given UTF-8. The others are binary, or may name their encoding.
_TEXT = ("gml", "pajek", "mtx", "metis", "chaco", "sif", "json")
# The formats whose edges have at most one value, as messages call them.
_WITHOUT_NAMED_WEIGHTS = {
    "pajek": "Pajek",
    "mtx": "Matrix Market",
    "metis": "METIS",
    "sif": "SIF",
    "adjlist": "an adjacency list",
    "chaco": "Chaco",
    "npz": "a matrix",
    "mat": "a matrix",
}

HDF5 = b"\x89HDF\r\n\x1a\n"
_HEAD_BYTES = 2**16
_COMMENTS = r"(?:\s++|[#%][^\r\n]*+)*+"
_XML = r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^>\[]|\[.*?\])*+>)*+<(?:\w+:)?"
_SIGNATURES = {
    "graphml": _XML + r"graphml\b",
    "gexf": _XML + r"gexf\b",
    "mtx": r"%+\s*MatrixMarket",
    "pajek": _COMMENTS
    + r"(?:[^*\r\n]*+[\r\n]++){0,5}\*(?:vertices|network|partition|vector)\b(?![,;])",
    "json": r'\s*(?:\{\s*"|\[\s*\{\s*")',
    "mat": r"MATLAB \d\.\d MAT-file",
    "gml": _COMMENTS + r'(?:(?!graph\b)\w++\s++(?:"[^"]*+"|[\d.]++)\s*+){0,9}graph\s*\[',
}
# Formats that would otherwise pass for an edge list.
_FOREIGN = {
    "a web page": r"\s*<(?:!doctype html|html)",
    "XML, but neither GraphML nor GEXF": r"\s*<(?:\?xml|!doctype|graph\b)",
    "Python's own spelling, not JSON": r"\s*\[?\s*\{\s*u?'",
    "a list in JSON or Python": r"\s*\[\s*[\[{]",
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


def list_edges(file: InputFile, options: ReadOptions) -> EdgeList:
    """A network file's nodes and edges, as it lists them."""
    format = format_of(file, options)
    named = options.weight is not None and str(options.weight).lower() != "weight"
    if named and format in _WITHOUT_NAMED_WEIGHTS:
        text = f"{_WITHOUT_NAMED_WEIGHTS[format]} has no named weights"
        raise InputError(file.name, text, LEAVE_OUT_WEIGHT)
    read = _imported(_READERS.get(format, "edge_table:read_table"))
    return read(as_utf8(file, options.encoding) if format in _TEXT else file, options)


def writer_for(format: str) -> Callable[..., Iterable[str | bytes]]:
    """The function that yields a graph's file in pieces."""
    return _imported(_WRITERS[format])


def _imported(name: str) -> Any:
    module, function = name.split(":")
    return getattr(import_module(f"graphspec.io.formats.{module}"), function)


def network_signature(file: InputFile) -> str | None:
    """The network format that the file's first bytes announce, if any."""
    head, flags = _head(file), re.IGNORECASE | re.DOTALL
    return next((name for name, sign in _SIGNATURES.items() if re.match(sign, head, flags)), None)


def _head(file: InputFile) -> str:
    """Signatures are ASCII, which dropping the zero bytes recovers from UTF-16 and UTF-32 too."""
    return file.data[:_HEAD_BYTES].replace(b"\0", b"").decode("ascii", "ignore")


def format_of(file: InputFile, options: ReadOptions) -> str:
    """The stated format, or else the one that the file has."""
    if options.format:
        return options.format
    if file.data.startswith(HDF5):
        return "h5ad"
    if binary_table_format(file):
        return "table"
    if file.data.startswith((ZIP, b"\x93NUMPY")):
        return "npz"
    if format := network_signature(file):
        return format
    head = _head(file)
    if file.suffix == ".lgl":  # its `# name` lines would pass for comments
        raise InputError(file.name, "this is LGL", "give GraphML or an edge list")
    if file.suffix in _BY_SUFFIX and not re.match(_FOREIGN["a web page"], head, re.IGNORECASE):
        return _BY_SUFFIX[file.suffix]
    for what, signature in _FOREIGN.items():
        if re.match(signature, head, re.IGNORECASE):
            raise InputError(file.name, f"this is {what}", "give GraphML or an edge list")
    return "metis" if _is_metis(file, head, options) else "table"


def _is_metis(file: InputFile, head: str, options: ReadOptions) -> bool:
    """Lines of numbers are METIS if the name says so and they are ragged, or the counts agree."""
    lines = [line.split() for line in head.splitlines()[:1000] if not line.startswith("%")]
    if not re.match(_COMMENTS + r"\d+[ \t]+\d+\s", head):
        return False
    ragged = len({len(words) for words in lines[1:-1] or lines}) > 1
    named = file.suffix in (".graph", ".metis", ".chaco")
    if not (named or ragged):
        return False
    from graphspec.io.formats.metis import is_metis

    return (named and ragged) or is_metis(as_utf8(file, options.encoding), named=named)
