"""A graph as each node's neighbours, and the walks through it.

SciPy has all of this, but takes longer to load than a small team takes to cluster.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from community_memory.clustering.graph import Graph, Ints
from community_memory.clustering.sets import narrowed, ranks, totals


@dataclass(frozen=True, slots=True)
class Adjacency:
    """Both directions of every edge. Each node's are sorted, which erases the input's order."""

    #: Node ``i`` has the entries from ``starts[i]`` up to ``starts[i + 1]``.
    starts: Ints
    neighbour: Ints
    weight: Ints

    @classmethod
    def of(cls, graph: Graph) -> Self:
        """Several rows for one pair are summed."""
        bits = graph.node_count.bit_length()
        pairs = np.concatenate([graph.a, graph.b], dtype=np.int64)
        pairs <<= bits
        pairs |= np.concatenate([graph.b, graph.a])
        pairs, weight = totals(pairs, np.tile(graph.weight, 2))
        starts = np.searchsorted(pairs, np.arange(graph.node_count + 1) << bits)
        pairs &= (1 << bits) - 1
        return cls(starts, pairs.astype(np.int32), narrowed(weight))

    def row(self, node: int) -> slice:
        return slice(self.starts[node], self.starts[node + 1])

    def rows(self, nodes: Ints) -> tuple[Ints, Ints]:
        """All the entries of these nodes, and for each, its node's place among them."""
        first = self.starts[nodes]
        count = self.starts[nodes + 1] - first
        owner = np.repeat(np.arange(len(nodes)), count)
        entries = (first - np.cumsum(count) + count)[owner]
        entries += np.arange(len(entries))
        return entries, owner


def components(graph: Graph) -> Ints:
    """A number for each node, shared by exactly those that it is connected to.

    They rise with each component's first node.
    """
    root = np.arange(graph.node_count, dtype=np.int32)
    a, b = graph.a, graph.b
    # Each tree is hung on its lowest neighbour, which halves their number every two rounds.
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b, dtype=np.int32))
        while not np.array_equal(above := root.take(root), root):
            root = above
        a, b = root.take(a), root.take(b)
        apart = np.flatnonzero(a != b)
        a, b = a[apart], b[apart]
    return ranks(root)


def breadth_first(graph: Graph) -> Ints:
    """The nodes, outwards from the first of each component."""
    adjacency = Adjacency.of(graph)
    starts, neighbours = adjacency.starts.tolist(), adjacency.neighbour.data
    order: list[int] = np.unique(components(graph), return_index=True)[1].tolist()
    seen = set(order)
    for node in order:
        if found := set(neighbours[starts[node] : starts[node + 1]]) - seen:
            seen |= found
            order += sorted(found)
    return np.array(order, np.int32)
