"""The tight group round some seed nodes, found without looking at the rest of the graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from graphspec.clustering.local import KEPT_SHARE, LOOK_AHEAD, Found, LocalGraph
from graphspec.graph.graph import Graph
from graphspec.io.lookup import require_rows, rows_of
from graphspec.io.objects.convert import GraphLike, as_graph, require_edges
from graphspec.io.tables.columns import quoted_list
from graphspec.runtime.arrays import Floats, Ints, object_array
from graphspec.runtime.display import Displayable
from graphspec.runtime.errors import InputError
from graphspec.runtime.messages import Note, counted

if TYPE_CHECKING:
    import pandas as pd

# As many as a sentence can list.
_GROUPS_NAMED = 5


@dataclass(frozen=True, eq=False)
class LocalGroup:
    """One connected group round some of the seeds.

    Attributes:
        nodes: Its members' names: the seeds, then the others, best first.
        seeds: The seeds that lie in it.
        conductance: The weight that leaves it, over its volume or the rest's, whichever is less.
        clear: Whether it ends at a plain boundary. If not, it is the core of something looser.
        rows: Its members' rows in the graph.
        inside: Each member's weight of edges to the others.
    """

    nodes: list[Any]
    seeds: list[Any]
    conductance: float
    clear: bool
    rows: Ints = field(repr=False)
    inside: Floats = field(repr=False)


@dataclass(frozen=True, eq=False)
class Neighborhood(Displayable):
    """What lies round some seeds.

    Attributes:
        nodes: The names of the seeds, and then of the other members, best first.
        conductance: That of all these nodes together. The lower, the better they are cut off.
        groups: One group; or several, largest first, if the seeds lie in different ones.
        graph: The whole graph.
        notes: The graph's notes, and which seeds lie apart.
    """

    nodes: list[Any]
    conductance: float
    groups: tuple[LocalGroup, ...] = field(repr=False)
    graph: Graph = field(repr=False)
    notes: tuple[Note, ...] = ()

    def columns(self) -> dict[str, np.ndarray]:
        """One row a member, group by group. ``inside`` is the share of its weight in its group."""
        rows = np.concatenate([group.rows for group in self.groups])
        ranks = [np.arange(len(group.rows)) + 1 for group in self.groups]
        seeds = [rank <= len(one.seeds) for rank, one in zip(ranks, self.groups, strict=True)]
        inside = np.concatenate([group.inside for group in self.groups])
        degrees = self.graph.degrees[rows]
        return {
            "node": object_array([node for group in self.groups for node in group.nodes]),
            "group": np.arange(len(ranks)).repeat(list(map(len, ranks))),
            "rank": np.concatenate(ranks),
            "seed": np.concatenate(seeds),
            "degree": degrees if self.graph.weighted else degrees.astype(np.int64),
            "inside": inside / np.where(degrees > 0, degrees, 1),
        }

    def to_pandas(self) -> pd.DataFrame:
        """The table of members, with the `columns`."""
        import pandas as pd

        return pd.DataFrame(self.columns()).infer_objects()


def around(graph: GraphLike, seeds: Hashable | Iterable[Hashable]) -> Neighborhood:
    """Find the tight group round some nodes, such as the complex that holds a few proteins.

    Only the seeds' surroundings are read, so the time does not grow with the graph. For many
    questions to one graph, pass the same `Graph` each time. No random numbers are drawn.

    Args:
        graph: Anything that `as_graph` takes.
        seeds: One node's name, or several.

    Returns:
        The members in `nodes`, best first, and their `conductance`. If the seeds lie in different
        groups, a note says so, `groups` has each, and `nodes` has them all.

    Raises:
        InputError: There is no seed, or one is not a node. The closest names are suggested.

    >>> around(gs.load_dataset("lesmis"), ["Fantine", "Dahlia"]).nodes[:5]
    ['Fantine', 'Dahlia', 'Favourite', 'Blacheville', 'Zephine']
    """
    require_edges(graph, "around")
    graph = as_graph(graph)
    graph.require_unsigned("around")
    rows, local = _seed_rows(graph, seeds), LocalGraph.of(graph)
    groups, taken = [], set(rows)
    for family, found in _families(local, rows):
        members = [*family, *(row for row in found.rows if row not in taken)]
        taken.update(members)
        groups += _connected_parts(graph, local, np.array(members), len(family), found.clear)
    groups.sort(key=lambda group: -len(group.rows))
    others = [group.rows[len(group.seeds) :] for group in groups]
    everyone = np.concatenate([rows, *others])
    nodes, notes = graph.names.take(everyone).tolist(), (*graph.notes, *_notes(groups))
    return Neighborhood(nodes, local.conductance(everyone), tuple(groups), graph, notes)


def _seed_rows(graph: Graph, seeds: Any) -> list[int]:
    is_name = isinstance(seeds, tuple) and rows_of(graph, [seeds]) != [-1]
    several = isinstance(seeds, Iterable) and not isinstance(seeds, str) and not is_name
    names = list(seeds) if several else [seeds]
    if not names:
        raise InputError("seeds", "there is none", "name at least one node")
    rows = list(dict.fromkeys(require_rows(graph, names, "seeds")))
    # A set has no order of its own that would be the same in each run.
    return sorted(rows) if isinstance(seeds, set | frozenset) else rows


def _families(local: LocalGraph, seeds: list[int]) -> list[tuple[list[int], Found]]:
    """The seeds with their group: together, unless they have groups of their own."""
    joint = local.find(seeds)
    homes = _homes(local, seeds, joint) if len(seeds) > 1 else []
    if len(homes) < 2:
        return _by_parts(local, seeds, joint)
    families = defaultdict(list)
    for seed in seeds:
        ties = [(seed in home, local.weight_into(seed, home)) for home in homes]
        families[ties.index(max(ties)) if any(max(ties)) else -1].append(seed)
    return [(family, local.find(family)) for family in families.values()]


def _by_parts(local: LocalGraph, seeds: list[int], joint: Found) -> list[tuple[list[int], Found]]:
    """If no connected part of the common group has most of the seeds, search round each part's."""
    rows = np.array(list(dict.fromkeys([*seeds, *joint.rows])))
    part_of = local.parts(rows)
    if 2 * np.bincount(part_of[: len(seeds)]).max() > len(seeds):
        return [(seeds, joint)]
    families = []
    for part in np.unique(part_of[: len(seeds)]):
        family = np.array(seeds)[part_of[: len(seeds)] == part].tolist()
        found = local.find(family)
        holds = local.conductance(np.array(found.rows)) <= 1 - KEPT_SHARE
        families.append((family, found if holds else Found(rows[part_of == part].tolist(), False)))
    return families


