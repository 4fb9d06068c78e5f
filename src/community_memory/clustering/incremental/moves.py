"""Leiden's local moving, for a warm start in which most of the graph must stay where it is.

The library can't do this: it has no way to fix a node, or to count edges that it isn't given.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.adjacency import Adjacency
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
    adjacency = Adjacency.of(links)
    ends_in = np.concatenate([units.community, np.arange(len(volume))])
    # A view gives Python's own numbers, which are quick to work on, and copies no array.
    community, volumes, welcomes = ends_in.data, volume.copy().data, welcoming.data
    starts, beside, weights = adjacency.starts.data, adjacency.neighbour.data, adjacency.weight.data
    own_volumes, spares = units.volume.data, units.spare.data
    costs, margins = (units.pull * units.volume).data, (units.reluctance + _LEAST_GAIN).data
    # Lightest first, so that of two groups that belong together the smaller joins the larger.
    order = np.argsort(units.volume, kind="stable")
    queue = deque(order[units.unsettled[order]].tolist())
    queued = units.unsettled.tolist()
    while queue:
        unit = queue.popleft()
        queued[unit] = False
        row = slice(starts[unit], starts[unit + 1])
        home, cost = community[unit], costs[unit]
        weight_to = {home: 0, spares[unit]: 0}
        for neighbour, weight in zip(beside[row], weights[row], strict=True):
            other = community[neighbour]
            weight_to[other] = weight_to.get(other, 0) + weight

        volumes[home] -= own_volumes[unit]
        best, to_beat = home, weight_to[home] - cost * volumes[home] + margins[unit]
        for other, weight in weight_to.items():
            if welcomes[other] and (gain := weight - cost * volumes[other]) > to_beat:
                best, to_beat = other, gain
        volumes[best] += own_volumes[unit]
        community[unit] = best

        if best != home:
            for neighbour in beside[row]:
                if neighbour < count and not queued[neighbour] and community[neighbour] != best:
                    queued[neighbour] = True
                    queue.append(neighbour)
    return ends_in[:count]
