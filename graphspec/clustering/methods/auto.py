"""What the `auto` methods share: they rank the gaps of their own spectrum."""

import numpy as np

from graphspec.clustering.gaps import FIRST_VALUES, MOST_VALUES, GapOrder, Ranking
from graphspec.clustering.methods.base import SPLIT_COMPONENTS, Method
from graphspec.runtime.arrays import Floats
from graphspec.runtime.messages import Note, Option

# LAPACK leaves residuals below this in a normalised Laplacian.
_ROUNDING = 1e-12


class Auto(Method):
    """Doubles the number of eigenvalues until the order of their gaps is settled."""

    values_name = "Eigenvalue of L_sym"

    def ranked(self, count: int) -> Floats:
        """A 0 for each component and `count` more values, on the scale of their gaps."""
        return np.append(np.zeros(self.count), self.smallest_values(count)[0])

    def order_gaps(self, values: Floats) -> GapOrder:
        """Rank the gaps of some `ranked` values."""
        raise NotImplementedError

    def values_worth_computing(self, count: int) -> int:
        """How far to follow structure that goes on past `count` eigenvalues, unless told."""
        return MOST_VALUES

    def accuracy(self, largest: float) -> float:
        """The error that ranked values up to `largest` may have; 0 if it is mere rounding."""
        solved = (one.solver.repeatable(1, self.tol) for one in self.components())
        return 0.0 if all(one.residuals.max() < _ROUNDING for one in solved) else self.tol * largest

    def rank(self, k: int | None) -> Ranking:
        max_k, sizes = self.settings.max_k, self.graph.components.sizes[: self.count]
        asked = None if max_k is None else max(max_k + 1 - self.count, 0)
        count, most = FIRST_VALUES, asked
        while True:
            gaps = self.order_gaps(
                self.ranked(count)[: None if asked is None else self.count + asked]
            )
            if not gaps.widen or self.count + count >= sizes.sum():
                break
            most = self.values_worth_computing(count) if most is None else most
            if count >= most:
                break
            count = min(2 * count, most)
        notes = []
        if gaps.widen and max_k is None and not gaps.clear:
            text = f"The structure goes on past the {count} eigenvalues that were ranked"
            notes.append(Note(text, (Option("max_k"), " looks for a gap further on")))
        if np.count_nonzero(sizes > 1) > SPLIT_COMPONENTS:
            notes.append(Note(f"Looked for gaps in the {SPLIT_COMPONENTS} largest components only"))
        values = self.ranked(max(count, (k or 0) + 1 - self.count))
        tau = next((one.regularization for one in self.components()), 0.0)
        name = f"{self.values_name}, regularised" if tau else self.values_name
        return Ranking(gaps, values, name, self.accuracy(float(values[-1])), tau, tuple(notes))