def _homes(local: LocalGraph, seeds: list[int], joint: Found) -> list[set[int]]:
    """The distinct clear groups of single seeds, where they beat the group of all seeds."""
    homes: list[set[int]] = []
    to_beat = local.evidence(joint.rows) / len(joint.rows) if joint.clear else 0
    for seed in seeds:
        if any(seed in home for home in homes):
            continue
        # Large groups of single seeds would have shown in the walk from all of them.
        found = local.find([seed], walk=len(joint.rows) > LOOK_AHEAD)
        own, evidence = set(found.rows), local.evidence(found.rows)
        if not found.clear or evidence / len(own) <= to_beat:
            continue
        for home in homes:
            overlap = 2 * len(home & own) >= min(len(home), len(own))
            if overlap or local.evidence(home | own) > evidence + local.evidence(home):
                home |= own
                break
        else:
            homes.append(own)
    return homes


def _connected_parts(
    graph: Graph, local: LocalGraph, rows: Ints, seeds: int, clear: bool
) -> list[LocalGroup]:
    """The parts that hold one of the first ``seeds`` rows, each with its members ranked."""
    inside, is_seed = local.inner(rows).sum(axis=1), np.arange(len(rows)) < seeds
    order = np.lexsort((-local.attachment(inside, rows) * ~is_seed, ~is_seed))
    part_of = local.parts(rows)
    groups = []
    for part in dict.fromkeys(part_of[:seeds].tolist()):
        own = order[part_of[order] == part]
        names, conductance = graph.names.take(rows[own]).tolist(), local.conductance(rows[own])
        its_seeds, is_clear = names[: is_seed[own].sum()], clear and not is_seed[own].all()
        is_clear |= conductance == 0
        groups.append(LocalGroup(names, its_seeds, conductance, is_clear, rows[own], inside[own]))
    return groups


def _notes(groups: list[LocalGroup]) -> list[Note]:
    if len(groups) == 1:
        return []
    parts = [
        f"{quoted_list(group.seeds)} "
        + (f"in one of {counted(len(group.nodes), 'node')}" if group.nodes[1:] else "alone")
        for group in groups[:_GROUPS_NAMED]
    ]
    more = "; and others" * (len(groups) > _GROUPS_NAMED)
    return [Note(f"The seeds lie in {len(groups):,} different groups: {'; '.join(parts)}{more}")]
