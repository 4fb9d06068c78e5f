"""A generation's stored communities, as the tree that the clustering works on."""

from dataclasses import dataclass

import numpy as np

from community_memory.clustering.graph import Graph, Ints
from community_memory.clustering.tree import Tree
from community_memory.communities.history.overlap import find
from community_memory.communities.storage.tables import COMMUNITIES, LINKS, NO_LINEAGE
from community_memory.database.arrays import Rows
from community_memory.database.scope import Transaction


@dataclass(frozen=True, slots=True)
class Stored:
    """``communities`` are in the tree's order: by level, then falling size, then lineage."""

    communities: Rows
    links: Rows
    tree: Tree

    def index(self, lineages: Ints) -> Ints:
        """Each lineage's place in the tree, or ``NONE``."""
        return find(self.communities["lineage_id"], lineages)

    def lineages(self, index: Ints) -> Ints:
        return lineages_at(self.communities["lineage_id"], index)


def read_stored(tx: Transaction, generation: int) -> Stored:
    return stored_from(COMMUNITIES.read(tx, generation), LINKS.read(tx, generation))


def stored_from(communities: Rows, links: Rows) -> Stored:
    rows = communities.take(
        np.lexsort([communities["lineage_id"], -communities["size"], communities["level"]])
    )
    lineages = rows["lineage_id"]
    a, b = find(lineages, links["a_lineage_id"]), find(lineages, links["b_lineage_id"])
    tree = Tree(
        parent=find(lineages, rows["parent_lineage_id"]),
        level=rows["level"],
        size=rows["size"],
        volume=rows["volume"],
        inner_weight=rows["inner_weight"],
        oversize=rows["oversize"],
        links=Graph(len(rows), a, b, links["weight"]).collapsed(),
    )
    return Stored(rows, links, tree)


def lineages_at(lineages: Ints, index: Ints) -> Ints:
    """The lineage at each index, and ``NO_LINEAGE`` for ``NONE``."""
    return np.append(lineages, NO_LINEAGE)[index]
