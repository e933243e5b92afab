"""Names that differ as text, though a reader would take them for one."""

import unicodedata
from typing import Any

from graphspec.runtime.messages import counted

# Such slips come from typing and pasting, which larger networks are not made by.
MAX_CHECKED_NAMES = 50_000


def as_seen(name: str) -> str:
    """One spelling for composed and decomposed accents, and for all kinds of space."""
    return name if name.isascii() else unicodedata.normalize("NFKC", name)


def lookalike_notes(names: Any) -> list[str]:
    """A note on names such as ``Zoe`` and ``ZOE``, or ``7`` and ``7.0``, which stay two nodes."""
    if len(names) > MAX_CHECKED_NAMES:
        return []
    first_of: dict[str, str] = {}
    pairs = [
        (first, name)
        for name in names.tolist()
        if (first := first_of.setdefault(as_seen(name).lower().removesuffix(".0"), name)) != name
    ]
    if not pairs:
        return []
    example = " and ".join(map(ascii, pairs[0]))
    return [
        f"Kept apart {counted(len(pairs), 'pair')} of names that look alike, such as {example}."
    ]
