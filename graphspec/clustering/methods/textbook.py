"""The classical methods, and the same steps on a similarity operator."""

import numpy as np

from graphspec.clustering.methods.base import Component, Method, unit_rows
from graphspec.clustering.refine.lower_cut import lower_cut
from graphspec.clustering.settings import Settings
from graphspec.runtime.arrays import Floats, Ints
from graphspec.spectral.solver import DEFAULT_TOL, ROUGH_TOL
from graphspec.spectral.spectra import Spectra
from graphspec.spectral.spectrum import OPERATOR_TITLES, similarity_pairs


class Textbook(Method):
    """Clusters every node by the first k eigenvectors of a plain Laplacian."""

    refinement = (
        "Groups of nodes were then moved between the clusters, on ever finer copies of the graph, "
        "for as long as that lowered the cut."
    )

    @property
    def keeps_small(self) -> bool:
        return True

    @property
    def tol(self) -> float:
        """A partition that is final owes the exact eigenvectors."""
        return ROUGH_TOL if self._wants_refinement else DEFAULT_TOL

    def rows(self, component: Component, k: int) -> tuple[Floats, Floats]:
        pairs = self.pairs(component, k)
        return pairs.values, self._scaled(pairs.vectors, component.rows)

    def embedding(self, k: int) -> tuple[Floats, Floats]:
        """The k smallest eigenpairs of the whole Laplacian, components or not."""
        operator = self.spectra.laplacian(self.laplacian)
        pairs = self.spectra.pairs(operator, k, tol=self.tol, repeatable=True)
        return pairs.values, self._scaled(pairs.vectors, np.arange(self.graph.n_nodes))

    def _scaled(self, vectors: Floats, rows: Ints) -> Floats:
        """The coordinates of the nodes `rows`, from their entries of the unit eigenvectors."""
        return vectors

    def _assigned(self, k: int) -> Ints:
        """Unrefined, the method is carried out to the letter: on all rows at once."""
        if not (self._wants_refinement and self.graph.in_memory) and self.can_embed(k):
            return self._assigned_jointly(k)
        return super()._assigned(k)

    def _refined(self, labels: Ints, k: int) -> Ints:
        """A cut is a sum over all components, and a cluster may pay better in another one."""
        return lower_cut(self.graph, labels, objective=self.objective, seed=self.settings.seed)

    def _searched(self, cuts: int) -> int:
        return self.count


class ShiMalik(Textbook):
    """The relaxation of NCut: L u = λ D u."""

    description = "The coordinates were the first k solutions of L u = λ D u (Shi and Malik)."

    def _scaled(self, vectors: Floats, rows: Ints) -> Floats:
        return vectors * self.spectra.normalized.scale[rows, None]


class RatioCut(Textbook):
    """The relaxation of RatioCut: the eigenvectors of L = D - W."""

    laplacian = "unnormalized"
    objective = "ratiocut"
    description = "The coordinates were the first k eigenvectors of L = D - W."


class NgJordanWeiss(Textbook):
    """The eigenvectors of L_sym, with each row scaled to length 1."""

    refines = False
    description = (
        "The coordinates were the first k eigenvectors of the symmetric normalised Laplacian, with "
        "each row scaled to length 1 (Ng, Jordan and Weiss)."
    )

    def _scaled(self, vectors: Floats, rows: Ints) -> Floats:
        return unit_rows(vectors)


class OnOperator(Textbook):
    """The eigenvectors of a similarity operator's k largest eigenvalues, unscaled."""

    refines = False

    def __init__(self, spectra: Spectra, settings: Settings) -> None:
        super().__init__(spectra, settings)
        assert settings.operator is not None
        self._name = settings.operator
        if self._name == "additive":
            self.laplacian, self.objective = "unnormalized", "ratiocut"
        title = OPERATOR_TITLES[self._name]
        self.description = (
            f"The coordinates were the k leading eigenvectors of the {title[0].lower()}{title[1:]}."
        )

    def embedding(self, k: int) -> tuple[Floats, Floats]:
        pairs = similarity_pairs(self.spectra, k, self._name, self.tol, repeatable=True)
        return pairs.values, pairs.vectors

    def _assigned(self, k: int) -> Ints:
        return self._assigned_jointly(k)


TEXTBOOK: dict[str, type[Textbook]] = {"ncut": ShiMalik, "ratiocut": RatioCut, "njw": NgJordanWeiss}
