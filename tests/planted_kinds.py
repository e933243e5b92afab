"""Small signed, two-mode and directed networks with known groups."""

from dataclasses import replace

import numpy as np

from graphspec.graph.edge_list import EdgeList


def planted(kind, n, m, k, noise=0.3, seed=0):
    """A graph of about m edges, of which a share `noise` ignore the k groups; and those groups."""
    rng, groups = np.random.default_rng(seed), np.arange(n) % k
    sides = np.arange(n) >= n // 4 if kind == "two-mode" else None
    allowed = ~np.eye(n, dtype=bool) if sides is None else ~sides[:, None] & sides
    together = (groups[:, None] + (kind == "directed")) % k == groups

    def drawn(preferred, count):
        chances = sum(
            share * cells / cells.sum()
            for share, cells in ((noise, allowed), (1 - noise, allowed & preferred))
        )
        return rng.poisson(count * chances)

    counts = drawn(together, m)
    if kind == "signed":
        counts = drawn(together, m / 2) - drawn(~together, m / 2)
    ends = np.nonzero(counts)
    weight = counts[ends] * 1.0 if kind == "signed" else None
    edges = EdgeList(np.arange(n), *ends, weight, directed=kind == "directed", sides=sides)
    if sides is not None:
        edges = replace(edges, attributes={"mode": np.where(sides, "film", "user").astype(object)})
    return edges.to_graph(), groups
