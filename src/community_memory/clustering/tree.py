"""Nested communities as arrays, and what a graph's edges add up to in them."""

from dataclasses import dataclass

import numpy as np

from community_memory.clustering.graph import NONE, Graph, Ints, Mask, total_by


@dataclass(frozen=True, slots=True)
class Tree:
    """One entry for each community. Sizes and weights cover its whole subtree."""

    parent: Ints
    level: Ints
    size: Ints
    #: The sum of its members' weighted degrees.
    volume: Ints
    #: The weight of the edges with both ends among its members.
    inner_weight: Ints
    #: A leaf above the maximum size, which had no structure to split on.
    oversize: Mask
    #: The weight between each two joined siblings. Its nodes are communities, and ``a < b``.
    links: Graph

    @property
    def leaf(self) -> Mask:
        return is_leaf(self.parent)

    @property
    def modularity(self) -> float | None:
        """Of level 0, and always at resolution 1, so that any two runs can be compared."""
        top = self.level == 0
        total = self.volume[top].sum()
        if not total:
            return None
        # In whole numbers, so that the figure doesn't depend on the order of the sum.
        expected = sum(volume * volume for volume in self.volume[top].tolist())
        return (2 * int(self.inner_weight[top].sum()) * int(total) - expected) / int(total) ** 2

    def home(self, leaf_a: Ints, leaf_b: Ints) -> Ints:
        """For each pair of leaves, the deepest community that holds both, or ``NONE``."""
        home = np.full(len(leaf_a), NONE, np.int32)
        placed = (leaf_a != NONE) & (leaf_b != NONE)
        a, b = _siblings_above(self.parent, leaf_a[placed], leaf_b[placed])
        home[placed] = np.where(a == b, a, self.parent[a])
        return home


@dataclass(frozen=True, slots=True)
class Hierarchy:
    """A whole graph's communities, ordered by level, then falling size, then anchor."""

    tree: Tree
    #: For each node, its leaf, or ``NONE`` if its component is too small to be a community.
    leaf_of: Ints
    #: For each node, its weighted degree.
    degree: Ints
    #: For each community, the first of its members of highest degree.
    anchor: Ints


@dataclass(frozen=True, slots=True)
class Weights:
    """What some edges contribute to a tree's fields of the same names."""

    volume: Ints
    inner_weight: Ints
    links: Graph


def weigh(parent: Ints, leaf_of: Ints, graph: Graph) -> Weights:
    """Add up the edges between placed nodes, community by community."""
    count = len(parent)
    edges = Graph(count, leaf_of.take(graph.a), leaf_of.take(graph.b), graph.weight)
    edges = edges.where((edges.a != NONE) & (edges.b != NONE))
    a, b = _siblings_above(parent, edges.a, edges.b)
    home = np.where(a == b, a, parent[a])
    return Weights(
        volume=subtree_totals(parent, edges.degrees()),
        inner_weight=subtree_totals(parent, total_by(home + 1, edges.weight, count + 1)[1:]),
        links=Graph(count, a, b, edges.weight).where(a != b).collapsed(),
    )


def sizes(parent: Ints, leaf_of: Ints) -> Ints:
    """How many of these nodes each community holds."""
    return subtree_totals(parent, np.bincount(leaf_of[leaf_of != NONE], minlength=len(parent)))


def subtree_totals(parent: Ints, own: Ints) -> Ints:
    """Each community's own value plus those of all its descendants."""
    totals = own.astype(np.int64)
    for children in reversed(by_level(parent)[1:]):
        np.add.at(totals, parent[children], totals[children])
    return totals


def is_leaf(parent: Ints) -> Mask:
    return ~np.bincount(parent[parent != NONE], minlength=len(parent)).astype(bool)


def levels(parent: Ints) -> Ints:
    level = np.zeros(len(parent), np.int32)
    # The spare last entry is the one that NONE, as an index, selects.
    above, parents = parent, np.append(parent, NONE)
    while (nested := above != NONE).any():
        level += nested
        above = parents.take(above)
    return level


def by_level(parent: Ints) -> list[Ints]:
    """The communities of each level, from level 0 down."""
    level = levels(parent)
    return [np.flatnonzero(level == depth) for depth in range(level.max(initial=NONE) + 1)]


def renumbering(order: Ints, count: int) -> Ints:
    """Maps each old number to its place in ``order``, and the others and ``NONE`` to ``NONE``."""
    # The spare last entry is the one that NONE, as an index, selects.
    places = np.full(count + 1, NONE, np.int32)
    places[order] = np.arange(len(order))
    return places


def _siblings_above(parent: Ints, a: Ints, b: Ints) -> tuple[Ints, Ints]:
    """For each pair of leaves, the two ancestors at which they part, or their one leaf twice."""
    ways = _ways_down(parent)
    shared = np.zeros(len(a), np.int32)
    for way in ways[:-1]:
        shared += way.take(a) == way.take(b)
    row = shared * np.int64(len(parent))
    return ways.take(row + a), ways.take(row + b)


def _ways_down(parent: Ints) -> Ints:
    """A row for each level: each community's ancestor there, or itself if it is no deeper."""
    level = levels(parent)
    ways = np.empty((level.max(initial=0) + 1, len(parent)), np.int32)
    above = np.arange(len(parent))
    for depth in reversed(range(len(ways))):
        ways[depth] = above = np.where(level[above] > depth, parent[above], above)
    return ways


def spread_least(parent: Ints, values: Ints) -> None:
    """Lower each community's value to the least in its subtree."""
    for children in reversed(by_level(parent)[1:]):
        np.minimum.at(values, parent[children], values[children])
