"""What a refresh is given, and what it gives back."""

from dataclasses import dataclass

from community_memory.clustering.graph import Graph, Ints, Mask
from community_memory.clustering.tree import Tree


@dataclass(frozen=True, slots=True)
class Region:
    """The part of a graph that has been read. Its nodes are of three kinds.

    An *open* node has all of its edges here, and may move anywhere. A *pinned* one is not open,
    but is in a whole leaf: it stays there, or in a child that the leaf is split into. A *closed*
    one is any other, such as the far end of an edge.
    """

    #: Pairs that are edges now, or were in the base run, among them every one that has changed.
    #: One that has gone has weight 0.
    graph: Graph
    #: Each pair's weight in the base run, 0 if it is new.
    base_weight: Ints
    #: Each node's leaf in the base run, or ``NONE``.
    leaf_of: Ints
    #: Each node's weighted degree in the base run, 0 if it was in no community.
    base_degree: Ints
    open: Mask
    #: The base run's leaves whose members and inner edges are all here. They must include each
    #: that holds an open node, or an end of a changed edge.
    whole: Mask


@dataclass(frozen=True, slots=True)
class Refreshed:
    """The new communities, parents first.

    One with a member that isn't open continues under the same parent, so an edge that wasn't
    read stays where it was.
    """

    tree: Tree
    #: For each community, the one of the base run that it continues in place, or ``NONE``.
    origin: Ints
    #: For each of the region's nodes, its leaf now, or ``NONE``.
    leaf_of: Ints
    #: For each of the region's nodes that is in a community, its weighted degree.
    degree: Ints


@dataclass(frozen=True, slots=True)
class Widen:
    """The region is too narrow to decide. Read these too, and ask again."""

    #: Leaves of the base run to make whole.
    leaves: Ints
    #: Nodes of the region to open.
    nodes: Ints
    #: Leaves of the base run whose members are all to be opened.
    open_leaves: Ints
