"""What a table's columns hold, and which of them are an edge's two nodes and its weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

from graphspec.io.tables.numbers import is_number, is_numeric
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, Phrase

Cells = Sequence[str]

AS_POINTS = Option("is_points", True, in_python="read_points() and similarity_graph()")
DELIMITER_OR_FORMAT = (Option("delimiter"), " or ", Option("format"))
_NODE_COLUMNS = (Option("source"), " and ", Option("target"))
POINTS_OR_EDGES = ("use ", AS_POINTS, ", or name the node columns with ", _NODE_COLUMNS)

# The years 1985 to 2049, in seconds or milliseconds.
_UNIX_TIMES = ((5e8, 2.5e9), (5e11, 2.5e12))
# SocioPatterns badges report every 20 seconds, and some studies count from their own start.
_CONTACT_INTERVAL = 20
# Source, target, weight and time: more numbers than these a row are measurements.
_MAX_NUMERIC_COLUMNS = 4
# With fewer rows than this, it means nothing that no name repeats.
_TELLING_ROWS = 8
_WEIGHT_NAMES = ("weight", "combinedscore", "weights", "edgeweight")
_ROW_NAMES = ("", "unnamed0", "index")
_AXIS = re.compile(r"[xyz]|(x|pc|dim|feature|umap|tsne)\d+|lat(itude)?|lon(g|gitude)?|lng")
_ID_WORD = re.compile(r"(?<![a-z])(id|entrez)(?![a-z])", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}")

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

SAMPLE_ROWS = 500


@dataclass(frozen=True)
class EdgeColumns:
    """Positions from 0, with a phrase that says so, and notes on what else could be meant.

    ``doubtful`` is true where the nodes are numbers that only their position made nodes.
    """

    source: int
    target: int
    weight: int | None
    description: str
    notes: tuple[Note, ...]
    doubtful: bool


def choose_columns(
    names: Sequence[str] | None,
    sample: Sequence[Cells],
    *,
    place: str,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    unweighted: bool = False,
    trusted: bool = False,
    remedy: Phrase = POINTS_OR_EDGES,
) -> EdgeColumns:
    """Choose from the header, if any, and each column's first cells as text.

    A table that looks like measurements is refused, unless it is ``trusted`` to list edges.
    """
    width = len(sample)
    if width < 2:
        raise InputError(place, "one column cannot hold edges", ("set ", DELIMITER_OR_FORMAT))

    def title(column: int) -> str:
        return repr(names[column]) if names and names[column] else f"column {column + 1}"

    def find(wanted: str | int | None) -> int | None:
        return None if wanted is None else find_column(wanted, names, width, place)

    given, weight_at = (find(source), find(target)), find(weight)
    if weight_at is None:
        weight_at = _named_weight(names or (), given)
    by_name = named_ends(names or ())
    guessed = by_name or _ends_by_position(names, sample, weight_at)
    first, second = _complete(given, guessed)
    if first == second or (weight is not None and weight_at in (first, second)):
        roles = (Option("source"), ", ", Option("target"), " and ", Option("weight"))
        raise InputError(place, "one column has two roles", ("set ", roles))
    told = trusted or given != (None, None)
    if not (told or (names and says_edges([names[first], names[second]]))):
        reason = _fraction(sample[first]) or _fraction(sample[second])
        if not (reason or by_name):
            reason = _sign_of_measurements(names, sample, first, second)
        if reason:
            raise InputError(place, f"this looks like measurements, not edges ({reason})", remedy)

    others = [i for i in range(width) if i not in (first, second) and is_numeric(sample[i])]
    times = [i for i in others if _is_time(sample[i]) or (names is None and i < first)]
    if weight_at is None and names is None and 2 in others and 2 not in times:
        weight_at = 2
    if unweighted or weight_at in (first, second):
        weight_at = None
    notes = []
    if names is None and (unused := [title(i) for i in times if i != weight_at]):
        notes.append(
            Note(f"Took {' and '.join(unused)} for times, which are neither node nor weight")
        )
    spare = [i for i in others if i not in (weight_at, *times) and (not names or names[i])]
    # Ids and Entrez numbers are numeric too, but nobody would weigh by them.
    spare = [i for i in spare if not (names and _ID_WORD.search(names[i]))]
    if spare and not unweighted:
        notes.append(spare_weights([names[i] if names else i + 1 for i in spare]))
    weights = "no weights" if weight_at is None else f"weights from {title(weight_at)}"
    description = f"nodes from {title(first)} and {title(second)}, {weights}"
    doubtful = not (told or by_name) and (is_numeric(sample[first]) or is_numeric(sample[second]))
    return EdgeColumns(first, second, weight_at, description, tuple(notes), doubtful)


def spare_weights(names: Sequence[object]) -> Note:
    """The note on numeric edge columns that were not used."""
    remedy = (Option("weight", "NAME"), " makes one the weight")
    return Note(f"Numeric edge data not used: {quoted_list(names)}", remedy)


def note_header() -> Note:
    """The note on a header that could have been an edge."""
    return Note("Took the first row for a header", (Option("header", False), " makes it an edge"))


def _named_weight(names: Sequence[str], taken: tuple[int | None, int | None]) -> int | None:
    plain = [None if i in taken else simplified(name) for i, name in enumerate(names)]
    return next((plain.index(name) for name in _WEIGHT_NAMES if name in plain), None)


def _complete(given: tuple[int | None, int | None], guessed: tuple[int, int]) -> tuple[int, int]:
    first, second = given
    if first is None:
        first = guessed[0] if guessed[0] != second else guessed[1]
    if second is None:
        second = guessed[1] if guessed[1] != first else guessed[0]
    return first, second


def _ends_by_position(
    names: Sequence[str] | None, sample: Sequence[Cells], weight: int | None
) -> tuple[int, int]:
    """The first two columns, past any that hold row numbers, times or the kind of link."""
    free = [i for i in range(len(sample)) if i != weight]
    while len(free) > 2 and _precedes_nodes(names and names[free[0]], [sample[i] for i in free]):
        del free[0]
    if len(free) < 2:
        return 0, 1
    if len(free) > 2:
        left, middle, right = (set(sample[i]) for i in free[:3])
        is_relation = not middle & (left | right) and len(middle) < len(right)
        if left & right and is_relation and not is_numeric(sample[free[1]]):
            return free[0], free[2]
    return free[0], free[1]


def _precedes_nodes(name: Sequence[str] | None, columns: Sequence[Cells]) -> bool:
    cells, after = columns[0], columns[1:3]
    if isinstance(name, str) and simplified(name) in _ROW_NAMES and len(set(cells)) == len(cells):
        return True
    if not any(cells) or all(map(_DATE.match, cells)):
        return True
    if _is_time(cells):
        return not any(map(_is_time, after))
    if len(cells) < _TELLING_ROWS or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    ticks = [int(cell) for cell in cells]
    rising = ticks[0] < ticks[-1] and all(a <= b for a, b in pairwise(ticks))
    on_beat = all(tick % _CONTACT_INTERVAL == 0 for tick in ticks)
    nodes_on_beat = all(cell.endswith("0") for cell in after[0])
    return rising and on_beat and not nodes_on_beat and bool(set(after[0]) & set(after[1]))


def _is_time(cells: Cells) -> bool:
    values = [_value(cell) for cell in cells if cell]
    return bool(values) and any(all(low <= v < high for v in values) for low, high in _UNIX_TIMES)


def _value(cell: str) -> float:
    try:
        return float(cell.replace(",", ".")) if is_number(cell) else 0.0
    except ValueError:
        return 0.0


def _fraction(cells: Cells) -> str | None:
    found = next((cell for cell in cells if _value(cell) % 1 > 0), None)
    return f"{found} would be a node" if found and is_numeric(cells) else None


def _sign_of_measurements(
    names: Sequence[str] | None, sample: Sequence[Cells], first: int, second: int
) -> str | None:
    ends = (sample[first], sample[second])
    numeric = [i for i, cells in enumerate(sample) if is_numeric(cells)]
    if second in numeric and len(numeric) > _MAX_NUMERIC_COLUMNS:
        return f"it has {len(numeric)} numeric columns"
    if names and second in numeric and _AXIS.fullmatch(simplified(names[second])):
        return f"{names[second]!r} is the name of a coordinate"
    one_row_each = len(set(ends[0])) == len(ends[0]) >= _TELLING_ROWS
    apart = one_row_each and not set(ends[0]) & set(ends[1])
    measured = second in numeric and first not in numeric
    classed = bool(names) and len(set(ends[1])) < len(ends[1]) and second not in numeric
    if apart and len(set(numeric) - {first}) > 1 and (measured or classed):
        return "each row has a name of its own and several numbers"
    return None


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


def quoted_list(names: Sequence[object]) -> str:
    """Names for a message, cut short if there are many."""
    shown = ", ".join(map(repr, names[:LISTED_COLUMNS]))
    hidden = len(names) - LISTED_COLUMNS
    return f"{shown} and {hidden:,} more" if hidden > 0 else shown
