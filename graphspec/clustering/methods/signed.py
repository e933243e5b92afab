"""Clusters of a signed network: friendly inside and hostile between."""

import math

import numpy as np

from graphspec.clustering.methods.base import unit_rows
from graphspec.clustering.methods.communities import (
    REGULARIZATION,
    SMOOTHING_ROUNDS,
    WALK_STEPS,
    smoothed,
    tamed,
)
from graphspec.clustering.methods.leading import Leading, OnLeading
from graphspec.clustering.methods.verdict import DOUBLING_COST
from graphspec.clustering.refine.signed_moves import move_by_signs
from graphspec.clustering.scales.model import signed_fit
from graphspec.graph.graph import Graph
from graphspec.measures.cuts import cluster_cuts
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.messages import counted
from graphspec.spectral.noise import noise_margin
from graphspec.spectral.spectra import Spectra


class Camps(Leading):
    """A signed component.

    A dense one, such as a matrix of correlations, has a measurement for most pairs, and its
    coordinates reproduce them. A sparse one has few edges to place a node by, so it is treated
    like a plain network: its weights are tamed, its rows smoothed, and its nodes moved.
    """

    value_name = "eigenvalue"
    otherwise_by = "fit"

    def __init__(self, spectra: Spectra, graph: Graph) -> None:
        super().__init__(
            spectra, graph.n_nodes, graph if graph.is_dense else tamed(graph), REGULARIZATION
        )

    def coordinates(self, vectors: Floats, strengths: Floats) -> Floats:
        if self.solved.is_dense:
            return unit_rows(vectors * np.sqrt(strengths))
        vectors *= strengths**WALK_STEPS
        return smoothed(self.solved, vectors)

    def counts_for(self, gap: int) -> range:
        return range(gap, gap + 2)

    def suffice(self, k: int, gap: int) -> bool:
        # In a sparse network the later vectors only add noise, but the first may part nobody.
        return (gap > 1 and not self.solved.is_dense) or super().suffice(k, gap)

    def refined(self, labels: Ints) -> Ints:
        return labels if self.solved.is_dense else move_by_signs(self.solved, labels)

    def without_gap(self, widest: list[int], signal: int, most: int) -> tuple[list[int], str]:
        """There are no fewer groups than strengths above the noise. Beyond that the fit decides."""
        least = max(min(signal, most), 2)
        if self.solved.is_dense:
            # Correlations from few samples have noise beyond the edge.
            least = max(range(2, least + 1), key=self.above_chance)
        proposed = {k for gap in (least, *widest) for k in self.counts_for(gap)}
        fits = {k: self._fit(k) for k in sorted(proposed) if least <= k <= most}
        order = sorted(fits, key=fits.__getitem__, reverse=True)
        alone = fits[order[0]] <= 0 and self._is_like_noise()
        reason = f"No clear gap; the partition into {order[0]:,} clusters fits the edges best."
        return [*[1] * alone, *order, *widest], reason

    def _is_like_noise(self) -> bool:
        """Whether the first vector that parts the nodes is no stronger than is usual in noise."""
        one_sided = abs(self._embedded(1)[1].mean()) > 1 / 2
        usual = self.noise / noise_margin(self.size - 1)
        return bool(self.strengths(2)[int(one_sided)] <= usual)

    def _fit(self, k: int) -> float:
        graph = self.solved
        unit = float(graph.degrees.sum()) / (2 * graph.n_edges)
        saved = signed_fit(cluster_cuts(graph, self.partition(k)), unit)
        return min(saved, saved * (1 - DOUBLING_COST) ** math.log2(k))


class SignedAuto(OnLeading):
    """What ``method="auto"`` means where weights are negative."""

    values_name = "Eigenvalue of the signed L_sym, regularised"
    refinement = (
        "In a sparse network, single nodes were then moved wherever that raised the signed "
        "modularity."
    )
    rule_description = (
        "k was given by a gap in the regularised signed spectrum if distinct clusters bore it out. "
        "Otherwise it was the best fit of a signed planted-partition model, with no fewer clusters "
        "than there were eigenvalues outside the noise."
    )

    def leading(self, rows: Ints) -> Camps:
        return Camps(self.spectra, self.graph.subgraph(rows))

    def described(self, k: int) -> str:
        component, share = self.shares(k)[0]
        part = self._of(component)
        start = (
            f"{REGULARIZATION:g} times the mean degree was added to every degree. The coordinates "
            f"were the first {counted(part.vectors_used(share), 'eigenvector')} of the signed "
            "normalised Laplacian, each multiplied by"
        )
        if part.solved.is_dense:
            return f"{start} √(1 - λ), with rows scaled to length 1. {self._final_step()}"
        return (
            f"Each weight's size w was replaced by log(1 + w / typical size). {start} "
            f"(1 - λ)^{WALK_STEPS}. Each row was scaled to length 1 and moved towards its friends' "
            f"and away from its foes', {SMOOTHING_ROUNDS} times. {self._final_step()}"
        )
