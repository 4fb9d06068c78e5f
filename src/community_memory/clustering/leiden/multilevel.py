"""Divide a large graph: shrink it step by step, and mend the division on the way back.

Its modularity matches the library's, in less time and about half of the memory. On a small graph
the library is quicker, and can afford several trials.
"""

import numpy as np
from numpy.typing import NDArray

from community_memory.clustering.contract import (
    GATHERING_SWEEPS,
    MENDING_SWEEPS,
    REGATHERING_SWEEPS,
)
from community_memory.clustering.graph import Graph, Ints, total_by
from community_memory.clustering.leiden.sweeps import Level, Sweeper
from community_memory.clustering.sets import narrowed, ranks
from community_memory.clustering.tree import renumbering


def divide(graph: Graph, pull: NDArray[np.float64], *, cycles: int, seed: int) -> Ints:
    """Each node's community. ``pull`` is its resolution, over the volume of its own graph."""
    level, chance = Level.of(graph, pull), np.random.PCG64(seed)
    community = _cycle(level, None, chance)
    for _ in range(cycles - 1):
        community = _cycle(level, community, chance)
    return community


def _cycle(level: Level, fence: Ints | None, chance: np.random.BitGenerator) -> Ints:
    """Gather nodes into knots, divide the graph of the knots, and then let single nodes move.

    With an earlier division as the ``fence``, knots form only within its communities. That is
    Leiden's refinement: it lets a part of one community move to another.
    """
    count = level.graph.node_count
    sweeps = GATHERING_SWEEPS if fence is None else REGATHERING_SWEEPS
    knot = ranks(Sweeper(level, np.arange(count), fence).sweep(sweeps, chance))
    if knot.max() + 1 < count:
        start = _divide_knots(level, knot, fence, chance)[knot]
    elif fence is not None:
        return _cycle(level, None, chance)
    else:
        start = knot
    return Sweeper(level, start).sweep(MENDING_SWEEPS, chance)


def _divide_knots(
    level: Level, knot: Ints, fence: Ints | None, chance: np.random.BitGenerator
) -> Ints:
    """Each knot's community. One that is a whole component is finished, and goes no further."""
    community = np.arange(knot.max() + 1, dtype=np.int32)
    links, joined = _links(level.graph, knot, len(community))
    if len(joined):
        member = np.empty_like(community)
        member[knot] = np.arange(len(knot))
        volume, member = total_by(knot, level.volume, len(community))[joined], member[joined]
        shrunk = Level.of(links, level.pull[member], volume)
        community[joined] = joined[_cycle(shrunk, None if fence is None else fence[member], chance)]
    return community


def _links(graph: Graph, knot: Ints, count: int) -> tuple[Graph, Ints]:
    """The graph of the knots that are joined to others, and which those are."""
    links = Graph(count, knot.take(graph.a), knot.take(graph.b), graph.weight)
    links = links.where(links.a != links.b).collapsed()
    joined = np.flatnonzero(links.degrees())
    place = renumbering(joined, count)
    return Graph(len(joined), place[links.a], place[links.b], narrowed(links.weight)), joined
