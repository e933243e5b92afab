"""What GraphML and GEXF share: a streaming XML parser with limits, and values as XML text."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NoReturn
from xml.parsers import expat

from graphspec.graph.edge_list import EdgeList
from graphspec.graph.names import free_name
from graphspec.io.formats.elements import MAX_DEPTH
from graphspec.io.input import InputFile, as_utf8
from graphspec.io.tables.numbers import typed_values
from graphspec.io.tables.writing import ROWS_PER_PIECE, as_text, plain_values, weight_texts
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import printable
from graphspec.runtime.progress import stage
from graphspec.runtime.threads import row_chunks

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']((?!utf)[\w.-]+)""", re.IGNORECASE)
_PIECE = 2**22

# XML 1.0 cannot hold these, even as character references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Parsers would turn literal tabs and line ends in attributes into spaces.
_XML_REFERENCES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    | {"\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# Cytoscape and Gephi have 32-bit and 64-bit integers.
_WHOLE_TYPES = {"int": 2**31, "long": 2**63}


class XmlParser:
    """An expat parser whose errors name the line. ``text`` collects character data."""

    def __init__(self, file: InputFile, encoding: str | None) -> None:
        declared = _DECLARED_ENCODING.match(file.data)
        self.file = as_utf8(file, encoding or (declared[1].decode() if declared else None))
        self.text: list[str] = []
        self.expat = expat.ParserCreate("utf-8")
        self.expat.buffer_text = True
        self.expat.CharacterDataHandler = self.text.append
        self.expat.EntityDeclHandler = self._refuse_entity

    def parse(
        self, start: Callable[[str, dict[str, str]], None], end: Callable[[str], None]
    ) -> None:
        """Call ``start`` and ``end`` for each element. A KeyError is a missing XML attribute."""
        self.expat.StartElementHandler, self.expat.EndElementHandler = start, end
        data = self.file.data
        # Editors and notebooks put blank lines before the declaration, which XML forbids.
        offsets = range(data.find(b"<") if data[:1].isspace() else 0, len(data), _PIECE)
        try:
            with stage("Reading", total=len(offsets)) as advance:
                for offset in offsets:
                    self.expat.Parse(data[offset : offset + _PIECE], False)
                    advance()
            self.expat.Parse(b"", True)
        except expat.ExpatError as error:
            self.fail(
                f"the XML is broken ({expat.ErrorString(error.code)})", "export the file again"
            )
        except KeyError as error:
            self.fail(f"an element lacks its {error.args[0]!r} attribute", "add it")

    def fail(self, problem: str, remedy: str) -> NoReturn:
        """Raise an InputError at the current line."""
        place = f"{self.file.name}:{self.expat.CurrentLineNumber}"
        raise InputError(place, problem, remedy) from None

    def fail_too_deep(self) -> NoReturn:
        """Refuse runaway nesting."""
        self.fail(f"elements are nested over {MAX_DEPTH} deep", "flatten the file")

    def _refuse_entity(self, name: str, *_: object) -> NoReturn:
        self.fail(f"the entity declaration {name!r} is not accepted", "write its text out instead")


def xml_text(text: str) -> str:
    """The text for an XML element or attribute. Codes that XML forbids are spelled out."""
    return _NOT_XML.sub(lambda match: printable(match[0]), text).translate(_XML_REFERENCES)


@dataclass(frozen=True)
class TypedColumn:
    title: str
    type: str
    values: list[Any]

    def text(self, row: int) -> str:
        value = self.values[row]
        if self.type == "boolean":
            return str(value).lower()
        if self.type == "double" and math.isinf(value):
            return "Infinity" if value > 0 else "-Infinity"
        return xml_text(as_text(value)) if self.type == "string" else str(value)


def edge_elements(edges: EdgeList, names: Any, template: str, inside: Any) -> Iterator[str]:
    """The template takes an edge's number, ends and weight, and ``inside(number)`` if given."""
    for rows in row_chunks(len(edges), ROWS_PER_PIECE):
        ends = names[edges.source[rows]], names[edges.target[rows]]
        numbers = range(rows.start, rows.stop)
        weights = repeat("") if edges.weight is None else weight_texts(edges.weight[rows])
        more = map(inside, numbers) if inside else repeat("")
        yield "".join(map(template.format, numbers, *ends, weights, more))


def typed_columns(columns: Mapping[str, Any], reserved: Sequence[str]) -> list[TypedColumn]:
    """Titles differ in more than letter case, to which Cytoscape and Gephi are blind."""
    attributes, taken = [], set(reserved)
    for title, column in columns.items():
        if hasattr(column, "to_pylist"):  # a table's cells
            column = typed_values(column.to_pylist())
        if (lower := title.lower()) in taken:
            title += free_name(lower, {*taken, *map(str.lower, columns)}).removeprefix(lower)
        taken.add(title.lower())
        values = plain_values(column)
        attributes.append(TypedColumn(xml_text(title), _type(values), values))
    return attributes


def values_of(attributes: list[TypedColumn], row: int) -> Iterator[tuple[int, str]]:
    return ((i, one.text(row)) for i, one in enumerate(attributes) if one.values[row] is not None)


def _type(values: list[Any]) -> str:
    present = [value for value in values if value is not None]
    kinds = set(map(type, present))
    if kinds == {bool}:
        return "boolean"
    if kinds == {int}:
        largest = max(map(abs, present))
        return next((name for name, end in _WHOLE_TYPES.items() if largest < end), "string")
    return "double" if kinds and kinds <= {int, float} else "string"
