"""Hold the minimum size, by joining each part that is too small to a neighbour."""

import heapq
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.adjacency import Adjacency
from community_memory.clustering.graph import Graph, Ints


def absorb_small_parts(
    links: Graph, *, size: Ints, volume: Ints, pull: NDArray[np.float64], min_size: int
) -> Ints:
    """Smallest first, join each to the neighbour that costs the least modularity.

    The nodes of ``links`` are parts. ``pull`` is the resolution over the volume of the graph that
    a part belongs to. Returns the part that each ends up in.
    """
    size, volume = size.copy(), volume.copy()
    small = (size > 0) & (size < min_size)
    adjacency = Adjacency.of(links.where((links.a != links.b) & (small[links.a] | small[links.b])))

    host_of = np.arange(links.node_count)
    guests = {part: [part] for part in np.flatnonzero(small).tolist()}
    queue = sorted((int(size[part]), part) for part in guests)
    while queue:
        queued_size, joiner = heapq.heappop(queue)
        if queued_size != size[joiner]:
            continue
        party = guests.pop(joiner)
        weight_to: Counter[int] = Counter()
        for part in party:
            row = adjacency.row(part)
            hosts = host_of[adjacency.neighbour[row]].tolist()
            for other, weight in zip(hosts, adjacency.weight[row].tolist(), strict=True):
                weight_to[other] += weight
        del weight_to[joiner]
        cost = pull[joiner] * volume[joiner]
        _, host = min((cost * volume[other] - weight, other) for other, weight in weight_to.items())
        host_of[party] = host
        size[host] += size[joiner]
        volume[host] += volume[joiner]
        if size[host] < min_size:
            guests[host] += party
            heapq.heappush(queue, (int(size[host]), host))
    return host_of
