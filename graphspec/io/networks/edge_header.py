"""Whether the first row of an edge list is a header or an edge."""

import re

import numpy as np

from graphspec.io.headers import is_missing, is_number, named_ends, shared_stem, simplified
from graphspec.io.listing import Listing
from graphspec.io.tables.heading import words_above_numbers
from graphspec.io.tables.rows import Row
from graphspec.io.tables.text import TextTable

# Below this many rows, a first row that is spelled differently may be so by chance.
_TELLING_ROWS = 3
_COLUMN_WORDS = re.compile(
    r"(node|vertex|source|target|user|item|movie|gene|protein|drug|disease|person|actor|author|"
    r"paper|friend|hero|comic|character|plant|pollinator|host|parasite|species|customer|product|"
    r"group|member|event|student|course|country|company|name|type|weight|interaction|relation|"
    r"tag|hashtag)s?(id|name)?|id"
)


def is_edge_header(first: Row, body: list[Row]) -> bool:
    """A header's words do not recur as nodes, and are familiar or unlike the names below."""
    ends = named_ends(first)
    pair = [first[end] for end in ends] if ends else first[:2]
    if list(map(simplified, pair)) == ["source", "target"]:
        return True
    if _heads_matrix(first, body):
        return True
    below = {cell for row in body if row != first for cell in row}
    if len(pair) < 2 or any(map(is_number, first)) or not below.isdisjoint(pair):
        return False
    if len(pair[0]) == 1 and any(len(cell) == 1 and cell.isalpha() for cell in below):
        return False
    if stem := shared_stem(*pair):
        numbered = re.compile(rf"{re.escape(stem)}(\d+|\w)")
        if any(numbered.fullmatch(simplified(cell)) for cell in below):
            return False
        if ends or (body and ((len(stem) > 2 and min(pair)[-1] in "1A") or stem in "vxn")):
            return True
    if ends or all(_COLUMN_WORDS.fullmatch(simplified(cell)) for cell in pair):
        return True
    styles = {_style(cell) for row in body for cell in row[:2]}
    wordy = all(re.fullmatch(r"[^\W\d_]+([ _.][^\W\d_]+)*", cell) for cell in pair)
    return len(body) >= _TELLING_ROWS and wordy and styles.isdisjoint(map(_style, pair))


def first_row_note(table: TextTable, listing: Listing) -> list[str]:
    """The decision on the first row, where the other one was plausible too."""
    names, sample = table.names, table.sample
    if names:
        plain = {"source", "target"} <= set(map(simplified, names))
        if plain or table.dialect.header_line is None or any(words_above_numbers(names, sample)):
            return []
        return ["Took the first row for a header; --no-header makes it an edge."]
    if any(map(is_number, sample[0])) or len(sample) < 2:
        return []
    # The first row's nodes are rows 0 and 1.
    if np.minimum(listing.source[1:], listing.target[1:]).min() < 2:
        return []
    return ["Took the first row for an edge, though its names never recur; --header skips it."]


def _heads_matrix(first: Row, body: list[Row]) -> bool:
    """A matrix's header repeats its row names, after any corner, above nothing but numbers."""
    row_names = [row[0] for row in body]
    if (
        len(body) < 2
        or is_number(first[0])
        or row_names not in (first[: len(body)], first[1 : len(body) + 1])
    ):
        return False
    return all(is_number(cell) or is_missing(cell) for row in body[:3] for cell in row[1:])


def _style(name: str) -> tuple[bool, ...]:
    """The kind of spelling: ``TP53``, ``Alice`` and ``alice`` are three."""
    return name.isupper(), name.islower(), any(map(str.isdigit, name))
