"""Divide groups of nodes into parts that are connected and large enough, with Leiden."""

import heapq
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import graspologic_native
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from community_memory.clustering.contract import RANDOMNESS, Configuration, Effort
from community_memory.clustering.graph import Graph, Ints, total_by

# Fixed, and not the core count, as each thread adds to the memory that was estimated.
_THREADS = 2
# Below this many edges, starting threads costs more than it saves.
_THREADED_EDGES = 20_000
# Rounding can make a division that gains nothing look like one that gains a little.
_LEAST_MODULARITY = 1e-9


def components(graph: Graph) -> Ints:
    """A number for each node, shared by exactly those that it is connected to."""
    joined = sparse.csr_array(
        (np.ones(len(graph.a)), (graph.a, graph.b)), shape=(graph.node_count, graph.node_count)
    )
    return csgraph.connected_components(joined, directed=False)[1]


def partition(
    graph: Graph, starts: Ints, configuration: Configuration, resolution: float, effort: Effort
) -> Ints:
    """Divide each group as a graph of its own, and give each node the number of its part.

    Group ``i`` is the nodes from ``starts[i]`` up to ``starts[i + 1]``. No edge may leave it.
    """
    label = _leiden(graph, starts, configuration.seed, resolution, effort)
    # Leiden all but guarantees connected parts. Our callers rely on it outright.
    part = components(graph.where(label[graph.a] == label[graph.b]))
    if np.bincount(part).min() >= configuration.min_community_size:
        return part
    return _absorb_small_parts(graph, starts, part, configuration.min_community_size, resolution)


def _leiden(graph: Graph, starts: Ints, seed: int, resolution: float, effort: Effort) -> Ints:
    """Labels that tell each group's parts apart, though they repeat between groups."""
    adjacency = _adjacency(graph)
    label = np.zeros(graph.node_count, np.int32)

    def divide(group: tuple[int, int]) -> None:
        start, end = group
        offsets = adjacency.indptr[start : end + 1].astype(np.int64)
        edges = slice(offsets[0], offsets[-1])
        neighbours = adjacency.indices[edges].astype(np.int32, copy=False)
        neighbours -= start  # In place: no other group reads these entries.
        modularity, parts = graspologic_native.leiden_csr(
            offsets - offsets[0],
            neighbours,
            adjacency.data[edges],
            end - start,
            resolution=resolution,
            randomness=RANDOMNESS,
            iterations=effort.iterations,
            trials=effort.trials,
            seed=seed,
        )
        if resolution != 1 or modularity > _LEAST_MODULARITY:
            label[start:end][np.fromiter(parts, np.int32)] = np.fromiter(parts.values(), np.int32)

    def divide_all(groups: list[tuple[int, int]]) -> None:
        for group in groups:
            divide(group)

    groups = list(pairwise(starts.tolist()))
    if len(groups) == 1 or len(graph.a) < _THREADED_EDGES:
        divide_all(groups)
    else:
        # Each call is seeded afresh and writes its own labels, so the schedule changes nothing.
        with ThreadPoolExecutor(_THREADS) as pool:
            list(pool.map(divide_all, [groups[first::_THREADS] for first in range(_THREADS)]))
    return label


def _adjacency(graph: Graph) -> "sparse.csr_array[np.float64]":
    """Both directions of every edge. Rows are sorted, which erases the order of the input."""
    one_way = sparse.csr_array(
        (graph.weight.astype(np.float64), (graph.a, graph.b)),
        shape=(graph.node_count, graph.node_count),
    )
    both_ways = (one_way + one_way.T).tocsr()
    both_ways.sort_indices()
    return both_ways


def _absorb_small_parts(
    graph: Graph, starts: Ints, part: Ints, min_size: int, resolution: float
) -> Ints:
    """Smallest first, join each small part to the neighbour that costs the least modularity."""
    count = int(part.max()) + 1
    degree = graph.degrees()
    group_volume = np.zeros(count)
    group_volume[part] = np.repeat(np.add.reduceat(degree, starts[:-1]), np.diff(starts))
    size, volume = np.bincount(part), total_by(part, degree, count)
    between = Graph(count, part[graph.a], part[graph.b], graph.weight)
    small = size < min_size
    links = _adjacency(
        between.where((between.a != between.b) & (small[between.a] | small[between.b]))
    )

    owner = np.arange(count)
    holdings = {small_part: [small_part] for small_part in np.flatnonzero(small).tolist()}
    queue = sorted((int(size[small_part]), small_part) for small_part in holdings)
    while queue:
        queued_size, joiner = heapq.heappop(queue)
        if queued_size != size[joiner]:
            continue
        held = holdings.pop(joiner)
        weight_to: Counter[int] = Counter()
        for row in held:
            row_edges = slice(links.indptr[row], links.indptr[row + 1])
            owners = owner[links.indices[row_edges]].tolist()
            for other, weight in zip(owners, links.data[row_edges].tolist(), strict=True):
                weight_to[other] += weight
        del weight_to[joiner]
        pull = resolution * volume[joiner] / group_volume[joiner]
        _, host = min((pull * volume[other] - weight, other) for other, weight in weight_to.items())
        owner[held] = host
        size[host] += size[joiner]
        volume[host] += volume[joiner]
        if size[host] < min_size:
            holdings[host] += held
            heapq.heappush(queue, (int(size[host]), host))
    return np.unique(owner, return_inverse=True)[1][part]
