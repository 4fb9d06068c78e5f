"""Find each community's first-ranked member, whose name orders communities of equal size."""

from collections.abc import Callable

import numpy as np

from community_memory.clustering.graph import NONE, Ints
from community_memory.clustering.tree import Tree, spread_least


def find_anchors(tree: Tree, leaf: Ints, score: Ints, by_name: Callable[[Ints], Ints]) -> Ints:
    """For each community, the best of the candidates, each of which has a leaf and a score.

    Names only break ties, so ``by_name`` is asked to sort only the candidates that are in one.
    """
    lowest = np.zeros(len(tree.parent), np.int64)
    np.minimum.at(lowest, leaf, -score)
    spread_least(tree.parent, lowest)

    # Each candidate, with each community in which nobody outscores it.
    candidate, community = np.arange(len(leaf)), leaf
    contests = [(candidate[:0], community[:0])]
    while len(candidate):
        leads = (community != NONE) & (lowest[community] == -score[candidate])
        candidate, community = candidate[leads], community[leads]
        contests.append((candidate, community))
        community = tree.parent[community]
    candidate, community = (np.concatenate(column) for column in zip(*contests, strict=True))

    tied = by_name(np.unique(candidate[np.bincount(community)[community] > 1]))
    place = np.zeros(len(leaf), np.int64)
    place[tied] = np.arange(len(tied))
    order = np.lexsort([place[candidate], community])
    return candidate[order[np.searchsorted(community[order], np.arange(len(tree.parent)))]]
