"""What a refresh is given, and what it gives back."""

from dataclasses import dataclass

from community_memory.clustering.graph import Graph, Ints, Mask
from community_memory.clustering.tree import Tree


@dataclass(frozen=True, slots=True)
class Region:
    """The part of a graph that has been read: some *open* nodes, and all of their edges.

    Both ends of each changed edge must be open, and so must the other members of their leaves.
    The result depends on the order of the open nodes, and not on that of the closed ones.
    """

    #: Each pair with an open end that is an edge now, or was one in the base run. One that has
    #: gone has weight 0.
    graph: Graph
    #: Each pair's weight in the base run, 0 if it is new.
    base_weight: Ints
    #: Each node's leaf in the base run, or ``NONE``.
    leaf_of: Ints
    open: Mask


@dataclass(frozen=True, slots=True)
class Refreshed:
    """The new communities, parents first. One with a closed member keeps its parent and level."""

    tree: Tree
    #: For each community, the one of the base run that it grew out of, or ``NONE``.
    origin: Ints
    #: For each of the region's nodes, its leaf now, or ``NONE``.
    leaf_of: Ints
    #: For each open node, its weighted degree.
    degree: Ints


@dataclass(frozen=True, slots=True)
class Widen:
    """The region is too narrow to decide. Open these too, and ask again."""

    #: Leaves of the base run.
    leaves: Ints
    #: Nodes of the region that were in no community.
    nodes: Ints
