"""What the names and the first cells of a table's columns say about them."""

import re
from collections.abc import Sequence
from itertools import combinations

from graphspec.runtime.errors import InputError

# Long lists of columns are cut short in messages.
LISTED_COLUMNS = 8

# The names of an edge's two ends, as `simplified` spells them. The first pair found is used.
_END_NAMES = re.findall(
    r"(\w+)/(\w+)",
    """
    officialsymbolinteractora/officialsymbolinteractorb officialsymbola/officialsymbolb
    source/target src/dst src/dest src/tgt src/trg src/target source/dest source/destination
    source/sink from/to origin/destination origin/dest orig/dest sender/receiver sender/recipient
    head/tail parent/child ego/alter citing/cited follower/followee follower/followed bait/prey
    regulator/target tf/target predator/prey consumer/resource winner/loser caller/callee
    exporter/importer pre/post presynaptic/postsynaptic subject/object start/end u/v i/j
    """,
)
_FILLER = re.compile(r"(node|vertex|n)?(id|name|label)?$|^(node|vertex|id)")
_NODE_NOUN = re.compile(
    r"node|vertex|protein|gene|interactor|symbol|user|person|actor|author|character|item|name|"
    r"entity|word|species|city|country|airport|team|player|drug|^(numeric)?id$"
)
_NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_NO_VALUE = frozenset(["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "inf", "-inf"])


def simplified(name: str) -> str:
    """A column's name without case, spacing or punctuation: ``Node ID`` is ``nodeid``."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find_column(wanted: str | int, names: Sequence[str] | None, width: int, place: str) -> int:
    """The position of a column given by its name, or by its number from 1."""
    text = str(wanted)
    for spell in (str, str.casefold, simplified):
        spelled = [spell(name) for name in names or ()]
        if isinstance(wanted, str) and spell(text) in spelled:
            return spelled.index(spell(text))
    if text.isdecimal() and 1 <= int(text) <= width:
        return int(text) - 1
    known = f"one of {quoted_list(names)}, or " if names else ""
    raise InputError(place, f"no column {wanted!r}", f"give {known}a number from 1 to {width}")


def named_ends(names: Sequence[str]) -> tuple[int, int] | None:
    """The two columns whose names mark them as an edge's ends, if there are such."""
    plain = [simplified(name) for name in names]
    bare = [_FILLER.sub("", name) for name in plain]
    for spelled in (plain, bare):
        for first, second in _END_NAMES:
            # `start` and `end` are more often times, where there are other columns to be nodes.
            if first in spelled and second in spelled and (first != "start" or len(names) < 4):
                return spelled.index(first), spelled.index(second)
    nouns = [i for i, name in enumerate(plain) if _NODE_NOUN.search(name.rstrip("12ab") or name)]
    for i, j in combinations(nouns[: 2 * LISTED_COLUMNS], 2):
        # With a `gene3` beside them, `gene1` and `gene2` are measurements.
        if (stem := shared_stem(names[i], names[j])) and stem + "3" not in plain:
            return i, j
    return None


def says_edges(names: Sequence[str]) -> bool:
    """Whether two names can mean nothing but the ends of an edge."""
    return set(map(simplified, names)) in (
        {"source", "target"},
        {"from", "to"},
        {"citing", "cited"},
    )


def shared_stem(first: str, second: str) -> str:
    """``gene`` for ``gene1`` and ``gene2`` or ``Gene A`` and ``Gene B``; else nothing."""
    first, second = sorted([simplified(first), simplified(second)])
    for one, other in (("1", "2"), ("a", "b"), ("i", "j"), ("from", "to"), ("source", "target")):
        before, mark, after = first.rpartition(one)
        if mark and second == before + other + after:
            return before + after
    return ""


def is_number(cell: str) -> bool:
    """Whether a cell is written as a number, with a decimal point or comma."""
    return bool(_NUMBER.fullmatch(cell))


def is_missing(cell: str) -> bool:
    """Whether a cell is one of the usual ways to say that a number is not there."""
    return cell.lower() in _NO_VALUE


def is_numeric(cells: Sequence[str]) -> bool:
    """Whether most of a column's values are numbers: a stray word must not hide a column."""
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number, present)) > len(present)


def quoted_list(names: Sequence[object]) -> str:
    """Names for a message, cut short if there are many."""
    shown = ", ".join(map(repr, names[:LISTED_COLUMNS]))
    hidden = len(names) - LISTED_COLUMNS
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
