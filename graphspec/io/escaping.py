"""Keep users' text as text in spreadsheets and XML."""

import re

from graphspec.runtime.messages import printable

# XML 1.0 cannot hold these, even as character references.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Parsers would turn literal tabs and line ends in attributes into spaces.
_XML_REFERENCES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
    | {"\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)
# Leading apostrophes are looked past, so that a name which looks guarded is guarded in turn.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_HARMLESS = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|@\w+", re.ASCII)


def xml_text(text: str) -> str:
    """The text for an XML element or attribute. Codes that XML forbids are spelled out."""
    return _NOT_XML.sub(lambda match: printable(match[0]), text).translate(_XML_REFERENCES)


def guard_formula(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet would run."""
    return "'" + cell if _is_formula(cell) else cell


def unguard_formula(cell: str) -> str:
    """Undo ``guard_formula``."""
    return cell[1:] if cell.startswith("'") and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _HARMLESS.fullmatch(cell)
