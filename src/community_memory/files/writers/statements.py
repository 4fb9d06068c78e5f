"""Today's eligible statements as nodes and edges, with a run's communities on the nodes."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from community_memory.communities.records import Community
from community_memory.communities.runs import choose_run
from community_memory.database.scope import Transaction
from community_memory.database.statements import load_sql
from community_memory.files.rows import statement_graph
from community_memory.files.writers.contents import (
    RunResults,
    bulk_rows,
    node_attribute_names,
    node_attributes,
    read_wholes,
)
from community_memory.knowledge.records import Entity

SQL = load_sql(__file__)


class Node(NamedTuple):
    node_id: str
    attributes: dict[str, str]
    #: Its community at level 0, if it is in one.
    community: Community | None


class Edge(NamedTuple):
    source: str
    target: str
    attributes: dict[str, str]


class StatementGraph:
    """It needs no run. Without one, nodes have no communities."""

    def __init__(self, tx: Transaction, run_id: str | None) -> None:
        self._tx = tx
        self._results = RunResults(tx, run_id) if choose_run(tx, run_id) else None
        self.communities = self._results.communities if self._results else []
        self.node_attribute_names = [
            *node_attribute_names(self.communities),
            statement_graph.VALUES,
        ]

    def nodes(self) -> Iterator[Node]:
        tx, results = self._tx, self._results
        paths = results.paths() if results else {}
        # Both are in the order of the entities, so each node's values are the next group.
        values = groupby(read_wholes(tx, SQL["values"]), key=lambda whole: whole.subject_id)
        owner, group = next(values, (None, iter(())))
        for row in bulk_rows(tx, SQL["nodes"], generation=results and results.run.generation):
            entity = Entity(tx.ids.format("ent", row.entity_id), row.key, row.name, row.type)
            own = []
            if owner == entity.entity_id:
                own = list(group)
                owner, group = next(values, (None, iter(())))
            path = paths.get(row.lineage_id, ())
            attributes = node_attributes(entity, path)
            attributes[statement_graph.VALUES] = statement_graph.values_attribute(own)
            yield Node(entity.entity_id, _escaped(attributes), path[0] if path else None)

    def edges(self) -> Iterator[Edge]:
        for whole in read_wholes(self._tx, SQL["edges"]):
            attributes = _escaped(statement_graph.edge_attributes(whole))
            yield Edge(str(whole.subject_id), str(whole.object_id), attributes)


def _escaped(attributes: dict[str, str]) -> dict[str, str]:
    return {name: statement_graph.escaped(text) for name, text in attributes.items()}
