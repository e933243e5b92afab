"""The view of a hierarchy."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphspec.analysis.tables import Columns, as_frame, with_nodes
from graphspec.clustering.hierarchy import Hierarchy
from graphspec.report import plots
from graphspec.report.plots.drawing import Drawing, wide
from graphspec.report.records import Record, rows
from graphspec.report.text_layout import Field, columns_table
from graphspec.report.views.base import Card, View
from graphspec.report.views.measures import GraphView
from graphspec.runtime.messages import counted

if TYPE_CHECKING:
    import pandas as pd


class HierarchyView(View[Hierarchy]):
    def lines(self) -> list[Field]:
        return [*GraphView(self.result.graph).lines(), ("Hierarchy", self._headline())]

    def details(self) -> list[str]:
        return [columns_table(self._levels())]

    def record(self) -> Record:
        default = {"default_level": self.result.default + 1}
        return GraphView(self.result.graph).record() | default | {"levels": rows(self._levels())}

    def card(self) -> Card:
        return Card(f"Hierarchy: {self._headline()}", tables={"Levels": self._levels()})

    def plots(self) -> dict[str, Drawing]:
        return {"hierarchy": wide(plots.hierarchy.plot_hierarchy, self.result)}

    def node_columns(self) -> Columns:
        levels = enumerate(self.result.levels, 1)
        clusters: Columns = {
            f"level_{at}": np.ma.masked_less(level.labels, 0) for at, level in levels
        }
        return with_nodes(self.result.graph, clusters)

    def node_table(self) -> pd.DataFrame:
        return as_frame(self.node_columns())

    def _headline(self) -> str:
        levels = counted(len(self.result.levels), "level")
        return f"{levels}; level {self.result.default + 1} is the default partition"

    def _levels(self) -> Columns:
        levels = self.result.levels
        columns = {
            "level": range(1, len(levels) + 1),
            "k": [level.k for level in levels],
            "smallest": [level.sizes.min() for level in levels],
            "largest": [level.sizes.max() for level in levels],
            "unassigned": [len(level.labels) - level.sizes.sum() for level in levels],
            "ratio_cut": [level.ratio_cut for level in levels],
            "ncut": [level.ncut for level in levels],
            "modularity": [level.cuts.modularity for level in levels],
        }
        return {name: np.array(cells) for name, cells in columns.items()}
