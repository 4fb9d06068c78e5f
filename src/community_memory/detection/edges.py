"""Today's collapsed edges, exactly as a run would see them. Nothing is stored."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from community_memory.database.scope import Transaction
from community_memory.detection.snapshot import (
    collapse,
    ends_of,
    page_starts,
    read_moment,
    read_name_order,
    read_page,
)
from community_memory.knowledge.read import read_entities
from community_memory.knowledge.records import Entity
from community_memory.settings.team import read_settings

_PAGE_EDGES = 10_000


@dataclass(frozen=True, slots=True)
class Edge:
    a: Entity
    b: Entity
    weight: int
    relationship_ids: tuple[str, ...]


def stream_edges(tx: Transaction) -> Iterator[Edge]:
    """In the order of their ends' names. Use a snapshot transaction."""
    cap = read_settings(tx).max_edge_weight
    moment = read_moment(tx)
    citations = np.concatenate([read_page(tx, moment, cap, start) for start in page_starts(tx)])
    entities = ends_of(citations, read_name_order(tx))
    snapshot = collapse(entities, citations, cap)
    graph = snapshot.graph
    relationships = snapshot.inputs["relationship_id"]
    relationships = relationships[np.lexsort([relationships, snapshot.edge])]
    bounds = np.append(0, np.bincount(snapshot.edge).cumsum())

    for start in range(0, len(graph.weight), _PAGE_EDGES):
        page = slice(start, start + _PAGE_EDGES)
        ends_a, ends_b = entities[graph.a[page]].tolist(), entities[graph.b[page]].tolist()
        named = read_entities(tx, {*ends_a, *ends_b})
        for edge, (a, b) in enumerate(zip(ends_a, ends_b, strict=True), start):
            numbers = relationships[bounds[edge] : bounds[edge + 1]].tolist()
            ids = tuple(tx.ids.format("rel", number) for number in numbers)
            yield Edge(named[a], named[b], int(graph.weight[edge]), ids)
