"""Names that look alike, and names that are taken."""

import unicodedata
from collections.abc import Collection
from typing import Any

from graphspec.runtime.messages import Note, counted

# Such slips come from typing and pasting, which longer lists are not made by.
MAX_CHECKED_NAMES = 50_000


def as_seen(name: str) -> str:
    """One spelling for composed and decomposed accents, and for all kinds of space."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name)


def lookalike_notes(names: Collection[Any], what: str) -> list[Note]:
    """A note on names such as ``Zoe`` and ``ZOE``, or ``7`` and ``7.0``, which stay apart."""
    texts = (
        [one for one in names if isinstance(one, str)] if len(names) <= MAX_CHECKED_NAMES else []
    )
    joined = "".join(texts)
    if joined.isascii() and joined.isdigit():
        return []
    first_of: dict[str, str] = {}
    pairs = [
        (first, one) for one in texts if (first := first_of.setdefault(_loosely(one), one)) != one
    ]
    if not pairs:
        return []
    count, example = counted(len(pairs), "pair"), " and ".join(map(ascii, pairs[0]))
    return [Note(f"Kept apart {count} of {what} that look alike, such as {example}")]


def _loosely(name: str) -> str:
    return as_seen(name).lower().strip().removesuffix(".0")


def free_name(name: str, taken: Collection[str]) -> str:
    """The name, or else ``name_2``, ``name_3`` and so on."""
    candidate, number = name, 1
    while candidate in taken:
        candidate = f"{name}_{(number := number + 1)}"
    return candidate
