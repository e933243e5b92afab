"""What a clustering method consists of, and the three textbook methods."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphspec.clustering.gaps import Ranking, rank_widest
from graphspec.clustering.refine.lower_cut import lower_cut
from graphspec.graph.graph import Graph
from graphspec.linalg.problem import Eigenpairs
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.spectra import smallest_eigenpairs

METHODS = ("auto", "ncut", "ratiocut", "njw")

# A search for k widens by itself up to this many eigenvalues; `max_k` takes it further.
MOST_VALUES = 320
# LAPACK leaves residuals below this in a normalised Laplacian.
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Part:
    """One connected component, as a method prepared it, with its first eigenpairs."""

    graph: Graph
    pairs: Eigenpairs


class Method:
    """The steps of spectral clustering. All but `rank` see one connected component at a time.

    Attributes:
        laplacian: The Laplacian whose eigenvectors are used.
        values_name: What to call the eigenvalues.
        objective: The cut that a sweep minimises.
        tol: The relative accuracy that the eigenvalues need.
        subspace: Whether only the span of the eigenvectors matters, as when no gap is ranked.
        refines: Whether the method has a refinement.
        description, refinement, rule_description: The steps in words, for a report.
    """

    laplacian = "symmetric"
    values_name = "Eigenvalue of L_sym"
    objective = "ncut"
    tol = 1e-4
    refines = True
    description = ""
    refinement = (
        "Groups of nodes were then moved between the clusters, on ever finer copies of the graph, "
        "for as long as that lowered the cut."
    )
    rule_description = "k was placed at the widest gap between consecutive eigenvalues."

    def __init__(self, *, subspace: bool = False) -> None:
        self.subspace = subspace

    def prepare(self, graph: Graph) -> Graph:
        """The graph that the other steps work on."""
        return graph

    def regularization(self, graph: Graph) -> float:
        """The τ that is added to every degree."""
        return 0.0

    def pairs_needed(self, graph: Graph, k: int) -> int:
        """How many eigenpairs a split into k clusters takes."""
        return k

    def subspace_tol(self, graph: Graph) -> float:
        """The accuracy that is enough where only the span of the eigenvectors matters."""
        return 1e-2

    def solve(self, graph: Graph, count: int, *, seed: int, solver: str) -> Eigenpairs:
        """The `count` smallest eigenpairs, the first with the value 0."""
        return smallest_eigenpairs(
            graph,
            count,
            laplacian=self.laplacian,
            regularization=self.regularization(graph),
            tol=self.subspace_tol(graph) if self.subspace else self.tol,
            subspace=self.subspace,
            seed=seed,
            solver=solver,
        )

    def rows(self, graph: Graph, pairs: Eigenpairs, k: int) -> Floats:
        """The coordinates of each node for a split into k clusters."""
        return pairs.vectors[:, :k]

    def refine(self, graph: Graph, labels: Ints, seed: int) -> Ints:
        """Improve a partition without emptying a cluster."""
        return lower_cut(graph, labels, objective=self.objective, seed=seed)

    def ranked(self, values: Floats) -> Floats:
        """The eigenvalues on the scale on which their gaps are compared."""
        return values

    def accuracy(self, parts: Sequence[Part], largest: float) -> float:
        """The error that ranked values up to `largest` may have; 0 if it is mere rounding."""
        exact = all(part.pairs.residuals.max() < _ROUNDING for part in parts)
        return 0.0 if exact else self.tol * largest

    def values_worth_computing(self, parts: Sequence[Part], seed: int) -> int:
        """How far to follow structure that goes on past these eigenvalues, unless told."""
        return MOST_VALUES

    def rank(self, parts: Sequence[Part], values: Floats, components: int) -> Ranking:
        """Rank the gaps of `values`: a 0 for each component, then the parts' other values."""
        return rank_widest(values, components)


class ShiMalik(Method):
    """The relaxation of NCut: L u = λ D u."""

    laplacian = "random-walk"
    values_name = "Eigenvalue of L_rw"
    description = "The coordinates were the first k solutions of L u = λ D u (Shi and Malik)."


class RatioCut(Method):
    """The relaxation of RatioCut: the eigenvectors of L = D - W."""

    laplacian = "unnormalized"
    values_name = "Eigenvalue of L"
    objective = "ratiocut"
    description = "The coordinates were the first k eigenvectors of L = D - W."


class NgJordanWeiss(Method):
    """The eigenvectors of L_sym, with each row scaled to length 1."""

    refines = False
    description = (
        "The coordinates were the first k eigenvectors of the symmetric normalised Laplacian, with "
        "each row scaled to length 1 (Ng, Jordan and Weiss)."
    )

    def rows(self, graph: Graph, pairs: Eigenpairs, k: int) -> Floats:
        return unit_rows(pairs.vectors[:, :k])


TEXTBOOK: dict[str, type[Method]] = {"ncut": ShiMalik, "ratiocut": RatioCut, "njw": NgJordanWeiss}


def unit_rows(rows: Floats) -> Floats:
    """Scale each row to length 1; a row of zeros stays."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows * (1 / np.where(lengths > 0, lengths, 1))[:, None]
