"""The view of the group round some seeds."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphspec.report import plots
from graphspec.report.plots.drawing import Drawing, square
from graphspec.report.records import Record, pick, rows
from graphspec.report.text_layout import Field, columns_table, degree_title, listed, number
from graphspec.report.views.base import Card, View
from graphspec.report.views.measures import GraphView
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from graphspec.analysis.tables import Columns
    from graphspec.clustering.around import LocalGroup, Neighborhood

_GROUPS_LISTED = 8


class NeighborhoodView(View["Neighborhood"]):
    def lines(self) -> list[Field]:
        return [*GraphView(self.result.graph).lines(), *self._groups()]

    def details(self) -> list[str]:
        return [columns_table(self._members())]

    def record(self) -> Record:
        found = self.result
        groups = [pick(group, "seeds nodes conductance clear") for group in found.groups]
        around = pick(found, "nodes conductance") | {"groups": groups}
        return GraphView(found.graph).record() | {
            "around": around,
            "members": rows(found.columns()),
        }

    def card(self) -> Card:
        tables = {"Members": self._members()}
        return Card(_headline(self.result), facts=dict(self._groups()), tables=tables)

    def plots(self) -> dict[str, Drawing]:
        return {"network": square(_plot_groups, self.result)}

    def _groups(self) -> list[Field]:
        groups = self.result.groups
        if len(groups) == 1:
            return [("Group", _described(groups[0]))]
        lines = [(f"Group {i}", _described(one)) for i, one in enumerate(groups[:_GROUPS_LISTED])]
        return [("Seeds", f"They lie in {len(groups):,} different groups"), *lines]

    def _members(self) -> Columns:
        columns = self.result.columns()
        titles = {"degree": degree_title(self.result.graph.weighted), "inside": "share inside"}
        columns["node"] = np.array(list(map(str, columns["node"])), dtype=object)
        columns["seed"] = np.where(columns["seed"], "seed", "")
        if len(self.result.groups) == 1:
            del columns["group"]
        return {titles.get(name, name): values for name, values in columns.items()}


def _described(group: LocalGroup) -> str:
    seeds = listed(map(str, group.seeds))
    if len(group.nodes) == 1:
        return f"{seeds} alone, with no edge to the others"
    kind = "a clear boundary" if group.clear else "no clear boundary, so this is its core"
    size = counted(len(group.nodes), "node")
    return f"{size} round {seeds}, with conductance {number(group.conductance, 3)} and {kind}"


def _plot_groups(found: Neighborhood, *, ax: Axes) -> Axes:
    columns = found.columns()
    members = found.graph.subgraph(np.concatenate([group.rows for group in found.groups]))
    roles = [f"group {group}" if found.groups[1:] else "member" for group in columns["group"]]
    plots.network.plot_network(members, np.where(columns["seed"], "seed", roles), ax=ax)
    if legend := ax.get_legend():
        legend.set_title("")
    conductance = number(found.conductance, 3)
    ax.set_title(f"{_headline(found)}, conductance {conductance}", loc="left", fontsize="medium")
    return ax


def _headline(found: Neighborhood) -> str:
    return f"{counted(len(found.nodes), 'node')} round the seeds"
