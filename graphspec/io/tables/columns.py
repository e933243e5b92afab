"""The one rule for which columns of a table are an edge's two ends and its weight."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise

import numpy as np

from graphspec.graph.edge_list import EdgeList
from graphspec.io.input import ReadOptions, either
from graphspec.io.kinds import ROWS_AND_COLUMNS, TWO_MODE, split_sides
from graphspec.io.tables.modes import is_id, two_kinds
from graphspec.io.tables.numbers import as_float, is_flag, is_missing, is_numeric
from graphspec.runtime.arrays import Ints
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, Option, Phrase

Cells = Sequence[str]

AS_POINTS = Option("is_points", True, in_python="read_points() and similarity_graph()")
PRECOMPUTED = Option("metric", "precomputed", in_python="with metric='precomputed'")
UNWEIGHTED = Option("unweighted", True)
SAMPLE_ROWS = 500
# Long lists of columns are cut short in messages.
LISTED_COLUMNS = 8

# The years 1985 to 2049, in seconds or milliseconds.
_UNIX_TIMES = ((5e8, 2.5e9), (5e11, 2.5e12))
# Source, target, weight and time: more numbers than these a row are measurements.
_MAX_NUMERIC_COLUMNS = 4
# With fewer rows than this, it means nothing that no name repeats.
_TELLING_ROWS = 8
# So many different numbers are in rising order by chance less than once in a hundred.
_TELLING_RISES = 5
# Two columns of numbers draw on the same nodes if they have this share of their values in common.
_SHARED = 0.1

# Names are matched as `simplified` spells them. The first one found is used.
_WEIGHT_NAMES = ("weight", "combinedscore", "weights", "edgeweight", "value", "tie", "sign")
_END_NAMES = re.findall(
    r"(\w+)/(\w+)",
    """
    source/target src/dst src/dest src/tgt src/trg src/target source/dest source/destination
    source/sink from/to origin/destination origin/dest orig/dest sender/receiver sender/recipient
    head/tail parent/child ego/alter citing/cited follower/followee follower/followed bait/prey
    regulator/target tf/target predator/prey consumer/resource winner/loser caller/callee
    exporter/importer pre/post presynaptic/postsynaptic subject/object actor/recipient start/end
    u/v i/j
    """,
)
_FILLER = re.compile(r"(node|vertex|n)?(id|name|label)?$|^(node|vertex|id)")
_NODE_NOUN = re.compile(
    r"node|vertex|protein|gene|interactor|symbol|user|person|actor|author|character|item|name|"
    r"entity|word|species|city|country|airport|team|player|drug|alter|^(numeric)?id$"
)
_TIME_NAME = re.compile(r"t|ts|date|datetime|(unix|start|contact)?(time(stamp)?|ts)|createdat")
_AXIS = re.compile(r"[xyz]|(x|pc|dim|feature|umap|tsne)\d+|lat(itude)?|lon(g|gitude)?|lng")
_ID_WORD = re.compile(r"(?<![a-z])(id|entrez)(?![a-z])", re.IGNORECASE)
_DISTANCE = re.compile(r"distance|dissimilar|^dist$", re.IGNORECASE)
_TRUTH = {"true": 1, "false": 0}
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}")


@dataclass(frozen=True)
class EdgeColumns:
    """Positions from 0, and each column's name or else its number from 1.

    Attributes:
        spare: The other columns that could be weights; ``flags`` are those of yes and no.
        doubtful: The nodes are numbers that only their position made nodes.
        two_mode: Whether the ends are two kinds of node; None if their names leave it open.
    """

    titles: Sequence[str | int]
    source: int
    target: int
    weight: int | None
    times: Sequence[int]
    spare: Sequence[int]
    flags: Sequence[int]
    doubtful: bool
    two_mode: bool | None

    @property
    def description(self) -> str:
        """Which columns are used, in a phrase."""
        ends = f"{_shown(self.titles[self.source])} and {_shown(self.titles[self.target])}"
        at = self.weight
        weights = "no weights" if at is None else f"weights from {_shown(self.titles[at])}"
        return f"nodes from {ends}, {weights}" + "".join(
            f", times from {_shown(self.titles[time])}" for time in self.times[:1]
        )

    @property
    def notes(self) -> list[Note]:
        """On the numbers that were not used."""
        return [spare_weights([self.titles[i] for i in self.spare])] if self.spare else []

    @property
    def attributes(self) -> dict[str, int]:
        """The other columns that have a name, or hold the times."""
        named = (
            {"time": self.times[0]}
            if self.times and self.titles[self.times[0]] == self.times[0] + 1
            else {}
        )
        named |= {title: i for i, title in enumerate(self.titles) if isinstance(title, str)}
        return {k: i for k, i in named.items() if i not in (self.source, self.target, self.weight)}

    def settled(self, place: str, source: Ints, target: Ints, n: int) -> "EdgeColumns":
        """The choice once all rows are known: they may list pairs that are no edge."""
        if self.weight is not None or not self.spare:
            return self
        pairs = n * (n - 1) // 2
        every_pair = n > 3 and pairs <= len(source)
        if every_pair:
            low, high = np.sort([source, target], axis=0).astype(np.int64)
            every_pair = len(np.unique((low * n + high)[low != high])) == pairs
        if every_pair and len(self.flags) == 1:
            return replace(self, weight=self.flags[0], spare=[*{*self.spare} - {*self.flags}])
        if every_pair or self.flags == self.spare:
            weights = [Option("weight", self.titles[i]) for i in self.flags or self.spare]
            text = f"each row may be an edge, or {_shown(weights[0].value)} may say which rows are"
            if _DISTANCE.search(str(weights[0].value)):
                text = f"{_shown(weights[0].value)} holds distances, and a weight is a similarity"
                as_matrix = AS_POINTS, " ", PRECOMPUTED
                raise InputError(place, text, ("give their matrix to ", as_matrix))
            raise InputError(place, text, ("pass ", either([*weights[:7], UNWEIGHTED])))
        return self

    def with_sides(self, edges: EdgeList, place: str, *, is_whole: bool) -> EdgeList:
        """The edges, with the two ends as different nodes if they are of two kinds."""
        ends = self.titles[self.source], self.titles[self.target]
        if self.two_mode is None and np.isin(edges.source, edges.target, kind="table").any():
            text = "{!r} and {!r} could hold two kinds of node, or the same nodes".format(*ends)
            raise InputError(place, text, ("pass ", either([TWO_MODE, Option("two_mode", False)])))
        if self.two_mode is False:
            return edges
        named = ends[0] != ends[1] and all(isinstance(end, str) for end in ends)
        modes = list(map(str, ends)) if named else ROWS_AND_COLUMNS
        # A piece of a table cannot know which names the sides share in other pieces.
        return split_sides(edges, modes, marked=not is_whole)


def is_rectangle(
    names: Sequence[str] | None,
    rows: Cells | None,
    columns: Sequence[Cells],
    two_mode: bool | None,
    *,
    tabulated: bool,
) -> bool:
    """Whether columns of cells, beside any names of ``rows``, are a two-mode network's matrix.

    Unless ``two_mode`` says so, they must be counts: whole, with a 0 in most columns. A table
    is ``tabulated`` if its form shows that the rows' names are no column of a list.
    """
    if two_mode is False or (names and named_ends(names) and not (rows and tabulated)):
        return False
    found = [{_count(cell) for cell in set(column)} for column in columns]
    values = set().union(*found)
    if not values or np.isnan([*values]).any() or (rows and len(set(rows)) < len(rows)):
        return False
    if two_mode and rows is None:
        telling = [
            name
            for name in map(simplified, names or ())
            if name in _WEIGHT_NAMES or _TIME_NAME.fullmatch(name)
        ]
        if telling or (names and two_kinds(names[:2]) is not False):
            return False
        fractions = any(value % 1 for column in found[:2] for value in column)
        return fractions or len(columns) > (2 if values <= {0, 1} else _MAX_NUMERIC_COLUMNS)
    if not (rows and (tabulated or len(columns) > 2 or (two_mode and 0 in values))):
        return False
    are_counts = all(value >= 0 and value % 1 == 0 for value in values)
    mostly_zero = 2 * sum(0 in column for column in found) > len(columns)
    return bool(two_mode or (names and are_counts and mostly_zero))


def _count(cell: str) -> float:
    return 0 if is_missing(cell) else _TRUTH.get(cell.lower(), as_float(cell))


def choose_columns(
    names: Sequence[str] | None,
    sample: Sequence[Cells],
    place: str,
    options: ReadOptions,
    *,
    trusted: bool = False,
    remedy: Phrase = "",
) -> EdgeColumns:
    """Choose from the header, if any, and each column's first cells as text.

    A table that looks like measurements is refused, unless it is ``trusted`` to list edges.
    ``remedy`` replaces the advice to name the ends by options.
    """
    width = len(sample)
    if width < 2:
        remedy = remedy or ("set ", Option("delimiter"), " or ", Option("format"))
        raise InputError(place, "one column cannot hold edges", remedy)
    titles = [name or i for i, name in enumerate(names or [""] * width, 1)]
    plain = [simplified(name) for name in names or [""] * width]
    first, second, weight = (
        None if wanted is None else find_column(wanted, names, width, place)
        for wanted in (options.source, options.target, options.weight)
    )
    numbers = [i for i, cells in enumerate(sample) if is_numeric(cells) or is_flag(cells)]
    if weight is None:
        # An empty or wordy `weight` is an error to show, but a wordy `value` is something else.
        fit = [i for i in range(width) if i in numbers or "weight" in plain[i]]
        fit = [i for i in fit if i not in (first, second)]
        weight = next((i for name in _WEIGHT_NAMES for i in fit if plain[i] == name), None)

    told = trusted or bool(options.two_mode) or (first, second) != (None, None)
    by_name = named_ends(names or ()) or _ids_of_two_kinds(names or (), sample)
    readings = _readings(titles, sample, weight, by_name)
    if options.two_mode or two_kinds([titles[i] for i in readings[0]]):
        del readings[1:]  # two kinds of node need share no name
    if len(readings) > 1 and (first, second) == (None, None):
        shown = " or ".join(f"{_shown(titles[i])} and {_shown(titles[j])}" for i, j in readings)
        choices = either([as_ends(titles[i], titles[j]) for i, j in readings])
        raise InputError(place, f"the nodes could be in {shown}", remedy or ("pass ", choices))
    guess = readings[0]
    first = guess[guess[0] == second] if first is None else first
    second = guess[guess[1] != first] if second is None else second
    if first == second or (options.weight is not None and weight in (first, second)):
        raise InputError(place, "one column has two roles", ("set ", as_ends(None, None)))
    if not (told or says_edges([plain[first], plain[second]])):
        reason = _fraction(sample[first]) or _fraction(sample[second])
        if reason := reason or (None if by_name else _measurements(names, sample, first, second)):
            raise as_measurements(place, reason, titles[first], titles[second], remedy)

    others = [i for i in range(width) if i not in (first, second, weight)]
    times = [i for i in others if _is_time(sample[i]) or _TIME_NAME.fullmatch(plain[i])]
    if weight is None and names is None and 2 in others and 2 in numbers and 2 not in times:
        if not is_rising(sample[2]):
            weight = 2
        elif options.unweighted:
            times.append(2)
        else:
            text = "column 3 only rises, so it could hold times or weights"
            raise InputError(place, text, ("pass ", either([UNWEIGHTED, Option("weight", 3)])))
    # Ids, Entrez numbers and row numbers are numeric too, but nobody would weigh by them.
    spare = [i for i in others if i in numbers and i not in (weight, *times) and plain[i] != "sign"]
    spare = [i for i in spare if not names or (names[i] and not _ID_WORD.search(names[i]))]
    if options.unweighted or weight in (first, second):
        weight, spare = None, []
    flags = [i for i in spare if is_flag(sample[i]) and len(set(sample[i])) > 1]
    two_mode, ends = options.two_mode, [str(titles[first]), str(titles[second])]
    if two_mode is None:
        two_mode = not named_ends(ends) and two_kinds(ends)
    are_ids = all(map(is_id, ends)) or two_kinds(ends)
    doubtful = not (told or by_name or are_ids) and (first in numbers or second in numbers)
    return EdgeColumns(titles, first, second, weight, times, spare, flags, doubtful, two_mode)


def _ids_of_two_kinds(names: Sequence[str], sample: Sequence[Cells]) -> tuple[int, int] | None:
    """The first two columns of ids that recur, wherever they stand, if they are of two kinds."""
    ids = [
        i for i, name in enumerate(names) if is_id(name) and len(set(sample[i])) < len(sample[i])
    ]
    leading = len(names) > 1 and all(map(is_id, names[:2])) and two_kinds(names[:2]) is not None
    if len(ids) < 2 or (leading and ids[:2] != [0, 1]):
        return None
    return (ids[0], ids[1]) if two_kinds([names[i] for i in ids[:2]]) else None


def _readings(
    titles: Sequence[str | int],
    sample: Sequence[Cells],
    weight: int | None,
    by_name: tuple[int, int] | None,
) -> list[tuple[int, int]]:
    """The pairs of columns that could be the ends. More than one is a doubt."""
    if by_name:
        return [by_name]
    free = [i for i in range(len(sample)) if i != weight]
    while len(free) > 2 and _leads_rows(titles, sample, free):
        del free[0]
    if len(free) < 3:
        return [(free[0], free[1]) if len(free) == 2 else (0, 1)]
    first, second, third = free[:3]
    values = {i: set(sample[i]) - {""} for i in free[:LISTED_COLUMNS]}

    def shared(i: int, j: int) -> float:
        return len(values[i] & values[j]) / max(1, len(values[i] | values[j]))

    if is_numeric(sample[second]) and is_numeric(sample[third]):
        # Any numbers may coincide, so they prove nothing. They can only raise a doubt.
        recurring = len(values[first] & values[second]) / max(1, len(values[first]))
        later = shared(second, third) > max(_SHARED, 2 * recurring)
        telling = (
            len(sample[first]) >= _TELLING_ROWS and len(values[third]) > len(values[second]) / 2
        )
        return [(first, second), *[(second, third)] * (later and telling)]
    if shared(first, second):
        return [(first, second)]
    # The second column may be another name for the first, or the kind of link.
    pairings = len(set(zip(sample[first], sample[second], strict=True)))
    is_alias = pairings == len(values[first]) == len(values[second]) < len(sample[first])
    for i, j in combinations(values, 2):
        if shared(i, j) and len(values[i] | values[j]) >= len(values[second]):
            is_link = len(values[second]) < len(values[j]) and not is_numeric(sample[second])
            if i == first and (is_alias or (is_link and j == third)):
                return [(i, j)]
            if not is_numeric(sample[j]):
                return [(first, second), (i, j)]
    return [(first, second), *[(first, third)] * (is_alias and not is_numeric(sample[third]))]


def _leads_rows(titles: Sequence[str | int], sample: Sequence[Cells], free: list[int]) -> bool:
    """Whether the first free column is empty, or numbers the rows, or holds their times."""
    title, cells = titles[free[0]], sample[free[0]]
    if isinstance(title, int):
        unnamed = any(isinstance(other, str) for other in titles)
    else:
        unnamed = simplified(title) in ("unnamed0", "index") and len(set(cells)) == len(cells)
    timed = _is_time(cells) or bool(_TIME_NAME.fullmatch(simplified(str(title))))
    return unnamed or not any(cells) or (timed and not _is_time(sample[free[1]]))


def _is_time(cells: Cells) -> bool:
    present = [cell for cell in cells if cell]
    unix = (all(low <= as_float(cell) < high for cell in present) for low, high in _UNIX_TIMES)
    return bool(present) and (any(unix) or all(map(_DATE.match, present)))


def is_rising(cells: Cells) -> bool:
    """Whether numbers never fall, and rise more often than chance explains."""
    values = list(map(as_float, cells))
    return len(set(values)) >= _TELLING_RISES and all(a <= b for a, b in pairwise(values))


def _fraction(cells: Cells) -> str | None:
    found = next((cell for cell in cells if as_float(cell) % 1 > 0), None)
    return f"{found} would be a node" if found and is_numeric(cells) else None


def _measurements(
    names: Sequence[str] | None, sample: Sequence[Cells], first: int, second: int
) -> str | None:
    """A sign that the table holds measurements, if there is one."""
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


def as_measurements(
    place: str, reason: str, first: str | int, second: str | int, remedy: Phrase = ""
) -> InputError:
    """The error for a table that is no list of edges."""
    as_network = as_ends(first, second), ", or for two kinds of node ", TWO_MODE
    remedy = remedy or ("use ", AS_POINTS, ", or for edges pass ", as_network)
    return InputError(place, f"this looks like measurements, not edges ({reason})", remedy)


def as_ends(first: str | int | None, second: str | int | None) -> Phrase:
    """The options that make two columns the ends."""
    return Option("source", first), " and ", Option("target", second)


def spare_weights(names: Sequence[object]) -> Note:
    """The note on numeric edge columns that were not used."""
    remedy = (
        Option("weight", names[0]),
        " weighs the edges by it" if len(names) == 1 else " picks the first",
    )
    return Note(f"Numeric edge data not used: {quoted_list(names)}", remedy)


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
    pair = set(map(simplified, names))
    return pair in ({"source", "target"}, {"from", "to"}, {"citing", "cited"})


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


def _shown(title: object) -> str:
    return f"column {title}" if isinstance(title, int) else repr(title)
