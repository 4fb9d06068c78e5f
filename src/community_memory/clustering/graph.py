"""An undirected, weighted graph as three arrays."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.sets import Ints as Ints
from community_memory.clustering.sets import Mask as Mask
from community_memory.clustering.sets import totals

Scalar = TypeVar("Scalar", bound=np.generic)

#: In place of a community: no parent, no leaf, or no community that holds both ends.
NONE = -1


@dataclass(frozen=True, slots=True)
class Graph:
    """One row for each joined pair of different nodes, which are numbered from zero.

    Results depend on the nodes' numbering, and never on the order of the rows or of their ends.
    """

    node_count: int
    a: Ints
    b: Ints
    weight: Ints

    def degrees(self) -> Ints:
        """The total weight of each node's edges."""
        return total_by(self.a, self.weight, self.node_count) + total_by(
            self.b, self.weight, self.node_count
        )

    def where(self, keep: Mask) -> "Graph":
        """The same nodes, with only the chosen edges."""
        rows = np.flatnonzero(keep)  # Far faster than applying an irregular mask three times.
        return Graph(self.node_count, self.a[rows], self.b[rows], self.weight[rows])

    def within(self, group_of: Ints) -> "Graph":
        """The same nodes, with only the edges inside a group. ``NONE`` is no group."""
        group = group_of.take(self.a)
        return self.where((group == group_of.take(self.b)) & (group != NONE))

    def plus(self, other: "Graph", times: int = 1) -> "Graph":
        """These rows followed by the other's, whose weights are multiplied."""
        return Graph(
            max(self.node_count, other.node_count),
            np.concatenate([self.a, other.a]),
            np.concatenate([self.b, other.b]),
            np.concatenate([self.weight, other.weight * times]),
        )

    def collapsed(self) -> "Graph":
        """With each pair's rows summed into one, ``a < b``, in order, and no pair of weight 0."""
        bits = self.node_count.bit_length()
        pairs = np.left_shift(np.minimum(self.a, self.b), bits, dtype=np.int64)
        pairs |= np.maximum(self.a, self.b)
        pairs, weight = totals(pairs, self.weight)
        a, b = (pairs >> bits).astype(np.int32), (pairs & ((1 << bits) - 1)).astype(np.int32)
        return Graph(self.node_count, a, b, weight).where(weight != 0)


def padded(values: NDArray[Scalar], length: int, filler: int = 0) -> NDArray[Scalar]:
    """Lengthen an array of one entry for each community, for the communities added since."""
    return np.concatenate([values, np.full(length - len(values), filler, values.dtype)])


def total_by(group: Ints, values: Ints, group_count: int) -> Ints:
    """The sum of the values in each group."""
    return np.bincount(group, values, group_count).astype(np.int64)
