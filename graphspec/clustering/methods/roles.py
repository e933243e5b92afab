"""Roles in a directed network: nodes that send to the same others and receive from the same."""

import numpy as np
from scipy import sparse

from graphspec.clustering.gaps import best_first
from graphspec.clustering.methods.base import unit_rows
from graphspec.clustering.methods.communities import tamed
from graphspec.clustering.methods.leading import Leading, OnLeading
from graphspec.graph.graph import Graph
from graphspec.graph.traversal import submatrix
from graphspec.linalg.blocks import over_chunks
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.messages import Note, counted
from graphspec.spectral.spectra import Spectra

# τ as a share of the mean degree. How much a node sends or receives is part of its role, so the
# degrees are evened out far less than for communities.
REGULARIZATION = 1.0
# Ward's method takes time and memory as the square of the rows.
_WARD_ROWS = 1000


class Roles(Leading):
    """A component's arcs A, as the graph [[0, A], [Aᵀ, 0]] of each node's sender and receiver.

    That graph's strengths are the singular values, and each vector is a left one above a right one.
    """

    value_name = "singular value"
    otherwise_by = "gap"

    def __init__(self, spectra: Spectra, arcs: sparse.csr_array) -> None:
        n, back = arcs.shape[0], arcs.T.tocsr()
        halves = (
            np.append(arcs.data, back.data),
            np.append(arcs.indices + n, back.indices),
            np.append(arcs.indptr, back.indptr[1:] + arcs.nnz),
        )
        doubled = Graph(sparse.csr_array(halves, shape=(2 * n, 2 * n)), np.arange(2 * n))
        super().__init__(spectra, n, tamed(doubled), REGULARIZATION)

    def coordinates(self, vectors: Floats, strengths: Floats) -> Floats:
        vectors *= strengths
        rows = np.stack(np.split(vectors, 2), axis=2).reshape(self.size, -1)
        over_chunks(lambda some: np.copyto(rows[some], unit_rows(rows[some])), self.size)
        return rows

    def counts_for(self, gap: int) -> range:
        return range(gap, 2 * gap + 1)

    def first_labels(self, rows: Floats, k: int) -> Ints | None:
        """Ward's clusters. With many roles of a few nodes each, other starts lead anywhere."""
        from scipy.cluster.hierarchy import fcluster, ward
        from scipy.spatial.distance import pdist

        return fcluster(ward(pdist(rows)), k, "maxclust") - 1 if len(rows) <= _WARD_ROWS else None

    def suffice(self, k: int, gap: int) -> bool:
        return k == gap or super().suffice(k, gap)

    def without_gap(self, widest: list[int], signal: int, most: int) -> tuple[list[int], str]:
        """The widest gap for its place, up to the noise. The first value only shows activity."""
        if (last := min(signal, most)) < 2:
            return [1, *widest], ""
        # Singular values fall ever more slowly, so a gap counts beside the mean spacing there.
        places = np.arange(2, last + 1)
        gap = best_first(-np.diff(self.strengths(last + 1)[1:]) * places, 2)[0]
        k = self.most_distinct(gap, most)[0]
        reason = (
            f"The widest gap for its place follows singular value {gap:,}. The vectors before it "
            f"show {k:,} groups, but not clearly."
        )
        return [k, *widest], reason


class ByRoles(OnLeading):
    """``method="roles"``."""

    refines = False
    values_name = "1 - singular value of the arcs, regularised"
    rule_description = (
        "A gap in the singular values gave the number of vectors, and k was the number of groups "
        "that stood furthest apart on those."
    )

    def leading(self, rows: Ints) -> Roles:
        arcs = self.graph.arcs
        assert arcs is not None
        return Roles(self.spectra, arcs if len(rows) == arcs.shape[0] else submatrix(arcs, rows))

    def described(self, k: int) -> str:
        component, share = self.shares(k)[0]
        part = self._of(component)
        taming = (
            "Each weight w was replaced by log(1 + w / typical weight). " * part.solved.weighted
        )
        return (
            f"{taming}The arcs were divided by the roots of the out- and in-degrees, with the mean "
            "degree added to each. The coordinates were the first "
            f"{counted(part.vectors_used(share), 'pair')} of left and right singular vectors, each "
            f"multiplied by its value, with rows scaled to length 1. {self._final_step()}"
        )

    def notes(self, k: int | None = None) -> tuple[Note, ...]:
        if "directed" in self.graph.kind:
            return super().notes(k)
        text = "The source declares no direction, so each edge was taken to run as it is listed"
        return (*super().notes(k), Note(text))
