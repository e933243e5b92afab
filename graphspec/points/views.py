"""The views of the results on points: their text, JSON, tables, Jupyter cards and plots."""

import numpy as np

from graphspec.analysis.tables import Columns, with_nodes
from graphspec.points.dbscan.density import DensityClustering
from graphspec.points.landmarks import PointClustering
from graphspec.points.models.model import Assignment
from graphspec.report.plots.drawing import Drawing, square, wide
from graphspec.report.records import Record, pick, rows
from graphspec.report.text_layout import Field, columns_table, listed, number
from graphspec.report.views.base import Card, View
from graphspec.report.views.measures import sizes_text
from graphspec.report.views.partitions import ClusteringView
from graphspec.runtime.messages import counted

_ROLES = ("core", "border", "noise")


class PointClusteringView(View[PointClustering]):
    """The clusters of all points, with the graph and the cuts of those that stood in for them."""

    def lines(self) -> list[Field]:
        found, smaller = self.result, ClusteringView(self.result.clustering)
        return [
            ("Points", f"{len(found.labels):,}"),
            *smaller.opening_lines(),
            ("Clusters", sizes_text(found.sizes, _unassigned(found.labels))),
            *smaller.cut_lines(),
        ]

    def record(self) -> Record:
        found, record = self.result, ClusteringView(self.result.clustering).totals()
        record["partition"] |= {"sizes": found.sizes, "unassigned": _unassigned(found.labels)}
        return record | {"points": len(found.labels)}

    def node_columns(self) -> Columns:
        return with_nodes(self.result.table, {"cluster": _cells(self.result.labels)})

    def card(self) -> Card:
        facts = pick(self.result, "sizes ratio_cut ncut")
        return Card(counted(self.result.k, "cluster"), facts=facts)

    def plots(self) -> dict[str, Drawing]:
        from graphspec.points.plots import plot_points

        found, own = self.result, ClusteringView(self.result.clustering).plots()
        if not isinstance(found.table.features, np.ndarray):
            return own
        return own | {"network": square(plot_points, found.table, found.labels)}


class DensityView(View[DensityClustering]):
    def lines(self) -> list[Field]:
        found = self.result
        roles = ", ".join(f"{count:,} {role}" for role, count in self._role_counts().items())
        radius = f"eps {found.eps:g}, min_points {found.min_points:,}"
        if found.suggested_eps not in (None, found.eps):
            radius += f"; the k-distance curve suggests eps {found.suggested_eps:g}"
        lines = [
            ("Points", f"{len(found.labels):,}: {roles}"),
            ("Parameters", radius),
            ("Clusters", f"{found.k:,}"),
        ]
        if found.k:
            lines.append(("Sizes", listed(found.sizes)))
        if found.ncut is not None:
            lines += [("RatioCut", number(found.ratio_cut)), ("NCut", number(found.ncut))]
        return lines

    def record(self) -> Record:
        found = self.result
        partition = {"method": "dbscan", **pick(found, "k sizes")}
        partition |= {"unassigned": _unassigned(found.labels), **pick(found, "ratio_cut ncut")}
        settings = pick(found, "eps suggested_eps min_points metric")
        return {
            "points": len(found.labels),
            **settings,
            **self._role_counts(),
            "partition": partition,
        }

    def node_columns(self) -> Columns:
        found = self.result
        roles = np.array(_ROLES, dtype=object)[found.border + 2 * found.noise]
        return with_nodes(found.table, {"cluster": _cells(found.labels), "role": roles})

    def card(self) -> Card:
        facts = pick(self.result, "sizes eps min_points ratio_cut ncut") | self._role_counts()
        return Card(f"DBSCAN: {counted(self.result.k, 'cluster')}", facts=facts)

    def plots(self) -> dict[str, Drawing]:
        from graphspec.points.plots import plot_k_distance, plot_points

        cloud = square(plot_points, self.result.table, self.result.labels)
        return {"network": cloud, "k-distance": wide(plot_k_distance, self.result)}

    def _role_counts(self) -> Record:
        return {role: getattr(self.result, role).sum() for role in _ROLES}


class AssignmentView(View[Assignment]):
    def lines(self) -> list[Field]:
        found = self.result
        far = f"of which {found.far.sum():,} far from the training data"
        return [("Points", f"{len(found.labels):,}, {far}"), ("By cluster", listed(found.sizes))]

    def details(self) -> list[str]:
        far = np.where(self.result.far, "yes", "no")
        return [columns_table({"node": self.result.table.names, **self._measures(), "far": far})]

    def record(self) -> Record:
        found = self.result
        return {
            "points": len(found.labels),
            **pick(found, "k sizes"),
            "far": found.far.sum(),
            "unassigned": _unassigned(found.labels),
            "assignments": rows({"node": found.table.names, **self._measures()}),
        }

    def node_columns(self) -> Columns:
        return with_nodes(self.result.table, self._measures())

    def _measures(self) -> Columns:
        found = self.result
        return {
            "cluster": _cells(found.labels),
            **pick(found, "far confidence"),
            "distance": found.distances,
            "nearest_cluster": _cells(found.nearest),
        }


def _cells(labels: np.ndarray) -> np.ndarray:
    """A point in no cluster gets an empty cell."""
    return np.ma.masked_less(labels, 0)


def _unassigned(labels: np.ndarray) -> int:
    return int(np.sum(labels < 0))
