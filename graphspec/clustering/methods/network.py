"""The `auto` method for networks: each component is judged on its own, and they share k."""

import numpy as np

from graphspec.clustering.gaps import EACH_COMPONENT, FIRST_VALUES, GapOrder, Grounds, Ranking
from graphspec.clustering.methods.base import Component
from graphspec.clustering.methods.by_component import ByComponent
from graphspec.clustering.methods.communities import (
    ENOUGH_VECTORS,
    REGULARIZATION,
    SMOOTHING_ROUNDS,
    WALK_STEPS,
    Communities,
)
from graphspec.clustering.methods.verdict import Verdict, judge
from graphspec.clustering.settings import Settings
from graphspec.runtime.arrays import Floats, Ints
from graphspec.runtime.messages import Note, counted
from graphspec.spectral.spectra import Spectra

# A smaller component cannot hold two groups of three.
_LEAST_WITH_GROUPS = 6


class NetworkAuto(ByComponent):
    """Finds communities rather than the cheapest cuts, which mostly trim a network's fringe."""

    communities = Communities
    refinement = (
        "Single nodes were then moved to their likeliest clusters under a degree-corrected "
        "planted-partition model, and each cluster was made connected."
    )
    rule_description = (
        "Values of k were proposed by the gaps in the regularised spectrum and by a "
        "degree-corrected planted-partition model, and judged by their partitions."
    )

    def __init__(self, spectra: Spectra, settings: Settings) -> None:
        super().__init__(spectra, settings)
        self._networks: dict[int, Communities] = {}
        self._verdicts: dict[int, Verdict] = {}

    def prepare(self, index: int, rows: Ints) -> Component:
        network = self._network(index)
        return Component(rows, network.graph, network.solver, network.regularization)

    def rows(self, component: Component, k: int) -> tuple[Floats, Floats]:
        return self._of(component).embedding(k)

    def refine(self, component: Component, labels: Ints) -> Ints:
        return self._of(component).refined(labels)

    def can_embed(self, k: int) -> bool:
        return super().can_embed(k) and not self._by_moves(k)

    def shares(self, k: int) -> list[tuple[Component, int]]:
        """Each cut goes to a component's groups, then to one that has groups, then to any other.

        Among equals it goes to the smallest eigenvalue.
        """
        cuts, sizes = k - self.count, self.graph.components.sizes[: self.count]
        splittable = np.flatnonzero(sizes > 1).tolist()
        owners = np.full(cuts, 0)
        if len(splittable) > 1:
            groups = {index: self._groups(index) for index in splittable}
            if cuts <= sum(groups.values()) - len(groups):
                groups = {index: count for index, count in groups.items() if count > 1}
            offers = []
            for index, count in groups.items():
                values = self._padded(index, min(cuts + 1, sizes[index]))[1:]
                tiers = (np.arange(len(values)) + 1 >= count) * (2 - (count > 1))
                offers.append(np.column_stack([values, tiers, np.full(len(values), index)]))
            values, tiers, indices = np.concatenate(offers).T
            owners = indices[np.lexsort((values, tiers))[:cuts]].astype(int)
        shares = zip(*np.unique(owners, return_counts=True), strict=True)
        rows = self.graph.components.rows
        return [(self.prepare(index, rows(index)[0]), 1 + int(more)) for index, more in shares]

    def rank(self, k: int | None) -> Ranking:
        sizes = self.graph.components.sizes[: self.count]
        judged = np.flatnonzero(sizes >= _LEAST_WITH_GROUPS).tolist() or [0] * int(sizes[0] > 1)
        verdicts = [self._verdict(index) for index in judged]
        total = self.count + sum(one.k - 1 for one in verdicts)
        if not verdicts:
            gaps = GapOrder((total,), True, EACH_COMPONENT, decided_by="components")
            return Ranking(gaps, np.zeros(total), "Eigenvalue of L_sym", 0.0)
        # The other scales are those of the largest component with groups, taken in every component.
        lead = next((one for one in verdicts if one.k > 1), verdicts[0])

        def on_scale(own: int) -> int:
            rest = (one for one in verdicts if one is not lead and one.k > 1)
            nearest = (min(one.order, key=lambda k: abs(k / one.k - own / lead.k)) for one in rest)
            return self.count + own - 1 + sum(k - 1 for k in nearest)

        order = tuple(
            dict.fromkeys([total, *[self.count] * (self.count > 1), *map(on_scale, lead.order)])
        )
        first = self._network(judged[0])
        grounds, clear, reason = self._grounds(verdicts, total)
        standing_out = tuple(map(on_scale, lead.standing_out))
        gaps = GapOrder(
            order, clear, reason, first.noise, decided_by=grounds, standing_out=standing_out
        )
        values, solved = self._merged(judged, max(*order, k or 0))
        name = "Eigenvalue of L_sym" + ", regularised" * bool(first.regularization)
        accuracy = 0.0 if first.is_exact else float(first.error(values[solved - 1 : solved])[0])
        return Ranking(gaps, values, name, accuracy, first.regularization, self._limits(), solved)

    def described(self, k: int) -> str:
        component, share = self.shares(k)[0]
        network = self._of(component)
        steps = []
        if network.graph.weighted:
            steps.append("Each weight w was replaced by log(1 + w / typical weight).")
        if self._by_moves(k) and network.by_moves(share):
            steps.append(
                "Nodes, and then whole groups, were moved between clusters to fit a "
                "degree-corrected planted-partition model, and its groups were split or joined to "
                f"give {k:,}."
            )
            return " ".join(steps)
        if network.regularization:
            steps.append(f"{REGULARIZATION:g} times the mean degree was added to every degree.")
        steps.append(
            f"The coordinates were the first {counted(network.vectors_used(share), 'eigenvector')} "
            f"of the normalised Laplacian, each multiplied by (1 - λ)^{WALK_STEPS}. Each row was "
            f"scaled to length 1 and averaged with its neighbours' mean, {SMOOTHING_ROUNDS} times."
        )
        return " ".join([*steps, self._final_step()])

    def _by_moves(self, k: int) -> bool:
        shares = self.shares(k) if self.settings.assign == "kmeans" else []
        return any(self._of(component).by_moves(share) for component, share in shares)

    def _network(self, index: int) -> Communities:
        if index not in self._networks:
            self._networks[index] = self.communities(
                self.spectra, index, self.graph.components.rows(index)[0]
            )
        return self._networks[index]

    def _of(self, component: Component) -> Communities:
        return self._network(int(self.graph.components.labels[component.rows[0]]))

    def _verdict(self, index: int) -> Verdict:
        if index not in self._verdicts:
            most = self.graph.n_nodes if self.settings.max_k is None else self.settings.max_k
            small = self.graph.components.sizes[index] < _LEAST_WITH_GROUPS
            self._verdicts[index] = judge(
                self._network(index), 1 if small else max(most + 1 - self.count, 1)
            )
        return self._verdicts[index]

    def _groups(self, index: int) -> int:
        small = self.graph.components.sizes[index] < _LEAST_WITH_GROUPS
        return 1 if small else self._verdict(index).k

    def _has_groups(self, count: int) -> bool:
        """Whether any of the largest components has. An eigenvalue often says so at no cost."""
        large = np.flatnonzero(self.graph.components.sizes[:count] >= _LEAST_WITH_GROUPS).tolist()
        return any(self._network(index).has_signal or self._groups(index) > 1 for index in large)

    def _padded(self, index: int, count: int) -> Floats:
        """A component's first values; beyond those at hand, as if the rest were evenly spread."""
        network = self._network(index)
        values = network.first_values(min(count, ENOUGH_VECTORS), rough=True)
        rest = np.linspace(values[-1], 2, len(network.rows) - len(values) + 1)[1:]
        return np.append(values, rest[: count - len(values)])

    def _merged(self, judged: list[int], largest: int) -> tuple[Floats, int]:
        """The components' spectra as one, well past the `largest` k, and how far it is solved."""
        spectra = []
        for index in judged:
            values, solved = self._verdict(index).values, self._verdict(index).solved
            if len(values) < len(self._network(index).rows) and largest - self.count + 1 >= solved:
                values, solved = self._network(index).whole_spectrum()
            spectra.append((values, solved))
        merged = np.sort(np.concatenate([np.zeros(self.count), *(one[1:] for one, _ in spectra)]))
        # Past the last solved value of any component, the merged ones may be out of place.
        ends = [one[solved - 1] for one, solved in spectra if solved < len(one)]
        solved = int(merged.searchsorted(min(ends, default=np.inf))) + 1
        shown = max(self.count + FIRST_VALUES, 2 * largest)
        estimated = any(solved < len(one) for one, solved in spectra)
        # Estimates are shown up to 1, beyond which no gap speaks for clusters.
        merged = merged[: max(shown, int(merged.searchsorted(1)) * estimated)]
        return merged, min(solved, len(merged))

    def _grounds(self, verdicts: list[Verdict], k: int) -> tuple[Grounds, bool, str]:
        split = [one for one in verdicts if one.k > 1]
        if not split and self.count > 1:
            return "components", True, f"{EACH_COMPONENT} None has groups of its own."
        if not split and not verdicts[0].clear:
            return "fit", False, "No clear gap, and no partition fits better than a single cluster."
        if not split:
            return "gap", True, "The spectrum is that of a random graph: no cluster structure."
        clear, by_gap = (
            all(one.clear for one in split),
            all(one.decided_by == "gap" for one in split),
        )
        if self.count > 1:
            how = "clear gaps" if clear else "gaps that are not clear" if by_gap else "the fit"
            reason = (
                f"Each of the {self.count:,} components was judged on its own, and "
                f"{len(split):,} {'was' if len(split) == 1 else 'were'} split by {how}."
            )
        elif clear:
            reason = f"A clear gap follows eigenvalue {k:,}."
        elif by_gap:
            reason = (
                f"No clear gap in this mesh; the widest for its place follows eigenvalue {k:,}."
            )
        else:
            start = "No clear gap decides" if split[0].standing_out else "No clear gap"
            reason = f"{start}; the partition into {k:,} clusters fits the edges best."
        return "gap" if by_gap else "fit", clear, reason

    def _limits(self) -> tuple[Note, ...]:
        if self.graph.in_memory:
            return ()
        return (Note("Looked for many small groups only by their gap, as the edges are elsewhere"),)
