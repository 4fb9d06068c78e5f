"""Generated graphs. The same arguments always give the same graph."""

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.graph import Graph

EDGES_PER_NODE = 5

# The planted groups, from the innermost out: their usual size in nodes, and the share of edges
# that stay within one. The remaining tenth of the edges may go anywhere.
_NESTING = ((25, 0.55), (250, 0.2), (2_500, 0.15))
# Of the Pareto distribution of expected degrees: a degree exponent of 2.5, as in many real graphs.
_TAIL = 1.5


def planted(edge_count: int, seed: int = 0) -> Graph:
    """A graph with heavy-tailed degrees and nested planted groups, five edges to a node."""
    random = np.random.default_rng(seed)
    node_count = edge_count // EDGES_PER_NODE
    # Each node owns a stretch of a line, as long as its pull. A group is a run of neighbouring
    # nodes, so a uniform point within the group's stretch picks a member in proportion to pull.
    pull = np.minimum(random.pareto(_TAIL, node_count) + 1, node_count / 50)
    line = np.concatenate([[0], np.cumsum(pull)])
    scopes = _nested_groups(random, node_count)
    shares = [share for _, share in _NESTING]
    shares.append(1 - sum(shares))

    def partners(nodes: NDArray[np.int64]) -> NDArray[np.int64]:
        scope = random.choice(len(scopes), len(nodes), p=shares)
        found = np.empty_like(nodes)
        for index, bounds in enumerate(scopes):
            group = np.searchsorted(bounds, nodes[scope == index], "right")
            points = random.uniform(line[bounds[group - 1]], line[bounds[group]])
            found[scope == index] = np.searchsorted(line, points, "right") - 1
        return found

    pairs = np.empty(0, np.int64)
    lonely = np.arange(node_count)
    while len(pairs) < edge_count:
        # Nodes with no edge yet go first, so that every node ends up in the graph.
        a = (
            lonely
            if len(lonely)
            else random.choice(node_count, edge_count - len(pairs), p=pull / pull.sum())
        )
        b = partners(a)
        drawn = (np.minimum(a, b) * node_count + np.maximum(a, b))[a != b]
        pairs = np.sort(np.concatenate([pairs, drawn]), kind="stable")
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        lonely = np.setdiff1d(lonely, np.concatenate([a[a != b], b[a != b]]))

    # Neither a node's number nor an edge's position may give the groups away.
    renumber = random.permutation(node_count)
    a, b = np.divmod(random.permutation(pairs), node_count)
    return _unweighted(node_count, renumber[a], renumber[b])


def star(edge_count: int) -> Graph:
    return _unweighted(edge_count + 1, np.zeros(edge_count, np.int64), np.arange(edge_count) + 1)


def separate_pairs(edge_count: int) -> Graph:
    firsts = np.arange(edge_count) * 2
    return _unweighted(2 * edge_count, firsts, firsts + 1)


def dense(edge_count: int, seed: int = 0) -> Graph:
    """A random graph in which half of all pairs are joined."""
    node_count = int(2 * edge_count**0.5) + 1
    a, b = np.triu_indices(node_count, 1)
    chosen = np.random.default_rng(seed).choice(len(a), edge_count, replace=False)
    return _unweighted(node_count, a[chosen], b[chosen])


def _nested_groups(random: np.random.Generator, node_count: int) -> list[NDArray[np.int64]]:
    """For each scope from the innermost to the whole graph, the nodes at which its groups start."""
    scopes = []
    cuts, inner_size = np.arange(1, node_count), 1
    for size, _ in _NESTING:
        cuts = cuts[random.random(len(cuts)) < inner_size / size]
        scopes.append(np.concatenate([[0], cuts, [node_count]]))
        inner_size = size
    return [*scopes, np.array([0, node_count])]


def _unweighted(node_count: int, a: NDArray[np.integer], b: NDArray[np.integer]) -> Graph:
    return Graph(node_count, a.astype(np.int32), b.astype(np.int32), np.ones(len(a), np.int32))
