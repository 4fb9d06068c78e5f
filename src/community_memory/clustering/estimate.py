"""How much memory clustering will need, judged from counts alone."""

_LOADED_MB = 60
_BYTES_PER_NODE = 300
_BYTES_PER_EDGE = 200


def estimate_memory_mb(node_count: int, edge_count: int) -> float:
    """An upper bound on the peak resident memory of the process that clusters such a graph."""
    return round(
        _LOADED_MB + (_BYTES_PER_NODE * node_count + _BYTES_PER_EDGE * edge_count) / 2**20, 1
    )
