"""What a refresh knows of the graph beyond its region: the base run's totals, less the region's."""

from dataclasses import dataclass, replace

import numpy as np

from community_memory.clustering.graph import NONE, Graph, Ints, Mask, padded, total_by
from community_memory.clustering.incremental.region import Region, Widen
from community_memory.clustering.tree import Tree, by_level, sizes, subtree_totals, weigh


@dataclass(frozen=True, slots=True)
class Unread:
    """For each community of the base run, the share of its figures that no change can reach."""

    size: Ints
    volume: Ints
    inner_weight: Ints
    links: Graph
    #: It has a member that isn't open, and so can neither move nor be rebuilt.
    anchored: Mask

    @classmethod
    def beyond(cls, region: Region, base: Tree) -> "Unread":
        read = weigh(base.parent, region.leaf_of, replace(region.graph, weight=region.base_weight))
        return cls(
            size=base.size - sizes(base.parent, region.leaf_of),
            volume=base.volume - volumes(base.parent, region.leaf_of, region.base_degree),
            inner_weight=base.inner_weight - read.inner_weight,
            links=base.links.plus(read.links, times=-1).collapsed(),
            anchored=base.size > sizes(base.parent, region.leaf_of[region.open]),
        )


class TooNarrow(Exception):
    """Something that isn't open has to move: these nodes, or all within these communities."""

    def __init__(self, *, nodes: Mask | None = None, communities: Mask | None = None) -> None:
        self.nodes, self.communities = nodes, communities

    def remedy(self, base: Tree, region: Region) -> Widen:
        count = len(base.parent)
        wanted = np.zeros(count, bool)
        if self.communities is not None:
            wanted = padded(self.communities[:count], count)
        for children in by_level(base.parent)[1:]:
            wanted[children] |= wanted[base.parent[children]]
        nothing = np.empty(0, np.int64)
        nodes = nothing if self.nodes is None else np.flatnonzero(self.nodes & ~region.open)
        return Widen(leaves=nothing, nodes=nodes, open_leaves=np.flatnonzero(wanted & base.leaf))


def volumes(parent: Ints, leaf_of: Ints, degree: Ints) -> Ints:
    """The total degree of these nodes in each community."""
    placed = leaf_of != NONE
    return subtree_totals(parent, total_by(leaf_of[placed], degree[placed], len(parent)))
