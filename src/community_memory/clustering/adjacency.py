"""A graph as a SciPy matrix. SciPy is slow to load, so only the child imports this."""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from community_memory.clustering.graph import Graph, Ints


def adjacency(graph: Graph) -> "sparse.csr_array[np.float64]":
    """Both directions of every edge. Rows are sorted, which erases the order of the input."""
    one_way = _one_way(graph)
    both_ways = (one_way + one_way.T).tocsr()
    both_ways.sort_indices()
    return both_ways


def components(graph: Graph) -> Ints:
    """A number for each node, shared by exactly those that it is connected to."""
    return csgraph.connected_components(_one_way(graph), directed=False)[1]


def breadth_first(graph: Graph, component: Ints) -> Ints:
    """The nodes, outwards from the first of each component."""
    root = graph.node_count
    firsts = np.unique(component, return_index=True)[1].astype(np.int32)
    spokes = Graph(root + 1, np.full_like(firsts, root), firsts, np.ones_like(firsts))
    rooted = adjacency(graph.plus(spokes))
    order: Ints = csgraph.breadth_first_order(rooted, root, return_predecessors=False)
    return order[1:]


def _one_way(graph: Graph) -> "sparse.csr_array[np.float64]":
    ends = graph.a.astype(np.int32, copy=False), graph.b.astype(np.int32, copy=False)
    shape = (graph.node_count, graph.node_count)
    return sparse.csr_array((graph.weight.astype(np.float64), ends), shape=shape)
