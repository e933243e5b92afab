"""Methods that judge each component on its own, so that none hides another's groups."""

from copy import copy
from typing import Protocol, Self

from graphspec.clustering.methods.base import Component, Method, Split
from graphspec.runtime.arrays import Ints


class Partitions(Protocol):
    """One component's partition for each k, before and after its refinement."""

    def rough_partition(self, k: int) -> Ints: ...

    def partition(self, k: int) -> Ints: ...


class ByComponent(Method):
    """A method that knows how many groups each component has."""

    def able_to_make(self, k: int) -> Self:
        """Groups inside a component come first, then whole components, then any other cut."""
        count, found = self.count, self.graph.components
        large = count if self.keeps_small else min(self._limits_of_small)
        if large < count and self._has_groups(large):
            # Of the small components, those stay for which the large ones' groups leave room.
            groups = sum(self._groups(index) for index in range(large))
            count = min(large + max(k - groups, 0), count)
        if count == self.count < min(k, found.count) and not self._has_groups(count):
            count = min(k, found.count)
        count = max(count, 1 + int(found.sizes.cumsum().searchsorted(k)))
        if count == self.count:
            return self
        other = copy(self)
        vars(other).pop("kept", None)
        other.count, other._splits = count, {}
        return other

    def _split(self, k: int) -> Split:
        if k <= self.count or self.settings.assign != "kmeans":
            return super()._split(k)
        shares = [(one.rows, self._of(one), share) for one, share in self.shares(k)]
        rough = self._united((rows, part.rough_partition(n)) for rows, part, n in shares)
        if not (self._wants_refinement and self.graph.in_memory):
            return Split(self._finished(rough))
        refined = self._united((rows, part.partition(n)) for rows, part, n in shares)
        return Split(self._finished(refined), self._finished(rough))

    def _of(self, component: Component) -> Partitions:
        raise NotImplementedError

    def _groups(self, index: int) -> int:
        raise NotImplementedError

    def _has_groups(self, count: int) -> bool:
        """Whether any of the largest components has."""
        return any(self._groups(index) > 1 for index in range(count))
