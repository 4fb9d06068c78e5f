"""Leiden's local moving, for a warm start in which most of the graph must stay where it is.

The library can't do this: it has no way to fix a node, or to count edges that it isn't given.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.adjacency import adjacency
from community_memory.clustering.graph import Graph, Ints, Mask

# Far above rounding error, so that ties stay put and no move can be undone by another.
_LEAST_GAIN = 1e-6


@dataclass(frozen=True, slots=True)
class Units:
    """Nodes, or groups of them, that each move as one."""

    community: Ints
    volume: Ints
    #: The resolution, over the volume of the graph that the unit's community is a part of.
    pull: NDArray[np.float64]
    #: The gain, in edge weight, that a move must exceed.
    reluctance: NDArray[np.float64]
    #: An empty community that it may found.
    spare: Ints
    #: It is looked at even if none of its neighbours moves.
    unsettled: Mask


def move_units(units: Units, links: Graph, volume: Ints, welcoming: Mask) -> Ints:
    """Move units to ``welcoming`` communities while modularity rises. Returns where each ends.

    The nodes of ``links`` are the units, and after them the fixed part of each community.
    """
    count = len(units.community)
    matrix = adjacency(links)
    community: list[int] = [*units.community.tolist(), *range(len(volume))]
    volumes, welcomes = volume.tolist(), welcoming.tolist()
    # Lightest first, so that of two groups that belong together the smaller joins the larger.
    order = np.argsort(units.volume, kind="stable")
    queue = deque(order[units.unsettled[order]].tolist())
    queued = units.unsettled.tolist()
    while queue:
        unit = queue.popleft()
        queued[unit] = False
        row = slice(matrix.indptr[unit], matrix.indptr[unit + 1])
        neighbours = matrix.indices[row].tolist()
        home, own_volume = community[unit], int(units.volume[unit])
        weight_to = {home: 0.0, int(units.spare[unit]): 0.0}
        for neighbour, weight in zip(neighbours, matrix.data[row].tolist(), strict=True):
            weight_to[community[neighbour]] = weight_to.get(community[neighbour], 0) + weight

        volumes[home] -= own_volume
        cost = float(units.pull[unit]) * own_volume
        margin = float(units.reluctance[unit]) + _LEAST_GAIN
        best, to_beat = home, weight_to[home] - cost * volumes[home] + margin
        for other, weight in weight_to.items():
            if welcomes[other] and (gain := weight - cost * volumes[other]) > to_beat:
                best, to_beat = other, gain
        volumes[best] += own_volume
        community[unit] = best

        if best != home:
            for neighbour in neighbours:
                if neighbour < count and not queued[neighbour] and community[neighbour] != best:
                    queued[neighbour] = True
                    queue.append(neighbour)
    return np.array(community[:count], np.int64)
