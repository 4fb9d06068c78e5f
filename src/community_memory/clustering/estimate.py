"""How much memory clustering will need, judged from counts alone.

The figures bound what ``python -m benchmarks memory`` observes on graphs of many shapes.
"""

_LIBRARIES_MB = 68
_BYTES_PER_NODE = 600
_BYTES_PER_EDGE = 180
# Leiden contracts the graph into ever smaller copies. In a sparse graph with no structure nearly
# every edge survives into them, while in a dense one most fall together.
_BYTES_PER_SURVIVING_EDGE = 60
_SURVIVORS_PER_SQUARED_NODE = 0.03


def estimate_memory_mb(node_count: int, edge_count: int) -> float:
    """An upper bound on the peak resident memory of the process that clusters such a graph."""
    survivors = min(edge_count, _SURVIVORS_PER_SQUARED_NODE * node_count**2)
    graph_bytes = (
        _BYTES_PER_NODE * node_count
        + _BYTES_PER_EDGE * edge_count
        + _BYTES_PER_SURVIVING_EDGE * survivors
    )
    return round(_LIBRARIES_MB + graph_bytes / 2**20, 1)
