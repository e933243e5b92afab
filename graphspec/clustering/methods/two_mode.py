"""Clusters of a two-mode network, which hold nodes of both sides."""

from functools import cached_property

from graphspec.clustering.methods.communities import Communities
from graphspec.clustering.methods.network import NetworkAuto
from graphspec.clustering.scales.model import Fit
from graphspec.measures.cuts import cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.noise import two_mode_bulk_edge
from graphspec.spectral.spectra import Spectra


class CoClusters(Communities):
    """The communities of a connected two-mode network."""

    def __init__(self, spectra: Spectra, index: int, rows: Ints) -> None:
        super().__init__(spectra, index, rows)
        assert spectra.graph.sides is not None
        second = int(spectra.graph.sides[rows].sum())
        self._smaller_side = min(second, len(rows) - second)
        self._used: dict[int, int] = {}

    @cached_property
    def most_groups(self) -> int:
        """A cluster has two nodes or more of each side. Past that the spectrum has a false gap."""
        return max(self._smaller_side // 2, 1)

    def _bulk_edge(self, scale: Floats) -> float:
        return two_mode_bulk_edge(self.graph, scale, max(self._smaller_side, 1))

    def vectors_used(self, k: int) -> int:
        """As in any network, or just k or 2 k if their clusters fit better.

        Nodes with nearly the same neighbours, such as two drafts of a text, are common here, and
        each such pair fills one of the later vectors.
        """
        usual = super().vectors_used(k)
        if usual == k or self.by_moves(k):
            return usual
        if k not in self._used:
            rough = {count: self._assigned(k, count) for count in {k, min(2 * k, usual), usual}}
            refined = {count: self.refined(labels) for count, labels in rough.items()}
            fits = {count: Fit.of(cluster_cuts(self.graph, refined[count])) for count in rough}
            self._used[k] = best = max(sorted(fits), key=lambda count: fits[count].saved)
            self._rough[k], self._refined[k] = rough[best], refined[best]
        return self._used[k]


class TwoModeAuto(NetworkAuto):
    """What ``method="auto"`` means for a two-mode network."""

    communities = CoClusters
