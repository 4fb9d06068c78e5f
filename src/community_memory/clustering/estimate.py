"""How much memory clustering will need, judged from counts alone.

The figures bound what ``python -m benchmarks memory`` observes on graphs of many shapes.
"""

from community_memory.clustering.contract import LARGE_GRAPH_EDGES

_LIBRARIES_MB = 40

_LEIDEN_BYTES_PER_NODE = 600
_LEIDEN_BYTES_PER_EDGE = 180
# Leiden contracts the graph into ever smaller copies. In a sparse graph with no structure nearly
# every edge survives into them, while in a dense one most fall together.
_BYTES_PER_SURVIVING_EDGE = 60
_SURVIVORS_PER_SQUARED_NODE = 0.03
# For the rest of the graph, while the library divides a small part of it.
_IDLE_BYTES_PER_NODE = 40
_IDLE_BYTES_PER_EDGE = 24

_MULTILEVEL_BYTES_PER_NODE = 110
_MULTILEVEL_BYTES_PER_EDGE = 150


def estimate_memory_mb(node_count: int, edge_count: int) -> float:
    """An upper bound on the peak resident memory of the process that clusters such a graph."""
    multilevel = _MULTILEVEL_BYTES_PER_NODE * node_count + _MULTILEVEL_BYTES_PER_EDGE * edge_count
    return round(_LIBRARIES_MB + max(multilevel, _leiden_bytes(node_count, edge_count)) / 2**20, 1)


def _leiden_bytes(node_count: int, edge_count: int) -> float:
    """The library is never given a large graph, but may be given any small part of one."""
    edges = min(edge_count, LARGE_GRAPH_EDGES)
    nodes = min(node_count, 2 * edges)
    return (
        _LEIDEN_BYTES_PER_NODE * nodes
        + _LEIDEN_BYTES_PER_EDGE * edges
        + _BYTES_PER_SURVIVING_EDGE * min(edges, _SURVIVORS_PER_SQUARED_NODE * nodes**2)
        + _IDLE_BYTES_PER_NODE * (node_count - nodes)
        + _IDLE_BYTES_PER_EDGE * (edge_count - edges)
    )
